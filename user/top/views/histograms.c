// SPDX-License-Identifier: GPL-2.0
/* A panel for each series: its histogram beside its percentiles. */
#include "top/figures.h"
#include "top/views/previews.h"
#include "top/views/series.h"

#define FIGURE_WIDTH  15
#define PANEL_GAP     2
#define SPACED_HEIGHT 8

static const struct figure {
	const char *name;
	double percent;
	int from_height; /* shown once there are this many rows */
} figures[] = {
	{ "min", 0, 6 },  { "p50", 50, 3 },	{ "p90", 90, 5 },
	{ "p99", 99, 2 }, { "p99.9", 99.9, 4 }, { "max", 100, 1 },
};

static void draw_figures(struct area area, struct hist_view hist, uint64_t threshold_ns)
{
	int height = area.height;

	cut_top(&area, height - (int)ARRAY_SIZE(figures) - 1);
	for (const struct figure *figure = figures; figure < figures + ARRAY_SIZE(figures);
	     figure++) {
		uint64_t ns = hist_percentile(hist, figure->percent);
		struct area line;

		if (height < figure->from_height)
			continue;
		line = cut_top(&area, 1);
		put_whole(&line, ROLE_FAINT, figure->name);
		if (hist.totals.count)
			put_right(&line, ns >= threshold_ns ? ROLE_LATE : ROLE_TEXT,
				  duration_text(ns).text);
		else
			put_right(&line, ROLE_FAINT, "-");
	}
}

static void draw_counts(struct area rule, const struct scene *scene, unsigned int series)
{
	const struct cpu_stats *total = &scene->window->stats.total;
	char text[64];

	if (series == LATMON_SERIES_TICK && total->missed) {
		snprintf(text, sizeof(text), " %s missed", short_count(total->missed).text);
		put_right(&rule, ROLE_LATE, text);
	}
	snprintf(text, sizeof(text), " n=%s", short_count(total->hist[series].totals.count).text);
	put_right(&rule, ROLE_FAINT, text);
}

static void draw_panel(const struct scene *scene, struct area area, unsigned int series)
{
	struct hist_view hist = hist_view(&scene->window->stats.total.hist[series]);
	uint64_t threshold_ns = model_threshold(scene->model, series);

	draw_counts(draw_heading(&area, series_title(series)), scene, series);
	draw_figures(cut_left(&area, FIGURE_WIDTH), hist, threshold_ns);
	cut_left(&area, 2);
	if (area.height < 2 || area.width < 8)
		return;
	if (series == LATMON_SERIES_TICK && !hist.totals.count &&
	    !scene->model->setup.config.period_ns) {
		put(&area, ROLE_FAINT, " the sampler is off");
		return;
	}
	draw_axis(cut_bottom(&area, 1), scene->scale, threshold_ns);
	draw_histogram(area, scene->scale, hist, threshold_ns);
}

void draw_panels(const struct scene *scene, struct area area, int most_across)
{
	int across = area.width < 2 * FIGURE_WIDTH + PANEL_GAP ? 1 : most_across;
	int width = (area.width - PANEL_GAP * (across - 1)) / across;
	int height = MAX(2, area.height / (LATMON_SERIES / across));
	struct area band = area;

	for (unsigned int series = 0; series < LATMON_SERIES; series++) {
		if (series % across == 0) {
			band = cut_top(&area, height);
			cut_bottom(&band, height >= SPACED_HEIGHT);
		}
		draw_panel(scene, cut_left(&band, width), series);
		cut_left(&band, PANEL_GAP);
	}
}

static void draw_histograms(const struct scene *scene, struct area *area)
{
	draw_panels(scene, cut_top(area, area->height), area->height >= 5 * LATMON_SERIES ? 1 : 2);
}

const struct view histograms_view = {
	.title = "Hist",
	.about = "the histograms, large; both axes are logarithmic",
	.draw = draw_histograms,
};
