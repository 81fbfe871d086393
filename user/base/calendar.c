// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/calendar.h"
#include "base/text.h"

#define LAST_SECOND ((time_t)(INT64_MAX / NS_PER_S))

enum lack {
	LACKS_NOTHING,
	LACKS_YEAR,
	LACKS_DATE,
};

/* strptime() lets a blank stand for none, so the order matters. */
static const struct {
	const char *format;
	enum lack lack;
} forms[] = {
	{ "%Y-%m-%dT%T", LACKS_NOTHING },
	{ "%Y-%m-%d %T", LACKS_NOTHING },
	{ "%Y-%m-%dT%R", LACKS_NOTHING },
	{ "%Y-%m-%d %R", LACKS_NOTHING },
	{ "%a %Y-%m-%d %T", LACKS_NOTHING },
	{ "%Y%m%dT%H%M%S", LACKS_NOTHING },
	{ "%b %d %T", LACKS_YEAR },
	{ "%b %d %R", LACKS_YEAR },
	{ "%T", LACKS_DATE },
	{ "%R", LACKS_DATE },
};

struct written_time {
	struct tm fields;
	uint64_t fraction_ns;
	bool has_zone;
	const char *local_zone; /* "CET", or NULL */
};

/* ".123" or ",123", as a part of @unit_ns. */
static uint64_t scan_fraction(const char **text, uint64_t unit_ns)
{
	uint64_t ns = 0;

	if ((**text != '.' && **text != ',') || !isdigit((unsigned char)(*text)[1]))
		return 0;
	for (++*text; isdigit((unsigned char)**text); ++*text)
		ns += (**text - '0') * (unit_ns /= 10);
	return ns;
}

/* The unit is the one that puts it between 1973 and 2262. */
static bool parse_epoch(const char *text, uint64_t *ns)
{
	const size_t digits = strspn(text, "0123456789");
	const uint64_t unit_ns = digits <= 11 ? NS_PER_S :
				 digits <= 14 ? NS_PER_MS :
				 digits <= 17 ? NS_PER_US :
						1;
	const char *rest = text + digits;
	const uint64_t fraction_ns = scan_fraction(&rest, unit_ns);

	if (digits < 9 || *rest || __builtin_mul_overflow(strtoull(text, NULL, 10), unit_ns, ns) ||
	    *ns > INT64_MAX)
		return false;
	*ns += fraction_ns;
	return true;
}

static bool parse_form(const char *text, const char *format, struct written_time *written)
{
	const char *rest = strptime(text, format, &written->fields);

	if (!rest)
		return false;
	written->fraction_ns = strchr(format, 'R') ? 0 : scan_fraction(&rest, NS_PER_S);
	rest += strspn(rest, " ");
	written->fields.tm_gmtoff = 0;
	written->has_zone = text_is_word(rest, "UTC") || text_is_word(rest, "GMT");
	if (!*rest || written->has_zone)
		return true;
	if (isalpha((unsigned char)*rest) && rest[1]) {
		written->local_zone = rest;
		return true;
	}
	written->has_zone = true;
	rest = strptime(rest, "%z", &written->fields);
	return rest && !*rest;
}

/* Negative if there is no such time, as on February 30 or with the other @summer. */
static time_t to_second(const struct written_time *written, struct tm fields, bool summer)
{
	const struct tm asked = fields;
	time_t second;

	fields.tm_isdst = summer;
	second = written->has_zone ? timegm(&fields) - asked.tm_gmtoff : mktime(&fields);
	if (fields.tm_mday != asked.tm_mday || !!fields.tm_isdst != summer ||
	    (written->local_zone && !text_is_word(written->local_zone, fields.tm_zone ?: "")))
		return -1;
	return second;
}

static unsigned int list_readings(const struct written_time *written, enum lack lack, time_t near,
				  uint64_t *readings)
{
	const int reach = lack != LACKS_NOTHING;
	unsigned int count = 0;

	for (int step = -reach; step <= reach; step++) {
		const time_t day = near + (lack == LACKS_DATE ? step * 24 * 3600 : 0);
		struct tm fields = written->fields, local;

		localtime_r(&day, &local);
		if (lack)
			fields.tm_year = local.tm_year + (lack == LACKS_YEAR ? step : 0);
		if (lack == LACKS_DATE) {
			fields.tm_mon = local.tm_mon;
			fields.tm_mday = local.tm_mday;
		}
		for (int summer = 0; summer <= 1; summer++) {
			const time_t second = to_second(written, fields, summer);

			if (second >= 0 && second < LAST_SECOND)
				readings[count++] = second * NS_PER_S + written->fraction_ns;
		}
	}
	return count;
}

unsigned int calendar_parse(const char *text, uint64_t near_ns, uint64_t *readings)
{
	if (parse_epoch(text, readings))
		return 1;
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		struct written_time written = {};

		if (parse_form(text, forms[i].format, &written))
			return list_readings(&written, forms[i].lack, (time_t)(near_ns / NS_PER_S),
					     readings);
	}
	return 0;
}

struct calendar_text calendar_local(uint64_t ns)
{
	const time_t second = (time_t)(ns / NS_PER_S);
	struct calendar_text result = {};
	char zone[8] = "";
	struct tm local;

	strftime(result.text, sizeof(result.text), "%F %T", localtime_r(&second, &local));
	strftime(zone, sizeof(zone), "%z", &local);
	text_append(result.text, sizeof(result.text), ".%03u %s",
		    (unsigned int)(ns % NS_PER_S / NS_PER_MS), zone);
	return result;
}

struct calendar_text calendar_utc(uint64_t ns)
{
	const time_t second = (time_t)(ns / NS_PER_S);
	struct calendar_text result = {};
	struct tm utc;

	strftime(result.text, sizeof(result.text), "%FT%T", gmtime_r(&second, &utc));
	text_append(result.text, sizeof(result.text), ".%09uZ", (unsigned int)(ns % NS_PER_S));
	return result;
}
