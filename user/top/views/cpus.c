// SPDX-License-Identifier: GPL-2.0
/* A row for each CPU, and a map that shows hundreds of them at once. */
#include "top/views/view.h"

#define MAP_FROM_CPUS 9
#define MAP_GROUP     8
#define MAP_LABEL     5

static const struct column columns[] = {
	{ "CPU", COLUMN_NUMBER, 4, 0 },
	{ "ON", COLUMN_TEXT, 3, 1 },
	{ "WORST", COLUMN_TIME, 9, 0 },
	SERIES_COLUMNS,
	{ "LATE", COLUMN_COUNT, 6, 4 },
	{ "MISSED", COLUMN_COUNT, 7, 5 },
	STALL_COLUMNS(4),
	{ "", COLUMN_HISTOGRAM, 16, 8 },
	{},
};

static void add_worst(const struct scene *scene, struct row *row, const struct cpu_stats *stats)
{
	row_add(row, window_outliers(scene->window, stats) ? ROLE_LATE : ROLE_TEXT,
		cpu_stats_worst(stats) ?: NO_VALUE);
}

static struct row *add_cpu(const struct setup *setup, struct table *table, unsigned int cpu)
{
	struct row *row = table_add(table, cpu);
	const bool active = cpuset_has(&setup->active, cpu);
	const char *box = active ? "[x]" : "[ ]";

	row->subject = (struct subject){ SUBJECT_CPU, cpu };
	row_add_alias(row, text_printf("CPU %u", cpu).text);
	row_add(row, ROLE_TEXT, cpu);
	row_add_text(row, active ? ROLE_GOOD : ROLE_FAINT,
		     cpuset_has(&setup->online, cpu) ? box : "offline");
	return row;
}

static void list_cpus(const struct scene *scene, struct table *table)
{
	const struct setup *setup = &scene->model->setup;
	struct cpuset unmeasured = setup->online;

	for (size_t i = 0; i < scene->window->stats.cpu_count; i++) {
		const struct cpu_stats *stats = &scene->window->stats.cpus[i];
		struct row *row = add_cpu(setup, table, stats->cpu);

		cpuset_remove(&unmeasured, stats->cpu);
		add_worst(scene, row, stats);
		row_add_series(row, scene, hist_view(&stats->hist[scene->page->series]), false);
		row_add(row, ROLE_TEXT, window_outliers(scene->window, stats));
		row_add(row, ROLE_TEXT, stats->missed);
		row_add_stalls(row, stats->stall_ns);
	}
	cpuset_for_each(cpu, &unmeasured)
		add_cpu(setup, table, cpu);
}

/* A bar for each CPU, as high as its worst delay, in groups that can be counted. */
static void draw_map(const struct scene *scene, struct area *area)
{
	const struct stats *all = &scene->window->stats;
	unsigned int across = MAP_GROUP, band = UINT32_MAX;
	struct area line = *area;

	while (MAP_LABEL + (int)(2 * across / MAP_GROUP * (MAP_GROUP + 1)) <= area->width)
		across *= 2;
	if (all->cpu_count < MAP_FROM_CPUS ||
	    (int)(all->cpus[all->cpu_count - 1].cpu / across) >= area->height / 2)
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
		put(&cell, window_outliers(scene->window, stats) ? ROLE_LATE : ROLE_BAR,
		    block_glyph(1 + scale_step(scene->scale, cpu_stats_worst(stats), 8)));
	}
}

const struct view cpus_view = {
	.title = "CPUs",
	.about = "each CPU; LATE counts its outliers, MISSED its skipped ticks",
	.has_series = any_series,
	.heading = "by CPU",
	.draw = draw_map,
	.list = list_cpus,
	.columns = columns,
	.empty = "No CPU is online.",
};
