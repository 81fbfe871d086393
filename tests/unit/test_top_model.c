// SPDX-License-Identifier: GPL-2.0
#include "top_rig.h"

#include <stdlib.h>

/* AddressSanitizer's, which every unit test is built with. */
size_t __sanitizer_get_current_allocated_bytes(void);

static uint64_t wakeups(const struct window *window)
{
	return window->stats.total.hist[LATMON_SERIES_WAKEUP].totals.count;
}

static void add(struct top_rig *rig, const struct made_wait *made)
{
	model_add_record(rig->model, &made->wait.header);
}

static void an_interval_is_every_snapshot_since_the_last_frame(void **state)
{
	struct top_rig *rig = *state;

	top_wait(rig, "a", 1, 0, 9 * NS_PER_MS);
	top_publish(rig);
	top_wait(rig, "a", 1, 0, 2 * NS_PER_MS);
	top_snapshot(rig);
	top_wait(rig, "a", 1, 0, 5000);
	assert_int_equal(wakeups(&rig->model->total), 1);
	top_publish(rig);
	assert_int_equal(wakeups(&rig->model->last), 2);
	assert_int_equal(wakeups(&rig->model->total), 3);
	assert_int_equal(rig->model->last.waits.sum_ns, 2 * NS_PER_MS);
	assert_int_equal(rig->model->total.waits.sum_ns, 11 * NS_PER_MS);
}

static void the_worst_of_each_row_outlive_a_flood(void **state)
{
	struct top_rig *rig = *state;
	struct made_wait spike = top_make_wait("rare", 1, 3, 2 * NS_PER_MS);
	const struct subject subjects[] = { { SUBJECT_CPU, 3 }, subject_of_task(&spike.wait.task) };

	add(rig, &spike);
	for (unsigned int i = 0; i < 20 * RECENT_KEPT; i++) {
		struct made_wait noise = top_make_wait("noise", 2, 0, 5 * NS_PER_MS);

		add(rig, &noise);
		if (i % 1000 == 0)
			top_publish(rig);
	}
	top_publish(rig);
	for (size_t i = 0; i < ARRAY_SIZE(subjects); i++) {
		const struct worst_list *worst = worst_find(&rig->model->total.worst, subjects[i]);

		assert_int_equal(worst->count, 1);
		assert_memory_equal(worst->outliers[0]->record, &spike, sizeof(spike));
	}
}

static int largest_first(const void *a, const void *b)
{
	return *(const int *)b - *(const int *)a;
}

static void the_worst_are_those_that_sorting_finds(void **state)
{
	struct top_rig *rig = *state;
	const struct worst_list *worst;
	unsigned int seed = 1;
	int delays[1000];

	for (size_t i = 0; i < ARRAY_SIZE(delays); i++) {
		struct made_wait made = top_make_wait("a", 1, 0, delays[i] = rand_r(&seed));

		add(rig, &made);
		if (rand_r(&seed) % 50 == 0)
			top_publish(rig);
	}
	top_publish(rig);
	qsort(delays, ARRAY_SIZE(delays), sizeof(*delays), largest_first);
	worst = worst_find(&rig->model->total.worst, WHOLE_MACHINE);
	assert_int_equal(worst->count, WORST_PER_SUBJECT);
	for (unsigned int i = 0; i < WORST_PER_SUBJECT; i++)
		assert_int_equal(record_delay(worst->outliers[i]->record), delays[i]);
}

static void a_culprit_named_twice_has_the_outlier_once(void **state)
{
	struct top_rig *rig = *state;
	struct made_wait made = top_make_wait("a", 1, 0, 8 * NS_PER_MS);
	const struct worst_list *worst;

	made.causes[1].type = made.causes[0].type;
	made.causes[1].task = made.causes[0].task;
	add(rig, &made);
	top_publish(rig);
	worst = worst_find(&rig->model->total.worst, subject_of_culprit(&made.causes[0]));
	assert_int_equal(worst->count, 1);
	assert_int_equal(worst->impacts_ns[0], 8 * NS_PER_MS);
}

/* Returns the most memory in use meanwhile. */
static size_t fork_storm(struct top_rig *rig, unsigned int first_tid, unsigned int count)
{
	size_t peak = 0;

	for (unsigned int tid = first_tid; tid < first_tid + count; tid++) {
		struct made_wait made = top_make_wait("short", tid, 0, NS_PER_MS + tid);

		made.wait.task.cgroup_id = made.causes[0].task.tid = tid;
		add(rig, &made);
		if (tid % 2000 == 0)
			top_publish(rig);
		if (tid % 100 == 0)
			peak = MAX(peak, __sanitizer_get_current_allocated_bytes());
	}
	return peak;
}

static void endless_new_tasks_take_no_more_memory(void **state)
{
	struct top_rig *rig = *state;
	struct made_wait spike = top_make_wait("rare", 1, 3, NS_PER_S);
	size_t early, late;

	add(rig, &spike);
	early = fork_storm(rig, 1000, 10000);
	late = fork_storm(rig, 11000, 30000);
	assert_in_range(late, 0, early + 512 * 1024);
	assert_int_equal(
		worst_find(&rig->model->total.worst, subject_of_task(&spike.wait.task))->count, 1);
}

static void a_reset_forgets_all_but_the_verdict(void **state)
{
	struct top_rig *rig = *state;

	top_wait(rig, "a", 1, 0, 9 * NS_PER_MS);
	top_publish(rig);
	top_wait(rig, "a", 1, 0, 3 * NS_PER_MS);
	top_snapshot(rig);
	model_reset(rig->model);
	top_publish(rig);
	assert_int_equal(wakeups(&rig->model->total), 0);
	assert_int_equal(rig->model->total.waits.count, 0);
	assert_null(recent_at(&rig->model->total.recent, 0));
	assert_null(model_history(rig->model, 1));
	assert_int_equal(rig->source.fail_over.worst_ns, 9 * NS_PER_MS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		top_test(an_interval_is_every_snapshot_since_the_last_frame),
		top_test(the_worst_of_each_row_outlive_a_flood),
		top_test(the_worst_are_those_that_sorting_finds),
		top_test(a_culprit_named_twice_has_the_outlier_once),
		top_test(endless_new_tasks_take_no_more_memory),
		top_test(a_reset_forgets_all_but_the_verdict),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
