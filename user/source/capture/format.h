/* SPDX-License-Identifier: GPL-2.0 */
/* The capture format, which docs/capture-format.md specifies. Never change its numbers. */
#ifndef LATMON_SOURCE_CAPTURE_FORMAT_H
#define LATMON_SOURCE_CAPTURE_FORMAT_H

#include "record/marks.h"
#include "record/record.h"

/* As in PNG, a transfer that changes line ends or drops the high bit spoils it. */
#define CAPTURE_MAGIC	   "\x89LTM\r\n\x1a\n"
#define CAPTURE_MAGIC_SIZE 8

/* Changes only if a reader of the previous version would misread the file. */
#define CAPTURE_VERSION 1

#define CAPTURE_MAX_BLOCK (16U << 20) /* stored or unpacked */
#define CAPTURE_MAX_ROWS  (1U << 18)  /* in one interval */
#define CAPTURE_MAX_CALLS (1U << 17)  /* rows of system calls, likewise */
#define CAPTURE_MAX_LOOPS (1U << 15)  /* likewise */
#define CAPTURE_MAX_BINS  (1U << 24)  /* likewise, over all CPUs */

#define CAPTURE_SLOT_BITS 14
#define CAPTURE_SLOTS	  (1U << CAPTURE_SLOT_BITS)

enum block_type {
	BLOCK_DESCRIPTION = 1,
	BLOCK_NAMES = 2,
	BLOCK_RECORDS = 3,
	BLOCK_END = 4,
};

/* The entry of a record has that record's type, so all types below ENTRY_TASK are kept for those. */
enum entry_type {
	/* In BLOCK_RECORDS. */
	ENTRY_TASK = 32,
	ENTRY_OPAQUE = 33,
	ENTRY_CPU = 34,
	ENTRY_ROW = 35,
	ENTRY_UNFINISHED = 36,
	ENTRY_MICROSECONDS = 37,
	ENTRY_INTERVAL = 38,
	ENTRY_STALLED = 39,
	ENTRY_OVERDUE = 40,
	ENTRY_LOOP = 41,
	ENTRY_SYSCALL_STATS = 48,

	/* In BLOCK_NAMES. */
	ENTRY_SYMBOL = 64,
	ENTRY_CGROUP = 65,
	ENTRY_TASK_GROUP = 66,
	ENTRY_KERNEL_THREAD = 67,
};

/*
 * Only the entries that every reader knows: one that skips a newer entry must still get the times
 * of those after it right.
 */
static inline bool entry_moves_time(unsigned int type)
{
	return type <= LATMON_RECORD_SYSCALL || (type >= RECORD_SITE && type <= RECORD_CLOCK) ||
	       type == ENTRY_UNFINISHED;
}

/* What is stored besides records. format.c has the tables. */
extern const struct latmon_layout description_layout, snapshot_layout, cpu_stats_layout, row_layout,
	syscall_stats_layout, loop_layout;

/* What the writer and the reader each remember, so that a record need not repeat it. */
struct stream_state {
	uint64_t time_ns;     /* of the latest record */
	uint32_t latest_next; /* the slot of the task that the latest switch brought in */
	struct latmon_task slots[CAPTURE_SLOTS];
};

#endif
