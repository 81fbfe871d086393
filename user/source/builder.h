/* SPDX-License-Identifier: GPL-2.0 */
/* Room to put one record together in. */
#ifndef LATMON_SOURCE_BUILDER_H
#define LATMON_SOURCE_BUILDER_H

#include "record/record.h"

#define RECORD_MAX_SIZE (UINT16_MAX & ~7)

union record_builder {
	struct latmon_record header;
	struct latmon_lost lost; /* whose time_ns is every type's */
	struct latmon_wait wait;
	struct latmon_tick tick;
	struct latmon_sample sample;
	struct latmon_switch change;
	uint8_t bytes[RECORD_MAX_SIZE];
};

/* Starts again with @size bytes of zeros. */
static inline void builder_begin(union record_builder *builder, uint16_t type, size_t size)
{
	memset(builder, 0, size);
	builder->header.type = type;
	builder->header.size = size;
}

/* Lengthens the record by @count elements, which are not cleared. NULL if they do not fit. */
static inline void *builder_append(union record_builder *builder, uint64_t count, size_t width)
{
	size_t size = builder->header.size;

	if (count > (RECORD_MAX_SIZE - size) / width)
		return NULL;
	builder->header.size += count * width;
	return builder->bytes + size;
}

/* Gives the ARRAY at @member @count elements of zeros. NULL if they do not fit. */
static inline void *builder_add_array(union record_builder *builder, void *member, uint64_t count,
				      size_t width)
{
	const uint16_t offset = builder->header.size;
	void *elements = builder_append(builder, count, width);

	if (!elements)
		return NULL;
	*(struct latmon_array *)member = (struct latmon_array){ offset, width, count };
	return memset(elements, 0, count * width);
}

/* The reverse of latmon_load(). */
static inline void store_number(void *place, size_t width, uint64_t number)
{
	if (width == sizeof(__u64))
		*(__u64 *)place = number;
	else if (width == sizeof(__u32))
		*(__u32 *)place = number;
	else if (width == sizeof(__u16))
		*(__u16 *)place = number;
	else
		*(__u8 *)place = number;
}

#endif
