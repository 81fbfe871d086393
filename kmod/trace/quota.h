/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a cgroup's spent CPU quota shows from outside the scheduler. Kernels enforce it in one of
 * two ways, and each has a half of this file and of quota.c:
 *
 * - The group's entity is taken off the queue while its tasks stay runnable.
 * - With LATMON_QUOTA_PARKS, its tasks are parked one by one, and each says so.
 */
#ifndef _LATMON_QUOTA_H
#define _LATMON_QUOTA_H

#include <linux/cgroup.h>
#include <linux/sched/deadline.h>

#include "compat.h"

/* A quota that is spent on one CPU. */
struct latmon_quota {
	const struct sched_entity *group; /* the group's entity there */
	struct cgroup_subsys_state *css;  /* a reference to it keeps @group alive */
	struct task_struct *task;	  /* the one that showed it; followed only if parked */
};

static __always_inline const struct sched_entity *latmon_group_of(const struct sched_entity *entity)
{
#ifdef CONFIG_CFS_BANDWIDTH
	return entity->parent;
#else
	return NULL;
#endif
}

/* These stand for the task group of a task to which no quota applies. */
#define LATMON_GROUP_REAL_TIME NULL
#define LATMON_GROUP_DEADLINE  ((const void *)1)
#define LATMON_GROUP_ORDINARY  ((const void *)2)

/* Only to be compared: the task group whose quotas apply to @task. */
static __always_inline const void *latmon_quota_task_group(const struct task_struct *task)
{
	if (task->prio < MAX_RT_PRIO)
		return dl_prio(task->prio) ? LATMON_GROUP_DEADLINE : LATMON_GROUP_REAL_TIME;
#ifdef CONFIG_CFS_BANDWIDTH
	return READ_ONCE(task->sched_task_group);
#else
	return LATMON_GROUP_ORDINARY;
#endif
}

/*
 * Under the task's run-queue lock: the lowest of its groups that has runnable tasks and is kept
 * from running them, or NULL. A task that goes to sleep can use up the quota of those behind it.
 */
static __always_inline const struct sched_entity *
latmon_quota_spent_group(const struct task_struct *task, bool runnable)
{
#if LATMON_QUOTA_PARKS
	return latmon_task_is_parked(task) ? task->se.parent : NULL;
#elif defined(CONFIG_CFS_BANDWIDTH)
	const struct sched_entity *group;

	/* One that became real-time while it was throttled has left its group's weight stale. */
	if (task->prio < MAX_RT_PRIO)
		return NULL;
	for (group = task->se.parent; group; group = group->parent)
		if (!group->on_rq && (group->runnable_weight || (runnable && task->se.on_rq)))
			return group;
	return NULL;
#else
	return NULL;
#endif
}

/* Under the same lock, for such a @group. False if its cgroup cannot be told. */
bool latmon_quota_find(struct latmon_quota *quota, struct task_struct *task,
		       const struct sched_entity *group);

/* Under RCU: the task's innermost CPU cgroup, or NULL if it can have no quota. */
struct cgroup_subsys_state *latmon_quota_css(struct task_struct *task);

/* Under RCU: whether that is NULL because the task's entities have yet to follow it to a cgroup. */
bool latmon_quota_is_changing(struct task_struct *task);

/* A LATMON_NAME_*. */
u32 latmon_quota_name(const struct latmon_quota *quota);

/* Putting can queue work, so it is not for under a run-queue lock. */
void latmon_quota_get(const struct latmon_quota *quota);
void latmon_quota_put(const struct latmon_quota *quota);

/* Between a get and a put. The second finds a quota that still holds up the same tasks. */
bool latmon_quota_is_refilled(const struct latmon_quota *quota);
bool latmon_quota_find_above(struct latmon_quota *above, const struct latmon_quota *refilled);

#endif /* _LATMON_QUOTA_H */
