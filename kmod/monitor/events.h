/* SPDX-License-Identifier: GPL-2.0 */
/* What a monitor does with each kind of event. Each part uses only those above it. */
#ifndef _LATMON_EVENTS_H
#define _LATMON_EVENTS_H

#include "core/hist.h"
#include "monitor/records.h"
#include "trace/identity.h"

static __always_inline void latmon_counters_add(struct latmon_counters *counters,
						enum latmon_series series,
						struct latmon_value value)
{
	latmon_hist_add(LATMON_HIST(&counters->stats, series), value.bucket, value.ns);
}

static __always_inline u64 latmon_threshold(const struct latmon_monitor_cpu *mcpu,
					    enum latmon_kind kind, const struct task_struct *task)
{
	if (kind == LATMON_KIND_STALL)
		return READ_ONCE(mcpu->stall_threshold_ns[task->prio < MAX_RT_PRIO]);
	if (kind == LATMON_KIND_PREEMPTED && task->prio < MAX_RT_PRIO)
		return READ_ONCE(mcpu->rt_preempted_threshold_ns);
	return READ_ONCE(mcpu->threshold_ns[kind]);
}

/* At a switch-in: how long the task was off the CPU, or 0 if @mcpu did not see it leave. */
static inline u64 latmon_off_cpu_ns(const struct latmon_monitor_cpu *mcpu,
				    const struct latmon_slot *slot, u64 now)
{
	return slot && slot->out_ns >= mcpu->since_ns ? latmon_elapsed(slot->out_ns, now) : 0;
}

/* culprits.c */

/* On @mcpu->cpu, under latmon_read_lock(). @weight_ns is from @mcpu->wait_sampler. */
void latmon_culprits_sample(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
			    const struct latmon_delay *delay, const struct latmon_task *task,
			    enum latmon_kind kind, u64 weight_ns, u64 now);
void latmon_culprits_sample_task(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
				 const struct latmon_slot *slot, struct task_struct *task,
				 u64 weight_ns, u64 start_ns, u64 now);

/* For a delay of @ns that gets no record of its own. */
static __always_inline void latmon_culprits_offer(struct latmon_monitor_cpu *mcpu,
						  struct latmon_counters *counters,
						  const struct latmon_slot *slot,
						  struct task_struct *task, u64 ns, u64 start_ns,
						  u64 now)
{
	const u64 weight_ns = latmon_wait_sampler_add(&mcpu->wait_sampler, ns, now);

	if (unlikely(weight_ns))
		latmon_culprits_sample_task(mcpu, counters, slot, task, weight_ns, start_ns, now);
}

/* For all the monitors of this CPU, with interrupts off and outside latmon_read_lock(). */
void latmon_culprits_throttle(u64 cgroup_id, u64 start_ns, u64 end_ns, u64 now);

/* outlier.c and late_tick.c */

/* On @mcpu->cpu, under latmon_read_lock(). */
void latmon_outlier_wait(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
			 const struct latmon_slot *slot, struct task_struct *task, u64 start_ns,
			 u64 now);
/* For a stall or a cycle. */
void latmon_outlier_delay(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
			  const struct latmon_slot *slot, struct task_struct *task,
			  const struct latmon_delay *delay);
void latmon_outlier_tick(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
			 u64 late_ns, u64 missed, u64 now);

/* samples.c */

void latmon_samples_init(struct latmon_samples *samples);

/* Under latmon_read_lock(). */
void latmon_samples_switch(struct latmon_monitor_cpu *mcpu, struct task_struct *next,
			   const struct latmon_slot *slot, u64 now);
void latmon_samples_tick(struct latmon_monitor_cpu *mcpu, u64 late_ns, u64 missed, u64 now);

/* sampler.c */

void latmon_sampler_init(struct latmon_sampler *sampler);
void latmon_sampler_set_period(struct latmon_monitor_cpu *mcpu, u64 period_ns);
void latmon_sampler_change_period(struct latmon_monitor_cpu *mcpu, u64 period_ns);
void latmon_samplers_restart(struct latmon_cpu *cpu, u64 now);

/* syscalls.c */

/* Under latmon_control_lock, while waits are tracked, and not under the CPU hotplug lock. */
int latmon_syscalls_start(void);
void latmon_syscalls_stop(void);
size_t latmon_syscalls_memory(void);

extern struct latmon_calls __rcu *latmon_calls;

static __always_inline bool latmon_syscalls_are_followed(void)
{
	return rcu_access_pointer(latmon_calls);
}

/* Whether or not calls are followed. The second is under latmon_read_lock(). */
void latmon_syscalls_new_task(const struct latmon_slot *slot);
void latmon_syscalls_switch(const struct task_struct *prev_task,
			    const struct latmon_slot *prev_slot,
			    const struct latmon_slot *next_slot, u64 now);

bool latmon_syscalls_in_progress(const struct latmon_slot *slot, u64 since_ns);

/* stalls.c */

/* As for system calls. */
int latmon_stalls_start(void);
void latmon_stalls_stop(void);

/* For the switch-in of a task that is on the slow path. */
void latmon_stalls_switch_in(struct latmon_slot *slot, struct task_struct *task, u64 now);

/* Under RCU: what @monitor makes of a stall. */
void latmon_stalls_adjust(struct latmon_delay *delay, const struct latmon_monitor *monitor,
			  struct task_struct *task, const struct latmon_slot *slot);

/* interruptions.c */

void latmon_interruptions_init(struct latmon_monitor_cpu *mcpu);

/* Where a monitor is attached or detached, after each change to @cpu's list or its thresholds. */
void latmon_interruptions_update(unsigned int cpu);

/* switches.c */

/* Has every CPU's switches fed, or no longer. Takes the CPU hotplug lock. */
void latmon_switches_follow(int change);

/* From the switch's probe, on a CPU that has &latmon_cpu.switch_work. */
void latmon_switches_feed(struct task_struct *prev, struct task_struct *next, u64 now);

/* sched.c */

extern const struct latmon_probe latmon_sched_probes[];

#endif /* _LATMON_EVENTS_H */
