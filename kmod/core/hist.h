/* SPDX-License-Identifier: GPL-2.0 */
/* Adding a value to the ABI's log-linear histograms. Each has one writer at a time. */
#ifndef _LATMON_CORE_HIST_H
#define _LATMON_CORE_HIST_H

#include "env.h"

/* The inverse of LATMON_BUCKET_LOW(). */
static __always_inline unsigned long latmon_bucket(u64 ns)
{
	const unsigned long shift = __fls(ns | 32) - 5;

	return min_t(unsigned long, (shift << 5) + (ns >> shift), LATMON_BUCKETS - 1);
}

/* The inverse of LATMON_ROW_BUCKET_LOW(), from a value's latmon_bucket(). */
static __always_inline unsigned long latmon_row_bucket(unsigned long bucket)
{
	return max_t(unsigned long, bucket / 16, 10) - 10;
}

/* A time with its latmon_bucket(), so that this is worked out once for several histograms. */
struct latmon_value {
	u64 ns;
	unsigned long bucket;
};

static __always_inline struct latmon_value latmon_value_of(u64 ns)
{
	return (struct latmon_value){ .ns = ns, .bucket = latmon_bucket(ns) };
}

/* Where the wait alone counts, if @series counts it with its timer's lateness. */
static __always_inline enum latmon_series latmon_wait_series(enum latmon_series series)
{
	return series == LATMON_SERIES_TIMER_DELAY ? LATMON_SERIES_WAKEUP : series;
}

/* For struct latmon_hist and struct latmon_row_hist alike. */
#define latmon_hist_add(hist, bucket, ns)                                         \
	do {                                                                      \
		typeof(hist) __hist = (hist);                                     \
		const u64 __ns = (ns);                                            \
                                                                                  \
		/* Or the compiler works its address out again for each field. */ \
		OPTIMIZER_HIDE_VAR(__hist);                                       \
		__hist->buckets[bucket]++;                                        \
		__hist->sum_ns += __ns;                                           \
		if (unlikely(__ns < __hist->min_ns))                              \
			__hist->min_ns = __ns;                                    \
		if (unlikely(__ns > __hist->max_ns))                              \
			__hist->max_ns = __ns;                                    \
	} while (0)

static inline void latmon_microseconds_add(struct latmon_microseconds *hist, u64 ns)
{
	const u64 bin = ns / 1000;

	if (bin < hist->count)
		hist->bins[bin]++;
	else
		hist->overflows++;
}

#endif /* _LATMON_CORE_HIST_H */
