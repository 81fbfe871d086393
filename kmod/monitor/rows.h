/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One monitor's per-task rows for one interval. A task takes a row at its first wait and
 * is its only writer. Each snapshot starts afresh, so nothing is kept for the dead.
 */
#ifndef _LATMON_ROWS_H
#define _LATMON_ROWS_H

#include "core/hist.h"
#include "trace/identity.h"

/* Module parameters. */
extern unsigned int latmon_task_rows;
extern unsigned int latmon_cgroup_rows;

struct latmon_rows {
	struct pid_namespace *pid_ns;
	struct latmon_row *cgroups; /* for tasks that found no row, by cgroup */
	struct latmon_row *other;   /* and for those that found neither */
	u32 *cgroup_index;	    /* a hash table of positions in @cgroups, counted from 1 */
	atomic_t tasks_used ____cacheline_aligned;
	atomic_t cgroups_used;
	struct latmon_row tasks[] ____cacheline_aligned;
};

/* To be freed with vfree(). */
struct latmon_rows *latmon_rows_create(struct pid_namespace *pid_ns);
size_t latmon_rows_memory(void);

/* While no CPU can reach them. */
void latmon_rows_clear(struct latmon_rows *rows);
u32 latmon_rows_count(const struct latmon_rows *rows);
const struct latmon_row *latmon_rows_export(struct latmon_rows *rows, u32 index);

/*
 * For a task whose hint is stale: it takes a row, or else shares its cgroup's. A wait in
 * LATMON_SERIES_TIMER_DELAY also counts as a wakeup. Returns the row.
 */
struct latmon_row *latmon_rows_add_anew(struct latmon_rows *rows, u16 *hint,
					struct task_struct *task, enum latmon_series series,
					u64 wait_ns, u64 delay_ns);

/* @hint is the task's own. @reason_ns is the part of the stall before the waking. */
void latmon_rows_add_stall(struct latmon_rows *rows, u16 *hint, struct task_struct *task,
			   enum latmon_cause_type reason, u64 reason_ns, u64 ns);

/* Returns @limit if none is left. CPUs that race for the last can push the count past it. */
static inline u32 latmon_take_next(atomic_t *used, u32 limit)
{
	if (atomic_read(used) >= limit)
		return limit;
	return min_t(u32, atomic_fetch_inc_relaxed(used), limit);
}

/* Tasks that start in the same nanosecond differ in their ids. */
static __always_inline u64 latmon_task_key(const struct task_struct *task)
{
	return task->start_time + ((u64)task->pid << 42);
}

static __always_inline bool latmon_row_is_of(const struct latmon_row *row, struct task_struct *task)
{
	return READ_ONCE(row->task_key) == latmon_task_key(task) &&
	       row->task.cgroup_id == latmon_cgroup_id(task);
}

/* Only by the row's own task. */
static __always_inline void latmon_row_add(struct latmon_row *row, enum latmon_series series,
					   struct latmon_value value)
{
	latmon_hist_add(LATMON_HIST(row, series), latmon_row_bucket(value.bucket), value.ns);
}

/* As latmon_rows_add_anew(), for any task. @hint is the task's own. */
static __always_inline void latmon_rows_add(struct latmon_rows *rows, u16 *hint,
					    struct task_struct *task, enum latmon_series series,
					    struct latmon_value wait, struct latmon_value delay)
{
	struct latmon_row *row = &rows->tasks[*hint];

	/* As in latmon_hist_add(). The two save 12 instructions of a switch, by "make bench". */
	OPTIMIZER_HIDE_VAR(row);
	if (unlikely(!latmon_row_is_of(row, task))) {
		latmon_rows_add_anew(rows, hint, task, series, wait.ns, delay.ns);
		return;
	}
	latmon_identity_refresh(&row->task, task);
	latmon_row_add(row, latmon_wait_series(series), wait);
	if (series == LATMON_SERIES_TIMER_DELAY)
		latmon_row_add(row, series, delay);
}

/* The same for a series from LATMON_SERIES on. Returns the row. */
static __always_inline struct latmon_row *latmon_rows_add_later(struct latmon_rows *rows, u16 *hint,
								struct task_struct *task,
								enum latmon_series series,
								struct latmon_value value)
{
	struct latmon_row *row = &rows->tasks[*hint];

	if (unlikely(!latmon_row_is_of(row, task)))
		return latmon_rows_add_anew(rows, hint, task, series, value.ns, value.ns);
	latmon_row_add(row, series, value);
	return row;
}

#endif /* _LATMON_ROWS_H */
