// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "monitor/alerts.h"
#include "monitor/cycles.h"
#include "monitor/filter.h"
#include "monitor/monitor.h"
#include "trace/tasks.h"

#define KNOWN_FLAGS                                                                  \
	(LATMON_CONFIG_NOHZ_FULL | LATMON_CONFIG_CAUSES | LATMON_CONFIG_ROWS |       \
	 LATMON_CONFIG_SAMPLES | LATMON_CONFIG_SWITCHES | LATMON_CONFIG_SYSCALLS |   \
	 LATMON_CONFIG_ALERT | LATMON_CONFIG_OVERWRITE | LATMON_CONFIG_CULPRITS |    \
	 LATMON_CONFIG_SPARE_IDLE | LATMON_CONFIG_STOLEN | LATMON_CONFIG_STALLS |    \
	 LATMON_CONFIG_STARTUP | LATMON_CONFIG_INTERRUPTIONS | LATMON_CONFIG_NOISE | \
	 LATMON_CONFIG_CYCLES | LATMON_CONFIG_PIPELINE | LATMON_CONFIG_LOOP_CALL |   \
	 LATMON_CONFIG_REQUESTS | LATMON_CONFIG_TOTALS)

/* Under latmon_control_lock. */
static unsigned long open_indexes;
static u32 last_id;
static LIST_HEAD(open_monitors); /* by rising id */

/* Gives it an index and an id, and lists it. Returns false if no index is free. */
static bool add_to_list(struct latmon_monitor *monitor)
{
	mutex_lock(&latmon_control_lock);
	monitor->index = ffz(open_indexes);
	if (monitor->index < LATMON_MAX_MONITORS) {
		__set_bit(monitor->index, &open_indexes);
		monitor->id = ++last_id;
		monitor->owner.pid = get_pid(task_tgid(current));
		latmon_filter_set_reader(monitor->index, monitor->owner.pid);
		monitor->owner.uid = current_euid();
		memcpy(monitor->owner.comm, current->comm, LATMON_COMM_LEN);
		list_add_tail(&monitor->link, &open_monitors);
	}
	mutex_unlock(&latmon_control_lock);
	return monitor->index < LATMON_MAX_MONITORS;
}

const struct latmon_monitor *latmon_monitor_after(u32 id)
{
	const struct latmon_monitor *monitor;

	list_for_each_entry(monitor, &open_monitors, link)
		if (monitor->id > id)
			return monitor;
	return NULL;
}

struct latmon_monitor *latmon_monitor_create(void (*defaults)(struct latmon_config *config,
							      struct cpumask *cpus))
{
	struct latmon_monitor *monitor =
		kvzalloc(struct_size(monitor, mcpus, nr_cpu_ids), GFP_KERNEL);

	if (!monitor || !zalloc_cpumask_var(&monitor->cpus, GFP_KERNEL)) {
		kvfree(monitor);
		return ERR_PTR(-ENOMEM);
	}
	defaults(&monitor->config, monitor->cpus);
	if (!add_to_list(monitor)) {
		free_cpumask_var(monitor->cpus);
		kvfree(monitor);
		return ERR_PTR(-EUSERS);
	}
	mutex_init(&monitor->lock);
	rt_mutex_init(&monitor->explainer_lock);
	monitor->pid_ns = get_pid_ns(task_active_pid_ns(current));
	latmon_trigger_init(&monitor->trigger);
	latmon_notify_init(&monitor->notify);
	return monitor;
}

static bool has_stray_threshold(const struct latmon_config *config)
{
	unsigned int kind;

	for (kind = 0; kind < LATMON_MAX_KINDS; kind++)
		if (((kind < LATMON_KINDS || kind >= LATMON_ALL_KINDS) &&
		     config->later_threshold_ns[kind]) ||
		    (kind != LATMON_KIND_PREEMPTED && kind != LATMON_KIND_STALL &&
		     config->rt_threshold_ns[kind]))
			return true;
	return false;
}

static int check_config(const struct latmon_monitor *monitor, const struct latmon_config *config)
{
	const u32 changed_flags = config->flags ^ monitor->config.flags;

	if (config->flags & ~KNOWN_FLAGS || config->reserved || config->reserved2 ||
	    config->reserved3 || has_stray_threshold(config))
		return -EINVAL;
	if (!latmon_period_is_valid(config->period_ns) ||
	    !latmon_ring_size_is_valid(config->ring_size) ||
	    config->microsecond_bins > LATMON_MAX_MICROSECOND_BINS ||
	    config->loop_syscall >= NR_syscalls)
		return -ERANGE;
	if (monitor->state != LATMON_STATE_NEW &&
	    (changed_flags & ~LATMON_CONFIG_NOHZ_FULL ||
	     config->ring_size != monitor->config.ring_size ||
	     config->microsecond_bins != monitor->config.microsecond_bins ||
	     config->deadline_ns != monitor->config.deadline_ns ||
	     config->loop_syscall != monitor->config.loop_syscall ||
	     config->loop_object != monitor->config.loop_object))
		return -EBUSY;
	return 0;
}

int latmon_monitor_configure(struct latmon_monitor *monitor, const struct latmon_config *config)
{
	return check_config(monitor, config) ?:
					       latmon_control_change(monitor, config, monitor->cpus);
}

int latmon_monitor_select(struct latmon_monitor *monitor, const struct cpumask *cpus)
{
	if (!cpumask_subset(cpus, cpu_possible_mask))
		return -ERANGE;
	if (cpumask_empty(cpus))
		return -ENODATA;
	return latmon_control_change(monitor, &monitor->config, cpus);
}

static size_t long_sleeps_size(void)
{
	return latmon_table_size_for(latmon_max_tasks) * sizeof(struct latmon_long_sleep);
}

/* Fixes the settings that cannot change from here on, and allocates what they call for. */
static int prepare(struct latmon_monitor *monitor)
{
	const u32 flags = monitor->config.flags;

	monitor->causes = flags & LATMON_CONFIG_CAUSES;
	monitor->totals = flags & LATMON_CONFIG_TOTALS;
	monitor->knows_stolen = flags & LATMON_CONFIG_STOLEN;
	monitor->samples = flags & LATMON_CONFIG_SAMPLES;
	monitor->switches = flags & LATMON_CONFIG_SWITCHES;
	monitor->stalls = flags & LATMON_CONFIG_STALLS;
	monitor->stacks = (monitor->causes || monitor->samples || flags & LATMON_CONFIG_NOISE) &&
			  latmon_stack_allowed();
	if (monitor->causes) {
		monitor->explainer = vzalloc(sizeof(*monitor->explainer));
		if (!monitor->explainer)
			return -ENOMEM;
	}
	if (monitor->samples) {
		monitor->long_sleeps = vzalloc(long_sleeps_size());
		if (!monitor->long_sleeps)
			return -ENOMEM;
	}
	if (flags & LATMON_CONFIG_CYCLES) {
		monitor->cycles = latmon_cycles_create(monitor);
		if (!monitor->cycles)
			return -ENOMEM;
	}
	if (flags & LATMON_CONFIG_ALERT) {
		struct latmon_alerts *alerts = latmon_alerts_create(monitor->id);

		if (IS_ERR(alerts))
			return PTR_ERR(alerts);
		monitor->alerts = alerts;
	}
	return latmon_intervals_create(monitor);
}

static void unprepare(struct latmon_monitor *monitor)
{
	latmon_intervals_destroy(&monitor->intervals);
	vfree(monitor->explainer);
	monitor->explainer = NULL;
	vfree(monitor->long_sleeps);
	monitor->long_sleeps = NULL;
	vfree(monitor->cycles);
	monitor->cycles = NULL;
	latmon_alerts_destroy(monitor->alerts);
	monitor->alerts = NULL;
}

int latmon_monitor_start(struct latmon_monitor *monitor)
{
	int err;

	if (monitor->state != LATMON_STATE_NEW)
		return -EALREADY;
	err = prepare(monitor) ?: latmon_control_start(monitor);
	if (err)
		unprepare(monitor);
	return err;
}

int latmon_monitor_stop(struct latmon_monitor *monitor)
{
	if (monitor->state != LATMON_STATE_RUNNING)
		return -EALREADY;
	/* First, so that a long wait that ends just now is seen twice rather than never. */
	latmon_intervals_note_unfinished(monitor);
	latmon_control_stop(monitor);
	latmon_alerts_flush(monitor->alerts);
	/* Who sees it stopped sees its last record. Pairs with the readers' acquire. */
	smp_store_release(&monitor->state, LATMON_STATE_STOPPED);
	wake_up_interruptible_all(&monitor->notify.readers);
	return 0;
}

void latmon_monitor_destroy(struct latmon_monitor *monitor)
{
	unsigned int cpu;

	mutex_lock(&latmon_control_lock);
	list_del(&monitor->link);
	mutex_unlock(&latmon_control_lock);

	if (monitor->state == LATMON_STATE_RUNNING)
		latmon_control_stop(monitor);
	for_each_possible_cpu(cpu)
		if (monitor->mcpus[cpu])
			latmon_monitor_cpu_destroy(monitor->mcpus[cpu]);
	unprepare(monitor);
	latmon_filter_destroy(monitor->filter);
	latmon_filter_set_reader(monitor->index, NULL);
	put_pid(monitor->owner.pid);
	put_pid_ns(monitor->pid_ns);
	free_cpumask_var(monitor->cpus);

	mutex_lock(&latmon_control_lock);
	__clear_bit(monitor->index, &open_indexes);
	mutex_unlock(&latmon_control_lock);
	mutex_destroy(&monitor->lock);
	kvfree(monitor);
}

bool latmon_monitor_has_records(const struct latmon_monitor *monitor)
{
	const struct latmon_monitor_cpu *mcpu;
	unsigned int cpu;

	latmon_for_each_seen_cpu(mcpu, monitor, cpu) {
		if (latmon_ring_overwrites(&mcpu->ring))
			return !latmon_trigger_is_armed(&monitor->trigger);
		if (latmon_ring_used(&mcpu->ring))
			return true;
	}
	return false;
}

size_t latmon_monitor_memory(const struct latmon_monitor *monitor)
{
	size_t memory = latmon_intervals_memory(&monitor->intervals) +
			latmon_alerts_memory(monitor->alerts) +
			(monitor->explainer ? sizeof(*monitor->explainer) : 0) +
			(monitor->cycles ? latmon_cycles_memory() : 0) +
			(monitor->long_sleeps ? long_sleeps_size() : 0);
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (latmon_monitor_cpu_of(monitor, cpu))
			memory += latmon_monitor_cpu_memory(monitor);
	return memory;
}

void latmon_monitor_describe(const struct latmon_monitor *monitor, struct latmon_info *info)
{
	info->config_flags = KNOWN_FLAGS;
	info->id = monitor->id;
	info->state = monitor->state;
	info->memory = latmon_monitor_memory(monitor);
	mutex_lock(&latmon_control_lock);
	info->monitors = hweight_long(open_indexes);
	info->shared_memory = latmon_tracker_memory();
	mutex_unlock(&latmon_control_lock);
}

int latmon_monitor_get_cpus(const struct latmon_monitor *monitor, enum latmon_cpu_set set,
			    struct cpumask *cpus)
{
	unsigned int cpu;

	switch (set) {
	case LATMON_CPUS_SELECTED:
		cpumask_copy(cpus, monitor->cpus);
		return 0;
	case LATMON_CPUS_POSSIBLE:
		cpumask_copy(cpus, cpu_possible_mask);
		return 0;
	case LATMON_CPUS_ONLINE:
		cpumask_copy(cpus, cpu_online_mask);
		return 0;
	case LATMON_CPUS_ACTIVE:
	case LATMON_CPUS_SEEN:
		cpumask_clear(cpus);
		for_each_possible_cpu(cpu) {
			const struct latmon_monitor_cpu *mcpu = latmon_monitor_cpu_of(monitor, cpu);

			if (mcpu && (set == LATMON_CPUS_SEEN || READ_ONCE(mcpu->attached)))
				cpumask_set_cpu(cpu, cpus);
		}
		return 0;
	}
	return -EINVAL;
}
