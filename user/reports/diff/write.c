// SPDX-License-Identifier: GPL-2.0
#include "base/duration.h"
#include "base/text.h"
#include "reports/description.h"
#include "reports/diff/diff.h"
#include "reports/json.h"

#define CULPRITS_SHOWN 10

static const char *const remarks[VERDICTS] = {
	[VERDICT_TOO_FEW] = "",
	[VERDICT_SAME] = "",
	[VERDICT_UNSURE] = "  could be noise",
	[VERDICT_BETTER] = "  better",
	[VERDICT_WORSE] = "  WORSE",
};

static bool has_moved(const struct comparison *comparison, const struct measure *measure)
{
	for (unsigned int i = 0; i < comparison->percentile_count; i++)
		if (measure->changes[i].verdict >= VERDICT_UNSURE)
			return true;
	return MAX(measure->tail.max, measure->tail.outliers) > VERDICT_UNSURE;
}

/* The columns "old", "new" and "change". Returns false, and omits the last, if one is unknown. */
static bool write_times(FILE *out, bool has_old, uint64_t old_ns, bool has_new, uint64_t new_ns)
{
	fprintf(out, " %10s %10s", has_old ? duration_text(old_ns).text : "-",
		has_new ? duration_text(new_ns).text : "-");
	if (has_old && has_new)
		fprintf(out, " %+9.0f%%",
			100 * ((double)new_ns - (double)old_ns) / (double)MAX(old_ns, 1));
	return has_old && has_new;
}

static void write_change(FILE *out, const struct change *change)
{
	fprintf(out, "  p%-7g", change->percent);
	if (write_times(out, change->old.known, change->old.ns, change->new.known, change->new.ns))
		fprintf(out, "%s\n", remarks[change->verdict]);
	else
		fprintf(out, "%11s  too few samples; needs %s\n", "",
			count_text(samples_needed(change->percent)).text);
	if (change->verdict == VERDICT_UNSURE)
		fprintf(out, "  at least %10s %10s\n   at most %10s %10s\n",
			duration_text(change->old.low_ns).text,
			duration_text(change->new.low_ns).text,
			duration_text(change->old.high_ns).text,
			duration_text(change->new.high_ns).text);
}

static void write_tail(FILE *out, const struct measure *measure)
{
	const struct hist_totals *old = &measure->hist[SIDE_OLD].totals;
	const struct hist_totals *new = &measure->hist[SIDE_NEW].totals;
	const struct tail *tail = &measure->tail;

	fprintf(out, "  %-8s", "max");
	if (!write_times(out, old->count, old->max_ns, new->count, new->max_ns) &&
	    *remarks[tail->max])
		fprintf(out, "%11s", "");
	fprintf(out, "%s\n", remarks[tail->max]);
	if (tail->old_outliers || tail->new_outliers)
		fprintf(out, "  %-8s %10s %10s  of %s or more%s\n",
			measure->group == GROUP_CYCLES ? "missed" : "outliers",
			count_text(tail->old_outliers).text, count_text(tail->new_outliers).text,
			duration_brief(tail->threshold_ns).text, remarks[tail->outliers]);
}

static void write_measure(FILE *out, const struct comparison *comparison,
			  const struct measure *measure)
{
	char name[1024];

	fprintf(out, "%s (samples: %s, then %s)\n",
		text_sanitize(name, sizeof(name), measure->name),
		count_text(measure->hist[SIDE_OLD].totals.count).text,
		count_text(measure->hist[SIDE_NEW].totals.count).text);
	for (unsigned int i = 0; i < comparison->percentile_count; i++)
		write_change(out, &measure->changes[i]);
	write_tail(out, measure);
}

static void write_group(FILE *out, const struct comparison *comparison, enum measure_group group,
			bool all)
{
	unsigned int hidden = 0;

	if (!comparison->measures[group])
		return;
	fprintf(out, "\n%-10s %10s %10s %10s\n", group_name(group), "old", "new", "change");
	for_each_entry(measure, comparison->measures[group]) {
		if (all || group == GROUP_WAITS || group >= GROUP_STALLS ||
		    has_moved(comparison, measure))
			write_measure(out, comparison, measure);
		else
			hidden++;
	}
	if (hidden)
		fprintf(out, "%u not shown: within the tolerance, or too few samples; see --all\n",
			hidden);
}

static void write_reasons(FILE *out, const struct comparison *comparison)
{
	const struct stall_totals *old = &comparison->stalls[SIDE_OLD],
				  *new = &comparison->stalls[SIDE_NEW];

	if (!comparison->measures[GROUP_STALLS])
		return;
	fputs("stalled time, by reason\n", out);
	for (unsigned int reason = 0; reason < LATMON_REASONS; reason++) {
		if (!old->ns[reason] && !new->ns[reason])
			continue;
		fprintf(out, "  %-8s", reason_name(reason));
		write_times(out, old->ns[reason], old->ns[reason], new->ns[reason],
			    new->ns[reason]);
		fputc('\n', out);
	}
}

static void write_culprits(FILE *out, const struct comparison *comparison)
{
	const unsigned int shown = MIN(comparison->new_culprits, CULPRITS_SHOWN);
	const struct diff_culprit *culprit = comparison->culprits;

	if (shown)
		fputs("\nNew culprits, with the delay that each caused:\n", out);
	for (unsigned int i = 0; i < shown; i++, culprit = culprit->hh.next)
		fprintf(out, "%10s  %s\n", duration_text(culprit->new_ns).text,
			diff_culprit_label(culprit).text);
	if (shown < comparison->new_culprits)
		fprintf(out, "and %u more; --json lists them all\n",
			comparison->new_culprits - shown);
}

void plain_write_diff(FILE *out, const struct diff *diff, bool all)
{
	const struct comparison *comparison = &diff->comparison;
	const unsigned int *verdicts = comparison->verdicts;

	fprintf(out, "%s\n", diff_finding(diff).text);
	for (unsigned int group = 0; group < GROUPS; group++)
		write_group(out, comparison, group, all);
	write_reasons(out, comparison);
	write_culprits(out, comparison);
	fprintf(out, "\nTolerance: %g%% and %s\n", comparison->tolerance.percent,
		duration_brief(comparison->tolerance.ns).text);
	fprintf(out,
		"Percentiles: %u worse, %u better, %u the same, %u could be noise, %u with too few samples\n",
		verdicts[VERDICT_WORSE], verdicts[VERDICT_BETTER], verdicts[VERDICT_SAME],
		verdicts[VERDICT_UNSURE], verdicts[VERDICT_TOO_FEW]);
}

static json_t *estimate_object(struct estimate estimate)
{
	json_t *object = json_put(json_object(), "count", json_integer(estimate.count));

	json_put(object, "ns", json_integer_if(estimate.known, estimate.ns));
	json_put(object, "low_ns", json_integer_if(estimate.known, estimate.low_ns));
	return json_put(object, "high_ns", json_integer_if(estimate.known, estimate.high_ns));
}

static json_t *change_object(const struct measure *measure, const struct change *change)
{
	return json_pack("{ss so sf ss sI so so}", "group", group_name(measure->group), "name",
			 json_text(measure->name), "percentile", change->percent, "verdict",
			 verdict_name(change->verdict), "samples_needed",
			 (json_int_t)samples_needed(change->percent), "old",
			 estimate_object(change->old), "new", estimate_object(change->new));
}

static json_t *tail_side_object(const struct hist *hist, uint64_t outliers)
{
	return json_pack("{so sI}", "max_ns",
			 json_integer_if(hist->totals.count, hist->totals.max_ns), "outliers",
			 (json_int_t)outliers);
}

static json_t *tail_object(const struct measure *measure)
{
	const struct tail *tail = &measure->tail;
	json_t *object = json_pack("{ss so ss s:s sI}", "group", group_name(measure->group), "name",
				   json_text(measure->name), "max_verdict", verdict_name(tail->max),
				   "outliers_verdict", verdict_name(tail->outliers), "threshold_ns",
				   (json_int_t)tail->threshold_ns);

	json_put(object, "old", tail_side_object(&measure->hist[SIDE_OLD], tail->old_outliers));
	return json_put(object, "new",
			tail_side_object(&measure->hist[SIDE_NEW], tail->new_outliers));
}

static void put_measures(json_t *object, const struct comparison *comparison)
{
	json_t *changes = json_array(), *tails = json_array();

	for (unsigned int group = 0; group < GROUPS; group++) {
		for_each_entry(measure, comparison->measures[group]) {
			for (unsigned int i = 0; i < comparison->percentile_count; i++)
				json_append(changes, change_object(measure, &measure->changes[i]));
			json_append(tails, tail_object(measure));
		}
	}
	json_put(object, "changes", changes);
	json_put(object, "tails", tails);
}

static json_t *culprit_array(const struct comparison *comparison)
{
	const struct diff_culprit *culprit = comparison->culprits;
	json_t *culprits = json_array();

	for (unsigned int i = 0; i < comparison->new_culprits; i++, culprit = culprit->hh.next)
		json_append(culprits, json_pack("{ss so sI}", "cause", cause_name(culprit->type),
						"name", json_text(culprit->name.text), "ns",
						(json_int_t)culprit->new_ns));
	return culprits;
}

static json_t *unfinished_object(const struct latmon_task *task, uint64_t ns)
{
	if (!ns)
		return json_null();
	return json_pack("{so so sI}", "tid", json_of_id(task->tid), "comm", json_text(task->comm),
			 "ns", (json_int_t)ns);
}

static json_t *reasons_object(const struct comparison *comparison)
{
	if (!compares_stalls(comparison))
		return json_null();
	return json_pack("{so so}", "old", json_of_reasons(comparison->stalls[SIDE_OLD].ns), "new",
			 json_of_reasons(comparison->stalls[SIDE_NEW].ns));
}

static json_t *side_object(const struct diff *diff, enum side side)
{
	return json_put(json_of_capture(&diff->infos[side]), "file", json_text(diff->paths[side]));
}

json_t *json_of_diff(const struct diff *diff)
{
	const struct comparison *comparison = &diff->comparison;
	const char *unseen = comparison->unseen.message;
	json_t *warnings = json_array();
	json_t *object = json_pack("{si sb si}", "schema", JSON_SCHEMA, "failed",
				   comparison_fails(comparison) || *unseen, "compared",
				   comparison_count(comparison));

	diff_warnings(diff, json_append_text, &warnings);
	json_put(object, "finding", json_text(diff_finding(diff).text));
	json_put(object, "unseen", *unseen ? json_text(unseen) : json_null());
	json_put(object, "warnings", warnings);
	json_put(object, "tolerance",
		 json_pack("{sf sI}", "percent", comparison->tolerance.percent, "ns",
			   (json_int_t)comparison->tolerance.ns));
	put_measures(object, comparison);
	json_put(object, "new_culprits", culprit_array(comparison));
	json_put(object, "starved",
		 unfinished_object(&comparison->starved, comparison->starved_ns));
	json_put(object, "hung", unfinished_object(&comparison->hung, comparison->hung_ns));
	json_put(object, "stall_ns", reasons_object(comparison));
	json_put(object, "old", side_object(diff, SIDE_OLD));
	return json_put(object, "new", side_object(diff, SIDE_NEW));
}
