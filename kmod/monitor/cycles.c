// SPDX-License-Identifier: GPL-2.0
/*
 * The probes that follow threads into and out of the calls that they wait in. Newer kernels call
 * some with preemption on, and they can outlive the task table, which latmon_stall_own_slot() sees to.
 */
#include <linux/sched/signal.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>
#include <trace/events/syscalls.h>
#include <trace/events/timer.h>

#include "monitor/cycles.h"
#include "monitor/waiting_calls.h"
#include "trace/stall.h"
#include "trace/timers.h"

/* By monitor index, those that run. Follow these only under latmon_read_lock(). */
static struct latmon_cycles *running[LATMON_MAX_MONITORS] __read_mostly;
unsigned long latmon_cycle_monitors __read_mostly;
/* The calls that a monitor has been told to take for a loop's, since the last time that none ran. */
static DECLARE_BITMAP(named_calls, NR_syscalls) __read_mostly;

/* What a probe hands to each of the running ones. */
struct event {
	struct latmon_cycles *cycles;
	struct latmon_monitor_cpu *mcpu; /* NULL if the monitor does not measure this CPU */
	struct latmon_slot *slot;	 /* the current task's, or NULL */
	u64 now;
};

/* Under latmon_read_lock(). Gives the next after those that are gone from @left. */
static __always_inline bool next_monitor(struct event *event, unsigned long *left)
{
	for (event->cycles = NULL; !event->cycles; *left &= *left - 1) {
		if (!*left)
			return false;
		/* Pairs with the release in latmon_cycles_start(). */
		event->cycles = smp_load_acquire(&running[__ffs(*left)]);
	}
	latmon_for_each_monitor_cpu(event->mcpu, this_cpu_ptr(&latmon_cpus))
		if (event->mcpu->monitor == event->cycles->monitor)
			break;
	return true;
}

/* In the current task, outside latmon_read_lock(). The event has a time only if it is @timed. */
static __always_inline void tell_all(void (*fn)(const struct event *event, const void *data),
				     const void *data, bool timed)
{
	unsigned long flags, left = READ_ONCE(latmon_cycle_monitors);
	struct latmon_cpu *cpu;
	struct event event;

	local_irq_save(flags);
	cpu = this_cpu_ptr(&latmon_cpus);
	latmon_read_lock(cpu);
	event.slot = latmon_stall_own_slot();
	event.now = timed ? latmon_now() : 0;
	while (next_monitor(&event, &left))
		fn(&event, data);
	latmon_read_unlock(cpu);
	local_irq_restore(flags);
}

static __always_inline struct latmon_thread *current_thread(const struct event *event)
{
	return latmon_thread_of(event->cycles, current, event->slot);
}

static __always_inline bool is_named(unsigned long nr)
{
	return nr < NR_syscalls && test_bit(array_index_nospec(nr, NR_syscalls), named_calls);
}

static __always_inline bool is_watched(unsigned long nr)
{
	return (latmon_call_type(nr) || is_named(nr)) && !latmon_in_32bit_syscall();
}

static bool times_cycles(const struct latmon_thread *thread, const struct latmon_call *call)
{
	return !thread->finder.chosen || thread->finder.chosen == call;
}

struct entry {
	struct latmon_call_id id;
	bool can_wait;
};

/* Settles @id, and returns whether it can be the loop's call. */
static bool admits(const struct latmon_cycles *cycles, const struct latmon_thread *thread,
		   struct latmon_call_id *id, bool can_wait)
{
	if (id->nr == __NR_restart_syscall) {
		if (thread)
			*id = thread->visit.id;
		return thread && thread->interrupted;
	}
	if (!(cycles->flags & LATMON_CONFIG_LOOP_CALL))
		return can_wait;
	if (cycles->loop_object != LATMON_NEVER || !(id->flags & LATMON_LOOP_FD))
		id->flags |= LATMON_CALL_ALWAYS;
	id->flags |= LATMON_CALL_QUICK;
	return id->nr == cycles->loop_syscall && (can_wait || id->nr != __NR_futex) &&
	       (cycles->loop_object == LATMON_NEVER || cycles->loop_object == id->object);
}

static void end_cycle(const struct event *event, struct latmon_thread *thread,
		      struct latmon_call *call)
{
	const struct latmon_stage *stage;

	if (times_cycles(thread, call))
		latmon_cycle_sampler_end(event->mcpu, thread);
	if (unlikely(call->signalled)) {
		call->signalled = false;
		call->waiting = event->now - call->open.release_ns <=
				latmon_deadline_of(event->cycles, current);
	}
	latmon_loop_enter(&thread->finder, call, READ_ONCE(event->slot->stall.last_link),
			  event->now);
	while ((stage = latmon_loop_next_cycle(&thread->finder)))
		if (event->mcpu)
			latmon_thread_count(event->mcpu, thread, stage, 0, event->now);
}

static __always_inline void enter(const struct event *event, const void *data)
{
	struct latmon_thread *thread = current_thread(event);
	const struct entry *entry = data;
	struct latmon_call_id id = entry->id;
	struct latmon_call *call;

	if (thread && unlikely(thread->exec_ns != event->slot->stall.exec_ns)) {
		latmon_thread_free(event->cycles, thread);
		thread = NULL;
	}
	if (!admits(event->cycles, thread, &id, entry->can_wait))
		return;
	thread = thread ?: latmon_thread_follow(event->cycles, event->mcpu, event->slot);
	if (!thread)
		return;
	this_cpu_write(latmon_cpus.followed, true);
	raw_write_seqcount_begin(&thread->seq);
	call = latmon_loop_find(&thread->finder, &id);
	if (call)
		end_cycle(event, thread, call);
	thread->visit = (struct latmon_visit){ id, event->now, .timer_ns = thread->timer_ns };
	thread->in_call = true;
	thread->interrupted = false;
	raw_write_seqcount_end(&thread->seq);
}

static void probe_enter(void *data, struct pt_regs *regs, long nr)
{
	struct entry entry;

	if (!is_watched(nr))
		return;
	entry.can_wait = latmon_call_identify(&entry.id, regs, nr);
	if (entry.can_wait || is_named(nr))
		tell_all(enter, &entry, true);
}

static bool was_interrupted(const struct latmon_visit *visit, long result)
{
	if (visit->id.flags & LATMON_CALL_SIGNAL)
		return visit->woke_ns ? !visit->due_ns : !visit->timer_ns;
	return result == -EINTR || (result <= -ERESTARTSYS && result >= -ERESTART_RESTARTBLOCK);
}

static void begin_cycle(const struct event *event, struct latmon_thread *thread,
			struct latmon_call *call)
{
	latmon_loop_release(call, &thread->visit, READ_ONCE(event->cycles->monitor->since_ns),
			    event->now);
	thread->latest = call;
	if (thread->visit.woke_ns)
		thread->woken = 0;
	else /* Its latest entry in the log may be gone by the time that this is explained. */
		latmon_holder_sample(event->slot, NULL, event->now);
	if (call->id.flags & LATMON_CALL_CLOCKED && thread->timer_ns <= event->now &&
	    !thread->visit.rearmed)
		thread->timer_ns = 0;
	if (times_cycles(thread, call))
		latmon_cycle_sampler_begin(event->mcpu, thread, event->now);
}

static __always_inline void leave(const struct event *event, const void *result)
{
	struct latmon_thread *thread = current_thread(event);
	struct latmon_call *call;

	if (!thread || !thread->in_call)
		return;
	raw_write_seqcount_begin(&thread->seq);
	thread->in_call = false;
	thread->interrupted = was_interrupted(&thread->visit, *(const long *)result);
	call = latmon_loop_return(&thread->finder, &thread->visit, event->now);
	if (call && !thread->interrupted)
		begin_cycle(event, thread, call);
	raw_write_seqcount_end(&thread->seq);
}

static void probe_exit(void *data, struct pt_regs *regs, long result)
{
	if (is_watched(syscall_get_nr(current, regs)))
		tell_all(leave, &result, true);
}

static __always_inline void note_timer(const struct event *event, const void *data)
{
	struct latmon_thread *thread = current_thread(event);
	const struct hrtimer *timer = data;
	const s64 expiry_ns = max_t(s64, latmon_timer_expiry(timer), 1);

	if (!thread)
		return;
	raw_write_seqcount_begin(&thread->seq);
	if (!latmon_timer_is_own(timer)) {
		thread->timer = timer;
		thread->timer_ns = expiry_ns;
		thread->visit.rearmed |= thread->in_call;
	} else if (thread->in_call) {
		thread->visit.slack_ns =
			min_t(s64, expiry_ns - 1,
			      hrtimer_get_expires(timer) - hrtimer_get_softexpires(timer));
		thread->visit.asked_ns = expiry_ns - thread->visit.slack_ns;
	}
	raw_write_seqcount_end(&thread->seq);
}

/* Those of latmon, which can come under latmon_read_lock(), are hard or pinned. */
static __always_inline void probe_timer_start(const struct hrtimer *timer, enum hrtimer_mode mode)
{
	if (in_task() && (latmon_timer_is_own(timer) ||
			  (!(mode & (HRTIMER_MODE_PINNED | HRTIMER_MODE_HARD)) && current->mm &&
			   latmon_call_sets_timers(mode & HRTIMER_MODE_REL))))
		tell_all(note_timer, timer, false);
}

static __always_inline void forget_timer(const struct event *event, const void *timer)
{
	struct latmon_thread *thread = current_thread(event);

	if (thread && thread->timer == timer)
		thread->timer_ns = 0;
}

static void probe_timer_cancel(void *data, struct hrtimer *timer)
{
	if (in_task() && !timer->is_hard && current->mm && !latmon_timer_is_own(timer))
		tell_all(forget_timer, timer, false);
}

static __always_inline void hand_off(const struct event *event, const void *task)
{
	struct latmon_thread *waker = current_thread(event), *wakee;
	const struct latmon_call *call;
	struct latmon_stage stage;

	if (waker)
		waker->woken |= BIT_ULL(((const struct task_struct *)task)->pid % 64);
	if (!(event->cycles->flags & LATMON_CONFIG_PIPELINE))
		return;
	wakee = latmon_thread_of(event->cycles, task, latmon_table_find(&latmon_tasks, task));
	if (!wakee)
		return;
	wakee->handoff = (struct latmon_handoff){};
	call = waker ? waker->finder.chosen ?: waker->latest : NULL;
	if (!call || call->waiting)
		return;
	stage = call->open;
	stage.end_ns = max(latmon_now(), stage.begin_ns);
	stage.link = READ_ONCE(event->slot->stall.last_link);
	wakee->handoff = (struct latmon_handoff){ stage.release_ns, latmon_holder_log_stage(&stage),
						  call->hops + 1 };
}

static void probe_waking(void *data, struct task_struct *task)
{
	if (in_task() && task != current && current->pid)
		tell_all(hand_off, task, false);
}

/* A cycle in which a thread ends by itself is the program's exit. One in which it is killed is not. */
static __always_inline void cut_short(const struct event *event, const void *data)
{
	struct latmon_thread *thread = current_thread(event);
	const struct latmon_call *call = thread ? thread->finder.chosen : NULL;
	struct latmon_stage stage;

	if (!call || call->waiting || !event->mcpu || thread->exec_ns != event->slot->stall.exec_ns)
		return;
	stage = call->open;
	stage.end_ns = max(event->now, stage.begin_ns);
	stage.link = READ_ONCE(event->slot->stall.last_link);
	if (stage.end_ns - stage.release_ns > latmon_deadline_of(event->cycles, current))
		latmon_thread_count(event->mcpu, thread, &stage, LATMON_WAIT_UNFINISHED,
				    event->now);
}

/* The thread may work or hang instead of retrying its call. That counts only if it is a miss. */
static __always_inline void begin_handler(const struct event *event, const void *data)
{
	struct latmon_thread *thread = current_thread(event);
	struct latmon_call *call = thread && thread->interrupted ? thread->finder.chosen : NULL;

	if (!call || !call->waiting || call != latmon_loop_find(&thread->finder, &thread->visit.id))
		return;
	raw_write_seqcount_begin(&thread->seq);
	call->open = (struct latmon_stage){ .release_ns = event->now, .begin_ns = event->now };
	call->waiting = false;
	call->signalled = true;
	raw_write_seqcount_end(&thread->seq);
	latmon_holder_sample(event->slot, NULL, event->now);
	latmon_cycle_sampler_begin(event->mcpu, thread, event->now);
}

/* Every thread of a process that is ending gets SIGKILL, whatever the reason. */
static void probe_signal(void *data, int signal, struct kernel_siginfo *info,
			 struct k_sigaction *action)
{
	if (signal == SIGKILL)
		tell_all(cut_short, NULL, true);
	else if (action->sa.sa_handler != SIG_DFL && action->sa.sa_handler != SIG_IGN)
		tell_all(begin_handler, NULL, true);
}

void latmon_cycles_switch_out(const struct task_struct *task, const struct latmon_slot *slot,
			      u64 now)
{
	unsigned long left = READ_ONCE(latmon_cycle_monitors);
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_thread *thread;
	struct event event;

	cpu->followed = false;
	latmon_read_lock(cpu);
	while (next_monitor(&event, &left)) {
		thread = latmon_thread_of(event.cycles, task, slot);
		if (!thread)
			continue;
		latmon_cycle_sampler_pause(event.mcpu, thread, now);
		if (latmon_task_state(task) == TASK_DEAD)
			latmon_thread_free(event.cycles, thread);
	}
	latmon_read_unlock(cpu);
}

/* A driver's uninterruptible wait is a stall, unless the call is known to be the loop's. */
static void switch_in(const struct event *event, struct latmon_thread *thread,
		      const struct latmon_slot *slot)
{
	const u8 reason = slot->stall.reason;

	latmon_cycle_sampler_resume(event->mcpu, thread, event->now);
	if (!thread->in_call || slot->preempted ||
	    (reason &&
	     (reason < LATMON_CAUSE_IO || !(event->cycles->flags & LATMON_CONFIG_LOOP_CALL))))
		return;
	raw_write_seqcount_begin(&thread->seq);
	latmon_thread_woken(&thread->visit, thread, slot);
	thread->visit.woke_ns = min(thread->visit.woke_ns ?: event->now, event->now);
	raw_write_seqcount_end(&thread->seq);
}

void latmon_cycles_switch_in(const struct task_struct *task, const struct latmon_slot *slot,
			     u64 now)
{
	unsigned long left = READ_ONCE(latmon_cycle_monitors);
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct event event = { .now = now };
	struct latmon_thread *thread;

	latmon_read_lock(cpu);
	while (next_monitor(&event, &left)) {
		thread = latmon_thread_of(event.cycles, task, slot);
		if (!thread)
			continue;
		cpu->followed = true;
		switch_in(&event, thread, slot);
	}
	latmon_read_unlock(cpu);
}

LATMON_ADAPT_HRTIMER_START(probe_timer_start)

const struct latmon_probe latmon_cycle_probes[] = {
	{ LATMON_PROBE(sys_exit, probe_exit) },
	{ LATMON_PROBE(sys_enter, probe_enter) },
	{ LATMON_ADAPTED_PROBE(hrtimer_start, probe_timer_start) },
	{ LATMON_PROBE(hrtimer_cancel, probe_timer_cancel) },
	{ LATMON_PROBE(sched_waking, probe_waking) },
	{ LATMON_PROBE(signal_deliver, probe_signal) },
	{},
};

void latmon_cycles_start(struct latmon_cycles *cycles)
{
	if (!cycles)
		return;
	if (cycles->flags & LATMON_CONFIG_LOOP_CALL)
		set_bit(cycles->loop_syscall, named_calls);
	/* Pairs with the acquire in next_monitor(). */
	smp_store_release(&running[cycles->monitor->index], cycles);
	set_bit(cycles->monitor->index, &latmon_cycle_monitors);
}

/* After the monitor's CPUs are detached, which has stopped their timers. */
void latmon_cycles_stop(struct latmon_cycles *cycles)
{
	unsigned int i;

	if (!cycles)
		return;
	clear_bit(cycles->monitor->index, &latmon_cycle_monitors);
	WRITE_ONCE(running[cycles->monitor->index], NULL);
	for_each_possible_cpu(i)
		latmon_synchronize_cpu(i);
	if (!latmon_cycle_monitors)
		bitmap_zero(named_calls, NR_syscalls);
	for_each_set_bit(i, cycles->in_use, LATMON_MAX_LOOPS)
		latmon_thread_free(cycles, &cycles->threads[i]);
}
