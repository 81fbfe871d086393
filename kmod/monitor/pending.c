// SPDX-License-Identifier: GPL-2.0
/*
 * The waits of one monitor and CPU whose records have no causes yet.
 *
 * The switch-in puts a whole record into the ring, with the one cause unknown and room for more.
 * So records keep their order, and only the ring's own CPU ever decides where one goes. The ring's
 * head stays before the oldest such record until some task has explained it, or the CPU gives up.
 */
#include "monitor/alerts.h"
#include "monitor/records.h"
#include "monitor/worker.h"

/* The most that one record can move a ring's head, with a LOST record and padding for both. */
#define MAX_GROWTH(size) (2 * (size) + 2 * sizeof(struct latmon_lost))

static_assert(MAX_GROWTH(LATMON_MAX_STALL_RECORD) <= LATMON_MIN_RING_SIZE);

/* A stall and a wait, each with its alert. */
#define WAITS_OF_A_SWITCH 4

static struct latmon_pending_wait *wait_at(const struct latmon_pending *pending, unsigned int index)
{
	return &pending->waits[index % LATMON_PENDING];
}

/* The oldest wait that holds back the ring's head, or NULL. */
static struct latmon_pending_wait *first_in_ring(const struct latmon_pending *pending)
{
	unsigned int i;

	for (i = pending->tail; i != pending->head; i++) {
		struct latmon_pending_wait *wait = wait_at(pending, i);

		if (wait->record && wait->type != LATMON_PENDING_ALERT)
			return wait;
	}
	return NULL;
}

static void publish(struct latmon_monitor_cpu *mcpu)
{
	struct latmon_pending *pending = &mcpu->pending;
	const struct latmon_pending_wait *first = first_in_ring(pending);
	unsigned int tail = pending->tail;

	latmon_ring_publish(&mcpu->ring, first ? first->position : pending->committed);
	while (tail != pending->head && !wait_at(pending, tail)->record)
		tail++;
	/* Pairs with the acquire in latmon_pending_any(). */
	smp_store_release(&pending->tail, tail);
}

static void complete_record(struct latmon_pending *pending, struct latmon_pending_wait *wait,
			    bool explained)
{
	if (wait->type == LATMON_PENDING_ALERT)
		latmon_alerts_commit(&wait->record->header);
	else
		pending->unexplained += !explained;
	wait->record = NULL;
}

/*
 * A ring that overwrites must not come round to a record that is still to be written to; the
 * trigger sees to that for a spike. Any other should not fill up unseen by a reader that only
 * looks at its head.
 */
static void commit(struct latmon_monitor_cpu *mcpu)
{
	struct latmon_pending *pending = &mcpu->pending;
	const struct latmon_ring *ring = &mcpu->ring;
	const u32 largest = mcpu->monitor->stalls || mcpu->monitor->cycles ?
				    LATMON_MAX_STALL_RECORD :
				    LATMON_MAX_WAIT_RECORD;
	const u32 limit =
		ring->size - (latmon_ring_overwrites(ring) ? MAX_GROWTH(largest) : ring->size / 4);
	struct latmon_pending_wait *first;

	pending->committed = ring->head;
	while ((first = first_in_ring(pending)) && first->type != LATMON_PENDING_SPIKE &&
	       ring->head - first->position > limit) {
		complete_record(pending, first, false);
		publish(mcpu);
	}
	publish(mcpu);
}

void latmon_pending_commit(struct latmon_monitor_cpu *mcpu)
{
	raw_spin_lock(&mcpu->pending.lock);
	commit(mcpu);
	raw_spin_unlock(&mcpu->pending.lock);
}

/* Of two waits that do not both fit, the one that is to go without causes. */
static bool is_lesser(const struct latmon_pending_wait *wait,
		      const struct latmon_pending_wait *other)
{
	if (wait->type == LATMON_PENDING_SPIKE || other->type == LATMON_PENDING_SPIKE)
		return wait->type != LATMON_PENDING_SPIKE;
	return latmon_delay_ns(&wait->delay) <= latmon_delay_ns(&other->delay);
}

/* Returns the steps that explaining has taken for @wait's budget beyond those paid for. */
u64 latmon_pending_add(struct latmon_monitor_cpu *mcpu, const struct latmon_pending_wait *wait)
{
	struct latmon_pending *pending = &mcpu->pending;
	struct latmon_pending_wait *place = wait_at(pending, pending->head);
	u64 uncharged_steps;

	raw_spin_lock(&pending->lock);
	if (latmon_pending_count(pending) == LATMON_PENDING && is_lesser(place, wait)) {
		complete_record(pending, place, false);
		publish(mcpu);
	}
	if (latmon_pending_count(pending) < LATMON_PENDING) {
		*place = *wait;
		WRITE_ONCE(pending->head, pending->head + 1);
		if (wait->type == LATMON_PENDING_WORST)
			pending->worst[wait->real_time][wait->record->kind] = place;
	} else {
		struct latmon_pending_wait refused = { .record = wait->record, .type = wait->type };

		complete_record(pending, &refused, false);
	}
	commit(mcpu);
	uncharged_steps = pending->uncharged_steps[wait->real_time];
	pending->uncharged_steps[wait->real_time] = 0;
	raw_spin_unlock(&pending->lock);
	latmon_worker_kick(latmon_pending_count(pending) >= LATMON_PENDING / 4);
	return uncharged_steps;
}

/* Whether @wait, whose place may be another's by now, gives way to @next. */
static bool is_superseded(const struct latmon_monitor_cpu *mcpu,
			  const struct latmon_pending_wait *wait,
			  const struct latmon_pending_wait *next, enum latmon_kind kind)
{
	const struct latmon_budget *budget = &mcpu->wait_budgets[next->real_time];

	return wait->record && wait->type == LATMON_PENDING_WORST && wait->record->kind == kind &&
	       wait->real_time == next->real_time && wait->buffer == next->buffer &&
	       wait->delay.end_ns + latmon_budget_window_ns(budget) >= budget->window_end_ns &&
	       latmon_delay_ns(&wait->delay) < latmon_delay_ns(&next->delay);
}

/*
 * Thins the wait of @kind that was kept as the worst so far, if it is pending and @next is longer.
 * So waits that each outdo the last, as when a crowd is woken at once, take one place between
 * them. Gives its @delay, and its @task as the monitor's reader knows it.
 */
bool latmon_pending_retract_worst(struct latmon_monitor_cpu *mcpu,
				  const struct latmon_pending_wait *next, enum latmon_kind kind,
				  struct latmon_delay *delay, struct latmon_task *task)
{
	struct latmon_pending *pending = &mcpu->pending;
	struct latmon_pending_wait *wait = pending->worst[next->real_time][kind];
	bool found;

	if (!wait)
		return false;
	raw_spin_lock(&pending->lock);
	found = is_superseded(mcpu, wait, next, kind);
	if (found) {
		*delay = wait->delay;
		*task = wait->record->task;
		latmon_ring_retract(&mcpu->ring, wait->record);
		wait->record = NULL;
		if (wait == wait_at(pending, pending->head - 1))
			WRITE_ONCE(pending->head, pending->head - 1);
		commit(mcpu);
	}
	raw_spin_unlock(&pending->lock);
	return found;
}

void latmon_pending_amend(struct latmon_monitor_cpu *mcpu, u64 end_ns,
			  const struct latmon_stall_stacks *stacks, u32 link)
{
	struct latmon_pending *pending = &mcpu->pending;
	unsigned int i;

	if (!latmon_pending_any(pending))
		return;
	raw_spin_lock(&pending->lock);
	for (i = pending->head; i != pending->tail && pending->head - i < WAITS_OF_A_SWITCH; i--) {
		struct latmon_pending_wait *wait = wait_at(pending, i - 1);

		if (!wait->record || !latmon_delay_is_stall(&wait->delay) ||
		    wait->delay.end_ns != end_ns)
			continue;
		latmon_stall_record_put_stacks(
			container_of(wait->record, struct latmon_stall, wait), mcpu->monitor,
			stacks);
		wait->delay.sleep.link = wait->delay.sleep.link ?: link;
	}
	raw_spin_unlock(&pending->lock);
}

/* Copies the delay of the oldest wait, unless that ended after @until_ns or there is none. */
bool latmon_pending_oldest(struct latmon_pending *pending, u64 until_ns, struct latmon_delay *delay)
{
	bool found;

	if (!latmon_pending_any(pending))
		return false;
	raw_spin_lock_irq(&pending->lock);
	*delay = wait_at(pending, pending->tail)->delay;
	found = pending->tail != pending->head && delay->end_ns <= until_ns;
	raw_spin_unlock_irq(&pending->lock);
	return found;
}

/* The first wait that ended at or after @ns, or the head. */
static unsigned int find(const struct latmon_pending *pending, u64 ns)
{
	unsigned int low = pending->tail, count = pending->head - low;

	/* This also finds it if the clock has stepped back since. */
	if (count && wait_at(pending, low)->delay.end_ns >= ns)
		return low;
	while (count) {
		const unsigned int half = count / 2;

		if (wait_at(pending, low + half)->delay.end_ns < ns) {
			low += half + 1;
			count -= half + 1;
		} else {
			count = half;
		}
	}
	return low;
}

static void explain_record(struct latmon_monitor_cpu *mcpu, struct latmon_pending_wait *wait,
			   const struct latmon_explanation *explanation)
{
	const bool is_alert = wait->type == LATMON_PENDING_ALERT;
	struct latmon_pending *pending = &mcpu->pending;

	latmon_wait_record_explain(
		wait->record, (struct latmon_recipient){ mcpu->monitor, is_alert }, explanation);
	if (!is_alert && explanation->steps > wait->charged_steps)
		pending->uncharged_steps[wait->real_time] +=
			explanation->steps - wait->charged_steps;
	complete_record(pending, wait,
			explanation->count != 1 ||
				explanation->causes[0].type != LATMON_CAUSE_UNKNOWN);
}

/*
 * Gives @explanation to the records of @delay that are still pending here: an alert and a
 * ring's at most. @delay may come from another monitor of the same CPU.
 */
void latmon_pending_complete(struct latmon_monitor_cpu *mcpu, const struct latmon_delay *delay,
			     const struct latmon_explanation *explanation)
{
	struct latmon_pending *pending = &mcpu->pending;
	unsigned int i;

	if (!latmon_pending_any(pending))
		return;
	raw_spin_lock_irq(&pending->lock);
	for (i = find(pending, delay->end_ns); i != pending->head; i++) {
		struct latmon_pending_wait *wait = wait_at(pending, i);

		if (wait->delay.end_ns != delay->end_ns)
			break;
		/* On a coarse clock, several waits can end at one time. */
		if (wait->record && latmon_delay_ns(&wait->delay) == latmon_delay_ns(delay) &&
		    wait->delay.limits.start_time == delay->limits.start_time &&
		    wait->delay.sleep.cause == delay->sleep.cause &&
		    (!latmon_delay_is_cycle(delay) ||
		     wait->delay.stage.release_ns == delay->stage.release_ns) &&
		    wait->delay.max_causes >= explanation->count)
			explain_record(mcpu, wait, explanation);
	}
	/* With no wait left, the CPU publishes by itself and @pending->committed goes stale. */
	if (pending->tail != pending->head)
		publish(mcpu);
	raw_spin_unlock_irq(&pending->lock);
}

/* How many records have gone without causes since the last call. */
u64 latmon_pending_take_unexplained(struct latmon_pending *pending)
{
	u64 count;

	raw_spin_lock_irq(&pending->lock);
	count = pending->unexplained;
	pending->unexplained = 0;
	raw_spin_unlock_irq(&pending->lock);
	return count;
}
