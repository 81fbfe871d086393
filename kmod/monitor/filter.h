/* SPDX-License-Identifier: GPL-2.0 */
/* Whose waits a monitor counts. */
#ifndef _LATMON_FILTER_H
#define _LATMON_FILTER_H

#include <linux/sched.h>

#include "core/wait.h"

struct latmon_nl_rule;
struct latmon_task_filter;

/* NULL for one that would let every task count. */
struct latmon_task_filter *latmon_filter_create(const struct latmon_rule *rules, u32 count,
						const struct latmon_traits *traits,
						unsigned int monitor_index);
void latmon_filter_destroy(struct latmon_task_filter *filter);

/* With ids as the current task sees them. False past the last rule, and for a NULL @filter. */
bool latmon_filter_describe(const struct latmon_task_filter *filter, u32 index,
			    struct latmon_nl_rule *description);
/* NULL if it has none. */
const struct latmon_traits *latmon_filter_traits(const struct latmon_task_filter *filter);

/* Under latmon_control_lock, while the tracker runs. Both take NULL too. */
void latmon_filter_start(struct latmon_task_filter *filter);
void latmon_filter_stop(struct latmon_task_filter *filter);

/* Under RCU. */
bool latmon_filter_matches(const struct latmon_task_filter *filter, struct task_struct *task,
			   const struct latmon_slot *slot);
void latmon_filter_inherit(struct latmon_slot *child, const struct latmon_slot *parent);

/* The same for any task and a @filter that may be NULL. The idle task never passes. */
static inline bool latmon_filter_passes(const struct latmon_task_filter *filter,
					struct task_struct *task, const struct latmon_slot *slot)
{
	return task->pid && (!filter || latmon_filter_matches(filter, task, slot));
}

/* And only if it is a user task. One that has the device open must be named by an id. */
bool latmon_filter_passes_user(const struct latmon_task_filter *filter, struct task_struct *task,
			       const struct latmon_slot *slot);

/* @pid is the process that has the monitor with @index open, or NULL. */
void latmon_filter_set_reader(unsigned int index, const struct pid *pid);

#endif /* _LATMON_FILTER_H */
