// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "base/text.h"
#include "reports/diff/narrowed.h"

void recorded_add(struct recorded *recorded, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_delay(record);
	const unsigned int kind = wait ? wait->kind : LATMON_KIND_TICK;

	recorded->missed += !!record_as_cycle(record);
	if (!record_is_outlier(record) || kind >= LATMON_ALL_KINDS)
		return;
	recorded->longest_ns[kind] = MAX(recorded->longest_ns[kind], record_delay(record));
	if (record_as_stall(record))
		recorded->unexcused_ns = MAX(recorded->unexcused_ns, record_unexcused(record));
}

int diff_check_narrowing(const struct diff *diff, enum side side, const struct capture_info *info,
			 struct error *error)
{
	if (info->description.narrowed & NARROWED_TO_OUTLIERS)
		return error_set(
			error, ENODATA,
			"only outliers can be narrowed like this, so there are no percentiles; those need a whole interval of a 'latmon record', and no --cpus beside a filter or cycles");
	if (side == SIDE_NEW && !capture_outliers_only(info) &&
	    capture_by_rows(info) != capture_by_rows(&diff->infos[SIDE_OLD]))
		return error_set(
			error, EINVAL,
			"only one of the two is narrowed to some tasks, so their histograms differ in their buckets; give diff the same filter");
	return 0;
}

/* Whether its longest outlier may be one that the histograms lack. */
static bool lacks_longest(const struct capture_info *info, const struct stats *stats,
			  const struct recorded *recorded, unsigned int kind)
{
	const uint64_t hidden_ns = capture_hidden_ns(info, kind);
	uint64_t counted_ns = 0;

	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		if (kind_of_series(series) == kind)
			counted_ns = MAX(counted_ns, stats->total.hist[series].totals.max_ns);
	return (info->left_out_ns[kind] && recorded->longest_ns[kind] > counted_ns) ||
	       hidden_ns > MAX(counted_ns, LATMON_THRESHOLD(&info->description.config, kind));
}

static void note_stream(struct comparison *comparison, enum side side, enum measure_group group)
{
	if (comparison->groups & (1U << group))
		comparison_note_unseen(
			comparison, side,
			text_printf("%s cannot be narrowed like this; leave them out with --only",
				    group_name(group))
				.text);
}

void comparison_note_narrowing(struct comparison *comparison, enum side side,
			       const struct capture_info *info, const struct stats *stats,
			       const struct recorded *recorded)
{
	const uint32_t narrowed = info->description.narrowed;
	bool lacks = (narrowed & NARROWED_BY_TIME) && recorded->missed > stats->loops.missed &&
		     (comparison->groups & (1U << GROUP_CYCLES));

	if (narrowed & NARROWED_WITHOUT_CALLS)
		note_stream(comparison, side, GROUP_SYSCALLS);
	if (narrowed & NARROWED_WITHOUT_SCOPES)
		note_stream(comparison, side, GROUP_SCOPES);
	/* An upper bound for the old run would excuse the new one. */
	if (side == SIDE_OLD && capture_by_rows(info))
		comparison->stalls[side].unexcused_ns = recorded->unexcused_ns;
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS && comparison->judges_tails; kind++)
		if (comparison->groups &
		    (1U << (kind == LATMON_KIND_STALL ? GROUP_STALLS : GROUP_WAITS)))
			lacks |= lacks_longest(info, stats, recorded, kind);
	if (side == SIDE_NEW && lacks)
		comparison_note_unseen(
			comparison, side,
			"its worst outlier may be in figures that cannot be narrowed, such as an interval across --from or --to; narrow less");
}
