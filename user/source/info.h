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

/* How a file was narrowed, and what that cost. Captures store these numbers. */
enum narrowed {
	NARROWED_BY_TASK = 1 << 0, /* the CPUs have only ticks, and totals are those of the rows */
	NARROWED_BY_CPU = 1 << 1,  /* it has no rows */
	NARROWED_BY_TIME = 1 << 2, /* it lacks the intervals across its start and its end */
	NARROWED_BY_OUTLIER = 1 << 3,	    /* by threshold or kind */
	NARROWED_TO_OUTLIERS = 1 << 4,	    /* instead, its one interval counts its outliers */
	NARROWED_CHANGED_TASKS = 1 << 5,    /* a row may be partly inside the filter */
	NARROWED_SHARED_ROWS = 1 << 6,	    /* it lacks the rows that are for several tasks */
	NARROWED_UNLISTED = 1 << 7,	    /* it may lack delays that never ended */
	NARROWED_HIGHER_THRESHOLD = 1 << 8, /* than was asked for */
	NARROWED_WITHOUT_CALLS = 1 << 9,
	NARROWED_WITHOUT_SCOPES = 1 << 10,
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
	uint32_t narrowed;     /* enum narrowed */
	uint64_t end_ns;       /* with NARROWED_BY_TIME or _TO_OUTLIERS; an outlier can end later */
	uint64_t counted_ns;   /* with NARROWED_BY_TIME: how much of it the intervals cover */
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

	/* By kind, the longest delay that narrowing may have taken out of the histograms. */
	uint64_t left_out_ns[LATMON_ALL_KINDS];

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
	if (info->description.narrowed & NARROWED_TO_OUTLIERS)
		return "this part of the file";
	if (info->description.config.flags & LATMON_CONFIG_OVERWRITE)
		return "a flight recorder's capture";
	return info->is_dump ? "a dump" : NULL;
}

static inline bool capture_histograms_narrowed(const struct capture_info *info, enum narrowed how)
{
	return (info->description.narrowed & how) && !capture_outliers_only(info);
}

#define capture_by_rows(info)	 capture_histograms_narrowed(info, NARROWED_BY_TASK)
#define capture_lacks_rows(info) capture_histograms_narrowed(info, NARROWED_BY_CPU)

/* The time at its ends that has records, but is in no histogram. */
static inline uint64_t capture_uncounted_ns(const struct capture_info *info)
{
	const struct capture_description *description = &info->description;
	const uint64_t length_ns = description->end_ns - description->start_ns;

	if (!capture_histograms_narrowed(info, NARROWED_BY_TIME))
		return 0;
	return length_ns - MIN(length_ns, description->counted_ns);
}

/* The longest delay of a kind that narrowing may have left with neither a count nor a record. */
static inline uint64_t capture_hidden_ns(const struct capture_info *info, unsigned int kind)
{
	const struct latmon_config *config = &info->description.config;

	if (!kind_is_measured(config, kind) || (kind == LATMON_KIND_TICK && !config->period_ns))
		return 0;
	return MIN(info->left_out_ns[kind],
		   info->lost ? LATMON_NEVER : LATMON_THRESHOLD(config, kind));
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
