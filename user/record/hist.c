// SPDX-License-Identifier: GPL-2.0
#include "record/hist.h"

void hist_add_totals(struct hist_totals *totals, struct hist_totals more)
{
	if (!more.count)
		return;
	totals->min_ns = totals->count ? MIN(totals->min_ns, more.min_ns) : more.min_ns;
	totals->max_ns = MAX(totals->max_ns, more.max_ns);
	totals->sum_ns += more.sum_ns;
	totals->count += more.count;
}

void hist_record(struct hist *hist, uint64_t ns)
{
	hist->buckets[bucket_of(ns)]++;
	hist_add_totals(&hist->totals, (struct hist_totals){ 1, ns, ns, ns });
}

uint64_t hist_bucket_low(struct hist_view view, unsigned int bucket)
{
	if (view.bucket_count == LATMON_ROW_BUCKETS)
		return LATMON_ROW_BUCKET_LOW(bucket);
	if (view.bucket_count == LATMON_SYSCALL_BUCKETS)
		return LATMON_SYSCALL_BUCKET_LOW(bucket);
	return LATMON_BUCKET_LOW(bucket);
}

uint64_t hist_bucket_high(struct hist_view view, unsigned int bucket)
{
	if (bucket + 1 < view.bucket_count)
		return hist_bucket_low(view, bucket + 1);
	return MAX(view.totals.max_ns, hist_bucket_low(view, bucket)) + 1;
}

unsigned int hist_bucket_of_rank(struct hist_view view, uint64_t rank)
{
	unsigned int bucket = 0;
	uint64_t seen = 0;

	while (bucket + 1 < view.bucket_count && (seen += view.buckets[bucket]) < rank)
		bucket++;
	return bucket;
}

/* Counts from 1. In integers, since 99.9% of 1000 must be 999 and not a hair more. */
static uint64_t rank_of(uint64_t count, double percent)
{
	const uint64_t whole = 100000000;
	uint64_t parts = percent * ((double)whole / 100) + 0.5;

	return count / whole * parts + (count % whole * parts + whole - 1) / whole;
}

uint64_t hist_percentile(struct hist_view view, double percent)
{
	uint64_t rank = rank_of(view.totals.count, percent), low, last;
	unsigned int bucket;

	if (rank >= view.totals.count)
		return view.totals.max_ns;
	if (rank <= 1)
		return view.totals.min_ns;
	bucket = hist_bucket_of_rank(view, rank);
	low = MAX(hist_bucket_low(view, bucket), view.totals.min_ns);
	last = MIN(hist_bucket_high(view, bucket) - 1, view.totals.max_ns);
	return low + (last - low) / 2;
}

uint64_t hist_mean(struct hist_view view)
{
	return view.totals.count ? view.totals.sum_ns / view.totals.count : 0;
}

uint64_t hist_count_between(struct hist_view view, uint64_t low, uint64_t high)
{
	uint64_t count = 0;

	for (unsigned int i = 0; i < view.bucket_count && hist_bucket_low(view, i) < high; i++)
		if (hist_bucket_low(view, i) >= low)
			count += view.buckets[i];
	return count;
}
