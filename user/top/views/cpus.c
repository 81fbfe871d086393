// SPDX-License-Identifier: GPL-2.0
/* A row for each CPU, and a map that shows hundreds of them at once. */
#include "top/table.h"
#include "top/views/previews.h"
#include "top/views/series.h"

#define MAP_FROM_CPUS 9
#define MAP_GROUP     8
#define MAP_LABEL     5

enum {
	CPU,
	STATE,
	WORST,
	SERIES,
	OUTLIERS = SERIES + SERIES_COLUMN_COUNT,
	MISSED
};
enum {
	NAME_TEXT,
	STATE_TEXT
};

static const struct column columns[] = {
	[CPU] = { "CPU", FORMAT_NUMBER, 4, 0, 0 },
	[STATE] = { "ON", FORMAT_TEXT, 3, 1, STATE_TEXT },
	[WORST] = { "WORST", FORMAT_TIME, 9, 0, 0 },
	[SERIES] = SERIES_COLUMNS,
	[OUTLIERS] = { "LATE", FORMAT_COUNT, 6, 4, 0 },
	[MISSED] = { "MISSED", FORMAT_COUNT, 7, 5, 0 },
	{ "", FORMAT_HISTOGRAM, 16, 8, 0 },
	{},
};

enum {
	PREVIEW_CPU,
	PREVIEW_WORST,
	PREVIEW_OUTLIERS,
	PREVIEW_SERIES
};

static const struct column preview_columns[] = {
	[PREVIEW_CPU] = { "CPU", FORMAT_NUMBER, 4, 0, 0 },
	[PREVIEW_WORST] = { "WORST", FORMAT_TIME, 9, 0, 0 },
	[PREVIEW_OUTLIERS] = { "LATE", FORMAT_COUNT, 7, 1, 0 },
	[PREVIEW_SERIES] = { "WAKEUP P99", FORMAT_TIME, 11, 2, 0 },
	{ "", FORMAT_HISTOGRAM, 12, 3, 0 },
	{},
};

static void set_worst(struct row *row, int column, const struct cpu_stats *stats)
{
	row->values[column] = cpu_stats_worst(stats) ?: NO_VALUE;
	row->roles[column] = stats->produced ? ROLE_LATE : ROLE_TEXT;
}

static struct row *add_cpu(const struct setup *setup, struct rows *rows, unsigned int cpu)
{
	struct row *row = rows_add(rows, cpu);
	bool active = cpuset_has(&setup->active, cpu);

	row->subject = subject_of_cpu(cpu);
	row->values[CPU] = cpu;
	row_set_text(row, NAME_TEXT, "CPU %u", cpu);
	if (cpuset_has(&setup->online, cpu))
		row_set_text(row, STATE_TEXT, "[%c]", active ? 'x' : ' ');
	else
		row_set_text(row, STATE_TEXT, "offline");
	row->roles[STATE] = active ? ROLE_GOOD : ROLE_FAINT;
	return row;
}

static void list_cpus(const struct scene *scene, struct rows *rows)
{
	const struct setup *setup = &scene->model->setup;
	struct cpuset unmeasured = setup->online;

	for (size_t i = 0; i < scene->window->stats.cpu_count; i++) {
		const struct cpu_stats *stats = &scene->window->stats.cpus[i];
		struct row *row = add_cpu(setup, rows, stats->cpu);

		cpuset_remove(&unmeasured, stats->cpu);
		set_worst(row, WORST, stats);
		row_set_series(row, SERIES, scene, hist_view(&stats->hist[scene->page->series]));
		row->values[OUTLIERS] = stats->produced;
		row->values[MISSED] = stats->missed;
	}
	cpuset_for_each(cpu, &unmeasured)
		add_cpu(setup, rows, cpu);
}

/* A bar for each CPU, as high as its worst delay, in groups that can be counted. */
static void draw_map(const struct scene *scene, struct area *area)
{
	const struct stats *all = &scene->window->stats;
	unsigned int across = MAP_GROUP, band = UINT32_MAX;
	struct area line = *area;

	while (MAP_LABEL + (int)(2 * across / MAP_GROUP * (MAP_GROUP + 1)) <= area->width)
		across *= 2;
	if ((int)(all->cpus[all->cpu_count - 1].cpu / across) >= area->height / 2)
		return;
	for (const struct cpu_stats *stats = all->cpus; stats < all->cpus + all->cpu_count;
	     stats++) {
		unsigned int place = stats->cpu % across;
		struct area cell;

		if (stats->cpu / across != band) {
			band = stats->cpu / across;
			line = cut_top(area, 1);
			putf(&line, ROLE_FAINT, "%*u ", MAP_LABEL - 1, band * across);
		}
		cell = area_at(line, place + place / MAP_GROUP, 0);
		put(&cell, stats->produced ? ROLE_LATE : ROLE_BAR,
		    block_glyph(1 + scale_step(scene->scale, cpu_stats_worst(stats), 8)));
	}
}

static void draw_cpus(const struct scene *scene, struct area *area)
{
	draw_series_heading(scene, area, "CPU");
	if (scene->window->stats.cpu_count >= MAP_FROM_CPUS)
		draw_map(scene, area);
}

static void add_preview_row(const struct scene *scene, struct rows *rows,
			    const struct cpu_stats *stats)
{
	struct row *row = rows_add(rows, stats->cpu);

	row->hist = hist_view(&stats->hist[LATMON_SERIES_WAKEUP]);
	row->threshold_ns = model_threshold(scene->model, LATMON_SERIES_WAKEUP);
	row->values[PREVIEW_CPU] = stats->cpu;
	row->values[PREVIEW_OUTLIERS] = stats->produced;
	set_worst(row, PREVIEW_WORST, stats);
	if (row->hist.totals.count)
		row_set_time(row, PREVIEW_SERIES, hist_percentile(row->hist, 99),
			     row->threshold_ns);
}

void draw_cpus_preview(const struct scene *scene, struct area area)
{
	const struct stats *stats = &scene->window->stats;
	struct rows rows = {};
	struct table table = { preview_columns, &rows, scene->scale, .cursor = -1, .sort = -1 };
	bool all_fit = (int)stats->cpu_count <= area.height - 2;

	for (size_t i = 0; i < stats->cpu_count; i++)
		add_preview_row(scene, &rows, &stats->cpus[i]);
	if (!all_fit)
		rows_sort(&rows, preview_columns, PREVIEW_WORST, false);
	draw_heading(&area, all_fit ? "CPUs" : "Worst CPUs");
	draw_table(area, &table);
	rows_free(&rows);
}

const struct view cpus_view = {
	.title = "CPUs",
	.about = "each CPU; LATE counts its outliers, MISSED its skipped ticks",
	.series_count = LATMON_SERIES,
	.draw = draw_cpus,
	.list = list_cpus,
	.columns = columns,
	.sort = CPU,
	.empty = "No CPU is online.",
};
