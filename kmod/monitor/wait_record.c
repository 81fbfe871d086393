// SPDX-License-Identifier: GPL-2.0
/* Writing a delay and its causes as a struct latmon_wait, _stall or _cycle, for a ring, alert or snapshot. */
#include "core/fields.h"
#include "monitor/records.h"
#include "trace/cpu_trace.h"

struct pid_namespace *latmon_recipient_ns(struct latmon_recipient recipient)
{
	return recipient.alert ? &init_pid_ns : recipient.monitor->pid_ns;
}

void latmon_cause_export(struct latmon_cause *cause, struct latmon_recipient recipient, u64 seen_ns)
{
	/* Merged threads are looked up by their leader, which is the last to go. */
	if (cause->tasks)
		cause->task.tid = cause->task.pid;
	latmon_identity_export(&cause->task, latmon_recipient_ns(recipient), seen_ns);
	if (cause->tasks)
		cause->task.tid = LATMON_NONE;
	if (cause->type == LATMON_CAUSE_STOLEN &&
	    (recipient.alert || !READ_ONCE(recipient.monitor->knows_stolen))) {
		cause->type = LATMON_CAUSE_UNKNOWN;
		cause->cpu = LATMON_NONE;
		strscpy_pad(cause->name, "stolen", sizeof(cause->name));
	}
}

static u32 cause_offset(const struct latmon_delay *delay, bool explained)
{
	if (!delay->sleep.cause)
		return sizeof(struct latmon_wait);
	if (latmon_delay_is_cycle(delay))
		return sizeof(struct latmon_cycle) + (explained ? LATMON_STALL_HOLDERS_SIZE : 0);
	if (!explained)
		return sizeof(struct latmon_stall);
	return LATMON_STALL_HOLDERS_OFFSET +
	       (delay->sleep.cause == LATMON_CAUSE_LOCK ? LATMON_STALL_HOLDERS_SIZE : 0);
}

u32 latmon_wait_record_size(const struct latmon_monitor *monitor, const struct latmon_delay *delay,
			    bool explained)
{
	const u32 more = cause_offset(delay, explained) - sizeof(struct latmon_wait);

	if (!explained)
		return more + LATMON_WAIT_RECORD_SIZE(monitor->causes, 0);
	return more + LATMON_WAIT_RECORD_SIZE(delay->max_causes,
					      READ_ONCE(monitor->stacks) ? delay->max_stacks : 0);
}

static void name_interrupt_waker(struct latmon_waker *waker, const struct latmon_slot *slot)
{
	const struct latmon_cpu_trace *trace =
		latmon_cpu_trace_of(per_cpu_ptr(&latmon_cpus, slot->waker_cpu));

	if (trace)
		latmon_names_copy(&trace->names, slot->waker_tid, waker->name, sizeof(waker->name));
}

static void fill_waker(struct latmon_waker *waker, const struct latmon_monitor *monitor,
		       struct pid_namespace *ns, const struct latmon_slot *slot, bool woken)
{
	waker->tid = LATMON_NONE;
	waker->pid = LATMON_NONE;
	if (!monitor->causes || !woken || slot->waker_type == LATMON_WAKER_NONE)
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

static void fill_stall(struct latmon_stall *record, const struct latmon_delay *delay)
{
	record->wait.wait_ns = latmon_delay_ns(delay);
	record->wait.kind = LATMON_KIND_STALL;
	record->wait.flags = delay->sleep.flags;
	record->excused_ns = delay->sleep.excused_ns;
	record->limit_bytes = (u64)delay->sleep.limit_pages << PAGE_SHIFT;
	record->syscall = delay->sleep.syscall;
	record->reason = delay->sleep.cause;
	record->holder_size = sizeof(struct latmon_task);
}

static void fill_cycle(struct latmon_cycle *record, const struct latmon_delay *delay)
{
	record->wait.wait_ns = latmon_delay_ns(delay);
	record->wait.kind = LATMON_KIND_CYCLE;
	record->wait.flags = delay->sleep.flags;
	record->release_ns = delay->stage.release_ns;
	record->deadline_ns = delay->deadline_ns;
	record->syscall = delay->sleep.syscall;
	record->holder_size = sizeof(struct latmon_task);
}

void latmon_wait_record_begin(struct latmon_wait *record, struct latmon_recipient recipient,
			      const struct latmon_delay *delay, struct task_struct *task,
			      const struct latmon_slot *slot)
{
	const struct latmon_monitor *monitor = recipient.monitor;
	struct pid_namespace *ns = latmon_recipient_ns(recipient);

	record->time_ns = delay->end_ns;
	if (latmon_delay_is_cycle(delay)) {
		fill_cycle(container_of(record, struct latmon_cycle, wait), delay);
	} else if (delay->sleep.cause) {
		fill_stall(container_of(record, struct latmon_stall, wait), delay);
	} else {
		record->timer_late_ns = latmon_wait_timer_late(slot);
		record->wait_ns = latmon_delay_ns(delay) - record->timer_late_ns;
		record->kind = latmon_wait_kind(slot);
		record->flags = latmon_wait_is_timer(slot) ? LATMON_WAIT_TIMER : 0;
	}
	record->cause_offset = cause_offset(
		delay, record->header.size > latmon_wait_record_size(monitor, delay, false));
	record->cause_size = sizeof(struct latmon_cause);
	latmon_identity_capture(&record->task, task);
	latmon_identity_export(&record->task, ns, delay->end_ns);
	fill_waker(&record->waker, monitor, ns, slot,
		   !latmon_delay_is_cycle(delay) && !slot->preempted && slot->waking_ns &&
			   !delay->sleep.reclaim);
	if (monitor->causes)
		fill_unknown_cause(record);
}

void latmon_stall_record_put_stacks(struct latmon_stall *record,
				    const struct latmon_monitor *monitor,
				    const struct latmon_stall_stacks *stacks)
{
	u32 offset = sizeof(*record);

	if (READ_ONCE(monitor->stacks)) {
		offset = latmon_stack_put(record, offset, &record->kernel, stacks->kernel,
					  stacks->kernel_depth);
		record->wait.flags |= stacks->kernel_cut ? LATMON_STALL_KERNEL_CUT : 0;
	}
	latmon_stack_put(record, offset, &record->user, stacks->user, stacks->user_depth);
	record->wait.flags |= stacks->user_cut ? LATMON_STALL_USER_CUT : 0;
}

/* NULL unless it is a cycle or a stall for a lock, with room for them before its causes. */
static struct latmon_array *holders_of(struct latmon_wait *record)
{
	if (record->header.type == LATMON_RECORD_CYCLE &&
	    record->cause_offset > sizeof(struct latmon_cycle))
		return (void *)record + offsetof(struct latmon_cycle, holder_offset);
	if (record->cause_offset > LATMON_STALL_HOLDERS_OFFSET)
		return (void *)record + offsetof(struct latmon_stall, holder_offset);
	return NULL;
}

/* Returns them as the record has them, or NULL. */
static const struct latmon_task *put_holders(struct latmon_wait *record, struct pid_namespace *ns,
					     const struct latmon_explanation *explanation)
{
	struct latmon_array *array = holders_of(record);
	struct latmon_task *holders;
	unsigned int i;

	if (!array || !explanation->holder_count)
		return NULL;
	array->offset = record->cause_offset - LATMON_STALL_HOLDERS_SIZE;
	array->count = explanation->holder_count;
	holders = (void *)record + array->offset;
	for (i = 0; i < explanation->holder_count; i++) {
		holders[i] = explanation->holders[i];
		latmon_identity_export(&holders[i], ns, record->time_ns);
	}
	return holders;
}

void latmon_wait_record_explain(struct latmon_wait *record, struct latmon_recipient recipient,
				const struct latmon_explanation *explanation)
{
	struct latmon_cause *causes = (void *)record + record->cause_offset;
	u32 offset = record->cause_offset + explanation->count * sizeof(*causes);
	const struct latmon_task *holders =
		put_holders(record, latmon_recipient_ns(recipient), explanation);
	unsigned int i, n;

	record->cause_count = explanation->count;
	record->flags |= explanation->estimated ? LATMON_WAIT_ESTIMATED : 0;
	for (i = 0; i < explanation->count; i++) {
		const struct latmon_frames *frames = &explanation->stacks[i];
		const u32 room = READ_ONCE(recipient.monitor->stacks) ?
					 (record->header.size - offset) / sizeof(u64) :
					 0;
		const u32 depth = min(frames->depth, room);
		struct latmon_cause *cause = &causes[i];

		*cause = explanation->causes[i];
		latmon_cause_export(cause, recipient, record->time_ns);
		for (n = 0; holders && n < LATMON_MAX_HOLDERS && cause->via[n]; n++)
			cause->via[n] = holders[cause->via[n] - 1].tid;
		offset = latmon_stack_put(record, offset, &cause->stack, frames->frame, depth);
		offset = latmon_stack_put(record, offset, &cause->user_stack, frames->frame + depth,
					  min(frames->user_depth, room - depth));
	}
}
