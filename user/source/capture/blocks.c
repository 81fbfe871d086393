// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/alloc.h"
#include "source/capture/blocks.h"
#include "source/capture/format.h"

/* The recorder shares the machine with what it measures. */
#define COMPRESSION_LEVEL 1
#define HASTY_LEVEL	  (-50)

/* The bytes of the magic that come before its line ends. */
#define MAGIC_STEM 4

/* The numbers in these two are little-endian. */
struct signature {
	char magic[CAPTURE_MAGIC_SIZE];
	uint32_t version;
};

struct block_header {
	uint32_t type;
	uint32_t sequence;
	uint32_t size;
	uint32_t payload_crc;
	uint32_t header_crc;
};

static uint32_t checksum(const void *bytes, size_t length)
{
	return htole32(crc32(0, bytes, length));
}

static uint32_t header_checksum(const struct block_header *header)
{
	return checksum(header, offsetof(struct block_header, header_crc));
}

static int write_all(struct block_writer *writer, const void *bytes, size_t length,
		     struct error *error)
{
	while (length) {
		ssize_t count = write(writer->fd, bytes, length);

		if (count < 0 && errno == EINTR)
			continue;
		if (count < 0)
			return error_set(error, errno, "cannot write the capture: %m");
		writer->size += count;
		bytes += count;
		length -= count;
	}
	return 0;
}

static int write_signature(struct block_writer *writer, struct error *error)
{
	struct signature signature = { .version = htole32(CAPTURE_VERSION) };

	memcpy(signature.magic, CAPTURE_MAGIC, sizeof(signature.magic));
	return write_all(writer, &signature, sizeof(signature), error);
}

int block_write(struct block_writer *writer, uint32_t type, struct wire_out *payload,
		struct error *error)
{
	size_t size = ZSTD_compressBound(payload->length);
	struct block_header *header;
	int err;

	if (size > CAPTURE_MAX_BLOCK)
		return error_set(error, EFBIG, "a block of the capture would pass %u MiB",
				 CAPTURE_MAX_BLOCK >> 20);
	writer->zstd = writer->zstd ?: ZSTD_createCCtx();
	if (!writer->zstd)
		xmalloc_failed(size);
	wire_reserve(&writer->stored, sizeof(*header) + size);
	header = (void *)writer->stored.bytes;
	size = ZSTD_compressCCtx(writer->zstd, header + 1, size, payload->bytes, payload->length,
				 writer->hasty ? HASTY_LEVEL : COMPRESSION_LEVEL);
	if (ZSTD_isError(size))
		return error_set(error, ENOMEM, "cannot compress: %s", ZSTD_getErrorName(size));
	payload->length = 0;
	*header = (struct block_header){ htole32(type), htole32(writer->sequence), htole32(size),
					 checksum(header + 1, size), 0 };
	header->header_crc = header_checksum(header);
	err = writer->sequence++ ? 0 : write_signature(writer, error);
	return err ?: write_all(writer, header, sizeof(*header) + size, error);
}

void block_writer_clear(struct block_writer *writer)
{
	ZSTD_freeCCtx(writer->zstd);
	wire_out_clear(&writer->stored);
}

bool block_has_signature(const void *bytes, size_t length)
{
	return length && !memcmp(bytes, CAPTURE_MAGIC, MIN(length, MAGIC_STEM));
}

int block_cut_short(struct error *error)
{
	return error_set(error, ENODATA, "the capture is cut short before any data");
}

int block_read_signature(struct block_reader *reader, struct error *error)
{
	struct signature signature;

	if (input_read(reader->input, &signature, sizeof(signature)) < sizeof(signature))
		return input_check(reader->input, error) ?: block_cut_short(error);
	if (memcmp(signature.magic, CAPTURE_MAGIC, sizeof(signature.magic)))
		return error_set(
			error, EBADMSG,
			"the capture is damaged, as if it had passed through a terminal or been copied as text; copy it again as binary");
	if (le32toh(signature.version) != CAPTURE_VERSION)
		return error_set(error, EPROTONOSUPPORT,
				 "the capture has format version %" PRIu32
				 " and this latmon reads version %d; use a newer latmon",
				 le32toh(signature.version), CAPTURE_VERSION);
	return 0;
}

int block_damaged(const struct block_reader *reader, const char *how, struct error *error)
{
	if (reader->sequence <= 1)
		return error_set(error, EBADMSG, "the capture is damaged near its start (%s)", how);
	return error_set(error, EBADMSG,
			 "the capture is damaged in the block at byte %" PRIu64
			 " (%s); 'head -c %" PRIu64 "' gives the sound part",
			 reader->offset, how, reader->offset);
}

static int fail_checksum(struct block_reader *reader, const uint8_t *bytes, size_t length,
			 struct error *error)
{
	if (length && !bytes[length - 1] && input_ends_in_zeros(reader->input))
		return input_check(reader->input, error);
	return block_damaged(reader, "wrong checksum", error);
}

int block_read(struct block_reader *reader, uint32_t *type, struct error *error)
{
	struct wire_out *stored = &reader->stored;
	uint32_t sequence = reader->sequence++;
	struct block_header header;
	size_t size;

	reader->offset = reader->input->position;
	if (input_read(reader->input, &header, sizeof(header)) < sizeof(header))
		return input_check(reader->input, error);
	if (header.header_crc != header_checksum(&header))
		return fail_checksum(reader, (const void *)&header, sizeof(header), error);
	if (le32toh(header.sequence) != sequence)
		return block_damaged(reader, "a block is missing or repeated", error);
	size = le32toh(header.size);
	if (size > CAPTURE_MAX_BLOCK)
		return block_damaged(reader, "too large", error);
	stored->length = 0;
	wire_reserve(stored, size + 1);
	stored->length = input_read(reader->input, stored->bytes, size);
	if (stored->length < size)
		return input_check(reader->input, error);
	if (header.payload_crc != checksum(stored->bytes, size))
		return fail_checksum(reader, stored->bytes, size, error);
	*type = le32toh(header.type);
	return 1;
}

int block_unpack(struct block_reader *reader, struct wire_in *payload, struct error *error)
{
	const struct wire_out *stored = &reader->stored;
	struct wire_out *unpacked = &reader->unpacked;
	unsigned long long size = ZSTD_getFrameContentSize(stored->bytes, stored->length);

	/* So are the values for an error and for an unknown size. */
	if (size > CAPTURE_MAX_BLOCK)
		return block_damaged(reader, "too large, or not zstd", error);
	wire_reserve(unpacked, size + 1);
	if (ZSTD_decompress(unpacked->bytes, size, stored->bytes, stored->length) != size)
		return block_damaged(reader, "it does not decompress", error);
	*payload = (struct wire_in){ unpacked->bytes, unpacked->bytes + size, false };
	return 0;
}

void block_reader_clear(struct block_reader *reader)
{
	wire_out_clear(&reader->stored);
	wire_out_clear(&reader->unpacked);
}
