// SPDX-License-Identifier: GPL-2.0
/*
 * Counts the monitors that need each layer of probes, and registers those for the first. Stopping
 * does not wait for an RCU grace period, which a real-time hog can hold up.
 */
#include <linux/cpu.h>
#include <linux/rcupdate.h>
#include <linux/tracepoint.h>
#include <linux/vmalloc.h>

#include "monitor/cycles.h"
#include "monitor/events.h"
#include "monitor/monitor.h"
#include "monitor/worker.h"
#include "trace/interrupted.h"
#include "trace/interrupts.h"
#include "trace/sched.h"

static const struct latmon_probe *const wait_probes[] = {
	latmon_timer_probes,
	latmon_sched_probes,
	NULL,
};

static const struct latmon_probe *const cause_probes[] = {
	latmon_interrupt_probes,
	latmon_sched_cause_probes,
	latmon_identity_probes,
	NULL,
};

static int start_waits(void)
{
	int err = latmon_tasks_create(latmon_worker);

	if (err)
		return err;
	latmon_timers_reset();
	err = latmon_probes_register(wait_probes);
	if (err) {
		latmon_tasks_destroy();
		return err;
	}
	latmon_clock_set_wanted(true);
	latmon_timers_forget_past();
	return 0;
}

static void stop_waits(void)
{
	latmon_clock_set_wanted(false);
	latmon_probes_unregister(wait_probes);
	latmon_tasks_destroy();
}

static void stop_causes(void)
{
	unsigned int cpu;

	cpus_read_lock();
	WRITE_ONCE(latmon_cpu_traces_wanted, false);
	for_each_possible_cpu(cpu)
		latmon_cpu_trace_close(cpu);
	cpus_read_unlock();
	latmon_probes_unregister(cause_probes);
	vfree(latmon_worker_explainer);
	latmon_worker_explainer = NULL;
}

/* A trace opens after its probes, and closes before them, so that it never has a gap. */
static int start_causes(void)
{
	int err = latmon_probes_register(cause_probes);
	unsigned int cpu;

	if (err)
		return err;
	latmon_worker_explainer = vzalloc(sizeof(*latmon_worker_explainer));
	err = latmon_worker_explainer ? 0 : -ENOMEM;
	cpus_read_lock();
	WRITE_ONCE(latmon_cpu_traces_wanted, true);
	for_each_online_cpu(cpu)
		err = err ?: latmon_cpu_trace_open(cpu, latmon_culprits_throttle);
	cpus_read_unlock();
	if (err)
		stop_causes();
	return err;
}

static size_t trace_memory(void)
{
	unsigned int cpu;
	size_t bytes = sizeof(*latmon_worker_explainer);

	rcu_read_lock();
	for_each_possible_cpu(cpu) {
		const struct latmon_cpu_trace *trace =
			latmon_cpu_trace_of(&per_cpu(latmon_cpus, cpu));

		if (trace)
			bytes += sizeof(*trace) + (trace->copy ? sizeof(*trace->copy) : 0);
	}
	rcu_read_unlock();
	return bytes;
}

/* Wakers are noted along with the CPU traces, so switches need those. Cycles need stalls' reasons. */
#define NEED_TRACES                                                                    \
	(LATMON_CONFIG_CAUSES | LATMON_CONFIG_SWITCHES | LATMON_CONFIG_INTERRUPTIONS | \
	 LATMON_CONFIG_CYCLES)

/* Each builds on those before it. Any member but the first may be NULL. */
static struct layer {
	u32 wanted_by; /* LATMON_CONFIG_* flags, or 0 for every monitor */
	int (*start)(void);
	void (*stop)(void);
	size_t (*memory)(void);
	const struct latmon_probe *probes[2]; /* a list to register after start() */
	unsigned int users;
} layers[] = {
	{ 0, start_waits, stop_waits, latmon_tasks_memory },
	{ NEED_TRACES, start_causes, stop_causes, trace_memory },
	{ LATMON_CONFIG_SYSCALLS, latmon_syscalls_start, latmon_syscalls_stop,
	  latmon_syscalls_memory },
	{ LATMON_CONFIG_STALLS | LATMON_CONFIG_CYCLES, latmon_stalls_start, latmon_stalls_stop },
	{ LATMON_CONFIG_INTERRUPTIONS, .probes = { latmon_interruption_probes } },
	{ LATMON_CONFIG_NOISE, .probes = { latmon_sender_probes } },
	{ LATMON_CONFIG_CYCLES, .probes = { latmon_cycle_probes } },
	{ LATMON_CONFIG_REQUESTS, .probes = { latmon_request_probes } },
};

static bool is_wanted(const struct layer *layer, u32 flags)
{
	return !layer->wanted_by || layer->wanted_by & flags;
}

static int start_layer(const struct layer *layer)
{
	int err = layer->start ? layer->start() : 0;

	if (err)
		return err;
	err = latmon_probes_register(layer->probes);
	if (err && layer->stop)
		layer->stop();
	return err;
}

static void put_layers_below(unsigned int end, u32 flags)
{
	while (end--) {
		if (!is_wanted(&layers[end], flags) || --layers[end].users)
			continue;
		latmon_probes_unregister(layers[end].probes);
		if (layers[end].stop)
			layers[end].stop();
	}
}

int latmon_tracker_get(u32 flags)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(layers); i++) {
		int err;

		if (!is_wanted(&layers[i], flags))
			continue;
		err = layers[i].users ? 0 : start_layer(&layers[i]);
		if (err) {
			put_layers_below(i, flags);
			return err;
		}
		layers[i].users++;
	}
	return 0;
}

void latmon_tracker_put(u32 flags)
{
	put_layers_below(ARRAY_SIZE(layers), flags);
}

u64 latmon_tracker_memory(void)
{
	unsigned int i;
	u64 bytes = 0;

	for (i = 0; i < ARRAY_SIZE(layers); i++)
		if (layers[i].users && layers[i].memory)
			bytes += layers[i].memory();
	return bytes;
}

/* Lack of memory must not keep a CPU offline. Without a trace, its causes are unknown. */
void latmon_tracker_cpu_online(unsigned int cpu)
{
	if (latmon_cpu_traces_wanted)
		latmon_cpu_trace_open(cpu, latmon_culprits_throttle);
}

void latmon_tracker_exit(void)
{
	tracepoint_synchronize_unregister();
	rcu_barrier();
	latmon_stall_stacks_exit();
}
