/* SPDX-License-Identifier: GPL-2.0 */
/* What a narrowed file can no longer show. */
#ifndef LATMON_REPORTS_NARROWED_H
#define LATMON_REPORTS_NARROWED_H

#include "reports/view.h"

/* Refuses a view, a format or a breakdown whose figures could not be narrowed. */
int narrowed_check(const struct capture_info *info, const struct view *view, enum format format,
		   struct error *error);

#endif
