// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/duration.h"
#include "cases.h"
#include "record/hist.h"
#include "serve/metrics.h"
#include "sample_wait.h"

#define MINUTE (60 * NS_PER_S)

static struct metrics metrics;
static struct latmon_config config;
static struct latmon_cpu_stats cpu;

static void restart(uint64_t cgroup_limit)
{
	metrics_clear(&metrics);
	memset(&metrics, 0, sizeof(metrics));
	memset(&cpu, 0, sizeof(cpu));
	metrics.cgroups.limit = cgroup_limit;
	config.flags = 0;
}

static void end_interval(uint64_t now)
{
	const struct interval interval = { .snapshot.end_ns = now, .cpus = &cpu, .cpu_count = 1 };

	metrics_add_interval(&metrics, &interval, &sample_names);
	memset(&cpu, 0, sizeof(cpu));
}

/* Lasts until the next call. */
static const char *page(void)
{
	static char text[1 << 19];
	FILE *out = fmemopen(text, sizeof(text), "w");

	prometheus_write(out, &metrics, &config, NULL);
	assert_int_equal(fclose(out), 0);
	return text;
}

static struct cgroup_counters *row(const char *path, uint64_t now)
{
	return cgroup_metrics_row(&metrics.cgroups, path, false, now);
}

static unsigned int count_of(const char *text, const char *part)
{
	unsigned int count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

/* Returns how many buckets of @series it checked against @waits. */
static unsigned int check_buckets(const char *text, const char *series, const uint64_t *waits,
				  size_t wait_count)
{
	unsigned int checked = 0;
	uint64_t seconds, ns, count;

	for (; (text = strstr(text, series)); text++) {
		if (sscanf(text + strlen(series), "%" SCNu64 ".%" SCNu64 "\"} %" SCNu64, &seconds,
			   &ns, &count) != 3)
			continue;
		for (size_t i = 0; i < wait_count; i++)
			count -= waits[i] <= seconds * NS_PER_S + ns;
		assert_int_equal(count, 0);
		checked++;
	}
	return checked;
}

TEST(each_bucket_counts_exactly_the_waits_up_to_its_bound)
{
	static uint64_t waits[3 * LATMON_BUCKETS];
	struct latmon_row task = {};
	const struct interval rows = { .rows = &task, .row_count = 1 };

	restart(1);
	for (size_t i = 0; i < ARRAY_SIZE(waits); i++) {
		/* At each of the module's edges, just under it, and somewhere past it. */
		uint64_t edge = LATMON_BUCKET_LOW(i / 3);

		waits[i] = i % 3 == 2 ? edge + random_below(edge + 1) : edge - (edge && i % 3);
		count_in(&cpu.hist[LATMON_SERIES_WAKEUP], bucket_of(waits[i]), waits[i]);
		count_in(&task.hist[LATMON_SERIES_WAKEUP], row_bucket_of(waits[i]), waits[i]);
	}
	end_interval(1);
	metrics_add_interval(&metrics, &rows, &sample_names);
	assert_int_equal(check_buckets(page(), "latmon_wait_seconds_bucket{kind=\"wakeup\",le=\"",
				       waits, ARRAY_SIZE(waits)),
			 67);
	assert_int_equal(
		check_buckets(page(), "\"other\",kind=\"wakeup\",le=\"", waits, ARRAY_SIZE(waits)),
		9);
	assert_int_equal(count_of(page(), "kind=\"wakeup\",le=\"+Inf\"} 3072\n"), 2);
}

TEST(a_maximum_stays_for_a_scrape_interval_and_then_goes)
{
	restart(0);
	cpu.hist[LATMON_SERIES_TICK].max_ns = 7;
	for (uint64_t second = 1000; second < 1200; second += 1 + random_below(3)) {
		end_interval(second * NS_PER_S);
		assert_int_equal(metrics_recent_max(&metrics, LATMON_SERIES_TICK),
				 second < 1070 ? 7 : 0);
	}
}

TEST(a_wait_adds_no_throttled_time_and_a_task_is_its_own_cgroups)
{
	struct sample_wait sample = sample_wait();

	restart(10);
	sample.wait.task.cgroup_id = ROOT_CGROUP;
	sample.causes[0].task.cgroup_id = sample.causes[1].task.cgroup_id = BACKUP_CGROUP;
	sample.causes[1].type = LATMON_CAUSE_THROTTLED;
	metrics_add_record(&metrics, &sample.wait.header, &sample_names);
	assert_int_equal(row("/system.slice/backup.service", 0)->caused_ns, sample.causes[0].ns);
	assert_int_equal(row("/", 0)->throttled_ns, 0);
	sample.causes[0].type = 999;
	metrics_add_record(&metrics, &sample.wait.header, &sample_names);
	assert_int_equal(metrics.cause_ns[LATMON_CAUSE_UNKNOWN], sample.causes[0].ns);
}

TEST(stolen_time_has_its_own_total_and_is_billed_to_no_cgroup)
{
	struct sample_wait sample = sample_wait();

	restart(10);
	sample.causes[0].type = LATMON_CAUSE_STOLEN;
	sample.causes[0].ns = NS_PER_S;
	sample.causes[0].task.cgroup_id = BACKUP_CGROUP;
	sample.causes[1].task.cgroup_id = ROOT_CGROUP;
	metrics_add_record(&metrics, &sample.wait.header, &sample_names);
	assert_int_equal(row("/system.slice/backup.service", 0)->caused_ns, 0);
	assert_mentions(page(), "outlier_delay_seconds_total{cause=\"stolen\"} 1.0");
}

TEST(samples_add_to_the_caused_delay_and_a_throttling_counts_once)
{
	const struct latmon_throttle throttle = {
		{ LATMON_RECORD_THROTTLE, sizeof(throttle), 0 }, 0, 15, BACKUP_CGROUP
	};
	const struct latmon_lost lost = { { LATMON_RECORD_LOST, sizeof(lost), 0 }, 0, 9, 7 };
	struct latmon_wait_sample share = { .header = { LATMON_RECORD_WAIT_SAMPLE, sizeof(share),
							0 } };
	struct sample_wait sample = sample_wait();

	restart(10);
	share.cause = sample.causes[0];
	sample.wait.task.cgroup_id = BACKUP_CGROUP;
	sample.causes[1].type = LATMON_CAUSE_THROTTLED;
	metrics_add_record(&metrics, &sample.wait.header, &sample_names);
	metrics_add_record(&metrics, &share.header, &sample_names);
	metrics_add_record(&metrics, &throttle.header, &sample_names);
	metrics_add_record(&metrics, &lost.header, &sample_names);
	assert_int_equal(row("/system.slice/backup.service", 0)->caused_ns, 2 * share.cause.ns);
	assert_int_equal(row("/system.slice/backup.service", 0)->throttled_ns, 15);
	assert_int_equal(metrics.cause_ns[LATMON_CAUSE_TASK], sample.causes[0].ns);
	assert_mentions(page(), "outliers_total{kind=\"wakeup\"} 1\n");
	assert_mentions(page(), "\nlatmon_lost_records_total 9\n");
	assert_mentions(page(), "\nlatmon_thinned_records_total 7\n");
}

TEST(labels_stay_text_and_never_repeat)
{
	char endless[5000] = "/";

	restart(10);
	row("/a\"\\\n\xff\xc3\xa9", 0)->caused_ns = 1;
	row("/a\"\\\n\\xff\xc3\xa9", 0)->caused_ns++;
	assert_int_equal(count_of(page(), "caused_delay_seconds_total{cgroup=\"/a"), 1);
	assert_non_null(strstr(page(), "{cgroup=\"/a\\\"\\\\\\n\\\\xff\xc3\xa9\",name="));
	assert_non_null(strstr(page(), "name=\"/a\\\"\\\\\\n\\\\xff\xc3\xa9\"} 0.000000002\n"));
	memset(endless + 1, '"', sizeof(endless) - 2);
	row(endless, 0);
	assert_int_equal(count_of(page(), "\\\"\",kind=\"preempted\",le=\"+Inf\"}"), 1);
}

/* An interval in which a thread of that name has one cycle of 7 ms, which is a miss. */
static void miss(const char *comm)
{
	struct latmon_loop loop = { .missed = 1, .hist = { 7000000, 7000000, 7000000, {} } };
	const struct interval interval = { .snapshot = { .overdue = 2, .unfollowed = 3 },
					   .loops = &loop,
					   .loop_count = 1 };

	snprintf(loop.task.comm, sizeof(loop.task.comm), "%s", comm);
	loop.hist.buckets[bucket_of(7000000) / 4] = 1;
	metrics_add_interval(&metrics, &interval, &sample_names);
}

TEST(cycles_and_interruptions_have_metrics_only_if_measured)
{
	restart(0);
	miss("loop");
	miss("loop");
	count_in(LATMON_HIST(&cpu, LATMON_SERIES_INTERRUPTION), bucket_of(3000), 3000);
	assert_int_equal(count_of(page(), "cycle") + count_of(page(), "interruption"), 0);
	config.flags = LATMON_CONFIG_CYCLES | LATMON_CONFIG_INTERRUPTIONS;
	assert_mentions(page(), "\nlatmon_missed_cycles_total{comm=\"loop\"} 2\n");
	assert_mentions(page(), "\nlatmon_cycle_seconds_sum{comm=\"loop\"} 0.014000000\n");
	assert_int_equal(check_buckets(page(), "latmon_cycle_seconds_bucket{comm=\"loop\",le=\"",
				       (uint64_t[]){ 7000000, 7000000 }, 2),
			 67);
	assert_mentions(page(), "\nlatmon_overdue_cycles 2\n");
	assert_mentions(page(), "\nlatmon_unfollowed_total 6\n");
	end_interval(1);
	assert_mentions(page(), "\nlatmon_overdue_cycles 0\n");
	assert_mentions(page(), "\nlatmon_interruption_seconds_sum 0.000003000\n");
}

TEST(the_names_of_loops_stay_text_and_bounded_and_never_repeat)
{
	char comm[LATMON_COMM_LEN];

	restart(0);
	config.flags = LATMON_CONFIG_CYCLES;
	miss("a\"\\\n\xff}");
	miss("a\"\\\n\\xff}");
	for (int i = 0; i < 100; i++) {
		random_name(comm, sizeof(comm));
		miss(comm);
	}
	miss("other");
	assert_mentions(page(), "cycles_total{comm=\"a\\\"\\\\\\n\\\\xff}\"} 2\n");
	assert_mentions(page(), "cycles_total{comm=\"other\"} 70\n");
	assert_int_equal(count_of(page(), "\nlatmon_missed_cycles_total{"), METRICS_MAX_LOOPS + 1);
}

TEST(a_depth_counts_cgroups_as_their_ancestor)
{
	restart(10);
	metrics.cgroups.depth = 2;
	assert_string_equal(row("/a/b/c/d", 0)->path, "/a/b");
	assert_string_equal(row("/a", 0)->path, "/a");
	assert_string_equal(row("/", 0)->path, "/");
}

TEST(the_last_rows_are_kept_for_outliers)
{
	static const char *const paths[] = { "/a", "/b", "/c" };

	restart(4);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		assert_string_equal(row(paths[i], 0)->path, paths[i]);
	assert_ptr_equal(row("/d", 0), &metrics.cgroups.other);
	assert_string_equal(cgroup_metrics_row(&metrics.cgroups, "/d", true, 0)->path, "/d");
	assert_ptr_equal(cgroup_metrics_row(&metrics.cgroups, "/e", true, 0),
			 &metrics.cgroups.other);
}

#define NAMES 200
#define LIMIT 16

/* What a reader that scrapes every minute remembers of a series. */
struct series {
	uint64_t value, seen_ns;
};

static void scrape_rows(struct series *known, uint64_t now)
{
	const struct cgroup_counters *shown = NULL;
	unsigned int count = 0;

	while ((shown = cgroup_metrics_next(&metrics.cgroups, shown, now))) {
		struct series *series =
			&known[*shown->path ? strtoul(shown->path + 1, NULL, 10) : NAMES];

		if (now - series->seen_ns <= 5 * MINUTE)
			assert_true(shown->caused_ns >= series->value);
		*series = (struct series){ shown->caused_ns, now };
		count++;
	}
	assert_in_range(count, 1, LIMIT + 1);
}

TEST(three_months_of_churn_stay_bounded_and_no_counter_falls)
{
	const uint64_t minutes = 90ULL * 24 * 60;
	struct series known[NAMES + 1] = {};
	char path[16];

	restart(LIMIT);
	for (uint64_t now = MINUTE; now <= minutes * MINUTE; now += MINUTE) {
		row("/0", now)->caused_ns++;
		for (int i = 0; i < 2; i++) {
			snprintf(path, sizeof(path), "/%u",
				 (unsigned int)(1 + random_below(NAMES - 1)));
			cgroup_metrics_row(&metrics.cgroups, path, i, now)->caused_ns++;
		}
		scrape_rows(known, now);
	}
	assert_int_equal(known[0].value, minutes);
	for (size_t i = 0; i <= NAMES; i++)
		assert_true(known[i].seen_ns > minutes / 2 * MINUTE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_bucket_counts_exactly_the_waits_up_to_its_bound),
		cmocka_unit_test(a_maximum_stays_for_a_scrape_interval_and_then_goes),
		cmocka_unit_test(a_wait_adds_no_throttled_time_and_a_task_is_its_own_cgroups),
		cmocka_unit_test(stolen_time_has_its_own_total_and_is_billed_to_no_cgroup),
		cmocka_unit_test(samples_add_to_the_caused_delay_and_a_throttling_counts_once),
		cmocka_unit_test(labels_stay_text_and_never_repeat),
		cmocka_unit_test(cycles_and_interruptions_have_metrics_only_if_measured),
		cmocka_unit_test(the_names_of_loops_stay_text_and_bounded_and_never_repeat),
		cmocka_unit_test(a_depth_counts_cgroups_as_their_ancestor),
		cmocka_unit_test(the_last_rows_are_kept_for_outliers),
		cmocka_unit_test(three_months_of_churn_stay_bounded_and_no_counter_falls),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
