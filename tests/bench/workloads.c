// SPDX-License-Identifier: GPL-2.0
/*
 * Fixed amounts of scheduling, timed. Each prints the number of events, and the nanoseconds
 * that one took; a tool's cost is how much that grows while it runs.
 */
#include <err.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "load.h"

#define PRIORITY 10
#define ROUNDS	 10000L
#define TIMER_NS (50 * US)
#define TICK_NS	 (200 * US) /* as in sampler.bash */
#define TRIAL_NS (8 * MS)
#define TRIALS	 25

/* A turn of a spinning loop that takes this much longer than the quickest was interrupted. */
#define SMALLEST_BREAK_NS 300

/* What each interruption took in the latest trial. */
static int64_t breaks_ns[TRIAL_NS / SMALLEST_BREAK_NS + 1];

static void print_result(int64_t events, int64_t each_ns)
{
	printf("%" PRId64 " %" PRId64 "\n", events, each_ns);
}

/* An event is one wakeup and the switch to the woken task. */
static void pass_bytes(int peer_cpu)
{
	const struct role role = { "bench-peer", peer_cpu, PRIORITY, NULL };
	pid_t peer;

	print_result(2 * ROUNDS, time_pingpong(&role, ROUNDS, &peer) / (2 * ROUNDS));
	stop_actor(peer);
}

static void run_pipe(void)
{
	pass_bytes(0);
}

/* Each CPU also switches to its idle task. */
static void run_cross(void)
{
	pass_bytes(1);
}

static pthread_t start_thread(void *(*run)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, NULL))
		errx(1, "cannot start a thread");
	return thread;
}

/* Each is aligned and as long as a mutex, so that only its contents tell it from one. */
static struct {
	_Alignas(pthread_mutex_t) atomic_int word;
	char rest[sizeof(pthread_mutex_t)];
} turns[2];
static int not_yet;

static void give_turn(int side)
{
	turns[side].word = 1;
	syscall(SYS_futex, &turns[side].word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static void await_turn(int side)
{
	while (atomic_exchange(&turns[side].word, not_yet) != 1)
		syscall(SYS_futex, &turns[side].word, FUTEX_WAIT_PRIVATE, not_yet, NULL, NULL, 0);
}

static void *return_turns(void *unused)
{
	for (long i = 0; i < ROUNDS; i++) {
		await_turn(1);
		give_turn(0);
	}
	return unused;
}

/* An event is as for a pipe. */
static void run_futex(void)
{
	const pthread_t peer = start_thread(return_turns);
	const int64_t start = now_ns();

	for (long i = 0; i < ROUNDS; i++) {
		give_turn(1);
		await_turn(0);
	}
	print_result(2 * ROUNDS, (now_ns() - start) / (2 * ROUNDS));
	pthread_join(peer, NULL);
}

/* A mutex waits on the value 2, and so do Go's runtime and some condition variables. */
static void run_futex2(void)
{
	not_yet = 2;
	run_futex();
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t taken;

static void *want_mutex(void *unused)
{
	for (long i = 0; i < ROUNDS; i++) {
		sem_wait(&taken);
		pthread_mutex_lock(&mutex);
		pthread_mutex_unlock(&mutex);
	}
	return unused;
}

/* An event is one short stall, with two wakeups and four switches. */
static void run_mutex(void)
{
	pthread_t rival;
	int64_t start;

	sem_init(&taken, 0, 0);
	rival = start_thread(want_mutex);
	pthread_setschedprio(rival, PRIORITY + 1);
	start = now_ns();
	for (long i = 0; i < ROUNDS; i++) {
		pthread_mutex_lock(&mutex);
		sem_post(&taken);
		pthread_mutex_unlock(&mutex);
	}
	print_result(ROUNDS, (now_ns() - start) / ROUNDS);
	pthread_join(rival, NULL);
}

static void tick_for_ever(const void *script)
{
	atomic_long *wakeups = *(atomic_long *const *)script;

	for (;; ++*wakeups)
		sleep_for(TIMER_NS);
}

/* Without the plain instructions, it would be slow to emulate. */
static int64_t time_turn(int64_t *now)
{
	const int64_t before = *now;

	for (int i = 0; i < 100; i++)
		__asm__ volatile("");
	*now = now_ns();
	return *now - before;
}

/* Spins for a trial, and returns how often it was interrupted. The CPU's speed may vary. */
static size_t time_breaks(void)
{
	int64_t now = now_ns(), quickest_ns = INT64_MAX;
	size_t count = 0;

	for (int i = 0; i < 100; i++) {
		const int64_t turn_ns = time_turn(&now);

		quickest_ns = turn_ns < quickest_ns ? turn_ns : quickest_ns;
	}
	for (const int64_t end = now + TRIAL_NS; now < end;) {
		const int64_t extra_ns = time_turn(&now) - quickest_ns;

		if (extra_ns >= SMALLEST_BREAK_NS)
			breaks_ns[count++] = extra_ns;
	}
	return count;
}

static int compare(const void *a, const void *b)
{
	const int64_t *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

/* Of several trials, since now and then one has a tool's housekeeping in it. */
static int64_t median(int64_t trials[TRIALS])
{
	qsort(trials, TRIALS, sizeof(*trials), compare);
	return trials[TRIALS / 2];
}

/*
 * Sleep costs nothing, so this times what a periodic task takes from a busy one. An event is a
 * timer's interrupt, the wakeup, and the switches there and back.
 */
static void run_timer(void)
{
	const struct role role = { "bench-timer", 0, PRIORITY + 1, NULL };
	atomic_long *wakeups = shared_memory(sizeof(*wakeups));
	const pid_t timer = start_actor(&role, tick_for_ever, &wakeups);
	int64_t trials[TRIALS];

	for (int i = 0; i < TRIALS; i++) {
		const long before = *wakeups;

		trials[i] = 0;
		for (size_t left = time_breaks(); left--;)
			trials[i] += breaks_ns[left];
		trials[i] /= *wakeups > before ? *wakeups - before : 1;
	}
	print_result(*wakeups, median(trials));
	stop_actor(timer);
}

/*
 * Beside a tool that interrupts every TICK_NS. Prints the interruptions in a second, and the time
 * of a typical one among the longest that many: a real CPU also has short hiccups of its own.
 */
static void run_spin(void)
{
	const size_t half = TRIAL_NS / TICK_NS / 2;
	int64_t typical_ns[TRIALS], counts[TRIALS];

	for (int i = 0; i < TRIALS; i++) {
		const size_t count = time_breaks();

		qsort(breaks_ns, count, sizeof(*breaks_ns), compare);
		typical_ns[i] = count >= half ? breaks_ns[count - half] : 0;
		counts[i] = count;
	}
	print_result(median(counts) * SECOND / TRIAL_NS, median(typical_ns));
}

static void run_getppid(void)
{
	const int64_t start = now_ns();

	for (long i = 0; i < 2 * ROUNDS; i++)
		getppid();
	print_result(2 * ROUNDS, (now_ns() - start) / (2 * ROUNDS));
}

static const struct {
	const char *name;
	void (*run)(void);
} workloads[] = {
	{ "pipe", run_pipe },	  { "cross", run_cross },     { "timer", run_timer },
	{ "spin", run_spin },	  { "getppid", run_getppid }, { "futex", run_futex },
	{ "futex2", run_futex2 }, { "mutex", run_mutex },
};

int main(int argc, char **argv)
{
	const struct role role = { "bench", 0, PRIORITY, NULL };

	for (size_t i = 0; argc == 2 && i < sizeof(workloads) / sizeof(*workloads); i++) {
		if (!strcmp(argv[1], workloads[i].name)) {
			assume_role(&role);
			workloads[i].run();
			return 0;
		}
	}
	errx(1, "usage: latmon-bench pipe|cross|timer|spin|getppid|futex|futex2|mutex");
}
