/* SPDX-License-Identifier: GPL-2.0 */
/* Probes on every hrtimer, to tell how late the one that woke a task was. */
#ifndef _LATMON_TIMERS_H
#define _LATMON_TIMERS_H

#include <linux/hrtimer.h>
#include <linux/sched/task_stack.h>

#include "trace/probes.h"

extern const struct latmon_probe latmon_timer_probes[];

void latmon_timers_reset(void);
void latmon_timers_forget_past(void);

/* With interrupts off, about this CPU. */
u64 latmon_timers_running_due(void);
u64 latmon_timers_next_due(u64 now);

/* The hard expiry, so that slack is not lateness, on the monotonic clock. */
static inline s64 latmon_timer_expiry(const struct hrtimer *timer)
{
	return ktime_sub(hrtimer_get_expires(timer), timer->base->offset);
}

/* Whether it is that of a timed sleep of the current task, which has it on its stack. */
static inline bool latmon_timer_is_own(const struct hrtimer *timer)
{
	return (unsigned long)((const void *)timer - task_stack_page(current)) < THREAD_SIZE;
}

/* From now on, timers like this one of a deadline task count as its waking. */
void latmon_timers_follow_replenishing(const struct hrtimer *timer);

#endif /* _LATMON_TIMERS_H */
