// SPDX-License-Identifier: GPL-2.0
/* Scenes in which the subject is runnable but not allowed to run. */
#include <err.h>
#include <limits.h>
#include <linux/sched.h>
#include <linux/sched/types.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "load.h"

/* Longer than a task that has the CPU to itself is ever kept from it, unless throttled. */
#define SILENCE_NS (10 * MS)

/* The kernel's own account of how long @cgroup has been out of quota. */
static int64_t throttled_ns(const char *cgroup)
{
	static const char key[] = "throttled_usec ";
	char path[PATH_MAX], line[128];
	int64_t total = 0;
	FILE *file;

	if (!cgroup)
		return 0;
	snprintf(path, sizeof(path), CGROUP_ROOT "/%s/cpu.stat", cgroup);
	file = fopen(path, "r");
	if (!file)
		err(1, "%s", path);
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, key, strlen(key)))
			total = strtoll(line + strlen(key), NULL, 10) * US;
	fclose(file);
	return total;
}

/* A gap between two readings of the clock is time without the CPU. Reports the longest. */
static void time_gaps(const struct settings *settings, int64_t last_gap_ns)
{
	const int64_t before = throttled_ns(settings->role.cgroup), start = now_ns();
	int64_t last = start, gap = 0, longest = 0, ran = 0;

	while (last < start + settings->time_ns || gap < last_gap_ns) {
		const int64_t now = now_ns();

		gap = now - last;
		if (gap > longest) {
			longest = gap;
			ran = now;
		}
		last = now;
		/* The clock is slow to emulate. */
		for (int i = 0; i < 2000; i++)
			__asm__ volatile("");
	}
	report("throttled_ns", throttled_ns(settings->role.cgroup) - before);
	report("ran_ns", ran);
	report("delay_ns", longest);
}

void scene_spinner(const struct settings *settings)
{
	time_gaps(settings, 0);
}

/* It ends on a fresh quota, so that it is not throttled after it has stopped timing. */
void scene_throttled(const struct settings *settings)
{
	time_gaps(settings, settings->work_ns);
}

void become_deadline_task(const struct settings *settings)
{
	const struct sched_attr attr = {
		.size = sizeof(attr),
		.sched_policy = SCHED_DEADLINE,
		.sched_runtime = settings->work_ns,
		.sched_deadline = settings->period_ns,
	};

	if (syscall(SYS_sched_setattr, 0, &attr, 0))
		err(1, "becoming a deadline task");
}

void scene_overrun(const struct settings *settings)
{
	become_deadline_task(settings);
	scene_spinner(settings);
}

/* Reports the whole periods in which no job began. */
void scene_jobs(const struct settings *settings)
{
	int64_t lost_ns = 0;

	become_deadline_task(settings);
	syscall(SYS_sched_yield);
	for (long i = 0; i < settings->count; i++) {
		int64_t last_ns = now_ns();
		const int64_t end_ns = last_ns + settings->time_ns - lost_ns;

		/* A kernel that throttles it at once must not thereby shorten its work. */
		for (int64_t ns = last_ns; last_ns < end_ns + lost_ns; ns = now_ns()) {
			lost_ns += ns - last_ns > 100 * US ? ns - last_ns : 0;
			last_ns = ns;
		}
		syscall(SYS_sched_yield);
		/* The rest of the period in which it yields is a sleep by choice. */
		lost_ns += (now_ns() - last_ns) / settings->period_ns * settings->period_ns;
	}
	report("lost_ns", lost_ns);
}

struct stage {
	struct baton victim;
	_Atomic int64_t heartbeat_ns, woken_ns;
};

/* Actors inherit it. */
static struct stage *stage;

static void burn_quota(const void *unused)
{
	(void)unused;
	sleep_for(SETTLE_NS);
	for (;;) {
		stage->heartbeat_ns = now_ns();
		spin_for(10 * US);
	}
}

/* Lets a first throttling pass, as that one may begin anywhere in the period. */
static void wake_when_throttled(const void *script)
{
	const struct settings *settings = script;

	sleep_for(2 * settings->period_ns);
	while (now_ns() > stage->heartbeat_ns + SILENCE_NS)
		sleep_for(MS);
	while (now_ns() <= stage->heartbeat_ns + SILENCE_NS)
		sleep_for(MS);
	stage->woken_ns = now_ns();
	pass_baton(&stage->victim);
	pause();
}

void scene_latecomer(const struct settings *settings)
{
	const struct role burner_role = { "burner", settings->role.cpu, FAIR, NULL };
	const struct role waker_role = { "waker", settings->role.cpu, 80, "" };
	pid_t burner, waker;

	stage = shared_memory(sizeof(*stage));
	burner = start_actor(&burner_role, burn_quota, NULL);
	waker = start_actor(&waker_role, wake_when_throttled, settings);
	await_baton(&stage->victim);
	report_delay(stage->woken_ns);
	report("waker_tid", waker);
	stop_actor(waker);
	stop_actor(burner);
}
