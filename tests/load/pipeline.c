// SPDX-License-Identifier: GPL-2.0
/* Three stages that wake one another. In the middle cycle, a hog keeps only the second waiting. */
#include <sys/param.h>

#include "load.h"

struct pipeline {
	const struct settings *settings;
	int64_t start_ns;
	struct baton *batons; /* to the second stage, and to the third */
};

static void be_first(const void *script)
{
	const struct pipeline *pipeline = script;

	for (int64_t due_ns = pipeline->start_ns;; due_ns += pipeline->settings->period_ns) {
		sleep_until(due_ns);
		spin_for(pipeline->settings->work_ns);
		pass_baton(&pipeline->batons[0]);
	}
}

static void be_second(const void *script)
{
	const struct pipeline *pipeline = script;

	for (;;) {
		await_baton(&pipeline->batons[0]);
		spin_for(pipeline->settings->work_ns);
		pass_baton(&pipeline->batons[1]);
	}
}

static void be_hog(const void *script)
{
	const struct pipeline *pipeline = script;
	const struct settings *settings = pipeline->settings;
	const int64_t due_ns = pipeline->start_ns + settings->count / 2 * settings->period_ns;

	sleep_until(due_ns - MS);
	spin_until(due_ns + settings->work_ns + settings->time_ns);
	sleep_for(1000 * SECOND);
}

void scene_pipeline(const struct settings *settings)
{
	const int cpu = settings->peer_cpu;
	const struct pipeline pipeline = { settings, now_ns() + 50 * MS,
					   shared_memory(2 * sizeof(struct baton)) };
	const pid_t first =
		start_actor(&(struct role){ "first", cpu, 70, NULL }, be_first, &pipeline);
	const pid_t second =
		start_actor(&(struct role){ "second", cpu, 50, NULL }, be_second, &pipeline);
	const pid_t hog = start_actor(&(struct role){ "hog", cpu, 60, NULL }, be_hog, &pipeline);
	int64_t worst_ns = 0;

	await_baton(&pipeline.batons[1]);
	for (long i = 0; i < settings->count; i++) {
		spin_for(settings->work_ns);

		const int64_t ns = now_ns() - pipeline.start_ns - i * settings->period_ns;

		worst_ns = MAX(worst_ns, ns);
		await_baton(&pipeline.batons[1]);
	}
	stop_actor(first);
	stop_actor(second);
	stop_actor(hog);
	report("worst_ns", worst_ns);
	report("first_tid", first);
	report("second_tid", second);
	report("hog_tid", hog);
}
