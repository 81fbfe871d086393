// SPDX-License-Identifier: GPL-2.0
#include <trace/events/timer.h>

#include "compat.h"
#include "trace/interrupted.h"
#include "trace/resched.h"
#include "trace/tasks.h"
#include "trace/timers.h"

DEFINE_PER_CPU_ALIGNED(struct latmon_timers, latmon_timers);

/* The callback of deadline tasks' timers. It is not exported, so it is learnt from one. */
static enum hrtimer_restart (*replenish)(struct hrtimer *timer) __read_mostly;

static noinline void note_clock_step(struct latmon_lateness *lateness, u32 seq)
{
	latmon_lateness_stepped(lateness, seq, latmon_now());
}

static __always_inline void notice_clock_step(struct latmon_lateness *lateness,
					      const struct hrtimer_cpu_base *base)
{
	const u32 seq = READ_ONCE(base->clock_was_set_seq);

	/* Pairs with the release in latmon_lateness_stepped(). */
	if (unlikely(smp_load_acquire(&lateness->step_seq) != seq))
		note_clock_step(lateness, seq);
}

static bool is_steppable(const struct hrtimer *timer)
{
	return timer->base->clockid != CLOCK_MONOTONIC;
}

static noinline void note_arming(const struct hrtimer *timer, s64 expiry_ns)
{
	const struct hrtimer_cpu_base *base = timer->base->cpu_base;
	struct latmon_timers *timers = per_cpu_ptr(&latmon_timers, base->cpu);

	if (unlikely(!timers->base))
		WRITE_ONCE(timers->base, base);
	notice_clock_step(&timers->lateness, base);
	latmon_lateness_armed(&timers->lateness, timer, expiry_ns, latmon_now());
}

/* Under the lock of the timer's base, which may be another CPU's. */
static __always_inline void probe_start(const struct hrtimer *timer, enum hrtimer_mode mode)
{
	const s64 expiry_ns = latmon_timer_expiry(timer);

	/* The freezer's stalls need the expiry. */
	if (latmon_timer_is_own(timer) && this_cpu_read(latmon_cpus.task) == current) {
		struct latmon_slot *slot = this_cpu_read(latmon_cpus.slot);

		slot->stall.timer_ns = expiry_ns;
		slot->stall.timer_nvcsw = current->nvcsw;
		/* Its lateness counts from the switch-out, so only a CPU's trace needs the arming. */
		if (!READ_ONCE(latmon_cpu_traces_wanted) && !is_steppable(timer))
			return;
	}
	note_arming(timer, expiry_ns);
}

/* The timer of a deadline task's next period wakes it without a tracepoint. */
static noinline void note_replenishing(struct task_struct *task, u64 expiry_ns, u64 due_ns)
{
	struct latmon_slot *slot = latmon_table_find(&latmon_tasks, task);
	const u64 now = latmon_now();
	struct latmon_cpu_trace *trace;

	if (!slot || slot->preempted || READ_ONCE(slot->waking_ns) != expiry_ns)
		return;
	latmon_wait_waking(slot, now);
	latmon_wait_by_timer(slot, now, due_ns, smp_processor_id());
	/* It has a slot, so it is a task, and its timer holds a reference to it. */
	trace = task_cpu(task) == smp_processor_id() ? latmon_task_trace(task) : NULL;
	if (trace)
		latmon_resched_queued(trace, task, now, true);
}

static __always_inline void probe_expire_entry(struct hrtimer *timer)
{
	struct latmon_lateness *lateness = &raw_cpu_ptr(&latmon_timers)->lateness;
	struct latmon_running_timer *running = latmon_running_timer();
	const bool steppable = unlikely(is_steppable(timer));

	if (steppable)
		notice_clock_step(lateness, timer->base->cpu_base);
	running->due_ns =
		latmon_lateness_due(lateness, timer, latmon_timer_expiry(timer), steppable);
	running->task = current;
	/* The fair server has such a timer too, but no slot; the task is only a key here. */
	if (unlikely(latmon_timer_function(timer) == READ_ONCE(replenish)))
		note_replenishing(container_of(timer, struct task_struct, dl.dl_timer),
				  hrtimer_get_expires(timer), running->due_ns);
	if (latmon_in_interruption())
		latmon_interrupted_callback_enter(latmon_timer_function(timer), timer);
}

void latmon_timers_follow_replenishing(const struct hrtimer *timer)
{
	if (!READ_ONCE(replenish))
		WRITE_ONCE(replenish, latmon_timer_function(timer));
}

static void probe_expire_exit(void *data, struct hrtimer *timer)
{
	if (in_hardirq()) {
		raw_cpu_write(latmon_timers.hard.task, NULL);
	} else {
		raw_cpu_write(latmon_timers.soft.task, NULL);
		raw_cpu_write(latmon_timers.soft_done_ns, latmon_now());
	}
	if (latmon_in_interruption())
		latmon_interrupted_callback_exit(timer);
}

LATMON_ADAPT_HRTIMER_START(probe_start)
LATMON_ADAPT_HRTIMER_EXPIRE_ENTRY(probe_expire_entry)

/* The exit comes first, so that no entry is seen without it. */
const struct latmon_probe latmon_timer_probes[] = {
	{ LATMON_ADAPTED_PROBE(hrtimer_start, probe_start) },
	{ LATMON_PROBE(hrtimer_expire_exit, probe_expire_exit) },
	{ LATMON_ADAPTED_PROBE(hrtimer_expire_entry, probe_expire_entry) },
	{},
};

/* Before the probes are registered. */
void latmon_timers_reset(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		per_cpu(latmon_timers, cpu).hard.task = NULL;
		per_cpu(latmon_timers, cpu).soft.task = NULL;
	}
}

/* Counts no lateness from before now: the probes were not there, or the machine slept. */
void latmon_timers_forget_past(void)
{
	const u64 now = latmon_now();
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		WRITE_ONCE(per_cpu(latmon_timers, cpu).lateness.floor_ns, now);
}

/* On entry to an interrupt: since when the timer interrupt has been due, or else @now. */
u64 latmon_timers_next_due(u64 now)
{
	struct latmon_timers *timers = this_cpu_ptr(&latmon_timers);
	const struct hrtimer_cpu_base *base = READ_ONCE(timers->base);
	u64 due_ns;

	/* After a hang the kernel holds the interrupt back on purpose. */
	if (!base || !base->hres_active || base->hang_detected)
		return now;
	due_ns = max_t(s64, READ_ONCE(base->expires_next), timers->soft_done_ns);
	notice_clock_step(&timers->lateness, base);
	due_ns = max3(due_ns, READ_ONCE(timers->lateness.last_armed_ns),
		      READ_ONCE(timers->lateness.step_ns));
	return min(due_ns, now);
}
