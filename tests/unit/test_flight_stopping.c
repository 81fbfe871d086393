// SPDX-License-Identifier: GPL-2.0
/* What stops the flight recorder, and how it stops the runs of --on-capture. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"
#include "flight/programs.h"
#include "options/loop.h"
#include "base/duration.h"

#define PATIENCE_MS 20000

/* How a process ends that starts with @inherited and gets a hangup: with 1 if its loop ended. */
static int status_after_hangup(sighandler_t inherited)
{
	const pid_t pid = fork();
	int status;

	if (!pid) {
		struct loop loop = {};

		signal(SIGHUP, inherited);
		loop_catch_signals(false);
		raise(SIGHUP);
		_exit(!loop_wait(&loop, 0));
	}
	assert_int_equal(waitpid(pid, &status, 0), pid);
	return status;
}

TEST(a_hangup_asks_to_stop_unless_it_was_ignored)
{
	assert_int_equal(status_after_hangup(SIG_DFL), W_EXITCODE(true, 0));
	assert_int_equal(status_after_hangup(SIG_IGN), W_EXITCODE(false, 0));
}

/* Starts a script that waits for a child. Returns a pipe that ends once both are gone. */
static int start_family(struct flight_programs *programs)
{
	const int script = memfd_create("script", 0);
	char path[32], ready;
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	dprintf(script, "sleep 40 >/dev/null 2>&1 & echo >/dev/fd/%d; wait\n", ends[1]);
	snprintf(path, sizeof(path), "/dev/fd/%d", script);
	flight_programs_start(programs, "sh", path);
	close(ends[1]);
	assert_int_equal(read(ends[0], &ready, 1), 1);
	close(script);
	return ends[0];
}

TEST(an_overdue_program_is_killed_with_its_children)
{
	struct flight_programs programs = {};
	struct pollfd family = { .fd = start_family(&programs) };

	assert_true(flight_programs_reap(&programs));
	assert_int_equal(programs.failed, 0);
	programs.runs[0].child.released_ns -= 60 * NS_PER_S;
	flight_programs_reap(&programs);
	assert_int_equal(poll(&family, 1, PATIENCE_MS), 1);
	flight_programs_end(&programs);
	assert_false(flight_programs_reap(&programs));
	assert_int_equal(programs.failed, 1);
	close(family.fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_hangup_asks_to_stop_unless_it_was_ignored),
		cmocka_unit_test(an_overdue_program_is_killed_with_its_children),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
