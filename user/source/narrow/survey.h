/* SPDX-License-Identifier: GPL-2.0 */
/* What a first reading of a file finds, so that names and times are settled before any output. */
#ifndef LATMON_SOURCE_NARROW_SURVEY_H
#define LATMON_SOURCE_NARROW_SURVEY_H

#include "base/alloc.h"
#include "source/source.h"

/* A thread has one for each name, cgroup and priority that it has had. */
struct seen_task {
	struct latmon_task task;
	UT_hash_handle hh;
};

/* Start with zeros. */
struct survey {
	bool wants_tasks; /* the caller's */
	struct source *source;
	struct seen_task *tasks;
	struct cpuset cpus;
	struct clock_record *clocks; /* the first is that of the start; none without a wall clock */
	size_t clock_count;
	struct latmon_snapshot *snapshots;
	size_t snapshot_count;
	bool has_rows;
	bool has_shared_rows;	 /* of the tasks that found the table full */
	bool has_nameless_marks; /* from another PID namespace */
	bool has_unlisted;	 /* the last snapshot lists only some of the unfinished delays */
};

/* @source must stay open for as long as @survey is used. */
int survey_read(struct survey *survey, struct source *source, struct error *error);
void survey_clear(struct survey *survey);

/* In nanoseconds since 1970; 0 if unknown. */
uint64_t survey_wall_time(const struct survey *survey, uint64_t time_ns);

/* Whom a record is about, or NULL. Not for a switch or a mark. */
const struct latmon_task *record_task(const struct latmon_record *record);

#endif
