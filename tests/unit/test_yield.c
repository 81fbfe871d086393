// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/yield.h"
#include "cases.h"

#define STEPS 100000

static uint64_t now_ns, others_ns;
static volatile unsigned int yields;

/* These two stand in for the library's: at each yield, the other tasks run for others_ns. */
int clock_gettime(clockid_t clock_id __maybe_unused, struct timespec *tp)
{
	*tp = ns_to_timespec(now_ns);
	return 0;
}

int sched_yield(void)
{
	now_ns += others_ns;
	yields++;
	return 0;
}

/* Returns how long STEPS of 1 ms take. */
static uint64_t work_beside(uint64_t turn_ns)
{
	uint64_t start_ns;

	now_ns += 3600 * NS_PER_S;
	start_ns = now_ns;
	others_ns = turn_ns;
	yields = 0;
	for (unsigned int step = 0; step < STEPS; step++) {
		now_ns += NS_PER_MS;
		yield_cpu();
	}
	return now_ns - start_ns;
}

TEST(a_saturated_cpu_costs_the_work_little_time)
{
	assert_in_range(work_beside(200 * NS_PER_MS), STEPS * NS_PER_MS,
			STEPS * NS_PER_MS / 10 * 11);
}

TEST(a_task_that_soon_sleeps_goes_first_at_every_step)
{
	work_beside(6 * NS_PER_MS);
	assert_int_equal(yields, STEPS);
}

static int block_until_left_alone(void)
{
	while (usleep(200000))
		assert_in_range(yields, 1, 1000);
	return 0;
}

TEST(work_that_blocks_is_made_to_yield_but_not_for_ever)
{
	sigset_t urgent;

	/* As a parent may have left it. */
	sigemptyset(&urgent);
	sigaddset(&urgent, SIGURG);
	sigprocmask(SIG_BLOCK, &urgent, NULL);
	work_beside(0);
	yields = 0;
	yield_often(block_until_left_alone);
	assert_in_range(yields, 3, 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_saturated_cpu_costs_the_work_little_time),
		cmocka_unit_test(a_task_that_soon_sleeps_goes_first_at_every_step),
		cmocka_unit_test(work_that_blocks_is_made_to_yield_but_not_for_ever),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
