// SPDX-License-Identifier: GPL-2.0
#include "wait_sampler.h"

/*
 * Each window's quantum gives this many samples for the waiting of the window before. Windows are
 * on a fixed grid: if their ends depended on the random points, the weights would be biased.
 */
#define WINDOW_NS      (1ULL << 25)
#define WINDOW_SAMPLES 16
#define MIN_QUANTUM_NS 100000

static void lay_quantum(struct latmon_wait_sampler *sampler, u64 gap_ns, u64 now)
{
	const u64 point_ns = latmon_scramble(now + sampler->laid_ns) % sampler->quantum_ns;

	sampler->laid_ns += gap_ns + point_ns - sampler->to_point_ns;
	sampler->to_point_ns = gap_ns + point_ns;
	sampler->after_point_ns = sampler->quantum_ns - point_ns;
}

static void begin_window(struct latmon_wait_sampler *sampler, u64 ns, u64 now)
{
	const u64 waited_ns = now - sampler->window_end_ns < WINDOW_NS ?
				      sampler->laid_ns - sampler->to_point_ns - ns :
				      0;

	*sampler = (struct latmon_wait_sampler){
		.window_end_ns = round_up(now + 1, WINDOW_NS),
		.quantum_ns = max_t(u64, waited_ns / WINDOW_SAMPLES, MIN_QUANTUM_NS),
	};
	lay_quantum(sampler, 0, ~now);
	sampler->to_point_ns -= ns;
}

u64 latmon_wait_sampler_take(struct latmon_wait_sampler *sampler, u64 ns, u64 now)
{
	u64 past_point_ns, inside_ns, weight_ns;

	if (now >= sampler->window_end_ns)
		begin_window(sampler, ns, now);
	if (sampler->to_point_ns >= 0)
		return 0;
	past_point_ns = -sampler->to_point_ns;
	inside_ns = min(past_point_ns, sampler->after_point_ns);
	/* What the wait has beyond the quantum needs no points: it is this wait's for certain. */
	weight_ns = sampler->quantum_ns + past_point_ns - inside_ns;
	/* Waiting has risen. A quantum that follows its sum bounds the samples by a logarithm. */
	if (++sampler->samples >= WINDOW_SAMPLES)
		sampler->quantum_ns = max(sampler->quantum_ns, (sampler->laid_ns + past_point_ns) /
								       (WINDOW_SAMPLES / 4));
	lay_quantum(sampler, sampler->after_point_ns - inside_ns, now);
	return weight_ns;
}
