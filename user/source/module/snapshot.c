// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/ioctl.h>

#include "base/alloc.h"
#include "record/record.h"
#include "source/module/snapshot.h"

/* Of the parts that are plain arrays. The others are read with the module's own stride. */
static const size_t entry_sizes[SNAPSHOT_PARTS] = {
	[LATMON_PART_CPUS] = sizeof(struct latmon_cpu_stats),
	[LATMON_PART_ROWS] = sizeof(struct latmon_row),
	[LATMON_PART_SYSCALLS] = sizeof(struct latmon_syscall_stats),
	[LATMON_PART_LOOPS] = sizeof(struct latmon_loop),
	[LATMON_PART_SOURCES] = sizeof(struct latmon_source),
};

static int fetch(struct snapshot_part *part, int fd, enum latmon_part which)
{
	struct latmon_fetch request = {
		.size = sizeof(request),
		.part = which,
		.buffer = (uintptr_t)part->entries,
		.buffer_size = part->capacity,
	};
	size_t needed;

	if (ioctl(fd, LATMON_IOC_FETCH, &request))
		return -errno;
	part->count = request.count;
	part->stride = request.entry_size;
	needed = (size_t)request.total * request.entry_size;
	if (needed <= part->capacity)
		return 0;
	free(part->entries);
	part->entries = xmalloc(needed);
	part->capacity = needed;
	return -EAGAIN;
}

/* A newer module's entries can be longer than @size; this leaves a plain array. */
static void compact(struct snapshot_part *part, size_t size)
{
	for (size_t i = 1; i < part->count && part->stride > size; i++)
		memmove(part->entries + i * size, part->entries + i * part->stride, size);
}

static int fetch_parts(struct snapshot_part *parts, int fd)
{
	int err = 0;

	for (enum latmon_part which = 0; which < SNAPSHOT_PARTS && !err; which++) {
		err = fetch(&parts[which], fd, which);
		if (err == -EAGAIN) /* now with a buffer that is large enough */
			err = fetch(&parts[which], fd, which);
		if (!err && entry_sizes[which])
			compact(&parts[which], entry_sizes[which]);
	}
	return err;
}

static int list_unfinished(const struct latmon_wait **list, size_t *count, unsigned int type,
			   const struct snapshot_part *part)
{
	*count = MIN(part->count, LATMON_MAX_UNFINISHED);
	for (size_t i = 0; i < *count; i++) {
		const struct latmon_record *record = part->entries + i * part->stride;

		if (!record_is_valid(record, part->stride) || record->type != type)
			return -EPROTO;
		list[i] = record_as_delay(record);
	}
	return 0;
}

int snapshot_take(struct snapshot *snapshot, int fd, struct error *error)
{
	struct interval *interval = &snapshot->interval;
	struct snapshot_part *parts = snapshot->parts;
	int err;

	*interval = (struct interval){ .snapshot.size = sizeof(interval->snapshot) };
	if (ioctl(fd, LATMON_IOC_SNAPSHOT, &interval->snapshot))
		return error_set(error, errno, "cannot take a snapshot: %m");
	err = fetch_parts(parts, fd) ?:
		      list_unfinished(interval->unfinished, &interval->unfinished_count,
				      LATMON_RECORD_WAIT, &parts[LATMON_PART_UNFINISHED]);
	err = err   ?:
		      list_unfinished(interval->stalled, &interval->stalled_count,
				      LATMON_RECORD_STALL, &parts[LATMON_PART_STALLED]);
	err = err   ?:
		      list_unfinished(interval->overdue, &interval->overdue_count,
				      LATMON_RECORD_CYCLE, &parts[LATMON_PART_OVERDUE]);
	if (err)
		return error_set(error, -err, "cannot read a snapshot: %m");
	interval->cpus = parts[LATMON_PART_CPUS].entries;
	interval->cpu_count = parts[LATMON_PART_CPUS].count;
	interval->rows = parts[LATMON_PART_ROWS].entries;
	interval->row_count = parts[LATMON_PART_ROWS].count;
	interval->syscalls = parts[LATMON_PART_SYSCALLS].entries;
	interval->syscall_count = parts[LATMON_PART_SYSCALLS].count;
	interval->loops = parts[LATMON_PART_LOOPS].entries;
	interval->loop_count = parts[LATMON_PART_LOOPS].count;
	interval->sources = parts[LATMON_PART_SOURCES].entries;
	interval->source_count = parts[LATMON_PART_SOURCES].count;
	interval->microseconds = parts[LATMON_PART_MICROSECONDS].entries;
	interval->microseconds_count = parts[LATMON_PART_MICROSECONDS].count;
	interval->microseconds_stride = parts[LATMON_PART_MICROSECONDS].stride;
	return 0;
}

void snapshot_clear(struct snapshot *snapshot)
{
	for (size_t i = 0; i < SNAPSHOT_PARTS; i++)
		free(snapshot->parts[i].entries);
	*snapshot = (struct snapshot){};
}
