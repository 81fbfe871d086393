/* SPDX-License-Identifier: GPL-2.0 */
/* Records and intervals into entries. decoder.h is the way back. */
#ifndef LATMON_LIB_CAPTURE_ENCODER_H
#define LATMON_LIB_CAPTURE_ENCODER_H

#include "lib/capture/format.h"
#include "lib/capture/name_writer.h"
#include "lib/record.h"

/* Running out of memory sets @out.failed or @names.pending.failed. */
struct encoder {
	struct wire_out out; /* entries for the next BLOCK_RECORDS */
	struct name_writer names;
	struct stream_state state;
};

void encode_record(struct encoder *encoder, const struct latmon_record *record);
void encode_switch(struct encoder *encoder, const struct latmon_switch *change);

/* The parts of an interval, which ENTRY_INTERVAL then closes. */
void encode_cpu(struct encoder *encoder, const struct latmon_cpu_stats *cpu);
void encode_row(struct encoder *encoder, const struct latmon_row *row);
void encode_syscall_stats(struct encoder *encoder, const struct latmon_syscall_stats *stats);
void encode_unfinished(struct encoder *encoder, const struct latmon_wait *wait);
void encode_microseconds(struct encoder *encoder, const struct latmon_microseconds *bins);
void encode_snapshot(struct encoder *encoder, const struct latmon_snapshot *snapshot);

#endif
