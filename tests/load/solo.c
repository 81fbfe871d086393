// SPDX-License-Identifier: GPL-2.0
/* Scenes of a single process. */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "load.h"

int64_t end_time(const struct settings *settings)
{
	return settings->time_ns ? now_ns() + settings->time_ns : INT64_MAX;
}

void scene_hog(const struct settings *settings)
{
	spin_until(end_time(settings));
}

void scene_sleeper(const struct settings *settings)
{
	int64_t due = now_ns(), max_late = 0;

	for (long i = 0; i < settings->count; i++) {
		spin_for(settings->work_ns);
		due = settings->time_ns ? now_ns() + settings->time_ns : due + settings->period_ns;
		sleep_until(due);

		const int64_t late = now_ns() - due;

		max_late = MAX(max_late, late);
	}
	report("max_late_ns", max_late);
}

/* Nearly all the time goes to clearing the buffer, so preemption strikes inside the kernel. */
void scene_syscalls(const struct settings *settings)
{
	const size_t size = 256 * 1024;
	const int64_t end = end_time(settings);
	void *buffer = shared_memory(size);
	int zero = open("/dev/zero", O_RDONLY);

	while (now_ns() < end)
		if (read(zero, buffer, size) < 0)
			err(1, "/dev/zero");
}

static void *return_at_once(void *unused)
{
	return unused;
}

void scene_threads(const struct settings *settings)
{
	for (long i = 0; i < settings->count; i++) {
		pthread_t thread;

		if (pthread_create(&thread, NULL, return_at_once, NULL))
			errx(1, "cannot create thread %ld", i);
		pthread_join(thread, NULL);
	}
}

void request_stall(const struct settings *settings, int64_t start_ns)
{
	char request[64];

	snprintf(request, sizeof(request), "%s %" PRId64 " %" PRId64, settings->kind,
		 settings->time_ns / US, start_ns);
	write_file("/sys/kernel/debug/latmon_test/stall", request);
}

/* Starts half a period past a whole one, which is clear of ticks that lie on that grid. */
void scene_stall(const struct settings *settings)
{
	const int64_t period = settings->period_ns;

	request_stall(settings, (now_ns() / period + 2) * period + period / 2);
}
