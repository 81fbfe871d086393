// SPDX-License-Identifier: GPL-2.0
#include "causes.h"

/* More than LATMON_NAMED_CAUSES, so that the smallest of them is not among the largest few. */
#define TALLY_PROBES 8

static const struct latmon_task nobody = { .tid = LATMON_NONE, .pid = LATMON_NONE };

/* Where a share with @key is or should go. If all its places are taken, the smallest of them. */
static struct latmon_share *find_share(struct latmon_tally *tally, u64 key)
{
	const unsigned int first = (key * 0x9e3779b97f4a7c15ULL) >> 56;
	struct latmon_share *smallest = &tally->shares[first];
	unsigned int i;

	for (i = 0; i < TALLY_PROBES; i++) {
		struct latmon_share *share = &tally->shares[(first + i) % LATMON_TALLY_SIZE];

		if (share->key == key || !share->key)
			return share;
		if (share->ns < smallest->ns)
			smallest = share;
	}
	return smallest;
}

/* @id tells culprits of one @type apart. */
static void charge(struct latmon_tally *tally, u32 cpu, enum latmon_cause_type type, u32 id,
		   const struct latmon_task *task, u32 detail, u64 ns)
{
	const u64 key = (u64)(type + 1) << 56 | (u64)cpu << 32 | id;
	struct latmon_share *share = find_share(tally, key);

	if (share->key != key) {
		/* A newcomer always gets a place, or one made of small pieces could never grow. */
		if (share->key)
			tally->other_ns += share->ns;
		else
			tally->used[tally->used_count++] = share - tally->shares;
		/* Time is walked backwards, so this is the task as it was last seen. */
		*share = (struct latmon_share){
			.key = key, .task = *task, .cpu = cpu, .type = type
		};
	}
	share->ns += ns;
	if (ns > share->longest_ns) {
		share->longest_ns = ns;
		share->detail = detail;
	}
}

static void charge_run(struct latmon_tally *tally, u32 cpu, enum latmon_cause_type type,
		       const struct latmon_run *run, u32 detail, u64 ns)
{
	if (run->task.tid == LATMON_NONE)
		tally->unknown_ns += ns;
	else if (!run->task.tid)
		charge(tally, cpu, LATMON_CAUSE_IDLE, 0, &nobody, 0, ns);
	else
		charge(tally, cpu, type, run->task.tid, &run->task, detail, ns);
}

/* Charges the piece with one cause that ends at @end_ns, and returns where it began. */
static u64 charge_piece(struct latmon_tally *tally, const struct latmon_walk *walk, u32 cpu,
			u64 floor_ns, u64 end_ns)
{
	const struct latmon_break *brk = &walk->brk;
	const struct latmon_run *run = &walk->run;
	u64 start_ns = max(floor_ns, walk->run_start_ns);

	if (brk->end_ns >= end_ns) {
		start_ns = max(start_ns, brk->start_ns);
		if (brk->type == LATMON_CAUSE_IRQS_OFF)
			charge_run(tally, cpu, brk->type, run, brk->detail, end_ns - start_ns);
		else
			charge(tally, cpu, brk->type, brk->detail, &nobody, brk->detail,
			       end_ns - start_ns);
		return start_ns;
	}
	start_ns = max(start_ns, brk->end_ns);
	if (run->kernel_ns && run->kernel_ns < end_ns) {
		start_ns = max(start_ns, run->kernel_ns);
		charge_run(tally, cpu, LATMON_CAUSE_KERNEL, run, run->kernel_stack,
			   end_ns - start_ns);
	} else {
		charge_run(tally, cpu, LATMON_CAUSE_TASK, run, 0, end_ns - start_ns);
	}
	return start_ns;
}

static void charge_history(struct latmon_tally *tally, struct latmon_walk *walk, u32 cpu,
			   u64 start_ns, u64 end_ns)
{
	while (end_ns > start_ns && latmon_walk_seek(walk, end_ns))
		end_ns = charge_piece(tally, walk, cpu, start_ns, end_ns);
	tally->unknown_ns += end_ns - start_ns;
}

/* Of the throttlings that reach into the span before @end_ns, the one that goes on longest. */
static const struct latmon_throttling *last_throttling(const struct latmon_span *span, u64 end_ns)
{
	const struct latmon_throttling *last = NULL;
	unsigned int i;

	for (i = 0; i < span->throttling_count; i++) {
		const struct latmon_throttling *each = &span->throttlings[i];

		if (max(each->start_ns, span->start_ns) < min(each->end_ns, end_ns) &&
		    (!last || each->end_ns > last->end_ns))
			last = each;
	}
	return last;
}

/* @walk is new, and of the span's CPU. */
void latmon_tally_span(struct latmon_tally *tally, struct latmon_walk *walk,
		       const struct latmon_span *span)
{
	u64 end_ns = span->end_ns;

	for (;;) {
		const struct latmon_throttling *throttling = last_throttling(span, end_ns);
		struct latmon_task group = nobody;
		u64 freed_ns;

		if (!throttling)
			break;
		freed_ns = min(throttling->end_ns, end_ns);
		charge_history(tally, walk, span->cpu, freed_ns, end_ns);
		end_ns = max(throttling->start_ns, span->start_ns);
		group.cgroup_id = throttling->cgroup_id;
		charge(tally, span->cpu, LATMON_CAUSE_THROTTLED,
		       (u32)throttling->cgroup_id << 8 | throttling->name, &group, throttling->name,
		       freed_ns - end_ns);
	}
	charge_history(tally, walk, span->cpu, span->start_ns, end_ns);
}

/* Adds @share to a list that is sorted largest first. Returns the time that fell off its end. */
static u64 rank(struct latmon_share *list, unsigned int *count, unsigned int capacity,
		const struct latmon_share *share)
{
	u64 dropped_ns = 0;
	unsigned int i;

	if (*count == capacity) {
		if (share->ns <= list[capacity - 1].ns)
			return share->ns;
		dropped_ns = list[--*count].ns;
	}
	for (i = (*count)++; i && list[i - 1].ns < share->ns; i--)
		list[i] = list[i - 1];
	list[i] = *share;
	return dropped_ns;
}

static void rank_remainder(struct latmon_share *list, unsigned int *count,
			   enum latmon_cause_type type, u64 ns)
{
	const struct latmon_share share = {
		.ns = ns,
		.task = nobody,
		.cpu = LATMON_NONE,
		.type = type,
	};

	if (ns)
		rank(list, count, LATMON_MAX_CAUSES, &share);
}

/* Writes the shares, largest first, empties the tally and returns how many there are. */
unsigned int latmon_tally_finish(struct latmon_tally *tally,
				 struct latmon_share shares[LATMON_MAX_CAUSES])
{
	unsigned int count = 0;

	while (tally->used_count) {
		struct latmon_share *share = &tally->shares[tally->used[--tally->used_count]];

		tally->other_ns += rank(shares, &count, LATMON_NAMED_CAUSES, share);
		share->key = 0;
	}
	rank_remainder(shares, &count, LATMON_CAUSE_OTHER, tally->other_ns);
	rank_remainder(shares, &count, LATMON_CAUSE_UNKNOWN, tally->unknown_ns);
	tally->other_ns = 0;
	tally->unknown_ns = 0;
	return count;
}
