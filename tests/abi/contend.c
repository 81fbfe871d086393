// SPDX-License-Identifier: GPL-2.0
/* Stalls on a mutex, for a child process: those of a process that opened the device are left out. */
#include <pthread.h>
#include <semaphore.h>
#include <sys/prctl.h>

#include "abi.h"

struct contest {
	pthread_mutex_t mutex;
	sem_t taken;
	unsigned int hold_us;
};

static void *hold(void *argument)
{
	struct contest *contest = argument;

	prctl(PR_SET_NAME, HOLDER_NAME);
	pthread_mutex_lock(&contest->mutex);
	sem_post(&contest->taken);
	usleep(contest->hold_us);
	pthread_mutex_unlock(&contest->mutex);
	return NULL;
}

/* Waits for a mutex whose holder, a new thread, sleeps that long. */
void contend(unsigned int hold_us)
{
	struct contest contest = { .mutex = PTHREAD_MUTEX_INITIALIZER, .hold_us = hold_us };
	pthread_t holder;

	if (sem_init(&contest.taken, 0, 0) || pthread_create(&holder, NULL, hold, &contest))
		abort();
	sem_wait(&contest.taken);
	pthread_mutex_lock(&contest.mutex);
	pthread_mutex_unlock(&contest.mutex);
	pthread_join(holder, NULL);
}
