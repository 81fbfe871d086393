/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where records and intervals come from: a capture or a dump (source/reader.h), or the module
 * (source/module/reader.h). Each delivers them to the same callbacks.
 */
#ifndef LATMON_SOURCE_SOURCE_H
#define LATMON_SOURCE_SOURCE_H

#include "record/names.h"
#include "source/fail_over.h"

/*
 * Each may be NULL, and returns 0 or -errno. A failure ends the reading, and the callback itself
 * must put it in words. Records come in order of time on each CPU, and nearly so across CPUs.
 * A dump has one interval, made from its outliers.
 */
struct sink {
	void *context;
	int (*begin)(void *context); /* first, once the source's description is complete */
	record_handler record;
	int (*interval)(void *context, const struct interval *interval);
};

struct source {
	struct capture_info info;
	const struct names *names;	       /* of the frames and cgroups in its records */
	struct fail_over fail_over;	       /* what it has delivered, for --fail-over */
	void (*progress)(uint64_t bytes_read); /* the caller's, or NULL; only a file calls it */

	/* Delivers everything, once. A file that is cut short is no error: see &capture_info.cut. */
	int (*read)(struct source *source, const struct sink *sink, struct error *error);
};

static inline int source_begin(const struct sink *sink)
{
	return sink->begin ? sink->begin(sink->context) : 0;
}

static inline int source_deliver_interval(struct source *source, const struct sink *sink,
					  const struct interval *interval)
{
	source->info.end_ns = MAX(source->info.end_ns, interval->snapshot.end_ns);
	fail_over_add_interval(&source->fail_over, interval, source->names);
	return sink->interval ? sink->interval(sink->context, interval) : 0;
}

#endif
