// SPDX-License-Identifier: GPL-2.0
/* What took the time that tasks waited, or were stalled. */
#include "top/views/view.h"

static const struct column columns[] = {
	{ "SHARE", COLUMN_SHARE, 13, 2 },  { "TOTAL", COLUMN_ESTIMATE, 10, 1 },
	{ "CULPRIT", COLUMN_TEXT, 36, 0 }, { "TIMES", COLUMN_COUNT, 6, 4 },
	{ "WORST", COLUMN_TIME, 9, 3 },	   { "THROTTLED", COLUMN_TIME, 10, 6 },
	{ "VICTIMS", COLUMN_TEXT, 16, 5 }, {},
};

static const struct column preview_columns[] = {
	{ "SHARE", COLUMN_SHARE, 11, 1 },
	{ "TOTAL", COLUMN_ESTIMATE, 10, 2 },
	{ "CULPRIT", COLUMN_TEXT, 24, 0 },
	{},
};

/* The first stands for waits of both kinds. */
static bool has_culprits(unsigned int series)
{
	return series == LATMON_SERIES_WAKEUP || series == LATMON_SERIES_STALL;
}

static bool shows_stalls(const struct scene *scene)
{
	return scene->page->series == LATMON_SERIES_STALL;
}

static const struct ranking *shown_ranking(const struct scene *scene)
{
	return shows_stalls(scene) ? &scene->window->stalls : &scene->window->waits;
}

static void add_culprit(const struct scene *scene, struct table *table, size_t index)
{
	const struct culprit *culprit = &shown_ranking(scene)->culprits[index];
	struct subject subject = subject_of_culprit(&culprit->cause);
	struct row *row = table_add(table, subject.id);
	char victims[ROW_TEXT_SIZE] = "";

	for (unsigned int i = 0; i < culprit->victim_count; i++)
		text_append(victims, sizeof(victims), "%s%s", i ? ", " : "",
			    task_label(&culprit->victims[i].task).text);
	row->subject = subject;
	row->estimated = culprit->estimated;
	row_add(row, cause_role(culprit->cause.type),
		1000.0 * culprit->cause.ns / MAX(shown_ranking(scene)->sum_ns, 1));
	row_add(row, ROLE_TEXT, culprit->cause.ns);
	row_add_text(row, ROLE_TEXT,
		     shows_stalls(scene) ?
			     stall_culprit_label(&culprit->cause, scene->model->names).text :
			     cause_label(scene, &culprit->cause, true).text);
	row_add(row, ROLE_TEXT, culprit->count);
	row_add(row, ROLE_TEXT, culprit->count ? culprit->max_ns : NO_VALUE);
	row_add(row, ROLE_TEXT, culprit->throttled_ns ?: NO_VALUE);
	row_add_text(row, ROLE_TEXT, victims);
}

static void list_culprits(const struct scene *scene, struct table *table)
{
	for (size_t i = 0; i < shown_ranking(scene)->count; i++)
		add_culprit(scene, table, i);
}

/* That of the largest culprit which has one. */
static void draw_remedy(const struct scene *scene, struct area *area)
{
	const struct ranking *ranking = shown_ranking(scene);

	for (size_t i = 0; i < ranking->count; i++) {
		const struct culprit *culprit = &ranking->culprits[i];
		const struct remedy remedy =
			culprit_remedy(culprit, ranking->sum_ns, scene->model->names);

		if (!*remedy.text)
			continue;
		put_wrapped(area, ROLE_GOOD,
			    text_printf("Remedy for %s: %s",
					cause_label(scene, &culprit->cause, true).text, remedy.text)
				    .text);
		return;
	}
}

static void draw_wait_heading(const struct scene *scene, struct area *area)
{
	const uint64_t waiting_ns = stats_waiting(&scene->window->stats);
	const bool sampled = scene->model->setup.config.flags & LATMON_CONFIG_CULPRITS;
	struct area rule = draw_heading(area, sampled ? "What tasks waited for" :
							"What the outliers waited for");

	if (waiting_ns)
		putf_right(&rule, ROLE_FAINT, " %.0f%% of all %s of waiting; ~ is an estimate",
			   100 * scene->window->coverage, duration_text(waiting_ns).text);
}

static void draw_culprits(const struct scene *scene, struct area *area)
{
	if (shows_stalls(scene)) {
		struct area rule = draw_heading(area, "What stalled tasks");

		put_right(&rule, ROLE_FAINT, " outliers only");
	} else {
		draw_wait_heading(scene, area);
	}
	draw_remedy(scene, area);
}

void draw_culprits_preview(const struct scene *scene, struct area area)
{
	struct table table = { preview_columns, .sort = SORT_BY_RANK };

	draw_heading(&area, "Top culprits, for all tasks");
	for (size_t i = 0; i < MIN(shown_ranking(scene)->count, (size_t)area.height); i++)
		add_culprit(scene, &table, i);
	draw_table(area, &table, 0, -1);
	free(table.rows);
}

const struct view culprits_view = {
	.title = "Culprits",
	.about = "the tasks, interrupts and quotas that tasks waited for; s for stalls",
	.has_series = has_culprits,
	.draw = draw_culprits,
	.list = list_culprits,
	.columns = columns,
	.sort = "TOTAL",
	.empty = "No culprit yet.",
};
