/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of who delayed whom. It is fed either with the causes of outliers and sampled waits,
 * or with the tasks that held the CPU according to the switches, which know nothing of interrupts.
 */
#ifndef LATMON_REPORTS_CULPRITS_CULPRITS_H
#define LATMON_REPORTS_CULPRITS_CULPRITS_H

#include "base/text.h"
#include "record/record.h"
#include "record/stats.h"
#include "reports/events/explain.h"
#include "source/info.h"

/* With more causes, the smaller half is folded into one culprit of type LATMON_CAUSE_OTHER. */
#define CULPRITS_MAX	1024
#define CULPRIT_VICTIMS 4
#define HOLDERS_MAX	8

/* A task that had a CPU. The idle tasks are one, with tid 0. */
struct holder {
	struct latmon_task task; /* as it was last seen */
	uint64_t caused_ns;	 /* how long threads in the filter waited behind it, added up */
	uint64_t batch_ns;	 /* private to reports/culprits/occupancy.c */
};

struct share {
	struct holder *holder;
	uint64_t ns;
	uint64_t inherited_ns; /* private: the rank of the share that it displaced */
};

/*
 * Who held the CPU during some waits: the largest few. All zeros is empty. The shares and the three
 * times after them add up to the waits.
 */
struct holders {
	struct share shares[HOLDERS_MAX]; /* lower bounds, unless @others_ns is 0 */
	unsigned int count;
	uint64_t others_ns;
	uint64_t unknown_ns;
	uint64_t throttled_ns; /* when it was not allowed to run, whoever held the CPU */
	uint64_t batch_ns;     /* private to reports/culprits/occupancy.c */
};

/* NULL is an unknown holder. One with over 1 / HOLDERS_MAX of the time is never displaced. */
void holders_add(struct holders *holders, struct holder *holder, uint64_t ns);

void holders_merge(struct holders *holders, const struct holders *more);

/* Largest first. */
void holders_sort(struct holders *holders);

struct victim {
	struct latmon_task task;
	uint64_t ns; /* a lower bound once a culprit has had more than CULPRIT_VICTIMS */
};

struct culprit {
	struct latmon_cause cause; /* the latest, without its stack; ns is the total */
	uint64_t count;		   /* the outliers that it had a share in */
	uint64_t max_ns;	   /* its largest share of one */
	uint64_t sampled_ns;	   /* the part of the total that is from samples */
	uint64_t throttled_ns;	   /* for a quota: how long it was out, added up over CPUs */
	bool estimated;		   /* some of the total is from samples or from summaries */
	struct victim victims[CULPRIT_VICTIMS]; /* those that it delayed most, worst first */
	unsigned int victim_count;
};

/* All zeros is empty. */
struct culprits {
	uint64_t total_ns;
	uint64_t sampled_ns;
	uint64_t covered_ns; /* the waiting that the total stands for, to set against histograms */
	uint64_t waits;	     /* outliers */
	uint64_t throttled_ns; /* from switches: the waiting that no holder caused */
	size_t count;
	struct culprit_entry *index; /* private */

	/* From culprits_finish(). */
	uint64_t waiting_ns;		/* of all waits; 0 if unknown */
	const struct culprit **ranking; /* largest first */
	size_t ranked;
};

void culprits_clear(struct culprits *culprits);

/* The causes that a WAIT or a WAIT_SAMPLE charges, by @index; NULL past the last. */
const struct latmon_cause *blamed_cause(const struct latmon_record *record, unsigned int index);

/* Takes those and THROTTLEs. An unfinished wait will come again when it ends: add it only once. */
void culprits_add_record(struct culprits *culprits, const struct latmon_record *record);

/* Charges an outlier to one @cause in place of its own. */
void culprits_add_outlier(struct culprits *culprits, const struct latmon_wait *wait,
			  const struct latmon_cause *cause);

/* Charges time that has no record. */
void culprits_add_time(struct culprits *culprits, const struct latmon_task *victim,
		       const struct latmon_cause *cause);

/* From switches: first add every holder, then each task that waited behind them. */
void culprits_add_holder(struct culprits *culprits, const struct holder *holder);
void culprits_add_waiter(struct culprits *culprits, const struct latmon_task *task,
			 const struct holders *holders);

/* Ranks all culprits, once. */
void culprits_finish(struct culprits *culprits, uint64_t waiting_ns);

/* The same, after adding the outliers that were still waiting at the end of a capture. */
void culprits_finish_capture(struct culprits *culprits, const struct stats *stats,
			     const struct capture_info *info);

/* The share of @waiting_ns that they account for, from 0 to 1. */
double culprits_coverage(const struct culprits *culprits, uint64_t waiting_ns);

/* Points @ranking at up to @limit of them, largest first, until the next change. Returns how many. */
size_t culprits_rank(struct culprits *culprits, const struct culprit **ranking, size_t limit);

/* The first that remedy_for() gives for one of its victims. */
struct remedy culprit_remedy(const struct culprit *culprit, uint64_t total_ns,
			     const struct names *names);

/* Has no padding, so that it can be hashed and compared as bytes. */
struct culprit_key {
	union {
		uint64_t cgroup_id;
		const struct holder *holder; /* switches tell apart the threads that reuse an id */
	};
	uint16_t type;
	uint16_t merged;
	uint32_t id; /* of the task, the process whose threads were merged, or a system call */
	char name[LATMON_NAME_LEN];
};

/* The same for all the causes that count towards one culprit. */
struct culprit_key culprit_key(const struct latmon_cause *cause);

/* The same, but the tasks of one name in one cgroup have one key. */
struct culprit_key namesake_key(const struct latmon_cause *cause);

/*
 * Each adds to @whole a @part with the same namesake_key(). @singles is how many different tasks
 * the parts so far have named one by one. The counts become lower bounds.
 */
void cause_add_namesake(struct latmon_cause *whole, const struct latmon_cause *part,
			unsigned int singles);
void culprit_add_namesake(struct culprit *whole, const struct culprit *part, unsigned int singles);

/* The rest is in stalls.c. */

/*
 * The reason as one cause, with the holder, cgroup or system call that tells it from others. Its
 * time leaves out the task's own waits for a CPU, which have their own culprits.
 */
struct latmon_cause stall_culprit(const struct latmon_stall *stall);

/* explain_cause() for one of those: "lock held by logger 415 (FIFO 10)", "io in fsync". */
struct printed_text stall_culprit_label(const struct latmon_cause *culprit,
					const struct names *names);

/* The words for a row of either kind of table. */
struct printed_text culprit_label(const struct culprit *culprit, const struct names *names);

/* Charges a STALL to that, and ignores other records. @culprits takes no waits. */
void stall_culprits_add(struct culprits *culprits, const struct latmon_record *record);

/* Over all reasons. */
uint64_t stalled_ns(const uint64_t *stall_ns);

#endif
