// SPDX-License-Identifier: GPL-2.0
/* What the HTML report keeps of a capture that is too large for it. */
#include "base/duration.h"
#include "cases.h"
#include "reports/page/outliers.h"
#include "sample_wait.h"

#define VICTIM	 139 /* these two are those of sample_wait() */
#define HOG	 140
#define DELAY_NS (10 * NS_PER_MS)

static struct capture_info info;
static struct stats stats;
static const struct view_env env = { .info = &info, .names = &sample_names, .stats = &stats };
static struct outliers outliers;
static char comm[LATMON_COMM_LEN] = "sh"; /* of the tasks in add_switch() */

static int start(void **state __maybe_unused)
{
	memset(&outliers, 0, sizeof(outliers));
	outliers_init(&outliers, &env);
	return 0;
}

static int stop(void **state __maybe_unused)
{
	outliers_clear(&outliers);
	return 0;
}

static void add_wait(uint32_t tid, short prio, uint64_t time_ns, uint64_t ns)
{
	struct sample_wait sample = sample_wait();

	sample.wait.task.tid = tid;
	sample.wait.task.prio = prio;
	sample.wait.time_ns = time_ns;
	sample.wait.wait_ns = ns;
	outliers_add(&outliers, &sample.wait.header);
}

static void add_switch(uint32_t cpu, uint64_t time_ns, uint32_t prev, uint32_t next,
		       uint64_t asleep_ns)
{
	struct latmon_switch change = {
		.header = { LATMON_RECORD_SWITCH, sizeof(change), cpu },
		.time_ns = time_ns,
		.off_cpu_ns = asleep_ns,
		.prev = { .tid = prev, .pid = prev },
		.next = { .tid = next, .pid = next },
		.flags = asleep_ns ? LATMON_SWITCH_NEXT_WOKEN : 0,
	};

	memcpy(change.prev.comm, comm, sizeof(comm));
	memcpy(change.next.comm, comm, sizeof(comm));
	outliers_add(&outliers, &change.header);
}

/* Between two tasks that are in no lane, one every microsecond. */
static void add_pingpong(uint32_t cpu, uint64_t from_ns, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		add_switch(cpu, from_ns + i * NS_PER_US, 1 + i % 2, 2 - i % 2, 0);
}

/* How long the longest outlier's timeline shows a task in a state. */
static uint64_t time_in(uint32_t tid, enum thread_state state)
{
	const struct lanes *lanes = &outliers.kept->lanes;
	uint64_t ns = 0;

	for (const struct thread_span *of = lanes->spans; of < lanes->spans + lanes->span_count;
	     of++)
		if (of->thread->holder.task.tid == tid && of->span.state == state)
			ns += of->span.end_ns - of->span.start_ns;
	return ns;
}

TEST(the_longest_of_each_time_and_of_a_real_time_task_outlast_a_storm)
{
	static uint64_t longest_ns[HEAT_COLUMNS], kept_ns[HEAT_COLUMNS];
	const uint64_t count = 50000, column_ns = 256 * NS_PER_MS;
	const struct late_task *real_time = NULL;

	add_wait(VICTIM, 49, 0, NS_PER_MS + 1);
	add_wait(VICTIM, 49, 1, NS_PER_MS);
	/* Each is of a new task, and the early ones are all shorter than the late ones. */
	for (uint64_t i = 0; i < count; i++) {
		const uint64_t time_ns = i * NS_PER_MS,
			       ns = 2 * NS_PER_MS + 1000 * i + random_below(100000);

		add_wait(1000 + i, 120, time_ns, ns);
		longest_ns[time_ns / column_ns] = MAX(longest_ns[time_ns / column_ns], ns);
	}
	outliers_finish(&outliers);
	for (const struct outlier *one = outliers.kept; one < outliers.kept + outliers.count;
	     one++) {
		kept_ns[one->at_ns / column_ns] =
			MAX(kept_ns[one->at_ns / column_ns], one->delay_ns);
		if (one->delay_ns == NS_PER_MS + 1)
			real_time = one->task;
	}
	assert_int_equal(outliers.count, 1000);
	assert_memory_equal(kept_ns, longest_ns, sizeof(kept_ns));
	assert_true(real_time && real_time->counts[LATMON_KIND_WAKEUP] == 2 && !real_time->partial);
	assert_in_range(HASH_COUNT(outliers.tasks), 1000, 10000);
	assert_true(outliers.kept->task->partial);
}

TEST(a_timeline_outlasts_the_history_and_gets_a_sleep_that_ends_long_after_it)
{
	add_switch(0, NS_PER_S - DELAY_NS, 0, HOG, 0);
	add_switch(0, NS_PER_S, HOG, VICTIM, 0);
	add_wait(VICTIM, 49, NS_PER_S, DELAY_NS);
	add_pingpong(1, NS_PER_S, 300000);
	add_switch(0, 2 * NS_PER_S, VICTIM, HOG, NS_PER_S);
	outliers_finish(&outliers);
	assert_int_equal(time_in(0, THREAD_RUNNING), DELAY_NS / 5);
	assert_int_equal(time_in(HOG, THREAD_RUNNING), DELAY_NS);
	assert_int_equal(time_in(HOG, THREAD_ASLEEP), DELAY_NS / 5);
	assert_int_equal(time_in(VICTIM, THREAD_RUNNING), DELAY_NS / 5);
}

TEST(lost_records_leave_a_blank_in_a_timeline)
{
	const struct latmon_lost lost = { { LATMON_RECORD_LOST, sizeof(lost), 0 }, NS_PER_S, 2, 0 };

	add_switch(0, NS_PER_S - DELAY_NS, 0, HOG, 0);
	outliers_add(&outliers, &lost.header);
	add_switch(0, NS_PER_S, HOG, VICTIM, 0);
	add_wait(VICTIM, 49, NS_PER_S, DELAY_NS);
	add_switch(0, NS_PER_S + NS_PER_MS, VICTIM, 0, 0);
	outliers_finish(&outliers);
	assert_int_equal(time_in(HOG, THREAD_RUNNING), 0);
	assert_int_equal(time_in(VICTIM, THREAD_RUNNING), NS_PER_MS);
}

TEST(a_timeline_has_the_name_that_a_task_had_then)
{
	json_t *names = json_object(), *lanes;
	char *text;

	add_switch(0, NS_PER_S - DELAY_NS, 0, HOG, 0);
	add_switch(0, NS_PER_S, HOG, VICTIM, 0);
	add_wait(VICTIM, 49, NS_PER_S, DELAY_NS);
	add_switch(0, NS_PER_S + NS_PER_MS, VICTIM, 0, 0);
	memcpy(comm, "cc1", sizeof("cc1"));
	add_switch(0, 2 * NS_PER_S, 0, HOG, 0);
	outliers_finish(&outliers);
	lanes = json_of_lanes(&outliers.kept->lanes, 0, names);
	text = json_dumps(names, 0);
	assert_non_null(strstr(text, "\"sh "));
	assert_null(strstr(text, "cc1"));
	free(text);
	json_decref(lanes);
	json_decref(names);
}

TEST(a_crowded_timeline_keeps_its_long_spans_and_says_what_it_left_out)
{
	add_switch(0, NS_PER_S - DELAY_NS, 0, HOG, 0);
	add_switch(0, NS_PER_S - DELAY_NS / 2, HOG, 1, 0);
	add_pingpong(0, NS_PER_S - DELAY_NS / 2 + NS_PER_US, 4000);
	add_switch(0, NS_PER_S, 1, VICTIM, 0);
	add_switch(0, NS_PER_S + NS_PER_MS, VICTIM, 0, 0);
	add_wait(VICTIM, 49, NS_PER_S, DELAY_NS);
	outliers_finish(&outliers);
	assert_int_equal(time_in(HOG, THREAD_RUNNING), DELAY_NS / 2);
	assert_int_equal(time_in(VICTIM, THREAD_RUNNING), NS_PER_MS);
	assert_in_range(outliers.kept->lanes.span_count, 1, 200);
	assert_int_equal(outliers.kept->lanes.least_ns, NS_PER_US);
}

#define page_test(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
	const struct CMUnitTest tests[] = {
		page_test(the_longest_of_each_time_and_of_a_real_time_task_outlast_a_storm),
		page_test(a_timeline_outlasts_the_history_and_gets_a_sleep_that_ends_long_after_it),
		page_test(lost_records_leave_a_blank_in_a_timeline),
		page_test(a_timeline_has_the_name_that_a_task_had_then),
		page_test(a_crowded_timeline_keeps_its_long_spans_and_says_what_it_left_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
