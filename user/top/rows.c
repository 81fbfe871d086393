// SPDX-License-Identifier: GPL-2.0
#include "lib/array.h"
#include "top/rows.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct order {
	const struct column *columns;
	int column;
	int sign;
};

struct row *rows_add(struct rows *rows, uint64_t key)
{
	struct row *row = &rows->spare;

	if (array_make_room(rows->items, rows->count, rows->capacity))
		row = &rows->items[rows->count++];
	else
		rows->incomplete = true;
	*row = (struct row){ .key = key };
	for (int column = 0; column < MAX_COLUMNS; column++)
		row->values[column] = NO_VALUE;
	return row;
}

void rows_free(struct rows *rows)
{
	free(rows->items);
	*rows = (struct rows){};
}

void row_set_text(struct row *row, int text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(row->texts[text], ROW_TEXT_SIZE, format, args);
	va_end(args);
}

void row_set_time(struct row *row, int column, uint64_t ns, uint64_t threshold_ns)
{
	row->values[column] = ns;
	row->roles[column] = ns >= threshold_ns ? ROLE_LATE : ROLE_TEXT;
}

static bool row_matches(const struct row *row, const char *needle)
{
	for (int text = 0; text < ROW_TEXTS; text++)
		if (strcasestr(row->texts[text], needle))
			return true;
	return false;
}

void rows_filter(struct rows *rows, const char *needle)
{
	size_t kept = 0;

	if (!*needle)
		return;
	for (size_t i = 0; i < rows->count; i++)
		if (row_matches(&rows->items[i], needle))
			rows->items[kept++] = rows->items[i];
	rows->count = kept;
}

bool column_descends(const struct column *column)
{
	return column->format != FORMAT_TEXT && column->format != FORMAT_NUMBER &&
	       column->format != FORMAT_AGO;
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct order *order = context;
	const struct column *column = &order->columns[order->column];
	const struct row *a = left, *b = right;
	int result;

	if (column->format == FORMAT_TEXT)
		result = strverscmp(a->texts[column->text], b->texts[column->text]);
	else /* NO_VALUE wraps round to below every value. */
		result = compare(a->values[order->column] + 1, b->values[order->column] + 1);
	return result ? result * order->sign : compare(a->key, b->key);
}

void rows_sort(struct rows *rows, const struct column *columns, int column, bool reversed)
{
	struct order order = { columns, column,
			       column_descends(&columns[column]) != reversed ? -1 : 1 };

	if (rows->count)
		qsort_r(rows->items, rows->count, sizeof(*rows->items), compare_rows, &order);
}
