// SPDX-License-Identifier: GPL-2.0
/* Hears of each update of the timekeeper as KVM does, so the two clocks cannot drift apart. */
#include <linux/clocksource.h>
#include <linux/notifier.h>
#include <linux/pvclock_gtod.h>
#include <linux/timekeeper_internal.h>

#include "trace/clock.h"

struct latmon_clock latmon_clock __read_mostly = { .seq = 1 };

static bool is_wanted, is_suspended;

#ifdef CONFIG_X86
static void invalidate(void)
{
	WRITE_ONCE(latmon_clock.seq, latmon_clock.seq | 1);
	/* Pairs with the barrier in latmon_now(). */
	smp_wmb();
}

/* Under the timekeeper's lock, with interrupts off. */
static int follow_timekeeper(struct notifier_block *block, unsigned long was_set, void *data)
{
	const struct tk_read_base *mono = &((const struct timekeeper *)data)->tkr_mono;
	const unsigned int shift = LATMON_CLOCK_SHIFT - mono->shift;
	u64 mult, offset_ns;

	if (mono->clock->vdso_clock_mode != VDSO_CLOCKMODE_TSC || shift > LATMON_CLOCK_SHIFT) {
		if (!(latmon_clock.seq & 1))
			invalidate();
		return NOTIFY_OK;
	}
	mult = (u64)mono->mult << shift;
	/* Modulo 2^64, as is the sum that it goes into. */
	offset_ns = mono->base + (u64)((((__uint128_t)mono->xtime_nsec << shift) -
					(__uint128_t)mono->cycle_last * mult) >>
				       LATMON_CLOCK_SHIFT);
	/* Most updates change neither, and then the other CPUs keep the cache line. */
	if (!(latmon_clock.seq & 1) && latmon_clock.mult == mult &&
	    latmon_clock.offset_ns == offset_ns)
		return NOTIFY_OK;
	invalidate();
	WRITE_ONCE(latmon_clock.mult, mult);
	WRITE_ONCE(latmon_clock.offset_ns, offset_ns);
	/* Pairs with the acquire in latmon_now(). */
	smp_store_release(&latmon_clock.seq, latmon_clock.seq + 1);
	return NOTIFY_OK;
}

/* A suspend can reset the TSC some time before the timekeeper knows. */
static void reconcile(void)
{
	static struct notifier_block notifier = { .notifier_call = follow_timekeeper };
	static bool follows;

	if (follows == (is_wanted && !is_suspended))
		return;
	follows = !follows;
	if (follows) {
		pvclock_gtod_register_notifier(&notifier);
	} else {
		pvclock_gtod_unregister_notifier(&notifier);
		invalidate();
	}
}
#else
static void reconcile(void)
{
}
#endif

void latmon_clock_set_wanted(bool wanted)
{
	is_wanted = wanted;
	reconcile();
}

void latmon_clock_set_suspended(bool suspended)
{
	is_suspended = suspended;
	reconcile();
}
