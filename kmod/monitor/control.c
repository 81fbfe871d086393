// SPDX-License-Identifier: GPL-2.0
/*
 * Whatever changes - a setting, the CPUs, hotplug, suspend - is only noted, and then
 * reconcile() makes each CPU match what the monitor now wants of it.
 */
#include <linux/cpu.h>
#include <linux/suspend.h>
#include <linux/tick.h>

#include "monitor/cycles.h"
#include "monitor/filter.h"
#include "monitor/monitor.h"
#include "trace/cpu_trace.h"
#include "trace/interrupted.h"
#include "trace/tasks.h"
#include "trace/timers.h"

DEFINE_MUTEX(latmon_control_lock);
static struct latmon_monitor *running[LATMON_MAX_MONITORS];
static bool suspended;
static enum cpuhp_state hotplug_state;

#define latmon_for_each_monitor(monitor, i)             \
	for ((i) = 0; (i) < LATMON_MAX_MONITORS; (i)++) \
		for ((monitor) = running[i]; (monitor); (monitor) = NULL)

static u64 period_on(const struct latmon_config *config, unsigned int cpu)
{
	if (tick_nohz_full_cpu(cpu) && !(config->flags & LATMON_CONFIG_NOHZ_FULL))
		return 0;
	return config->period_ns;
}

static u64 tick_rate(const struct latmon_config *config, const struct cpumask *cpus,
		     unsigned int cpu)
{
	const u64 period_ns = cpumask_test_cpu(cpu, cpus) ? period_on(config, cpu) : 0;

	return period_ns ? div64_u64(NSEC_PER_SEC + period_ns - 1, period_ns) : 0;
}

/* Offline CPUs count too, so that one coming online can never break the limit. */
static int check_tick_rate(const struct latmon_monitor *monitor, const struct latmon_config *config,
			   const struct cpumask *cpus)
{
	const struct latmon_monitor *other;
	unsigned int cpu, i;

	for_each_cpu(cpu, cpus) {
		u64 rate = tick_rate(config, cpus, cpu);

		latmon_for_each_monitor(other, i)
			if (other != monitor)
				rate += tick_rate(&other->config, other->cpus, cpu);
		if (rate > LATMON_MAX_TICK_RATE)
			return -EDQUOT;
	}
	return 0;
}

/* Gives each of @cpus that is online a latmon_monitor_cpu, or if memory runs out, none of them. */
static int add_monitor_cpus(struct latmon_monitor *monitor, const struct cpumask *cpus)
{
	struct latmon_monitor_cpu *made = NULL, *mcpu;
	unsigned int cpu;
	int err = 0;

	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		if (monitor->mcpus[cpu])
			continue;
		mcpu = latmon_monitor_cpu_create(monitor, cpu);
		if (!mcpu) {
			err = -ENOMEM;
			break;
		}
		mcpu->next = made;
		made = mcpu;
	}
	while ((mcpu = made)) {
		made = mcpu->next;
		if (err)
			latmon_monitor_cpu_destroy(mcpu);
		else /* Pairs with the acquire in latmon_monitor_cpu_of(). */
			smp_store_release(&monitor->mcpus[mcpu->cpu], mcpu);
	}
	return err;
}

static void reconcile_cpu(struct latmon_monitor *monitor, unsigned int cpu, bool online)
{
	struct latmon_monitor_cpu *mcpu = monitor->mcpus[cpu];

	if (!mcpu)
		return;
	if (running[monitor->index] && !suspended && online && cpumask_test_cpu(cpu, monitor->cpus))
		latmon_monitor_cpu_attach(mcpu, period_on(&monitor->config, cpu));
	else
		latmon_monitor_cpu_detach(mcpu);
}

static void reconcile(struct latmon_monitor *monitor)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		reconcile_cpu(monitor, cpu, cpu_online(cpu));
}

/* Takes up @config and @cpus together, or neither. Either may be the monitor's own. */
int latmon_control_change(struct latmon_monitor *monitor, const struct latmon_config *config,
			  const struct cpumask *cpus)
{
	int err = 0;

	mutex_lock(&latmon_control_lock);
	cpus_read_lock();
	if (monitor->state == LATMON_STATE_RUNNING)
		err = check_tick_rate(monitor, config, cpus) ?: add_monitor_cpus(monitor, cpus);
	if (!err) {
		monitor->config = *config;
		if (cpus != monitor->cpus)
			cpumask_copy(monitor->cpus, cpus);
		reconcile(monitor);
	}
	cpus_read_unlock();
	mutex_unlock(&latmon_control_lock);
	return err;
}

/* A flight recorder's spike can have begun on any CPU. */
static int prepare_trace(const struct latmon_monitor *monitor, unsigned int cpu)
{
	if (!monitor->causes || !(monitor->config.flags & LATMON_CONFIG_OVERWRITE))
		return 0;
	return latmon_cpu_trace_add_copy(cpu);
}

static int begin_measuring(struct latmon_monitor *monitor)
{
	unsigned int cpu;
	int err = 0;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		err = err ?: prepare_trace(monitor, cpu);
	err = err ?: add_monitor_cpus(monitor, monitor->cpus);
	if (!err) {
		monitor->since_ns = latmon_now();
		latmon_intervals_start(&monitor->intervals, monitor->since_ns);
		running[monitor->index] = monitor;
		WRITE_ONCE(monitor->state, LATMON_STATE_RUNNING);
		reconcile(monitor);
		latmon_cycles_start(monitor->cycles);
	}
	cpus_read_unlock();
	return err;
}

static int start_locked(struct latmon_monitor *monitor)
{
	int err = check_tick_rate(monitor, &monitor->config, monitor->cpus) ?:
			  latmon_tracker_get(monitor->config.flags);

	if (err)
		return err;
	latmon_filter_start(monitor->filter);
	latmon_finish_add(monitor);
	err = begin_measuring(monitor);
	if (err) {
		latmon_finish_remove(monitor);
		latmon_filter_stop(monitor->filter);
		latmon_tracker_put(monitor->config.flags);
	}
	return err;
}

int latmon_control_start(struct latmon_monitor *monitor)
{
	int err;

	latmon_tasks_settle();
	mutex_lock(&latmon_control_lock);
	err = start_locked(monitor);
	mutex_unlock(&latmon_control_lock);
	return err;
}

void latmon_control_stop(struct latmon_monitor *monitor)
{
	unsigned int cpu;

	mutex_lock(&latmon_control_lock);
	cpus_read_lock();
	if (monitor->config.flags & LATMON_CONFIG_INTERRUPTIONS)
		for_each_cpu_and(cpu, monitor->cpus, cpu_online_mask)
			latmon_interruptions_settle(cpu);
	running[monitor->index] = NULL;
	reconcile(monitor);
	latmon_cycles_stop(monitor->cycles);
	latmon_intervals_stop(&monitor->intervals, latmon_now());
	cpus_read_unlock();
	latmon_finish_remove(monitor);
	latmon_filter_stop(monitor->filter);
	latmon_tracker_put(monitor->config.flags);
	mutex_unlock(&latmon_control_lock);
}

/* Lack of memory must not keep a CPU offline; snapshots count those that have no ring. */
static int cpu_came_online(unsigned int cpu)
{
	struct latmon_monitor *monitor;
	unsigned int i;

	latmon_tracker_cpu_online(cpu);
	latmon_for_each_monitor(monitor, i) {
		prepare_trace(monitor, cpu);
		if (cpumask_test_cpu(cpu, monitor->cpus))
			add_monitor_cpus(monitor, cpumask_of(cpu));
		reconcile_cpu(monitor, cpu, true);
	}
	return 0;
}

/* This runs before the CPU's timers are moved, so a sampler never fires on another. */
static int cpu_going_offline(unsigned int cpu)
{
	struct latmon_monitor *monitor;
	unsigned int i;

	latmon_for_each_monitor(monitor, i)
		reconcile_cpu(monitor, cpu, false);
	return 0;
}

/* Suspending delays everything on purpose, so measuring pauses and then begins anew. */
static int power_changed(struct notifier_block *block, unsigned long event, void *data)
{
	struct latmon_monitor *monitor;
	unsigned int i;

	mutex_lock(&latmon_control_lock);
	cpus_read_lock();
	suspended = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
		    event == PM_RESTORE_PREPARE;
	latmon_clock_set_suspended(suspended);
	latmon_timers_forget_past();
	latmon_for_each_monitor(monitor, i) {
		WRITE_ONCE(monitor->since_ns, latmon_now());
		reconcile(monitor);
	}
	cpus_read_unlock();
	mutex_unlock(&latmon_control_lock);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = power_changed };

int __init latmon_control_init(void)
{
	/* With calls, this would wait for a thread on every CPU. */
	int ret = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "latmon:online", cpu_came_online,
					    cpu_going_offline);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	ret = register_pm_notifier(&power_notifier);
	if (ret)
		cpuhp_remove_state_nocalls(hotplug_state);
	return ret;
}

void latmon_control_exit(void)
{
	unregister_pm_notifier(&power_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
}
