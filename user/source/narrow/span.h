/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a file's time that --from and --to mean. */
#ifndef LATMON_SOURCE_NARROW_SPAN_H
#define LATMON_SOURCE_NARROW_SPAN_H

#include "source/narrow/survey.h"

/* On the records' clock. An end that cuts nothing off is 0 or LATMON_NEVER. */
struct chosen_span {
	uint64_t from_ns, to_ns;
};

/* Either text may be NULL. An error gives the file's own span. */
int span_choose(struct chosen_span *span, const char *from, const char *to,
		const struct survey *survey, struct error *error);

static inline bool span_overlaps(const struct chosen_span *span, uint64_t start_ns, uint64_t end_ns)
{
	return start_ns < span->to_ns && end_ns >= span->from_ns;
}

static inline bool span_holds(const struct chosen_span *span,
			      const struct latmon_snapshot *snapshot)
{
	return snapshot->start_ns >= span->from_ns && snapshot->end_ns <= span->to_ns;
}

#endif
