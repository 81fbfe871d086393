// SPDX-License-Identifier: GPL-2.0
/* Latency over time: a column for each interval, the newest at the right. */
#include "top/views/view.h"

#define LABEL_WIDTH   8
#define LABEL_SPACING 15
#define SHADES	      4

static const char *const shades[SHADES] = { "░", "▒", "▓", "█" };

/* The history's columns in each of the plot's. A file is shown whole. */
static int stride(const struct scene *scene, struct area plot)
{
	const int length = model_history_length(scene->model);

	return scene->model->file ? howmany(length, MAX(plot.width, 1)) : 1;
}

/* NULL past the oldest interval that fits in @plot. */
static const struct heat_column *column_at(const struct scene *scene, struct area plot, int age)
{
	return age < plot.width ? model_history(scene->model, age * stride(scene, plot)) : NULL;
}

static struct hist_view column_hist(const struct scene *scene, struct area plot, int age,
				    struct row_hist *sum)
{
	const int count = stride(scene, plot);

	*sum = (struct row_hist){};
	for (int i = age * count; i < (age + 1) * count && model_history(scene->model, i); i++)
		hist_add(sum, &model_history(scene->model, i)->hist[scene->page->series]);
	return hist_view(sum);
}

static uint64_t busiest_cell(const struct scene *scene, struct area plot)
{
	uint64_t counts[CHART_MAX_STEPS], peak = 0;

	for (int age = 0; column_at(scene, plot, age); age++) {
		struct row_hist sum;
		uint64_t most = scale_spread(scene->scale, column_hist(scene, plot, age, &sum),
					     counts, plot.height);

		peak = MAX(peak, most);
	}
	return peak;
}

static void draw_column(const struct scene *scene, struct area plot, int age, uint64_t peak)
{
	struct row_hist sum;
	struct hist_view hist = column_hist(scene, plot, age, &sum);
	uint64_t threshold_ns = model_threshold(scene->model, scene->page->series, false);
	uint64_t counts[CHART_MAX_STEPS];
	int first_late = first_late_step(scene->scale, hist, threshold_ns, plot.height);

	scale_spread(scene->scale, hist, counts, plot.height);
	for (int step = 0; step < plot.height; step++) {
		struct area cell = area_at(plot, plot.width - 1 - age, plot.height - 1 - step);
		int shade = count_level(counts[step], peak, SHADES + 1) - 1;

		shade = MIN(shade, SHADES - 1);
		if (shade >= 0)
			put(&cell, step >= first_late ? ROLE_LATE : ROLE_HEAT_1 + shade,
			    shades[shade]);
	}
}

static void draw_latency_axis(const struct scene *scene, struct area labels, struct area plot)
{
	uint64_t threshold_ns = model_threshold(scene->model, scene->page->series, false);
	int last_y = -1;

	cut_right(&labels, 1);
	for (uint64_t ns = scene->scale.low_ns; ns <= scene->scale.high_ns; ns *= 10) {
		int y = plot.height - 1 - scale_step(scene->scale, ns, plot.height);
		struct area label = area_at(labels, 0, y), grid = area_at(plot, 0, y);

		if (y == last_y)
			continue;
		put_right(&label, ns >= threshold_ns ? ROLE_LATE : ROLE_FAINT,
			  duration_brief(ns).text);
		for (; grid.width; cut_left(&grid, 2))
			put(&grid, ROLE_FAINT, "·");
		last_y = y;
	}
}

/* Each label ends under its column. */
static void draw_time_axis(const struct scene *scene, struct area line)
{
	struct area newest = line;

	put_right(&newest, ROLE_FAINT, scene->model->file ? "end" : "now");
	for (int age = LABEL_SPACING; column_at(scene, line, age); age += LABEL_SPACING) {
		uint64_t ns = model_age(scene->model, column_at(scene, line, age)->end_ns);
		struct area label = line;

		cut_right(&label, age);
		putf_right(&label, ROLE_FAINT, scene->model->file ? "-%s" : "%s ago",
			   short_span(ns).text);
	}
}

static void draw_legend(struct area line, uint64_t peak)
{
	put(&line, ROLE_FAINT, "samples in a cell: 1 ");
	for (int shade = 0; shade < SHADES; shade++)
		put_repeated(&line, ROLE_HEAT_1 + shade, shades[shade], 2);
	putf(&line, ROLE_FAINT, " %s", short_count(MAX(peak, 1)).text);
}

static void draw_heat(const struct scene *scene, struct area *area)
{
	struct area plot, labels, legend;
	uint64_t peak;

	plot = cut_top(area, MIN(area->height, CHART_MAX_STEPS));
	labels = cut_left(&plot, LABEL_WIDTH);
	legend = cut_bottom(&plot, plot.height > 8);
	draw_time_axis(scene, cut_bottom(&plot, 1));
	if (!plot.height)
		return;
	peak = busiest_cell(scene, plot);
	draw_legend(legend, peak);
	draw_latency_axis(scene, labels, plot);
	for (int age = 0; column_at(scene, plot, age); age++)
		draw_column(scene, plot, age, peak);
}

const struct view heat_view = {
	.title = "Heat",
	.about = "latency over time, a column for each interval",
	.has_series = any_series,
	.heading = "by time",
	.draw = draw_heat,
};
