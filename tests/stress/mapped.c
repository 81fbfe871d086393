// SPDX-License-Identifier: GPL-2.0
/* A reader of mapped rings, in both modes. */
#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stress.h"

struct ring {
	const struct latmon_ring_header *header;
	struct latmon_ring_reader *reader;
	uint64_t delivered, told_lost, last_ns;
};

static void *map(const struct monitor *monitor, uint64_t offset, size_t size, int protection)
{
	void *address = mmap(NULL, size, protection, MAP_SHARED, monitor->fd, (off_t)offset);

	if (address == MAP_FAILED)
		err(1, "mapping offset %#" PRIx64, offset);
	return address;
}

static void map_new_rings(const struct monitor *monitor, struct ring rings[MAX_CPUS])
{
	const size_t page = getpagesize();
	uint8_t seen = 0;

	CALL(monitor->fd, GET_CPUS,
	     &SIZED(latmon_cpus, .set = LATMON_CPUS_SEEN, .bitmap = (uintptr_t)&seen,
		    .bitmap_size = 1));
	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (!(seen & 1U << cpu) || rings[cpu].header)
			continue;
		rings[cpu].header =
			map(monitor, LATMON_MMAP_RING(cpu), page + monitor->ring_size, PROT_READ);
		rings[cpu].reader =
			map(monitor, LATMON_MMAP_READER(cpu), page, PROT_READ | PROT_WRITE);
	}
}

/* The kernel's fast clock can step back by nanoseconds. */
static void audit_order(struct ring *ring, const struct latmon_record *record)
{
	uint64_t time_ns;

	if (record->type == LATMON_RECORD_PAD)
		return;
	time_ns = ((const struct latmon_lost *)record)->time_ns;
	REQUIRE(time_ns + 1000 >= ring->last_ns, "type %u at %" PRIu64 " after %" PRIu64,
		record->type, time_ns, ring->last_ns);
	ring->last_ns = time_ns;
}

/* Returns where it ended. */
static uint64_t walk(const struct monitor *monitor, struct ring *ring, uint64_t tail)
{
	const struct latmon_ring_header *header = ring->header;
	const uint64_t head = __atomic_load_n(&header->head, __ATOMIC_ACQUIRE);

	REQUIRE(head - tail <= header->data_size, "%" PRIu64 " and %" PRIu64, head, tail);
	while (tail != head) {
		const uint64_t offset = tail & (header->data_size - 1);
		const void *body = (const char *)header + header->data_offset + offset;
		const struct latmon_record *record = body;

		REQUIRE(record->size && !(record->size % 8) && record->size <= head - tail &&
				offset + record->size <= header->data_size &&
				record->cpu == header->cpu,
			"type %u, size %u, CPU %u", record->type, record->size, record->cpu);
		if (record->type == LATMON_RECORD_LOST)
			ring->told_lost += ((const struct latmon_lost *)body)->count;
		else if (record->type != LATMON_RECORD_PAD)
			ring->delivered++;
		audit_order(ring, record);
		audit_record(monitor, record);
		tail += record->size;
	}
	return tail;
}

static void drain(const struct monitor *monitor, struct ring rings[MAX_CPUS])
{
	map_new_rings(monitor, rings);
	for (struct ring *ring = rings; ring < rings + MAX_CPUS; ring++)
		if (ring->header)
			__atomic_store_n(&ring->reader->tail,
					 walk(monitor, ring, ring->reader->tail), __ATOMIC_RELEASE);
}

/* Reading removes nothing, so each look counts afresh. */
static void look_while_frozen(const struct monitor *monitor, struct ring rings[MAX_CPUS])
{
	CALL(monitor->fd, FREEZE, NULL);
	CALL(monitor->fd, GET_SPIKE, &SIZED(latmon_spike));
	map_new_rings(monitor, rings);
	for (struct ring *ring = rings; ring < rings + MAX_CPUS; ring++) {
		uint64_t head;

		if (!ring->header)
			continue;
		ring->delivered = 0;
		ring->told_lost = 0;
		ring->last_ns = 0;
		head = walk(monitor, ring, ring->header->oldest);
		REQUIRE(head == __atomic_load_n(&ring->header->head, __ATOMIC_ACQUIRE),
			"frozen ring %u moved", ring->header->cpu);
	}
	CALL(monitor->fd, THAW, NULL);
	board->counts[FREEZES]++;
}

static struct tally settle(const struct ring *ring)
{
	const struct latmon_ring_header *header = ring->header;
	const uint64_t accounted = ring->delivered + header->lost + header->overwritten;

	REQUIRE(accounted == header->produced, "%" PRIu64 " + %llu + %llu and %llu",
		ring->delivered, header->lost, header->overwritten, header->produced);
	REQUIRE(ring->told_lost <= header->lost, "%" PRIu64 " and %llu", ring->told_lost,
		header->lost);
	board->counts[DELIVERED] += ring->delivered;
	return (struct tally){ .produced = accounted, .lost = header->lost };
}

void read_mapped(struct monitor *monitor)
{
	const bool overwrites = monitor->flags & LATMON_CONFIG_OVERWRITE;
	struct pollfd news = { .fd = monitor->fd, .events = POLLIN };
	struct ring rings[MAX_CPUS] = {};

	do {
		sleep_for(random_below(100 * MS));
		/* Without a timeout, so that a missed wakeup hangs the run. */
		if (poll(&news, 1, -1) < 0)
			err(1, "poll");
		(overwrites ? look_while_frozen : drain)(monitor, rings);
	} while (!(news.revents & POLLHUP));
	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++)
		if (rings[cpu].header)
			monitor->read[cpu] = settle(&rings[cpu]);
}
