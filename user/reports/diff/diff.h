/* SPDX-License-Identifier: GPL-2.0 */
/* Two runs side by side: their histograms paired by name, and their culprits. */
#ifndef LATMON_REPORTS_DIFF_DIFF_H
#define LATMON_REPORTS_DIFF_DIFF_H

#include "base/alloc.h"
#include "format/json.h"
#include "record/labels.h"
#include "record/stats.h"
#include "source/reader.h"

#define COMPARISON_MAX_PERCENTILES 8
#define ALL_WAITS		   "all waits"

enum side {
	SIDE_OLD,
	SIDE_NEW,
	SIDES
};
enum evidence {
	EVIDENCE_OUTLIERS,
	EVIDENCE_SCOPES,
	EVIDENCES
};

enum measure_group {
	GROUP_WAITS,
	GROUP_SYSCALLS,
	GROUP_SCOPES,
	GROUP_STALLS,
	GROUP_CYCLES,
	GROUPS
};

/* A change counts only past both. */
struct tolerance {
	double percent;
	uint64_t ns;
};

/* The true percentile is at least @low_ns, and at most @high_ns, each with 99% confidence. */
struct estimate {
	uint64_t count;
	bool known; /* false with too few samples; the times are then 0 */
	uint64_t ns, low_ns, high_ns;
};

enum verdict {
	VERDICT_TOO_FEW,
	VERDICT_SAME,	/* the estimates are within the tolerance */
	VERDICT_UNSURE, /* they are not, but noise or the width of a bucket could explain that */
	VERDICT_BETTER,
	VERDICT_WORSE,
	VERDICTS,
};

struct change {
	double percent;
	struct estimate old, new;
	enum verdict verdict;
};

/* The few longest samples of two runs, which no percentile shows. */
struct tail {
	enum verdict max, outliers;
	uint64_t threshold_ns; /* from which a sample is an outlier */
	uint64_t old_outliers, new_outliers;
};

/* Below this many samples, nothing bounds the percentile. @percent is between 0 and 100. */
uint64_t samples_needed(double percent);

struct estimate estimate_percentile(struct hist_view view, double percent);
struct change change_between(struct hist_view old, struct hist_view new, double percent,
			     struct tolerance tolerance);

/* "too_few", "same", "unsure", "better" or "worse". */
const char *verdict_name(enum verdict verdict);

/* One thing that was timed. */
struct measure {
	enum measure_group group;
	struct hist hist[SIDES]; /* of which only bucket_count buckets are used */
	unsigned int bucket_count;
	struct change changes[COMPARISON_MAX_PERCENTILES];
	struct tail tail;
	uint64_t missed[SIDES], deadline_ns; /* for cycles */
	UT_hash_handle hh;
	char name[]; /* raw */
};

/* A culprit by its name alone, because ids differ from run to run. */
struct diff_culprit {
	unsigned int type; /* an enum latmon_cause_type */
	struct label name;
	uint64_t caused_ns[SIDES][EVIDENCES];
	uint64_t new_ns; /* after comparison_finish(): the delay that it caused, if it is new */
	UT_hash_handle hh;
	char key[]; /* the cause's type, and the name without its digits */
};

/* What one run's stalls say beside their histogram. */
struct stall_totals {
	bool measured;
	uint64_t ns[LATMON_REASONS];
	uint64_t unexcused_ns; /* the longest, unfinished ones too, without its excused part */
};

/* Set the first six, and zero the rest. */
struct comparison {
	struct tolerance tolerance;
	double percentiles[COMPARISON_MAX_PERCENTILES];
	unsigned int percentile_count;
	unsigned int groups;	      /* a bit for each enum measure_group to compare */
	unsigned int required_groups; /* those of them that both runs must have */
	bool judges_tails; /* whether the maxima and the outliers can fail the comparison */

	struct measure *measures[GROUPS];
	struct diff_culprit
		*culprits; /* after comparison_finish() the new ones lead, largest first */
	unsigned int new_culprits;
	const struct diff_culprit *grown; /* a known one that added more delay than any new one */
	uint64_t length_ns[SIDES];	  /* of the runs */
	uint64_t threshold_ns[LATMON_ALL_KINDS]; /* for outliers, in both runs; 0 for the default */
	bool real_time_outliers[LATMON_ALL_KINDS]; /* a run had one under that threshold */
	struct stall_totals stalls[SIDES];
	bool has_interruptions[SIDES], has_cycles[SIDES]; /* they were measured */
	const struct diff_culprit *stall_culprit; /* the one whose stalls grew most, or NULL */
	uint64_t woken_worst_ns[SIDES];		  /* of wakeups, timers and ticks */
	uint64_t worst_ns[SIDES];		  /* of all but stalls */
	struct latmon_task starved; /* the longest outlier still waiting at the new run's end */
	uint64_t starved_ns;	 /* after comparison_finish(), 0 unless it fails the comparison */
	struct latmon_task hung; /* the same for stalls */
	uint64_t hung_ns;
	unsigned int hung_reason;
	unsigned int verdicts[VERDICTS];		  /* of the percentiles */
	const struct measure *worse_max, *worse_outliers; /* the largest of each, or NULL */
	struct error unseen; /* the first thing that could hide a regression; empty if none */
};

static inline bool compares_stalls(const struct comparison *comparison)
{
	return comparison->groups & (1U << GROUP_STALLS) && comparison->stalls[SIDE_OLD].measured &&
	       comparison->stalls[SIDE_NEW].measured;
}

/* What is added under one name adds up. Returns NULL if there was nothing to add. */
struct measure *comparison_add(struct comparison *comparison, enum side side,
			       enum measure_group group, const char *name, struct hist_view view);
void comparison_blame(struct comparison *comparison, enum side side, enum evidence evidence,
		      const struct latmon_cause *cause, const struct names *names);

void comparison_finish(struct comparison *comparison);
void comparison_clear(struct comparison *comparison);

/* @text, which may be NULL, tells what a run lacks. */
void comparison_note_unseen(struct comparison *comparison, enum side side, const char *text);

/* Whether it saw a regression. Even if not, it passes only if nothing is unseen. */
bool comparison_fails(const struct comparison *comparison);

/* In blame.c, with comparison_blame(): the part of comparison_finish() that ranks culprits. */
void comparison_rank_culprits(struct comparison *comparison);

/* All that it caused in one run. */
uint64_t culprit_delay(const struct diff_culprit *culprit, enum side side);

/* How many percentiles had enough samples on both sides. */
unsigned int comparison_count(const struct comparison *comparison);

/* "waits", "syscalls", "scopes", "stalls" or "cycles". */
const char *group_name(enum measure_group group);

struct diff {
	struct comparison comparison;
	const char *paths[SIDES];
	struct capture_info infos[SIDES];
};

/* Afterwards @diff needs nothing more of @capture. Refuses a dump. */
int diff_read_side(struct diff *diff, enum side side, struct capture *capture, struct error *error);

struct diff_finding {
	char text[1024];
};

/* The result in a sentence or two, sanitized. */
struct diff_finding diff_finding(const struct diff *diff);

/* "task backup", "lock held by logger". */
struct label diff_culprit_label(const struct diff_culprit *culprit);

/* Calls @warn for what is wrong with either file, and for each setting in which they differ. */
void diff_warnings(const struct diff *diff, void (*warn)(void *context, const char *text),
		   void *context);

/* Unless @all, only the measures with a percentile past the tolerance, and all waits. */
void plain_write_diff(FILE *out, const struct diff *diff, bool all);

json_t *json_of_diff(const struct diff *diff);

#endif
