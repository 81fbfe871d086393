// SPDX-License-Identifier: GPL-2.0
/*
 * The tasks that are waiting or stalled right now, since a task makes no record until it runs.
 *
 * This goes from tasks to their slots, as a slot's task may not be followed. It goes by
 * id rather than along the task list so that it can yield between any two: a latency
 * monitor must not hold a CPU for as long as there are threads.
 */
#include <linux/idr.h>
#include <linux/pid_namespace.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "monitor/events.h"
#include "monitor/filter.h"
#include "monitor/monitor.h"
#include "trace/stall.h"

/* The walks for waits after the longest few are brief, to keep a snapshot of a crowd cheap. */
#define FULL_WALKS 4
/* A younger stall is not worth two switches to read its task's memory. */
#define MIN_REMOTE_NS NSEC_PER_MSEC

void latmon_unfinished_clear(struct latmon_unfinished *unfinished)
{
	if (!unfinished)
		return;
	unfinished->total = 0;
	unfinished->count = 0;
	unfinished->syscalls = 0;
}

static bool is_waiting(const struct task_struct *task)
{
	return !READ_ONCE(task->on_cpu) &&
	       (latmon_task_is_runnable(task) || latmon_task_state(task) == TASK_WAKING);
}

/*
 * Returns @pid's task if the monitor counts it as waiting from before @until_ns until now, and
 * then fills in @slot. Under RCU.
 */
static struct task_struct *observe(const struct latmon_monitor *monitor, struct pid *pid,
				   u64 until_ns, struct latmon_slot *slot)
{
	struct task_struct *task = pid_task(pid, PIDTYPE_PID);
	u64 start_ns;

	if (!task || !is_waiting(task) ||
	    !latmon_copy_off_cpu_slot(task, latmon_switch_count(task), slot) || !is_waiting(task))
		return NULL;
	start_ns = latmon_wait_start(slot);
	if (start_ns < READ_ONCE(monitor->since_ns) || start_ns >= until_ns ||
	    !cpumask_test_cpu(task_cpu(task), monitor->cpus))
		return NULL;
	return latmon_filter_passes(monitor->filter, task, slot) ? task : NULL;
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

/* Under RCU: since when @pid's task seems to be in a stall that the monitor counts, or 0. */
static u64 stalled_since(const struct latmon_monitor *monitor, struct pid *pid, u64 until_ns)
{
	struct task_struct *task = pid_task(pid, PIDTYPE_PID);
	const struct latmon_slot *slot;
	u64 start_ns;

	if (!task || !latmon_task_can_stall(task) ||
	    !cpumask_test_cpu(task_cpu(task), monitor->cpus))
		return 0;
	slot = latmon_table_find(&latmon_tasks, task);
	if (!slot || !latmon_on_slow_path(slot))
		return 0;
	/* latmon_stall_observe() checks it properly. */
	start_ns = data_race(latmon_stall_start(slot));
	return start_ns < until_ns && latmon_stalls_passes(monitor, task, slot) ? start_ns : 0;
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

static void find_waiters(struct latmon_unfinished *unfinished, struct latmon_unfinished *stalled,
			 const struct latmon_monitor *monitor)
{
	struct latmon_slot slot;
	struct pid *pid;
	int id = 0;

	do {
		struct pid *dropped = NULL, *dropped_stall = NULL;
		u64 since_ns;

		id++;
		rcu_read_lock();
		pid = idr_get_next(&init_pid_ns.idr, &id);
		unfinished->syscalls += is_in_syscall(monitor, pid);
		if (pid && observe(monitor, pid, unfinished->time_ns, &slot))
			dropped = keep_waiter(unfinished, pid,
					      latmon_wait_start(&slot) -
						      latmon_wait_timer_late(&slot));
		since_ns = stalled ? stalled_since(monitor, pid, unfinished->time_ns) : 0;
		if (since_ns)
			dropped_stall = keep_waiter(stalled, pid, since_ns);
		rcu_read_unlock();
		put_pid(dropped_stall);
		put_pid(dropped);
		cond_resched();
	} while (pid);
}

/* Returns false if the wait has ended since it was found. Under RCU. */
static bool begin_wait(struct latmon_wait *record, struct latmon_delay *delay,
		       const struct latmon_monitor *monitor, struct pid *pid, u64 now)
{
	struct task_struct *task;
	struct latmon_slot slot;

	task = observe(monitor, pid, now, &slot);
	if (!task)
		return false;
	record->header.type = LATMON_RECORD_WAIT;
	record->header.cpu = task_cpu(task);
	latmon_delay_capture(delay, task, &slot, latmon_wait_start(&slot), now, record->header.cpu);
	record->header.size = latmon_wait_record_size(monitor, delay, monitor->causes);
	latmon_wait_record_begin(record, (struct latmon_recipient){ monitor }, delay, task, &slot);
	return true;
}

/* Returns false if the stall has ended since it was found. */
static bool begin_stall(struct latmon_stall *record, struct latmon_delay *delay,
			const struct latmon_monitor *monitor, const struct latmon_waiter *waiter,
			u64 now)
{
	struct task_struct *task = get_pid_task(waiter->pid, PIDTYPE_PID);
	struct latmon_open_stall *stall = monitor->intervals.open_stall;

	if (!task)
		return false;
	memset(stall, 0, sizeof(*stall));
	stall->now = now;
	if (monitor->causes && now - waiter->since_ns >= MIN_REMOTE_NS)
		latmon_remote_call(task, latmon_stall_observe, stall, sizeof(*stall));
	else
		latmon_stall_observe(task, stall);
	if (stall->found) {
		*delay = stall->delay;
		delay->max_causes = LATMON_MAX_CAUSES;
		delay->max_stacks = LATMON_STALL_STACKS;
		record->wait.header = (struct latmon_record){
			.type = LATMON_RECORD_STALL,
			.size = latmon_wait_record_size(monitor, delay, monitor->causes),
			.cpu = task_cpu(task),
		};
		rcu_read_lock();
		latmon_stalls_adjust(delay, monitor, task, &stall->slot);
		latmon_wait_record_begin(&record->wait, (struct latmon_recipient){ monitor }, delay,
					 task, &stall->slot);
		rcu_read_unlock();
		record->circle = stall->circle;
		if (monitor->causes)
			latmon_stall_record_put_stacks(record, monitor, &stall->stacks);
	}
	put_task_struct(task);
	return stall->found;
}

static void add_record(struct latmon_unfinished *unfinished, struct latmon_monitor *monitor,
		       const struct latmon_waiter *waiter, bool is_stall)
{
	union latmon_unfinished_record *record = &unfinished->records[unfinished->count];
	struct latmon_delay delay;
	bool found;

	memset(record, 0, sizeof(*record));
	if (is_stall) {
		found = begin_stall(&record->stall, &delay, monitor, waiter, unfinished->time_ns);
	} else {
		rcu_read_lock();
		found = begin_wait(&record->wait, &delay, monitor, waiter->pid,
				   unfinished->time_ns);
		rcu_read_unlock();
	}
	if (!found) {
		unfinished->total--;
		return;
	}
	record->wait.flags |= LATMON_WAIT_UNFINISHED;
	delay.brief = unfinished->count >= FULL_WALKS;
	unfinished->count++;
	if (monitor->causes) {
		rt_mutex_lock(&monitor->explainer_lock);
		latmon_wait_record_explain(&record->wait, (struct latmon_recipient){ monitor },
					   latmon_explain(monitor->explainer, &delay));
		rt_mutex_unlock(&monitor->explainer_lock);
	}
	/* A circle is named only with all of its tasks. */
	if (is_stall && record->stall.circle >> (1 + record->stall.holder_count))
		record->stall.circle = 0;
}

static void add_records(struct latmon_unfinished *unfinished, struct latmon_monitor *monitor,
			bool are_stalls)
{
	const u32 found = min_t(u32, unfinished->total, LATMON_MAX_UNFINISHED);
	u32 i;

	for (i = 0; i < found; i++) {
		add_record(unfinished, monitor, &unfinished->waiters[i], are_stalls);
		put_pid(unfinished->waiters[i].pid);
		cond_resched();
	}
}

/* While the monitor runs, so that the tracker does. May sleep. */
void latmon_unfinished_collect(struct latmon_unfinished *unfinished,
			       struct latmon_unfinished *stalled, struct latmon_monitor *monitor)
{
	latmon_unfinished_clear(unfinished);
	latmon_unfinished_clear(stalled);
	unfinished->time_ns = latmon_now();
	find_waiters(unfinished, stalled, monitor);
	add_records(unfinished, monitor, false);
	if (stalled) {
		stalled->time_ns = unfinished->time_ns;
		add_records(stalled, monitor, true);
	}
}
