/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the culprits report that other reports show too. */
#ifndef LATMON_REPORTS_CULPRITS_REPORT_H
#define LATMON_REPORTS_CULPRITS_REPORT_H

#include "format/csv.h"
#include "reports/culprits/threads.h"
#include "reports/json.h"
#include "reports/view.h"

/* The state of a view that blames, and three of its hooks. It gets the records that the view asks for. */
struct blame {
	const struct view_env *env;
	struct culprits from_causes;
	struct culprits from_switches;
	struct culprits from_stalls;
	struct threads threads;
	struct remedies remedies;
};

void *blame_create(const struct view_env *env);
void blame_add_record(void *state, const struct latmon_record *record);
void blame_destroy(void *state);

/* After culprits_finish(). @limit is 0 for all. */
void culprits_write_text(FILE *out, const struct culprits *culprits, size_t limit,
			 const struct names *names, struct remedies *given);
json_t *json_of_culprits(const struct culprits *culprits, size_t limit, const struct names *names);

/* The same for a table of stalls, under a heading. Nothing if it is empty. */
void stall_culprits_write_text(const struct view_env *env, const struct culprits *culprits,
			       size_t limit, struct remedies *given);

/* The rest take the sorted holders of one thread or scope. */

/* "waited behind backup 140 (30.03 ms)", after @indent spaces; nothing without waits. */
void holders_write_text(FILE *out, unsigned int indent, const struct holders *holders);

/* The largest, in these columns. */
#define HOLDERS_COLUMNS "holder_tid,holder_comm,holder_ns,throttled_ns"
void holders_write_csv(struct csv *csv, const struct holders *holders);

/* Adds "holders", "other_holders_ns", "throttled_ns" and "unknown_holder_ns". */
json_t *json_with_holders(json_t *object, const struct holders *holders, const struct names *names);

#endif
