// SPDX-License-Identifier: GPL-2.0
/* A comparison in words: its result, and what makes the two runs unlike. */
#include "base/duration.h"
#include "base/text.h"
#include "reports/description.h"
#include "reports/diff/diff.h"

#define say(finding, ...) text_append((finding)->text, sizeof((finding)->text), __VA_ARGS__)

struct warner {
	void (*warn)(void *context, const char *text);
	void *context;
	const char *side;
};

static double growth(const struct change *change)
{
	return change->verdict == VERDICT_WORSE ?
		       (double)change->new.low_ns / (double)MAX(change->old.high_ns, 1) :
		       0;
}

static void describe_worst(struct diff_finding *finding, const struct comparison *comparison)
{
	struct label name = { "" };
	struct change worst = {};

	for (unsigned int group = 0; group < GROUPS; group++)
		for_each_entry(measure, comparison->measures[group])
			for (unsigned int i = 0; i < comparison->percentile_count; i++)
				if (growth(&measure->changes[i]) > growth(&worst)) {
					worst = measure->changes[i];
					text_sanitize(name.text, sizeof(name.text), measure->name);
				}
	say(finding, "%u of %u percentiles got worse. The largest rise: p%g of %s, from %s to %s.",
	    comparison->verdicts[VERDICT_WORSE], comparison_count(comparison), worst.percent,
	    name.text, duration_text(worst.old.ns).text, duration_text(worst.new.ns).text);
}

static void describe_tails(struct diff_finding *finding, const struct comparison *comparison)
{
	const struct measure *max = comparison->worse_max, *outliers = comparison->worse_outliers;
	struct label name;

	if (outliers && outliers->group == GROUP_CYCLES)
		say(finding, " The missed deadlines of %s rose from %s to %s.",
		    text_sanitize(name.text, sizeof(name.text), outliers->name),
		    count_text(outliers->tail.old_outliers).text,
		    count_text(outliers->tail.new_outliers).text);
	else if (max)
		say(finding, " The maximum of %s rose from %s to %s.",
		    text_sanitize(name.text, sizeof(name.text), max->name),
		    duration_text(max->hist[SIDE_OLD].totals.max_ns).text,
		    duration_text(max->hist[SIDE_NEW].totals.max_ns).text);
	else if (outliers)
		say(finding, " The outliers of %s rose from %s to %s.",
		    text_sanitize(name.text, sizeof(name.text), outliers->name),
		    count_text(outliers->tail.old_outliers).text,
		    count_text(outliers->tail.new_outliers).text);
	if ((max || outliers) && !comparison->judges_tails)
		say(finding, " That fails only with max in --percentiles.");
}

static void name_culprit(struct diff_finding *finding, const struct comparison *comparison)
{
	const struct diff_culprit *culprit = comparison->grown ?: comparison->culprits;

	say(finding, " The %s is %s",
	    comparison->grown ? "culprit that grew most" : "largest new culprit",
	    diff_culprit_label(culprit).text);
	if (comparison->grown)
		say(finding, ", from %s to %s",
		    duration_text(culprit_delay(culprit, SIDE_OLD)).text,
		    duration_text(culprit_delay(culprit, SIDE_NEW)).text);
	say(finding, ".");
}

static bool stalls_got_worse(const struct comparison *comparison)
{
	const struct measure *measure = comparison->measures[GROUP_STALLS];
	bool worse = measure && MAX(measure->tail.max, measure->tail.outliers) == VERDICT_WORSE;

	for (unsigned int i = 0; measure && i < comparison->percentile_count; i++)
		worse |= measure->changes[i].verdict == VERDICT_WORSE;
	return worse || comparison->hung_ns;
}

/* By the totals, which have the stalls that are too short for a record too. */
static void describe_stalls(struct diff_finding *finding, const struct comparison *comparison)
{
	const uint64_t *old = comparison->stalls[SIDE_OLD].ns,
		       *new = comparison->stalls[SIDE_NEW].ns;
	unsigned int most = 0;

	for (unsigned int reason = 1; reason < LATMON_REASONS; reason++)
		if (new[reason] + old[most] > new[most] + old[reason])
			most = reason;
	if (new[most] > old[most])
		say(finding, " Stalled time grew most for %s, from %s to %s.", reason_name(most),
		    duration_text(old[most]).text, duration_text(new[most]).text);
	if (comparison->stall_culprit)
		say(finding, " Among the outliers, it was %s.",
		    diff_culprit_label(comparison->stall_culprit).text);
}

struct diff_finding diff_finding(const struct diff *diff)
{
	const struct comparison *comparison = &diff->comparison;
	struct diff_finding finding = { "" };

	if (*comparison->unseen.message && !comparison_fails(comparison)) {
		say(&finding, "Cannot pass: %s.", comparison->unseen.message);
		return finding;
	}
	if (comparison->starved_ns)
		say(&finding, "Starved: %s was still waiting at the end, after %s. ",
		    task_label(&comparison->starved).text,
		    duration_text(comparison->starved_ns).text);
	if (comparison->hung_ns)
		say(&finding, "Hung: %s was still stalled (%s) at the end, after %s. ",
		    task_label(&comparison->hung).text, cause_name(comparison->hung_reason),
		    duration_text(comparison->hung_ns).text);
	if (comparison->verdicts[VERDICT_WORSE])
		describe_worst(&finding, comparison);
	else if (!comparison_count(comparison))
		say(&finding, "Too few samples to compare any percentile.");
	else if (comparison->worse_max || comparison->worse_outliers)
		say(&finding, "The longest delays got worse, though no percentile did.");
	else
		say(&finding, "No regression shown in %u percentiles.",
		    comparison_count(comparison));
	describe_tails(&finding, comparison);
	if (!comparison_fails(comparison) && comparison->verdicts[VERDICT_UNSURE])
		say(&finding, " %u moved, but could be noise; a longer recording may tell.",
		    comparison->verdicts[VERDICT_UNSURE]);
	if (stalls_got_worse(comparison))
		describe_stalls(&finding, comparison);
	if (comparison_fails(comparison) && (comparison->grown || comparison->new_culprits) &&
	    !(stalls_got_worse(comparison) &&
	      comparison->stall_culprit == (comparison->grown ?: comparison->culprits)))
		name_culprit(&finding, comparison);
	return finding;
}

static void warn_of_side(void *context, const char *text)
{
	const struct warner *warner = context;

	warner->warn(warner->context, text_printf("%s: %s", warner->side, text).text);
}

static void compare_text(const struct warner *warner, const char *what, const char *old,
			 const char *new)
{
	char safe[SIDES][200];

	text_sanitize(safe[SIDE_OLD], sizeof(*safe), *old ? old : "none");
	text_sanitize(safe[SIDE_NEW], sizeof(*safe), *new ? new : "none");
	if (strcmp(old, new) != 0)
		warner->warn(warner->context, text_printf("recorded with different %s: %s, then %s",
							  what, safe[SIDE_OLD], safe[SIDE_NEW])
						      .text);
}

/* Of the kinds that @other has too. */
static struct label thresholds_label(const struct latmon_config *config,
				     const struct latmon_config *other)
{
	struct label label = { "" };

	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++)
		if (kind_is_measured(config, kind) && kind_is_measured(other, kind) &&
		    LATMON_THRESHOLD(config, kind) != LATMON_NEVER)
			text_append(label.text, sizeof(label.text), "%s%s %s",
				    *label.text ? " / " : "", kind_name(kind),
				    duration_brief(LATMON_THRESHOLD(config, kind)).text);
	if (has_rt_threshold(config))
		text_append(label.text, sizeof(label.text), " / real-time preempted %s",
			    duration_brief(rt_preempted_threshold(config)).text);
	return label;
}

/* A filter names ids, which no two runs share. */
static bool differs_beyond_digits(const char *old, const char *new)
{
	for (;; old++, new ++) {
		old += strspn(old, "0123456789");
		new += strspn(new, "0123456789");
		if (*old != *new || !*old)
			return *old != *new;
	}
}

static void compare_settings(const struct warner *warner, const struct capture_description *old,
			     const struct capture_description *new)
{
	const bool stalls[SIDES] = { kind_is_measured(&old->config, LATMON_KIND_STALL),
				     kind_is_measured(&new->config, LATMON_KIND_STALL) };
	char cpus[SIDES][CPUSET_TEXT_SIZE];

	compare_text(warner, "CPUs", cpuset_format(&old->cpus, cpus[SIDE_OLD], sizeof(*cpus)),
		     cpuset_format(&new->cpus, cpus[SIDE_NEW], sizeof(*cpus)));
	compare_text(warner, "periods", duration_brief(old->config.period_ns).text,
		     duration_brief(new->config.period_ns).text);
	compare_text(warner, "thresholds", thresholds_label(&old->config, &new->config).text,
		     thresholds_label(&new->config, &old->config).text);
	compare_text(warner, "deadlines",
		     old->config.deadline_ns ? duration_brief(old->config.deadline_ns).text : "",
		     new->config.deadline_ns ? duration_brief(new->config.deadline_ns).text : "");
	if (stalls[SIDE_OLD] != stalls[SIDE_NEW])
		warner->warn(warner->context,
			     text_printf("stalls were not measured in %s, so they are not compared",
					 stalls[SIDE_OLD] ? "NEW" : "OLD")
				     .text);
	if ((old->config.flags ^ new->config.flags) &
	    ~(LATMON_CONFIG_STALLS | LATMON_CONFIG_STARTUP | LATMON_CONFIG_INTERRUPTIONS))
		warner->warn(
			warner->context,
			"recorded with different streams, such as --syscalls, and each costs some time");
	if (differs_beyond_digits(old->filter, new->filter))
		compare_text(warner, "filters", old->filter, new->filter);
	compare_text(warner, "commands", old->command, new->command);
	compare_text(warner, "hosts", old->host, new->host);
	compare_text(warner, "kernels", old->kernel, new->kernel);
	compare_text(warner, "preemption models", old->preemption, new->preemption);
}

void diff_warnings(const struct diff *diff, void (*warn)(void *context, const char *text),
		   void *context)
{
	struct warner warner = { warn, context, "OLD" };

	capture_warnings(&diff->infos[SIDE_OLD], warn_of_side, &warner);
	warner.side = "NEW";
	capture_warnings(&diff->infos[SIDE_NEW], warn_of_side, &warner);
	compare_settings(&warner, &diff->infos[SIDE_OLD].description,
			 &diff->infos[SIDE_NEW].description);
}
