// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/task.h>

#include "trace/names.h"
#include "trace/quota.h"

/*
 * The css that matches the task's entities level by level. There is none in an autogroup,
 * which cannot have a quota, nor while the task is changing cgroups. A task group begins
 * with its css; if that ever changes, this finds no match rather than a wrong one.
 */
struct cgroup_subsys_state *latmon_quota_css(struct task_struct *task)
{
#ifdef CONFIG_CFS_BANDWIDTH
	struct cgroup_subsys_state *css = task_css(task, cpu_cgrp_id);

	if ((void *)css == (void *)READ_ONCE(task->sched_task_group))
		return css;
#endif
	return NULL;
}

/* cgroup_migrate_execute() keeps it on mg_tasks until every controller has attached it. */
bool latmon_quota_is_changing(struct task_struct *task)
{
	return latmon_group_of(&task->se) && !latmon_quota_css(task) &&
	       !list_empty(&task_css_set(task)->mg_tasks);
}

/* The task holds its css for as long as its entities are in the group. */
bool latmon_quota_find(struct latmon_quota *quota, struct task_struct *task,
		       const struct sched_entity *group)
{
	const struct sched_entity *level = latmon_group_of(&task->se);
	struct cgroup_subsys_state *css = latmon_quota_css(task);

	for (; css && level != group; level = latmon_group_of(level))
		css = css->parent;
	*quota = (struct latmon_quota){ .group = group, .css = css, .task = task };
	return css;
}

#if LATMON_QUOTA_PARKS

/* A parked task does not show which of its groups has the quota, unless it has only one. */
u32 latmon_quota_name(const struct latmon_quota *quota)
{
	return quota->css->parent->parent ? LATMON_NAME_QUOTA_OR_PARENT : LATMON_NAME_QUOTA;
}

void latmon_quota_get(const struct latmon_quota *quota)
{
	css_get(quota->css);
	get_task_struct(quota->task);
}

void latmon_quota_put(const struct latmon_quota *quota)
{
	css_put(quota->css);
	put_task_struct(quota->task);
}

bool latmon_quota_is_refilled(const struct latmon_quota *quota)
{
	return !latmon_task_is_parked(quota->task);
}

/* A task stays parked until all of its groups have quota. */
bool latmon_quota_find_above(struct latmon_quota *above, const struct latmon_quota *refilled)
{
	return false;
}

#else /* !LATMON_QUOTA_PARKS */

u32 latmon_quota_name(const struct latmon_quota *quota)
{
	return LATMON_NAME_QUOTA;
}

void latmon_quota_get(const struct latmon_quota *quota)
{
	css_get(quota->css);
}

void latmon_quota_put(const struct latmon_quota *quota)
{
	css_put(quota->css);
}

bool latmon_quota_is_refilled(const struct latmon_quota *quota)
{
	return READ_ONCE(quota->group->on_rq);
}

/* A group that gets its quota back may only reach a parent that is still out of its own. */
bool latmon_quota_find_above(struct latmon_quota *above, const struct latmon_quota *refilled)
{
	*above = *refilled;
	while (above->group && READ_ONCE(above->group->on_rq)) {
		above->group = latmon_group_of(above->group);
		above->css = above->css->parent;
	}
	return above->group && above->group != refilled->group;
}

#endif /* LATMON_QUOTA_PARKS */
