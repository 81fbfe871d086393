/* SPDX-License-Identifier: GPL-2.0 */
/* What becomes of an outlier: the trigger, the budget for explaining, its record and alert. */
#ifndef _LATMON_OUTLIER_H
#define _LATMON_OUTLIER_H

#include "watch.h"

/* On the watch's CPU, inside its gate. */
void latmon_outlier_wait(struct latmon_watch *watch, struct latmon_bank *bank,
			 const struct latmon_slot *slot, struct task_struct *task, u64 start_ns,
			 u64 now);
void latmon_outlier_tick(struct latmon_watch *watch, struct latmon_bank *bank, u64 late_ns,
			 u64 missed, u64 now);

#endif /* _LATMON_OUTLIER_H */
