/* SPDX-License-Identifier: GPL-2.0 */
/* A view is one kind of screen: a drawing, a list, or a drawing above a list. */
#ifndef LATMON_TOP_VIEWS_VIEW_H
#define LATMON_TOP_VIEWS_VIEW_H

#include <stdlib.h>

#include "record/labels.h"
#include "top/table.h"

#define FILTER_SIZE 64
#define TAB_KEYS    "1234567890!@#$%^&*()"
#define MAX_TABS    (sizeof(TAB_KEYS) - 1)

/* A view, and where the user is in it. */
struct page {
	const struct view *view;
	unsigned int series; /* an enum latmon_series */
	int sort;
	bool reversed;
	char filter[FILTER_SIZE];
	int scroll;
	int cursor;
	bool following; /* the cursor stays with the row that has @cursor_key */
	uint64_t cursor_key;

	struct subject subject;	  /* for worst_view */
	char name[ROW_TEXT_SIZE]; /* of @subject */
	struct outlier *outlier;  /* for explanation_view; a reference */
};

/* What a view draws from. */
struct scene {
	const struct model *model;
	const struct window *window;
	const struct page *page;
	struct scale scale;
};

struct view {
	const char *title;   /* of a tab, and its name in --view */
	const char *about;   /* for the help */
	const char *heading; /* follows the series' title, if any; NULL if it draws its own */
	uint32_t needs;	     /* LATMON_CONFIG_* flags that --view sets; else the tab is hidden */
	bool live;	     /* it changes with every snapshot, not only with every frame */
	bool document;	     /* it is drawn whole, from the top, and then scrolled */
	bool fills_screen;   /* its list is only a sample, even in batch mode */

	/* Which series it can show, one at a time. NULL for a view without series. */
	bool (*has_series)(unsigned int series);

	/* Each may be NULL. The first leaves in @area the room that it did not use. */
	void (*draw)(const struct scene *scene, struct area *area);
	void (*list)(const struct scene *scene, struct table *table);

	const struct column *columns;
	const char *sort;  /* the title of the column to sort by at first; NULL for the leftmost */
	const char *empty; /* said when there are no rows */
};

/* In the order of TAB_KEYS. */
extern const struct view *const tabs[];
extern const int tab_count;

extern const struct view summary_view, worst_view, explanation_view, help_view;

/* histograms.c: one series as columns of a row, or all of them as panels. */
/* clang-format off */
#define SERIES_COLUMNS \
	{ "COUNT", COLUMN_COUNT, 7, 3 }, \
	{ "P50", COLUMN_TIME, 9, 6 }, \
	{ "P99", COLUMN_TIME, 9, 2 }, \
	{ "P99.9", COLUMN_TIME, 9, 7 }, \
	{ "MAX", COLUMN_TIME, 9, 1 }
/* clang-format on */

bool any_series(unsigned int series);
/* Adds those cells, and the row's histogram. */
void row_add_series(struct row *row, const struct scene *scene, struct hist_view hist,
		    bool real_time);

typedef void (*panel_drawer)(const struct scene *scene, struct area area);

/* One for each series that is measured, and with stalls one more, for their reasons. */
int panel_count(const struct scene *scene);
/* Fills @area with them, up to @most_across side by side. @extra draws that last one. */
void draw_panels(const struct scene *scene, struct area area, int most_across, panel_drawer extra);

/* reasons.c: stalled time by reason, as columns of a row or as a panel. */
/* clang-format off */
#define STALL_COLUMNS \
	{ "STALLED", COLUMN_TIME, 9, 4 }, \
	{ "REASON", COLUMN_TEXT, 7, 4 }
/* clang-format on */

void row_add_stalls(struct row *row, const uint64_t stall_ns[LATMON_REASONS]);
/* Writes the largest reason at the right of a heading's @rule. */
void put_main_reason(struct area *rule, const uint64_t stall_ns[LATMON_REASONS]);
void draw_reasons(const struct scene *scene, struct area area);

/* cpus.c and culprits.c: their parts of the summary. */
void draw_cpus_preview(const struct scene *scene, struct area area);
void draw_culprits_preview(const struct scene *scene, struct area area);

/* events.c: the parts of an outlier that several views show. */
extern const struct column event_columns[];

void list_recent(const struct scene *scene, struct table *table);
enum role cause_role(unsigned int type);
/* "task backup 140 (FIFO 80)" */
struct label cause_label(const struct scene *scene, const struct latmon_cause *cause,
			 bool at_least);
/* The largest cause with its share, or what a late tick interrupted. */
struct label reason_label(const struct scene *scene, const struct latmon_record *record);
/* One bar, divided among the causes. */
void draw_causes(struct area line, const struct latmon_record *record);

#endif
