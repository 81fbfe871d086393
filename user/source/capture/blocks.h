/* SPDX-License-Identifier: GPL-2.0 */
/* A capture's outer layer: its signature, then compressed and checksummed blocks. */
#ifndef LATMON_SOURCE_CAPTURE_BLOCKS_H
#define LATMON_SOURCE_CAPTURE_BLOCKS_H

#include "source/capture/wire.h"
#include "source/input.h"

/* Start with zeros and @fd. */
struct block_writer {
	int fd;
	bool hasty; /* compress less, for a fraction of the work */
	uint32_t sequence;
	uint64_t size; /* bytes written */
	struct wire_out stored;
	struct ZSTD_CCtx_s *zstd;
};

/* The first one also writes the signature. Empties @payload. */
int block_write(struct block_writer *writer, uint32_t type, struct wire_out *payload,
		struct error *error);
void block_writer_clear(struct block_writer *writer);

/* Start with zeros and @input. */
struct block_reader {
	struct input *input;
	uint32_t sequence;
	uint64_t offset; /* of the latest block */
	struct wire_out stored, unpacked;
};

/* Whether @bytes begin like a capture, even one that a transfer has spoiled. */
bool block_has_signature(const void *bytes, size_t length);

int block_read_signature(struct block_reader *reader, struct error *error);

/* Returns 1 for a whole block, or 0 if the file ends first. */
int block_read(struct block_reader *reader, uint32_t *type, struct error *error);

/* The contents of the latest block, until the next is read. */
int block_unpack(struct block_reader *reader, struct wire_in *payload, struct error *error);

/* Says that the file ends before its description does. */
int block_cut_short(struct error *error);

/* Says that the latest block is damaged, and @how. */
int block_damaged(const struct block_reader *reader, const char *how, struct error *error);

void block_reader_clear(struct block_reader *reader);

#endif
