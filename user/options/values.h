/* SPDX-License-Identifier: GPL-2.0 */
/* The values of options: numbers, sizes, lists and the like. */
#ifndef LATMON_OPTIONS_VALUES_H
#define LATMON_OPTIONS_VALUES_H

#include "lib/error.h"

/* The bytes in "512K", "1 GiB" and so on; 0 if it is no size. */
uint64_t size_from_text(const char *text);

/* Parses a whole decimal number from @min to @max. */
int parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number,
		 struct error *error);

/* Calls @parse for each item of a list that is separated by commas or spaces. */
int parse_list(const char *text, int (*parse)(void *, const char *, struct error *), void *target,
	       struct error *error);

#define NO_FD UINT64_MAX

/* Sets the uint64_t that @target points to, which starts as NO_FD, to a descriptor's number. */
int parse_fd(void *target, const char *argument, struct error *error);

/* Sets the const char * that @target points to. */
int parse_text(void *target, const char *argument, struct error *error);
int parse_time(void *target, const char *argument, struct error *error); /* a uint64_t */

/* Sets the bool that @target points to. */
int parse_flag(void *target, const char *argument, struct error *error);

#endif
