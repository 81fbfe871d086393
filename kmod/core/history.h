/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one CPU has been doing: the runs of tasks, and the interrupts and softirqs
 * within them. They are kept apart so that a storm of one does not push out the other.
 *
 * Level 0 has every run and interrupt. Each further level is a summary that reaches further
 * back: it has only those that were in progress at a multiple of its quantum, and each of them
 * stands for one quantum before each such instant. So short ones are sampled by their length.
 */
#ifndef _LATMON_CORE_HISTORY_H
#define _LATMON_CORE_HISTORY_H

#include "log.h"

#define LATMON_LEVELS	    5
#define LATMON_EXACT_SIZE   2048 /* runs, and as many interrupts */
#define LATMON_SUMMARY_SIZE 256	 /* level 1 has twice that, for when explaining is late */
#define LATMON_HISTORY_SIZE (LATMON_EXACT_SIZE + LATMON_LEVELS * LATMON_SUMMARY_SIZE)
#define LATMON_STILL_OPEN   (~0ULL)
#define LATMON_IRQ_LEVELS   4

/* From 131 us at level 1 to 537 ms. No common period divides these, so loops do not alias. */
static inline u64 latmon_quantum_ns(unsigned int level)
{
	return 1ULL << (13 + 4 * level);
}

/* It began where the one before it ended. */
struct latmon_run {
	u64 end_ns;
	u64 kernel_ns;		 /* from when it stayed in the kernel despite need_resched, or 0 */
	struct latmon_task task; /* as it was at the end, after any exec or change of priority */
	u32 kernel_stack;
	u8 kernel_type; /* LATMON_CAUSE_KERNEL, unless the request itself was held up */
} __aligned(64);

/* Time taken from the running task. They never overlap: a softirq that is interrupted becomes two. */
struct latmon_interrupt {
	u64 end_ns; /* or LATMON_STILL_OPEN */
	u64 start_ns;
	u32 detail;   /* the id of its name, or for _IRQS_OFF of its stack */
	u32 type : 8; /* LATMON_CAUSE_IRQ or _SOFTIRQ, or one that latmon_history_masked() got */
	u32 tid : 24; /* for _IRQS_OFF, since a summary may have another task's run there */
};

struct latmon_history {
	struct latmon_log runs[LATMON_LEVELS];
	struct latmon_log irqs[LATMON_LEVELS];
	struct latmon_interrupt *open_irq; /* the last of level 0 until it ends; else NULL */
	u32 irq_depth;
	u32 softirq_name;		  /* 0 outside a softirq */
	u64 unmasked_ns;		  /* when interrupts were last known to be on */
	u64 split_ns;			  /* the end of the latest run that no switch ended */
	u64 switch_ns;			  /* and the last switch before that */
	u32 irq_names[LATMON_IRQ_LEVELS]; /* of the handlers that it is in, outermost first */
	struct latmon_run run_entries[LATMON_HISTORY_SIZE];
	struct latmon_interrupt irq_entries[LATMON_HISTORY_SIZE];
};

/* Where latmon_history_keep() has level 0 copied to. */
struct latmon_history_copy {
	struct latmon_run runs[LATMON_EXACT_SIZE];
	struct latmon_interrupt irqs[LATMON_EXACT_SIZE];
};

void latmon_history_init(struct latmon_history *history, u64 now);

/* From any CPU. Keeping does nothing until there is a @copy, which must last as long as @history. */
void latmon_history_set_copy(struct latmon_history *history, struct latmon_history_copy *copy);
void latmon_history_keep(struct latmon_history *history);

/* The caller fills in the task, and then calls latmon_history_commit_run(). */
static __always_inline struct latmon_run *latmon_history_end_run(struct latmon_history *history,
								 u64 now)
{
	struct latmon_run *run = &history->run_entries[history->runs->count % LATMON_EXACT_SIZE];

	/* Or the compiler works its address out again for each field. */
	OPTIMIZER_HIDE_VAR(run);
	/* As in latmon_log_append(), whose sizes are not constants. */
	smp_wmb();
	run->end_ns = now;
	run->kernel_ns = 0;
	return run;
}

/* Before committing a run whose task keeps the CPU. */
void latmon_history_note_split(struct latmon_history *history, u64 now);
u64 latmon_history_last_switch(const struct latmon_history *history);

void latmon_history_summarize_run(struct latmon_history *history);

static __always_inline void latmon_history_commit_run(struct latmon_history *history, u64 now)
{
	latmon_log_commit(history->runs);
	if (unlikely(now >= history->runs->next_ns))
		latmon_history_summarize_run(history);
}

struct latmon_interrupt *latmon_history_masked(struct latmon_history *history, u32 type, u32 tid,
					       u64 due_ns, u64 now, u64 min_ns);
void latmon_history_summarize_irq(struct latmon_history *history,
				  const struct latmon_interrupt *irq);

static __always_inline void latmon_history_close_irq(struct latmon_history *history, u64 now)
{
	struct latmon_interrupt *irq = history->open_irq;

	if (!irq)
		return;
	history->open_irq = NULL;
	WRITE_ONCE(irq->end_ns, now);
	if (unlikely(now >= history->irqs->next_ns))
		latmon_history_summarize_irq(history, irq);
}

static __always_inline struct latmon_interrupt *
latmon_history_open_irq(struct latmon_history *history, u32 type, u32 detail, u64 now)
{
	struct latmon_interrupt *irq;

	latmon_history_close_irq(history, now);
	irq = &history->irq_entries[history->irqs->count % LATMON_EXACT_SIZE];
	OPTIMIZER_HIDE_VAR(irq);
	/* Both as in latmon_history_end_run(). */
	smp_wmb();
	*irq = (struct latmon_interrupt){
		.start_ns = now,
		.end_ns = LATMON_STILL_OPEN,
		.type = type,
		.detail = detail,
	};
	latmon_log_commit(history->irqs);
	history->open_irq = irq;
	return irq;
}

/* A handler that is called from another, as behind a GPIO controller, has its own time. */
static __always_inline void latmon_history_irq_enter(struct latmon_history *history, u32 name,
						     u64 now)
{
	const u32 level = history->irq_depth++;

	if (level >= LATMON_IRQ_LEVELS)
		return;
	history->irq_names[level] = name;
	latmon_history_open_irq(history, LATMON_CAUSE_IRQ, name, now);
}

static __always_inline void latmon_history_irq_exit(struct latmon_history *history, u64 now)
{
	/* The history may have begun inside the handler. */
	if (!history->irq_depth || --history->irq_depth >= LATMON_IRQ_LEVELS)
		return;
	if (unlikely(history->irq_depth)) {
		latmon_history_open_irq(history, LATMON_CAUSE_IRQ,
					history->irq_names[history->irq_depth - 1], now);
		return;
	}
	history->unmasked_ns = now;
	if (unlikely(history->softirq_name))
		latmon_history_open_irq(history, LATMON_CAUSE_SOFTIRQ, history->softirq_name, now);
	else
		latmon_history_close_irq(history, now);
}

static __always_inline void latmon_history_softirq_enter(struct latmon_history *history, u32 name,
							 u64 now)
{
	history->softirq_name = name;
	history->unmasked_ns = now;
	latmon_history_open_irq(history, LATMON_CAUSE_SOFTIRQ, name, now);
}

static __always_inline void latmon_history_softirq_exit(struct latmon_history *history, u64 now)
{
	history->softirq_name = 0;
	history->unmasked_ns = now;
	latmon_history_close_irq(history, now);
}

/* The interrupt or softirq that this CPU is in, or 0. */
static __always_inline u32 latmon_history_interrupt_name(const struct latmon_history *history)
{
	const struct latmon_interrupt *irq = history->open_irq;

	return irq ? irq->detail : 0;
}

#endif /* _LATMON_CORE_HISTORY_H */
