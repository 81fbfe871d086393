/* SPDX-License-Identifier: GPL-2.0 */
/* The outliers of the last seconds, to be saved as a capture when the user asks. */
#ifndef LATMON_TOP_BACKLOG_H
#define LATMON_TOP_BACKLOG_H

#include <limits.h>

#include "record/names.h"
#include "source/info.h"

#define BACKLOG_NS    (60 * NS_PER_S)
#define BACKLOG_BYTES (8U << 20)

/* All zeros is empty. */
struct backlog {
	struct backlog_entry *entries; /* oldest first */
	size_t bytes;
	uint64_t complete_ns; /* no later record has been dropped */
};

/* Keeps outliers and losses, and ignores other records. */
void backlog_add(struct backlog *backlog, const struct latmon_record *record);

/* Drops all, as if measuring began at @now_ns. */
void backlog_reset(struct backlog *backlog, uint64_t now_ns);

struct saved_capture {
	char path[PATH_MAX];
	uint64_t start_ns;
	uint64_t outliers;
};

/*
 * Writes a new file in the current directory, or leaves none. It ends with @latest, and has the
 * delays that were unfinished then. @run describes the whole run.
 */
int backlog_save(const struct backlog *backlog, const struct capture_description *run,
		 const struct interval *latest, const struct names *names,
		 struct saved_capture *saved, struct error *error);

#endif
