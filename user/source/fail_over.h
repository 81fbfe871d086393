/* SPDX-License-Identifier: GPL-2.0 */
/* What --fail-over judges: the worst delay of a run, and what could have hidden a worse one. */
#ifndef LATMON_SOURCE_FAIL_OVER_H
#define LATMON_SOURCE_FAIL_OVER_H

#include "base/error.h"
#include "record/names.h"
#include "record/record.h"
#include "source/info.h"

#define WORDS_SIZE 1024

/* Start with zeros. */
struct fail_over {
	uint64_t worst_ns;	/* the longest delay of any kind, without a stall's excused part */
	char worst[WORDS_SIZE]; /* that delay in words */
	bool has_record;	/* of that delay */
	bool judges;		/* a live run has a limit, so its records are looked at too */
	bool saw_task;		/* a wait, a stall or a system call */
	struct error unseen;	/* the first thing that could hide a failure; empty if none */

	/* A cycle fails by its deadline, whatever the limit. */
	bool wants_loop, saw_loop;
	uint64_t missed, missed_records; /* by the intervals, and by the records */
	uint32_t overdue;		 /* at the end of the latest interval */
	struct miss_words {
		uint64_t ns;
		char text[WORDS_SIZE];
	} worst_miss, worst_overdue;
};

static inline uint64_t fail_over_misses(const struct fail_over *check)
{
	return MAX(check->missed, check->missed_records) + check->overdue;
}

void fail_over_add_record(struct fail_over *check, const struct latmon_record *record,
			  const struct names *names);
void fail_over_add_interval(struct fail_over *check, const struct interval *interval,
			    const struct names *names);

void fail_over_note_unseen(struct fail_over *check, const char *format, ...) __printf(2, 3);

/* After reading a file: notes what it lacks to show every delay over @limit_ns. */
void fail_over_add_file(struct fail_over *check, const struct capture_info *info,
			uint64_t limit_ns);

/* After that: the same for what narrowing has left out. */
void fail_over_add_narrowing(struct fail_over *check, const struct capture_info *info,
			     uint64_t limit_ns);

/* Why the check cannot pass, however short its worst delay is; or NULL. */
const char *fail_over_blind_spot(const struct fail_over *check);

#endif
