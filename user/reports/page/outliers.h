/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The page's outliers. All are counted. A bounded number are kept, with what went on around them,
 * and chosen so that narrowing the page to a time, a kind or a task finds its longest.
 */
#ifndef LATMON_REPORTS_PAGE_OUTLIERS_H
#define LATMON_REPORTS_PAGE_OUTLIERS_H

#include "reports/page/heat.h"
#include "reports/page/lanes.h"
#include "reports/page/samples.h"
#include "reports/view.h"

/* The outliers of one task, or all late ticks. */
struct late_task {
	struct late_task_key {
		uint32_t tid;
		char comm[LATMON_COMM_LEN]; /* of one that has no id */
	} key;
	uint64_t counts[LATMON_MAX_KINDS], max_ns[LATMON_MAX_KINDS];
	bool partial;	   /* it may have been forgotten once, so its counts are lower bounds */
	size_t kept;	   /* how many of the kept outliers are its own */
	unsigned int seen; /* private: a bit for each kind */
	size_t number;	   /* private: its place in the JSON */
	UT_hash_handle hh;
};

struct outlier {
	struct latmon_record *record;
	struct late_task *task;
	enum latmon_kind kind;
	uint64_t at_ns; /* its end, from the start of the run */
	uint64_t delay_ns;
	uint64_t serial, rank; /* private */
	struct lanes lanes;
	struct sampled_stack stacks[LANE_TASKS]; /* for each of the lanes' tasks */
};

struct outliers {
	const struct view_env *env;
	struct outlier_heat heat;
	struct late_task *tasks;
	bool forgot_tasks;
	struct outlier *kept; /* after outliers_finish(), the longest first */
	size_t count, settled_count;
	uint64_t total;
	struct span_history spans;
	struct sample_history samples;
};

/* @outliers is all zeros, and must not move. */
void outliers_init(struct outliers *outliers, const struct view_env *env);

/* Takes every record. */
void outliers_add(struct outliers *outliers, const struct latmon_record *record);

/* Adds those that had not ended by the last interval. */
void outliers_finish(struct outliers *outliers);

void outliers_clear(struct outliers *outliers);

/* The kind of an outlier by its type, since a damaged record may name any. */
enum latmon_kind outlier_kind(const struct latmon_record *record);

/* In outliers_json.c. */
json_t *json_of_outliers(const struct outliers *outliers);

#endif
