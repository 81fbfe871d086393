// SPDX-License-Identifier: GPL-2.0
/* A panel for each series: its histogram beside its percentiles. */
#include "top/views/view.h"

#define FIGURE_WIDTH   15
#define PANEL_GAP      2
#define SPACED_HEIGHT  8
#define PREVIEW_WIDTH  38
#define PREVIEW_HEIGHT 5

static const struct figure {
	const char *name;
	double percent;
	int from_height; /* shown once there are this many rows */
} figures[] = {
	{ "min", 0, 6 },  { "p50", 50, 3 },	{ "p90", 90, 5 },
	{ "p99", 99, 2 }, { "p99.9", 99.9, 4 }, { "max", 100, 1 },
};

bool any_series(unsigned int series __maybe_unused)
{
	return true;
}

void row_add_series(struct row *row, const struct scene *scene, struct hist_view hist,
		    bool real_time)
{
	static const double percents[] = { 50, 99, 99.9, 100 };

	row->hist = hist;
	row->threshold_ns = model_threshold(scene->model, scene->page->series, real_time);
	row_add(row, ROLE_TEXT, hist.totals.count);
	for (size_t i = 0; i < ARRAY_SIZE(percents); i++)
		row_add_time(row, hist.totals.count ? hist_percentile(hist, percents[i]) : NO_VALUE,
			     row->threshold_ns);
}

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

static void draw_panel(const struct scene *scene, struct area area, unsigned int series)
{
	const struct cpu_stats *total = &scene->window->stats.total;
	struct hist_view hist = hist_view(&total->hist[series]);
	uint64_t threshold_ns = model_threshold(scene->model, series, false);
	struct area rule = draw_heading(&area, series_title(series));

	if (series == LATMON_SERIES_TICK && total->missed)
		putf_right(&rule, ROLE_LATE, " %s missed", short_count(total->missed).text);
	putf_right(&rule, ROLE_FAINT, " n=%s", short_count(hist.totals.count).text);
	if (series == LATMON_SERIES_STALL)
		put_main_reason(&rule, total->stall_ns);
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

/* Most machines have no task that interruptions are measured for. */
static bool has_panel(const struct scene *scene, unsigned int series)
{
	if (series == LATMON_SERIES_INTERRUPTION)
		return scene->model->total.stats.total.hist[series].totals.count;
	return series_is_measured(&scene->model->setup.config, series);
}

/* Shares @area among @count panels, of which this is the one at @index. */
static struct area panel_area(struct area area, int count, int across, int index)
{
	const int width = (area.width - PANEL_GAP * (across - 1)) / across;
	const int height = MAX(2, area.height / howmany(count, across));

	cut_top(&area, index / across * height);
	area = cut_top(&area, height - (height >= SPACED_HEIGHT));
	cut_left(&area, index % across * (width + PANEL_GAP));
	return cut_left(&area, width);
}

void draw_panels_preview(const struct scene *scene, struct area area)
{
	const int most_across = MAX(1, area.width / PREVIEW_WIDTH);
	const int most_down = area.height / PREVIEW_HEIGHT;
	unsigned int shown[LATMON_ALL_SERIES];
	int count = 0, across;

	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		if (series_has_rows(series) && count < most_across * most_down &&
		    scene->window->stats.total.hist[series].totals.count)
			shown[count++] = series;
	if (!count)
		return;
	across = howmany(count, howmany(count, most_across));
	for (int i = 0; i < count; i++)
		draw_panel(scene, panel_area(area, count, across, i), shown[i]);
}

/* With stalls there is one more panel, for their reasons. */
static void draw_histograms(const struct scene *scene, struct area *area)
{
	const bool stalls = kind_is_measured(&scene->model->setup.config, LATMON_KIND_STALL);
	int count = stalls, index = 0, across = 2;

	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		count += has_panel(scene, series);
	if (area->height >= PREVIEW_HEIGHT * count || area->width < 2 * FIGURE_WIDTH + PANEL_GAP)
		across = 1;
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		if (has_panel(scene, series))
			draw_panel(scene, panel_area(*area, count, across, index++), series);
	if (stalls)
		draw_reasons(scene, panel_area(*area, count, across, index));
}

const struct view histograms_view = {
	.title = "Hist",
	.about = "the histograms, large; both axes are logarithmic",
	.draw = draw_histograms,
};
