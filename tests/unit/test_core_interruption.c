// SPDX-License-Identifier: GPL-2.0
/* Each nanosecond of an interruption goes to one handler or callback. */
#include <latmon/uapi.h>

#include "cases.h"
#include "core/interruption.h"

#define LONG_NS (5ULL * LATMON_MIN_CALLBACK_NS)
#define NAMES	3

static const char callbacks[2];
static struct latmon_interruption one;
static u64 now, ended_ns[NAMES + LATMON_INTERRUPTION_PIECES]; /* of the pieces, by name */

static void restart(void)
{
	latmon_interruption_clear(&one);
	memset(ended_ns, 0, sizeof(ended_ns));
	now = 1000;
}

static void enter(u32 type, u32 name, u64 then_ns)
{
	latmon_handler_enter(&one, type, name, now);
	now += then_ns;
}

static void leave(u64 then_ns)
{
	struct latmon_piece piece;

	if (latmon_handler_exit(&one, now, &piece))
		ended_ns[piece.name] += piece.ns;
	now += then_ns;
}

static void leave_callback(const void *key)
{
	struct latmon_piece piece;

	if (latmon_callback_exit(&one, key, now, &piece))
		ended_ns[piece.name] += piece.ns;
}

static void run_callback(const void *callback, u64 ns)
{
	latmon_callback_enter(&one, callback, callback, now);
	now += ns;
	leave_callback(callback);
}

static void check_piece(unsigned int index, u32 name, const void *callback, u64 ns)
{
	assert_true(index < one.count);
	assert_int_equal(one.pieces[index].name, name);
	assert_ptr_equal(one.pieces[index].callback, callback);
	assert_int_equal(one.pieces[index].ns, ns);
}

TEST(an_interrupt_in_a_softirqs_callback_is_not_the_callbacks_time)
{
	restart();
	enter(LATMON_CAUSE_SOFTIRQ, 1, 0);
	latmon_callback_enter(&one, callbacks, callbacks, now);
	now += LONG_NS;
	enter(LATMON_CAUSE_IRQ, 2, 3 * LONG_NS);
	leave(LONG_NS);
	leave_callback(callbacks);
	leave(0);
	check_piece(0, 2, NULL, 3 * LONG_NS);
	check_piece(1, 1, callbacks, 2 * LONG_NS);
	assert_true(one.count == 2 && !one.rounds && one.end_ns == now);
}

TEST(a_handler_that_carries_it_on_gets_the_time_between)
{
	restart();
	for (int round = 0; round < 2; round++) {
		enter(LATMON_CAUSE_IRQ, 1, 100);
		leave(7);
		enter(LATMON_CAUSE_SOFTIRQ, 2, 500);
		leave(3);
	}
	check_piece(0, 2, NULL, 1014);
	check_piece(1, 1, NULL, 203);
	assert_true(one.count == 2 && one.rounds == 2);
}

TEST(a_handler_goes_by_its_longest_callback_and_another_long_one_is_apart)
{
	restart();
	enter(LATMON_CAUSE_IRQ, 1, 10);
	run_callback(&callbacks[0], LONG_NS);
	run_callback(&callbacks[1], 2 * LONG_NS);
	run_callback(&callbacks[0], LATMON_MIN_CALLBACK_NS - 1);
	leave(0);
	check_piece(0, 1, &callbacks[1], 2 * LONG_NS + 10 + LATMON_MIN_CALLBACK_NS - 1);
	check_piece(1, 1, &callbacks[0], LONG_NS);
}

TEST(a_short_callback_is_not_blamed_for_a_slow_handler)
{
	restart();
	enter(LATMON_CAUSE_IRQ, 1, LONG_NS);
	run_callback(callbacks, 100);
	leave(0);
	check_piece(0, 1, NULL, LONG_NS + 100);
}

TEST(a_callback_within_another_is_a_part_of_that)
{
	restart();
	enter(LATMON_CAUSE_IRQ, 1, 0);
	latmon_callback_enter(&one, &callbacks[0], &callbacks[0], now);
	run_callback(&callbacks[1], LONG_NS);
	now += 3 * LONG_NS;
	leave_callback(&callbacks[0]);
	leave(0);
	check_piece(0, 1, &callbacks[0], 4 * LONG_NS);
}

TEST(of_too_many_sources_the_largest_stay_in_order)
{
	static const u32 names[] = { 3, 1, 6, 4, 5, 7, 2 };

	restart();
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		enter(LATMON_CAUSE_IRQ, names[i], 100ULL * names[i]);
		leave(0);
	}
	assert_int_equal(one.count, LATMON_INTERRUPTION_PIECES);
	for (unsigned int i = 0; i < one.count; i++)
		check_piece(i, 7 - i, NULL, 100ULL * (7 - i));
}

/* The model gives each step to the innermost handler that is not too deep. */
static void compare_with_model(void)
{
	u64 true_ns[NAMES] = {}, kept_ns = 0;
	u32 names[2 * LATMON_HANDLER_LEVELS];
	unsigned int depth = 0;

	restart();
	for (unsigned int step = 0; step < 40 || depth; step++) {
		const u64 ns = random_below(2 * LATMON_MIN_CALLBACK_NS);
		const void *callback = &callbacks[random_below(2)];
		const unsigned int action = !depth ? 0 : step < 40 ? random_below(4) : 1;

		if (action == 0 && depth < ARRAY_SIZE(names)) {
			names[depth] = random_below(NAMES);
			enter(LATMON_CAUSE_IRQ, names[depth++], 0);
		} else if (action == 1) {
			leave(0);
			depth--;
		} else if (action == 2) {
			latmon_callback_enter(&one, callback, callback, now);
		} else {
			leave_callback(callback);
		}
		if (depth) {
			true_ns[names[MIN(depth, LATMON_HANDLER_LEVELS) - 1]] += ns;
			now += ns;
		}
	}
	assert_memory_equal(ended_ns, true_ns, sizeof(true_ns));
	assert_true(!one.depth && one.start_ns == 1000 && one.end_ns == now);
	for (unsigned int i = 0; i < one.count; i++) {
		assert_true(!i || one.pieces[i].ns <= one.pieces[i - 1].ns);
		kept_ns += one.pieces[i].ns;
	}
	assert_in_range(kept_ns, one.count < LATMON_INTERRUPTION_PIECES ? now - 1000 : 1,
			now - 1000);
}

TEST(pieces_add_up_however_deep_the_handlers_nest)
{
	for (int round = 0; round < 2000; round++)
		compare_with_model();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_interrupt_in_a_softirqs_callback_is_not_the_callbacks_time),
		cmocka_unit_test(a_handler_that_carries_it_on_gets_the_time_between),
		cmocka_unit_test(
			a_handler_goes_by_its_longest_callback_and_another_long_one_is_apart),
		cmocka_unit_test(a_short_callback_is_not_blamed_for_a_slow_handler),
		cmocka_unit_test(a_callback_within_another_is_a_part_of_that),
		cmocka_unit_test(of_too_many_sources_the_largest_stay_in_order),
		cmocka_unit_test(pieces_add_up_however_deep_the_handlers_nest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
