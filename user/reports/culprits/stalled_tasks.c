// SPDX-License-Identifier: GPL-2.0
/* Writes stalled time by task. Apart from stalls.c, as latmon-top has no JSON library. */
#include "base/alloc.h"
#include "base/duration.h"
#include "reports/culprits/stalls.h"
#include "reports/json.h"

static int by_stalled_time(const void *a, const void *b)
{
	const struct stats_row *const *left = a, *const *right = b;

	return three_way(stalled_ns((*right)->stall_ns), stalled_ns((*left)->stall_ns));
}

/* The tasks that stalled, most time first and then NULL. To free(). */
static const struct stats_row **rank_tasks(const struct row_table *tasks)
{
	const struct stats_row **rows = xcalloc(tasks->count + 1, sizeof(*rows));
	size_t count = 0;

	for (size_t i = 0; i < tasks->count; i++)
		if (stalled_ns(tasks->rows[i]->stall_ns))
			rows[count++] = tasks->rows[i];
	qsort(rows, count, sizeof(*rows), by_stalled_time);
	return rows;
}

void plain_write_stalled_time(const struct view_env *env, size_t limit)
{
	const uint64_t *total_ns = env->stats->total.stall_ns;
	const struct stats_row **rows;

	if (!stalled_ns(total_ns))
		return;
	fprintf(env->out, "\nStalled for %s, summed over threads, in %s that ended: %s\n",
		duration_text(stalled_ns(total_ns)).text,
		capture_outliers_only(env->info) ? "the outliers" : "all stalls",
		reasons_label(total_ns).text);
	rows = rank_tasks(&env->stats->tasks);
	for (size_t i = 0; i < limit && rows[i]; i++)
		fprintf(env->out, "%10s  %s: %s\n",
			duration_text(stalled_ns(rows[i]->stall_ns)).text,
			task_label(&rows[i]->task).text, reasons_label(rows[i]->stall_ns).text);
	free(rows);
}

json_t *json_of_stalled_tasks(const struct view_env *env, size_t limit)
{
	const struct stats_row **rows = rank_tasks(&env->stats->tasks);
	json_t *array = json_array();

	for (size_t i = 0; i < limit && rows[i]; i++) {
		json_t *task = json_with_task(json_object(), &rows[i]->task, true, env->names);

		json_append(array, json_put(task, "stall_ns", json_of_reasons(rows[i]->stall_ns)));
	}
	free(rows);
	return array;
}
