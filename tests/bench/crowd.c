// SPDX-License-Identifier: GPL-2.0
/*
 * latmon-crowd THREADS INTERRUPTS SWITCHES: equal real-time threads on CPU 0 yield to each other,
 * so that each waits behind all the rest. Each turn also takes that many timer interrupts. Prints
 * the nanoseconds from one thread's yield to the next one's return: the mean and the longest. Each is the
 * least of a few trials of SWITCHES, which leaves out the kernel's own rare long interruptions.
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "load.h"

#define PRIORITY 10
#define TRIALS	 3

/* Equal FIFO threads on one CPU never run at once, so they need no lock. */
static volatile int64_t left_ns, total_ns, longest_ns, switches;
static long interrupts;
static int timer;

/* Nobody sleeps on the timer, so its interrupt wakes nobody. */
static void take_interrupt(void)
{
	const struct itimerspec soon = { .it_value.tv_nsec = 3 * US };
	uint64_t expiries;

	if (timerfd_settime(timer, 0, &soon, NULL))
		err(1, "setting a timer");
	while (read(timer, &expiries, sizeof(expiries)) < 0)
		;
}

static void take_turn(void)
{
	int64_t gap_ns;

	for (long i = 0; i < interrupts; i++)
		take_interrupt();
	left_ns = now_ns();
	sched_yield();
	gap_ns = now_ns() - left_ns;
	total_ns += gap_ns;
	if (gap_ns > longest_ns)
		longest_ns = gap_ns;
	switches++;
}

static void *join_crowd(void *unused)
{
	for (;;)
		take_turn();
	return unused;
}

/* They inherit the role, and first run when this thread yields. */
static void start_threads(long count)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
	pthread_attr_setguardsize(&attributes, 0);
	for (long i = 0; i < count; i++) {
		errno = pthread_create(&thread, &attributes, join_crowd, NULL);
		if (errno)
			err(1, "starting thread %ld", i);
	}
}

/* Ends with a whole lap, so it may take more. */
static void run_switches(long count)
{
	switches = 0;
	total_ns = 0;
	longest_ns = 0;
	while (switches < count)
		take_turn();
}

int main(int argc, char **argv)
{
	const struct role role = { "bench-crowd", 0, PRIORITY, NULL };
	const long count = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
	int64_t best_mean_ns = INT64_MAX, best_longest_ns = INT64_MAX;

	if (count < 1)
		errx(1, "usage: latmon-crowd THREADS INTERRUPTS SWITCHES");
	interrupts = strtol(argv[2], NULL, 10);
	timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
	assume_role(&role);
	start_threads(strtol(argv[1], NULL, 10) - 1);
	/* Until all have touched their pages, and latmon has spent what its budget had saved up. */
	run_switches(count);
	for (int trial = 0; trial < TRIALS; trial++) {
		run_switches(count);
		best_mean_ns = MIN(best_mean_ns, total_ns / switches);
		best_longest_ns = MIN(best_longest_ns, longest_ns);
	}
	printf("%" PRId64 " %" PRId64 "\n", best_mean_ns, best_longest_ns);
	return 0;
}
