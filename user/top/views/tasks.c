// SPDX-License-Identifier: GPL-2.0
/* Tasks and cgroups, which have the same figures. */
#include "top/views/view.h"

static const struct column task_columns[] = {
	{ "TASK", COLUMN_TEXT, 18, 0 },
	{ "WORST", COLUMN_TIME, 9, 0 },
	SERIES_COLUMNS,
	{ "TOTAL", COLUMN_TIME, 10, 10 },
	{ "PRIO", COLUMN_TEXT, 8, 1 },
	{ "CGROUP", COLUMN_TEXT, 14, 8 },
	STALL_COLUMNS(2),
	{ "", COLUMN_HISTOGRAM, 16, 11 },
	{},
};

static const struct column cgroup_columns[] = {
	{ "CGROUP", COLUMN_TEXT, 22, 0 },
	{ "WORST", COLUMN_TIME, 9, 0 },
	SERIES_COLUMNS,
	{ "TOTAL", COLUMN_TIME, 10, 8 },
	STALL_COLUMNS(4),
	{ "", COLUMN_HISTOGRAM, 16, 9 },
	{},
};

const char *group_word(enum subject_type group)
{
	return group == SUBJECT_TASK ? "thread" : group == SUBJECT_PROCESS ? "process" : "cgroup";
}

/* As in --by process, a process goes by the name of its first thread that has a row. */
struct label group_label(const struct scene *scene, enum subject_type group,
			 const struct latmon_task *task)
{
	const struct stats_row *process;
	struct latmon_task leader;

	if (group == SUBJECT_CGROUP)
		return cgroup_short_label(scene->model->names, task->cgroup_id);
	if (group == SUBJECT_TASK)
		return task_label(task);
	process = row_table_find(&scene->model->total.stats.processes, task->pid);
	leader = process ? process->task : *task;
	leader.tid = task->pid;
	return task_label(&leader);
}

/* @real_time is for a task that the RT thresholds apply to. */
static struct row *add_row(const struct scene *scene, struct table *table,
			   const struct stats_row *stats, const char *name, bool real_time)
{
	const struct row_hist *hist = &stats->hist[scene->page->series];
	struct row *row = table_add(table, stats->key);
	const bool late = model_row_is_late(scene->model, stats, real_time);

	row_add_text(row, ROLE_TEXT, name);
	row_add(row, late ? ROLE_LATE : ROLE_TEXT, stats_row_worst(stats));
	row_add_series(row, scene, hist_view(hist), real_time);
	row_add(row, ROLE_TEXT, hist->totals.count ? hist->totals.sum_ns : NO_VALUE);
	return row;
}

static const struct row_table *rows_of(const struct stats *stats, enum subject_type group)
{
	if (group == SUBJECT_CGROUP)
		return &stats->cgroups;
	return group == SUBJECT_PROCESS ? &stats->processes : &stats->tasks;
}

static void list_tasks(const struct scene *scene, struct table *table)
{
	const struct row_table *all = rows_of(&scene->window->stats, scene->group);
	const bool threads = scene->group == SUBJECT_TASK;

	for (size_t i = 0; i < all->count; i++) {
		const struct latmon_task *task = &all->rows[i]->task;
		struct row *row = add_row(
			scene, table, all->rows[i], group_label(scene, scene->group, task).text,
			scene->group != SUBJECT_CGROUP && task_is_real_time(task));

		row->subject = subject_of_group(task, scene->group);
		/* The threads of a group need not have one priority. */
		if (threads)
			row_add_priority(row, task);
		else
			row_add(row, ROLE_TEXT, NO_VALUE);
		row_add_text(row, ROLE_FAINT,
			     cgroup_short_label(scene->model->names, task->cgroup_id).text);
		row_add_stalls(row, all->rows[i]->stall_ns);
	}
	if (stats_row_count(&all->other)) {
		struct row *row = add_row(scene, table, &all->other, "(other)", false);

		row_add(row, ROLE_TEXT, NO_VALUE);
		row_add(row, ROLE_TEXT, NO_VALUE);
		row_add_stalls(row, all->other.stall_ns);
	}
}

static void draw_tasks(const struct scene *scene, struct area *area)
{
	draw_heading(area,
		     text_printf("%s by %s", series_title(scene->page->series),
				 scene->group == SUBJECT_TASK ? "task" : group_word(scene->group))
			     .text);
}

static void list_cgroups(const struct scene *scene, struct table *table)
{
	const struct row_table *all = &scene->window->stats.cgroups;
	const struct names *names = scene->model->names;

	for (size_t i = 0; i < all->count; i++) {
		const uint64_t id = all->rows[i]->key;
		struct row *row = add_row(scene, table, all->rows[i],
					  cgroup_short_label(names, id).text, false);

		row->subject = (struct subject){ SUBJECT_CGROUP, id };
		row_add_alias(row, cgroup_label(names, id).text);
		row_add_stalls(row, all->rows[i]->stall_ns);
	}
	if (stats_row_count(&all->other))
		row_add_stalls(add_row(scene, table, &all->other, "(other)", false),
			       all->other.stall_ns);
}

const struct view tasks_view = {
	.title = "Tasks",
	.about = "who waited or stalled; WORST is the longest delay of any kind",
	.has_series = series_has_rows,
	.grouped = true,
	.draw = draw_tasks,
	.list = list_tasks,
	.columns = task_columns,
	.sort = "WORST",
	.empty = "No task has waited.",
};

const struct view cgroups_view = {
	.title = "Cgroups",
	.about = "the same by cgroup, container and service",
	.has_series = series_has_rows,
	.heading = "by cgroup",
	.list = list_cgroups,
	.columns = cgroup_columns,
	.sort = "WORST",
	.empty = "No task has waited.",
};
