// SPDX-License-Identifier: GPL-2.0
/* The ring's writer, against a reader that follows uapi.h. */
#include <pthread.h>
#include <sched.h>

#include "cases.h"
#include "core/ring.h"

#define SIZE 4096

struct numbered {
	struct latmon_record header;
	u64 number;
	u8 filling[];
};

/* The data comes last, so that the sanitizer sees a write past its end. */
static struct {
	struct latmon_ring_header header;
	u8 data[SIZE];
} pages;
static struct latmon_ring_reader reader;
static struct latmon_ring ring;
static u64 offered;

static struct seen {
	u64 delivered;
	u64 told_lost;
	u64 pads;
} seen;

static void reset(void)
{
	memset(&pages.header, 0, sizeof(pages.header));
	memset(pages.data, 0xaa, SIZE);
	reader.tail = 0;
	offered = 0;
	seen = (struct seen){};
	latmon_ring_init(&ring, &pages.header, sizeof(pages.header), SIZE, &reader, 5);
}

/* The two ways must be alike in all but the zeroing. */
static void *reserve_either_way(u32 size)
{
	struct latmon_record *record;

	if (offered % 3 == 1)
		return latmon_ring_reserve(&ring, LATMON_RECORD_WAIT, size, offered);
	record = latmon_ring_reserve_dirty(&ring, LATMON_RECORD_WAIT, size, offered);
	if (record)
		memset(record + 1, 0, size - sizeof(*record));
	return record;
}

static bool offer(u32 size)
{
	struct numbered *record = reserve_either_way(size);

	if (record) {
		record->number = offered;
		/* Added, so that a record that did not come zeroed reads wrong. */
		for (size_t i = 0; i < size - sizeof(*record); i++)
			record->filling[i] += (u8)offered;
		latmon_ring_commit(&ring);
	}
	offered++;
	return record;
}

static u32 random_size(void)
{
	return 16 + 8 * random_below(random_below(8) ? 8 : 200);
}

/* Each gap in the numbers must have been told of, just before the record that ends it. */
static void take(const struct latmon_record *record)
{
	const struct numbered *numbered = (const void *)record;

	assert_int_equal(record->cpu, 5);
	assert_in_range(record->size, 8, pages.data + SIZE - (const u8 *)record);
	if (record->type == LATMON_RECORD_PAD) {
		assert_ptr_equal((const u8 *)record + record->size, pages.data + SIZE);
		seen.pads++;
	} else if (record->type == LATMON_RECORD_LOST) {
		const struct latmon_lost *lost = (const void *)record;

		seen.told_lost += lost->count;
		assert_int_equal(lost->time_ns, seen.delivered + seen.told_lost);
	} else {
		assert_int_equal(numbered->number, seen.delivered++ + seen.told_lost);
		for (size_t i = 0; i < record->size - sizeof(*numbered); i++)
			assert_int_equal(numbered->filling[i], (u8)numbered->number);
	}
}

static void drain(u64 limit)
{
	const u64 head = smp_load_acquire(&pages.header.head);
	u64 tail = reader.tail;

	while (tail != head && limit--) {
		const struct latmon_record *record = (const void *)&pages.data[tail % SIZE];

		take(record);
		tail += record->size;
	}
	smp_store_release(&reader.tail, tail);
}

static void assert_all_accounted_for(void)
{
	drain(UINT64_MAX);
	assert_int_equal(pages.header.produced, offered);
	assert_int_equal(seen.delivered + pages.header.lost, offered);
	assert_true(offer(16));
	drain(UINT64_MAX);
	assert_int_equal(seen.told_lost, pages.header.lost);
}

TEST(the_ring_fills_to_its_last_byte)
{
	reset();
	for (int i = 0; i < SIZE / 64; i++)
		assert_true(offer(64));
	assert_int_equal(latmon_ring_used(&ring), SIZE);
	assert_false(offer(16));
	assert_all_accounted_for();
	assert_int_equal(seen.pads, 0);
}

TEST(no_tail_frees_a_record_that_is_not_published)
{
	reset();
	assert_non_null(latmon_ring_reserve(&ring, LATMON_RECORD_WAIT, SIZE - 512, 0));
	reader.tail = ring.head;
	assert_null(latmon_ring_reserve(&ring, LATMON_RECORD_WAIT, 1024, 0));
}

TEST(a_retracted_record_gives_its_room_back_if_it_is_the_last)
{
	struct latmon_wait *first, *second;
	const struct latmon_lost *lost;

	reset();
	first = latmon_ring_reserve(&ring, LATMON_RECORD_WAIT, 512, 0);
	for (int i = 0; i < 100; i++) {
		second = latmon_ring_reserve(&ring, LATMON_RECORD_WAIT, 1024, 0);
		latmon_ring_retract(&ring, second);
	}
	latmon_ring_retract(&ring, first);
	latmon_ring_thin(&ring);
	assert_non_null(latmon_ring_reserve(&ring, LATMON_RECORD_WAIT, 1024, 0));
	lost = (const void *)pages.data;
	assert_int_equal(lost->header.type, LATMON_RECORD_LOST);
	assert_int_equal(lost->thinned, 1);
	lost = (const void *)&pages.data[512];
	assert_int_equal(lost->count, 101);
	assert_int_equal(lost->thinned, 101);
	assert_int_equal(pages.header.produced - pages.header.lost, 1);
}

TEST(a_record_that_would_wrap_comes_after_a_pad)
{
	reset();
	assert_true(offer(SIZE - 8));
	drain(1);
	assert_true(offer(16));
	assert_int_equal(pages.header.head, SIZE + 16);
	assert_all_accounted_for();
	assert_int_equal(seen.pads, 1);
}

TEST(a_record_is_unseen_until_committed)
{
	reset();
	assert_non_null(latmon_ring_reserve(&ring, LATMON_RECORD_TICK, 32, 0));
	assert_null(latmon_ring_peek(&ring));
	latmon_ring_commit(&ring);
	assert_ptr_equal(latmon_ring_peek(&ring), pages.data);
}

static void offer_to_a_slow_reader(void)
{
	for (int i = 0; i < 50000; i++) {
		offer(random_size());
		if (random_below(20) == 0)
			drain(random_below(40));
	}
	assert_all_accounted_for();
	assert_true(seen.pads && seen.told_lost && seen.delivered > 25000);
}

TEST(delivered_plus_lost_is_produced)
{
	reset();
	offer_to_a_slow_reader();
}

TEST(positions_can_wrap_around_64_bits)
{
	reset();
	ring.head = -3ULL * SIZE;
	pages.header.head = ring.head;
	reader.tail = ring.head;
	offer_to_a_slow_reader();
}

TEST(the_reader_in_the_kernel_gets_all_but_pads)
{
	const struct latmon_record *record;

	reset();
	for (int i = 0; i < 20000; i++) {
		offer(random_size());
		while (random_below(2) && (record = latmon_ring_peek(&ring))) {
			take(record);
			latmon_ring_consume(&ring, record);
		}
	}
	assert_int_equal(seen.pads, 0);
	assert_all_accounted_for();
}

TEST(a_tail_out_of_range_makes_the_ring_look_full)
{
	static const u64 distances[] = { 1, 8, 16, SIZE, 1ULL << 32, 1ULL << 63, -SIZE - 1ULL };

	reset();
	for (size_t i = 0; i < ARRAY_SIZE(distances); i++) {
		const u64 head = pages.header.head;

		reader.tail = head + distances[i];
		assert_false(offer(16));
		assert_int_equal(pages.header.head, head);
		reader.tail = head;
		assert_all_accounted_for();
	}
}

TEST(no_tail_makes_the_writer_stray)
{
	reset();
	for (int i = 0; i < 50000; i++) {
		const u64 head = pages.header.head;

		reader.tail = head + SIZE - random_below(3ULL * SIZE);
		offer(random_size());
		reader.tail = head;
		drain(UINT64_MAX);
	}
	assert_all_accounted_for();
}

static void *write_many(void *done)
{
	for (int i = 0; i < 200000; i++) {
		if (!offer(random_size()) && i % 128 == 0)
			sched_yield();
	}
	smp_store_release((bool *)done, true);
	return NULL;
}

TEST(a_reader_in_another_thread_sees_whole_records)
{
	static bool done;
	pthread_t writer;

	reset();
	assert_int_equal(pthread_create(&writer, NULL, write_many, &done), 0);
	while (!smp_load_acquire(&done)) {
		drain(UINT64_MAX);
		if (!latmon_ring_used(&ring))
			sched_yield();
	}
	pthread_join(writer, NULL);
	assert_all_accounted_for();
}

static u64 until_ns;

static void reset_to_overwrite(void)
{
	reset();
	until_ns = LATMON_NEVER;
	latmon_ring_set_overwriting(&ring, &until_ns);
	ring.reader = NULL; /* it must never look */
}

/* Checks what a reader would find now, and returns the number of the oldest record. */
static u64 read_overwritten(void)
{
	u64 tail = pages.header.oldest, first = UINT64_MAX, held = 0;

	assert_in_range(pages.header.head - tail, 1, SIZE);
	while (tail != pages.header.head) {
		const struct numbered *record = (const void *)&pages.data[tail % SIZE];

		if (record->header.type == LATMON_RECORD_WAIT && !held++) {
			first = record->number;
			seen = (struct seen){ .delivered = first };
		}
		if (held)
			take(&record->header);
		tail += record->header.size;
	}
	assert_int_equal(held + pages.header.lost + pages.header.overwritten, offered);
	assert_int_equal(pages.header.produced, offered);
	return first;
}

TEST(an_overwriting_ring_gives_up_no_more_than_it_must)
{
	reset_to_overwrite();
	for (int i = 0; i < 1000; i++)
		assert_true(offer(64));
	assert_int_equal(read_overwritten(), 1000 - SIZE / 64);
}

/* The time is the record's number. Returns how many came in time but were refused. */
static u64 offer_aftermath(void)
{
	const u64 fired_at = pages.header.head;
	u64 crowded_out = 0;

	for (u64 left = 1 + random_below(100); left; left--) {
		const bool in_time = offered <= until_ns;
		const bool has_room = pages.header.head - fired_at < SIZE / 4;

		assert_int_equal(latmon_ring_has_room(&ring, 16), has_room);
		assert_int_equal(offer(16 + 8 * random_below(20)), in_time && has_room);
		crowded_out += in_time && !has_room;
	}
	return crowded_out;
}

TEST(held_plus_lost_plus_overwritten_is_produced_and_the_lead_up_survives)
{
	reset_to_overwrite();
	ring.head = -30ULL * SIZE;
	ring.oldest = ring.head;
	for (int round = 0; round < 2000; round++) {
		u64 fired, fired_at, crowded_out;

		for (u64 left = 1 + random_below(60); left; left--)
			assert_true(offer(random_size()));
		fired = offered;
		fired_at = pages.header.head;
		until_ns = fired + random_below(40);
		crowded_out = offer_aftermath();
		until_ns = 0;
		for (u64 left = random_below(3); left; left--)
			assert_false(offer(16));
		assert_true(read_overwritten() < fired);
		/* Three quarters, less a large record that had to go whole. */
		assert_true(round < 10 || fired_at - pages.header.oldest >= SIZE / 4);
		assert_int_equal(pages.header.crowded_out, crowded_out);
		latmon_ring_reopen(&ring);
		until_ns = LATMON_NEVER;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_ring_fills_to_its_last_byte),
		cmocka_unit_test(no_tail_frees_a_record_that_is_not_published),
		cmocka_unit_test(a_retracted_record_gives_its_room_back_if_it_is_the_last),
		cmocka_unit_test(a_record_that_would_wrap_comes_after_a_pad),
		cmocka_unit_test(a_record_is_unseen_until_committed),
		cmocka_unit_test(delivered_plus_lost_is_produced),
		cmocka_unit_test(positions_can_wrap_around_64_bits),
		cmocka_unit_test(the_reader_in_the_kernel_gets_all_but_pads),
		cmocka_unit_test(a_tail_out_of_range_makes_the_ring_look_full),
		cmocka_unit_test(no_tail_makes_the_writer_stray),
		cmocka_unit_test(a_reader_in_another_thread_sees_whole_records),
		cmocka_unit_test(an_overwriting_ring_gives_up_no_more_than_it_must),
		cmocka_unit_test(
			held_plus_lost_plus_overwritten_is_produced_and_the_lead_up_survives),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
