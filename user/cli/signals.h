/* SPDX-License-Identifier: GPL-2.0 */
/* Turning SIGINT, SIGTERM, SIGHUP and SIGCHLD into things that a loop can wait for. */
#ifndef LATMON_CLI_SIGNALS_H
#define LATMON_CLI_SIGNALS_H

#include <poll.h>

#include "options/child.h"

enum stop_request {
	STOP_NONE,
	STOP_SIGNAL,
	STOP_TERMINAL, /* Ctrl-C or a hangup, which COMMAND has had too */
};

/*
 * Also makes a closed pipe, and a file past 'ulimit -f', write errors. A second stop request, a
 * second or more after the first, ends the program at once: its output may be blocked.
 * A SIGHUP that is ignored, as under nohup(1), stays so.
 */
void signals_catch(void);

enum stop_request signals_stop_request(void);

/* Ends COMMAND. If the terminal has signalled it too, it first gets time to end by itself. */
void signals_end_command(struct child *child);

/* Polls until @deadline_ns (UINT64_MAX for none), or until any signal since the last call. */
void signals_poll(struct pollfd *fds, nfds_t count, uint64_t deadline_ns);

#endif
