/* SPDX-License-Identifier: GPL-2.0 */
/* One measuring run, from the start to the exit status, for any subcommand. */
#ifndef LATMON_CLI_SESSION_H
#define LATMON_CLI_SESSION_H

#include "analysis/stats.h"
#include "options/launch.h"

#define SESSION_MAX_FDS 2

struct session;

/* For keeping everything, instead of the hooks that print. A failure is told in session->error. */
struct session_sink {
	/* Once before any record, then about once a second if there are rows or @attend. */
	int (*interval)(struct session *session, const struct interval *interval);
	record_handler record; /* gets the session's context */
	int (*end)(struct session *session, const struct stats *stats);

	/* May be NULL. Ten times a second or more: all records from before @time_ns have come. */
	int (*caught_up)(struct session *session, uint64_t time_ns);
	int (*poll)(struct session *session); /* for other sources: see @poll_ns */
};

struct session {
	/* Set by the subcommand. */
	struct options options;
	bool json; /* standard output is for a program, so COMMAND's goes to standard error */
	uint64_t interval_ns; /* between reports; 0 for one at the end */
	uint64_t row_limit;   /* for text; 0 for all */
	void *context;

	/* Hooks, each of which may be NULL. Those without an error return 0 or -ENOMEM. */
	int (*begin)(struct session *session, struct error *error);
	int (*record)(struct session *session, const struct latmon_record *record);
	int (*interval)(struct session *session, const struct interval *interval);
	int (*report)(struct session *session, const struct stats *stats);

	const struct session_sink *sink;
	uint64_t poll_ns; /* if not 0, the longest time between the sink's polls */
	bool totals_only; /* for a run of months: the stats get no rows for tasks and cgroups */

	/*
	 * For a sink with work of its own; may be NULL. It is called at every turn of the loop,
	 * which also turns when one of @fds is readable, and at @attend_ns, which it must set.
	 */
	int (*attend)(struct session *session);
	int fds[SESSION_MAX_FDS];
	size_t fd_count;
	uint64_t attend_ns;

	/* Valid in the hooks. A monitor that is set beforehand is used instead of a new one. */
	struct monitor *monitor;
	pid_t child_pid;
	struct error error;

	struct run *run; /* private */
};

/* --top and --interval, for a group whose target is a struct session. */
extern const struct option_spec periodic_options[];

/*
 * Measures until the duration is over, COMMAND ends, a signal asks, or nobody reads the output.
 * All records come before the last report. Prints any error, and returns the exit status.
 */
int session_run(struct session *session);

/* For the attend hook: ends an interval now, and passes it to the hooks. */
int session_collect(struct session *session);

#endif
