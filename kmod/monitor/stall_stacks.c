// SPDX-License-Identifier: GPL-2.0
/*
 * Only an outlier is worth a stack, and that is not known when a task blocks. But its stacks are
 * still the same when it comes back, and this interrupts it as soon as it lets go of the run queue.
 */
#include "monitor/records.h"
#include "trace/stall.h"

struct request {
	struct irq_work irq_work;
	const struct task_struct *task; /* these two are only compared */
	const void *owner;
	u64 end_ns;
	struct latmon_stall_stacks stacks;
};

static void take_stacks(struct irq_work *irq_work)
{
	struct request *request = container_of(irq_work, struct request, irq_work);
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_monitor_cpu *mcpu;
	u32 link = LATMON_NO_LINK;

	if (request->task != current)
		return;
	latmon_stack_of_current(&request->stacks);
	latmon_user_stack_copy(current, task_pt_regs(current), request->end_ns);
	if (request->owner)
		link = latmon_holder_confirm(request->owner, request->end_ns);
	latmon_read_lock(cpu);
	latmon_for_each_monitor_cpu(mcpu, cpu)
		latmon_pending_amend(mcpu, request->end_ns, &request->stacks, link);
	latmon_read_unlock(cpu);
}

static DEFINE_PER_CPU(struct request, requests);

void latmon_stall_stacks_request(const struct task_struct *task, const void *owner, u64 end_ns)
{
	struct request *request = this_cpu_ptr(&requests);

	if (unlikely(!request->irq_work.func))
		request->irq_work = IRQ_WORK_INIT_HARD(take_stacks);
	request->task = task;
	request->owner = owner;
	request->end_ns = end_ns;
	irq_work_queue(&request->irq_work);
}

void latmon_stall_stacks_sync(unsigned int cpu)
{
	irq_work_sync(&per_cpu(requests, cpu).irq_work);
}

/* Once no probe can run. */
void latmon_stall_stacks_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (per_cpu(requests, cpu).irq_work.func)
			latmon_stall_stacks_sync(cpu);
}
