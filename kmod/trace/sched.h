/* SPDX-License-Identifier: GPL-2.0 */
/* What the scheduler's tracepoints note about tasks and CPUs, whatever the monitors. */
#ifndef _LATMON_SCHED_H
#define _LATMON_SCHED_H

#include "trace/resched.h"
#include "trace/stall.h"
#include "trace/timers.h"

/* For the CPU traces. */
extern const struct latmon_probe latmon_sched_cause_probes[];

/* The probe for sched_waking. */
void latmon_sched_waking(void *data, struct task_struct *task);
struct latmon_slot *latmon_sched_new_task(struct task_struct *task);

/* The rest is for sched_switch. */
void latmon_sched_check_early_waking(struct latmon_slot *slot, struct task_struct *task);
void latmon_sched_yield_period(struct latmon_slot *slot, struct task_struct *task, u64 now);

static __always_inline void latmon_sched_end_run(struct latmon_cpu_trace *trace,
						 struct task_struct *prev, struct task_struct *next,
						 u64 now)
{
	struct latmon_run *run = latmon_history_end_run(&trace->history, now);

	latmon_identity_capture(&run->task, prev);
	if (unlikely(trace->resched.need_resched_ns | trace->resched.outranked_ns))
		latmon_resched_end_run(trace, run, next);
	latmon_history_commit_run(&trace->history, now);

	/* Who sees what follows has seen the run. Pairs with latmon_cpu_trace_walk(). */
	smp_wmb();
	WRITE_ONCE(trace->running, next);
	latmon_throttle_switch(&trace->throttles, prev, next, now);
}

/* As a wait begins, for latmon_limits_capture(). */
static __always_inline void latmon_note_task_group(struct latmon_slot *slot,
						   const struct task_struct *task)
{
	WRITE_ONCE(slot->task_group, latmon_quota_task_group(task));
}

/* Returns whether @prev is the idle task. */
static __always_inline bool latmon_sched_switch_out(struct latmon_cpu *cpu,
						    struct task_struct *prev, unsigned int state,
						    u64 now)
{
	struct latmon_slot *slot = cpu->slot;

	if (unlikely(cpu->task != prev)) {
		if (!prev->pid)
			return true;
		slot = latmon_table_search_or_claim(&latmon_tasks, prev);
		if (!slot) {
			if (latmon_task_is_runnable(prev) && prev != latmon_tasks.ignored)
				latmon_count_untracked(cpu);
			return false;
		}
	}
	if (latmon_task_is_runnable(prev)) {
		latmon_note_task_group(slot, prev);
		if (latmon_task_has_yielded_period(prev))
			latmon_sched_yield_period(slot, prev, now);
		else
			latmon_wait_switch_out(slot, now, true);
		return false;
	}
	latmon_wait_switch_out(slot, now, false);
	if (unlikely(latmon_may_stall(slot, prev, state))) {
		if (state == TASK_DEAD) {
			latmon_table_release(slot);
			return false;
		}
		latmon_stall_sleep(slot, prev, state, now);
	}
	if (unlikely(READ_ONCE(slot->waking_ns)))
		latmon_sched_check_early_waking(slot, prev);
	return false;
}

#endif /* _LATMON_SCHED_H */
