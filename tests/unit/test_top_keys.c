// SPDX-License-Identifier: GPL-2.0
#include "top_rig.h"

#include <stdlib.h>
#include <string.h>

#include "top/terminal.h"

static struct top_rig *filled(void **state)
{
	struct top_rig *rig = *state;

	top_wait(rig, "audio-io", 139, 0, 40 * NS_PER_MS);
	top_wait(rig, "web", 200, 1, 8 * NS_PER_MS);
	top_wait(rig, "cron", 300, 1, 20 * NS_PER_US);
	top_publish(rig);
	return rig;
}

static void enter_leads_from_each_kind_of_row_to_an_explanation(void **state)
{
	static const char *const lists[][2] = {
		{ "3\n", "of CPU 0" },
		{ "4\n", "of audio-io 139" },
		{ "5\n", "of audio.service" },
		{ "6\n", "caused by task hog 900" },
	};
	struct top_rig *rig = filled(state);

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		top_press(rig, lists[i][0]);
		assert_shown(rig, lists[i][1]);
		top_press(rig, "\n");
		assert_shown(rig, "audio-io 139 .* 40.00 ms late on CPU 0, woken by mixer 138");
		assert_shown(rig, "^■{9}·{3} +30.00 ms +75% +task +hog 900");
		assert_shown(rig, "25% +irqs_off +flusher 901.*\n +flush_all \\[slowdisk\\]");
		top_press(rig, "\033");
		assert_shown(rig, lists[i][1]);
	}
}

static void an_explanation_has_the_remedy_and_outlives_a_reset(void **state)
{
	struct top_rig *rig = *state;
	struct made_wait made = top_make_wait("web", 200, 0, 90 * NS_PER_MS);

	made.causes[0] = (struct latmon_cause){ made.causes[0].ns, made.wait.task, "quota",
						.type = LATMON_CAUSE_THROTTLED };
	model_add_record(rig->model, &made.wait.header);
	top_publish(rig);
	top_press(rig, "w");
	model_reset(rig->model);
	assert_shown(rig, "remedy: .*10 ms in every 100 ms");
}

static void rows_sort_reverse_and_filter(void **state)
{
	struct top_rig *rig = filled(state);

	top_press(rig, "4");
	assert_shown(rig, "^audio-io.*\nweb.*\ncron");
	top_press(rig, "R");
	assert_shown(rig, "^cron.*\nweb.*\naudio-io");
	top_press(rig, "<");
	assert_shown(rig, "^audio-io.*\ncron.*\nweb");
	top_press(rig, "/WEq\177\n");
	assert_false(rig->ui.quit);
	assert_shown(rig, "filter: WE\n.*\nweb");
	assert_false(top_shows(rig, "cron"));
	top_press(rig, "\033");
	assert_shown(rig, "cron");
}

static void one_key_groups_by_thread_process_and_cgroup(void **state)
{
	struct top_rig *rig = *state;
	struct made_wait thread = top_make_wait("worker", 201, 0, 9 * NS_PER_MS);

	thread.wait.task.pid = 200;
	top_count(rig, thread);
	top_wait(rig, "web", 200, 1, 8 * NS_PER_MS);
	top_wait(rig, "cron", 300, 1, 2 * NS_PER_MS);
	top_publish(rig);
	assert_shown(rig, "^worker 201 +nice 0 +1 .*\nweb 200 .*\ncron 300 ");
	top_press(rig, "b");
	assert_shown(rig, "by process.*\n.*\nweb 200 +nice 0 +2 +9.00 ms .*\ncron 300 ");
	top_press(rig, "4");
	assert_shown(rig, "by process.*\n.*\nweb 200 +9.00 ms +2 .*\ncron 300 ");
	top_press(rig, "\n");
	assert_shown(rig, "worker 201.*\n.* web 200");
	top_press(rig, "1b");
	assert_shown(rig, "by cgroup.*\n.*\naudio.service +nice 0 +3 +9.00 ms ");
	top_press(rig, "b");
	assert_shown(rig, "by thread");
}

static void a_file_has_no_keys_that_need_a_monitor(void **state)
{
	struct top_rig *rig = filled(state);

	rig->width = 200;
	rig->model->file = &rig->source.info;
	top_press(rig, "3xSr ic0\n");
	assert_shown(rig, "latmon +CPUs 0-3 .* all ");
	assert_false(top_shows(rig, "PAUSED|save|pause|reset"));
}

static void the_cursor_stays_with_its_row(void **state)
{
	struct top_rig *rig = filled(state);

	top_press(rig, "4j");
	top_wait(rig, "newcomer", 400, 0, NS_PER_S);
	top_publish(rig);
	top_press(rig, "\n");
	assert_shown(rig, "Worst outliers of web 200");
}

static void the_window_is_the_last_interval_or_all(void **state)
{
	struct top_rig *rig = filled(state);

	top_wait(rig, "cron", 300, 1, 20 * NS_PER_US);
	top_publish(rig);
	assert_shown(rig, "all 2.0s");
	assert_shown(rig, "^max +40.00 ms");
	top_press(rig, "i");
	assert_shown(rig, "last 1.0s");
	assert_shown(rig, "^max +20.00 us");
	assert_shown(rig, "ON TIME");
}

static void a_bad_cpu_list_is_named_and_can_be_mended(void **state)
{
	struct top_rig *rig = filled(state);

	top_press(rig, "c1,3-2\n");
	assert_shown(rig, "3-2.*\nCPUs: 1,3-2");
	assert_shown(rig, "latmon +CPUs 0-3 ");
	top_press(rig, "\177\177\n");
	assert_shown(rig, "latmon +CPUs 1,3 ");
}

static void cpus_toggle_but_not_the_last_one(void **state)
{
	struct top_rig *rig = filled(state);

	top_press(rig, "3xjxjxjx");
	assert_shown(rig, "latmon +CPUs 3 ");
	assert_shown(rig, "CPU 3 is the only one");
	top_press(rig, "gx");
	assert_shown(rig, "^ +0 +\\[x\\].*\n +1 +\\[ \\]");
}

static void the_interval_steps_within_limits(void **state)
{
	struct top_rig *rig = *state;

	top_press(rig, "+");
	assert_shown(rig, "every 2 s");
	top_press(rig, "---------");
	assert_shown(rig, "every 100 ms");
}

static void help_tells_of_every_key_and_scrolls(void **state)
{
	struct top_rig *rig = *state;

	top_press(rig, "?");
	top_draw(rig, 80, 60);
	for (const struct binding *binding = bindings; binding->act; binding++)
		assert_true(!binding->help || strstr(rig->screen, binding->help));
	assert_false(top_shows(rig, "Terms"));
	top_press(rig, "G");
	assert_shown(rig, "Terms");
	top_press(rig, "?");
	assert_shown(rig, "Measuring");
}

static void random_keys_amid_new_data_do_no_harm(void **state)
{
	static const char keys[] = "123456789\n\n\n\n\033\033\033\177?wisxcb/<>RjjjkgG\t +-\xe9";
	static const int special[] = { KEY_UP,	  KEY_DOWN, KEY_LEFT, KEY_RIGHT, KEY_PPAGE,
				       KEY_NPAGE, KEY_HOME, KEY_END,  KEY_BTAB,	 KEY_F(1) };
	struct top_rig *rig = filled(state);
	unsigned int seed = 1;

	for (int turn = 0; turn < 3000; turn++) {
		int key = rand_r(&seed) % 8 ? (uint8_t)keys[rand_r(&seed) % strlen(keys)] :
					      special[rand_r(&seed) % ARRAY_SIZE(special)];

		handle_key(&rig->ui, key);
		assert_in_range(rig->ui.depth, 0, MAX_DEPTH);
		if (turn % 500 == 0)
			model_reset(rig->model);
		if (turn % 40 == 0) {
			top_wait(rig, "t", 1 + turn % 7, turn % 3, rand_r(&seed));
			top_publish(rig);
		}
		if (turn % 3 == 0)
			top_draw(rig, rand_r(&seed) % 90, rand_r(&seed) % 30);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		top_test(enter_leads_from_each_kind_of_row_to_an_explanation),
		top_test(an_explanation_has_the_remedy_and_outlives_a_reset),
		top_test(rows_sort_reverse_and_filter),
		top_test(one_key_groups_by_thread_process_and_cgroup),
		top_test(a_file_has_no_keys_that_need_a_monitor),
		top_test(the_cursor_stays_with_its_row),
		top_test(the_window_is_the_last_interval_or_all),
		top_test(a_bad_cpu_list_is_named_and_can_be_mended),
		top_test(cpus_toggle_but_not_the_last_one),
		top_test(the_interval_steps_within_limits),
		top_test(help_tells_of_every_key_and_scrolls),
		top_test(random_keys_amid_new_data_do_no_harm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
