/* SPDX-License-Identifier: GPL-2.0 */
/* A capture or a saved text dump as a source. Its frames are small numbers, for its names. */
#ifndef LATMON_SOURCE_READER_H
#define LATMON_SOURCE_READER_H

#include "source/source.h"

struct capture;

/* Reads as far as the description. @fd may be a pipe, and stays the caller's. */
int capture_open(struct capture **capture, int fd, struct error *error);

/* Before the reading. Takes over @narrower, which was opened on the same file. */
struct narrower;
void capture_narrow(struct capture *capture, struct narrower *narrower);

/* It lasts until capture_close(), and so does all that its names give. */
static inline struct source *capture_source(struct capture *capture)
{
	return (struct source *)capture;
}

#define capture_info(capture)  (&capture_source(capture)->info)
#define capture_names(capture) (capture_source(capture)->names)

/* Takes NULL too. */
void capture_close(struct capture *capture);

#endif
