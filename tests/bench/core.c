// SPDX-License-Identifier: GPL-2.0
/*
 * Times kmod/core/ natively, for what a count of instructions misses: caches, TLBs and atomics.
 * Two threads on two CPUs call it as kmod/monitor/sched.c does. An event is one waking, and one switch to
 * a random task among the CPU's half. Nothing else runs between events, so the caches are warmer
 * than a real kernel's.
 */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "core/hist.h"
#include "core/history.h"
#include "core/table.h"

#define CPUS	     2
#define MAX_TASKS    65536 /* the module's default */
#define STRIDE	     256   /* events between two words to the other thread */
#define TRIAL	     (32L * STRIDE)
#define PATIENCE_NS  1000000000 /* of a thread's CPU time, for one figure */
#define WARM_TRIALS  8
#define GOOD_TRIALS  30
#define TASK_ADDRESS 0xffff888100000000ULL
#define TASK_SIZE    9792

struct setup {
	const char *label;
	bool causes, rows, one_row, crossed;
};

struct cpu {
	struct latmon_history history;
	struct latmon_hist waits;
	struct latmon_slot *slot;
	u32 index, task, read_seq;
	u64 random;
	long best_ns;
	pthread_t thread;

	/* All that the other thread reads. */
	long events __aligned(128);
	long good_trials;
};

static const struct setup *setup;
static struct latmon_table table;
static struct latmon_row *rows;
static struct cpu *cpus;
static u32 tasks;

static u64 read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* In small pages, like the module's vzalloc(). */
static void *allocate(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "allocating %zu bytes", size);
	madvise(memory, size, MADV_NOHUGEPAGE);
	return memset(memory, 0, size);
}

static u32 random_below(struct cpu *cpu, u32 limit)
{
	cpu->random = cpu->random * 6364136223846793005ULL + 1;
	return (cpu->random >> 32) * limit >> 32;
}

static const void *key_of(u32 task)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): never followed. */
	return (const void *)(uintptr_t)(TASK_ADDRESS + (u64)task * TASK_SIZE);
}

/* The kernel reads this from a task_struct that the scheduler has just used. */
static struct latmon_task identity_of(u32 task)
{
	return (struct latmon_task){ .tid = task + 1, .pid = 1, .comm = "worker", .prio = 120 };
}

/* Dated back, so that waits spread over the buckets of 1 to 64 microseconds. */
static void wake(struct cpu *cpu, u32 task)
{
	const u64 now = read_clock(CLOCK_MONOTONIC) - 1000 - random_below(cpu, 63000);
	struct latmon_slot *slot = latmon_table_get(&table, key_of(task));

	latmon_wait_waking(slot, now);
	if (!setup->causes)
		return;
	slot->waker_type = LATMON_WAKER_TASK;
	slot->waker_cpu = cpu->index;
	slot->waker_tid = cpu->task + 1;
	slot->waker_pid = 1;
	memcpy(slot->waker_name, identity_of(cpu->task).comm, LATMON_COMM_LEN);
}

static void add_to_row(const struct latmon_slot *slot, u32 task, unsigned long bucket, u64 ns)
{
	struct latmon_row *row = &rows[setup->one_row ? 0 : slot->row[0]];
	struct latmon_row_hist *hist = &row->hist[LATMON_SERIES_WAKEUP];

	if (setup->one_row) {
		__atomic_fetch_add(&hist->buckets[bucket], 1, __ATOMIC_RELAXED);
		__atomic_fetch_add(&hist->sum_ns, ns, __ATOMIC_RELAXED);
		return;
	}
	if (row->task_key != task + 1)
		errx(1, "task %u has another's row", task);
	row->task = identity_of(task);
	latmon_hist_add(hist, bucket, ns);
}

static void count_wait(struct cpu *cpu, const struct latmon_slot *slot, u32 task, u64 ns)
{
	const unsigned long bucket = latmon_bucket(ns);

	__atomic_store_n(&cpu->read_seq, cpu->read_seq + 1, __ATOMIC_SEQ_CST);
	latmon_hist_add(&cpu->waits, bucket, ns);
	if (setup->rows)
		add_to_row(slot, task, latmon_row_bucket(bucket), ns);
	__atomic_store_n(&cpu->read_seq, cpu->read_seq + 1, __ATOMIC_RELEASE);
}

/* The threads never wait for each other, so crossed wakings miss about half of the switches. */
static void switch_to(struct cpu *cpu, u32 task)
{
	const u64 now = read_clock(CLOCK_MONOTONIC);
	struct latmon_slot *slot;

	if (setup->causes) {
		latmon_history_end_run(&cpu->history, now)->task = identity_of(cpu->task);
		latmon_history_commit_run(&cpu->history, now);
	}
	latmon_wait_switch_out(cpu->slot, now - 64000, false);
	slot = latmon_table_find(&table, key_of(task));
	count_wait(cpu, slot, task, latmon_elapsed(latmon_wait_start(slot) ?: now - 1000, now));
	latmon_wait_switch_in(slot);
	cpu->slot = slot;
	cpu->task = task;
}

static u32 pick_task(struct cpu *cpu, u32 owner)
{
	return owner * (tasks / CPUS) + random_below(cpu, tasks / CPUS);
}

static void run_stride(struct cpu *cpu)
{
	for (int i = 0; i < STRIDE; i++) {
		const u32 next = pick_task(cpu, cpu->index);

		wake(cpu, setup->crossed ? pick_task(cpu, !cpu->index) : next);
		switch_to(cpu, next);
	}
	WRITE_ONCE(cpu->events, cpu->events + STRIDE);
}

/* A trial counts only if the other thread ran throughout, since either is quicker alone. */
static void run_trial(struct cpu *cpu, const struct cpu *other)
{
	const u64 start_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
	long used_ns;

	for (long done = 0; done < TRIAL; done += 4L * STRIDE) {
		const long others = READ_ONCE(other->events);

		for (int i = 0; i < 4; i++)
			run_stride(cpu);
		if (READ_ONCE(other->events) == others)
			return;
	}
	used_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns;
	if (cpu->events <= WARM_TRIALS * TRIAL)
		return;
	cpu->best_ns = cpu->good_trials ? min(cpu->best_ns, used_ns) : used_ns;
	WRITE_ONCE(cpu->good_trials, cpu->good_trials + 1);
}

static void *run_cpu(void *argument)
{
	struct cpu *cpu = argument;
	const struct cpu *other = &cpus[!cpu->index];

	while (min(cpu->good_trials, READ_ONCE(other->good_trials)) < GOOD_TRIALS &&
	       read_clock(CLOCK_THREAD_CPUTIME_ID) < PATIENCE_NS)
		run_trial(cpu, other);
	return NULL;
}

/* On the first two CPUs that this process may use. */
static void start_cpu(struct cpu *cpu, u32 index)
{
	pthread_attr_t attributes;
	cpu_set_t set;
	int number = -1;

	if (sched_getaffinity(0, sizeof(set), &set) || CPU_COUNT(&set) < CPUS)
		errx(1, "this needs %d CPUs", CPUS);
	for (u32 found = 0; found <= index;)
		found += CPU_ISSET(++number, &set);
	CPU_ZERO(&set);
	CPU_SET(number, &set);
	latmon_history_init(&cpu->history, read_clock(CLOCK_MONOTONIC));
	cpu->index = index;
	cpu->random = index + 1;
	cpu->task = pick_task(cpu, index);
	cpu->slot = latmon_table_find(&table, key_of(cpu->task));
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(set), &set);
	errno = pthread_create(&cpu->thread, &attributes, run_cpu, cpu);
	if (errno)
		err(1, "starting a thread on CPU %d", number);
	pthread_attr_destroy(&attributes);
}

static void create_tasks(void)
{
	memset(table.slots, 0, table.size * sizeof(*table.slots));
	memset(rows, 0, tasks * sizeof(*rows));
	memset(cpus, 0, CPUS * sizeof(*cpus));
	for (u32 task = 0; task < tasks; task++) {
		struct latmon_slot *slot = latmon_table_claim_new(&table, key_of(task));

		if (!slot)
			errx(1, "no slot for task %u", task);
		slot->row[0] = task;
		rows[task].task_key = task + 1;
	}
}

static void check_counts(void)
{
	long events = 0, in_cpus = 0, in_rows = 0;

	for (u32 i = 0; i < CPUS; i++) {
		events += cpus[i].events;
		for (u32 bucket = 0; bucket < LATMON_BUCKETS; bucket++)
			in_cpus += cpus[i].waits.buckets[bucket];
	}
	for (u32 task = 0; task < tasks; task++)
		for (u32 bucket = 0; bucket < LATMON_ROW_BUCKETS; bucket++)
			in_rows += rows[task].hist[LATMON_SERIES_WAKEUP].buckets[bucket];
	if (in_cpus != events || in_rows != (setup->rows ? events : 0))
		errx(1, "of %ld events, the CPUs have %ld and the rows %ld", events, in_cpus,
		     in_rows);
}

static void measure(void)
{
	create_tasks();
	for (u32 i = 0; i < CPUS; i++)
		start_cpu(&cpus[i], i);
	for (u32 i = 0; i < CPUS; i++)
		pthread_join(cpus[i].thread, NULL);
	check_counts();
	if (cpus[0].good_trials && cpus[1].good_trials)
		printf(" %7ld", (cpus[0].best_ns + cpus[1].best_ns) / (CPUS * TRIAL));
	else
		printf(" %7s", "busy");
}

static long time_two_clocks(void)
{
	long best_ns = 0;

	for (int trial = 0; trial < GOOD_TRIALS; trial++) {
		const u64 start_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
		long used_ns;

		for (long i = 0; i < 2 * TRIAL; i++)
			read_clock(CLOCK_MONOTONIC);
		used_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - start_ns;
		best_ns = trial ? min(best_ns, used_ns) : used_ns;
	}
	return best_ns / TRIAL;
}

int main(void)
{
	static const u32 counts[] = { 10, 1000, 50000 };
	static const struct setup setups[] = {
		{ .label = "histograms" },
		{ "and history", .causes = true },
		{ "and a row for each task", .causes = true, .rows = true },
		{ "the same, woken from the other CPU", .causes = true, .rows = true,
		  .crossed = true },
		{ "one shared row, as when rows run out", .causes = true, .rows = true,
		  .one_row = true },
		{},
	};

	table.size = latmon_table_size_for(MAX_TASKS);
	table.slots = allocate(table.size * sizeof(*table.slots));
	rows = allocate(MAX_TASKS * sizeof(*rows));
	cpus = allocate(CPUS * sizeof(*cpus));
	printf("Nanoseconds in kmod/core for a wakeup and switch, of which the clock takes %ld\n",
	       time_two_clocks());
	printf("%-42s %7u %7u %7u\n", "tasks", counts[0], counts[1], counts[2]);
	for (setup = setups; setup->label; setup++) {
		printf("%-42s", setup->label);
		for (size_t i = 0; i < sizeof(counts) / sizeof(*counts); i++) {
			tasks = counts[i];
			measure();
		}
		putchar('\n');
	}
	return 0;
}
