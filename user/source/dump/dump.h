/* SPDX-License-Identifier: GPL-2.0 */
/* Reading what 'cat /dev/latmon' printed. Used through source/reader.h. */
#ifndef LATMON_SOURCE_DUMP_DUMP_H
#define LATMON_SOURCE_DUMP_DUMP_H

#include "source/input.h"
#include "source/name_store.h"
#include "source/source.h"

struct dump;

/* Reads as far as the first line of latmon's, and describes the dump in @info. */
int dump_open(struct dump **dump, struct input *input, struct capture_info *info,
	      struct name_store *names, struct error *error);

/* @sink has both callbacks. Its one interval is last: the outliers, counted as a snapshot would. */
int dump_read(struct dump *dump, const struct sink *sink, struct error *error);
void dump_close(struct dump *dump);

#endif
