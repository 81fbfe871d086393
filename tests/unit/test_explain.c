// SPDX-License-Identifier: GPL-2.0
#include "reports/culprits/culprits.h"
#include "reports/events/explain.h"
#include "cases.h"
#include "reports/json.h"
#include "base/text.h"
#include "sample_wait.h"

static char explanation[4096];

static void keep_line(void *context __maybe_unused, enum line_role role __maybe_unused,
		      const char *text)
{
	text_append(explanation, sizeof(explanation), "%s\n", text);
}

static const char *explain(const struct sample_wait *sample)
{
	assert_true(record_is_valid(&sample->wait.header, sizeof(*sample)));
	explanation[0] = '\0';
	explain_record(&sample->wait.header, &sample_names, keep_line, NULL);
	return explanation;
}

TEST(an_explanation_names_the_victim_and_each_share)
{
	const struct sample_wait sample = sample_wait();

	assert_string_equal(
		explain(&sample),
		"audio-io 139 (FIFO 50) ran 40.10 ms late on CPU 0, woken by mixer 138\n"
		"  30.08 ms  75%  task  backup 140 (FIFO 80, /system.slice/backup.service)\n"
		"  10.02 ms  25%  task  indexer 141 (FIFO 70)\n");
}

TEST(a_quota_gets_its_remedy_and_a_stall_its_stack)
{
	struct sample_wait sample = sample_wait();

	sample.wait.kind = LATMON_KIND_PREEMPTED;
	sample.wait.flags = LATMON_WAIT_UNFINISHED;
	sample.causes[0].type = LATMON_CAUSE_THROTTLED;
	memcpy(sample.causes[0].name, "quota", sizeof("quota"));
	sample.causes[1].type = LATMON_CAUSE_KERNEL;
	sample.causes[1].stack = sample_stack;
	sample.causes[1].cpu = 3;
	assert_string_equal(
		explain(&sample),
		"audio-io 139 (FIFO 50) is still waiting after 40.10 ms on CPU 0, after being preempted\n"
		"  30.08 ms  75%  throttled  CPU quota of /system.slice/backup.service\n"
		"  10.02 ms  25%  kernel     indexer 141 (FIFO 70) on CPU 3\n"
		"                   spin [stall]\n"
		"                   vfs_write\n"
		"  remedy: raise the quota (cpu.max, now 10 ms in every 100 ms); a better nice level will not help\n");
}

/* What a reader gets from the line that was written. */
static json_t *through_json(const struct sample_wait *sample)
{
	char line[8192] = "";
	FILE *out = fmemopen(line, sizeof(line), "w");

	json_write_line(out, json_of_record(&sample->wait.header, &sample_names));
	fclose(out);
	for (const char *c = line; *c && c[1]; c++)
		assert_in_range((unsigned char)*c, ' ', 0x7f);
	return json_loads(line, 0, NULL);
}

TEST(json_has_familiar_priorities_and_null_for_missing_ids)
{
	struct sample_wait sample = sample_wait();
	const char *policy, *cgroup;
	int prio, nice;
	json_t *wait;

	sample.causes[0].task = (struct latmon_task){
		LATMON_NONE, LATMON_NONE, "far", BACKUP_CGROUP, 115, 0, 0, 0
	};
	wait = through_json(&sample);
	assert_int_equal(json_unpack(wait, "{ss si s[{sn sn si ss}]}", "policy", &policy, "prio",
				     &prio, "causes", "tid", "pid", "prio", &nice, "cgroup",
				     &cgroup),
			 0);
	assert_string_equal(policy, "fifo");
	assert_int_equal(prio, 50);
	assert_int_equal(nice, -5);
	assert_string_equal(cgroup, "/system.slice/backup.service");
	json_decref(wait);
}

TEST(hostile_names_add_no_lines_and_break_no_json)
{
	for (int round = 0; round < 1000; round++) {
		struct sample_wait sample = sample_wait();
		unsigned int lines = 0;
		json_t *wait;

		random_name(sample.wait.task.comm, LATMON_COMM_LEN);
		random_name(sample.wait.waker.name, LATMON_NAME_LEN);
		random_name(sample.causes[0].task.comm, LATMON_COMM_LEN);
		random_name(sample.causes[1].name, LATMON_NAME_LEN);
		sample.causes[1].type = LATMON_CAUSE_IRQ;
		for (const char *c = explain(&sample); *c; c++)
			lines += *c < ' ' || *c > '~';
		assert_int_equal(lines, 3);
		wait = through_json(&sample);
		assert_true(json_is_string(json_object_get(wait, "comm")));
		json_decref(wait);
	}
}

static void merge(struct latmon_cause *cause, unsigned int tasks, unsigned int mixed)
{
	cause->tasks = tasks;
	cause->mixed = mixed;
	cause->task.tid = LATMON_NONE;
	if (mixed & LATMON_MIXED_PID)
		cause->task.pid = LATMON_NONE;
	if (mixed & LATMON_MIXED_COMM)
		memset(cause->task.comm, 0, sizeof(cause->task.comm));
	if (mixed & LATMON_MIXED_CGROUP)
		cause->task.cgroup_id = 0;
}

TEST(a_merged_cause_says_only_what_its_tasks_share)
{
	static const struct {
		unsigned int mixed;
		const char *name, *text;
	} cases[] = {
		{ 0, "", "64 threads of backup 140 (FIFO 80, /system.slice/backup.service)\n" },
		{ LATMON_MIXED_COMM | LATMON_MIXED_PRIO, "pool",
		  "64 threads of pool 140 (/system.slice/backup.service)\n" },
		{ LATMON_MIXED_PID, "",
		  "64 tasks named backup in /system.slice/backup.service (FIFO 80)\n" },
		{ LATMON_MIXED_PID | LATMON_MIXED_COMM | LATMON_MIXED_PRIO, "",
		  "64 tasks in /system.slice/backup.service\n" },
		{ LATMON_MIXED_PID | LATMON_MIXED_CGROUP | LATMON_MIXED_CPU, "",
		  "64 tasks named backup (FIFO 80) on several CPUs\n" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct sample_wait sample = sample_wait();

		merge(sample.causes, 64, cases[i].mixed);
		memcpy(sample.causes[0].name, cases[i].name, strlen(cases[i].name));
		assert_mentions(explain(&sample), cases[i].text);
		assert_null(strstr(explanation, "at least"));
		sample.wait.flags = LATMON_WAIT_ESTIMATED;
		assert_mentions(explain(&sample), "  at least 64 t");
	}
}

TEST(json_of_a_merged_cause_has_its_count_and_null_for_what_differs)
{
	struct sample_wait sample = sample_wait();
	int estimated, tasks, cgroup_id;
	json_t *wait;

	sample.wait.flags = LATMON_WAIT_ESTIMATED;
	merge(sample.causes, 37,
	      LATMON_MIXED_PID | LATMON_MIXED_COMM | LATMON_MIXED_PRIO | LATMON_MIXED_CPU);
	wait = through_json(&sample);
	assert_int_equal(json_unpack(wait, "{sb s[{si si snsnsnsnsnsn}]}", "estimated", &estimated,
				     "causes", "tasks", &tasks, "cgroup_id", &cgroup_id, "tid",
				     "pid", "comm", "policy", "prio", "cpu"),
			 0);
	assert_true(estimated && tasks == 37 && cgroup_id == BACKUP_CGROUP);
	json_decref(wait);
}

TEST(latmon_labels_its_own_time)
{
	struct sample_wait sample = sample_wait();
	int first, second;
	json_t *wait;

	memcpy(sample.causes[1].task.comm, "latmon-top", sizeof("latmon-top"));
	assert_mentions(explain(&sample), "latmon-top 141 (FIFO 70, latmon's own)\n");
	wait = through_json(&sample);
	assert_int_equal(
		json_unpack(wait, "{s[{sb} {sb}]}", "causes", "own", &first, "own", &second), 0);
	assert_true(!first && second);
	json_decref(wait);
}

/* The sanitizers check that whatever passes as valid can be read. */
TEST(a_damaged_record_is_refused_or_harmless)
{
	unsigned int refused = 0;

	for (int round = 0; round < 3000; round++) {
		struct sample_wait sample = sample_wait();

		sample.causes[1].stack = sample_stack;
		for (int i = 0; i < 8; i++)
			((uint8_t *)&sample)[random_below(sizeof(sample))] = random_below(256);
		if (!record_is_valid(&sample.wait.header, sizeof(sample))) {
			refused++;
			continue;
		}
		explain(&sample);
		json_decref(through_json(&sample));
	}
	assert_in_range(refused, 100, 2900);
}

TEST(the_worst_culprit_outlasts_a_crowd_and_no_time_is_lost)
{
	const struct culprit *ranking[CULPRITS_MAX];
	const unsigned int waits = 3 * CULPRITS_MAX;
	struct sample_wait sample = sample_wait();
	struct culprits culprits = {};
	uint64_t total = 0;

	sample.causes[1].ns = 1000;
	for (unsigned int i = 0; i < waits; i++) {
		sample.causes[1].task.tid = 1000 + i;
		sample.wait.task.tid = i % 2 ? 139 : 9000 + i;
		culprits_add_record(&culprits, &sample.wait.header);
	}
	assert_int_equal(culprits_rank(&culprits, ranking, CULPRITS_MAX), culprits.count);
	for (size_t i = 0; i < culprits.count; i++)
		total += ranking[i]->cause.ns;
	assert_int_equal(total, waits * (sample.causes[0].ns + 1000));
	assert_int_equal(ranking[0]->cause.type, sample.causes[0].type);
	assert_int_equal(ranking[0]->cause.task.tid, sample.causes[0].task.tid);
	assert_string_equal(ranking[0]->cause.task.comm, sample.causes[0].task.comm);
	assert_int_equal(ranking[0]->count, waits);
	assert_int_equal(ranking[0]->victims[0].task.tid, 139);
	assert_int_equal(ranking[0]->victims[0].ns, waits / 2 * sample.causes[0].ns);
	culprits_clear(&culprits);
}

TEST(small_samples_join_their_merged_process_and_a_large_one_stays_apart)
{
	struct latmon_wait_sample share = { .header = { LATMON_RECORD_WAIT_SAMPLE, sizeof(share),
							0 } };
	const struct culprit *ranking[CULPRITS_MAX];
	struct sample_wait sample = sample_wait();
	struct culprits culprits = {};

	share.cause = sample.causes[0];
	merge(sample.causes, 64, 0);
	culprits_add_record(&culprits, &sample.wait.header);
	/* Thread 1000 has 50 ms in many samples, and the last has as much by the chance of one. */
	for (unsigned int i = 0; i <= 2500; i++) {
		share.cause.task.tid = 1000 + (i < 500 ? 0 : i);
		share.cause.ns = i < 2500 ? 100000 : 50000000;
		culprits_add_record(&culprits, &share.header);
	}
	assert_int_equal(culprits_rank(&culprits, ranking, CULPRITS_MAX), 3);
	assert_int_equal(ranking[0]->cause.ns, sample.causes[0].ns + 250000000);
	assert_int_equal(ranking[0]->sampled_ns, 250000000);
	assert_int_equal(ranking[0]->count, 1);
	assert_int_equal(ranking[1]->cause.task.tid, 1000);
	assert_false(ranking[2]->estimated);
	culprits_clear(&culprits);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_explanation_names_the_victim_and_each_share),
		cmocka_unit_test(a_quota_gets_its_remedy_and_a_stall_its_stack),
		cmocka_unit_test(json_has_familiar_priorities_and_null_for_missing_ids),
		cmocka_unit_test(hostile_names_add_no_lines_and_break_no_json),
		cmocka_unit_test(a_merged_cause_says_only_what_its_tasks_share),
		cmocka_unit_test(json_of_a_merged_cause_has_its_count_and_null_for_what_differs),
		cmocka_unit_test(latmon_labels_its_own_time),
		cmocka_unit_test(
			small_samples_join_their_merged_process_and_a_large_one_stays_apart),
		cmocka_unit_test(a_damaged_record_is_refused_or_harmless),
		cmocka_unit_test(the_worst_culprit_outlasts_a_crowd_and_no_time_is_lost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
