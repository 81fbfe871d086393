// SPDX-License-Identifier: GPL-2.0
#include "trace/explain.h"
#include "trace/cpu_trace.h"

/* The most entries of holders that one explanation reads, and what each costs in steps. */
#define MAX_ENTRIES 128
#define ENTRY_STEPS 4
/* What a cycle is taken to cost beforehand. */
#define CYCLE_STEPS 40

static const struct latmon_task nobody = { .tid = LATMON_NONE, .pid = LATMON_NONE };

/* CPU traces are closed only once no monitor wants causes, so callers need no RCU for them. */
static struct latmon_cpu_trace *trace_of(u32 cpu)
{
	return cpu == LATMON_NONE ? NULL : rcu_dereference_raw(per_cpu(latmon_cpus, cpu).trace);
}

void latmon_delay_capture(struct latmon_delay *delay, struct task_struct *task,
			  const struct latmon_slot *slot, u64 start_ns, u64 end_ns, u32 cpu)
{
	const u64 late_ns = latmon_wait_timer_late(slot);

	delay->end_ns = end_ns;
	latmon_limits_capture(&delay->limits, task, READ_ONCE(slot->task_group));
	delay->sleep = (struct latmon_sleep){ .start_ns = start_ns - late_ns };
	delay->legs[0].start_ns = start_ns - late_ns;
	delay->legs[0].cpu = late_ns ? slot->waker_cpu : LATMON_NONE;
	delay->leg_count = 1 + latmon_wait_legs(slot, start_ns, end_ns, cpu, &delay->legs[1]);
	delay->brief = false;
	delay->max_causes = LATMON_MAX_CAUSES;
	delay->max_stacks = LATMON_NAMED_CAUSES;
}

static struct latmon_span span_of(const struct latmon_delay *delay, unsigned int leg)
{
	return (struct latmon_span){
		.start_ns = delay->legs[leg].start_ns,
		.end_ns =
			leg + 1 < delay->leg_count ? delay->legs[leg + 1].start_ns : delay->end_ns,
		.known_ns = delay->legs[leg].start_ns,
		.cpu = delay->legs[leg].cpu,
	};
}

/*
 * Cuts @delay->max_causes and @delay->max_stacks down to what the CPU traces can give, so that
 * short waits take little of a ring. Returns about how many steps explaining will take.
 */
unsigned int latmon_delay_estimate(struct latmon_delay *delay)
{
	unsigned int leg, steps = 0, shares = !!delay->sleep.cause, stacks = 0;

	for (leg = 0; leg < delay->leg_count; leg++) {
		const struct latmon_span span = span_of(delay, leg);
		const struct latmon_cpu_trace *trace = trace_of(span.cpu);
		const struct latmon_history *history;
		u64 count, first_run, runs, irqs;

		shares += span.start_ns < span.end_ns;
		if (!trace || span.start_ns >= span.end_ns)
			continue;
		history = &trace->history;
		count = latmon_log_count(history->runs);
		first_run = latmon_log_find(history->runs, count, span.start_ns + 1);
		runs = count - first_run;
		count = latmon_log_count(history->irqs);
		irqs = count - latmon_log_find(history->irqs, count, span.start_ns + 1);

		stacks += latmon_stacks_since(&trace->stacks, first_run, LATMON_NAMED_CAUSES);
		shares += runs + irqs + latmon_throttle_since(&trace->throttles, span.start_ns);
		steps += delay->brief ? min_t(u64, runs, LATMON_BRIEF_EXACT_RUNS) +
						min_t(u64, irqs, LATMON_BRIEF_IRQS) :
					runs + irqs;
	}
	if (latmon_delay_is_cycle(delay))
		steps = CYCLE_STEPS;
	if (delay->sleep.link || delay->sleep.cause == LATMON_CAUSE_LOCK ||
	    latmon_delay_is_cycle(delay))
		stacks = LATMON_MAX_CAUSES;
	delay->max_stacks = min_t(unsigned int, stacks,
				  delay->sleep.cause ? LATMON_STALL_STACKS : LATMON_NAMED_CAUSES);
	delay->max_causes = clamp_t(unsigned int, shares + stacks, 2, LATMON_MAX_CAUSES);
	return LATMON_FIXED_STEPS + steps;
}

void latmon_delay_keep_history(const struct latmon_delay *delay)
{
	unsigned int leg;

	for (leg = 0; leg < delay->leg_count; leg++) {
		struct latmon_cpu_trace *trace = trace_of(delay->legs[leg].cpu);

		if (trace)
			latmon_history_keep(&trace->history);
	}
}

/* Names and stacks are copied out now, before their CPUs reuse them. @stack may be NULL. */
static void describe_share(const struct latmon_share *share, struct latmon_cause *cause,
			   struct latmon_frames *stack)
{
	const struct latmon_cpu_trace *trace = share->detail ? trace_of(share->cpu) : NULL;

	*cause = (struct latmon_cause){
		.ns = share->ns,
		.task = share->task,
		.cpu = share->cpu,
		.type = share->type,
		.mixed = share->mixed,
		.tasks = share->tasks > 1 ? share->tasks : 0,
	};
	if (share->type >= LATMON_FIRST_REASON)
		cause->syscall = share->syscall == U16_MAX ? LATMON_NONE : share->syscall;
	if (stack)
		stack->depth = stack->user_depth = 0;
	if (share->detail && !latmon_cause_has_task(share->type))
		latmon_names_copy(trace ? &trace->names : NULL, share->detail, cause->name,
				  sizeof(cause->name));
	else if (trace && stack)
		latmon_stacks_copy(&trace->stacks, share->detail, stack);

	if (cause->mixed & LATMON_MIXED_PID)
		cause->task.pid = LATMON_NONE;
	if (cause->mixed & LATMON_MIXED_CGROUP)
		cause->task.cgroup_id = 0;
	if (cause->mixed & LATMON_MIXED_COMM)
		memset(cause->task.comm, 0, LATMON_COMM_LEN);
}

unsigned int latmon_explain_tick(struct latmon_cause causes[LATMON_TICK_CAUSES], u32 cpu,
				 u64 due_ns, u64 now)
{
	const struct latmon_span span = { .start_ns = due_ns, .end_ns = now, .cpu = cpu };
	struct latmon_share shares[LATMON_TICK_CAUSES];
	struct latmon_walk walk;
	unsigned int count, i;

	latmon_cpu_trace_walk(trace_of(cpu), &walk);
	count = latmon_causes_of_tick(shares, &walk, &span);
	for (i = 0; i < count; i++)
		describe_share(&shares[i], &causes[i], NULL);
	return count;
}

/* The first leg has no throttlings: a task that is asleep is not being held back. */
void latmon_explain_instant(struct latmon_cause *cause, const struct latmon_delay *delay,
			    u64 offset_ns)
{
	const u64 ns = delay->legs[0].start_ns + offset_ns + 1;
	unsigned int leg = delay->leg_count - 1;
	struct latmon_throttling throttlings[2];
	struct latmon_cpu_trace *trace;
	struct latmon_span span, instant;
	struct latmon_share share;
	struct latmon_walk walk;

	while (delay->legs[leg].start_ns >= ns)
		leg--;
	span = span_of(delay, leg);
	trace = trace_of(span.cpu);
	instant = span;
	instant.known_ns = ns - 1;
	instant.end_ns = ns;
	if (trace && leg)
		latmon_throttle_list(&trace->throttles, &delay->limits, &instant, throttlings,
				     ARRAY_SIZE(throttlings));
	instant.end_ns = span.end_ns;
	latmon_cpu_trace_walk(trace, &walk);
	latmon_cause_before(&share, &walk, &instant, ns);
	describe_share(&share, cause, NULL);
}

/* What is still to be charged of a stretch of time. It is worked off from its end. */
struct window {
	u64 start_ns;
	u64 end_ns;
	u8 via; /* the holder whose time it is, counted from 1; or 0 for the delayed task's own */
	u8 depth;
};

static void charge_legs(struct latmon_explainer *explainer, const struct latmon_delay *delay,
			const struct window *window)
{
	struct latmon_walk *walk = &explainer->walk;
	unsigned int i = delay->leg_count;

	explainer->agg.via = window->via;
	while (i--) {
		struct latmon_span span = span_of(delay, i);
		struct latmon_cpu_trace *trace = trace_of(span.cpu);

		span.start_ns = max(span.start_ns, window->start_ns);
		span.known_ns = span.start_ns;
		span.end_ns = min(span.end_ns, window->end_ns);
		if (span.start_ns >= span.end_ns)
			continue;
		if (trace && i)
			latmon_throttle_list(&trace->throttles, &delay->limits, &span,
					     explainer->throttlings,
					     ARRAY_SIZE(explainer->throttlings));
		latmon_cpu_trace_walk(trace, walk);
		walk->brief = explainer->brief;
		latmon_aggregate_span(&explainer->agg, walk, &span);
		explainer->result.steps += walk->steps;
		explainer->result.estimated |= walk->estimated;
	}
}

/* Charges the end of @window, back to @start_ns, to @piece. */
static void charge(struct latmon_explainer *explainer, struct latmon_share piece,
		   struct window *window, u64 start_ns)
{
	piece.ns = latmon_elapsed(max(start_ns, window->start_ns), window->end_ns);
	window->end_ns -= piece.ns;
	explainer->agg.via = piece.via;
	if (piece.ns)
		latmon_aggregate_add(&explainer->agg, &piece);
}

/* The cause that @sleep is by itself. */
static struct latmon_share share_of(const struct latmon_explainer *explainer,
				    const struct latmon_sleep *sleep, u8 via)
{
	struct latmon_share piece = {
		.task = nobody,
		.detail = sleep->name,
		.cpu = LATMON_NONE,
		.type = sleep->cause,
		.via = via,
		.syscall = min_t(u32, sleep->syscall, U16_MAX),
	};

	piece.task.cgroup_id = sleep->cgroup_id;
	if (sleep->cause == LATMON_CAUSE_SLEEP || sleep->cause == LATMON_CAUSE_RUNNING)
		piece.task = via ? explainer->result.holders[via - 1] : explainer->own;
	return piece;
}

/* Returns the number of @task as a holder for @via, counted from 1, or 0 if there is no room. */
static u8 add_holder(struct latmon_explainer *explainer, const struct latmon_task *task, u8 via)
{
	struct latmon_explanation *result = &explainer->result;
	unsigned int i;

	for (i = 0; i < result->holder_count; i++)
		if (result->holders[i].tid == task->tid && explainer->chain[i].via == via)
			return i + 1;
	if (i == LATMON_MAX_HOLDERS)
		return 0;
	result->holders[i] = *task;
	explainer->chain[i] = (struct latmon_chain_link){ .via = via, .sample_gap_ns = U64_MAX };
	return ++result->holder_count;
}

static void note_sample(struct latmon_chain_link *holder, u32 link, u64 ns, u64 middle_ns)
{
	const u64 gap_ns = max(ns, middle_ns) - min(ns, middle_ns);

	if (gap_ns < holder->sample_gap_ns) {
		holder->sample_gap_ns = gap_ns;
		holder->sample_link = link;
	}
}

/* Samples come newest first, and each stands for the running that followed it. */
static void note_sighting(struct latmon_explainer *explainer,
			  const struct latmon_holder_entry *entry, u32 link, u64 ns)
{
	struct latmon_frames *frames = explainer->result.stacks;
	struct latmon_sighting sighting = { .ns = ns ?: 1, .link = link };
	unsigned int i;

	latmon_stacks_copy(&trace_of(latmon_link_cpu(link))->stacks, entry->stack, frames);
	if (!frames->user_depth || explainer->sighting_count == LATMON_MAX_SIGHTINGS)
		return;
	sighting.leaf = frames->frame[0];
	for (i = frames->depth ?: 1; i < frames->depth + frames->user_depth; i++)
		sighting.callers = latmon_scramble(sighting.callers ^ frames->frame[i]);
	explainer->sightings[explainer->sighting_count++] = sighting;
}

/* Charges the end of @window, back to @start_ns, to a task that ran on @cpu and its interrupts. */
static void charge_running(struct latmon_explainer *explainer, const struct latmon_share *running,
			   struct window *window, u64 start_ns, u32 cpu)
{
	const struct latmon_span span = {
		.start_ns = clamp(start_ns, window->start_ns, window->end_ns),
		.end_ns = window->end_ns,
		.cpu = cpu,
		.running = running,
	};

	latmon_cpu_trace_walk(trace_of(cpu), &explainer->walk);
	explainer->walk.brief = explainer->brief;
	explainer->agg.via = window->via;
	latmon_aggregate_span(&explainer->agg, &explainer->walk, &span);
	explainer->result.steps += explainer->walk.steps;
	window->end_ns = span.start_ns;
}

static void charge_delay(struct latmon_explainer *explainer, const struct latmon_delay *delay,
			 struct window window);

/*
 * Charges @window to what one task did, from the entry that @link led to at @before_ns backwards,
 * and its running to @running. Leaves in @window the part for which the entries are gone.
 */
static void follow(struct latmon_explainer *explainer, u32 link, u64 before_ns,
		   const struct latmon_share *running, struct window *window)
{
	struct latmon_holder_entry *entry = &explainer->entries[window->depth - 1];
	const u64 middle_ns = window->start_ns + (window->end_ns - window->start_ns) / 2;
	const bool in_cycle = running->type == LATMON_CAUSE_RUNNING;
	u64 unseen_ns = 0;

	for (; link != LATMON_NO_LINK && window->end_ns > window->start_ns;
	     link = entry->previous) {
		struct window part;

		if (!explainer->entries_left || !latmon_holder_read(link, before_ns, entry) ||
		    latmon_delay_is_cycle(&entry->delay) ||
		    (in_cycle && entry->task.tid != running->task.tid))
			return;
		explainer->entries_left--;
		unseen_ns += latmon_elapsed(entry->delay.end_ns, window->end_ns);
		if (in_cycle)
			charge_running(explainer, running, window, entry->delay.end_ns,
				       latmon_link_cpu(link));
		else
			charge(explainer, *running, window, entry->delay.end_ns);
		if (entry->stack && entry->delay.end_ns > window->start_ns) {
			if (in_cycle)
				note_sighting(explainer, entry, link, unseen_ns);
			else if (window->via)
				note_sample(&explainer->chain[window->via - 1], link,
					    entry->delay.end_ns, middle_ns);
			unseen_ns = 0;
		}
		part = *window;
		part.start_ns =
			clamp(entry->delay.sleep.start_ns, window->start_ns, window->end_ns);
		charge_delay(explainer, &entry->delay, part);
		window->end_ns = part.start_ns;
		cond_resched();
	}
	charge(explainer, *running, window, 0);
}

static void follow_holder(struct latmon_explainer *explainer, const struct latmon_delay *delay,
			  struct window *window)
{
	struct latmon_holder_entry *entry = &explainer->entries[window->depth];
	struct latmon_share running = {
		.cpu = LATMON_NONE,
		.type = LATMON_CAUSE_LOCK,
		.via = window->via,
		.syscall = U16_MAX,
	};
	struct window held = *window;

	if (!latmon_holder_read(delay->sleep.link, delay->end_ns, entry))
		return;
	held.via = add_holder(explainer, &entry->task, window->via);
	if (!held.via)
		return;
	/* After this release the lock may have passed through other hands. */
	charge(explainer, share_of(explainer, &delay->sleep, window->via), &held,
	       entry->delay.end_ns);
	running.task = entry->task;
	held.depth++;
	follow(explainer, delay->sleep.link, delay->end_ns, &running, &held);
	window->end_ns = held.end_ns;
}

/* Charges all of @window, which lies within @delay. It calls itself once for each depth. */
static void charge_delay(struct latmon_explainer *explainer, const struct latmon_delay *delay,
			 struct window window)
{
	const struct latmon_share piece = share_of(explainer, &delay->sleep, window.via);

	charge_legs(explainer, delay, &window);
	window.end_ns = min(window.end_ns, delay->legs[0].start_ns);
	if (window.end_ns <= window.start_ns)
		return;
	if (window.depth < ARRAY_SIZE(explainer->entries)) {
		if (delay->sleep.reclaim) {
			window.depth++;
			follow(explainer, delay->sleep.link, delay->end_ns, &piece, &window);
		} else {
			follow_holder(explainer, delay, &window);
		}
	}
	charge(explainer, piece, &window, 0);
}

static void charge_own(struct latmon_explainer *explainer, enum latmon_cause_type type,
		       struct window *window, u64 start_ns)
{
	const struct latmon_sleep sleep = { .cause = type, .syscall = LATMON_NONE };

	charge(explainer, share_of(explainer, &sleep, window->via), window, start_ns);
}

/* Charges the part of @window that is the thread's own in @stage. */
static void charge_stage(struct latmon_explainer *explainer, const struct latmon_stage *stage,
			 struct window *window)
{
	const struct latmon_sleep sleep = { .cause = LATMON_CAUSE_RUNNING, .syscall = LATMON_NONE };
	const struct latmon_share running = share_of(explainer, &sleep, window->via);
	struct window own = *window;

	own.start_ns = clamp(stage->begin_ns, window->start_ns, window->end_ns);
	explainer->sighting_count = 0;
	follow(explainer, stage->link, stage->end_ns, &running, &own);
	charge_own(explainer, LATMON_CAUSE_UNKNOWN, &own, 0);
	window->end_ns = own.start_ns;
	if (explainer->sighting_count)
		explainer->seen_links[window->via] =
			latmon_commonest(explainer->sightings, explainer->sighting_count)->link;
}

/* From its last stage back to its first. */
static void charge_cycle(struct latmon_explainer *explainer, struct latmon_stage stage)
{
	struct window window = { stage.release_ns, stage.end_ns, .depth = 1 };
	struct latmon_holder_entry *entry = explainer->entries;

	memset(explainer->seen_links, 0, sizeof(explainer->seen_links));
	explainer->own = latmon_holder_read(stage.link, stage.end_ns, entry) ? entry->task : nobody;
	for (;;) {
		charge_stage(explainer, &stage, &window);
		if (!stage.upstream)
			break;
		if (latmon_holder_read(stage.upstream, stage.begin_ns, entry) &&
		    latmon_delay_is_cycle(&entry->delay) &&
		    entry->delay.stage.release_ns == stage.release_ns)
			window.via = add_holder(explainer, &entry->task, window.via);
		else
			window.via = 0;
		if (!window.via) {
			charge_own(explainer, LATMON_CAUSE_UNKNOWN, &window, 0);
			return;
		}
		stage = entry->delay.stage;
	}
	charge_own(explainer, LATMON_CAUSE_SLACK, &window, stage.release_ns + stage.overrun_ns);
	charge_own(explainer, LATMON_CAUSE_OVERRUN, &window, 0);
}

/* Gives the @i-th cause, which is a stage's running, the place where that was seen most. */
static void describe_running(struct latmon_explainer *explainer, unsigned int i)
{
	const u32 link = explainer->seen_links[explainer->shares[i].via];
	struct latmon_cause *cause = &explainer->result.causes[i];
	struct latmon_holder_entry *sample = explainer->entries;

	if (!latmon_holder_read(link, latmon_now(), sample) || sample->task.tid != cause->task.tid)
		return;
	latmon_stacks_copy(&trace_of(latmon_link_cpu(link))->stacks, sample->stack,
			   &explainer->result.stacks[i]);
	cause->syscall = sample->delay.sleep.syscall;
}

/* Adds to the @i-th cause of a stall the holders that lead to it, and where a holder was running. */
static void describe_chain(struct latmon_explainer *explainer, unsigned int i)
{
	struct latmon_explanation *result = &explainer->result;
	struct latmon_cause *cause = &result->causes[i];
	struct latmon_holder_entry *sample = explainer->entries;
	const u8 last = explainer->shares[i].via;
	unsigned int n, count = 0;

	for (n = last; n; n = explainer->chain[n - 1].via)
		count++;
	for (n = last; n; n = explainer->chain[n - 1].via)
		cause->via[--count] = n;
	if (cause->type != LATMON_CAUSE_LOCK || cause->tasks)
		return;
	for (n = 0; n < result->holder_count; n++) {
		const u32 link = explainer->chain[n].sample_link;

		if (explainer->chain[n].via == last && result->holders[n].tid == cause->task.tid &&
		    latmon_holder_read(link, latmon_now(), sample) &&
		    sample->task.tid == cause->task.tid)
			latmon_stacks_copy(&trace_of(latmon_link_cpu(link))->stacks, sample->stack,
					   &result->stacks[i]);
	}
}

const struct latmon_explanation *latmon_explain(struct latmon_explainer *explainer,
						const struct latmon_delay *delay)
{
	struct latmon_explanation *result = &explainer->result;
	unsigned int i;

	result->steps = LATMON_FIXED_STEPS;
	result->estimated = false;
	result->holder_count = 0;
	explainer->entries_left = MAX_ENTRIES;
	explainer->brief = delay->brief;
	if (latmon_delay_is_cycle(delay))
		charge_cycle(explainer, delay->stage);
	else
		charge_delay(explainer, delay,
			     (struct window){ delay->sleep.start_ns, delay->end_ns });
	/* Rolling up goes over the shares a few times. */
	result->steps +=
		explainer->agg.count + ENTRY_STEPS * (MAX_ENTRIES - explainer->entries_left);
	result->count =
		latmon_aggregate_finish(&explainer->agg, delay->max_causes, explainer->shares);
	for (i = 0; i < result->count; i++) {
		struct latmon_cause *cause = &result->causes[i];

		describe_share(&explainer->shares[i], cause, &result->stacks[i]);
		if (result->holder_count)
			describe_chain(explainer, i);
		if (cause->type == LATMON_CAUSE_RUNNING)
			describe_running(explainer, i);
		if ((cause->mixed & (LATMON_MIXED_COMM | LATMON_MIXED_PID)) == LATMON_MIXED_COMM)
			latmon_identity_name_process(cause->name, cause->task.pid, delay->end_ns);
		cond_resched();
	}
	return result;
}
