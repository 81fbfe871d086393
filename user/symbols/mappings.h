/* SPDX-License-Identifier: GPL-2.0 */
/* The executable parts of address spaces, from /proc/PID/maps and from perf's side-band records. */
#ifndef LATMON_SYMBOLS_MAPPINGS_H
#define LATMON_SYMBOLS_MAPPINGS_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "base/cpuset.h"
#include "symbols/ranges.h"

struct mapping {
	struct range range;
	uint64_t bias;	  /* an address less this is an offset in the file */
	uint64_t time_ns; /* it holds from then on */
	uint64_t seen_ns; /* a file that changed after this is no longer the one mapped */
	dev_t device;
	uint64_t inode; /* 0 if there is no file */
	const char *path;
	bool opened;	       /* a sample has fallen in it, so @object is settled */
	struct object *object; /* NULL if the file is gone or not to be had */
};

/* Whether @line of /proc/PID/maps is executable memory. If so, the path points into @line. */
bool mapping_parse(struct mapping *mapping, char *line);

/* Whether it is the kind of memory that a JIT compiler writes to. */
bool mapping_is_anonymous(const struct mapping *mapping);

struct map_event {
	struct map_event *prev, *next;
	enum perf_event_type type; /* PERF_RECORD_MMAP2, _FORK, _EXIT, or _COMM for an exec */
	uint32_t pid;
	uint32_t parent;	/* of a fork */
	struct mapping mapping; /* of all but an mmap, only time_ns is set */
	char path[];
};

/* A PERF_COUNT_SW_DUMMY event on each CPU. All zeros is closed. */
struct map_events {
	struct cpuset cpus; /* those that were online at the opening */
	void **rings;
	size_t ring_count;
	struct map_event *pending; /* oldest first */
};

/*
 * For every process: events that follow only some would slow each of their switches. On every online
 * CPU, as a process may map on one and run on another. Returns 0 or -errno.
 */
int map_events_open(struct map_events *events);
void map_events_close(struct map_events *events);

/* Empties the rings. Returns false if events were lost, or the online CPUs changed. */
bool map_events_collect(struct map_events *events, bool check_cpus);

/* The oldest event if it is not after @time_ns, to free(); otherwise NULL. */
struct map_event *map_events_take(struct map_events *events, uint64_t time_ns);

#endif
