// SPDX-License-Identifier: GPL-2.0
#include "table.h"

#define MULTIPLIER 0x9e3779b97f4a7c15ULL

/* Mixing keeps keys that collide once from colliding again. */
static struct latmon_slot *nth_place(const struct latmon_table *table, const void *task,
				     unsigned int n)
{
	const u64 hash = ((uintptr_t)task + n) * MULTIPLIER;

	if (!n)
		return latmon_table_first_place(table, task);
	return latmon_table_place(table, ((hash ^ (hash >> 29)) * MULTIPLIER) >> 32);
}

static void clear_state(struct latmon_slot *slot)
{
	memset((char *)slot + sizeof(slot->task), 0, sizeof(*slot) - sizeof(slot->task));
}

struct latmon_slot *latmon_table_search(const struct latmon_table *table, const void *task)
{
	unsigned int i;

	if (task == table->ignored)
		return NULL;
	for (i = 0; i < LATMON_TABLE_PROBES; i++) {
		struct latmon_slot *slot = nth_place(table, task, i);

		if (READ_ONCE(slot->task) == task)
			return slot;
	}
	return NULL;
}

/*
 * A waker and the task's own switch-out may both get here. They try the same places in
 * the same order, so the loser finds the winner's slot. If an earlier place is freed
 * between the two, the task gets two slots; searches then only ever see the first.
 */
static struct latmon_slot *claim(const struct latmon_table *table, const void *task)
{
	unsigned int i;

	for (i = 0; i < LATMON_TABLE_PROBES; i++) {
		struct latmon_slot *slot = nth_place(table, task, i);
		const void *owner = READ_ONCE(slot->task);

		/* Fully ordered; pairs with the release in latmon_table_release(). */
		if (!owner)
			owner = cmpxchg(&slot->task, NULL, task);
		if (!owner || owner == task)
			return slot;
	}
	return NULL;
}

struct latmon_slot *latmon_table_search_or_claim(const struct latmon_table *table, const void *task)
{
	struct latmon_slot *slot = latmon_table_search(table, task);

	return slot || task == table->ignored ? slot : claim(table, task);
}

/* For a task that has never run. Nothing left by a dead task at its address is kept. */
struct latmon_slot *latmon_table_claim_new(const struct latmon_table *table, const void *task)
{
	struct latmon_slot *slot = claim(table, task);

	if (slot)
		clear_state(slot);
	return slot;
}

/* For a task that will never be woken or run again. */
void latmon_table_release(struct latmon_slot *slot)
{
	clear_state(slot);
	/* The next owner must find it clear. Pairs with the cmpxchg() in claim(). */
	smp_store_release(&slot->task, NULL);
}
