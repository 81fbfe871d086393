// SPDX-License-Identifier: GPL-2.0
/* A made-up thread makes its calls as kmod/monitor/cycles.c would report them. */
#include "base/duration.h"
#include "cases.h"
#include "core/loop.h"

#define PERIOD_NS (10 * NS_PER_MS)
#define WORK_NS	  (100 * NS_PER_US)
#define WAKING_NS (5 * NS_PER_US) /* from a timer being due until it wakes the thread */
#define SINCE_NS  NS_PER_S

static const struct latmon_call_id until = { 1, 1, LATMON_CALL_SLEEP | LATMON_CALL_TIMER };
static const struct latmon_call_id nap = { 0, 1, LATMON_CALL_SLEEP };
static const struct latmon_call_id queue = { 0x1000, 2, LATMON_LOOP_FUTEX };
static const struct latmon_call_id helper = { 0x2000, 2, LATMON_LOOP_FUTEX };
static const struct latmon_call_id timerfd = { 3, 3, LATMON_LOOP_FD | LATMON_CALL_ONE_FILE };
static const struct latmon_call_id epoll = { 4, 4, LATMON_CALL_ALWAYS | LATMON_CALL_QUICK };

static struct {
	struct latmon_loop_finder finder;
	u64 now, next_ns;
	unsigned int cycles; /* that were handed out */
	u64 longest_ns;
	struct latmon_stage last;
} thread;

static void restart(void)
{
	memset(&thread, 0, sizeof(thread));
	thread.now = thread.next_ns = 2 * SINCE_NS;
}

static struct latmon_visit enter(struct latmon_call_id id)
{
	struct latmon_call *call = latmon_loop_find(&thread.finder, &id);
	const struct latmon_stage *stage;

	if (call)
		latmon_loop_enter(&thread.finder, call, 0, thread.now);
	while ((stage = latmon_loop_next_cycle(&thread.finder))) {
		assert_in_range(stage->begin_ns, stage->release_ns + stage->overrun_ns,
				stage->end_ns);
		thread.cycles++;
		thread.longest_ns = max(thread.longest_ns, stage->end_ns - stage->release_ns);
		thread.last = *stage;
	}
	return (struct latmon_visit){ .id = id, .entered_ns = thread.now };
}

/* Returns the cycle that begins, or NULL. Then the thread works for a while. */
static const struct latmon_stage *leave(struct latmon_visit visit)
{
	struct latmon_call *call;

	if (visit.woke_ns) {
		visit.slept_ns = visit.woke_ns - visit.entered_ns;
		thread.now = visit.woke_ns;
	}
	call = latmon_loop_return(&thread.finder, &visit, thread.now);
	if (call)
		latmon_loop_release(call, &visit, SINCE_NS, thread.now);
	thread.now += WORK_NS;
	return call ? &call->open : NULL;
}

/* Another task wakes it after @ns; with 0 it does not sleep. */
static const struct latmon_stage *wait_in(struct latmon_call_id id, u64 ns)
{
	struct latmon_visit visit = enter(id);

	visit.woke_ns = ns ? thread.now + ns : 0;
	return leave(visit);
}

static const struct latmon_stage *sleep_in(struct latmon_call_id id, u64 asked_ns, u64 slack_ns)
{
	struct latmon_visit visit = enter(id);

	visit.asked_ns = asked_ns;
	visit.slack_ns = slack_ns;
	if (asked_ns > thread.now) {
		visit.due_ns = asked_ns + slack_ns;
		visit.woke_ns = visit.due_ns + WAKING_NS;
	}
	return leave(visit);
}

static const struct latmon_stage *next_period(void)
{
	return sleep_in(until, thread.next_ns += PERIOD_NS, 0);
}

static bool loops_on(struct latmon_call_id id)
{
	return thread.finder.chosen &&
	       thread.finder.chosen == latmon_loop_find(&thread.finder, &id);
}

TEST(a_loop_is_found_within_eight_cycles_and_those_count_too)
{
	for (unsigned int kind = 0; kind < 3; kind++) {
		restart();
		for (unsigned int turn = 0; turn < 50; turn++) {
			if (kind)
				wait_in(kind == 1 ? epoll : queue, PERIOD_NS);
			else
				next_period();
			assert_int_equal(thread.cycles, turn < (kind == 2 ? 8 : 2) ? 0 : turn);
		}
		assert_int_equal(thread.longest_ns, WORK_NS + (kind ? 0 : WAKING_NS));
	}
}

TEST(a_timer_is_the_loops_call_though_it_sleeps_longer_for_a_helper)
{
	restart();
	for (int turn = 0; turn < 100; turn++) {
		next_period();
		wait_in(helper, 7 * NS_PER_MS + random_below(NS_PER_MS));
		wait_in(helper, NS_PER_MS);
	}
	assert_true(loops_on(until));
	assert_int_equal(thread.cycles, 99);
	assert_in_range(thread.longest_ns, 9 * NS_PER_MS, PERIOD_NS);
}

TEST(without_a_timer_the_call_that_sleeps_most_is_the_loops)
{
	for (int helper_first = 0; helper_first < 2; helper_first++) {
		restart();
		if (helper_first)
			wait_in(helper, NS_PER_MS);
		for (int turn = 0; turn < 100; turn++) {
			wait_in(queue, PERIOD_NS);
			wait_in(helper, NS_PER_MS);
		}
		assert_true(loops_on(queue));
		assert_int_equal(thread.cycles, 99);
		assert_int_equal(thread.longest_ns, NS_PER_MS + 2 * WORK_NS);
	}
}

TEST(an_event_loop_is_not_the_helper_of_a_sleep_that_blocks_it)
{
	restart();
	for (int turn = 0; turn < 100; turn++) {
		wait_in(epoll, PERIOD_NS);
		sleep_in(until, thread.now + NS_PER_MS, 0);
	}
	assert_true(loops_on(epoll));
	assert_int_equal(thread.cycles, 99);
}

TEST(the_waits_of_a_start_up_are_no_cycles)
{
	for (int round = 0; round < 200; round++) {
		restart();
		for (u64 object = random_below(3 * LATMON_CALLS); object; object--)
			for (u64 turns = random_below(LATMON_KEPT_CYCLES + 1); turns; turns--) {
				wait_in((struct latmon_call_id){ object, 9, LATMON_LOOP_FD },
					1 + random_below(NS_PER_S));
				thread.now += random_below(10 * PERIOD_NS);
			}
		thread.next_ns = thread.now;
		for (int turn = 0; turn <= 20; turn++)
			next_period();
		assert_int_equal(thread.cycles, 20);
		assert_int_equal(thread.longest_ns, WAKING_NS + WORK_NS);
	}
}

TEST(passing_waits_do_not_push_out_the_loops_call)
{
	restart();
	for (u64 turn = 0; turn <= 20; turn++) {
		next_period();
		for (u64 i = 0; i < 2ULL * LATMON_CALLS; i++)
			wait_in((struct latmon_call_id){ 100 * turn + i, 9, 0 }, WORK_NS);
	}
	assert_int_equal(thread.cycles, 20);
}

TEST(a_call_that_has_never_slept_is_no_wait)
{
	restart();
	for (int turn = 0; turn < 50; turn++)
		assert_null(wait_in(timerfd, 0));
	assert_non_null(wait_in(epoll, 0));
}

TEST(a_loop_too_late_to_sleep_falls_ever_further_behind)
{
	restart();
	thread.now += PERIOD_NS + NS_PER_MS;
	for (u64 turn = 1; turn <= 50; turn++) {
		const struct latmon_stage *stage = next_period();

		assert_int_equal(stage->release_ns, thread.next_ns);
		assert_int_equal(stage->overrun_ns, turn * NS_PER_MS);
		assert_int_equal(stage->begin_ns, stage->release_ns + stage->overrun_ns);
		thread.now += PERIOD_NS + NS_PER_MS - WORK_NS;
	}
	assert_int_equal(thread.cycles, 49);
	assert_int_equal(thread.longest_ns, PERIOD_NS + 50 * NS_PER_MS);
}

TEST(a_thread_moves_on_from_a_short_loop_to_its_real_one)
{
	const struct latmon_call_id real[] = { until, queue };

	for (size_t i = 0; i < ARRAY_SIZE(real); i++) {
		restart();
		for (int turn = 0; turn <= 20; turn++)
			wait_in(helper, PERIOD_NS);
		assert_true(loops_on(helper));
		thread.next_ns = thread.now;
		for (int turn = 0; turn <= 30; turn++)
			i ? wait_in(queue, NS_PER_MS) : next_period();
		assert_true(loops_on(real[i]));
		assert_int_equal(thread.cycles, 20 + 30);
		assert_in_range(thread.longest_ns, WORK_NS, WORK_NS + WAKING_NS);
	}
}

TEST(a_cycle_that_is_stuck_retrying_stays_one_long_cycle)
{
	for (int kind = 0; kind < 3; kind++) {
		u64 stuck_ns;

		restart();
		for (int turn = 0; turn < 100; turn++)
			kind ? next_period() : wait_in(queue, PERIOD_NS);
		stuck_ns = thread.now;
		for (int retry = 0; retry < 500; retry++)
			sleep_in(kind == 2 ? helper : nap, thread.now + PERIOD_NS, 0);
		enter(kind ? until : queue);
		assert_int_equal(thread.cycles, 100);
		assert_true(thread.last.release_ns < stuck_ns && thread.last.end_ns == thread.now);
	}
}

TEST(a_restarted_call_ends_no_further_cycle)
{
	restart();
	for (int turn = 0; turn <= 20; turn++) {
		const struct latmon_visit interrupted = enter(until);

		thread.now += NS_PER_MS;
		latmon_loop_return(&thread.finder, &interrupted, thread.now);
		assert_int_equal(next_period()->overrun_ns, 0);
	}
	assert_int_equal(thread.cycles, 20);
	assert_int_equal(thread.longest_ns, WAKING_NS + WORK_NS);
}

TEST(slack_is_in_the_cycle_but_not_the_threads_own_time)
{
	const struct latmon_stage *stage;
	u64 asked_ns;

	restart();
	asked_ns = thread.now + PERIOD_NS;
	stage = sleep_in(nap, asked_ns, 50000);
	assert_int_equal(stage->release_ns, asked_ns);
	assert_int_equal(stage->begin_ns, asked_ns + 50000);
	assert_int_equal(stage->overrun_ns, 0);
}

TEST(a_timeout_that_is_not_reached_or_long_past_is_no_release)
{
	struct latmon_visit visit;

	restart();
	visit = enter(queue);
	visit.asked_ns = thread.now + PERIOD_NS;
	visit.woke_ns = thread.now + NS_PER_MS;
	assert_int_equal(leave(visit)->release_ns, visit.woke_ns);
	for (int turn = 0; turn < 3; turn++) {
		const u64 entered_ns = thread.now;

		assert_int_equal(sleep_in(queue, SINCE_NS + 1, 0)->release_ns, entered_ns);
	}
}

TEST(no_cycle_begins_before_the_monitor_did)
{
	restart();
	assert_int_equal(sleep_in(until, 1, 0)->release_ns, SINCE_NS);
}

TEST(a_timerfd_releases_at_its_expiry_whether_or_not_the_read_sleeps)
{
	restart();
	for (int turn = 0; turn < 100; turn++) {
		struct latmon_visit visit = enter(timerfd);
		const struct latmon_stage *stage;

		visit.timer_ns = thread.next_ns += PERIOD_NS;
		visit.rearmed = true;
		if (visit.timer_ns > thread.now) {
			visit.due_ns = visit.timer_ns;
			visit.woke_ns = visit.due_ns + WAKING_NS;
		}
		stage = leave(visit);
		assert_int_equal(stage->release_ns, visit.timer_ns);
		assert_int_equal(stage->overrun_ns,
				 visit.woke_ns ? 0 : visit.entered_ns - visit.timer_ns);
		wait_in(helper, 1 + random_below(3 * PERIOD_NS / 2));
	}
	assert_true(loops_on(timerfd));
	assert_int_equal(thread.cycles, 99);
}

TEST(a_later_stage_carries_a_cycle_on_but_a_reply_begins_a_new_one)
{
	const struct latmon_stage *stage;
	struct latmon_visit visit;

	restart();
	visit = enter(queue);
	visit.woke_ns = thread.now + PERIOD_NS;
	visit.handoff = (struct latmon_handoff){ visit.woke_ns - NS_PER_MS, 7, 1 };
	stage = leave(visit);
	assert_int_equal(stage->release_ns, visit.handoff.release_ns);
	assert_true(stage->begin_ns == visit.woke_ns && stage->upstream == 7);

	visit.entered_ns = enter(queue).entered_ns;
	visit.woke_ns += PERIOD_NS;
	visit.handoff.hops += 2;
	stage = leave(visit);
	assert_true(stage->release_ns == visit.woke_ns && !stage->upstream);
}

TEST(jitter_and_skipped_periods_do_not_move_the_cadence)
{
	struct latmon_cadence cadence = {};
	u64 due_ns = SINCE_NS;

	assert_false(latmon_cadence_add(&cadence, 1));
	assert_int_equal(latmon_cadence_ns(&cadence), 0);
	for (int turn = 0; turn < 1000; turn++) {
		const bool skips = turn > 20 && !random_below(10);
		bool kept;

		due_ns += (1 + skips) * PERIOD_NS;
		kept = latmon_cadence_add(&cadence, due_ns + random_below(PERIOD_NS / 20));
		assert_true(turn < 2 || kept != skips);
	}
	assert_in_range(latmon_cadence_ns(&cadence), PERIOD_NS - PERIOD_NS / 1000,
			PERIOD_NS + PERIOD_NS / 1000);
	for (int turn = 0; turn < 20; turn++)
		latmon_cadence_add(&cadence, due_ns += 3 * PERIOD_NS);
	assert_int_equal(latmon_cadence_ns(&cadence), 3 * PERIOD_NS);
}

TEST(releases_at_random_mostly_keep_to_no_cadence)
{
	struct latmon_cadence cadence = {};
	unsigned int kept = 0;
	u64 now = SINCE_NS;

	for (int turn = 0; turn < 1000; turn++)
		kept += latmon_cadence_add(&cadence, now += random_below(PERIOD_NS));
	assert_in_range(kept, 0, 250);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_loop_is_found_within_eight_cycles_and_those_count_too),
		cmocka_unit_test(a_timer_is_the_loops_call_though_it_sleeps_longer_for_a_helper),
		cmocka_unit_test(without_a_timer_the_call_that_sleeps_most_is_the_loops),
		cmocka_unit_test(an_event_loop_is_not_the_helper_of_a_sleep_that_blocks_it),
		cmocka_unit_test(the_waits_of_a_start_up_are_no_cycles),
		cmocka_unit_test(passing_waits_do_not_push_out_the_loops_call),
		cmocka_unit_test(a_call_that_has_never_slept_is_no_wait),
		cmocka_unit_test(a_loop_too_late_to_sleep_falls_ever_further_behind),
		cmocka_unit_test(a_thread_moves_on_from_a_short_loop_to_its_real_one),
		cmocka_unit_test(a_cycle_that_is_stuck_retrying_stays_one_long_cycle),
		cmocka_unit_test(a_restarted_call_ends_no_further_cycle),
		cmocka_unit_test(slack_is_in_the_cycle_but_not_the_threads_own_time),
		cmocka_unit_test(a_timeout_that_is_not_reached_or_long_past_is_no_release),
		cmocka_unit_test(no_cycle_begins_before_the_monitor_did),
		cmocka_unit_test(a_timerfd_releases_at_its_expiry_whether_or_not_the_read_sleeps),
		cmocka_unit_test(a_later_stage_carries_a_cycle_on_but_a_reply_begins_a_new_one),
		cmocka_unit_test(jitter_and_skipped_periods_do_not_move_the_cadence),
		cmocka_unit_test(releases_at_random_mostly_keep_to_no_cadence),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
