// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "base/calendar.h"
#include "base/text.h"
#include "source/narrow/span.h"

#define DIGITS	 "0123456789"
#define WRAPPING " \t\r\n[]\"'"

/* What one text can mean, on the records' clock. Signed, as it may be long before the boot. */
struct readings {
	int64_t ns[CALENDAR_MAX_READINGS + 1];
	unsigned int count;
};

static int refuse(const struct survey *survey, const char *option, const char *text,
		  const char *why, struct error *error)
{
	const struct capture_info *info = &survey->source->info;
	const uint64_t start_ns = info->description.start_ns;
	const struct duration_text length = duration_text(info->end_ns - start_ns);

	if (!survey->clock_count)
		return error_set(error, EINVAL,
				 "--%s: '%.64s' %s; this file lasts %s, and has no wall times",
				 option, text, why, length.text);
	return error_set(error, EINVAL, "--%s: '%.64s' %s; this file spans %s to %s (%s)", option,
			 text, why, calendar_local(survey_wall_time(survey, start_ns)).text,
			 calendar_local(survey_wall_time(survey, info->end_ns)).text, length.text);
}

/* A time that the wall clock jumped over is that of the jump. */
static int64_t record_time_of(const struct survey *survey, uint64_t wall_ns)
{
	for (const struct clock_record *clock = survey->clocks;; clock++) {
		const int64_t ns = (int64_t)(clock->time_ns + wall_ns - clock->realtime_ns);

		if (clock + 1 == survey->clocks + survey->clock_count ||
		    ns < (int64_t)clock[1].time_ns)
			return clock == survey->clocks ? ns : MAX(ns, (int64_t)clock->time_ns);
	}
}

/* "2s", "+2s", "-2s" from the end, or the timeline's seconds with nine decimals. */
static bool read_offset(const struct capture_info *info, const char *text, int64_t *ns)
{
	const char *point = text + strspn(text, DIGITS);
	const bool bare =
		point - text < 9 && *point == '.' && strspn(point + 1, DIGITS) == 9 && !point[10];
	struct error ignored;
	uint64_t offset_ns;

	if (duration_parse(
		    text_printf("%s%s", text + (*text == '+' || *text == '-'), bare ? "s" : "")
			    .text,
		    &offset_ns, &ignored))
		return false;
	*ns = (int64_t)(*text == '-' ? info->end_ns - offset_ns :
				       info->description.start_ns + offset_ns);
	return true;
}

static struct readings read_time(const struct survey *survey, const char *text)
{
	const struct capture_info *info = &survey->source->info;
	const uint64_t start_ns = info->description.start_ns;
	const size_t digits = strspn(text, DIGITS);
	uint64_t wall_ns[CALENDAR_MAX_READINGS];
	struct readings readings = {};

	if (read_offset(info, text, readings.ns)) {
		readings.count = 1;
		return readings;
	}
	if (survey->clock_count)
		readings.count = calendar_parse(
			text, survey_wall_time(survey, start_ns + (info->end_ns - start_ns) / 2),
			wall_ns);
	for (unsigned int i = 0; i < readings.count; i++)
		readings.ns[i] = record_time_of(survey, wall_ns[i]);
	/* A time_ns of JSON or CSV. */
	if (digits >= 9 && digits <= 18 && !text[digits]) {
		const uint64_t ns = strtoull(text, NULL, 10);

		if (!readings.count || (ns >= start_ns && ns <= info->end_ns))
			readings.ns[readings.count++] = (int64_t)ns;
	}
	return readings;
}

static uint64_t distance(const struct capture_info *info, int64_t ns)
{
	if (ns < (int64_t)info->description.start_ns)
		return info->description.start_ns - ns;
	return ns - MIN((uint64_t)ns, info->end_ns);
}

/* Takes the reading that is nearest to the file. */
static int find_time(const struct survey *survey, const char *option, const char *text, int64_t *ns,
		     struct error *error)
{
	const struct capture_info *info = &survey->source->info;
	struct printed_text bare = text_printf("%s", text + strspn(text, WRAPPING));
	struct readings readings;
	unsigned int inside = 0;

	for (size_t end = strlen(bare.text); end && strchr(WRAPPING, bare.text[end - 1]);)
		bare.text[--end] = '\0';
	readings = read_time(survey, bare.text);
	if (!readings.count)
		return refuse(
			survey, option, text,
			"is no time such as 2.5s, -10s, 14:05:09, 'Jan 31 14:05:09', 2026-01-31T14:05:09Z or 1769868309000",
			error);
	*ns = readings.ns[0];
	for (unsigned int i = 0; i < readings.count; i++) {
		inside += !distance(info, readings.ns[i]);
		if (distance(info, readings.ns[i]) < distance(info, *ns))
			*ns = readings.ns[i];
	}
	if (inside > 1)
		return refuse(survey, option, text,
			      "fits more than one moment, so give its date and its zone", error);
	return 0;
}

int span_choose(struct chosen_span *span, const char *from, const char *to,
		const struct survey *survey, struct error *error)
{
	const struct capture_info *info = &survey->source->info;
	const int64_t start_ns = (int64_t)info->description.start_ns;
	const int64_t end_ns = (int64_t)info->end_ns;
	int64_t from_ns = start_ns, to_ns = end_ns;
	int err = from ? find_time(survey, "from", from, &from_ns, error) : 0;

	if (!err && to)
		err = find_time(survey, "to", to, &to_ns, error);
	if (err)
		return err;
	/* The time of one line of a log, given twice, is its second. */
	if (from && to && from_ns == to_ns && to_ns < end_ns)
		to_ns += NS_PER_S;
	if (from && from_ns >= end_ns)
		return refuse(survey, "from", from, "is after the end", error);
	if (to && to_ns <= start_ns)
		return refuse(survey, "to", to, "is before the start", error);
	if (from && to && to_ns < from_ns)
		return refuse(survey, "to", to, "is before --from", error);
	span->from_ns = from_ns > start_ns ? from_ns : 0;
	span->to_ns = to_ns < end_ns ? (uint64_t)to_ns : LATMON_NEVER;
	return 0;
}
