/* SPDX-License-Identifier: GPL-2.0 */
/* Probes on every hrtimer, to tell how late the one that woke a task was. */
#ifndef _LATMON_TIMERS_H
#define _LATMON_TIMERS_H

#include <linux/hrtimer.h>
#include <linux/sched/task_stack.h>

#include "compat.h"
#include "core/lateness.h"
#include "trace/probes.h"

/*
 * A timer whose callback is running. A hard one can interrupt a soft one, so there is one
 * of these for each. On PREEMPT_RT a soft one can also be preempted, hence the task.
 */
struct latmon_running_timer {
	const struct task_struct *task;
	u64 due_ns;
};

struct latmon_timers {
	struct latmon_running_timer hard;
	struct latmon_running_timer soft;
	u64 soft_done_ns; /* soft timers are only programmed again after their batch */
	const struct hrtimer_cpu_base *base; /* not exported, so learnt from a timer */
	struct latmon_lateness lateness;
};

DECLARE_PER_CPU_ALIGNED(struct latmon_timers, latmon_timers);

extern const struct latmon_probe latmon_timer_probes[];

void latmon_timers_reset(void);
void latmon_timers_forget_past(void);

/* Callbacks cannot migrate, even where they can be preempted. */
static __always_inline struct latmon_running_timer *latmon_running_timer(void)
{
	struct latmon_timers *timers = raw_cpu_ptr(&latmon_timers);

	return likely(in_hardirq()) ? &timers->hard : &timers->soft;
}

/* From an interrupt or softirq: when the timer whose callback this is was due, or 0. */
static __always_inline u64 latmon_timers_running_due(void)
{
	const struct latmon_running_timer *running = latmon_running_timer();

	return running->task == current ? running->due_ns : 0;
}

/* With interrupts off, about this CPU. The second is a quick test that the first is before @ns. */
u64 latmon_timers_next_due(u64 now);

static __always_inline bool latmon_timers_may_be_due_by(s64 ns)
{
	const struct hrtimer_cpu_base *base = this_cpu_read(latmon_timers.base);

	return base && READ_ONCE(base->expires_next) <= ns;
}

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
