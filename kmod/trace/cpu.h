/* SPDX-License-Identifier: GPL-2.0 */
/* What the probes keep for each CPU, and how others change it safely. */
#ifndef _LATMON_CPU_H
#define _LATMON_CPU_H

#include <linux/percpu.h>

#include "trace/clock.h"

struct latmon_cpu_trace;
struct latmon_slot;
struct latmon_monitor_cpu;

struct latmon_cpu {
	struct latmon_monitor_cpu *mcpus; /* the monitors of this CPU; under latmon_read_lock() */
	struct latmon_cpu_trace __rcu *trace; /* while a monitor wants causes */
	const void *task;		      /* the last to switch in; only compared */
	struct latmon_slot *slot;	      /* its slot, so that its switch-out needs no lookup */
	u64 untracked;
	union {
		struct {
			u16 streams;	  /* how many want to see every switch */
			bool interrupted; /* its task has an interruption that the next switch ends */
			bool followed;	  /* its task is followed for its cycles */
		};
		u32 switch_work;
	};
	unsigned int read_seq; /* odd under latmon_read_lock() */
	bool stopped_samplers; /* some wait for this CPU to leave idle */
};

DECLARE_PER_CPU_ALIGNED(struct latmon_cpu, latmon_cpus);

/*
 * Probes and timers touch a monitor only between this and latmon_read_unlock(), with interrupts
 * off. To take something away from them, unlink it and call latmon_synchronize_cpu().
 *
 * This works like RCU for one CPU. RCU itself cannot serve. On PREEMPT_RT a grace
 * period needs a thread on each CPU, which is starved by the very hog that the user is
 * looking for, and an IPI would disturb an isolated CPU at every snapshot.
 */
static __always_inline void latmon_read_lock(struct latmon_cpu *cpu)
{
	/* Be seen inside before reading any link. Pairs with latmon_synchronize_cpu(). */
	smp_store_mb(cpu->read_seq, cpu->read_seq + 1);
}

static __always_inline void latmon_read_unlock(struct latmon_cpu *cpu)
{
	/* Finish all accesses first. Pairs with the acquires in latmon_synchronize_cpu(). */
	smp_store_release(&cpu->read_seq, cpu->read_seq + 1);
}

/* The same for this CPU, without a register to hold its address meanwhile. */
static __always_inline void latmon_read_unlock_this_cpu(void)
{
#ifdef CONFIG_X86
	/* Here a plain store is a release. */
	barrier();
	__this_cpu_inc(latmon_cpus.read_seq);
#else
	latmon_read_unlock(this_cpu_ptr(&latmon_cpus));
#endif
}

void latmon_synchronize_cpu(unsigned int cpu);

/* Under latmon_control_lock and the CPU hotplug lock, or in a hotplug callback. */
static inline void latmon_cpu_add_streams(struct latmon_cpu *cpu, int change)
{
	WRITE_ONCE(cpu->streams, cpu->streams + change);
}

static inline void latmon_count_untracked(struct latmon_cpu *cpu)
{
	WRITE_ONCE(cpu->untracked, cpu->untracked + 1);
}

u64 latmon_total_untracked(void);

#endif /* _LATMON_CPU_H */
