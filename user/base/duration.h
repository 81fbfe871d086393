/* SPDX-License-Identifier: GPL-2.0 */
/* Lengths of time, as people type and read them. */
#ifndef LATMON_BASE_DURATION_H
#define LATMON_BASE_DURATION_H

#include "base/error.h"

#define NS_PER_US 1000ULL
#define NS_PER_MS 1000000ULL
#define NS_PER_S  1000000000ULL

/* Returned by value, so that duration_text(ns).text can be an argument of printf(). */
struct duration_text {
	char text[24];
};

/* Parses "500us", "1.5 ms", "2S", "1h30m" or "0". Any other bare number is refused. */
int duration_parse(const char *text, uint64_t *ns, struct error *error);

/* A measurement, in ASCII: "850 ns", "12.30 us", "40.10 ms", "2.00 s". 9 columns below 1000 s. */
struct duration_text duration_text(uint64_t ns);

/* A setting or an axis label, without trailing zeros: "1 ms", "1.5 s". */
struct duration_text duration_brief(uint64_t ns);

#endif
