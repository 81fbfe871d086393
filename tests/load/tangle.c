// SPDX-License-Identifier: GPL-2.0
/* Threads that queue for a row of mutexes, so that each stall has a chain of holders. */
#include <err.h>
#include <pthread.h>
#include <unistd.h>

#include "load.h"

#define MUTEXES 6
/* Deeper than the stack of a stall is taken. */
#define DEPTH 40

static pthread_mutex_t mutexes[MUTEXES];
static atomic_uint arrivals;
static int64_t work_ns;

static void hold_from(unsigned int first)
{
	for (unsigned int i = first; i < MUTEXES; i++)
		pthread_mutex_lock(&mutexes[i]);
	spin_for(work_ns);
	sleep_for(work_ns);
	for (unsigned int i = first; i < MUTEXES; i++)
		pthread_mutex_unlock(&mutexes[i]);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noinline)) void descend(unsigned int depth, unsigned int first)
{
	if (depth)
		descend(depth - 1, first);
	else
		hold_from(first);
	/* Or it would be a loop. */
	__asm__ volatile("");
}

static void *queue_up(void *unused)
{
	for (unsigned int turn = arrivals++;; turn++) {
		descend(DEPTH, turn % MUTEXES);
		sleep_for(work_ns);
	}
	return unused;
}

void scene_tangle(const struct settings *settings)
{
	pthread_mutexattr_t attributes;
	pthread_t thread;

	work_ns = settings->work_ns;
	pthread_mutexattr_init(&attributes);
	for (unsigned int i = 0; i < MUTEXES; i++) {
		pthread_mutexattr_setprotocol(&attributes,
					      i % 2 ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
		pthread_mutex_init(&mutexes[i], &attributes);
	}
	for (long i = 0; i < settings->count; i++)
		if (pthread_create(&thread, NULL, queue_up, NULL))
			errx(1, "cannot start thread %ld", i);
	sleep_until(end_time(settings));
}
