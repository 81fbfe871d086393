// SPDX-License-Identifier: GPL-2.0
#include <sched.h>

#include "base/clock.h"
#include "base/yield.h"

/* On a saturated CPU each yield costs a turn of every task, so they get a twentieth of the time. */
#define SATURATED_NS (10 * NS_PER_MS)
#define YIELD_SHARE  20

void yield_cpu(void)
{
	static _Thread_local uint64_t resume_ns;
	const uint64_t before_ns = monotonic_ns();
	uint64_t waited_ns;

	if (before_ns < resume_ns)
		return;
	sched_yield();
	waited_ns = monotonic_ns() - before_ns;
	if (waited_ns >= SATURATED_NS)
		resume_ns = before_ns + YIELD_SHARE * waited_ns;
}
