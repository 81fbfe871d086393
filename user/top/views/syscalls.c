// SPDX-License-Identifier: GPL-2.0
/* System calls: a row for each call and way of ending. */
#include "top/views/view.h"

static const struct column columns[] = {
	{ "CALL", COLUMN_TEXT, 14, 0 },	  { "OUTCOME", COLUMN_TEXT, 9, 1 },
	{ "COUNT", COLUMN_COUNT, 9, 4 },  { "P50", COLUMN_TIME, 9, 5 },
	{ "P99", COLUMN_TIME, 9, 3 },	  { "MAX", COLUMN_TIME, 9, 2 },
	{ "TOTAL", COLUMN_TIME, 9, 6 },	  { "ASLEEP", COLUMN_TIME, 9, 8 },
	{ "WAITING", COLUMN_TIME, 9, 7 }, {},
};

static void add_row(const struct scene *scene, struct table *table, const struct syscall_row *call,
		    unsigned int index)
{
	const struct syscall_outcome *outcome = &call->outcomes[index];
	const struct hist_view view = hist_view(&outcome->hist);
	const struct label name =
		call->is_32bit ? syscall_label(NULL, call->nr) :
				 syscall_name(scene->model->names->architecture, call->nr, false);
	struct row *row = table_add(table, (uint64_t)call->nr << 8 | call->is_32bit << 4 | index);

	row_add_text(row, ROLE_TEXT,
		     text_printf("%s%s", name.text, call->is_32bit ? " (32-bit)" : "").text);
	row_add_text(row, ROLE_TEXT, outcome_name(index));
	row_add(row, ROLE_TEXT, view.totals.count);
	row_add(row, ROLE_TEXT, hist_percentile(view, 50));
	row_add(row, ROLE_TEXT, hist_percentile(view, 99));
	row_add(row, ROLE_TEXT, view.totals.max_ns);
	row_add(row, ROLE_TEXT, view.totals.sum_ns);
	row_add(row, ROLE_TEXT, index == LATMON_OUTCOME_BLOCKED ? outcome->asleep_ns : NO_VALUE);
	row_add(row, ROLE_TEXT, index != LATMON_OUTCOME_NO_SWITCH ? outcome->waiting_ns : NO_VALUE);
}

static void list_syscalls(const struct scene *scene, struct table *table)
{
	const struct syscall_totals *totals = &scene->window->stats.syscalls;

	for (size_t i = 0; i < totals->count; i++)
		for (unsigned int outcome = 0; outcome < LATMON_OUTCOMES; outcome++)
			if (totals->rows[i]->outcomes[outcome].hist.totals.count)
				add_row(scene, table, totals->rows[i], outcome);
}

static void draw_syscalls(const struct scene *scene, struct area *area)
{
	bool timed = scene->model->setup.config.flags & LATMON_CONFIG_SYSCALLS;

	draw_heading(area, timed ? "System calls, by whether the caller left the CPU" :
				   "System calls are timed only with --syscalls");
}

const struct view syscalls_view = {
	.title = "Syscalls",
	.about = "latency by system call, with --syscalls",
	.needs = LATMON_CONFIG_SYSCALLS,
	.draw = draw_syscalls,
	.list = list_syscalls,
	.columns = columns,
	.sort = "TOTAL",
	.empty = "No call has been timed.",
};
