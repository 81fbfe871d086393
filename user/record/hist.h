/* SPDX-License-Identifier: GPL-2.0 */
/* Histograms that add up without wrapping, and their percentiles. All zeros is empty. */
#ifndef LATMON_RECORD_HIST_H
#define LATMON_RECORD_HIST_H

#include <latmon/uapi.h>

#include "base/base.h"

/* The inverse of LATMON_BUCKET_LOW(). */
static inline unsigned int bucket_of(uint64_t ns)
{
	unsigned int shift;

	if (ns < 64)
		return ns;
	shift = 63 - __builtin_clzll(ns) - 5;
	return MIN(32 * shift + (ns >> shift), LATMON_BUCKETS - 1);
}

/* The inverse of LATMON_ROW_BUCKET_LOW(). */
static inline unsigned int row_bucket_of(uint64_t ns)
{
	return MAX(bucket_of(ns) / 16, 10) - 10;
}

/* For struct latmon_hist and struct latmon_row_hist alike. */
#define count_in(hist, bucket, ns)                        \
	do {                                              \
		(hist)->buckets[bucket]++;                \
		(hist)->sum_ns += (ns);                   \
		(hist)->min_ns = MIN((hist)->min_ns, ns); \
		(hist)->max_ns = MAX((hist)->max_ns, ns); \
	} while (0)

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
	bool of_rows; /* it adds up &struct row_hist, and has only their buckets */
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
void hist_add_totals(struct hist_totals *totals, struct hist_totals more);

static inline unsigned int hist_bucket_count(const void *hist, unsigned int room)
{
	return room == LATMON_BUCKETS && ((const struct hist *)hist)->of_rows ? LATMON_ROW_BUCKETS :
										room;
}

/* These macros take any of the three kinds. */
#define hist_view(hist)                                                                         \
	({                                                                                      \
		const typeof(*(hist)) *viewed_ = (hist);                                        \
                                                                                                \
		(struct hist_view){ viewed_->totals, viewed_->buckets,                          \
				    hist_bucket_count(viewed_, ARRAY_SIZE(viewed_->buckets)) }; \
	})

#define hist_add(hist, more)                                                                      \
	do {                                                                                      \
		const typeof(*(hist)) *more_ = (more);                                            \
                                                                                                  \
		for (size_t i_ = 0; more_->totals.count && i_ < ARRAY_SIZE(more_->buckets); i_++) \
			(hist)->buckets[i_] += more_->buckets[i_];                                \
		hist_add_totals(&(hist)->totals, more_->totals);                                  \
	} while (0)

/* Adds the module's histogram of the same kind. It leaves the pages of empty buckets untouched. */
#define hist_add_raw(hist, raw)                                                                \
	do {                                                                                   \
		struct hist_totals more_ = { 0, (raw)->sum_ns, (raw)->min_ns, (raw)->max_ns }; \
                                                                                               \
		_Static_assert(ARRAY_SIZE((hist)->buckets) == ARRAY_SIZE((raw)->buckets),      \
			       "kinds differ");                                                \
		for (size_t i_ = 0; i_ < ARRAY_SIZE((raw)->buckets); i_++) {                   \
			if (!(raw)->buckets[i_])                                               \
				continue;                                                      \
			(hist)->buckets[i_] += (raw)->buckets[i_];                             \
			more_.count += (raw)->buckets[i_];                                     \
		}                                                                              \
		hist_add_totals(&(hist)->totals, more_);                                       \
	} while (0)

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
