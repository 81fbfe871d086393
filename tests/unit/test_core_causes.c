// SPDX-License-Identifier: GPL-2.0
/* Exact replays of a CPU's history, and the causes that must come of them. */
#include <stdio.h>

#include "cases.h"
#include "cpu_replay.h"

#define US    1000ULL
#define MS    1000000ULL
#define BEGIN (1000 * MS)

#define assert_share(share, cause, culprit, length)                  \
	do {                                                         \
		const struct latmon_share *found = &(share);         \
                                                                     \
		assert_int_equal(found->type, LATMON_CAUSE_##cause); \
		assert_int_equal(share_culprit(found), culprit);     \
		assert_int_equal(found->ns, length);                 \
	} while (0)

#define assert_near(value, truth, margin) \
	assert_in_range(value, (truth) - (margin), (truth) + (margin))

static struct replay cpu;

static void run(u32 tid, u64 ns)
{
	replay_switch(&cpu, tid);
	cpu.now += ns;
}

static void run_as(u32 tid, u32 pid, const char *comm, u64 cgroup_id, u64 ns)
{
	run(tid, ns);
	cpu.running.task.pid = pid;
	cpu.running.task.cgroup_id = cgroup_id;
	/* As in the kernel, the end of the old name stays behind. */
	snprintf(cpu.running.task.comm, LATMON_COMM_LEN, "%s", comm);
}

static void interrupt(u32 name, u64 ns)
{
	latmon_history_irq_enter(&cpu.history, name, cpu.now);
	cpu.now += ns;
	latmon_history_irq_exit(&cpu.history, cpu.now);
}

static struct verdict explain_since(u64 start_ns)
{
	return replay_explain(&cpu,
			      (struct latmon_span){ .start_ns = start_ns, .end_ns = cpu.now });
}

TEST(the_task_that_ran_longest_is_blamed_and_not_the_last)
{
	struct verdict verdict;

	replay_begin(&cpu, BEGIN, 0);
	run(11, 35 * MS);
	run(12, 10 * MS);
	run(13, 10 * US);
	verdict = explain_since(BEGIN + 5 * MS);
	assert_int_equal(verdict.count, 3);
	assert_share(verdict.shares[0], TASK, 11, 30 * MS);
	assert_share(verdict.shares[1], TASK, 12, 10 * MS);
	assert_share(verdict.shares[2], TASK, 13, 10 * US);
}

TEST(a_running_task_is_charged_all_but_its_interrupts)
{
	const struct latmon_share own = { .cpu = REPLAY_CPU, .type = LATMON_CAUSE_RUNNING };
	struct verdict verdict;

	replay_begin(&cpu, BEGIN, 0);
	run(11, 3 * MS);
	interrupt(7, MS);
	cpu.now += 2 * MS;
	verdict = replay_explain(&cpu, (struct latmon_span){ BEGIN, cpu.now, .running = &own });
	assert_int_equal(verdict.count, 2);
	assert_share(verdict.shares[0], RUNNING, 0, 5 * MS);
	assert_share(verdict.shares[1], IRQ, 7, MS);
}

TEST(a_culprit_keeps_the_stack_of_its_longest_piece)
{
	static const u64 pieces_ns[] = { 1 * MS, 5 * MS, 2 * MS };
	struct verdict verdict;

	replay_begin(&cpu, BEGIN, 11);
	for (size_t i = 0; i < ARRAY_SIZE(pieces_ns); i++) {
		const u64 due_ns = cpu.now;

		cpu.now += pieces_ns[i];
		latmon_history_masked(&cpu.history, LATMON_CAUSE_IRQS_OFF, 11, due_ns, cpu.now,
				      50 * US)
			->detail = 70 + i;
		interrupt(1, US);
	}
	verdict = explain_since(BEGIN);
	assert_share(verdict.shares[0], IRQS_OFF, 11, 8 * MS);
	assert_int_equal(verdict.shares[0].detail, 71);
}

TEST(a_long_pause_may_have_begun_before_the_timer_was_due)
{
	struct verdict verdict;

	replay_begin(&cpu, BEGIN, 11);
	for (u64 pause_ns = 100 * US; pause_ns < 100 * MS; pause_ns *= 100) {
		cpu.now += MS + pause_ns;
		latmon_history_masked(&cpu.history, LATMON_CAUSE_STOLEN, 11, cpu.now - pause_ns,
				      cpu.now, 50 * US);
		interrupt(1, 0);
	}
	verdict = explain_since(BEGIN);
	assert_share(verdict.shares[0], STOLEN, 0, 10100 * US);
	assert_share(verdict.shares[1], TASK, 11, MS);
	assert_share(verdict.shares[2], UNKNOWN, 0, MS);
}

TEST(time_before_the_history_began_is_unknown)
{
	struct verdict verdict;

	replay_begin(&cpu, BEGIN, 11);
	cpu.now += MS;
	verdict = explain_since(BEGIN - 2 * MS);
	assert_share(verdict.shares[0], UNKNOWN, 0, 2 * MS);
	assert_share(verdict.shares[1], TASK, 11, MS);
	verdict = replay_explain(NULL, (struct latmon_span){ .start_ns = 5, .end_ns = 12 });
	assert_share(verdict.shares[0], UNKNOWN, 0, 7);
}

static u64 time_of(const struct verdict *verdict, enum latmon_cause_type type, u32 culprit)
{
	for (unsigned int i = 0; i < verdict->count; i++)
		if (verdict->shares[i].type == type &&
		    share_culprit(&verdict->shares[i]) == culprit)
			return verdict->shares[i].ns;
	return 0;
}

/* Task 11 has three quarters of what interrupt 7, with its tenth, leaves. */
static void play_storm(u64 ns)
{
	for (const u64 end_ns = cpu.now + ns; cpu.now < end_ns;) {
		run(11, 27 * US + random_below(54 * US));
		run(12, 9 * US + random_below(18 * US));
		interrupt(7, 8 * US);
	}
}

TEST(waits_longer_than_the_history_are_estimated_from_its_summaries)
{
	for (u64 ns = 400 * MS; ns < 60000 * MS; ns *= 5) {
		replay_begin(&cpu, BEGIN, 0);
		play_storm(ns);
		for (int brief = 0; brief < 2; brief++) {
			struct verdict verdict;

			cpu.brief = brief;
			verdict = explain_since(BEGIN);
			assert_true(verdict.estimated);
			assert_int_equal(verdict.count, 3);
			assert_near(time_of(&verdict, LATMON_CAUSE_TASK, 11), ns * 675 / 1000,
				    ns / 8);
			assert_near(time_of(&verdict, LATMON_CAUSE_IRQ, 7), ns / 10, ns / 12);
		}
		assert_in_range(explain_since(BEGIN).steps, 1, 1500);
	}
}

TEST(a_long_run_is_found_behind_a_storm)
{
	struct verdict verdict;

	replay_begin(&cpu, BEGIN, 0);
	run(13, 300 * MS);
	play_storm(200 * MS);
	verdict = explain_since(BEGIN);
	assert_int_equal(share_culprit(&verdict.shares[0]), 13);
	assert_near(verdict.shares[0].ns, 300 * MS, latmon_quantum_ns(2));
}

/* Explains 3 ms behind task 13, once a storm has gone on for @later_ns. */
static struct verdict explain_late(u64 later_ns, struct latmon_history_copy *copy)
{
	struct latmon_span span;

	replay_begin(&cpu, BEGIN, 0);
	if (copy)
		latmon_history_set_copy(&cpu.history, copy);
	play_storm(300 * MS);
	span = (struct latmon_span){ .start_ns = cpu.now, .end_ns = cpu.now + 3 * MS };
	run(13, 2 * MS);
	interrupt(8, MS);
	run(11, 0);
	latmon_history_keep(&cpu.history);
	play_storm(later_ns);
	return replay_explain(&cpu, span);
}

TEST(a_short_wait_that_is_explained_too_late_blames_nobody)
{
	assert_share(explain_late(1000 * MS, NULL).shares[0], UNKNOWN, 0, 3 * MS);
}

TEST(a_history_that_was_kept_stays_exact_however_late_it_is_read)
{
	static struct latmon_history_copy copy;

	for (u64 later_ns = MS; later_ns < 3000 * MS; later_ns *= 3) {
		const struct verdict verdict = explain_late(later_ns, &copy);

		assert_false(verdict.estimated);
		assert_share(verdict.shares[0], TASK, 13, 2 * MS);
		assert_share(verdict.shares[1], IRQ, 8, MS);
	}
}

/* Whether a walk can take one more step, after the writer has added @runs behind its back. */
static bool walk_survives(int runs)
{
	struct latmon_walk walk;

	replay_begin(&cpu, BEGIN, 0);
	for (int i = 0; i < 10; i++)
		run(11, US);
	replay_walk(&cpu, &walk);
	latmon_walk_cover(&walk, BEGIN, cpu.now);
	assert_true(latmon_walk_seek(&walk, cpu.now));
	for (int i = 0; i < runs; i++)
		run(12, US);
	return latmon_walk_seek(&walk, BEGIN + 9 * US);
}

/* The entry that the writer fills next still looks whole, but it may be half written. */
TEST(a_walk_notices_when_the_writer_overtakes_it)
{
	assert_true(walk_survives(LATMON_EXACT_SIZE - 3));
	assert_false(walk_survives(LATMON_EXACT_SIZE - 2));
}

/* The culprit comes before a crowd, in pieces no longer than those of the crowd's members. */
TEST(the_main_culprit_is_found_among_hundreds_that_have_nothing_in_common)
{
	struct verdict verdict;

	replay_begin(&cpu, BEGIN, 0);
	for (int i = 0; i < 500; i++)
		run(100, 10 * US);
	for (u32 i = 0; i < 400; i++)
		run(2000 + i, 10 * US);
	verdict = explain_since(BEGIN);
	assert_int_equal(verdict.count, LATMON_NAMED_CAUSES + 1);
	assert_share(verdict.shares[0], TASK, 100, 5 * MS);
	assert_share(verdict.shares[1], OTHER, 0, 395 * (10 * US));
}

#define assert_merged(share, count, differing, length)             \
	do {                                                       \
		assert_int_equal((share).type, LATMON_CAUSE_TASK); \
		assert_int_equal((share).tasks, count);            \
		assert_int_equal((share).mixed, differing);        \
		assert_int_equal((share).ns, length);              \
	} while (0)

TEST(a_crowd_is_merged_by_process_name_or_cgroup_and_no_further_than_needed)
{
	struct verdict verdict;
	char name[LATMON_COMM_LEN];

	replay_begin(&cpu, BEGIN, 0);
	for (u32 i = 0; i < 40; i++) {
		snprintf(name, sizeof(name), "w%u", i);
		run_as(1000 + i, 1000, name, 5, 19 * US);
		run_as(2000 + i, 2000 + i, "cc", 5, 18 * US);
		run_as(3000 + i, 3000 + i, "ld", 5, 17 * US);
	}
	verdict = explain_since(BEGIN);
	assert_int_equal(verdict.count, 3);
	assert_merged(verdict.shares[0], 40, LATMON_MIXED_COMM, 40 * (19 * US));
	assert_merged(verdict.shares[1], 40, LATMON_MIXED_PID, 40 * (18 * US));
	assert_merged(verdict.shares[2], 40, LATMON_MIXED_PID, 40 * (17 * US));

	for (u32 i = 0; i < 40; i++) {
		snprintf(name, sizeof(name), "job%u", i);
		run_as(4000 + i, 4000 + i, name, 6, 13 * US);
		run_as(5000 + i, 5000 + i, "hog", 100 + i, 12 * US);
	}
	verdict = explain_since(BEGIN);
	assert_int_equal(verdict.count, 5);
	assert_merged(verdict.shares[3], 40, LATMON_MIXED_PID | LATMON_MIXED_COMM, 40 * (13 * US));
	assert_merged(verdict.shares[4], 40, LATMON_MIXED_PID | LATMON_MIXED_CGROUP,
		      40 * (12 * US));
}

TEST(a_leading_thread_is_not_merged_into_its_pool_nor_anything_for_a_trifle)
{
	struct verdict verdict;

	replay_begin(&cpu, BEGIN, 0);
	run_as(11, 11, "pool", 5, 10 * MS);
	for (u32 i = 0; i < 4; i++)
		run_as(12 + i, 11, "pool", 5, 2 * MS);
	for (u32 name = 1; name < 5; name++)
		interrupt(name, US);
	verdict = explain_since(BEGIN);
	assert_merged(verdict.shares[1], 1, 0, 2 * MS);
	assert_share(verdict.shares[5], OTHER, 0, 3 * US);

	for (u32 i = 4; i < 10; i++)
		run_as(12 + i, 11, "pool", 5, 2 * MS);
	verdict = explain_since(BEGIN);
	assert_merged(verdict.shares[0], 10, 0, 20 * MS);
	assert_share(verdict.shares[1], TASK, 11, 10 * MS);
}

TEST(thousands_of_tasks_do_not_overflow_into_other)
{
	for (u64 turn_ns = 2 * US; turn_ns < 10 * MS; turn_ns *= 3) {
		struct verdict verdict;

		replay_begin(&cpu, BEGIN, 0);
		for (u32 i = 0; i < 20000; i++)
			run_as(100 + i, 100 + i, "hog", 5, turn_ns + turn_ns / 2);
		verdict = explain_since(BEGIN);
		assert_int_equal(verdict.count, 1);
		assert_true(verdict.estimated);
		assert_in_range(verdict.shares[0].tasks, 512, 20000);
	}
}

TEST(a_record_with_little_room_gets_no_more_shares_than_that)
{
	static struct latmon_aggregate agg;
	struct latmon_share shares[LATMON_MAX_CAUSES];

	for (int round = 0; round < 2000; round++) {
		const unsigned int room = 2 + random_below(LATMON_MAX_CAUSES - 1);
		unsigned int count;
		u64 sum_ns = 0;

		for (u64 left = 1 + random_below(10); left; left--) {
			struct latmon_share piece = {
				.ns = 1 + random_below(1000),
				.type = random_below(4) ? LATMON_CAUSE_IRQ : LATMON_CAUSE_UNKNOWN,
				.detail = left,
			};

			latmon_aggregate_add(&agg, &piece);
			sum_ns += piece.ns;
		}
		count = latmon_aggregate_finish(&agg, room, shares);
		assert_in_range(count, 1, room);
		while (count)
			sum_ns -= shares[--count].ns;
		assert_int_equal(sum_ns, 0);
	}
}

TEST(throttlings_that_overlap_count_once_and_need_no_history)
{
	const struct latmon_throttling throttlings[] = {
		{ .start_ns = 50, .end_ns = 300, .cgroup_id = 8 },
		{ .start_ns = 200, .end_ns = 700, .cgroup_id = 9 },
		{ .start_ns = 400, .end_ns = 500, .cgroup_id = 8 },
	};
	const struct verdict verdict =
		replay_explain(NULL, (struct latmon_span){ 100, 750, 0, 0, ARRAY_SIZE(throttlings),
							   throttlings, NULL });

	assert_share(verdict.shares[0], THROTTLED, 9, 500);
	assert_share(verdict.shares[1], THROTTLED, 8, 100);
	assert_share(verdict.shares[2], UNKNOWN, 0, 50);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_task_that_ran_longest_is_blamed_and_not_the_last),
		cmocka_unit_test(a_running_task_is_charged_all_but_its_interrupts),
		cmocka_unit_test(a_culprit_keeps_the_stack_of_its_longest_piece),
		cmocka_unit_test(a_long_pause_may_have_begun_before_the_timer_was_due),
		cmocka_unit_test(time_before_the_history_began_is_unknown),
		cmocka_unit_test(waits_longer_than_the_history_are_estimated_from_its_summaries),
		cmocka_unit_test(a_long_run_is_found_behind_a_storm),
		cmocka_unit_test(a_short_wait_that_is_explained_too_late_blames_nobody),
		cmocka_unit_test(a_history_that_was_kept_stays_exact_however_late_it_is_read),
		cmocka_unit_test(a_walk_notices_when_the_writer_overtakes_it),
		cmocka_unit_test(
			the_main_culprit_is_found_among_hundreds_that_have_nothing_in_common),
		cmocka_unit_test(
			a_crowd_is_merged_by_process_name_or_cgroup_and_no_further_than_needed),
		cmocka_unit_test(
			a_leading_thread_is_not_merged_into_its_pool_nor_anything_for_a_trifle),
		cmocka_unit_test(thousands_of_tasks_do_not_overflow_into_other),
		cmocka_unit_test(a_record_with_little_room_gets_no_more_shares_than_that),
		cmocka_unit_test(throttlings_that_overlap_count_once_and_need_no_history),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
