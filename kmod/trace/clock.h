/* SPDX-License-Identifier: GPL-2.0 */
/* CLOCK_MONOTONIC for probes, in a third of the instructions where the TSC is the clocksource. */
#ifndef _LATMON_CLOCK_H
#define _LATMON_CLOCK_H

#include <linux/ktime.h>
#ifdef CONFIG_X86
#include <asm/msr.h>
#include <asm/tsc.h>
#endif

#define LATMON_CLOCK_SHIFT 32

/* The timekeeper's own conversion, as one multiplication and one addition. */
struct latmon_clock {
	unsigned int seq; /* odd while the others are changing, or do not apply */
	u64 mult;
	u64 offset_ns;
};

extern struct latmon_clock latmon_clock;

/* Safe under any lock, and in an NMI. Like the kernel's fast clock, it can step back a little. */
static __always_inline u64 latmon_now(void)
{
#ifdef CONFIG_X86
	/* Pairs with the release in follow_timekeeper(). */
	const unsigned int seq = smp_load_acquire(&latmon_clock.seq);

	if (likely(!(seq & 1))) {
		u64 now = rdtsc_ordered(), high;

		/* For a 128-bit type, GCC would realign the stack of each caller. */
		asm("mulq %2; shrdq %3, %1, %0"
		    : "+a"(now), "=&d"(high)
		    : "m"(latmon_clock.mult), "i"(LATMON_CLOCK_SHIFT)
		    : "cc");
		now += READ_ONCE(latmon_clock.offset_ns);
		/* Pairs with the barrier in invalidate(). */
		smp_rmb();
		if (likely(READ_ONCE(latmon_clock.seq) == seq))
			return now;
	}
#endif
	return ktime_get_mono_fast_ns();
}

/* Under latmon_control_lock. It is only quick while it is wanted and the machine is awake. */
void latmon_clock_set_wanted(bool wanted);
void latmon_clock_set_suspended(bool suspended);

#endif /* _LATMON_CLOCK_H */
