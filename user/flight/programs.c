// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "flight/programs.h"
#include "options/messages.h"

#define TIME_LIMIT_NS (60 * NS_PER_S)

#define for_each_run(run, programs)                     \
	for (struct flight_run *run = (programs)->runs; \
	     (run) < (programs)->runs + MAX_FLIGHT_PROGRAMS; (run)++)

static void report(struct flight_programs *programs, const struct error *error)
{
	print_notice("--on-capture: %s", error->message);
	programs->failed++;
}

static int start(struct flight_programs *programs, char **command, struct error *error)
{
	for_each_run(run, programs) {
		if (run->child.pid)
			continue;
		*run = (struct flight_run){};
		if (child_spawn(&run->child, command, CHILD_IO_STDERR, error))
			return -ECHILD;
		/* A process group of its own, so that a kill reaches its children too. */
		setpgid(run->child.pid, run->child.pid);
		return child_release(&run->child, error);
	}
	return error_set(error, EAGAIN, "%d runs have not ended yet, so it is not run for %s",
			 MAX_FLIGHT_PROGRAMS, command[1]);
}

void flight_programs_start(struct flight_programs *programs, const char *program, const char *path)
{
	char *command[] = { (char *)program, (char *)path, NULL };
	struct error error;

	flight_programs_reap(programs);
	if (start(programs, command, &error))
		report(programs, &error);
}

/* It is reaped later: a starved task cannot even die. */
static void kill_run(struct flight_programs *programs, struct flight_run *run, const char *reason)
{
	struct error error;

	if (!run->child.pid || run->killed)
		return;
	killpg(run->child.pid, SIGKILL);
	kill(run->child.pid, SIGKILL); /* it may have left the group */
	run->killed = true;
	error_set(&error, ETIMEDOUT, "killed '%s', which was still running %s", run->child.name,
		  reason);
	report(programs, &error);
}

bool flight_programs_reap(struct flight_programs *programs)
{
	struct error error;
	bool any = false;

	for_each_run(run, programs) {
		if (!run->child.pid)
			continue;
		if (child_has_ended(&run->child)) {
			if (!run->killed && child_failed(&run->child, &error))
				report(programs, &error);
			continue;
		}
		if (monotonic_ns() - run->child.released_ns >= TIME_LIMIT_NS)
			kill_run(programs, run, "after a minute");
		any = true;
	}
	return any;
}

static bool any_is_running(void *programs)
{
	return flight_programs_reap(programs);
}

void flight_programs_end(struct flight_programs *programs)
{
	child_grant_grace(any_is_running, programs);
	for_each_run(run, programs)
		kill_run(programs, run, "at the end");
	child_grant_grace(any_is_running, programs);
}
