// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/topology.h>
#include <linux/vmalloc.h>

#include "core/syscall_table.h"
#include "monitor/cycles.h"
#include "monitor/events.h"
#include "monitor/monitor.h"
#include "monitor/stack_copies.h"

/* For &latmon_budget.shift: the quarter that LATMON_CONFIG_TOTALS gives ordinary tasks. */
#define TOTALS_SHIFT 2

size_t latmon_microseconds_size(const struct latmon_config *config)
{
	if (!config->microsecond_bins)
		return 0;
	return sizeof(struct latmon_microseconds) + config->microsecond_bins * sizeof(u64);
}

static size_t syscalls_size(const struct latmon_config *config)
{
	return config->flags & LATMON_CONFIG_SYSCALLS ? sizeof(struct latmon_syscall_table) : 0;
}

size_t latmon_sources_size(const struct latmon_config *config)
{
	const u32 both = LATMON_CONFIG_INTERRUPTIONS | LATMON_CONFIG_NOISE;

	return (config->flags & both) == both ? sizeof(struct latmon_sources) : 0;
}

/* What each latmon_counters has beyond its fixed part. */
static size_t extra_size(const struct latmon_config *config)
{
	return syscalls_size(config) + latmon_sources_size(config) +
	       latmon_microseconds_size(config);
}

static size_t monitor_cpu_size(const struct latmon_config *config)
{
	const size_t waits = config->flags & LATMON_CONFIG_CAUSES ? LATMON_PENDING : 0;

	return sizeof(struct latmon_monitor_cpu) + 2 * extra_size(config) +
	       waits * sizeof(struct latmon_pending_wait);
}

static void clear_extras(struct latmon_monitor_cpu *mcpu, unsigned int index)
{
	const struct latmon_config *config = &mcpu->monitor->config;
	const size_t size = latmon_microseconds_size(config);
	void *extras = (void *)mcpu->extras + index * extra_size(config);
	void *sources = extras + syscalls_size(config);
	struct latmon_microseconds *microseconds = sources + latmon_sources_size(config);

	if (syscalls_size(config)) {
		latmon_syscall_table_clear(extras);
		mcpu->buffers[index].syscalls = extras;
	}
	if (latmon_sources_size(config))
		mcpu->buffers[index].sources = memset(sources, 0, latmon_sources_size(config));
	if (!size)
		return;
	memset(microseconds, 0, size);
	microseconds->cpu = mcpu->cpu;
	microseconds->count = config->microsecond_bins;
	mcpu->buffers[index].microseconds = microseconds;
}

/* While the CPU is not filling it. */
void latmon_counters_clear(struct latmon_monitor_cpu *mcpu, unsigned int index)
{
	struct latmon_counters *counters = &mcpu->buffers[index];
	unsigned int series;

	memset(counters, 0, sizeof(*counters));
	counters->rows = mcpu->monitor->intervals.rows[index];
	counters->loops = mcpu->monitor->cycles ? &mcpu->monitor->cycles->loops[index] : NULL;
	counters->stats.cpu = mcpu->cpu;
	clear_extras(mcpu, index);
	for (series = 0; series < LATMON_ALL_SERIES; series++)
		LATMON_HIST(&counters->stats, series)->min_ns = LATMON_NEVER;
}

size_t latmon_monitor_cpu_memory(const struct latmon_monitor *monitor)
{
	return PAGE_ALIGN(monitor_cpu_size(&monitor->config)) + 2 * PAGE_SIZE +
	       monitor->config.ring_size + latmon_stack_copies_memory(monitor);
}

/* For a monitor whose fixed settings are final. */
struct latmon_monitor_cpu *latmon_monitor_cpu_create(struct latmon_monitor *monitor,
						     unsigned int cpu)
{
	struct latmon_stack_copies *copies = NULL;
	struct latmon_ring_header *header;
	struct latmon_ring_reader *reader;
	struct latmon_monitor_cpu *mcpu;

	/* vmalloc would rather have the OOM killer make room for large rings than fail. */
	if (latmon_monitor_cpu_memory(monitor) >> PAGE_SHIFT > si_mem_available() / 2)
		return NULL;
	mcpu = vzalloc_node(monitor_cpu_size(&monitor->config), cpu_to_node(cpu));
	header = vmalloc_user(PAGE_SIZE + monitor->config.ring_size);
	reader = vmalloc_user(PAGE_SIZE);
	if (mcpu && monitor->keeps_stacks)
		copies = latmon_stack_copies_create(monitor, cpu);
	if (!mcpu || !header || !reader || (monitor->keeps_stacks && !copies)) {
		vfree(copies);
		vfree(reader);
		vfree(header);
		vfree(mcpu);
		return NULL;
	}
	mcpu->monitor = monitor;
	mcpu->monitor_index = monitor->index;
	mcpu->filter = monitor->filter;
	mcpu->culprits = monitor->causes && monitor->config.flags & LATMON_CONFIG_CULPRITS;
	mcpu->detailed = mcpu->culprits || monitor->config.flags & LATMON_CONFIG_ROWS;
	mcpu->wait_budgets[0].shift = monitor->totals ? TOTALS_SHIFT : 0;
	mcpu->cpu = cpu;
	mcpu->stack_copies = copies;
	latmon_counters_clear(mcpu, 0);
	latmon_counters_clear(mcpu, 1);
	mcpu->counters = &mcpu->buffers[monitor->intervals.live];
	latmon_ring_init(&mcpu->ring, header, PAGE_SIZE, monitor->config.ring_size, reader, cpu);
	if (monitor->config.flags & LATMON_CONFIG_OVERWRITE)
		latmon_ring_set_overwriting(&mcpu->ring, &monitor->trigger.until_ns);
	raw_spin_lock_init(&mcpu->pending.lock);
	mcpu->pending.waits = (void *)mcpu->extras + 2 * extra_size(&monitor->config);
	latmon_sampler_init(&mcpu->sampler);
	latmon_samples_init(&mcpu->samples);
	latmon_interruptions_init(mcpu);
	latmon_cycle_sampler_init(mcpu);
	return mcpu;
}

static void free_monitor_cpu(struct rcu_head *rcu)
{
	vfree(container_of(rcu, struct latmon_monitor_cpu, rcu));
}

/* On PREEMPT_RT, an irq_work is read once more after irq_work_sync() may have returned. */
void latmon_monitor_cpu_destroy(struct latmon_monitor_cpu *mcpu)
{
	vfree(mcpu->stack_copies);
	vfree(mcpu->ring.reader);
	vfree(mcpu->ring.header);
	call_rcu(&mcpu->rcu, free_monitor_cpu);
}

static bool follows_switches(const struct latmon_monitor_cpu *mcpu)
{
	return mcpu->monitor->config.flags & (LATMON_CONFIG_SAMPLES | LATMON_CONFIG_SWITCHES);
}

/* Starts measuring, or takes up the monitor's new settings. */
void latmon_monitor_cpu_attach(struct latmon_monitor_cpu *mcpu, u64 period_ns)
{
	struct latmon_cpu *cpu = per_cpu_ptr(&latmon_cpus, mcpu->cpu);
	unsigned int kind;

	for (kind = 0; kind < LATMON_KINDS; kind++)
		WRITE_ONCE(mcpu->threshold_ns[kind], mcpu->monitor->config.threshold_ns[kind]);
	WRITE_ONCE(mcpu->rt_preempted_threshold_ns,
		   latmon_rt_threshold(&mcpu->monitor->config, LATMON_KIND_PREEMPTED));
	WRITE_ONCE(mcpu->stall_threshold_ns[0],
		   LATMON_THRESHOLD(&mcpu->monitor->config, LATMON_KIND_STALL));
	WRITE_ONCE(mcpu->stall_threshold_ns[1],
		   latmon_rt_threshold(&mcpu->monitor->config, LATMON_KIND_STALL));
	WRITE_ONCE(mcpu->syscall_threshold_ns, mcpu->monitor->config.syscall_threshold_ns);
	WRITE_ONCE(mcpu->interruption_threshold_ns,
		   LATMON_THRESHOLD(&mcpu->monitor->config, LATMON_KIND_INTERRUPTION));
	if (mcpu->attached) {
		latmon_interruptions_update(mcpu->cpu);
		latmon_sampler_change_period(mcpu, period_ns);
		return;
	}
	mcpu->attached = true;
	mcpu->last_next.task = NULL;
	mcpu->since_ns = mcpu->monitor->since_ns;
	mcpu->next = cpu->mcpus;
	/* Pairs with the dependent reads in latmon_for_each_monitor_cpu(). */
	smp_store_release(&cpu->mcpus, mcpu);
	latmon_cpu_add_streams(cpu, follows_switches(mcpu));
	latmon_interruptions_update(mcpu->cpu);
	latmon_sampler_set_period(mcpu, period_ns);
}

/* On return the CPU has let go of it. */
void latmon_monitor_cpu_detach(struct latmon_monitor_cpu *mcpu)
{
	struct latmon_cpu *cpu = per_cpu_ptr(&latmon_cpus, mcpu->cpu);
	struct latmon_monitor_cpu **link = &cpu->mcpus;

	if (!mcpu->attached)
		return;
	latmon_sampler_set_period(mcpu, 0);
	while (*link != mcpu)
		link = &(*link)->next;
	WRITE_ONCE(*link, mcpu->next);
	latmon_cpu_add_streams(cpu, -follows_switches(mcpu));
	latmon_interruptions_update(mcpu->cpu);
	latmon_synchronize_cpu(mcpu->cpu);
	hrtimer_cancel(&mcpu->cycle_timer);
	irq_work_sync(&mcpu->samples.irq_work);
	mcpu->attached = false;
}
