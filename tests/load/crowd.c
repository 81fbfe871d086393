// SPDX-License-Identifier: GPL-2.0
/* A storm of switches: a crowd takes turns on one CPU while the subject waits behind it. */
#include <err.h>
#include <sched.h>
#include <unistd.h>

#include "load.h"

#define CROWD_PRIO 50
#define ROUNDS	   8

struct member {
	struct baton *start;
	int64_t work_ns;
};

static void jostle(const void *script)
{
	const struct member *member = script;

	await_baton(member->start);
	spin_for(member->work_ns);
	for (int i = 1; i < ROUNDS; i++)
		sched_yield();
	pause();
}

static void set_priority(int prio)
{
	const struct sched_param param = { .sched_priority = prio };

	if (sched_setscheduler(0, SCHED_FIFO, &param))
		err(1, "setting priority %d", prio);
}

void scene_crowd(const struct settings *settings)
{
	struct baton *starts = shared_memory(settings->count * sizeof(*starts));
	pid_t *actors = shared_memory(settings->count * sizeof(*actors));
	int64_t start;

	for (long i = 0; i < settings->count; i++) {
		const struct role role = { i ? "crowd" : "hog", settings->role.cpu, CROWD_PRIO,
					   NULL };
		const struct member member = { &starts[i], i ? 0 : settings->time_ns };

		actors[i] = start_actor(&role, jostle, &member);
	}
	set_priority(CROWD_PRIO + 1);
	for (long i = 0; i < settings->count; i++)
		pass_baton(&starts[i]);
	start = now_ns();
	set_priority(CROWD_PRIO - 1);
	report_delay(start);
	report("hog_tid", actors[0]);
	/* Under the sanitizers the exits would starve explaining for longer than history reaches. */
	if (sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){}))
		err(1, "leaving SCHED_FIFO");
	for (long i = 0; i < settings->count; i++)
		stop_actor(actors[i]);
}
