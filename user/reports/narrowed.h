/* SPDX-License-Identifier: GPL-2.0 */
/* What narrowing a file has cost, in words. */
#ifndef LATMON_REPORTS_NARROWED_H
#define LATMON_REPORTS_NARROWED_H

#include "reports/view.h"

/* A part of capture_warnings(). */
void narrowed_warnings(const struct capture_info *info,
		       void (*warn)(void *context, const char *text), void *context);

/* Refuses a view, a format or a breakdown whose figures could not be narrowed. */
int narrowed_check(const struct capture_info *info, const struct view *view, enum format format,
		   struct error *error);

#endif
