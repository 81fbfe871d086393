// SPDX-License-Identifier: GPL-2.0
#include "reports/page/outliers.h"

#define KEPT	      1000 /* or more, if more have rank 0 */
#define KEPT_OF_KIND  100
#define KEPT_OF_TASKS 256 /* for real-time tasks, and as many for others */
#define MAX_TASKS     8192

enum latmon_kind outlier_kind(const struct latmon_record *record)
{
	if (record_as_tick(record))
		return LATMON_KIND_TICK;
	if (record_as_stall(record))
		return LATMON_KIND_STALL;
	if (record_as_interruption(record))
		return LATMON_KIND_INTERRUPTION;
	if (record_as_cycle(record))
		return LATMON_KIND_CYCLE;
	return record_as_wait(record)->kind == LATMON_KIND_PREEMPTED ? LATMON_KIND_PREEMPTED :
								       LATMON_KIND_WAKEUP;
}

void outliers_init(struct outliers *outliers, const struct view_env *env)
{
	outliers->env = env;
	span_history_init(&outliers->spans, env->info);
}

static void drop(struct outlier *outlier)
{
	outlier->task->kept--;
	for (unsigned int i = 0; i < LANE_TASKS; i++)
		free(outlier->stacks[i].sample);
	lanes_clear(&outlier->lanes);
	free(outlier->record);
}

static int by_delay(const void *one, const void *other)
{
	const struct outlier *a = one, *b = other;

	return three_way(b->delay_ns, a->delay_ns) ?: three_way(a->serial, b->serial);
}

static int by_rank(const void *one, const void *other)
{
	const struct outlier *a = one, *b = other;

	return three_way(a->rank, b->rank) ?: by_delay(a, b);
}

/*
 * An outlier's rank is its place among those of its kind in its column of the heat map. The longest
 * of a kind, and of a task, have rank 0 too. Returns how many have that.
 */
static size_t rank(struct outliers *outliers)
{
	unsigned int in_column[HEAT_COLUMNS][LATMON_MAX_KINDS] = {};
	unsigned int of_kind[LATMON_MAX_KINDS] = {}, of_tasks[2] = {};
	size_t first = 0;

	qsort(outliers->kept, outliers->count, sizeof(*outliers->kept), by_delay);
	for (size_t i = 0; i < outliers->count; i++)
		outliers->kept[i].task->seen = 0;
	for (size_t i = 0; i < outliers->count; i++) {
		struct outlier *outlier = &outliers->kept[i];
		const struct latmon_wait *wait = record_as_delay(outlier->record);
		const uint64_t column = outlier_heat_column(&outliers->heat, outlier->at_ns);

		outlier->rank = in_column[column][outlier->kind]++;
		if (of_kind[outlier->kind]++ < KEPT_OF_KIND)
			outlier->rank = 0;
		if (!(outlier->task->seen & 1U << outlier->kind) &&
		    of_tasks[wait && task_is_real_time(&wait->task)]++ < KEPT_OF_TASKS)
			outlier->rank = 0;
		outlier->task->seen |= 1U << outlier->kind;
		first += !outlier->rank;
	}
	return first;
}

/* So that memory is bounded on a host that forks for days. */
static void forget_tasks(struct outliers *outliers)
{
	hash_free_unless(outliers->tasks, kept);
	outliers->forgot_tasks = true;
}

static void choose(struct outliers *outliers)
{
	const size_t first = rank(outliers);

	qsort(outliers->kept, outliers->count, sizeof(*outliers->kept), by_rank);
	while (outliers->count > MAX(first, KEPT))
		drop(&outliers->kept[--outliers->count]);
	if (HASH_COUNT(outliers->tasks) > MAX_TASKS)
		forget_tasks(outliers);
}

/* The late task does not run during most delays, so its samples are also from just before. */
static void find_stacks(struct outlier *outlier, const struct sample_history *samples)
{
	const struct latmon_wait *wait = record_as_delay(outlier->record);
	const uint64_t end_ns = record_end(outlier->record);
	const struct lanes *lanes = &outlier->lanes;

	for (unsigned int i = 0; i < lanes->task_count; i++) {
		const uint64_t start_ns =
			wait && !i ? lanes->from_ns : earlier(end_ns, outlier->delay_ns);

		if (task_is_thread(lanes->tasks[i]))
			outlier->stacks[i] =
				sample_history_find(samples, lanes->tasks[i]->tid,
						    (struct time_range){ start_ns, end_ns });
	}
}

/* Only those that are still kept by now pay for a search of the histories. */
static void settle(struct outliers *outliers)
{
	if (outliers->count > outliers->settled_count)
		choose(outliers);
	for (size_t i = 0; i < outliers->count; i++) {
		struct outlier *outlier = &outliers->kept[i];

		if (!outlier->lanes.filled)
			find_stacks(outlier, &outliers->samples);
		lanes_fill(&outlier->lanes, &outliers->spans);
	}
	span_history_settle(&outliers->spans);
	sample_history_settle(&outliers->samples);
	outliers->settled_count = outliers->count;
}

static struct late_task *late_task_of(struct outliers *outliers, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_delay(record);
	const unsigned int known = HASH_COUNT(outliers->tasks);
	struct late_task_key key = { .tid = wait ? wait->task.tid : 0 };
	struct late_task *task;

	if (wait && key.tid == LATMON_NONE)
		memcpy(key.comm, wait->task.comm, strlen(wait->task.comm));
	task = hash_get(outliers->tasks, key, &key, sizeof(key));
	if (HASH_COUNT(outliers->tasks) > known)
		task->partial = outliers->forgot_tasks;
	return task;
}

static void add_outlier(struct outliers *outliers, const struct latmon_record *record)
{
	struct outlier *outlier = array_append(outliers->kept, outliers->count);
	struct late_task *task = late_task_of(outliers, record);
	const enum latmon_kind kind = outlier_kind(record);

	*outlier = (struct outlier){
		.record = record_copy(record),
		.task = task,
		.kind = kind,
		.at_ns = earlier(record_end(record), outliers->env->info->description.start_ns),
		.delay_ns = record_delay(record),
		.serial = outliers->total++,
	};
	lanes_init(&outlier->lanes, outlier->record);
	outlier_heat_add(&outliers->heat, outlier->at_ns, kind, outlier->delay_ns);
	task->counts[kind]++;
	task->max_ns[kind] = MAX(task->max_ns[kind], outlier->delay_ns);
	task->kept++;
}

void outliers_add(struct outliers *outliers, const struct latmon_record *record)
{
	threads_add(&outliers->spans.threads, record);
	sample_history_add(&outliers->samples, record);
	if (record_is_outlier(record))
		add_outlier(outliers, record);
	if (outliers->count >= outliers->settled_count + KEPT ||
	    span_history_is_due(&outliers->spans) || sample_history_is_due(&outliers->samples))
		settle(outliers);
}

void outliers_finish(struct outliers *outliers)
{
	const struct capture_info *info = outliers->env->info;

	for_each_unfinished(wait, outliers->env->stats)
		if (wait_is_outlier(wait, &info->description.config))
			add_outlier(outliers, &wait->header);
	outlier_heat_extend(&outliers->heat, earlier(info->end_ns, info->description.start_ns));
	/* First, since the last span of every thread may be enough to overwrite the history. */
	settle(outliers);
	if (outliers->spans.threads.switches)
		threads_finish(&outliers->spans.threads, outliers->env->stats);
	settle(outliers);
	if (outliers->kept)
		qsort(outliers->kept, outliers->count, sizeof(*outliers->kept), by_delay);
}

void outliers_clear(struct outliers *outliers)
{
	for (size_t i = 0; i < outliers->count; i++)
		drop(&outliers->kept[i]);
	free(outliers->kept);
	hash_free_all(outliers->tasks);
	span_history_clear(&outliers->spans);
	sample_history_clear(&outliers->samples);
}
