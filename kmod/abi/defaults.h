/* SPDX-License-Identifier: GPL-2.0 */
/* The module's parameters: the limits of its tables, and what a new monitor begins with. */
#ifndef _LATMON_DEFAULTS_H
#define _LATMON_DEFAULTS_H

#include <linux/cpumask.h>
#include <linux/log2.h>
#include <linux/mm.h>

#include <latmon/uapi.h>

/* The parameters of the same names. NULL leaves one as it is. */
struct latmon_defaults_change {
	const char *cpus;
	const u32 *period_us;
	const u32 *threshold_us;
	const u32 *preempted_threshold_us;
	const u32 *ring_kb;
};

/* What was wrong with a value: one line, without control characters. */
struct latmon_refusal {
	char text[160];
};

void latmon_defaults_get(struct latmon_config *config, struct cpumask *cpus);

/* All or nothing, for a caller that may. Fills in @refusal if it returns -EINVAL. */
int latmon_defaults_set(const struct latmon_defaults_change *change,
			struct latmon_refusal *refusal);

#endif /* _LATMON_DEFAULTS_H */
