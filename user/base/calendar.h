/* SPDX-License-Identifier: GPL-2.0 */
/* Wall times, as logs and dashboards write them. All count nanoseconds since 1970. */
#ifndef LATMON_BASE_CALENDAR_H
#define LATMON_BASE_CALENDAR_H

#include "base/duration.h"

#define CALENDAR_MAX_READINGS 8

/*
 * Stores what @text can mean, and returns how many those are; 0 if it is no time. There are several
 * if it lacks the year or the date, which are then taken from around @near_ns, or if the local
 * clock showed it twice. Without a zone it is local. A number counts seconds, ms, us or ns.
 */
unsigned int calendar_parse(const char *text, uint64_t near_ns, uint64_t *readings);

struct calendar_text {
	char text[48];
};

struct calendar_text calendar_local(uint64_t ns); /* "2026-01-31 23:59:59.123 +0100" */
struct calendar_text calendar_utc(uint64_t ns);	  /* "2026-01-31T22:59:59.123456789Z" */

#endif
