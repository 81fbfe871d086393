// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utlist.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/duration.h"
#include "symbols/files.h"
#include "symbols/namer.h"
#include "symbols/symbolizer.h"

#define PATIENCE_NS (2 * NS_PER_S)
#define POLL_NS	    (5 * NS_PER_MS)
#define COLLECT_MS  250 /* between looks at the mappings' events */
#define STOP_MS	    500
/* Of records, whose copies of stacks can be twenty times as large. */
#define MAX_COPIED_BACKLOG (1 << 20)
#define GROWTH		   (LATMON_MAX_STALL_DEPTH * sizeof(__u64))

/* One stack, which the thread names. The reader may be real-time, so they share no lock. */
struct lookup {
	struct lookup *next;
	atomic_bool shared; /* of the two, the second to let go frees it */
	atomic_bool done;
	uint64_t deadline_ns;
	struct stalled_stack stack;
	size_t place; /* of its struct latmon_stack in the record */
	unsigned int depth;
	bool cut;
	const struct symbol *symbols[LATMON_MAX_STALL_DEPTH];
};

struct held_record {
	struct held_record *prev, *next;
	struct lookup *lookups;
	size_t size; /* before it grew */
	struct latmon_record record[] __attribute__((aligned(8)));
};

struct naming_thread {
	pthread_t id;
	int queue[2]; /* a pipe of pointers to lookups; closing it ends the thread */
	struct symbolizer *symbolizer;
	bool follows;
	uint64_t age_ns;
	_Atomic uint64_t busy_ns; /* when it began its lookup, or 0 */
};

static const struct symbol *symbol_of_id(uint64_t id)
{
	return (const struct symbol *)(uintptr_t)id;
}

struct names namer_names(const struct names *names)
{
	struct names result = *names;

	result.user_symbol = symbol_of_id;
	return result;
}

static void let_go(struct lookup *lookup)
{
	if (atomic_exchange(&lookup->shared, false))
		return;
	free(lookup->stack.copy);
	free(lookup);
}

static void let_go_of_all(struct lookup *lookups)
{
	struct lookup *lookup, *next;

	LL_FOREACH_SAFE(lookups, lookup, next)
	let_go(lookup);
}

static void look_up(struct naming_thread *thread, struct lookup *lookup)
{
	thread->busy_ns = monotonic_ns();
	if (lookup->shared)
		lookup->depth = symbolizer_name_stack(thread->symbolizer, &lookup->stack,
						      lookup->symbols, &lookup->cut);
	thread->busy_ns = 0;
	lookup->done = true;
	let_go(lookup);
}

static void *run_thread(void *context)
{
	struct naming_thread *thread = context;
	struct pollfd queue = { thread->queue[0], POLLIN, 0 };
	uint64_t polled_ns = 0;

	/* This work must not delay what is measured. */
	sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
	for (;;) {
		struct lookup *lookup;
		uint64_t now;

		if (poll(&queue, 1, thread->follows ? COLLECT_MS : -1) > 0) {
			if (read(queue.fd, &lookup, sizeof(void *)) != sizeof(void *))
				return NULL;
			look_up(thread, lookup);
		}
		now = record_clock_ns();
		if (now < polled_ns + COLLECT_MS * NS_PER_MS / 2)
			continue;
		polled_ns = now;
		symbolizer_poll(thread->symbolizer, now - MIN(now, thread->age_ns + PATIENCE_NS));
	}
}

static void free_thread(struct naming_thread *thread)
{
	symbolizer_close(thread->symbolizer);
	close_if_open(thread->queue[0]);
	close_if_open(thread->queue[1]);
	free(thread);
}

/* If it fails, there are no names. */
static void start(struct namer *namer, bool follows, uint64_t age_ns)
{
	struct naming_thread *thread = xmalloc(sizeof(*thread));
	struct error ignored;
	int err;

	*thread =
		(struct naming_thread){ .queue = { -1, -1 }, .follows = follows, .age_ns = age_ns };
	err = pipe2(thread->queue, O_CLOEXEC | O_NONBLOCK) ?:
		      symbolizer_open(&thread->symbolizer, NULL, NULL, &ignored);
	if (!err && namer->unwinds)
		symbolizer_unwind(thread->symbolizer, -1);
	if (!err && follows)
		symbolizer_follow_execs(thread->symbolizer);
	if (err || start_thread(&thread->id, run_thread, thread))
		free_thread(thread);
	else
		namer->thread = thread;
}

void namer_unwind(struct namer *namer, int fd)
{
	namer->unwinds = !ioctl(fd, LATMON_IOC_KEEP_STACKS, NULL);
	namer->refused = !namer->unwinds && errno == EPERM;
	namer->monitor = fd;
}

void namer_follow(struct namer *namer, uint64_t age_ns)
{
	start(namer, true, age_ns);
}

static bool submit(struct namer *namer, struct lookup *lookup)
{
	const uint64_t now = monotonic_ns();
	uint64_t busy_ns;

	if (!namer->thread)
		start(namer, false, 0);
	if (!namer->thread)
		return false;
	busy_ns = namer->thread->busy_ns;
	lookup->deadline_ns = now + PATIENCE_NS;
	return (!busy_ns || now < busy_ns + PATIENCE_NS) &&
	       write(namer->thread->queue[1], &lookup, sizeof(void *)) == sizeof(void *);
}

/* Stack 0 is a stall's own, and the others are those of the causes. */
static struct lookup describe_stack(const struct latmon_wait *wait, unsigned int index)
{
	const struct latmon_cause *cause = index ? record_cause(wait, index - 1) : NULL;
	const struct latmon_stack *stack =
		cause ? &cause->user_stack : &((const struct latmon_stall *)wait)->user;
	struct lookup lookup = { .place = (const char *)stack - (const char *)wait };

	/* A holder may exit as it unlocks, so the stalled thread is the better one to ask. */
	lookup.stack.task = cause && cause->task.pid != wait->task.pid ? cause->task : wait->task;
	lookup.stack.end_ns = record_end(&wait->header);
	lookup.stack.start_ns = lookup.stack.end_ns - MIN(wait->wait_ns, lookup.stack.end_ns);
	lookup.stack.cut = !cause && wait->flags & LATMON_STALL_USER_CUT;
	lookup.stack.depth = MIN(stack->depth, LATMON_MAX_STALL_DEPTH);
	if (stack->depth)
		memcpy(lookup.stack.frames, record_frames(&wait->header, *stack),
		       lookup.stack.depth * sizeof(*lookup.stack.frames));
	return lookup;
}

/* Here rather than in the thread, which may be kept waiting until the copy is overwritten. */
static struct stack_copy *fetch_copy(const struct namer *namer, const struct latmon_wait *wait,
				     unsigned int index, const struct stalled_stack *stack)
{
	struct stack_copy *copy;

	if (!namer->unwinds || namer->held_size > MAX_COPIED_BACKLOG)
		return NULL;
	copy = xmalloc(sizeof(*copy));
	copy->taken = (struct latmon_stack_copy){
		.tid = index ? record_cause(wait, index - 1)->task.tid : wait->task.tid,
		.cpu = LATMON_NONE,
		.ip = *stack->frames,
		.from_ns = index ? stack->start_ns : wait->time_ns,
		.to_ns = index ? stack->end_ns : wait->time_ns,
	};
	if ((index ? stack_copy_fetch_commonest : stack_copy_fetch)(copy, namer->monitor))
		return copy;
	free(copy);
	return NULL;
}

/* Late in an exec, the registers are still those of the program that has gone. */
static bool is_in_exec(const struct latmon_stall *stall)
{
	return stall && (stall->syscall == SYS_execve || stall->syscall == SYS_execveat);
}

/* Takes the lookup for the same stack in the same stall out of @earlier, unless it has failed. */
static struct lookup *take_earlier(struct lookup **earlier, const struct stalled_stack *stack)
{
	for (struct lookup **at = earlier; at && *at; at = &(*at)->next) {
		struct lookup *lookup = *at;

		if (lookup->stack.task.tid != stack->task.tid ||
		    lookup->stack.end_ns < stack->start_ns || (lookup->done && !lookup->depth) ||
		    memcmp(lookup->stack.frames, stack->frames, sizeof(stack->frames)) != 0)
			continue;
		*at = lookup->next;
		return lookup;
	}
	return NULL;
}

/* Gives a lookup for each user stack of @wait. Those that are not @wanted fail at once. */
static struct lookup *begin_lookups(struct namer *namer, const struct latmon_wait *wait,
				    bool wanted, struct lookup **earlier)
{
	const struct latmon_stall *stall = record_as_stall(&wait->header);
	struct lookup *lookups = NULL;

	wanted = wanted && !namer->disabled && !is_in_exec(stall);
	for (unsigned int i = !stall; i <= wait->cause_count; i++) {
		const struct lookup described = describe_stack(wait, i);
		struct lookup *lookup;

		if (!described.stack.depth)
			continue;
		lookup = take_earlier(earlier, &described.stack);
		if (!lookup) {
			lookup = memcpy(xmalloc(sizeof(*lookup)), &described, sizeof(*lookup));
			lookup->shared = true;
			lookup->stack.copy =
				wanted ? fetch_copy(namer, wait, i, &lookup->stack) : NULL;
			if (!wanted || !submit(namer, lookup)) {
				lookup->shared = false;
				lookup->done = true;
			}
		}
		lookup->place = described.place;
		LL_PREPEND(lookups, lookup);
	}
	return lookups;
}

static bool are_settled(const struct lookup *lookups)
{
	for (; lookups; lookups = lookups->next)
		if (!lookups->done && monotonic_ns() < lookups->deadline_ns)
			return false;
	return true;
}

static void await(const struct lookup *lookups)
{
	while (!are_settled(lookups))
		nanosleep(&(struct timespec){ .tv_nsec = NS_PER_MS }, NULL);
}

/*
 * A stack that has no names becomes one unknown frame. A stall has room for its own to grow. That of
 * a cause moves to the end if the record @can_grow, by GROWTH for each cause.
 */
static void put_ids(struct namer *namer, struct latmon_record *record, const struct lookup *lookups,
		    bool can_grow)
{
	for (const struct lookup *lookup = lookups; lookup; lookup = lookup->next) {
		struct latmon_stack *stack = (void *)record + lookup->place;
		struct latmon_wait *wait = (void *)record;
		unsigned int depth = lookup->done ? lookup->depth : 0;
		__u64 *frames;

		if (lookup->place < wait->cause_offset) {
			if (depth)
				wait->flags = (wait->flags & ~LATMON_STALL_USER_CUT) |
					      (lookup->cut ? LATMON_STALL_USER_CUT : 0);
		} else if (depth > stack->depth && can_grow) {
			stack->offset = record->size;
			record->size += depth * sizeof(*frames);
		} else {
			depth = MIN(depth, stack->depth);
		}
		namer->saw_cut |= depth && lookup->cut;
		frames = (void *)record + stack->offset;
		frames[0] = 0;
		for (unsigned int i = 0; i < depth; i++)
			frames[i] = (uintptr_t)lookup->symbols[i];
		stack->depth = MAX(depth, 1);
	}
}

static void drop_first(struct namer *namer)
{
	struct held_record *held = namer->held;

	DL_DELETE(namer->held, held);
	namer->held_size -= held->size;
	let_go_of_all(held->lookups);
	free(held);
}

int namer_poll(struct namer *namer)
{
	int err = 0;

	while (!err && namer->held &&
	       (are_settled(namer->held->lookups) || namer->held_size > SYMBOLIZER_MAX_BACKLOG)) {
		put_ids(namer, namer->held->record, namer->held->lookups, true);
		err = namer->deliver(namer->context, namer->held->record);
		drop_first(namer);
	}
	return err;
}

/* Not inline: its stack frame would be set up for every switch. */
static __attribute__((noinline)) int hold(struct namer *namer, const struct latmon_record *record)
{
	const size_t causes = record_has_chain(record) ? record_as_delay(record)->cause_count : 0;
	struct held_record *held = xmalloc(sizeof(*held) + record->size + causes * GROWTH);

	held->size = record->size;
	memcpy(held->record, record, record->size);
	held->lookups = record_has_chain(record) ?
				begin_lookups(namer, record_as_delay(record), true, NULL) :
				NULL;
	DL_APPEND(namer->held, held);
	namer->held_size += record->size;
	return namer_poll(namer);
}

int namer_offer(void *context, const struct latmon_record *record)
{
	struct namer *namer = context;

	if (namer->held || record_has_chain(record))
		return hold(namer, record);
	return namer->deliver(namer->context, record);
}

int namer_flush(struct namer *namer)
{
	int err = 0;

	while (!err && namer->held) {
		await(namer->held->lookups);
		err = namer_poll(namer);
	}
	return err;
}

uint64_t namer_deadline(const struct namer *namer)
{
	return namer->held ? monotonic_ns() + POLL_NS : UINT64_MAX;
}

uint64_t namer_delivered_until(const struct namer *namer, uint64_t time_ns)
{
	return namer->held ? MIN(time_ns, record_time(namer->held->record)) : time_ns;
}

void namer_rewrite_interval(struct namer *namer, const struct interval *interval,
			    const struct latmon_config *config, bool wait)
{
	struct lookup *earlier = namer->unfinished, *lookups[2 * LATMON_MAX_UNFINISHED];
	const struct latmon_wait *delays[ARRAY_SIZE(lookups)];
	size_t count = 0;

	for_each_unfinished(delay, interval)
		if (record_has_chain(&delay->header))
			delays[count++] = delay;
	for (size_t i = 0; i < count; i++)
		lookups[i] = begin_lookups(namer, delays[i], wait_is_outlier(delays[i], config),
					   &earlier);
	let_go_of_all(earlier);
	namer->unfinished = NULL;
	for (size_t i = 0; i < count; i++) {
		if (wait)
			await(lookups[i]);
		put_ids(namer, (struct latmon_record *)&delays[i]->header, lookups[i], false);
		LL_CONCAT(namer->unfinished, lookups[i]);
	}
}

void namer_drop(struct namer *namer)
{
	while (namer->held)
		drop_first(namer);
}

void namer_clear(struct namer *namer)
{
	struct naming_thread *thread = namer->thread;

	namer_drop(namer);
	let_go_of_all(namer->unfinished);
	namer->unfinished = NULL;
	namer->thread = NULL;
	if (!thread)
		return;
	close(thread->queue[1]);
	thread->queue[1] = -1;
	/* One that is stuck keeps its memory. */
	if (join_within(thread->id, STOP_MS))
		free_thread(thread);
	else
		pthread_detach(thread->id);
}
