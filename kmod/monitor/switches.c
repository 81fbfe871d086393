// SPDX-License-Identifier: GPL-2.0
/* The stream of every switch, which samples, system calls and cycles also follow. */
#include <linux/cpu.h>

#include "compat.h"
#include "monitor/cycles.h"
#include "monitor/events.h"
#include "monitor/filter.h"

/* A switch, before it has changed either slot. A task that has none has NULL. */
struct switch_args {
	struct task_struct *prev;
	struct task_struct *next;
	const struct latmon_slot *prev_slot;
	const struct latmon_slot *next_slot;
	u64 now;
};

static noinline void fill_move(struct latmon_switch *record, const struct latmon_slot *slot,
			       u64 start_ns)
{
	struct latmon_leg legs[LATMON_MAX_LEGS];
	const unsigned int count =
		latmon_wait_legs(slot, start_ns, record->time_ns, record->header.cpu, legs);

	record->moved_ns = latmon_elapsed(start_ns, legs[count - 1].start_ns);
	record->from_cpu = count == 2 ? legs[0].cpu : LATMON_NONE;
}

static noinline void translate_ids(struct latmon_switch *record, const struct latmon_slot *slot,
				   struct pid_namespace *ns)
{
	latmon_identity_look_up(&record->prev.tid, &record->prev.pid, ns, record->time_ns);
	latmon_identity_look_up(&record->next.tid, &record->next.pid, ns, record->time_ns);
	if (record->waker_tid != LATMON_NONE) {
		u32 pid = slot->waker_pid;

		latmon_identity_look_up(&record->waker_tid, &pid, ns, slot->waking_ns);
	}
}

/* Returns the flag for the kind of wait, if there was one. */
static u32 fill_wait(struct latmon_switch *record, const struct latmon_monitor_cpu *mcpu,
		     const struct latmon_slot *slot)
{
	const u64 start_ns = slot ? latmon_wait_start(slot) : 0;

	record->waker_tid = LATMON_NONE;
	record->waker_cpu = LATMON_NONE;
	record->from_cpu = 0;
	record->moved_ns = 0;
	if (start_ns < mcpu->since_ns) {
		record->wait_ns = 0;
		return 0;
	}
	record->wait_ns = latmon_elapsed(start_ns, record->time_ns);
	if (unlikely(slot->move_count))
		fill_move(record, slot, start_ns);
	if (slot->preempted)
		return LATMON_SWITCH_NEXT_PREEMPTED;
	record->waker_cpu = slot->waker_cpu;
	if (slot->waker_type == LATMON_WAKER_TASK)
		record->waker_tid = slot->waker_tid;
	return LATMON_SWITCH_NEXT_WOKEN;
}

static __always_inline void fill_task(struct latmon_task *id, struct task_struct *task)
{
	latmon_identity_capture(id, task);
	latmon_identity_tidy(id);
	id->reserved = 0;
}

static __always_inline u32 task_flags(const struct latmon_monitor_cpu *mcpu,
				      const struct switch_args *args)
{
	u32 flags = 0;

	if (latmon_task_is_runnable(args->prev) && args->prev->pid &&
	    !latmon_task_has_yielded_period(args->prev))
		flags |= LATMON_SWITCH_PREV_RUNNABLE;
	else if (unlikely(latmon_task_state(args->prev) == TASK_DEAD))
		flags |= LATMON_SWITCH_PREV_DEAD;
	if (latmon_filter_passes(mcpu->filter, args->prev, args->prev_slot))
		flags |= LATMON_SWITCH_PREV_WATCHED;
	if (latmon_filter_passes(mcpu->filter, args->next, args->next_slot))
		flags |= LATMON_SWITCH_NEXT_WATCHED;
	return flags;
}

/* A thread's ids are released before its last switch, so it leaves as it came. */
static void keep_identity(struct latmon_switch *record, struct latmon_last_next *last_next,
			  const struct switch_args *args)
{
	if (unlikely(!pid_alive(args->prev)) && last_next->task == args->prev) {
		record->prev.tid = last_next->tid;
		record->prev.pid = last_next->pid;
		if (last_next->watched)
			record->flags |= LATMON_SWITCH_PREV_WATCHED;
	}
	last_next->task = args->next;
	last_next->tid = record->next.tid;
	last_next->pid = record->next.pid;
	last_next->watched = record->flags & LATMON_SWITCH_NEXT_WATCHED;
}

/* The record does not come zeroed, so a field that is added to it must be written here. */
static_assert(sizeof(struct latmon_switch) == 136);

static void record_switch(struct latmon_monitor_cpu *mcpu, const struct switch_args *args)
{
	struct latmon_switch *record = latmon_ring_reserve_dirty(&mcpu->ring, LATMON_RECORD_SWITCH,
								 sizeof(*record), args->now);

	if (!latmon_count_record(READ_ONCE(mcpu->counters), record)) {
		mcpu->last_next.task = NULL;
		return;
	}
	record->time_ns = args->now;
	record->off_cpu_ns = latmon_off_cpu_ns(mcpu, args->next_slot, args->now);
	fill_task(&record->prev, args->prev);
	fill_task(&record->next, args->next);
	record->flags = fill_wait(record, mcpu, args->next_slot) | task_flags(mcpu, args);
	if (unlikely(mcpu->monitor->pid_ns != &init_pid_ns))
		translate_ids(record, args->next_slot, mcpu->monitor->pid_ns);
	keep_identity(record, &mcpu->last_next, args);
	latmon_output_commit(mcpu);
}

void latmon_switches_follow(int change)
{
	unsigned int cpu;

	cpus_read_lock();
	for_each_possible_cpu(cpu)
		latmon_cpu_add_streams(per_cpu_ptr(&latmon_cpus, cpu), change);
	cpus_read_unlock();
}

void latmon_switches_feed(struct task_struct *prev, struct task_struct *next, u64 now)
{
	struct switch_args args = {
		.prev = prev,
		.next = next,
		.prev_slot = latmon_current_slot(),
		.now = now,
	};
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_monitor_cpu *mcpu;

	if (cpu->followed)
		latmon_cycles_switch_out(prev, args.prev_slot, now);
	if (!READ_ONCE(cpu->streams))
		return;
	args.next_slot = next->pid ? latmon_table_find(&latmon_tasks, next) : NULL;
	latmon_read_lock(cpu);
	if (latmon_syscalls_are_followed())
		latmon_syscalls_switch(prev, args.prev_slot, args.next_slot, now);
	latmon_for_each_monitor_cpu(mcpu, cpu) {
		if (mcpu->monitor->switches)
			record_switch(mcpu, &args);
		if (mcpu->monitor->samples)
			latmon_samples_switch(mcpu, next, args.next_slot, now);
	}
	latmon_read_unlock(cpu);
}
