// SPDX-License-Identifier: GPL-2.0
/* Which culprit the finding of latmon diff names. */
#include "cases.h"
#include "reports/diff/diff.h"
#include "base/duration.h"

static struct diff diff;

static void begin(uint64_t old_length_s, uint64_t new_length_s)
{
	diff = (struct diff){};
	diff.comparison.tolerance = (struct tolerance){ 25, 50 * NS_PER_US };
	diff.comparison.groups = 1U << GROUP_WAITS;
	diff.comparison.length_ns[SIDE_OLD] = old_length_s * NS_PER_S;
	diff.comparison.length_ns[SIDE_NEW] = new_length_s * NS_PER_S;
	diff.comparison.starved_ns = NS_PER_S; /* only a failure gets a culprit */
}

static void blame(unsigned int type, const char *name, uint64_t old_us, uint64_t new_us)
{
	struct latmon_cause cause = { .type = type };

	stpcpy(cause_has_task(type) ? cause.task.comm : cause.name, name);
	for (enum side side = 0; side < SIDES; side++) {
		cause.ns = (side == SIDE_OLD ? old_us : new_us) * NS_PER_US;
		if (cause.ns)
			comparison_blame(&diff.comparison, side, EVIDENCE_OUTLIERS, &cause, NULL);
	}
}

static void assert_last_sentence(const char *sentence)
{
	comparison_finish(&diff.comparison);
	assert_string_equal(strstr(diff_finding(&diff).text, "percentile. ") +
				    strlen("percentile. "),
			    sentence);
	comparison_clear(&diff.comparison);
}

TEST(an_interrupt_inside_a_known_hogs_time_does_not_get_the_blame)
{
	begin(2, 2);
	blame(LATMON_CAUSE_TASK, "hog", 30, 400000);
	blame(LATMON_CAUSE_IRQ, "local_timer", 0, 900);
	assert_last_sentence("The culprit that grew most is task hog, from 30.00 us to 400.00 ms.");
}

TEST(a_new_culprit_is_named_before_one_that_grew_less)
{
	begin(2, 2);
	blame(LATMON_CAUSE_IRQ, "local_timer", 10, 900);
	blame(LATMON_CAUSE_TASK, "hog", 0, 400000);
	assert_last_sentence("The largest new culprit is task hog.");
}

TEST(neither_noise_nor_a_longer_run_is_growth)
{
	begin(2, 20);
	blame(LATMON_CAUSE_TASK, "steady", 100000, 1500000);
	blame(LATMON_CAUSE_TASK, "hog", 0, 20000);
	assert_last_sentence("The largest new culprit is task hog.");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_interrupt_inside_a_known_hogs_time_does_not_get_the_blame),
		cmocka_unit_test(a_new_culprit_is_named_before_one_that_grew_less),
		cmocka_unit_test(neither_noise_nor_a_longer_run_is_growth),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
