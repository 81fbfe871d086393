// SPDX-License-Identifier: GPL-2.0
/* The flight recorder's rate, its choice of captures, and its cutting of the rings. */
#include <stdio.h>

#include "cases.h"
#include "flight/store.h"
#include "core/ring.h"
#include "flight/window.h"
#include "base/duration.h"

#define GAP_NS	  (10 * NS_PER_S)
#define RING_SIZE 4096

TEST(saves_are_a_gap_apart_and_no_spike_is_lost_to_a_milder_one)
{
	struct holdoff holdoff = { .gap_ns = GAP_NS };
	uint64_t now = GAP_NS, saved_at = 0, saved_ns = 0, worst_since = 0, deferred = 0;

	for (int i = 0; i < 50000; i++) {
		const uint64_t next = now + random_below(GAP_NS / (random_below(8) ? 4 : 1));
		const bool spike = next < holdoff_deadline(&holdoff, now);
		const uint64_t delay_ns = spike ? 1 + random_below(1000) : 0;

		now = spike ? next : holdoff_deadline(&holdoff, now);
		if (spike && delay_ns >= holdoff_floor(&holdoff, now))
			holdoff_note_taken(&holdoff, delay_ns);
		worst_since = MAX(worst_since, delay_ns);
		if (!holdoff_may_save(&holdoff, now)) {
			/* Past the hold-off, nothing may be left but what a worse one stands for. */
			if (now >= saved_at + GAP_NS) {
				assert_true(!spike && worst_since <= saved_ns);
				worst_since = 0;
			}
			continue;
		}
		assert_true(now >= saved_at + GAP_NS);
		assert_int_equal(holdoff.worst_ns, worst_since);
		deferred += !spike;
		saved_at = now;
		saved_ns = holdoff.worst_ns;
		worst_since = 0;
		holdoff_note_saved(&holdoff, false, now);
	}
	assert_true(deferred > 1000);
}

TEST(failures_are_retried_sooner_than_the_gap_and_ever_later)
{
	static const uint64_t seconds[] = { 1, 2, 4, 8, 10, 10 };
	struct holdoff holdoff = { .gap_ns = GAP_NS };

	for (size_t i = 0; i < ARRAY_SIZE(seconds); i++) {
		holdoff_note_lost(&holdoff, 5, 0);
		assert_int_equal(holdoff_floor(&holdoff, seconds[i] * NS_PER_S - 1), 6);
		assert_int_equal(holdoff_floor(&holdoff, seconds[i] * NS_PER_S), 0);
	}
	holdoff_note_saved(&holdoff, false, 0);
	holdoff_note_taken(&holdoff, 7);
	holdoff_note_lost(&holdoff, 8, 1);
	assert_true(!holdoff_may_save(&holdoff, GAP_NS - 1) && holdoff_may_save(&holdoff, GAP_NS));
	holdoff_note_saved(&holdoff, true, GAP_NS);
	assert_int_equal(holdoff_deadline(&holdoff, GAP_NS), GAP_NS + NS_PER_S);
}

static bool outranks(const struct stored_capture *a, const struct stored_capture *b)
{
	return a->delay_us != b->delay_us ? a->delay_us > b->delay_us :
					    strcmp(a->name, b->name) < 0;
}

TEST(a_capture_is_kept_exactly_if_it_fits_beside_the_worse_ones)
{
	struct stored_capture all[12];

	for (int round = 0; round < 2000; round++) {
		const uint64_t max_count = 1 + random_below(12), max_bytes = random_below(600);

		for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
			all[i] = (struct stored_capture){ .delay_us = random_below(8),
							  .size = random_below(150) };
			snprintf(all[i].name, sizeof(all[i].name), "%02zu", i * 5 % 12);
		}
		keep_worst(all, ARRAY_SIZE(all), max_count, max_bytes);
		for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
			uint64_t count = 1, bytes = all[i].size;

			for (size_t j = 0; j < ARRAY_SIZE(all); j++) {
				count += all[j].keep && outranks(&all[j], &all[i]);
				bytes +=
					all[j].keep && outranks(&all[j], &all[i]) ? all[j].size : 0;
			}
			assert_int_equal(all[i].keep, count <= max_count && bytes <= max_bytes);
		}
	}
}

static struct {
	struct latmon_ring_header header;
	u8 data[RING_SIZE];
} pages[2];
static struct latmon_ring rings[2];
static u64 until_ns;

static struct played {
	uint64_t first_ns, last_ns, ticks, lost, waits_kept;
} played;

static void reset_rings(void)
{
	memset(pages, 0, sizeof(pages));
	until_ns = LATMON_NEVER;
	for (u32 cpu = 0; cpu < 2; cpu++) {
		latmon_ring_init(&rings[cpu], &pages[cpu].header, sizeof(pages[cpu].header),
				 RING_SIZE, NULL, cpu);
		latmon_ring_set_overwriting(&rings[cpu], &until_ns);
	}
}

static void put_switch(u32 cpu, u64 now, u64 wait_ns)
{
	struct latmon_switch *change =
		latmon_ring_reserve(&rings[cpu], LATMON_RECORD_SWITCH, sizeof(*change), now);

	if (!change)
		return;
	change->time_ns = now;
	change->wait_ns = wait_ns;
	change->off_cpu_ns = wait_ns;
	change->flags = LATMON_SWITCH_NEXT_WOKEN;
	latmon_ring_commit(&rings[cpu]);
}

static void put_tick(u32 cpu, u64 now, u64 late_ns)
{
	struct latmon_tick *tick =
		latmon_ring_reserve(&rings[cpu], LATMON_RECORD_TICK, sizeof(*tick), now);

	tick->time_ns = now;
	tick->late_ns = late_ns;
	latmon_ring_commit(&rings[cpu]);
}

static int note_played(void *context, const struct latmon_record *record)
{
	const struct latmon_switch *change = record_as_switch(record);
	const struct window *window = context;

	assert_true(record_time(record) >= played.last_ns);
	played.last_ns = record_time(record);
	played.first_ns = played.first_ns ?: played.last_ns;
	played.ticks += !!record_as_tick(record);
	played.lost += record_as_lost(record) ? record_as_lost(record)->count : 0;
	if (change) {
		assert_true(change->time_ns - MAX(change->wait_ns, change->off_cpu_ns) >=
			    window->start_ns);
		played.waits_kept += !!(change->flags & LATMON_SWITCH_NEXT_WOKEN);
	}
	return 0;
}

/* Returns whether all of @before_ns was there. */
static bool play(struct window *window, uint64_t before_ns)
{
	struct error error;
	bool whole;

	played = (struct played){};
	for (u32 cpu = 0; cpu < 2; cpu++)
		assert_int_equal(window_add_ring(window, &pages[cpu].header, &error), 0);
	whole = window_cut(window, before_ns);
	assert_int_equal(window_replay(window, note_played, window), 0);
	window_free(window);
	return whole;
}

TEST(a_window_starts_ahead_of_its_earliest_spike_and_is_as_bad_as_its_worst)
{
	struct window window = { .threshold_ns = 50, .fired_ns = 1000, .end_ns = 1100 };

	reset_rings();
	put_tick(0, 500, 400);
	put_switch(1, 699, 0);
	put_switch(1, 710, 11);
	put_switch(0, 720, 20);
	put_tick(0, 1000, 60);
	put_tick(1, 1050, 250);
	assert_true(play(&window, 100));
	assert_int_equal(window.start_ns, 700);
	assert_int_equal(window.worst_ns, 250);
	assert_int_equal(window.worst_time_ns, 1050);
	assert_memory_equal(&played, &((struct played){ 710, 1050, 2, 0, 1 }), sizeof(played));
}

TEST(a_busy_cpu_shortens_the_window_and_its_losses_are_told)
{
	struct window window = { .threshold_ns = 5, .fired_ns = 1000, .end_ns = 1100 };
	const u64 fit = RING_SIZE / sizeof(struct latmon_switch);

	reset_rings();
	put_switch(0, 500, 0);
	for (u64 now = 1; now < 1000; now++)
		put_switch(1, now, 0);
	until_ns = 1100;
	put_tick(0, 1000, 5);
	for (u64 now = 1001; now < 2000; now++)
		put_switch(1, now, 0);
	assert_false(play(&window, 900));
	assert_in_range(window.start_ns, 1000 - fit * 3 / 4 - 1, 1000 - fit * 3 / 4 + 2);
	assert_int_equal(played.first_ns, window.start_ns);
	assert_int_equal(played.lost, 1100 - played.last_ns);
	assert_int_equal(played.ticks, 1);
}

TEST(a_cpu_that_went_idle_before_the_window_is_idle_from_its_start)
{
	struct window window = { .threshold_ns = 5, .fired_ns = 1000, .end_ns = 1100 };
	struct latmon_sample *sample;

	reset_rings();
	sample = latmon_ring_reserve(&rings[1], LATMON_RECORD_SAMPLE, sizeof(*sample), 7);
	sample->time_ns = 7;
	sample->flags = LATMON_SAMPLE_STOPPED;
	latmon_ring_commit(&rings[1]);
	put_tick(0, 1000, 5);
	assert_true(play(&window, 100));
	assert_int_equal(played.first_ns, window.start_ns);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(saves_are_a_gap_apart_and_no_spike_is_lost_to_a_milder_one),
		cmocka_unit_test(failures_are_retried_sooner_than_the_gap_and_ever_later),
		cmocka_unit_test(a_capture_is_kept_exactly_if_it_fits_beside_the_worse_ones),
		cmocka_unit_test(
			a_window_starts_ahead_of_its_earliest_spike_and_is_as_bad_as_its_worst),
		cmocka_unit_test(a_cpu_that_went_idle_before_the_window_is_idle_from_its_start),
		cmocka_unit_test(a_busy_cpu_shortens_the_window_and_its_losses_are_told),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
