/* SPDX-License-Identifier: GPL-2.0 */
/* Folds the outliers that repeat one victim and one main cause into a count. */
#ifndef LATMON_REPORTS_EVENTS_REPEATS_H
#define LATMON_REPORTS_EVENTS_REPEATS_H

#include <stdio.h>

#include "record/names.h"
#include "record/record.h"

/* All zeros is empty. */
struct repeats {
	uint64_t due_ns; /* when repeats_write() next has a line, by the records' clock; or 0 */
	uint64_t folded; /* in all */
	struct repeat *index; /* private */
};

/*
 * Counts the outlier @record and returns true, unless it has to be shown: it is the first of its
 * sort for a while, is far worse than those shown, or @is_news for another reason.
 */
bool repeats_fold(struct repeats *repeats, const struct latmon_record *record, bool is_news,
		  const struct names *names);

/* A line for each count that is due by @time_ns, which is LATMON_NEVER for all. */
void repeats_write(struct repeats *repeats, FILE *out, uint64_t time_ns);

void repeats_clear(struct repeats *repeats);

#endif
