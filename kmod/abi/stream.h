/* SPDX-License-Identifier: GPL-2.0 */
/* read(): a monitor's rings as one stream of text lines. */
#ifndef _LATMON_STREAM_H
#define _LATMON_STREAM_H

#include <linux/mutex.h>

#include "abi/text.h"

struct latmon_stream {
	struct mutex lock; /* one reader at a time; taken before monitor->lock */
	struct latmon_monitor *monitor;
	bool begun; /* the header has been made */
	struct latmon_text line;
	size_t sent;	       /* how much of the line has been read */
	unsigned int next_cpu; /* after the stop, the next ring whose last drops to tell of */
};

void latmon_stream_init(struct latmon_stream *stream, struct latmon_monitor *monitor);
void latmon_stream_destroy(struct latmon_stream *stream);
ssize_t latmon_stream_read(struct latmon_stream *stream, char __user *buffer, size_t size,
			   bool nonblock);

static inline bool latmon_stream_has_begun(const struct latmon_stream *stream)
{
	return READ_ONCE(stream->begun);
}

static inline bool latmon_stream_has_text(const struct latmon_stream *stream)
{
	return READ_ONCE(stream->sent) < READ_ONCE(stream->line.length);
}

#endif /* _LATMON_STREAM_H */
