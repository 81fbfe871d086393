// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "source/module/rings.h"

/* The most bytes that are handed over before the kernel hears that it may reuse them. */
#define MAX_RUN 16384

/* Since the monitor's start. */
struct drops {
	uint64_t full;
	uint64_t thinned;
};

struct ring {
	const struct latmon_ring_header *header;
	struct latmon_ring_reader *reader;
	const void *data;
	size_t size;
	uint64_t tail;

	/* From the header, as this drain began. */
	uint64_t head;
	struct drops lost;

	/* A drop shows in the header at once and in a LOST record later, but is reported once. */
	struct drops lost_in_records;
	struct drops lost_reported;

	enum {
		NEXT_NONE,
		NEXT_RECORD,
		NEXT_LOSS
	} next;
	uint64_t time_ns; /* of the next item, or else of the last */
};

static bool layout_is_known(const struct latmon_ring_header *header, size_t length)
{
	return header->version == LATMON_RING_VERSION && header->data_size &&
	       powerof2(header->data_size) &&
	       (uint64_t)header->data_offset + header->data_size <= length;
}

static int cannot_map(unsigned int cpu, struct error *error)
{
	return error_set(error, errno, "cannot map the ring of CPU %u: %m", cpu);
}

int ring_map_data(const struct latmon_ring_header **header, int fd, unsigned int cpu,
		  size_t ring_size, struct error *error)
{
	const size_t length = getpagesize() + ring_size;

	*header = mmap(NULL, length, PROT_READ, MAP_SHARED, fd, LATMON_MMAP_RING(cpu));
	if (*header == MAP_FAILED)
		return cannot_map(cpu, error);
	if (layout_is_known(*header, length))
		return 0;
	ring_unmap_data(*header, ring_size);
	return error_set(
		error, EPROTO,
		"the ring of CPU %u has an unknown layout; install the module and the tools from one release",
		cpu);
}

void ring_unmap_data(const struct latmon_ring_header *header, size_t ring_size)
{
	munmap((void *)header, getpagesize() + ring_size);
}

static void ring_unmap(struct ring *ring)
{
	ring_unmap_data(ring->header, ring->size);
	munmap(ring->reader, getpagesize());
}

static int ring_map(struct ring *ring, int fd, unsigned int cpu, size_t ring_size,
		    struct error *error)
{
	int err;

	*ring = (struct ring){ .size = ring_size };
	err = ring_map_data(&ring->header, fd, cpu, ring_size, error);
	if (err)
		return err;
	ring->reader = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			    LATMON_MMAP_READER(cpu));
	if (ring->reader == MAP_FAILED) {
		err = cannot_map(cpu, error);
		ring_unmap_data(ring->header, ring_size);
		return err;
	}
	ring->data = (const void *)ring->header + ring->header->data_offset;
	ring->tail = ring->reader->tail;
	return 0;
}

int rings_map(struct rings *rings, int fd, const struct cpuset *cpus, size_t ring_size,
	      struct error *error)
{
	cpuset_for_each(cpu, cpus) {
		struct ring ring;
		int err;

		if (cpuset_has(&rings->mapped, cpu))
			continue;
		err = ring_map(&ring, fd, cpu, ring_size, error);
		if (err)
			return err;
		*array_append(rings->rings, rings->count) = ring;
		rings->ready = xrealloc(rings->ready, rings->count * sizeof(struct ring *));
		cpuset_add(&rings->mapped, cpu);
	}
	return 0;
}

void rings_unmap(struct rings *rings)
{
	for (size_t i = 0; i < rings->count; i++)
		ring_unmap(&rings->rings[i]);
	free(rings->rings);
	free(rings->ready);
	*rings = (struct rings){};
}

static size_t tail_offset(const struct ring *ring)
{
	return ring->tail & (ring->header->data_size - 1);
}

static const struct latmon_record *tail_record(const struct ring *ring)
{
	return ring->data + tail_offset(ring);
}

/* The bytes from the tail to the head, or to the end of the data if that comes first. */
static size_t available(const struct ring *ring)
{
	return MIN(ring->head - ring->tail, ring->header->data_size - tail_offset(ring));
}

static void consume(struct ring *ring, size_t size)
{
	ring->tail += size;
	/* Pairs with the kernel's acquire of the tail, after which it may reuse the space. */
	__atomic_store_n(&ring->reader->tail, ring->tail, __ATOMIC_RELEASE);
}

static struct drops with_drops_of(struct drops drops, const struct latmon_record *record)
{
	return (struct drops){ drops.full + record_gap(record),
			       drops.thinned + record_thinned(record) };
}

static bool is_reported(const struct ring *ring, struct drops total)
{
	return total.full <= ring->lost_reported.full &&
	       total.thinned <= ring->lost_reported.thinned;
}

static inline int find_next(struct ring *ring, struct error *error)
{
	for (; ring->tail != ring->head; consume(ring, tail_record(ring)->size)) {
		const struct latmon_record *record = tail_record(ring);

		if (!record_is_plain_switch(record, available(ring)) &&
		    !record_is_valid(record, available(ring)))
			return error_set(error, EPROTO, "the ring of CPU %u holds a damaged record",
					 ring->header->cpu);
		if (record->type == LATMON_RECORD_PAD ||
		    (record_as_lost(record) &&
		     is_reported(ring, with_drops_of(ring->lost_in_records, record)))) {
			ring->lost_in_records = with_drops_of(ring->lost_in_records, record);
			continue;
		}
		ring->next = NEXT_RECORD;
		ring->time_ns = record_time(record) ?: ring->time_ns;
		return 0;
	}
	ring->next = is_reported(ring, ring->lost) ? NEXT_NONE : NEXT_LOSS;
	return 0;
}

static int report_loss(struct ring *ring, struct drops total, record_handler handler, void *context)
{
	struct drops *reported = &ring->lost_reported;
	const uint64_t full = total.full - MIN(total.full, reported->full);
	const uint64_t thinned = total.thinned - MIN(total.thinned, reported->thinned);
	const struct latmon_lost lost = {
		.header = { LATMON_RECORD_LOST, sizeof(lost), ring->header->cpu },
		.time_ns = ring->time_ns,
		.count = full + thinned,
		.thinned = thinned,
	};

	reported->full += full;
	reported->thinned += thinned;
	return handler(context, &lost.header);
}

static int deliver_next(struct ring *ring, record_handler handler, void *context)
{
	int err;

	if (ring->next == NEXT_LOSS)
		return report_loss(ring, ring->lost, handler, context);
	if (record_as_lost(tail_record(ring))) {
		ring->lost_in_records = with_drops_of(ring->lost_in_records, tail_record(ring));
		err = report_loss(ring, ring->lost_in_records, handler, context);
	} else {
		err = handler(context, tail_record(ring));
	}
	consume(ring, tail_record(ring)->size);
	return err;
}

/*
 * Nearly all of a busy ring is switches in a row, which need none of the rest. Hands over at most
 * @limit of those before @until_ns, and returns how many.
 */
static int deliver_switches(struct ring *ring, uint64_t until_ns, unsigned int limit,
			    record_handler handler, void *context)
{
	const struct latmon_switch *const first = (const void *)tail_record(ring), *change = first;
	const struct latmon_switch *const end =
		first + MIN(MIN(available(ring), MAX_RUN) / sizeof(*first), limit);
	int err = 0;

	while (change < end && record_is_plain_switch(&change->header, sizeof(*change)) &&
	       change->time_ns < until_ns) {
		err = handler(context, &change++->header);
		if (err)
			break;
	}
	if (change > first)
		ring->time_ns = change[-1].time_ns;
	consume(ring, (change - first) * sizeof(*first));
	return err ?: change - first;
}

static int begin_drain(struct ring *ring, struct error *error)
{
	/*
	 * In this order, so that a thinned outlier is not taken for a gap, and the records from
	 * before those drops are delivered first.
	 */
	const uint64_t lost = __atomic_load_n(&ring->header->lost, __ATOMIC_ACQUIRE);
	const uint64_t thinned = __atomic_load_n(&ring->header->thinned, __ATOMIC_ACQUIRE);

	ring->lost = (struct drops){ lost - MIN(lost, thinned), thinned };
	/* Pairs with the kernel's release of the head, which follows the record's bytes. */
	ring->head = __atomic_load_n(&ring->header->head, __ATOMIC_ACQUIRE);
	return find_next(ring, error);
}

/* The place of the older child of @parent in the heap, or 0 if it has none. */
static size_t older_child(const struct rings *rings, size_t parent)
{
	const size_t left = 2 * parent + 1;

	if (left + 1 < rings->ready_count)
		return left + (rings->ready[left + 1]->time_ns < rings->ready[left]->time_ns);
	return left < rings->ready_count ? left : 0;
}

static void sift_down(struct rings *rings, size_t place)
{
	struct ring *ring = rings->ready[place];
	size_t child;

	for (; (child = older_child(rings, place)); place = child) {
		if (rings->ready[child]->time_ns >= ring->time_ns)
			break;
		rings->ready[place] = rings->ready[child];
	}
	rings->ready[place] = ring;
}

static int find_ready(struct rings *rings, struct error *error)
{
	rings->ready_count = 0;
	for (size_t i = 0; i < rings->count; i++) {
		int err = begin_drain(&rings->rings[i], error);

		if (err)
			return err;
		if (rings->rings[i].next != NEXT_NONE)
			rings->ready[rings->ready_count++] = &rings->rings[i];
	}
	for (size_t place = rings->ready_count / 2; place--;)
		sift_down(rings, place);
	return 0;
}

/* The time of the next record in any ring but ready[0]. */
static uint64_t second_oldest_time(const struct rings *rings)
{
	const size_t second = older_child(rings, 0);

	return second ? rings->ready[second]->time_ns : UINT64_MAX;
}

int rings_drain(struct rings *rings, unsigned int limit, record_handler handler, void *context,
		struct error *error)
{
	const struct ring *previous = NULL;
	unsigned int count = 0;
	int err = find_ready(rings, error);

	while (!err && count < limit && rings->ready_count) {
		struct ring *ring = rings->ready[0];
		int run = 0;

		if (ring == previous)
			run = deliver_switches(ring, second_oldest_time(rings), limit - count,
					       handler, context);
		if (run < 0)
			return run;
		err = (run ? 0 : deliver_next(ring, handler, context)) ?: find_next(ring, error);
		count += run ?: 1;
		previous = ring;
		if (ring->next == NEXT_NONE)
			rings->ready[0] = rings->ready[--rings->ready_count];
		sift_down(rings, 0);
	}
	return err ?: (int)count;
}
