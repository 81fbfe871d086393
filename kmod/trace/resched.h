/* SPDX-License-Identifier: GPL-2.0 */
/* A task that keeps its CPU although need_resched is set, as interrupts and wakeups show it. */
#ifndef _LATMON_RESCHED_H
#define _LATMON_RESCHED_H

#include <linux/irq.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

#include "trace/cpu_trace.h"

/* Less than this is the ordinary cost of delivering an interrupt, or of leaving the kernel. */
#define LATMON_MIN_STAY_NS (20 * NSEC_PER_USEC)

/* In a hard interrupt that came late: @in_kernel, or what else held it up. */
enum latmon_cause_type latmon_late_irq_cause(struct pt_regs *regs,
					     enum latmon_cause_type in_kernel);

/* On @trace's CPU, for the outermost hard interrupt. @may_request: it can set need_resched. */
void latmon_resched_irq_enter(struct latmon_cpu_trace *trace, bool may_request, u64 now);

/* With need_resched set. */
static __always_inline void latmon_resched_irq_exit(struct latmon_resched *resched, u64 now)
{
	struct pt_regs *regs = get_irq_regs();

	if (!resched->need_resched_ns && !(regs && user_mode(regs)))
		resched->need_resched_ns = now;
}

/* Under the lock of @trace's run queue, or on its own CPU with interrupts off. */
void latmon_resched_queued(struct latmon_cpu_trace *trace, struct task_struct *task, u64 waking_ns,
			   bool local);

/* Under that lock. @run has its end and its task, which gives way to @next or else goes on. */
void latmon_resched_fill_run(struct latmon_cpu_trace *trace, struct latmon_run *run, bool local);
void latmon_resched_end_run(struct latmon_cpu_trace *trace, struct latmon_run *run,
			    const struct task_struct *next);

#endif /* _LATMON_RESCHED_H */
