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
	uint64_t max_ns[LATMON_ALL_SERIES];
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

#endif
