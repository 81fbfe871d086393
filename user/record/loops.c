// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "base/text.h"
#include "record/loops.h"

static void add_loop(struct loop_table *table, const struct loop_stats *more)
{
	struct loop_stats *loop = hash_get(table->index, key, &more->key, sizeof(more->key));

	if (more->last_ns >= loop->last_ns) {
		loop->task = more->task;
		loop->last_ns = more->last_ns;
		loop->deadline_ns = more->deadline_ns;
		loop->usual_ns = more->usual_ns;
	}
	loop->periodic += more->periodic;
	loop->missed += more->missed;
	hist_add(&loop->hist, &more->hist);
}

static int by_task_then_latest(const struct loop_stats *a, const struct loop_stats *b)
{
	return three_way(a->key.task_key, b->key.task_key) ?: three_way(b->last_ns, a->last_ns);
}

static int most_worth_keeping(const struct loop_stats *a, const struct loop_stats *b)
{
	return three_way(b->missed, a->missed) ?: three_way(b->last_ns, a->last_ns);
}

static int worst_first(const void *left, const void *right)
{
	const struct loop_stats *a = *(struct loop_stats *const *)left;
	const struct loop_stats *b = *(struct loop_stats *const *)right;

	return three_way(b->missed, a->missed)				       ?:
		       three_way(b->hist.totals.max_ns, a->hist.totals.max_ns) ?:
		       by_task_then_latest(a, b);
}

static void drop_excess(struct loop_table *table)
{
	struct loop_stats *loop, *next;
	size_t kept = 0;

	HASH_SORT(table->index, most_worth_keeping);
	HASH_ITER(hh, table->index, loop, next) {
		if (++kept <= LOOPS_KEPT)
			continue;
		table->dropped_cycles += loop->hist.totals.count;
		table->dropped_missed += loop->missed;
		HASH_DEL(table->index, loop);
		free(loop);
	}
}

static void list_rows(struct loop_table *table)
{
	const struct loop_stats *previous = NULL;

	if (HASH_COUNT(table->index) > LOOPS_KEPT)
		drop_excess(table);
	HASH_SORT(table->index, by_task_then_latest);
	table->count = 0;
	table->cycles = table->dropped_cycles;
	table->missed = table->dropped_missed;
	for_each_entry(loop, table->index) {
		if (loop->missed || !previous || previous->key.task_key != loop->key.task_key) {
			*array_append(table->rows, table->count) = loop;
			table->cycles += loop->hist.totals.count;
			table->missed += loop->missed;
		}
		previous = loop;
	}
	if (table->count)
		qsort(table->rows, table->count, sizeof(struct loop_stats *), worst_first);
}

void loop_table_add(struct loop_table *table, const struct interval *interval)
{
	for (size_t i = 0; i < interval->loop_count; i++) {
		const struct latmon_loop *raw = &interval->loops[i];
		struct loop_stats loop = {
			.key = { raw->task_key, raw->object, raw->syscall, raw->flags },
			.task = raw->task,
			.last_ns = raw->last_ns,
			.deadline_ns = raw->deadline_ns,
			.usual_ns = raw->period_ns,
			.periodic = raw->periodic,
			.missed = raw->missed,
		};

		hist_add_raw(&loop.hist, &raw->hist);
		add_loop(table, &loop);
	}
	table->unfollowed += interval->snapshot.unfollowed;
	if (interval->loop_count)
		list_rows(table);
}

void loop_table_merge(struct loop_table *table, const struct loop_table *later)
{
	for_each_entry(loop, later->index)
		add_loop(table, loop);
	table->unfollowed += later->unfollowed;
	table->dropped_cycles += later->dropped_cycles;
	table->dropped_missed += later->dropped_missed;
	list_rows(table);
}

void loop_table_free(struct loop_table *table)
{
	hash_free_all(table->index);
	free(table->rows);
}

uint64_t loop_period(const struct loop_stats *loop)
{
	return 2 * loop->periodic >= loop->hist.totals.count ? loop->usual_ns : 0;
}

struct label loop_call_label(const struct loop_stats *loop, const struct names *names)
{
	struct label label = syscall_name(names->architecture, loop->key.syscall, false);

	if (loop->key.flags & (LATMON_LOOP_FD | LATMON_LOOP_FUTEX))
		text_append(label.text, sizeof(label.text),
			    loop->key.flags & LATMON_LOOP_FD ? ":%" PRIu64 : ":0x%" PRIx64,
			    loop->key.object);
	return label;
}
