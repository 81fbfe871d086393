/* SPDX-License-Identifier: GPL-2.0 */
/* A copy of frozen rings, cut to the time around a spike. */
#ifndef LATMON_FLIGHT_WINDOW_H
#define LATMON_FLIGHT_WINDOW_H

#include "source/info.h"
#include "source/module/monitor.h"
#include "symbols/namer.h"

/* Set the first four, with the rest zero. */
struct window {
	/* A spike is an outlier that has reached its spike_limit(), from @fired_ns on. */
	uint64_t threshold_ns, fired_ns;
	uint64_t end_ns;
	const struct interval
		*snapshot; /* or NULL: it has the delays that are unfinished by then */

	uint64_t worst_ns, worst_time_ns;    /* the largest spike */
	const struct latmon_record *longest; /* of the outliers in the copy, spike or not */
	uint64_t onset_ns;		     /* when the earliest of the spikes began */
	uint64_t complete_ns;		     /* no ring has overwritten anything later than this */
	uint64_t start_ns;		     /* set by window_cut() */

	struct ring_copy *rings;
	size_t ring_count;
};

static inline uint64_t spike_limit(const struct latmon_record *record, uint64_t trigger_ns)
{
	return record_as_cycle(record) ? record_as_cycle(record)->deadline_ns : trigger_ns;
}

/* While frozen. Each ring is mapped only while it is copied, so that it is not resident here. */
int window_copy_rings(struct window *window, struct monitor *monitor, struct error *error);
int window_add_ring(struct window *window, const struct latmon_ring_header *header,
		    struct error *error);

/* Adds the request that a signal to this process made at @time_ns. */
void window_add_signal(struct window *window, uint64_t time_ns);

/* Instead of rings: takes over @length bytes of valid records from malloc(), oldest first. */
void window_add_records(struct window *window, void *records, size_t length);

/* Makes @record a spike if it is one. window_add_ring() does so for those in the rings. */
void window_note_spike(struct window *window, const struct latmon_record *record);

/*
 * Makes it start @before_ns ahead of the onset. Returns false if it has to start later, because a
 * ring was too small: a CPU without its switches would be taken for one that had none.
 */
bool window_cut(struct window *window, uint64_t before_ns);

/*
 * Once: hands over the records from the start on, oldest first, as a monitor that was started
 * then would have given them. Returns 0, or @handler's failure.
 */
int window_replay(struct window *window, record_handler handler, void *context);

/* Replays it into a capture on @fd. */
int window_write(struct window *window, int fd, const struct capture_description *description,
		 const struct names *names, struct namer *namer, struct error *error);

/* The same for records and a snapshot that have been through a namer, and hold no samples. */
int window_write_named(struct window *window, int fd, const struct capture_description *description,
		       const struct names *names, struct error *error);

void window_free(struct window *window);

#endif
