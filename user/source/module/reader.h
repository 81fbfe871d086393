/* SPDX-License-Identifier: GPL-2.0 */
/* A started monitor as a source. options/live.h has the loop that calls these. */
#ifndef LATMON_SOURCE_MODULE_READER_H
#define LATMON_SOURCE_MODULE_READER_H

#include "source/module/monitor.h"
#include "source/source.h"
#include "symbols/namer.h"

/* The stalls whose user frames a sink shows or stores. */
enum stall_names {
	NAME_NO_STALLS,
	NAME_UNFINISHED_STALLS,
	NAME_ALL_STALLS,
};

/* Owns none of these. The functions return 0 or -errno, unless they say otherwise. */
struct module_reader {
	struct source *source;
	struct monitor *monitor;
	const struct sink *sink;
	struct error *error;
	struct namer *namer;
	enum stall_names stall_names;
	bool stopped; /* so it may wait for names */
};

/* @settings are those that @monitor started with. @command is its words, or NULL. */
int capture_describe(struct capture_description *description, struct monitor *monitor,
		     const struct settings *settings, char *const *command, uint64_t start_ns,
		     struct error *error);

/*
 * Completes the description and calls the sink's begin(). If @with_interval, it then delivers the
 * first interval, where a capture must begin exactly.
 */
int module_read_begin(const struct module_reader *reader, bool with_interval);

/* Delivers an interval that ends now. */
int module_read_interval(const struct module_reader *reader);

/*
 * As monitor_drain(). If @with_clock, a clock record precedes an outlier whenever the wall clock
 * was set or the machine slept.
 */
int module_read_records(struct module_reader *reader, int limit, bool with_clock);

#endif
