/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that is noted about one CPU so that a delay on it can be explained later. Every
 * online CPU has one while any monitor wants causes, since a wait can begin anywhere.
 */
#ifndef _LATMON_CPU_TRACE_H
#define _LATMON_CPU_TRACE_H

#include "core/walk.h"
#include "trace/cpu.h"
#include "trace/delay.h"
#include "trace/identity.h"
#include "trace/names.h"
#include "trace/stack.h"

/* About the task on the CPU. A switch clears it. */
struct latmon_resched {
	u64 need_resched_ns; /* since when an interrupt has seen need_resched, or 0 */
	u64 kernel_ns;	     /* the same, once a later interrupt has found it still in the kernel */
	u32 kernel_stack;

	/* Set when a real-time or deadline task that outranks it is queued. */
	u64 outranked_ns;
	const struct task_struct *waiter; /* only compared */
	u64 waiter_start_time;		  /* 0 if the real-time limit does not apply to it */
	int waiter_prio;
	bool delivered; /* the request has reached this CPU */

	/* The longest time since then that it has kept the CPU uninterrupted, if that counts. */
	u64 stay_length_ns;
	u64 stay_ns; /* since when stays have had the cause @stay_type */
	u8 stay_type;
};

struct latmon_cpu_trace {
	/*
	 * The task on the CPU, or NULL until one is seen. It is replaced before that task
	 * leaves, so like the run queue's own pointer it may be followed under RCU.
	 */
	struct task_struct *running;
	struct latmon_resched resched;
	struct latmon_interrupt *masked; /* an irqs_off entry that has no stack yet */
	u64 masked_switch_ns;
	u64 nmi_ns;    /* when the last long NMI ended */
	u64 irq_ns;    /* when this interrupt began, or 0 outside one */
	u32 raised_by; /* the name of the interrupt that last raised a softirq, or 0 for a task */
	u32 irq_stack; /* of the code that this interrupt came upon, once it is taken */

	struct latmon_history history;
	struct latmon_throttles throttles;
	struct latmon_names names;
	struct latmon_stacks stacks;
	struct latmon_log holders;
	struct latmon_holder_entry holder_entries[LATMON_HOLDER_ENTRIES];
	struct latmon_history_copy *copy; /* from the first flight recorder on */
	struct rcu_head rcu;
};

/* With preemption off or under rcu_read_lock(). May be NULL. */
static __always_inline struct latmon_cpu_trace *latmon_cpu_trace_of(const struct latmon_cpu *cpu)
{
	return rcu_dereference_check(cpu->trace, rcu_read_lock_sched_held());
}

/* Under the run-queue lock of @task. */
static inline struct latmon_cpu_trace *latmon_task_trace(const struct task_struct *task)
{
	return latmon_cpu_trace_of(per_cpu_ptr(&latmon_cpus, task_cpu(task)));
}

/* Under the CPU hotplug lock, as are the three below. */
extern bool latmon_cpu_traces_wanted;

int latmon_cpu_trace_open(unsigned int cpu, latmon_throttle_fn *report);
int latmon_cpu_trace_add_copy(unsigned int cpu);
void latmon_cpu_trace_close(unsigned int cpu);

u32 latmon_cpu_trace_irq_stack(struct latmon_cpu_trace *trace, struct pt_regs *regs);
bool latmon_holder_read(u32 link, u64 before_ns, struct latmon_holder_entry *entry);
void latmon_cpu_trace_walk(const struct latmon_cpu_trace *trace, struct latmon_walk *walk);

#endif /* _LATMON_CPU_TRACE_H */
