// SPDX-License-Identifier: GPL-2.0
/*
 * A call is followed on every CPU, since it can migrate, and belongs to the one where it
 * returns. Only the task itself, and the switches that involve it, touch its state.
 *
 * Newer kernels call these probes with preemption on, so they turn it off themselves.
 */
#include <linux/compat.h>
#include <linux/vmalloc.h>
#include <trace/events/syscalls.h>

#include "compat.h"
#include "core/syscall_table.h"
#include "monitor/events.h"
#include "monitor/filter.h"
#include "trace/tasks.h"

struct call {
	u64 enter_ns; /* 0 outside a call */
	u64 asleep_ns;
	u64 waiting_ns;
	u32 nr;
	u8 flags;    /* LATMON_SYSCALL_* */
	u8 outcome;  /* so far */
	bool forked; /* it will return from a call that its parent made */
};

struct latmon_calls {
	struct rcu_head rcu;
	struct call by_slot[];
};

struct latmon_calls __rcu *latmon_calls __read_mostly;

/* With preemption off or under rcu_read_lock(). NULL if @slot is, or calls are not followed. */
static __always_inline struct call *call_of(const struct latmon_slot *slot)
{
	struct latmon_calls *all = rcu_dereference_check(latmon_calls, rcu_read_lock_sched_held());

	return all && slot ? &all->by_slot[slot - latmon_tasks.slots] : NULL;
}

/* A probe that was preempted can outlive the task table; then there are no calls either. */
static __always_inline const struct latmon_slot *current_slot(const struct latmon_cpu *cpu)
{
	if (unlikely(!rcu_access_pointer(latmon_calls)))
		return NULL;
	return likely(cpu->task == current) ? cpu->slot :
					      latmon_table_search_or_claim(&latmon_tasks, current);
}

static __always_inline bool wants(const struct latmon_monitor_cpu *mcpu,
				  const struct latmon_counters *counters,
				  const struct latmon_slot *slot)
{
	return counters->syscalls &&
	       (!mcpu->filter || latmon_filter_matches(mcpu->filter, current, slot));
}

/* Under latmon_read_lock(): the current task's @call will never be seen to return. */
static void count_unended(const struct latmon_slot *slot, const struct call *call)
{
	struct latmon_monitor_cpu *mcpu;

	latmon_for_each_monitor_cpu(mcpu, this_cpu_ptr(&latmon_cpus)) {
		struct latmon_counters *counters = READ_ONCE(mcpu->counters);

		if (call->enter_ns >= mcpu->since_ns && wants(mcpu, counters, slot))
			counters->syscalls->unended++;
	}
}

static noinline void abandon(const struct latmon_slot *slot, const struct call *call)
{
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	unsigned long flags;

	local_irq_save(flags);
	latmon_read_lock(cpu);
	count_unended(slot, call);
	latmon_read_unlock(cpu);
	local_irq_restore(flags);
}

static void probe_enter(void *data, struct pt_regs *regs, long nr)
{
	const struct latmon_slot *slot;
	struct call *call;

	preempt_disable_notrace();
	slot = current_slot(this_cpu_ptr(&latmon_cpus));
	call = call_of(slot);
	if (likely(call)) {
		if (unlikely(call->enter_ns))
			abandon(slot, call);
		*call = (struct call){
			.nr = nr,
			.flags = latmon_in_32bit_syscall() ? LATMON_SYSCALL_32BIT : 0,
		};
		WRITE_ONCE(call->enter_ns, latmon_now());
	}
	preempt_enable_notrace();
}

static noinline void record_slow_call(struct latmon_monitor_cpu *mcpu,
				      struct latmon_counters *counters, const struct call *call,
				      long result, u64 now)
{
	struct latmon_syscall *record =
		latmon_output_reserve(mcpu, counters, LATMON_RECORD_SYSCALL, sizeof(*record), now);

	if (!record)
		return;
	record->time_ns = now;
	record->duration_ns = latmon_elapsed(call->enter_ns, now);
	record->asleep_ns = min(call->asleep_ns, record->duration_ns);
	record->waiting_ns = min(call->waiting_ns, record->duration_ns - record->asleep_ns);
	record->result = result;
	record->nr = call->nr;
	record->outcome = call->outcome;
	record->flags = call->flags;
	latmon_identity_capture(&record->task, current);
	latmon_identity_export(&record->task, mcpu->monitor->pid_ns, now);
	latmon_output_commit(mcpu);
}

static __always_inline void offer_call(struct latmon_monitor_cpu *mcpu,
				       const struct latmon_slot *slot, const struct call *call,
				       long result, u64 now)
{
	struct latmon_counters *counters = READ_ONCE(mcpu->counters);
	struct latmon_syscall_stats *stats;
	u64 ns;

	if (!wants(mcpu, counters, slot))
		return;
	if (unlikely(!call || call->enter_ns < mcpu->since_ns)) {
		counters->syscalls->unstarted += !(call && call->forked);
		return;
	}
	ns = latmon_elapsed(call->enter_ns, now);
	stats = latmon_syscall_table_get(counters->syscalls, call->nr, call->flags, mcpu->cpu);
	latmon_syscall_stats_add(stats, call->outcome, ns, call->asleep_ns, call->waiting_ns);
	if (unlikely(ns >= READ_ONCE(mcpu->syscall_threshold_ns)))
		record_slow_call(mcpu, counters, call, result, now);
}

static void probe_exit(void *data, struct pt_regs *regs, long result)
{
	const struct latmon_slot *slot;
	struct latmon_monitor_cpu *mcpu;
	struct latmon_cpu *cpu;
	unsigned long flags;
	struct call *call;

	local_irq_save(flags);
	cpu = this_cpu_ptr(&latmon_cpus);
	slot = current_slot(cpu);
	call = call_of(slot);
	if (READ_ONCE(cpu->mcpus)) {
		const u64 now = latmon_now();

		latmon_read_lock(cpu);
		latmon_for_each_monitor_cpu(mcpu, cpu)
			offer_call(mcpu, slot, call, result, now);
		latmon_read_unlock(cpu);
	}
	if (likely(call)) {
		WRITE_ONCE(call->enter_ns, 0);
		call->forked = false;
	}
	local_irq_restore(flags);
}

void latmon_syscalls_new_task(const struct latmon_slot *slot)
{
	struct call *call = call_of(slot);

	if (call)
		*call = (struct call){ .forked = true };
}

static void note_off_cpu(struct call *call, const struct latmon_slot *slot, u64 now)
{
	const u64 start_ns = latmon_wait_start(slot) ?: now;

	call->asleep_ns += latmon_elapsed(slot->out_ns, start_ns);
	call->waiting_ns += latmon_elapsed(start_ns, now);
	if (!slot->preempted)
		call->outcome = LATMON_OUTCOME_BLOCKED;
	else if (call->outcome == LATMON_OUTCOME_NO_SWITCH)
		call->outcome = LATMON_OUTCOME_PREEMPTED;
}

void latmon_syscalls_switch(const struct task_struct *prev_task,
			    const struct latmon_slot *prev_slot,
			    const struct latmon_slot *next_slot, u64 now)
{
	struct call *next = call_of(next_slot);
	struct call *prev = call_of(prev_slot);

	if (next && next->enter_ns)
		note_off_cpu(next, next_slot, now);
	if (prev && latmon_task_state(prev_task) == TASK_DEAD) {
		count_unended(prev_slot, prev);
		*prev = (struct call){};
	}
}

/* Whether @slot's task, which may be running elsewhere, is in a call begun since then. Under RCU. */
bool latmon_syscalls_in_progress(const struct latmon_slot *slot, u64 since_ns)
{
	const struct call *call = call_of(slot);

	return call && READ_ONCE(call->enter_ns) >= since_ns;
}

/* The exit comes first, so that no entry is seen without it. */
static const struct latmon_probe syscall_probes[] = {
	{ LATMON_PROBE(sys_exit, probe_exit) },
	{ LATMON_PROBE(sys_enter, probe_enter) },
	{},
};

static const struct latmon_probe *const probe_lists[] = { syscall_probes, NULL };

size_t latmon_syscalls_memory(void)
{
	return sizeof(struct latmon_calls) + latmon_tasks.size * sizeof(struct call);
}

static void free_calls(struct rcu_head *rcu)
{
	vfree(container_of(rcu, struct latmon_calls, rcu));
}

static void retire_calls(void)
{
	struct latmon_calls *all = rcu_replace_pointer(latmon_calls, NULL, true);

	latmon_switches_follow(-1);
	call_rcu(&all->rcu, free_calls);
}

int latmon_syscalls_start(void)
{
	struct latmon_calls *all = vzalloc(latmon_syscalls_memory());
	int err;

	if (!all)
		return -ENOMEM;
	rcu_assign_pointer(latmon_calls, all);
	latmon_switches_follow(1);
	err = latmon_probes_register(probe_lists);
	if (err)
		retire_calls();
	return err;
}

void latmon_syscalls_stop(void)
{
	latmon_probes_unregister(probe_lists);
	retire_calls();
}
