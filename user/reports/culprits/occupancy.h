/* SPDX-License-Identifier: GPL-2.0 */
/* What a wait is charged to: the tasks that held its CPU, or else the waiter's own throttling. */
#ifndef LATMON_REPORTS_CULPRITS_OCCUPANCY_H
#define LATMON_REPORTS_CULPRITS_OCCUPANCY_H

#include "base/cpuset.h"
#include "reports/culprits/culprits.h"

/* At least this many of the latest slices are kept. Before them, the holder is unknown. */
#define OCCUPANCY_SLICES 16384

/* All zeros is empty. At most 1 MiB. */
struct occupancy {
	struct slice *slices; /* the last is open: only its start is set */
	uint32_t count;
	struct batched_wait *batch;
	uint32_t batch_count;
	struct early_wait *early; /* those that reach into the open slice */
	uint32_t early_count;
};

/* Says that @holder had the CPU from the previous call until @end_ns. The first sets the start. */
void occupancy_advance(struct occupancy *cpu, struct holder *holder, uint64_t end_ns);

/* Charges a wait, by the time of the next flush. @victim must stay where it is until then. */
void occupancy_charge(struct occupancy *cpu, struct holders *victim, uint64_t start_ns,
		      uint64_t end_ns);

/* Settles all charges. Time that was never advanced over has an unknown holder. */
void occupancy_flush(struct occupancy *cpu);

/* Adds the holders to @victim at once, and leaves their caused_ns alone. */
void occupancy_lookup(const struct occupancy *cpu, struct holders *victim, uint64_t start_ns,
		      uint64_t end_ns);

void occupancy_clear(struct occupancy *cpu);

#define THROTTLES_QUOTAS 1024

struct time_range {
	uint64_t start_ns, end_ns;
};

/* @by_ns before @time_ns, but not before 0. */
static inline uint64_t earlier(uint64_t time_ns, uint64_t by_ns)
{
	return time_ns - MIN(time_ns, by_ns);
}

/* When tasks were not allowed to run, which switches do not show. All zeros is empty. */
struct throttles {
	struct throttling_list {
		struct throttling *items; /* in order of recording */
		size_t count;
	} cpus[CPUSET_LIMIT];
	/* By tid: the quota that last throttled a task, which may be a parent's or in cgroup v1. */
	struct known_quota {
		uint64_t cgroup_id;
		uint32_t tid;
	} quotas[THROTTLES_QUOTAS];
};

/* Takes WAIT, WAIT_SAMPLE and THROTTLE records, and ignores others. */
void throttles_add(struct throttles *throttles, const struct latmon_record *record);

/*
 * The first part from @from_ns on of @wait, in @cpu's queue, in which @task was throttled. If there
 * is none, it is empty and at the end.
 */
struct time_range throttles_find(struct throttles *throttles, const struct latmon_task *task,
				 uint32_t cpu, struct time_range wait, uint64_t from_ns);

void throttles_clear(struct throttles *throttles);

#endif
