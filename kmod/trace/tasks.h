/* SPDX-License-Identifier: GPL-2.0 */
/* The slots of all tasks, which the scheduler's probes keep while any monitor runs. */
#ifndef _LATMON_TASKS_H
#define _LATMON_TASKS_H

#include <linux/sched.h>

#include "core/table.h"
#include "trace/cpu.h"

/* Valid in the probes, and while the caller has a running monitor. */
extern struct latmon_table latmon_tasks;
extern unsigned int latmon_max_tasks; /* a module parameter */

/* With preemption off. NULL for the idle task, and for one that has no slot. */
static __always_inline struct latmon_slot *latmon_current_slot(void)
{
	const struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);

	if (likely(cpu->task == current))
		return cpu->slot;
	return current->pid ? latmon_table_search(&latmon_tasks, current) : NULL;
}

/* When @task, which is being queued, was woken. Now, if that was not seen. */
static inline u64 latmon_waking_ns(const struct task_struct *task)
{
	const struct latmon_slot *slot = latmon_table_find(&latmon_tasks, task);

	return (slot ? READ_ONCE(slot->waking_ns) : 0) ?: latmon_now();
}

static inline unsigned long latmon_switch_count(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/* Under RCU, after latmon_switch_count() gave @switches. Neither takes a lock. */
bool latmon_stayed_off_cpu(const struct task_struct *task, unsigned long switches);
bool latmon_copy_off_cpu_slot(const struct task_struct *task, unsigned long switches,
			      struct latmon_slot *copy);

/* Under latmon_control_lock. @ignored gets no slot. */
int latmon_tasks_create(const struct task_struct *ignored);
void latmon_tasks_destroy(void);
size_t latmon_tasks_memory(void);

/* The slow part of creating soon after destroying, for callers to get done before they lock. */
void latmon_tasks_settle(void);

#endif /* _LATMON_TASKS_H */
