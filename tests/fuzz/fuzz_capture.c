// SPDX-License-Identifier: GPL-2.0
/*
 * The reader of captures, and the views behind it. Blind changes would all stop at a checksum, so
 * most are made inside one block, which is then packed again. Every input stays a real file.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source/capture/blocks.h"
#include "report.h"

#define BLIND_ONE_IN 16
#define MAX_BLOCKS   8 /* to choose from */
#define MAX_GROWTH   256

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	report_on(data, size);
	return 0;
}

static void copy_block(struct block_writer *writer, uint32_t type, struct wire_in payload,
		       bool mutate)
{
	size_t length = wire_left(&payload);
	struct wire_out copy = {};
	struct error error;

	wire_reserve(&copy, length + MAX_GROWTH);
	memcpy(copy.bytes, payload.at, length);
	copy.length = mutate ? LLVMFuzzerMutate(copy.bytes, length, length + MAX_GROWTH) : length;
	block_write(writer, type, &copy, &error);
	wire_out_clear(&copy);
}

/* Returns whether the file had block number @chosen. */
static bool repack(struct block_reader *reader, struct block_writer *writer, unsigned int chosen)
{
	struct wire_in payload;
	struct error error;
	uint32_t type;

	if (block_read_signature(reader, &error))
		return false;
	while (block_read(reader, &type, &error) > 0 && !block_unpack(reader, &payload, &error))
		copy_block(writer, type, payload, writer->sequence == chosen);
	return writer->sequence > chosen;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	/* Static, so that zstd's contexts are made only once. */
	static struct block_reader reader;
	static struct block_writer writer;
	static struct input input;
	bool repacked = false;

	if (seed % BLIND_ONE_IN == 0)
		return LLVMFuzzerMutate(data, size, max_size);
	input = (struct input){ .file = fdopen(memory_file(data, size), "r") };
	reader.input = &input;
	for (unsigned int chosen = seed / BLIND_ONE_IN % MAX_BLOCKS;; chosen %= writer.sequence) {
		reader.sequence = 0;
		writer.sequence = 0;
		writer.size = 0;
		writer.fd = memory_file(data, 0);
		repacked = repack(&reader, &writer, chosen);
		if (repacked && writer.size <= max_size)
			size = pread(writer.fd, data, max_size, 0);
		close(writer.fd);
		if (repacked || !writer.sequence)
			break;
		rewind(input.file);
		input.position = 0;
	}
	fclose(input.file);
	return repacked ? size : LLVMFuzzerMutate(data, size, max_size);
}
