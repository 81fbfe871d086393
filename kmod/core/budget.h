/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which of one CPU's outliers are worth their cost: all of them while that is small, and in a
 * storm the worst and a random sample. Work is counted in steps, which are entries of a history.
 */
#ifndef _LATMON_CORE_BUDGET_H
#define _LATMON_CORE_BUDGET_H

#include "env.h"

/* A step takes up to about 430 instructions, so this is 1% of a CPU that runs one a nanosecond. */
#define LATMON_NS_PER_STEP 40960ULL
/* How far spending can run ahead of the clock. Thinning begins at half of it. */
#define LATMON_BUDGET_NS (1ULL << 30)
/* Each latmon_budget_window_ns() keeps its longest outlier of each kind, even a lone one. */
#define LATMON_WORST_WINDOW_NS 100000000ULL
/* At this pressure nothing is sampled. */
#define LATMON_MAX_PRESSURE 16

struct latmon_budget {
	u64 spent_until_ns;
	u64 window_end_ns;
	u64 worst_ns[LATMON_MAX_KINDS];
	unsigned int shift; /* halves the budget this often, and how often a worst is kept */
};

enum latmon_choice {
	LATMON_THIN,
	LATMON_KEEP_WORST, /* only for as long as no longer one comes */
	LATMON_KEEP,
};

static inline u64 latmon_budget_used_ns(const struct latmon_budget *budget, u64 now)
{
	return max(budget->spent_until_ns, now) - now;
}

static inline u64 latmon_budget_window_ns(const struct latmon_budget *budget)
{
	return LATMON_WORST_WINDOW_NS << budget->shift;
}

/* Whether walks should be brief, which is tried before anything is thinned. */
static inline bool latmon_budget_is_tight(const struct latmon_budget *budget, u64 now)
{
	return latmon_budget_used_ns(budget, now) > LATMON_BUDGET_NS / 4;
}

/* How often to halve the sample. It rises evenly once @used passes @free, to the most at @full. */
static inline unsigned int latmon_pressure(u64 used, u64 free, u64 full)
{
	if (used <= free)
		return 0;
	return 1 + (min(used, full) - free) * (LATMON_MAX_PRESSURE - 1) / (full - free);
}

/*
 * @ring_pressure is for a ring that is filling up, or whose records are waiting for causes. The
 * choice depends on @now and not on a generator, so that monitors under the same pressure keep the
 * same outliers, and share the work.
 */
static inline enum latmon_choice latmon_budget_choose(struct latmon_budget *budget,
						      enum latmon_kind kind, u64 ns, u64 now,
						      unsigned int ring_pressure)
{
	const unsigned int pressure =
		max(ring_pressure, latmon_pressure(latmon_budget_used_ns(budget, now),
						   LATMON_BUDGET_NS / 2, LATMON_BUDGET_NS));
	bool worst;

	/* What is left of a ring that nobody reads is for new maxima. */
	if (now >= budget->window_end_ns && ring_pressure < LATMON_MAX_PRESSURE) {
		memset(budget->worst_ns, 0, sizeof(budget->worst_ns));
		budget->window_end_ns = now + latmon_budget_window_ns(budget);
	}
	worst = ns > budget->worst_ns[kind];
	if (worst)
		budget->worst_ns[kind] = ns;
	if (!pressure ||
	    (pressure < LATMON_MAX_PRESSURE && !(latmon_scramble(now) >> (64 - pressure))))
		return LATMON_KEEP;
	return worst ? LATMON_KEEP_WORST : LATMON_THIN;
}

/* What goes past LATMON_BUDGET_NS is forgiven, so that a storm leaves no debt. */
static inline void latmon_budget_spend(struct latmon_budget *budget, u64 steps, u64 now)
{
	const u64 ns = (steps * LATMON_NS_PER_STEP) << budget->shift;

	budget->spent_until_ns =
		now + min(latmon_budget_used_ns(budget, now) + ns, LATMON_BUDGET_NS);
}

#endif /* _LATMON_CORE_BUDGET_H */
