// SPDX-License-Identifier: GPL-2.0
/* latmon/scope.h in a real program, through the collector, to shapes. */
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "reports/scopes/scopes.h"
#include "cases.h"
#include "base/clock.h"
#include "source/module/collector.h"

#define RING_SIZE  COLLECTOR_MIN_RING_SIZE
#define RING_MARKS (RING_SIZE / sizeof(struct latmon_scope_mark))
#define MODULES	   "outer{guard!{mark_and_throw.},caught.,library}"

static char program[PATH_MAX];
static struct collector *collector;
static struct scopes *scopes;

static int begin(void **state __maybe_unused)
{
	struct error error;

	scopes = scopes_new(0);
	return collector_open(&collector, RING_SIZE, &error) ?:
		       setenv(LATMON_SCOPE_VARIABLE, collector_address(collector), 1);
}

static int end(void **state __maybe_unused)
{
	scopes_free(scopes);
	collector_close(collector);
	return 0;
}

static int add_record(void *context, const struct latmon_record *record)
{
	assert_true(record_is_valid(record, record->size));
	scopes_add(context, record);
	return 0;
}

static void drain(bool last)
{
	assert_int_equal(collector_drain(collector, last, add_record, scopes), 0);
	if (last)
		scopes_finish(scopes);
}

/* Drains @drains times whenever the program stops itself, and once after its end. */
static void run(const char *scene, const char *count, unsigned int drains)
{
	const char *arguments[] = { program, scene, count, NULL };
	int status;
	pid_t pid;

	assert_int_equal(posix_spawn(&pid, program, NULL, NULL, (char **)arguments, environ), 0);
	while (waitpid(pid, &status, WUNTRACED) == pid && WIFSTOPPED(status)) {
		for (unsigned int i = 0; i < drains; i++)
			drain(false);
		kill(pid, SIGCONT);
	}
	assert_int_equal(status, 0);
	drain(true);
}

static uint64_t count_of(const char *key)
{
	for (size_t i = 0; i < scopes->shapes.count; i++)
		if (!strcmp(scopes->shapes.list[i]->key, key))
			return scopes->shapes.list[i]->rows->count;
	return 0;
}

TEST(layout_1_is_what_old_programs_expect)
{
	assert_string_equal(LATMON_SCOPE_VARIABLE, "LATMON_SCOPES_1");
	assert_int_equal(LATMON_SCOPE_RINGS_AT, 2097152);
	assert_int_equal(offsetof(struct latmon_scope_area, ring_marks), 16);
	assert_int_equal(offsetof(struct latmon_scope_area, owners), 128);
	assert_int_equal(offsetof(struct latmon_scope_area, slots[1].tail), 8320 + 128 + 64);
	assert_int_equal(offsetof(struct latmon_scope_area, sites[1].file), 139392 + 256 + 80);
	assert_int_equal(offsetof(struct latmon_scope_mark, what), 14);
}

TEST(marks_nest_across_languages_and_libraries)
{
	run("modules", "3", 0);
	assert_int_equal(count_of(MODULES), 1);
	assert_int_equal(scopes->nesting.counts.marks, 12);
	assert_string_equal(scopes->shapes.list[0]->rows[4].location->file,
			    "tests/marks/library.c");
	assert_int_equal(scopes->shapes.list[0]->rows[4].count, 3);
}

TEST(marks_survive_fork_a_crash_closed_files_and_exec)
{
	run("processes", "1", 0);
	assert_int_equal(count_of(MODULES), 2);
	assert_int_equal(count_of("work"), 1);
	assert_int_equal(scopes->shapes.count, 2);
	assert_int_equal(scopes->nesting.counts.unended, 2);
}

TEST(slots_of_dead_threads_are_used_again)
{
	run("threads", "2000", 2);
	assert_int_equal(count_of("work"), 2000);
}

TEST(threads_past_the_slots_are_counted)
{
	run("threads", "1100", 0);
	assert_int_equal(count_of("work"), LATMON_SCOPE_SLOTS);
	assert_int_equal(scopes->nesting.counts.unplaced, 2 * (1100 - LATMON_SCOPE_SLOTS));
}

TEST(a_full_buffer_is_counted_and_nothing_is_paired_across_it)
{
	const struct mark_counts *counts = &scopes->nesting.counts;

	run("flood", "5000", 1);
	assert_int_equal(counts->marks, 2 * RING_MARKS - 1);
	assert_int_equal(counts->marks + counts->lost, 20000);
	assert_int_equal(count_of("pair"), RING_MARKS - 1);
	assert_int_equal(counts->unended, 1);
}

TEST(a_stale_address_leaves_the_program_alone)
{
	char address[64];

	snprintf(address, sizeof(address), "1:%d:12345", getpid());
	setenv(LATMON_SCOPE_VARIABLE, address, 1);
	run("modules", "1", 0);
	assert_int_equal(scopes->nesting.counts.marks, 0);
}

static void scribble(struct latmon_scope_area *area, unsigned int slot)
{
	struct latmon_scope_mark *ring = (void *)area + LATMON_SCOPE_RINGS_AT + slot * RING_SIZE;
	uint32_t *head = &area->slots[slot].head;

	area->ring_marks = random();
	area->owners[slot] = LATMON_SCOPE_FOREIGN | random();
	memset(&area->sites[random_below(4)], 1 + random_below(255), sizeof(*area->sites));
	for (unsigned int count = random_below(200); count--;)
		ring[(*head)++ % RING_MARKS] = (struct latmon_scope_mark){
			.time_ns = random_below(500) ? monotonic_ns() : random_below(1ULL << 60),
			.lost = random_below(500) ? 0 : random(),
			.site = random_below(random_below(500) ? 4 : UINT16_MAX),
			.what = random_below(500) ? 1 + random_below(3) : random_below(UINT16_MAX),
		};
	if (!random_below(20))
		*head = random();
}

TEST(memory_that_is_cut_or_scribbled_on_does_no_harm)
{
	const int fd = (int)strtol(collector_address(collector), NULL, 10);
	const size_t size = LATMON_SCOPE_RINGS_AT + 4 * RING_SIZE;
	void *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	assert_int_equal(ftruncate(fd, 0), -1);
	assert_int_equal(errno, EPERM);
	for (unsigned int round = 0; round < 300; round++) {
		scribble(area, random_below(4));
		drain(false);
	}
	drain(true);
	assert_true(scopes->nesting.counts.damaged && scopes->nesting.counts.marks);
	munmap(area, size);
}

#define COLLECTED(test) cmocka_unit_test_setup_teardown(test, begin, end)

int main(int argc __maybe_unused, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(layout_1_is_what_old_programs_expect),
		COLLECTED(marks_nest_across_languages_and_libraries),
		COLLECTED(marks_survive_fork_a_crash_closed_files_and_exec),
		COLLECTED(slots_of_dead_threads_are_used_again),
		COLLECTED(threads_past_the_slots_are_counted),
		COLLECTED(a_full_buffer_is_counted_and_nothing_is_paired_across_it),
		COLLECTED(a_stale_address_leaves_the_program_alone),
		COLLECTED(memory_that_is_cut_or_scribbled_on_does_no_harm),
	};

	snprintf(program, sizeof(program), "%s/../tests/latmon-marks", dirname(argv[0]));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
