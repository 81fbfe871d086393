// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "analysis/stats.h"
#include "lib/array.h"
#include "lib/hash.h"
#include "lib/record.h"

struct row_entry {
	struct stats_row row; /* first, so that a row is its entry */
	UT_hash_handle hh;
};

uint64_t stats_row_worst(const struct stats_row *row)
{
	uint64_t worst = 0;

	for (unsigned int series = 0; series < LATMON_ROW_SERIES; series++)
		worst = MAX(worst, row->hist[series].totals.max_ns);
	return worst;
}

uint64_t stats_row_count(const struct stats_row *row)
{
	return row->hist[LATMON_SERIES_WAKEUP].totals.count +
	       row->hist[LATMON_SERIES_PREEMPTED].totals.count;
}

size_t row_table_length(const struct row_table *table)
{
	return table->count + !!stats_row_count(&table->other);
}

const struct stats_row *row_table_at(const struct row_table *table, size_t index)
{
	return index < table->count ? table->rows[index] : &table->other;
}

static void row_add(struct stats_row *row, const struct stats_row *more)
{
	for (unsigned int series = 0; series < LATMON_ROW_SERIES; series++)
		row_hist_add(&row->hist[series], &more->hist[series]);
}

static struct stats_row *table_get(struct row_table *table, uint64_t key)
{
	struct row_entry *entry;

	if (!key)
		return &table->other;
	HASH_FIND(hh, table->index, &key, sizeof(key), entry);
	if (entry)
		return &entry->row;
	if (!array_make_room(table->rows, table->count, table->capacity))
		return NULL;
	entry = calloc(1, sizeof(*entry));
	if (!entry)
		return NULL;
	entry->row.key = key;
	HASH_ADD(hh, table->index, row.key, sizeof(key), entry);
	if (!hash_was_added(entry)) {
		free(entry);
		return NULL;
	}
	table->rows[table->count++] = &entry->row;
	return &entry->row;
}

static int table_add(struct row_table *table, const struct stats_row *more)
{
	struct stats_row *row = table_get(table, more->key);

	if (!row)
		return -ENOMEM;
	if (more->key)
		row->task = more->task;
	row_add(row, more);
	return 0;
}

static int table_merge(struct row_table *table, const struct row_table *later)
{
	int err = table_add(table, &later->other);

	for (size_t i = 0; i < later->count && !err; i++)
		err = table_add(table, later->rows[i]);
	return err;
}

static int compare_rows(const void *left, const void *right)
{
	const struct stats_row *a = *(struct stats_row *const *)left;
	const struct stats_row *b = *(struct stats_row *const *)right;
	uint64_t worst_a = stats_row_worst(a), worst_b = stats_row_worst(b);

	if (worst_a != worst_b)
		return worst_a > worst_b ? -1 : 1;
	return (a->key > b->key) - (a->key < b->key);
}

static void table_keep_worst(struct row_table *table, size_t limit)
{
	if (table->count)
		qsort(table->rows, table->count, sizeof(*table->rows), compare_rows);
	while (table->count > limit) {
		struct row_entry *entry = (struct row_entry *)table->rows[--table->count];

		row_add(&table->other, &entry->row);
		HASH_DEL(table->index, entry);
		free(entry);
	}
}

static void table_free(struct row_table *table)
{
	hash_free_all(table->index);
	free(table->rows);
}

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
	err = table_add(&stats->tasks, &row);
	row.key = raw->task.cgroup_id;
	row.task = (struct latmon_task){ .cgroup_id = row.key };
	return err ?: table_add(&stats->cgroups, &row);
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
	table_keep_worst(&stats->tasks, STATS_MAX_TASKS);
	table_keep_worst(&stats->cgroups, STATS_MAX_CGROUPS);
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
	int err = table_merge(&stats->tasks, &later->tasks);

	if (!err)
		err = table_merge(&stats->cgroups, &later->cgroups);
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
	table_free(&stats->tasks);
	table_free(&stats->cgroups);
	syscall_totals_clear(&stats->syscalls);
	free(stats->cpus);
	memset(stats, 0, sizeof(*stats));
}
