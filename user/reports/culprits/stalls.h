/* SPDX-License-Identifier: GPL-2.0 */
/* What stalled tasks, and for how long. None of it is a part of the totals of waiting for a CPU. */
#ifndef LATMON_REPORTS_CULPRITS_STALLS_H
#define LATMON_REPORTS_CULPRITS_STALLS_H

#include "record/labels.h"
#include "reports/culprits/culprits.h"
#include "reports/view.h"

static inline bool capture_has_stalls(const struct capture_info *info)
{
	return kind_is_measured(&info->description.config, LATMON_KIND_STALL);
}

/* As culprits_finish_capture(). */
void stall_culprits_finish(struct culprits *culprits, const struct stats *stats,
			   const struct capture_info *info);

/* "lock 21.02 ms, io 12.00 ms": the largest first. */
struct label reasons_label(const uint64_t *stall_ns);

/* The time of all stalls by reason, and that of the @limit tasks that have the most. */
void plain_write_stalled_time(const struct view_env *env, size_t limit);
json_t *json_of_stalled_tasks(const struct view_env *env, size_t limit);

#endif
