/* SPDX-License-Identifier: GPL-2.0 */
/* The timeline around an outlier: what its tasks and CPUs did, as far as the switches tell. */
#ifndef LATMON_REPORTS_PAGE_LANES_H
#define LATMON_REPORTS_PAGE_LANES_H

#include "format/json.h"
#include "reports/culprits/threads.h"

#define LANE_TASKS 7
#define LANE_CPUS  3

struct thread_span {
	struct span span;
	const struct thread *thread;
	char comm[LATMON_COMM_LEN]; /* at the time, since @thread has only the latest */
};

/* The latest spans of all threads. Which outliers need them is known only later. */
struct span_history {
	struct threads threads; /* takes the switches; first, so that its hooks find the rest */
	struct past_span *ring;
	uint64_t count, settled_count; /* ever, and at the latest span_history_settle() */
	uint64_t latest_ns;	       /* the end of any span */
	uint64_t filled_until_ns;      /* the end of any lanes that were filled */
	struct thread_span *late;      /* those since then that begin before that */
	size_t late_count;
};

/* @history is all zeros. */
void span_history_init(struct span_history *history, const struct capture_info *info);

/* Whether it is time to fill all lanes, before the spans that they need are overwritten. */
bool span_history_is_due(const struct span_history *history);

/* Says that all lanes have been filled. */
void span_history_settle(struct span_history *history);

void span_history_clear(struct span_history *history);

struct lanes {
	uint64_t from_ns, to_ns;
	/* In the outlier's record: the late task, its holders, and its main culprits. */
	const struct latmon_task *tasks[LANE_TASKS];
	uint32_t cpus[LANE_CPUS];
	unsigned int task_count, cpu_count;
	struct thread_span *spans;
	size_t span_count;
	uint64_t least_ns; /* unless 0, spans up to this length were left out */
	bool filled;
};

/* @lanes is all zeros, and lasts no longer than @outlier. */
void lanes_init(struct lanes *lanes, const struct latmon_record *outlier);

/* Adds the spans that have ended since the previous call. */
void lanes_fill(struct lanes *lanes, struct span_history *history);

/* Times count from @zero_ns, and @names is for json_name_number(). */
json_t *json_of_lanes(const struct lanes *lanes, uint64_t zero_ns, json_t *names);

void lanes_clear(struct lanes *lanes);

#endif
