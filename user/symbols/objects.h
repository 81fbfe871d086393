/* SPDX-License-Identifier: GPL-2.0 */
/* The ELF files that samples fell in. A thread reads them, so that the recorder can go on. */
#ifndef LATMON_SYMBOLS_OBJECTS_H
#define LATMON_SYMBOLS_OBJECTS_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "symbols/files.h"
#include "symbols/functions.h"
#include "symbols/mappings.h"
#include "symbols/unwind.h"

/* One version of one file. Has no padding. */
struct object_key {
	uint64_t device, inode, size, modified_ns, changed_ns;
};

struct object {
	struct object_key key;
	struct call_frames frames; /* read at once, since they lead to the next file */
	atomic_bool loaded;	   /* until then, all below is the loading thread's */
	struct functions functions;
	int fd, root;
	char *path;
	UT_hash_handle hh;
};

struct objects {
	struct object *index; /* the loader follows hh.next, which is in order of adding */
	struct object *vdso;
	pthread_t loader;
	sem_t added, loaded; /* each is posted once for every object */
	atomic_bool stopping;
	bool with_frames;
	size_t frames_size;
};

/* Returns 0 or -errno. @objects is all zeros, and must not move afterwards. */
int objects_start(struct objects *objects);
void objects_stop(struct objects *objects);

/*
 * The file or vDSO behind @mapping, opened through the /proc of @tid; or NULL. Lasts until the stop.
 * @stuck is that of its process, for open_unless_stuck().
 */
struct object *objects_open(struct objects *objects, uint32_t tid, struct slow_read **stuck,
			    const struct mapping *mapping);

void objects_await(struct objects *objects, const struct object *object);

/* Opens the path of @mapping below @root, if it is unchanged; or -1. @own: @root is its task's. */
int open_mapped_path(int root, bool own, const struct mapping *mapping);

#endif
