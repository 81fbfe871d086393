/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of each loop, for the cycles view and the summary. */
#ifndef LATMON_REPORTS_CYCLES_LOOPS_H
#define LATMON_REPORTS_CYCLES_LOOPS_H

#include "reports/view.h"

/* A row for each of the first @limit, or for all if that is 0. */
void plain_write_loops(const struct view_env *env, size_t limit);
void csv_write_loops(const struct view_env *env);
json_t *json_of_loops(const struct view_env *env);

#endif
