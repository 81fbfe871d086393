// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lib/capture/blocks.h"
#include "lib/capture/encoder.h"
#include "lib/capture/layout.h"
#include "lib/capture/writer.h"

/* Small enough to stay in the cache, and to compress without holding up the rings. */
#define BLOCK_TARGET (128 << 10)

struct capture_writer {
	struct encoder encoder;
	struct block_writer blocks;
};

int capture_writer_open(struct capture_writer **writer, int fd,
			const struct capture_description *description, const struct names *names,
			const struct user_frames *user_frames, struct error *error)
{
	struct capture_writer *new = calloc(1, sizeof(*new));
	int err;

	if (!new)
		return error_no_memory(error);
	new->blocks.fd = fd;
	new->encoder.names = (struct name_writer){ .names = names, .user_frames = user_frames };
	layout_put(&new->encoder.out, description_layout, description);
	err = block_write(&new->blocks, BLOCK_DESCRIPTION, &new->encoder.out, error);
	if (err)
		capture_writer_free(new);
	else
		*writer = new;
	return err;
}

static int write_if_any(struct capture_writer *writer, enum block_type type,
			struct wire_out *entries, struct error *error)
{
	return entries->length || entries->failed ?
		       block_write(&writer->blocks, type, entries, error) :
		       0;
}

/* Names go first, so that wherever the file is cut, its records have theirs. */
static int flush(struct capture_writer *writer, struct error *error)
{
	int err = write_if_any(writer, BLOCK_NAMES, &writer->encoder.names.pending, error);

	return err ?: write_if_any(writer, BLOCK_RECORDS, &writer->encoder.out, error);
}

static bool is_full(const struct encoder *encoder)
{
	return encoder->out.length + encoder->names.pending.length >= BLOCK_TARGET;
}

static int flush_if_full(struct capture_writer *writer, struct error *error)
{
	return is_full(&writer->encoder) ? flush(writer, error) : 0;
}

int capture_write_record(struct capture_writer *writer, const struct latmon_record *record,
			 struct error *error)
{
	encode_record(&writer->encoder, record);
	return flush_if_full(writer, error);
}

/* Not inline: its stack frame would be set up for every switch. */
static __attribute__((noinline)) int write_after_hasty_flush(struct capture_writer *writer,
							     const struct latmon_switch *change,
							     struct error *error)
{
	int err;

	writer->blocks.hasty = true;
	err = flush(writer, error);
	writer->blocks.hasty = false;
	return err ?: capture_write_record(writer, &change->header, error);
}

int capture_write_live_switch(struct capture_writer *writer, const struct latmon_switch *change,
			      struct error *error)
{
	if (is_full(&writer->encoder))
		return write_after_hasty_flush(writer, change, error);
	encode_switch(&writer->encoder, change);
	return 0;
}

int capture_write_interval(struct capture_writer *writer, const struct interval *interval,
			   struct error *error)
{
	struct encoder *encoder = &writer->encoder;
	int err = 0;

	for (size_t i = 0; i < interval->cpu_count && !err; i++) {
		encode_cpu(encoder, &interval->cpus[i]);
		err = flush_if_full(writer, error);
	}
	for (size_t i = 0; i < interval->row_count && !err; i++) {
		encode_row(encoder, &interval->rows[i]);
		err = flush_if_full(writer, error);
	}
	for (size_t i = 0; i < interval->syscall_count && !err; i++) {
		encode_syscall_stats(encoder, &interval->syscalls[i]);
		err = flush_if_full(writer, error);
	}
	for (size_t i = 0; i < interval->microseconds_count && !err; i++) {
		encode_microseconds(encoder, interval_microseconds(interval, i));
		err = flush_if_full(writer, error);
	}
	for (size_t i = 0; i < interval->unfinished_count; i++)
		encode_unfinished(encoder, interval->unfinished[i]);
	encode_snapshot(encoder, &interval->snapshot);
	return err ?: flush(writer, error);
}

int capture_writer_finish(struct capture_writer *writer, struct error *error)
{
	int err = flush(writer, error);

	return err ?: block_write(&writer->blocks, BLOCK_END, &writer->encoder.out, error);
}

uint64_t capture_writer_size(const struct capture_writer *writer)
{
	return writer->blocks.size;
}

void capture_writer_free(struct capture_writer *writer)
{
	if (!writer)
		return;
	block_writer_clear(&writer->blocks);
	name_writer_clear(&writer->encoder.names);
	wire_out_clear(&writer->encoder.out);
	free(writer);
}
