/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one CPU has been doing: the runs of tasks, and the breaks that interrupts made
 * in them. They are kept apart so that a storm of one does not push out the other.
 *
 * The CPU writes its own history with interrupts off and never waits. Any CPU may read
 * it, and finds out afterwards whether what it read was being overwritten.
 */
#ifndef _LATMON_CORE_HISTORY_H
#define _LATMON_CORE_HISTORY_H

#include "env.h"

#define LATMON_RUNS	  2048
#define LATMON_BREAKS	  4096
#define LATMON_STILL_OPEN (~0ULL)
#define LATMON_IRQ_LEVELS 4

/* It began where the one before it ended. */
struct latmon_run {
	u64 end_ns;
	u64 kernel_ns;		 /* from when it stayed in the kernel though told to yield, or 0 */
	struct latmon_task task; /* as it was at the end, after any exec or change of priority */
	u32 kernel_stack;
} __aligned(64);

/* Breaks never overlap: a softirq that is interrupted becomes two. */
struct latmon_break {
	u64 start_ns;
	u64 end_ns; /* or LATMON_STILL_OPEN */
	u32 type;   /* LATMON_CAUSE_IRQ, _IRQS_OFF or _SOFTIRQ */
	u32 detail; /* the id of its name, or for _IRQS_OFF of its stack */
};

struct latmon_history {
	u64 run_count;
	u64 break_count;
	u32 irq_depth;
	u32 softirq_name;		  /* 0 outside a softirq */
	u64 unmasked_ns;		  /* the end of the last hard interrupt */
	u32 irq_names[LATMON_IRQ_LEVELS]; /* of the handlers that it is in, outermost first */
	struct latmon_run runs[LATMON_RUNS];
	struct latmon_break breaks[LATMON_BREAKS];
};

void latmon_history_init(struct latmon_history *history, u64 now);

/* The caller fills in the task, and then calls latmon_history_commit_run(). */
static __always_inline struct latmon_run *latmon_history_end_run(struct latmon_history *history,
								 u64 now)
{
	struct latmon_run *run = &history->runs[history->run_count % LATMON_RUNS];

	/* Or the compiler works its address out again for each field. */
	OPTIMIZER_HIDE_VAR(run);
	/* The count that condemns the old entry comes first. Pairs with is_intact(). */
	smp_wmb();
	run->end_ns = now;
	run->kernel_ns = 0;
	return run;
}

static __always_inline void latmon_history_commit_run(struct latmon_history *history)
{
	/* Pairs with the acquire in latmon_walk_begin(). */
	smp_store_release(&history->run_count, history->run_count + 1);
}

struct latmon_break *latmon_history_masked(struct latmon_history *history, u64 due_ns, u64 now,
					   u64 min_ns);
void latmon_history_irq_enter(struct latmon_history *history, u32 name, u64 now);
void latmon_history_irq_exit(struct latmon_history *history, u64 now);
void latmon_history_softirq_enter(struct latmon_history *history, u32 name, u64 now);
void latmon_history_softirq_exit(struct latmon_history *history, u64 now);
u32 latmon_history_interrupt_name(const struct latmon_history *history);

/* A reader's place in a history. It only moves back in time. */
struct latmon_walk {
	const struct latmon_history *history;
	u64 run_index; /* of the run before @run */
	u64 break_index;
	u64 run_start_ns;
	struct latmon_run run;
	struct latmon_break brk;
	unsigned int steps;
	bool exhausted;
};

void latmon_walk_begin(struct latmon_walk *walk, const struct latmon_history *history,
		       const struct latmon_run *open_run);
bool latmon_walk_seek(struct latmon_walk *walk, u64 before_ns);

#endif /* _LATMON_CORE_HISTORY_H */
