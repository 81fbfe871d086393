// SPDX-License-Identifier: GPL-2.0
/*
 * Distribution kernels do not trace the masking of interrupts or preemption. Both are
 * inferred here from what each interrupt finds, so both are lower bounds.
 */
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/ptrace.h>
#include <trace/events/irq.h>
#ifdef CONFIG_X86_LOCAL_APIC
#include <trace/events/nmi.h>
#include <asm/trace/irq_vectors.h>
#endif

#include "compat.h"
#include "trace/interrupted.h"
#include "trace/interrupts.h"
#include "trace/resched.h"
#include "trace/stall.h"
#include "trace/timers.h"

/* On arm64 a pseudo-NMI has the same tracepoints, and could land in the middle of a probe. */
static __always_inline struct latmon_cpu_trace *this_trace(void)
{
	return in_nmi() ? NULL : latmon_cpu_trace_of(this_cpu_ptr(&latmon_cpus));
}

/*
 * An overdue timer on a busy CPU means that interrupts were masked, or that the CPU was taken
 * away. The first one to get through may be an IPI, which saves no registers. The timer's follows
 * at the same place.
 */
static noinline void note_masking(struct latmon_cpu_trace *trace, struct pt_regs *regs, u64 now)
{
	struct latmon_history *history = &trace->history;
	const u64 due_ns = latmon_timers_next_due(now);

	if (unlikely(due_ns + LATMON_MIN_STAY_NS <= now)) {
		const enum latmon_cause_type type =
			READ_ONCE(trace->nmi_ns) > due_ns ?
				LATMON_CAUSE_UNKNOWN :
				latmon_late_irq_cause(regs, LATMON_CAUSE_IRQS_OFF);
		struct latmon_interrupt *masked = latmon_history_masked(
			history, type, current->pid, due_ns, now, LATMON_MIN_STAY_NS);

		if (masked && masked->type == LATMON_CAUSE_IRQS_OFF) {
			trace->masked = masked;
			trace->masked_switch_ns = latmon_history_last_switch(history);
		}
	}
	if (!trace->masked || !regs)
		return;
	if (trace->masked_switch_ns == latmon_history_last_switch(history))
		WRITE_ONCE(trace->masked->detail, latmon_cpu_trace_irq_stack(trace, regs));
	trace->masked = NULL;
}

static bool is_ipi_vector(u32 name)
{
	return name >= LATMON_NAME_RESCHEDULE && name <= LATMON_NAME_IRQ_WORK;
}

static __always_inline void enter_irq(struct latmon_cpu_trace *trace, u32 name, bool may_request)
{
	const u64 now = latmon_now();

	if (latmon_interruptions_wanted() || latmon_in_interruption())
		latmon_interrupted_enter(LATMON_CAUSE_IRQ, name,
					 trace->history.irq_depth || trace->history.softirq_name,
					 may_request || is_ipi_vector(name), now);
	if (!trace->history.irq_depth) {
		trace->irq_ns = now;
		/* A hog may not have switched since the trace began. */
		if (unlikely(!trace->running))
			WRITE_ONCE(trace->running, current);
		if (current->pid) {
			const struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);

			if (unlikely(trace->masked ||
				     latmon_timers_may_be_due_by(now - LATMON_MIN_STAY_NS)))
				note_masking(trace, get_irq_regs(), now);
			if (unlikely(cpu->task != current ||
				     READ_ONCE(cpu->slot->policy) != current->policy))
				latmon_holder_interrupt(now);
		}
		if (trace->resched.need_resched_ns | READ_ONCE(trace->resched.outranked_ns))
			latmon_resched_irq_enter(trace, may_request, now);
	}
	latmon_history_irq_enter(&trace->history, name, now);
}

static __always_inline void exit_interruption(u32 type, u64 now)
{
	if (latmon_in_interruption() && latmon_interrupted_exit(type, now) &&
	    latmon_timers_next_due(now) == now)
		latmon_interrupted_flush();
}

static __always_inline void exit_irq(void)
{
	struct latmon_cpu_trace *trace = this_trace();
	u64 now;

	if (!trace)
		return;
	now = latmon_now();
	if (latmon_needs_resched(current))
		latmon_resched_irq_exit(&trace->resched, now);
	latmon_throttle_interrupt(&trace->throttles, now);
	latmon_history_irq_exit(&trace->history, now);
	if (!trace->history.irq_depth) {
		trace->irq_ns = 0;
		trace->irq_stack = 0;
	}
	exit_interruption(LATMON_CAUSE_IRQ, now);
}

/* With interrupts off. */
static void probe_softirq_raise(void *data, unsigned int vector)
{
	struct latmon_cpu_trace *trace = this_trace();

	if (trace)
		trace->raised_by =
			in_hardirq() ? latmon_history_interrupt_name(&trace->history) : 0;
}

/* arm64 gives all its IPIs one name, so any may be the one for need_resched. */
static bool is_ipi(const struct irqaction *action)
{
	return !IS_ENABLED(CONFIG_X86) && action->name && !strcmp(action->name, "IPI");
}

static void probe_handler_entry(void *data, int irq, struct irqaction *action)
{
	struct latmon_cpu_trace *trace = this_trace();

	if (trace)
		enter_irq(trace, latmon_names_device(&trace->names, irq, action), is_ipi(action));
}

static void probe_handler_exit(void *data, int irq, struct irqaction *action, int ret)
{
	exit_irq();
}

#ifdef CONFIG_X86_LOCAL_APIC
/* The timer and IPIs of x86 have no irqaction. Each probe's data is the vector's name. */
static void probe_vector_entry(void *data, int vector)
{
	struct latmon_cpu_trace *trace = this_trace();

	if (trace)
		enter_irq(trace, (uintptr_t)data, (uintptr_t)data == LATMON_NAME_RESCHEDULE);
}

static void probe_vector_exit(void *data, int vector)
{
	exit_irq();
}

/* An NMI holds up a timer as a hypervisor or masking does, and neither must get the blame. */
static void probe_nmi(void *data, void *handler, s64 length_ns, int handled)
{
	struct latmon_cpu_trace *trace = latmon_cpu_trace_of(this_cpu_ptr(&latmon_cpus));

	if (trace && length_ns >= LATMON_MIN_STAY_NS / 2)
		WRITE_ONCE(trace->nmi_ns, latmon_now());
	if (latmon_interruptions_wanted() && length_ns >= 0)
		latmon_interrupted_nmi(length_ns);
}

/* All vectors share one event class, so one prototype stands for those that may be absent. */
#define VECTOR_PROBE(vector, fn, name)                                              \
	{                                                                           \
		.event = vector,                                                    \
		.function = LATMON_CHECKED(local_timer_entry, LATMON_IF_TAKES(fn)), \
		.data = (void *)(name), .optional = true                            \
	}
#define VECTOR_PROBES(vector, name)                            \
	VECTOR_PROBE(vector "_exit", probe_vector_exit, name), \
		VECTOR_PROBE(vector "_entry", probe_vector_entry, name)
#endif

/* On PREEMPT_RT a softirq is preemptible work that a thread does, and that thread is the cause. */
#ifndef CONFIG_PREEMPT_RT
/* Both are called with interrupts on, and never in an NMI. */
static void probe_softirq_entry(void *data, unsigned int vector)
{
	struct latmon_cpu_trace *trace = latmon_cpu_trace_of(this_cpu_ptr(&latmon_cpus));
	const u32 name = LATMON_NAME_SOFTIRQ + vector;
	u64 now;

	if (!trace)
		return;
	local_irq_disable();
	now = latmon_now();
	if (latmon_interruptions_wanted())
		latmon_interrupted_enter(LATMON_CAUSE_SOFTIRQ, name, false, false, now);
	latmon_history_softirq_enter(&trace->history, name, now);
	local_irq_enable();
}

static void probe_softirq_exit(void *data, unsigned int vector)
{
	struct latmon_cpu_trace *trace = latmon_cpu_trace_of(this_cpu_ptr(&latmon_cpus));
	u64 now;

	if (!trace)
		return;
	local_irq_disable();
	now = latmon_now();
	latmon_history_softirq_exit(&trace->history, now);
	exit_interruption(LATMON_CAUSE_SOFTIRQ, now);
	local_irq_enable();
}
#endif

const struct latmon_probe latmon_interrupt_probes[] = {
	{ LATMON_PROBE(irq_handler_exit, probe_handler_exit) },
	{ LATMON_PROBE(irq_handler_entry, probe_handler_entry) },
	{ LATMON_PROBE(softirq_raise, probe_softirq_raise) },
#ifndef CONFIG_PREEMPT_RT
	{ LATMON_PROBE(softirq_exit, probe_softirq_exit) },
	{ LATMON_PROBE(softirq_entry, probe_softirq_entry) },
#endif
#ifdef CONFIG_X86_LOCAL_APIC
	{ LATMON_PROBE(nmi_handler, probe_nmi) },
	VECTOR_PROBES("local_timer", LATMON_NAME_LOCAL_TIMER),
	VECTOR_PROBES("reschedule", LATMON_NAME_RESCHEDULE),
	VECTOR_PROBES("call_function", LATMON_NAME_CALL_FUNCTION),
	VECTOR_PROBES("call_function_single", LATMON_NAME_CALL_FUNCTION_SINGLE),
	VECTOR_PROBES("irq_work", LATMON_NAME_IRQ_WORK),
	VECTOR_PROBES("x86_platform_ipi", LATMON_NAME_PLATFORM_IPI),
	VECTOR_PROBES("thermal_apic", LATMON_NAME_THERMAL),
	VECTOR_PROBES("threshold_apic", LATMON_NAME_MCE_THRESHOLD),
	VECTOR_PROBES("deferred_error_apic", LATMON_NAME_MCE_DEFERRED),
#endif
	{},
};
