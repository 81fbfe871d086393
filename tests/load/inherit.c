// SPDX-License-Identifier: GPL-2.0
/* A task of low priority delays the subject with a priority that it inherits through a mutex. */
#include <err.h>
#include <pthread.h>
#include <unistd.h>

#include "load.h"

#define HOLDER_PRIO 10
#define DONOR_PRIO  80

/* Actors inherit it. */
static struct stage {
	pthread_mutex_t mutex;
	struct baton victim, holder, donor;
	_Atomic int64_t woken_ns;
} * stage;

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
	pthread_mutexattr_t attributes;
	pid_t holder, donor;

	stage = shared_memory(sizeof(*stage));
	if (pthread_mutexattr_init(&attributes) ||
	    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT) ||
	    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED) ||
	    pthread_mutex_init(&stage->mutex, &attributes))
		errx(1, "cannot make a mutex with priority inheritance");
	donor = start_actor(&donor_role, donate, NULL);
	holder = start_actor(&holder_role, hold, settings);
	pass_baton(&stage->holder);
	await_baton(&stage->victim);
	report_delay(stage->woken_ns);
	report("holder_tid", holder);
	stop_actor(holder);
	stop_actor(donor);
}
