/* SPDX-License-Identifier: GPL-2.0 */
/* Command lines, where one table drives both the parsing and --help, and their values. */
#ifndef LATMON_OPTIONS_PARSER_H
#define LATMON_OPTIONS_PARSER_H

#include "options/messages.h"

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

/* A group of one option, given by the members of its spec. It lasts to the end of the block. */
#define OPTION(target, ...)                                                 \
	{                                                                   \
		(const struct option_spec[]){ { __VA_ARGS__ }, {} }, target \
	}

struct usage {
	const char *program;  /* "latmon hist" */
	const char *synopsis; /* "[OPTION]... [-- COMMAND...]" */
	const char *description;
	const char *examples; /* or NULL */
	const struct option_group *groups;
	const char **operands; /* gets the words that are not options, instead of a COMMAND */
	size_t operand_count;  /* at most this many */
	bool keeps_command;    /* with operands: the words after "--" are still a COMMAND */
};

/*
 * Parses @argv after its first word, and adds -h/--help and -V/--version. Exits after those, and
 * with a message after a mistake. Returns the words after "--", or NULL if there are none.
 */
char **parse_command_line(const struct usage *usage, int argc, char **argv);

/* Whether the command line that was parsed last has the option with this long name. */
bool option_given(const char *name);

/* Like parse_command_line(), for a program that runs no COMMAND, and so fails if there is one. */
int parse_options_only(const struct usage *usage, int argc, char **argv, struct error *error);

/* The bytes in "512K", "1 GiB" and so on; 0 if it is no size. */
uint64_t size_from_text(const char *text);

/* Parses a whole decimal number from @min to @max. */
int parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number,
		 struct error *error);

/* Calls @parse for each item of a list that is separated by commas or spaces. */
int parse_list(const char *text, int (*parse)(void *, const char *, struct error *), void *target,
	       struct error *error);

/* Finds @text among the names of 0 to @count - 1. An error lists them. */
int parse_choice(const char *text, const char *(*name)(unsigned int), unsigned int count,
		 unsigned int *choice, struct error *error);

#define NO_FD UINT64_MAX

/* Sets the uint64_t that @target points to, which starts as NO_FD, to a descriptor's number. */
int parse_fd(void *target, const char *argument, struct error *error);

/* Sets the const char * that @target points to. */
int parse_text(void *target, const char *argument, struct error *error);
int parse_time(void *target, const char *argument, struct error *error); /* a uint64_t */

/* Sets the bool that @target points to. */
int parse_flag(void *target, const char *argument, struct error *error);

#endif
