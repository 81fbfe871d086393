// SPDX-License-Identifier: GPL-2.0
#include "record/hist.h"
#include "cases.h"

static int compare(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

/* From 0 to over a minute, evenly over the powers of two. */
static uint64_t random_delay(void)
{
	return random_below(2ULL << random_below(36));
}

TEST(percentiles_are_within_3_2_percent_of_the_sorted_samples)
{
	static const unsigned int permilles[] = { 1, 500, 900, 990, 999, 1000 };
	static uint64_t samples[2000];

	for (int round = 0; round < 200; round++) {
		size_t count = round % 2 ? 1000 : 1 + random_below(ARRAY_SIZE(samples));
		struct hist halves[2] = {};

		for (size_t i = 0; i < count; i++)
			hist_record(&halves[i % 2], samples[i] = random_delay());
		hist_add(&halves[0], &halves[1]);
		qsort(samples, count, sizeof(*samples), compare);
		assert_int_equal(halves[0].totals.count, count);
		assert_int_equal(halves[0].totals.min_ns, samples[0]);
		assert_int_equal(halves[0].totals.max_ns, samples[count - 1]);
		for (size_t i = 0; i < ARRAY_SIZE(permilles); i++) {
			uint64_t truth = samples[(count * permilles[i] + 999) / 1000 - 1];
			uint64_t margin = truth * 32 / 1000;

			assert_in_range(hist_percentile(hist_view(&halves[0]), permilles[i] / 10.0),
					truth - margin, truth + margin);
		}
	}
}

TEST(a_sample_is_in_the_bucket_that_covers_it)
{
	for (int round = 0; round < 2000; round++) {
		uint64_t ns = random_delay() << random_below(4);
		struct hist hist = {};
		unsigned int bucket = 0;

		hist_record(&hist, ns);
		while (!hist.buckets[bucket])
			bucket++;
		assert_in_range(ns, hist_bucket_low(hist_view(&hist), bucket),
				hist_bucket_high(hist_view(&hist), bucket) - 1);
	}
}

TEST(an_empty_interval_leaves_the_minimum_alone)
{
	static const struct latmon_hist empty = { .min_ns = LATMON_NEVER };
	struct hist hist = {};

	hist_add_raw(&hist, &empty);
	assert_int_equal(hist_percentile(hist_view(&hist), 50), 0);
	hist_record(&hist, 700);
	hist_add_raw(&hist, &empty);
	assert_int_equal(hist.totals.min_ns, 700);
}

TEST(rows_add_up_past_32_bits)
{
	const struct latmon_row_hist full = { .min_ns = 5, .max_ns = 9, .buckets = { UINT32_MAX } };
	struct row_hist hist = {};

	hist_add_raw(&hist, &full);
	hist_add_raw(&hist, &full);
	assert_int_equal(hist.totals.count, 2ULL * UINT32_MAX);
	assert_in_range(hist_percentile(hist_view(&hist), 50), 5, 9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_within_3_2_percent_of_the_sorted_samples),
		cmocka_unit_test(a_sample_is_in_the_bucket_that_covers_it),
		cmocka_unit_test(an_empty_interval_leaves_the_minimum_alone),
		cmocka_unit_test(rows_add_up_past_32_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
