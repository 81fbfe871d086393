// SPDX-License-Identifier: GPL-2.0
#include "journal.h"
#include "monitor.h"
#include "wait_record.h"

static_assert(2 * LATMON_MAX_WAIT_RECORD + 2 * sizeof(struct latmon_lost) <= LATMON_MIN_RING_SIZE);

/* Stacks can end between sizing a record and filling it, but never begin. */
static unsigned int shown_depth(const struct latmon_monitor *monitor,
				const struct latmon_frames *frames)
{
	return READ_ONCE(monitor->stacks) ? frames->depth : 0;
}

u32 latmon_wait_record_size(const struct latmon_monitor *monitor,
			    const struct latmon_explanation *explanation)
{
	u32 size = sizeof(struct latmon_wait);
	unsigned int i;

	if (!explanation)
		return size + (monitor->causes ? sizeof(struct latmon_cause) : 0);
	for (i = 0; i < explanation->count; i++)
		size += sizeof(struct latmon_cause) +
			shown_depth(monitor, &explanation->stacks[i]) * sizeof(u64);
	return size;
}

static void name_interrupt_waker(struct latmon_waker *waker, const struct latmon_slot *slot)
{
	const struct latmon_journal *journal =
		latmon_journal_of(per_cpu_ptr(&latmon_cpus, slot->waker_cpu));

	if (journal)
		latmon_names_copy(&journal->names, slot->waker_tid, waker->name,
				  sizeof(waker->name));
}

static void fill_waker(struct latmon_waker *waker, const struct latmon_monitor *monitor,
		       struct pid_namespace *ns, const struct latmon_slot *slot)
{
	waker->tid = LATMON_NONE;
	waker->pid = LATMON_NONE;
	if (!monitor->causes || slot->preempted || slot->waker_type == LATMON_WAKER_NONE)
		return;
	waker->type = slot->waker_type;
	if (waker->type == LATMON_WAKER_IRQ || waker->type == LATMON_WAKER_SOFTIRQ)
		name_interrupt_waker(waker, slot);
	if (waker->type != LATMON_WAKER_TASK)
		return;
	memcpy(waker->name, slot->waker_name, LATMON_COMM_LEN);
	latmon_identity_tidy_name(waker->name);
	waker->tid = slot->waker_tid;
	waker->pid = slot->waker_pid;
	latmon_identity_translate(&waker->tid, &waker->pid, ns, slot->waking_ns);
}

static void fill_causes(struct latmon_wait *record, const struct latmon_monitor *monitor,
			struct pid_namespace *ns, const struct latmon_explanation *explanation)
{
	struct latmon_cause *causes = (void *)record + record->cause_offset;
	u32 offset = record->cause_offset + explanation->count * sizeof(*causes);
	unsigned int i;

	record->cause_count = explanation->count;
	for (i = 0; i < explanation->count; i++) {
		const struct latmon_frames *frames = &explanation->stacks[i];

		causes[i] = explanation->causes[i];
		latmon_identity_export(&causes[i].task, ns, record->time_ns);
		offset = latmon_stack_put(record, offset, &causes[i].stack, frames->frame,
					  shown_depth(monitor, frames));
	}
}

static void fill_unknown_cause(struct latmon_wait *record)
{
	struct latmon_cause *cause = (void *)record + record->cause_offset;

	record->cause_count = 1;
	cause->ns = record->wait_ns + record->timer_late_ns;
	cause->task.tid = LATMON_NONE;
	cause->task.pid = LATMON_NONE;
	cause->cpu = LATMON_NONE;
	cause->type = LATMON_CAUSE_UNKNOWN;
}

void latmon_wait_record_fill(struct latmon_wait *record, const struct latmon_monitor *monitor,
			     struct pid_namespace *ns, const struct latmon_delay *delay,
			     const struct latmon_explanation *explanation)
{
	record->time_ns = delay->end_ns;
	record->wait_ns = delay->end_ns - delay->start_ns;
	record->timer_late_ns = latmon_wait_timer_late(delay->slot);
	record->kind = latmon_wait_kind(delay->slot);
	record->flags = latmon_wait_is_timer(delay->slot) ? LATMON_WAIT_TIMER : 0;
	record->cause_offset = sizeof(*record);
	record->cause_size = sizeof(struct latmon_cause);
	latmon_identity_capture(&record->task, delay->task);
	latmon_identity_export(&record->task, ns, delay->end_ns);
	fill_waker(&record->waker, monitor, ns, delay->slot);
	if (explanation)
		fill_causes(record, monitor, ns, explanation);
	else if (monitor->causes)
		fill_unknown_cause(record);
}
