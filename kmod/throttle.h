/* SPDX-License-Identifier: GPL-2.0 */
/* When tasks on one CPU were runnable but not allowed to run. */
#ifndef _LATMON_THROTTLE_H
#define _LATMON_THROTTLE_H

#include <linux/sched.h>
#include <linux/sched/deadline.h>
#include <linux/sched/rt.h>
#include <linux/spinlock.h>

#include "core/causes.h"
#include "quota.h"

#define LATMON_EPISODES BITS_PER_LONG

struct latmon_episode {
	struct latmon_throttling throttling; /* its end is LATMON_STILL_OPEN until it is seen */
	u64 owner;		   /* latmon_quota_owner(), or the start time of the task */
	struct latmon_quota quota; /* all NULL for the other kinds of throttling */
	bool doubtful;		   /* its end may have passed unseen */
};

struct latmon_throttles {
	unsigned long open;  /* a bit for each episode that has not ended */
	unsigned long held;  /* and for each that has a reference */
	raw_spinlock_t lock; /* innermost; taken only while something is throttled */
	bool overflowed;     /* something is throttled that no episode was left for */
	u64 missed_ns;	     /* when that last began; its end never shows */
	u64 forgotten_ns;    /* episodes up to here may have been overwritten */
	struct latmon_episode episodes[LATMON_EPISODES];
} ____cacheline_aligned;

void latmon_throttles_init(struct latmon_throttles *throttles);
void latmon_throttles_destroy(struct latmon_throttles *throttles);

/* By a quota or its own runtime. The real-time limit is the CPU's, and shows at switches. */
static __always_inline bool latmon_may_wake_throttled(const struct task_struct *task)
{
	return task->prio >= MAX_RT_PRIO ? !!latmon_group_of(&task->se) : dl_prio(task->prio);
}

void latmon_throttle_check_switch(struct latmon_throttles *throttles, struct task_struct *prev,
				  const struct task_struct *next, u64 now);
void latmon_throttle_check_queued(struct latmon_throttles *throttles, struct task_struct *task);
void latmon_throttle_check_interrupt(struct latmon_throttles *throttles, u64 now);
bool latmon_throttle_moving(struct task_struct *task, unsigned int dest_cpu, u64 now);

static __always_inline bool latmon_task_is_out_of_runtime(const struct task_struct *task)
{
	return dl_prio(task->prio) && task->dl.dl_throttled;
}

/* Whether a real-time or deadline task that wants to go on may have been stopped by its limit. */
static __always_inline bool latmon_throttle_may_displace(const struct task_struct *prev,
							 const struct task_struct *next)
{
	return prev->prio < MAX_RT_PRIO &&
	       (next->prio >= MAX_RT_PRIO || latmon_task_is_out_of_runtime(prev));
}

static __always_inline bool latmon_throttle_may_begin(const struct task_struct *prev,
						      const struct task_struct *next)
{
	if (!latmon_task_is_runnable(prev))
		return latmon_quota_spent_group(prev, false);
	return latmon_quota_spent_group(prev, true) || latmon_throttle_may_displace(prev, next);
}

static __always_inline void latmon_throttle_switch(struct latmon_throttles *throttles,
						   struct task_struct *prev,
						   const struct task_struct *next, u64 now)
{
	if (unlikely(READ_ONCE(throttles->open)) || unlikely(latmon_throttle_may_begin(prev, next)))
		latmon_throttle_check_switch(throttles, prev, next, now);
}

/* Under the lock of the run queue that the woken @task has joined. */
static __always_inline void latmon_throttle_queued(struct latmon_throttles *throttles,
						   struct task_struct *task)
{
	if (unlikely(READ_ONCE(throttles->open) || latmon_quota_spent_group(task, true) ||
		     latmon_task_is_out_of_runtime(task)) &&
	    task != current)
		latmon_throttle_check_queued(throttles, task);
}

/* At the end of a hard interrupt's handler. */
static __always_inline void latmon_throttle_interrupt(struct latmon_throttles *throttles, u64 now)
{
	if (READ_ONCE(throttles->open) | READ_ONCE(throttles->held))
		latmon_throttle_check_interrupt(throttles, now);
}

unsigned int latmon_throttle_list(struct latmon_throttles *throttles, struct task_struct *task,
				  u64 *start_ns, struct latmon_throttling list[LATMON_EPISODES]);

#endif /* _LATMON_THROTTLE_H */
