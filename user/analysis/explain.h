/* SPDX-License-Identifier: GPL-2.0 */
/* One outlier in words, the same for a pipe and for the screen. */
#ifndef LATMON_ANALYSIS_EXPLAIN_H
#define LATMON_ANALYSIS_EXPLAIN_H

#include "lib/names.h"
#include "lib/record.h"

enum line_role {
	LINE_HEADLINE, /* audio-io 139 (FIFO 50) ran 40.10 ms late on CPU 0, woken by mixer 138 */
	LINE_CAUSE, /*   30.03 ms  75%  task  backup 140 (FIFO 80, /system.slice/backup.service) */
	LINE_FRAME, /* one function of the stack of the line above */
	LINE_REMEDY,
};

/* @text is sanitized and indented, has no newline, and lasts only for the call. */
typedef void (*line_handler)(void *context, enum line_role role, const char *text);

/* Explains a wait, a tick, a loss or a new period. Other records give no lines. */
void explain_record(const struct latmon_record *record, const struct names *names,
		    line_handler handler, void *context);

/* A cause without its time: "task backup 140 (FIFO 80)", "irq eth0", "idle". */
char *explain_cause(char *buffer, size_t size, const struct latmon_cause *cause,
		    const struct names *names);

#endif
