/* SPDX-License-Identifier: GPL-2.0 */
/* A monitor's life, from its open file to its close. Each part uses only those above it. */
#ifndef _LATMON_MONITOR_H
#define _LATMON_MONITOR_H

#include <linux/log2.h>

#include "monitor/records.h"

static inline bool latmon_period_is_valid(u64 ns)
{
	return !ns || (ns >= LATMON_MIN_PERIOD_NS && ns <= LATMON_MAX_PERIOD_NS);
}

static inline bool latmon_ring_size_is_valid(u64 size)
{
	return is_power_of_2(size) && size >= PAGE_SIZE && size <= LATMON_MAX_RING_SIZE;
}

/* tracker.c */

/* Under latmon_control_lock, but not the CPU hotplug lock. @flags are the monitor's. */
int latmon_tracker_get(u32 flags);
void latmon_tracker_put(u32 flags);
u64 latmon_tracker_memory(void);

void latmon_tracker_cpu_online(unsigned int cpu);
void latmon_tracker_exit(void);

/* monitor_cpu.c */

struct latmon_monitor_cpu *latmon_monitor_cpu_create(struct latmon_monitor *monitor,
						     unsigned int cpu);
void latmon_monitor_cpu_destroy(struct latmon_monitor_cpu *mcpu);
size_t latmon_microseconds_size(const struct latmon_config *config);
size_t latmon_sources_size(const struct latmon_config *config);
size_t latmon_monitor_cpu_memory(const struct latmon_monitor *monitor);
void latmon_counters_clear(struct latmon_monitor_cpu *mcpu, unsigned int index);

/* Under latmon_control_lock and the CPU hotplug lock, or in a hotplug callback. */
void latmon_monitor_cpu_attach(struct latmon_monitor_cpu *mcpu, u64 period_ns);
void latmon_monitor_cpu_detach(struct latmon_monitor_cpu *mcpu);

/* unfinished.c */

union latmon_unfinished_record {
	struct latmon_wait wait;
	struct latmon_stall stall;
	struct latmon_cycle cycle;
	u8 bytes[LATMON_MAX_STALL_RECORD];
};

/* Those of one enum latmon_unfinished_type. */
struct latmon_unfinished {
	u32 total;
	u32 count;
	u32 syscalls;						       /* in progress */
	union latmon_unfinished_record records[LATMON_MAX_UNFINISHED]; /* longest first */
	struct latmon_waiter {
		struct pid *pid;
		u64 since_ns;
	} waiters[LATMON_MAX_UNFINISHED];
};

/* Both take one of &latmon_intervals.unfinished. */
void latmon_unfinished_clear(struct latmon_unfinished *const *lists);
void latmon_unfinished_collect(struct latmon_unfinished *const *lists,
			       struct latmon_monitor *monitor);

/* snapshot.c, under monitor->lock */

int latmon_intervals_create(struct latmon_monitor *monitor);
void latmon_intervals_destroy(struct latmon_intervals *intervals);
size_t latmon_intervals_memory(const struct latmon_intervals *intervals);
void latmon_intervals_start(struct latmon_intervals *intervals, u64 now);
void latmon_intervals_note_unfinished(struct latmon_monitor *monitor);
void latmon_intervals_stop(struct latmon_intervals *intervals, u64 now);

/* Since the monitor's start. Either lock will do. */
u64 latmon_intervals_untracked(const struct latmon_intervals *intervals);

int latmon_snapshot_take(struct latmon_monitor *monitor, struct latmon_snapshot *snapshot);
int latmon_snapshot_fetch(struct latmon_monitor *monitor, struct latmon_fetch *fetch);

/* control.c */

/* types.h gives the lock order. */
extern struct mutex latmon_control_lock;

int latmon_control_init(void);
void latmon_control_exit(void);

/* Under monitor->lock. A failure changes nothing. */
int latmon_control_change(struct latmon_monitor *monitor, const struct latmon_config *config,
			  const struct cpumask *cpus);
int latmon_control_start(struct latmon_monitor *monitor);
void latmon_control_stop(struct latmon_monitor *monitor);

/* monitor.c */

static inline bool latmon_monitor_is_stopped(const struct latmon_monitor *monitor)
{
	/* Pairs with the release in latmon_monitor_stop(). */
	return smp_load_acquire(&monitor->state) == LATMON_STATE_STOPPED;
}

/* With the settings that @defaults gives it. */
struct latmon_monitor *latmon_monitor_create(void (*defaults)(struct latmon_config *config,
							      struct cpumask *cpus));
void latmon_monitor_destroy(struct latmon_monitor *monitor);
bool latmon_monitor_has_records(const struct latmon_monitor *monitor);

/* Under latmon_control_lock: the open monitor with the least id over @id, or NULL. */
const struct latmon_monitor *latmon_monitor_after(u32 id);

/* Under monitor->lock, or once it was started, under latmon_control_lock. */
size_t latmon_monitor_memory(const struct latmon_monitor *monitor);

/* Under monitor->lock. */
int latmon_monitor_configure(struct latmon_monitor *monitor, const struct latmon_config *config);
int latmon_monitor_select(struct latmon_monitor *monitor, const struct cpumask *cpus);
int latmon_monitor_start(struct latmon_monitor *monitor);
int latmon_monitor_stop(struct latmon_monitor *monitor);
void latmon_monitor_describe(const struct latmon_monitor *monitor, struct latmon_info *info);
int latmon_monitor_get_cpus(const struct latmon_monitor *monitor, enum latmon_cpu_set set,
			    struct cpumask *cpus);

#endif /* _LATMON_MONITOR_H */
