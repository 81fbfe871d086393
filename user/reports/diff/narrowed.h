/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a comparison from passing because of what could not be narrowed. */
#ifndef LATMON_REPORTS_DIFF_NARROWED_H
#define LATMON_REPORTS_DIFF_NARROWED_H

#include "reports/diff/diff.h"

/* What one run's records say, which its histograms may not. Start with zeros. */
struct recorded {
	uint64_t longest_ns[LATMON_ALL_KINDS];
	uint64_t unexcused_ns; /* of stalls */
	uint64_t missed;
};

void recorded_add(struct recorded *recorded, const struct latmon_record *record);

/* Before a side is read. Refuses one whose histograms cannot be compared. */
int diff_check_narrowing(const struct diff *diff, enum side side, const struct capture_info *info,
			 struct error *error);

/* After it is read. */
void comparison_note_narrowing(struct comparison *comparison, enum side side,
			       const struct capture_info *info, const struct stats *stats,
			       const struct recorded *recorded);

#endif
