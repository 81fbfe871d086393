// SPDX-License-Identifier: GPL-2.0
/* The first screen: is anything late, and why? */
#include "reports/events/explain.h"
#include "top/views/view.h"

#define BADGE_WIDTH	  11
#define VERDICT_HEIGHT	  2
#define CAUSES_WIDTH	  12
#define MIN_PANEL_WIDTH	  38
#define MIN_PANEL_HEIGHT  5
#define MIN_LIST_HEIGHT	  4
#define MIN_PREVIEW_WIDTH 70

static void keep_headline(void *headline, enum line_role role, const char *text)
{
	if (role == LINE_HEADLINE)
		*(struct printed_text *)headline = text_printf("%s", text);
}

static struct printed_text headline_of(const struct scene *scene,
				       const struct latmon_record *record)
{
	struct printed_text headline = { "" };

	explain_record(record, scene->model->names, keep_headline, &headline);
	return headline;
}

/* A stall's holder comes last in its headline, which therefore gets a second row if need be. */
static int verdict_height(const struct scene *scene, struct area area)
{
	const struct outlier *named = model_verdict(scene->model, scene->window);

	if (!named || !record_as_stall(named->record))
		return VERDICT_HEIGHT;
	return VERDICT_HEIGHT + (shown_width(area.canvas, headline_of(scene, named->record).text) >
				 area.width - BADGE_WIDTH);
}

static void draw_outlier(const struct scene *scene, struct area area,
			 const struct latmon_record *record, const char *note)
{
	struct area line = cut_top(&area, MAX(area.height - 1, 1));
	struct label reason = reason_label(scene, record);

	(line.height > 1 ? put_wrapped : put)(&line, ROLE_STRONG, headline_of(scene, record).text);
	line = cut_top(&area, 1);
	if (outlier_cause_count(record) && line.width > 3 * CAUSES_WIDTH) {
		draw_causes(cut_left(&line, CAUSES_WIDTH), record);
		cut_left(&line, 1);
	}
	put(&line, ROLE_TEXT, reason.text);
	put_whole(&line, ROLE_FAINT, note);
}

static void draw_late(const struct scene *scene, struct area below_badge, struct area area,
		      const struct outlier *worst)
{
	const struct cpu_stats *total = &scene->window->stats.total;
	uint64_t ago_ns = model_age(scene->model, record_time(worst->record));
	const uint64_t count = MAX(window_outliers(scene->window, total), 1);
	const char *kept = total->lost ? "kept " : "";

	putf(&below_badge, ROLE_FAINT, "%s ago", short_span(ago_ns).text);
	draw_outlier(scene, area, worst->record,
		     text_printf(" · the worst %sof %s", kept, short_count(count).text).text);
}

static void draw_calm(const struct scene *scene, struct area badge, struct area area)
{
	const struct stats *stats = &scene->window->stats;
	const bool late = window_outliers(scene->window, &stats->total);
	struct area line = cut_top(&area, 1);

	put_whole(&badge, late ? ROLE_BADGE_LATE : ROLE_BADGE_GOOD,
		  late ? "  LATE   " : " ON TIME ");
	if (late)
		put(&line, ROLE_STRONG, "There were outliers, but none has been read");
	else if (scene->window->own_outliers)
		put(&line, ROLE_STRONG, "Nothing but latmon itself reached its threshold");
	else
		put(&line, ROLE_STRONG, "Nothing reached its threshold");
	if (stats_worst(stats))
		putf(&area, ROLE_FAINT, "The longest delay was %s",
		     duration_text(stats_worst(stats)).text);
}

static void draw_verdict(const struct scene *scene, struct area area)
{
	const struct worst_list *worst = worst_find(&scene->window->worst, WHOLE_MACHINE);
	const struct outlier *overdue = model_overdue(scene->model, scene->window);
	struct area badge = cut_left(&area, BADGE_WIDTH);

	if (overdue) {
		const bool starved =
			record_as_wait(overdue->record) && overdue == model_stuck(scene->model);

		put_whole(&badge, ROLE_BADGE_LATE, starved ? " STARVED " : "  LATE   ");
		draw_outlier(scene, area, overdue->record, "");
	} else if (worst->count) {
		draw_late(scene, area_at(badge, 0, 1), area, worst->outliers[0]);
		put_whole(&badge, ROLE_BADGE_LATE, "  LATE   ");
	} else if (!scene->window->stats.end_ns) {
		put(&area, ROLE_FAINT, "Measuring…");
	} else {
		draw_calm(scene, badge, area);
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

/* As few bands as the width allows, but two on a high screen. */
static int panels_across(const struct scene *scene, int width, bool high)
{
	const int count = panel_count(scene);

	for (int down = 1 + high; howmany(count, down) > 2; down++)
		if (width >= howmany(count, down) * MIN_PANEL_WIDTH)
			return howmany(count, down);
	return 2;
}

/*
 * The panels come first, then a few outliers, then the previews. They share what is left. Where the
 * previews get none, the culprits take the place of the stalls' reasons.
 */
static void draw_summary(const struct scene *scene, struct area *area)
{
	int gap = area->height >= 32, panel_height, rest;
	const int across = panels_across(scene, area->width, gap);
	const int down = howmany(panel_count(scene), across);
	bool previews;

	cut_top(area, gap);
	draw_verdict(scene, cut_top(area, verdict_height(scene, *area)));
	cut_top(area, gap);
	panel_height = MAX(MIN_PANEL_HEIGHT, area->height / (down + 2));
	rest = area->height - down * panel_height - gap;
	previews = rest >= 2 * MIN_LIST_HEIGHT;
	draw_panels(scene, cut_top(area, down * panel_height), across,
		    previews ? draw_reasons : draw_culprits_preview);
	if (previews) {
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
	.empty = "None.",
};
