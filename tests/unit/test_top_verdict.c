// SPDX-License-Identifier: GPL-2.0
#include "top_rig.h"

static struct made_wait preempted(const char *comm, unsigned int tid, uint64_t ms)
{
	struct made_wait made = top_make_wait(comm, tid, 0, ms * NS_PER_MS);

	made.wait.kind = LATMON_KIND_PREEMPTED;
	return made;
}

static struct made_wait at_nice_19(struct made_wait made)
{
	made.wait.task.prio = 139;
	return made;
}

static struct made_wait kernel_thread(uint64_t ms)
{
	return top_with_fifo(top_make_wait("irq/9", RIG_KERNEL_THREAD, 0, ms * NS_PER_MS), 50);
}

static void play_audio(struct top_rig *rig)
{
	top_count(rig, top_with_fifo(top_make_wait("client", 131, 0, 45 * NS_PER_US), 65));
	top_count(rig, top_with_fifo(top_make_wait("jackd", 130, 0, 30 * NS_PER_US), 70));
}

static void tasks_rank_by_class_and_then_by_how_far_past_their_threshold(void **state)
{
	struct top_rig *rig = *state;

	top_count(rig, at_nice_19(preempted("updatedb", 300, 900)));
	top_count(rig, kernel_thread(40));
	top_count(rig, preempted("cc1", 301, 22));
	top_wait(rig, "web", 200, 0, 9 * NS_PER_MS);
	top_wait(rig, "cron", 201, 0, 2 * NS_PER_MS);
	top_count(rig, top_with_fifo(top_make_wait("control", 412, 0, 2 * NS_PER_MS), 80));
	top_publish(rig);
	assert_shown(rig, "LATE +control 412");
	assert_shown(
		rig,
		"^control 412 +FIFO 80 .*\nweb .*\ncc1 .*\ncron .*\nirq/9 .*\nupdatedb .*nice 19 ");
	top_press(rig, "R");
	assert_shown(rig, "^updatedb .*\nirq/9 ");
	top_press(rig, "><");
	assert_shown(rig, "^control .*\nweb ");
}

static void a_real_time_outlier_outlives_a_flood_of_longer_ones(void **state)
{
	struct top_rig *rig = *state;

	top_count(rig, top_with_fifo(top_make_wait("control", 412, 0, 2 * NS_PER_MS), 80));
	for (unsigned int tid = 1000; tid < 1000 + 2 * SUBJECTS_KEPT; tid++) {
		const struct made_wait made = top_make_wait("short", tid, 0, NS_PER_S);

		model_add_record(rig->model, &made.wait.header);
	}
	top_publish(rig);
	assert_shown(rig, "LATE +control 412");
	assert_shown(rig, "MAIN CAUSE\ncontrol 412");
}

static void background_tasks_are_late_only_for_whoever_chose_them(void **state)
{
	struct top_rig *rig = *state;

	top_count(rig, at_nice_19(preempted("updatedb", 300, 900)));
	top_starve(rig, "indexer", NS_PER_S);
	rig->unfinished = at_nice_19(rig->unfinished);
	top_publish(rig);
	assert_shown(rig, "ON TIME .*\nOthers +indexer 500");
	assert_false(top_shows(rig, "STARVED"));
	rig->model->setup.filtered = true;
	assert_shown(rig, "STARVED +indexer 500");
}

static void a_kernel_thread_is_late_once_it_has_starved(void **state)
{
	struct top_rig *rig = *state;

	top_count(rig, kernel_thread(40));
	top_publish(rig);
	assert_shown(rig, "ON TIME +Only kernel threads.*\nOthers +irq/9 19");
	top_count(rig, kernel_thread(60));
	top_publish(rig);
	assert_shown(rig, "LATE +irq/9 19");
}

static void real_time_tasks_are_on_time_while_others_take_turns(void **state)
{
	struct top_rig *rig = *state;

	play_audio(rig);
	top_count(rig, preempted("cc1", 301, 45));
	top_publish(rig);
	assert_shown(rig,
		     "ON TIME +jackd 130 \\(FIFO 70\\) and 1 more .* 45.00 us\nOthers +cc1 301");
	assert_false(top_shows(rig, "^ +LATE"));
}

static void a_quota_or_a_real_time_hog_leads_beside_healthy_real_time_tasks(void **state)
{
	struct top_rig *rig = *state;
	struct made_wait made = preempted("web", 200, 30);

	play_audio(rig);
	made.causes[0].task.prio = 9;
	top_count(rig, made);
	top_publish(rig);
	assert_shown(rig, "LATE +web 200.*\nWhy .*hog.*\nHint (.|\n)* ON TIME +jackd");
	model_reset(rig->model);
	play_audio(rig);
	made = top_make_wait("web", 200, 0, 8 * NS_PER_MS);
	made.causes[0] = (struct latmon_cause){ made.causes[0].ns, made.wait.task, "quota",
						.type = LATMON_CAUSE_THROTTLED };
	top_count(rig, made);
	top_publish(rig);
	assert_shown(rig, "LATE +web 200.*\nWhy .*quota.*\nRemedy +raise(.|\n)* ON TIME +jackd");
}

static void a_real_time_task_whose_outlier_was_lost_is_not_on_time(void **state)
{
	struct top_rig *rig = *state;
	struct latmon_config *config = &rig->model->setup.config;

	config->threshold_ns[LATMON_KIND_WAKEUP] = NS_PER_S;
	top_count(rig, top_with_fifo(top_make_wait("jackd", 130, 0, 5 * NS_PER_MS), 70));
	config->threshold_ns[LATMON_KIND_WAKEUP] = NS_PER_MS;
	rig->cpus[0].lost = 1;
	top_count(rig, at_nice_19(preempted("updatedb", 300, 900)));
	top_publish(rig);
	assert_false(top_shows(rig, "ON TIME"));
}

static void culprits_of_one_name_in_one_cgroup_are_one(void **state)
{
	struct top_rig *rig = *state;

	for (unsigned int i = 0; i < 3; i++) {
		struct made_wait made = top_make_wait("web", 200, 0, (8 - i) * NS_PER_MS);

		made.causes[1].type = LATMON_CAUSE_TASK;
		made.causes[1].task = made.causes[0].task;
		made.causes[1].task.tid = made.causes[1].task.pid = 901 + i;
		made.causes[1].task.cgroup_id = i == 2 ? made.wait.task.cgroup_id : 0;
		top_count(rig, made);
	}
	top_publish(rig);
	assert_shown(rig, "^Why +100% 2 tasks named hog");
	top_press(rig, "6");
	assert_shown(rig,
		     " 19.50 ms +at least 3 tasks named hog.*\n.* 1.50 ms +task hog 903.*\n\n");
	top_press(rig, "\n");
	assert_shown(rig, "caused by at least 3 tasks.*\n.*\n(.* web 200 .*\n){3}");
}

static void namesakes_that_lead_do_not_get_the_stack_of_another_cause(void **state)
{
	const struct made_wait made = top_make_wait("web", 200, 0, 10 * NS_PER_MS);
	struct three_causes {
		struct latmon_wait wait;
		struct latmon_cause causes[3];
		__u64 frames[2];
	} three = { made.wait, { made.causes[1], made.causes[0], made.causes[0] }, { 0, 1 } };
	struct top_rig *rig = *state;

	three.wait.header.size = sizeof(three);
	three.wait.cause_count = 3;
	three.causes[0].stack.offset = offsetof(struct three_causes, frames);
	three.causes[0].ns = 4 * NS_PER_MS;
	three.causes[1].ns = three.causes[2].ns = 3 * NS_PER_MS;
	three.causes[2].task.tid++;
	model_add_record(rig->model, &three.wait.header);
	top_publish(rig);
	assert_shown(rig, "^Why +60% 2 threads of hog");
	assert_false(top_shows(rig, "flush_all|^Hint"));
}

static void merging_counts_no_task_twice(void **state)
{
	struct top_rig *rig = *state;
	struct made_wait made = top_make_wait("web", 200, 0, 8 * NS_PER_MS);

	made.causes[1].type = LATMON_CAUSE_TASK;
	made.causes[1].task = made.causes[0].task;
	top_count(rig, made);
	top_publish(rig);
	assert_shown(rig, "^Why +100% task hog 900");
	made.causes[0].task.tid = made.causes[1].task.tid = LATMON_NONE;
	made.causes[0].tasks = made.causes[1].tasks = 64;
	top_count(rig, made);
	top_publish(rig);
	assert_shown(rig, " 16.00 ms +at least 64 threads of hog 900");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		top_test(tasks_rank_by_class_and_then_by_how_far_past_their_threshold),
		top_test(a_real_time_outlier_outlives_a_flood_of_longer_ones),
		top_test(background_tasks_are_late_only_for_whoever_chose_them),
		top_test(a_kernel_thread_is_late_once_it_has_starved),
		top_test(real_time_tasks_are_on_time_while_others_take_turns),
		top_test(a_quota_or_a_real_time_hog_leads_beside_healthy_real_time_tasks),
		top_test(a_real_time_task_whose_outlier_was_lost_is_not_on_time),
		top_test(culprits_of_one_name_in_one_cgroup_are_one),
		top_test(namesakes_that_lead_do_not_get_the_stack_of_another_cause),
		top_test(merging_counts_no_task_twice),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
