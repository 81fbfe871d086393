// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling where a cycle spends its CPU time. The timer counts only while the thread runs, and first
 * expires after a part of the deadline, so a loop that is quick takes no interrupt for it.
 */
#include <linux/irq.h>
#include <linux/tick.h>

#include "monitor/cycles.h"
#include "trace/stall.h"

#define MODE HRTIMER_MODE_ABS_PINNED_HARD

#define SAMPLES_IN_DEADLINE 4
#define MIN_STEP_NS	    (250 * NSEC_PER_USEC)
/* After these, each step is twice the last, so that a hung loop does not fill the log. */
#define EVEN_SAMPLES 16

static enum hrtimer_restart latmon_cycle_sample(struct hrtimer *timer)
{
	struct latmon_monitor_cpu *mcpu =
		container_of(timer, struct latmon_monitor_cpu, cycle_timer);
	struct latmon_slot *slot = latmon_stall_own_slot();
	struct latmon_thread *thread = latmon_thread_of(mcpu->monitor->cycles, current, slot);

	if (!thread || !thread->until_sample_ns)
		return HRTIMER_NORESTART;
	latmon_holder_sample(slot, get_irq_regs(), latmon_now());
	if (++thread->samples >= EVEN_SAMPLES)
		thread->sample_step_ns =
			min_t(u64, 2 * thread->sample_step_ns, LATMON_MAX_PERIOD_NS);
	hrtimer_forward_now(timer, thread->sample_step_ns);
	return HRTIMER_RESTART;
}

void latmon_cycle_sampler_init(struct latmon_monitor_cpu *mcpu)
{
	hrtimer_setup(&mcpu->cycle_timer, latmon_cycle_sample, CLOCK_MONOTONIC, MODE);
}

void latmon_cycle_sampler_resume(struct latmon_monitor_cpu *mcpu, struct latmon_thread *thread,
				 u64 now)
{
	if (mcpu && thread->until_sample_ns)
		hrtimer_start(&mcpu->cycle_timer, now + thread->until_sample_ns, MODE);
}

/* Such a CPU is interrupted only in a cycle that is lost already, unless a period was given. */
static bool is_spared(const struct latmon_monitor_cpu *mcpu)
{
	return tick_nohz_full_cpu(mcpu->cpu) &&
	       !(READ_ONCE(mcpu->monitor->config.flags) & LATMON_CONFIG_NOHZ_FULL);
}

void latmon_cycle_sampler_begin(struct latmon_monitor_cpu *mcpu, struct latmon_thread *thread,
				u64 now)
{
	u64 deadline_ns, left_ns;

	if (!mcpu || !mcpu->monitor->causes)
		return;
	deadline_ns = min(latmon_deadline_of(mcpu->monitor->cycles, current), LATMON_MAX_PERIOD_NS);
	thread->samples = 0;
	thread->sample_step_ns = max_t(u64, deadline_ns / SAMPLES_IN_DEADLINE, MIN_STEP_NS);
	thread->first_sample_ns =
		!deadline_ns || is_spared(mcpu) ? deadline_ns : thread->sample_step_ns;
	thread->until_sample_ns = thread->first_sample_ns;
	left_ns = latmon_elapsed(now, hrtimer_get_expires(&mcpu->cycle_timer));
	if (!hrtimer_is_queued(&mcpu->cycle_timer) || left_ns > thread->first_sample_ns ||
	    left_ns < thread->first_sample_ns / 2)
		latmon_cycle_sampler_resume(mcpu, thread, now);
}

/* Otherwise the next switch, or else the next cycle, deals with the timer. */
void latmon_cycle_sampler_end(struct latmon_monitor_cpu *mcpu, struct latmon_thread *thread)
{
	thread->until_sample_ns = 0;
	if (mcpu && is_spared(mcpu))
		hrtimer_try_to_cancel(&mcpu->cycle_timer);
}

/* For a thread that sleeps until a known time, moving the timer is cheaper than two more calls. */
void latmon_cycle_sampler_pause(struct latmon_monitor_cpu *mcpu, struct latmon_thread *thread,
				u64 now)
{
	const struct latmon_visit *visit = &thread->visit;

	if (!mcpu || !thread->first_sample_ns)
		return;
	if (!thread->until_sample_ns && thread->in_call && visit->id.flags & LATMON_CALL_SLEEP &&
	    visit->asked_ns > now && current->nr_cpus_allowed == 1 && !is_spared(mcpu))
		hrtimer_start(
			&mcpu->cycle_timer,
			ktime_add_safe(visit->asked_ns + visit->slack_ns, thread->first_sample_ns),
			MODE);
	else if (hrtimer_try_to_cancel(&mcpu->cycle_timer) > 0 && thread->until_sample_ns)
		thread->until_sample_ns =
			latmon_elapsed(now, hrtimer_get_expires(&mcpu->cycle_timer)) ?: 1;
}
