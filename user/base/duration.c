// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/duration.h"

#define BLANKS " \t\r\n"
#define DIGITS "0123456789"

/* About 146 years, so that adding it to a clock cannot wrap. */
#define LONGEST_NS (1ULL << 62)

static const struct unit {
	uint64_t ns;
	const char *names[6];
} units[] = {
	{ 1, { "ns", "nsec" } },
	/* The micro sign and the Greek letter look the same. */
	{ NS_PER_US, { "us", "usec", "\xc2\xb5s", "\xce\xbcs" } },
	{ NS_PER_MS, { "ms", "msec" } },
	{ NS_PER_S, { "s", "sec", "secs", "second", "seconds" } },
	{ 60 * NS_PER_S, { "m", "min", "mins", "minute", "minutes" } },
	{ 3600 * NS_PER_S, { "h", "hr", "hour", "hours" } },
	{ 86400 * NS_PER_S, { "d", "day", "days" } },
};

static uint64_t scan_unit(const char **text)
{
	const char *word = *text;
	size_t length = strcspn(word, BLANKS DIGITS);

	*text += length;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		for (const char *const *name = units[i].names; *name; name++)
			if (strlen(*name) == length && !strncasecmp(word, *name, length))
				return units[i].ns;
	return 0;
}

/* sscanf() alone would take signs, exponents, hexadecimal and "inf". */
static bool scan_decimal(const char **text, double *value)
{
	size_t length = strspn(*text, DIGITS);

	if ((*text)[length] == '.')
		length += 1 + strspn(*text + length + 1, DIGITS);
	if (sscanf(strndupa(*text, length), "%lf", value) != 1)
		return false;
	*text += length;
	return true;
}

static int not_a_duration(const char *text, struct error *error)
{
	return error_set(error, EINVAL, "'%.64s' is not a duration such as 500us, 1.5ms, 2s or 10m",
			 text);
}

int duration_parse(const char *text, uint64_t *ns, struct error *error)
{
	const char *next = text + strspn(text, BLANKS);
	double total = 0, value;

	do {
		uint64_t unit;

		if (!scan_decimal(&next, &value))
			return not_a_duration(text, error);
		next += strspn(next, BLANKS);
		if (!*next && value)
			return error_set(error, EINVAL,
					 "'%.64s' is ambiguous; add a unit: us, ms, s, m or h",
					 text);
		unit = *next ? scan_unit(&next) : 1;
		if (!unit)
			return not_a_duration(text, error);
		total += value * unit;
		next += strspn(next, BLANKS);
	} while (*next);
	if (total > LONGEST_NS)
		return error_set(error, ERANGE, "'%.64s' is too long", text);
	if (total && total < 0.5)
		return error_set(error, ERANGE, "'%.64s' is less than a nanosecond", text);
	*ns = total + 0.5;
	return 0;
}

/* Rounds to hundredths of the largest unit up to seconds that leaves a whole part. */
static const struct unit *scale(uint64_t ns, uint64_t *hundredths)
{
	for (const struct unit *unit = &units[1];; unit++) {
		uint64_t step = unit->ns / 100;

		*hundredths = ns / step + (ns % step >= step / 2);
		if (*hundredths < 100000 || unit->ns == NS_PER_S)
			return unit;
	}
}

struct duration_text duration_text(uint64_t ns)
{
	struct duration_text result;
	uint64_t hundredths;
	const struct unit *unit = scale(ns, &hundredths);

	if (ns < NS_PER_US)
		snprintf(result.text, sizeof(result.text), "%" PRIu64 " ns", ns);
	else
		snprintf(result.text, sizeof(result.text), "%" PRIu64 ".%02u %s", hundredths / 100,
			 (unsigned int)(hundredths % 100), unit->names[0]);
	return result;
}

struct duration_text duration_brief(uint64_t ns)
{
	struct duration_text result = duration_text(ns);
	char *unit = strchr(result.text, ' '), *end = unit;

	if (ns < NS_PER_US)
		return result;
	while (end[-1] == '0')
		end--;
	if (end[-1] == '.')
		end--;
	memmove(end, unit, strlen(unit) + 1);
	return result;
}
