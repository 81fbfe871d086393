// SPDX-License-Identifier: GPL-2.0
/* Pairing a task's scheduler events into waits, in each order that the scheduler allows. */
#include "cases.h"
#include "core/wait.h"

TEST(a_wakeup_wait_starts_at_the_waking)
{
	struct latmon_slot slot = {};

	latmon_wait_switch_out(&slot, 100, false);
	assert_int_equal(latmon_wait_start(&slot), 0);
	latmon_wait_waking(&slot, 250);
	assert_int_equal(latmon_wait_start(&slot), 250);
	assert_int_equal(latmon_wait_kind(&slot), LATMON_KIND_WAKEUP);
}

TEST(a_waking_before_the_switch_out_starts_at_the_switch_out)
{
	struct latmon_slot slot = {};

	latmon_wait_waking(&slot, 90);
	latmon_wait_switch_out(&slot, 100, false);
	assert_int_equal(latmon_wait_start(&slot), 100);
}

TEST(waking_a_preempted_task_changes_nothing)
{
	struct latmon_slot slot = {};

	latmon_wait_switch_out(&slot, 100, true);
	latmon_wait_waking(&slot, 250);
	latmon_wait_by_timer(&slot, 250, 200, 0);
	assert_int_equal(latmon_wait_start(&slot), 100);
	assert_int_equal(latmon_wait_kind(&slot), LATMON_KIND_PREEMPTED);
	assert_false(latmon_wait_is_timer(&slot));
	assert_int_equal(latmon_wait_timer_late(&slot), 0);
}

TEST(a_waking_of_a_running_task_is_dropped_but_not_its_successor)
{
	struct latmon_slot slot = {};

	latmon_wait_waking(&slot, 50);
	latmon_wait_drop_waking(&slot, 50);
	latmon_wait_switch_out(&slot, 100, false);
	assert_int_equal(latmon_wait_start(&slot), 0);
	latmon_wait_waking(&slot, 150);
	latmon_wait_drop_waking(&slot, 50);
	assert_int_equal(latmon_wait_start(&slot), 150);
}

TEST(a_clock_that_steps_back_gives_no_negative_wait)
{
	assert_int_equal(latmon_elapsed(100, 98), 0);
	assert_int_equal(latmon_elapsed(100, 103), 3);
}

TEST(moving_a_sleeping_task_is_no_leg)
{
	struct latmon_leg legs[LATMON_MAX_LEGS];
	struct latmon_slot slot = {};

	latmon_wait_switch_out(&slot, 100, false);
	latmon_wait_move(&slot, 150, 7, false);
	latmon_wait_waking(&slot, 200);
	assert_int_equal(latmon_wait_legs(&slot, 200, 300, 2, legs), 1);
	assert_int_equal(legs[0].start_ns, 200);
	assert_int_equal(legs[0].cpu, 2);
}

TEST(legs_stay_in_order_and_inside_the_wait_though_clocks_disagree)
{
	struct latmon_leg legs[LATMON_MAX_LEGS];
	struct latmon_slot slot = {};

	latmon_wait_switch_out(&slot, 100, true);
	latmon_wait_move(&slot, 150, 0, false);
	latmon_wait_move(&slot, 148, 1, false);
	latmon_wait_move(&slot, 202, 2, false);
	assert_int_equal(latmon_wait_legs(&slot, 100, 200, 3, legs), 4);
	assert_int_equal(legs[2].start_ns, 150);
	assert_int_equal(legs[3].start_ns, 200);
}

/* What really happened in one wait. */
struct truth {
	u64 start_ns;
	u64 late_ns;
	bool preempted;
	bool timer;
	unsigned int leg_count;
	struct latmon_leg legs[300];
};

static u64 now = 1000;

static u64 later(void)
{
	return now += 1 + random_below(100);
}

/* The task left the CPU just now, or is @still_running. Until it has left, it cannot be late. */
static void wake(struct latmon_slot *slot, struct truth *truth, bool still_running)
{
	const u64 left_ns = now;

	latmon_wait_waking(slot, later());
	truth->timer = random_below(2);
	if (truth->timer) {
		const u64 due_ns = now - 50 + random_below(70);

		latmon_wait_by_timer(slot, now, due_ns, 0);
		for (u64 ns = left_ns; ns < now && !still_running; ns++)
			truth->late_ns += ns >= due_ns;
	}
}

static void begin_wait(struct latmon_slot *slot, struct truth *truth)
{
	const bool woken_early = random_below(3) == 0;
	struct truth ignored = {};

	if (random_below(4) == 0) {
		wake(slot, &ignored, true);
		latmon_wait_drop_waking(slot, now);
	}
	truth->preempted = random_below(3) == 0;
	if (woken_early)
		wake(slot, truth->preempted ? &ignored : truth, true);
	latmon_wait_switch_out(slot, later(), truth->preempted);
	if (!woken_early && !truth->preempted) {
		assert_int_equal(latmon_wait_start(slot), 0);
		wake(slot, truth, false);
	}
	truth->start_ns = now;
	if (truth->preempted && random_below(2))
		wake(slot, &ignored, false);
}

static void wander(struct latmon_slot *slot, struct truth *truth)
{
	truth->leg_count = 1 + random_below(random_below(10) ? 7 : ARRAY_SIZE(truth->legs));
	truth->legs[0] = (struct latmon_leg){ truth->start_ns, random_below(8192) };
	for (unsigned int i = 1; i < truth->leg_count; i++) {
		latmon_wait_move(slot, later(), truth->legs[i - 1].cpu, false);
		truth->legs[i] = (struct latmon_leg){ now, random_below(8192) };
	}
}

/* With too many moves, one leg on no known CPU stands for all but the first few and the last. */
static void assert_legs(const struct latmon_slot *slot, const struct truth *truth)
{
	const struct latmon_leg *last = &truth->legs[truth->leg_count - 1];
	struct latmon_leg legs[LATMON_MAX_LEGS];
	const unsigned int count =
		latmon_wait_legs(slot, truth->start_ns, later(), last->cpu, legs);

	assert_int_equal(count, min(truth->leg_count, LATMON_MAX_LEGS));
	for (unsigned int i = 0; i < count; i++) {
		const struct latmon_leg *real = i + 1 < count ? &truth->legs[i] : last;
		const bool merged = count < truth->leg_count && i + 2 == count;

		assert_int_equal(legs[i].start_ns, real->start_ns);
		assert_int_equal(legs[i].cpu, merged ? LATMON_NONE : real->cpu);
	}
}

TEST(a_long_life_of_random_waits)
{
	struct latmon_slot slot = {};

	for (int i = 0; i < 20000; i++) {
		struct truth truth = {};

		begin_wait(&slot, &truth);
		wander(&slot, &truth);
		assert_int_equal(latmon_wait_start(&slot), truth.start_ns);
		assert_int_equal(latmon_wait_kind(&slot) == LATMON_KIND_PREEMPTED, truth.preempted);
		assert_int_equal(latmon_wait_is_timer(&slot), truth.timer);
		assert_int_equal(latmon_wait_timer_late(&slot), truth.late_ns);
		assert_legs(&slot, &truth);
		latmon_wait_switch_in(&slot);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_wakeup_wait_starts_at_the_waking),
		cmocka_unit_test(a_waking_before_the_switch_out_starts_at_the_switch_out),
		cmocka_unit_test(waking_a_preempted_task_changes_nothing),
		cmocka_unit_test(a_waking_of_a_running_task_is_dropped_but_not_its_successor),
		cmocka_unit_test(a_clock_that_steps_back_gives_no_negative_wait),
		cmocka_unit_test(moving_a_sleeping_task_is_no_leg),
		cmocka_unit_test(legs_stay_in_order_and_inside_the_wait_though_clocks_disagree),
		cmocka_unit_test(a_long_life_of_random_waits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
