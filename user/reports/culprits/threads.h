/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each thread's wall time by state, from the stream of switches.
 *
 * A switch tells how long the task that came had slept and waited, and the CPU's previous switch
 * how long the one that left had run. These spans never overlap, so their order does not matter,
 * and what no span covers is unknown.
 */
#ifndef LATMON_REPORTS_CULPRITS_THREADS_H
#define LATMON_REPORTS_CULPRITS_THREADS_H

#include "base/alloc.h"
#include "reports/culprits/occupancy.h"

#define SWITCH_RECORDS (RECORD_BIT(LATMON_RECORD_SWITCH) | RECORD_BIT(LATMON_RECORD_LOST))

/* What threads_read() takes. */
#define HOLDER_RECORDS (SWITCH_RECORDS | RECORD_BIT(LATMON_RECORD_WAIT) | RECORDS_CULPRITS)

enum thread_state {
	THREAD_RUNNING,
	THREAD_WOKEN,
	THREAD_PREEMPTED,
	THREAD_ASLEEP,
	THREAD_UNKNOWN,
	THREAD_STATES,
};

struct thread {
	struct holder holder;
	bool in_filter;
	bool exited;
	bool unfinished; /* it was waiting for a CPU at the end */
	uint64_t first_ns, last_ns;
	uint64_t ns[THREAD_STATES];
	uint64_t blocks, preemptions; /* its voluntary and involuntary switches */
	uint64_t migrations;	      /* how often it ran on another CPU than the time before */
	uint64_t max_wait_ns;
	struct holders holders; /* during its waits; only if it is in the filter */

	enum thread_state state; /* from @last_ns on */
	uint32_t cpu;		 /* where it last ran, or LATMON_NONE */
	void *observer;		 /* for whoever observes the spans */
	struct thread *older;	 /* the previous one with its id */
	UT_hash_handle hh;
};

/* Every task that the switches name, told apart although ids are reused. In thread_table.c. */
struct thread_table {
	struct thread **threads; /* in order of appearance */
	size_t count;
	struct thread *by_tid, *by_name; /* the latest with each; by name if it has no id */
	struct thread *recent[4096];	 /* by tid: a shortcut past the hash table's chains */
};

/* False for the idle tasks, which are one, and for those without an id, which are one a name. */
static inline bool task_is_thread(const struct latmon_task *task)
{
	return task->tid && task->tid != LATMON_NONE;
}

/* The latest with @tid, or NULL. */
struct thread *thread_table_find(struct thread_table *table, uint32_t tid);

/* The one that @task was at @time_ns, new if need be. */
struct thread *thread_table_get(struct thread_table *table, const struct latmon_task *task,
				uint64_t time_ns);

/* A new one, which takes the id over. */
struct thread *thread_table_add(struct thread_table *table, const struct latmon_task *task,
				uint64_t time_ns);

void thread_table_clear(struct thread_table *table);

struct span {
	uint64_t start_ns, end_ns;
	enum thread_state state;
	uint32_t cpu; /* where it ran or was queued, or LATMON_NONE */
};

/* Start with zeros and the first four fields, or with threads_init(). */
struct threads {
	uint64_t start_ns;
	bool all_cpus; /* no thread can have run unseen on a CPU that was not selected */
	/* May be NULL. Is called for every span of every thread. */
	void (*observe)(struct threads *threads, const struct thread *thread,
			const struct span *span);
	/* Likewise for the spans in which a CPU had a task that is no thread, such as idle. */
	void (*observe_others)(struct threads *threads, const struct thread *thread,
			       const struct span *span);

	struct thread_table table;
	struct thread *
		*ranking; /* after threads_finish(): those in the filter, most waiting first */
	size_t ranked;
	uint64_t switches, lost;
	uint64_t latest_ns;	/* of any switch */
	uint64_t lost_until_ns; /* the end of the latest loss on any CPU */
	struct threads_cpu *cpus;
	uint32_t cpu_count;
	struct throttles throttles; /* must know of a wait before its switch is added */
	union held_record *held;    /* by threads_read() */
	uint64_t held_count;	    /* ever */
};

/* @threads is all zeros. */
void threads_init(struct threads *threads, const struct capture_info *info);

/* Takes SWITCH and LOST records. */
void threads_add(struct threads *threads, const struct latmon_record *record);

/*
 * The same for a capture's stream, with the records for @throttles. Those come after the switch
 * that they explain, so it holds the latest switches back until threads_finish().
 */
void threads_read(struct threads *threads, const struct latmon_record *record);

/*
 * Accounts for the time up to the last snapshot in @stats, once. Afterwards each thread's states
 * add up to last_ns - first_ns, and its holders are sorted.
 */
void threads_finish(struct threads *threads, const struct stats *stats);

/* Afterwards, fills and ranks an empty table with those who held the CPU during all waits. */
void threads_blame(const struct threads *threads, struct culprits *culprits);

/* Called from outside, these two need the records of all CPUs in order of time. */

/*
 * Adds to @victim who held the CPU during a waiting span, and with @charge adds to their caused_ns
 * too. Whoever ran while @thread was throttled did not delay it.
 */
void threads_split_wait(struct threads *threads, const struct thread *thread,
			struct holders *victim, const struct span *span, bool charge);

/* How long @thread has run by @time_ns, which is not before the latest record. */
uint64_t threads_running_ns(const struct threads *threads, const struct thread *thread,
			    uint64_t time_ns);

void threads_clear(struct threads *threads);

static inline uint64_t thread_waiting_ns(const struct thread *thread)
{
	return thread->ns[THREAD_WOKEN] + thread->ns[THREAD_PREEMPTED];
}

static inline bool state_is_waiting(enum thread_state state)
{
	return state == THREAD_WOKEN || state == THREAD_PREEMPTED;
}

#endif
