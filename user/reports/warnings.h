/* SPDX-License-Identifier: GPL-2.0 */
/* What is wrong with a file. Apart from description.c, as latmon-top has no JSON library. */
#ifndef LATMON_REPORTS_WARNINGS_H
#define LATMON_REPORTS_WARNINGS_H

#include "source/info.h"

/* Calls @warn for each thing that is wrong with the file or missing from it. */
void capture_warnings(const struct capture_info *info,
		      void (*warn)(void *context, const char *text), void *context);

#endif
