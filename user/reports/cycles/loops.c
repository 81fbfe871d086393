// SPDX-License-Identifier: GPL-2.0
#include "base/duration.h"
#include "base/text.h"
#include "reports/csv.h"
#include "reports/cycles/loops.h"
#include "reports/json.h"

static uint64_t missed_by(const struct loop_stats *loop, const struct stats *stats)
{
	uint64_t missed = loop->missed;

	for (size_t i = 0; i < stats->overdue_count; i++) {
		const struct latmon_cycle *cycle = record_as_cycle(&stats->overdue[i]->header);

		missed += cycle->wait.task.tid == loop->task.tid && loop->task.tid != LATMON_NONE &&
			  cycle->syscall == loop->key.syscall;
	}
	return missed;
}

static void write_row(const struct view_env *env, const struct loop_stats *loop, int width)
{
	const struct hist_view view = hist_view(&loop->hist);
	const struct label task = task_label(&loop->task);

	fprintf(env->out, "%s%*s %9s %9s %9s %7s %9s %9s %9s  %s\n", task.text,
		width - (int)text_width(task.text), "",
		loop_period(loop) ? duration_text(loop_period(loop)).text : "-",
		duration_text(loop->deadline_ns).text, count_text(view.totals.count).text,
		count_text(missed_by(loop, env->stats)).text,
		duration_text(hist_percentile(view, 50)).text,
		duration_text(hist_percentile(view, 99)).text,
		duration_text(view.totals.max_ns).text, loop_call_label(loop, env->names).text);
}

void plain_write_loops(const struct view_env *env, size_t limit)
{
	const struct loop_table *loops = &env->stats->loops;
	const size_t shown = MIN(loops->count, limit ?: loops->count);
	int width = strlen("Loop");

	if (!shown)
		return;
	for (size_t i = 0; i < shown; i++)
		width = MAX(width, (int)text_width(task_label(&loops->rows[i]->task).text));
	fprintf(env->out, "\n%-*s %9s %9s %9s %7s %9s %9s %9s  %s\n", width, "Loop", "period",
		"deadline", "cycles", "missed", "p50", "p99", "max", "waits in");
	for (size_t i = 0; i < shown; i++)
		write_row(env, loops->rows[i], width);
	if (shown < loops->count)
		fprintf(env->out, "and %s more loops\n", count_text(loops->count - shown).text);
}

void csv_write_loops(const struct view_env *env)
{
	struct csv csv = { .out = env->out };

	csv_header(
		&csv,
		"tid,pid,comm,cgroup,call,period_ns,deadline_ns,missed,count,sum_ns,min_ns,p50_ns,p90_ns,p99_ns,p999_ns,max_ns");
	for (size_t i = 0; i < env->stats->loops.count; i++) {
		const struct loop_stats *loop = env->stats->loops.rows[i];

		csv_task(&csv, &loop->task, true, env->names);
		csv_text(&csv, loop_call_label(loop, env->names).text);
		csv_number_if(&csv, loop_period(loop), loop_period(loop));
		csv_number(&csv, loop->deadline_ns);
		csv_number(&csv, missed_by(loop, env->stats));
		csv_hist(&csv, hist_view(&loop->hist));
		csv_end_row(&csv);
	}
}

json_t *json_of_loops(const struct view_env *env)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < env->stats->loops.count; i++) {
		const struct loop_stats *loop = env->stats->loops.rows[i];
		json_t *row = json_with_task(json_object(), &loop->task, true, env->names);

		json_put(row, "syscall", json_of_syscall(loop->key.syscall, env->names));
		json_put(row, "call", json_string(loop_call_label(loop, env->names).text));
		json_put(row, "period_ns", json_integer_if(loop_period(loop), loop_period(loop)));
		json_put(row, "deadline_ns", json_integer(loop->deadline_ns));
		json_put(row, "cycles", json_integer(loop->hist.totals.count));
		json_put(row, "missed", json_integer(missed_by(loop, env->stats)));
		json_append(rows, json_put(row, "cycle", json_of_hist(hist_view(&loop->hist))));
	}
	return rows;
}
