/* SPDX-License-Identifier: GPL-2.0 */
/* Rows of values, which are filtered, sorted, and then drawn in whatever width there is. */
#ifndef LATMON_TOP_TABLE_H
#define LATMON_TOP_TABLE_H

#include "top/chart.h"
#include "top/model.h"

#define MAX_COLUMNS   14
#define ROW_TEXTS     4
#define ROW_TEXT_SIZE 128
#define NO_VALUE      UINT64_MAX
#define SORT_BY_RANK  (-1) /* of their outliers */

enum column_type {
	COLUMN_TEXT,
	COLUMN_NUMBER,
	COLUMN_COUNT,
	COLUMN_TIME,
	COLUMN_ESTIMATE, /* a time, marked if the row says that it is estimated */
	COLUMN_AGO,
	COLUMN_SHARE,	  /* in thousandths, with a bar */
	COLUMN_HISTOGRAM, /* cannot be sorted by */
};

struct column {
	const char *title; /* NULL ends a list of columns */
	enum column_type type;
	int width; /* text and histograms grow beyond it when there is room */
	int drop;  /* when room is short, the highest goes first */
};

/* Its cells are added from the left, in the order of the columns. The rest stay empty. */
struct row {
	uint64_t key;		      /* the same from frame to frame */
	struct subject subject;	      /* Enter lists its worst outliers, */
	struct outlier *outlier;      /* or else explains this */
	uint64_t values[MAX_COLUMNS]; /* for COLUMN_TEXT, an index in @texts */
	uint8_t roles[MAX_COLUMNS];
	char texts[ROW_TEXTS][ROW_TEXT_SIZE]; /* the first is the row's name */
	uint8_t cell_count, text_count;
	struct hist_view hist;
	uint64_t threshold_ns;
	bool estimated;
};

/* Rows point into the model, so they last only until it changes. */
struct table {
	const struct column *columns;
	struct row *rows; /* to free() */
	size_t count;
	struct scale scale; /* for a histogram column */
	int sort;	    /* the column that the rows are in order of, or SORT_BY_RANK */
	bool reversed;
};

struct row *table_add(struct table *table, uint64_t key);
void row_add(struct row *row, enum role role, uint64_t value);
void row_add_text(struct row *row, enum role role, const char *text);
/* Marks it as late from @threshold_ns on. */
void row_add_time(struct row *row, uint64_t ns, uint64_t threshold_ns);
/* A text that takes no column, for the filter to find. */
void row_add_alias(struct row *row, const char *text);

/* Keeps the rows that have @needle in a text, whatever its case. */
void table_filter(struct table *table, const char *needle);
void table_sort(struct table *table);
/* The titles, then the rows from @first on. @cursor may be -1. No number is ever cut. */
void draw_table(struct area area, const struct table *table, size_t first, int cursor);

#endif
