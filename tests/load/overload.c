// SPDX-License-Identifier: GPL-2.0
/*
 * Scenes in which far more tasks want the subject's CPU than it can serve. They last --time, or for
 * ever. Except beside the pool, the subject only starts and ends them, and needs a --prio for that.
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "load.h"

#define MAX_MEMBERS 4096

struct member {
	struct baton start;
	void (*act)(const struct member *member);
	pid_t pid;
	int input, output;
	int64_t work_ns;
};

/* Actors inherit it. */
static struct member *members;
static size_t member_count;

static struct member *new_member(void (*act)(const struct member *))
{
	if (!members)
		members = shared_memory(MAX_MEMBERS * sizeof(*members));
	if (member_count == MAX_MEMBERS)
		errx(1, "more than %d tasks", MAX_MEMBERS);
	members[member_count].act = act;
	return &members[member_count++];
}

/* None starts before all are there, or the last would take minutes to get ready. */
static void act_when_started(const void *script)
{
	struct member *member = (struct member *)script;

	await_baton(&member->start);
	member->act(member);
}

static pid_t start_member(struct member *member, const struct settings *settings, const char *name,
			  const char *cgroup)
{
	const struct role role = { name, settings->role.cpu, FAIR, cgroup };

	member->pid = start_actor(&role, act_when_started, member);
	return member->pid;
}

static void wake_members(void)
{
	for (size_t i = 0; i < member_count; i++)
		pass_baton(&members[i].start);
}

static void run_members(const struct settings *settings)
{
	wake_members();
	sleep_until(end_time(settings));
	for (size_t i = 0; i < member_count; i++)
		kill(members[i].pid, SIGKILL);
	while (wait(NULL) > 0)
		;
}

/* Without the clock and the hint, which are slow to emulate. */
static void spin(const struct member *member)
{
	(void)member;
	for (;;)
		__asm__ volatile(".rept 64\n nop\n .endr");
}

void scene_busy(const struct settings *settings)
{
	for (long i = 0; i < settings->count; i++)
		start_member(new_member(spin), settings, "busy", NULL);
	run_members(settings);
}

void scene_nice(const struct settings *settings)
{
	if (setpriority(PRIO_PROCESS, start_member(new_member(spin), settings, "meek", NULL), 19))
		err(1, "setting nice 19");
	scene_busy(settings);
}

void scene_idle(const struct settings *settings)
{
	const pid_t meek = start_member(new_member(spin), settings, "meek", NULL);

	if (sched_setscheduler(meek, SCHED_IDLE, &(struct sched_param){}))
		err(1, "setting SCHED_IDLE");
	scene_busy(settings);
}

void scene_quotas(const struct settings *settings)
{
	const char *parent = settings->role.cgroup ?: "";
	char cgroup[128], limit[64];

	snprintf(limit, sizeof(limit), "%" PRId64 " %" PRId64, settings->work_ns / US,
		 settings->period_ns / US);
	/* A cgroup cannot have both tasks and children with a controller. */
	write_cgroup_file("", "cgroup.procs", "0");
	write_cgroup_file("", "cgroup.subtree_control", "+cpu");
	write_cgroup_file(parent, "cgroup.subtree_control", "+cpu");
	for (long i = 0; i < settings->count; i++) {
		snprintf(cgroup, sizeof(cgroup), "%s/tenant%ld", parent, i);
		start_member(new_member(spin), settings, "tenant", cgroup);
		write_cgroup_file(cgroup, "cpu.max", limit);
	}
	run_members(settings);
}

static void pass_bytes(const struct member *member)
{
	char byte;

	while (read(member->input, &byte, 1) == 1) {
		spin_for(member->work_ns);
		if (write(member->output, &byte, 1) != 1)
			return;
	}
}

void scene_pairs(const struct settings *settings)
{
	for (long i = 0; i < settings->count; i++) {
		int pipes[2][2];

		if (pipe(pipes[0]) || pipe(pipes[1]) || write(pipes[0][1], "", 1) != 1)
			err(1, "pipe");
		for (int side = 0; side < 2; side++) {
			struct member *member = new_member(pass_bytes);

			member->input = pipes[side][0];
			member->output = pipes[!side][1];
			member->work_ns = settings->work_ns;
			start_member(member, settings, "pair", NULL);
		}
		for (int end = 0; end < 4; end++)
			close(pipes[end / 2][end % 2]);
	}
	run_members(settings);
}

static void *run_thread(void *script)
{
	for (;;)
		act_when_started(script);
	return NULL;
}

static void start_threads(long count, void (*act)(const struct member *))
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
	pthread_attr_setguardsize(&attributes, 0);
	pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&attributes, SCHED_OTHER);
	pthread_attr_setschedparam(&attributes, &(struct sched_param){});
	for (long i = 0; i < count; i++) {
		errno = pthread_create(&thread, &attributes, run_thread, new_member(act));
		if (errno)
			err(1, "starting thread %ld", i);
	}
}

static void do_nothing(const struct member *member)
{
	(void)member;
}

/* A call for each, since one for all would keep preemption off for long by itself. */
void scene_herd(const struct settings *settings)
{
	const int64_t end = end_time(settings);

	start_threads(settings->count, do_nothing);
	while (now_ns() < end) {
		sleep_for(settings->period_ns);
		wake_members();
	}
}

static void run_pool(const void *script)
{
	const struct settings *settings = script;

	start_threads(settings->count, spin);
	wake_members();
	pause();
}

void scene_pool(const struct settings *settings)
{
	/* Its first thread outranks the subject, and so has started the rest before that goes on. */
	const struct role role = { "pool", settings->role.cpu, 1, NULL };
	const pid_t pool = start_actor(&role, run_pool, settings);

	scene_spinner(settings);
	report("pool_pid", pool);
	stop_actor(pool);
}
