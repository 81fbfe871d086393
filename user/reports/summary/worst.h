/* SPDX-License-Identifier: GPL-2.0 */
/* The longest few of any number of outliers, for each type of record. */
#ifndef LATMON_REPORTS_SUMMARY_WORST_H
#define LATMON_REPORTS_SUMMARY_WORST_H

#include "reports/view.h"

#define WORST_KEPT 100

enum outlier_type {
	OUTLIER_CYCLE,
	OUTLIER_WAIT,
	OUTLIER_STALL,
	OUTLIER_INTERRUPTION,
	OUTLIER_TICK,
	OUTLIER_TYPES,
};

/* All zeros is empty. The functions take an array of them, by enum outlier_type. */
struct worst {
	struct latmon_record *records[WORST_KEPT + 1]; /* longest first, then NULL */
	uint64_t seen;
};

/* Its record's type, such as "wait". */
const char *outlier_type_name(enum outlier_type type);

/* Ignores a record that is no outlier. */
void worst_add(struct worst *all, const struct latmon_record *record);

/* Adds the outliers that had not ended by the last interval. */
void worst_finish(struct worst *all, const struct view_env *env);

void worst_clear(struct worst *all);

#endif
