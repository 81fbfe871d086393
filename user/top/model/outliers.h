/* SPDX-License-Identifier: GPL-2.0 */
/* The outliers worth keeping: the latest ones, and the worst of each subject. */
#ifndef LATMON_TOP_MODEL_OUTLIERS_H
#define LATMON_TOP_MODEL_OUTLIERS_H

#include "top/model/subject.h"

#define WORST_PER_SUBJECT 10
#define SUBJECTS_KEPT	  2048 /* past this, the mildest half of tasks, cgroups and culprits go */
#define RECENT_KEPT	  256

/* A record that several lists can hold. */
struct outlier {
	unsigned int references;
	uint64_t serial; /* tells it from the others */
	struct latmon_record record[];
};

/* Returns a copy with one reference, or NULL. */
struct outlier *outlier_new(const struct latmon_record *record, uint64_t serial);
struct outlier *outlier_get(struct outlier *outlier);
void outlier_put(struct outlier *outlier);

/* Worst first. */
struct worst_list {
	unsigned int count;
	struct outlier *outliers[WORST_PER_SUBJECT];
	uint64_t stakes_ns[WORST_PER_SUBJECT];
};

/* All zeros is empty. */
struct worst_index {
	struct worst_entry *entries;
	unsigned int evictable;
};

/* These two return 0 or -ENOMEM. */
int worst_index_add(struct worst_index *index, struct outlier *outlier);
int worst_merge(struct worst_index *index, const struct worst_index *more);
/* Never NULL. Lasts until the index changes. */
const struct worst_list *worst_find(const struct worst_index *index, struct subject subject);
void worst_index_clear(struct worst_index *index);

/* All zeros is empty. */
struct recent {
	struct outlier *ring[RECENT_KEPT];
	uint64_t added;
};

void recent_add(struct recent *recent, struct outlier *outlier);
void recent_merge(struct recent *recent, const struct recent *later);
/* @age 0 is the newest. NULL past the oldest. */
struct outlier *recent_at(const struct recent *recent, unsigned int age);
void recent_clear(struct recent *recent);

#endif
