// SPDX-License-Identifier: GPL-2.0
#include "record/hist.h"
#include "reports/page/heat.h"

#define BUCKETS_PER_ROW (LATMON_BUCKETS / HEAT_ROWS)

static struct heat_column merged(struct heat_column column, const struct heat_column *later)
{
	column.end_ns = later->end_ns;
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++) {
		column.max_ns[series] = MAX(column.max_ns[series], later->max_ns[series]);
		for (unsigned int row = 0; row < HEAT_ROWS; row++)
			column.counts[series][row] += later->counts[series][row];
	}
	return column;
}

static struct heat_column *next_column(struct heat *heat, uint64_t start_ns)
{
	if (heat->intervals++ % (1ULL << heat->merges))
		return &heat->columns[heat->count - 1];
	if (heat->count == HEAT_COLUMNS) {
		heat->count /= 2;
		heat->merges++;
		for (size_t i = 0; i < heat->count; i++)
			heat->columns[i] = merged(heat->columns[2 * i], &heat->columns[2 * i + 1]);
	}
	heat->columns[heat->count] = (struct heat_column){ .start_ns = start_ns };
	return &heat->columns[heat->count++];
}

static void add_hist(struct heat_column *column, unsigned int series,
		     const struct latmon_hist *hist)
{
	for (unsigned int i = 0; i < LATMON_BUCKETS; i++) {
		if (!hist->buckets[i])
			continue;
		column->counts[series][i / BUCKETS_PER_ROW] += hist->buckets[i];
		column->max_ns[series] = MAX(column->max_ns[series], hist->max_ns);
	}
}

static void add_row_hist(struct heat_column *column, unsigned int series,
			 const struct latmon_row_hist *hist)
{
	for (unsigned int i = 0; i < LATMON_ROW_BUCKETS; i++) {
		const uint64_t ns = MAX(LATMON_ROW_BUCKET_LOW(i), hist->min_ns);

		column->counts[series][bucket_of(ns) / BUCKETS_PER_ROW] += hist->buckets[i];
	}
	column->max_ns[series] = MAX(column->max_ns[series], hist->max_ns);
}

void heat_add(struct heat *heat, const struct interval *interval)
{
	struct heat_column *column;

	if (!interval->cpu_count && interval->snapshot.start_ns == interval->snapshot.end_ns)
		return;
	column = next_column(heat, interval->snapshot.start_ns);
	column->end_ns = interval->snapshot.end_ns;
	for (size_t cpu = 0; cpu < interval->cpu_count; cpu++)
		for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
			add_hist(column, series, LATMON_HIST(&interval->cpus[cpu], series));
	for (size_t i = 0; i < interval->row_count && interval->by_rows; i++)
		for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
			if (series_has_rows(series))
				add_row_hist(column, series,
					     LATMON_HIST(&interval->rows[i], series));
}

static json_int_t row_low_ns(unsigned int row)
{
	return LATMON_BUCKET_LOW(row * BUCKETS_PER_ROW);
}

static json_t *series_object(const struct heat_column *column, unsigned int series)
{
	json_t *cells = json_array();

	for (unsigned int row = 0; row < HEAT_ROWS; row++)
		if (column->counts[series][row])
			json_append(cells, json_pack("[III]", row_low_ns(row), row_low_ns(row + 1),
						     (json_int_t)column->counts[series][row]));
	return json_pack("{so sI}", "cells", cells, "max_ns", (json_int_t)column->max_ns[series]);
}

json_t *json_of_heat(const struct heat *heat, uint64_t start_ns)
{
	json_t *columns = json_array();

	for (unsigned int i = 0; i < heat->count; i++) {
		const struct heat_column *column = &heat->columns[i];
		/* Signed, as a damaged file may go back in time. */
		const json_int_t from_ns = (json_int_t)(column->start_ns - start_ns);
		const json_int_t to_ns = (json_int_t)(column->end_ns - start_ns);
		json_t *all = json_array();

		for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
			json_append(all, series_object(column, series));
		json_append(columns, json_pack("{sI sI so}", "from_ns", from_ns, "to_ns", to_ns,
					       "series", all));
	}
	return columns;
}
