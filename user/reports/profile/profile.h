/* SPDX-License-Identifier: GPL-2.0 */
/* Samples added up by CPU, task and stack. Memory follows the distinct ones. */
#ifndef LATMON_REPORTS_PROFILE_PROFILE_H
#define LATMON_REPORTS_PROFILE_PROFILE_H

#include "base/alloc.h"
#include "base/cpuset.h"
#include "record/names.h"
#include "record/record.h"

#define SUBSET_BIT(subset) (1U << (subset))

/* The task, and each stack with a mark for its missing callers. */
#define CALL_PATH_MAX (1 + 2 * (1 + LATMON_MAX_SAMPLE_DEPTH))

enum subset {
	SUBSET_ALL,
	SUBSET_AFTER_MISSED_TICK,
	SUBSET_AFTER_WAKEUP,
	SUBSET_BLOCKED,
	SUBSET_COUNT,
};

enum frame_kind {
	FRAME_USER,
	FRAME_KERNEL,
	FRAME_TASK, /* the root of each stack: the name of the task */
	FRAME_CUT,  /* stands for callers that are missing */
};

/* A function, or another element of a path. Texts are raw, and never NULL. */
struct frame {
	enum frame_kind kind;
	unsigned int index; /* from 0, in order of appearance */
	const char *name;   /* "libc.so.6+0x1a2b" or "[unknown]" where there is no function */
	const char *module;
	const char *build_id;
	uint64_t address;
	UT_hash_handle hh;
	char key[]; /* the kind, then the name, the module and the build id, each ended */
};

const char *frame_kind_name(enum frame_kind kind);

static inline bool frame_is_code(const struct frame *frame)
{
	return frame->kind == FRAME_USER || frame->kind == FRAME_KERNEL;
}

/* A sample weighs its period; after a missed tick, the tick's lateness; a block, its length. */
struct weight {
	uint64_t samples;
	uint64_t ns;
};

static inline void weight_add(struct weight *weight, struct weight more)
{
	weight->samples += more.samples;
	weight->ns += more.ns;
}

struct profile_stack {
	enum subset subset;
	uint32_t cpu, tid, pid;
	bool cut;
	bool apart; /* an idle CPU's, which no share counts; not so after a missed tick */
	struct weight weight;
	unsigned int depth;
	UT_hash_handle hh;
	const struct frame *frames[]; /* root first, at least 2; the hash key follows them */
};

/* A CPU's sampler, which stops when it is idle. */
struct idle_cpu {
	struct weight *weight; /* of its idle samples; NULL while the sampler runs */
	uint64_t counted_ns;   /* the end of the last period that was counted */
	uint64_t period_ns;    /* 0 until a tick shows where the periods lie */
};

/* Set the first two, and zero the rest. */
struct profile {
	const struct names *names;
	unsigned int subsets; /* SUBSET_BIT()s of those to keep */
	struct cpuset cpus;   /* those with samples */
	struct frame *frames;
	struct profile_stack *stacks; /* ones that differ may have the same frames */
	struct idle_cpu idle[CPUSET_LIMIT];
};

/* Takes SAMPLE, BLOCK, PERIOD and LOST records, and skips others. */
void profile_add(struct profile *profile, const struct latmon_record *record);

/* Counts the CPUs whose samplers are still stopped as idle until @end_ns. */
void profile_finish(struct profile *profile, uint64_t end_ns);

void profile_clear(struct profile *profile);

/* As the view that shows it is called. */
const char *subset_name(enum subset subset);

#endif
