// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/stats.h"
#include "lib/record.h"

static struct cpu_stats *get_cpu(struct stats *stats, uint32_t cpu)
{
	struct cpu_stats *cpus;
	size_t at = stats->cpu_count;

	while (at && stats->cpus[at - 1].cpu > cpu)
		at--;
	if (at && stats->cpus[at - 1].cpu == cpu)
		return &stats->cpus[at - 1];
	cpus = reallocarray(stats->cpus, stats->cpu_count + 1, sizeof(*cpus));
	if (!cpus)
		return NULL;
	memmove(&cpus[at + 1], &cpus[at], (stats->cpu_count++ - at) * sizeof(*cpus));
	memset(&cpus[at], 0, sizeof(*cpus));
	cpus[at].cpu = cpu;
	stats->cpus = cpus;
	return &cpus[at];
}

static void cpu_add(struct cpu_stats *cpu, const struct cpu_stats *more)
{
	cpu->missed += more->missed;
	cpu->produced += more->produced;
	cpu->lost += more->lost;
	cpu->unexplained += more->unexplained;
	for (unsigned int series = 0; series < LATMON_SERIES; series++)
		hist_add(&cpu->hist[series], &more->hist[series]);
}

static int add_cpu(struct stats *stats, const struct cpu_stats *more)
{
	struct cpu_stats *cpu = get_cpu(stats, more->cpu);

	if (!cpu)
		return -ENOMEM;
	cpu_add(cpu, more);
	cpu_add(&stats->total, more);
	return 0;
}

static int add_raw_cpu(struct stats *stats, const struct latmon_cpu_stats *raw)
{
	struct cpu_stats cpu = {
		.cpu = raw->cpu,
		.missed = raw->missed,
		.produced = raw->produced,
		.lost = raw->lost,
		.unexplained = raw->unexplained,
	};

	for (unsigned int series = 0; series < LATMON_SERIES; series++)
		hist_add_raw(&cpu.hist[series], &raw->hist[series]);
	return add_cpu(stats, &cpu);
}

static int add_raw_row(struct stats *stats, const struct latmon_row *raw)
{
	struct stats_row row = { .key = raw->task_key, .task = raw->task };
	int err;

	for (unsigned int series = 0; series < LATMON_ROW_SERIES; series++)
		row_hist_add_raw(&row.hist[series], &raw->hist[series]);
	if (!stats_row_count(&row))
		return 0;
	err = row_table_add(&stats->tasks, &row);
	row.key = raw->task.cgroup_id;
	row.task = (struct latmon_task){ .cgroup_id = row.key };
	return err ?: row_table_add(&stats->cgroups, &row);
}

static void free_unfinished(struct stats *stats)
{
	while (stats->unfinished_count)
		free(stats->unfinished[--stats->unfinished_count]);
}

/* What adding an interval and merging share, once their CPUs and rows are in. */
static int advance(struct stats *stats, const struct latmon_snapshot *snapshot,
		   const struct latmon_wait *const *unfinished, size_t count)
{
	row_table_keep_worst(&stats->tasks, STATS_MAX_TASKS);
	row_table_keep_worst(&stats->cgroups, STATS_MAX_CGROUPS);
	if (!stats->end_ns)
		stats->start_ns = snapshot->start_ns;
	stats->end_ns = snapshot->end_ns;
	stats->untracked += snapshot->untracked;
	stats->failed_cpus = snapshot->failed_cpus;
	stats->unfinished_total = snapshot->unfinished;
	free_unfinished(stats);
	for (size_t i = 0; i < count; i++) {
		stats->unfinished[i] = (struct latmon_wait *)record_copy(&unfinished[i]->header);
		if (!stats->unfinished[i])
			return -ENOMEM;
		stats->unfinished_count++;
	}
	return 0;
}

int stats_add_interval(struct stats *stats, const struct interval *interval)
{
	int err = syscall_totals_add(&stats->syscalls, interval);

	for (size_t i = 0; i < interval->cpu_count && !err; i++)
		err = add_raw_cpu(stats, &interval->cpus[i]);
	for (size_t i = 0; i < interval->row_count && !err; i++)
		err = add_raw_row(stats, &interval->rows[i]);
	return err   ?:
		       advance(stats, &interval->snapshot, interval->unfinished,
			       interval->unfinished_count);
}

int stats_merge(struct stats *stats, const struct stats *later)
{
	const struct latmon_snapshot snapshot = {
		.start_ns = later->start_ns,
		.end_ns = later->end_ns,
		.untracked = later->untracked,
		.unfinished = later->unfinished_total,
		.failed_cpus = later->failed_cpus,
	};
	int err = row_table_merge(&stats->tasks, &later->tasks);

	if (!err)
		err = row_table_merge(&stats->cgroups, &later->cgroups);
	for (size_t i = 0; i < later->cpu_count && !err; i++)
		err = add_cpu(stats, &later->cpus[i]);
	if (err || !later->end_ns)
		return err;
	if (syscall_totals_merge(&stats->syscalls, &later->syscalls))
		return -ENOMEM;
	return advance(stats, &snapshot, (const struct latmon_wait *const *)later->unfinished,
		       later->unfinished_count);
}

uint64_t cpu_stats_worst(const struct cpu_stats *cpu)
{
	uint64_t worst_ns = 0;

	for (unsigned int series = 0; series < LATMON_SERIES; series++)
		worst_ns = MAX(worst_ns, cpu->hist[series].totals.max_ns);
	return worst_ns;
}

uint64_t stats_worst(const struct stats *stats)
{
	uint64_t worst = cpu_stats_worst(&stats->total);

	for (size_t i = 0; i < stats->unfinished_count; i++)
		worst = MAX(worst, record_delay(&stats->unfinished[i]->header));
	return worst;
}

struct cpuset stats_cpus(const struct stats *stats)
{
	struct cpuset cpus = {};

	for (size_t i = 0; i < stats->cpu_count; i++)
		cpuset_add(&cpus, stats->cpus[i].cpu);
	return cpus;
}

void stats_clear(struct stats *stats)
{
	free_unfinished(stats);
	row_table_free(&stats->tasks);
	row_table_free(&stats->cgroups);
	syscall_totals_clear(&stats->syscalls);
	free(stats->cpus);
	memset(stats, 0, sizeof(*stats));
}
