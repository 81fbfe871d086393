// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include <libiberty/hashtab.h> /* needs size_t */

#include "reports/profile/profile.h"

#define MAX_TEXT   1024
#define CACHE_SIZE (1 << 16)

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

/* What calls a kernel thread's own function. */
static const char *const thread_starters[] = {
	"kthread",
	"ret_from_fork",
	"ret_from_fork_asm",
	NULL,
};

/* How kernel threads wait for work, where their own function does not call the scheduler. */
static const char *const idle_waits[] = {
	"schedule_timeout",
	"schedule_timeout_idle",
	"schedule_timeout_interruptible",
	"schedule_timeout_uninterruptible",
	"schedule_hrtimeout",
	"schedule_hrtimeout_range",
	"schedule_hrtimeout_range_clock",
	"msleep",
	"msleep_interruptible",
	"wait_woken",
	"__kthread_parkme",
	"kthread_parkme",
	"irq_wait_for_interrupt",
	"khugepaged_wait_work",
	"kswapd_try_to_sleep",
	"nocb_cb_wait",
	"nocb_gp_sleep",
	"nocb_gp_wait",
	"rcu_gp_fqs_loop",
	"rcu_tasks_one_gp",
	"rcu_tasks_wait_gp",
	NULL,
};

/* One sample's two stacks as a single path, from its task down to the code that ran. */
struct call_path {
	unsigned int depth;
	struct stack_key key;
	uint32_t frames[CALL_PATH_MAX];
};

struct cached_frame {
	uint64_t id;
	const struct frame *frame;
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

/* One that sleeps deeper down, as on a lock or a disk, is at work. */
static bool is_idle_kernel_thread(struct stack kernel)
{
	while (kernel.depth && is_one_of(&kernel, kernel.depth - 1, thread_starters))
		kernel.depth--;
	drop_leaves(&kernel, 0, idle_waits);
	return kernel.depth <= 1;
}

/* The frame that equals @frame, added if it is new. */
static const struct frame *intern(struct profile *profile, struct frame frame)
{
	const char *const texts[] = { frame.name, frame.module ?: "", frame.build_id ?: "" };
	char key[3 * (MAX_TEXT + 1) + 1], *end = key;
	struct frame *kept;

	*end++ = frame.kind;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		end = mempcpy(end, texts[i], strnlen(texts[i], MAX_TEXT));
		*end++ = '\0';
	}
	kept = hash_get(profile->frame_table, key, key, end - key);
	if (kept->name)
		return kept;
	kept->kind = frame.kind;
	kept->is_library = frame.is_library;
	kept->address = frame.address;
	kept->index = profile->frame_count;
	kept->name = kept->key + 1;
	kept->module = strchr(kept->name, '\0') + 1;
	kept->build_id = strchr(kept->module, '\0') + 1;
	*array_append(profile->frames, profile->frame_count) = kept;
	return kept;
}

static const struct frame *frame_of_symbol(struct profile *profile, enum frame_kind kind,
					   const struct symbol *symbol)
{
	char name[NAME_MAX + 32];
	struct frame frame = { .kind = kind, .name = "[unknown]" };
	const char *file;

	if (!symbol || (!*symbol->function && !*symbol->module))
		return intern(profile, frame);
	file = basename(symbol->module);
	frame.name = *symbol->function ? symbol->function : name;
	frame.module = symbol->module;
	frame.build_id = symbol->build_id;
	frame.address = symbol->address;
	frame.is_library = !*symbol->function && !(profile->details & DETAIL_OFFSET);
	if (frame.is_library)
		snprintf(name, sizeof(name), *file == '[' ? "%.*s" : "[%.*s]", NAME_MAX, file);
	else if (!*symbol->function)
		snprintf(name, sizeof(name), "%.*s+0x%" PRIx64, NAME_MAX, file, symbol->address);
	return intern(profile, frame);
}

static const struct frame *frame_of_id(struct profile *profile, enum frame_kind kind, uint64_t id)
{
	struct cached_frame *cached;

	if (!profile->cache)
		profile->cache = xcalloc(CACHE_SIZE, sizeof(*profile->cache));
	cached = &profile->cache[id % CACHE_SIZE];
	if (!cached->frame || cached->id != id || cached->frame->kind != kind) {
		cached->id = id;
		cached->frame = frame_of_symbol(profile, kind, names_symbol(profile->names, id));
	}
	return cached->frame;
}

static void append_name(struct call_path *path, enum frame_kind kind, const char *name,
			struct profile *profile)
{
	path->frames[path->depth++] =
		intern(profile, (struct frame){ .kind = kind, .name = name })->index;
}

static void append(struct call_path *path, const struct stack *stack, enum frame_kind kind,
		   bool cut, struct profile *profile)
{
	path->key.cut |= cut;
	if (cut)
		append_name(path, FRAME_CUT, "[cut short]", profile);
	for (unsigned int i = stack->depth; i--;) {
		const struct frame *frame = frame_of_id(profile, kind, stack->ids[i]);

		if (!frame->is_library || path->frames[path->depth - 1] != frame->index)
			path->frames[path->depth++] = frame->index;
	}
}

/* Adds new frames to @profile. Leaves out the innermost kernel ones that say nothing in @subset. */
static void call_path_of(struct call_path *path, const struct latmon_sample *sample,
			 enum subset subset, struct profile *profile)
{
	struct stack kernel = { record_frames(&sample->header, sample->kernel),
				sample->kernel.depth, profile->names };
	const struct stack user = { record_frames(&sample->header, sample->user),
				    sample->user.depth, profile->names };
	const char *task = sample->task.tid ? sample->task.comm : "[idle]";

	if (subset == SUBSET_BLOCKED)
		drop_through_scheduler(&kernel);
	else if (subset == SUBSET_AFTER_MISSED_TICK)
		drop_leaves(&kernel, 0, irq_enablers);
	path->depth = 0;
	path->key = (struct stack_key){
		.cpu = profile->details & DETAIL_CPU ? sample->header.cpu : 0,
		.tid = profile->details & DETAIL_THREAD ? sample->task.tid : 0,
		.pid = profile->details & DETAIL_THREAD ? sample->task.pid : 0,
		.subset = subset,
		.idle = !sample->task.tid ||
			(subset == SUBSET_BLOCKED && !user.depth && is_idle_kernel_thread(kernel)),
	};
	append_name(path, FRAME_TASK, *task ? task : "[unnamed]", profile);
	append(path, &user, FRAME_USER,
	       (sample->flags & LATMON_SAMPLE_USER_CUT) && !reaches_entry_point(&user), profile);
	append(path, &kernel, FRAME_KERNEL, sample->flags & LATMON_SAMPLE_KERNEL_CUT, profile);
	if (!user.depth && !kernel.depth)
		append_name(path, FRAME_KERNEL, "[no stack]", profile);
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

/* Of all that follows the weight. */
static size_t identity_size(const struct profile_stack *stack)
{
	return (const char *)&stack->halves[stack->depth << stack->key.wide] -
	       (const char *)&stack->depth;
}

static hashval_t hash_stack(const void *entry)
{
	const struct profile_stack *stack = entry;

	return hash_bytes(&stack->depth, identity_size(stack)) >> 32;
}

static int is_same_stack(const void *left, const void *right)
{
	const struct profile_stack *a = left, *b = right;

	return identity_size(a) == identity_size(b) &&
	       !memcmp(&a->depth, &b->depth, identity_size(a));
}

static void pack(struct profile_stack *stack, const struct call_path *path)
{
	*stack = (struct profile_stack){ .depth = path->depth, .key = path->key };
	for (unsigned int i = 0; i < path->depth; i++) {
		stack->halves[i] = path->frames[i];
		stack->halves[path->depth + i] = path->frames[i] >> 16;
		stack->key.wide |= path->frames[i] > UINT16_MAX;
	}
}

static struct profile_stack *find_or_add(struct profile *profile,
					 const struct latmon_sample *sample, enum subset subset)
{
	union {
		struct profile_stack stack;
		char room[sizeof(struct profile_stack) + CALL_PATH_MAX * sizeof(uint32_t)];
	} new;
	struct call_path path;
	void **slot;

	if (sample->header.cpu < CPUSET_LIMIT)
		cpuset_add(&profile->cpus, sample->header.cpu);
	if (!profile->stack_table)
		profile->stack_table = htab_create(0, hash_stack, is_same_stack, NULL);
	call_path_of(&path, sample, subset, profile);
	pack(&new.stack, &path);
	slot = htab_find_slot(profile->stack_table, &new.stack, INSERT);
	if (!*slot) {
		const size_t size = sizeof(new.stack.weight) + identity_size(&new.stack);

		*slot = xmemdup(&new, size, MAX(size, sizeof(new.stack)));
		*array_append(profile->stacks, profile->stack_count) = *slot;
	}
	return *slot;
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

void profile_drop_stacks(struct profile *profile)
{
	size_t kept = 0;

	for (size_t i = 0; i < profile->stack_count; i++) {
		struct profile_stack *stack = profile->stacks[i];

		if (stack_is_apart(stack)) {
			profile->stacks[kept++] = stack;
		} else {
			htab_remove_elt(profile->stack_table, stack);
			free(stack);
		}
	}
	profile->stack_count = kept;
}

void profile_clear(struct profile *profile)
{
	for (size_t i = 0; i < profile->stack_count; i++)
		free(profile->stacks[i]);
	free(profile->stacks);
	if (profile->stack_table)
		htab_delete(profile->stack_table);
	hash_free_all(profile->frame_table);
	free(profile->frames);
	free(profile->cache);
	memset(profile, 0, sizeof(*profile));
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
