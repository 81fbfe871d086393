/* SPDX-License-Identifier: GPL-2.0 */
/* What a monitor has seen since it started, in memory that does not grow with time. */
#ifndef LATMON_SERVE_METRICS_H
#define LATMON_SERVE_METRICS_H

#include "base/alloc.h"
#include "base/text.h"
#include "flight/flight.h"
#include "record/hist.h"
#include "record/names.h"
#include "record/record.h"

#define CGROUP_LABEL_SIZE 512
#define WAIT_KINDS	  2 /* LATMON_SERIES_WAKEUP and _PREEMPTED */

struct cgroup_counters {
	char path[CGROUP_LABEL_SIZE]; /* valid UTF-8; empty in the other row */
	uint64_t active_ns;	      /* when it was last asked for */
	struct row_hist waits[WAIT_KINDS];
	uint64_t stall_ns[LATMON_REASONS];
	uint64_t throttled_ns; /* out of quota, added up over CPUs */
	uint64_t caused_ns;    /* of anyone's waiting, by its tasks */
	UT_hash_handle hh;
};

/* Set the first two, and zero the rest. */
struct cgroup_metrics {
	uint64_t limit;
	uint64_t depth; /* if not 0, deeper cgroups count as their ancestor at this level */
	struct cgroup_counters *rows, other;
	uint64_t full_until_ns; /* no row can be reused before this */
};

/* Past this many names, loops count as "other". */
#define METRICS_MAX_LOOPS 32

/* The loops of all threads with one name. */
struct loop_counters {
	char comm[TEXT_SAFE_SIZE(LATMON_COMM_LEN)]; /* valid UTF-8 */
	struct call_hist hist;
	uint64_t missed;
};

/* A little over Prometheus's default scrape interval, so that some scrape sees each maximum. */
#define METRICS_RECENT_SECONDS 70

struct second_maxima {
	uint64_t second;
	uint64_t max_ns[LATMON_ALL_SERIES];
};

/* All zeros is empty, with no rows for cgroups. */
struct metrics {
	/* From intervals. */
	struct hist hist[LATMON_ALL_SERIES];
	uint64_t stall_ns[LATMON_REASONS];
	struct second_maxima recent[METRICS_RECENT_SECONDS];
	uint64_t missed, produced, unexplained, untracked, unfollowed;
	struct loop_counters loops[METRICS_MAX_LOOPS + 1];
	size_t loop_count;

	/* From records. */
	uint64_t lost, thinned;
	uint64_t outliers[LATMON_ALL_KINDS];
	uint64_t cause_ns[CAUSE_TYPES]; /* of waits alone */

	struct cgroup_metrics cgroups;

	/* These describe the end of the latest interval. */
	uint64_t now_ns;
	uint64_t longest_unfinished_ns;
	uint64_t longest_stalled_ns[LATMON_REASONS];
	uint32_t unfinished, stalled, overdue;
	uint32_t failed_cpus;
};

void metrics_add_interval(struct metrics *metrics, const struct interval *interval,
			  const struct names *names);
void metrics_add_record(struct metrics *metrics, const struct latmon_record *record,
			const struct names *names);

/* Of the intervals that ended in the last METRICS_RECENT_SECONDS. */
uint64_t metrics_recent_max(const struct metrics *metrics, enum latmon_series series);

/*
 * The row to add to for @path, which may be NULL. Rows go by path, so a restarted service carries
 * on. The last quarter of them is kept for cgroups that have a part in an outlier or are throttled.
 */
struct cgroup_counters *cgroup_metrics_row(struct cgroup_metrics *table, const char *path,
					   bool in_outlier, uint64_t now);

/* The row to show after @row, or the first after NULL. The other row comes last, then NULL. */
const struct cgroup_counters *cgroup_metrics_next(const struct cgroup_metrics *table,
						  const struct cgroup_counters *row, uint64_t now);

void metrics_clear(struct metrics *metrics);

/* prometheus.c. @flight is NULL without a flight recorder. */
void prometheus_write(FILE *out, const struct metrics *metrics, const struct latmon_config *config,
		      const struct flight *flight);

#endif
