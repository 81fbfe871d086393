// SPDX-License-Identifier: GPL-2.0
/*
 * A task with need_resched set cannot return to user mode without scheduling, so for as long as
 * the flag stands it is in the kernel. No tracepoint shows the flag, nor that the scheduler ran
 * and picked the same task again. Two things do:
 *
 * - An interrupt that finds the flag still set from an earlier one. This gives a stack.
 * - The wakeup of a real-time or deadline task that outranks it. Only the real-time limit can
 *   then make the scheduler pick it again, so this needs no interrupt.
 */
#include <linux/irq.h>
#include <linux/ptrace.h>
#include <asm/syscall.h>

#include "compat.h"
#include "trace/resched.h"

/* An idle CPU that is awake needs far less than this to switch. */
#define IDLE_STALL_NS NSEC_PER_MSEC

/*
 * Only a hypervisor, firmware or an NMI can hold up an interrupt in user mode. An IPI of x86 saves no
 * @regs, and then user mode looks the same as a page fault.
 */
enum latmon_cause_type latmon_late_irq_cause(struct pt_regs *regs, enum latmon_cause_type in_kernel)
{
	if (regs)
		return user_mode(regs) ? LATMON_CAUSE_STOLEN : in_kernel;
	if (!current->mm || current->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER) ||
	    syscall_get_nr(current, task_pt_regs(current)) >= 0)
		return in_kernel;
	return LATMON_CAUSE_UNKNOWN;
}

/* How long the task has run up to @now, outranked and uninterrupted, or 0 if that is no stall. */
static u64 stay_length(const struct latmon_cpu_trace *trace, u64 outranked_ns, u64 now)
{
	const u64 from_ns = max(outranked_ns, READ_ONCE(trace->history.unmasked_ns));

	if (READ_ONCE(trace->history.softirq_name) || now < from_ns + LATMON_MIN_STAY_NS)
		return 0;
	return now - from_ns;
}

/* A run has room for one cause, so of stays that differ in it the longest counts. */
static void note_stay(struct latmon_resched *resched, enum latmon_cause_type type, u64 length_ns,
		      u64 now)
{
	if (length_ns <= resched->stay_length_ns)
		return;
	if (resched->stay_length_ns && resched->stay_type != type)
		resched->stay_ns = now - length_ns;
	resched->stay_length_ns = length_ns;
	resched->stay_type = type;
}

void latmon_resched_queued(struct latmon_cpu_trace *trace, struct task_struct *task, u64 waking_ns,
			   bool local)
{
	struct latmon_resched *resched = &trace->resched;
	struct task_struct *running = READ_ONCE(trace->running);

	/* For a new task the flag is set only later, which another CPU must not see as a limit. */
	if (!running || running->prio <= task->prio || resched->outranked_ns ||
	    (!local && !test_tsk_need_resched(running)))
		return;
	resched->waiter = task;
	resched->waiter_start_time = latmon_is_rt_class(task) ? task->start_time : 0;
	resched->waiter_prio = task->prio;
	resched->delivered = local;
	resched->stay_length_ns = 0;
	/* What came between the waking and now may have been on the waker's side. */
	resched->stay_ns = running->pid ? latmon_now() : waking_ns;
	/* So may the wait for an interrupt, to which another CPU has left the rest of a waking. */
	if (local && running->pid && trace->irq_ns &&
	    stay_length(trace, waking_ns, trace->irq_ns)) {
		resched->stay_ns = waking_ns;
		note_stay(resched, LATMON_CAUSE_UNKNOWN, trace->irq_ns - waking_ns, trace->irq_ns);
	}
	/* The rest and the flag come first. Pairs with the acquire in check_outranked(). */
	smp_store_release(&resched->outranked_ns, resched->stay_ns);
}

/* The scheduler has passed over the waiter, for an ordinary task or for idle. */
static void note_rt_limit(struct latmon_cpu_trace *trace, u64 start_ns)
{
	if (trace->resched.waiter_start_time)
		latmon_throttle_rt_limit(&trace->throttles, trace->resched.waiter_start_time,
					 start_ns);
}

static void check_outranked(struct latmon_cpu_trace *trace, u64 now)
{
	struct latmon_resched *resched = &trace->resched;
	/* Pairs with the release in latmon_resched_queued(). */
	const u64 outranked_ns = smp_load_acquire(&resched->outranked_ns);
	struct pt_regs *regs = get_irq_regs();
	u64 length_ns;

	if (!outranked_ns)
		return;
	/* Either way the scheduler has run. In the second, the flag is from the limit's end. */
	if (!test_tsk_need_resched(current) || (resched->delivered && regs && user_mode(regs))) {
		if (current->prio >= MAX_RT_PRIO)
			note_rt_limit(trace, outranked_ns);
		WRITE_ONCE(resched->outranked_ns, 0);
		return;
	}
	length_ns = stay_length(trace, outranked_ns, now);
	if (current->pid && length_ns)
		note_stay(resched, latmon_late_irq_cause(regs, LATMON_CAUSE_KERNEL), length_ns,
			  now);
	else if (resched->delivered && length_ns >= IDLE_STALL_NS)
		note_stay(resched, LATMON_CAUSE_UNKNOWN, length_ns, now);
	resched->delivered = true;
}

/* If the scheduler has picked the task again, the flag is clear or this is a new request. */
static void check_need_resched(struct latmon_cpu_trace *trace, bool may_request, u64 now)
{
	struct latmon_resched *resched = &trace->resched;
	struct pt_regs *regs = get_irq_regs();

	if (!latmon_needs_resched(current) || may_request || (regs && user_mode(regs))) {
		resched->need_resched_ns = 0;
		WRITE_ONCE(resched->kernel_ns, 0);
		return;
	}
	if (resched->kernel_ns || !regs || trace->history.softirq_name ||
	    now < resched->need_resched_ns + LATMON_MIN_STAY_NS)
		return;
	WRITE_ONCE(resched->kernel_stack, latmon_cpu_trace_irq_stack(trace, regs));
	/* The stack comes first. Pairs with the acquire in latmon_cpu_trace_walk(). */
	smp_store_release(&resched->kernel_ns, resched->need_resched_ns);
}

void latmon_resched_irq_enter(struct latmon_cpu_trace *trace, bool may_request, u64 now)
{
	check_outranked(trace, now);
	if (trace->resched.need_resched_ns && current->pid)
		check_need_resched(trace, may_request, now);
}

/* Without @local it may still be in user mode, unless the request has been delivered. */
void latmon_resched_fill_run(struct latmon_cpu_trace *trace, struct latmon_run *run, bool local)
{
	/* A copy, since its CPU can take an interrupt meanwhile. */
	struct latmon_resched resched = data_race(trace->resched);
	u64 length_ns;

	run->kernel_ns = resched.kernel_ns;
	run->kernel_stack = resched.kernel_ns ? resched.kernel_stack : 0;
	run->kernel_type = LATMON_CAUSE_KERNEL;
	if (!resched.outranked_ns)
		return;
	length_ns = stay_length(trace, resched.outranked_ns, run->end_ns);
	if (run->task.tid)
		note_stay(&resched,
			  local || resched.delivered ? LATMON_CAUSE_KERNEL : LATMON_CAUSE_UNKNOWN,
			  length_ns, run->end_ns);
	else if (resched.delivered && length_ns >= IDLE_STALL_NS)
		note_stay(&resched, LATMON_CAUSE_UNKNOWN, length_ns, run->end_ns);
	if (resched.stay_length_ns &&
	    (!run->kernel_ns || resched.stay_type == LATMON_CAUSE_KERNEL)) {
		run->kernel_ns = min(run->kernel_ns ?: resched.stay_ns, resched.stay_ns);
		run->kernel_type = resched.stay_type;
	}
}

void latmon_resched_end_run(struct latmon_cpu_trace *trace, struct latmon_run *run,
			    const struct task_struct *next)
{
	struct latmon_resched *resched = &trace->resched;

	if (resched->outranked_ns && next->prio >= MAX_RT_PRIO) {
		note_rt_limit(trace, resched->kernel_ns ? run->end_ns : resched->outranked_ns);
		resched->outranked_ns = 0;
	}
	/* Most runs that are outranked end at once. */
	if (resched->kernel_ns ||
	    (resched->outranked_ns && run->end_ns >= resched->outranked_ns + LATMON_MIN_STAY_NS))
		latmon_resched_fill_run(trace, run, true);
	resched->need_resched_ns = 0;
	WRITE_ONCE(resched->kernel_ns, 0);
	WRITE_ONCE(resched->outranked_ns, 0);
}
