/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything that latmon-top knows, in bounded memory, without a terminal or a device.
 *
 * Records and snapshots gather out of sight until model_publish() ends the interval. So the
 * screen holds still between frames, and a pause only has to put that call off.
 */
#ifndef LATMON_TOP_MODEL_H
#define LATMON_TOP_MODEL_H

#include "record/names.h"
#include "record/stats.h"
#include "reports/culprits/culprits.h"
#include "record/rank.h"

#define HISTORY_KEPT 512

/* outliers.c keeps the latest outliers, and the worst of each subject. */
#define WORST_PER_SUBJECT 10
#define SUBJECTS_KEPT	  2048 /* past this, the mildest half of tasks, cgroups and culprits go */
#define RECENT_KEPT	  256

enum subject_type {
	SUBJECT_NONE,
	SUBJECT_MACHINE,
	SUBJECT_CPU,
	SUBJECT_TICKS,
	SUBJECT_TASK,
	SUBJECT_PROCESS,
	SUBJECT_CGROUP,
	SUBJECT_CULPRIT,
};

/* What a row on the screen stands for. A hash key, so without padding. */
struct subject {
	uint64_t type;
	uint64_t id;
};

#define WHOLE_MACHINE ((struct subject){ SUBJECT_MACHINE, 0 })

struct subject subject_of_task(const struct latmon_task *task);
/* The thread, process or cgroup of @task, as @type says. */
struct subject subject_of_group(const struct latmon_task *task, enum subject_type type);
struct subject subject_of_culprit(const struct latmon_cause *cause);

/* subject_of_group() for the task of a delay. A tick has SUBJECT_TICKS. */
struct subject subject_of_victim(const struct latmon_record *record, enum subject_type type);

/* A record that several lists can hold. */
struct outlier {
	unsigned int references;
	uint64_t serial; /* tells it from the others */
	struct rank rank;
	struct latmon_record record[];
};

/* Returns a copy with one reference. */
struct outlier *outlier_new(const struct latmon_record *record, uint64_t serial, struct rank rank);
struct outlier *outlier_get(struct outlier *outlier);
void outlier_put(struct outlier *outlier);
/* The one that ranks higher, or else @known, which may be NULL. */
struct outlier *outlier_first(struct outlier *known, struct outlier *other);
bool outlier_concerns(const struct outlier *outlier, struct subject subject);

/* Longest first. */
struct worst_list {
	uint64_t seen;
	struct outlier *first; /* by rank, of all that it has seen */
	unsigned int count;
	struct outlier *outliers[WORST_PER_SUBJECT];
	uint64_t impacts_ns[WORST_PER_SUBJECT]; /* each delay, or a culprit's share of it */
};

/* All zeros is empty. */
struct worst_index {
	struct worst_entry *entries;
	unsigned int evictable;
};

void worst_index_add(struct worst_index *index, struct outlier *outlier);
void worst_merge(struct worst_index *index, const struct worst_index *more);
/* Never NULL. Lasts until the index changes. */
const struct worst_list *worst_find(const struct worst_index *index, struct subject subject);
/* Steps through the lists, from a *@position of NULL on. NULL after the last. */
const struct worst_list *worst_next(const struct worst_index *index,
				    const struct worst_entry **position, struct subject *subject);
void worst_index_clear(struct worst_index *index);

/* All zeros is empty. */
struct recent {
	struct outlier *ring[RECENT_KEPT];
	uint64_t added;
};

void recent_add(struct recent *recent, struct outlier *outlier);
/* @age 0 is the newest. NULL past the oldest. */
struct outlier *recent_at(const struct recent *recent, unsigned int age);

struct ranking {
	struct culprit *culprits; /* largest first, with those of one name merged */
	size_t count;
	uint64_t sum_ns;
};

/* A stretch of time. */
struct window {
	struct stats stats;
	struct worst_index worst;
	struct recent recent;
	struct ranking waits, stalls; /* apart, as a stall can hold the time of waits */
	double coverage;	      /* the share of all waiting that @waits accounts for */
	uint64_t thinned;	      /* of the lost records */
	uint64_t own_outliers; /* delays of latmon's own processes, which no verdict counts */
	uint64_t outliers[CPUSET_LIMIT]; /* the others, read or thinned, by CPU */
	bool new_threshold;		 /* so earlier delays may exceed it and be no outliers */
};

/* What is being measured. */
struct setup {
	struct latmon_config config;
	struct cpuset selected;
	struct cpuset active; /* selected and online */
	struct cpuset online;
	bool filtered; /* only some tasks count */
	unsigned int other_monitors;
};

/* The coarse histograms of one interval, or in a long file of several. */
struct heat_column {
	uint64_t end_ns;
	struct row_hist hist[LATMON_ALL_SERIES];
};

/* What a window's rankings are made from. */
struct tallies {
	struct culprits waits, stalls;
};

/* All zeros, with @names set, is empty. */
struct model {
	const struct names *names;
	const struct capture_info *file; /* NULL while it measures */
	struct setup setup;
	struct window last;
	struct window total;
	struct heat_column history[HISTORY_KEPT]; /* a ring */
	uint64_t intervals;
	unsigned int history_shift; /* a column has 1 << this intervals */

	/* As of the latest snapshot outside a pause. */
	uint64_t now_ns;
	struct outlier *waiting[3 * LATMON_MAX_UNFINISHED]; /* unfinished delays, longest first */
	unsigned int waiting_count;
	unsigned int waiting_total; /* those too short for the list as well */

	bool paused;

	/* Not for views. */
	struct window pending;
	struct tallies pending_culprits;
	struct tallies total_culprits;
	uint64_t serial;
};

void model_add_record(struct model *model, const struct latmon_record *record);
void model_add_snapshot(struct model *model, const struct interval *interval);
void model_publish(struct model *model);
/* The same without the rankings, for an interval that another follows before anything is shown. */
void model_publish_unranked(struct model *model);

/* Forgets all figures and outliers. */
void model_reset(struct model *model);

unsigned int model_history_length(const struct model *model);
/* @age 0 is the newest column. NULL past the oldest. */
const struct heat_column *model_history(const struct model *model, unsigned int age);

/* From @time_ns to the latest snapshot; 0 for what came in just after that. */
uint64_t model_age(const struct model *model, uint64_t time_ns);

/* The outliers of one of its CPUs or of its total: thinned ones too, but not latmon's own. */
uint64_t window_outliers(const struct window *window, const struct cpu_stats *cpu);

/* Whether one of @model->waiting has reached its threshold, or is starved. */
bool model_is_overdue(const struct model *model, const struct outlier *unfinished);

/* Whether any series of @row has reached its threshold. */
bool model_row_is_late(const struct model *model, const struct stats_row *row, bool real_time);

/* From what delay on a sample of an enum latmon_series is an outlier. */
uint64_t model_threshold(const struct model *model, unsigned int series, bool real_time);

#endif
