/* SPDX-License-Identifier: GPL-2.0 */
/* Dividing the time that a task waited on one CPU among its causes, in the order of uapi.h. */
#ifndef _LATMON_CORE_CAUSES_H
#define _LATMON_CORE_CAUSES_H

#include "aggregate.h"
#include "walk.h"

/* A time when the waiting task was not allowed to run. */
struct latmon_throttling {
	u64 start_ns;
	u64 end_ns;
	u64 cgroup_id;
	u32 name;
};

/* Part of a delay that is charged to one CPU. */
struct latmon_span {
	u64 start_ns;
	u64 end_ns;
	u64 known_ns; /* @throttlings may lack some before this, so that time is unknown */
	u32 cpu;
	unsigned int throttling_count;
	const struct latmon_throttling *throttlings; /* in any order; they may overlap */
	const struct latmon_share *running; /* if the task had the CPU: for all but interrupts */
};

#define LATMON_TICK_CAUSES 5

/* In all, @walk is of the span's CPU. The first may sleep. */
void latmon_aggregate_span(struct latmon_aggregate *agg, struct latmon_walk *walk,
			   const struct latmon_span *span);
/* The cause of the instant before @ns, in a few binary searches. @share->ns means nothing. */
void latmon_cause_before(struct latmon_share *share, struct latmon_walk *walk,
			 const struct latmon_span *span, u64 ns);

/* Writes the shares of a tick's lateness in bounded time, largest first, and returns how many. */
unsigned int latmon_causes_of_tick(struct latmon_share shares[LATMON_TICK_CAUSES],
				   struct latmon_walk *walk, const struct latmon_span *span);

#endif /* _LATMON_CORE_CAUSES_H */
