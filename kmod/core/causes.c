// SPDX-License-Identifier: GPL-2.0
#include "causes.h"

/* At this many shares walk->brief is set, so that the rest cannot pass LATMON_AGGREGATE_SIZE. */
#define CROWD 512

/* A tick is late behind one long piece, or a few interrupts. */
#define MAX_TICK_PIECES 12

static_assert(CROWD + LATMON_BRIEF_EXACT_RUNS + (LATMON_LEVELS - 2) * LATMON_BRIEF_RUNS +
		      LATMON_SUMMARY_SIZE <=
	      LATMON_AGGREGATE_SIZE);

static const struct latmon_task nobody = { .tid = LATMON_NONE, .pid = LATMON_NONE };

static void blame(struct latmon_share *piece, enum latmon_cause_type type,
		  const struct latmon_task *task, u32 detail)
{
	piece->type = type;
	piece->task = *task;
	piece->detail = detail;
}

static void blame_run(struct latmon_share *piece, enum latmon_cause_type type,
		      const struct latmon_run *run, u32 detail)
{
	if (run->task.tid == LATMON_NONE || type == LATMON_CAUSE_UNKNOWN)
		blame(piece, LATMON_CAUSE_UNKNOWN, &nobody, 0);
	else if (!run->task.tid)
		blame(piece, LATMON_CAUSE_IDLE, &nobody, 0);
	else
		blame(piece, type, latmon_cause_has_task(type) ? &run->task : &nobody, detail);
}

/* Describes the piece with one cause that ends at @end_ns, and returns where it began. */
static u64 read_piece(struct latmon_share *piece, struct latmon_walk *walk, u64 end_ns)
{
	const struct latmon_interrupt *irq = &walk->irq;
	const struct latmon_run *run = &walk->run;
	u64 start_ns;

	if (!latmon_walk_seek(walk, end_ns)) {
		blame(piece, LATMON_CAUSE_UNKNOWN, &nobody, 0);
		return walk->start_ns;
	}
	start_ns = max(walk->start_ns, walk->run_start_ns);
	if (latmon_walk_in_irq(walk, end_ns)) {
		if (irq->type != LATMON_CAUSE_IRQS_OFF)
			blame(piece, irq->type, &nobody, irq->detail);
		else if (irq->tid == run->task.tid)
			blame_run(piece, irq->type, run, irq->detail);
		else
			blame_run(piece, LATMON_CAUSE_TASK, run, 0);
		return max(start_ns, irq->start_ns);
	}
	start_ns = max(start_ns, irq->end_ns);
	if (run->kernel_ns && run->kernel_ns < end_ns) {
		blame_run(piece, run->kernel_type, run, run->kernel_stack);
		return max(start_ns, run->kernel_ns);
	}
	blame_run(piece, LATMON_CAUSE_TASK, run, 0);
	return start_ns;
}

static bool interrupts_task(enum latmon_cause_type type)
{
	return type == LATMON_CAUSE_IRQ || type == LATMON_CAUSE_SOFTIRQ ||
	       type == LATMON_CAUSE_STOLEN;
}

static void charge_history(struct latmon_aggregate *agg, struct latmon_walk *walk,
			   const struct latmon_span *span, u64 start_ns, u64 end_ns)
{
	struct latmon_share piece = { .cpu = span->cpu };

	latmon_walk_cover(walk, start_ns, end_ns);
	for (; end_ns > start_ns; end_ns -= piece.ns) {
		piece.ns = end_ns - read_piece(&piece, walk, end_ns);
		if (span->running && !interrupts_task(piece.type)) {
			struct latmon_share own = *span->running;

			own.ns = piece.ns;
			latmon_aggregate_add(agg, &own);
		} else {
			latmon_aggregate_add(agg, &piece);
		}
		walk->brief |= agg->count >= CROWD;
		cond_resched();
	}
}

/* Of the throttlings that reach into this stretch, the one that goes on longest. */
static const struct latmon_throttling *last_throttling(const struct latmon_span *span, u64 start_ns,
						       u64 end_ns)
{
	const struct latmon_throttling *last = NULL;
	unsigned int i;

	for (i = 0; i < span->throttling_count; i++) {
		const struct latmon_throttling *each = &span->throttlings[i];

		if (max(each->start_ns, start_ns) < min(each->end_ns, end_ns) &&
		    (!last || each->end_ns > last->end_ns))
			last = each;
	}
	return last;
}

static void blame_limit(struct latmon_share *piece, const struct latmon_throttling *throttling)
{
	blame(piece, LATMON_CAUSE_THROTTLED, &nobody, throttling->name);
	piece->task.cgroup_id = throttling->cgroup_id;
}

void latmon_aggregate_span(struct latmon_aggregate *agg, struct latmon_walk *walk,
			   const struct latmon_span *span)
{
	const u64 start_ns = min(max(span->start_ns, span->known_ns), span->end_ns);
	const struct latmon_throttling *throttling;
	struct latmon_share piece = {
		.ns = start_ns - span->start_ns,
		.cpu = span->cpu,
		.type = LATMON_CAUSE_UNKNOWN,
	};
	u64 end_ns = span->end_ns;

	latmon_aggregate_add(agg, &piece);
	while ((throttling = last_throttling(span, start_ns, end_ns))) {
		const u64 freed_ns = min(throttling->end_ns, end_ns);

		charge_history(agg, walk, span, freed_ns, end_ns);
		end_ns = max(throttling->start_ns, start_ns);
		blame_limit(&piece, throttling);
		piece.ns = freed_ns - end_ns;
		latmon_aggregate_add(agg, &piece);
		cond_resched();
	}
	charge_history(agg, walk, span, start_ns, end_ns);
}

void latmon_cause_before(struct latmon_share *share, struct latmon_walk *walk,
			 const struct latmon_span *span, u64 ns)
{
	const struct latmon_throttling *throttling = last_throttling(span, ns - 1, ns);

	*share = (struct latmon_share){ .cpu = span->cpu };
	latmon_walk_cover(walk, span->start_ns, span->end_ns);
	if (ns <= span->known_ns)
		blame(share, LATMON_CAUSE_UNKNOWN, &nobody, 0);
	else if (throttling)
		blame_limit(share, throttling);
	else
		read_piece(share, walk, ns);
	if (share->type == LATMON_CAUSE_UNKNOWN)
		share->cpu = LATMON_NONE;
}

static struct latmon_share *find_share(struct latmon_share *shares, unsigned int count,
				       const struct latmon_share *piece)
{
	struct latmon_share *share;

	for (share = shares; share < shares + count; share++)
		if (share->type == piece->type && share->detail == piece->detail &&
		    share->task.tid == piece->task.tid)
			break;
	return share;
}

unsigned int latmon_causes_of_tick(struct latmon_share shares[LATMON_TICK_CAUSES],
				   struct latmon_walk *walk, const struct latmon_span *span)
{
	struct latmon_share piece = { .cpu = span->cpu }, *share;
	unsigned int count = 0, pieces = 0;
	u64 end_ns;

	latmon_walk_cover(walk, span->start_ns, span->end_ns);
	for (end_ns = span->end_ns; end_ns > span->start_ns; end_ns -= piece.ns) {
		piece.ns = end_ns - read_piece(&piece, walk, end_ns);
		if (++pieces == MAX_TICK_PIECES ||
		    find_share(shares, count, &piece) == &shares[LATMON_TICK_CAUSES - 1]) {
			blame(&piece, LATMON_CAUSE_UNKNOWN, &nobody, 0);
			piece.ns = end_ns - span->start_ns;
		}
		share = find_share(shares, count, &piece);
		if (share == &shares[count]) {
			shares[count++] = piece;
			share->cpu = piece.type == LATMON_CAUSE_UNKNOWN ? LATMON_NONE : span->cpu;
		} else {
			share->ns += piece.ns;
		}
		for (; share > shares && share[-1].ns < share->ns; share--)
			swap(share[-1], share[0]);
	}
	return count;
}
