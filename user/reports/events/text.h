/* SPDX-License-Identifier: GPL-2.0 */
/* Plain text for people, without terminal escapes. Write errors are left in the stream. */
#ifndef LATMON_REPORTS_EVENTS_TEXT_H
#define LATMON_REPORTS_EVENTS_TEXT_H

#include <stdio.h>
#include <time.h>

#include "record/names.h"
#include "record/stats.h"
#include "reports/events/explain.h"

#define THINNING_ADVICE "the longest and a random sample are kept; for all, raise --threshold"

void plain_write_record(FILE *out, const struct latmon_record *record, const struct names *names);

/* With the causes under 1% on one line, and without a remedy that has been @given. */
void plain_write_brief_record(FILE *out, const struct latmon_record *record,
			      const struct names *names, struct remedies *given);

void plain_write_config(FILE *out, const struct latmon_config *config, const struct cpuset *cpus);

/* What could not be measured. */
void plain_write_gaps(FILE *out, const struct stats *stats);

/* Ends a line with the CPUs and the period. */
void plain_write_scope(FILE *out, const struct cpuset *cpus, uint64_t period_ns);

/* The last line of a table that --top has cut short. */
void plain_write_more(FILE *out, size_t hidden);

/* The wall time, for comparing with logs, unless it is 0 or in the second *@latest. */
void plain_write_heading(FILE *out, time_t *latest, uint64_t wall_ns);

#endif
