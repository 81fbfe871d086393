// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <signal.h>

#include "base/clock.h"
#include "options/loop.h"

static sigset_t caught;
static bool is_interactive;
static volatile sig_atomic_t signalled, resized, triggered, stop_requested, stopped_by_terminal;

static void on_signal(int number, siginfo_t *info, void *context __maybe_unused)
{
	static uint64_t first_ns;

	signalled = true;
	resized |= number == SIGWINCH;
	triggered |= number == SIGUSR2;
	if (number == SIGCHLD || number == SIGWINCH || number == SIGUSR2)
		return;
	if (!stop_requested) {
		stop_requested = true;
		stopped_by_terminal = info->si_code == SI_KERNEL;
		first_ns = monotonic_ns();
	} else if (!is_interactive && monotonic_ns() - first_ns >= NS_PER_S) {
		/* Not at once, since timeout(1) and sudo can deliver one request twice. */
		signal(number, SIG_DFL);
		raise(number);
	}
}

static void carry_on(int number __maybe_unused)
{
}

static bool is_ignored(int number)
{
	struct sigaction inherited;

	return !sigaction(number, NULL, &inherited) && inherited.sa_handler == SIG_IGN;
}

static void install_handler(void)
{
	const struct sigaction action = {
		.sa_sigaction = on_signal,
		.sa_mask = caught,
		.sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP,
	};

	for (int number = 1; number < NSIG; number++)
		if (sigismember(&caught, number) > 0)
			sigaction(number, &action, NULL);
	sigprocmask(SIG_UNBLOCK, &caught, NULL);
}

void loop_catch_signals(bool interactive)
{
	is_interactive = interactive;
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGTERM);
	sigaddset(&caught, SIGCHLD);
	if (!is_ignored(SIGHUP))
		sigaddset(&caught, SIGHUP);
	if (interactive) {
		sigaddset(&caught, SIGQUIT);
		sigaddset(&caught, SIGWINCH);
	} else {
		signal(SIGPIPE, SIG_IGN);
	}
	/* A handler ends at an exec, whereas SIG_IGN would pass to our children. */
	if (!is_ignored(SIGXFSZ))
		signal(SIGXFSZ, carry_on);
	install_handler();
}

void loop_catch_trigger(void)
{
	sigaddset(&caught, SIGUSR2);
	install_handler();
}

bool loop_take_trigger(void)
{
	return __atomic_exchange_n(&triggered, false, __ATOMIC_RELAXED);
}

bool loop_take_resize(void)
{
	return __atomic_exchange_n(&resized, false, __ATOMIC_RELAXED);
}

struct pollfd *loop_add_fd(struct loop *loop, int fd, short events)
{
	assert(loop->fd_count < LOOP_MAX_FDS);
	loop->fds[loop->fd_count] = (struct pollfd){ fd, events, 0 };
	return &loop->fds[loop->fd_count++];
}

static void poll_until(struct loop *loop, uint64_t deadline_ns)
{
	const uint64_t now = monotonic_ns();
	const struct timespec timeout = ns_to_timespec(deadline_ns - MIN(deadline_ns, now));
	sigset_t usual;

	for (size_t i = 0; i < loop->fd_count; i++)
		loop->fds[i].revents = 0;
	/* Blocked, so that none can come between the test and the sleep. */
	sigprocmask(SIG_BLOCK, &caught, &usual);
	if (!signalled)
		ppoll(loop->fds, loop->fd_count, deadline_ns == NO_DEADLINE ? NULL : &timeout,
		      &usual);
	signalled = false;
	sigprocmask(SIG_SETMASK, &usual, NULL);
}

bool loop_wait(struct loop *loop, uint64_t deadline_ns)
{
	const uint64_t end_ns = loop->end_ns ?: NO_DEADLINE;

	if (loop->done)
		return false;
	poll_until(loop, MIN(deadline_ns, end_ns));
	loop->done = stop_requested || (loop->child && child_has_ended(loop->child)) ||
		     monotonic_ns() >= end_ns;
	return !loop->done;
}

void loop_end_command(struct child *child)
{
	if (stopped_by_terminal && !is_interactive)
		child_linger(child);
	child_terminate(child);
}
