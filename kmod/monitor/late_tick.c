// SPDX-License-Identifier: GPL-2.0
/* A late tick has few pieces, so unlike a wait it is explained at once, in its own interrupt. */
#include <linux/irq.h>
#include <linux/ptrace.h>

#include "monitor/alerts.h"
#include "monitor/events.h"
#include "monitor/worker.h"
#include "trace/cpu_trace.h"

/* What unwinding a stack costs, in the steps of core/budget.h. */
#define STACK_STEPS 40

struct late_tick {
	u64 time_ns;
	u64 late_ns;
	u64 missed;
	u64 period_ns;
	bool user;
	bool may_unwind; /* there is a stack to be had, and it has not been taken */
	struct latmon_frames frames;
	unsigned int cause_count;
	struct latmon_cause causes[LATMON_TICK_CAUSES];
};

/* Too large for the stack of an interrupt. */
static DEFINE_PER_CPU(struct late_tick, late_ticks);

static void unwind_tick(struct late_tick *tick)
{
	struct latmon_cpu_trace *trace = latmon_cpu_trace_of(this_cpu_ptr(&latmon_cpus));

	if (trace)
		latmon_stacks_copy(&trace->stacks,
				   latmon_cpu_trace_irq_stack(trace, get_irq_regs()),
				   &tick->frames);
	tick->may_unwind = false;
}

static u32 tick_size(const struct late_tick *tick)
{
	return sizeof(struct latmon_tick) + tick->frames.depth * sizeof(u64) +
	       tick->cause_count * sizeof(struct latmon_cause);
}

static void fill_tick(struct latmon_tick *record, struct latmon_recipient recipient,
		      const struct late_tick *tick)
{
	struct latmon_cause *causes = (void *)(record + 1);
	unsigned int i;

	record->time_ns = tick->time_ns;
	record->late_ns = tick->late_ns;
	record->missed = tick->missed;
	record->period_ns = tick->period_ns;
	record->flags = tick->user ? LATMON_TICK_USER : 0;
	latmon_identity_capture(&record->task, current);
	latmon_identity_export(&record->task, latmon_recipient_ns(recipient), tick->time_ns);
	record->cause_offset = sizeof(*record);
	record->cause_size = sizeof(*causes);
	record->cause_count = tick->cause_count;
	for (i = 0; i < tick->cause_count; i++) {
		causes[i] = tick->causes[i];
		latmon_cause_export(&causes[i], recipient, tick->time_ns);
	}
	latmon_stack_put(record, sizeof(*record) + i * sizeof(*causes), &record->stack,
			 tick->frames.frame, tick->frames.depth);
}

static void record_tick(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
			struct late_tick *tick, bool spike)
{
	struct latmon_tick *record;

	if (tick->may_unwind && latmon_ring_has_room(&mcpu->ring, sizeof(*record))) {
		if (spike || latmon_budget_choose(&mcpu->stack_budget, LATMON_KIND_TICK,
						  tick->late_ns, tick->time_ns, 0) != LATMON_THIN) {
			unwind_tick(tick);
			latmon_budget_spend(&mcpu->stack_budget, STACK_STEPS, tick->time_ns);
		} else {
			counters->stats.unexplained++;
		}
	}
	record = latmon_output_reserve(mcpu, counters, LATMON_RECORD_TICK, tick_size(tick),
				       tick->time_ns);
	if (!record)
		return;
	fill_tick(record, (struct latmon_recipient){ mcpu->monitor }, tick);
	latmon_output_commit(mcpu);
}

static void alert_tick(struct latmon_monitor_cpu *mcpu, struct late_tick *tick)
{
	struct latmon_record header = { .type = LATMON_RECORD_TICK, .cpu = mcpu->cpu };
	struct latmon_alerts *alerts = mcpu->monitor->alerts;
	struct latmon_tick *record;

	if (!latmon_alerts_want(alerts, tick->late_ns, tick->time_ns))
		return;
	if (tick->may_unwind)
		unwind_tick(tick);
	header.size = tick_size(tick);
	record = latmon_alerts_reserve(alerts, header, tick->late_ns, tick->time_ns);
	if (!record)
		return;
	fill_tick(record, (struct latmon_recipient){ mcpu->monitor, true }, tick);
	latmon_alerts_commit(&record->header);
	latmon_worker_kick(true);
}

void latmon_outlier_tick(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
			 u64 late_ns, u64 missed, u64 now)
{
	const struct latmon_monitor *monitor = mcpu->monitor;
	struct pt_regs *regs = get_irq_regs();
	const bool user = regs && user_mode(regs);
	struct late_tick *tick = this_cpu_ptr(&late_ticks);

	tick->time_ns = now;
	tick->late_ns = late_ns;
	tick->missed = missed;
	tick->period_ns = mcpu->sampler.period_ns;
	tick->user = user;
	tick->may_unwind = monitor->causes && READ_ONCE(monitor->stacks) && !user;
	tick->frames.depth = 0;
	tick->cause_count =
		monitor->causes ? latmon_explain_tick(tick->causes, mcpu->cpu, now - late_ns, now) :
				  0;
	record_tick(mcpu, counters, tick, latmon_trigger_offer(mcpu, late_ns, false, now));
	if (monitor->alerts)
		alert_tick(mcpu, tick);
}
