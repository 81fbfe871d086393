/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison of two captures, in each format. */
#ifndef LATMON_EXPORT_DIFF_H
#define LATMON_EXPORT_DIFF_H

#include <jansson.h>
#include <stdio.h>

#include "analysis/comparison.h"
#include "lib/capture/info.h"

struct diff {
	struct comparison comparison;
	const char *paths[SIDES];
	struct capture_info infos[SIDES];
};

struct diff_finding {
	char text[1024];
};

/* The result in a sentence or two, sanitized. */
struct diff_finding diff_finding(const struct diff *diff);

/* Calls @warn for what is wrong with either file, and for each setting in which they differ. */
void diff_warnings(const struct diff *diff, void (*warn)(void *context, const char *text),
		   void *context);

/* Unless @all, only the measures with a percentile past the tolerance, and all waits. */
void plain_write_diff(FILE *out, const struct diff *diff, bool all);

/* A new reference, or NULL without memory. */
json_t *json_of_diff(const struct diff *diff);

#endif
