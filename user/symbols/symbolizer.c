// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <utlist.h>

#include "base/clock.h"
#include "record/labels.h"
#include "symbols/files.h"
#include "symbols/objects.h"
#include "symbols/processes.h"
#include "symbols/symbolizer.h"

#define MAX_ANCESTORS 16
#define CACHE_BITS    12

static const char anonymous_module[] = "[anon]";

/* What an address in a process meant, in terms that outlast the process. */
struct location {
	const char *module;	     /* NULL if nothing executable is known to be there */
	uint64_t offset;	     /* in the module */
	struct object *object;	     /* the module's file, perhaps not loaded yet; or NULL */
	const char *jit_function;    /* or NULL */
	const struct symbol *symbol; /* NULL until it is known */
};

/* Most frames have been seen before, and finding them again would be most of a sample's cost. */
struct cached_frame {
	uint64_t address;
	uint64_t version; /* of the process's mappings, or 0 */
	uint64_t time_ns; /* it holds from then on */
	struct location location;
	struct quick_rule rule;
};

struct symbol_entry {
	uint64_t key[4]; /* the address, and the pointers to the symbol's pooled texts */
	struct symbol symbol;
	UT_hash_handle hh;
};

/* A user stack. Only the first @depth locations need to be there. */
struct located {
	unsigned int depth;
	bool cut;
	bool unnamed; /* some of them have no symbol yet */
	struct location locations[LATMON_MAX_SAMPLE_DEPTH];
};

/* A record that waits for an ELF file to load, or behind one that does. Its copy follows @stack. */
struct pending {
	struct pending *prev, *next;
	uint64_t size;
	struct located stack;
};

struct symbolizer {
	struct user_frames hook;
	record_handler deliver;
	void *context;
	struct processes processes;
	struct objects objects;
	struct pooled_string *texts; /* of locations and symbols */
	struct symbol_entry *symbols;
	struct pending *backlog;
	size_t backlog_size;
	const struct located *delivering; /* of the record that deliver() has now */
	int monitor;			  /* with @objects.with_frames */
	bool saw_cut;
	struct latmon_task unnamed_jit; /* the latest that was sampled in such code */
	struct stack_copy copy;
	struct cached_frame cache[1 << CACHE_BITS];
};

/* A stack whose user frames are being located. */
struct query {
	struct symbolizer *symbolizer;
	struct process *process;
	uint32_t tid;
	uint64_t time_ns;
	uint64_t version; /* matches no frame of the cache unless @process has mappings */
};

static struct query query_of(struct symbolizer *symbolizer, struct process *process, uint32_t tid,
			     uint64_t time_ns)
{
	return (struct query){ symbolizer, process, tid, time_ns,
			       process && process->version ? process->version : UINT64_MAX };
}

static bool is_alive(uint32_t tid)
{
	const int root = open_root_of(tid);

	close_if_open(root);
	return root >= 0;
}

/* Through whose /proc to open files: the sampled task, else its process or an ancestor; or 0. */
static uint32_t find_live_task(const struct query *query)
{
	const struct process *process = query->process;

	if (is_alive(query->tid))
		return query->tid;
	for (unsigned int i = 0; process && i < MAX_ANCESTORS; i++) {
		if (is_alive(process->pid))
			return process->pid;
		process = processes_find(&query->symbolizer->processes, process->parent);
	}
	return 0;
}

static const struct symbol *intern(struct symbolizer *symbolizer, const char *name,
				   const struct location *location, uint64_t address)
{
	const struct symbol symbol = {
		.function = string_pool_add(&symbolizer->texts, name),
		.module = location->module ?: "",
		.build_id = location->object ? location->object->functions.build_id : NULL,
		.address = address,
	};
	const uint64_t key[] = { (uintptr_t)symbol.function, (uintptr_t)symbol.module,
				 (uintptr_t)symbol.build_id, address };
	struct symbol_entry *entry = hash_get(symbolizer->symbols, key, key, sizeof(key));

	/* Another thread may be reading one that is not new. */
	if (!entry->symbol.function)
		entry->symbol = symbol;
	return &entry->symbol;
}

/* One lasting symbol for each function, or offset outside any. The object must be loaded. */
static const struct symbol *symbol_at(struct symbolizer *symbolizer,
				      const struct location *location)
{
	const struct object *object = location->object;
	struct function *function =
		object ? functions_find(&object->functions, location->offset) : NULL;

	if (!function)
		return intern(symbolizer, location->jit_function ?: "", location, location->offset);
	/* Hard links give one file several names. */
	if (!function->symbol || function->symbol->module != location->module)
		function->symbol = intern(symbolizer, demangle(function->name).text, location,
					  function->range.start);
	return function->symbol;
}

static void locate_jit_code(const struct query *query, uint64_t address, struct location *location)
{
	struct jit_map *jit = &query->process->jit;
	const struct function *function;

	if (jit->read_ns <= query->time_ns) {
		if (!jit->file)
			jit_map_open(jit, query->process->pid, find_live_task(query));
		jit->read_ns = record_clock_ns();
		jit_map_read(jit);
	}
	function = functions_find(&jit->functions, address);
	if (!function)
		return;
	*location = (struct location){ .module = "[jit]" };
	location->jit_function = string_pool_add(&query->symbolizer->texts, function->name);
}

/* Returns whether the answer lasts as long as the mappings do. */
static bool locate(const struct query *query, uint64_t address, struct location *location)
{
	struct mapping *mapping = ranges_find(&query->process->mappings, address);
	const bool anonymous = mapping && mapping_is_anonymous(mapping);

	if (!mapping || mapping->time_ns > query->time_ns)
		return !mapping;
	if (!mapping->opened && (mapping->inode || !anonymous))
		mapping->object = objects_open(&query->symbolizer->objects, find_live_task(query),
					       &query->process->stuck, mapping);
	/* The file may be within reach once its process lets go of mmap_lock. */
	mapping->opened |= mapping->object || !query->process->stuck;
	location->object = mapping->object;
	if (anonymous && !mapping->inode) {
		location->module = anonymous_module;
		location->offset = address - mapping->range.start;
	} else {
		location->module = string_pool_add(&query->symbolizer->texts, mapping->path);
		location->offset = address - mapping->bias;
	}
	if (anonymous)
		locate_jit_code(query, address, location);
	return !anonymous && mapping->opened;
}

static struct call_frames *frames_at(const struct location *location)
{
	return location->object ? &location->object->frames : NULL;
}

static void fill_frame(const struct query *query, uint64_t address, struct cached_frame *frame)
{
	struct location *location = &frame->location;

	*frame = (struct cached_frame){ .address = address, .time_ns = query->time_ns };
	if (!query->process || !locate(query, address, location))
		return;
	frame->rule = call_frames_quick_rule(frames_at(location), location->offset);
	if (location->object && !location->object->loaded)
		return;
	location->symbol = symbol_at(query->symbolizer, location);
	frame->version = query->process->version;
}

/* Gives NULL for what is not code, where a walk without frame pointers can lead. */
static inline const struct cached_frame *add_frame(const struct query *query, uint64_t address,
						   struct located *stack)
{
	struct cached_frame *frame =
		&query->symbolizer->cache[(address + query->version) * 0x9e3779b97f4a7c15 >>
					  (64 - CACHE_BITS)];

	if (frame->address != address || frame->version != query->version ||
	    frame->time_ns > query->time_ns) {
		fill_frame(query, address, frame);
		stack->unnamed |= !frame->version;
	}
	if (frame->location.module || !stack->depth)
		stack->locations[stack->depth++] = frame->location;
	return frame->location.module ? frame : NULL;
}

static void unwind(const struct query *query, const struct stack_copy *copy, unsigned int most,
		   struct located *stack)
{
	struct unwinding unwinding = unwind_begin(copy);
	const struct cached_frame *frame;

	stack->depth = 0;
	while (stack->depth < most && (frame = add_frame(query, unwinding.address, stack)))
		if (!unwind_quickly(&unwinding, &frame->rule) &&
		    !unwind_step(&unwinding, frames_at(&frame->location), frame->location.offset))
			break;
	stack->cut = !unwinding.complete;
}

/* By its @copy, if there is one. The module's @frames reach further in a stack that is larger. */
static void locate_stack(const struct query *query, const struct stack_copy *copy,
			 const __u64 *frames, unsigned int depth, bool cut, unsigned int most,
			 struct located *stack)
{
	unsigned int unwound = 0;

	stack->unnamed = false;
	if (copy) {
		unwind(query, copy, most, stack);
		unwound = stack->depth;
		if (!stack->cut || unwound > depth || (unwound == depth && cut))
			return;
	}
	for (stack->depth = 0; stack->depth < depth;)
		if (!add_frame(query, frames[stack->depth], stack))
			break;
	stack->cut = cut || stack->depth < depth;
	if (stack->depth < unwound)
		unwind(query, copy, most, stack);
}

static void locate_sample(struct symbolizer *symbolizer, const struct latmon_sample *sample,
			  struct located *stack)
{
	const __u64 *frames = record_frames(&sample->header, sample->user);
	struct process *process = processes_advance(&symbolizer->processes, sample, *frames);
	const struct query query = query_of(symbolizer, process, sample->task.tid, sample->time_ns);
	struct stack_copy *copy = &symbolizer->copy;

	copy->taken = (struct latmon_stack_copy){ .tid = sample->task.tid,
						  .cpu = sample->header.cpu,
						  .ip = *frames,
						  .from_ns = sample->time_ns,
						  .to_ns = sample->time_ns };
	if (!symbolizer->objects.with_frames || !stack_copy_fetch(copy, symbolizer->monitor))
		copy = NULL;
	locate_stack(&query, copy, frames, sample->user.depth,
		     sample->flags & LATMON_SAMPLE_USER_CUT, LATMON_MAX_SAMPLE_DEPTH, stack);
	symbolizer->saw_cut |= stack->cut;
	if (stack->locations->module == anonymous_module)
		symbolizer->unnamed_jit = sample->task;
}

static void rewrite(void *context, struct latmon_sample *sample, __u64 *frames)
{
	struct symbolizer *symbolizer = context;
	const struct located *stack = symbolizer->delivering;

	sample->user.depth = stack->depth;
	sample->flags &= ~LATMON_SAMPLE_USER_CUT;
	sample->flags |= stack->cut ? LATMON_SAMPLE_USER_CUT : 0;
	for (unsigned int i = 0; i < stack->depth; i++)
		frames[i] = (uintptr_t)(stack->locations[i].symbol ?:
						symbol_at(symbolizer, &stack->locations[i]));
}

static const struct symbol *find_symbol(void *context __maybe_unused, uint64_t id)
{
	return (const struct symbol *)(uintptr_t)id;
}

int symbolizer_open(struct symbolizer **symbolizer, record_handler deliver, void *context,
		    struct error *error)
{
	struct symbolizer *new = xcalloc(1, sizeof(*new));
	const int err = objects_start(&new->objects);

	if (err) {
		free(new);
		return error_set(error, -err, "cannot start the thread that reads symbols: %m");
	}
	new->hook = (struct user_frames){ new, rewrite, find_symbol };
	new->deliver = deliver;
	new->context = context;
	*symbolizer = new;
	return 0;
}

void symbolizer_follow_mappings(struct symbolizer *symbolizer)
{
	processes_follow(&symbolizer->processes);
}

void symbolizer_follow_execs(struct symbolizer *symbolizer)
{
	processes_follow_execs(&symbolizer->processes);
}

void symbolizer_unwind(struct symbolizer *symbolizer, int fd)
{
	symbolizer->objects.with_frames = true;
	symbolizer->monitor = fd;
}

unsigned int symbolizer_name_stack(struct symbolizer *symbolizer, const struct stalled_stack *stack,
				   const struct symbol **symbols, bool *cut)
{
	struct process *process =
		processes_in_stall(&symbolizer->processes, &stack->task, stack->start_ns,
				   stack->end_ns, *stack->frames);
	const struct query query = query_of(symbolizer, process, stack->task.tid, stack->start_ns);
	struct located located;

	*cut = stack->cut;
	if (!process)
		return 0;
	/* All files are opened before any is waited for, as the process may be about to exit. */
	locate_stack(&query, stack->copy, stack->frames, stack->depth, stack->cut,
		     LATMON_MAX_STALL_DEPTH, &located);
	for (unsigned int i = 0; i < located.depth; i++) {
		const struct location *location = &located.locations[i];

		if (location->object)
			objects_await(&symbolizer->objects, location->object);
		symbols[i] = location->module ? symbol_at(symbolizer, location) : NULL;
	}
	*cut = located.cut;
	return located.depth;
}

const struct user_frames *symbolizer_frames(const struct symbolizer *symbolizer)
{
	return &symbolizer->hook;
}

static const struct object *awaited_object(const struct located *stack)
{
	for (unsigned int i = 0; i < stack->depth && stack->unnamed; i++)
		if (stack->locations[i].object && !stack->locations[i].object->loaded)
			return stack->locations[i].object;
	return NULL;
}

static int deliver_located(struct symbolizer *symbolizer, const void *record,
			   const struct located *stack)
{
	symbolizer->delivering = stack;
	return symbolizer->deliver(symbolizer->context, record);
}

static size_t located_size(const struct located *stack)
{
	return offsetof(struct located, locations) + stack->depth * sizeof(*stack->locations);
}

static void *record_of(struct pending *pending)
{
	return (void *)&pending->stack + located_size(&pending->stack);
}

static void drop_first(struct symbolizer *symbolizer)
{
	struct pending *pending = symbolizer->backlog;

	DL_DELETE(symbolizer->backlog, pending);
	symbolizer->backlog_size -= pending->size;
	free(pending);
}

/* Delivers what is ready, and waits for files while more than @limit bytes are held. */
static int release(struct symbolizer *symbolizer, size_t limit)
{
	int err = 0;

	while (!err && symbolizer->backlog) {
		struct pending *pending = symbolizer->backlog;
		const struct object *object = awaited_object(&pending->stack);

		if (object && symbolizer->backlog_size <= limit)
			break;
		if (object) {
			objects_await(&symbolizer->objects, object);
			continue;
		}
		err = deliver_located(symbolizer, record_of(pending), &pending->stack);
		drop_first(symbolizer);
	}
	return err;
}

static int enqueue(struct symbolizer *symbolizer, const struct latmon_record *record,
		   const struct located *stack)
{
	const size_t size = offsetof(struct pending, stack) + located_size(stack) + record->size;
	struct pending *pending = xmalloc(size);

	pending->size = size;
	memcpy(&pending->stack, stack, located_size(stack));
	memcpy(record_of(pending), record, record->size);
	DL_APPEND(symbolizer->backlog, pending);
	symbolizer->backlog_size += size;
	return release(symbolizer, SYMBOLIZER_MAX_BACKLOG);
}

int symbolizer_offer(struct symbolizer *symbolizer, const struct latmon_record *record)
{
	const struct latmon_sample *sample = record_as_sample(record);
	struct located stack;

	stack.depth = 0;
	if (sample && sample->user.depth)
		locate_sample(symbolizer, sample, &stack);
	if (symbolizer->backlog || awaited_object(&stack))
		return enqueue(symbolizer, record, &stack);
	return deliver_located(symbolizer, record, &stack);
}

int symbolizer_poll(struct symbolizer *symbolizer, uint64_t done_ns)
{
	processes_poll(&symbolizer->processes, done_ns);
	return release(symbolizer, SYMBOLIZER_MAX_BACKLOG);
}

int symbolizer_flush(struct symbolizer *symbolizer)
{
	return release(symbolizer, 0);
}

bool symbolizer_notice(const struct symbolizer *symbolizer, struct error *notice)
{
	const struct processes *processes = &symbolizer->processes;

	if (processes->events_errno)
		error_set(
			notice, processes->events_errno,
			"cannot follow mappings (perf_event_open: %m); user frames just before an exit, exec or dlclose may be unnamed or misnamed");
	else if (processes->restarts)
		error_set(
			notice, ENOBUFS,
			"lost track of mappings %u time(s), in a burst of them or at CPU hotplug; user frames just before are unnamed",
			processes->restarts);
	return processes->events_errno || processes->restarts;
}

bool symbolizer_jit_notice(const struct symbolizer *symbolizer, struct error *notice)
{
	const struct latmon_task *task = &symbolizer->unnamed_jit;

	if (task->tid)
		error_set(
			notice, ENOENT,
			"%s ran JIT code that has no names; have it write /tmp/perf-PID.map, as 'jcmd PID Compiler.perfmap' and 'node --perf-basic-prof' do",
			task_label(task).text);
	return task->tid;
}

bool symbolizer_saw_cut(const struct symbolizer *symbolizer)
{
	return symbolizer->saw_cut;
}

void symbolizer_close(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	while (symbolizer->backlog)
		drop_first(symbolizer);
	objects_stop(&symbolizer->objects);
	processes_clear(&symbolizer->processes);
	hash_free_all(symbolizer->texts);
	hash_free_all(symbolizer->symbols);
	free(symbolizer);
}
