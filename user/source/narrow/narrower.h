/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stands between a file and its readers, and passes on what a monitor with a narrower filter,
 * fewer CPUs, higher thresholds or a shorter run would have seen. What the file cannot tell is
 * left out, and &capture_description.narrowed says so.
 */
#ifndef LATMON_SOURCE_NARROW_NARROWER_H
#define LATMON_SOURCE_NARROW_NARROWER_H

#include "record/outlier_counts.h"
#include "source/narrow/span.h"
#include "source/narrow/tasks.h"

/* What is asked for. Each text may be NULL. */
struct narrowing {
	const struct settings *filter;
	const char *cpus, *from, *to;
	uint64_t threshold_ns;	 /* LATMON_NEVER to keep the file's */
	unsigned int kinds;	 /* a bit for each enum latmon_kind; 0 for all */
	bool empties_histograms; /* of the other kinds */
};

struct narrower {
	struct narrowing wanted;
	struct chosen_tasks tasks;
	struct chosen_span span;
	struct cpuset cpus;
	bool by_task, by_cpu;
	struct capture_description description; /* of the result */

	/* From narrower_begin() on. */
	struct capture_info *info;
	const struct names *names;
	struct sink next;

	/* For records.c. */
	struct cpuset past; /* the CPUs that have had a record after the span */
	struct latmon_sample *idle;
	size_t idle_count;
	bool all_ended; /* every delay that reaches into the span has ended */

	/* For intervals.c. */
	struct outlier_counts counts; /* with NARROWED_TO_OUTLIERS */
	struct interval last;	      /* what no interval that was passed on has told */
};

bool narrowing_is_wanted(const struct narrowing *wanted);

/* Reads all of @source, to plan the second reading of its file. */
int narrower_open(struct narrower **narrower, const struct narrowing *wanted, struct source *source,
		  struct error *error);
void narrower_close(struct narrower *narrower); /* takes NULL too */

/* Gives @source, which is that file opened again, the description of the result. */
void narrower_begin(struct narrower *narrower, struct source *source, struct sink next);

/* A sink's callbacks, with the narrower as their context, and what follows the last of them. */
int narrower_add_record(void *context, const struct latmon_record *record);
int narrower_add_interval(void *context, const struct interval *whole);
int narrower_finish(struct narrower *narrower);

/* Between its own files. */
bool narrower_has_cpu(const struct narrower *narrower, uint32_t cpu);
bool narrower_has_task(const struct narrower *narrower, const struct latmon_task *task);
bool narrower_has_kind(const struct narrower *narrower, unsigned int kind);
bool narrower_has_delay(const struct narrower *narrower, const struct latmon_wait *wait);
int narrower_pass_idle(struct narrower *narrower);

#endif
