/* SPDX-License-Identifier: GPL-2.0 */
/* Describing a task: quickly while it is at hand, and for a reader only if it is reported. */
#ifndef _LATMON_IDENTITY_H
#define _LATMON_IDENTITY_H

#include <linux/cgroup.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <asm/word-at-a-time.h>

#include <latmon/uapi.h>

#include "trace/probes.h"

/* While these are registered, tasks that have just exited keep their ids in a nested namespace. */
extern const struct latmon_probe latmon_identity_probes[];

/* With preemption off or under rcu_read_lock(), as are the rest. */
static __always_inline u64 latmon_cgroup_id(struct task_struct *task)
{
	return cgroup_id(task_dfl_cgroup(task));
}

/* What a task can change at will. The name is copied unlocked, so it may be unterminated. */
static __always_inline void latmon_identity_refresh(struct latmon_task *id,
						    const struct task_struct *task)
{
	const int prio = task->prio;

	memcpy(id->comm, task->comm, LATMON_COMM_LEN);
	id->prio = prio;
	id->policy = task->policy;
	id->boost = task->normal_prio - prio;
}

/* With the ids of the initial namespace. Not fit for user space until it is exported. */
static __always_inline void latmon_identity_capture(struct latmon_task *id,
						    struct task_struct *task)
{
	/* Read before either is written, so that the compiler can move the two as one. */
	const u32 tid = task->pid, pid = task->tgid;

	id->tid = tid;
	id->pid = pid;
	id->cgroup_id = latmon_cgroup_id(task);
	latmon_identity_refresh(id, task);
}

/* Wipes what follows the first NUL in @word, and returns whether there is one. */
static __always_inline bool latmon_wipe_after_nul(unsigned long *word)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	unsigned long bits;

	if (!has_zero(*word, &bits, &constants))
		return false;
	bits = create_zero_mask(prep_zero_mask(*word, bits, &constants));
	*word &= zero_bytemask(bits);
	return true;
}

/* Terminates an aligned task name, and wipes what a longer one left after its end. */
static __always_inline void latmon_identity_tidy_name(char name[LATMON_COMM_LEN])
{
	unsigned long *words = (unsigned long *)name;

	if (latmon_wipe_after_nul(&words[0]))
		words[1] = 0;
	else if (!latmon_wipe_after_nul(&words[1]))
		name[LATMON_COMM_LEN - 1] = '\0';
}

/* The two priorities change one after the other, so their difference may have been negative. */
static __always_inline void latmon_identity_tidy(struct latmon_task *id)
{
	latmon_identity_tidy_name(id->comm);
	id->boost = max_t(s16, id->boost, 0);
}

/* The id that the current task knows @pid by, or LATMON_NONE. Not for probes. */
u32 latmon_identity_local_id(struct pid *pid);

/* Leaves @name alone if the process that had @pid at @seen_ns is gone. Not for probes. */
void latmon_identity_name_process(char name[LATMON_COMM_LEN], u32 pid, u64 seen_ns);

void latmon_identity_look_up(u32 *tid, u32 *pid, struct pid_namespace *ns, u64 seen_ns);

static inline void latmon_identity_translate(u32 *tid, u32 *pid, struct pid_namespace *ns,
					     u64 seen_ns)
{
	if (unlikely(ns != &init_pid_ns))
		latmon_identity_look_up(tid, pid, ns, seen_ns);
}

static __always_inline void latmon_identity_export(struct latmon_task *id, struct pid_namespace *ns,
						   u64 seen_ns)
{
	latmon_identity_translate(&id->tid, &id->pid, ns, seen_ns);
	latmon_identity_tidy(id);
}

#endif /* _LATMON_IDENTITY_H */
