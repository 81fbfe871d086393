/* SPDX-License-Identifier: GPL-2.0 */
/* Names of interrupts and the like, as small ids that stay good after their driver is gone. */
#ifndef _LATMON_NAMES_H
#define _LATMON_NAMES_H

#include <linux/interrupt.h>

#include <latmon/uapi.h>

enum latmon_name {
	LATMON_NAME_NONE,
	LATMON_NAME_QUOTA,
	LATMON_NAME_QUOTA_OR_PARENT,
	LATMON_NAME_RT_LIMIT,
	LATMON_NAME_DEADLINE,
	LATMON_NAME_MEMORY_HIGH,
	LATMON_NAME_MEMORY_MAX,
	LATMON_NAME_RECLAIM,
	LATMON_NAME_COMPACTION,
	LATMON_NAME_REFAULT,
	LATMON_NAME_LOCAL_TIMER,
	LATMON_NAME_RESCHEDULE,
	LATMON_NAME_CALL_FUNCTION,
	LATMON_NAME_CALL_FUNCTION_SINGLE,
	LATMON_NAME_IRQ_WORK,
	LATMON_NAME_PLATFORM_IPI,
	LATMON_NAME_THERMAL,
	LATMON_NAME_MCE_THRESHOLD,
	LATMON_NAME_MCE_DEFERRED,
	LATMON_NAME_TLB_SHOOTDOWN,
	LATMON_NAME_NMI,
	LATMON_NAME_SOFTIRQ, /* plus its vector */
	LATMON_FIXED_NAMES = LATMON_NAME_SOFTIRQ + NR_SOFTIRQS,
};

#define LATMON_DEVICE_NAMES 64

/* The devices that have interrupted one CPU. It writes them, and any CPU may read. */
struct latmon_names {
	u32 generation;
	struct latmon_device_name {
		const struct irqaction *action; /* these three are only compared */
		const char *source;
		int irq;
		u32 id;
		char text[LATMON_NAME_LEN];
	} devices[LATMON_DEVICE_NAMES];
};

u32 latmon_names_device(struct latmon_names *names, int irq, const struct irqaction *action);
void latmon_names_copy(const struct latmon_names *names, u32 id, char *text, size_t size);

#endif /* _LATMON_NAMES_H */
