// SPDX-License-Identifier: GPL-2.0
/* Shapes and their figures, from made-up marks and switches. */
#include <ctype.h>
#include <stdio.h>

#include "cases.h"
#include "reports/scopes/scopes.h"
#include "switch_script.h"

#define STEP_NS 10

static struct scopes *scopes;
static struct script *script;

/* As in a capture, marks come after the switches of their time. */
static struct mark_record held[2 * SCOPE_TREE_MAX_NODES + 64];
static size_t held_count;

static int add_record(void *context, const struct latmon_record *record)
{
	scopes_add(context, record);
	return 0;
}

/* Each site's tag is its number as a character. Thread 1 is running. */
static int begin(void **state __maybe_unused)
{
	scopes = scopes_new(SCRIPT_START_NS);
	script = script_new(add_record, scopes);
	for (uint32_t index = 1; index < 128; index++) {
		const struct site_record site = { { RECORD_SITE, sizeof(site), 0 },
						  .site = index,
						  .tag = { index } };

		scopes_add(scopes, &site.header);
	}
	script_wake(script, 1, 0);
	script_switch(script, 0, 1, 0);
	return 0;
}

static int end(void **state __maybe_unused)
{
	scopes_free(scopes);
	free(script);
	return 0;
}

/* A small letter begins, its capital ends, a digit is an instant, and ! makes the last important. */
static void mark(const char *marks)
{
	for (; *marks; marks++) {
		if (*marks == '!') {
			held[held_count - 1].important = true;
			continue;
		}
		script_pass(script, STEP_NS);
		held[held_count++] = (struct mark_record){
			.header = { RECORD_MARK, sizeof(*held), 0 },
			.time_ns = script->now,
			.tid = 1,
			.pid = 1,
			.site = tolower(*marks),
			.kind = isdigit(*marks) ? LATMON_SCOPE_KIND_INSTANT :
				islower(*marks) ? LATMON_SCOPE_KIND_BEGIN :
						  LATMON_SCOPE_KIND_END,
		};
	}
}

static void pass_marks(void)
{
	for (size_t i = 0; i < held_count; i++)
		scopes_add(scopes, &held[i].header);
	held_count = 0;
}

static void finish(void)
{
	pass_marks();
	scopes_finish(scopes);
}

static const struct scope_row *row_of(const char *key, const char *path)
{
	for (size_t i = 0; i < scopes->shapes.count; i++) {
		const struct shape *shape = scopes->shapes.list[i];

		for (unsigned int row = 0; row < shape->row_count; row++)
			if (!strcmp(shape->key, key) && !strcmp(shape->rows[row].path, path))
				return &shape->rows[row];
	}
	fail_msg("no row %s in %s", path, key);
	return NULL;
}

#define assert_sum(row, metric, ns) assert_int_equal((row)->hist[SCOPE_##metric].totals.sum_ns, ns)

TEST(distances_are_from_the_root_the_parent_and_the_last_important_boundary)
{
	const char *key = "r{a!,b{1.,c}}";
	const struct scope_row *row;

	mark("raA!b1cCBR");
	finish();
	row = row_of(key, "r/b/c");
	assert_sum(row, TOTAL, 10);
	assert_sum(row, FROM_ROOT_START, 50);
	assert_sum(row, FROM_PARENT_START, 20);
	assert_sum(row, TO_ROOT_END, 20);
	assert_sum(row, TO_PARENT_END, 10);
	assert_sum(row, SINCE_IMPORTANT, 30);
	assert_sum(row_of(key, "r/a"), SINCE_IMPORTANT, 10);
	assert_sum(row_of(key, "r/b"), SELF, 30);
	assert_sum(row_of(key, "r"), SELF, 30);
	assert_int_equal(row_of(key, "r/b/1")->hist[SCOPE_TOTAL].totals.count, 0);
}

TEST(loops_fold_and_other_insides_do_not)
{
	mark("raAbBR");
	mark("raAbBaAbBaAR");
	mark("rbBaAR");
	mark("raAacCAR");
	finish();
	assert_int_equal(scopes->shapes.count, 3);
	assert_int_equal(row_of("r{a,b}", "r")->count, 2);
	assert_int_equal(row_of("r{a,b}", "r/a")->count, 4);
	assert_int_equal(row_of("r{a,a{c}}", "r/a#2/c")->count, 1);
}

static void lose_cpu_to(uint32_t tid, uint32_t flags, uint64_t ns)
{
	script_pass(script, 1);
	script_wake(script, tid, 0);
	script_switch(script, 0, tid, flags);
	script_pass(script, ns);
}

TEST(time_is_split_by_state_and_the_holder_is_named)
{
	const struct scope_row *row;

	mark("ra");
	lose_cpu_to(2, LATMON_SWITCH_PREV_RUNNABLE, 1000);
	script_switch(script, 0, 1, 0);
	mark("A");
	lose_cpu_to(3, 0, 500);
	lose_cpu_to(1, 0, 0);
	mark("R");
	finish();
	row = row_of("r{a}", "r/a");
	assert_sum(row, RUNNING, 11);
	assert_sum(row, WAITING, 1000);
	assert_sum(row, ASLEEP, 0);
	row = row_of("r{a}", "r");
	assert_sum(row, RUNNING, 32);
	assert_sum(row, ASLEEP, 501);
	assert_sum(row, UNKNOWN, 0);
	assert_int_equal(row->holders.shares[0].holder->task.tid, 2);
	assert_int_equal(row->holders.shares[0].ns, 1000);
}

TEST(lost_switches_leave_a_scope_unknown)
{
	script->dropping = true;
	mark("r");
	lose_cpu_to(2, LATMON_SWITCH_PREV_RUNNABLE, 1000);
	script_switch(script, 0, 1, 0);
	mark("R");
	script_pass(script, 5);
	script_recover(script, 0);
	finish();
	assert_sum(row_of("r", "r"), UNKNOWN, 1011);
}

TEST(unbalanced_scopes_are_counted_and_their_insides_kept)
{
	mark("XrabBR");
	mark("lrbBR");
	finish();
	assert_int_equal(scopes->shapes.count, 1);
	assert_int_equal(row_of("r{b}", "r")->count, 2);
	assert_int_equal(scopes->nesting.counts.unended, 2);
	assert_int_equal(scopes->nesting.counts.unbegun, 1);
}

TEST(a_scope_around_everything_gives_way_to_those_inside)
{
	mark("m");
	for (unsigned int i = 0; i < SCOPE_TREE_MAX_NODES / 2 + 5; i++)
		mark("raAR");
	mark("M");
	finish();
	assert_int_equal(row_of("r{a}", "r")->count, SCOPE_TREE_MAX_NODES / 2 + 5);
	assert_int_equal(scopes->nesting.counts.oversized, 1);
	assert_int_equal(scopes->nesting.counts.unbegun, 0);
}

TEST(deep_recursion_keeps_its_innermost_scopes)
{
	for (unsigned int i = 0; i < 200; i++)
		mark(i < 100 ? "f" : "F");
	finish();
	assert_int_equal(scopes->shapes.list[0]->row_count, NESTING_MAX_DEPTH);
	assert_int_equal(scopes->nesting.counts.oversized, 100 - NESTING_MAX_DEPTH);
}

TEST(a_rare_slow_scope_shows_among_endless_shapes)
{
	uint64_t roots = 0;
	char text[8192] = "";
	FILE *out = fmemopen(text, sizeof(text) - 1, "w");

	for (unsigned int i = 0; i < REORDER_WINDOW / 4; i++) {
		mark((char[]){ 'r', '0' + i % 10, '0' + i / 10 % 10, '0' + i / 100 % 10, 'R', 0 });
		pass_marks();
	}
	mark("s");
	script_pass(script, 5000);
	mark("aAbBcCdDS");
	finish();
	for (size_t i = 0; i < scopes->shapes.count; i++)
		roots += scopes->shapes.list[i]->rows->count;
	assert_int_equal(roots, REORDER_WINDOW / 4 + 1);
	scopes_write_text(out, scopes, 1);
	fclose(out);
	assert_mentions(text, "Shape r{...}");
	assert_mentions(text, "Shape s{...}");
	assert_mentions(text, "5.09 us");
}

static void follow_time(void *latest_ns, const struct latmon_record *record)
{
	assert_int_equal(record_time(record), ++*(uint64_t *)latest_ns);
}

TEST(records_that_are_late_by_less_than_the_window_are_put_in_order)
{
	const uint64_t block = REORDER_WINDOW / 2, count = 5 * block;
	uint64_t latest_ns = 0;
	struct reorder reorder = { .handler = follow_time, .context = &latest_ns };

	for (uint64_t i = 0; i < count; i++) {
		/* An odd factor shuffles each block. */
		const struct latmon_lost lost = { { LATMON_RECORD_LOST, sizeof(lost), 0 },
						  1 + i / block * block + i * 7919 % block,
						  0,
						  0 };

		reorder_add(&reorder, &lost.header, lost.time_ns);
	}
	reorder_finish(&reorder);
	assert_int_equal(latest_ns, count);
	reorder_clear(&reorder);
}

#define MARKED(test) cmocka_unit_test_setup_teardown(test, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		MARKED(distances_are_from_the_root_the_parent_and_the_last_important_boundary),
		MARKED(loops_fold_and_other_insides_do_not),
		MARKED(time_is_split_by_state_and_the_holder_is_named),
		MARKED(lost_switches_leave_a_scope_unknown),
		MARKED(unbalanced_scopes_are_counted_and_their_insides_kept),
		MARKED(a_scope_around_everything_gives_way_to_those_inside),
		MARKED(deep_recursion_keeps_its_innermost_scopes),
		MARKED(a_rare_slow_scope_shows_among_endless_shapes),
		cmocka_unit_test(records_that_are_late_by_less_than_the_window_are_put_in_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
