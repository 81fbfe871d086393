// SPDX-License-Identifier: GPL-2.0
#include "history.h"

static struct latmon_break *last_break(struct latmon_history *history)
{
	return &history->breaks[(history->break_count - 1) % LATMON_BREAKS];
}

static void close_break(struct latmon_history *history, u64 now)
{
	struct latmon_break *brk = last_break(history);

	if (brk->end_ns == LATMON_STILL_OPEN)
		WRITE_ONCE(brk->end_ns, now);
}

static struct latmon_break *open_break(struct latmon_history *history, u32 type, u32 detail,
				       u64 now)
{
	struct latmon_break *brk = &history->breaks[history->break_count % LATMON_BREAKS];

	close_break(history, now);
	/* The count that condemns the old entry comes first. Pairs with is_intact(). */
	smp_wmb();
	*brk = (struct latmon_break){
		.start_ns = now,
		.end_ns = LATMON_STILL_OPEN,
		.type = type,
		.detail = detail,
	};
	/* Pairs with the acquire in latmon_walk_begin(). */
	smp_store_release(&history->break_count, history->break_count + 1);
	return brk;
}

/* @history is zeroed. An empty run and break mark where knowledge begins. */
void latmon_history_init(struct latmon_history *history, u64 now)
{
	history->runs[0].end_ns = now;
	history->run_count = 1;
	history->breaks[0].start_ns = now;
	history->breaks[0].end_ns = now;
	history->break_count = 1;
	history->unmasked_ns = now;
}

/*
 * Just before latmon_history_irq_enter(): a timer has been due since @due_ns. Only the
 * time since the last interrupt and the last switch is certainly this task's doing. If
 * that reaches @min_ns, returns the break, whose detail the caller may set.
 */
struct latmon_break *latmon_history_masked(struct latmon_history *history, u64 due_ns, u64 now,
					   u64 min_ns)
{
	const u64 run_start_ns = history->runs[(history->run_count - 1) % LATMON_RUNS].end_ns;
	const u64 start_ns = max(max(due_ns, history->unmasked_ns), run_start_ns);

	if (history->irq_depth || start_ns + min_ns > now)
		return NULL;
	return open_break(history, LATMON_CAUSE_IRQS_OFF, 0, start_ns);
}

/* A handler that is called from another, as behind a GPIO controller, has its own time. */
void latmon_history_irq_enter(struct latmon_history *history, u32 name, u64 now)
{
	const u32 level = history->irq_depth++;

	if (level >= LATMON_IRQ_LEVELS)
		return;
	history->irq_names[level] = name;
	open_break(history, LATMON_CAUSE_IRQ, name, now);
}

void latmon_history_irq_exit(struct latmon_history *history, u64 now)
{
	/* The history may have begun inside the handler. */
	if (!history->irq_depth || --history->irq_depth >= LATMON_IRQ_LEVELS)
		return;
	if (history->irq_depth) {
		open_break(history, LATMON_CAUSE_IRQ, history->irq_names[history->irq_depth - 1],
			   now);
		return;
	}
	history->unmasked_ns = now;
	if (history->softirq_name)
		open_break(history, LATMON_CAUSE_SOFTIRQ, history->softirq_name, now);
	else
		close_break(history, now);
}

void latmon_history_softirq_enter(struct latmon_history *history, u32 name, u64 now)
{
	history->softirq_name = name;
	open_break(history, LATMON_CAUSE_SOFTIRQ, name, now);
}

void latmon_history_softirq_exit(struct latmon_history *history, u64 now)
{
	history->softirq_name = 0;
	close_break(history, now);
}

/* The interrupt or softirq that this CPU is in, or 0. */
u32 latmon_history_interrupt_name(const struct latmon_history *history)
{
	const struct latmon_break *brk =
		&history->breaks[(history->break_count - 1) % LATMON_BREAKS];

	return brk->end_ns == LATMON_STILL_OPEN ? brk->detail : 0;
}

/* After copying entry @index. The writer may be at work on entry *@count, in the same place. */
static bool is_intact(const u64 *count, u64 index, u64 capacity)
{
	/* Pairs with the smp_wmb() before each entry is written. */
	smp_rmb();
	return READ_ONCE(*count) - index < capacity;
}

/* The end of the run before. If that one is intact, so is any newer that was copied until now. */
static bool load_run_start(struct latmon_walk *walk)
{
	const struct latmon_history *history = walk->history;

	if (!walk->run_index--)
		return false;
	walk->run_start_ns = history->runs[walk->run_index % LATMON_RUNS].end_ns;
	walk->steps++;
	return is_intact(&history->run_count, walk->run_index, LATMON_RUNS);
}

static bool load_older_break(struct latmon_walk *walk)
{
	const struct latmon_history *history = walk->history;

	if (!walk->break_index--)
		return false;
	walk->brk = history->breaks[walk->break_index % LATMON_BREAKS];
	walk->steps++;
	return is_intact(&history->break_count, walk->break_index, LATMON_BREAKS);
}

/*
 * @open_run is the task that has the CPU now. Read it before this call, and ask only
 * about times before that: a switch in between then just adds a run that is too new to
 * matter. @history may be NULL, in which case nothing is known.
 */
void latmon_walk_begin(struct latmon_walk *walk, const struct latmon_history *history,
		       const struct latmon_run *open_run)
{
	walk->history = history;
	walk->steps = 0;
	walk->exhausted = true;
	if (!history)
		return;
	/* Pairs with the release in latmon_history_commit_run(). */
	walk->run_index = smp_load_acquire(&history->run_count);
	/* Pairs with the release in open_break(). */
	walk->break_index = smp_load_acquire(&history->break_count);
	walk->run = *open_run;
	walk->exhausted = !load_run_start(walk) || !load_older_break(walk);
}

/* Moves to the last run and break that began before @before_ns. False if they are gone. */
bool latmon_walk_seek(struct latmon_walk *walk, u64 before_ns)
{
	while (!walk->exhausted && walk->run_start_ns >= before_ns) {
		walk->run = walk->history->runs[walk->run_index % LATMON_RUNS];
		walk->exhausted = !load_run_start(walk);
	}
	while (!walk->exhausted && walk->brk.start_ns >= before_ns)
		walk->exhausted = !load_older_break(walk);
	return !walk->exhausted;
}
