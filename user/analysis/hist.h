/* SPDX-License-Identifier: GPL-2.0 */
/* Histograms that add up without wrapping, and their percentiles. All zeros is empty. */
#ifndef LATMON_ANALYSIS_HIST_H
#define LATMON_ANALYSIS_HIST_H

#include <latmon/uapi.h>

#include "lib/base.h"

/* Exact. The minimum and maximum are 0 while the count is. */
struct hist_totals {
	uint64_t count;
	uint64_t sum_ns;
	uint64_t min_ns;
	uint64_t max_ns;
};

/* For totals and CPUs: percentiles within 3.2%. */
struct hist {
	struct hist_totals totals;
	uint64_t buckets[LATMON_BUCKETS];
};

/* For tasks and cgroups: two buckets for each power of two. */
struct row_hist {
	struct hist_totals totals;
	uint64_t buckets[LATMON_ROW_BUCKETS];
};

/* For system calls: eight for each power of two. */
struct call_hist {
	struct hist_totals totals;
	uint64_t buckets[LATMON_SYSCALL_BUCKETS];
};

/* Reads any kind, for as long as it stays unchanged. */
struct hist_view {
	struct hist_totals totals;
	const uint64_t *buckets;
	unsigned int bucket_count;
};

void hist_record(struct hist *hist, uint64_t ns);
void hist_add(struct hist *hist, const struct hist *more);
void hist_add_raw(struct hist *hist, const struct latmon_hist *more);
void row_hist_add(struct row_hist *hist, const struct row_hist *more);
void row_hist_add_raw(struct row_hist *hist, const struct latmon_row_hist *more);
void call_hist_add(struct call_hist *hist, const struct call_hist *more);
void call_hist_add_raw(struct call_hist *hist, const struct latmon_syscall_hist *more);

struct hist_view call_hist_view(const struct call_hist *hist);
struct hist_view hist_view(const struct hist *hist);
struct hist_view row_hist_view(const struct row_hist *hist);

/* A bucket holds low <= x < high. The last one ends just past the maximum. */
uint64_t hist_bucket_low(struct hist_view view, unsigned int bucket);
uint64_t hist_bucket_high(struct hist_view view, unsigned int bucket);

/* Where the sample of @rank is, counting from 1. */
unsigned int hist_bucket_of_rank(struct hist_view view, uint64_t rank);

/* By nearest rank, for @percent from 0 to 100. Always within the extremes; 0 if empty. */
uint64_t hist_percentile(struct hist_view view, double percent);

uint64_t hist_mean(struct hist_view view);

/* The samples in the buckets that begin in @low <= x < @high. Exact at powers of two. */
uint64_t hist_count_between(struct hist_view view, uint64_t low, uint64_t high);

#endif
