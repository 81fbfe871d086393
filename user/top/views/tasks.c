// SPDX-License-Identifier: GPL-2.0
/* Tasks and cgroups, which have the same figures. */
#include "top/views/series.h"

enum {
	NAME,
	WORST,
	SERIES,
	TOTAL = SERIES + SERIES_COLUMN_COUNT,
	PRIORITY,
	CGROUP
};
enum {
	NAME_TEXT,
	PRIORITY_TEXT,
	CGROUP_TEXT
};

static const struct column task_columns[] = {
	[NAME] = { "TASK", FORMAT_TEXT, 20, 0, NAME_TEXT },
	[WORST] = { "WORST", FORMAT_TIME, 9, 0, 0 },
	[SERIES] = SERIES_COLUMNS,
	[TOTAL] = { "TOTAL", FORMAT_TIME, 10, 10, 0 },
	[PRIORITY] = { "PRIO", FORMAT_TEXT, 8, 5, PRIORITY_TEXT },
	[CGROUP] = { "CGROUP", FORMAT_TEXT, 14, 8, CGROUP_TEXT },
	{ "", FORMAT_HISTOGRAM, 16, 11, 0 },
	{},
};

static const struct column cgroup_columns[] = {
	[NAME] = { "CGROUP", FORMAT_TEXT, 22, 0, NAME_TEXT },
	[WORST] = { "WORST", FORMAT_TIME, 9, 0, 0 },
	[SERIES] = SERIES_COLUMNS,
	[TOTAL] = { "TOTAL", FORMAT_TIME, 10, 8, 0 },
	{ "", FORMAT_HISTOGRAM, 16, 9, 0 },
	{},
};

static struct row *add_row(const struct scene *scene, struct rows *rows,
			   const struct stats_row *stats)
{
	const struct row_hist *hist = &stats->hist[scene->page->series];
	struct row *row = rows_add(rows, stats->key);

	row->values[WORST] = stats_row_worst(stats);
	for (unsigned int series = 0; series < LATMON_ROW_SERIES; series++)
		if (stats->hist[series].totals.count &&
		    stats->hist[series].totals.max_ns >= model_threshold(scene->model, series))
			row->roles[WORST] = ROLE_LATE;
	row_set_series(row, SERIES, scene, row_hist_view(hist));
	row->values[TOTAL] = hist->totals.count ? hist->totals.sum_ns : NO_VALUE;
	return row;
}

static void add_other_row(const struct scene *scene, struct rows *rows,
			  const struct row_table *table)
{
	if (stats_row_count(&table->other))
		row_set_text(add_row(scene, rows, &table->other), NAME_TEXT, "(other)");
}

static void list_tasks(const struct scene *scene, struct rows *rows)
{
	const struct row_table *table = &scene->window->stats.tasks;

	for (size_t i = 0; i < table->count; i++) {
		const struct latmon_task *task = &table->rows[i]->task;
		struct row *row = add_row(scene, rows, table->rows[i]);

		row->subject = subject_of_task(task);
		row_set_text(row, NAME_TEXT, "%s", task_label(task).text);
		row_set_text(row, PRIORITY_TEXT, "%s", priority_label(task).text);
		row_set_text(row, CGROUP_TEXT, "%s",
			     cgroup_short_label(scene->model->names, task->cgroup_id).text);
		row->roles[CGROUP] = ROLE_FAINT;
	}
	add_other_row(scene, rows, table);
}

static void list_cgroups(const struct scene *scene, struct rows *rows)
{
	const struct row_table *table = &scene->window->stats.cgroups;
	const struct names *names = scene->model->names;

	for (size_t i = 0; i < table->count; i++) {
		uint64_t id = table->rows[i]->key;
		struct row *row = add_row(scene, rows, table->rows[i]);

		row->subject = subject_of_cgroup(id);
		row_set_text(row, NAME_TEXT, "%s", cgroup_short_label(names, id).text);
		/* Not shown, but a filter finds it. */
		row_set_text(row, CGROUP_TEXT, "%s", cgroup_label(names, id).text);
	}
	add_other_row(scene, rows, table);
}

static void draw_tasks(const struct scene *scene, struct area *area)
{
	draw_series_heading(scene, area, "task");
}

static void draw_cgroups(const struct scene *scene, struct area *area)
{
	draw_series_heading(scene, area, "cgroup");
}

const struct view tasks_view = {
	.title = "Tasks",
	.about = "who waited; WORST is the longest delay of any kind",
	.series_count = LATMON_ROW_SERIES,
	.draw = draw_tasks,
	.list = list_tasks,
	.columns = task_columns,
	.sort = WORST,
	.empty = "No task has waited.",
};

const struct view cgroups_view = {
	.title = "Cgroups",
	.about = "the same by cgroup, container and service",
	.series_count = LATMON_ROW_SERIES,
	.draw = draw_cgroups,
	.list = list_cgroups,
	.columns = cgroup_columns,
	.sort = WORST,
	.empty = "No task has waited.",
};
