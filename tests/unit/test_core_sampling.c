// SPDX-License-Identifier: GPL-2.0
/* Which outliers are kept in a storm, and which waits stand for the rest. */
#include "cases.h"
#include "core/budget.h"
#include "core/wait_sampler.h"

#define US    1000ULL
#define MS    1000000ULL
#define BEGIN (1000 * MS)

#define assert_near(value, truth, margin) \
	assert_in_range(value, (truth) - (margin), (truth) + (margin))

static enum latmon_choice offer(struct latmon_budget *budget, u64 ns, u64 now, u64 steps)
{
	const enum latmon_choice choice =
		latmon_budget_choose(budget, LATMON_KIND_WAKEUP, ns, now, 0);

	if (choice == LATMON_KEEP)
		latmon_budget_spend(budget, steps, now);
	return choice;
}

TEST(a_crowd_that_is_woken_at_once_costs_bounded_work_and_leaves_no_debt)
{
	struct latmon_budget budget = {};
	u64 now = BEGIN, steps = 0;

	/* Each waits for all before it, so each is the worst so far. */
	for (u64 task = 1; task <= 2000; task++, now += 5 * US) {
		const enum latmon_choice choice = offer(&budget, task * 5 * US, now, task);

		assert_int_not_equal(choice, LATMON_THIN);
		steps += choice == LATMON_KEEP ? task : 0;
	}
	assert_in_range(steps, 1, LATMON_BUDGET_NS / LATMON_NS_PER_STEP);
	assert_int_not_equal(offer(&budget, MS, now + LATMON_WORST_WINDOW_NS, 10), LATMON_THIN);
	assert_int_equal(offer(&budget, US, now + LATMON_BUDGET_NS / 2, 10), LATMON_KEEP);
}

TEST(a_storm_is_sampled_fairly_within_the_budget)
{
	const u64 earned = 20000 * MS / LATMON_NS_PER_STEP;
	struct latmon_budget budget = {};
	u64 kept[4] = {}, count = 0;

	/* Bursts of four, whose first would get every token of a plain bucket. */
	for (u64 now = BEGIN; now < BEGIN + 20000 * MS; now += ++count % 4 ? 5 * US : 400 * US)
		kept[count % 4] += offer(&budget, MS, now, 200) == LATMON_KEEP;
	count = kept[0] + kept[1] + kept[2] + kept[3];
	assert_in_range(count * 200, earned, earned + LATMON_BUDGET_NS / LATMON_NS_PER_STEP);
	for (int i = 0; i < 4; i++)
		assert_near(kept[i], count / 4, count / 40);
}

/* Counts each choice over 100 s of outliers that are all alike. */
static void count_choices(u64 counts[LATMON_KEEP + 1], unsigned int shift)
{
	struct latmon_budget budget = { .shift = shift };

	for (u64 now = BEGIN; now < BEGIN + 100000 * MS; now += 100 * US)
		counts[offer(&budget, MS, now, 200)]++;
}

TEST(a_quarter_of_the_budget_keeps_a_quarter_of_the_sample_and_of_the_worst)
{
	u64 whole[LATMON_KEEP + 1] = {}, quarter[LATMON_KEEP + 1] = {};

	count_choices(whole, 0);
	count_choices(quarter, 2);
	for (int choice = LATMON_KEEP_WORST; choice <= LATMON_KEEP; choice++)
		assert_near(4 * quarter[choice], whole[choice], whole[choice] / 20);
}

TEST(the_end_of_a_ring_that_nobody_reads_is_for_new_maxima)
{
	struct latmon_budget budget = {};

	assert_int_equal(offer(&budget, 5 * MS, BEGIN, 0), LATMON_KEEP);
	for (u64 ms = 1; ms < 8; ms++)
		assert_int_equal(latmon_budget_choose(&budget, LATMON_KIND_WAKEUP, ms * MS,
						      BEGIN + ms * 1000 * MS, LATMON_MAX_PRESSURE),
				 ms > 5 ? LATMON_KEEP_WORST : LATMON_THIN);
}

/* Waits of @short_ns and of seven times that, three to one, end @gap_ns apart. */
static void assert_weights_add_up(u64 short_ns, u64 gap_ns, u64 waits)
{
	struct latmon_wait_sampler sampler = {};
	u64 truth_ns[2] = {}, weights_ns[2] = {}, samples = 0;

	for (u64 i = 0; i < waits; i++) {
		const bool is_long = i % 4 == 3;
		const u64 ns = is_long ? 7 * short_ns : short_ns;
		const u64 weight_ns = latmon_wait_sampler_add(&sampler, ns, BEGIN + i * gap_ns);

		truth_ns[is_long] += ns;
		weights_ns[is_long] += weight_ns;
		samples += !!weight_ns;
	}
	for (int i = 0; i < 2; i++)
		assert_near(weights_ns[i], truth_ns[i], (truth_ns[0] + truth_ns[1]) / 40);
	assert_in_range(samples, 1, waits * gap_ns / MS * 2 / 3);
}

TEST(samples_add_up_to_the_waiting_of_short_and_long_waits_at_any_rate)
{
	assert_weights_add_up(2 * US, MS, 200000);
	assert_weights_add_up(100 * US, MS, 10000);
	assert_weights_add_up(300 * US, 70 * MS, 1000);
	assert_weights_add_up(2 * MS, 10 * US, 1000000);
	assert_weights_add_up(300 * MS, MS, 10000);
}

TEST(a_sudden_storm_takes_few_samples_and_a_wait_of_nothing_none)
{
	struct latmon_wait_sampler sampler = {};
	u64 samples = 0;

	for (u64 i = 0; i < 1000; i++)
		assert_int_equal(latmon_wait_sampler_add(&sampler, 0, i * MS), 0);
	for (u64 i = 0; i < 6000; i++)
		samples += !!latmon_wait_sampler_add(&sampler, 10 * MS, BEGIN + i * 5 * US);
	assert_in_range(samples, 16, 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_crowd_that_is_woken_at_once_costs_bounded_work_and_leaves_no_debt),
		cmocka_unit_test(a_storm_is_sampled_fairly_within_the_budget),
		cmocka_unit_test(
			a_quarter_of_the_budget_keeps_a_quarter_of_the_sample_and_of_the_worst),
		cmocka_unit_test(the_end_of_a_ring_that_nobody_reads_is_for_new_maxima),
		cmocka_unit_test(samples_add_up_to_the_waiting_of_short_and_long_waits_at_any_rate),
		cmocka_unit_test(a_sudden_storm_takes_few_samples_and_a_wait_of_nothing_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
