// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "record/hist.h"
#include "record/outlier_counts.h"

struct row_place {
	struct latmon_task key; /* without the priority, which can change */
	size_t task_key;	/* one more than the index of its row */
	UT_hash_handle hh;
};

struct latmon_cpu_stats *outlier_counts_add_cpu(struct outlier_counts *counts, unsigned int cpu)
{
	struct latmon_cpu_stats *stats;

	if (counts->cpu_places[cpu])
		return &counts->cpus[counts->cpu_places[cpu] - 1];
	stats = array_append(counts->cpus, counts->interval.cpu_count);
	stats->cpu = cpu;
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		LATMON_HIST(stats, series)->min_ns = LATMON_NEVER;
	counts->cpu_places[cpu] = counts->interval.cpu_count;
	counts->interval.cpus = counts->cpus;
	return stats;
}

static struct latmon_row *get_row(struct outlier_counts *counts, const struct latmon_task *task)
{
	struct latmon_task key = *task;
	struct row_place *place;
	struct latmon_row *row;

	key.prio = 0;
	key.policy = 0;
	key.boost = 0;
	place = hash_get(counts->row_places, key, &key, sizeof(key));
	if (place->task_key)
		return &counts->rows[place->task_key - 1];
	row = array_append(counts->rows, counts->interval.row_count);
	row->task_key = counts->interval.row_count;
	place->task_key = row->task_key;
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		if (series_has_rows(series))
			LATMON_HIST(row, series)->min_ns = LATMON_NEVER;
	counts->interval.rows = counts->rows;
	return row;
}

static void count_wait(struct latmon_cpu_stats *cpu, struct latmon_row *row,
		       enum latmon_series series, uint64_t ns)
{
	count_in(LATMON_HIST(cpu, series), bucket_of(ns), ns);
	count_in(LATMON_HIST(row, series), row_bucket_of(ns), ns);
}

/* As in the module, the time of a reason ends at the waking. Only the causes tell when that was. */
static void add_stall(struct latmon_cpu_stats *cpu, struct latmon_row *row,
		      const struct latmon_stall *stall)
{
	const unsigned int reason = stall->reason - LATMON_FIRST_REASON;
	uint64_t ns = stall->wait.wait_ns;

	count_wait(cpu, row, LATMON_SERIES_STALL, ns);
	cpu->unexcused_ns = MAX(cpu->unexcused_ns, record_unexcused(&stall->wait.header));
	for (unsigned int i = 0; i < stall->wait.cause_count; i++) {
		const struct latmon_cause *cause = record_cause(&stall->wait, i);

		if (cause->type < LATMON_FIRST_REASON && cause->cpu != LATMON_NONE &&
		    !cause->via[0] && stall->reason != LATMON_CAUSE_MEMORY)
			ns -= MIN(ns, cause->ns);
	}
	if (reason >= LATMON_REASONS)
		return;
	cpu->stall_ns[reason] += ns;
	row->stall_ns[reason] += ns;
}

static void add_wait(struct latmon_cpu_stats *cpu, struct latmon_row *row,
		     const struct latmon_wait *wait)
{
	row->task = wait->task;
	if (record_as_stall(&wait->header)) {
		add_stall(cpu, row, record_as_stall(&wait->header));
		return;
	}
	count_wait(cpu, row, series_of_kind(wait->kind), wait->wait_ns);
	if (wait->flags & LATMON_WAIT_TIMER)
		count_wait(cpu, row, LATMON_SERIES_TIMER_DELAY, record_delay(&wait->header));
}

void outlier_counts_add(struct outlier_counts *counts, const struct latmon_record *record)
{
	struct latmon_cpu_stats *cpu = outlier_counts_add_cpu(counts, record->cpu);
	const struct latmon_wait *wait = record_as_delay(record);
	const struct latmon_tick *tick = record_as_tick(record);
	const struct latmon_lost *lost = record_as_lost(record);

	cpu->produced += lost ? lost->count : 1;
	if (lost)
		cpu->lost += lost->count;
	if (tick) {
		cpu->missed += tick->missed;
		count_in(&cpu->hist[LATMON_SERIES_TICK], bucket_of(tick->late_ns), tick->late_ns);
	}
	if (wait && wait->kind < LATMON_ALL_KINDS && wait->kind != LATMON_KIND_TICK &&
	    !(wait->flags & LATMON_WAIT_UNFINISHED))
		add_wait(cpu, get_row(counts, &wait->task), wait);
}

void outlier_counts_clear(struct outlier_counts *counts)
{
	hash_free_all(counts->row_places);
	free(counts->cpus);
	free(counts->rows);
}
