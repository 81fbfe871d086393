/* SPDX-License-Identifier: GPL-2.0 */
/* The stream of stacks: one at each tick, and one where each long sleep was. */
#ifndef _LATMON_SAMPLES_H
#define _LATMON_SAMPLES_H

#include <linux/irq_work.h>

#include "stack.h"

struct latmon_slot;
struct latmon_watch;

/* A task's last sleep of over a period, until a sample tells of it. A monitor has one a slot. */
struct latmon_absence {
	u64 owner; /* the task's start time, since slots are reused */
	u64 ns;
};

/* One watch's part. */
struct latmon_samples {
	struct irq_work irq_work;
	const struct task_struct *sleeper; /* whose BLOCK that is to take; only compared */
	u64 slept_ns;
	u64 kernel[LATMON_MAX_SAMPLE_DEPTH + LATMON_INTERRUPT_DEPTH];
	u64 user[LATMON_MAX_SAMPLE_DEPTH];
};

void latmon_samples_init(struct latmon_samples *samples);

/* Inside the gate. */
void latmon_samples_switch(struct latmon_watch *watch, struct task_struct *next,
			   const struct latmon_slot *slot, u64 now);
void latmon_samples_tick(struct latmon_watch *watch, u64 late_ns, u64 missed, u64 now);

#endif /* _LATMON_SAMPLES_H */
