// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>

#include "base/clock.h"
#include "base/yield.h"

/* On a saturated CPU each yield costs a turn of every task, so they get a twentieth of the time. */
#define SATURATED_NS (10 * NS_PER_MS)
#define YIELD_SHARE  20

#define STEP_NS (300 * NS_PER_US)
/* Or a write to a stopped terminal would be interrupted for as long as it blocks. */
#define MAX_STEPS 100

static volatile sig_atomic_t steps_left;
static timer_t step_timer;

void yield_cpu(void)
{
	static _Thread_local uint64_t resume_ns;
	const uint64_t before_ns = monotonic_ns();
	uint64_t waited_ns;

	if (before_ns < resume_ns)
		return;
	sched_yield();
	waited_ns = monotonic_ns() - before_ns;
	if (waited_ns >= SATURATED_NS)
		resume_ns = before_ns + YIELD_SHARE * waited_ns;
}

/* 0 stops the timer. Deleting it instead would keep the tick going for an RCU grace period. */
static void time_step(long ns)
{
	timer_settime(step_timer, 0, &(struct itimerspec){ .it_value.tv_nsec = ns }, NULL);
}

/* The timer is not periodic, so that it interrupts nobody while this thread waits for the CPU. */
static void end_step(int number __maybe_unused)
{
	const int saved_errno = errno;

	yield_cpu();
	if (--steps_left > 0)
		time_step(STEP_NS);
	errno = saved_errno;
}

/* SIGURG is ignored by default, so no signal that would end the program is taken away. */
static bool create_timer(void)
{
	static const struct sigaction action = { .sa_handler = end_step, .sa_flags = SA_RESTART };
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG };
	sigset_t urgent;

	sigaction(SIGURG, &action, NULL);
	sigemptyset(&urgent);
	sigaddset(&urgent, SIGURG);
	sigprocmask(SIG_UNBLOCK, &urgent, NULL);
	return !timer_create(CLOCK_MONOTONIC, &event, &step_timer);
}

void yield_often(int (*work)(void))
{
	static bool has_timer;

	has_timer = has_timer || create_timer();
	if (!has_timer) {
		work();
		return;
	}
	steps_left = MAX_STEPS;
	time_step(STEP_NS);
	work();
	steps_left = 0;
	time_step(0);
}
