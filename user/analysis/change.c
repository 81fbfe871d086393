// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/change.h"

/* The chance that one bound of an estimate is wrong. */
#define RISK 0.01

uint64_t samples_needed(double percent)
{
	return (uint64_t)ceil(log(RISK) / log(MAX(percent, 100 - percent) / 100));
}

static double binomial_chance(double count, double hits, double share)
{
	return exp(lgamma(count + 1) - lgamma(hits + 1) - lgamma(count - hits + 1) +
		   hits * log(share) + (count - hits) * log1p(-share));
}

/*
 * The number of samples below a true percentile is binomial, whatever their distribution. This
 * gives the highest rank that is above it with no more than RISK.
 */
static uint64_t rank_surely_below(uint64_t count, double share)
{
	const double mean = (double)count * share, deviation = sqrt(mean * (1 - share));
	uint64_t rank = (uint64_t)MAX(mean - 10 * deviation - 10, 0);
	double risk = 0;

	/* The sum would be long, and the normal curve is as good: 2.33 deviations leave 1%. */
	if (deviation > 100)
		return (uint64_t)(mean - 2.33 * deviation);
	while (rank < count &&
	       (risk += binomial_chance((double)count, (double)rank, share)) <= RISK)
		rank++;
	return rank;
}

struct estimate estimate_percentile(struct hist_view view, double percent)
{
	const uint64_t count = view.totals.count;
	unsigned int first, last;

	if (count < samples_needed(percent))
		return (struct estimate){ .count = count };
	first = hist_bucket_of_rank(view, rank_surely_below(count, percent / 100));
	last = hist_bucket_of_rank(view, count + 1 - rank_surely_below(count, 1 - percent / 100));
	return (struct estimate){
		.count = count,
		.known = true,
		.ns = hist_percentile(view, percent),
		.low_ns = MAX(hist_bucket_low(view, first), view.totals.min_ns),
		.high_ns = MIN(hist_bucket_high(view, last) - 1, view.totals.max_ns),
	};
}

bool tolerance_is_passed(struct tolerance tolerance, uint64_t from_ns, uint64_t to_ns)
{
	return to_ns > from_ns && to_ns - from_ns > tolerance.ns &&
	       (double)(to_ns - from_ns) * 100 > (double)from_ns * tolerance.percent;
}

static enum verdict judge(struct estimate old, struct estimate new, struct tolerance tolerance)
{
	if (!old.known || !new.known)
		return VERDICT_TOO_FEW;
	if (tolerance_is_passed(tolerance, old.high_ns, new.low_ns))
		return VERDICT_WORSE;
	if (tolerance_is_passed(tolerance, new.high_ns, old.low_ns))
		return VERDICT_BETTER;
	if (tolerance_is_passed(tolerance, MIN(old.ns, new.ns), MAX(old.ns, new.ns)))
		return VERDICT_UNSURE;
	return VERDICT_SAME;
}

struct change change_between(struct hist_view old, struct hist_view new, double percent,
			     struct tolerance tolerance)
{
	struct change change = { .percent = percent,
				 .old = estimate_percentile(old, percent),
				 .new = estimate_percentile(new, percent) };

	change.verdict = judge(change.old, change.new, tolerance);
	return change;
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[VERDICTS] = {
		[VERDICT_TOO_FEW] = "too_few", [VERDICT_SAME] = "same",
		[VERDICT_UNSURE] = "unsure",   [VERDICT_BETTER] = "better",
		[VERDICT_WORSE] = "worse",
	};

	return names[verdict];
}
