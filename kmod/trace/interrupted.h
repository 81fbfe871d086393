/* SPDX-License-Identifier: GPL-2.0 */
/* Timing the interruptions of each CPU's task, for as long as a monitor there wants them. */
#ifndef _LATMON_INTERRUPTED_H
#define _LATMON_INTERRUPTED_H

#include <linux/sched.h>

#include "core/interruption.h"
#include "trace/cpu.h"
#include "trace/probes.h"

/* Several interrupts of one source. Only NMIs come more than one at a time. */
struct latmon_noise {
	struct latmon_piece piece; /* with their sum */
	u64 count;
	u64 max_ns;
	const struct latmon_task *sender; /* or NULL */
};

/* Both are about the current task, with interrupts off and outside latmon_read_lock(). */
struct latmon_interruption_sink {
	void (*noise)(const struct latmon_noise *noise);
	void (*end)(const struct latmon_interruption *interruption);
};

/* What the monitors of a CPU want, all together. */
struct latmon_interruption_wish {
	const struct latmon_interruption_sink *sink; /* NULL if none wants any */
	u64 threshold_ns;
	bool any_task; /* not only real-time ones */
	bool noise;
};

/* NMIs can write nothing else. Their figures only rise, but for @longest_ns. */
struct latmon_nmis {
	u64 count;
	u64 sum_ns;
	u64 end_ns; /* these two are of the latest */
	u64 ns;
	u64 longest_ns; /* of those not yet taken */
	u64 longest_end_ns;
	u64 taken_count;
	u64 taken_sum_ns;
};

/* Only its own CPU writes this, but for the wish and the sender. */
struct latmon_interrupted {
	bool wanted;
	struct latmon_interruption open;
	struct latmon_interruption_wish wish;
	u64 until_ns;		   /* a handler that begins by then carries @open on */
	u32 softirqs;		   /* a bit for each that is known to follow */
	unsigned int shootdowns;   /* the CPU's count, when the latest IPI or its function began */
	struct latmon_piece ended; /* the latest; on the stack it would need a canary */
	struct latmon_nmis nmis;
	bool has_sender; /* the outermost hard interrupt is an IPI from @sender */
	struct latmon_task sender;

	atomic_t mailbox ____cacheline_aligned; /* the state of @posted */
	struct latmon_task posted;
};

DECLARE_PER_CPU_ALIGNED(struct latmon_interrupted, latmon_interrupted);

extern const struct latmon_probe latmon_interruption_probes[], latmon_sender_probes[];

/* Under the CPU hotplug lock, and one at a time. The second may interrupt @cpu, if it is online. */
void latmon_interruptions_wish(unsigned int cpu, const struct latmon_interruption_wish *wish);
void latmon_interruptions_settle(unsigned int cpu);

/* With interrupts off, as are the next three. @nested says that it came within another handler. */
void latmon_interrupted_enter(u32 type, u32 name, bool nested, bool ipi, u64 now);
/* Returns whether the interruption is over now, unless a timer is due. */
bool latmon_interrupted_exit(u32 type, u64 now);
/* Then, and before a switch if &latmon_cpu.interrupted is set. */
void latmon_interrupted_flush(void);

void latmon_interrupted_nmi(u64 ns);

/* In any context. The second ends the one that began with @key. */
void latmon_interrupted_callback_enter(const void *callback, const void *key);
void latmon_interrupted_callback_exit(const void *key);

/* Whether latmon_interrupted_enter() may have anything to do. */
static __always_inline bool latmon_interruptions_wanted(void)
{
	return unlikely(this_cpu_read(latmon_interrupted.wanted)) &&
	       (current->prio < MAX_RT_PRIO || this_cpu_read(latmon_interrupted.wish.any_task) ||
		this_cpu_read(latmon_cpus.interrupted));
}

static __always_inline bool latmon_in_interruption(void)
{
	return unlikely(this_cpu_read(latmon_interrupted.open.depth));
}

#endif /* _LATMON_INTERRUPTED_H */
