// SPDX-License-Identifier: GPL-2.0
#include "top_rig.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#define SPIKE_NS 40100000

static const char *const hostile_names[] = { "\033[2J\033]0;x\a", "a\nb\tc\r",	 "\xff\xfe\x9b",
					     "音声処理中",	  "e\u0301%s%n", "" };

static void fill(struct top_rig *rig)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(hostile_names); i++)
		top_wait(rig, hostile_names[i], 10 + i, i % 4, (2 + i) * NS_PER_MS);
	top_wait(rig, "audio-io", 139, 2, SPIKE_NS);
	top_publish(rig);
}

static void the_first_screen_says_who_was_late_and_why(void **state)
{
	struct top_rig *rig = *state;
	const char *const parts[] = { "LATE",
				      "audio-io 139 (nice 0) ran 40.10 ms late on CPU 2",
				      "75% task hog 900",
				      "Late, by thread",
				      "PRIO",
				      "Top culprits",
				      "all 1.0s",
				      "lost 0",
				      "q quit" };

	fill(rig);
	top_draw(rig, 80, 24);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (!strstr(rig->screen, parts[i]))
			fail_msg("'%s' is not on:\n%s", parts[i], rig->screen);
}

static void the_first_screen_gives_its_room_to_what_has_something_to_show(void **state)
{
	struct top_rig *rig = *state;

	rig->width = 80;
	rig->height = 24;
	top_wait(rig, "a", 1, 0, 12300);
	top_publish(rig);
	assert_shown(rig, "^Wakeup wait ─+ n=1$");
	assert_false(top_shows(rig, "Tick|Stall|Preempted|culprit|Late,"));
	for (unsigned int tid = 100; tid < 130; tid++)
		top_wait(rig, "worker", tid, 0, 2 * NS_PER_MS);
	top_publish(rig);
	assert_shown(rig, "(^worker 1[0-9]+ +nice 0 .*\n){8}");
}

static void samples_of_short_waits_have_culprits_but_are_no_outliers(void **state)
{
	struct latmon_wait_sample sample = {
		.header = { LATMON_RECORD_WAIT_SAMPLE, sizeof(sample), 0 },
		.cause = top_make_wait("a", 1, 0, 800000).causes[0],
	};
	struct top_rig *rig = *state;

	top_wait(rig, "a", 1, 0, 800000);
	rig->cpus[0].produced++;
	model_add_record(rig->model, &sample.header);
	top_publish(rig);
	assert_shown(rig, "ON TIME");
	top_press(rig, "6");
	assert_shown(rig, "75% of all 800.00 us of waiting");
	assert_shown(rig, "~600.00 us +task hog 900");
}

static void the_verdict_is_never_about_latmon_itself(void **state)
{
	struct top_rig *rig = *state;

	top_wait(rig, "latmon-top", 1, 0, SPIKE_NS);
	top_starve(rig, "latmon", NS_PER_S);
	top_publish(rig);
	assert_shown(rig, "ON TIME +Nothing but latmon itself");
	top_wait(rig, "audio-io", 139, 2, 2 * NS_PER_MS);
	top_publish(rig);
	assert_shown(rig, "LATE +audio-io 139");
}

static void a_quiet_machine_is_on_time_unless_records_were_lost(void **state)
{
	struct top_rig *rig = *state;

	top_wait(rig, "a", 1, 0, 12300);
	top_publish(rig);
	assert_shown(rig, "ON TIME");
	assert_shown(rig, "longest delay was 12.30 us");
	rig->model->pending.new_threshold = true;
	top_publish(rig);
	assert_shown(rig, "No outlier since the threshold changed");
	rig->cpus[0].produced = rig->cpus[0].lost = 1234;
	rig->interval.snapshot.untracked = 5;
	top_publish(rig);
	assert_shown(rig, "untracked 5.*lost 1,234");
	assert_shown(rig, "^ UNKNOWN +Records were lost");
	assert_false(top_shows(rig, "ON TIME|^ +LATE"));
}

static void of_lost_records_only_the_thinned_count_as_outliers(void **state)
{
	const struct latmon_lost lost = { { LATMON_RECORD_LOST, sizeof(lost), 0 }, 1, 900, 77 };
	struct top_rig *rig = *state;

	top_wait(rig, "a", 1, 0, 2 * NS_PER_MS);
	rig->cpus[0].lost = lost.count;
	model_add_record(rig->model, &lost.header);
	top_publish(rig);
	top_press(rig, "3");
	assert_shown(rig, "^ +0 .* 2.00 ms +78 ");
}

static void a_cgroup_is_not_held_to_the_real_time_threshold(void **state)
{
	struct top_rig *rig = *state;
	struct made_wait made = top_make_wait("cc1", 301, 0, 8 * NS_PER_MS);

	rig->model->setup.config.rt_threshold_ns[LATMON_KIND_PREEMPTED] = NS_PER_MS;
	made.wait.kind = LATMON_KIND_PREEMPTED;
	top_count(rig, made);
	top_publish(rig);
	top_press(rig, "4bb");
	assert_shown(rig, "audio.service .*8.00 ms");
	for (int i = 0; i < rig->canvas.width * rig->canvas.height; i++)
		assert_int_not_equal(rig->canvas.cells[i].role, ROLE_LATE);
}

static void a_starved_task_shows_between_frames_on_every_view(void **state)
{
	struct top_rig *rig = *state;

	top_starve(rig, "victim", 500 * NS_PER_MS);
	top_snapshot(rig);
	assert_shown(rig, "STARVED +victim 500 .* still waiting after 500.00 ms");
	for (rig->ui.tab = 0; rig->ui.tab < tab_count; rig->ui.tab++)
		assert_shown(rig, "STARVED");
	ui_show_tab(&rig->ui, 0);
	top_press(rig, "7");
	assert_shown(rig, "500.00 ms +1 +wakeup +victim 500 .*75% task hog");
	top_snapshot(rig);
	assert_false(top_shows(rig, "STARVED|victim"));
}

static void an_open_wait_is_late_from_its_threshold_on(void **state)
{
	struct top_rig *rig = *state;

	top_starve(rig, "victim", 40 * NS_PER_MS);
	top_publish(rig);
	assert_shown(rig, "LATE +victim 500 .* still waiting after 40.00 ms");
	top_starve(rig, "victim", NS_PER_MS / 2);
	top_publish(rig);
	assert_shown(rig, "ON TIME");
}

static void the_worst_of_128_cpus_is_easy_to_find(void **state)
{
	struct top_rig *rig = *state;

	top_set_cpus(rig, 128);
	top_wait(rig, "a", 1, 101, SPIKE_NS);
	top_publish(rig);
	assert_shown(rig, "LATE .* 40.10 ms late on CPU 101");
	top_press(rig, "3");
	assert_shown(rig, "^ +64 (▁{8} ){4}▁{5}█▁▁ ");
	top_press(rig, "G");
	assert_shown(rig, "-128 of 128");
	top_press(rig, ">>");
	assert_shown(rig, "▼WORST.*\n +101 ");
}

static void batch_mode_lists_every_row_and_no_keys(void **state)
{
	struct top_rig *rig = *state;

	top_set_cpus(rig, 128);
	top_publish(rig);
	top_press(rig, "3");
	rig->ui.batch = true;
	assert_shown(rig, "^ +127 +\\[x\\]");
	assert_false(top_shows(rig, "quit|Summary"));
}

static void the_heat_map_puts_a_spike_at_its_time_and_height(void **state)
{
	struct top_rig *rig = *state;

	top_wait(rig, "a", 1, 0, 11 * NS_PER_MS);
	for (int i = 0; i < 4; i++)
		top_publish(rig);
	top_wait(rig, "a", 1, 0, 100 * NS_PER_US);
	top_publish(rig);
	top_press(rig, "8");
	assert_shown(rig, "^  10 ms [· ]{87}░");
	assert_shown(rig, "^ 100 us [· ]{91}░$");
}

static void the_heat_map_of_a_long_file_has_its_first_interval(void **state)
{
	struct top_rig *rig = *state;

	rig->model->file = &rig->source.info;
	top_wait(rig, "a", 1, 0, 11 * NS_PER_MS);
	for (int i = 0; i < 3 * HISTORY_KEPT - 1; i++)
		top_publish(rig);
	top_wait(rig, "a", 1, 0, 100 * NS_PER_US);
	top_publish(rig);
	top_press(rig, "8");
	assert_shown(rig, "^  10 ms [· ]{0,20}░[· ]+$");
	assert_shown(rig, "^ 100 us [· ]{91}░$");
}

static void one_outlier_shows_beside_a_billion_quick_waits(void **state)
{
	struct top_rig *rig = *state;
	struct scale scale = { NS_PER_US, NS_PER_S };
	static struct hist hist;

	hist_record(&hist, 2 * NS_PER_US);
	for (unsigned int i = 0; i < LATMON_BUCKETS; i++)
		hist.buckets[i] *= 1000000000;
	hist_record(&hist, 20 * NS_PER_MS);
	canvas_resize(&rig->canvas, 6, 1);
	draw_histogram(canvas_area(&rig->canvas), scale, hist_view(&hist), NS_PER_MS);
	for (int decade = 0; decade < 6; decade++)
		assert_int_equal(rig->canvas.cells[decade].ch, L"▆   ▁ "[decade]);
	assert_int_equal(rig->canvas.cells[4].role, ROLE_LATE);
}

/* Each row must fill exactly the width, with printable characters. */
static void check_cells(const struct canvas *canvas)
{
	for (int i = 0; i < canvas->width * canvas->height;) {
		wchar_t ch = canvas->cells[i].ch;
		int width = wcwidth(ch);

		if (width < 1 || i % canvas->width + width > canvas->width ||
		    (width == 2 && canvas->cells[i + 1].ch) || (!canvas->unicode && ch > '~'))
			fail_msg("U+%04X in cell %d at width %d", ch, i, canvas->width);
		i += width;
	}
}

/* The only time with these digits is 40.10 ms. */
static void check_digits(const char *screen)
{
	for (const char *at = screen; (at = strstr(at, " 40.")); at++)
		if (strncmp(at, " 40.10", 6))
			fail_msg("a number is cut in:\n%s", screen);
}

static void draw_everything(struct top_rig *rig)
{
	static const char *const paths[] = { "1",  "2",	 "3",	"4",	  "5",	    "6",  "7",
					     "8",  "9",	 "4\n", "4\n\n",  "1\n",    "1b", "4",
					     "1b", "4b", "1?",	"4/音\n", "1cabc\n" };
	unsigned int seed = 1;

	top_set_cpus(rig, 24);
	top_starve(rig, hostile_names[0], NS_PER_S);
	top_stall(rig, SPIKE_NS);
	top_stall_on(rig, NS_PER_S);
	fill(rig);
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		top_press(rig, paths[i]);
		for (int width = 0; width < 260; width += 1 + width / 16) {
			check_digits(top_draw(rig, width, rand_r(&seed) % (width % 2 ? 12 : 60)));
			check_cells(&rig->canvas);
		}
	}
}

static void every_view_is_sound_at_any_size(void **state)
{
	draw_everything(*state);
}

static void every_view_is_ascii_in_the_c_locale(void **state)
{
	struct top_rig *rig = *state;

	setlocale(LC_CTYPE, "C");
	rig->canvas.unicode = false;
	draw_everything(rig);
	top_press(rig, "\0332");
	assert_shown(rig, "^Wakeup wait -{20}");
}

static void hostile_names_are_shown_escaped_in_their_column(void **state)
{
	struct top_rig *rig = *state;

	fill(rig);
	assert_shown(rig, "^\\\\x1b\\[2J");
	top_press(rig, "4");
	assert_shown(rig, "^\\\\x1b\\[2J");
	assert_shown(rig, "^a\\\\x0ab\\\\x09c");
	assert_shown(rig, "^音声処理中 13 +5.00 ms");
}

static void figures_keep_to_their_width(void **state __maybe_unused)
{
	assert_string_equal(short_count(99999).text, "99,999");
	assert_string_equal(short_count(999949).text, "999.9k");
	assert_string_equal(short_count(999950).text, "1.0M");
	assert_string_equal(short_count(UINT64_MAX).text, "18.4E");
	assert_string_equal(short_span(400 * NS_PER_MS).text, "0.4s");
	assert_string_equal(short_span(725 * NS_PER_S).text, "12m05s");
	assert_string_equal(short_span(27 * 3600 * NS_PER_S).text, "1d03h");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		top_test(the_first_screen_says_who_was_late_and_why),
		top_test(the_first_screen_gives_its_room_to_what_has_something_to_show),
		top_test(samples_of_short_waits_have_culprits_but_are_no_outliers),
		top_test(the_verdict_is_never_about_latmon_itself),
		top_test(a_quiet_machine_is_on_time_unless_records_were_lost),
		top_test(of_lost_records_only_the_thinned_count_as_outliers),
		top_test(a_cgroup_is_not_held_to_the_real_time_threshold),
		top_test(a_starved_task_shows_between_frames_on_every_view),
		top_test(an_open_wait_is_late_from_its_threshold_on),
		top_test(the_worst_of_128_cpus_is_easy_to_find),
		top_test(batch_mode_lists_every_row_and_no_keys),
		top_test(the_heat_map_puts_a_spike_at_its_time_and_height),
		top_test(the_heat_map_of_a_long_file_has_its_first_interval),
		top_test(one_outlier_shows_beside_a_billion_quick_waits),
		top_test(every_view_is_sound_at_any_size),
		top_test(every_view_is_ascii_in_the_c_locale),
		top_test(hostile_names_are_shown_escaped_in_their_column),
		cmocka_unit_test(figures_keep_to_their_width),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
