// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "reports/profile/profile.h"

#define CUT_FLAGS (LATMON_SAMPLE_KERNEL_CUT | LATMON_SAMPLE_USER_CUT)
#define MAX_TEXT  1024

/* A few frames of start-up code can lie outside the one that is recognised. */
#define START_UP_DEPTH 4

/* A chain that gets to one of these is whole, though its frame pointers may end badly. */
static const char *const entry_points[] = {
	"main",
	"_start",
	"__libc_start_call_main",
	"__libc_start_main",
	"start_thread",
	"clone",
	"clone3",
	"__clone",
	"__clone3",
	"thread_start",
	"runtime.goexit",
	"runtime.goexit.abi0",
	NULL,
};

static const char *const scheduler[] = {
	"__schedule",
	"schedule",
	"schedule_rtlock",
	"schedule_preempt_disabled",
	"preempt_schedule",
	"preempt_schedule_common",
	NULL,
};

/* A tick that was pending fires as these enable interrupts, but their caller had them off. */
static const char *const irq_enablers[] = {
	"_raw_spin_unlock_irq",
	"_raw_spin_unlock_irqrestore",
	"_raw_read_unlock_irq",
	"_raw_read_unlock_irqrestore",
	"_raw_write_unlock_irq",
	"_raw_write_unlock_irqrestore",
	"native_irq_enable",
	"pv_native_irq_enable",
	NULL,
};

/* One sample's two stacks as a single path, from its task down to the code that ran. */
struct call_path {
	unsigned int depth; /* at least 2 */
	bool cut;
	const struct frame *frames[CALL_PATH_MAX]; /* root first */
};

struct stack {
	const __u64 *ids; /* leaf first */
	unsigned int depth;
	const struct names *names;
};

/* Compilers add suffixes such as ".isra.0". */
static bool is_one_of(const struct stack *stack, unsigned int index, const char *const *list)
{
	const struct symbol *symbol = names_symbol(stack->names, stack->ids[index]);

	for (; symbol && *list; list++) {
		const size_t length = strlen(*list);

		if (!strncmp(symbol->function, *list, length) &&
		    strchr(".", symbol->function[length]))
			return true;
	}
	return false;
}

/* Drops all up to @first, and the run of frames in @list from there, but never the last frame. */
static void drop_leaves(struct stack *stack, unsigned int first, const char *const *list)
{
	while (first + 1 < stack->depth && is_one_of(stack, first, list))
		first++;
	stack->ids += first;
	stack->depth -= first;
}

static void drop_through_scheduler(struct stack *stack)
{
	for (unsigned int i = 0; i < stack->depth; i++) {
		if (is_one_of(stack, i, scheduler)) {
			drop_leaves(stack, i, scheduler);
			return;
		}
	}
}

static bool reaches_entry_point(const struct stack *stack)
{
	for (unsigned int i = stack->depth - MIN(stack->depth, START_UP_DEPTH); i < stack->depth;
	     i++)
		if (is_one_of(stack, i, entry_points))
			return true;
	return false;
}

/* The frame of @table that equals @frame, added if it is new. */
static const struct frame *intern(struct frame **table, struct frame frame)
{
	char key[3 * (MAX_TEXT + 1) + 1];
	const size_t size =
		1 + sprintf(key, "%c%.*s%c%.*s%c%.*s", frame.kind, MAX_TEXT, frame.name, 0,
			    MAX_TEXT, frame.module ?: "", 0, MAX_TEXT, frame.build_id ?: "");
	struct frame *kept = hash_get(*table, key, key, size);

	if (kept->name)
		return kept;
	kept->kind = frame.kind;
	kept->address = frame.address;
	kept->index = HASH_COUNT(*table) - 1;
	kept->name = kept->key + 1;
	kept->module = strchr(kept->name, '\0') + 1;
	kept->build_id = strchr(kept->module, '\0') + 1;
	return kept;
}

static const struct frame *frame_of_name(struct frame **table, enum frame_kind kind,
					 const char *name)
{
	return intern(table, (struct frame){ .kind = kind, .name = name });
}

static const struct frame *frame_of_symbol(struct frame **table, enum frame_kind kind,
					   const struct symbol *symbol)
{
	char offset[NAME_MAX + 32];

	if (!symbol || (!*symbol->function && !*symbol->module))
		return frame_of_name(table, kind, "[unknown]");
	snprintf(offset, sizeof(offset), "%.*s+0x%" PRIx64, NAME_MAX, basename(symbol->module),
		 symbol->address);
	return intern(table, (struct frame){ .kind = kind,
					     .name = *symbol->function ? symbol->function : offset,
					     .module = symbol->module,
					     .build_id = symbol->build_id,
					     .address = symbol->address });
}

static void append(struct call_path *path, const struct stack *stack, enum frame_kind kind,
		   bool cut, struct frame **table)
{
	path->cut |= cut;
	if (cut)
		path->frames[path->depth++] = frame_of_name(table, FRAME_CUT, "[cut short]");
	for (unsigned int i = stack->depth; i--;)
		path->frames[path->depth++] =
			frame_of_symbol(table, kind, names_symbol(stack->names, stack->ids[i]));
}

/* Adds new frames to @table. Leaves out the innermost kernel ones that say nothing in @subset. */
static void call_path_of(struct call_path *path, const struct latmon_sample *sample,
			 enum subset subset, const struct names *names, struct frame **table)
{
	struct stack kernel = { record_frames(&sample->header, sample->kernel),
				sample->kernel.depth, names };
	const struct stack user = { record_frames(&sample->header, sample->user),
				    sample->user.depth, names };
	const char *task = sample->task.tid ? sample->task.comm : "[idle]";

	if (subset == SUBSET_BLOCKED)
		drop_through_scheduler(&kernel);
	else if (subset == SUBSET_AFTER_MISSED_TICK)
		drop_leaves(&kernel, 0, irq_enablers);
	path->depth = 0;
	path->cut = false;
	path->frames[path->depth++] = frame_of_name(table, FRAME_TASK, *task ? task : "[unnamed]");
	append(path, &user, FRAME_USER,
	       (sample->flags & LATMON_SAMPLE_USER_CUT) && !reaches_entry_point(&user), table);
	append(path, &kernel, FRAME_KERNEL, sample->flags & LATMON_SAMPLE_KERNEL_CUT, table);
	if (!user.depth && !kernel.depth)
		path->frames[path->depth++] = frame_of_name(table, FRAME_KERNEL, "[no stack]");
}

const char *frame_kind_name(enum frame_kind kind)
{
	static const char *const names[] = {
		[FRAME_USER] = "user",
		[FRAME_KERNEL] = "kernel",
		[FRAME_TASK] = "task",
		[FRAME_CUT] = "cut",
	};

	return names[kind];
}

/* Has no padding. Only the frames in use count. */
struct stack_key {
	char comm[LATMON_COMM_LEN];
	uint32_t cpu, tid, pid;
	uint8_t subset, flags, kernel_depth, user_depth;
	uint64_t frames[2 * LATMON_MAX_SAMPLE_DEPTH];
};

static size_t make_key(struct stack_key *key, const struct latmon_sample *sample,
		       enum subset subset)
{
	const __u64 *kernel = record_frames(&sample->header, sample->kernel);
	const __u64 *user = record_frames(&sample->header, sample->user);
	const size_t frame_size = sizeof(*key->frames);

	memcpy(key->comm, sample->task.comm, sizeof(key->comm));
	key->cpu = sample->header.cpu;
	key->tid = sample->task.tid;
	key->pid = sample->task.pid;
	key->subset = subset;
	key->flags = sample->flags & CUT_FLAGS;
	key->kernel_depth = sample->kernel.depth;
	key->user_depth = sample->user.depth;
	memcpy(key->frames, kernel, key->kernel_depth * frame_size);
	memcpy(key->frames + key->kernel_depth, user, key->user_depth * frame_size);
	return offsetof(struct stack_key, frames) +
	       (key->kernel_depth + key->user_depth) * frame_size;
}

static struct profile_stack *find_or_add(struct profile *profile,
					 const struct latmon_sample *sample, enum subset subset)
{
	struct stack_key key;
	const size_t size = make_key(&key, sample, subset);
	struct profile_stack *stack;
	struct call_path path;

	HASH_FIND(hh, profile->stacks, &key, size, stack);
	if (stack)
		return stack;
	call_path_of(&path, sample, subset, profile->names, &profile->frames);
	stack = xmalloc(sizeof(*stack) + path.depth * sizeof(*path.frames) + size);
	*stack = (struct profile_stack){
		.subset = subset,
		.cpu = key.cpu,
		.tid = key.tid,
		.pid = key.pid,
		.cut = path.cut,
		.apart = !key.tid && subset != SUBSET_AFTER_MISSED_TICK,
		.depth = path.depth,
	};
	memcpy(stack->frames, path.frames, path.depth * sizeof(*path.frames));
	memcpy(stack->frames + path.depth, &key, size);
	HASH_ADD_KEYPTR(hh, profile->stacks, stack->frames + path.depth, size, stack);
	if (key.cpu < CPUSET_LIMIT)
		cpuset_add(&profile->cpus, key.cpu);
	return stack;
}

static void add_to(struct profile *profile, const struct latmon_sample *sample, enum subset subset,
		   uint64_t ns)
{
	if (profile->subsets & SUBSET_BIT(subset))
		weight_add(&find_or_add(profile, sample, subset)->weight, (struct weight){ 1, ns });
}

/* Passes the whole periods before @until_ns. A stopped sampler skipped them, so they are idle. */
static void skip_periods(struct idle_cpu *idle, uint64_t until_ns)
{
	const uint64_t periods = (until_ns - MIN(until_ns, idle->counted_ns)) / idle->period_ns;

	if (idle->weight)
		weight_add(idle->weight, (struct weight){ periods, periods * idle->period_ns });
	idle->counted_ns += periods * idle->period_ns;
	idle->weight = NULL;
}

static void end_idle(struct profile *profile, uint32_t cpu, uint64_t until_ns)
{
	struct idle_cpu *idle = cpu < CPUSET_LIMIT ? &profile->idle[cpu] : NULL;

	if (!idle || !idle->period_ns)
		return;
	skip_periods(idle, until_ns);
	idle->period_ns = 0;
}

/*
 * A tick is due anywhere in its period, so rounding each gap between two would be biased by when
 * the CPU sleeps. This follows the periods themselves, none of which begins after its tick.
 */
static void count_idle(struct profile *profile, const struct latmon_sample *sample)
{
	const uint64_t due_ns = sample->time_ns - MIN(sample->time_ns, sample->late_ns);
	struct idle_cpu *idle;

	if (!(profile->subsets & SUBSET_BIT(SUBSET_ALL)) || !sample->period_ns ||
	    sample->header.cpu >= CPUSET_LIMIT)
		return;
	idle = &profile->idle[sample->header.cpu];
	if (idle->period_ns)
		skip_periods(idle, due_ns);
	else
		idle->counted_ns = due_ns;
	idle->period_ns = sample->period_ns;
	idle->counted_ns = MIN(idle->counted_ns, due_ns) + (1 + sample->missed) * idle->period_ns;
	if ((sample->flags & LATMON_SAMPLE_WATCHED) && (sample->flags & LATMON_SAMPLE_STOPPED))
		idle->weight = &find_or_add(profile, sample, SUBSET_ALL)->weight;
}

static void add_sample(struct profile *profile, const struct latmon_sample *sample)
{
	const bool in_filter = sample->flags & LATMON_SAMPLE_WATCHED;

	if (in_filter)
		add_to(profile, sample, SUBSET_ALL, sample->period_ns);
	if (in_filter && sample->off_cpu_ns && sample->task.tid)
		add_to(profile, sample, SUBSET_AFTER_WAKEUP, sample->period_ns);
	if (sample->missed)
		add_to(profile, sample, SUBSET_AFTER_MISSED_TICK, sample->late_ns);
	count_idle(profile, sample);
}

void profile_add(struct profile *profile, const struct latmon_record *record)
{
	const struct latmon_sample *sample = record_as_sample(record);

	if (sample && record->type == LATMON_RECORD_BLOCK)
		add_to(profile, sample, SUBSET_BLOCKED, sample->off_cpu_ns);
	else if (sample)
		add_sample(profile, sample);
	else if (record_gap(record)) /* it may hide the tick that ended the idle time */
		end_idle(profile, record->cpu, 0);
	else if (record_as_period(record))
		end_idle(profile, record->cpu, record_time(record));
}

void profile_finish(struct profile *profile, uint64_t end_ns)
{
	cpuset_for_each(cpu, &profile->cpus)
		end_idle(profile, cpu, end_ns);
}

void profile_clear(struct profile *profile)
{
	hash_free_all(profile->stacks);
	hash_free_all(profile->frames);
}

const char *subset_name(enum subset subset)
{
	static const char *const names[SUBSET_COUNT] = {
		[SUBSET_ALL] = "profile",
		[SUBSET_AFTER_MISSED_TICK] = "after-missed-tick",
		[SUBSET_AFTER_WAKEUP] = "after-wakeup",
		[SUBSET_BLOCKED] = "blocked",
	};

	return names[subset];
}
