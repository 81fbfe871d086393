// SPDX-License-Identifier: GPL-2.0
/* The first screen: is anything late, and why? */
#include "analysis/explain.h"
#include "top/figures.h"
#include "top/views/outlier.h"
#include "top/views/previews.h"

#define BADGE_WIDTH	  11
#define VERDICT_HEIGHT	  2
#define CAUSES_WIDTH	  12
#define MIN_PANEL_WIDTH	  38
#define MIN_PANEL_HEIGHT  5
#define MIN_LIST_HEIGHT	  4
#define MIN_PREVIEW_WIDTH 70

static void put_headline(void *line, enum line_role role, const char *text)
{
	if (role == LINE_HEADLINE)
		put(line, ROLE_STRONG, text);
}

static void draw_outlier(const struct scene *scene, struct area area,
			 const struct latmon_record *record, const char *note)
{
	const struct latmon_wait *wait = record_as_wait(record);
	struct area line = cut_top(&area, 1);
	struct label reason = reason_label(scene, record);

	explain_record(record, scene->model->names, put_headline, &line);
	line = cut_top(&area, 1);
	if (wait && wait->cause_count && line.width > 3 * CAUSES_WIDTH) {
		draw_causes(cut_left(&line, CAUSES_WIDTH), wait);
		cut_left(&line, 1);
	}
	put(&line, ROLE_TEXT, reason.text);
	put_whole(&line, ROLE_FAINT, note);
}

static void draw_late(const struct scene *scene, struct area below_badge, struct area area,
		      const struct outlier *worst)
{
	const struct cpu_stats *total = &scene->window->stats.total;
	uint64_t ago_ns = time_since(record_time(worst->record), scene->model->now_ns);
	char note[96];

	putf(&below_badge, ROLE_FAINT, "%s ago", short_span(ago_ns).text);
	snprintf(note, sizeof(note), " · the worst %sof %s", total->lost ? "kept " : "",
		 short_count(MAX(total->produced, 1)).text);
	draw_outlier(scene, area, worst->record, note);
}

static void draw_calm(const struct scene *scene, struct area area)
{
	const struct stats *stats = &scene->window->stats;
	struct area line = cut_top(&area, 1);

	if (stats->total.produced)
		put(&line, ROLE_STRONG, "There were outliers, but none has been read");
	else
		put(&line, ROLE_STRONG, "Nothing reached its threshold");
	if (stats_worst(stats))
		putf(&area, ROLE_FAINT, "The longest delay was %s",
		     duration_text(stats_worst(stats)).text);
}

static void draw_verdict(const struct scene *scene, struct area area)
{
	const struct worst_list *worst = worst_find(&scene->window->worst, subject_of_machine());
	const struct outlier *starved = model_starved(scene->model);
	struct area badge = cut_left(&area, BADGE_WIDTH);

	if (starved) {
		put_whole(&badge, ROLE_BADGE_LATE, " STARVED ");
		draw_outlier(scene, area, starved->record, "");
	} else if (worst->count) {
		draw_late(scene, area_at(badge, 0, 1), area, worst->outliers[0]);
		put_whole(&badge, ROLE_BADGE_LATE, "  LATE   ");
	} else if (!scene->window->stats.end_ns) {
		put(&area, ROLE_FAINT, "Measuring…");
	} else {
		if (scene->window->stats.total.produced)
			put_whole(&badge, ROLE_BADGE_LATE, "  LATE   ");
		else
			put_whole(&badge, ROLE_BADGE_GOOD, " ON TIME ");
		draw_calm(scene, area);
	}
}

static void draw_previews(const struct scene *scene, struct area area)
{
	if (area.width >= MIN_PREVIEW_WIDTH) {
		draw_cpus_preview(scene, cut_left(&area, (area.width - 2) / 2));
		cut_left(&area, 2);
	}
	draw_culprits_preview(scene, area);
}

/* The panels come first, then a few outliers, then the previews. They share what is left. */
static void draw_summary(const struct scene *scene, struct area *area)
{
	int gap = area->height >= 32, panel_height, rest;
	int across = !gap && area->width >= 4 * MIN_PANEL_WIDTH ? 4 : 2;
	int down = LATMON_SERIES / across;

	cut_top(area, gap);
	draw_verdict(scene, cut_top(area, VERDICT_HEIGHT));
	cut_top(area, gap);
	panel_height = MAX(MIN_PANEL_HEIGHT, area->height / (across == 4 ? 3 : 4));
	draw_panels(scene, cut_top(area, down * panel_height), across);
	rest = area->height - gap;
	if (rest >= 2 * MIN_LIST_HEIGHT) {
		int wanted = 2 + MAX(scene->window->stats.cpu_count, 5);

		draw_previews(scene, cut_top(area, MIN(wanted, (rest + 1) / 2)));
		cut_top(area, gap);
	}
	if (area->height < 3)
		cut_top(area, area->height);
	draw_heading(area, "Recent outliers");
}

const struct view summary_view = {
	.title = "Summary",
	.about = "whether anything is late, and why",
	.fills_screen = true,
	.draw = draw_summary,
	.list = list_recent,
	.columns = event_columns,
	.sort = EVENT_AGO,
	.empty = "None.",
};
