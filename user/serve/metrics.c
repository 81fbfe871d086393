// SPDX-License-Identifier: GPL-2.0
#include "base/duration.h"
#include "base/text.h"
#include "record/record.h"
#include "reports/culprits/culprits.h"
#include "serve/metrics.h"

/*
 * A quiet cgroup is first hidden, and only later can lose its row. So a reader has seen its
 * counters end before they can begin again from zero.
 */
#define CGROUP_HIDE_NS	(600 * NS_PER_S)
#define CGROUP_REUSE_NS (900 * NS_PER_S)

/* Paths that are the same once repaired and cut share a row, since a label must be unique. */
static void make_label(char *label, const char *path, uint64_t depth)
{
	char *end = text_to_utf8(label, CGROUP_LABEL_SIZE, path);

	if (!depth)
		return;
	while (*end && depth--)
		end = strchrnul(end + 1, '/');
	*end = '\0';
}

static void free_quiet_rows(struct cgroup_metrics *table, uint64_t now)
{
	struct cgroup_counters *row, *next;

	table->full_until_ns = now + CGROUP_REUSE_NS;
	HASH_ITER(hh, table->rows, row, next) {
		uint64_t reusable_ns = row->active_ns + CGROUP_REUSE_NS;

		if (reusable_ns > now) {
			table->full_until_ns = MIN(table->full_until_ns, reusable_ns);
			continue;
		}
		HASH_DEL(table->rows, row);
		free(row);
	}
}

static bool make_room(struct cgroup_metrics *table, bool in_outlier, uint64_t now)
{
	uint64_t limit = in_outlier ? table->limit : table->limit - table->limit / 4;

	if (HASH_COUNT(table->rows) >= limit && now >= table->full_until_ns)
		free_quiet_rows(table, now);
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot see that the head has no prev. */
	return HASH_COUNT(table->rows) < limit;
}

struct cgroup_counters *cgroup_metrics_row(struct cgroup_metrics *table, const char *path,
					   bool in_outlier, uint64_t now)
{
	char label[CGROUP_LABEL_SIZE];
	struct cgroup_counters *row;

	if (!path)
		return &table->other;
	make_label(label, path, table->depth);
	HASH_FIND_STR(table->rows, label, row);
	if (!row && make_room(table, in_outlier, now)) {
		row = xcalloc(1, sizeof(*row));
		stpcpy(row->path, label);
		HASH_ADD_STR(table->rows, path, row);
	}
	if (!row)
		return &table->other;
	row->active_ns = MAX(row->active_ns, now);
	return row;
}

const struct cgroup_counters *cgroup_metrics_next(const struct cgroup_metrics *table,
						  const struct cgroup_counters *row, uint64_t now)
{
	if (row == &table->other)
		return NULL;
	row = row ? row->hh.next : table->rows;
	while (row && row->active_ns + CGROUP_HIDE_NS <= now)
		row = row->hh.next;
	return row ?: &table->other;
}

uint64_t metrics_recent_max(const struct metrics *metrics, enum latmon_series series)
{
	uint64_t second = metrics->now_ns / NS_PER_S, max_ns = 0;

	for (size_t i = 0; i < METRICS_RECENT_SECONDS; i++)
		if (second - metrics->recent[i].second < METRICS_RECENT_SECONDS)
			max_ns = MAX(max_ns, metrics->recent[i].max_ns[series]);
	return max_ns;
}

static void add_cpu(struct metrics *metrics, const struct latmon_cpu_stats *cpu)
{
	const uint64_t second = metrics->now_ns / NS_PER_S;
	struct second_maxima *maxima = &metrics->recent[second % METRICS_RECENT_SECONDS];

	if (maxima->second != second)
		*maxima = (struct second_maxima){ .second = second };
	metrics->missed += cpu->missed;
	metrics->produced += cpu->produced;
	metrics->unexplained += cpu->unexplained;
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++) {
		const struct latmon_hist *hist = LATMON_HIST(cpu, series);

		hist_add_raw(&metrics->hist[series], hist);
		maxima->max_ns[series] = MAX(maxima->max_ns[series], hist->max_ns);
	}
	for (unsigned int reason = 0; reason < LATMON_REASONS; reason++)
		metrics->stall_ns[reason] += cpu->stall_ns[reason];
}

static void add_row(struct metrics *metrics, const struct latmon_row *row,
		    const struct names *names)
{
	struct cgroup_counters *counters =
		cgroup_metrics_row(&metrics->cgroups, names_cgroup(names, row->task.cgroup_id),
				   false, metrics->now_ns);

	for (unsigned int kind = 0; kind < WAIT_KINDS; kind++)
		hist_add_raw(&counters->waits[kind], &row->hist[kind]);
	for (unsigned int reason = 0; reason < LATMON_REASONS; reason++)
		counters->stall_ns[reason] += row->stall_ns[reason];
}

static struct loop_counters *loop_named(struct metrics *metrics, const char *comm)
{
	struct loop_counters *loop = metrics->loops;

	while (loop < metrics->loops + metrics->loop_count && strcmp(loop->comm, comm) != 0)
		loop++;
	if (loop == metrics->loops + metrics->loop_count) {
		if (metrics->loop_count >= METRICS_MAX_LOOPS && strcmp(comm, "other") != 0)
			return NULL;
		stpcpy(metrics->loops[metrics->loop_count++].comm, comm);
	}
	return loop;
}

static void add_loop(struct metrics *metrics, const struct latmon_loop *raw)
{
	char comm[sizeof(metrics->loops->comm)];
	struct loop_counters *loop =
		loop_named(metrics, text_to_utf8(comm, sizeof(comm), raw->task.comm)) ?:
			loop_named(metrics, "other");

	hist_add_raw(&loop->hist, &raw->hist);
	loop->missed += raw->missed;
}

static void note_stalled(struct metrics *metrics, const struct interval *interval)
{
	uint64_t *longest_ns = metrics->longest_stalled_ns;

	metrics->stalled = interval->snapshot.stalled;
	memset(longest_ns, 0, sizeof(metrics->longest_stalled_ns));
	for (size_t i = 0; i < interval->stalled_count; i++) {
		const struct latmon_stall *stall = record_as_stall(&interval->stalled[i]->header);
		const unsigned int reason = stall->reason - LATMON_FIRST_REASON;

		if (reason < LATMON_REASONS)
			longest_ns[reason] = MAX(longest_ns[reason], stall->wait.wait_ns);
	}
}

void metrics_add_interval(struct metrics *metrics, const struct interval *interval,
			  const struct names *names)
{
	metrics->now_ns = interval->snapshot.end_ns;
	metrics->untracked += interval->snapshot.untracked;
	metrics->failed_cpus = interval->snapshot.failed_cpus;
	metrics->unfinished = interval->snapshot.unfinished;
	metrics->longest_unfinished_ns =
		interval->unfinished_count ? record_delay(&interval->unfinished[0]->header) : 0;
	metrics->overdue = interval->snapshot.overdue;
	metrics->unfollowed += interval->snapshot.unfollowed;
	note_stalled(metrics, interval);
	for (size_t i = 0; i < interval->loop_count; i++)
		add_loop(metrics, &interval->loops[i]);
	for (size_t i = 0; i < interval->cpu_count; i++)
		add_cpu(metrics, &interval->cpus[i]);
	for (size_t i = 0; i < interval->row_count; i++)
		add_row(metrics, &interval->rows[i], names);
}

static struct cgroup_counters *row_of(struct metrics *metrics, const struct names *names,
				      uint64_t cgroup_id, const struct latmon_record *record)
{
	const char *path = metrics->cgroups.limit ? names_cgroup(names, cgroup_id) : NULL;

	/* Sooner or later every cgroup is sampled, so that earns none of the last rows. */
	return cgroup_metrics_row(&metrics->cgroups, path, !record_as_wait_sample(record),
				  record_time(record));
}

static void add_delay(struct metrics *metrics, const struct latmon_wait *wait,
		      const struct names *names)
{
	/* A stall's causes would count the waits of its task and of its holders again. */
	const unsigned int causes = record_as_wait(&wait->header) ? wait->cause_count : 0;

	if (wait->kind < LATMON_ALL_KINDS)
		metrics->outliers[wait->kind]++;
	for (unsigned int i = 0; i < causes; i++) {
		const struct latmon_cause *cause = record_cause(wait, i);

		/* Each cause in the table has its own total. Only a newer module's is "unknown". */
		metrics->cause_ns[latmon_cause_info(cause->type) - latmon_causes] += cause->ns;
	}
	/* So that a cgroup with an outlier gets one of the rows that are kept for those. */
	row_of(metrics, names, wait->task.cgroup_id, &wait->header);
}

void metrics_add_record(struct metrics *metrics, const struct latmon_record *record,
			const struct names *names)
{
	const struct latmon_throttle *throttle = record_as_throttle(record);
	const struct latmon_wait *wait = record_as_delay(record);
	const struct latmon_cause *cause;

	/* Both from the same records, so that their difference is exact at every scrape. */
	metrics->lost += record_gap(record) + record_thinned(record);
	metrics->thinned += record_thinned(record);
	/* Not in a struct culprits, which merges and folds its rows: a counter must never fall. */
	for (unsigned int i = 0; (cause = blamed_cause(record, i)); i++)
		if (cause_has_task(cause->type))
			row_of(metrics, names, cause->task.cgroup_id, record)->caused_ns +=
				cause->ns;
	if (wait)
		add_delay(metrics, wait, names);
	else if (throttle)
		row_of(metrics, names, throttle->cgroup_id, record)->throttled_ns +=
			throttle->duration_ns;
	else if (record_as_tick(record))
		metrics->outliers[LATMON_KIND_TICK]++;
}

void metrics_clear(struct metrics *metrics)
{
	hash_free_all(metrics->cgroups.rows);
}
