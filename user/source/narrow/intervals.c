// SPDX-License-Identifier: GPL-2.0
/* Which figures of the intervals are passed on, and how long a delay the others could hold. */
#include "source/narrow/narrower.h"

/* An interval in the making. */
struct part {
	struct interval interval;
	struct latmon_cpu_stats *cpus;
	struct latmon_row *rows;
	struct latmon_syscall_stats *syscalls;
	struct latmon_loop *loops;
	void *microseconds;
};

#define empty_hist(hist) (*(hist) = (typeof(*(hist))){ .min_ns = LATMON_NEVER })

static void leave_out(struct narrower *narrower, unsigned int kind, uint64_t ns)
{
	uint64_t *longest_ns = &narrower->info->left_out_ns[kind];

	*longest_ns = MAX(*longest_ns, ns);
}

static void leave_out_row(struct narrower *narrower, const struct latmon_row *row)
{
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		if (series_has_rows(series))
			leave_out(narrower, kind_of_series(series),
				  LATMON_HIST(row, series)->max_ns);
}

static bool keeps_kind(const struct narrower *narrower, unsigned int kind)
{
	return narrower_has_kind(narrower, kind) ||
	       (!kind_flag(kind) && !narrower->wanted.empties_histograms);
}

static void add_rows(struct narrower *narrower, struct part *part, const struct interval *whole)
{
	for (size_t i = 0; i < whole->row_count && !narrower->by_cpu; i++) {
		const struct latmon_row *from = &whole->rows[i];
		struct latmon_row *row;

		if (narrower->by_task &&
		    (!from->task_key || !narrower_has_task(narrower, &from->task))) {
			if (!from->task_key || tasks_changed(&narrower->tasks, from->task.tid))
				leave_out_row(narrower, from);
			continue;
		}
		row = array_append(part->rows, part->interval.row_count);
		*row = *from;
		for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
			if (series_has_rows(series) &&
			    !keeps_kind(narrower, kind_of_series(series)))
				empty_hist(LATMON_HIST(row, series));
		if (!keeps_kind(narrower, LATMON_KIND_STALL))
			memset(row->stall_ns, 0, sizeof(row->stall_ns));
	}
	part->interval.rows = part->rows;
}

/* Rows do not say what is excused, so by task a CPU's unexcused_ns is only an upper bound. */
static void add_cpus(const struct narrower *narrower, struct part *part,
		     const struct interval *whole)
{
	const bool stalls = keeps_kind(narrower, LATMON_KIND_STALL);
	uint64_t stall_ns = stalls && !narrower->by_task ? LATMON_NEVER : 0;

	for (size_t i = 0; i < part->interval.row_count; i++)
		stall_ns = MAX(stall_ns, LATMON_HIST(&part->rows[i], LATMON_SERIES_STALL)->max_ns);
	for (size_t i = 0; i < whole->cpu_count; i++) {
		struct latmon_cpu_stats *cpu;

		if (!narrower_has_cpu(narrower, whole->cpus[i].cpu))
			continue;
		cpu = array_append(part->cpus, part->interval.cpu_count);
		*cpu = whole->cpus[i];
		cpu->unexcused_ns = MIN(cpu->unexcused_ns, stall_ns);
		for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
			if (!keeps_kind(narrower, kind_of_series(series)) ||
			    (narrower->by_task && series_has_rows(series)))
				empty_hist(LATMON_HIST(cpu, series));
		if (narrower->by_task || !stalls)
			memset(cpu->stall_ns, 0, sizeof(cpu->stall_ns));
	}
	part->interval.cpus = part->cpus;
}

static void add_calls_and_loops(const struct narrower *narrower, struct part *part,
				const struct interval *whole)
{
	struct interval *interval = &part->interval;

	for (size_t i = 0; i < whole->syscall_count && !narrower->by_task; i++)
		if (narrower_has_cpu(narrower, whole->syscalls[i].cpu))
			*array_append(part->syscalls, interval->syscall_count) = whole->syscalls[i];
	for (size_t i = 0; i < whole->loop_count; i++)
		if (narrower_has_task(narrower, &whole->loops[i].task))
			*array_append(part->loops, interval->loop_count) = whole->loops[i];
	interval->syscalls = part->syscalls;
	interval->loops = part->loops;
}

static void add_microseconds(const struct narrower *narrower, struct part *part,
			     const struct interval *whole)
{
	const size_t stride = whole->microseconds_stride;
	size_t *count = &part->interval.microseconds_count;

	if (narrower->by_task)
		return;
	part->microseconds = xmalloc(whole->microseconds_count * stride);
	for (size_t i = 0; i < whole->microseconds_count; i++)
		if (narrower_has_cpu(narrower, interval_microseconds(whole, i)->cpu))
			memcpy(part->microseconds + (*count)++ * stride,
			       interval_microseconds(whole, i), stride);
	part->interval.microseconds = part->microseconds;
	part->interval.microseconds_stride = stride;
}

static void list_unfinished(struct interval *interval, const struct latmon_wait *wait)
{
	if (record_as_stall(&wait->header))
		interval->stalled[interval->stalled_count++] = wait;
	else if (record_as_cycle(&wait->header))
		interval->overdue[interval->overdue_count++] = wait;
	else
		interval->unfinished[interval->unfinished_count++] = wait;
}

/* Puts copies of @whole's unfinished delays in the place of the earlier ones. */
static void keep_unfinished(struct narrower *narrower, const struct interval *whole)
{
	struct interval *last = &narrower->last;

	for_each_unfinished(wait, last)
		free((void *)wait);
	*last = (struct interval){ .snapshot = last->snapshot };
	for_each_unfinished(wait, whole)
		if (keeps_kind(narrower, wait->kind) && narrower_has_delay(narrower, wait))
			list_unfinished(last, record_as_delay(record_copy(&wait->header)));
	last->snapshot.unfinished = last->unfinished_count;
	last->snapshot.stalled = last->stalled_count;
	last->snapshot.overdue = last->overdue_count;
	if (narrower->by_task || narrower->by_cpu || whole->snapshot.end_ns > narrower->span.to_ns)
		return;
	last->snapshot.unfinished += whole->snapshot.unfinished - whole->unfinished_count;
	last->snapshot.overdue += whole->snapshot.overdue - whole->overdue_count;
	if (keeps_kind(narrower, LATMON_KIND_STALL))
		last->snapshot.stalled += whole->snapshot.stalled - whole->stalled_count;
}

static void add_unfinished(const struct narrower *narrower, struct interval *interval)
{
	for_each_unfinished(wait, &narrower->last)
		list_unfinished(interval, wait);
	interval->snapshot.unfinished = narrower->last.snapshot.unfinished;
	interval->snapshot.stalled = narrower->last.snapshot.stalled;
	interval->snapshot.overdue = narrower->last.snapshot.overdue;
}

/* It is partly outside the span. What its snapshot says was not measured may be inside. */
static void leave_out_interval(struct narrower *narrower, const struct interval *interval)
{
	const bool by_task = narrower->description.narrowed & NARROWED_BY_TASK;
	struct latmon_snapshot *last = &narrower->last.snapshot;

	for (size_t i = 0; i < interval->row_count && by_task; i++)
		leave_out_row(narrower, &interval->rows[i]);
	for (size_t i = 0; i < interval->cpu_count; i++)
		for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
			leave_out(narrower, kind_of_series(series),
				  series == LATMON_SERIES_STALL ?
					  interval->cpus[i].unexcused_ns :
					  LATMON_HIST(&interval->cpus[i], series)->max_ns);
	for_each_unfinished(wait, interval)
		if (wait->kind < LATMON_ALL_KINDS)
			leave_out(narrower, wait->kind, record_unexcused(&wait->header));
	last->untracked += interval->snapshot.untracked;
	last->unfollowed += interval->snapshot.unfollowed;
	last->failed_cpus = MAX(last->failed_cpus, interval->snapshot.failed_cpus);
}

static int add_part(struct narrower *narrower, struct part *part, const struct interval *whole)
{
	struct interval *interval = &part->interval;
	const bool to_outliers = narrower->description.narrowed & NARROWED_TO_OUTLIERS;

	add_rows(narrower, part, whole);
	add_cpus(narrower, part, whole);
	add_calls_and_loops(narrower, part, whole);
	add_microseconds(narrower, part, whole);
	add_unfinished(narrower, interval);
	if (to_outliers || !span_holds(&narrower->span, &whole->snapshot)) {
		leave_out_interval(narrower, interval);
		return 0;
	}
	narrower->last.snapshot.end_ns = whole->snapshot.end_ns;
	return narrower->next.interval(narrower->next.context, interval);
}

int narrower_add_interval(void *context, const struct interval *whole)
{
	struct part part = { .interval.snapshot = whole->snapshot };
	struct narrower *narrower = context;
	int err;

	keep_unfinished(narrower, whole);
	narrower->all_ended = whole->snapshot.end_ns >= narrower->span.to_ns &&
			      !narrower->last.unfinished_count && !narrower->last.stalled_count &&
			      !narrower->last.overdue_count;
	if (!span_overlaps(&narrower->span, whole->snapshot.start_ns, whole->snapshot.end_ns))
		return 0;
	err = add_part(narrower, &part, whole);
	free(part.cpus);
	free(part.rows);
	free(part.syscalls);
	free(part.loops);
	free(part.microseconds);
	return err;
}

/* One more interval has the delays that never ended, and the outliers if those are all there is. */
int narrower_finish(struct narrower *narrower)
{
	const struct capture_description *description = &narrower->description;
	struct interval *interval = &narrower->counts.interval;
	const int err = narrower_pass_idle(narrower);

	if (err || !(description->narrowed & (NARROWED_BY_TIME | NARROWED_TO_OUTLIERS)))
		return err;
	interval->snapshot = narrower->last.snapshot;
	interval->snapshot.start_ns = interval->snapshot.end_ns;
	add_unfinished(narrower, interval);
	if (description->narrowed & NARROWED_TO_OUTLIERS) {
		cpuset_for_each(cpu, &description->cpus)
			outlier_counts_add_cpu(&narrower->counts, cpu);
		interval->snapshot.start_ns = description->start_ns;
		interval->snapshot.end_ns = description->end_ns;
	}
	return narrower->next.interval(narrower->next.context, interval);
}
