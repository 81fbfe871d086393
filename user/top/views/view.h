/* SPDX-License-Identifier: GPL-2.0 */
/* A view is one kind of screen: a drawing, a list, or a drawing above a list. */
#ifndef LATMON_TOP_VIEWS_VIEW_H
#define LATMON_TOP_VIEWS_VIEW_H

#include <limits.h>
#include <stdlib.h>

#include "record/labels.h"
#include "reports/events/explain.h"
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
	enum subject_type group; /* for a view that is grouped */
	size_t row_count;	 /* of the list, by the time of draw() */
};

struct view {
	const char *title;   /* of a tab, and its name in --view */
	const char *about;   /* for the help */
	const char *heading; /* follows the series' title, if any; NULL if it draws its own */
	uint32_t needs;	     /* LATMON_CONFIG_* flags that --view sets; else the tab is hidden */
	bool live;	     /* it changes with every snapshot, not only with every frame */
	bool document;	     /* it is drawn whole, from the top, and then scrolled */
	bool fills_screen;   /* its list is only a sample, even in batch mode */
	bool grouped;	     /* its rows are tasks, processes or cgroups, as the user chooses */
	bool ranked;	     /* each row has an outlier, and at first they are sorted by those */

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

/* Fills @area with as many as fit of the series that tasks have samples in. */
void draw_panels_preview(const struct scene *scene, struct area area);

/* reasons.c: stalled time by reason, as columns of a row or as a panel. */
/* clang-format off */
#define STALL_COLUMNS(drop) \
	{ "STALLED", COLUMN_TIME, 9, drop }, \
	{ "REASON", COLUMN_TEXT, 7, drop }
/* clang-format on */

void row_add_stalls(struct row *row, const uint64_t stall_ns[LATMON_REASONS]);
/* Writes the largest reason at the right of a heading's @rule. */
void put_main_reason(struct area *rule, const uint64_t stall_ns[LATMON_REASONS]);
void draw_reasons(const struct scene *scene, struct area area);

/* headline.c, late.c and culprits.c: their parts of the summary. */
void draw_verdict(const struct scene *scene, struct area *area);
extern const struct column late_columns[];
void list_late(const struct scene *scene, struct table *table);
void draw_culprits_preview(const struct scene *scene, struct area area);

/* tasks.c: "thread", "process" or "cgroup", and the name of the one that @task is in. */
const char *group_word(enum subject_type group);
struct label group_label(const struct scene *scene, enum subject_type group,
			 const struct latmon_task *task);

/* lines.c: what explain_record() says of an outlier, to be laid out in another order. */
#define OWN_STACK UINT_MAX /* as the cause of a frame: it belongs to the outlier itself */

struct explained_line {
	enum line_role role;
	unsigned int cause; /* of a LINE_CAUSE or a LINE_FRAME, by index */
	char *text;
};

struct explained {
	struct explained_line *lines;
	size_t count;
};

struct explained explained_new(const struct scene *scene, const struct latmon_record *record);
/* The first such line without its indent, or "". Only a cause and a frame go by @cause. */
const char *explained_find(const struct explained *explained, enum line_role role,
			   unsigned int cause);
/* Where the words of a LINE_CAUSE begin, after its time and its share. */
const char *words_of_cause(const char *text);
void explained_free(struct explained *explained);

/* chain.c: the causes of a stall or a cycle, each under the task whose time it was. */
void draw_chain(struct area *area, const struct latmon_record *record,
		const struct explained *explained);

/* events.c: the parts of an outlier that several views show. */
/* "3.0s ago", or in a file "3.0s before the end". */
struct printed_text when_label(const struct scene *scene, uint64_t time_ns);
const char *kind_label(const struct latmon_record *record);
/* @task may be NULL. The second adds the main cause of @row->outlier. */
void row_add_priority(struct row *row, const struct latmon_task *task);
void row_add_reason(struct row *row, const struct scene *scene);
/* The largest cause, with the tasks of one name as one. @record has causes. */
struct latmon_cause main_cause(const struct latmon_record *record);
enum role cause_role(unsigned int type);
/* "task backup 140 (FIFO 80)" */
struct label cause_label(const struct scene *scene, const struct latmon_cause *cause,
			 bool at_least);
/* The largest cause with its share, or what a late tick interrupted. */
struct label reason_label(const struct scene *scene, const struct latmon_record *record);
/* One bar, divided among the causes. */
void draw_causes(struct area line, const struct latmon_record *record);

#endif
