/* SPDX-License-Identifier: GPL-2.0 */
/* Samples added up by stack. Memory follows the distinct ones. */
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
	bool is_library;    /* stands for all the code without a name in @module */
	const char *name; /* without a function "[libc.so.6]", "libc.so.6+0x1a2b" or "[unknown]" */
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

/* Has no padding. */
struct stack_key {
	uint32_t cpu, tid, pid; /* 0 where the profile does not keep them */
	uint8_t subset;
	bool cut;
	bool idle; /* an idle CPU's, or a kernel thread's wait for work */
	bool wide; /* a frame's index needs more than 16 bits */
};

struct profile_stack {
	struct weight weight;
	unsigned int depth; /* at least 2 */
	struct stack_key key;
	uint16_t halves[]; /* of the frames' indexes: the low ones, then any high ones */
};

/* The index of its frame at @level, which is 0 for the task. */
static inline uint32_t stack_frame(const struct profile_stack *stack, unsigned int level)
{
	const uint32_t high = stack->key.wide ? stack->halves[stack->depth + level] : 0;

	return high << 16 | stack->halves[level];
}

/* Whether no share counts it. */
static inline bool stack_is_apart(const struct profile_stack *stack)
{
	return stack->key.idle && stack->key.subset != SUBSET_AFTER_MISSED_TICK;
}

/* What tells stacks apart, beside the names of their task and functions. Each costs memory. */
enum profile_detail {
	DETAIL_CPU = 1 << 0,
	DETAIL_THREAD = 1 << 1,
	DETAIL_OFFSET = 1 << 2, /* of code without a name, which is otherwise one frame a library */
};

/* A CPU's sampler, which stops when it is idle. */
struct idle_cpu {
	struct weight *weight; /* of its idle samples; NULL while the sampler runs */
	uint64_t counted_ns;   /* the end of the last period that was counted */
	uint64_t period_ns;    /* 0 until a tick shows where the periods lie */
};

/* Set the first three, and zero the rest. */
struct profile {
	const struct names *names;
	unsigned int subsets; /* SUBSET_BIT()s of those to keep */
	unsigned int details; /* enum profile_detail */
	struct cpuset cpus;   /* those with samples */
	struct frame *frame_table;
	const struct frame **frames; /* by index */
	size_t frame_count;
	struct cached_frame *cache;
	struct profile_stack **stacks;
	size_t stack_count;
	struct htab *stack_table; /* not uthash, whose handles would be a quarter of the memory */
	struct idle_cpu idle[CPUSET_LIMIT];
};

/* Takes SAMPLE, BLOCK, PERIOD and LOST records, and skips others. */
void profile_add(struct profile *profile, const struct latmon_record *record);

/* Counts the CPUs whose samplers are still stopped as idle until @end_ns. */
void profile_finish(struct profile *profile, uint64_t end_ns);

/* Frees the stacks that are not apart. The frames stay. */
void profile_drop_stacks(struct profile *profile);

void profile_clear(struct profile *profile);

/* As the view that shows it is called. */
const char *subset_name(enum subset subset);

#endif
