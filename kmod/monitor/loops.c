// SPDX-License-Identifier: GPL-2.0
/* The threads that a monitor follows for their cycles, and the figures of their loops. */
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "monitor/cycles.h"
#include "monitor/events.h"
#include "monitor/filter.h"
#include "monitor/rows.h"
#include "trace/stall.h"

size_t latmon_cycles_memory(void)
{
	return sizeof(struct latmon_cycles) + latmon_table_size_for(latmon_max_tasks) * sizeof(u16);
}

struct latmon_cycles *latmon_cycles_create(struct latmon_monitor *monitor)
{
	struct latmon_cycles *cycles = vzalloc(latmon_cycles_memory());
	const struct latmon_config *config = &monitor->config;
	unsigned int i;

	if (!cycles)
		return NULL;
	cycles->monitor = monitor;
	cycles->flags = config->flags;
	cycles->loop_syscall = config->loop_syscall;
	cycles->loop_object = config->loop_object;
	cycles->deadline_ns = config->deadline_ns;
	for (i = 0; i < LATMON_MAX_LOOPS; i++)
		seqcount_init(&cycles->threads[i].seq);
	return cycles;
}

/* While no CPU can reach them. */
void latmon_loops_clear(struct latmon_loops *loops)
{
	u32 i = latmon_loops_count(loops);

	while (i--) {
		memset(&loops->rows[i], 0, sizeof(*loops->rows));
		cond_resched();
	}
	atomic_set(&loops->used, 0);
	atomic_set(&loops->unfollowed, 0);
}

/* NULL if there is none, or if other CPUs keep taking the one that it finds. */
static struct latmon_thread *take_thread(struct latmon_cycles *cycles)
{
	unsigned int tries;

	for (tries = 0; tries < 8; tries++) {
		const unsigned int index = find_first_zero_bit(cycles->in_use, LATMON_MAX_LOOPS);

		if (index == LATMON_MAX_LOOPS)
			break;
		if (!test_and_set_bit_lock(index, cycles->in_use))
			return &cycles->threads[index];
	}
	return NULL;
}

struct latmon_thread *latmon_thread_follow(struct latmon_cycles *cycles,
					   struct latmon_monitor_cpu *mcpu,
					   struct latmon_slot *slot)
{
	struct latmon_thread *thread;
	unsigned int i;

	if (!mcpu || !latmon_deadline_of(cycles, current) ||
	    !latmon_filter_passes_user(cycles->monitor->filter, current, slot))
		return NULL;
	thread = slot ? take_thread(cycles) : NULL;
	if (!thread) {
		atomic_inc(&READ_ONCE(mcpu->counters)->loops->unfollowed);
		return NULL;
	}
	raw_write_seqcount_begin(&thread->seq);
	memset((void *)thread + offsetof(typeof(*thread), exec_ns), 0,
	       offsetof(typeof(*thread), finder.calls) - offsetof(typeof(*thread), exec_ns));
	for (i = 0; i < LATMON_CALLS; i++)
		memset(&thread->finder.calls[i], 0, offsetof(struct latmon_call, done));
	WRITE_ONCE(thread->slot, slot);
	thread->exec_ns = slot->stall.exec_ns;
	WRITE_ONCE(thread->task, current);
	raw_write_seqcount_end(&thread->seq);
	WRITE_ONCE(cycles->by_slot[slot - latmon_tasks.slots], thread - cycles->threads + 1);
	latmon_holder_follow(slot);
	return thread;
}

/* Also once no CPU can reach @cycles, when its task may have died since. */
void latmon_thread_free(struct latmon_cycles *cycles, struct latmon_thread *thread)
{
	if (READ_ONCE(thread->slot->task) == thread->task)
		latmon_holder_unfollow(thread->slot);
	WRITE_ONCE(cycles->by_slot[thread->slot - latmon_tasks.slots], 0);
	WRITE_ONCE(thread->task, NULL);
	clear_bit_unlock(thread - cycles->threads, cycles->in_use);
}

static struct latmon_loop *row_of(struct latmon_loops *loops, struct latmon_thread *thread,
				  struct pid_namespace *ns)
{
	const struct latmon_call_id *id = &thread->finder.chosen->id;
	struct latmon_loop *row = &loops->rows[thread->row];
	u32 index;

	if (READ_ONCE(row->task_key) == latmon_task_key(current) && row->syscall == id->nr &&
	    row->object == id->object)
		return row;
	index = latmon_take_next(&loops->used, LATMON_MAX_LOOPS);
	if (index == LATMON_MAX_LOOPS)
		return NULL;
	thread->row = index;
	row = &loops->rows[index];
	row->syscall = id->nr;
	row->object = id->object;
	row->flags = id->flags & (LATMON_LOOP_FD | LATMON_LOOP_FUTEX);
	row->hist.min_ns = LATMON_NEVER;
	latmon_identity_capture(&row->task, current);
	latmon_identity_export(&row->task, ns, current->start_time);
	WRITE_ONCE(row->task_key, latmon_task_key(current));
	return row;
}

static void describe_cycle(struct latmon_delay *delay, const struct latmon_stage *stage,
			   const struct task_struct *task, u32 nr, u64 deadline_ns, u64 now)
{
	latmon_delay_of_stage(delay, stage, now);
	delay->limits.start_time = task->start_time;
	delay->sleep.syscall = nr;
	delay->deadline_ns = deadline_ns;
}

/* Not inline, so that other cycles do not clear @delay. */
static noinline void record_miss(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
				 struct latmon_thread *thread, const struct latmon_stage *stage,
				 u64 deadline_ns, u8 flags, u64 now)
{
	struct latmon_delay delay;

	describe_cycle(&delay, stage, current, thread->finder.chosen->id.nr, deadline_ns, now);
	delay.sleep.flags = flags;
	latmon_outlier_delay(mcpu, counters, thread->slot, current, &delay);
}

/* @flags are those of its record. A cycle that began before a suspend is none. */
void latmon_thread_count(struct latmon_monitor_cpu *mcpu, struct latmon_thread *thread,
			 const struct latmon_stage *stage, u8 flags, u64 now)
{
	const struct latmon_monitor *monitor = mcpu->monitor;
	const u64 deadline_ns = latmon_deadline_of(monitor->cycles, current);
	struct latmon_counters *counters = READ_ONCE(mcpu->counters);
	const u64 ns = stage->end_ns - stage->release_ns;
	struct latmon_loop *row;

	if (stage->release_ns < mcpu->since_ns || !deadline_ns ||
	    !latmon_filter_passes(mcpu->filter, current, thread->slot))
		return;
	row = row_of(counters->loops, thread, monitor->pid_ns);
	if (row) {
		latmon_identity_refresh(&row->task, current);
		latmon_identity_tidy(&row->task);
		latmon_hist_add(&row->hist, latmon_bucket(ns) / 4, ns);
		row->periodic += latmon_cadence_add(&thread->cadence, stage->release_ns);
		row->period_ns = latmon_cadence_ns(&thread->cadence);
		row->last_ns = now;
		row->deadline_ns = deadline_ns;
		row->missed += ns > deadline_ns;
	} else {
		atomic_inc(&counters->loops->unfollowed);
	}
	if (unlikely(ns > deadline_ns))
		record_miss(mcpu, counters, thread, stage, deadline_ns, flags, now);
}

void latmon_thread_woken(struct latmon_visit *visit, const struct latmon_thread *thread,
			 const struct latmon_slot *slot)
{
	const bool by_task = slot->waker_type == LATMON_WAKER_TASK;
	const bool is_reply = by_task && thread->woken & BIT_ULL(slot->waker_tid % 64);

	visit->woke_ns = READ_ONCE(slot->waking_ns);
	visit->due_ns = slot->waker_type == LATMON_WAKER_TIMER ? slot->timer_due_ns : 0;
	/* A wait for a task that it has set to work is less likely to be the loop's. */
	visit->slept_ns += latmon_elapsed(slot->out_ns, visit->woke_ns) / (is_reply ? 4 : 1);
	visit->handoff = by_task ? thread->handoff : (struct latmon_handoff){};
}

/* Whether the call is over but for the task's getting to run. It may be running meanwhile. */
static bool is_released(struct latmon_visit *visit, const struct latmon_thread *thread,
			struct task_struct *task, u64 now)
{
	const bool held = task->frozen || task_is_stopped_or_traced(task) ||
			  READ_ONCE(thread->slot->stall.reason) == LATMON_CAUSE_FROZEN;
	struct latmon_slot slot;

	if (!thread->in_call && !(thread->interrupted && held))
		return false;
	if (!thread->in_call)
		visit->woke_ns = 0;
	else if (latmon_copy_off_cpu_slot(task, latmon_switch_count(task), &slot) &&
		 !slot.preempted && !slot.stall.reason)
		latmon_thread_woken(visit, thread, &slot);
	if (visit->woke_ns)
		return visit->woke_ns <= now;
	visit->due_ns = 0;
	visit->handoff.release_ns = 0;
	return visit->asked_ns && visit->asked_ns + visit->slack_ns <= now;
}

/* Reads what the thread may be changing, so the caller checks @thread->seq afterwards. */
static u32 find_open_cycle(struct latmon_stage *stage, const struct latmon_thread *thread,
			   struct task_struct *task, u64 since_ns, u64 now)
{
	const struct latmon_call *call = READ_ONCE(thread->finder.chosen);
	struct latmon_visit visit = thread->visit;

	if (!call || READ_ONCE(thread->task) != task ||
	    thread->exec_ns != thread->slot->stall.exec_ns)
		return LATMON_NONE;
	if (!call->waiting)
		*stage = call->open;
	else if (visit.id.nr == call->id.nr && visit.id.object == call->id.object &&
		 is_released(&visit, thread, task, now))
		latmon_loop_stage(stage, call, &visit, since_ns, now);
	else
		return LATMON_NONE;
	return call->id.nr;
}

bool latmon_cycles_overdue(struct latmon_cycles *cycles, struct task_struct *task, u64 now,
			   bool logged, struct latmon_delay *delay)
{
	const struct latmon_slot *slot = latmon_table_find(&latmon_tasks, task);
	const struct latmon_thread *thread = latmon_thread_of(cycles, task, slot);
	const u64 since_ns = READ_ONCE(cycles->monitor->since_ns);
	const u64 deadline_ns = latmon_deadline_of(cycles, task);
	struct latmon_stage stage;
	unsigned int seq, tries = 0;
	u32 nr;

	if (!thread || !deadline_ns ||
	    !latmon_filter_passes_user(cycles->monitor->filter, task, slot))
		return false;
	do {
		if (++tries > 16)
			return false;
		seq = raw_read_seqcount_begin(&thread->seq);
		/* The retry finds out if the thread has written meanwhile. */
		nr = data_race(find_open_cycle(&stage, thread, task, since_ns, now));
	} while (read_seqcount_retry(&thread->seq, seq));
	if (nr == LATMON_NONE || stage.release_ns < since_ns || stage.begin_ns > now ||
	    now - stage.release_ns <= deadline_ns)
		return false;
	stage.end_ns = now;
	stage.link = logged ? latmon_holder_look(task, now) : LATMON_LINK_LOST;
	describe_cycle(delay, &stage, task, nr, deadline_ns, now);
	return true;
}
