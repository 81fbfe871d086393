// SPDX-License-Identifier: GPL-2.0
#include "ring.h"

/* @header and @reader are zeroed. @size is a power of two. */
void latmon_ring_init(struct latmon_ring *ring, struct latmon_ring_header *header, u32 data_offset,
		      u32 size, struct latmon_ring_reader *reader, u32 cpu)
{
	*ring = (struct latmon_ring){
		.header = header,
		.reader = reader,
		.data = (u8 *)header + data_offset,
		.size = size,
		.cpu = cpu,
	};
	header->version = LATMON_RING_VERSION;
	header->cpu = cpu;
	header->data_offset = data_offset;
	header->data_size = size;
}

/* What must be skipped at @position so that @size bytes do not wrap. */
static u32 padding(const struct latmon_ring *ring, u64 position, u32 size)
{
	const u32 to_end = ring->size - (position & (ring->size - 1));

	return size > to_end ? to_end : 0;
}

/* A LOST record only goes in with the record after it, or a full ring would fill with them. */
static __always_inline u64 head_after(const struct latmon_ring *ring, u32 size)
{
	u64 end = ring->head;

	if (ring->unreported | ring->unreported_thinned)
		end += padding(ring, end, sizeof(struct latmon_lost)) + sizeof(struct latmon_lost);
	return end + padding(ring, end, size) + size;
}

/* A tail past the published head would free records that another CPU may yet write to. */
static __always_inline bool reader_left_room(const struct latmon_ring *ring, u32 size)
{
	const u64 tail = latmon_ring_tail(ring);

	return READ_ONCE(ring->header->head) - tail <= ring->size &&
	       head_after(ring, size) - tail <= ring->size;
}

static u64 trigger_state(const struct latmon_ring *ring)
{
	/* Overwrite nothing that was being read. Pairs with the release that thaws it. */
	return smp_load_acquire(ring->until_ns);
}

/* The record that fires the trigger fits, whatever its size. */
static bool aftermath_has_room(const struct latmon_ring *ring)
{
	return ring->aftermath < ring->size / 4;
}

bool latmon_ring_has_room(const struct latmon_ring *ring, u32 size)
{
	if (latmon_ring_overwrites(ring))
		return trigger_state(ring) && aftermath_has_room(ring);
	return reader_left_room(ring, size);
}

/* Two records and a LOST fit in the smallest ring, so this never passes the head. */
static void give_up_oldest(struct latmon_ring *ring, u64 end)
{
	while (end - ring->oldest > ring->size) {
		const struct latmon_record *record = latmon_ring_record_at(ring, ring->oldest);

		ring->overwritten +=
			record->type != LATMON_RECORD_PAD && record->type != LATMON_RECORD_LOST;
		ring->oldest += record->size;
	}
	WRITE_ONCE(ring->header->overwritten, ring->overwritten);
	WRITE_ONCE(ring->header->oldest, ring->oldest);
}

/* Out of line, so that a ring that drops does not save registers for it. */
static noinline bool make_room(struct latmon_ring *ring, u32 size, u64 now)
{
	const u64 until_ns = trigger_state(ring);
	const u64 end = head_after(ring, size);

	if (!until_ns || now > until_ns)
		return false;
	/* In the smallest ring, a large record and its padding could reach round to the spike. */
	if (!aftermath_has_room(ring) || ring->aftermath + (end - ring->head) > ring->size) {
		WRITE_ONCE(ring->header->crowded_out, ++ring->crowded_out);
		return false;
	}
	if (until_ns != LATMON_NEVER)
		ring->aftermath += end - ring->head;
	give_up_oldest(ring, end);
	return true;
}

void latmon_ring_reopen(struct latmon_ring *ring)
{
	ring->aftermath = 0;
	ring->crowded_out = 0;
	WRITE_ONCE(ring->header->crowded_out, 0);
}

static void *append(struct latmon_ring *ring, enum latmon_record_type type, u32 size)
{
	const u32 skip = padding(ring, ring->head, size);

	if (skip)
		latmon_ring_put_header(ring, LATMON_RECORD_PAD, skip);
	memset64((u64 *)latmon_ring_record_at(ring, ring->head), 0, size / sizeof(u64));
	return latmon_ring_put_header(ring, type, size);
}

/*
 * Returns a zeroed record with its header set, to fill and then commit, or counts a
 * drop and returns NULL. @size is a multiple of 8.
 */
void *latmon_ring_reserve(struct latmon_ring *ring, enum latmon_record_type type, u32 size, u64 now)
{
	WRITE_ONCE(ring->header->produced, ++ring->produced);
	if (latmon_ring_overwrites(ring) ? !make_room(ring, size, now) :
					   !reader_left_room(ring, size)) {
		ring->unreported++;
		WRITE_ONCE(ring->header->lost, ++ring->lost);
		return NULL;
	}
	if (latmon_is_delay(type))
		ring->undo =
			(struct latmon_ring_undo){ ring->head, head_after(ring, size),
						   ring->unreported, ring->unreported_thinned };
	if (ring->unreported || (ring->unreported_thinned && latmon_is_delay(type))) {
		struct latmon_lost *lost = append(ring, LATMON_RECORD_LOST, sizeof(*lost));

		lost->time_ns = now;
		lost->count = ring->unreported + ring->unreported_thinned;
		lost->thinned = ring->unreported_thinned;
		ring->unreported = 0;
		ring->unreported_thinned = 0;
	}
	return append(ring, type, size);
}

static void count_thinned(struct latmon_ring *ring)
{
	WRITE_ONCE(ring->header->thinned, ++ring->thinned);
	/* So that a reader of both never takes it for a gap. Pairs with its acquire of lost. */
	smp_store_release(&ring->header->lost, ++ring->lost);
}

/* Counts an outlier that is to have no record. */
void latmon_ring_thin(struct latmon_ring *ring)
{
	WRITE_ONCE(ring->header->produced, ++ring->produced);
	count_thinned(ring);
	ring->unreported_thinned++;
}

/* Thins an outlier whose record has not been published. The last one gives its room back. */
void latmon_ring_retract(struct latmon_ring *ring, struct latmon_wait *wait)
{
	const struct latmon_ring_undo *undo = &ring->undo;
	struct latmon_lost *lost = (struct latmon_lost *)wait;

	count_thinned(ring);
	if (ring->head == undo->end &&
	    &wait->header == latmon_ring_record_at(ring, undo->end - wait->header.size)) {
		ring->aftermath -= min_t(u64, ring->aftermath, ring->head - undo->head);
		ring->head = undo->head;
		ring->unreported += undo->unreported;
		ring->unreported_thinned += undo->unreported_thinned + 1;
		return;
	}
	memset(&lost->count, 0, lost->header.size - offsetof(struct latmon_lost, count));
	lost->header.type = LATMON_RECORD_LOST;
	lost->count = 1;
	lost->thinned = 1;
}

/* The oldest unread record other than padding, or NULL. */
const struct latmon_record *latmon_ring_peek(struct latmon_ring *ring)
{
	/* Pairs with the release in latmon_ring_commit(). */
	const u64 head = smp_load_acquire(&ring->header->head);

	while (ring->reader->tail != head) {
		const struct latmon_record *record =
			latmon_ring_record_at(ring, ring->reader->tail);

		if (record->type != LATMON_RECORD_PAD)
			return record;
		latmon_ring_consume(ring, record);
	}
	return NULL;
}

void latmon_ring_consume(struct latmon_ring *ring, const struct latmon_record *record)
{
	/* Finish reading first. Pairs with the acquire in latmon_ring_tail(). */
	smp_store_release(&ring->reader->tail, ring->reader->tail + record->size);
}
