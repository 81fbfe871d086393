/* SPDX-License-Identifier: GPL-2.0 */
/* One reading of a capture that feeds any number of views. */
#ifndef LATMON_VIEWS_PASS_H
#define LATMON_VIEWS_PASS_H

#include "lib/capture/reader.h"
#include "views/view.h"

#define PASS_MAX_VIEWS 16

struct pass_view {
	const struct view *view;
	struct view_env env;
	void *state;
};

/* Start with { .capture = capture }, and do not move it afterwards. */
struct pass {
	struct capture *capture;			      /* not owned */
	void (*progress)(void *context, uint64_t bytes_read); /* or NULL */
	void *progress_context;
	struct stats stats;
	uint64_t worst_ns; /* the longest delay, unfinished wait or tick lateness */
	struct pass_view views[PASS_MAX_VIEWS];
	size_t count;
	struct error *error; /* private */
};

/* Fails if the capture lacks a stream that @view needs, naming the option that records it. */
int pass_check(const struct pass *pass, const struct view *view, struct error *error);

/* Checks, and appends to @pass->views. Of @output, only format, out and row_limit are used. */
int pass_add(struct pass *pass, const struct view *view, const struct view_env *output,
	     struct error *error);

int pass_run(struct pass *pass, struct error *error);

/* After the run, writes a view in its format. */
int pass_write(struct pass_view *view, struct error *error);

void pass_clear(struct pass *pass);

#endif
