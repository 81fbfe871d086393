/* SPDX-License-Identifier: GPL-2.0 */
/* Command lines: one table drives both the parsing and --help. */
#ifndef LATMON_OPTIONS_PARSER_H
#define LATMON_OPTIONS_PARSER_H

#include "options/messages.h"
#include "options/values.h"

struct option_spec {
	const char *name;     /* the long name; NULL ends a table */
	char letter;	      /* or 0 */
	const char *argument; /* its name in the help; NULL for a flag */
	const char *help;     /* a newline continues it */
	/* Gets its group's target. An error is shown after the option's name. */
	int (*parse)(void *target, const char *argument, struct error *error);
};

struct option_group {
	const struct option_spec *specs; /* NULL ends a list of groups */
	void *target;
};

struct usage {
	const char *program;  /* "latmon hist" */
	const char *synopsis; /* "[OPTION]... [-- COMMAND...]" */
	const char *description;
	const char *examples; /* or NULL */
	const struct option_group *groups;
	const char **operands; /* gets the words that are not options, instead of a COMMAND */
	size_t operand_count;  /* at most this many */
};

/*
 * Parses @argv after its first word, and adds -h/--help and -V/--version. Exits after those, and
 * with a message after a mistake. Returns the words after "--", or NULL if there are none.
 */
char **parse_command_line(const struct usage *usage, int argc, char **argv);

/* The same for a program that runs no COMMAND, and so fails if there is one. */
int parse_options_only(const struct usage *usage, int argc, char **argv, struct error *error);

#endif
