// SPDX-License-Identifier: GPL-2.0
/*
 * Notes in each task's slot when its wait begins, on every CPU, as waiters migrate.
 * monitor/sched.c ends the wait at the switch-in.
 *
 * All of this runs with interrupts off, under a run-queue lock or a task's pi_lock: no
 * wakeup, allocation, printk or sleeping lock.
 */
#include <linux/mm.h>
#include <trace/events/sched.h>

#include "trace/sched.h"

static __always_inline void note_task_waker(struct latmon_slot *slot)
{
	const struct task_struct *waker = current;
	const u32 tid = waker->pid, pid = waker->tgid;

	slot->waker_type = LATMON_WAKER_TASK;
	slot->waker_cpu = smp_processor_id();
	slot->waker_tid = tid;
	slot->waker_pid = pid;
	memcpy(slot->waker_name, waker->comm, LATMON_COMM_LEN);
}

static __always_inline void note_interrupt_waker(struct latmon_slot *slot, u64 now)
{
	const u64 due_ns = latmon_timers_running_due();
	const struct latmon_cpu_trace *trace;

	if (due_ns) {
		latmon_wait_by_timer(slot, now, due_ns, smp_processor_id());
		return;
	}
	trace = latmon_cpu_trace_of(this_cpu_ptr(&latmon_cpus));
	slot->waker_type = in_hardirq() ? LATMON_WAKER_IRQ : LATMON_WAKER_SOFTIRQ;
	slot->waker_cpu = smp_processor_id();
	slot->waker_tid = trace ? latmon_history_interrupt_name(&trace->history) : 0;
}

/*
 * The threads that run softirqs are woken once an interrupt has left its handlers, where it looks
 * like the task that it interrupted. Returns false if no interrupt raised one last.
 */
static noinline bool note_softirq_raiser(struct latmon_slot *slot, const struct task_struct *task)
{
	const struct latmon_cpu_trace *trace = latmon_cpu_trace_of(this_cpu_ptr(&latmon_cpus));

	/* In any other state it waits for a lock, which a task releases. */
	if (!trace || !trace->raised_by || task_cpu(task) != smp_processor_id() ||
	    latmon_task_state(task) != TASK_INTERRUPTIBLE ||
	    !(str_has_prefix(task->comm, "ksoftirqd/") || str_has_prefix(task->comm, "ktimers/")))
		return false;
	slot->waker_type = LATMON_WAKER_IRQ;
	slot->waker_cpu = smp_processor_id();
	slot->waker_tid = trace->raised_by;
	return true;
}

static __always_inline void begin_wakeup_wait(struct latmon_slot *slot, struct task_struct *task,
					      u64 now)
{
	if (unlikely(!slot)) {
		if (task != latmon_tasks.ignored)
			latmon_count_untracked(this_cpu_ptr(&latmon_cpus));
		return;
	}
	latmon_wait_waking(slot, now);
	if (!READ_ONCE(slot->preempted))
		latmon_note_task_group(slot, task);
	if (!in_task())
		note_interrupt_waker(slot, now);
	else if (READ_ONCE(latmon_cpu_traces_wanted) &&
		 (likely(!(task->flags & PF_KTHREAD)) || !note_softirq_raiser(slot, task)))
		note_task_waker(slot);
	if (latmon_on_slow_path(slot) || unlikely(task->jobctl & JOBCTL_TRAP_FREEZE))
		latmon_holder_waking(slot, task, now);
}

void latmon_sched_waking(void *data, struct task_struct *task)
{
	u64 now;

	/* It is running, and this is the one call made without a lock. */
	if (unlikely(task == current))
		return;
	now = latmon_now();
	begin_wakeup_wait(latmon_table_get(&latmon_tasks, task), task, now);
}

/* In the parent. Returns the slot of @task, or NULL. */
struct latmon_slot *latmon_sched_new_task(struct task_struct *task)
{
	struct latmon_slot *slot = latmon_table_claim_new(&latmon_tasks, task);

	begin_wakeup_wait(slot, task, latmon_now());
	if (slot)
		latmon_stall_new_task(slot, latmon_current_slot());
	return slot;
}

/*
 * A task that goes to sleep with a waking noted was either woken while it still ran,
 * which is over, or is being woken right now. In that case its waker still holds
 * pi_lock, or has left it in TASK_WAKING. A stale note must go, since a CPU that is
 * going offline wakes tasks without tracing, and the whole sleep would count as a wait.
 */
void latmon_sched_check_early_waking(struct latmon_slot *slot, struct task_struct *task)
{
	/* A note that is seen was made under the lock. Pairs with the waker's locking. */
	const u64 waking_ns = smp_load_acquire(&slot->waking_ns);

	if (raw_spin_is_locked(&task->pi_lock))
		return;
	/* The waker sets the state before it unlocks. Pairs with that release. */
	smp_rmb();
	if (latmon_task_state(task) != TASK_WAKING)
		latmon_wait_drop_waking(slot, waking_ns);
}

/* Until its timer is seen, the waking is taken to be on time. */
void latmon_sched_yield_period(struct latmon_slot *slot, struct task_struct *task, u64 now)
{
	latmon_wait_switch_out(slot, now, false);
	latmon_wait_waking(slot, latmon_deadline_wanted_ns(task, now));
	latmon_timers_follow_replenishing(&task->dl.dl_timer);
}

/*
 * Ends the run of @task, which keeps the CPU while its priority or its waiter changes. From any CPU:
 * the lock of @trace's run queue is what makes its runs have one writer.
 */
static void split_run(struct latmon_cpu_trace *trace, struct task_struct *task)
{
	const u64 now = latmon_now();
	struct latmon_run *run = latmon_history_end_run(&trace->history, now);

	latmon_identity_capture(&run->task, task);
	latmon_resched_fill_run(trace, run, task == current);
	latmon_history_note_split(&trace->history, now);
	latmon_history_commit_run(&trace->history, now);
}

/* Under the run-queue lock: the task on the CPU is no longer outranked, but was until now. */
static void release_waiter(struct latmon_cpu_trace *trace)
{
	const u64 outranked_ns = READ_ONCE(trace->resched.outranked_ns);

	if (outranked_ns && latmon_now() >= outranked_ns + LATMON_MIN_STAY_NS)
		split_run(trace, trace->running);
	WRITE_ONCE(trace->resched.outranked_ns, 0);
}

/* A task that is only being placed for its wakeup was never queued on the CPU that it leaves. */
static void probe_migrate(void *data, struct task_struct *task, int dest_cpu)
{
	struct latmon_cpu_trace *trace;
	struct latmon_slot *slot;
	bool out_of_quota;
	u64 now;

	if (!latmon_task_is_runnable(task) || task_cpu(task) == dest_cpu)
		return;
	now = latmon_now();
	trace = latmon_task_trace(task);
	if (trace && trace->resched.waiter == task)
		release_waiter(trace);
	/* If its group was last seen out of quota on either CPU, nothing shows whether it is now. */
	out_of_quota = trace && latmon_throttle_migrating(&trace->throttles, task, true, now);
	trace = latmon_cpu_trace_of(per_cpu_ptr(&latmon_cpus, dest_cpu));
	out_of_quota |= trace && latmon_throttle_migrating(&trace->throttles, task, false, now);
	slot = latmon_table_find(&latmon_tasks, task);
	if (slot)
		latmon_wait_move(slot, now, task_cpu(task), out_of_quota);
}

static noinline void note_queued(struct latmon_cpu_trace *trace, struct task_struct *task,
				 bool outranks)
{
	if (outranks && !latmon_task_is_out_of_runtime(task))
		latmon_resched_queued(trace, task, latmon_waking_ns(task),
				      task_cpu(task) == smp_processor_id());
	if (latmon_may_wake_throttled(task))
		latmon_throttle_queued(&trace->throttles, task);
}

/* A woken task has joined a queue, perhaps another CPU's, whose lock is held. */
static void probe_queued(void *data, struct task_struct *task)
{
	const bool real_time = task->prio < MAX_RT_PRIO;
	struct latmon_cpu_trace *trace;
	bool outranks;

	if (task == current || !(real_time || latmon_may_wake_throttled(task)))
		return;
	trace = latmon_task_trace(task);
	if (!trace)
		return;
	outranks = real_time && trace->running && trace->running->prio > task->prio;
	if (outranks || latmon_may_wake_throttled(task))
		note_queued(trace, task, outranks);
}

/* Under the task's run-queue lock, just before it gains or loses an inherited priority. */
static void probe_pi_setprio(void *data, struct task_struct *task, struct task_struct *donor)
{
	struct latmon_cpu_trace *trace = latmon_task_trace(task);

	if (!trace)
		return;
	if (task == trace->running) {
		split_run(trace, task);
		if (donor && donor->prio <= trace->resched.waiter_prio)
			WRITE_ONCE(trace->resched.outranked_ns, 0);
	} else if (task == trace->resched.waiter && !(donor && donor->prio <= task->prio)) {
		release_waiter(trace);
	} else if (latmon_task_is_runnable(task) && task->prio >= MAX_RT_PRIO && donor &&
		   donor->prio < MAX_RT_PRIO) {
		latmon_throttle_boosting(&trace->throttles, task, donor);
	}
}

const struct latmon_probe latmon_sched_cause_probes[] = {
	{ LATMON_PROBE(sched_migrate_task, probe_migrate) },
	{ LATMON_PROBE(sched_wakeup, probe_queued) },
	{ LATMON_PROBE(sched_wakeup_new, probe_queued) },
	{ LATMON_PROBE(sched_pi_setprio, probe_pi_setprio) },
	{},
};
