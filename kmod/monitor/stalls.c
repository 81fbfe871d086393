// SPDX-License-Identifier: GPL-2.0
/*
 * Counting each stall as it ends, and the probes that only stalls need. Newer kernels call those
 * with preemption on, and they can outlive the task table, which latmon_stall_own_slot() sees to.
 */
#include <linux/binfmts.h>
#include <linux/idr.h>
#include <linux/mmzone.h>
#include <trace/events/lock.h>
#include <trace/events/sched.h>
#include <trace/events/vmscan.h>

struct compact_control;
#include <trace/events/compaction.h>

#include "monitor/cycles.h"
#include "monitor/events.h"
#include "monitor/filter.h"
#include "monitor/rows.h"
#include "trace/stall.h"

void latmon_stalls_adjust(struct latmon_delay *delay, const struct latmon_monitor *monitor,
			  struct task_struct *task, const struct latmon_slot *slot)
{
	const u64 since_ns = min(READ_ONCE(monitor->since_ns), delay->end_ns);
	const u64 until_ns = latmon_stall_excused_until(
		delay, task, slot, READ_ONCE(monitor->config.flags) & LATMON_CONFIG_STARTUP);
	struct latmon_sleep *sleep = &delay->sleep;

	if (sleep->start_ns < since_ns) {
		sleep->start_ns = since_ns;
		sleep->flags |= LATMON_STALL_EARLIER;
	}
	sleep->excused_ns = latmon_elapsed(sleep->start_ns, min(until_ns, delay->end_ns));
}

/* Under latmon_read_lock(). */
static void count_stall(struct latmon_monitor_cpu *mcpu, struct latmon_slot *slot,
			struct task_struct *task, const struct latmon_delay *whole)
{
	struct latmon_counters *counters = READ_ONCE(mcpu->counters);
	struct latmon_cpu_stats *stats = &counters->stats;
	const u64 waking_ns = whole->legs[1].start_ns;
	const u8 reason = whole->sleep.cause;
	struct latmon_delay delay;
	u64 ns, reason_ns;

	if (!mcpu->monitor->stalls || waking_ns < mcpu->since_ns ||
	    !latmon_filter_passes_user(mcpu->filter, task, slot))
		return;
	delay = *whole;
	latmon_stalls_adjust(&delay, mcpu->monitor, task, slot);
	ns = latmon_delay_ns(&delay);
	reason_ns = latmon_elapsed(delay.sleep.start_ns, waking_ns);
	latmon_counters_add(counters, LATMON_SERIES_STALL, latmon_value_of(ns));
	stats->stall_ns[reason - LATMON_FIRST_REASON] += reason_ns;
	stats->unexcused_ns = max(stats->unexcused_ns, ns - delay.sleep.excused_ns);
	if (counters->rows)
		latmon_rows_add_stall(counters->rows, &slot->row[mcpu->monitor_index], task, reason,
				      reason_ns, ns);
	if (ns >= latmon_threshold(mcpu, LATMON_KIND_STALL, task))
		latmon_outlier_delay(mcpu, counters, slot, task, &delay);
}

/* With interrupts off. */
static void end_stall(struct latmon_slot *slot, struct task_struct *task,
		      const struct latmon_delay *delay)
{
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_monitor_cpu *mcpu;

	latmon_read_lock(cpu);
	latmon_for_each_monitor_cpu(mcpu, cpu)
		count_stall(mcpu, slot, task, delay);
	latmon_read_unlock(cpu);
}

/* Not inline, so that other switches do not clear @delay. */
static noinline void end_sleep(struct latmon_slot *slot, struct task_struct *task, u64 now)
{
	const u64 start_ns = latmon_stall_start(slot);
	struct latmon_delay delay;

	latmon_off_cpu_capture(&delay, task, task_pt_regs(task), slot, now);
	/* A frozen task whose timer was not due before the thaw has lost nothing. */
	if (start_ns && start_ns <= delay.legs[1].start_ns) {
		delay.sleep.start_ns = start_ns;
		end_stall(slot, task, &delay);
	}
}

void latmon_stalls_switch_in(struct latmon_slot *slot, struct task_struct *task, u64 now)
{
	const struct latmon_stall_state *state = &slot->stall;

	if (latmon_cycles_are_followed())
		latmon_cycles_switch_in(task, slot, now);
	if (state->reclaims || atomic_read(&state->waiters))
		latmon_holder_switch_in(slot, task, now);
	if (state->reason && !state->reclaims)
		end_sleep(slot, task, now);
	latmon_stall_switch_in(slot, task, now);
}

/* @data is the LATMON_NAME_* for latmon_stall_reclaim_begin(). */
static void begin_reclaim(void *data)
{
	struct latmon_slot *slot;
	unsigned long flags;

	local_irq_save(flags);
	slot = latmon_task_can_stall(current) ? latmon_stall_own_slot() : NULL;
	if (slot)
		latmon_stall_reclaim_begin(slot, (uintptr_t)data, latmon_now());
	local_irq_restore(flags);
}

static void end_reclaim(void *data)
{
	struct latmon_delay delay;
	struct latmon_slot *slot;
	unsigned long flags;

	local_irq_save(flags);
	slot = latmon_stall_own_slot();
	if (slot && slot->stall.reclaims == 1) {
		latmon_reclaim_capture(&delay, current, task_pt_regs(current), slot, latmon_now());
		if (atomic_read(&slot->stall.waiters))
			latmon_holder_log(slot, current, &delay);
		end_stall(slot, current, &delay);
		WRITE_ONCE(slot->stall.reclaim_ns, 0);
	}
	if (slot && slot->stall.reclaims)
		WRITE_ONCE(slot->stall.reclaims, slot->stall.reclaims - 1);
	local_irq_restore(flags);
}

LATMON_ADAPT_RECLAIM_BEGIN(probe_reclaim_begin, begin_reclaim)
LATMON_ADAPT_RECLAIM_END(probe_reclaim_end, end_reclaim)
LATMON_ADAPT_COMPACTION_BEGIN(probe_compaction_begin, begin_reclaim)
LATMON_ADAPT_COMPACTION_END(probe_compaction_end, end_reclaim)

static void probe_node_reclaim_begin(void *data, int node, int order, gfp_t flags)
{
	begin_reclaim(data);
}

static void probe_exec(void *data, struct task_struct *task, pid_t old_pid,
		       struct linux_binprm *program)
{
	struct latmon_slot *slot;
	unsigned long flags;

	local_irq_save(flags);
	slot = latmon_stall_own_slot();
	if (slot)
		latmon_stall_exec(slot, latmon_now());
	local_irq_restore(flags);
}

#ifdef LATMON_HAVE_CONTENTION
/* Spinning locks come here too, from any context, latmon's own included. */
static void probe_contention_begin(void *data, void *lock, unsigned int lock_flags)
{
	struct latmon_slot *slot;
	unsigned long flags;

	if (lock_flags & LCB_F_SPIN)
		return;
	local_irq_save(flags);
	slot = latmon_stall_own_slot();
	if (slot && !slot->stall.reclaims) {
		slot->stall.lock = lock;
		slot->stall.lock_type = latmon_kernel_lock_type(lock_flags);
		WRITE_ONCE(slot->policy, LATMON_SLOW_PATH);
	}
	local_irq_restore(flags);
}

/* Within a switch, latmon_cpus.task is already the next task, so that leaves the slot alone. */
static void probe_contention_end(void *data, void *lock, int result)
{
	struct latmon_cpu *cpu;

	preempt_disable_notrace();
	cpu = this_cpu_ptr(&latmon_cpus);
	if (READ_ONCE(latmon_stalls_wanted) && READ_ONCE(cpu->task) == current &&
	    cpu->slot->stall.lock == lock)
		cpu->slot->stall.lock = NULL;
	preempt_enable_notrace();
}
#endif

#define NAMED(name) .data = (void *)LATMON_NAME_##name

/* Each end comes first, so that no beginning is seen without it. */
static const struct latmon_probe stall_probes[] = {
#ifdef LATMON_HAVE_CONTENTION
	{ LATMON_PROBE(contention_end, probe_contention_end) },
	{ LATMON_PROBE(contention_begin, probe_contention_begin) },
#endif
	{ LATMON_ADAPTED_PROBE(mm_vmscan_direct_reclaim_end, probe_reclaim_end) },
	{ LATMON_ADAPTED_PROBE(mm_vmscan_direct_reclaim_begin, probe_reclaim_begin),
	  NAMED(RECLAIM) },
	{ LATMON_ADAPTED_PROBE(mm_vmscan_node_reclaim_end, probe_reclaim_end) },
	{ LATMON_PROBE(mm_vmscan_node_reclaim_begin, probe_node_reclaim_begin), NAMED(RECLAIM) },
#ifdef CONFIG_MEMCG
	{ LATMON_ADAPTED_PROBE(mm_vmscan_memcg_reclaim_end, probe_reclaim_end) },
	{ LATMON_ADAPTED_PROBE(mm_vmscan_memcg_reclaim_begin, probe_reclaim_begin) },
#endif
#ifdef CONFIG_COMPACTION
	{ LATMON_ADAPTED_PROBE(mm_compaction_end, probe_compaction_end) },
	{ LATMON_ADAPTED_PROBE(mm_compaction_begin, probe_compaction_begin), NAMED(COMPACTION) },
#endif
	{ LATMON_PROBE(sched_process_exec, probe_exec) },
	{},
};

static const struct latmon_probe *const probe_lists[] = { stall_probes, NULL };

/* Whether @task is asleep in a way that a switch-out would look into. Under its pi_lock. */
static bool may_be_stalled(struct task_struct *task)
{
	const struct latmon_slot quiet = { .policy = task->policy };

	return latmon_task_is_asleep(task) &&
	       latmon_may_stall(&quiet, task, latmon_task_state(task));
}

/* Gives a reason to a task that went to sleep before the probes were there. */
static void adopt(struct task_struct *task, void *data)
{
	struct latmon_slot *slot = NULL;

	raw_spin_lock_irq(&task->pi_lock);
	if (READ_ONCE(latmon_stalls_wanted) && latmon_task_can_stall(task) && may_be_stalled(task))
		slot = latmon_table_get(&latmon_tasks, task);
	if (slot && !slot->stall.reason) {
		const u64 now = latmon_now();

		slot->out_ns = slot->out_ns ?: now;
		latmon_stall_sleep(slot, task, latmon_task_state(task), now);
	}
	raw_spin_unlock_irq(&task->pi_lock);
}

/* Goes by id so that it can yield between any two tasks, as unfinished.c does. */
static void adopt_all(void)
{
	struct pid *pid;
	int id = 0;

	do {
		struct task_struct *task;
		bool wanted = false;

		id++;
		rcu_read_lock();
		pid = idr_get_next(&init_pid_ns.idr, &id);
		task = pid_task(pid, PIDTYPE_PID);
		if (task && latmon_task_can_stall(task)) {
			raw_spin_lock_irq(&task->pi_lock);
			latmon_stall_note_real_time(task);
			wanted = may_be_stalled(task);
			raw_spin_unlock_irq(&task->pi_lock);
		}
		if (wanted)
			get_task_struct(task);
		rcu_read_unlock();
		if (wanted) {
			latmon_remote_call(task, adopt, &id, 0);
			put_task_struct(task);
		}
		cond_resched();
	} while (pid);
}

int latmon_stalls_start(void)
{
	u64 i;
	int err;

	/* An earlier monitor may have stopped between a task's two tracepoints. */
	for (i = 0; i < latmon_tasks.size; i++) {
		struct latmon_slot *slot = &latmon_tasks.slots[i];

		if (READ_ONCE(slot->task)) {
			WRITE_ONCE(slot->stall.reclaims, 0);
			WRITE_ONCE(slot->stall.lock, NULL);
		}
		if (!(i % 1024))
			cond_resched();
	}
	err = latmon_probes_register(probe_lists);
	if (err)
		return err;
	WRITE_ONCE(latmon_stalls_wanted, true);
	adopt_all();
	return 0;
}

void latmon_stalls_stop(void)
{
	WRITE_ONCE(latmon_stalls_wanted, false);
	latmon_probes_unregister(probe_lists);
}
