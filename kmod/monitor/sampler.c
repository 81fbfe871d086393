// SPDX-License-Identifier: GPL-2.0
/* The periodic timer that measures how late one CPU takes its interrupts. */
#include <linux/smp.h>

#include "compat.h"
#include "monitor/events.h"

/* Without HARD, PREEMPT_RT would run it in a thread, and measure that thread's wait. */
#define SAMPLER_MODE HRTIMER_MODE_ABS_PINNED_HARD

/* Lets a task run between two ticks whose random times are close, or that follow a late one. */
#define MIN_GAP_NS (10 * NSEC_PER_USEC)

static u64 due_ns(const struct latmon_monitor_cpu *mcpu, u64 tick)
{
	const u64 period_ns = mcpu->sampler.period_ns;
	const u64 grid_ns = mcpu->since_ns + tick * period_ns;

	return grid_ns + (mcpu->monitor->samples ? latmon_scramble(grid_ns) % period_ns : 0);
}

/* Named in full for /proc/timer_list, where older kernels do not show the module. */
static enum hrtimer_restart latmon_sampler_tick(struct hrtimer *timer)
{
	struct latmon_monitor_cpu *mcpu =
		container_of(timer, struct latmon_monitor_cpu, sampler.timer);
	const u64 threshold_ns = READ_ONCE(mcpu->threshold_ns[LATMON_KIND_TICK]);
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_sampler *sampler = &mcpu->sampler;
	/* Read afresh: going on from the interrupt's own reading could leave it expired. */
	const u64 now = ktime_get_ns();
	const u64 late_ns = latmon_elapsed(hrtimer_get_expires(timer), now);
	const u64 missed = late_ns < sampler->period_ns ? 0 : late_ns / sampler->period_ns;
	struct latmon_counters *counters;

	sampler->tick += 1 + missed;
	hrtimer_set_expires(timer, max(due_ns(mcpu, sampler->tick),
				       now + (mcpu->monitor->samples ? MIN_GAP_NS : 1)));
	latmon_read_lock(cpu);
	sampler->stopped = !current->pid && READ_ONCE(sampler->spares_idle);
	cpu->stopped_samplers |= sampler->stopped;
	counters = READ_ONCE(mcpu->counters);
	latmon_counters_add(counters, LATMON_SERIES_TICK, latmon_value_of(late_ns));
	counters->stats.missed += missed;
	if (late_ns >= threshold_ns || (missed && threshold_ns != LATMON_NEVER))
		latmon_outlier_tick(mcpu, counters, late_ns, missed, now);
	if (mcpu->monitor->samples)
		latmon_samples_tick(mcpu, late_ns, missed, now);
	latmon_read_unlock(cpu);
	return sampler->stopped ? HRTIMER_NORESTART : HRTIMER_RESTART;
}

void latmon_sampler_init(struct latmon_sampler *sampler)
{
	hrtimer_setup(&sampler->timer, latmon_sampler_tick, CLOCK_MONOTONIC, SAMPLER_MODE);
}

/* On @mcpu->cpu. Ticks keep to a grid from the monitor's start, whenever this runs. */
static void start_after(struct latmon_monitor_cpu *mcpu, u64 now)
{
	struct latmon_sampler *sampler = &mcpu->sampler;
	const u64 tick = latmon_elapsed(mcpu->since_ns, now) / sampler->period_ns;

	/* One that stopped has had its tick in this period, or in an earlier one. */
	sampler->tick =
		max(tick + (due_ns(mcpu, tick) <= now), sampler->stopped ? sampler->tick : 0);
	sampler->stopped = false;
	hrtimer_start(&sampler->timer, due_ns(mcpu, sampler->tick), SAMPLER_MODE);
}

/* At a switch from idle. The scheduler starts its own pinned timers under this lock too. */
void latmon_samplers_restart(struct latmon_cpu *cpu, u64 now)
{
	struct latmon_monitor_cpu *mcpu;

	cpu->stopped_samplers = false;
	latmon_read_lock(cpu);
	latmon_for_each_monitor_cpu(mcpu, cpu)
		if (mcpu->sampler.stopped && READ_ONCE(mcpu->sampler.spares_idle))
			start_after(mcpu, now);
	latmon_read_unlock(cpu);
}

/* Whoever has chosen a period, or a threshold of 0, wants every tick. */
static bool spares_idle(const struct latmon_monitor_cpu *mcpu, u64 period_ns)
{
	const u32 flags = mcpu->monitor->config.flags;

	return (period_ns == LATMON_DEFAULT_PERIOD_NS ||
		(period_ns && flags & LATMON_CONFIG_SPARE_IDLE)) &&
	       mcpu->threshold_ns[LATMON_KIND_TICK] && !(flags & LATMON_CONFIG_NOHZ_FULL);
}

static void start_here(void *data)
{
	struct latmon_monitor_cpu *mcpu = data;

	WRITE_ONCE(mcpu->sampler.spares_idle, spares_idle(mcpu, mcpu->sampler.period_ns));
	mcpu->sampler.stopped = false;
	start_after(mcpu, ktime_get());
}

/*
 * 0 stops it. Under the CPU hotplug lock, which keeps the timer on its CPU. Starting
 * takes one IPI; nothing waits for a thread there, which a hog could starve.
 */
void latmon_sampler_set_period(struct latmon_monitor_cpu *mcpu, u64 period_ns)
{
	struct latmon_sampler *sampler = &mcpu->sampler;

	if (sampler->period_ns == period_ns && sampler->spares_idle == spares_idle(mcpu, period_ns))
		return;
	/* Or latmon_samplers_restart() could undo the cancelling. */
	WRITE_ONCE(sampler->spares_idle, false);
	latmon_synchronize_cpu(mcpu->cpu);
	hrtimer_cancel(&sampler->timer);
	WRITE_ONCE(sampler->period_ns, period_ns);
	WRITE_ONCE(mcpu->ring.header->period_ns, period_ns);
	if (period_ns)
		smp_call_function_single(mcpu->cpu, start_here, mcpu, true);
}

/* On @mcpu->cpu, the only one that may write its ring. */
static void record_period_here(void *data)
{
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_monitor_cpu *mcpu = data;
	const u64 now = latmon_now();
	struct latmon_period *record;

	latmon_read_lock(cpu);
	record = latmon_output_reserve(mcpu, READ_ONCE(mcpu->counters), LATMON_RECORD_PERIOD,
				       sizeof(*record), now);
	if (record) {
		record->time_ns = now;
		record->period_ns = mcpu->sampler.period_ns;
		latmon_output_commit(mcpu);
	}
	latmon_read_unlock(cpu);
}

/* The same for a CPU that is being measured, whose reader is told. */
void latmon_sampler_change_period(struct latmon_monitor_cpu *mcpu, u64 period_ns)
{
	const bool changed = mcpu->sampler.period_ns != period_ns;

	latmon_sampler_set_period(mcpu, period_ns);
	if (changed)
		smp_call_function_single(mcpu->cpu, record_period_here, mcpu, true);
}
