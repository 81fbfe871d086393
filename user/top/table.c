// SPDX-License-Identifier: GPL-2.0
#include "top/table.h"

#include <inttypes.h>

#include "base/alloc.h"

#define ROOMY_WIDTH	110
#define HISTOGRAM_WIDTH 48

struct row *table_add(struct table *table, uint64_t key)
{
	struct row *row = array_append(table->rows, table->count);

	row->key = key;
	for (int column = 0; column < MAX_COLUMNS; column++)
		row->values[column] = NO_VALUE;
	return row;
}

void row_add(struct row *row, enum role role, uint64_t value)
{
	row->roles[row->cell_count] = role;
	row->values[row->cell_count++] = value;
}

void row_add_alias(struct row *row, const char *text)
{
	snprintf(row->texts[row->text_count++], ROW_TEXT_SIZE, "%s", text);
}

void row_add_text(struct row *row, enum role role, const char *text)
{
	row_add(row, role, row->text_count);
	row_add_alias(row, text);
}

void row_add_time(struct row *row, uint64_t ns, uint64_t threshold_ns)
{
	row_add(row, ns >= threshold_ns ? ROLE_LATE : ROLE_TEXT, ns);
}

static const char *cell_text(const struct row *row, int column)
{
	return row->values[column] == NO_VALUE ? "" : row->texts[row->values[column]];
}

static bool row_matches(const struct row *row, const char *needle)
{
	for (int text = 0; text < ROW_TEXTS; text++)
		if (strcasestr(row->texts[text], needle))
			return true;
	return false;
}

void table_filter(struct table *table, const char *needle)
{
	size_t kept = 0;

	if (!*needle)
		return;
	for (size_t i = 0; i < table->count; i++)
		if (row_matches(&table->rows[i], needle))
			table->rows[kept++] = table->rows[i];
	table->count = kept;
}

/* Whether the largest value of the column that is sorted by comes first. */
static bool descends(const struct table *table)
{
	const enum column_type type = table->columns[table->sort].type;

	return (type != COLUMN_TEXT && type != COLUMN_NUMBER && type != COLUMN_AGO) !=
	       table->reversed;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct table *table = context;
	const struct row *a = left, *b = right;
	int result;

	if (table->sort == SORT_BY_RANK) {
		result = rank_compare(b->outlier->rank, a->outlier->rank);
		return (table->reversed ? -result : result) ?: three_way(a->key, b->key);
	}
	if (table->columns[table->sort].type == COLUMN_TEXT)
		result = strverscmp(cell_text(a, table->sort), cell_text(b, table->sort));
	else /* NO_VALUE wraps round to below every value. */
		result = three_way(a->values[table->sort] + 1, b->values[table->sort] + 1);
	return (descends(table) ? -result : result) ?: three_way(a->key, b->key);
}

void table_sort(struct table *table)
{
	if (table->count)
		qsort_r(table->rows, table->count, sizeof(*table->rows), compare_rows, table);
}

/* Before a column. Text is aligned left, so even a narrow screen must set it off from a number. */
static int gap(const struct table *table, int column, const struct canvas *canvas)
{
	enum column_type type = table->columns[column].type;

	if (!column)
		return 0;
	return type == COLUMN_TEXT || type == COLUMN_HISTOGRAM || canvas->width >= ROOMY_WIDTH ? 2 :
												 1;
}

static int spare_width(const struct table *table, const int *widths, struct area area)
{
	int spare = area.width;

	for (int i = 0; table->columns[i].title; i++)
		if (widths[i])
			spare -= gap(table, i, area.canvas) + widths[i];
	return spare;
}

static bool is_empty(const struct table *table, int column)
{
	for (size_t i = 0; i < table->count; i++)
		if (table->rows[i].values[column] != NO_VALUE)
			return false;
	return table->columns[column].type != COLUMN_HISTOGRAM;
}

/* The column that is sorted by outlasts all but the essential ones, and empty ones go first. */
static int drop_rank(const struct table *table, int column)
{
	int drop = table->columns[column].drop;

	if (!drop || column == table->sort)
		return !!drop;
	return 2 * (drop + (is_empty(table, column) ? MAX_COLUMNS : 0));
}

static void drop_column(const struct table *table, int *widths)
{
	int victim = -1;

	for (int i = 0; table->columns[i].title; i++)
		if (widths[i] && (victim < 0 || drop_rank(table, i) >= drop_rank(table, victim)))
			victim = i;
	widths[victim] = 0;
}

static int wanted_width(const struct table *table, int column)
{
	const enum column_type type = table->columns[column].type;
	size_t width = type == COLUMN_HISTOGRAM ? HISTOGRAM_WIDTH : 0;

	for (size_t i = 0; type == COLUMN_TEXT && i < table->count; i++)
		width = MAX(width, strlen(cell_text(&table->rows[i], column)));
	return width;
}

static void share_out(const struct table *table, int *widths, int spare)
{
	int wanted[MAX_COLUMNS], before;

	for (int i = 0; table->columns[i].title; i++)
		wanted[i] = widths[i] ? wanted_width(table, i) : 0;
	do {
		before = spare;
		for (int i = 0; spare && table->columns[i].title; i++) {
			if (widths[i] < wanted[i]) {
				widths[i]++;
				spare--;
			}
		}
	} while (spare != before);
}

static void draw_field(struct area field, const struct table *table, const struct row *row, int i)
{
	const enum column_type type = table->columns[i].type;
	const enum role role = row->roles[i];
	const uint64_t value = row->values[i];

	if (type == COLUMN_TEXT) {
		put(&field, role, cell_text(row, i));
	} else if (type == COLUMN_HISTOGRAM) {
		draw_histogram(field, table->scale, row->hist, row->threshold_ns);
	} else if (value == NO_VALUE) {
		put_right(&field, ROLE_FAINT, "-");
	} else if (type == COLUMN_NUMBER) {
		putf_right(&field, role, "%" PRIu64, value);
	} else if (type == COLUMN_COUNT) {
		put_right(&field, role, short_count(value).text);
	} else if (type == COLUMN_AGO) {
		put_right(&field, role, short_span(value).text);
	} else if (type == COLUMN_SHARE) {
		putf_right(&field, role, " %3" PRIu64 "%%", (value + 5) / 10);
		draw_share(field, role, value, 1000);
	} else {
		putf_right(&field, role, "%s%s",
			   type == COLUMN_ESTIMATE && row->estimated ? "~" : "",
			   duration_text(value).text);
	}
}

static void draw_title(struct area field, const struct table *table, int i)
{
	const struct column *column = &table->columns[i];
	enum role role = i == table->sort ? ROLE_KEY : ROLE_STRONG;
	const char *arrow = i != table->sort ? "" : descends(table) ? "▼" : "▲";

	if (column->type == COLUMN_HISTOGRAM) {
		draw_axis(field, table->scale, LATMON_NEVER);
	} else if (column->type == COLUMN_TEXT) {
		put(&field, role, column->title);
		put_whole(&field, role, arrow);
	} else {
		put_right(&field, role, column->title);
		put_right(&field, role, arrow);
	}
}

/* Without a row, the titles. */
static void draw_line(struct area line, const struct table *table, const int *widths,
		      const struct row *row, bool selected)
{
	struct area highlight = line;

	for (int i = 0; table->columns[i].title; i++) {
		if (!widths[i])
			continue;
		cut_left(&line, gap(table, i, line.canvas));
		/* In reverse video a histogram would hang upside down. */
		if (table->columns[i].type == COLUMN_HISTOGRAM)
			cut_right(&highlight, line.width + 1);
		if (row)
			draw_field(cut_left(&line, widths[i]), table, row, i);
		else
			draw_title(cut_left(&line, widths[i]), table, i);
	}
	if (selected)
		area_select(highlight);
}

void draw_table(struct area area, const struct table *table, size_t first, int cursor)
{
	int widths[MAX_COLUMNS]; /* 0 for a dropped column */

	for (int i = 0; table->columns[i].title; i++)
		widths[i] = table->columns[i].width;
	while (spare_width(table, widths, area) < 0)
		drop_column(table, widths);
	share_out(table, widths, spare_width(table, widths, area));
	draw_line(cut_top(&area, 1), table, widths, NULL, false);
	for (size_t i = first; i < table->count && area.height; i++)
		draw_line(cut_top(&area, 1), table, widths, &table->rows[i], (int)i == cursor);
}
