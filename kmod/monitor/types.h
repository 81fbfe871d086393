/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A monitor is what one open file of the device has asked for.
 *
 * Locks, outermost first:
 *
 *	monitor->lock		its ioctls, one at a time
 *	latmon_control_lock	the set of monitors, their settings, and the tracker
 *	cpus_read_lock()	keeps out the hotplug callbacks, which take no other lock
 *
 * What hotplug callbacks use is changed only under all three. mmap() and poll() take none.
 * monitor->explainer_lock and the locks of finish.c come inside the first two.
 */
#ifndef _LATMON_TYPES_H
#define _LATMON_TYPES_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/rtmutex.h>
#include <linux/wait.h>

#include "core/budget.h"
#include "core/ring.h"
#include "core/wait_sampler.h"
#include "trace/cpu.h"
#include "trace/explain.h"

#define LATMON_PENDING 256

enum latmon_pending_type {
	LATMON_PENDING_OUTLIER,
	LATMON_PENDING_WORST, /* LATMON_KEEP_WORST */
	LATMON_PENDING_SPIKE, /* it fired the trigger, and is never given up */
	LATMON_PENDING_ALERT, /* its record is in the queue of alerts */
};

struct latmon_pending_wait {
	struct latmon_delay delay;
	struct latmon_wait *record; /* NULL once nothing is left to do */
	u64 position;		    /* the ring's head before it */
	u16 charged_steps;
	u8 type;
	u8 buffer;	/* which one counted it */
	bool real_time; /* which budget it is charged to */
};

struct latmon_pending {
	/* Innermost. While there is any wait, it also covers publishing the ring's head. */
	raw_spinlock_t lock;
	unsigned int head; /* written only by its own CPU */
	unsigned int tail;
	u64 committed; /* where the ring's whole records end */
	u64 unexplained;
	u64 uncharged_steps[2];
	struct latmon_pending_wait *worst[2][LATMON_MAX_KINDS];
	struct latmon_pending_wait *waits; /* LATMON_PENDING of them, if the monitor wants causes */
};

struct latmon_sampler {
	struct hrtimer timer;
	u64 period_ns;	  /* 0 while it is stopped, and changed only then */
	u64 tick;	  /* the number of the one that is due next */
	bool spares_idle; /* it stops on an idle CPU; cleared before it is cancelled */
	bool stopped;	  /* it has done so; only for its own CPU */
};

/* For one monitor and CPU. */
struct latmon_samples {
	struct irq_work irq_work;
	const struct task_struct *sleeper; /* whose BLOCK that is to take; only compared */
	u64 slept_ns;
	u64 woke_ns;
};

/* A task's last sleep of over a period, until a sample tells of it. One for each slot. */
struct latmon_long_sleep {
	u64 owner; /* the task's start time, since slots are reused */
	u64 ns;
};

/* One CPU's in one interval. The rows in use come first. */
struct latmon_sources {
	u32 names[LATMON_SOURCE_ROWS]; /* these two as the CPU trace knows them */
	u32 senders[LATMON_SOURCE_ROWS];
	u64 votes[LATMON_SOURCE_ROWS];
	struct latmon_source rows[LATMON_SOURCE_ROWS];
};

/* Double-buffered: the CPU fills one while the latest snapshot holds the other. */
struct latmon_counters {
	struct latmon_rows *rows;		  /* the monitor's for the same interval, or NULL */
	struct latmon_microseconds *microseconds; /* or NULL */
	struct latmon_syscall_table *syscalls;	  /* or NULL */
	struct latmon_sources *sources;		  /* or NULL */
	struct latmon_loops *loops;		  /* as for @rows */
	struct latmon_cpu_stats stats;
};

/* The task that the latest switch record brought in. */
struct latmon_last_next {
	const struct task_struct *task; /* only compared */
	u32 tid;
	u32 pid;
	bool watched;
};

/* One monitor's state on one CPU. */
struct latmon_monitor_cpu {
	/* All that a switch reads, with copies from the monitor, in one cache line. */
	struct latmon_monitor_cpu *next;
	struct latmon_counters *counters;
	const struct latmon_task_filter *filter;
	u64 since_ns;
	u64 threshold_ns[LATMON_KINDS];
	u16 monitor_index;
	bool detailed; /* it has rows or @culprits */
	bool culprits;
	unsigned int cpu;

	struct latmon_wait_sampler wait_sampler;
	u64 rt_preempted_threshold_ns;
	u64 stall_threshold_ns[2]; /* the second is for real-time and deadline tasks */
	struct latmon_monitor *monitor;
	u64 syscall_threshold_ns;
	u64 interruption_threshold_ns;
	u64 skipped_spikes;
	u64 latest_record_ns; /* other than a switch's */
	u64 request_ns;	      /* of the latest REQUEST record */
	bool attached;
	bool interruptions;
	bool interrupts_any; /* they count for ordinary tasks too */
	struct latmon_ring ring;
	struct latmon_pending pending;
	struct latmon_budget wait_budgets[2]; /* the second is for real-time and deadline tasks */
	struct latmon_budget stack_budget;    /* for late ticks */
	struct latmon_budget interruption_budget;
	struct hrtimer cycle_timer;
	struct latmon_sampler sampler;
	struct latmon_last_next last_next;
	struct latmon_samples samples;
	struct latmon_stack_copies *stack_copies; /* or NULL */
	struct rcu_head rcu;
	struct latmon_counters buffers[2];
	/* The counters' system calls, sources and microseconds, then the pending waits. */
	u64 extras[];
};

struct latmon_notify {
	atomic_t state;
	unsigned long next_wake; /* in jiffies */
	wait_queue_head_t readers;
};

struct latmon_trigger_state {
	/*
	 * The whole state, which every ring reads: LATMON_NEVER while armed, the end of the
	 * aftermath once fired, and 0 while frozen. A CPU can only fire it, and does so
	 * under latmon_read_lock().
	 */
	u64 until_ns;
	struct latmon_trigger settings; /* changed under monitor->lock */

	/* Written by the CPU that fired it, and read after latmon_synchronize_cpu(). */
	u64 time_ns;
	u64 delay_ns;
};

enum latmon_unfinished_type {
	LATMON_UNFINISHED_WAITS,
	LATMON_UNFINISHED_STALLS,
	LATMON_UNFINISHED_CYCLES,
	LATMON_UNFINISHED_TYPES,
};

/* Under monitor->lock. */
struct latmon_intervals {
	unsigned int live; /* which of each pair is being filled */
	struct latmon_rows *rows[2];
	struct latmon_unfinished *unfinished[2][LATMON_UNFINISHED_TYPES]; /* NULL if not measured */
	struct latmon_open_stall *open_stall; /* with stalls, room for unfinished.c to work in */
	struct cpumask *cpus;		      /* those in the latest snapshot */
	u32 syscall_rows;		      /* and how many of these they have */
	bool has_snapshot;
	u64 start_ns; /* of the live interval */
	u64 start_untracked;

	/* Set under latmon_control_lock too. */
	u64 first_ns;
	u64 first_untracked;
	u64 stop_ns;
	u64 stop_untracked;
};

/* The process that opened the device, as it was then. */
struct latmon_owner {
	struct pid *pid;
	kuid_t uid;
	char comm[LATMON_COMM_LEN];
};

struct latmon_monitor {
	struct mutex lock;
	struct list_head link; /* among the open ones, under latmon_control_lock */
	struct latmon_owner owner;
	u32 id;
	unsigned int index; /* below LATMON_MAX_MONITORS, and reused */
	enum latmon_state state;
	struct pid_namespace *pid_ns;

	struct latmon_config config;
	cpumask_var_t cpus;
	struct latmon_task_filter *filter;
	bool keeps_stacks; /* see stack_copies.h */

	/* Set when it starts. */
	bool causes;
	bool totals;
	bool stacks;	   /* of the kernel */
	bool knows_stolen; /* LATMON_CONFIG_STOLEN; read() sets it later too */
	bool samples;
	bool switches;
	bool stalls;
	struct latmon_long_sleep *long_sleeps;
	struct latmon_cycles *cycles; /* or NULL */
	struct latmon_alerts *alerts; /* or NULL */
	u64 since_ns;		      /* its start, or the last resume */

	struct rt_mutex explainer_lock;	    /* a real-time reader must not wait behind a hog */
	struct latmon_explainer *explainer; /* for its callers' own use, if it wants causes */

	struct latmon_trigger_state trigger;
	struct latmon_intervals intervals;
	struct latmon_notify notify;
	/* By CPU. Once set, each stays until the monitor is destroyed. */
	struct latmon_monitor_cpu *mcpus[];
};

/* Under latmon_read_lock() of @cpu, which is this one. */
#define latmon_for_each_monitor_cpu(mcpu, cpu) \
	for ((mcpu) = READ_ONCE((cpu)->mcpus); (mcpu); (mcpu) = READ_ONCE((mcpu)->next))

static inline struct latmon_monitor_cpu *latmon_monitor_cpu_of(const struct latmon_monitor *monitor,
							       unsigned int cpu)
{
	/* Pairs with the release in add_monitor_cpus(). */
	return smp_load_acquire(&monitor->mcpus[cpu]);
}

/* Every CPU that @monitor has ever measured. Needs no lock. */
#define latmon_for_each_seen_cpu(mcpu, monitor, cpu) \
	for_each_possible_cpu(cpu)                   \
		for ((mcpu) = latmon_monitor_cpu_of(monitor, cpu); (mcpu); (mcpu) = NULL)

#endif /* _LATMON_TYPES_H */
