// SPDX-License-Identifier: GPL-2.0
#include <linux/irq.h>
#include <linux/ptrace.h>

#include "alerts.h"
#include "journal.h"
#include "monitor.h"
#include "outlier.h"
#include "wait_record.h"

/* What unwinding a stack costs, in the steps that explaining is budgeted in. */
#define STACK_STEPS 128

/*
 * Whether an outlier of @ns gets the costly part of its record. In a storm the CPU's
 * budget runs out, and then only the worst of its kind in this interval does.
 */
static bool may_explain(const struct latmon_journal *journal, struct latmon_bank *bank,
			enum latmon_kind kind, u64 ns, u64 now)
{
	const bool worst = ns > bank->worst_ns[kind];

	if (worst)
		bank->worst_ns[kind] = ns;
	if (journal && (worst || latmon_budget_allows(&journal->budget, now)))
		return true;
	bank->stats.unexplained++;
	return false;
}

/* The spike that fires a trigger counts as the worst, so that it is explained in a storm too. */
static void offer_to_trigger(struct latmon_watch *watch, struct latmon_bank *bank,
			     enum latmon_kind kind, u64 ns, u64 now)
{
	if (latmon_ring_overwrites(&watch->ring) && latmon_trigger_offer(watch, ns, now))
		bank->worst_ns[kind] = 0;
}

/* Whether this switch has been paid for, by another monitor or by an alert. */
static bool is_explained(const struct latmon_journal *journal)
{
	return journal && journal->explained_run == journal->history.run_count;
}

static const struct latmon_explanation *explain_once(struct latmon_journal *journal,
						     const struct latmon_delay *delay)
{
	if (!is_explained(journal)) {
		latmon_budget_spend(&journal->budget, latmon_explain(&journal->explainer, delay),
				    delay->end_ns);
		journal->explained_run = journal->history.run_count;
	}
	return &journal->explainer.result;
}

static const struct latmon_explanation *
explain_wait(struct latmon_watch *watch, struct latmon_bank *bank, const struct latmon_delay *delay)
{
	struct latmon_journal *journal = latmon_journal_of(this_cpu_ptr(&latmon_cpus));

	if (!watch->monitor->causes ||
	    !latmon_ring_has_room(&watch->ring, sizeof(struct latmon_wait)))
		return NULL;
	if (!is_explained(journal) && !may_explain(journal, bank, latmon_wait_kind(delay->slot),
						   latmon_delay_ns(delay), delay->end_ns))
		return NULL;
	return explain_once(journal, delay);
}

/* Alerts are few, so each is explained whatever the budget. */
static void alert_wait(struct latmon_watch *watch, const struct latmon_delay *delay)
{
	const struct latmon_monitor *monitor = watch->monitor;
	struct latmon_journal *journal = latmon_journal_of(this_cpu_ptr(&latmon_cpus));
	struct latmon_record header = { .type = LATMON_RECORD_WAIT, .cpu = delay->cpu };
	const struct latmon_explanation *explanation;
	const u64 ns = latmon_delay_ns(delay);
	struct latmon_wait *record;

	if (!latmon_alerts_want(monitor->alerts, ns, delay->end_ns))
		return;
	explanation = monitor->causes && journal ? explain_once(journal, delay) : NULL;
	header.size = latmon_wait_record_size(monitor, explanation);
	record = latmon_alerts_reserve(monitor->alerts, header, ns, delay->end_ns);
	if (!record)
		return;
	latmon_wait_record_fill(record, monitor, &init_pid_ns, delay, explanation);
	latmon_alerts_commit(monitor->alerts, &watch->alert_kick, &record->header);
}

void latmon_outlier_wait(struct latmon_watch *watch, struct latmon_bank *bank,
			 const struct latmon_slot *slot, struct task_struct *task, u64 start_ns,
			 u64 now)
{
	const struct latmon_delay delay = {
		.task = task,
		.slot = slot,
		.start_ns = start_ns,
		.end_ns = now,
		.cpu = watch->cpu,
	};
	const struct latmon_explanation *explanation;
	struct latmon_wait *record;

	offer_to_trigger(watch, bank, latmon_wait_kind(slot), latmon_delay_ns(&delay), now);
	explanation = explain_wait(watch, bank, &delay);
	record = latmon_watch_reserve(watch, bank, LATMON_RECORD_WAIT,
				      latmon_wait_record_size(watch->monitor, explanation), now);
	if (record) {
		latmon_wait_record_fill(record, watch->monitor, watch->monitor->pid_ns, &delay,
					explanation);
		latmon_watch_commit(watch);
	}
	if (watch->monitor->alerts)
		alert_wait(watch, &delay);
}

struct late_tick {
	u64 time_ns;
	u64 late_ns;
	u64 missed;
	u64 period_ns;
	bool user;
	bool may_unwind; /* there is a stack to be had, and it has not been taken */
	struct latmon_frames frames;
};

static void unwind_tick(struct late_tick *tick)
{
	latmon_stack_capture(&tick->frames, get_irq_regs());
	tick->may_unwind = false;
}

static u32 tick_size(const struct late_tick *tick)
{
	return sizeof(struct latmon_tick) + tick->frames.depth * sizeof(u64);
}

static void fill_tick(struct latmon_tick *record, struct pid_namespace *ns,
		      const struct late_tick *tick)
{
	record->time_ns = tick->time_ns;
	record->late_ns = tick->late_ns;
	record->missed = tick->missed;
	record->period_ns = tick->period_ns;
	record->flags = tick->user ? LATMON_TICK_USER : 0;
	latmon_identity_capture(&record->task, current);
	latmon_identity_export(&record->task, ns, tick->time_ns);
	latmon_stack_put(record, sizeof(*record), &record->stack, tick->frames.frame,
			 tick->frames.depth);
}

static void record_tick(struct latmon_watch *watch, struct latmon_bank *bank,
			struct late_tick *tick)
{
	struct latmon_journal *journal = latmon_journal_of(this_cpu_ptr(&latmon_cpus));
	struct latmon_tick *record;

	if (tick->may_unwind && latmon_ring_has_room(&watch->ring, sizeof(*record)) &&
	    may_explain(journal, bank, LATMON_KIND_TICK, tick->late_ns, tick->time_ns)) {
		unwind_tick(tick);
		latmon_budget_spend(&journal->budget, STACK_STEPS, tick->time_ns);
	}
	record = latmon_watch_reserve(watch, bank, LATMON_RECORD_TICK, tick_size(tick),
				      tick->time_ns);
	if (!record)
		return;
	fill_tick(record, watch->monitor->pid_ns, tick);
	latmon_watch_commit(watch);
}

static void alert_tick(struct latmon_watch *watch, struct late_tick *tick)
{
	struct latmon_record header = { .type = LATMON_RECORD_TICK, .cpu = watch->cpu };
	struct latmon_alerts *alerts = watch->monitor->alerts;
	struct latmon_tick *record;

	if (!latmon_alerts_want(alerts, tick->late_ns, tick->time_ns))
		return;
	if (tick->may_unwind)
		unwind_tick(tick);
	header.size = tick_size(tick);
	record = latmon_alerts_reserve(alerts, header, tick->late_ns, tick->time_ns);
	if (!record)
		return;
	fill_tick(record, &init_pid_ns, tick);
	latmon_alerts_commit(alerts, &watch->alert_kick, &record->header);
}

void latmon_outlier_tick(struct latmon_watch *watch, struct latmon_bank *bank, u64 late_ns,
			 u64 missed, u64 now)
{
	const struct latmon_monitor *monitor = watch->monitor;
	struct pt_regs *regs = get_irq_regs();
	const bool user = regs && user_mode(regs);
	struct late_tick tick = {
		.time_ns = now,
		.late_ns = late_ns,
		.missed = missed,
		.period_ns = watch->sampler.period_ns,
		.user = user,
		.may_unwind = monitor->causes && READ_ONCE(monitor->stacks) && !user,
	};

	offer_to_trigger(watch, bank, LATMON_KIND_TICK, late_ns, now);
	record_tick(watch, bank, &tick);
	if (monitor->alerts)
		alert_tick(watch, &tick);
}
