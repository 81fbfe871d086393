// SPDX-License-Identifier: GPL-2.0
/*
 * Pairs each task's waking or preemption with its switch-in, and offers the wait to the
 * monitors of the CPU where it ended. Waits are stamped on every CPU, as waiters migrate.
 *
 * All of this runs with interrupts off, under a run-queue lock or a task's pi_lock: no
 * wakeup, allocation, printk or sleeping lock.
 */
#include <linux/mm.h>
#include <trace/events/sched.h>

#include "compat.h"
#include "count.h"
#include "cpu.h"
#include "filter.h"
#include "journal.h"
#include "sched.h"
#include "switches.h"
#include "syscalls.h"
#include "timers.h"
#include "tracker.h"
#include "watch.h"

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

static noinline void note_interrupt_waker(struct latmon_slot *slot, u64 now)
{
	const struct latmon_journal *journal = latmon_journal_of(this_cpu_ptr(&latmon_cpus));
	const u64 due_ns = latmon_timers_running_due();

	if (due_ns) {
		latmon_wait_by_timer(slot, now, due_ns, smp_processor_id());
		slot->waker_type = LATMON_WAKER_TIMER;
		return;
	}
	slot->waker_type = in_hardirq() ? LATMON_WAKER_IRQ : LATMON_WAKER_SOFTIRQ;
	slot->waker_cpu = smp_processor_id();
	slot->waker_tid = journal ? latmon_history_interrupt_name(&journal->history) : 0;
}

static __always_inline void begin_wakeup_wait(struct latmon_slot *slot, u64 now)
{
	if (unlikely(!slot)) {
		latmon_count_untracked(this_cpu_ptr(&latmon_cpus));
		return;
	}
	latmon_wait_waking(slot, now);
	if (!in_task())
		note_interrupt_waker(slot, now);
	else if (READ_ONCE(latmon_journals_wanted))
		note_task_waker(slot);
	else
		slot->waker_type = LATMON_WAKER_NONE;
}

static void probe_waking(void *data, struct task_struct *task)
{
	u64 now;

	/* It is running, and this is the one call made without a lock. */
	if (unlikely(task == current))
		return;
	now = latmon_now();
	begin_wakeup_wait(latmon_table_get(&latmon_tasks, task), now);
}

/* Runs in the parent, for every kind of new task. */
static void probe_wakeup_new(void *data, struct task_struct *task)
{
	struct latmon_slot *slot = latmon_table_claim_new(&latmon_tasks, task);

	begin_wakeup_wait(slot, latmon_now());
	if (!slot)
		return;
	latmon_filter_inherit(slot, latmon_tracker_current_slot());
	latmon_syscalls_new_task(slot);
}

/*
 * A task that goes to sleep with a waking noted was either woken while it still ran,
 * which is over, or is being woken right now. In that case its waker still holds
 * pi_lock, or has left it in TASK_WAKING. A stale note must go, since a CPU that is
 * going offline wakes tasks without tracing, and the whole sleep would count as a wait.
 */
static noinline void check_early_waking(struct latmon_slot *slot, struct task_struct *task)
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

static __always_inline void switch_out(struct latmon_cpu *cpu, struct task_struct *prev, u64 now)
{
	struct latmon_slot *slot = cpu->slot;

	if (unlikely(cpu->task != prev)) {
		if (!prev->pid)
			return;
		slot = latmon_table_search_or_claim(&latmon_tasks, prev);
		if (!slot) {
			if (latmon_task_is_runnable(prev))
				latmon_count_untracked(cpu);
			return;
		}
	}
	if (latmon_task_is_runnable(prev)) {
		latmon_wait_switch_out(slot, now, true);
		return;
	}
	latmon_wait_switch_out(slot, now, false);
	if (unlikely(latmon_task_state(prev) == TASK_DEAD))
		latmon_table_release(slot);
	else if (unlikely(READ_ONCE(slot->waking_ns)))
		check_early_waking(slot, prev);
}

/* Made once for each @series, the last that the wait counts in, which then costs no instruction. */
static __always_inline void end_wait(struct latmon_cpu *cpu, struct latmon_slot *slot,
				     struct task_struct *task, enum latmon_series series, u64 now)
{
	const u64 start_ns = latmon_wait_start(slot);
	struct latmon_watch *watch;

	if (unlikely(!start_ns)) {
		latmon_count_untracked(cpu);
	} else if (READ_ONCE(cpu->watches)) {
		latmon_gate_enter(cpu);
		latmon_for_each_watch(watch, cpu)
			latmon_count_wait(watch, slot, task, series, min(start_ns, now), now);
		latmon_gate_exit(this_cpu_ptr(&latmon_cpus));
	}
}

static __always_inline void switch_in(struct latmon_cpu *cpu, struct task_struct *next, u64 now)
{
	struct latmon_slot *slot = next->pid ? latmon_table_find(&latmon_tasks, next) : NULL;

	if (!slot) {
		cpu->task = NULL;
		return;
	}
	cpu->task = next;
	cpu->slot = slot;
	if (latmon_wait_kind(slot) == LATMON_KIND_PREEMPTED)
		end_wait(cpu, slot, next, LATMON_SERIES_PREEMPTED, now);
	else if (latmon_wait_is_timer(slot))
		end_wait(cpu, slot, next, LATMON_SERIES_TIMER_DELAY, now);
	else
		end_wait(cpu, slot, next, LATMON_SERIES_WAKEUP, now);
	latmon_wait_switch_in(slot);
}

static __always_inline void probe_switch(struct task_struct *prev, struct task_struct *next)
{
	const u64 now = latmon_now();
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_journal *journal = latmon_journal_of(cpu);

	if (journal)
		latmon_journal_switch(journal, prev, next, now);
	if (unlikely(READ_ONCE(cpu->streams)))
		latmon_switches_feed(prev, next, now);
	switch_out(cpu, prev, now);
	switch_in(cpu, next, now);
}

LATMON_ADAPT_SCHED_SWITCH(probe_switch)

/* Wakings come first, so that no switch-in is seen without the waking that led to it. */
const struct latmon_probe latmon_sched_probes[] = {
	{ LATMON_PROBE(sched_waking, probe_waking) },
	{ LATMON_PROBE(sched_wakeup_new, probe_wakeup_new) },
	{ LATMON_ADAPTED_PROBE(sched_switch, probe_switch) },
	{},
};

/* A task that is only being placed for its wakeup was never queued on the CPU that it leaves. */
static void probe_migrate(void *data, struct task_struct *task, int dest_cpu)
{
	struct latmon_slot *slot;
	bool out_of_quota;
	u64 now;

	if (!latmon_task_is_runnable(task) || task_cpu(task) == dest_cpu)
		return;
	now = latmon_now();
	out_of_quota = latmon_throttle_moving(task, dest_cpu, now);
	slot = latmon_table_find(&latmon_tasks, task);
	if (!slot)
		return;
	latmon_wait_move(slot, now, task_cpu(task));
	slot->maybe_throttled = out_of_quota;
}

/* A woken task has joined a queue, perhaps another CPU's, whose lock is held. */
static void probe_queued(void *data, struct task_struct *task)
{
	struct latmon_journal *journal;

	if (!latmon_may_wake_throttled(task))
		return;
	journal = latmon_journal_of(per_cpu_ptr(&latmon_cpus, task_cpu(task)));
	if (journal)
		latmon_throttle_queued(&journal->throttles, task);
}

const struct latmon_probe latmon_sched_cause_probes[] = {
	{ LATMON_PROBE(sched_migrate_task, probe_migrate) },
	{ LATMON_PROBE(sched_wakeup, probe_queued) },
	{ LATMON_PROBE(sched_wakeup_new, probe_queued) },
	{},
};
