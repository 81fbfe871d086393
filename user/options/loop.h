/* SPDX-License-Identifier: GPL-2.0 */
/* The poll loop of both programs: it waits for descriptors, a deadline, signals and COMMAND. */
#ifndef LATMON_OPTIONS_LOOP_H
#define LATMON_OPTIONS_LOOP_H

#include <poll.h>

#include "options/child.h"

#define LOOP_MAX_FDS 4
#define NO_DEADLINE  UINT64_MAX

/* Start with zeros. Times are those of monotonic_ns(). */
struct loop {
	uint64_t end_ns;     /* 0 for no end */
	struct child *child; /* whose exit ends the loop; or NULL */
	bool done;	     /* set it to end the loop */
	struct pollfd fds[LOOP_MAX_FDS];
	size_t fd_count;
};

/*
 * SIGINT, SIGTERM and SIGHUP end the loop, but a SIGHUP that is ignored, as under nohup(1), stays
 * so. A file past 'ulimit -f' becomes a write error. Call it before COMMAND is forked.
 *
 * If @interactive, so does SIGQUIT, and SIGWINCH wakes it. Otherwise a closed pipe becomes a write
 * error too, and a second signal, a second or more after the first, ends the program at once, as
 * its output may be blocked.
 */
void loop_catch_signals(bool interactive);

/* Has SIGUSR2 wake the loop, and tells whether that has come since the last call. */
void loop_catch_trigger(void);
bool loop_take_trigger(void);

/* Whether SIGWINCH has come since the last call. */
bool loop_take_resize(void);

/* Returns the entry, for its revents. With no @events, only a hangup or an error wakes the loop. */
struct pollfd *loop_add_fd(struct loop *loop, int fd, short events);

/* Sleeps until a descriptor is ready, a signal comes or @deadline_ns. False once the loop ends. */
bool loop_wait(struct loop *loop, uint64_t deadline_ns);

/* Ends COMMAND. If the terminal has signalled it too, it first gets time to end by itself. */
void loop_end_command(struct child *child);

#endif
