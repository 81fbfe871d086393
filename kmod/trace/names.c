// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>

#include "core/keywords.h"
#include "trace/names.h"

#define DEVICE_PROBES 4

static_assert(LATMON_FIXED_NAMES <= LATMON_DEVICE_NAMES);

/* Vectors are named after their tracepoints, and softirqs as in /proc/softirqs. */
static const char *const fixed_names[LATMON_FIXED_NAMES] = {
	[LATMON_NAME_QUOTA] = LATMON_LIMIT_QUOTA,
	[LATMON_NAME_QUOTA_OR_PARENT] = LATMON_LIMIT_QUOTA_OR_PARENT,
	[LATMON_NAME_RT_LIMIT] = LATMON_LIMIT_RT,
	[LATMON_NAME_DEADLINE] = LATMON_LIMIT_DEADLINE,
	[LATMON_NAME_MEMORY_HIGH] = LATMON_MEMORY_HIGH,
	[LATMON_NAME_MEMORY_MAX] = LATMON_MEMORY_MAX,
	[LATMON_NAME_RECLAIM] = LATMON_MEMORY_RECLAIM,
	[LATMON_NAME_COMPACTION] = LATMON_MEMORY_COMPACTION,
	[LATMON_NAME_REFAULT] = LATMON_MEMORY_REFAULT,
	[LATMON_NAME_LOCAL_TIMER] = "local_timer",
	[LATMON_NAME_RESCHEDULE] = "reschedule",
	[LATMON_NAME_CALL_FUNCTION] = "call_function",
	[LATMON_NAME_CALL_FUNCTION_SINGLE] = "call_function_single",
	[LATMON_NAME_IRQ_WORK] = "irq_work",
	[LATMON_NAME_PLATFORM_IPI] = "x86_platform_ipi",
	[LATMON_NAME_THERMAL] = "thermal_apic",
	[LATMON_NAME_MCE_THRESHOLD] = "threshold_apic",
	[LATMON_NAME_MCE_DEFERRED] = "deferred_error_apic",
	[LATMON_NAME_TLB_SHOOTDOWN] = "tlb_shootdown",
	[LATMON_NAME_NMI] = "nmi",
	[LATMON_NAME_SOFTIRQ + HI_SOFTIRQ] = "HI",
	[LATMON_NAME_SOFTIRQ + TIMER_SOFTIRQ] = "TIMER",
	[LATMON_NAME_SOFTIRQ + NET_TX_SOFTIRQ] = "NET_TX",
	[LATMON_NAME_SOFTIRQ + NET_RX_SOFTIRQ] = "NET_RX",
	[LATMON_NAME_SOFTIRQ + BLOCK_SOFTIRQ] = "BLOCK",
	[LATMON_NAME_SOFTIRQ + IRQ_POLL_SOFTIRQ] = "IRQ_POLL",
	[LATMON_NAME_SOFTIRQ + TASKLET_SOFTIRQ] = "TASKLET",
	[LATMON_NAME_SOFTIRQ + SCHED_SOFTIRQ] = "SCHED",
	[LATMON_NAME_SOFTIRQ + HRTIMER_SOFTIRQ] = "HRTIMER",
	[LATMON_NAME_SOFTIRQ + RCU_SOFTIRQ] = "RCU",
};

/* A device's id is its place in the table, plus a multiple that changes when that is reused. */
static u32 remember_device(struct latmon_names *names, struct latmon_device_name *device, int irq,
			   const struct irqaction *action)
{
	const u32 id = ++names->generation * LATMON_DEVICE_NAMES + (device - names->devices);

	WRITE_ONCE(device->id, id);
	/* Condemn the old name before overwriting it. Pairs with latmon_names_copy(). */
	smp_wmb();
	device->action = action;
	device->source = action->name;
	device->irq = irq;
	strscpy_pad(device->text, action->name ?: "", sizeof(device->text));
	return id;
}

/* From the interrupt itself, which keeps @action alive. */
u32 latmon_names_device(struct latmon_names *names, int irq, const struct irqaction *action)
{
	const unsigned int first = hash_ptr(action, ilog2(LATMON_DEVICE_NAMES));
	struct latmon_device_name *oldest = &names->devices[first];
	unsigned int i;

	for (i = 0; i < DEVICE_PROBES; i++) {
		struct latmon_device_name *each =
			&names->devices[(first + i) % LATMON_DEVICE_NAMES];

		if (each->action == action && each->source == action->name && each->irq == irq)
			return each->id;
		if (each->id < oldest->id)
			oldest = each;
	}
	return remember_device(names, oldest, irq, action);
}

/* Gives an empty name for an id that has been reused, and for a device's if @names is NULL. */
void latmon_names_copy(const struct latmon_names *names, u32 id, char *text, size_t size)
{
	const struct latmon_device_name *device;

	if (id < LATMON_FIXED_NAMES || !names) {
		strscpy_pad(text, (id < LATMON_FIXED_NAMES ? fixed_names[id] : NULL) ?: "", size);
		return;
	}
	device = &names->devices[id % LATMON_DEVICE_NAMES];
	strscpy_pad(text, device->text, size);
	/* Pairs with the barrier in remember_device(). */
	smp_rmb();
	if (READ_ONCE(device->id) != id)
		memset(text, 0, size);
}
