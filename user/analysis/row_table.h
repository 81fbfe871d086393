/* SPDX-License-Identifier: GPL-2.0 */
/* The waits of each task or each cgroup, added up. */
#ifndef LATMON_ANALYSIS_ROW_TABLE_H
#define LATMON_ANALYSIS_ROW_TABLE_H

#include "analysis/hist.h"

/* A task or a cgroup. */
struct stats_row {
	uint64_t key;		 /* the task_key or the cgroup id; 0 in an other row */
	struct latmon_task task; /* at its latest wait; for a cgroup only cgroup_id is set */
	struct row_hist hist[LATMON_ROW_SERIES];
};

/* All zeros is empty. */
struct row_table {
	struct stats_row **rows; /* worst delay first; valid until the table changes */
	size_t count;
	struct stats_row other;	 /* the waits that have no row of their own */
	struct row_entry *index; /* private, like @capacity */
	size_t capacity;
};

/* Over both kinds of wait: the longest delay, and the number of waits. */
uint64_t stats_row_worst(const struct stats_row *row);
uint64_t stats_row_count(const struct stats_row *row);

/* A table's rows, followed by its other row unless that is empty. */
size_t row_table_length(const struct row_table *table);
const struct stats_row *row_table_at(const struct row_table *table, size_t index);

/* Each returns 0 or -ENOMEM, and leaves the rows out of order. */
int row_table_add(struct row_table *table, const struct stats_row *more);
int row_table_merge(struct row_table *table, const struct row_table *later);

/* Puts the rows in order, and folds those past @limit into the other row. */
void row_table_keep_worst(struct row_table *table, size_t limit);

void row_table_free(struct row_table *table);

#endif
