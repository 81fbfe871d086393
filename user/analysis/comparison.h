/* SPDX-License-Identifier: GPL-2.0 */
/* Two runs side by side: their histograms paired by name, and their culprits. */
#ifndef LATMON_ANALYSIS_COMPARISON_H
#define LATMON_ANALYSIS_COMPARISON_H

#include "analysis/change.h"
#include "analysis/labels.h"
#include "analysis/stats.h"
#include "lib/hash.h"

#define COMPARISON_MAX_PERCENTILES 8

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
	GROUPS
};

/* One thing that was timed. */
struct measure {
	struct hist hist[SIDES]; /* of which only bucket_count buckets are used */
	unsigned int bucket_count;
	struct change changes[COMPARISON_MAX_PERCENTILES];
	UT_hash_handle hh;
	char name[]; /* raw */
};

/* A culprit by its name alone, because ids differ from run to run. */
struct suspect {
	const char *cause;
	struct label name;
	uint64_t caused_ns[SIDES][EVIDENCES];
	uint64_t new_ns; /* after comparison_finish(): the delay that it caused, if it is new */
	UT_hash_handle hh;
	char key[];
};

/* Set the first four, and zero the rest. */
struct comparison {
	struct tolerance tolerance;
	double percentiles[COMPARISON_MAX_PERCENTILES];
	unsigned int percentile_count;
	unsigned int groups; /* a bit for each enum measure_group to compare */

	struct measure *measures[GROUPS];
	struct suspect *suspects; /* after comparison_finish() the new ones lead, largest first */
	unsigned int new_suspects;
	const struct suspect *grown; /* a known one that added more delay than any new one */
	uint64_t length_ns[SIDES];   /* of the runs */
	uint64_t old_worst_ns;
	struct latmon_task starved; /* the longest outlier still waiting at the new run's end */
	uint64_t starved_ns;	    /* after comparison_finish(), 0 unless it fails the gate */
	unsigned int verdicts[VERDICTS];
};

/* Each returns 0 or -ENOMEM. What is added under one name adds up. */
int comparison_add(struct comparison *comparison, enum side side, enum measure_group group,
		   const char *name, struct hist_view view);
int comparison_blame(struct comparison *comparison, enum side side, enum evidence evidence,
		     const struct latmon_cause *cause, const struct names *names);

void comparison_finish(struct comparison *comparison);
void comparison_clear(struct comparison *comparison);

bool comparison_fails(const struct comparison *comparison);

/* All that it caused in one run. */
uint64_t suspect_delay(const struct suspect *suspect, enum side side);

/* How many percentiles had enough samples on both sides. */
unsigned int comparison_count(const struct comparison *comparison);

/* "waits", "syscalls" or "scopes". */
const char *group_name(enum measure_group group);

#define for_each_entry(entry, head) \
	for (typeof(*(head)) *entry = (head); entry; entry = entry->hh.next)

#endif
