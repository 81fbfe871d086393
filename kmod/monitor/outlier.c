// SPDX-License-Identifier: GPL-2.0
/* What becomes of a wait, stall or cycle that is too long: the trigger, thinning, record and alert. */
#include "monitor/alerts.h"
#include "monitor/events.h"
#include "monitor/worker.h"

/* The worker serves every CPU, so past this many they share their budgets. */
#define CPUS_PER_WORKER 64

/* What the stacks of a stall cost, in the steps of core/budget.h. */
#define STALL_STEPS 60

/* A delay that has reached its threshold, at its end. */
struct outlier {
	struct latmon_pending_wait wait;
	struct latmon_monitor_cpu *mcpu;
	struct latmon_counters *counters;
	struct task_struct *task;
	const struct latmon_slot *slot;
	const struct latmon_delay *given; /* a stall or a cycle; NULL for a wait */
};

/* A CPU's latest outlier, so that only the first monitor to keep it looks into the CPU traces. */
struct latest_outlier {
	const struct task_struct *task; /* only compared */
	struct latmon_delay delay;
	unsigned int steps; /* 0 until it is estimated */
};

static DEFINE_PER_CPU(struct latest_outlier, latest_outliers);

/* Fills in the delay of @outlier. If it is to be @explained, returns the steps that will take. */
static unsigned int capture_delay(struct outlier *outlier, u64 start_ns, u64 now, bool brief,
				  bool explained)
{
	struct latest_outlier *latest = this_cpu_ptr(&latest_outliers);

	if (outlier->given) {
		outlier->wait.delay = *outlier->given;
		outlier->wait.delay.brief = brief;
		if (!explained)
			return 0;
		return latmon_delay_estimate(&outlier->wait.delay) +
		       (latmon_delay_is_stall(outlier->given) ? STALL_STEPS : 0);
	}
	if (latest->task != outlier->task || latest->delay.end_ns != now ||
	    latest->delay.legs[1].start_ns != start_ns || latest->delay.brief != brief) {
		latmon_delay_capture(&latest->delay, outlier->task, outlier->slot, start_ns, now,
				     outlier->mcpu->cpu);
		latest->task = outlier->task;
		latest->delay.brief = brief;
		latest->steps = 0;
	}
	if (explained && !latest->steps)
		latest->steps = latmon_delay_estimate(&latest->delay);
	outlier->wait.delay = latest->delay;
	return latest->steps;
}

/* Thins the worst so far for the longer @outlier, if that is sure of a place. */
static void retract_worst(struct outlier *outlier, enum latmon_kind kind)
{
	struct latmon_monitor_cpu *mcpu = outlier->mcpu;
	const u64 now = outlier->wait.delay.end_ns;
	struct latmon_delay delay;
	struct latmon_task task;
	u64 weight_ns;

	if (now > READ_ONCE(mcpu->monitor->trigger.until_ns) ||
	    !latmon_ring_has_room(&mcpu->ring,
				  LATMON_MAX_STALL_RECORD + sizeof(struct latmon_wait_sample)) ||
	    !latmon_pending_retract_worst(mcpu, &outlier->wait, kind, &delay, &task))
		return;
	outlier->counters->stats.lost++;
	if (!mcpu->culprits || outlier->given)
		return;
	weight_ns = latmon_wait_sampler_add(&mcpu->wait_sampler, latmon_delay_ns(&delay), now);
	if (weight_ns)
		latmon_culprits_sample(mcpu, outlier->counters, &delay, &task, kind, weight_ns,
				       now);
}

static void defer(struct outlier *outlier, u64 steps)
{
	struct latmon_pending_wait *wait = &outlier->wait;

	if (latmon_delay_is_stall(&wait->delay)) {
		const struct latmon_stall_state *state = &outlier->slot->stall;
		const bool unsure = state->reason == LATMON_CAUSE_LOCK && !state->released;

		latmon_stall_stacks_request(outlier->task, unsure ? state->owner : NULL,
					    wait->delay.end_ns);
	}
	wait->charged_steps = steps;
	steps += latmon_pending_add(outlier->mcpu, wait);
	latmon_budget_spend(&outlier->mcpu->wait_budgets[wait->real_time],
			    steps * DIV_ROUND_UP(num_online_cpus(), CPUS_PER_WORKER),
			    wait->delay.end_ns);
}

/* Alerts are few, so each is explained whatever the budget. */
static void alert_wait(struct outlier *outlier)
{
	const struct latmon_monitor *monitor = outlier->mcpu->monitor;
	struct latmon_pending_wait *wait = &outlier->wait;
	const struct latmon_delay *delay = &wait->delay;
	const struct latmon_record header = {
		.type = latmon_delay_type(delay),
		.size = latmon_wait_record_size(monitor, delay, monitor->causes),
		.cpu = outlier->mcpu->cpu,
	};

	wait->type = LATMON_PENDING_ALERT;
	wait->position = outlier->mcpu->ring.head;
	wait->record = latmon_alerts_reserve(monitor->alerts, header, latmon_delay_ns(delay),
					     delay->end_ns);
	if (!wait->record)
		return;
	latmon_wait_record_begin(wait->record, (struct latmon_recipient){ monitor, true }, delay,
				 outlier->task, outlier->slot);
	if (monitor->causes)
		defer(outlier, 0);
	else
		latmon_alerts_commit(&wait->record->header);
	latmon_worker_kick(true);
}

/* @steps is what explaining it will take, or 0 to leave it unexplained. */
static void record_wait(struct outlier *outlier, enum latmon_pending_type type, unsigned int steps)
{
	struct latmon_pending_wait *wait = &outlier->wait;
	struct latmon_monitor_cpu *mcpu = outlier->mcpu;
	const struct latmon_monitor *monitor = mcpu->monitor;

	wait->type = type;
	wait->position = mcpu->ring.head;
	wait->record = latmon_output_reserve(
		mcpu, outlier->counters, latmon_delay_type(&wait->delay),
		latmon_wait_record_size(monitor, &wait->delay, steps), wait->delay.end_ns);
	if (!wait->record)
		return;
	latmon_wait_record_begin(wait->record, (struct latmon_recipient){ monitor }, &wait->delay,
				 outlier->task, outlier->slot);
	if (!steps) {
		outlier->counters->stats.unexplained += monitor->causes;
		latmon_output_commit(mcpu);
		return;
	}
	if (type == LATMON_PENDING_SPIKE)
		latmon_delay_keep_history(&wait->delay);
	/* One that may yet be retracted is paid for once it has been explained. */
	defer(outlier, type == LATMON_PENDING_WORST ? 0 : steps);
	latmon_output_notify(mcpu, false);
}

static void offer(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
		  const struct latmon_slot *slot, struct task_struct *task,
		  const struct latmon_delay *given, u64 start_ns, u64 now)
{
	const struct latmon_monitor *monitor = mcpu->monitor;
	const enum latmon_kind kind = given ? latmon_delay_kind(given) : latmon_wait_kind(slot);
	const u64 ns = now - start_ns + (given ? 0 : latmon_wait_timer_late(slot));
	const bool real_time = task->prio < MAX_RT_PRIO;
	const bool may_thin = kind == LATMON_KIND_CYCLE || latmon_threshold(mcpu, kind, task);
	struct latmon_budget *budget = &mcpu->wait_budgets[real_time];
	const enum latmon_choice choice = latmon_budget_choose(
		budget, kind, ns, now, may_thin ? latmon_ring_pressure(mcpu, real_time) : 0);
	const bool thin = may_thin && choice == LATMON_THIN;
	const bool spike =
		kind == LATMON_KIND_CYCLE ?
			latmon_trigger_spike(mcpu, ns, thin, now) :
			latmon_trigger_offer(mcpu, ns - (given ? given->sleep.excused_ns : 0), thin,
					     now);
	const bool explained = monitor->causes && (spike || choice != LATMON_THIN);
	const bool thinned = thin && !spike;
	const bool alert = monitor->alerts && latmon_alerts_want(monitor->alerts, ns, now);
	enum latmon_pending_type type = LATMON_PENDING_OUTLIER;
	struct outlier outlier;
	unsigned int steps;

	if (thinned) {
		latmon_ring_thin(&mcpu->ring);
		latmon_count_record(counters, NULL);
		if (mcpu->culprits && !given)
			latmon_culprits_offer(mcpu, counters, slot, task, ns, start_ns, now);
		if (!alert)
			return;
	} else if (spike) {
		type = LATMON_PENDING_SPIKE;
	} else if (may_thin && choice == LATMON_KEEP_WORST) {
		type = LATMON_PENDING_WORST;
	}

	outlier.mcpu = mcpu;
	outlier.counters = counters;
	outlier.task = task;
	outlier.slot = slot;
	outlier.given = given;
	outlier.wait.real_time = real_time;
	outlier.wait.buffer = counters - mcpu->buffers;
	steps = capture_delay(&outlier, start_ns, now,
			      !spike && latmon_budget_is_tight(budget, now),
			      explained || (alert && monitor->causes));
	if (!thinned && !spike && may_thin)
		retract_worst(&outlier, kind);
	if (alert)
		alert_wait(&outlier);
	if (!thinned)
		record_wait(&outlier, type, explained ? steps : 0);
}

void latmon_outlier_wait(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
			 const struct latmon_slot *slot, struct task_struct *task, u64 start_ns,
			 u64 now)
{
	offer(mcpu, counters, slot, task, NULL, start_ns, now);
}

void latmon_outlier_delay(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
			  const struct latmon_slot *slot, struct task_struct *task,
			  const struct latmon_delay *delay)
{
	offer(mcpu, counters, slot, task, delay, delay->sleep.start_ns, delay->end_ns);
}
