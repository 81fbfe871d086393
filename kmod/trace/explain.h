/* SPDX-License-Identifier: GPL-2.0 */
/* Working out the causes of one delay from the CPU traces of the CPUs that it was spent on. */
#ifndef _LATMON_EXPLAIN_H
#define _LATMON_EXPLAIN_H

#include "core/causes.h"
#include "core/commonest.h"
#include "trace/delay.h"
#include "trace/stack.h"

/* What an explanation costs before its first step, in the steps of core/budget.h. */
#define LATMON_FIXED_STEPS 20
/* Of the causes of a stall or a cycle, this many get a stack. */
#define LATMON_STALL_STACKS 3

/* Under RCU. @end_ns is never before @start_ns. */
void latmon_delay_capture(struct latmon_delay *delay, struct task_struct *task,
			  const struct latmon_slot *slot, u64 start_ns, u64 end_ns, u32 cpu);

/* The ids in it are those of the initial namespace, and @via counts @holders from 1. */
struct latmon_explanation {
	unsigned int count;
	unsigned int steps; /* the work that it took */
	bool estimated;
	unsigned int holder_count;
	struct latmon_task holders[LATMON_MAX_HOLDERS];
	struct latmon_cause causes[LATMON_MAX_CAUSES];
	struct latmon_frames stacks[LATMON_MAX_CAUSES];
};

/* Room to work in, too large for the stack. Zeroed to begin with, and has one user at a time. */
struct latmon_explainer {
	struct latmon_explanation result;
	struct latmon_aggregate agg;
	struct latmon_walk walk;
	struct latmon_share shares[LATMON_MAX_CAUSES];
	struct latmon_throttling throttlings[48];

	/* For each of @result.holders. */
	struct latmon_chain_link {
		u8 via;		   /* the holder that waited for it, counted from 1; or 0 */
		u32 sample_link;   /* to its sample nearest to the middle of the wait */
		u64 sample_gap_ns; /* how near */
	} chain[LATMON_MAX_HOLDERS];
	struct latmon_holder_entry entries[LATMON_MAX_HOLDERS + 1]; /* one for each depth */
	unsigned int entries_left;
	bool brief;

	/* For a cycle. */
	struct latmon_task own;
	u32 seen_links[1 + LATMON_MAX_HOLDERS]; /* by via, to the commonest sample of a stage */
	unsigned int sighting_count;		/* in the stage that is being followed */
	struct latmon_sighting sightings[LATMON_MAX_SIGHTINGS];
};

/* May sleep. The caller makes sure that a monitor with causes runs until it returns. */
const struct latmon_explanation *latmon_explain(struct latmon_explainer *explainer,
						const struct latmon_delay *delay);

/* With interrupts off. Each takes a few binary searches, however long the delay. */
unsigned int latmon_delay_estimate(struct latmon_delay *delay);
void latmon_delay_keep_history(const struct latmon_delay *delay);
unsigned int latmon_explain_tick(struct latmon_cause causes[LATMON_TICK_CAUSES], u32 cpu,
				 u64 due_ns, u64 now);
void latmon_explain_instant(struct latmon_cause *cause, const struct latmon_delay *delay,
			    u64 offset_ns);

#endif /* _LATMON_EXPLAIN_H */
