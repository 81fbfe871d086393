/* SPDX-License-Identifier: GPL-2.0 */
/* When tasks on one CPU were runnable but not allowed to run. */
#ifndef _LATMON_THROTTLE_H
#define _LATMON_THROTTLE_H

#include <linux/hashtable.h>
#include <linux/sched.h>
#include <linux/sched/rt.h>
#include <linux/spinlock.h>

#include "core/causes.h"
#include "trace/quota.h"

#define LATMON_EPISODES	    512
#define LATMON_QUOTA_LEVELS 8

/* Whose throttlings hold up a task. It stays good after the task has gone. */
struct latmon_limits {
	u64 start_time;			 /* the task's, which tells it from others */
	u32 groups[LATMON_QUOTA_LEVELS]; /* serial numbers of its CPU cgroups, innermost first */
	u8 group_count;
	bool incomplete; /* it has more groups than that, or had others earlier in its wait */
	bool joined; /* it entered a group while it waited, so a spent one may have no episode */
	bool real_time;
	bool own; /* it has a CPU cgroup or a runtime, or may have had one */
};

struct latmon_episode {
	struct latmon_throttling throttling; /* its end is LATMON_STILL_OPEN until it is seen */
	u64 key;			     /* whom it holds up: a group, a task or a class */
	u64 serial;
	struct latmon_episode *older; /* the one before with this key, unless that was reused */
	struct latmon_quota quota;    /* all NULL for the other kinds of throttling */
	u64 left_ns;		      /* when @quota.task left the group's queue early, or 0 */
	bool doubtful;		      /* so its end may have passed unseen */
	struct list_head link;
	struct hlist_node by_key;  /* while it is the latest with its key */
	struct hlist_node by_task; /* while a quota's is open */
};

/* From a hard interrupt on the CPU, once for each throttling of a cgroup that has ended. */
typedef void latmon_throttle_fn(u64 cgroup_id, u64 start_ns, u64 end_ns, u64 now);

struct latmon_throttles {
	unsigned int open_count;
	latmon_throttle_fn *report;
	raw_spinlock_t lock;		 /* innermost; taken only if something was throttled */
	struct list_head open;		 /* the next to be looked at first */
	struct list_head held;		 /* ended, with references still to drop */
	struct list_head past;		 /* the next to be reused first */
	struct latmon_episode *rt_limit; /* while it is open */
	u64 rt_displaced;		 /* the start time of the task that it stopped */
	u64 last_serial;
	u64 last_end_ns;
	bool overflowed;     /* something is throttled that no episode was left for */
	u64 missed_ns;	     /* when that last began, or one was given up; its end never shows */
	u64 forgotten_ns;    /* episodes up to here may have been reused */
	u64 rt_forgotten_ns; /* the same for those of the real-time limit */
	DECLARE_HASHTABLE(by_key, 8);
	DECLARE_HASHTABLE(by_task, 8);
	struct latmon_episode episodes[LATMON_EPISODES];
} ____cacheline_aligned;

void latmon_throttles_init(struct latmon_throttles *throttles, latmon_throttle_fn *report);
void latmon_throttles_destroy(struct latmon_throttles *throttles);

/* The stopper passes for FIFO 99, but no limit applies to it. */
static inline bool latmon_is_rt_class(const struct task_struct *task)
{
	return task->prio >= 0 && task->prio < MAX_RT_PRIO &&
	       (task->prio || !(task->flags & PF_KTHREAD));
}

/* A deadline task that yields sleeps until its next period, though it stays on the run queue. */
static __always_inline bool latmon_task_has_yielded_period(const struct task_struct *task)
{
	return unlikely(dl_prio(task->prio)) && task->dl.dl_yielded && task->dl.dl_throttled;
}

/*
 * From when a deadline task that is out of runtime at @now wants the CPU. If it has yielded, that
 * is its next period. Its timer is later only by the periods that it owes for an overrun.
 */
static inline u64 latmon_deadline_wanted_ns(const struct task_struct *task, u64 now)
{
	const u64 refill_ns = hrtimer_get_expires(&task->dl.dl_timer);

	if (!task->dl.dl_yielded || !task->dl.dl_period || refill_ns <= now)
		return now;
	return now + (refill_ns - now) % task->dl.dl_period;
}

/* By a quota or its own runtime. The real-time limit is the CPU's, and shows at switches. */
static __always_inline bool latmon_may_wake_throttled(const struct task_struct *task)
{
	return task->prio >= MAX_RT_PRIO ? !!latmon_group_of(&task->se) : dl_prio(task->prio);
}

void latmon_throttle_check_switch(struct latmon_throttles *throttles, struct task_struct *prev,
				  struct task_struct *next, u64 now);
void latmon_throttle_check_queued(struct latmon_throttles *throttles, struct task_struct *task);
void latmon_throttle_check_interrupt(struct latmon_throttles *throttles, u64 now);
void latmon_throttle_rt_limit(struct latmon_throttles *throttles, u64 displaced, u64 start_ns);
void latmon_throttle_boosting(struct latmon_throttles *throttles, struct task_struct *task,
			      const struct task_struct *donor);
bool latmon_throttle_migrating(struct latmon_throttles *throttles, struct task_struct *task,
			       bool leaving, u64 now);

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
						   struct task_struct *next, u64 now)
{
	if (unlikely(READ_ONCE(throttles->open_count)) ||
	    unlikely(latmon_throttle_may_begin(prev, next)))
		latmon_throttle_check_switch(throttles, prev, next, now);
}

/* Under the lock of the run queue that the woken @task has joined. */
static __always_inline void latmon_throttle_queued(struct latmon_throttles *throttles,
						   struct task_struct *task)
{
	if (unlikely(READ_ONCE(throttles->open_count) || latmon_quota_spent_group(task, true) ||
		     latmon_task_is_out_of_runtime(task)))
		latmon_throttle_check_queued(throttles, task);
}

/* At the end of a hard interrupt's handler. */
static __always_inline void latmon_throttle_interrupt(struct latmon_throttles *throttles, u64 now)
{
	if (READ_ONCE(throttles->open_count) || !list_empty(&throttles->held))
		latmon_throttle_check_interrupt(throttles, now);
}

/* Whether anything at all may have been throttled after @ns. */
static inline bool latmon_throttle_since(const struct latmon_throttles *throttles, u64 ns)
{
	/* An episode that leaves the count has its end noted. Pairs with end_episode(). */
	return smp_load_acquire(&throttles->open_count) || READ_ONCE(throttles->last_end_ns) > ns;
}

void latmon_limits_capture(struct latmon_limits *limits, struct task_struct *task,
			   const void *first_group);
void latmon_throttle_list(struct latmon_throttles *throttles, const struct latmon_limits *limits,
			  struct latmon_span *span, struct latmon_throttling *list,
			  unsigned int capacity);

#endif /* _LATMON_THROTTLE_H */
