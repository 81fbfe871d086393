/* SPDX-License-Identifier: GPL-2.0 */
/* Frames on a terminal or on standard output, from a live monitor or from a file. */
#ifndef LATMON_TOP_SCREEN_H
#define LATMON_TOP_SCREEN_H

#include "options/live.h"
#include "top/ui.h"

struct screen {
	struct ui ui;
	struct canvas canvas;
	uint64_t batch_width;
	bool stale;	     /* the terminal does not show the latest */
	struct pollfd *keys; /* in the loop that screen_open() was given */
};

/* Takes over the terminal, until terminal_close(). */
int screen_open(struct screen *screen, struct loop *loop, struct error *error);
void screen_show(struct screen *screen);
/* After the loop has woken: follows a resize, and acts on the keys that are waiting. */
void screen_read_keys(struct screen *screen);

/* One frame as text. */
int screen_print(struct screen *screen, struct error *error);

/* measure.c and browse.c. Each returns the exit status. @frame_limit is 0 for none. */
enum exit_status measure_run(struct screen *target, struct live *source, uint64_t frame_limit);
enum exit_status browse_run(struct screen *screen, const char *path);

#endif
