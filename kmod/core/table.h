/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The slots of all tracked tasks: a fixed, lock-free hash table keyed by the task's
 * address, which unlike its id cannot change or be reused while it can still run.
 *
 * A key has LATMON_TABLE_PROBES places to be, and a search tries them all without
 * stopping at a free one. So freeing a slot needs no tombstone and moves nothing.
 */
#ifndef _LATMON_CORE_TABLE_H
#define _LATMON_CORE_TABLE_H

#include "wait.h"

#define LATMON_TABLE_PROBES 64

struct latmon_table {
	struct latmon_slot *slots; /* zeroed to begin with */
	u64 size;
	const void *ignored; /* a task that never gets a slot, at no cost to the others */
};

/* At four fifths full, fewer than one task in a million finds all its places taken. */
static inline u64 latmon_table_size_for(u32 tasks)
{
	return (u64)tasks + tasks / 4;
}

static __always_inline struct latmon_slot *latmon_table_place(const struct latmon_table *table,
							      u32 hash)
{
	struct latmon_slot *slot = &table->slots[(hash * table->size) >> 32];

	/* Under -fno-delete-null-pointer-checks, each lookup would spend two instructions on this. */
	if (!slot)
		__builtin_unreachable();
	return slot;
}

/* Half of the address is enough here, and quicker. The other places depend on all of it. */
static __always_inline struct latmon_slot *
latmon_table_first_place(const struct latmon_table *table, const void *task)
{
	return latmon_table_place(table, (u32)(uintptr_t)task * 0x9e3779b9U);
}

struct latmon_slot *latmon_table_search(const struct latmon_table *table, const void *task);
struct latmon_slot *latmon_table_search_or_claim(const struct latmon_table *table,
						 const void *task);
struct latmon_slot *latmon_table_claim_new(const struct latmon_table *table, const void *task);
void latmon_table_release(struct latmon_slot *slot);

/* The task's slot, or NULL if it has none. */
static __always_inline struct latmon_slot *latmon_table_find(const struct latmon_table *table,
							     const void *task)
{
	struct latmon_slot *slot = latmon_table_first_place(table, task);

	return likely(READ_ONCE(slot->task) == task) ? slot : latmon_table_search(table, task);
}

/* The task's slot, made if need be. NULL if there is no room. */
static __always_inline struct latmon_slot *latmon_table_get(const struct latmon_table *table,
							    const void *task)
{
	struct latmon_slot *slot = latmon_table_first_place(table, task);

	if (likely(READ_ONCE(slot->task) == task))
		return slot;
	return latmon_table_search_or_claim(table, task);
}

#endif /* _LATMON_CORE_TABLE_H */
