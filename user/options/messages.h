/* SPDX-License-Identifier: GPL-2.0 */
/* What both programs say on standard error, and how they exit. */
#ifndef LATMON_OPTIONS_MESSAGES_H
#define LATMON_OPTIONS_MESSAGES_H

#include <stdio.h>

#include "base/error.h"

enum exit_status {
	STATUS_DONE = 0,
	STATUS_ERROR = 1,
	STATUS_LIMIT_PASSED = 2,
	STATUS_COMMAND_FAILED = 3,
};

/* Prints "PROGRAM: message" on standard error. */
void print_notice(const char *format, ...) __printf(1, 2);

/* Prints the error likewise and returns STATUS_ERROR. */
int print_failure(const struct error *error);

void print_version(void);

/* Flushes @out, or standard output, and fails if any write to it has. */
int flush_stream(FILE *out, struct error *error);
#define flush_output(error) flush_stream(stdout, error)

/* Exits with STATUS_DONE, unless standard output could not be written. */
_Noreturn void exit_after_output(void);

#endif
