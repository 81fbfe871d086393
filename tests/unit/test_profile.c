// SPDX-License-Identifier: GPL-2.0
#include "cases.h"
#include "reports/profile/export.h"
#include "base/duration.h"
#include "made_up_samples.h"

static struct profile profile;
static struct call_tree tree;

static int add(void *context __maybe_unused, const struct latmon_record *record)
{
	profile_add(&profile, record);
	return 0;
}

static void build(enum subset subset, uint32_t cpu)
{
	profile =
		(struct profile){ .names = &made_up_names, .subsets = ~0U, .details = DETAIL_CPU };
	assert_int_equal(made_up_samples(add, NULL), 0);
	call_tree_build(&tree, &profile, subset, cpu);
}

static int clear(void **state __maybe_unused)
{
	call_tree_clear(&tree);
	profile_clear(&profile);
	return 0;
}

static const struct cost *spot(size_t rank, const char *name, uint64_t self_ms, uint64_t total_ms)
{
	const struct cost *cost = &tree.hot_spots[rank];

	assert_true(rank < tree.hot_spot_count);
	assert_string_equal(cost->frame->name, name);
	assert_int_equal(cost->self.ns, self_ms * NS_PER_MS);
	assert_int_equal(cost->total.ns, total_ms * NS_PER_MS);
	return cost;
}

static const char *folded(void)
{
	static char text[1024];
	FILE *out = fmemopen(text, sizeof(text), "w");

	folded_write(out, &tree);
	fclose(out);
	return text;
}

TEST(samples_weigh_their_period_and_recursion_counts_once)
{
	build(SUBSET_ALL, LATMON_NONE);
	assert_int_equal(tree.root.total.ns, 110 * NS_PER_MS);
	assert_int_equal(tree.idle.ns, 50 * NS_PER_MS);
	assert_int_equal(spot(0, "recurse", 80, 80)->self.samples, 50);
	spot(5, "main", 0, 91);
}

TEST(only_a_chain_that_stops_early_is_cut)
{
	build(SUBSET_ALL, 0);
	assert_int_equal(tree.cut_samples, 9);
	assert_string_equal(folded(),
			    "cpu0;app;main;recurse;recurse;recurse 40000000\n"
			    "cpu0;app;main;woken 10000000\n"
			    "cpu0;app;main;flush_[k];_raw_spin_unlock_irqrestore_[k] 1000000\n"
			    "cpu0;app;[cut short];[libz.so] 9000000\n");
}

TEST(a_stall_weighs_the_time_lost_whoever_caused_it)
{
	build(SUBSET_AFTER_MISSED_TICK, LATMON_NONE);
	assert_float_equal(call_tree_over_representation(&tree, spot(0, "flush", 5, 5)),
			   5.0 / 7 * 110, 1e-3);
	assert_float_equal(call_tree_over_representation(&tree, spot(1, "some_interrupt", 2, 2)), 0,
			   0);
}

static void keep_first(void *first, const struct call_node *node)
{
	if (!node->index)
		*(struct cost *)first = node->cost;
}

TEST(first_samples_are_compared_with_the_whole)
{
	struct cost task;

	build(SUBSET_AFTER_WAKEUP, LATMON_NONE);
	call_tree_walk(&tree, 0, keep_first, &task);
	assert_float_equal(call_tree_over_representation(&tree, spot(0, "woken", 4, 4)), 11, 1e-3);
	assert_float_equal(call_tree_over_representation(&tree, &task), 1.1, 1e-3);
}

TEST(a_block_ends_where_the_task_called_the_scheduler)
{
	build(SUBSET_BLOCKED, LATMON_NONE);
	assert_string_equal(folded(), "app;main;do_nanosleep_[k] 60000000\n");
}

TEST(names_cannot_break_a_folded_line)
{
	build(SUBSET_ALL, 1);
	assert_mentions(folded(), "\ncpu1;=a:\\x0a\\x1b[1m\\xff;Lfoo:run_3 10000000\n");
}

static void tick_idle(uint32_t cpu, double due_ms, uint64_t late_ns)
{
	const struct latmon_sample sample = {
		.header = { LATMON_RECORD_SAMPLE, sizeof(sample), cpu },
		.time_ns = (uint64_t)(due_ms * NS_PER_MS) + late_ns,
		.period_ns = NS_PER_MS,
		.late_ns = late_ns,
		.flags = LATMON_SAMPLE_WATCHED | LATMON_SAMPLE_STOPPED,
	};

	profile_add(&profile, &sample.header);
}

TEST(the_periods_that_a_stopped_sampler_skips_are_idle_unless_a_gap_hides_their_end)
{
	const struct latmon_lost thinned = { { LATMON_RECORD_LOST, sizeof(thinned), 0 }, 0, 5, 5 };
	const struct latmon_lost gap = { { LATMON_RECORD_LOST, sizeof(gap), 1 }, 0, 5, 4 };

	profile = (struct profile){ .names = &made_up_names, .subsets = ~0U };
	tick_idle(0, 1, 9000);
	tick_idle(1, 1, 0);
	profile_add(&profile, &thinned.header);
	profile_add(&profile, &gap.header);
	tick_idle(0, 2, 1000);
	tick_idle(0, 40, 5000);
	profile_finish(&profile, 101 * NS_PER_MS + 10000); /* each tick has the period after it */
	call_tree_build(&tree, &profile, SUBSET_ALL, LATMON_NONE);
	assert_int_equal(tree.idle.ns, (100 + 1) * NS_PER_MS);
}

TEST(ticks_at_random_times_in_their_periods_add_no_idle_time)
{
	profile = (struct profile){ .names = &made_up_names, .subsets = ~0U };
	for (unsigned int period = 1; period <= 1000; period++)
		tick_idle(0, period + (double)(random() % 1000) / 1000, 0);
	profile_finish(&profile, 1001 * NS_PER_MS);
	call_tree_build(&tree, &profile, SUBSET_ALL, LATMON_NONE);
	assert_in_range(tree.idle.ns, 999 * NS_PER_MS, 1001 * NS_PER_MS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(samples_weigh_their_period_and_recursion_counts_once,
					  clear),
		cmocka_unit_test_teardown(
			the_periods_that_a_stopped_sampler_skips_are_idle_unless_a_gap_hides_their_end,
			clear),
		cmocka_unit_test_teardown(ticks_at_random_times_in_their_periods_add_no_idle_time,
					  clear),
		cmocka_unit_test_teardown(only_a_chain_that_stops_early_is_cut, clear),
		cmocka_unit_test_teardown(a_stall_weighs_the_time_lost_whoever_caused_it, clear),
		cmocka_unit_test_teardown(first_samples_are_compared_with_the_whole, clear),
		cmocka_unit_test_teardown(a_block_ends_where_the_task_called_the_scheduler, clear),
		cmocka_unit_test_teardown(names_cannot_break_a_folded_line, clear),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
