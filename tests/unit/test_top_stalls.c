// SPDX-License-Identifier: GPL-2.0
#include "top_rig.h"

#define STALL_NS (8 * NS_PER_MS)

static struct top_rig *inverted(void **state)
{
	struct top_rig *rig = *state;

	rig->width = 80;
	rig->height = 24;
	top_wait(rig, "web", 200, 0, 20 * NS_PER_US);
	top_stall(rig, STALL_NS);
	top_publish(rig);
	return rig;
}

static void the_first_screen_names_the_holder_and_the_hog(void **state)
{
	struct top_rig *rig = inverted(state);

	assert_shown(rig, "LATE +control 412 .* 8.00 ms .*logger 415\n +\\(FIFO 10\\), ");
	assert_shown(rig, "^Why +75% task hog 900 .*kept logger off its CPU");
	assert_shown(rig, "^Remedy +priority inversion");
	assert_shown(rig, "^control 412 +FIFO 80 +1 +8.00 ms ");
	top_press(rig, "\n");
	assert_shown(rig, "^control 412 .*\n└─ +8.00 ms 100%  lock held by logger 415 .*\n"
			  "   ├─ +6.00 ms  75%  task +hog 900 ");
	assert_shown(rig, "^   └─ +2.00 ms  25%  lock +logger 415 ran");
	top_press(rig, "2");
	assert_shown(rig, "Stalled time ─+ 8.00 ms\n.* lock +8.00 ms +■+$");
}

static void stalls_have_culprits_of_their_own(void **state)
{
	struct top_rig *rig = inverted(state);

	top_press(rig, "6");
	assert_shown(rig, "No culprit");
	top_press(rig, "s");
	assert_shown(rig, "100% +8.00 ms +lock held by logger 415");
	top_press(rig, "\n");
	assert_shown(rig, "caused by lock held by logger 415.*\n.*\n.* stall +control 412");
}

static void each_kind_of_row_has_its_stalls_and_leads_to_them(void **state)
{
	static const char *const lists[][2] = {
		{ "3j", "^ +1 .* 8.00 ms +lock$" },
		{ "4", "^control 412 +8.00 ms .* 8.00 ms +lock$" },
		{ "5", "^audio.service +8.00 ms .* 8.00 ms +lock$" },
	};
	struct top_rig *rig = inverted(state);

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		top_press(rig, lists[i][0]);
		assert_shown(rig, lists[i][1]);
		top_press(rig, "\n\n");
		assert_shown(rig, "6.00 ms +75% +task +hog 900");
		assert_shown(rig, "2.00 ms +25% +lock +logger 415");
		assert_shown(rig, "vfs_fsync");
		assert_shown(rig, "remedy: .*inversion");
	}
}

static void the_series_follow_the_view_and_what_is_measured(void **state)
{
	struct top_rig *rig = inverted(state);

	rig->width = 100;
	top_press(rig, "4sss");
	assert_shown(rig, "^Stall by task.*\n.*\ncontrol 412 +8.00 ms +1 ");
	top_press(rig, "8ssss");
	assert_shown(rig, "^Stall by time(.|\n)*░$");
	rig->model->setup.config.flags = 0;
	top_press(rig, "3ssss");
	assert_shown(rig, "^Wakeup wait by CPU");
	top_press(rig, "2");
	assert_false(top_shows(rig, "Stall"));
}

static void an_open_stall_is_late_from_its_threshold_on(void **state)
{
	struct top_rig *rig = *state;

	top_stall_on(rig, NS_PER_MS / 2);
	top_publish(rig);
	assert_shown(rig, "ON TIME");
	top_stall_on(rig, 2 * NS_PER_MS);
	top_publish(rig);
	assert_shown(rig, "LATE +control 412 .* 2.00 ms");
}

static void a_hang_outranks_past_outliers_but_not_a_starved_task(void **state)
{
	struct top_rig *rig = *state;

	top_count(rig, top_with_fifo(top_make_wait("web", 200, 0, 9 * NS_PER_S), 50));
	top_stall_on(rig, NS_PER_S);
	top_publish(rig);
	assert_shown(rig, "LATE +control 412");
	top_press(rig, "7");
	assert_shown(rig, "STALLED");
	top_stall_on(rig, 2 * NS_PER_S);
	top_starve(rig, "victim", 500 * NS_PER_MS);
	rig->unfinished = top_with_fifo(rig->unfinished, 50);
	top_snapshot(rig);
	assert_shown(rig, " stall +control 412.*\n.* wakeup +victim 500");
	top_press(rig, "1");
	assert_shown(rig, "STARVED +victim 500");
}

static void a_stall_comes_before_the_longer_wait_of_its_holder(void **state)
{
	struct top_rig *rig = *state;

	top_count(rig, top_with_fifo(top_make_wait("logger", 415, 1, 3 * STALL_NS), 10));
	top_stall(rig, STALL_NS);
	top_publish(rig);
	assert_shown(rig, "LATE +control 412");
	top_stall_on(rig, NS_PER_S);
	top_starve(rig, "logger", 2 * NS_PER_S);
	rig->unfinished = top_with_fifo(rig->unfinished, 10);
	rig->unfinished.wait.task.tid = 415;
	top_snapshot(rig);
	assert_shown(rig, "LATE +control 412 .* still stalled");
}

static void an_earlier_wait_of_the_holder_keeps_its_rank(void **state)
{
	struct top_rig *rig = *state;

	top_count(rig, top_with_fifo(top_make_wait("logger", 415, 1, 3 * STALL_NS), 10));
	top_publish(rig);
	top_stall(rig, STALL_NS);
	top_publish(rig);
	assert_shown(rig, "LATE +logger 415");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		top_test(the_first_screen_names_the_holder_and_the_hog),
		top_test(stalls_have_culprits_of_their_own),
		top_test(each_kind_of_row_has_its_stalls_and_leads_to_them),
		top_test(the_series_follow_the_view_and_what_is_measured),
		top_test(an_open_stall_is_late_from_its_threshold_on),
		top_test(a_hang_outranks_past_outliers_but_not_a_starved_task),
		top_test(a_stall_comes_before_the_longer_wait_of_its_holder),
		top_test(an_earlier_wait_of_the_holder_keeps_its_rank),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
