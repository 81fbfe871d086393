// SPDX-License-Identifier: GPL-2.0
#include "top/views/series.h"

const char *series_title(unsigned int series)
{
	static const char *const titles[LATMON_SERIES] = {
		[LATMON_SERIES_WAKEUP] = "Wakeup wait",
		[LATMON_SERIES_PREEMPTED] = "Preempted wait",
		[LATMON_SERIES_TIMER_DELAY] = "Timer delay",
		[LATMON_SERIES_TICK] = "Tick lateness",
	};

	return titles[series];
}

void row_set_series(struct row *row, int column, const struct scene *scene, struct hist_view hist)
{
	static const double percents[SERIES_COLUMN_COUNT - 1] = { 50, 99, 99.9, 100 };

	row->hist = hist;
	row->threshold_ns = model_threshold(scene->model, scene->page->series);
	row->values[column++] = hist.totals.count;
	for (size_t i = 0; hist.totals.count && i < ARRAY_SIZE(percents); i++)
		row_set_time(row, column++, hist_percentile(hist, percents[i]), row->threshold_ns);
}

void draw_series_heading(const struct scene *scene, struct area *area, const char *title)
{
	char text[64];

	snprintf(text, sizeof(text), "%s by %s", series_title(scene->page->series), title);
	draw_heading(area, text);
}
