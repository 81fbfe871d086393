// SPDX-License-Identifier: GPL-2.0
/* The reader, against a writer that follows uapi.h in a sparse file laid out like the device. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cases.h"
#include "source/module/rings.h"

#define CPUS	  6
#define RING_SIZE 4096

struct writer {
	struct latmon_ring_header *header;
	const struct latmon_ring_reader *reader;
	uint64_t told; /* the drops that LOST records have told of */
	uint64_t told_thinned;
};

static struct writer writers[CPUS];
static struct rings rings;
static struct error error;
static struct {
	uint64_t events, lost, thinned, latest_ns;
} seen;

static int set_up(void **state __maybe_unused)
{
	int fd = memfd_create("rings", 0), page = getpagesize();
	struct cpuset cpus = {};

	assert_int_equal(ftruncate(fd, LATMON_MMAP_READER(CPUS)), 0);
	for (unsigned int cpu = 0; cpu < CPUS; cpu++) {
		writers[cpu] = (struct writer){
			.header = mmap(NULL, page + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
				       fd, LATMON_MMAP_RING(cpu)),
			.reader = mmap(NULL, page, PROT_READ, MAP_SHARED, fd,
				       LATMON_MMAP_READER(cpu)),
		};
		*writers[cpu].header = (struct latmon_ring_header){
			.version = LATMON_RING_VERSION,
			.cpu = cpu,
			.data_offset = page,
			.data_size = RING_SIZE,
		};
		cpuset_add(&cpus, cpu);
	}
	memset(&seen, 0, sizeof(seen));
	assert_int_equal(rings_map(&rings, fd, &cpus, RING_SIZE, &error), 0);
	return close(fd);
}

static int tear_down(void **state __maybe_unused)
{
	rings_unmap(&rings);
	return 0;
}

static bool put(struct writer *writer, const void *record, size_t size)
{
	struct latmon_ring_header *header = writer->header;
	void *data = (void *)header + header->data_offset;
	size_t rest = RING_SIZE - header->head % RING_SIZE;
	const struct latmon_record pad = { LATMON_RECORD_PAD, rest < size ? rest : 0, 0 };

	if (header->head + pad.size + size - writer->reader->tail > RING_SIZE)
		return false;
	memcpy(data + header->head % RING_SIZE, &pad, sizeof(pad));
	memcpy(data + (header->head + pad.size) % RING_SIZE, record, size);
	header->head += pad.size + size;
	return true;
}

static struct latmon_switch switch_at(uint64_t time_ns)
{
	return (struct latmon_switch){
		.header = { LATMON_RECORD_SWITCH, sizeof(struct latmon_switch), 0 },
		.time_ns = time_ns,
	};
}

/* Mostly switches, which have a way of their own when they come in a row. */
static bool put_event(struct writer *writer, uint64_t time_ns)
{
	const struct latmon_tick tick = { .header = { LATMON_RECORD_TICK, sizeof(tick), 0 },
					  .time_ns = time_ns };
	const struct latmon_switch change = switch_at(time_ns);

	return random_below(4) ? put(writer, &change, sizeof(change)) :
				 put(writer, &tick, sizeof(tick));
}

static void produce(struct writer *writer, uint64_t time_ns)
{
	const struct latmon_lost lost = {
		.header = { LATMON_RECORD_LOST, sizeof(lost), 0 },
		.time_ns = time_ns,
		.count = writer->header->lost - writer->told,
		.thinned = writer->header->thinned - writer->told_thinned,
	};

	if (lost.count && put(writer, &lost, sizeof(lost))) {
		writer->told += lost.count;
		writer->told_thinned += lost.thinned;
	}
	if (writer->told != writer->header->lost || !put_event(writer, time_ns))
		writer->header->lost++;
}

static int count_record(void *context __maybe_unused, const struct latmon_record *record)
{
	if (record_as_lost(record)) {
		assert_int_not_equal(record_as_lost(record)->count, 0);
		seen.lost += record_as_lost(record)->count;
		seen.thinned += record_thinned(record);
	} else if (record_as_tick(record) || record_as_switch(record)) {
		assert_true(record_time(record) > seen.latest_ns);
		seen.latest_ns = record_time(record);
		seen.events++;
	}
	return 0;
}

static int drain(unsigned int limit)
{
	return rings_drain(&rings, limit, count_record, NULL, &error);
}

TEST(records_come_in_order_and_each_drop_is_told_once)
{
	uint64_t produced = 0, thinned = 0;

	for (int round = 0; round < 2000; round++) {
		unsigned int limit = random_below(400);
		int count;

		for (uint64_t bursts = random_below(60); bursts; bursts--) {
			struct writer *writer = &writers[random_below(CPUS)];

			for (uint64_t left = random_below(8); left; left--)
				produce(writer, ++produced);
			if (random_below(4))
				continue;
			writer->header->thinned++;
			writer->header->lost++;
			thinned++;
		}
		count = drain(limit);
		assert_in_range(count, 0, limit);
		if (count == (int)limit)
			continue;
		assert_int_equal(seen.events + seen.lost, produced + thinned);
		assert_int_equal(seen.thinned, thinned);
	}
	assert_in_range(seen.lost - seen.thinned, 1000, produced / 2);
}

TEST(a_lost_record_may_be_shorter_or_longer_than_its_structure)
{
	const uint64_t older[] = { LATMON_RECORD_LOST | 24 << 16, 1, 5 };
	const uint64_t newer[] = { LATMON_RECORD_LOST | 48 << 16, 2, 7, 3, ~0ULL, ~0ULL };

	put(&writers[0], older, sizeof(older));
	put(&writers[0], newer, sizeof(newer));
	assert_int_equal(drain(10), 2);
	assert_int_equal(seen.lost, 12);
	assert_int_equal(seen.thinned, 3);
}

TEST(a_record_of_a_newer_type_is_stepped_over)
{
	const struct latmon_record newer[3] = { { 999, sizeof(newer), 0 } };

	put(&writers[1], newer, sizeof(newer));
	produce(&writers[1], 1);
	assert_int_equal(drain(10), 2);
	assert_int_equal(seen.events, 1);
}

TEST(a_record_without_a_size_is_an_error_and_no_loop)
{
	const struct latmon_record empty = { LATMON_RECORD_PAD, 0, 0 };

	put(&writers[2], &empty, sizeof(empty));
	assert_int_equal(drain(10), -EPROTO);
	assert_mentions(error.message, "CPU 2");
}

TEST(a_damaged_switch_among_sound_ones_is_an_error)
{
	for (uint64_t time_ns = 1; time_ns < 9; time_ns++) {
		struct latmon_switch change = switch_at(time_ns);

		memset(change.next.comm, time_ns == 6 ? 'x' : 0, sizeof(change.next.comm));
		put(&writers[0], &change, sizeof(change));
	}
	assert_int_equal(drain(10), -EPROTO);
	assert_int_equal(seen.events, 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(records_come_in_order_and_each_drop_is_told_once,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(
			a_lost_record_may_be_shorter_or_longer_than_its_structure, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(a_record_of_a_newer_type_is_stepped_over, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_record_without_a_size_is_an_error_and_no_loop,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_damaged_switch_among_sound_ones_is_an_error,
						set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
