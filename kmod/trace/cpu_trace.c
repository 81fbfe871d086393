// SPDX-License-Identifier: GPL-2.0
#include <linux/vmalloc.h>

#include "trace/cpu_trace.h"

bool latmon_cpu_traces_wanted __read_mostly;

/* A CPU keeps its trace while it is offline. */
int latmon_cpu_trace_open(unsigned int cpu, latmon_throttle_fn *report)
{
	struct latmon_cpu *state = per_cpu_ptr(&latmon_cpus, cpu);
	struct latmon_cpu_trace *trace;

	if (rcu_access_pointer(state->trace))
		return 0;
	trace = vzalloc_node(sizeof(*trace), cpu_to_node(cpu));
	if (!trace)
		return -ENOMEM;
	latmon_throttles_init(&trace->throttles, report);
	latmon_history_init(&trace->history, latmon_now());
	trace->holders.entries = trace->holder_entries;
	trace->holders.capacity = LATMON_HOLDER_ENTRIES;
	trace->holders.entry_size = sizeof(struct latmon_holder_entry);
	rcu_assign_pointer(state->trace, trace);
	return 0;
}

/* Lets latmon_history_keep() work on @cpu, if that has a trace. */
int latmon_cpu_trace_add_copy(unsigned int cpu)
{
	struct latmon_cpu_trace *trace =
		rcu_dereference_protected(per_cpu(latmon_cpus, cpu).trace, true);

	if (!trace || trace->copy)
		return 0;
	trace->copy = vmalloc_node(sizeof(*trace->copy), cpu_to_node(cpu));
	if (!trace->copy)
		return -ENOMEM;
	latmon_history_set_copy(&trace->history, trace->copy);
	return 0;
}

static void free_trace(struct rcu_head *rcu)
{
	struct latmon_cpu_trace *trace = container_of(rcu, struct latmon_cpu_trace, rcu);

	latmon_throttles_destroy(&trace->throttles);
	vfree(trace->copy);
	vfree(trace);
}

/* Only once no monitor wants causes: from here on, trace->running goes stale. */
void latmon_cpu_trace_close(unsigned int cpu)
{
	struct latmon_cpu_trace *trace =
		rcu_replace_pointer(per_cpu(latmon_cpus, cpu).trace, NULL, true);

	if (trace)
		call_rcu(&trace->rcu, free_trace);
}

/* From a hard interrupt: the id of the stack at @regs, which is unwound once for all who ask. */
u32 latmon_cpu_trace_irq_stack(struct latmon_cpu_trace *trace, struct pt_regs *regs)
{
	const u32 id =
		trace->irq_stack ?:
			latmon_stacks_keep(&trace->stacks, regs, trace->history.runs->count, false);

	/* An interrupt that has no tracepoints would not forget it again. */
	if (trace->irq_ns)
		trace->irq_stack = id;
	return id;
}

/*
 * Copies the entry that @link led to at @before_ns, unless it is gone. The caller keeps the traces
 * open, or has preemption off. A much later entry is one that only has the same low bits.
 */
bool latmon_holder_read(u32 link, u64 before_ns, struct latmon_holder_entry *entry)
{
	const struct latmon_cpu_trace *trace;
	u64 count, age;

	if (link == LATMON_NO_LINK || link == LATMON_LINK_LOST)
		return false;
	trace = rcu_dereference_raw(per_cpu(latmon_cpus, latmon_link_cpu(link)).trace);
	count = trace ? latmon_log_count(&trace->holders) : 0;
	age = (count - link) % BIT(LATMON_LINK_BITS);
	return age && age <= count &&
	       latmon_log_read(&trace->holders, count - age, entry, sizeof(*entry)) &&
	       entry->delay.end_ns <= before_ns + NSEC_PER_MSEC;
}

/* Begins a walk back through any CPU's trace, which may be NULL. */
void latmon_cpu_trace_walk(const struct latmon_cpu_trace *trace, struct latmon_walk *walk)
{
	struct latmon_run *open_run = &walk->open_run;
	struct task_struct *running;

	*open_run = (struct latmon_run){ .end_ns = LATMON_STILL_OPEN, .task.tid = LATMON_NONE };
	rcu_read_lock();
	running = trace ? READ_ONCE(trace->running) : NULL;
	if (running) {
		latmon_identity_capture(&open_run->task, running);
		/* Pairs with the release in check_need_resched(). */
		open_run->kernel_ns = smp_load_acquire(&trace->resched.kernel_ns);
		open_run->kernel_stack = READ_ONCE(trace->resched.kernel_stack);
		open_run->kernel_type = LATMON_CAUSE_KERNEL;
	}
	rcu_read_unlock();
	/* Pairs with the barrier in latmon_sched_end_run(). */
	smp_rmb();
	latmon_walk_begin(walk, trace ? &trace->history : NULL);
}
