// SPDX-License-Identifier: GPL-2.0
/* What a healthy module never shows the doctor: wrong figures, and another ABI. */
#include <errno.h>

#include "cases.h"
#include "doctor/doctor.h"
#include "base/duration.h"

/* The host paused the machine for 30 ms between the hog's last reading and the victim's. */
static const struct reference paused = {
	.valid = true,
	.begin_ns = 100 * NS_PER_MS,
	.end_ns = 140 * NS_PER_MS,
	.least_ns = 10 * NS_PER_MS,
	.hog_ran_ns = 9 * NS_PER_MS,
};

static const char *judge(unsigned int waits, uint64_t delay_us, uint64_t hog_us)
{
	const struct measurement measured = { .waits = waits,
					      .delay_ns = delay_us * NS_PER_US,
					      .hog_ns = hog_us * NS_PER_US };

	return self_test_compare(&paused, &measured) ?: "";
}

TEST(a_pause_of_the_machine_is_no_disagreement)
{
	assert_string_equal(judge(1, 10000, 9000), "");
	assert_string_equal(judge(1, 40000, 39000), "");
}

TEST(larger_causes_may_cover_the_hog)
{
	const struct measurement crowded = { .waits = 1,
					     .delay_ns = 40 * NS_PER_MS,
					     .covering_ns = 9 * NS_PER_MS };

	assert_null(self_test_compare(&paused, &crowded));
}

TEST(a_wrong_figure_or_culprit_is_one)
{
	assert_mentions(judge(0, 0, 0), "missed");
	assert_mentions(judge(2, 10000, 9000), "several");
	assert_mentions(judge(1, 9900, 9000), "less");
	assert_mentions(judge(1, 40100, 9000), "more");
	assert_mentions(judge(1, 10000, 4000), "blame");
}

TEST(an_inversion_needs_its_holder)
{
	struct measurement measured = { .waits = 1,
					.delay_ns = 10 * NS_PER_MS,
					.hog_ns = 9 * NS_PER_MS };
	struct reference inversion = paused;

	inversion.holder = 7;
	assert_mentions(self_test_compare(&inversion, &measured), "holder");
	measured.holder.tid = 8;
	assert_mentions(self_test_compare(&inversion, &measured), "holder");
	measured.holder.tid = 7;
	assert_null(self_test_compare(&inversion, &measured));
}

/* Only the workload's own clocks are involved, so this holds under any load. */
TEST(the_bounds_of_a_workload_are_in_order)
{
	for (enum workload_kind kind = WORKLOAD_WAKEUP; kind <= WORKLOAD_PREEMPTED; kind++) {
		struct reference reference;

		assert_int_equal(workload_run(kind, false, 0, &reference), 0);
		assert_int_not_equal(reference.victim, reference.hog);
		assert_true(reference.hog_ran_ns <= reference.least_ns);
		assert_true(!reference.valid ||
			    reference.least_ns <= reference.end_ns - reference.begin_ns);
	}
}

TEST(another_abi_is_a_problem)
{
	const struct host host = { .root = "/nonexistent",
				   .module_loaded = true,
				   .device_tried = true,
				   .device_errno = EPROTO,
				   .device_error = { "ABI mismatch" } };
	struct finding finding = {};

	for (const struct check *check = setup_checks; check->name; check++)
		if (!strcmp(check->name, "device"))
			check->run(&host, &finding);
	assert_int_equal(finding.level, LEVEL_PROBLEM);
	assert_string_equal(finding.summary, "ABI mismatch");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pause_of_the_machine_is_no_disagreement),
		cmocka_unit_test(larger_causes_may_cover_the_hog),
		cmocka_unit_test(a_wrong_figure_or_culprit_is_one),
		cmocka_unit_test(an_inversion_needs_its_holder),
		cmocka_unit_test(the_bounds_of_a_workload_are_in_order),
		cmocka_unit_test(another_abi_is_a_problem),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
