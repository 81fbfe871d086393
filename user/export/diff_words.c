// SPDX-License-Identifier: GPL-2.0
#include "export/description.h"
#include "export/diff.h"
#include "lib/duration.h"
#include "lib/text.h"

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
	text_append(finding->text, sizeof(finding->text),
		    "%u of %u percentiles got worse. The largest rise: p%g of %s, from %s to %s.",
		    comparison->verdicts[VERDICT_WORSE], comparison_count(comparison),
		    worst.percent, name.text, duration_text(worst.old.ns).text,
		    duration_text(worst.new.ns).text);
}

static void name_culprit(struct diff_finding *finding, const struct comparison *comparison)
{
	const struct suspect *suspect = comparison->grown ?: comparison->suspects;
	const size_t size = sizeof(finding->text);

	text_append(finding->text, size, " The %s is %s%s%s",
		    comparison->grown ? "culprit that grew most" : "largest new culprit",
		    suspect->cause, *suspect->name.text ? " " : "", suspect->name.text);
	if (comparison->grown)
		text_append(finding->text, size, ", from %s to %s",
			    duration_text(suspect_delay(suspect, SIDE_OLD)).text,
			    duration_text(suspect_delay(suspect, SIDE_NEW)).text);
	text_append(finding->text, size, ".");
}

struct diff_finding diff_finding(const struct diff *diff)
{
	const struct comparison *comparison = &diff->comparison;
	struct diff_finding finding = { "" };
	const size_t size = sizeof(finding.text);

	if (comparison->starved_ns)
		text_append(finding.text, size,
			    "Starved: %s was still waiting at the end, after %s. ",
			    task_label(&comparison->starved).text,
			    duration_text(comparison->starved_ns).text);
	if (comparison->verdicts[VERDICT_WORSE])
		describe_worst(&finding, comparison);
	else if (comparison_count(comparison))
		text_append(finding.text, size, "No regression shown in %u percentiles.",
			    comparison_count(comparison));
	else
		text_append(finding.text, size, "Too few samples to compare any percentile.");
	if (!comparison_fails(comparison) && comparison->verdicts[VERDICT_UNSURE])
		text_append(finding.text, size,
			    " %u moved, but could be noise; a longer recording may tell.",
			    comparison->verdicts[VERDICT_UNSURE]);
	if (comparison_fails(comparison) && (comparison->grown || comparison->new_suspects))
		name_culprit(&finding, comparison);
	return finding;
}

static void warn_of_side(void *context, const char *text)
{
	const struct warner *warner = context;
	char line[512];

	snprintf(line, sizeof(line), "%s: %s", warner->side, text);
	warner->warn(warner->context, line);
}

static void compare_text(const struct warner *warner, const char *what, const char *old,
			 const char *new)
{
	char line[512], safe[SIDES][200];

	if (!strcmp(old, new))
		return;
	snprintf(line, sizeof(line), "recorded with different %s: %s, then %s", what,
		 text_sanitize(safe[SIDE_OLD], sizeof(*safe), *old ? old : "none"),
		 text_sanitize(safe[SIDE_NEW], sizeof(*safe), *new ? new : "none"));
	warner->warn(warner->context, line);
}

static struct label thresholds_label(const struct latmon_config *config)
{
	struct label label = { "" };

	for (unsigned int kind = 0; kind < LATMON_KINDS; kind++)
		if (config->threshold_ns[kind] != LATMON_NEVER)
			text_append(label.text, sizeof(label.text), "%s%s %s",
				    *label.text ? " / " : "", kind_name(kind),
				    duration_brief(config->threshold_ns[kind]).text);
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
	char cpus[SIDES][CPUSET_TEXT_SIZE];

	compare_text(warner, "CPUs", cpuset_format(&old->cpus, cpus[SIDE_OLD], sizeof(*cpus)),
		     cpuset_format(&new->cpus, cpus[SIDE_NEW], sizeof(*cpus)));
	compare_text(warner, "periods", duration_brief(old->config.period_ns).text,
		     duration_brief(new->config.period_ns).text);
	compare_text(warner, "thresholds", thresholds_label(&old->config).text,
		     thresholds_label(&new->config).text);
	if (old->config.flags != new->config.flags)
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
