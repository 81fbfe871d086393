// SPDX-License-Identifier: GPL-2.0
#include "aggregate.h"

/* Merging loses detail, so it is not for less "other" than this fraction of the delay. */
#define NEGLIGIBLE 100
/* A share of this fraction is a finding by itself, and is never merged into a crowd. */
#define LEADING 5

/* What shares must have in common to become one, in the order that it is tried. */
enum grouping {
	BY_CULPRIT, /* on one CPU, as pieces are added */
	BY_THREAD,
	BY_PROCESS,
	BY_NAME_IN_CGROUP,
	BY_CGROUP,
	BY_NAME,
	GROUPINGS,
};

struct key {
	u64 id;
	u64 name[LATMON_COMM_LEN / sizeof(u64)];
	u32 cpu;
	u32 type;
};

static __always_inline struct key key_of(const struct latmon_share *share, enum grouping by)
{
	/* What a task did with a borrowed priority is kept apart, since that is why it could. */
	struct key key = { .type = share->type | share->via << 8 | (u32)share->syscall << 16,
			   .id = (u64)share->task.boost << 32 | share->task.tid };

	if (by == BY_CULPRIT) {
		key.cpu = share->cpu;
		if (!latmon_cause_has_task(share->type))
			key.id = share->task.cgroup_id << 32 | share->detail;
	} else if (by == BY_PROCESS) {
		key.id = share->task.pid;
	} else if (by != BY_THREAD) {
		key.id = by == BY_NAME ? 0 : share->task.cgroup_id;
		if (by != BY_CGROUP)
			memcpy(key.name, share->task.comm, sizeof(key.name));
	}
	return key;
}

static __always_inline u16 *chain_of(struct latmon_aggregate *agg, struct key key)
{
	const u64 word = key.id + key.name[0] + 31 * key.name[1] + ((u64)key.type << 40);

	return &agg->chains[(word * 0x9e3779b97f4a7c15ULL) >> (64 - LATMON_AGGREGATE_BITS)];
}

/* The link to the share that @share belongs with, or the 0 that ends its chain. */
static __always_inline u16 *find_link(struct latmon_aggregate *agg,
				      const struct latmon_share *share, enum grouping by)
{
	const struct key key = key_of(share, by);
	u16 *link;

	for (link = chain_of(agg, key); *link; link = &agg->shares[*link - 1].next) {
		const struct key each = key_of(&agg->shares[*link - 1], by);

		if (each.id == key.id && each.type == key.type && each.cpu == key.cpu &&
		    each.name[0] == key.name[0] && each.name[1] == key.name[1])
			break;
	}
	return link;
}

static void absorb(struct latmon_share *share, u64 ns, u32 longest_ns, u32 detail)
{
	share->ns += ns;
	if (longest_ns > share->longest_ns) {
		share->longest_ns = longest_ns;
		share->detail = detail;
	}
}

/* Names are compared as words, and a task's can have the end of a longer one after its NUL. */
static void pad_name(char name[LATMON_COMM_LEN])
{
	const size_t length = strnlen(name, LATMON_COMM_LEN);

	memset(name + length, 0, LATMON_COMM_LEN - length);
}

void latmon_aggregate_add(struct latmon_aggregate *agg, struct latmon_share *piece)
{
	const u32 longest_ns = min_t(u64, piece->ns, ~0U);
	struct latmon_share *share;
	u16 *link;

	agg->total_ns += piece->ns;
	if (piece->type == LATMON_CAUSE_UNKNOWN) {
		agg->unknown_ns += piece->ns;
		return;
	}
	piece->via = agg->via;
	link = find_link(agg, piece, BY_CULPRIT);
	if (*link) {
		absorb(&agg->shares[*link - 1], piece->ns, longest_ns, piece->detail);
		return;
	}
	if (agg->count == LATMON_AGGREGATE_SIZE) {
		agg->other_ns += piece->ns;
		return;
	}
	share = &agg->shares[agg->count++];
	*link = agg->count;
	*share = *piece;
	share->longest_ns = longest_ns;
	share->tasks = 1;
	share->next = 0;
	agg->several_cpus |= share->cpu != agg->shares[0].cpu;
	agg->threads |= share->task.tid != share->task.pid;
	pad_name(share->task.comm);
}

static void merge(struct latmon_share *share, const struct latmon_share *other, enum grouping by)
{
	const struct latmon_task *a = &share->task, *b = &other->task;

	share->mixed |= other->mixed | (a->pid != b->pid ? LATMON_MIXED_PID : 0) |
			(memcmp(a->comm, b->comm, LATMON_COMM_LEN) ? LATMON_MIXED_COMM : 0) |
			(a->cgroup_id != b->cgroup_id ? LATMON_MIXED_CGROUP : 0) |
			(a->prio != b->prio || a->policy != b->policy || a->boost != b->boost ?
				 LATMON_MIXED_PRIO :
				 0);
	/* A single task is shown as it last was, whatever it changed. */
	if (by == BY_THREAD)
		share->mixed &= LATMON_MIXED_CPU;
	else
		share->tasks += other->tasks;
	if (share->cpu != other->cpu)
		share->mixed |= LATMON_MIXED_CPU;
	/* The id of a stack means something only on its CPU. */
	if (other->longest_ns > share->longest_ns)
		share->cpu = other->cpu;
	absorb(share, other->ns, other->longest_ns, other->detail);
}

static bool may_merge(const struct latmon_aggregate *agg, const struct latmon_share *share,
		      enum grouping by)
{
	static const u8 must_agree[GROUPINGS] = {
		[BY_NAME_IN_CGROUP] = LATMON_MIXED_COMM | LATMON_MIXED_CGROUP,
		[BY_CGROUP] = LATMON_MIXED_CGROUP,
		[BY_NAME] = LATMON_MIXED_COMM,
	};

	return latmon_cause_has_task(share->type) && !(share->mixed & must_agree[by]) &&
	       (by == BY_THREAD || share->ns * LEADING < agg->total_ns);
}

/* Returns whether it merged any. */
static bool roll_up(struct latmon_aggregate *agg, enum grouping by)
{
	unsigned int i, count = 0;

	if ((by == BY_THREAD && !agg->several_cpus) || (by == BY_PROCESS && !agg->threads))
		return false;
	memset(agg->chains, 0, sizeof(agg->chains));
	for (i = 0; i < agg->count; i++) {
		const struct latmon_share *share = &agg->shares[i];
		u16 *link = may_merge(agg, share, by) ? find_link(agg, share, by) : NULL;

		if (link && *link) {
			merge(&agg->shares[*link - 1], share, by);
		} else {
			if (count != i)
				agg->shares[count] = *share;
			agg->shares[count++].next = 0;
			if (link)
				*link = count;
		}
		cond_resched();
	}
	agg->count = count;
	return count < i;
}

/* Adds @share to a list that is sorted largest first. Returns the time that fell off its end. */
static inline u64 rank(struct latmon_share *list, unsigned int *count, unsigned int capacity,
		       const struct latmon_share *share)
{
	u64 dropped_ns = 0;
	unsigned int i;

	if (*count == capacity) {
		if (!capacity || share->ns <= list[capacity - 1].ns)
			return share->ns;
		dropped_ns = list[--*count].ns;
	}
	for (i = (*count)++; i && list[i - 1].ns < share->ns; i--)
		list[i] = list[i - 1];
	list[i] = *share;
	return dropped_ns;
}

/* Lists the largest shares that fit in @room beside the remainders. Returns the time of the rest. */
static u64 rank_all(const struct latmon_aggregate *agg, unsigned int room,
		    struct latmon_share *list, unsigned int *count)
{
	const unsigned int remainders = !!agg->unknown_ns + !!agg->other_ns;
	const unsigned int named = agg->count + remainders <= room ? room : room - 2;
	u64 dropped_ns = 0;
	unsigned int i;

	*count = 0;
	for (i = 0; i < agg->count; i++) {
		dropped_ns += rank(list, count, min_t(unsigned int, named, LATMON_NAMED_CAUSES),
				   &agg->shares[i]);
		if (i % 16 == 15)
			cond_resched();
	}
	return dropped_ns;
}

static void rank_remainder(struct latmon_share *list, unsigned int *count,
			   enum latmon_cause_type type, u64 ns)
{
	const struct latmon_share share = {
		.ns = ns,
		.task = { .tid = LATMON_NONE, .pid = LATMON_NONE },
		.cpu = LATMON_NONE,
		.type = type,
	};

	if (ns)
		rank(list, count, LATMON_MAX_CAUSES, &share);
}

unsigned int latmon_aggregate_finish(struct latmon_aggregate *agg, unsigned int room,
				     struct latmon_share shares[LATMON_MAX_CAUSES])
{
	enum grouping by = BY_CULPRIT;
	unsigned int count, i;
	u64 dropped_ns;

	dropped_ns = rank_all(agg, room, shares, &count);
	while (dropped_ns * NEGLIGIBLE > agg->total_ns && ++by < GROUPINGS)
		if (roll_up(agg, by))
			dropped_ns = rank_all(agg, room, shares, &count);
	rank_remainder(shares, &count, LATMON_CAUSE_OTHER, agg->other_ns + dropped_ns);
	rank_remainder(shares, &count, LATMON_CAUSE_UNKNOWN, agg->unknown_ns);

	/* Most delays have a few shares, and then this is quicker than clearing every chain. */
	if (by == BY_CULPRIT && agg->count <= 16)
		for (i = 0; i < agg->count; i++)
			*chain_of(agg, key_of(&agg->shares[i], BY_CULPRIT)) = 0;
	else
		memset(agg->chains, 0, sizeof(agg->chains));
	memset(agg, 0, offsetof(struct latmon_aggregate, chains));
	return count;
}
