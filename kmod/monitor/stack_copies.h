/* SPDX-License-Identifier: GPL-2.0 */
/* Copies of the tops of user stacks, which the reader unwinds. See &struct latmon_stack_copy. */
#ifndef _LATMON_STACK_COPIES_H
#define _LATMON_STACK_COPIES_H

#include "monitor/types.h"

/* What each CPU needs for them, or 0 if @monitor keeps none. */
size_t latmon_stack_copies_memory(const struct latmon_monitor *monitor);

/* To be freed with vfree(). */
struct latmon_stack_copies *latmon_stack_copies_create(const struct latmon_monitor *monitor,
						       unsigned int cpu);

/* With interrupts off, on the CPU of @mcpu. @task's memory is the current one, or nothing is kept. */
void latmon_stack_copies_add(struct latmon_monitor_cpu *mcpu, struct task_struct *task,
			     struct pt_regs *regs, u64 time_ns);

/* The ioctls, under monitor->lock. */
int latmon_stack_copies_keep(struct latmon_monitor *monitor);
int latmon_stack_copies_get(struct latmon_monitor *monitor, struct latmon_stack_copy *request);

#endif /* _LATMON_STACK_COPIES_H */
