// SPDX-License-Identifier: GPL-2.0
#include "record/stats.h"
#include "cases.h"
#include "sample_wait.h"

#define ROWS 1000

static struct latmon_row one_wait(uint64_t key, uint64_t cgroup_id, uint64_t ns)
{
	return (struct latmon_row){
		.task_key = key,
		.task = { .tid = 100, .cgroup_id = cgroup_id },
		.hist[LATMON_SERIES_WAKEUP] = { ns, ns, ns, { 1 } },
	};
}

static uint64_t waits_in(const struct row_table *table)
{
	uint64_t count = 0;

	for (size_t i = 0; i < row_table_length(table); i++)
		count += stats_row_count(row_table_at(table, i));
	return count;
}

static uint64_t sum_of(const struct stats_row *row)
{
	return row->hist[LATMON_SERIES_WAKEUP].totals.sum_ns +
	       row->hist[LATMON_SERIES_PREEMPTED].totals.sum_ns;
}

TEST(a_forking_host_keeps_its_worst_task_and_every_wait)
{
	static struct latmon_row rows[ROWS];
	const struct interval interval = { .snapshot.end_ns = 1, .rows = rows, .row_count = ROWS };
	struct stats total = {}, part = {};
	uint64_t key = 0;

	for (int round = 0; round < 20; round++) {
		for (size_t i = 0; i < ROWS; i++, key++)
			rows[i] = one_wait(key, key / 4, key == 42 ? 700 : random_below(600));
		stats_add_interval(&part, &interval);
		stats_merge(&total, &part);
		stats_clear(&part);
	}
	assert_int_equal(total.tasks.count, STATS_MAX_TASKS);
	assert_int_equal(total.cgroups.count, STATS_MAX_CGROUPS);
	assert_int_equal(waits_in(&total.tasks), key);
	assert_int_equal(waits_in(&total.cgroups), key);
	assert_int_equal(total.tasks.rows[0]->key, 42);
	assert_int_equal(total.cgroups.rows[0]->key, 42 / 4);
	stats_clear(&total);
}

TEST(a_process_has_all_its_threads_even_those_past_the_limit)
{
	static struct latmon_row rows[ROWS];
	const struct interval interval = { .snapshot.end_ns = 1, .rows = rows, .row_count = ROWS };
	const uint32_t pids[] = { 5002, 70000, LATMON_NONE };
	struct stats total = {}, part = {};
	uint64_t sums[3] = {};
	uint32_t tid = 1;

	stats_keep_processes = true;
	for (int round = 0; round < 12; round++) {
		for (size_t i = 0; i < ROWS; i++, tid++) {
			const uint64_t ns = tid % 3 == 1 ? 700 : 1 + random_below(600);

			rows[i] = one_wait(tid, 1, ns);
			rows[i].task.tid = tid;
			rows[i].task.pid = pids[(tid + 2) % 3];
			sums[(tid + 2) % 3] += ns;
		}
		stats_add_interval(&part, &interval);
		stats_merge(&total, &part);
		stats_clear(&part);
	}
	stats_keep_processes = false;
	assert_int_equal(row_table_length(&total.processes), 3);
	for (size_t i = 0; i < 3; i++)
		assert_int_equal(sum_of(row_table_at(&total.processes, i)), sums[i]);
	assert_int_equal(total.processes.rows[0]->task.tid, 5002);
	assert_int_equal(total.processes.rows[1]->task.pid, 70000);
	stats_clear(&total);
}

TEST(a_tasks_rows_add_up_while_its_cgroups_stay_apart)
{
	const struct latmon_row rows[] = { one_wait(1, 5, 10), one_wait(1, 6, 20),
					   one_wait(2, 6, 3) };
	const struct interval interval = { .rows = rows, .row_count = ARRAY_SIZE(rows) };
	struct stats stats = {};

	stats_add_interval(&stats, &interval);
	assert_int_equal(row_table_length(&stats.tasks), 2);
	assert_int_equal(sum_of(stats.tasks.rows[0]), 30);
	assert_int_equal(sum_of(stats.cgroups.rows[0]), 23);
	assert_int_equal(sum_of(stats.cgroups.rows[1]), 10);
	stats_clear(&stats);
}

TEST(cpus_stay_in_order_and_unfinished_waits_are_the_latest)
{
	static const struct latmon_cpu_stats cpus[] = { { .cpu = 2, .missed = 1 },
							{ .cpu = 70, .missed = 4 } };
	const struct sample_wait starved = sample_wait();
	const struct interval first = {
		.snapshot = { .start_ns = 10, .end_ns = 20, .unfinished = 1 },
		.cpus = &cpus[1],
		.cpu_count = 1,
		.unfinished = { &starved.wait },
		.unfinished_count = 1,
	};
	const struct interval second = {
		.snapshot = { .start_ns = 20, .end_ns = 35 },
		.cpus = cpus,
		.cpu_count = 2,
	};
	struct stats stats = {};

	stats_add_interval(&stats, &first);
	assert_int_equal(stats_worst(&stats), starved.wait.wait_ns);
	stats_add_interval(&stats, &second);
	assert_int_equal(stats.unfinished_count, 0);
	assert_int_equal(stats.end_ns - stats.start_ns, 25);
	assert_int_equal(stats.cpus[0].cpu, 2);
	assert_int_equal(stats.cpus[1].missed, 8);
	assert_int_equal(stats.total.missed, 9);
	stats_clear(&stats);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_forking_host_keeps_its_worst_task_and_every_wait),
		cmocka_unit_test(a_process_has_all_its_threads_even_those_past_the_limit),
		cmocka_unit_test(a_tasks_rows_add_up_while_its_cgroups_stay_apart),
		cmocka_unit_test(cpus_stay_in_order_and_unfinished_waits_are_the_latest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
