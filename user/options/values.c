// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "lib/duration.h"
#include "lib/text.h"
#include "options/values.h"

#define BLANKS " \t\r\n"

int parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number,
		 struct error *error)
{
	const char *digits = text + strspn(text, BLANKS);
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(digits, &end, 10);
	if (!isdigit((unsigned char)*digits) || end[strspn(end, BLANKS)] || errno || value < min ||
	    value > max)
		return error_set(error, EINVAL,
				 "'%.64s' is not a number from %" PRIu64 " to %" PRIu64, text, min,
				 max);
	*number = value;
	return 0;
}

int parse_list(const char *text, int (*parse)(void *, const char *, struct error *), void *target,
	       struct error *error)
{
	char *copy = strdup(text), *rest, *item;
	int err = 0;

	if (!copy)
		return error_no_memory(error);
	item = strtok_r(copy, "," BLANKS, &rest);
	if (!item)
		err = error_set(error, EINVAL, "the list is empty");
	for (; item && !err; item = strtok_r(NULL, "," BLANKS, &rest))
		err = parse(target, item, error);
	free(copy);
	return err;
}

int parse_fd(void *target, const char *argument, struct error *error)
{
	return parse_number(argument, 0, INT_MAX, target, error);
}

int parse_text(void *target, const char *argument, struct error *error __maybe_unused)
{
	*(const char **)target = argument;
	return 0;
}

int parse_flag(void *target, const char *argument __maybe_unused,
	       struct error *error __maybe_unused)
{
	*(bool *)target = true;
	return 0;
}

int parse_time(void *target, const char *argument, struct error *error)
{
	return duration_parse(argument, target, error);
}

/* Returns what "", "K", "MiB" and so on multiply by, or 0. */
static uint64_t size_unit(const char *suffix)
{
	static const char *const units[][3] = { { "", "B", "bytes" },
						{ "K", "KB", "KiB" },
						{ "M", "MB", "MiB" },
						{ "G", "GB", "GiB" } };

	for (size_t power = 0; power < ARRAY_SIZE(units); power++)
		for (size_t i = 0; i < ARRAY_SIZE(units[0]); i++)
			if (text_is_word(suffix, units[power][i]))
				return 1ULL << (10 * power);
	return 0;
}

uint64_t size_from_text(const char *text)
{
	char *suffix;
	const uint64_t number = strtoull(text, &suffix, 10);
	uint64_t size;

	if (strchr(text, '-') || __builtin_mul_overflow(number, size_unit(suffix), &size))
		return 0;
	return size;
}
