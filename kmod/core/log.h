/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A circular array of entries that each begin with the time when they ended, oldest first.
 *
 * One CPU appends with interrupts off and never waits. Any CPU may read, and finds out
 * afterwards whether what it read was being overwritten.
 */
#ifndef _LATMON_CORE_LOG_H
#define _LATMON_CORE_LOG_H

#include "env.h"

struct latmon_log {
	u64 count;
	u64 next_ns; /* for the writer: when it next has more to do than append */
	void *entries;
	u32 capacity; /* a power of two */
	u32 entry_size;

	/* Entries from @kept_start to @kept_end are also in @kept, an array like @entries. */
	void *kept;
	u64 kept_start;
	u64 kept_end;
	u64 keep_until; /* what @kept_end is to reach */
};

static __always_inline void *latmon_log_place(const struct latmon_log *log, void *array, u64 index)
{
	return array + (index & (log->capacity - 1)) * log->entry_size;
}

/* The caller fills the entry, and then calls latmon_log_commit(). */
static __always_inline void *latmon_log_append(struct latmon_log *log)
{
	/* The count that condemns the old entry comes first. Pairs with latmon_log_read(). */
	smp_wmb();
	return latmon_log_place(log, log->entries, log->count);
}

static __always_inline void latmon_log_commit(struct latmon_log *log)
{
	/* Pairs with the acquire in latmon_log_count(). */
	smp_store_release(&log->count, log->count + 1);
}

static __always_inline u64 latmon_log_count(const struct latmon_log *log)
{
	/* Pairs with the release in latmon_log_commit(). */
	return smp_load_acquire(&log->count);
}

bool latmon_log_read_kept(const struct latmon_log *log, u64 index, void *entry, size_t size);

/* Copies the first @size bytes of an entry below latmon_log_count(). False if it is gone. */
static __always_inline bool latmon_log_read(const struct latmon_log *log, u64 index, void *entry,
					    size_t size)
{
	memcpy(entry, latmon_log_place(log, log->entries, index), size);
	/* The writer may be at work on entry @log->count. Pairs with latmon_log_append(). */
	smp_rmb();
	return likely(READ_ONCE(log->count) - index < log->capacity) ||
	       latmon_log_read_kept(log, index, entry, size);
}

u64 latmon_log_find(const struct latmon_log *log, u64 count, u64 ns);

/* From any CPU: the entries that are there now are to outlast their overwriting. */
static inline void latmon_log_keep(struct latmon_log *log)
{
	WRITE_ONCE(log->keep_until, READ_ONCE(log->count));
}

bool latmon_log_copy_next(struct latmon_log *log);

/*
 * For the writer: copies one entry for latmon_log_keep(), ahead of the appends. Returns
 * whether there are more, in which case it must be called again after the next append.
 */
static inline bool latmon_log_keep_next(struct latmon_log *log)
{
	return unlikely(READ_ONCE(log->keep_until) > log->kept_end) && latmon_log_copy_next(log);
}

#endif /* _LATMON_CORE_LOG_H */
