// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/topology.h>
#include <linux/vmalloc.h>

#include "core/syscall_table.h"
#include "monitor.h"
#include "watch.h"

size_t latmon_watch_microseconds_size(const struct latmon_config *config)
{
	if (!config->microsecond_bins)
		return 0;
	return sizeof(struct latmon_microseconds) + config->microsecond_bins * sizeof(u64);
}

static size_t syscalls_size(const struct latmon_config *config)
{
	return config->flags & LATMON_CONFIG_SYSCALLS ? sizeof(struct latmon_syscall_table) : 0;
}

/* What each bank has beyond its fixed part. */
static size_t extra_size(const struct latmon_config *config)
{
	return syscalls_size(config) + latmon_watch_microseconds_size(config);
}

static size_t watch_size(const struct latmon_config *config)
{
	return sizeof(struct latmon_watch) + 2 * extra_size(config);
}

static void clear_extras(struct latmon_watch *watch, unsigned int index)
{
	const struct latmon_config *config = &watch->monitor->config;
	const size_t size = latmon_watch_microseconds_size(config);
	void *extras = (void *)watch->extras + index * extra_size(config);
	struct latmon_microseconds *microseconds = extras + syscalls_size(config);

	if (syscalls_size(config)) {
		latmon_syscall_table_clear(extras);
		watch->banks[index].syscalls = extras;
	}
	if (!size)
		return;
	memset(microseconds, 0, size);
	microseconds->cpu = watch->cpu;
	microseconds->count = config->microsecond_bins;
	watch->banks[index].microseconds = microseconds;
}

/* While the CPU is not filling it. */
void latmon_watch_clear_bank(struct latmon_watch *watch, unsigned int index)
{
	struct latmon_bank *bank = &watch->banks[index];
	unsigned int series;

	memset(bank, 0, sizeof(*bank));
	bank->rows = watch->monitor->intervals.rows[index];
	bank->stats.cpu = watch->cpu;
	clear_extras(watch, index);
	for (series = 0; series < LATMON_SERIES; series++)
		bank->stats.hist[series].min_ns = LATMON_NEVER;
}

size_t latmon_watch_memory(const struct latmon_config *config)
{
	return PAGE_ALIGN(watch_size(config)) + 2 * PAGE_SIZE + config->ring_size;
}

/* For a monitor whose fixed settings are final. */
struct latmon_watch *latmon_watch_create(struct latmon_monitor *monitor, unsigned int cpu)
{
	struct latmon_ring_header *header;
	struct latmon_ring_reader *reader;
	struct latmon_watch *watch;

	/* vmalloc would rather have the OOM killer make room for large rings than fail. */
	if (latmon_watch_memory(&monitor->config) >> PAGE_SHIFT > si_mem_available() / 2)
		return NULL;
	watch = vzalloc_node(watch_size(&monitor->config), cpu_to_node(cpu));
	header = vmalloc_user(PAGE_SIZE + monitor->config.ring_size);
	reader = vmalloc_user(PAGE_SIZE);
	if (!watch || !header || !reader) {
		vfree(reader);
		vfree(header);
		vfree(watch);
		return NULL;
	}
	watch->monitor = monitor;
	watch->monitor_index = monitor->index;
	watch->filter = monitor->filter;
	watch->cpu = cpu;
	latmon_watch_clear_bank(watch, 0);
	latmon_watch_clear_bank(watch, 1);
	watch->bank = &watch->banks[monitor->intervals.live];
	latmon_ring_init(&watch->ring, header, PAGE_SIZE, monitor->config.ring_size, reader, cpu);
	if (monitor->config.flags & LATMON_CONFIG_OVERWRITE)
		latmon_ring_set_overwriting(&watch->ring, &monitor->trigger.until_ns);
	latmon_kick_init(&watch->reader_kick);
	latmon_kick_init(&watch->alert_kick);
	latmon_sampler_init(&watch->sampler);
	latmon_samples_init(&watch->samples);
	return watch;
}

static void free_watch(struct rcu_head *rcu)
{
	vfree(container_of(rcu, struct latmon_watch, rcu));
}

/* On PREEMPT_RT, an irq_work is read once more after irq_work_sync() may have returned. */
void latmon_watch_destroy(struct latmon_watch *watch)
{
	vfree(watch->ring.reader);
	vfree(watch->ring.header);
	call_rcu(&watch->rcu, free_watch);
}

void *latmon_watch_reserve(struct latmon_watch *watch, struct latmon_bank *bank,
			   enum latmon_record_type type, u32 size, u64 now)
{
	return latmon_bank_count_record(bank, latmon_ring_reserve(&watch->ring, type, size, now));
}

void latmon_watch_commit(struct latmon_watch *watch)
{
	latmon_ring_commit(&watch->ring);
	if (latmon_ring_overwrites(&watch->ring))
		return;
	latmon_notify_record(&watch->monitor->notify, &watch->reader_kick,
			     latmon_ring_used(&watch->ring) >= watch->ring.size / 2);
}

static bool follows_switches(const struct latmon_watch *watch)
{
	return watch->monitor->config.flags & (LATMON_CONFIG_SAMPLES | LATMON_CONFIG_SWITCHES);
}

/* Starts measuring, or takes up the monitor's new settings. */
void latmon_watch_attach(struct latmon_watch *watch, u64 period_ns)
{
	struct latmon_cpu *cpu = per_cpu_ptr(&latmon_cpus, watch->cpu);
	unsigned int kind;

	for (kind = 0; kind < LATMON_KINDS; kind++)
		WRITE_ONCE(watch->threshold_ns[kind], watch->monitor->config.threshold_ns[kind]);
	WRITE_ONCE(watch->syscall_threshold_ns, watch->monitor->config.syscall_threshold_ns);
	if (watch->attached) {
		latmon_sampler_change_period(watch, period_ns);
		return;
	}
	watch->attached = true;
	watch->arrival.task = NULL;
	watch->since_ns = watch->monitor->since_ns;
	watch->next = cpu->watches;
	/* Pairs with the dependent reads in latmon_for_each_watch(). */
	smp_store_release(&cpu->watches, watch);
	latmon_cpu_add_streams(cpu, follows_switches(watch));
	latmon_sampler_set_period(watch, period_ns);
}

/* On return the CPU has let go of it. */
void latmon_watch_detach(struct latmon_watch *watch)
{
	struct latmon_cpu *cpu = per_cpu_ptr(&latmon_cpus, watch->cpu);
	struct latmon_watch **link = &cpu->watches;

	if (!watch->attached)
		return;
	latmon_sampler_set_period(watch, 0);
	while (*link != watch)
		link = &(*link)->next;
	WRITE_ONCE(*link, watch->next);
	latmon_cpu_add_streams(cpu, -follows_switches(watch));
	latmon_gate_wait(watch->cpu);
	irq_work_sync(&watch->samples.irq_work);
	irq_work_sync(&watch->reader_kick.irq_work);
	irq_work_sync(&watch->alert_kick.irq_work);
	watch->attached = false;
}
