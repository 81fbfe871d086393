// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>

#include "base/duration.h"
#include "reports/hist/hist.h"

/* The buckets are those of an HdrHistogram with this many sub-buckets. */
#define SUB_BUCKETS 64

static double milliseconds(double ns)
{
	return ns / NS_PER_MS;
}

static uint64_t highest_in(struct hist_view view, unsigned int bucket)
{
	return MIN(hist_bucket_high(view, bucket) - 1, view.totals.max_ns);
}

/* Each sample stands at the middle of its bucket. */
static double deviation(struct hist_view view, double mean)
{
	double squares = 0;

	for (unsigned int i = 0; i < view.bucket_count; i++) {
		const uint64_t low = MAX(hist_bucket_low(view, i), view.totals.min_ns);
		const double distance = ((double)low + highest_in(view, i)) / 2 - mean;

		squares += view.buckets[i] * distance * distance;
	}
	return view.totals.count ? sqrt(squares / view.totals.count) : 0;
}

static void write_row(FILE *out, uint64_t ns, uint64_t below, uint64_t count, uint64_t total)
{
	fprintf(out, "%12.6f %2.12f %10" PRIu64, milliseconds(ns), (double)below / total, count);
	if (below < total)
		fprintf(out, " %14.2f", (double)total / (total - below));
	fputc('\n', out);
}

/* The plotter drops the last row, whose percentile is infinitely far, so the maximum has two. */
static void write_rows(FILE *out, struct hist_view view)
{
	const uint64_t total = view.totals.count;
	uint64_t seen = 0;

	for (unsigned int i = 0; i < view.bucket_count; i++) {
		if (!view.buckets[i])
			continue;
		if (!seen)
			write_row(out, highest_in(view, i), 0, view.buckets[i], total);
		seen += view.buckets[i];
		if (seen == total)
			write_row(out, highest_in(view, i), 2 * total - 1, seen, 2 * total);
		write_row(out, highest_in(view, i), seen, seen, total);
	}
}

void hgrm_write(FILE *out, const struct hist *hist)
{
	const struct hist_view view = hist_view(hist);
	const double mean = view.totals.count ? (double)view.totals.sum_ns / view.totals.count : 0;

	fprintf(out, "%12s %14s %10s %14s\n\n", "Value", "Percentile", "TotalCount",
		"1/(1-Percentile)");
	write_rows(out, view);
	fprintf(out, "#[Mean    = %12.6f, StdDeviation   = %12.6f]\n", milliseconds(mean),
		milliseconds(deviation(view, mean)));
	fprintf(out, "#[Max     = %12.6f, Total count    = %12" PRIu64 "]\n",
		milliseconds(view.totals.max_ns), view.totals.count);
	fprintf(out, "#[Buckets = %12d, SubBuckets     = %12d]\n",
		LATMON_BUCKETS / (SUB_BUCKETS / 2) - 1, SUB_BUCKETS);
}
