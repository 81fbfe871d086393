// SPDX-License-Identifier: GPL-2.0
#include "top/verdict.h"

/* Whoever chose tasks cares about them all. */
static bool is_stuck(const struct model *model, const struct outlier *outlier)
{
	return outlier->rank.progress != PROGRESS_NORMAL &&
	       outlier->rank.class > (model->setup.filtered ? CLASS_OWN : CLASS_BACKGROUND);
}

struct outlier *verdict_stuck(const struct model *model)
{
	struct outlier *first = NULL;

	for (unsigned int i = 0; i < model->waiting_count; i++)
		if (is_stuck(model, model->waiting[i]))
			first = outlier_first(first, model->waiting[i]);
	return first;
}

static struct outlier *find_first(const struct model *model, const struct window *window)
{
	struct outlier *first = worst_find(&window->worst, WHOLE_MACHINE)->first;

	for (unsigned int i = 0; i < model->waiting_count; i++)
		if (model_is_overdue(model, model->waiting[i]) &&
		    model->waiting[i]->rank.class != CLASS_OWN)
			first = outlier_first(first, model->waiting[i]);
	return first;
}

static struct real_time_tasks find_real_time(const struct model *model, const struct window *window)
{
	const struct row_table *tasks = &window->stats.tasks;
	struct real_time_tasks found = {};

	for (size_t i = 0; i < tasks->count; i++) {
		const struct stats_row *row = tasks->rows[i];

		if (!task_is_real_time(&row->task) ||
		    class_of_task(&row->task, model->names) != CLASS_REAL_TIME)
			continue;
		if (!found.count++ || row->task.prio < found.highest->prio)
			found.highest = &row->task;
		found.worst_ns = MAX(found.worst_ns, stats_row_worst(row));
		found.reached_threshold |= model_row_is_late(model, row, true);
	}
	return found;
}

/* On any busy machine ordinary tasks wait for each other, and briefly for whatever else runs. */
static bool is_taking_turns(const struct model *model, const struct latmon_record *record)
{
	const struct latmon_cause *cause =
		outlier_cause_count(record) ? outlier_cause(record, 0) : NULL;

	if (!record_as_wait(record) || (cause && cause->type == LATMON_CAUSE_THROTTLED))
		return false;
	if (cause && cause->type == LATMON_CAUSE_TASK && !task_is_real_time(&cause->task))
		return true;
	return record_delay(record) < model->setup.config.threshold_ns[LATMON_KIND_PREEMPTED];
}

static bool is_late(const struct model *model, const struct outlier *first, bool beside_real_time)
{
	const enum victim_class class = first->rank.class;

	if (class == CLASS_REAL_TIME || is_stuck(model, first))
		return true;
	if (class == CLASS_KERNEL_THREAD && record_delay(first->record) >= STARVED_NS)
		return true;
	if (beside_real_time)
		return class == CLASS_ORDINARY && !is_taking_turns(model, first->record);
	return class >= CLASS_TICK || model->setup.filtered;
}

struct verdict verdict_of(const struct model *model, const struct window *window)
{
	struct verdict verdict = { .first = find_first(model, window) };
	const struct real_time_tasks real_time = find_real_time(model, window);
	const uint64_t lost = window->stats.total.lost;
	/* Thinning keeps the longest. */
	const bool has_gaps = lost > (verdict.first ? window->thinned : 0);

	if ((!verdict.first || verdict.first->rank.class != CLASS_REAL_TIME) &&
	    !(has_gaps && real_time.reached_threshold))
		verdict.on_time = real_time;
	verdict.late = verdict.first && is_late(model, verdict.first, verdict.on_time.count);
	verdict.unsure = !verdict.late && !verdict.on_time.count && has_gaps;
	return verdict;
}
