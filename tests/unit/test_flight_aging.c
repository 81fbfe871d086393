// SPDX-License-Identifier: GPL-2.0
/* Which files stay in a real directory, when some are old. */
#include <fcntl.h>
#include <glob.h>
#include <latmon/uapi.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/text.h"
#include "cases.h"
#include "flight/flight.h"
#include "flight/store.h"
#include "sample_wait.h"
#include "source/capture/writer.h"

#define DAY_NS	     (86400 * NS_PER_S)
#define JANUARY_0_NS (1767139200 * NS_PER_S) /* date -ud 2025-12-31 +%s */

struct spike {
	unsigned int day, ms;
};

static void save(struct store *store, struct spike spike)
{
	static const struct capture_description flown = { .config.flags = LATMON_CONFIG_OVERWRITE };
	const int fd = memfd_create("capture", 0);
	struct capture_writer *writer;
	struct error error;

	assert_int_equal(capture_writer_open(&writer, fd, &flown, &sample_names, NULL, &error), 0);
	assert_int_equal(capture_writer_finish(writer, &error), 0);
	capture_writer_free(writer);
	store_hold(store, fd, spike.ms * NS_PER_MS, JANUARY_0_NS + spike.day * DAY_NS);
	assert_int_equal(store_save(store, &error), 0);
	close(fd);
}

/* The days of January 2026 whose captures stay in a directory for three. */
static struct printed_text days_kept(uint64_t age_out_ns, const struct spike *spikes)
{
	struct store store = { .max_captures = 3, .max_bytes = 1 << 30, .fd = -1 };
	char directory[] = "/tmp/latmon-aging-XXXXXX";
	struct printed_text days = {}, foreign;
	struct error error;
	glob_t files;

	store.age_out_ns = age_out_ns;
	assert_int_equal(store_open(&store, mkdtemp(directory), &error), 0);
	foreign = text_printf("%s/spike-19990101T000000.000000Z-1us.latmon", directory);
	close(creat(foreign.text, 0600));
	while (spikes->day)
		save(&store, *spikes++);
	assert_int_equal(unlink(foreign.text), 0);
	assert_int_equal(glob(text_printf("%s/*", directory).text, 0, NULL, &files), 0);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		text_append(days.text, sizeof(days.text), "%.2s ",
			    strstr(files.gl_pathv[i], "spike-202601") + strlen("spike-202601"));
		unlink(files.gl_pathv[i]);
	}
	globfree(&files);
	close(store.fd);
	rmdir(directory);
	return days;
}

#define assert_kept(days, age_out_ns, ...) \
	assert_string_equal(days_kept(age_out_ns, (struct spike[]){ __VA_ARGS__, {} }).text, days)

TEST(by_default_captures_over_a_week_old_make_room_and_the_oldest_goes_first)
{
	struct flight_options defaults;

	flight_options_init(&defaults);
	assert_kept("02 03 20 ", defaults.age_out_ns, { 1, 900 }, { 2, 500 }, { 3, 700 },
		    { 20, 10 });
	assert_kept("02 03 09 ", defaults.age_out_ns, { 1, 900 }, { 2, 500 }, { 3, 700 },
		    { 9, 10 });
	assert_kept("01 02 03 ", defaults.age_out_ns, { 1, 900 }, { 2, 500 }, { 3, 700 },
		    { 8, 10 });
}

TEST(age_alone_deletes_nothing)
{
	assert_kept("01 02 30 ", DAY_NS, { 1, 900 }, { 2, 500 }, { 30, 10 });
}

TEST(a_clock_that_was_set_back_ages_nothing)
{
	assert_kept("20 21 22 ", DAY_NS, { 20, 900 }, { 21, 500 }, { 22, 700 }, { 1, 10 });
}

TEST(none_keeps_the_worst_and_zero_the_newest)
{
	assert_kept("01 03 30 ", LATMON_NEVER, { 1, 900 }, { 2, 500 }, { 3, 700 }, { 30, 600 });
	assert_kept("02 03 04 ", 0, { 1, 900 }, { 2, 500 }, { 3, 700 }, { 4, 10 });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			by_default_captures_over_a_week_old_make_room_and_the_oldest_goes_first),
		cmocka_unit_test(age_alone_deletes_nothing),
		cmocka_unit_test(a_clock_that_was_set_back_ages_nothing),
		cmocka_unit_test(none_keeps_the_worst_and_zero_the_newest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
