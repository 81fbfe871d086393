/* SPDX-License-Identifier: GPL-2.0 */
/* Writing a capture, from a live monitor or from made-up records. */
#ifndef LATMON_SOURCE_CAPTURE_WRITER_H
#define LATMON_SOURCE_CAPTURE_WRITER_H

#include "record/names.h"
#include "record/record.h"
#include "source/info.h"

struct capture_writer;

/*
 * Writes the beginning to @fd, which may be a pipe and stays the caller's. @names is asked once for
 * each kernel frame and cgroup that is used, and the answers are stored. Without @user_frames, a
 * user frame is named by its address. Both must outlast the writer.
 */
int capture_writer_open(struct capture_writer **writer, int fd,
			const struct capture_description *description, const struct names *names,
			const struct user_frames *user_frames, struct error *error);

/* @record has passed record_is_valid(). One of an unknown type is stored as it is. */
int capture_write_record(struct capture_writer *writer, const struct latmon_record *record,
			 struct error *error);

/*
 * The same for a switch that has just happened. If they come so fast that they fill a block
 * between two intervals, it is compressed less: their random times would cost more to squeeze
 * than all the rest of recording them.
 */
int capture_write_live_switch(struct capture_writer *writer, const struct latmon_switch *change,
			      struct error *error);

/* Also writes out all that came before it, so call it about once a second. */
int capture_write_interval(struct capture_writer *writer, const struct interval *interval,
			   struct error *error);

int capture_writer_flush(struct capture_writer *writer, struct error *error);

/* Writes what is left, and the mark without which the capture counts as cut short. */
int capture_writer_finish(struct capture_writer *writer, struct error *error);

/* The bytes that have reached the descriptor. */
uint64_t capture_writer_size(const struct capture_writer *writer);

/* Takes NULL too. */
void capture_writer_free(struct capture_writer *writer);

#endif
