// SPDX-License-Identifier: GPL-2.0
/* Snapshots while both CPUs are busy switching. */
#include <sched.h>

#include "abi.h"

#define MAX_ROWS 512

struct totals {
	uint64_t count, sum_ns, min_ns, max_ns;
	uint64_t least_sum_ns, most_sum_ns; /* by the buckets */
};

static struct latmon_cpu_stats cpus[CPUS];
static struct latmon_row rows[MAX_ROWS];

static void add_bucket(struct totals *totals, uint64_t count, uint64_t low_ns, uint64_t high_ns)
{
	totals->count += count;
	totals->least_sum_ns += count * low_ns;
	totals->most_sum_ns += count * (high_ns - 1);
}

/* Checks that one histogram agrees with itself, and adds it to @all. */
static void merge(struct totals *all, const struct totals *one)
{
	assert_in_range(one->sum_ns, one->least_sum_ns, one->most_sum_ns);
	if (one->count)
		assert_in_range(one->sum_ns, one->max_ns + (one->count - 1) * one->min_ns,
				one->min_ns + (one->count - 1) * one->max_ns);
	else
		assert_int_equal(one->min_ns, LATMON_NEVER);
	all->count += one->count;
	all->sum_ns += one->sum_ns;
	all->min_ns = one->min_ns < all->min_ns ? one->min_ns : all->min_ns;
	all->max_ns = one->max_ns > all->max_ns ? one->max_ns : all->max_ns;
}

static struct totals add_cpus(size_t count, enum latmon_series series)
{
	struct totals all = { .min_ns = LATMON_NEVER };

	for (size_t each = 0; each < count; each++) {
		const struct latmon_hist *hist = &cpus[each].hist[series];
		struct totals one = { 0, hist->sum_ns, hist->min_ns, hist->max_ns, 0, 0 };

		for (unsigned int i = 0; i < LATMON_BUCKETS; i++)
			add_bucket(&one, hist->buckets[i], LATMON_BUCKET_LOW(i),
				   LATMON_BUCKET_LOW(i + 1));
		merge(&all, &one);
	}
	return all;
}

static struct totals add_rows(size_t count, enum latmon_series series)
{
	struct totals all = { .min_ns = LATMON_NEVER };

	for (size_t each = 0; each < count; each++) {
		const struct latmon_row_hist *hist = &rows[each].hist[series];
		struct totals one = { 0, hist->sum_ns, hist->min_ns, hist->max_ns, 0, 0 };

		assert_zero_padded(rows[each].task.comm, LATMON_COMM_LEN);
		for (unsigned int i = 0; i < LATMON_ROW_BUCKETS; i++)
			add_bucket(&one, hist->buckets[i], LATMON_ROW_BUCKET_LOW(i),
				   LATMON_ROW_BUCKET_LOW(i + 1));
		merge(&all, &one);
	}
	return all;
}

static void yield_and_nap(void)
{
	for (int i = 0; i < 10; i++)
		sched_yield();
	usleep(100);
}

/* Every wait makes a record, or a drop, so the rings' own counts are a second witness. */
static void start_under_load(void)
{
	struct latmon_config config = get_config(monitor);

	config.flags = LATMON_CONFIG_ROWS;
	config.threshold_ns[LATMON_KIND_WAKEUP] = 0;
	config.threshold_ns[LATMON_KIND_PREEMPTED] = 0;
	config.threshold_ns[LATMON_KIND_TICK] = 0;
	assert_ok(CALL(monitor, SET_CONFIG, &config));
	for (int i = 0; i < 8; i++)
		spawn(i % 2, yield_and_nap);
	start(monitor);
}

/* Returns how many waits and ticks the latest snapshot has. */
static uint64_t check_interval(void)
{
	const struct latmon_fetch got_cpus = fetch(LATMON_PART_CPUS, 0, cpus, sizeof(cpus));
	const struct latmon_fetch got_rows = fetch(LATMON_PART_ROWS, 0, rows, sizeof(rows));
	uint64_t events = add_cpus(got_cpus.count, LATMON_SERIES_TICK).count;

	assert_int_equal(got_cpus.count, 2);
	assert_int_equal(got_rows.count, got_rows.total);
	for (unsigned int series = 0; series < LATMON_ROW_SERIES; series++) {
		const struct totals by_cpu = add_cpus(got_cpus.count, series);
		const struct totals by_row = add_rows(got_rows.count, series);

		assert_int_equal(by_row.count, by_cpu.count);
		assert_int_equal(by_row.sum_ns, by_cpu.sum_ns);
		assert_int_equal(by_row.min_ns, by_cpu.min_ns);
		assert_int_equal(by_row.max_ns, by_cpu.max_ns);
		events += series == LATMON_SERIES_TIMER_DELAY ? 0 : by_cpu.count;
	}
	assert_int_equal(cpus[0].produced + cpus[1].produced, events);
	return events;
}

TEST(each_wait_is_in_one_interval_in_all_its_figures)
{
	uint64_t events = 0, end_ns = 0;

	start_under_load();
	for (int i = 0; i <= 100; i++) {
		struct latmon_snapshot snapshot;

		if (i == 100)
			stop(monitor);
		snapshot = take_snapshot();
		assert_true(!i || snapshot.start_ns == end_ns);
		assert_in_range(snapshot.end_ns, snapshot.start_ns, now_ns());
		assert_int_equal(snapshot.untracked + snapshot.failed_cpus, 0);
		end_ns = snapshot.end_ns;
		events += check_interval();
	}
	assert_true(events > 100);
	assert_int_equal(events, map_ring(0).header->produced + map_ring(1).header->produced);
	assert_int_equal(take_snapshot().end_ns, end_ns);
	assert_int_equal(check_interval(), 0);
}

static void snapshot_load(void)
{
	start_under_load();
	do {
		usleep(100000);
		take_snapshot();
	} while (check_interval() < 100);
}

TEST(waits_past_the_task_rows_go_to_rows_without_a_key)
{
	const struct latmon_info info = get_info(monitor);
	uint32_t total, keyed = 0;

	snapshot_load();
	total = fetch(LATMON_PART_ROWS, 0, rows, sizeof(rows)).total;
	for (uint32_t i = 0; i < total; i++)
		keyed += !!rows[i].task_key;
	assert_in_range(keyed, 1, info.task_rows);
	assert_int_equal(total > keyed, info.task_rows < 8);
}

static void assert_pages_match_the_whole(enum latmon_part part)
{
	const struct latmon_fetch shape = fetch(part, 0, NULL, 0);
	const size_t size = shape.entry_size;
	static char whole[1 << 20], page[1 << 17];

	assert_int_equal(shape.count, 0);
	assert_int_equal(fetch(part, 0, whole, sizeof(whole)).count, shape.total);
	for (uint32_t i = 0; i < shape.total; i++) {
		page[size] = 0x5a;
		assert_int_equal(fetch(part, i, page, 2 * size - 1).count, 1);
		assert_memory_equal(page, whole + i * size, size);
		assert_int_equal(page[size], 0x5a);
	}
	assert_int_equal(fetch(part, shape.total, page, sizeof(page)).count, 0);
	assert_int_equal(fetch(part, UINT32_MAX, page, sizeof(page)).count, 0);
}

TEST(a_snapshot_stays_as_it_is_and_can_be_fetched_in_pages)
{
	snapshot_load();
	assert_pages_match_the_whole(LATMON_PART_CPUS);
	assert_pages_match_the_whole(LATMON_PART_ROWS);
	assert_pages_match_the_whole(LATMON_PART_UNFINISHED);
}

TEST(unfinished_waits_come_longest_first_whatever_the_thresholds)
{
	uint64_t previous_ns = UINT64_MAX, record[1024];
	const struct latmon_wait *wait = (const void *)record;
	struct latmon_snapshot snapshot;
	struct latmon_fetch shape;

	report_only(LATMON_KIND_TICK, 0, LATMON_MIN_RING_SIZE);
	start(monitor);
	for (int i = 0; i < 6; i++)
		spawn(1, spin);
	do {
		usleep(100000);
		snapshot = take_snapshot();
	} while (snapshot.unfinished < 5);
	assert_int_equal(fetch(LATMON_PART_ROWS, 0, NULL, 0).total, 0);
	shape = fetch(LATMON_PART_UNFINISHED, 0, NULL, 0);
	assert_in_range(shape.total, 4, snapshot.unfinished);
	for (uint32_t i = 0; i < shape.total; i++) {
		assert_true(fetch(LATMON_PART_UNFINISHED, i, record, sizeof(record)).count);
		assert_int_equal(wait->header.type, LATMON_RECORD_WAIT);
		assert_true(wait->flags & LATMON_WAIT_UNFINISHED);
		assert_in_range(wait->wait_ns, 0, previous_ns);
		previous_ns = wait->wait_ns;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(each_wait_is_in_one_interval_in_all_its_figures),
		CASE(waits_past_the_task_rows_go_to_rows_without_a_key),
		CASE(a_snapshot_stays_as_it_is_and_can_be_fetched_in_pages),
		CASE(unfinished_waits_come_longest_first_whatever_the_thresholds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
