// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/vmalloc.h>

#include "monitor/rows.h"

#define CGROUP_PROBES 16

unsigned int latmon_task_rows __read_mostly = 6144;
unsigned int latmon_cgroup_rows __read_mostly = 1024;

static u32 cgroup_index_size(void)
{
	return roundup_pow_of_two(4 * latmon_cgroup_rows);
}

size_t latmon_rows_memory(void)
{
	return sizeof(struct latmon_rows) +
	       (latmon_task_rows + latmon_cgroup_rows + 1) * sizeof(struct latmon_row) +
	       cgroup_index_size() * sizeof(u32);
}

/* @row is zeroed. */
static void init_row(struct latmon_row *row, u64 cgroup_id)
{
	unsigned int series;

	row->task.tid = LATMON_NONE;
	row->task.pid = LATMON_NONE;
	row->task.cgroup_id = cgroup_id;
	for (series = 0; series < LATMON_ROW_SERIES; series++)
		row->hist[series].min_ns = LATMON_NEVER;
	for (series = 0; series < ARRAY_SIZE(row->later_hist); series++)
		row->later_hist[series].min_ns = LATMON_NEVER;
}

/* The caller keeps @pid_ns alive. */
struct latmon_rows *latmon_rows_create(struct pid_namespace *pid_ns)
{
	struct latmon_rows *rows = vzalloc(latmon_rows_memory());

	if (!rows)
		return NULL;
	rows->pid_ns = pid_ns;
	rows->cgroups = rows->tasks + latmon_task_rows;
	rows->other = rows->cgroups + latmon_cgroup_rows;
	rows->cgroup_index = (u32 *)(rows->other + 1);
	init_row(rows->other, 0);
	return rows;
}

static u32 tasks_used(const struct latmon_rows *rows)
{
	return min_t(u32, atomic_read(&rows->tasks_used), latmon_task_rows);
}

static u32 cgroups_used(const struct latmon_rows *rows)
{
	return min_t(u32, atomic_read(&rows->cgroups_used), latmon_cgroup_rows);
}

static struct latmon_row *take_cgroup_row(struct latmon_rows *rows, u32 *entry, u64 cgroup_id)
{
	const u32 index = latmon_take_next(&rows->cgroups_used, latmon_cgroup_rows);

	if (index == latmon_cgroup_rows)
		return rows->other;
	init_row(&rows->cgroups[index], cgroup_id);
	/* Pairs with the acquire in cgroup_row(). If another CPU wins, this row is used once. */
	cmpxchg_release(entry, 0, index + 1);
	return &rows->cgroups[index];
}

static struct latmon_row *cgroup_row(struct latmon_rows *rows, u64 cgroup_id)
{
	const u32 mask = cgroup_index_size() - 1;
	const u32 first = hash_64(cgroup_id, 32);
	unsigned int i;

	for (i = 0; i < CGROUP_PROBES; i++) {
		u32 *entry = &rows->cgroup_index[(first + i) & mask];
		/* Pairs with the release in take_cgroup_row(). */
		const u32 position = smp_load_acquire(entry);

		if (!position)
			return take_cgroup_row(rows, entry, cgroup_id);
		if (rows->cgroups[position - 1].task.cgroup_id == cgroup_id)
			return &rows->cgroups[position - 1];
	}
	return rows->other;
}

static struct latmon_row *take_row(struct latmon_rows *rows, u16 *hint, struct task_struct *task)
{
	const u32 index = latmon_take_next(&rows->tasks_used, latmon_task_rows);
	struct latmon_row *row = &rows->tasks[index];

	if (index == latmon_task_rows)
		return cgroup_row(rows, latmon_cgroup_id(task));
	init_row(row, 0);
	latmon_identity_capture(&row->task, task);
	latmon_identity_export(&row->task, rows->pid_ns, task->start_time);
	WRITE_ONCE(row->task_key, latmon_task_key(task));
	*hint = index;
	return row;
}

/* For a row that any CPU may be adding to. The ABI's fields cannot be atomic types. */
static void add_shared(struct latmon_row *row, enum latmon_series series, u64 ns)
{
	const unsigned long bucket = latmon_row_bucket(latmon_bucket(ns));
	struct latmon_row_hist *hist = LATMON_HIST(row, series);
	u64 old;

	atomic_inc((atomic_t *)&hist->buckets[bucket]);
	atomic64_add(ns, (atomic64_t *)&hist->sum_ns);
	do {
		old = READ_ONCE(hist->min_ns);
	} while (ns < old && cmpxchg64(&hist->min_ns, old, ns) != old);
	do {
		old = READ_ONCE(hist->max_ns);
	} while (ns > old && cmpxchg64(&hist->max_ns, old, ns) != old);
}

/* A task's own row needs no atomics, but gets here only for its first wait. */
struct latmon_row *latmon_rows_add_anew(struct latmon_rows *rows, u16 *hint,
					struct task_struct *task, enum latmon_series series,
					u64 wait_ns, u64 delay_ns)
{
	struct latmon_row *row = take_row(rows, hint, task);

	add_shared(row, latmon_wait_series(series), wait_ns);
	if (series == LATMON_SERIES_TIMER_DELAY)
		add_shared(row, series, delay_ns);
	return row;
}

void latmon_rows_add_stall(struct latmon_rows *rows, u16 *hint, struct task_struct *task,
			   enum latmon_cause_type reason, u64 reason_ns, u64 ns)
{
	struct latmon_row *row =
		latmon_rows_add_later(rows, hint, task, LATMON_SERIES_STALL, latmon_value_of(ns));

	atomic64_add(reason_ns, (atomic64_t *)&row->stall_ns[reason - LATMON_FIRST_REASON]);
}

static bool other_is_used(const struct latmon_rows *rows)
{
	return rows->other->hist[LATMON_SERIES_WAKEUP].min_ns != LATMON_NEVER ||
	       rows->other->hist[LATMON_SERIES_PREEMPTED].min_ns != LATMON_NEVER ||
	       LATMON_HIST(rows->other, LATMON_SERIES_STALL)->min_ns != LATMON_NEVER ||
	       LATMON_HIST(rows->other, LATMON_SERIES_INTERRUPTION)->min_ns != LATMON_NEVER;
}

u32 latmon_rows_count(const struct latmon_rows *rows)
{
	return tasks_used(rows) + cgroups_used(rows) + other_is_used(rows);
}

static struct latmon_row *row_at(struct latmon_rows *rows, u32 index)
{
	if (index < tasks_used(rows))
		return &rows->tasks[index];
	index -= tasks_used(rows);
	return index < cgroups_used(rows) ? &rows->cgroups[index] : rows->other;
}

/* One of the latmon_rows_count() rows, fit for user space. */
const struct latmon_row *latmon_rows_export(struct latmon_rows *rows, u32 index)
{
	struct latmon_row *row = row_at(rows, index);

	latmon_identity_tidy(&row->task);
	return row;
}

void latmon_rows_clear(struct latmon_rows *rows)
{
	u32 index = latmon_rows_count(rows);

	while (index--) {
		memset(row_at(rows, index), 0, sizeof(struct latmon_row));
		cond_resched();
	}
	if (cgroups_used(rows))
		memset(rows->cgroup_index, 0, cgroup_index_size() * sizeof(u32));
	init_row(rows->other, 0);
	atomic_set(&rows->tasks_used, 0);
	atomic_set(&rows->cgroups_used, 0);
}
