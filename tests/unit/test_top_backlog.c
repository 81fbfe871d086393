// SPDX-License-Identifier: GPL-2.0
#include "top_rig.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "source/reader.h"
#include "top/backlog.h"

#define END_NS (1000 * NS_PER_S)

static char directory[PATH_MAX];
static struct backlog backlog;
static struct saved_capture saved;
static struct error error;

static size_t count_files(void)
{
	glob_t files = {};
	size_t count;

	glob("*", 0, NULL, &files);
	count = files.gl_pathc;
	globfree(&files);
	return count;
}

static int enter_directory(void **state)
{
	snprintf(directory, sizeof(directory), "%s/backlog.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	return !mkdtemp(directory) || chdir(directory) ? -1 : top_setup(state);
}

static int remove_directory(void **state)
{
	glob_t files = {};

	backlog_reset(&backlog, 0);
	glob("*", 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++)
		unlink(files.gl_pathv[i]);
	globfree(&files);
	return rmdir(directory) ?: top_teardown(state);
}

static void add_wait(uint64_t time_ns)
{
	struct made_wait made = top_make_wait("web", 200, 0, 2 * NS_PER_MS);

	made.wait.time_ns = time_ns;
	backlog_add(&backlog, &made.wait.header);
}

static int save(struct top_rig *rig)
{
	const struct capture_description run = { .start_ns = NS_PER_S,
						 .config = rig->model->setup.config,
						 .cpus = rig->model->setup.active };

	rig->interval.snapshot.end_ns = END_NS;
	return backlog_save(&backlog, &run, &rig->interval, rig->model->names, &saved, &error);
}

static int add_interval(void *stats, const struct interval *interval)
{
	stats_add_interval(stats, interval);
	return 0;
}

/* Gives the number of its records, and of the waits that were unfinished at its end. */
static struct capture_info read_back(const char *path, size_t *unfinished)
{
	static struct stats stats;
	const struct sink sink = { &stats, .interval = add_interval };
	const int fd = open(path, O_RDONLY);
	struct capture_info info;
	struct capture *capture;

	assert_int_equal(capture_open(&capture, fd, &error), 0);
	assert_int_equal(capture_source(capture)->read(capture_source(capture), &sink, &error), 0);
	info = *capture_info(capture);
	assert_false(info.cut);
	*unfinished = stats.unfinished_count;
	stats_clear(&stats);
	capture_close(capture);
	close(fd);
	return info;
}

static void a_capture_has_the_last_minute_and_what_still_waits(void **state)
{
	struct capture_info info;
	size_t unfinished;

	for (uint64_t age = 100; age; age--)
		add_wait(END_NS - age * NS_PER_S + NS_PER_MS);
	top_starve(*state, "victim", NS_PER_S);
	assert_int_equal(save(*state), 0);
	info = read_back(saved.path, &unfinished);
	assert_int_equal(saved.outliers, 60);
	assert_int_equal(info.records, 60);
	assert_int_equal(info.description.start_ns, END_NS - 60 * NS_PER_S);
	assert_non_null(capture_outliers_only(&info));
	assert_int_equal(unfinished, 1);
}

static void a_flood_shortens_the_capture_and_leaves_no_gap_in_it(void **state)
{
	struct capture_info info;
	size_t unfinished;

	for (uint64_t age = 50000; age; age--)
		add_wait(END_NS - age * NS_PER_MS);
	assert_in_range(backlog.bytes, BACKLOG_BYTES / 2, BACKLOG_BYTES);
	assert_int_equal(save(*state), 0);
	info = read_back(saved.path, &unfinished);
	assert_in_range(info.records, 1, 49999);
	assert_int_equal(info.records, (END_NS - info.description.start_ns) / NS_PER_MS);
}

static void no_capture_replaces_another(void **state)
{
	for (int i = 0; i < 5; i++)
		assert_int_equal(save(*state), 0);
	assert_int_equal(count_files(), 5);
}

static void a_capture_that_cannot_be_written_leaves_no_file(void **state)
{
	struct rlimit usual;
	int err;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &usual);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 16, usual.rlim_max });
	err = save(*state);
	setrlimit(RLIMIT_FSIZE, &usual);
	assert_int_not_equal(err, 0);
	assert_non_null(strstr(error.message, "too large"));
	assert_int_equal(count_files(), 0);
}

#define saving_test(test) cmocka_unit_test_setup_teardown(test, enter_directory, remove_directory)

int main(void)
{
	const struct CMUnitTest tests[] = {
		saving_test(a_capture_has_the_last_minute_and_what_still_waits),
		saving_test(a_flood_shortens_the_capture_and_leaves_no_gap_in_it),
		saving_test(no_capture_replaces_another),
		saving_test(a_capture_that_cannot_be_written_leaves_no_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
