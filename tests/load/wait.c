// SPDX-License-Identifier: GPL-2.0
/* A wakeup wait of a chosen length: the victim is woken while a real-time hog holds its CPU. */
#include <sys/param.h>

#include "load.h"

#define HOG_PRIO 80

struct stage {
	struct baton hog, waker, victim;
	_Atomic int64_t woken_ns; /* 0 until this round's wakeup */
};

struct script {
	struct stage *stage;
	int64_t wait_ns;
	bool remote_waker;
	bool off_tick;
};

static void wake_victim(struct stage *stage)
{
	stage->woken_ns = now_ns();
	pass_baton(&stage->victim);
}

static void act_waker(const void *argument)
{
	const struct script *script = argument;

	for (;;) {
		await_baton(&script->stage->waker);
		wake_victim(script->stage);
	}
}

/*
 * The scheduler's ticks fall on whole milliseconds. One that meets the end of a wait lengthens it,
 * by tens of microseconds on PREEMPT_RT.
 */
static void await_off_tick_start(int64_t wait_ns)
{
	const int64_t earliest_end = now_ns() + wait_ns;

	sleep_until((earliest_end / MS + 1) * MS + MS / 2 - wait_ns);
}

static void act_hog(const void *argument)
{
	const struct script *script = argument;
	struct stage *stage = script->stage;

	for (;;) {
		await_baton(&stage->hog);
		sleep_for(SETTLE_NS);
		if (script->off_tick)
			await_off_tick_start(script->wait_ns);
		if (script->remote_waker)
			pass_baton(&stage->waker);
		else
			wake_victim(stage);
		while (!stage->woken_ns)
			spin_for(US);
		spin_until(stage->woken_ns + script->wait_ns);
	}
}

static void suffer_waits(struct stage *stage, long count)
{
	int64_t min = INT64_MAX, max = 0, ran = 0;

	for (long i = 0; i < count; i++) {
		stage->woken_ns = 0;
		pass_baton(&stage->hog);
		await_baton(&stage->victim);
		ran = now_ns();
		min = MIN(min, ran - stage->woken_ns);
		max = MAX(max, ran - stage->woken_ns);
	}
	report("min_wait_ns", min);
	report("wait_ns", max);
	report("ran_ns", ran);
}

void scene_wait(const struct settings *settings)
{
	const struct role hog_role = { "hog", settings->role.cpu, HOG_PRIO, NULL };
	const struct role waker_role = { "waker", settings->peer_cpu, HOG_PRIO, NULL };
	const struct script script = {
		.stage = shared_memory(sizeof(struct stage)),
		.wait_ns = settings->time_ns,
		.remote_waker = settings->peer_cpu != settings->role.cpu,
		.off_tick = settings->off_tick,
	};
	const pid_t hog = start_actor(&hog_role, act_hog, &script);
	const pid_t waker =
		script.remote_waker ? start_actor(&waker_role, act_waker, &script) : hog;

	suffer_waits(script.stage, settings->count);
	report("hog_tid", hog);
	report("waker_tid", waker);
	if (script.remote_waker)
		stop_actor(waker);
	stop_actor(hog);
}
