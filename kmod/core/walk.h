/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a history backwards from any instant, in the finest level that is still there. */
#ifndef _LATMON_CORE_WALK_H
#define _LATMON_CORE_WALK_H

#include "history.h"

/* How many entries a brief walk reads in one level before it takes the next. */
#define LATMON_BRIEF_EXACT_RUNS 256
#define LATMON_BRIEF_RUNS	128
#define LATMON_BRIEF_IRQS	32

struct latmon_cursor {
	u64 index;
	u64 last_ns; /* the entry of this instant also stands for the time after it */
	int level;   /* -1 before the first seek */
	unsigned int brief_steps;
};

struct latmon_walk {
	struct latmon_run run;
	struct latmon_run open_run;
	const struct latmon_history *history;
	u64 run_count;
	u64 run_start_ns;
	struct latmon_interrupt irq;
	struct latmon_cursor runs;
	struct latmon_cursor irqs;
	u64 start_ns;
	u64 end_ns;
	unsigned int steps;
	bool brief;	/* the caller may set it at any time */
	bool estimated; /* a summary was used */
};

void latmon_walk_begin(struct latmon_walk *walk, const struct latmon_history *history);
void latmon_walk_cover(struct latmon_walk *walk, u64 start_ns, u64 end_ns);
bool latmon_walk_seek(struct latmon_walk *walk, u64 before_ns);

/* After a seek to @before_ns: whether the instant before it is in @walk->irq. */
static inline bool latmon_walk_in_irq(const struct latmon_walk *walk, u64 before_ns)
{
	return walk->irq.end_ns >= min(before_ns, walk->irqs.last_ns);
}

#endif /* _LATMON_CORE_WALK_H */
