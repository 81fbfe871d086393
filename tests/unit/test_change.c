// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "reports/diff/diff.h"
#include "reports/page/heat.h"
#include "cases.h"

#define MEAN_NS 1000000
#define TRIALS	400

static const struct tolerance none;
static struct hist old, new;

/* Exponential, so the true percentiles are known. */
static struct hist_view draw(struct hist *hist, unsigned int count, double mean_ns)
{
	*hist = (struct hist){};
	while (count--)
		hist_record(hist, (uint64_t)(-mean_ns * log(1 - drand48())));
	return hist_view(hist);
}

static struct hist_view repeat(struct hist *hist, unsigned int count, uint64_t ns)
{
	while (count--)
		hist_record(hist, ns);
	return hist_view(hist);
}

TEST(an_estimate_covers_the_true_percentile)
{
	const double true_ns = -MEAN_NS * log(0.01);
	unsigned int misses = 0;

	for (unsigned int trial = 0; trial < TRIALS; trial++) {
		struct estimate estimate = estimate_percentile(draw(&old, 2000, MEAN_NS), 99);

		misses += true_ns < (double)estimate.low_ns || true_ns > (double)estimate.high_ns;
		assert_in_range(estimate.ns, estimate.low_ns, estimate.high_ns);
	}
	assert_in_range(misses, 1, TRIALS * 2 / 100);
}

TEST(runs_that_differ_only_by_chance_pass_and_a_doubling_fails)
{
	for (unsigned int trial = 0; trial < TRIALS; trial++) {
		const struct hist_view first = draw(&old, 500, MEAN_NS);

		assert_in_range(change_between(first, draw(&new, 500, MEAN_NS), 99, none).verdict,
				VERDICT_SAME, VERDICT_UNSURE);
		assert_int_equal(
			change_between(first, draw(&new, 2000, 2 * MEAN_NS), 50, none).verdict,
			VERDICT_WORSE);
	}
}

/* 0.99^458 is just over 1%: so often, all of 458 samples are below the true p99. */
TEST(a_percentile_needs_enough_samples_on_both_sides)
{
	old = new = (struct hist){};
	repeat(&old, 459, 1000);
	assert_int_equal(
		change_between(hist_view(&old), repeat(&new, 458, MEAN_NS), 99, none).verdict,
		VERDICT_TOO_FEW);
	assert_int_equal(
		change_between(hist_view(&old), repeat(&new, 1, MEAN_NS), 99, none).verdict,
		VERDICT_WORSE);
}

TEST(a_step_across_the_edge_of_a_bucket_is_no_regression)
{
	const struct tolerance little = { .percent = 1 };

	old = new = (struct hist){};
	hist_record(&old, 1);
	hist_record(&new, MEAN_NS);
	assert_int_equal(
		change_between(repeat(&old, 100000, 65535), repeat(&new, 100000, 65536), 50, little)
			.verdict,
		VERDICT_UNSURE);
}

TEST(a_long_heat_map_keeps_every_sample_at_its_time)
{
	static struct latmon_cpu_stats cpu = { .hist[1].buckets[100] = 3 };
	static struct heat heat;
	uint64_t end_ns = 0;

	for (uint64_t i = 0; i < 3601; i++)
		heat_add(&heat, &(struct interval){ .snapshot = { .start_ns = i, .end_ns = i + 1 },
						    .cpus = &cpu,
						    .cpu_count = 1 });
	assert_in_range(heat.count, HEAT_COLUMNS / 2, HEAT_COLUMNS);
	for (unsigned int i = 0; i < heat.count; i++) {
		assert_int_equal(heat.columns[i].start_ns, end_ns);
		assert_int_equal(heat.columns[i].counts[1][3],
				 3 * (heat.columns[i].end_ns - end_ns));
		end_ns = heat.columns[i].end_ns;
	}
	assert_int_equal(end_ns, 3601);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_estimate_covers_the_true_percentile),
		cmocka_unit_test(runs_that_differ_only_by_chance_pass_and_a_doubling_fails),
		cmocka_unit_test(a_percentile_needs_enough_samples_on_both_sides),
		cmocka_unit_test(a_step_across_the_edge_of_a_bucket_is_no_regression),
		cmocka_unit_test(a_long_heat_map_keeps_every_sample_at_its_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
