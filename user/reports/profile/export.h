/* SPDX-License-Identifier: GPL-2.0 */
/* Profiles for other programs. Write errors are left in the stream. */
#ifndef LATMON_REPORTS_PROFILE_EXPORT_H
#define LATMON_REPORTS_PROFILE_EXPORT_H

#include <stdio.h>

#include "reports/profile/call_tree.h"
#include "source/info.h"

/* A line for each path, with its self time in nanoseconds. One CPU's tree gets a root "cpuN". */
void folded_write(FILE *out, const struct call_tree *tree);

/* Gzipped, with the CPU and the task as labels. */
struct pprof *pprof_open(FILE *out, enum subset subset);

/* Writes the stacks that @profile has gathered since the last call, and drops them. */
void pprof_take_stacks(struct pprof *writer, struct profile *profile);

/* After the last pprof_take_stacks(). */
void pprof_finish(struct pprof *writer, const struct capture_info *info);
void pprof_free(struct pprof *writer);

#endif
