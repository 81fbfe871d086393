/* SPDX-License-Identifier: GPL-2.0 */
/* Latency over time, in a fixed number of columns however long the run. */
#ifndef LATMON_REPORTS_PAGE_HEAT_H
#define LATMON_REPORTS_PAGE_HEAT_H

#include "format/json.h"
#include "record/record.h"

#define HEAT_COLUMNS 240
#define HEAT_ROWS    32 /* a power of two each */

struct heat_column {
	uint64_t start_ns, end_ns;
	uint64_t counts[LATMON_ALL_SERIES][HEAT_ROWS];
};

/* All zeros is empty. When it is full, neighbours merge. */
struct heat {
	struct heat_column columns[HEAT_COLUMNS];
	unsigned int count;
	unsigned int merges; /* a column holds 2^merges intervals */
	uint64_t intervals;
};

void heat_add(struct heat *heat, const struct interval *interval);

/* Its columns, with times that count from @start_ns. */
json_t *json_of_heat(const struct heat *heat, uint64_t start_ns);

/* The same for outliers, whose records place them more finely than intervals do. Starts as zeros. */
struct outlier_heat {
	uint64_t counts[HEAT_COLUMNS][LATMON_MAX_KINDS][HEAT_ROWS];
	unsigned int merges; /* a column is 2^merges ms wide */
};

/* @at_ns counts from the start of the run, and the second takes only times that were added. */
void outlier_heat_add(struct outlier_heat *heat, uint64_t at_ns, enum latmon_kind kind,
		      uint64_t delay_ns);
uint64_t outlier_heat_column(const struct outlier_heat *heat, uint64_t at_ns);

/* Widens the columns until they reach @at_ns. */
void outlier_heat_extend(struct outlier_heat *heat, uint64_t at_ns);

json_t *json_of_outlier_heat(const struct outlier_heat *heat);

#endif
