// SPDX-License-Identifier: GPL-2.0
#include "base/duration.h"
#include "record/hist.h"
#include "reports/page/heat.h"

#define BUCKETS_PER_ROW (LATMON_BUCKETS / HEAT_ROWS)

static struct heat_column merged(struct heat_column column, const struct heat_column *later)
{
	column.end_ns = later->end_ns;
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		for (unsigned int row = 0; row < HEAT_ROWS; row++)
			column.counts[series][row] += later->counts[series][row];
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
	for (unsigned int i = 0; i < LATMON_BUCKETS; i++)
		column->counts[series][i / BUCKETS_PER_ROW] += hist->buckets[i];
}

static void add_row_hist(struct heat_column *column, unsigned int series,
			 const struct latmon_row_hist *hist)
{
	for (unsigned int i = 0; i < LATMON_ROW_BUCKETS; i++) {
		const uint64_t ns = MAX(LATMON_ROW_BUCKET_LOW(i), hist->min_ns);

		column->counts[series][bucket_of(ns) / BUCKETS_PER_ROW] += hist->buckets[i];
	}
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

/* Appends [kind, from_ns, to_ns, low_ns, high_ns, count] for each row that has any. */
static void append_cells(json_t *cells, enum latmon_kind kind, json_int_t from_ns, json_int_t to_ns,
			 const uint64_t *counts)
{
	for (unsigned int row = 0; row < HEAT_ROWS; row++)
		if (counts[row])
			json_append(cells, json_pack("[sIIIII]", kind_name(kind), from_ns, to_ns,
						     row_low_ns(row), row_low_ns(row + 1),
						     (json_int_t)counts[row]));
}

json_t *json_of_heat(const struct heat *heat, uint64_t start_ns)
{
	json_t *cells = json_array();

	for (unsigned int i = 0; i < heat->count; i++) {
		const struct heat_column *column = &heat->columns[i];

		/* Signed, as a damaged file may go back in time. */
		for (enum latmon_kind kind = 0; kind < LATMON_ALL_KINDS; kind++)
			append_cells(cells, kind, (json_int_t)(column->start_ns - start_ns),
				     (json_int_t)(column->end_ns - start_ns),
				     column->counts[series_of_kind(kind)]);
	}
	return cells;
}

uint64_t outlier_heat_column(const struct outlier_heat *heat, uint64_t at_ns)
{
	return at_ns / NS_PER_MS >> heat->merges;
}

void outlier_heat_extend(struct outlier_heat *heat, uint64_t at_ns)
{
	for (; outlier_heat_column(heat, at_ns) >= HEAT_COLUMNS; heat->merges++) {
		for (unsigned int i = 1; i < HEAT_COLUMNS; i++) {
			for (enum latmon_kind kind = 0; kind < LATMON_MAX_KINDS; kind++)
				for (unsigned int row = 0; row < HEAT_ROWS; row++)
					heat->counts[i / 2][kind][row] +=
						heat->counts[i][kind][row];
			memset(heat->counts[i], 0, sizeof(heat->counts[i]));
		}
	}
}

void outlier_heat_add(struct outlier_heat *heat, uint64_t at_ns, enum latmon_kind kind,
		      uint64_t delay_ns)
{
	outlier_heat_extend(heat, at_ns);
	heat->counts[outlier_heat_column(heat, at_ns)][kind]
		    [bucket_of(delay_ns) / BUCKETS_PER_ROW]++;
}

json_t *json_of_outlier_heat(const struct outlier_heat *heat)
{
	const uint64_t column_ns = NS_PER_MS << heat->merges;
	json_t *cells = json_array();

	for (unsigned int i = 0; i < HEAT_COLUMNS; i++) {
		const uint64_t from_ns = i * column_ns, to_ns = from_ns + column_ns;

		for (enum latmon_kind kind = 0; kind < LATMON_MAX_KINDS; kind++)
			append_cells(cells, kind, (json_int_t)from_ns, (json_int_t)to_ns,
				     heat->counts[i][kind]);
	}
	return json_pack("{sI so}", "column_ns", (json_int_t)column_ns, "cells", cells);
}
