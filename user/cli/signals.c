// SPDX-License-Identifier: GPL-2.0
#include <signal.h>

#include "cli/signals.h"
#include "lib/clock.h"

static const int caught[] = { SIGINT, SIGTERM, SIGCHLD };
static volatile sig_atomic_t stop_request, signalled;
static bool hangup_caught;

static void on_signal(int number, siginfo_t *info, void *context __maybe_unused)
{
	static uint64_t first_ns;

	signalled = true;
	if (number == SIGCHLD)
		return;
	if (!stop_request) {
		stop_request = info->si_code == SI_KERNEL ? STOP_TERMINAL : STOP_SIGNAL;
		first_ns = monotonic_ns();
	} else if (monotonic_ns() - first_ns >= NS_PER_S) {
		/* Not at once, since timeout(1) and sudo can deliver one request twice. */
		signal(number, SIG_DFL);
		raise(number);
	}
}

static sigset_t caught_set(void)
{
	sigset_t set;

	sigemptyset(&set);
	if (hangup_caught)
		sigaddset(&set, SIGHUP);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&set, caught[i]);
	return set;
}

static void carry_on(int number __maybe_unused)
{
}

/* A handler ends at an exec, whereas SIG_IGN would pass to COMMAND and to --on-capture. */
static void outlive_file_size_limit(void)
{
	if (signal(SIGXFSZ, carry_on) == SIG_IGN)
		signal(SIGXFSZ, SIG_IGN);
}

static void install_handler(void)
{
	const struct sigaction action = {
		.sa_sigaction = on_signal,
		.sa_mask = caught_set(),
		.sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP,
	};

	for (int number = 1; number < NSIG; number++)
		if (sigismember(&action.sa_mask, number) > 0)
			sigaction(number, &action, NULL);
	sigprocmask(SIG_UNBLOCK, &action.sa_mask, NULL);
}

void signals_catch(void)
{
	struct sigaction inherited;

	sigaction(SIGHUP, NULL, &inherited);
	hangup_caught = inherited.sa_handler != SIG_IGN;
	install_handler();
	signal(SIGPIPE, SIG_IGN);
	outlive_file_size_limit();
}

enum stop_request signals_stop_request(void)
{
	return stop_request;
}

void signals_end_command(struct child *child)
{
	if (stop_request == STOP_TERMINAL)
		child_linger(child);
	child_terminate(child);
}

void signals_poll(struct pollfd *fds, nfds_t count, uint64_t deadline_ns)
{
	uint64_t now = monotonic_ns(), left = deadline_ns > now ? deadline_ns - now : 0;
	const struct timespec timeout = ns_to_timespec(left);
	sigset_t blocked = caught_set(), usual;

	/* Blocked, so that none can come between the test and the sleep. */
	sigprocmask(SIG_BLOCK, &blocked, &usual);
	if (!signalled)
		ppoll(fds, count, deadline_ns == UINT64_MAX ? NULL : &timeout, &usual);
	signalled = false;
	sigprocmask(SIG_SETMASK, &usual, NULL);
}
