/* SPDX-License-Identifier: GPL-2.0 */
/* The latency of system calls, split by whether and why the caller left the CPU. */
#ifndef _LATMON_SYSCALLS_H
#define _LATMON_SYSCALLS_H

#include <linux/rcupdate.h>
#include <linux/sched.h>

#include "core/wait.h"

/* Under latmon_control_lock, while waits are tracked, and not under the CPU hotplug lock. */
int latmon_syscalls_start(void);
void latmon_syscalls_stop(void);
size_t latmon_syscalls_memory(void);

extern struct latmon_calls __rcu *latmon_calls;

static __always_inline bool latmon_syscalls_are_followed(void)
{
	return rcu_access_pointer(latmon_calls);
}

/* From the scheduler's probes, whether or not calls are followed. The second is inside the gate. */
void latmon_syscalls_new_task(const struct latmon_slot *slot);
void latmon_syscalls_switch(const struct task_struct *prev_task,
			    const struct latmon_slot *prev_slot,
			    const struct latmon_slot *next_slot, u64 now);

bool latmon_syscalls_in_progress(const struct latmon_slot *slot, u64 since_ns);

#endif /* _LATMON_SYSCALLS_H */
