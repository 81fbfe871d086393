// SPDX-License-Identifier: GPL-2.0
/* The records of LATMON_CONFIG_CULPRITS, which give a cause to the waiting that is no outlier. */
#include "monitor/events.h"

/* @task is fit for the monitor's reader. */
void latmon_culprits_sample(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
			    const struct latmon_delay *delay, const struct latmon_task *task,
			    enum latmon_kind kind, u64 weight_ns, u64 now)
{
	struct latmon_wait_sample *record = latmon_output_reserve(
		mcpu, counters, LATMON_RECORD_WAIT_SAMPLE, sizeof(*record), now);

	if (!record)
		return;
	record->time_ns = now;
	record->task = *task;
	record->kind = kind;
	/* The wait sampler never picks a delay of 0. */
	latmon_explain_instant(&record->cause, delay,
			       latmon_scramble(now ^ weight_ns << 32) % latmon_delay_ns(delay));
	record->cause.ns = weight_ns;
	latmon_cause_export(&record->cause, (struct latmon_recipient){ mcpu->monitor }, now);
	latmon_output_commit_quietly(mcpu);
}

void latmon_culprits_sample_task(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
				 const struct latmon_slot *slot, struct task_struct *task,
				 u64 weight_ns, u64 start_ns, u64 now)
{
	struct latmon_task id = {};
	struct latmon_delay delay;

	latmon_identity_capture(&id, task);
	latmon_identity_export(&id, mcpu->monitor->pid_ns, now);
	latmon_delay_capture(&delay, task, slot, start_ns, now, mcpu->cpu);
	latmon_culprits_sample(mcpu, counters, &delay, &id, latmon_wait_kind(slot), weight_ns, now);
}

void latmon_culprits_throttle(u64 cgroup_id, u64 start_ns, u64 end_ns, u64 now)
{
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);
	struct latmon_monitor_cpu *mcpu;

	latmon_read_lock(cpu);
	latmon_for_each_monitor_cpu(mcpu, cpu) {
		const u64 duration_ns = latmon_elapsed(max(start_ns, mcpu->since_ns), end_ns);
		struct latmon_throttle *record;

		if (!mcpu->culprits || !duration_ns)
			continue;
		record = latmon_output_reserve(mcpu, READ_ONCE(mcpu->counters),
					       LATMON_RECORD_THROTTLE, sizeof(*record), now);
		if (!record)
			continue;
		record->time_ns = now;
		record->duration_ns = duration_ns;
		record->cgroup_id = cgroup_id;
		latmon_output_commit_quietly(mcpu);
	}
	latmon_read_unlock(cpu);
}
