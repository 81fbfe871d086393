// SPDX-License-Identifier: GPL-2.0
#include "record/marks.h"
#include "source/narrow/survey.h"

const struct latmon_task *record_task(const struct latmon_record *record)
{
	if (record_as_delay(record))
		return &record_as_delay(record)->task;
	if (record_as_sample(record))
		return &record_as_sample(record)->task;
	if (record_as_syscall(record))
		return &record_as_syscall(record)->task;
	if (record_as_wait_sample(record))
		return &record_as_wait_sample(record)->task;
	return record_as_request(record) ? &record_as_request(record)->task : NULL;
}

static void see_task(struct survey *survey, const struct latmon_task *task)
{
	if (survey->wants_tasks && task && task->tid)
		hash_get(survey->tasks, task, task, sizeof(*task));
}

static int see_record(void *context, const struct latmon_record *record)
{
	const struct latmon_switch *change = record_as_switch(record);
	struct survey *survey = context;

	if (change && (change->flags & LATMON_SWITCH_PREV_WATCHED))
		see_task(survey, &change->prev);
	if (change && (change->flags & LATMON_SWITCH_NEXT_WATCHED))
		see_task(survey, &change->next);
	if (!record_as_sample(record) || (record_as_sample(record)->flags & LATMON_SAMPLE_WATCHED))
		see_task(survey, record_task(record));
	if (record_as_mark(record) && record_as_mark(record)->kind < MARK_STOP)
		survey->has_nameless_marks |= record_as_mark(record)->tid == LATMON_NONE;
	if (record_as_clock(record) && survey->clock_count)
		*array_append(survey->clocks, survey->clock_count) = *record_as_clock(record);
	return 0;
}

static int see_interval(void *context, const struct interval *interval)
{
	const struct latmon_snapshot *snapshot = &interval->snapshot;
	struct survey *survey = context;

	*array_append(survey->snapshots, survey->snapshot_count) = *snapshot;
	for (size_t i = 0; i < interval->cpu_count; i++)
		cpuset_add(&survey->cpus, interval->cpus[i].cpu);
	for (size_t i = 0; i < interval->row_count; i++) {
		const struct latmon_row *row = &interval->rows[i];

		survey->has_rows = true;
		survey->has_shared_rows |= !row->task_key;
		see_task(survey, row->task_key ? &row->task : NULL);
	}
	for (size_t i = 0; i < interval->loop_count; i++)
		see_task(survey, &interval->loops[i].task);
	for_each_unfinished(wait, interval)
		see_task(survey, &wait->task);
	survey->has_unlisted = snapshot->unfinished > interval->unfinished_count ||
			       snapshot->stalled > interval->stalled_count ||
			       snapshot->overdue > interval->overdue_count;
	return 0;
}

static int by_id(const struct seen_task *a, const struct seen_task *b)
{
	return three_way(a->task.pid, b->task.pid) ?: three_way(a->task.tid, b->task.tid);
}

int survey_read(struct survey *survey, struct source *source, struct error *error)
{
	const struct sink sink = { survey, NULL, see_record, see_interval };
	int err;

	survey->source = source;
	survey->cpus = source->info.description.cpus;
	if (source->info.clock.realtime_ns)
		*array_append(survey->clocks, survey->clock_count) = source->info.clock;
	err = source->read(source, &sink, error);
	HASH_SORT(survey->tasks, by_id);
	return err;
}

uint64_t survey_wall_time(const struct survey *survey, uint64_t time_ns)
{
	size_t count = survey->clock_count;

	while (count > 1 && survey->clocks[count - 1].time_ns > time_ns)
		count--;
	return count ? clock_wall_time(&survey->clocks[count - 1], time_ns) : 0;
}

void survey_clear(struct survey *survey)
{
	hash_free_all(survey->tasks);
	free(survey->clocks);
	free(survey->snapshots);
}
