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
#include "monitor/monitor.h"
#include "monitor/rows.h"
#include "trace/stall.h"

int latmon_intervals_create(struct latmon_monitor *monitor)
{
	struct latmon_intervals *intervals = &monitor->intervals;
	const bool want_rows = monitor->config.flags & LATMON_CONFIG_ROWS;
	unsigned int i;

	intervals->cpus = kzalloc(cpumask_size(), GFP_KERNEL);
	intervals->open_stall = monitor->stalls ? vzalloc(sizeof(*intervals->open_stall)) : NULL;
	for (i = 0; i < 2; i++) {
		intervals->stalled[i] =
			monitor->stalls ? vzalloc(sizeof(struct latmon_unfinished)) : NULL;
		intervals->unfinished[i] = vzalloc(sizeof(struct latmon_unfinished));
		intervals->rows[i] = want_rows ? latmon_rows_create(monitor->pid_ns) : NULL;
		if (!intervals->cpus || !intervals->unfinished[i] ||
		    (monitor->stalls && !(intervals->stalled[i] && intervals->open_stall)) ||
		    (want_rows && !intervals->rows[i])) {
			latmon_intervals_destroy(intervals);
			return -ENOMEM;
		}
	}
	return 0;
}

void latmon_intervals_destroy(struct latmon_intervals *intervals)
{
	unsigned int i;

	for (i = 0; i < 2; i++) {
		vfree(intervals->rows[i]);
		vfree(intervals->unfinished[i]);
		vfree(intervals->stalled[i]);
	}
	vfree(intervals->open_stall);
	kfree(intervals->cpus);
	memset(intervals, 0, sizeof(*intervals));
}

size_t latmon_intervals_memory(const struct latmon_intervals *intervals)
{
	return 2 * ((intervals->rows[0] ? latmon_rows_memory() : 0) +
		    (!!intervals->unfinished[0] + !!intervals->stalled[0]) *
			    sizeof(struct latmon_unfinished));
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

	latmon_unfinished_collect(intervals->unfinished[intervals->live],
				  intervals->stalled[intervals->live], monitor);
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
	latmon_unfinished_clear(intervals->stalled[spare]);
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
	u64 untracked;

	if (monitor->state == LATMON_STATE_NEW)
		return -ENODATA;
	clear_spare(monitor);
	if (running)
		latmon_intervals_note_unfinished(monitor);
	*snapshot = (struct latmon_snapshot){
		.unfinished = intervals->unfinished[intervals->live]->total,
		.syscalls_open = intervals->unfinished[intervals->live]->syscalls,
		.stalled = monitor->stalls ? intervals->stalled[intervals->live]->total : 0,
	};

	cpus_read_lock();
	swap_counters(monitor);
	snapshot->end_ns = running ? latmon_now() : intervals->stop_ns;
	snapshot->failed_cpus = running ? count_failed_cpus(monitor) : 0;
	cpus_read_unlock();

	finish_pending(monitor);
	total_syscalls(monitor, snapshot);
	untracked = running ? latmon_total_untracked() : intervals->stop_untracked;
	snapshot->start_ns = intervals->start_ns;
	snapshot->untracked = untracked - intervals->start_untracked;
	intervals->start_ns = snapshot->end_ns;
	intervals->start_untracked = untracked;
	intervals->has_snapshot = true;
	return 0;
}

static int measure_part(const struct latmon_monitor *monitor, struct latmon_fetch *fetch)
{
	const struct latmon_intervals *intervals = &monitor->intervals;
	const unsigned int done = !intervals->live;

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
		fetch->total = intervals->unfinished[done]->count;
		fetch->entry_size = sizeof(union latmon_unfinished_record);
		return 0;
	case LATMON_PART_STALLED:
		fetch->total = monitor->stalls ? intervals->stalled[done]->count : 0;
		fetch->entry_size = sizeof(union latmon_unfinished_record);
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
	case LATMON_PART_STALLED:
		return &intervals->stalled[done]->records[index];
	default:
		return &intervals->unfinished[done]->records[index];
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
