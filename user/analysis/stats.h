/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of one interval or of many: totals, CPUs, tasks, cgroups and unfinished waits. */
#ifndef LATMON_ANALYSIS_STATS_H
#define LATMON_ANALYSIS_STATS_H

#include "analysis/row_table.h"
#include "analysis/syscalls.h"
#include "lib/cpuset.h"
#include "lib/interval.h"

/*
 * Past these, the rows with the smallest worst delay are folded into the table's other row. So
 * memory is bounded on a host that forks for days, and the worst rows stay.
 */
#define STATS_MAX_TASKS	  8192
#define STATS_MAX_CGROUPS 1024

struct cpu_stats {
	uint32_t cpu; /* unused in a total */
	uint64_t missed;
	uint64_t produced;
	uint64_t lost;
	uint64_t unexplained;
	struct hist hist[LATMON_SERIES];
};

/* All zeros is empty. About 32 KiB. */
struct stats {
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t untracked;
	struct cpu_stats total;
	struct cpu_stats *cpus; /* in order of CPU number */
	size_t cpu_count;
	struct row_table tasks;
	struct row_table cgroups;
	struct syscall_totals syscalls;

	/* These describe the moment end_ns, so adding replaces them. */
	uint32_t failed_cpus;
	uint32_t unfinished_total;
	struct latmon_wait *unfinished[LATMON_MAX_UNFINISHED]; /* longest first, with causes */
	size_t unfinished_count;
};

/* Frees what it holds and leaves it empty. */
void stats_clear(struct stats *stats);

/* Each adds a later stretch of time, and returns 0 or -ENOMEM. */
int stats_add_interval(struct stats *stats, const struct interval *interval);
int stats_merge(struct stats *stats, const struct stats *later);

/* The longest delay or tick lateness. */
uint64_t cpu_stats_worst(const struct cpu_stats *cpu);

/* The longest delay, unfinished wait or tick lateness. */
uint64_t stats_worst(const struct stats *stats);

/* The CPUs that have figures. */
struct cpuset stats_cpus(const struct stats *stats);

#endif
