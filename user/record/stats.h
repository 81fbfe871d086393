/* SPDX-License-Identifier: GPL-2.0 */
/* The figures of one interval or of many: CPUs, tasks, cgroups, calls, loops and unfinished delays. */
#ifndef LATMON_RECORD_STATS_H
#define LATMON_RECORD_STATS_H

#include "base/cpuset.h"
#include "record/hist.h"
#include "record/loops.h"
#include "record/record.h"

/*
 * Past these, the rows with the smallest worst delay are folded into the table's other row. So
 * memory is bounded on a host that forks for days, and the worst rows stay.
 */
#define STATS_MAX_TASKS	  8192
#define STATS_MAX_CGROUPS 1024

/* Whether rows are also added up by process, under the limit for tasks. Set it before any is. */
extern bool stats_keep_processes;

/* A task, a process or a cgroup. A process has the @task of its first thread that has a row. */
struct stats_row {
	uint64_t key;		 /* the task_key, pid or cgroup id; 0 in an other row */
	struct latmon_task task; /* at its latest wait; for a cgroup only cgroup_id is set */
	struct row_hist hist[LATMON_ALL_SERIES]; /* that of ticks stays empty */
	uint64_t stall_ns[LATMON_REASONS];
};

/* All zeros is empty. */
struct row_table {
	struct stats_row **rows; /* worst delay first; valid until the table changes */
	size_t count;
	struct stats_row other;	 /* the waits that have no row of their own */
	struct row_entry *index; /* private */
};

/* Over every kind: the longest delay, and how many there were. */
uint64_t stats_row_worst(const struct stats_row *row);
uint64_t stats_row_count(const struct stats_row *row);

/* A table's rows, followed by its other row unless that is empty. */
size_t row_table_length(const struct row_table *table);
const struct stats_row *row_table_at(const struct row_table *table, size_t index);

/* NULL if it has no row with @key. */
const struct stats_row *row_table_find(const struct row_table *table, uint64_t key);

/* The calls of one number that ended in one way. */
struct syscall_outcome {
	struct call_hist hist;
	uint64_t asleep_ns;
	uint64_t waiting_ns;
};

struct syscall_row {
	uint32_t nr; /* LATMON_NONE for the calls that have no row of their own */
	bool is_32bit;
	struct syscall_outcome outcomes[LATMON_OUTCOMES];
};

/* All zeros is empty. */
struct syscall_totals {
	struct syscall_row **rows; /* most time first; valid until they change */
	size_t count;
	uint64_t unstarted;
	uint64_t unended;
	uint32_t open; /* at the end of the latest interval */
};

uint64_t syscall_running_ns(const struct syscall_outcome *outcome);

struct cpu_stats {
	uint32_t cpu; /* unused in a total */
	uint64_t missed;
	uint64_t produced;
	uint64_t lost;
	uint64_t unexplained;
	struct hist hist[LATMON_ALL_SERIES];
	uint64_t stall_ns[LATMON_REASONS];
};

/* All zeros is empty. About 50 KiB. */
struct stats {
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t untracked;
	struct cpu_stats total;
	struct cpu_stats *cpus; /* in order of CPU number */
	size_t cpu_count;
	struct row_table tasks;
	struct row_table processes;
	struct row_table cgroups;
	struct syscall_totals syscalls;
	struct loop_table loops;

	/* These describe the moment end_ns, so adding replaces them. */
	uint32_t failed_cpus;
	uint32_t unfinished_total;
	struct latmon_wait *unfinished[LATMON_MAX_UNFINISHED]; /* longest first, with causes */
	size_t unfinished_count;
	uint32_t stalled_total;
	struct latmon_wait *stalled[LATMON_MAX_UNFINISHED]; /* unfinished stalls, likewise */
	size_t stalled_count;
	uint32_t overdue_total;
	struct latmon_wait *overdue[LATMON_MAX_UNFINISHED]; /* and cycles */
	size_t overdue_count;
};

/* Frees what it holds and leaves it empty. */
void stats_clear(struct stats *stats);

/* Each adds a later stretch of time. */
void stats_add_interval(struct stats *stats, const struct interval *interval);
void stats_merge(struct stats *stats, const struct stats *later);

/* The longest delay of any kind that has a threshold. */
uint64_t cpu_stats_worst(const struct cpu_stats *cpu);

/* The same, unfinished ones included. */
uint64_t stats_worst(const struct stats *stats);

/* The cycles that passed their deadline, unfinished ones included. */
static inline uint64_t stats_missed(const struct stats *stats)
{
	return stats->loops.missed + stats->overdue_total;
}

/* The length of all the waits that have ended. */
uint64_t stats_waiting(const struct stats *stats);

/* The CPUs that have figures. */
struct cpuset stats_cpus(const struct stats *stats);

#endif
