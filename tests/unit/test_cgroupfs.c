// SPDX-License-Identifier: GPL-2.0
#include "base/clock.h"
#include "cases.h"
#include "source/module/cgroupfs.h"

#define LOOKUPS 20

static uint64_t wall_step_ns, cpu_step_ns;

/* Stands in for the library's: each reading of a clock finds it a step further. */
int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	static uint64_t wall_ns, cpu_ns;

	*tp = ns_to_timespec(clock_id == CLOCK_MONOTONIC ? (wall_ns += wall_step_ns) :
							   (cpu_ns += cpu_step_ns));
	return 0;
}

/* Looks up ids that no cgroup has, each of which asks for a scan. */
static unsigned int count_scans(uint64_t wall_ns, uint64_t cpu_ns)
{
	struct cgroup_paths paths = {};
	unsigned int scans;

	wall_step_ns = wall_ns;
	cpu_step_ns = cpu_ns;
	for (uint64_t i = 0; i < LOOKUPS; i++)
		assert_null(cgroup_paths_find(&paths, (1ULL << 50) + i));
	scans = paths.scans;
	cgroup_paths_clear(&paths);
	return scans;
}

TEST(waiting_for_a_crowded_cpu_does_not_hold_back_the_next_scan)
{
	assert_int_equal(count_scans(NS_PER_S, NS_PER_MS), LOOKUPS);
}

TEST(scans_that_use_much_cpu_time_are_held_back)
{
	assert_in_range(count_scans(NS_PER_S, NS_PER_S), 1, LOOKUPS / 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(waiting_for_a_crowded_cpu_does_not_hold_back_the_next_scan),
		cmocka_unit_test(scans_that_use_much_cpu_time_are_held_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
