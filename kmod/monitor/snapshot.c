// SPDX-License-Identifier: GPL-2.0
/*
 * A monitor's figures are double-buffered. A snapshot points the CPUs at the clean one of each, calls
 * latmon_synchronize_cpu(), and then has the other to itself: whole, and without an interrupt.
 */
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <linux/uaccess.h>

#include "core/syscall_table.h"
#include "monitor/cycles.h"
#include "monitor/monitor.h"
#include "monitor/rows.h"
#include "trace/stall.h"

/* The caller destroys them after a failure too. */
int latmon_intervals_create(struct latmon_monitor *monitor)
{
	const bool wanted[LATMON_UNFINISHED_TYPES] = { true, monitor->stalls, monitor->cycles };
	struct latmon_intervals *intervals = &monitor->intervals;
	const bool want_rows = monitor->config.flags & LATMON_CONFIG_ROWS;
	unsigned int i, type;

	intervals->cpus = kzalloc(cpumask_size(), GFP_KERNEL);
	intervals->open_stall = monitor->stalls ? vzalloc(sizeof(*intervals->open_stall)) : NULL;
	if (!intervals->cpus || (monitor->stalls && !intervals->open_stall))
		return -ENOMEM;
	for (i = 0; i < 2; i++) {
		intervals->rows[i] = want_rows ? latmon_rows_create(monitor->pid_ns) : NULL;
		if (want_rows && !intervals->rows[i])
			return -ENOMEM;
		for (type = 0; type < LATMON_UNFINISHED_TYPES; type++) {
			if (!wanted[type])
				continue;
			intervals->unfinished[i][type] = vzalloc(sizeof(struct latmon_unfinished));
			if (!intervals->unfinished[i][type])
				return -ENOMEM;
		}
	}
	return 0;
}

void latmon_intervals_destroy(struct latmon_intervals *intervals)
{
	unsigned int i, type;

	for (i = 0; i < 2; i++) {
		vfree(intervals->rows[i]);
		for (type = 0; type < LATMON_UNFINISHED_TYPES; type++)
			vfree(intervals->unfinished[i][type]);
	}
	vfree(intervals->open_stall);
	kfree(intervals->cpus);
	memset(intervals, 0, sizeof(*intervals));
}

size_t latmon_intervals_memory(const struct latmon_intervals *intervals)
{
	size_t bytes = intervals->rows[0] ? latmon_rows_memory() : 0;
	unsigned int type;

	for (type = 0; type < LATMON_UNFINISHED_TYPES; type++)
		bytes += intervals->unfinished[0][type] ? sizeof(struct latmon_unfinished) : 0;
	return 2 * bytes;
}

void latmon_intervals_start(struct latmon_intervals *intervals, u64 now)
{
	intervals->start_ns = now;
	intervals->start_untracked = latmon_total_untracked();
	intervals->first_ns = now;
	intervals->first_untracked = intervals->start_untracked;
}

/* While the monitor runs. What it finds belongs to the interval that is ending. */
void latmon_intervals_note_unfinished(struct latmon_monitor *monitor)
{
	const struct latmon_intervals *intervals = &monitor->intervals;

	latmon_unfinished_collect(intervals->unfinished[intervals->live], monitor);
}

void latmon_intervals_stop(struct latmon_intervals *intervals, u64 now)
{
	intervals->stop_ns = now;
	intervals->stop_untracked = latmon_total_untracked();
}

u64 latmon_intervals_untracked(const struct latmon_intervals *intervals)
{
	return (intervals->stop_ns ? intervals->stop_untracked : latmon_total_untracked()) -
	       intervals->first_untracked;
}

static void clear_spare(struct latmon_monitor *monitor)
{
	struct latmon_intervals *intervals = &monitor->intervals;
	const unsigned int spare = !intervals->live;
	unsigned int cpu;

	for_each_cpu(cpu, intervals->cpus) {
		latmon_counters_clear(monitor->mcpus[cpu], spare);
		cond_resched();
	}
	if (intervals->rows[spare])
		latmon_rows_clear(intervals->rows[spare]);
	latmon_unfinished_clear(intervals->unfinished[spare]);
	if (monitor->cycles)
		latmon_loops_clear(&monitor->cycles->loops[spare]);
}

/* Under the CPU hotplug lock, so that a CPU that comes online cannot pick the counters that are being left. */
static void swap_counters(struct latmon_monitor *monitor)
{
	struct latmon_intervals *intervals = &monitor->intervals;
	struct latmon_monitor_cpu *mcpu;
	unsigned int cpu;

	intervals->live = !intervals->live;
	latmon_for_each_seen_cpu(mcpu, monitor, cpu) {
		cpumask_set_cpu(cpu, intervals->cpus);
		/* It is cleared first. Pairs with the dependent reads of mcpu->counters. */
		smp_store_release(&mcpu->counters, &mcpu->buffers[intervals->live]);
	}
	for_each_cpu(cpu, intervals->cpus)
		latmon_synchronize_cpu(cpu);
}

static u32 count_failed_cpus(const struct latmon_monitor *monitor)
{
	unsigned int cpu;
	u32 count = 0;

	for_each_cpu_and(cpu, monitor->cpus, cpu_online_mask)
		count += !monitor->mcpus[cpu];
	return count;
}

/* NULL if the monitor does not time system calls. */
static const struct latmon_syscall_table *done_syscalls(const struct latmon_monitor *monitor,
							unsigned int cpu)
{
	return monitor->mcpus[cpu]->buffers[!monitor->intervals.live].syscalls;
}

static void total_syscalls(struct latmon_monitor *monitor, struct latmon_snapshot *snapshot)
{
	struct latmon_intervals *intervals = &monitor->intervals;
	unsigned int cpu;

	intervals->syscall_rows = 0;
	for_each_cpu(cpu, intervals->cpus) {
		const struct latmon_syscall_table *table = done_syscalls(monitor, cpu);

		if (!table)
			return;
		intervals->syscall_rows += table->used;
		snapshot->syscalls_unstarted += table->unstarted;
		snapshot->syscalls_unended += table->unended;
	}
}

/* So that every record which the interval counts is in its ring. */
static void finish_pending(struct latmon_monitor *monitor)
{
	unsigned int cpu;

	latmon_finish_pending(monitor);
	for_each_cpu(cpu, monitor->intervals.cpus) {
		struct latmon_monitor_cpu *mcpu = monitor->mcpus[cpu];

		mcpu->buffers[!monitor->intervals.live].stats.unexplained +=
			latmon_pending_take_unexplained(&mcpu->pending);
	}
}

int latmon_snapshot_take(struct latmon_monitor *monitor, struct latmon_snapshot *snapshot)
{
	struct latmon_intervals *intervals = &monitor->intervals;
	const bool running = monitor->state == LATMON_STATE_RUNNING;
	struct latmon_unfinished *const *lists = intervals->unfinished[intervals->live];
	u64 untracked;

	if (monitor->state == LATMON_STATE_NEW)
		return -ENODATA;
	clear_spare(monitor);
	if (running)
		latmon_intervals_note_unfinished(monitor);
	*snapshot = (struct latmon_snapshot){
		.unfinished = lists[LATMON_UNFINISHED_WAITS]->total,
		.syscalls_open = lists[LATMON_UNFINISHED_WAITS]->syscalls,
		.stalled = monitor->stalls ? lists[LATMON_UNFINISHED_STALLS]->total : 0,
		.overdue = monitor->cycles ? lists[LATMON_UNFINISHED_CYCLES]->total : 0,
	};

	cpus_read_lock();
	swap_counters(monitor);
	snapshot->end_ns = running ? latmon_now() : intervals->stop_ns;
	snapshot->failed_cpus = running ? count_failed_cpus(monitor) : 0;
	cpus_read_unlock();

	finish_pending(monitor);
	total_syscalls(monitor, snapshot);
	if (monitor->cycles)
		snapshot->unfollowed =
			atomic_read(&monitor->cycles->loops[!intervals->live].unfollowed);
	untracked = running ? latmon_total_untracked() : intervals->stop_untracked;
	snapshot->start_ns = intervals->start_ns;
	snapshot->untracked = untracked - intervals->start_untracked;
	intervals->start_ns = snapshot->end_ns;
	intervals->start_untracked = untracked;
	intervals->has_snapshot = true;
	return 0;
}

/* NULL if the monitor has none. */
static const struct latmon_unfinished *done_list(const struct latmon_intervals *intervals,
						 enum latmon_part part)
{
	struct latmon_unfinished *const *lists = intervals->unfinished[!intervals->live];

	if (part == LATMON_PART_UNFINISHED)
		return lists[LATMON_UNFINISHED_WAITS];
	return lists[part == LATMON_PART_STALLED ? LATMON_UNFINISHED_STALLS :
						   LATMON_UNFINISHED_CYCLES];
}

static int measure_part(const struct latmon_monitor *monitor, struct latmon_fetch *fetch)
{
	const struct latmon_intervals *intervals = &monitor->intervals;
	const unsigned int done = !intervals->live;
	const struct latmon_unfinished *list;

	switch (fetch->part) {
	case LATMON_PART_CPUS:
		fetch->total = cpumask_weight(intervals->cpus);
		fetch->entry_size = sizeof(struct latmon_cpu_stats);
		return 0;
	case LATMON_PART_ROWS:
		fetch->total = intervals->rows[done] ? latmon_rows_count(intervals->rows[done]) : 0;
		fetch->entry_size = sizeof(struct latmon_row);
		return 0;
	case LATMON_PART_UNFINISHED:
	case LATMON_PART_STALLED:
	case LATMON_PART_OVERDUE:
		list = done_list(intervals, fetch->part);
		fetch->total = list ? list->count : 0;
		fetch->entry_size = sizeof(union latmon_unfinished_record);
		return 0;
	case LATMON_PART_LOOPS:
		fetch->total =
			monitor->cycles ? latmon_loops_count(&monitor->cycles->loops[done]) : 0;
		fetch->entry_size = sizeof(struct latmon_loop);
		return 0;
	case LATMON_PART_SOURCES:
		fetch->total = latmon_sources_size(&monitor->config) ?
				       cpumask_weight(intervals->cpus) * LATMON_SOURCE_ROWS :
				       0;
		fetch->entry_size = sizeof(struct latmon_source);
		return 0;
	case LATMON_PART_SYSCALLS:
		fetch->total = intervals->syscall_rows;
		fetch->entry_size = sizeof(struct latmon_syscall_stats);
		return 0;
	case LATMON_PART_MICROSECONDS:
		fetch->total =
			monitor->config.microsecond_bins ? cpumask_weight(intervals->cpus) : 0;
		fetch->entry_size = latmon_microseconds_size(&monitor->config) ?:
					    sizeof(struct latmon_microseconds);
		return 0;
	}
	return -EINVAL;
}

static unsigned int nth_cpu(const struct cpumask *cpus, u32 index)
{
	unsigned int cpu = cpumask_first(cpus);

	while (index--)
		cpu = cpumask_next(cpu, cpus);
	return cpu;
}

static const void *nth_syscall_row(const struct latmon_monitor *monitor, u32 index)
{
	unsigned int cpu = cpumask_first(monitor->intervals.cpus);

	while (index >= done_syscalls(monitor, cpu)->used) {
		index -= done_syscalls(monitor, cpu)->used;
		cpu = cpumask_next(cpu, monitor->intervals.cpus);
	}
	return &done_syscalls(monitor, cpu)->rows[index];
}

static const void *entry_at(struct latmon_monitor *monitor, enum latmon_part part, u32 index)
{
	const struct latmon_intervals *intervals = &monitor->intervals;
	const unsigned int done = !intervals->live;

	switch (part) {
	case LATMON_PART_CPUS:
		return &monitor->mcpus[nth_cpu(intervals->cpus, index)]->buffers[done].stats;
	case LATMON_PART_MICROSECONDS:
		return monitor->mcpus[nth_cpu(intervals->cpus, index)]->buffers[done].microseconds;
	case LATMON_PART_SYSCALLS:
		return nth_syscall_row(monitor, index);
	case LATMON_PART_ROWS:
		return latmon_rows_export(intervals->rows[done], index);
	case LATMON_PART_LOOPS:
		return &monitor->cycles->loops[done].rows[index];
	case LATMON_PART_SOURCES:
		return monitor->mcpus[nth_cpu(intervals->cpus, index / LATMON_SOURCE_ROWS)]
			       ->buffers[done]
			       .sources->rows +
		       index % LATMON_SOURCE_ROWS;
	default:
		return &done_list(intervals, part)->records[index];
	}
}

int latmon_snapshot_fetch(struct latmon_monitor *monitor, struct latmon_fetch *fetch)
{
	u8 __user *buffer = u64_to_user_ptr(fetch->buffer);
	u32 i;
	int err;

	if (!monitor->intervals.has_snapshot)
		return -ENODATA;
	err = measure_part(monitor, fetch);
	if (err)
		return err;
	fetch->count = min(fetch->buffer_size / fetch->entry_size,
			   fetch->total - min(fetch->first, fetch->total));
	for (i = 0; i < fetch->count; i++, buffer += fetch->entry_size) {
		if (copy_to_user(buffer, entry_at(monitor, fetch->part, fetch->first + i),
				 fetch->entry_size))
			return -EFAULT;
		cond_resched();
	}
	return 0;
}
