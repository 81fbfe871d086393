/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding which of the calls that a thread waits in is its loop's, and when each cycle begins.
 *
 * Every such call is timed as if it were the one, and keeps its latest cycles. Those count only
 * once it is chosen, so the waits of a start-up, or for a helper in mid-cycle, make no misses.
 */
#ifndef _LATMON_CORE_LOOP_H
#define _LATMON_CORE_LOOP_H

#include "env.h"

#define LATMON_CALLS	   6
#define LATMON_KEPT_CYCLES 8

/* One thread's part in a cycle, which is all of it unless @upstream is set. */
struct latmon_stage {
	u64 release_ns; /* 0 for no cycle */
	u64 begin_ns;	/* from when the time is the thread's own */
	u64 end_ns;
	u64 overrun_ns; /* of the time before @begin_ns; the rest is slack */
	u32 link;	/* to the thread's entry in a log of holders, as of @end_ns */
	u32 upstream;	/* or to that of the stage which has all the time before @begin_ns */
};

/* What the cycle of a pipeline's stage passes to the thread that it wakes. */
struct latmon_handoff {
	u64 release_ns; /* 0 for none */
	u32 link;
	u32 hops;
};

/* Beside LATMON_LOOP_*, in &latmon_call_id.flags. */
#define LATMON_CALL_SLEEP    (1U << 8)	/* it waits for nothing but a time */
#define LATMON_CALL_TIMER    (1U << 9)	/* for a time that does not depend on when it is called */
#define LATMON_CALL_ALWAYS   (1U << 10) /* it is a wait even if it has never slept */
#define LATMON_CALL_QUICK    (1U << 11) /* only loops use it, so a few cycles are proof */
#define LATMON_CALL_SIGNAL   (1U << 12) /* a signal's handler ends it, rather than interrupting it */
#define LATMON_CALL_ONE_FILE (1U << 13) /* if a timer wakes it, then that is all it waits for */
#define LATMON_CALL_CLOCKED  (1U << 14) /* a timer has been seen to release it */

struct latmon_call_id {
	u64 object;
	u32 nr;
	u32 flags;
};

/* One entry into a call. */
struct latmon_visit {
	struct latmon_call_id id;
	u64 entered_ns;
	u64 asked_ns; /* the expiry of the call's own timer, or 0 */
	u64 slack_ns; /* of that */
	u64 timer_ns; /* the expiry of the timerfd or POSIX timer that the thread last armed, or 0 */
	u64 woke_ns;  /* its last waking, or 0 */
	u64 due_ns;   /* if a timer did that, when it was due */
	u64 slept_ns;
	struct latmon_handoff handoff;
	bool rearmed; /* the call has armed such a timer again */
};

struct latmon_call {
	struct latmon_call_id id;
	u64 first_ns;	 /* its first entry; 0 if this is not in use */
	u64 recurred_ns; /* the end of its first cycle */
	u64 entered_ns;	 /* its latest entry, other than a restart */
	u64 interval_ns; /* from the one before */
	u64 slept_ns;
	u64 cycles;
	u64 counted; /* those of them that are counted, or too old to be */
	bool waiting;
	bool signalled; /* @open began with a signal's handler, so the call may yet be retried */
	u32 hops;
	struct latmon_stage open;
	struct latmon_stage done[LATMON_KEPT_CYCLES];
};

/* All zeros is a thread that has made no call. */
struct latmon_loop_finder {
	struct latmon_call *chosen; /* or NULL */
	struct latmon_call calls[LATMON_CALLS];
};

/* The usual time between releases. All zeros is none yet. */
struct latmon_cadence {
	u64 release_ns;
	u64 sum_ns;
	u32 count;
	u32 votes;
};

/* NULL if it is not timed. */
struct latmon_call *latmon_loop_find(struct latmon_loop_finder *finder,
				     const struct latmon_call_id *id);

/* Ends the cycle of @call, and perhaps chooses that. */
void latmon_loop_enter(struct latmon_loop_finder *finder, struct latmon_call *call, u32 link,
		       u64 now);

/* Hands out each cycle of the chosen call once, oldest first. NULL if none is left. */
const struct latmon_stage *latmon_loop_next_cycle(struct latmon_loop_finder *finder);

/* At any return from @visit. Gives its call, or NULL if that is no wait. */
struct latmon_call *latmon_loop_return(struct latmon_loop_finder *finder,
				       const struct latmon_visit *visit, u64 now);

/* The cycle that would begin if @visit returned @now, and its count of earlier stages. */
u32 latmon_loop_stage(struct latmon_stage *stage, const struct latmon_call *call,
		      const struct latmon_visit *visit, u64 since_ns, u64 now);

/* Begins that cycle, unless the call was interrupted. */
void latmon_loop_release(struct latmon_call *call, const struct latmon_visit *visit, u64 since_ns,
			 u64 now);

/* Returns whether @release_ns keeps to it. */
bool latmon_cadence_add(struct latmon_cadence *cadence, u64 release_ns);

static inline u64 latmon_cadence_ns(const struct latmon_cadence *cadence)
{
	return cadence->count ? cadence->sum_ns / cadence->count : 0;
}

#endif /* _LATMON_CORE_LOOP_H */
