/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a capture or a dump from memory, and keeping all that it gave. */
#ifndef LATMON_UNIT_READING_H
#define LATMON_UNIT_READING_H

#include "record/stats.h"
#include "source/reader.h"

struct reading {
	int result;
	struct error error;
	struct capture *capture; /* NULL if it did not open */
	struct latmon_record **records;
	size_t count;
	size_t intervals;
	struct stats stats;
	void (*check_interval)(const struct interval *interval); /* set by the caller, or NULL */
};

void read_bytes(struct reading *reading, const void *bytes, size_t size);
void reading_clear(struct reading *reading);

/* All that was written to @fd, to free(). Closes it. */
uint8_t *take_contents(int fd, size_t *size);

#endif
