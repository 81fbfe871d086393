// SPDX-License-Identifier: GPL-2.0
/* Works out what the result holds, and what it must do without. */
#include <errno.h>
#include <stdio.h>

#include "record/marks.h"
#include "source/narrow/narrower.h"

bool narrowing_is_wanted(const struct narrowing *wanted)
{
	return settings_filter_tasks(wanted->filter) || wanted->cpus || wanted->from ||
	       wanted->to || wanted->threshold_ns != LATMON_NEVER || wanted->kinds;
}

bool narrower_has_cpu(const struct narrower *narrower, uint32_t cpu)
{
	return !narrower->by_cpu || cpuset_has(&narrower->cpus, cpu);
}

bool narrower_has_task(const struct narrower *narrower, const struct latmon_task *task)
{
	return !narrower->by_task || tasks_have(&narrower->tasks, task, narrower->names);
}

bool narrower_has_kind(const struct narrower *narrower, unsigned int kind)
{
	return !narrower->wanted.kinds || kind >= LATMON_ALL_KINDS ||
	       (narrower->wanted.kinds & 1U << kind);
}

static int choose_cpus(struct narrower *narrower, const struct survey *survey, struct error *error)
{
	struct capture_description *description = &narrower->description;
	struct cpuset others = survey->cpus;
	char list[128];

	if (!narrower->wanted.cpus)
		return 0;
	if (cpuset_parse(&narrower->cpus, narrower->wanted.cpus, &survey->cpus, error))
		return error_set(error, EINVAL,
				 "--cpus: '%.64s' is not a list of this file's CPUs, which are %s",
				 narrower->wanted.cpus,
				 cpuset_format(&survey->cpus, list, sizeof(list)));
	cpuset_subtract(&others, &narrower->cpus);
	narrower->by_cpu = cpuset_count(&others);
	if (!narrower->by_cpu)
		return 0;
	description->cpus = narrower->cpus;
	description->all_cpus = false;
	description->narrowed |= NARROWED_BY_CPU;
	return 0;
}

static int choose_tasks(struct narrower *narrower, const struct survey *survey, struct error *error)
{
	struct capture_description *description = &narrower->description;
	const int err = tasks_choose(&narrower->tasks, narrower->wanted.filter, survey, error);

	if (err)
		return err;
	tasks_describe(&narrower->tasks, description->filter, sizeof(description->filter));
	description->narrowed |= NARROWED_BY_TASK;
	if (narrower->tasks.any_changed)
		description->narrowed |= NARROWED_CHANGED_TASKS;
	if (survey->has_shared_rows)
		description->narrowed |= NARROWED_SHARED_ROWS;
	return 0;
}

static int choose_span(struct narrower *narrower, const struct survey *survey, struct error *error)
{
	struct capture_description *description = &narrower->description;
	const struct capture_info *whole = &survey->source->info;
	struct chosen_span *span = &narrower->span;
	const int err =
		span_choose(span, narrower->wanted.from, narrower->wanted.to, survey, error);

	if (err || (!span->from_ns && span->to_ns == LATMON_NEVER))
		return err;
	description->narrowed |= NARROWED_BY_TIME;
	description->start_ns = MAX(description->start_ns, span->from_ns);
	description->realtime_ns = survey_wall_time(survey, description->start_ns);
	description->end_ns = MIN(whole->end_ns, span->to_ns);
	description->counted_ns = 0;
	for (size_t i = 0; i < survey->snapshot_count; i++) {
		const struct latmon_snapshot *snapshot = &survey->snapshots[i];

		if (span_holds(span, snapshot))
			description->counted_ns += snapshot->end_ns - snapshot->start_ns;
	}
	for (size_t i = 0; i < MIN(whole->period_change_count, CAPTURE_MAX_PERIOD_CHANGES); i++)
		if (whole->period_changes[i].time_ns < span->from_ns)
			description->config.period_ns = whole->period_changes[i].period_ns;
	return 0;
}

/* Wait samples stand for the waits that have no record, which would no longer be all of those. */
static int choose_outliers(struct narrower *narrower, struct error *error)
{
	struct capture_description *description = &narrower->description;
	const struct narrowing *wanted = &narrower->wanted;
	struct latmon_config *config = &description->config;
	const uint64_t ns = wanted->threshold_ns;
	bool any = false;

	if (!wanted->kinds && ns == LATMON_NEVER)
		return 0;
	description->narrowed |= NARROWED_BY_OUTLIER;
	config->flags &= ~LATMON_CONFIG_CULPRITS;
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++) {
		__u64 *threshold = &LATMON_THRESHOLD(config, kind);

		if (!narrower_has_kind(narrower, kind)) {
			*threshold = LATMON_NEVER;
			config->flags &= ~kind_flag(kind);
		}
		if (!kind_is_measured(config, kind) || *threshold == LATMON_NEVER)
			continue;
		any = true;
		if (ns == LATMON_NEVER)
			continue;
		if (ns < *threshold)
			description->narrowed |= NARROWED_HIGHER_THRESHOLD;
		*threshold = MAX(*threshold, ns);
		if (config->rt_threshold_ns[kind])
			config->rt_threshold_ns[kind] = MAX(config->rt_threshold_ns[kind], ns);
	}
	if (ns != LATMON_NEVER)
		config->syscall_threshold_ns = MAX(config->syscall_threshold_ns, ns);
	if (any || !wanted->kinds)
		return 0;
	return error_set(error, ENODATA, "--kind: this file was recorded without %s outliers",
			 kind_name(__builtin_ctz(wanted->kinds)));
}

/* Histograms are for a CPU or for a task, and loops only for a task; each for a whole interval. */
static bool keeps_histograms(const struct narrower *narrower, const struct survey *survey)
{
	const struct capture_description *description = &narrower->description;
	const uint32_t narrowed = description->narrowed;

	if (capture_outliers_only(&survey->source->info) ||
	    ((narrowed & NARROWED_BY_TIME) && !description->counted_ns))
		return false;
	if (narrowed & NARROWED_BY_CPU)
		return !(narrowed & NARROWED_BY_TASK) &&
		       !(description->config.flags & LATMON_CONFIG_CYCLES);
	return !narrower->by_task || survey->has_rows;
}

static void drop_stream(struct capture_description *description, uint32_t flag, uint32_t note)
{
	description->narrowed |= description->config.flags & flag ? note : 0;
	description->config.flags &= ~flag;
}

static void note_losses(struct narrower *narrower, const struct survey *survey)
{
	struct capture_description *description = &narrower->description;

	if (!keeps_histograms(narrower, survey)) {
		description->narrowed |= NARROWED_TO_OUTLIERS;
		description->end_ns = description->end_ns ?: survey->source->info.end_ns;
		description->narrowed &= ~(NARROWED_CHANGED_TASKS | NARROWED_SHARED_ROWS);
	}
	if (narrower->by_task || (description->narrowed & NARROWED_TO_OUTLIERS)) {
		description->config.microsecond_bins = 0;
		drop_stream(description, LATMON_CONFIG_SYSCALLS, NARROWED_WITHOUT_CALLS);
	}
	if (narrower->by_cpu || (narrower->by_task && survey->has_nameless_marks))
		drop_stream(description, CAPTURE_SCOPES, NARROWED_WITHOUT_SCOPES);
	if (survey->has_unlisted && (narrower->by_task || narrower->by_cpu))
		description->narrowed |= NARROWED_UNLISTED;
}

static int plan(struct narrower *narrower, const struct survey *survey, struct error *error)
{
	struct capture_description *description = &narrower->description;
	int err;

	*description = survey->source->info.description;
	/* A dump tells it only by its stacks. */
	snprintf(description->architecture, sizeof(description->architecture), "%s",
		 survey->source->names->architecture);
	err = choose_span(narrower, survey, error) ?: choose_cpus(narrower, survey, error);
	if (!err && narrower->by_task)
		err = choose_tasks(narrower, survey, error);
	err = err ?: choose_outliers(narrower, error);
	if (!err)
		note_losses(narrower, survey);
	return err;
}

int narrower_open(struct narrower **narrower, const struct narrowing *wanted, struct source *source,
		  struct error *error)
{
	struct narrower *new = xcalloc(1, sizeof(*new));
	struct survey survey = { .wants_tasks = settings_filter_tasks(wanted->filter) };
	int err;

	new->wanted = *wanted;
	new->by_task = survey.wants_tasks;
	err = survey_read(&survey, source, error) ?: plan(new, &survey, error);
	survey_clear(&survey);
	if (err)
		narrower_close(new);
	else
		*narrower = new;
	return err;
}

void narrower_begin(struct narrower *narrower, struct source *source, struct sink next)
{
	narrower->info = &source->info;
	narrower->names = source->names;
	narrower->next = next;
	source->info.description = narrower->description;
	/* Thinning keeps the longest outliers, but not those of each task or each moment. */
	if (narrower->description.narrowed & NARROWED_TO_OUTLIERS)
		memset(source->info.left_out_ns, 0xff, sizeof(source->info.left_out_ns));
}

void narrower_close(struct narrower *narrower)
{
	if (!narrower)
		return;
	for_each_unfinished(wait, &narrower->last)
		free((void *)wait);
	tasks_clear(&narrower->tasks);
	outlier_counts_clear(&narrower->counts);
	free(narrower->idle);
	free(narrower);
}
