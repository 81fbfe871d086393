/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Aggregating the pieces of a delay by culprit, and cutting them down to the few that a record
 * has room for. Every nanosecond that is put in comes out in exactly one share. May sleep.
 */
#ifndef _LATMON_CORE_AGGREGATE_H
#define _LATMON_CORE_AGGREGATE_H

#include "env.h"
#include "keywords.h"

#define LATMON_NAMED_CAUSES   6
#define LATMON_MAX_CAUSES     (LATMON_NAMED_CAUSES + 2) /* with other and unknown */
#define LATMON_AGGREGATE_SIZE 1408
#define LATMON_AGGREGATE_BITS 10

/* Time that went to one culprit in one way on one CPU, or to several that were merged. */
struct latmon_share {
	u64 ns;
	struct latmon_task task; /* if merged, one of them */
	u32 detail;		 /* the id of a name or a stack */
	u32 longest_ns;		 /* its longest piece, which gives the detail */
	u32 cpu;
	u16 tasks;
	u16 next;    /* in its hash chain, counted from 1 */
	u8 type;     /* an enum latmon_cause_type */
	u8 mixed;    /* LATMON_MIXED_* */
	u8 via;	     /* as &latmon_aggregate.via was */
	u16 syscall; /* for the causes of stalls */
};

/* Zeroed to begin with, and left empty by latmon_aggregate_finish(). */
struct latmon_aggregate {
	u64 total_ns;
	u64 other_ns;
	u64 unknown_ns;
	unsigned int count;
	bool several_cpus; /* these two spare passes that could merge nothing */
	bool threads;
	u8 via; /* the caller sets it to keep the pieces that follow apart from the others */
	u16 chains[1 << LATMON_AGGREGATE_BITS];
	struct latmon_share shares[LATMON_AGGREGATE_SIZE];
};

static inline bool latmon_cause_has_task(enum latmon_cause_type type)
{
	return latmon_causes[type].has_task;
}

/* Of a task that comes several times, the first is shown. Sets @piece->via. */
void latmon_aggregate_add(struct latmon_aggregate *agg, struct latmon_share *piece);

/* Writes up to @room shares, at least 2, largest first, and returns how many. */
unsigned int latmon_aggregate_finish(struct latmon_aggregate *agg, unsigned int room,
				     struct latmon_share shares[LATMON_MAX_CAUSES]);

#endif /* _LATMON_CORE_AGGREGATE_H */
