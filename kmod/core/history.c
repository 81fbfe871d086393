// SPDX-License-Identifier: GPL-2.0
#include "history.h"

static void init_logs(struct latmon_log logs[LATMON_LEVELS], void *entries, u32 entry_size)
{
	static const u32 capacities[] = { LATMON_EXACT_SIZE, 2 * LATMON_SUMMARY_SIZE,
					  LATMON_SUMMARY_SIZE };
	unsigned int level;

	for (level = 0; level < LATMON_LEVELS; level++) {
		logs[level].count = 1;
		logs[level].entries = entries;
		logs[level].capacity = capacities[min(level, 2U)];
		logs[level].entry_size = entry_size;
		entries += (size_t)logs[level].capacity * entry_size;
	}
}

/* @history is zeroed. An empty run and interrupt in each level mark where knowledge begins. */
void latmon_history_init(struct latmon_history *history, u64 now)
{
	unsigned int level;

	init_logs(history->runs, history->run_entries, sizeof(struct latmon_run));
	init_logs(history->irqs, history->irq_entries, sizeof(struct latmon_interrupt));
	for (level = 0; level < LATMON_LEVELS; level++) {
		struct latmon_interrupt *irq = history->irqs[level].entries;
		struct latmon_run *run = history->runs[level].entries;

		run->end_ns = now;
		irq->start_ns = now;
		irq->end_ns = now;
	}
	history->unmasked_ns = now;
}

void latmon_history_set_copy(struct latmon_history *history, struct latmon_history_copy *copy)
{
	WRITE_ONCE(history->runs->kept, copy->runs);
	WRITE_ONCE(history->irqs->kept, copy->irqs);
}

/* The writer begins within a quantum of level 1, and then copies one entry for each new one. */
void latmon_history_keep(struct latmon_history *history)
{
	latmon_log_keep(history->runs);
	latmon_log_keep(history->irqs);
}

static const struct latmon_run *run_before(const struct latmon_history *history, u64 back)
{
	return &history->run_entries[(history->runs->count - back) % LATMON_EXACT_SIZE];
}

/* Another CPU can split a run, which unlike a switch does not prove that this one was alive. */
u64 latmon_history_last_switch(const struct latmon_history *history)
{
	const u64 end_ns = READ_ONCE(run_before(history, 1)->end_ns);

	return end_ns == READ_ONCE(history->split_ns) ? READ_ONCE(history->switch_ns) : end_ns;
}

void latmon_history_note_split(struct latmon_history *history, u64 now)
{
	WRITE_ONCE(history->switch_ns, latmon_history_last_switch(history));
	WRITE_ONCE(history->split_ns, now);
}

static void schedule_summary(struct latmon_log *exact, u64 now)
{
	exact->next_ns = latmon_log_keep_next(exact) ? 0 : round_up(now + 1, latmon_quantum_ns(1));
}

void latmon_history_summarize_run(struct latmon_history *history)
{
	const struct latmon_run *run = run_before(history, 1);
	const u64 start_ns = run_before(history, 2)->end_ns;
	unsigned int level;

	for (level = 1; level < LATMON_LEVELS; level++) {
		const u64 quantum_ns = latmon_quantum_ns(level);
		const u64 end_ns = round_down(run->end_ns, quantum_ns);
		struct latmon_run *entry;

		if (end_ns <= start_ns)
			break;
		entry = latmon_log_append(&history->runs[level]);
		*entry = *run;
		entry->end_ns = end_ns;
		entry->kernel_ns =
			run->kernel_ns < end_ns ? round_down(run->kernel_ns, quantum_ns) : 0;
		latmon_log_commit(&history->runs[level]);
	}
	schedule_summary(history->runs, run->end_ns);
}

void latmon_history_summarize_irq(struct latmon_history *history,
				  const struct latmon_interrupt *irq)
{
	unsigned int level;

	for (level = 1; level < LATMON_LEVELS; level++) {
		const u64 quantum_ns = latmon_quantum_ns(level);
		const u64 end_ns = round_down(irq->end_ns, quantum_ns);
		struct latmon_interrupt *entry;

		if (end_ns <= irq->start_ns)
			break;
		entry = latmon_log_append(&history->irqs[level]);
		*entry = *irq;
		entry->start_ns = round_down(irq->start_ns, quantum_ns);
		entry->end_ns = end_ns;
		latmon_log_commit(&history->irqs[level]);
	}
	schedule_summary(history->irqs, irq->end_ns);
}

/*
 * Just before latmon_history_irq_enter(): a timer has been due since @due_ns. Only the
 * time since the last interrupt, softirq or switch is certainly of @type, or the doing of @tid.
 * If that reaches @min_ns, returns the entry, whose detail the caller may set.
 */
struct latmon_interrupt *latmon_history_masked(struct latmon_history *history, u32 type, u32 tid,
					       u64 due_ns, u64 now, u64 min_ns)
{
	const u64 unmasked_ns = max(history->unmasked_ns, latmon_history_last_switch(history));
	const u64 start_ns = max(due_ns, unmasked_ns);
	struct latmon_interrupt *irq;

	if (history->irq_depth || start_ns + min_ns > now)
		return NULL;
	/* A pause that is long enough can have begun at any time since then. */
	if (type != LATMON_CAUSE_IRQS_OFF && start_ns > unmasked_ns &&
	    now - start_ns >= start_ns - unmasked_ns)
		latmon_history_open_irq(history, LATMON_CAUSE_UNKNOWN, 0, unmasked_ns);
	irq = latmon_history_open_irq(history, type, 0, start_ns);
	irq->tid = tid;
	return irq;
}
