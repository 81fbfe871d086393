// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "record/stats.h"

/* The module keeps no higher number apart, so this also bounds what a file can ask for. */
#define MAX_SYSCALL 1023

struct row_entry {
	struct stats_row row; /* first, so that a row is its entry */
	UT_hash_handle hh;
};

bool stats_keep_processes;

uint64_t stats_row_worst(const struct stats_row *row)
{
	uint64_t worst = 0;

	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		worst = MAX(worst, row->hist[series].totals.max_ns);
	return worst;
}

uint64_t stats_row_count(const struct stats_row *row)
{
	return row->hist[LATMON_SERIES_WAKEUP].totals.count +
	       row->hist[LATMON_SERIES_PREEMPTED].totals.count +
	       row->hist[LATMON_SERIES_STALL].totals.count +
	       row->hist[LATMON_SERIES_INTERRUPTION].totals.count;
}

size_t row_table_length(const struct row_table *table)
{
	return table->count + !!stats_row_count(&table->other);
}

const struct stats_row *row_table_at(const struct row_table *table, size_t index)
{
	return index < table->count ? table->rows[index] : &table->other;
}

const struct stats_row *row_table_find(const struct row_table *table, uint64_t key)
{
	const struct row_entry *entry;

	HASH_FIND(hh, table->index, &key, sizeof(key), entry);
	return entry ? &entry->row : NULL;
}

static void add_reasons(uint64_t *stall_ns, const uint64_t *more)
{
	for (unsigned int reason = 0; reason < LATMON_REASONS; reason++)
		stall_ns[reason] += more[reason];
}

static void row_add(struct stats_row *row, const struct stats_row *more)
{
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		hist_add(&row->hist[series], &more->hist[series]);
	add_reasons(row->stall_ns, more->stall_ns);
}

static struct stats_row *table_get(struct row_table *table, uint64_t key)
{
	struct row_entry *entry;

	if (!key)
		return &table->other;
	entry = hash_get(table->index, row.key, &key, sizeof(key));
	if (HASH_COUNT(table->index) > table->count)
		*array_append(table->rows, table->count) = &entry->row;
	return &entry->row;
}

static void row_table_add(struct row_table *table, const struct stats_row *more)
{
	struct stats_row *row = table_get(table, more->key);

	if (more->key)
		row->task = more->task;
	row_add(row, more);
}

/* The main thread is first, even if ids have wrapped around. */
static uint32_t thread_rank(const struct latmon_task *task)
{
	return task->tid - task->pid;
}

static void process_table_add(struct row_table *table, const struct stats_row *more)
{
	const bool known = more->key && more->task.pid != LATMON_NONE;
	struct stats_row *row = table_get(table, known ? more->task.pid : 0);

	if (row->key && (!row->task.pid || thread_rank(&more->task) <= thread_rank(&row->task)))
		row->task = more->task;
	row_add(row, more);
}

static void row_table_merge(struct row_table *table, const struct row_table *later)
{
	for (size_t i = 0; i < row_table_length(later); i++)
		row_table_add(table, row_table_at(later, i));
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

/* Puts the rows in order, and folds those past @limit into the other row. */
static void row_table_keep_worst(struct row_table *table, size_t limit)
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

static void row_table_free(struct row_table *table)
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
	cpus = xrealloc(stats->cpus, (stats->cpu_count + 1) * sizeof(*cpus));
	memmove(&cpus[at + 1], &cpus[at], (stats->cpu_count++ - at) * sizeof(*cpus));
	cpus[at] = (struct cpu_stats){ .cpu = cpu };
	stats->cpus = cpus;
	return &cpus[at];
}

static void cpu_add(struct cpu_stats *cpu, const struct cpu_stats *more)
{
	cpu->missed += more->missed;
	cpu->produced += more->produced;
	cpu->lost += more->lost;
	cpu->unexplained += more->unexplained;
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		hist_add(&cpu->hist[series], &more->hist[series]);
	add_reasons(cpu->stall_ns, more->stall_ns);
}

static void add_cpu(struct stats *stats, const struct cpu_stats *more)
{
	cpu_add(get_cpu(stats, more->cpu), more);
	cpu_add(&stats->total, more);
}

static void add_raw_cpu(struct stats *stats, const struct latmon_cpu_stats *raw)
{
	struct cpu_stats cpu = {
		.cpu = raw->cpu,
		.missed = raw->missed,
		.produced = raw->produced,
		.lost = raw->lost,
		.unexplained = raw->unexplained,
	};

	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		hist_add_raw(&cpu.hist[series], LATMON_HIST(raw, series));
	memcpy(cpu.stall_ns, raw->stall_ns, sizeof(cpu.stall_ns));
	add_cpu(stats, &cpu);
}

static void add_row_to_total(struct cpu_stats *total, const struct stats_row *row)
{
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++) {
		struct hist *hist = &total->hist[series];

		hist->of_rows = series_has_rows(series);
		for (unsigned int i = 0; i < LATMON_ROW_BUCKETS; i++)
			hist->buckets[i] += row->hist[series].buckets[i];
		hist_add_totals(&hist->totals, row->hist[series].totals);
	}
	add_reasons(total->stall_ns, row->stall_ns);
}

static void add_raw_row(struct stats *stats, const struct latmon_row *raw, bool to_total)
{
	struct stats_row row = { .key = raw->task_key, .task = raw->task };

	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		if (series_has_rows(series))
			hist_add_raw(&row.hist[series], LATMON_HIST(raw, series));
	memcpy(row.stall_ns, raw->stall_ns, sizeof(row.stall_ns));
	if (!stats_row_count(&row))
		return;
	if (to_total)
		add_row_to_total(&stats->total, &row);
	row_table_add(&stats->tasks, &row);
	if (stats_keep_processes)
		process_table_add(&stats->processes, &row);
	row.key = raw->task.cgroup_id;
	row.task = (struct latmon_task){ .cgroup_id = row.key };
	row_table_add(&stats->cgroups, &row);
}

/* A search is enough: a machine uses a few dozen calls. */
static struct syscall_row *get_call(struct syscall_totals *totals, uint32_t nr, bool is_32bit)
{
	struct syscall_row *row;

	nr = nr > MAX_SYSCALL ? LATMON_NONE : nr;
	for (size_t i = 0; i < totals->count; i++)
		if (totals->rows[i]->nr == nr && totals->rows[i]->is_32bit == is_32bit)
			return totals->rows[i];
	row = xcalloc(1, sizeof(*row));
	row->nr = nr;
	row->is_32bit = is_32bit;
	*array_append(totals->rows, totals->count) = row;
	return row;
}

static uint64_t time_in(const struct syscall_row *row)
{
	uint64_t ns = 0;

	for (unsigned int outcome = 0; outcome < LATMON_OUTCOMES; outcome++)
		ns += row->outcomes[outcome].hist.totals.sum_ns;
	return ns;
}

static int compare_calls(const void *a, const void *b)
{
	const struct syscall_row *left = *(struct syscall_row *const *)a;
	const struct syscall_row *right = *(struct syscall_row *const *)b;

	if (time_in(left) != time_in(right))
		return time_in(left) > time_in(right) ? -1 : 1;
	if (left->nr != right->nr)
		return left->nr < right->nr ? -1 : 1;
	return left->is_32bit - right->is_32bit;
}

uint64_t syscall_running_ns(const struct syscall_outcome *outcome)
{
	uint64_t sum_ns = outcome->hist.totals.sum_ns;

	return sum_ns - MIN(sum_ns, outcome->asleep_ns + outcome->waiting_ns);
}

static void add_raw_call(struct stats *stats, const struct latmon_syscall_stats *raw)
{
	struct syscall_row *row =
		get_call(&stats->syscalls, raw->nr, raw->flags & LATMON_SYSCALL_32BIT);

	for (unsigned int outcome = 0; outcome < LATMON_OUTCOMES; outcome++) {
		hist_add_raw(&row->outcomes[outcome].hist, &raw->hist[outcome]);
		row->outcomes[outcome].asleep_ns += raw->hist[outcome].asleep_ns;
		row->outcomes[outcome].waiting_ns += raw->hist[outcome].waiting_ns;
	}
}

static void add_call(struct stats *stats, const struct syscall_row *more)
{
	struct syscall_row *row = get_call(&stats->syscalls, more->nr, more->is_32bit);

	for (unsigned int outcome = 0; outcome < LATMON_OUTCOMES; outcome++) {
		hist_add(&row->outcomes[outcome].hist, &more->outcomes[outcome].hist);
		row->outcomes[outcome].asleep_ns += more->outcomes[outcome].asleep_ns;
		row->outcomes[outcome].waiting_ns += more->outcomes[outcome].waiting_ns;
	}
}

static void free_unfinished(struct stats *stats)
{
	while (stats->unfinished_count)
		free(stats->unfinished[--stats->unfinished_count]);
	while (stats->stalled_count)
		free(stats->stalled[--stats->stalled_count]);
	while (stats->overdue_count)
		free(stats->overdue[--stats->overdue_count]);
}

static void keep_unfinished(struct stats *stats, const struct latmon_wait *wait)
{
	struct latmon_wait *copy = (struct latmon_wait *)record_copy(&wait->header);

	if (record_as_stall(&wait->header))
		stats->stalled[stats->stalled_count++] = copy;
	else if (record_as_cycle(&wait->header))
		stats->overdue[stats->overdue_count++] = copy;
	else
		stats->unfinished[stats->unfinished_count++] = copy;
}

/* What adding an interval and merging share, once their CPUs and rows are in. */
static void advance(struct stats *stats, const struct latmon_snapshot *snapshot)
{
	row_table_keep_worst(&stats->tasks, STATS_MAX_TASKS);
	row_table_keep_worst(&stats->processes, STATS_MAX_TASKS);
	row_table_keep_worst(&stats->cgroups, STATS_MAX_CGROUPS);
	if (stats->syscalls.count)
		qsort(stats->syscalls.rows, stats->syscalls.count, sizeof(struct syscall_row *),
		      compare_calls);
	stats->syscalls.unstarted += snapshot->syscalls_unstarted;
	stats->syscalls.unended += snapshot->syscalls_unended;
	stats->syscalls.open = snapshot->syscalls_open;
	if (!stats->end_ns)
		stats->start_ns = snapshot->start_ns;
	stats->end_ns = snapshot->end_ns;
	stats->untracked += snapshot->untracked;
	stats->failed_cpus = snapshot->failed_cpus;
	stats->unfinished_total = snapshot->unfinished;
	stats->stalled_total = snapshot->stalled;
	stats->overdue_total = snapshot->overdue;
	free_unfinished(stats);
}

void stats_add_interval(struct stats *stats, const struct interval *interval)
{
	for (size_t i = 0; i < interval->syscall_count; i++)
		add_raw_call(stats, &interval->syscalls[i]);
	for (size_t i = 0; i < interval->cpu_count; i++)
		add_raw_cpu(stats, &interval->cpus[i]);
	for (size_t i = 0; i < interval->row_count; i++)
		add_raw_row(stats, &interval->rows[i], interval->by_rows);
	loop_table_add(&stats->loops, interval);
	advance(stats, &interval->snapshot);
	for_each_unfinished(wait, interval)
		keep_unfinished(stats, wait);
}

void stats_merge(struct stats *stats, const struct stats *later)
{
	const struct latmon_snapshot snapshot = {
		.start_ns = later->start_ns,
		.end_ns = later->end_ns,
		.untracked = later->untracked,
		.unfinished = later->unfinished_total,
		.stalled = later->stalled_total,
		.overdue = later->overdue_total,
		.failed_cpus = later->failed_cpus,
		.syscalls_unstarted = later->syscalls.unstarted,
		.syscalls_unended = later->syscalls.unended,
		.syscalls_open = later->syscalls.open,
	};

	row_table_merge(&stats->tasks, &later->tasks);
	for (size_t i = 0; i < row_table_length(&later->processes); i++)
		process_table_add(&stats->processes, row_table_at(&later->processes, i));
	row_table_merge(&stats->cgroups, &later->cgroups);
	for (size_t i = 0; i < later->cpu_count; i++)
		add_cpu(stats, &later->cpus[i]);
	if (!later->end_ns)
		return;
	for (size_t i = 0; i < later->syscalls.count; i++)
		add_call(stats, later->syscalls.rows[i]);
	loop_table_merge(&stats->loops, &later->loops);
	advance(stats, &snapshot);
	for_each_unfinished(wait, later)
		keep_unfinished(stats, wait);
}

uint64_t cpu_stats_worst(const struct cpu_stats *cpu)
{
	uint64_t worst_ns = 0;

	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		worst_ns = MAX(worst_ns, cpu->hist[series].totals.max_ns);
	return worst_ns;
}

uint64_t stats_worst(const struct stats *stats)
{
	uint64_t worst = cpu_stats_worst(&stats->total);

	for_each_unfinished(wait, stats)
		if (!record_as_cycle(&wait->header))
			worst = MAX(worst, record_delay(&wait->header));
	return worst;
}

uint64_t stats_waiting(const struct stats *stats)
{
	return stats->total.hist[LATMON_SERIES_WAKEUP].totals.sum_ns +
	       stats->total.hist[LATMON_SERIES_PREEMPTED].totals.sum_ns;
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
	row_table_free(&stats->processes);
	row_table_free(&stats->cgroups);
	loop_table_free(&stats->loops);
	while (stats->syscalls.count)
		free(stats->syscalls.rows[--stats->syscalls.count]);
	free(stats->syscalls.rows);
	free(stats->cpus);
	memset(stats, 0, sizeof(*stats));
}
