/* SPDX-License-Identifier: GPL-2.0 */
/* The part of 'latmon record' that takes a session's records and intervals to the capture. */
#ifndef LATMON_CLI_RECORD_SINK_H
#define LATMON_CLI_RECORD_SINK_H

#include "cli/capture_file.h"
#include "cli/session.h"
#include "lib/wall_steps.h"

/* Start with zeros. */
struct record_sink {
	/* Set before the session runs. */
	const char *path;
	struct capture_file file;    /* the caller closes it */
	struct collector *collector; /* with --scopes */

	struct session *session;
	struct capture_writer *writer;
	struct clock_record clock;     /* what the capture last said of the wall clock */
	struct symbolizer *symbolizer; /* with --samples, records pass through it */
};

void record_sink_attach(struct record_sink *sink, struct session *session);

/* After that, for --samples. Opens the session's monitor if it has none. */
int record_sink_symbolize(struct record_sink *sink, struct error *error);

void record_sink_clear(struct record_sink *sink);

#endif
