/* SPDX-License-Identifier: GPL-2.0 */
/* What is noted of a task's time off the CPU, so that it can be explained after the task has gone. */
#ifndef _LATMON_DELAY_H
#define _LATMON_DELAY_H

#include "core/loop.h"
#include "core/wait.h"
#include "trace/throttle.h"

/* The part of a delay before its wait for a CPU. Of a plain wait, only @start_ns is set. */
struct latmon_sleep {
	u64 start_ns;
	u64 excused_ns;
	u64 cgroup_id;
	u32 limit_pages;
	u32 link; /* to the holder's entry as of the end; for reclaim, to the task's own */
	u32 syscall;
	u8 cause; /* a reason, LATMON_CAUSE_SLEEP or _UNKNOWN; _RUNNING for a cycle; or 0 for a wait */
	u8 name;
	u8 flags;     /* LATMON_STALL_* */
	bool reclaim; /* the task was not asleep, but in reclaim or compaction */
};

/* A wait, stall or cycle that has ended, or that is looked at while it lasts. */
struct latmon_delay {
	u64 end_ns;
	struct latmon_sleep sleep;
	struct latmon_limits limits;
	union {
		struct latmon_leg legs[1 + LATMON_MAX_LEGS]; /* the first is the timer's lateness */
		struct {
			struct latmon_stage stage; /* of a cycle, which can have ended earlier */
			u64 deadline_ns;
		};
	};
	u8 leg_count;
	bool brief; /* as for struct latmon_walk */

	/* What its record has room for. */
	u8 max_causes;
	u8 max_stacks;
};

static inline u64 latmon_delay_ns(const struct latmon_delay *delay)
{
	return delay->end_ns - delay->sleep.start_ns;
}

static inline bool latmon_delay_is_cycle(const struct latmon_delay *delay)
{
	return delay->sleep.cause == LATMON_CAUSE_RUNNING;
}

static inline bool latmon_delay_is_stall(const struct latmon_delay *delay)
{
	return delay->sleep.cause && !latmon_delay_is_cycle(delay);
}

/* Makes @delay the cycle that ends with @stage, as it is reported @now. */
static inline void latmon_delay_of_stage(struct latmon_delay *delay,
					 const struct latmon_stage *stage, u64 now)
{
	*delay = (struct latmon_delay){
		.end_ns = now,
		.sleep = { .start_ns = now - (stage->end_ns - stage->release_ns),
			   .cause = LATMON_CAUSE_RUNNING },
		.stage = *stage,
	};
}

/* Makes @delay an instant. */
static inline void latmon_delay_empty(struct latmon_delay *delay, u64 now)
{
	*delay = (struct latmon_delay){
		.end_ns = now,
		.sleep.start_ns = now,
		.legs = { { now, LATMON_NONE }, { now, LATMON_NONE } },
		.leg_count = 2,
	};
}

/*
 * While a task owns a lock that another waits for, or is followed for its cycles, each CPU logs
 * what it sees of it. The entries of one task are linked across CPUs, newest first, and it was
 * running between them. A stage of a pipeline has an entry too, which is in no such list.
 */
#define LATMON_HOLDER_ENTRIES 512

struct latmon_holder_entry {
	struct latmon_delay delay; /* its time off the CPU; empty at a release and for a sample */
	struct latmon_task task;
	u32 previous;	    /* a link */
	u32 stack;	    /* for a sample, its id among this CPU's stacks */
	unsigned long lock; /* for a release, its address */
};

/* A link has one more than the CPU, over the low bits of the entry's index. */
#define LATMON_LINK_BITS 18
#define LATMON_NO_LINK	 0	     /* the task has been running since it got a waiter */
#define LATMON_LINK_LOST LATMON_NONE /* what it did is not known */

static_assert(CONFIG_NR_CPUS < (LATMON_LINK_LOST >> LATMON_LINK_BITS));

static inline u32 latmon_link_cpu(u32 link)
{
	return (link >> LATMON_LINK_BITS) - 1;
}

#endif /* _LATMON_DELAY_H */
