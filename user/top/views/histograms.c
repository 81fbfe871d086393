// SPDX-License-Identifier: GPL-2.0
/* A panel for each series: its histogram beside its percentiles. */
#include "top/views/view.h"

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

/* Most machines have no task that interruptions are measured for, and the summary has no room. */
static bool has_panel(const struct scene *scene, unsigned int series)
{
	if (series == LATMON_SERIES_INTERRUPTION)
		return scene->page->view != &summary_view &&
		       scene->model->total.stats.total.hist[series].totals.count;
	return series_is_measured(&scene->model->setup.config, series);
}

int panel_count(const struct scene *scene)
{
	int count = kind_is_measured(&scene->model->setup.config, LATMON_KIND_STALL);

	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		count += has_panel(scene, series);
	return count;
}

void draw_panels(const struct scene *scene, struct area area, int most_across, panel_drawer extra)
{
	const int count = panel_count(scene);
	int across = area.width < 2 * FIGURE_WIDTH + PANEL_GAP ? 1 : most_across;
	int width = (area.width - PANEL_GAP * (across - 1)) / across;
	int height = MAX(2, area.height / howmany(count, across));
	unsigned int series = 0;
	struct area band = area;

	for (int panel = 0; panel < count; panel++, series++) {
		if (panel % across == 0) {
			band = cut_top(&area, height);
			cut_bottom(&band, height >= SPACED_HEIGHT);
		}
		while (series < LATMON_ALL_SERIES && !has_panel(scene, series))
			series++;
		if (series < LATMON_ALL_SERIES)
			draw_panel(scene, cut_left(&band, width), series);
		else
			extra(scene, cut_left(&band, width));
		cut_left(&band, PANEL_GAP);
	}
}

static void draw_histograms(const struct scene *scene, struct area *area)
{
	const int across = area->height >= 5 * panel_count(scene) ? 1 : 2;

	draw_panels(scene, cut_top(area, area->height), across, draw_reasons);
}

const struct view histograms_view = {
	.title = "Hist",
	.about = "the histograms, large; both axes are logarithmic",
	.draw = draw_histograms,
};
