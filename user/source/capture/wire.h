/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers, texts and entries as bytes. */
#ifndef LATMON_SOURCE_CAPTURE_WIRE_H
#define LATMON_SOURCE_CAPTURE_WIRE_H

#include <endian.h>
#include <string.h>

#include "base/base.h"

#define WIRE_MAX_NUMBER 10 /* bytes */

/* Grows as needed. */
struct wire_out {
	uint8_t *bytes;
	size_t length;
	size_t capacity;
};

/* Past the end, numbers read as 0 and texts as empty: that is how entries gain fields. */
struct wire_in {
	const uint8_t *at;
	const uint8_t *end;
	bool damaged;
};

/* Small differences of either sign become small numbers. */
static inline uint64_t wire_zigzag(uint64_t difference)
{
	return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t wire_unzigzag(uint64_t number)
{
	return number >> 1 ^ -(number & 1);
}

/* Unsigned LEB128, into room that is there already. Returns the end. */
static inline uint8_t *wire_encode(uint8_t *at, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = number | 0x80;
	*at = number;
	return at + 1;
}

#define WIRE_MAX_PAIR 0x3fff

/* A number up to that in two bytes, though one might do. It takes no branch. */
static inline uint8_t *wire_encode_pair(uint8_t *at, uint32_t number)
{
	const uint16_t pair = htole16(number + (number & ~0x7f) + 0x80);

	memcpy(at, &pair, sizeof(pair));
	return at + sizeof(pair);
}

/* As wire_encode(), but in two bytes at least: quicker for numbers that are seldom small. */
static inline uint8_t *wire_encode_wide(uint8_t *at, uint64_t number)
{
	for (; number > WIRE_MAX_PAIR; number >>= 7)
		*at++ = number | 0x80;
	return wire_encode_pair(at, number);
}

static inline bool wire_has_room(const struct wire_out *out, size_t more)
{
	return out->capacity - out->length >= more;
}

void wire_reserve(struct wire_out *out, size_t more);
void *wire_append_zeros(struct wire_out *out, size_t size);
void wire_put(struct wire_out *out, uint64_t number);
void wire_put_bytes(struct wire_out *out, const void *bytes, size_t length);
void wire_put_text(struct wire_out *out, const char *text); /* NULL is empty */

/* @count numbers of @width bytes, of which few are not zero. For reading, they start as zeros. */
void wire_put_sparse(struct wire_out *out, const void *array, size_t width, size_t count);
void wire_get_sparse(struct wire_in *in, void *array, size_t width, size_t count);

/* What is put between these two is one entry. The first returns the mark for the second. */
size_t wire_begin_entry(struct wire_out *out, unsigned int type);
void wire_end_entry(struct wire_out *out, size_t mark);

void wire_out_clear(struct wire_out *out);

static inline size_t wire_left(const struct wire_in *in)
{
	return in->end - in->at;
}

static inline uint64_t wire_get(struct wire_in *in)
{
	const uint8_t *at = in->at;
	uint64_t number = 0;

	if (at == in->end)
		return 0;
	if (*at < 0x80)
		return *in->at++;
	for (unsigned int shift = 0; at < in->end && shift < 64; shift += 7) {
		number |= (uint64_t)(*at & 0x7f) << shift;
		if (*at++ < 0x80) {
			in->at = at;
			return number;
		}
	}
	*in = (struct wire_in){ at, at, true };
	return 0;
}

/* A number that has to be below @limit; otherwise 0, and @in is damaged. */
static inline uint64_t wire_get_below(struct wire_in *in, uint64_t limit)
{
	uint64_t number = wire_get(in);

	if (number < limit)
		return number;
	in->damaged = true;
	return 0;
}

/* A length and that many bytes: a text, or the body of an entry. */
static inline struct wire_in wire_get_bytes(struct wire_in *in)
{
	uint64_t length = wire_get(in);
	const uint8_t *start = in->at;

	if (length > wire_left(in))
		in->damaged = true;
	else
		in->at += length;
	return (struct wire_in){ start, in->at, false };
}

/* Fills @buffer with the text, cut if need be, and then with zeros. */
void wire_get_text(struct wire_in *in, char *buffer, size_t size);

#endif
