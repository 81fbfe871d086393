/* SPDX-License-Identifier: GPL-2.0 */
/* A line on standard error that shows long work going on. Only on a terminal. */
#ifndef LATMON_CLI_PROGRESS_H
#define LATMON_CLI_PROGRESS_H

#include "lib/base.h"

struct progress {
	const char *activity;
	uint64_t total;
	uint64_t due_ns;
	int width; /* of what is on the screen */
};

/* @activity is like "reading". @total is in bytes or any other unit; 0 if it is unknown. */
void progress_begin(struct progress *progress, const char *activity, uint64_t total);

/* Reads the clock, and draws a few times a second. Without a total, @done is shown as bytes. */
void progress_update(struct progress *progress, uint64_t done);

/* Erases the line. */
void progress_end(struct progress *progress);

#endif
