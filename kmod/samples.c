// SPDX-License-Identifier: GPL-2.0
#include <linux/irq.h>

#include "compat.h"
#include "filter.h"
#include "identity.h"
#include "monitor.h"
#include "samples.h"
#include "tracker.h"
#include "user_stack.h"

static_assert(2 * (sizeof(struct latmon_sample) + 2 * LATMON_MAX_SAMPLE_DEPTH * sizeof(u64) +
		   sizeof(struct latmon_lost)) <=
	      LATMON_MIN_RING_SIZE);

/* From a hard interrupt: records @sample with the current task and, if wanted, its stacks. */
static void record_current(struct latmon_watch *watch, enum latmon_record_type type,
			   struct latmon_sample *sample, bool with_stacks)
{
	const struct latmon_monitor *monitor = watch->monitor;
	struct latmon_samples *samples = &watch->samples;
	/* Unless they are unwound, which a ring that is full just now is spared. */
	bool kernel_cut = with_stacks && READ_ONCE(monitor->stacks), user_cut = with_stacks;
	unsigned int kernel = 0, user = 0;
	struct latmon_sample *record;
	u32 offset;

	if (with_stacks && latmon_ring_has_room(&watch->ring, sizeof(*record))) {
		if (kernel_cut)
			kernel = latmon_stack_unwind(samples->kernel, LATMON_MAX_SAMPLE_DEPTH,
						     get_irq_regs(), &kernel_cut);
		user = latmon_user_stack_unwind(samples->user, LATMON_MAX_SAMPLE_DEPTH, &user_cut);
	}
	record = latmon_watch_reserve(watch, READ_ONCE(watch->bank), type,
				      sizeof(*record) + (kernel + user) * sizeof(u64),
				      sample->time_ns);
	if (!record)
		return;
	sample->header = record->header;
	*record = *sample;
	record->period_ns = READ_ONCE(watch->sampler.period_ns);
	record->flags |= (kernel_cut ? LATMON_SAMPLE_KERNEL_CUT : 0) |
			 (user_cut ? LATMON_SAMPLE_USER_CUT : 0);
	latmon_identity_capture(&record->task, current);
	latmon_identity_export(&record->task, monitor->pid_ns, sample->time_ns);
	offset =
		latmon_stack_put(record, sizeof(*record), &record->kernel, samples->kernel, kernel);
	latmon_stack_put(record, offset, &record->user, samples->user, user);
	latmon_watch_commit(watch);
}

static struct latmon_absence *absence_of(const struct latmon_watch *watch,
					 const struct latmon_slot *slot)
{
	return &watch->monitor->absences[slot - latmon_tasks.slots];
}

void latmon_samples_tick(struct latmon_watch *watch, u64 late_ns, u64 missed, u64 now)
{
	const struct latmon_slot *slot = latmon_tracker_current_slot();
	const bool watched = !watch->filter || latmon_filter_passes(watch->filter, current, slot);
	struct latmon_sample sample = {
		.time_ns = now,
		.late_ns = late_ns,
		.missed = missed,
		.flags = watched ? LATMON_SAMPLE_WATCHED : 0,
	};

	if (slot && absence_of(watch, slot)->owner == current->start_time) {
		sample.off_cpu_ns = absence_of(watch, slot)->ns;
		absence_of(watch, slot)->ns = 0;
	}
	if (watched || missed)
		record_current(watch, LATMON_RECORD_SAMPLE, &sample, current->pid || missed);
}

/*
 * How long a task will sleep is not known when it blocks, and unwinding at every switch
 * would cost too much. But its stacks are still the same when it comes back, and this
 * interrupts it as soon as it lets go of the run queue.
 */
static void take_block(struct irq_work *irq_work)
{
	struct latmon_watch *watch = container_of(irq_work, struct latmon_watch, samples.irq_work);
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_sample sample = {
		.time_ns = latmon_now(),
		.off_cpu_ns = watch->samples.slept_ns,
		.flags = LATMON_SAMPLE_WATCHED,
	};

	if (watch->samples.sleeper != current)
		return;
	watch->samples.sleeper = NULL;
	latmon_gate_enter(cpu);
	record_current(watch, LATMON_RECORD_BLOCK, &sample, true);
	latmon_gate_exit(cpu);
}

void latmon_samples_switch(struct latmon_watch *watch, struct task_struct *next,
			   const struct latmon_slot *slot, u64 now)
{
	const u64 period_ns = READ_ONCE(watch->sampler.period_ns);
	const u64 off_cpu_ns = latmon_watch_off_cpu(watch, slot, now);

	watch->samples.sleeper = NULL;
	if (!slot || slot->preempted || !period_ns || off_cpu_ns <= period_ns)
		return;
	absence_of(watch, slot)->owner = next->start_time;
	absence_of(watch, slot)->ns = off_cpu_ns;
	if (!latmon_filter_passes(watch->filter, next, slot))
		return;
	watch->samples.sleeper = next;
	watch->samples.slept_ns = off_cpu_ns;
	irq_work_queue(&watch->samples.irq_work);
}

void latmon_samples_init(struct latmon_samples *samples)
{
	samples->irq_work = IRQ_WORK_INIT_HARD(take_block);
}
