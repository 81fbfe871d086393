// SPDX-License-Identifier: GPL-2.0
#include <linux/pid.h>
#include <linux/pid_namespace.h>
#include <trace/events/sched.h>

#include "compat.h"
#include "trace/identity.h"

/* A culprit is often gone by the time that a delay is explained, and its nested ids with it. */
static struct exited_task {
	const struct pid_namespace *ns; /* its own; only compared */
	u64 start_time;
	u32 tid;
	u32 pid;
	u32 local_tid;
	u32 local_pid;
} exited[256]; /* by @tid */

static DEFINE_RAW_SPINLOCK(exited_lock);

static __always_inline void probe_exit(struct task_struct *task)
{
	struct exited_task *entry = &exited[task->pid % ARRAY_SIZE(exited)];
	struct pid_namespace *ns = task_active_pid_ns(task);
	unsigned long flags;

	/* One in the initial namespace only has to replace an earlier owner of its id. */
	if (ns == &init_pid_ns && READ_ONCE(entry->tid) != task->pid)
		return;
	raw_spin_lock_irqsave(&exited_lock, flags);
	entry->ns = ns;
	entry->start_time = task->start_time;
	WRITE_ONCE(entry->tid, task->pid);
	entry->pid = task->tgid;
	entry->local_tid = task_pid_nr_ns(task, ns);
	entry->local_pid = task_tgid_nr_ns(task, ns);
	raw_spin_unlock_irqrestore(&exited_lock, flags);
}

LATMON_ADAPT_PROCESS_EXIT(probe_exit)

const struct latmon_probe latmon_identity_probes[] = {
	{ LATMON_ADAPTED_PROBE(sched_process_exit, probe_exit) },
	{},
};

static void look_up_exited(u32 *tid, u32 *pid, const struct pid_namespace *ns, u64 seen_ns)
{
	const struct exited_task *entry = &exited[*tid % ARRAY_SIZE(exited)];
	unsigned long flags;
	bool same;

	raw_spin_lock_irqsave(&exited_lock, flags);
	same = entry->tid == *tid && entry->pid == *pid && entry->ns == ns &&
	       entry->start_time <= seen_ns;
	*tid = same ? entry->local_tid : LATMON_NONE;
	*pid = same ? entry->local_pid : LATMON_NONE;
	raw_spin_unlock_irqrestore(&exited_lock, flags);
}

/* Turns the ids of a task that existed at @seen_ns into those of @ns. */
void latmon_identity_look_up(u32 *tid, u32 *pid, struct pid_namespace *ns, u64 seen_ns)
{
	struct task_struct *task;

	if (!*tid || *tid == LATMON_NONE)
		return;
	rcu_read_lock();
	task = pid_task(find_pid_ns(*tid, &init_pid_ns), PIDTYPE_PID);
	if (task && task->tgid == *pid && task->start_time <= seen_ns) {
		*tid = task_pid_nr_ns(task, ns) ?: LATMON_NONE;
		*pid = task_tgid_nr_ns(task, ns) ?: LATMON_NONE;
	} else {
		look_up_exited(tid, pid, ns, seen_ns);
	}
	rcu_read_unlock();
}

void latmon_identity_name_process(char name[LATMON_COMM_LEN], u32 pid, u64 seen_ns)
{
	const struct task_struct *leader;

	rcu_read_lock();
	leader = pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_TGID);
	if (leader && leader->start_time <= seen_ns) {
		memcpy(name, leader->comm, LATMON_COMM_LEN);
		latmon_identity_tidy_name(name);
	}
	rcu_read_unlock();
}

u32 latmon_identity_local_id(struct pid *pid)
{
	/* Once its task is gone, the number may be another's. */
	return (pid_has_task(pid, PIDTYPE_PID) ? pid_vnr(pid) : 0) ?: LATMON_NONE;
}
