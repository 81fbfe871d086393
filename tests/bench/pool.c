// SPDX-License-Identifier: GPL-2.0
/* Usage: latmon-pool JOBS. 64 threads take jobs from a queue that the first thread keeps full. */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>

#define THREADS	   64
#define QUEUE_SIZE 256
#define JOB_STEPS  50000 /* about 100,000 instructions */

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_job = PTHREAD_COND_INITIALIZER, has_room = PTHREAD_COND_INITIALIZER;
static long queued, untaken;

static void *take_jobs(void *unused)
{
	pthread_mutex_lock(&mutex);
	while (untaken) {
		if (!queued) {
			pthread_cond_wait(&has_job, &mutex);
			continue;
		}
		queued--;
		untaken--;
		pthread_cond_signal(&has_room);
		pthread_mutex_unlock(&mutex);
		for (int i = 0; i < JOB_STEPS; i++)
			__asm__ volatile("");
		pthread_mutex_lock(&mutex);
	}
	pthread_cond_broadcast(&has_job);
	pthread_mutex_unlock(&mutex);
	return unused;
}

int main(int argc, char **argv)
{
	const long jobs = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	pthread_t threads[THREADS];

	if (jobs <= 0)
		errx(1, "usage: latmon-pool JOBS");
	untaken = jobs;
	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, take_jobs, NULL))
			errx(1, "cannot start a thread");
	for (long i = 0; i < jobs; i++) {
		pthread_mutex_lock(&mutex);
		while (queued == QUEUE_SIZE)
			pthread_cond_wait(&has_room, &mutex);
		queued++;
		pthread_cond_signal(&has_job);
		pthread_mutex_unlock(&mutex);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
