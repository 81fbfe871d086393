// SPDX-License-Identifier: GPL-2.0
/* A row for each loop. */
#include "top/views/view.h"

static const struct column columns[] = {
	{ "LOOP", COLUMN_TEXT, 16, 0 },	    { "MISSED", COLUMN_COUNT, 7, 0 },
	{ "CYCLES", COLUMN_COUNT, 7, 2 },   { "PERIOD", COLUMN_TIME, 9, 4 },
	{ "DEADLINE", COLUMN_TIME, 9, 3 },  { "P50", COLUMN_TIME, 9, 7 },
	{ "P99", COLUMN_TIME, 9, 6 },	    { "MAX", COLUMN_TIME, 9, 1 },
	{ "WAITS IN", COLUMN_TEXT, 15, 5 }, { "PRIO", COLUMN_TEXT, 8, 8 },
	{ "", COLUMN_HISTOGRAM, 16, 9 },    {},
};

static void list_loops(const struct scene *scene, struct table *table)
{
	const struct loop_table *loops = &scene->window->stats.loops;

	for (size_t i = 0; i < loops->count; i++) {
		const struct loop_stats *loop = loops->rows[i];
		struct row *row = table_add(table, hash_bytes(&loop->key, sizeof(loop->key)));

		row->subject = subject_of_task(&loop->task);
		row->hist = hist_view(&loop->hist);
		row->threshold_ns = loop->deadline_ns + 1;
		row_add_text(row, ROLE_TEXT, task_label(&loop->task).text);
		row_add(row, loop->missed ? ROLE_LATE : ROLE_TEXT, loop->missed);
		row_add(row, ROLE_TEXT, row->hist.totals.count);
		row_add(row, ROLE_TEXT, loop_period(loop) ?: NO_VALUE);
		row_add(row, ROLE_TEXT, loop->deadline_ns);
		row_add_time(row, hist_percentile(row->hist, 50), row->threshold_ns);
		row_add_time(row, hist_percentile(row->hist, 99), row->threshold_ns);
		row_add_time(row, row->hist.totals.max_ns, row->threshold_ns);
		row_add_text(row, ROLE_TEXT, loop_call_label(loop, scene->model->names).text);
		row_add_text(row, ROLE_TEXT, priority_label(&loop->task).text);
	}
}

const struct view cycles_view = {
	.title = "Cycles",
	.about = "each loop's response times and misses, with --deadline",
	.heading = "Loops, from each release until they wait again",
	.needs = LATMON_CONFIG_CYCLES,
	.list = list_loops,
	.columns = columns,
	.sort = "MISSED",
	.empty = "No loop has been found.",
};
