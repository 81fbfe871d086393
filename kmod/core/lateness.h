/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From when one CPU's timers can fairly be called late. A timer cannot fire before it
 * is armed, nor before the clock step that made it due.
 *
 * Arming is serialised by the CPU's hrtimer base lock. Expiry reads without it.
 */
#ifndef _LATMON_CORE_LATENESS_H
#define _LATMON_CORE_LATENESS_H

#include "env.h"

/* A timer armed in the past fires at once, so few are pending together. */
#define LATMON_LATE_ARMINGS 8

struct latmon_lateness {
	u64 floor_ns; /* nothing is known about armings before this */
	u64 step_ns;  /* when a clock step was last noticed */
	u32 step_seq;
	u32 next;
	u64 last_armed_ns; /* the newest of those below */
	struct latmon_arming {
		const void *timer;
		u64 armed_ns;
	} armings[LATMON_LATE_ARMINGS];
};

void latmon_lateness_armed_late(struct latmon_lateness *lateness, const void *timer, u64 now);
void latmon_lateness_stepped(struct latmon_lateness *lateness, u32 step_seq, u64 now);
u64 latmon_lateness_after_arming(const struct latmon_lateness *lateness, const void *timer,
				 u64 due_ns);

/* @expiry_ns is on the monotonic clock, where a wall-clock timer's can be negative. */
static __always_inline void latmon_lateness_armed(struct latmon_lateness *lateness,
						  const void *timer, s64 expiry_ns, u64 now)
{
	if (unlikely(expiry_ns < (s64)now))
		latmon_lateness_armed_late(lateness, timer, now);
}

/* When @timer was due. @steppable says that its clock is not the monotonic one. */
static __always_inline u64 latmon_lateness_due(const struct latmon_lateness *lateness,
					       const void *timer, s64 expiry_ns, bool steppable)
{
	u64 due_ns = max_t(s64, expiry_ns, 1);

	if (steppable)
		due_ns = max_t(u64, due_ns, READ_ONCE(lateness->step_ns));
	if (unlikely(due_ns < READ_ONCE(lateness->last_armed_ns)))
		due_ns = latmon_lateness_after_arming(lateness, timer, due_ns);
	return max_t(u64, due_ns, READ_ONCE(lateness->floor_ns));
}

#endif /* _LATMON_CORE_LATENESS_H */
