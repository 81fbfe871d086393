// SPDX-License-Identifier: GPL-2.0
/*
 * The tasks that are waiting, stalled or past their deadline right now, which have made no record yet.
 *
 * This goes from tasks to their slots, as a slot's task may not be followed. It goes by
 * id rather than along the task list so that it can yield between any two: a latency
 * monitor must not hold a CPU for as long as there are threads.
 */
#include <linux/idr.h>
#include <linux/pid_namespace.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "monitor/cycles.h"
#include "monitor/events.h"
#include "monitor/filter.h"
#include "monitor/monitor.h"
#include "trace/stall.h"

/* The walks for waits after the longest few are brief, to keep a snapshot of a crowd cheap. */
#define FULL_WALKS 4
/* A younger stall is not worth two switches to read its task's memory. */
#define MIN_REMOTE_NS NSEC_PER_MSEC

void latmon_unfinished_clear(struct latmon_unfinished *const *lists)
{
	unsigned int type;

	for (type = 0; type < LATMON_UNFINISHED_TYPES; type++)
		if (lists[type])
			memset(lists[type], 0, offsetof(struct latmon_unfinished, records));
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

/* Under RCU, as are the next two: since when @pid's task has such a delay that counts, or 0. */
static u64 waiting_since(const struct latmon_monitor *monitor, struct pid *pid, u64 until_ns)
{
	struct latmon_slot slot;

	if (!observe(monitor, pid, until_ns, &slot))
		return 0;
	return latmon_wait_start(&slot) - latmon_wait_timer_late(&slot);
}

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
	return start_ns < until_ns && latmon_filter_passes_user(monitor->filter, task, slot) ?
		       start_ns :
		       0;
}

static u64 overdue_since(const struct latmon_monitor *monitor, struct pid *pid, u64 until_ns)
{
	struct task_struct *task = pid_task(pid, PIDTYPE_PID);
	struct latmon_delay delay;

	if (!task || !cpumask_test_cpu(task_cpu(task), monitor->cpus) ||
	    !latmon_cycles_overdue(monitor->cycles, task, until_ns, false, &delay))
		return 0;
	return delay.sleep.start_ns;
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

/* Under RCU. */
static void begin_record(struct latmon_wait *record, struct latmon_delay *delay,
			 const struct latmon_monitor *monitor, struct task_struct *task,
			 const struct latmon_slot *slot)
{
	if (delay->sleep.cause) {
		delay->max_causes = LATMON_MAX_CAUSES;
		delay->max_stacks = LATMON_STALL_STACKS;
	}
	record->header = (struct latmon_record){
		.type = latmon_delay_type(delay),
		.size = latmon_wait_record_size(monitor, delay, monitor->causes),
		.cpu = task_cpu(task),
	};
	latmon_wait_record_begin(record, (struct latmon_recipient){ monitor }, delay, task, slot);
}

/* These three return false if the delay has ended since it was found. */
static bool begin_wait(union latmon_unfinished_record *record, struct latmon_delay *delay,
		       const struct latmon_monitor *monitor, const struct latmon_waiter *waiter,
		       u64 now)
{
	struct task_struct *task;
	struct latmon_slot slot;

	rcu_read_lock();
	task = observe(monitor, waiter->pid, now, &slot);
	if (task) {
		latmon_delay_capture(delay, task, &slot, latmon_wait_start(&slot), now,
				     task_cpu(task));
		begin_record(&record->wait, delay, monitor, task, &slot);
	}
	rcu_read_unlock();
	return task;
}

static bool begin_cycle(union latmon_unfinished_record *record, struct latmon_delay *delay,
			const struct latmon_monitor *monitor, const struct latmon_waiter *waiter,
			u64 now)
{
	struct task_struct *task;
	bool found;

	rcu_read_lock();
	task = pid_task(waiter->pid, PIDTYPE_PID);
	found = task && latmon_cycles_overdue(monitor->cycles, task, now, monitor->causes, delay);
	if (found)
		begin_record(&record->wait, delay, monitor, task, NULL);
	rcu_read_unlock();
	return found;
}

static bool begin_stall(union latmon_unfinished_record *record, struct latmon_delay *delay,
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
		rcu_read_lock();
		latmon_stalls_adjust(delay, monitor, task, &stall->slot);
		begin_record(&record->wait, delay, monitor, task, &stall->slot);
		rcu_read_unlock();
		record->stall.circle = stall->circle;
		if (monitor->causes)
			latmon_stall_record_put_stacks(&record->stall, monitor, &stall->stacks);
	}
	put_task_struct(task);
	return stall->found;
}

static const struct {
	typeof(waiting_since) *since;
	typeof(begin_wait) *begin;
} types[] = {
	[LATMON_UNFINISHED_WAITS] = { waiting_since, begin_wait },
	[LATMON_UNFINISHED_STALLS] = { stalled_since, begin_stall },
	[LATMON_UNFINISHED_CYCLES] = { overdue_since, begin_cycle },
};

static void find_waiters(struct latmon_unfinished *const *lists,
			 const struct latmon_monitor *monitor, u64 now)
{
	struct pid *pid;
	int id = 0;

	do {
		struct pid *dropped[LATMON_UNFINISHED_TYPES] = {};
		unsigned int type;

		id++;
		rcu_read_lock();
		pid = idr_get_next(&init_pid_ns.idr, &id);
		lists[LATMON_UNFINISHED_WAITS]->syscalls += is_in_syscall(monitor, pid);
		for (type = 0; type < LATMON_UNFINISHED_TYPES; type++) {
			const u64 since_ns = lists[type] ? types[type].since(monitor, pid, now) : 0;

			if (since_ns)
				dropped[type] = keep_waiter(lists[type], pid, since_ns);
		}
		rcu_read_unlock();
		for (type = 0; type < LATMON_UNFINISHED_TYPES; type++)
			put_pid(dropped[type]);
		cond_resched();
	} while (pid);
}

static void add_record(struct latmon_unfinished *unfinished, struct latmon_monitor *monitor,
		       const struct latmon_waiter *waiter, enum latmon_unfinished_type type,
		       u64 now)
{
	union latmon_unfinished_record *record = &unfinished->records[unfinished->count];
	struct latmon_delay delay;

	memset(record, 0, sizeof(*record));
	if (!types[type].begin(record, &delay, monitor, waiter, now)) {
		unfinished->total--;
		return;
	}
	record->wait.flags |= LATMON_WAIT_UNFINISHED;
	delay.brief = unfinished->count >= FULL_WALKS;
	unfinished->count++;
	if (monitor->causes && (unfinished->count == 1 || !monitor->totals)) {
		rt_mutex_lock(&monitor->explainer_lock);
		latmon_wait_record_explain(&record->wait, (struct latmon_recipient){ monitor },
					   latmon_explain(monitor->explainer, &delay));
		rt_mutex_unlock(&monitor->explainer_lock);
	}
	/* A circle is named only with all of its tasks. */
	if (type == LATMON_UNFINISHED_STALLS &&
	    record->stall.circle >> (1 + record->stall.holder_count))
		record->stall.circle = 0;
}

/* While the monitor runs, so that the tracker does. May sleep. */
void latmon_unfinished_collect(struct latmon_unfinished *const *lists,
			       struct latmon_monitor *monitor)
{
	/* One moment for all, so that their order holds. */
	const u64 now = latmon_now();
	unsigned int type, i;

	latmon_unfinished_clear(lists);
	find_waiters(lists, monitor, now);
	for (type = 0; type < LATMON_UNFINISHED_TYPES; type++) {
		const u32 found =
			lists[type] ? min_t(u32, lists[type]->total, LATMON_MAX_UNFINISHED) : 0;

		for (i = 0; i < found; i++) {
			add_record(lists[type], monitor, &lists[type]->waiters[i], type, now);
			put_pid(lists[type]->waiters[i].pid);
			cond_resched();
		}
	}
}
