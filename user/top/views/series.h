/* SPDX-License-Identifier: GPL-2.0 */
/* One kind of latency, as columns of a row. */
#ifndef LATMON_TOP_VIEWS_SERIES_H
#define LATMON_TOP_VIEWS_SERIES_H

#include "top/views/view.h"

/* clang-format off */
#define SERIES_COLUMNS \
	{ "COUNT", FORMAT_COUNT, 7, 3, 0 }, \
	{ "P50", FORMAT_TIME, 9, 6, 0 }, \
	{ "P99", FORMAT_TIME, 9, 2, 0 }, \
	{ "P99.9", FORMAT_TIME, 9, 7, 0 }, \
	{ "MAX", FORMAT_TIME, 9, 1, 0 }
/* clang-format on */
#define SERIES_COLUMN_COUNT 5

const char *series_title(unsigned int series);

/* Fills those columns, which begin at @column, and the row's histogram. */
void row_set_series(struct row *row, int column, const struct scene *scene, struct hist_view hist);

/* Draws "@title: the page's series", and takes its row from @area. */
void draw_series_heading(const struct scene *scene, struct area *area, const char *title);

#endif
