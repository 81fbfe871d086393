// SPDX-License-Identifier: GPL-2.0
#include "walk.h"

/* Fewer samples than this say too little about a stretch of time to blame anyone. */
#define MIN_QUANTA 4
/*
 * A brief walk leaves a level that still has entries only if the next has this many samples of
 * what is left, which keeps the error in a long run small. Level 0 is too dense to ask as much.
 */
#define BRIEF_QUANTA	   64
#define BRIEF_FIRST_QUANTA 16

/*
 * Set @walk->open_run, the task that has the CPU now, before this call, and ask only
 * about times before that: a switch in between then just adds a run that is too new to
 * matter. @history may be NULL, in which case nothing is known.
 */
void latmon_walk_begin(struct latmon_walk *walk, const struct latmon_history *history)
{
	walk->history = history;
	walk->run_count = history ? latmon_log_count(history->runs) : 0;
	walk->steps = 0;
	walk->brief = false;
	walk->estimated = false;
}

/* The seeks that follow are within this stretch, and only what ran in it is used. */
void latmon_walk_cover(struct latmon_walk *walk, u64 start_ns, u64 end_ns)
{
	walk->start_ns = start_ns;
	walk->end_ns = end_ns;
	walk->runs = (struct latmon_cursor){ .level = -1 };
	walk->irqs = walk->runs;
	walk->run_start_ns = LATMON_STILL_OPEN;
	walk->irq.start_ns = LATMON_STILL_OPEN;
}

static bool next_level_has(const struct latmon_cursor *cursor, unsigned int quanta, u64 ns)
{
	return cursor->level < LATMON_LEVELS - 1 &&
	       ns >= quanta * latmon_quantum_ns(cursor->level + 1);
}

static bool stays_in_level(struct latmon_walk *walk, struct latmon_cursor *cursor,
			   unsigned int brief_limit, u64 before_ns)
{
	walk->steps++;
	if (cursor->level < 0)
		return false;
	return !walk->brief || cursor->brief_steps++ < brief_limit ||
	       !next_level_has(cursor, cursor->level ? BRIEF_QUANTA : BRIEF_FIRST_QUANTA,
			       before_ns - walk->start_ns);
}

/* Returns the instant to look up there, or 0 if no level is left. */
static u64 take_next_level(struct latmon_walk *walk, struct latmon_cursor *cursor, u64 before_ns)
{
	cursor->last_ns = before_ns;
	cursor->brief_steps = 0;
	if (cursor->level >= 0) {
		const u64 sample_ns = round_down(before_ns, latmon_quantum_ns(cursor->level + 1));

		if (!next_level_has(cursor, MIN_QUANTA, walk->end_ns - walk->start_ns))
			return 0;
		/* The sample after @before_ns may be of what ran once the stretch was over. */
		if (sample_ns > walk->start_ns)
			cursor->last_ns = sample_ns;
	}
	cursor->level++;
	return cursor->last_ns;
}

static bool load_run(struct latmon_walk *walk, u64 index)
{
	const struct latmon_log *log = &walk->history->runs[walk->runs.level];

	walk->runs.index = index;
	if (!walk->runs.level && index == walk->run_count)
		walk->run = walk->open_run;
	else if (!index || !latmon_log_read(log, index, &walk->run, sizeof(walk->run)))
		return false;
	return latmon_log_read(log, index - 1, &walk->run_start_ns, sizeof(u64));
}

static bool find_run(struct latmon_walk *walk, u64 before_ns)
{
	u64 ns;

	while ((ns = take_next_level(walk, &walk->runs, before_ns))) {
		const struct latmon_log *log = &walk->history->runs[walk->runs.level];
		const u64 count = walk->runs.level ? latmon_log_count(log) : walk->run_count;
		const u64 index = latmon_log_find(log, count, ns);

		if ((index < count || !walk->runs.level) && load_run(walk, index) &&
		    walk->run_start_ns < ns && walk->run.end_ns >= ns) {
			walk->estimated |= walk->runs.level > 0;
			return true;
		}
	}
	return false;
}

static bool load_irq(struct latmon_walk *walk, u64 index)
{
	walk->irqs.index = index;
	return latmon_log_read(&walk->history->irqs[walk->irqs.level], index, &walk->irq,
			       sizeof(walk->irq));
}

static bool find_irq(struct latmon_walk *walk, u64 before_ns)
{
	u64 ns;

	while ((ns = take_next_level(walk, &walk->irqs, before_ns))) {
		const struct latmon_log *log = &walk->history->irqs[walk->irqs.level];
		const u64 count = latmon_log_count(log);
		const u64 index = min(latmon_log_find(log, count, ns), count - 1);

		if (load_irq(walk, index) && (walk->irq.end_ns >= ns || index == count - 1)) {
			walk->estimated |= walk->irqs.level > 0;
			return true;
		}
	}
	return false;
}

/*
 * Moves to the last run and interrupt that began before @before_ns, which may only fall from call
 * to call. False if they are gone, and then the walk is over for this stretch.
 */
bool latmon_walk_seek(struct latmon_walk *walk, u64 before_ns)
{
	struct latmon_cursor *runs = &walk->runs, *irqs = &walk->irqs;

	if (!walk->history)
		return false;
	while (walk->run_start_ns >= min(before_ns, runs->last_ns)) {
		const unsigned int limit =
			runs->level ? LATMON_BRIEF_RUNS : LATMON_BRIEF_EXACT_RUNS;

		if (!(stays_in_level(walk, runs, limit, before_ns) &&
		      load_run(walk, runs->index - 1)) &&
		    !find_run(walk, before_ns))
			return false;
	}
	while (walk->irq.start_ns >= min(before_ns, irqs->last_ns)) {
		if (!(stays_in_level(walk, irqs, LATMON_BRIEF_IRQS, before_ns) && irqs->index &&
		      load_irq(walk, irqs->index - 1)) &&
		    !find_irq(walk, before_ns))
			return false;
	}
	return true;
}
