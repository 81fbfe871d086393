/* SPDX-License-Identifier: GPL-2.0 */
/* Chrome's trace JSON, for Perfetto, written as the records come. */
#ifndef LATMON_REPORTS_TIMELINE_CHROME_H
#define LATMON_REPORTS_TIMELINE_CHROME_H

#include "base/error.h"
#include "record/record.h"
#include "reports/json.h"

/* Switches go straight to @out, and the other events wait in a file in $TMPDIR. */
struct chrome *chrome_open(FILE *out, const struct names *names);

/* Takes switches, losses, outliers, system calls and MARK_RECORDS. */
void chrome_add_record(struct chrome *chrome, const struct latmon_record *record);

int chrome_finish(struct chrome *chrome, struct error *error);
void chrome_free(struct chrome *chrome);

#endif
