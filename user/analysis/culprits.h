/* SPDX-License-Identifier: GPL-2.0 */
/* Who delayed whom: the causes of outliers, added up by culprit. */
#ifndef LATMON_ANALYSIS_CULPRITS_H
#define LATMON_ANALYSIS_CULPRITS_H

#include "lib/record.h"

/* Past this, the smaller half is folded into one culprit of type LATMON_CAUSE_OTHER. */
#define CULPRITS_MAX	1024
#define CULPRIT_VICTIMS 4

struct victim {
	struct latmon_task task;
	uint64_t ns; /* a lower bound once a culprit has had more than CULPRIT_VICTIMS */
};

struct culprit {
	struct latmon_cause cause;		/* the latest, without its stack; ns is the total */
	uint64_t count;				/* the outliers that it had a share in */
	uint64_t max_ns;			/* its largest share of one */
	struct victim victims[CULPRIT_VICTIMS]; /* those that it delayed most, worst first */
	unsigned int victim_count;
};

/* All zeros is empty. */
struct culprits {
	uint64_t total_ns;
	uint64_t waits;
	size_t count;
	struct culprit_entry *index; /* private */
};

void culprits_clear(struct culprits *culprits);

/* Returns 0 or -ENOMEM. An unfinished wait will come again when it ends: add it only once. */
int culprits_add(struct culprits *culprits, const struct latmon_wait *wait);

/* Points @ranking at up to @limit of them, largest first, until the next change. Returns how many. */
size_t culprits_rank(struct culprits *culprits, const struct culprit **ranking, size_t limit);

/* Has no padding, so that it can be hashed and compared as bytes. */
struct culprit_key {
	uint64_t cgroup_id;
	uint32_t type;
	uint32_t tid;
	char name[LATMON_NAME_LEN];
};

/* The same for all the causes that count towards one culprit. */
struct culprit_key culprit_key(const struct latmon_cause *cause);

#endif
