/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of one interval or of many: totals, CPUs, tasks, cgroups and unfinished waits. */
#ifndef LATMON_ANALYSIS_STATS_H
#define LATMON_ANALYSIS_STATS_H

#include "analysis/hist.h"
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

/* A task or a cgroup. */
struct stats_row {
	uint64_t key;		 /* the task_key or the cgroup id; 0 in an other row */
	struct latmon_task task; /* at its latest wait; for a cgroup only cgroup_id is set */
	struct row_hist hist[LATMON_ROW_SERIES];
};

struct row_table {
	struct stats_row **rows; /* worst delay first; valid until the table changes */
	size_t count;
	struct stats_row other;	 /* the waits that have no row of their own */
	struct row_entry *index; /* private, like @capacity */
	size_t capacity;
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

/* Over both kinds of wait: the longest delay, and the number of waits. */
uint64_t stats_row_worst(const struct stats_row *row);
uint64_t stats_row_count(const struct stats_row *row);

/* The CPUs that have figures. */
struct cpuset stats_cpus(const struct stats *stats);

/* A table's rows, followed by its other row unless that is empty. */
size_t row_table_length(const struct row_table *table);
const struct stats_row *row_table_at(const struct row_table *table, size_t index);

#endif
