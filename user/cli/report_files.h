/* SPDX-License-Identifier: GPL-2.0 */
/* The files of the subcommands that read captures. */
#ifndef LATMON_CLI_REPORT_FILES_H
#define LATMON_CLI_REPORT_FILES_H

#include <stdio.h>
#include <sys/stat.h>

#include "format/format.h"
#include "options/narrow_options.h"
#include "source/reader.h"

struct input_file {
	const char *path;		   /* "-" for standard input */
	const struct narrowing *narrowing; /* NULL for all of it */
	int fd;
	struct stat status;
};

/* -o, for a group whose target is a const char *, which stays NULL for standard output. */
extern const struct option_spec output_options[];

/* Set the path and the narrowing first. */
int input_file_open(struct input_file *input, struct capture **capture, struct error *error);

/* Puts the file's name before the message, and returns @err. */
int input_file_blame(const struct input_file *input, int err, struct error *error);

/*
 * Settles --format, which is FORMAT_COUNT if not given, with --json and the name after -o. It stays
 * FORMAT_COUNT if none of them tells.
 */
int output_format_settle(enum format *format, bool json, const char *path, struct error *error);

/* Refuses to replace a capture, or @input unless that is NULL. A program has only one. */
int output_file_open(FILE **out, const char *path, const struct input_file *input,
		     struct error *error);

/* Puts the file in place, unless @err says that it is not whole. Returns @err or its own. */
int output_file_close(FILE *out, int err, struct error *error);

/* For capture_warnings(). */
void print_warning(void *context, const char *text);

#endif
