/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One measuring run, from the parsed options to the exit status: COMMAND, signals, and when to
 * call source/module/reader.h.
 *
 *	err = live_open(&live) ?: live_read(&live, &sink);
 *	return live_close(&live, err);
 */
#ifndef LATMON_OPTIONS_LIVE_H
#define LATMON_OPTIONS_LIVE_H

#include <limits.h>

#include "options/launch.h"
#include "options/loop.h"
#include "source/module/reader.h"

enum live_mode {
	/* Small batches, each flushed to standard output. The run ends when that has no reader. */
	LIVE_PRINT,
	/* Large batches with a rest between them. An interval comes first, then one each second. */
	LIVE_RECORD,
	/* Batches that keep no key waiting. The only intervals are the caller's and the last. */
	LIVE_INTERACTIVE,
};

struct live {
	struct source source; /* of its info, only the description and end_ns are filled in */

	/* Set before live_open(). */
	struct options options;
	enum live_mode mode;
	enum child_io io;
	enum stall_names stall_names;
	const char *activity; /* for "ACTIVITY; press Ctrl-C to stop"; or NULL */
	uint64_t interval_ns; /* between calls of report(); 0 for none */

	/* Each may be NULL, gets the sink's context, and fails as the sink's callbacks do. */
	int (*poll)(void *context);   /* before each sleep; for LIVE_RECORD, before COMMAND too */
	int (*report)(void *context); /* after the interval that it ends */
	/* Ten times a second: all records from before @time_ns have come. */
	int (*caught_up)(void *context, uint64_t time_ns);

	uint64_t wake_ns; /* if not 0, poll() is called by then */
	struct loop loop; /* takes more descriptors, and a request to end */

	/* Valid after live_open(). A monitor that is set beforehand is used instead of a new one. */
	struct monitor *monitor;
	struct settings settings; /* the options', with the rule for COMMAND */
	struct child child;
	uint64_t started_ns; /* of COMMAND, or else of measuring; valid from the first sleep */
	struct error error;

	/* Private. */
	struct module_reader reader;
	struct namer namer;
	struct names names;
	struct pollfd *output, *records;
	uint64_t report_ns, snapshot_ns;
	uint64_t rest_ns; /* if not 0, the rings are left alone until then */
};

/* Catches signals, configures the monitor and forks COMMAND. Nothing is measured yet. */
int live_open(struct live *live);

/*
 * Measures until the loop ends, then stops the monitor and delivers the last interval and records.
 * The sink's begin() comes before COMMAND runs.
 */
static inline int live_read(struct live *live, const struct sink *sink)
{
	return live->source.read(&live->source, sink, &live->error);
}

/* For poll(): deliver an interval that ends now, or all the records that are ready. */
static inline int live_snapshot(struct live *live)
{
	return module_read_interval(&live->reader);
}

static inline int live_drain(struct live *live)
{
	const int count = module_read_records(&live->reader, INT_MAX, false);

	return MIN(count, 0);
}

/* Closes the monitor and ends COMMAND. Prints @live->error if @err, and returns the exit status. */
enum exit_status live_close(struct live *live, int err);

#endif
