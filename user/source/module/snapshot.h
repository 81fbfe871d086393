/* SPDX-License-Identifier: GPL-2.0 */
/* Taking a snapshot and fetching its parts. Used through source/module/monitor.h. */
#ifndef LATMON_SOURCE_MODULE_SNAPSHOT_H
#define LATMON_SOURCE_MODULE_SNAPSHOT_H

#include "base/error.h"
#include "record/record.h"

#define SNAPSHOT_PARTS (LATMON_PART_SOURCES + 1)

struct snapshot_part {
	void *entries;
	size_t capacity; /* in bytes */
	size_t count;
	size_t stride;
};

/* An interval, and the buffers behind it that the next one reuses. All zeros is empty. */
struct snapshot {
	struct interval interval;
	struct snapshot_part parts[SNAPSHOT_PARTS]; /* by enum latmon_part */
};

int snapshot_take(struct snapshot *snapshot, int fd, struct error *error);
void snapshot_clear(struct snapshot *snapshot);

#endif
