// SPDX-License-Identifier: GPL-2.0
/* A request passes through a condition variable, a semaphore, a barrier and a spawned process. */
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WORKERS 4

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t queued = PTHREAD_COND_INITIALIZER, never = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t done;
static sem_t passed;
static int jobs;

static void *take_jobs(void *unused)
{
	for (;;) {
		pthread_mutex_lock(&mutex);
		while (!jobs)
			pthread_cond_wait(&queued, &mutex);
		jobs--;
		pthread_mutex_unlock(&mutex);
		sem_post(&passed);
	}
	return unused;
}

static void *finish_jobs(void *unused)
{
	for (;;)
		if (!sem_wait(&passed))
			pthread_barrier_wait(&done);
	return unused;
}

static void *keep_house(void *unused)
{
	static pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&own);
	for (;;)
		pthread_cond_timedwait(&never, &own, &(struct timespec){ time(NULL) + 2, 0 });
	return unused;
}

static void *nap(void *unused)
{
	usleep(30000);
	return unused;
}

static pthread_t run_thread(void *(*run)(void *))
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, NULL))
		errx(1, "cannot start a thread");
	return thread;
}

/* Until the child's exec, its parent sleeps uninterruptibly. */
static void spawn(void)
{
	char *const arguments[] = { (char[]){ "/usr/bin/true" }, NULL };
	pid_t child;

	if (posix_spawn(&child, arguments[0], NULL, NULL, arguments, arguments + 1) ||
	    waitpid(child, NULL, 0) != child)
		errx(1, "cannot run %s", arguments[0]);
}

int main(void)
{
	sem_init(&passed, 0, 0);
	pthread_barrier_init(&done, NULL, 2);
	run_thread(keep_house);
	for (int i = 0; i < WORKERS; i++) {
		run_thread(take_jobs);
		run_thread(finish_jobs);
	}
	while (getchar() != EOF) {
		pthread_mutex_lock(&mutex);
		jobs++;
		pthread_mutex_unlock(&mutex);
		pthread_cond_signal(&queued);
		pthread_barrier_wait(&done);
		pthread_join(run_thread(nap), NULL);
		spawn();
		puts("done");
		fflush(stdout);
	}
	return 0;
}
