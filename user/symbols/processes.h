/* SPDX-License-Identifier: GPL-2.0 */
/* What each process had mapped at the time of each sample. */
#ifndef LATMON_SYMBOLS_PROCESSES_H
#define LATMON_SYMBOLS_PROCESSES_H

#include <latmon/uapi.h>

#include "symbols/functions.h"
#include "symbols/mappings.h"

struct process {
	uint32_t pid;
	uint32_t parent;	/* 0 unless it was seen to fork */
	uint64_t read_ns;	/* when its maps file was last read */
	uint64_t gone_ns;	/* when it was found to have exited, or 0 */
	struct ranges mappings; /* of struct mapping */
	uint64_t version;	/* of @mappings; no two have the same, in any process */
	struct jit_map jit;
	struct slow_read *stuck;
	/* Events tell all about it before this. Those of COMMAND end at the exec of a setuid file. */
	uint64_t followed_ns;
	struct latmon_task witness; /* it still had this name after the maps file was read */
	UT_hash_handle hh;
};

/* All zeros works from /proc alone, at the time of asking. */
struct processes {
	struct process *index;
	struct pooled_string *paths;
	struct map_events events;
	bool execs_only;       /* /proc was not read when the events began */
	int events_errno;      /* why processes_follow() got no events */
	unsigned int restarts; /* after lost events or CPU hotplug */
	uint64_t since_ns;     /* the latest restart; nothing is known about earlier times */
	uint64_t collected_ns;
	uint64_t swept_ns;
	uint64_t versions;
};

/* Follows the kernel's events from now on, if it may. Call it before any sample is taken. */
void processes_follow(struct processes *processes);

/* The same for each process from its next exec on. It reads nothing in /proc. */
void processes_follow_execs(struct processes *processes);

/* Call it several times a second. No sample from before @done_ns is still to come. */
void processes_poll(struct processes *processes, uint64_t done_ns);

/* Moves on to the time of @sample, and gives its process or NULL. @leaf is its first address. */
struct process *processes_advance(struct processes *processes, const struct latmon_sample *sample,
				  uint64_t leaf);

/*
 * The process of @task as it was in a stall from @start_ns to @end_ns, or NULL if that is not
 * certain. Not after processes_follow().
 */
struct process *processes_in_stall(struct processes *processes, const struct latmon_task *task,
				   uint64_t start_ns, uint64_t end_ns, uint64_t leaf);

struct process *processes_find(const struct processes *processes, uint32_t pid);
void processes_clear(struct processes *processes);

#endif
