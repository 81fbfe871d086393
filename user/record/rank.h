/* SPDX-License-Identifier: GPL-2.0 */
/* Which of two delays the user should hear of first. */
#ifndef LATMON_RECORD_RANK_H
#define LATMON_RECORD_RANK_H

#include "base/duration.h"
#include "record/names.h"
#include "record/record.h"

/* An unfinished delay this old is called out on every screen. */
#define STARVED_NS (50 * NS_PER_MS)

/* Whose delay it is. The later ones come first. */
enum victim_class {
	CLASS_OWN,	  /* one of latmon's own processes */
	CLASS_BACKGROUND, /* a task that has asked to come last, or a stall that is excused */
	CLASS_KERNEL_THREAD,
	CLASS_TICK,
	CLASS_ORDINARY,
	CLASS_REAL_TIME,
};

/* Likewise. A task can be frozen for days, and must not hide one that starves meanwhile. */
enum progress {
	PROGRESS_NORMAL,  /* it has ended, or is younger than STARVED_NS */
	PROGRESS_HUNG,	  /* a stall or a cycle */
	PROGRESS_STARVED, /* a wait */
};

/* Compared in this order. */
struct rank {
	enum victim_class class;
	enum progress progress;
	uint64_t excess_ns; /* how far it is past its own threshold or deadline */
};

enum victim_class class_of_task(const struct latmon_task *task, const struct names *names);

/* @record is an outlier or an unfinished delay. */
struct rank rank_of_record(const struct latmon_record *record, const struct latmon_config *config,
			   const struct names *names);

/* Positive if @a comes first. */
int rank_compare(struct rank a, struct rank b);

#endif
