// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "analysis/row_table.h"
#include "lib/array.h"
#include "lib/hash.h"

struct row_entry {
	struct stats_row row; /* first, so that a row is its entry */
	UT_hash_handle hh;
};

uint64_t stats_row_worst(const struct stats_row *row)
{
	uint64_t worst = 0;

	for (unsigned int series = 0; series < LATMON_ROW_SERIES; series++)
		worst = MAX(worst, row->hist[series].totals.max_ns);
	return worst;
}

uint64_t stats_row_count(const struct stats_row *row)
{
	return row->hist[LATMON_SERIES_WAKEUP].totals.count +
	       row->hist[LATMON_SERIES_PREEMPTED].totals.count;
}

size_t row_table_length(const struct row_table *table)
{
	return table->count + !!stats_row_count(&table->other);
}

const struct stats_row *row_table_at(const struct row_table *table, size_t index)
{
	return index < table->count ? table->rows[index] : &table->other;
}

static void row_add(struct stats_row *row, const struct stats_row *more)
{
	for (unsigned int series = 0; series < LATMON_ROW_SERIES; series++)
		row_hist_add(&row->hist[series], &more->hist[series]);
}

static struct stats_row *table_get(struct row_table *table, uint64_t key)
{
	struct row_entry *entry;

	if (!key)
		return &table->other;
	HASH_FIND(hh, table->index, &key, sizeof(key), entry);
	if (entry)
		return &entry->row;
	if (!array_make_room(table->rows, table->count, table->capacity))
		return NULL;
	entry = calloc(1, sizeof(*entry));
	if (!entry)
		return NULL;
	entry->row.key = key;
	HASH_ADD(hh, table->index, row.key, sizeof(key), entry);
	if (!hash_was_added(entry)) {
		free(entry);
		return NULL;
	}
	table->rows[table->count++] = &entry->row;
	return &entry->row;
}

int row_table_add(struct row_table *table, const struct stats_row *more)
{
	struct stats_row *row = table_get(table, more->key);

	if (!row)
		return -ENOMEM;
	if (more->key)
		row->task = more->task;
	row_add(row, more);
	return 0;
}

int row_table_merge(struct row_table *table, const struct row_table *later)
{
	int err = row_table_add(table, &later->other);

	for (size_t i = 0; i < later->count && !err; i++)
		err = row_table_add(table, later->rows[i]);
	return err;
}

static int compare_rows(const void *left, const void *right)
{
	const struct stats_row *a = *(struct stats_row *const *)left;
	const struct stats_row *b = *(struct stats_row *const *)right;
	uint64_t worst_a = stats_row_worst(a), worst_b = stats_row_worst(b);

	if (worst_a != worst_b)
		return worst_a > worst_b ? -1 : 1;
	return (a->key > b->key) - (a->key < b->key);
}

void row_table_keep_worst(struct row_table *table, size_t limit)
{
	if (table->count)
		qsort(table->rows, table->count, sizeof(*table->rows), compare_rows);
	while (table->count > limit) {
		struct row_entry *entry = (struct row_entry *)table->rows[--table->count];

		row_add(&table->other, &entry->row);
		HASH_DEL(table->index, entry);
		free(entry);
	}
}

void row_table_free(struct row_table *table)
{
	hash_free_all(table->index);
	free(table->rows);
}
