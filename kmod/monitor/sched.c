// SPDX-License-Identifier: GPL-2.0
/*
 * The hot path: ends each wait at its switch-in, and counts it in every monitor of that CPU.
 * Interrupts are off and the run-queue lock is held: no wakeup, allocation, printk or sleeping lock.
 */
#include <linux/mm.h>
#include <trace/events/sched.h>

#include "compat.h"
#include "monitor/events.h"
#include "monitor/filter.h"
#include "monitor/rows.h"
#include "trace/interrupted.h"
#include "trace/sched.h"

/* As OPTIMIZER_HIDE_VAR(), and the compiler must also take @var to change whenever @on does. */
#define latmon_pretend_dependent(var, on) asm("" : "+r"(var) : "r"(on))

/* Under latmon_read_lock(). A wait in LATMON_SERIES_TIMER_DELAY also counts as a wakeup. */
static __always_inline void count_wait(struct latmon_monitor_cpu *mcpu, struct latmon_slot *slot,
				       struct task_struct *task, enum latmon_series series,
				       u64 start_ns, u64 now)
{
	const enum latmon_kind kind = (enum latmon_kind)latmon_wait_series(series);
	struct latmon_value wait, delay;
	struct latmon_counters *counters;
	u64 end_ns = now;

	if (unlikely(start_ns < mcpu->since_ns))
		return;
	if (unlikely(mcpu->filter) && !latmon_filter_matches(mcpu->filter, task, slot))
		return;

	/* Saves 11 instructions: the buckets would be hoisted out of end_wait()'s loop and spilled. */
	latmon_pretend_dependent(end_ns, mcpu);
	wait = latmon_value_of(end_ns - start_ns);
	delay = wait;
	counters = READ_ONCE(mcpu->counters);
	latmon_counters_add(counters, latmon_wait_series(series), wait);
	if (series == LATMON_SERIES_TIMER_DELAY) {
		delay = latmon_value_of(wait.ns + latmon_wait_due_to_waking(slot));
		latmon_counters_add(counters, series, delay);
		if (counters->microseconds)
			latmon_microseconds_add(counters->microseconds, delay.ns);
	}
	if (mcpu->detailed) {
		if (counters->rows)
			latmon_rows_add(counters->rows, &slot->row[mcpu->monitor_index], task,
					series, wait, delay);
		if (mcpu->culprits && delay.ns < latmon_threshold(mcpu, kind, task)) {
			latmon_culprits_offer(mcpu, counters, slot, task, delay.ns, start_ns, now);
			return;
		}
	}
	if (unlikely(delay.ns >= latmon_threshold(mcpu, kind, task)))
		latmon_outlier_wait(mcpu, counters, slot, task, start_ns, now);
}

/* Made once for each @series, the last that the wait counts in, which then costs no instruction. */
static __always_inline void end_wait(struct latmon_cpu *cpu, struct latmon_slot *slot,
				     struct task_struct *task, enum latmon_series series, u64 now)
{
	const u64 start_ns = latmon_wait_start(slot);
	struct latmon_monitor_cpu *mcpu;

	if (unlikely(!start_ns)) {
		latmon_count_untracked(cpu);
	} else if (READ_ONCE(cpu->mcpus)) {
		latmon_read_lock(cpu);
		latmon_for_each_monitor_cpu(mcpu, cpu)
			count_wait(mcpu, slot, task, series, min(start_ns, now), now);
		latmon_read_unlock_this_cpu();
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
	if (latmon_on_slow_path(slot))
		latmon_stalls_switch_in(slot, next, now);
	if (latmon_wait_kind(slot) == LATMON_KIND_PREEMPTED)
		end_wait(cpu, slot, next, LATMON_SERIES_PREEMPTED, now);
	else if (latmon_wait_is_timer(slot))
		end_wait(cpu, slot, next, LATMON_SERIES_TIMER_DELAY, now);
	else
		end_wait(cpu, slot, next, LATMON_SERIES_WAKEUP, now);
	latmon_wait_switch_in(slot);
}

static __always_inline void probe_switch(struct task_struct *prev, struct task_struct *next,
					 unsigned int prev_state)
{
	const u64 now = latmon_now();
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_cpu_trace *trace = latmon_cpu_trace_of(cpu);

	if (trace)
		latmon_sched_end_run(trace, prev, next, now);
	if (unlikely(READ_ONCE(cpu->switch_work))) {
		if (READ_ONCE(cpu->interrupted))
			latmon_interrupted_flush();
		if (READ_ONCE(cpu->streams) || cpu->followed)
			latmon_switches_feed(prev, next, now);
	}
	if (latmon_sched_switch_out(cpu, prev, prev_state, now) && unlikely(cpu->stopped_samplers))
		latmon_samplers_restart(cpu, now);
	switch_in(cpu, next, now);
}

LATMON_ADAPT_SCHED_SWITCH(probe_switch)

/* Runs in the parent, for every kind of new task. */
static void probe_wakeup_new(void *data, struct task_struct *task)
{
	struct latmon_slot *slot = latmon_sched_new_task(task);

	if (!slot)
		return;
	latmon_filter_inherit(slot, latmon_current_slot());
	latmon_syscalls_new_task(slot);
}

/* Wakings come first, so that no switch-in is seen without the waking that led to it. */
const struct latmon_probe latmon_sched_probes[] = {
	{ LATMON_PROBE(sched_waking, latmon_sched_waking) },
	{ LATMON_PROBE(sched_wakeup_new, probe_wakeup_new) },
	{ LATMON_ADAPTED_PROBE(sched_switch, probe_switch) },
	{},
};
