// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "doctor/scene.h"
#include "lib/clock.h"
#include "lib/cpuset.h"

#define SETUP_NS      (10 * NS_PER_MS)	/* for both threads to get ready */
#define WARM_UP_NS    (2 * NS_PER_MS)	/* that a victim runs before it is preempted */
#define HOLD_NS	      (10 * NS_PER_MS)	/* the longest that either thread spins past the cue */
#define LEAST_LEAD_NS (200 * NS_PER_US) /* that the hog runs before the victim's timer */
#define LEADS	      7			/* each twice the last */
#define LEAST_WAIT_NS (200 * NS_PER_US)
#define STEP_NS	      (20 * NS_PER_US) /* a longer turn of the hog's loop was interrupted */

struct scene {
	enum scene_kind kind;
	bool real_time;
	int cpu;
	uint64_t entry_ns; /* when the victim starts */
	uint64_t cue_ns;   /* when the hog starts */
	uint64_t due_ns;   /* of the victim's timer */
	sem_t wakeup;
	atomic_bool hog_started, victim_ran;
	/* Each of the rest has one writer, and is read once the threads are joined. */
	int victim_err, hog_err;
	long switches; /* of the victim, around its wait */
	bool slept;    /* one of them was voluntary */
	uint64_t ready_ns, hog_start_ns;
	struct witness witness;
};

static void sleep_until(uint64_t ns)
{
	const struct timespec time = ns_to_timespec(ns);

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL) == EINTR)
		continue;
}

static int take_role(const struct scene *scene, const char *name, int fair_policy, int priority)
{
	const struct sched_param param = { .sched_priority = scene->real_time ? priority : 0 };
	cpu_set_t cpus[CPUSET_LIMIT / CPU_SETSIZE] = {};

	CPU_SET_S(scene->cpu, sizeof(cpus), cpus);
	prctl(PR_SET_NAME, name);
	prctl(PR_SET_TIMERSLACK, 1UL);
	if (sched_setaffinity(0, sizeof(cpus), cpus) ||
	    sched_setscheduler(0, scene->real_time ? SCHED_FIFO : fair_policy, &param))
		return -errno;
	return 0;
}

static struct rusage own_usage(void)
{
	struct rusage usage = {};

	getrusage(RUSAGE_THREAD, &usage);
	return usage;
}

/* Leaves the last readings that are certain to have come before the hog. */
static void run_until_preempted(struct scene *scene, struct rusage *before)
{
	while (scene->ready_ns < scene->cue_ns + HOLD_NS) {
		const struct rusage usage = own_usage();
		const uint64_t now = monotonic_ns();

		if (scene->hog_started)
			return;
		*before = usage;
		scene->ready_ns = now;
	}
}

/*
 * With PREEMPT_RT a thread runs the victim's timer, and displaces the hog to do so. Before Linux 6.6
 * the CPU then goes to whichever has run less, which has to be the hog.
 */
static void outrun_hog(const struct scene *scene)
{
	while (monotonic_ns() < scene->entry_ns + WARM_UP_NS / 2)
		continue;
}

static void suffer(struct scene *scene)
{
	struct rusage before = own_usage(), after;

	scene->ready_ns = monotonic_ns();
	if (scene->kind == SCENE_WAKEUP)
		sem_wait(&scene->wakeup);
	else if (scene->kind == SCENE_TIMER)
		sleep_until(scene->due_ns);
	else
		run_until_preempted(scene, &before);
	scene->victim_ran = true;
	scene->witness.end_ns = monotonic_ns();
	after = own_usage();
	scene->slept = after.ru_nvcsw != before.ru_nvcsw;
	scene->switches = after.ru_nvcsw + after.ru_nivcsw - before.ru_nvcsw - before.ru_nivcsw;
}

/* A batch task does not preempt when it wakes, so even an ordinary hog keeps it waiting. */
static void *play_victim(void *context)
{
	struct scene *scene = context;

	scene->witness.victim = gettid();
	scene->victim_err = take_role(scene, "latmon-victim", SCHED_BATCH, 1);
	if (scene->victim_err)
		return NULL;
	sleep_until(scene->entry_ns);
	if (scene->kind == SCENE_TIMER)
		outrun_hog(scene);
	suffer(scene);
	return NULL;
}

/* A reading counts only if the victim has not run by the check that follows it. */
static void hold_cpu(struct scene *scene, uint64_t from_ns)
{
	struct witness *witness = &scene->witness;

	while (witness->least_ns < HOLD_NS) {
		const uint64_t now = monotonic_ns();
		const uint64_t waited = now > from_ns ? now - from_ns : 0;

		if (scene->victim_ran)
			return;
		if (waited - witness->least_ns < STEP_NS)
			witness->hog_ran_ns += waited - witness->least_ns;
		witness->least_ns = waited;
	}
}

static void *play_hog(void *context)
{
	struct scene *scene = context;

	scene->witness.hog = gettid();
	scene->hog_err = take_role(scene, "latmon-hog", SCHED_OTHER, 2);
	if (!scene->hog_err)
		sleep_until(scene->cue_ns);
	scene->hog_started = true;
	scene->hog_start_ns = monotonic_ns();
	sem_post(&scene->wakeup);
	if (!scene->hog_err)
		hold_cpu(scene, scene->kind == SCENE_TIMER ? scene->due_ns : monotonic_ns());
	return NULL;
}

static void testify(const struct scene *scene, struct witness *witness)
{
	const uint64_t begins[] = {
		[SCENE_WAKEUP] = scene->hog_start_ns,
		[SCENE_TIMER] = scene->due_ns,
		[SCENE_PREEMPTED] = scene->ready_ns,
	};
	/* They share a CPU, so a timer was armed by the time that the hog started. */
	const bool in_order = scene->ready_ns < scene->hog_start_ns &&
			      (scene->kind != SCENE_TIMER || scene->hog_start_ns < scene->due_ns);

	*witness = scene->witness;
	witness->begin_ns = begins[scene->kind];
	witness->valid = in_order && scene->switches == 1 &&
			 scene->slept == (scene->kind != SCENE_PREEMPTED) &&
			 witness->least_ns >= LEAST_WAIT_NS;
}

/* The hog goes first: it ends by itself, whereas the victim may need it to. */
static int run_threads(struct scene *scene)
{
	pthread_t hog, victim;
	int err = pthread_create(&hog, NULL, play_hog, scene);

	if (err)
		return -err;
	err = pthread_create(&victim, NULL, play_victim, scene);
	if (!err)
		pthread_join(victim, NULL);
	pthread_join(hog, NULL);
	return -err ?: scene->hog_err ?: scene->victim_err;
}

int scene_play(enum scene_kind kind, bool real_time, unsigned int take, struct witness *witness)
{
	/* Late timers need a long lead to keep their order; a short time slice needs a short one. */
	const uint64_t lead_ns = LEAST_LEAD_NS << take % LEADS;
	struct scene scene = { .kind = kind, .real_time = real_time, .cpu = sched_getcpu() };
	int err;

	if (scene.cpu < 0)
		return -errno;
	scene.entry_ns = monotonic_ns() + SETUP_NS;
	scene.cue_ns = scene.entry_ns + WARM_UP_NS + lead_ns;
	scene.due_ns = scene.cue_ns + lead_ns;
	sem_init(&scene.wakeup, 0, 0);
	err = run_threads(&scene);
	sem_destroy(&scene.wakeup);
	testify(&scene, witness);
	return err;
}
