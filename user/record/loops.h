/* SPDX-License-Identifier: GPL-2.0 */
/* The cycles of each thread's loop, over any number of intervals. */
#ifndef LATMON_RECORD_LOOPS_H
#define LATMON_RECORD_LOOPS_H

#include "base/alloc.h"
#include "record/hist.h"
#include "record/labels.h"

/* Past this, those that ran longest ago and missed least are only in the totals. */
#define LOOPS_KEPT 8192

struct loop_key {
	uint64_t task_key;
	uint64_t object;
	uint32_t syscall;
	uint32_t flags;
};

struct loop_stats {
	struct loop_key key;
	struct latmon_task task; /* these four as of its latest cycle */
	uint64_t last_ns, deadline_ns, usual_ns;
	uint64_t periodic, missed;
	struct call_hist hist;
	UT_hash_handle hh;
};

/* All zeros is empty. */
struct loop_table {
	/*
	 * Most misses first, then longest response. A call that a thread was taken to loop on
	 * before its present one is left out, unless it has a miss. Valid until the table changes.
	 */
	struct loop_stats **rows;
	size_t count;
	uint64_t cycles, missed; /* of those, and of the dropped */
	uint64_t unfollowed;

	/* Private. */
	struct loop_stats *index;
	uint64_t dropped_cycles, dropped_missed;
};

void loop_table_add(struct loop_table *table, const struct interval *interval);
void loop_table_merge(struct loop_table *table, const struct loop_table *later);
void loop_table_free(struct loop_table *table);

/* 0 unless at least half of its releases keep to one. */
uint64_t loop_period(const struct loop_stats *loop);

/* Its call as --call takes it: "clock_nanosleep", "read:3", "futex:0x4c72a0". */
struct label loop_call_label(const struct loop_stats *loop, const struct names *names);

#endif
