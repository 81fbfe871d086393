/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sampling waits in proportion to their length, as heap profilers sample allocations. The delays
 * are laid end to end and cut into quanta, each with one random point. The wait that has the point
 * stands for the quantum, so the weights add up to the waiting and favour no kind of wait.
 */
#ifndef _LATMON_CORE_WAIT_SAMPLER_H
#define _LATMON_CORE_WAIT_SAMPLER_H

#include "env.h"

/* Zeroed to begin with. */
struct latmon_wait_sampler {
	s64 to_point_ns;
	u64 window_end_ns;
	u64 after_point_ns; /* the rest of the point's quantum */
	u64 quantum_ns;
	u64 laid_ns; /* the window's waiting, and @to_point_ns */
	unsigned int samples;
};

u64 latmon_wait_sampler_take(struct latmon_wait_sampler *sampler, u64 ns, u64 now);

/* Returns how much waiting a delay of @ns stands for, or 0 if it is not sampled. */
static __always_inline u64 latmon_wait_sampler_add(struct latmon_wait_sampler *sampler, u64 ns,
						   u64 now)
{
	sampler->to_point_ns -= ns;
	if (likely(sampler->to_point_ns >= 0 && now < sampler->window_end_ns))
		return 0;
	return latmon_wait_sampler_take(sampler, ns, now);
}

#endif /* _LATMON_CORE_WAIT_SAMPLER_H */
