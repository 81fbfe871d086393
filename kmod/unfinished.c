// SPDX-License-Identifier: GPL-2.0
/*
 * This goes from tasks to their slots, as a slot's task may not be followed. It goes by
 * id rather than along the task list so that it can yield between any two: a latency
 * monitor must not hold a CPU for as long as there are threads.
 */
#include <linux/idr.h>
#include <linux/pid_namespace.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "filter.h"
#include "monitor.h"
#include "syscalls.h"
#include "tracker.h"
#include "unfinished.h"

struct latmon_unfinished *latmon_unfinished_create(void)
{
	return vzalloc(sizeof(struct latmon_unfinished));
}

void latmon_unfinished_destroy(struct latmon_unfinished *unfinished)
{
	vfree(unfinished);
}

void latmon_unfinished_clear(struct latmon_unfinished *unfinished)
{
	unfinished->total = 0;
	unfinished->count = 0;
	unfinished->syscalls = 0;
}

static bool is_waiting(const struct task_struct *task)
{
	return !READ_ONCE(task->on_cpu) &&
	       (latmon_task_is_runnable(task) || latmon_task_state(task) == TASK_WAKING);
}

static unsigned long switch_count(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/* Copies the slot of a task that waits all the while, without the locks that guard it. */
static bool copy_waiting_slot(const struct task_struct *task, struct latmon_slot *copy)
{
	const unsigned long switches = switch_count(task);
	const struct latmon_slot *slot;

	/* A task that ran between the two looks has switched. Pairs with the rq lock. */
	smp_rmb();
	slot = is_waiting(task) ? latmon_table_find(&latmon_tasks, task) : NULL;
	if (!slot)
		return false;
	/* Pairs with the release of on_cpu, which follows the switch-out's writes. */
	smp_rmb();
	/* It can change meanwhile, which the checks below find out. */
	*copy = data_race(*slot);
	/* As above. */
	smp_rmb();
	if (!is_waiting(task))
		return false;
	/* As above. */
	smp_rmb();
	return switch_count(task) == switches;
}

/*
 * Whether the monitor counts @pid's task as waiting from before @delay->end_ns until now.
 * If so, fills in the rest of @delay, which uses @slot. Under RCU.
 */
static bool observe(const struct latmon_monitor *monitor, struct pid *pid,
		    struct latmon_delay *delay, struct latmon_slot *slot)
{
	delay->task = pid_task(pid, PIDTYPE_PID);
	if (!delay->task || !is_waiting(delay->task))
		return false;
	if (!copy_waiting_slot(delay->task, slot))
		return false;
	delay->slot = slot;
	delay->start_ns = latmon_wait_start(slot);
	delay->cpu = task_cpu(delay->task);
	return delay->start_ns >= READ_ONCE(monitor->since_ns) && delay->start_ns < delay->end_ns &&
	       cpumask_test_cpu(delay->cpu, monitor->cpus) &&
	       latmon_filter_passes(monitor->filter, delay->task, slot);
}

/* Keeps those that have waited longest, longest first. Returns a reference to drop, or NULL. */
static struct pid *keep_waiter(struct latmon_unfinished *unfinished, struct pid *pid, u64 since_ns)
{
	struct latmon_waiter *waiters = unfinished->waiters;
	u32 i = min_t(u32, unfinished->total++, LATMON_MAX_UNFINISHED);
	struct pid *dropped = NULL;

	if (i == LATMON_MAX_UNFINISHED) {
		if (since_ns >= waiters[--i].since_ns)
			return NULL;
		dropped = waiters[i].pid;
	}
	for (; i && waiters[i - 1].since_ns > since_ns; i--)
		waiters[i] = waiters[i - 1];
	waiters[i] = (struct latmon_waiter){ .pid = get_pid(pid), .since_ns = since_ns };
	return dropped;
}

/* Under RCU. */
static bool is_in_syscall(const struct latmon_monitor *monitor, struct pid *pid)
{
	struct task_struct *task = pid_task(pid, PIDTYPE_PID);
	const struct latmon_slot *slot;

	if (!(monitor->config.flags & LATMON_CONFIG_SYSCALLS) || !task ||
	    !cpumask_test_cpu(task_cpu(task), monitor->cpus))
		return false;
	slot = latmon_table_find(&latmon_tasks, task);
	return latmon_syscalls_in_progress(slot, READ_ONCE(monitor->since_ns)) &&
	       latmon_filter_passes(monitor->filter, task, slot);
}

static void find_waiters(struct latmon_unfinished *unfinished, const struct latmon_monitor *monitor)
{
	struct latmon_delay delay = { .end_ns = unfinished->time_ns };
	struct latmon_slot slot;
	struct pid *pid;
	int id = 0;

	do {
		struct pid *dropped = NULL;

		id++;
		rcu_read_lock();
		pid = idr_get_next(&init_pid_ns.idr, &id);
		unfinished->syscalls += is_in_syscall(monitor, pid);
		if (pid && observe(monitor, pid, &delay, &slot))
			dropped = keep_waiter(unfinished, pid,
					      delay.end_ns - latmon_delay_ns(&delay));
		rcu_read_unlock();
		put_pid(dropped);
		cond_resched();
	} while (pid);
}

/* Returns false if the wait has ended since it was found. Under RCU. */
static bool add_record(struct latmon_unfinished *unfinished, const struct latmon_monitor *monitor,
		       const struct latmon_waiter *waiter)
{
	union latmon_unfinished_record *record = &unfinished->records[unfinished->count];
	const struct latmon_explanation *explanation = NULL;
	struct latmon_delay delay = { .end_ns = unfinished->time_ns };
	struct latmon_slot slot;

	if (!observe(monitor, waiter->pid, &delay, &slot))
		return false;
	if (monitor->causes) {
		latmon_explain(&unfinished->explainer, &delay);
		explanation = &unfinished->explainer.result;
	}
	memset(record, 0, sizeof(*record));
	record->wait.header = (struct latmon_record){
		.type = LATMON_RECORD_WAIT,
		.size = latmon_wait_record_size(monitor, explanation),
		.cpu = delay.cpu,
	};
	latmon_wait_record_fill(&record->wait, monitor, monitor->pid_ns, &delay, explanation);
	record->wait.flags |= LATMON_WAIT_UNFINISHED;
	unfinished->count++;
	return true;
}

/* While the monitor runs, so that the tracker does. May sleep. */
void latmon_unfinished_collect(struct latmon_unfinished *unfinished,
			       const struct latmon_monitor *monitor)
{
	u32 i, found;

	latmon_unfinished_clear(unfinished);
	unfinished->time_ns = latmon_now();
	find_waiters(unfinished, monitor);
	found = min_t(u32, unfinished->total, LATMON_MAX_UNFINISHED);
	for (i = 0; i < found; i++) {
		rcu_read_lock();
		if (!add_record(unfinished, monitor, &unfinished->waiters[i]))
			unfinished->total--;
		rcu_read_unlock();
		put_pid(unfinished->waiters[i].pid);
		cond_resched();
	}
}
