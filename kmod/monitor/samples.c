// SPDX-License-Identifier: GPL-2.0
/* The stream of stacks: one at each tick, and one where each long sleep was. */
#include <linux/irq.h>

#include "compat.h"
#include "monitor/events.h"
#include "monitor/filter.h"
#include "monitor/stack_copies.h"
#include "trace/tasks.h"

static_assert(2 * (sizeof(struct latmon_sample) + 2 * LATMON_MAX_SAMPLE_DEPTH * sizeof(u64) +
		   sizeof(struct latmon_lost)) <=
	      LATMON_MIN_RING_SIZE);

/* A CPU's latest stacks. Monitors that want those of the same moment share them. */
struct stacks {
	const struct task_struct *task; /* only compared */
	u64 time_ns;
	unsigned int kernel_depth;
	unsigned int user_depth;
	bool kernel_cut;
	bool user_cut;
	u64 kernel[LATMON_MAX_SAMPLE_DEPTH + LATMON_INTERRUPT_DEPTH];
	u64 user[LATMON_MAX_SAMPLE_DEPTH];
};

static DEFINE_PER_CPU(struct stacks, latest_stacks);

static const struct stacks *take_stacks(u64 time_ns)
{
	struct stacks *stacks = this_cpu_ptr(&latest_stacks);

	if (stacks->task == current && stacks->time_ns == time_ns)
		return stacks;
	stacks->task = current;
	stacks->time_ns = time_ns;
	stacks->kernel_depth = latmon_stack_unwind(stacks->kernel, LATMON_MAX_SAMPLE_DEPTH,
						   get_irq_regs(), &stacks->kernel_cut);
	stacks->user_depth =
		latmon_user_stack_unwind(stacks->user, LATMON_MAX_SAMPLE_DEPTH, current,
					 task_pt_regs(current), &stacks->user_cut);
	return stacks;
}

/* From a hard interrupt: records @sample with the current task, and its stacks of @stacks_ns or none. */
static void record_current(struct latmon_monitor_cpu *mcpu, enum latmon_record_type type,
			   struct latmon_sample *sample, u64 stacks_ns)
{
	static const struct stacks none, spared = { .kernel_cut = true, .user_cut = true };
	const struct latmon_monitor *monitor = mcpu->monitor;
	const bool with_kernel = READ_ONCE(monitor->stacks);
	const struct stacks *stacks = &none;
	struct latmon_sample *record;
	unsigned int kernel_depth;
	u32 offset;

	if (stacks_ns)
		stacks = latmon_ring_has_room(&mcpu->ring, sizeof(*record)) ?
				 take_stacks(stacks_ns) :
				 &spared;
	kernel_depth = with_kernel ? stacks->kernel_depth : 0;
	record = latmon_output_reserve(mcpu, READ_ONCE(mcpu->counters), type,
				       sizeof(*record) +
					       (kernel_depth + stacks->user_depth) * sizeof(u64),
				       sample->time_ns);
	if (!record)
		return;
	sample->header = record->header;
	*record = *sample;
	record->period_ns = READ_ONCE(mcpu->sampler.period_ns);
	record->flags |= (with_kernel && stacks->kernel_cut ? LATMON_SAMPLE_KERNEL_CUT : 0) |
			 (stacks->user_cut ? LATMON_SAMPLE_USER_CUT : 0);
	latmon_identity_capture(&record->task, current);
	latmon_identity_export(&record->task, monitor->pid_ns, sample->time_ns);
	offset = latmon_stack_put(record, sizeof(*record), &record->kernel, stacks->kernel,
				  kernel_depth);
	latmon_stack_put(record, offset, &record->user, stacks->user, stacks->user_depth);
	if (stacks->user_depth)
		latmon_stack_copies_add(mcpu, current, task_pt_regs(current), sample->time_ns);
	latmon_output_commit(mcpu);
}

static struct latmon_long_sleep *long_sleep_of(const struct latmon_monitor_cpu *mcpu,
					       const struct latmon_slot *slot)
{
	return &mcpu->monitor->long_sleeps[slot - latmon_tasks.slots];
}

void latmon_samples_tick(struct latmon_monitor_cpu *mcpu, u64 late_ns, u64 missed, u64 now)
{
	const struct latmon_slot *slot = latmon_current_slot();
	const bool watched = !mcpu->filter || latmon_filter_passes(mcpu->filter, current, slot);
	struct latmon_sample sample = {
		.time_ns = now,
		.late_ns = late_ns,
		.missed = missed,
		.flags = (watched ? LATMON_SAMPLE_WATCHED : 0) |
			 (mcpu->sampler.stopped ? LATMON_SAMPLE_STOPPED : 0),
	};

	if (slot && long_sleep_of(mcpu, slot)->owner == current->start_time) {
		sample.off_cpu_ns = long_sleep_of(mcpu, slot)->ns;
		long_sleep_of(mcpu, slot)->ns = 0;
	}
	if (watched || missed)
		record_current(mcpu, LATMON_RECORD_SAMPLE, &sample,
			       current->pid || missed ? now : 0);
}

/*
 * How long a task will sleep is not known when it blocks, and unwinding at every switch
 * would cost too much. But its stacks are still the same when it comes back, and this
 * interrupts it as soon as it lets go of the run queue.
 */
static void take_block(struct irq_work *irq_work)
{
	struct latmon_monitor_cpu *mcpu =
		container_of(irq_work, struct latmon_monitor_cpu, samples.irq_work);
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_sample sample = {
		.time_ns = latmon_now(),
		.off_cpu_ns = mcpu->samples.slept_ns,
		.flags = LATMON_SAMPLE_WATCHED,
	};

	if (mcpu->samples.sleeper != current)
		return;
	mcpu->samples.sleeper = NULL;
	latmon_read_lock(cpu);
	record_current(mcpu, LATMON_RECORD_BLOCK, &sample, mcpu->samples.woke_ns);
	latmon_read_unlock(cpu);
}

void latmon_samples_switch(struct latmon_monitor_cpu *mcpu, struct task_struct *next,
			   const struct latmon_slot *slot, u64 now)
{
	const u64 period_ns = READ_ONCE(mcpu->sampler.period_ns);
	const u64 off_cpu_ns = latmon_off_cpu_ns(mcpu, slot, now);

	mcpu->samples.sleeper = NULL;
	if (!slot || slot->preempted || !period_ns || off_cpu_ns <= period_ns)
		return;
	long_sleep_of(mcpu, slot)->owner = next->start_time;
	long_sleep_of(mcpu, slot)->ns = off_cpu_ns;
	/* The reader's own rests would be most of the copies, and each record would end the next. */
	if (!latmon_filter_passes(mcpu->filter, next, slot) ||
	    (mcpu->stack_copies && task_tgid(next) == mcpu->monitor->owner.pid))
		return;
	mcpu->samples.sleeper = next;
	mcpu->samples.slept_ns = off_cpu_ns;
	mcpu->samples.woke_ns = now;
	irq_work_queue(&mcpu->samples.irq_work);
}

void latmon_samples_init(struct latmon_samples *samples)
{
	samples->irq_work = IRQ_WORK_INIT_HARD(take_block);
}
