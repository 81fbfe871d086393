// SPDX-License-Identifier: GPL-2.0
/* Which percentiles, tails and culprits changed between two runs, by more than chance. */
#include <errno.h>
#include <math.h>

#include "base/duration.h"
#include "base/text.h"
#include "reports/diff/diff.h"
#include "reports/syscalls/waiting.h"

#define DEFAULT_THRESHOLD_NS NS_PER_MS
#define DEFAULT_PREEMPTED_NS (20 * NS_PER_MS)

/* The chance that one bound of an estimate is wrong. */
#define RISK 0.01

/* A maximum is one sample, and those of healthy runs are often two or three times apart. */
#define MAX_FACTOR 4

/* One spike makes outliers of many tasks' waits, so counts vary more than independent ones. */
#define COUNT_FACTOR	 2
#define COUNT_DEVIATIONS 3
#define COUNT_SLACK	 5

/* What a run's tail is held against. */
struct tail_side {
	struct hist_view view;
	uint64_t usual_ns; /* a delay that chance could have put into this histogram */
	uint64_t length_ns;
};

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

static bool tolerance_is_passed(struct tolerance tolerance, uint64_t from_ns, uint64_t to_ns)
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

/* A longer run has more chances. A shorter one gets no discount, since delays come in bursts. */
static double stretch(const struct tail_side *from, const struct tail_side *to)
{
	return MAX((double)to->length_ns / (double)MAX(from->length_ns, 1), 1);
}

static bool max_rose(const struct tail_side *from, const struct tail_side *to,
		     uint64_t threshold_ns, struct tolerance tolerance)
{
	const uint64_t from_ns = from->view.totals.max_ns, to_ns = to->view.totals.max_ns;

	return to_ns >= threshold_ns && tolerance_is_passed(tolerance, from_ns, to_ns) &&
	       (double)to_ns >
		       (double)MAX(from_ns, from->usual_ns) * MAX_FACTOR * sqrt(stretch(from, to));
}

/* To the width of a bucket, but never without the maximum. */
static uint64_t count_from(struct hist_view view, uint64_t ns)
{
	if (!view.totals.count || view.totals.max_ns < ns)
		return 0;
	return hist_count_between(view, ns, UINT64_MAX) ?: 1;
}

static bool count_rose(double before, double after, double stretched, struct tolerance tolerance)
{
	return after - COUNT_DEVIATIONS * sqrt(after) >
	       (before + COUNT_DEVIATIONS * sqrt(before) + COUNT_SLACK) * stretched *
		       MAX(COUNT_FACTOR, 1 + tolerance.percent / 100);
}

/* Only those count against a run that passed the threshold by more than the tolerance. */
static bool outliers_rose(const struct tail_side *from, const struct tail_side *to,
			  uint64_t threshold_ns, struct tolerance tolerance)
{
	const double margin_ns =
		MAX((double)threshold_ns * tolerance.percent / 100, (double)tolerance.ns);
	const double limit_ns = MIN((double)threshold_ns + margin_ns, (double)INT64_MAX);
	const double before = (double)count_from(from->view, threshold_ns);
	const double after = (double)count_from(to->view, (uint64_t)limit_ns);

	return count_rose(before, after, stretch(from, to), tolerance);
}

static enum verdict verdict_of(bool rose, bool fell, bool moved)
{
	if (rose || fell)
		return rose ? VERDICT_WORSE : VERDICT_BETTER;
	return moved ? VERDICT_UNSURE : VERDICT_SAME;
}

static struct tail tail_between(struct tail_side old, struct tail_side new, uint64_t threshold_ns,
				struct tolerance tolerance)
{
	const uint64_t low_ns = MIN(old.view.totals.max_ns, new.view.totals.max_ns);
	const uint64_t high_ns = MAX(old.view.totals.max_ns, new.view.totals.max_ns);
	const uint64_t before = count_from(old.view, threshold_ns);
	const uint64_t after = count_from(new.view, threshold_ns);

	return (struct tail){
		.threshold_ns = threshold_ns,
		.old_outliers = before,
		.new_outliers = after,
		.max = verdict_of(max_rose(&old, &new, threshold_ns, tolerance),
				  max_rose(&new, &old, threshold_ns, tolerance),
				  high_ns >= threshold_ns &&
					  tolerance_is_passed(tolerance, low_ns, high_ns)),
		.outliers = verdict_of(outliers_rose(&old, &new, threshold_ns, tolerance),
				       outliers_rose(&new, &old, threshold_ns, tolerance),
				       MAX(before, after) > COUNT_FACTOR * MIN(before, after)),
	};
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

struct measure *comparison_add(struct comparison *comparison, enum side side,
			       enum measure_group group, const char *name, struct hist_view view)
{
	struct hist more = { .totals = view.totals };
	struct measure *measure;

	if (!view.totals.count || !(comparison->groups & (1U << group)))
		return NULL;
	measure = hash_get(comparison->measures[group], name, name, strlen(name));
	measure->group = group;
	memcpy(more.buckets, view.buckets, view.bucket_count * sizeof(*view.buckets));
	hist_add(&measure->hist[side], &more);
	measure->bucket_count = view.bucket_count;
	return measure;
}

static struct hist_view side_view(const struct measure *measure, enum side side)
{
	const struct hist *hist = &measure->hist[side];

	return (struct hist_view){ hist->totals, hist->buckets, measure->bucket_count };
}

/*
 * A percentile of stalls also rises when short ones go away, as a cache fills, and with stalls that
 * no gate counts.
 */
static bool stalls_bear_out(const struct comparison *comparison, const struct measure *measure,
			    const struct change *change)
{
	const enum side worse = change->verdict == VERDICT_WORSE ? SIDE_NEW : SIDE_OLD;
	const uint64_t low_ns = (worse == SIDE_NEW ? change->new : change->old).low_ns;

	return comparison->stalls[worse].unexcused_ns >= low_ns &&
	       measure->hist[worse].totals.sum_ns > measure->hist[!worse].totals.sum_ns;
}

static void judge_measure(struct comparison *comparison, struct measure *measure)
{
	for (unsigned int i = 0; i < comparison->percentile_count; i++) {
		struct change *change = &measure->changes[i];

		*change = change_between(side_view(measure, SIDE_OLD), side_view(measure, SIDE_NEW),
					 comparison->percentiles[i], comparison->tolerance);
		if (measure->group == GROUP_STALLS && change->verdict > VERDICT_UNSURE &&
		    !stalls_bear_out(comparison, measure, change))
			change->verdict = VERDICT_UNSURE;
		/* It takes longer when there is less to do. */
		if (measure->group == GROUP_SYSCALLS && syscall_waits_for_work(measure->name))
			change->verdict = MIN(change->verdict, VERDICT_UNSURE);
		comparison->verdicts[change->verdict]++;
	}
}

static bool has_preemptions(const struct measure *measure)
{
	return !strcmp(measure->name, series_name(LATMON_SERIES_PREEMPTED)) ||
	       !strcmp(measure->name, ALL_WAITS);
}

static uint64_t threshold_of(const struct comparison *comparison, enum latmon_kind kind)
{
	if (kind != LATMON_KIND_PREEMPTED && kind != LATMON_KIND_STALL)
		return comparison->threshold_ns[kind] ?: DEFAULT_THRESHOLD_NS;
	if (comparison->real_time_outliers[kind])
		return DEFAULT_THRESHOLD_NS;
	return comparison->threshold_ns[kind] ?: DEFAULT_PREEMPTED_NS;
}

/*
 * Chance decides whether a spike meets a wakeup, a timer or a tick, so each is held against the
 * worst of them. Preempted waits are long in healthy runs, and must not excuse those.
 */
static struct tail tail_of(const struct comparison *comparison, const struct measure *measure)
{
	const bool is_wait = measure->group == GROUP_WAITS;
	const bool preempted = is_wait && has_preemptions(measure);
	const uint64_t *worst_ns = preempted ? comparison->worst_ns : comparison->woken_worst_ns;
	uint64_t threshold_ns = threshold_of(comparison, LATMON_KIND_WAKEUP);
	struct tail_side sides[SIDES];

	for (enum side side = 0; side < SIDES; side++)
		sides[side] = (struct tail_side){
			.view = side_view(measure, side),
			.usual_ns = MAX(MIN(threshold_ns, DEFAULT_THRESHOLD_NS),
					is_wait ? worst_ns[side] : 0),
			.length_ns = comparison->length_ns[side],
		};
	if (preempted)
		threshold_ns = threshold_of(comparison, LATMON_KIND_PREEMPTED);
	return tail_between(sides[SIDE_OLD], sides[SIDE_NEW], threshold_ns, comparison->tolerance);
}

/*
 * One read from a disk proves little, so the maximum must reach the stalls' own threshold, without
 * its excused part. Many do, so outliers count from the lower threshold of wakeups.
 */
static void judge_stall_tail(const struct comparison *comparison, struct measure *measure)
{
	const uint64_t threshold_ns = threshold_of(comparison, LATMON_KIND_STALL);
	const enum side worse = measure->tail.max == VERDICT_WORSE ? SIDE_NEW : SIDE_OLD;
	const uint64_t ns = comparison->stalls[worse].unexcused_ns;

	if (ns < threshold_ns || ns / MAX_FACTOR <= comparison->stalls[!worse].unexcused_ns)
		measure->tail.max = MIN(measure->tail.max, VERDICT_UNSURE);
	if (comparison->stalls[measure->tail.outliers == VERDICT_WORSE ? SIDE_NEW : SIDE_OLD]
		    .unexcused_ns < measure->tail.threshold_ns)
		measure->tail.outliers = MIN(measure->tail.outliers, VERDICT_UNSURE);
}

/* A deadline is the user's own limit, so the first miss counts. */
static bool misses_rose(const struct measure *measure, enum side to, struct tolerance tolerance)
{
	const double cycles = (double)measure->hist[to].totals.count;
	const double earlier_cycles = (double)measure->hist[!to].totals.count;

	if (!measure->missed[!to])
		return measure->missed[to];
	return count_rose((double)measure->missed[!to], (double)measure->missed[to],
			  MAX(cycles / MAX(earlier_cycles, 1), 1), tolerance);
}

static void judge_misses(const struct comparison *comparison, struct measure *measure)
{
	struct tail *tail = &measure->tail;

	tail->threshold_ns = measure->deadline_ns;
	tail->old_outliers = measure->missed[SIDE_OLD];
	tail->new_outliers = measure->missed[SIDE_NEW];
	tail->outliers = verdict_of(misses_rose(measure, SIDE_NEW, comparison->tolerance),
				    misses_rose(measure, SIDE_OLD, comparison->tolerance),
				    tail->old_outliers != tail->new_outliers);
}

static void judge_tail(struct comparison *comparison, struct measure *measure)
{
	const struct measure *max = comparison->worse_max, *outliers = comparison->worse_outliers;
	const struct hist *hist = measure->hist;
	struct tail *tail = &measure->tail;

	*tail = tail_of(comparison, measure);
	/* No waits of a kind is a result, but a scope or call that never ran gives no evidence. */
	if (measure->group == GROUP_STALLS)
		judge_stall_tail(comparison, measure);
	else if (measure->group != GROUP_WAITS &&
		 !(hist[SIDE_OLD].totals.count && hist[SIDE_NEW].totals.count))
		tail->max = tail->outliers = VERDICT_TOO_FEW;
	/* A loop that only NEW has can still miss. */
	if (measure->group == GROUP_CYCLES &&
	    (tail->outliers != VERDICT_TOO_FEW || measure->missed[SIDE_NEW]))
		judge_misses(comparison, measure);
	/* A system call's longest times are sleeps until there was work, not regressions. */
	if (measure->group == GROUP_SYSCALLS) {
		tail->max = MIN(tail->max, VERDICT_UNSURE);
		tail->outliers = MIN(tail->outliers, VERDICT_UNSURE);
	}
	if (tail->max == VERDICT_WORSE &&
	    (!max || hist[SIDE_NEW].totals.max_ns > max->hist[SIDE_NEW].totals.max_ns))
		comparison->worse_max = measure;
	if (tail->outliers == VERDICT_WORSE &&
	    (!outliers || tail->new_outliers > outliers->tail.new_outliers))
		comparison->worse_outliers = measure;
}

void comparison_note_unseen(struct comparison *comparison, enum side side, const char *text)
{
	if (text && !*comparison->unseen.message)
		error_set(&comparison->unseen, ENODATA, "in %s, %s",
			  side == SIDE_OLD ? "OLD" : "NEW", text);
}

/* What was asked for by name must be in both runs. What OLD has must not vanish from NEW. */
static void check_group(struct comparison *comparison, enum measure_group group)
{
	bool has[SIDES] = {};

	for_each_entry(measure, comparison->measures[group])
		for (enum side side = 0; side < SIDES; side++)
			has[side] |= !!measure->hist[side].totals.count;
	/* To have had no stall is a result. */
	for (enum side side = 0; side < SIDES && group == GROUP_STALLS; side++)
		has[side] = comparison->stalls[side].measured && comparison->groups & (1U << group);
	for (enum side side = 0; side < SIDES; side++)
		if (!has[side] && (has[SIDE_OLD] || (comparison->required_groups & (1U << group))))
			comparison_note_unseen(
				comparison, side,
				text_printf("no %s were measured", group_name(group)).text);
}

void comparison_finish(struct comparison *comparison)
{
	const char *name = series_name(LATMON_SERIES_INTERRUPTION);
	struct measure *interruptions;

	HASH_FIND_STR(comparison->measures[GROUP_WAITS], name, interruptions);
	if (interruptions &&
	    !(comparison->has_interruptions[SIDE_OLD] && comparison->has_interruptions[SIDE_NEW])) {
		HASH_DEL(comparison->measures[GROUP_WAITS], interruptions);
		free(interruptions);
	}
	if (!comparison->has_cycles[SIDE_OLD] &&
	    !(comparison->required_groups & (1U << GROUP_CYCLES)))
		hash_free_all(comparison->measures[GROUP_CYCLES]);
	if (!compares_stalls(comparison))
		hash_free_all(comparison->measures[GROUP_STALLS]);
	for (unsigned int group = 0; group < GROUPS; group++) {
		check_group(comparison, group);
		for_each_entry(measure, comparison->measures[group]) {
			judge_measure(comparison, measure);
			judge_tail(comparison, measure);
		}
	}
	comparison_rank_culprits(comparison);
	if (!compares_stalls(comparison) ||
	    !tolerance_is_passed(comparison->tolerance, comparison->stalls[SIDE_OLD].unexcused_ns,
				 comparison->hung_ns))
		comparison->hung_ns = 0;
	if (!(comparison->groups & (1U << GROUP_WAITS)) ||
	    !tolerance_is_passed(comparison->tolerance, comparison->worst_ns[SIDE_OLD],
				 comparison->starved_ns))
		comparison->starved_ns = 0;
}

void comparison_clear(struct comparison *comparison)
{
	for (unsigned int group = 0; group < GROUPS; group++)
		hash_free_all(comparison->measures[group]);
	hash_free_all(comparison->culprits);
}

bool comparison_fails(const struct comparison *comparison)
{
	return comparison->verdicts[VERDICT_WORSE] || comparison->starved_ns ||
	       comparison->hung_ns ||
	       (comparison->judges_tails && (comparison->worse_max || comparison->worse_outliers));
}

unsigned int comparison_count(const struct comparison *comparison)
{
	const unsigned int *verdicts = comparison->verdicts;

	return verdicts[VERDICT_SAME] + verdicts[VERDICT_UNSURE] + verdicts[VERDICT_BETTER] +
	       verdicts[VERDICT_WORSE];
}

const char *group_name(enum measure_group group)
{
	static const char *const names[GROUPS] = { "waits", "syscalls", "scopes", "stalls",
						   "cycles" };

	return names[group];
}
