/* SPDX-License-Identifier: GPL-2.0 */
/* A capture's blocks back into records and intervals. Used through source/reader.h. */
#ifndef LATMON_SOURCE_CAPTURE_DECODER_H
#define LATMON_SOURCE_CAPTURE_DECODER_H

#include "source/input.h"
#include "source/name_store.h"
#include "source/source.h"

struct decoder;

/* Reads as far as the description, into @info. Close it even after a failure. */
int decoder_open(struct decoder **decoder, struct input *input, struct capture_info *info,
		 struct name_store *names, struct error *error);

/* @sink has both a record and an interval callback. */
int decoder_read(struct decoder *decoder, const struct sink *sink, struct error *error);
void decoder_close(struct decoder *decoder);

#endif
