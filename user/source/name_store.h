/* SPDX-License-Identifier: GPL-2.0 */
/* The names that a capture or a dump has given so far, or that a capture's writer has stored. */
#ifndef LATMON_SOURCE_NAME_STORE_H
#define LATMON_SOURCE_NAME_STORE_H

#include <obstack.h>

#include "record/names.h"
#include "source/capture/wire.h"

struct name_store {
	struct names names;	 /* answers for what has been read */
	struct symbol **symbols; /* indexed by frame */
	size_t symbol_count;
	struct stored_name *cgroups, *task_groups, *kernel_threads;
	struct stored_name *frames[2]; /* kernel and user frames */
	struct obstack memory;	       /* of the symbols and texts */

	/* For writing. */
	const struct names *origin;
	const struct user_frames *user_frames; /* or NULL */
	struct wire_out pending;	       /* entries for the next BLOCK_NAMES */
};

/* @store must not move afterwards. */
void name_store_init(struct name_store *store);

/* Takes an entry of a BLOCK_NAMES. */
void name_store_read(struct name_store *store, uint64_t type, struct wire_in *entry);

/* The number of a dump's frame. @text is "function" or "function[module]". */
uint64_t name_store_parse_frame(struct name_store *store, const char *text);

/* Each adds an entry to @store->pending the first time. A frame gives its symbol's number. */
uint64_t name_store_write_frame(struct name_store *store, uint64_t frame, bool user);
void name_store_write_cgroup(struct name_store *store, uint64_t cgroup_id);
void name_store_write_task_group(struct name_store *store, const struct latmon_task *task);
void name_store_write_kernel_thread(struct name_store *store, const struct latmon_task *task);

void name_store_clear(struct name_store *store);

#endif
