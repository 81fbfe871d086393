/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's ring of records, as uapi.h specifies it. There is one writer, on that CPU
 * with interrupts off, though others may complete and publish its records. It keeps its own copy of all that it relies on; the only value
 * that it takes from the reader's page is the tail, which may be anything. A ring that
 * overwrites ignores that page, and reads the sizes of its records, which are read-only.
 */
#ifndef _LATMON_CORE_RING_H
#define _LATMON_CORE_RING_H

#include "env.h"

struct latmon_ring {
	struct latmon_ring_header *header;
	struct latmon_ring_reader *reader;
	u8 *data;
	u32 size;
	u32 cpu;
	u64 head;
	u64 produced;
	u64 lost;
	u64 thinned;
	u64 unreported;		/* drops for lack of room that no LOST record has told of */
	u64 unreported_thinned; /* these wait for the next delay, or for such a drop */
	struct latmon_ring_undo {
		u64 head;
		u64 end;
		u64 unreported;
		u64 unreported_thinned;
	} undo; /* from before the latest delay's record, which ends at @end */

	/* Only if it overwrites. */
	const u64 *until_ns; /* the trigger's: LATMON_NEVER, when to stop, or 0 while frozen */
	u64 oldest;
	u64 overwritten;
	u64 crowded_out;
	u32 aftermath; /* bytes taken since the trigger fired */
};

/* Whether such a record begins with a struct latmon_wait. Only those are thinned. */
static inline bool latmon_is_delay(enum latmon_record_type type)
{
	return type == LATMON_RECORD_WAIT || type == LATMON_RECORD_STALL;
}

void latmon_ring_init(struct latmon_ring *ring, struct latmon_ring_header *header, u32 data_offset,
		      u32 size, struct latmon_ring_reader *reader, u32 cpu);

bool latmon_ring_has_room(const struct latmon_ring *ring, u32 size);
void *latmon_ring_reserve(struct latmon_ring *ring, enum latmon_record_type type, u32 size,
			  u64 now);
void latmon_ring_thin(struct latmon_ring *ring);
void latmon_ring_retract(struct latmon_ring *ring, struct latmon_wait *wait);

/* Before the first record. */
static inline void latmon_ring_set_overwriting(struct latmon_ring *ring, const u64 *until_ns)
{
	ring->until_ns = until_ns;
}

static inline bool latmon_ring_overwrites(const struct latmon_ring *ring)
{
	return unlikely(ring->until_ns);
}

static __always_inline struct latmon_record *latmon_ring_record_at(const struct latmon_ring *ring,
								   u64 position)
{
	return (struct latmon_record *)(ring->data + (position & (ring->size - 1)));
}

static __always_inline u64 latmon_ring_tail(const struct latmon_ring *ring)
{
	/* Overwrite nothing that is being read. Pairs with the reader's release of tail. */
	return smp_load_acquire(&ring->reader->tail);
}

static __always_inline void *latmon_ring_put_header(struct latmon_ring *ring,
						    enum latmon_record_type type, u32 size)
{
	struct latmon_record *record = latmon_ring_record_at(ring, ring->head);

	ring->head += size;
	*record = (struct latmon_record){ .type = type, .size = size, .cpu = ring->cpu };
	return record;
}

/*
 * As latmon_ring_reserve(), but quicker while the record simply goes next. It may not be
 * zeroed, so the caller must write every byte after the header. It trusts the tail up to the
 * unpublished head, so @size and those records together must be less than the ring.
 */
static __always_inline void *
latmon_ring_reserve_dirty(struct latmon_ring *ring, enum latmon_record_type type, u32 size, u64 now)
{
	const u32 last_fit = ring->size - size;

	if (unlikely(latmon_ring_overwrites(ring) || ring->unreported ||
		     (ring->head & (ring->size - 1)) > last_fit ||
		     ring->head - latmon_ring_tail(ring) > last_fit))
		return latmon_ring_reserve(ring, type, size, now);
	WRITE_ONCE(ring->header->produced, ++ring->produced);
	return latmon_ring_put_header(ring, type, size);
}

/* Lets the reader have the records before @position. Any CPU may, but one at a time. */
static __always_inline void latmon_ring_publish(struct latmon_ring *ring, u64 position)
{
	/* The record comes before the head. Pairs with the reader's acquire of head. */
	smp_store_release(&ring->header->head, position);
}

static __always_inline void latmon_ring_commit(struct latmon_ring *ring)
{
	latmon_ring_publish(ring, ring->head);
}

/* While it is frozen, from any CPU: forgets the latest trigger. */
void latmon_ring_reopen(struct latmon_ring *ring);

/* For the writer: the bytes not yet read, those that are not published too. */
static inline u64 latmon_ring_filled(const struct latmon_ring *ring)
{
	return ring->head - READ_ONCE(ring->reader->tail);
}

/* The bytes that are ready to be read. Anyone may ask. */
static inline u64 latmon_ring_used(const struct latmon_ring *ring)
{
	return READ_ONCE(ring->header->head) - READ_ONCE(ring->reader->tail);
}

/* For a single reader in the kernel, of a ring that user space has not mapped. */
const struct latmon_record *latmon_ring_peek(struct latmon_ring *ring);
void latmon_ring_consume(struct latmon_ring *ring, const struct latmon_record *record);

#endif /* _LATMON_CORE_RING_H */
