// SPDX-License-Identifier: GPL-2.0
/* A task of low priority inherits a higher one through a mutex, or is given one. */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "load.h"

#define HOLDER_PRIO 10
#define DONOR_PRIO  80

/* Actors inherit it. */
static struct stage {
	pthread_mutex_t mutex;
	struct baton victim, holder, donor;
	_Atomic int64_t woken_ns, heartbeat_ns;
	atomic_bool wanted;
} * stage;

static void set_stage(void)
{
	pthread_mutexattr_t attributes;

	stage = shared_memory(sizeof(*stage));
	if (pthread_mutexattr_init(&attributes) ||
	    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT) ||
	    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED) ||
	    pthread_mutex_init(&stage->mutex, &attributes))
		errx(1, "cannot make a mutex with priority inheritance");
}

static void donate(const void *unused)
{
	(void)unused;
	await_baton(&stage->donor);
	pthread_mutex_lock(&stage->mutex);
	pause();
}

static void hold(const void *script)
{
	const struct settings *settings = script;

	await_baton(&stage->holder);
	pthread_mutex_lock(&stage->mutex);
	pass_baton(&stage->donor);
	stage->woken_ns = now_ns();
	pass_baton(&stage->victim);
	spin_for(settings->time_ns);
	pthread_mutex_unlock(&stage->mutex);
	pause();
}

void scene_inherit(const struct settings *settings)
{
	const struct role holder_role = { "holder", settings->role.cpu, HOLDER_PRIO, NULL };
	const struct role donor_role = { "donor", settings->role.cpu, DONOR_PRIO, NULL };
	pid_t holder, donor;

	set_stage();
	donor = start_actor(&donor_role, donate, NULL);
	holder = start_actor(&holder_role, hold, settings);
	pass_baton(&stage->holder);
	await_baton(&stage->victim);
	report_delay(stage->woken_ns);
	report("holder_tid", holder);
	stop_actor(holder);
	stop_actor(donor);
}

static void hold_until_wanted(const void *unused)
{
	(void)unused;
	pthread_mutex_lock(&stage->mutex);
	while (!stage->wanted) {
		stage->heartbeat_ns = now_ns();
		spin_for(10 * US);
	}
	pthread_mutex_unlock(&stage->mutex);
	pause();
}

/* The subject is real-time, so the holder cannot run between the lifting and its new priority. */
static pid_t throttle_holder(const struct settings *settings)
{
	const struct role holder_role = { "holder", settings->role.cpu, FAIR, "limited" };
	pid_t holder;

	set_stage();
	holder = start_actor(&holder_role, hold_until_wanted, NULL);
	while (!stage->heartbeat_ns)
		sleep_for(MS);
	write_cgroup_file(holder_role.cgroup, "cpu.max", "1000 1000000");
	while (now_ns() < stage->heartbeat_ns + settings->time_ns)
		sleep_for(MS);
	if (settings->work_ns)
		write_cgroup_file(holder_role.cgroup, "cpu.max", "max");
	report("heartbeat_ns", stage->heartbeat_ns);
	report("throttled_ns", now_ns() - stage->heartbeat_ns);
	spin_for(settings->work_ns);
	stage->wanted = true;
	report("holder_tid", holder);
	return holder;
}

void scene_rescue(const struct settings *settings)
{
	const pid_t holder = throttle_holder(settings);

	pthread_mutex_lock(&stage->mutex);
	stop_actor(holder);
}

void scene_promote(const struct settings *settings)
{
	const struct sched_param param = { .sched_priority = DONOR_PRIO };
	const pid_t holder = throttle_holder(settings);

	if (sched_setscheduler(holder, SCHED_FIFO, &param))
		err(1, "making the holder real-time");
	stop_actor(holder);
}
