// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "source/builder.h"
#include "source/capture/wire.h"

void wire_reserve(struct wire_out *out, size_t more)
{
	if (wire_has_room(out, more))
		return;
	out->capacity = MAX(2 * out->capacity, out->length + more);
	out->bytes = xrealloc(out->bytes, out->capacity);
}

void *wire_append_zeros(struct wire_out *out, size_t size)
{
	wire_reserve(out, size);
	out->length += size;
	return memset(out->bytes + out->length - size, 0, size);
}

void wire_put(struct wire_out *out, uint64_t number)
{
	wire_reserve(out, WIRE_MAX_NUMBER);
	out->length = wire_encode(out->bytes + out->length, number) - out->bytes;
}

void wire_put_bytes(struct wire_out *out, const void *bytes, size_t length)
{
	wire_put(out, length);
	memcpy(wire_append_zeros(out, length), bytes, length);
}

void wire_put_text(struct wire_out *out, const char *text)
{
	wire_put_bytes(out, text ?: "", strlen(text ?: ""));
}

/* Pairs of a step forward and a value, ended by a step of 0. The first step is from index -1. */
void wire_put_sparse(struct wire_out *out, const void *array, size_t width, size_t count)
{
	size_t passed = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t value = latmon_load(array + i * width, width);

		if (!value)
			continue;
		wire_put(out, i + 1 - passed);
		wire_put(out, value);
		passed = i + 1;
	}
	wire_put(out, 0);
}

void wire_get_sparse(struct wire_in *in, void *array, size_t width, size_t count)
{
	size_t passed = 0, step;

	while ((step = wire_get_below(in, count - passed + 1))) {
		passed += step;
		store_number(array + (passed - 1) * width, width, wire_get(in));
	}
}

size_t wire_begin_entry(struct wire_out *out, unsigned int type)
{
	wire_put(out, type);
	wire_put(out, 0); /* one byte holds most lengths */
	return out->length;
}

void wire_end_entry(struct wire_out *out, size_t mark)
{
	uint8_t length[WIRE_MAX_NUMBER];
	size_t extra = wire_encode(length, out->length - mark) - length - 1;

	wire_reserve(out, extra);
	if (extra)
		memmove(out->bytes + mark + extra, out->bytes + mark, out->length - mark);
	memcpy(out->bytes + mark - 1, length, extra + 1);
	out->length += extra;
}

void wire_out_clear(struct wire_out *out)
{
	free(out->bytes);
	*out = (struct wire_out){};
}

void wire_get_text(struct wire_in *in, char *buffer, size_t size)
{
	struct wire_in text = wire_get_bytes(in);
	size_t length = strnlen((const char *)text.at, MIN(wire_left(&text), size - 1));

	memcpy(buffer, text.at, length);
	memset(buffer + length, 0, size - length);
}
