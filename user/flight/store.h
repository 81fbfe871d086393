/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder's directory: how often a capture is saved in it, and which ones stay. */
#ifndef LATMON_FLIGHT_STORE_H
#define LATMON_FLIGHT_STORE_H

#include <limits.h>

#include "base/error.h"

/*
 * After each save comes a hold-off. During it only a spike worse than the last one taken is taken,
 * and the worst of those is saved when it ends. Set @gap_ns, with the rest zero.
 */
struct holdoff {
	uint64_t gap_ns;
	uint64_t next_ns;  /* the end of the hold-off */
	uint64_t worst_ns; /* the spike that was taken last */
	uint64_t retry_ns; /* the hold-off after the latest failure; 0 after a success */
	bool holding;	   /* that spike is not saved yet */
};

/* The least spike that is worth taking now. */
uint64_t holdoff_floor(const struct holdoff *holdoff, uint64_t now);

/* When that, or holdoff_may_save(), changes by itself; UINT64_MAX for never. */
uint64_t holdoff_deadline(const struct holdoff *holdoff, uint64_t now);

bool holdoff_may_save(const struct holdoff *holdoff, uint64_t now);
void holdoff_note_taken(struct holdoff *holdoff, uint64_t delay_ns);

/* A failure is followed by a second's hold-off, which doubles each time, up to the gap. */
void holdoff_note_saved(struct holdoff *holdoff, bool failed, uint64_t now);

/* A spike could not even be taken. That is such a failure, unless another is being held. */
void holdoff_note_lost(struct holdoff *holdoff, uint64_t delay_ns, uint64_t now);

struct stored_capture {
	char name[64]; /* sorts by time */
	uint64_t delay_us;
	uint64_t size;
	bool keep;
	bool aged;
};

/*
 * Sorts them worst first, older before newer, but the aged ones last and newest first. Keeps each
 * that fits beside those before it.
 */
void keep_worst(struct stored_capture *all, size_t count, uint64_t max_count, uint64_t max_bytes);

/* Set the caps and the age, with @fd -1. */
struct store {
	uint64_t max_captures, max_bytes;
	uint64_t age_out_ns;	  /* those from so long before the pending one are aged */
	int fd;			  /* locked, so that no other recorder counts or deletes there */
	char directory[PATH_MAX]; /* absolute */

	/* In memory, so that its size is known before any disk is spent on it. */
	struct stored_capture pending;
	uint64_t pending_realtime_ns;
	int pending_fd;
};

/* Makes @directory if need be, but not its parents. The caller closes @store->fd. */
int store_open(struct store *store, const char *directory, struct error *error);

/* Makes the capture on @fd the pending one. It is named for its worst spike, at @realtime_ns. */
void store_hold(struct store *store, int fd, uint64_t delay_ns, uint64_t realtime_ns);

/*
 * Saves that one, whole or not at all, and then deletes the aged and milder ones that the caps have
 * no room for. Its @keep stays false if they have none for it.
 */
int store_save(struct store *store, struct error *error);

#endif
