// SPDX-License-Identifier: GPL-2.0
#include <linux/smp.h>

#include "compat.h"
#include "count.h"
#include "monitor.h"
#include "outlier.h"
#include "sampler.h"
#include "watch.h"

/* Without HARD, PREEMPT_RT would run it in a thread, and measure that thread's wait. */
#define SAMPLER_MODE HRTIMER_MODE_ABS_PINNED_HARD

/* Named in full for /proc/timer_list, where older kernels do not show the module. */
static enum hrtimer_restart latmon_sampler_tick(struct hrtimer *timer)
{
	struct latmon_watch *watch = container_of(timer, struct latmon_watch, sampler.timer);
	const u64 threshold_ns = READ_ONCE(watch->threshold_ns[LATMON_KIND_TICK]);
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	/* Read afresh: forwarding from the interrupt's own reading could leave it expired. */
	const ktime_t now = ktime_get();
	const u64 late_ns = ktime_sub(now, hrtimer_get_expires(timer));
	const u64 periods = hrtimer_forward(timer, now, watch->sampler.period_ns);
	struct latmon_bank *bank;

	if (unlikely(!periods))
		return HRTIMER_RESTART;
	latmon_gate_enter(cpu);
	bank = READ_ONCE(watch->bank);
	latmon_bank_add(bank, LATMON_SERIES_TICK, latmon_value_of(late_ns));
	bank->stats.missed += periods - 1;
	if (late_ns >= threshold_ns || (periods > 1 && threshold_ns != LATMON_NEVER))
		latmon_outlier_tick(watch, bank, late_ns, periods - 1, now);
	if (watch->monitor->samples)
		latmon_samples_tick(watch, late_ns, periods - 1, now);
	latmon_gate_exit(cpu);
	return HRTIMER_RESTART;
}

void latmon_sampler_init(struct latmon_sampler *sampler)
{
	hrtimer_setup(&sampler->timer, latmon_sampler_tick, CLOCK_MONOTONIC, SAMPLER_MODE);
}

/* On the watch's CPU. Ticks keep to a grid from the monitor's start, whenever this runs. */
static void start_here(void *data)
{
	struct latmon_watch *watch = data;
	struct hrtimer *timer = &watch->sampler.timer;

	hrtimer_set_expires(timer, watch->since_ns);
	hrtimer_forward(timer, ktime_get(), watch->sampler.period_ns);
	hrtimer_start_expires(timer, SAMPLER_MODE);
}

/*
 * 0 stops it. Under the CPU hotplug lock, which keeps the timer on its CPU. Starting
 * takes one IPI; nothing waits for a thread there, which a hog could starve.
 */
void latmon_sampler_set_period(struct latmon_watch *watch, u64 period_ns)
{
	if (watch->sampler.period_ns == period_ns)
		return;
	hrtimer_cancel(&watch->sampler.timer);
	WRITE_ONCE(watch->sampler.period_ns, period_ns);
	WRITE_ONCE(watch->ring.header->period_ns, period_ns);
	if (period_ns)
		smp_call_function_single(watch->cpu, start_here, watch, true);
}

/* On the watch's CPU, the only one that may write its ring. */
static void record_period_here(void *data)
{
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_watch *watch = data;
	const u64 now = latmon_now();
	struct latmon_period *record;

	latmon_gate_enter(cpu);
	record = latmon_watch_reserve(watch, READ_ONCE(watch->bank), LATMON_RECORD_PERIOD,
				      sizeof(*record), now);
	if (record) {
		record->time_ns = now;
		record->period_ns = watch->sampler.period_ns;
		latmon_watch_commit(watch);
	}
	latmon_gate_exit(cpu);
}

/* The same for a CPU that is being measured, whose reader is told. */
void latmon_sampler_change_period(struct latmon_watch *watch, u64 period_ns)
{
	if (watch->sampler.period_ns == period_ns)
		return;
	latmon_sampler_set_period(watch, period_ns);
	smp_call_function_single(watch->cpu, record_period_here, watch, true);
}
