// SPDX-License-Identifier: GPL-2.0
#include "log.h"

static u64 oldest_of(const struct latmon_log *log, u64 count)
{
	return count - min_t(u64, count, log->capacity - 1);
}

static u64 search(const struct latmon_log *log, void *array, u64 low, u64 high, u64 ns)
{
	while (low < high) {
		const u64 middle = low + (high - low) / 2;

		if (READ_ONCE(*(u64 *)latmon_log_place(log, array, middle)) < ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/*
 * The first of @count entries that ended at or after @ns, or @count. It can be too early if the
 * writer came by, and too late if entries are gone, so check it with latmon_log_read().
 */
u64 latmon_log_find(const struct latmon_log *log, u64 count, u64 ns)
{
	const u64 oldest = oldest_of(log, count);
	const u64 index = search(log, log->entries, oldest, count, ns);
	/* Pairs with the release in latmon_log_copy_next(). */
	const u64 kept_end = smp_load_acquire(&log->kept_end);
	u64 kept;

	if (index > oldest || !kept_end)
		return index;
	kept = search(log, log->kept, READ_ONCE(log->kept_start), kept_end, ns);
	return kept < kept_end ? min(kept, index) : index;
}

bool latmon_log_read_kept(const struct latmon_log *log, u64 index, void *entry, size_t size)
{
	/* Pairs with the release in latmon_log_copy_next(). */
	if (index >= smp_load_acquire(&log->kept_end))
		return false;
	memcpy(entry, latmon_log_place(log, log->kept, index), size);
	/* Pairs with the barrier in latmon_log_copy_next(). */
	smp_rmb();
	return index >= READ_ONCE(log->kept_start);
}

bool latmon_log_copy_next(struct latmon_log *log)
{
	const u64 index = max(log->kept_end, oldest_of(log, log->count));
	void *kept = READ_ONCE(log->kept);

	if (!kept || index >= READ_ONCE(log->keep_until))
		return false;
	WRITE_ONCE(log->kept_start,
		   index > log->kept_end ? index : max(log->kept_start, oldest_of(log, index)));
	/* Condemn the old copy before overwriting it. Pairs with latmon_log_read_kept(). */
	smp_wmb();
	memcpy(latmon_log_place(log, kept, index), latmon_log_place(log, log->entries, index),
	       log->entry_size);
	/* Pairs with the acquires in latmon_log_find() and latmon_log_read_kept(). */
	smp_store_release(&log->kept_end, index + 1);
	return true;
}
