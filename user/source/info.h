/* SPDX-License-Identifier: GPL-2.0 */
/* What a source says about itself. */
#ifndef LATMON_SOURCE_INFO_H
#define LATMON_SOURCE_INFO_H

#include <latmon/uapi.h>

#include "base/clock.h"
#include "base/cpuset.h"
#include "record/record.h"

#define CAPTURE_MAX_PERIOD_CHANGES 256

struct period_change {
	uint64_t time_ns;
	uint64_t period_ns;
};

/* Texts are raw, and empty if unknown. */
struct capture_description {
	uint64_t start_ns;
	uint64_t realtime_ns;	     /* the wall clock at start_ns, since 1970; 0 if unknown */
	struct latmon_config config; /* at the start; its flags tell which streams there are */
	struct cpuset cpus;	     /* measured at the start */
	uint8_t all_cpus;	     /* not 0 if no CPU of the machine was left out */
	char host[65];
	char kernel[65];       /* uname -r */
	char architecture[65]; /* uname -m */
	char preemption[16];   /* "none", "voluntary", "full", "lazy", "rt" or "dynamic" */
	char recorder[32];     /* the release of latmon that wrote it */
	char filter[1024];     /* whose waits count, in words; empty for every task's */
	char command[1024];    /* what was run, if anything */
};

/* All but @description follows the reading, so it is final only at the end. */
struct capture_info {
	struct capture_description description;
	bool is_live;	  /* it comes from the module */
	bool is_dump;	  /* saved text: outliers only, so its histograms hold nothing else */
	bool cut;	  /* it ends early, as after a crash or on a full disk */
	uint64_t end_ns;  /* the latest time in it */
	uint64_t records; /* of every type */
	uint64_t lost;	  /* the sum of its LOST records */
	uint64_t thinned; /* those of them that were thinned outliers */
	uint64_t skipped; /* blocks of unknown types, or a dump's damaged lines */
	bool has_trailer; /* something follows a capture's end mark */

	struct clock_record clock; /* the latest, or else what the description says */

	/* Only in a dump. */
	bool headless;	   /* it lacks the first line, so its description is mostly unknown */
	bool unended;	   /* its last line looks whole but has no line end */
	uint64_t restarts; /* further first lines: it holds several runs */

	/* One for all CPUs together. Each CPU's own comes as a LATMON_RECORD_PERIOD. */
	struct period_change period_changes[CAPTURE_MAX_PERIOD_CHANGES]; /* the first ones */
	uint64_t period_change_count;					 /* all of them */
	uint64_t period_ns;						 /* the latest */
};

/* What it is, in words, if its histograms hold nothing but outliers; otherwise NULL. */
static inline const char *capture_outliers_only(const struct capture_info *info)
{
	if (info->description.config.flags & LATMON_CONFIG_OVERWRITE)
		return "a flight recorder's capture";
	return info->is_dump ? "a dump" : NULL;
}

/* The records that found a ring full. */
static inline uint64_t capture_gaps(const struct capture_info *info)
{
	return info->lost - info->thinned;
}

/* The wall time of the record being read, in nanoseconds since 1970; 0 if unknown. */
static inline uint64_t capture_wall_time(const struct capture_info *info, uint64_t time_ns)
{
	if (info->is_live)
		return time_ns ? wall_time_ns(time_ns) : 0;
	return info->clock.realtime_ns ? clock_wall_time(&info->clock, time_ns) : 0;
}

#endif
