// SPDX-License-Identifier: GPL-2.0
#include "lateness.h"

void latmon_lateness_armed_late(struct latmon_lateness *lateness, const void *timer, u64 now)
{
	struct latmon_arming *arming = &lateness->armings[lateness->next++ % LATMON_LATE_ARMINGS];

	if (arming->armed_ns > READ_ONCE(lateness->floor_ns))
		WRITE_ONCE(lateness->floor_ns, arming->armed_ns);
	/* The floor covers an entry before it goes. Pairs with latmon_lateness_after_arming(). */
	smp_wmb();
	WRITE_ONCE(arming->timer, timer);
	WRITE_ONCE(arming->armed_ns, now);
	WRITE_ONCE(lateness->last_armed_ns, now);
}

/* The step came at some time up to @now, so taking @now can only understate lateness. */
void latmon_lateness_stepped(struct latmon_lateness *lateness, u32 step_seq, u64 now)
{
	WRITE_ONCE(lateness->step_ns, now);
	/* Whoever sees the new sequence sees the time. Pairs with its readers' acquire. */
	smp_store_release(&lateness->step_seq, step_seq);
}

/* @due_ns, or when @timer was armed if that was later. */
u64 latmon_lateness_after_arming(const struct latmon_lateness *lateness, const void *timer,
				 u64 due_ns)
{
	unsigned int i;

	for (i = 0; i < LATMON_LATE_ARMINGS; i++) {
		const struct latmon_arming *arming = &lateness->armings[i];

		if (READ_ONCE(arming->timer) == timer)
			due_ns = max_t(u64, due_ns, READ_ONCE(arming->armed_ns));
	}
	/* Pairs with the barrier in latmon_lateness_armed_late(). */
	smp_rmb();
	return due_ns;
}
