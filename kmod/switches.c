// SPDX-License-Identifier: GPL-2.0
#include "compat.h"
#include "filter.h"
#include "identity.h"
#include "monitor.h"
#include "switches.h"
#include "syscalls.h"
#include "tracker.h"

/* A switch, before it has changed either slot. A task that has none has NULL. */
struct handover {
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
static u32 fill_wait(struct latmon_switch *record, const struct latmon_watch *watch,
		     const struct latmon_slot *slot)
{
	const u64 start_ns = slot ? latmon_wait_start(slot) : 0;

	record->waker_tid = LATMON_NONE;
	record->waker_cpu = LATMON_NONE;
	record->from_cpu = 0;
	record->moved_ns = 0;
	if (start_ns < watch->since_ns) {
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
	latmon_identity_tidy_name(id->comm);
	id->reserved = 0;
}

static __always_inline u32 task_flags(const struct latmon_watch *watch,
				      const struct handover *handover)
{
	u32 flags = 0;

	if (latmon_task_is_runnable(handover->prev) && handover->prev->pid)
		flags |= LATMON_SWITCH_PREV_RUNNABLE;
	else if (unlikely(latmon_task_state(handover->prev) == TASK_DEAD))
		flags |= LATMON_SWITCH_PREV_DEAD;
	if (latmon_filter_passes(watch->filter, handover->prev, handover->prev_slot))
		flags |= LATMON_SWITCH_PREV_WATCHED;
	if (latmon_filter_passes(watch->filter, handover->next, handover->next_slot))
		flags |= LATMON_SWITCH_NEXT_WATCHED;
	return flags;
}

/* A thread's ids are released before its last switch, so it leaves as it came. */
static void keep_identity(struct latmon_switch *record, struct latmon_arrival *arrival,
			  const struct handover *handover)
{
	if (unlikely(!pid_alive(handover->prev)) && arrival->task == handover->prev) {
		record->prev.tid = arrival->tid;
		record->prev.pid = arrival->pid;
		if (arrival->watched)
			record->flags |= LATMON_SWITCH_PREV_WATCHED;
	}
	arrival->task = handover->next;
	arrival->tid = record->next.tid;
	arrival->pid = record->next.pid;
	arrival->watched = record->flags & LATMON_SWITCH_NEXT_WATCHED;
}

/* The record does not come zeroed, so a field that is added to it must be written here. */
static_assert(sizeof(struct latmon_switch) == 136);

static void record_switch(struct latmon_watch *watch, const struct handover *handover)
{
	struct latmon_switch *record = latmon_ring_reserve_dirty(&watch->ring, LATMON_RECORD_SWITCH,
								 sizeof(*record), handover->now);

	if (!latmon_bank_count_record(READ_ONCE(watch->bank), record)) {
		watch->arrival.task = NULL;
		return;
	}
	record->time_ns = handover->now;
	record->off_cpu_ns = latmon_watch_off_cpu(watch, handover->next_slot, handover->now);
	fill_task(&record->prev, handover->prev);
	fill_task(&record->next, handover->next);
	record->flags = fill_wait(record, watch, handover->next_slot) | task_flags(watch, handover);
	if (unlikely(watch->monitor->pid_ns != &init_pid_ns))
		translate_ids(record, handover->next_slot, watch->monitor->pid_ns);
	keep_identity(record, &watch->arrival, handover);
	latmon_watch_commit(watch);
}

void latmon_switches_feed(struct task_struct *prev, struct task_struct *next, u64 now)
{
	const struct handover handover = {
		.prev = prev,
		.next = next,
		.prev_slot = latmon_tracker_current_slot(),
		.next_slot = next->pid ? latmon_table_find(&latmon_tasks, next) : NULL,
		.now = now,
	};
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_watch *watch;

	latmon_gate_enter(cpu);
	if (latmon_syscalls_are_followed())
		latmon_syscalls_switch(prev, handover.prev_slot, handover.next_slot, now);
	latmon_for_each_watch(watch, cpu) {
		if (watch->monitor->switches)
			record_switch(watch, &handover);
		if (watch->monitor->samples)
			latmon_samples_switch(watch, next, handover.next_slot, now);
	}
	latmon_gate_exit(cpu);
}
