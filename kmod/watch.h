/* SPDX-License-Identifier: GPL-2.0 */
/* One monitor's presence on one CPU: its histograms, ring and sampler there. */
#ifndef _LATMON_WATCH_H
#define _LATMON_WATCH_H

#include "core/ring.h"
#include "core/wait.h"
#include "cpu.h"
#include "notify.h"
#include "sampler.h"
#include "samples.h"

struct latmon_monitor;
struct latmon_rows;
struct latmon_task_filter;

/* One interval's figures. The CPU fills one bank while the latest snapshot holds the other. */
struct latmon_bank {
	struct latmon_rows *rows;		  /* the monitor's for the same interval, or NULL */
	struct latmon_microseconds *microseconds; /* or NULL */
	struct latmon_syscall_table *syscalls;	  /* or NULL */
	u64 worst_ns[LATMON_KINDS];		  /* among the outliers */
	struct latmon_cpu_stats stats;
};

/* Takes what reserving gave, NULL too, and hands it back. */
static __always_inline void *latmon_bank_count_record(struct latmon_bank *bank, void *record)
{
	bank->stats.produced++;
	if (unlikely(!record))
		bank->stats.lost++;
	return record;
}

/* The task that the latest switch record brought in. */
struct latmon_arrival {
	const struct task_struct *task; /* only compared */
	u32 tid;
	u32 pid;
	bool watched;
};

struct latmon_watch {
	/* All that a switch reads, with copies from the monitor, in one cache line. */
	struct latmon_watch *next;
	struct latmon_bank *bank;
	const struct latmon_task_filter *filter;
	u64 since_ns;
	u64 threshold_ns[LATMON_KINDS];
	unsigned int monitor_index;
	unsigned int cpu;

	struct latmon_monitor *monitor;
	u64 syscall_threshold_ns;
	u64 skipped_spikes;
	bool attached;
	struct latmon_ring ring;
	struct latmon_kick reader_kick;
	struct latmon_kick alert_kick;
	struct latmon_sampler sampler;
	struct latmon_arrival arrival;
	struct latmon_samples samples;
	struct rcu_head rcu;
	struct latmon_bank banks[2];
	u64 extras[]; /* where the banks keep their system calls and microseconds */
};

/* Inside the gate of @cpu, which is this one. */
#define latmon_for_each_watch(watch, cpu) \
	for ((watch) = READ_ONCE((cpu)->watches); (watch); (watch) = READ_ONCE((watch)->next))

/* At a switch-in: how long the task was off the CPU, or 0 if @watch did not see it leave. */
static inline u64 latmon_watch_off_cpu(const struct latmon_watch *watch,
				       const struct latmon_slot *slot, u64 now)
{
	return slot && slot->out_ns >= watch->since_ns ? latmon_elapsed(slot->out_ns, now) : 0;
}

struct latmon_watch *latmon_watch_create(struct latmon_monitor *monitor, unsigned int cpu);
void latmon_watch_destroy(struct latmon_watch *watch);
size_t latmon_watch_microseconds_size(const struct latmon_config *config);
size_t latmon_watch_memory(const struct latmon_config *config);
void latmon_watch_clear_bank(struct latmon_watch *watch, unsigned int index);

/*
 * On the watch's CPU, inside its gate. As latmon_ring_reserve() and latmon_ring_commit().
 * A snapshot can swap banks at any time, so all figures of one event use one reading of it.
 */
void *latmon_watch_reserve(struct latmon_watch *watch, struct latmon_bank *bank,
			   enum latmon_record_type type, u32 size, u64 now);
void latmon_watch_commit(struct latmon_watch *watch);

/* Under latmon_control_lock and the CPU hotplug lock, or in a hotplug callback. */
void latmon_watch_attach(struct latmon_watch *watch, u64 period_ns);
void latmon_watch_detach(struct latmon_watch *watch);

#endif /* _LATMON_WATCH_H */
