/* SPDX-License-Identifier: GPL-2.0 */
/* Records and intervals: what a live monitor and a saved capture both deliver. */
#ifndef LATMON_RECORD_RECORD_H
#define LATMON_RECORD_RECORD_H

#include <string.h>

#include "base/base.h"

#include <../kmod/core/fields.h>

#define cause_name   latmon_cause_name
#define kind_name    latmon_kind_name
#define kind_flag    latmon_kind_flag
#define outcome_name latmon_outcome_name

#define CAUSE_TYPES ARRAY_SIZE(latmon_causes)

#define name_in(table, index) \
	((index) < ARRAY_SIZE(table) && (table)[index] ? (table)[index] : "unknown")

static inline bool cause_has_task(unsigned int type)
{
	return latmon_cause_info(type)->has_task;
}

/* A lock has no task for the time in which nothing is known of its holder. */
static inline bool cause_names_task(const struct latmon_cause *cause)
{
	return cause_has_task(cause->type) &&
	       (cause->type != LATMON_CAUSE_LOCK || cause->task.tid != LATMON_NONE ||
		*cause->task.comm || cause->tasks);
}

static inline unsigned int cause_via_count(const struct latmon_cause *cause)
{
	unsigned int count = 0;

	while (count < LATMON_MAX_HOLDERS && cause->via[count])
		count++;
	return count;
}

/* Whether the culprit is the holder whose time this is: it slept, or was being switched in. */
static inline bool cause_is_its_holder(const struct latmon_cause *cause)
{
	return *cause->via && cause->task.tid != LATMON_NONE &&
	       cause->task.tid == cause->via[cause_via_count(cause) - 1];
}

/* Whether it stands for several tasks. */
static inline bool cause_is_merged(const struct latmon_cause *cause)
{
	return cause->tasks && cause_has_task(cause->type);
}

/* In captures and alerts, STOLEN is UNKNOWN with the name "stolen". This undoes that. */
static inline void cause_restore(struct latmon_cause *cause)
{
	if (cause->type != LATMON_CAUSE_UNKNOWN ||
	    strcmp(cause->name, cause_name(LATMON_CAUSE_STOLEN)) != 0)
		return;
	cause->type = LATMON_CAUSE_STOLEN;
	memset(cause->name, 0, sizeof(cause->name));
}

/*
 * Receives each record, which has passed record_is_valid() and lasts only for the call. Skip
 * unknown types. Returns 0, or -errno to stop the stream.
 */
typedef int (*record_handler)(void *context, const struct latmon_record *record);

/* Whether @record fits in @available bytes, with all its parts inside and its names ended. */
bool record_is_valid(const struct latmon_record *record, size_t available);

/* Also for the types that the tools make. NULL for an unknown type. */
const struct latmon_layout *record_layout(unsigned int type);

union record_fields {
	struct latmon_record header;
	__u64 room[64];
};

/*
 * What to read the fields of a known type from: @record, or if an older module's lacks some, @copy
 * with zeros for those. Stacks and arrays stay in @record.
 */
const void *record_fields(const struct latmon_record *record, union record_fields *copy);

/* A visit to every stored field of a structure, and of what is nested in it. */
struct field_walk {
	/* Gets a field of @object before those nested in it. Returns false to end the walk. */
	bool (*visit)(struct field_walk *walk, const struct latmon_layout *layout,
		      const struct latmon_field *field, void *object);
	const struct latmon_record *record; /* it holds the arrays */
	bool has_later;			    /* private */
};

/* As a capture stores them: revision by revision, and not into a task in a slot. */
bool walk_fields(struct field_walk *walk, const struct latmon_layout *layout, const void *object);

static inline bool field_is_stack(const struct latmon_field *field)
{
	return field->type == LATMON_FIELD_STACK || field->type == LATMON_FIELD_USER_STACK;
}

/* When it happened; 0 if it does not say. */
static inline uint64_t record_time(const struct latmon_record *record)
{
	bool has_time = record->type != LATMON_RECORD_PAD &&
			record->size >= sizeof(*record) + sizeof(__u64);

	return has_time ? *(const __u64 *)(record + 1) : 0;
}

/* The delay of a task, or a tick's lateness; otherwise 0. */
uint64_t record_delay(const struct latmon_record *record);

/* The same without a stall's excused part: what --fail-over and --trigger count. */
uint64_t record_unexcused(const struct latmon_record *record);

/* Whether a monitor with @config measures this kind of delay, or this series, at all. */
bool kind_is_measured(const struct latmon_config *config, unsigned int kind);
bool series_is_measured(const struct latmon_config *config, unsigned int series);

/* A timer's delay is of the kind LATMON_KIND_WAKEUP. */
unsigned int kind_of_series(unsigned int series);
unsigned int series_of_kind(unsigned int kind);

/* Whether tasks and cgroups have it too. */
static inline bool series_has_rows(unsigned int series)
{
	return series != LATMON_SERIES_TICK;
}

/* The name of an index into stall_ns. */
static inline const char *reason_name(unsigned int index)
{
	return cause_name(LATMON_FIRST_REASON + index);
}

/* The threshold for its kind and its task's policy, a cycle's deadline, or LATMON_NEVER. */
uint64_t wait_threshold(const struct latmon_wait *wait, const struct latmon_config *config);

/* Whether it is at or over its threshold, which an unfinished wait need not be. A cycle always is. */
bool wait_is_outlier(const struct latmon_wait *wait, const struct latmon_config *config);

/* The threshold in force for the preempted waits of real-time and deadline tasks. */
static inline uint64_t rt_preempted_threshold(const struct latmon_config *config)
{
	return latmon_rt_threshold(config, LATMON_KIND_PREEMPTED);
}

/* Whether that differs from the one for other tasks. */
static inline bool has_rt_threshold(const struct latmon_config *config)
{
	return rt_preempted_threshold(config) != config->threshold_ns[LATMON_KIND_PREEMPTED];
}

/* On the kernel's scale, priorities below this are real-time or deadline. */
#define MAX_RT_PRIO 100

static inline bool task_is_real_time(const struct latmon_task *task)
{
	return task->prio < MAX_RT_PRIO;
}

/* Whether @cause is one ordinary process that ran, at a higher nice level than @victim's. */
static inline bool cause_is_nicer(const struct latmon_cause *cause,
				  const struct latmon_task *victim)
{
	return cause->type == LATMON_CAUSE_TASK && !task_is_real_time(victim) &&
	       !(cause->mixed & (LATMON_MIXED_PID | LATMON_MIXED_CGROUP | LATMON_MIXED_PRIO)) &&
	       cause->task.prio > victim->prio;
}

/* A copy to free(). */
struct latmon_record *record_copy(const struct latmon_record *record);

/* Defines record_as_NAME(), which gives the record as its own type, or NULL if it has another. */
#define DEFINE_RECORD_AS(name, structure, number)                                                  \
	static inline const struct structure *record_as_##name(const struct latmon_record *record) \
	{                                                                                          \
		return record->type == (number) ? (const void *)record : NULL;                     \
	}

DEFINE_RECORD_AS(wait, latmon_wait, LATMON_RECORD_WAIT)
DEFINE_RECORD_AS(stall, latmon_stall, LATMON_RECORD_STALL)
DEFINE_RECORD_AS(interruption, latmon_wait, LATMON_RECORD_INTERRUPTION)
DEFINE_RECORD_AS(cycle, latmon_cycle, LATMON_RECORD_CYCLE)
DEFINE_RECORD_AS(request, latmon_request, LATMON_RECORD_REQUEST)
DEFINE_RECORD_AS(tick, latmon_tick, LATMON_RECORD_TICK)
DEFINE_RECORD_AS(lost, latmon_lost, LATMON_RECORD_LOST)
DEFINE_RECORD_AS(wait_sample, latmon_wait_sample, LATMON_RECORD_WAIT_SAMPLE)
DEFINE_RECORD_AS(throttle, latmon_throttle, LATMON_RECORD_THROTTLE)
DEFINE_RECORD_AS(period, latmon_period, LATMON_RECORD_PERIOD)
DEFINE_RECORD_AS(switch, latmon_switch, LATMON_RECORD_SWITCH)
DEFINE_RECORD_AS(syscall, latmon_syscall, LATMON_RECORD_SYSCALL)

/* Whether its causes can be those of other tasks, and can have user stacks. */
static inline bool record_has_chain(const struct latmon_record *record)
{
	return record_as_stall(record) || record_as_cycle(record);
}

/* A task's delay of any kind. Each begins as a wait does. */
static inline const struct latmon_wait *record_as_delay(const struct latmon_record *record)
{
	return record_has_chain(record) || record_as_interruption(record) ? (const void *)record :
									    record_as_wait(record);
}

static inline bool record_is_outlier(const struct latmon_record *record)
{
	return record_as_delay(record) || record_as_tick(record);
}

static inline bool record_is_estimated(const struct latmon_record *record)
{
	return record_as_delay(record) && record_as_delay(record)->flags & LATMON_WAIT_ESTIMATED;
}

/* @index is below @stall->holder_count. */
static inline const struct latmon_task *stall_holder(const struct latmon_stall *stall,
						     unsigned int index)
{
	return latmon_array_at(stall, (const void *)&stall->holder_offset, index);
}

/* The task with @tid among those that a cause's via can name, or NULL. */
const struct latmon_task *record_find_holder(const struct latmon_record *record, uint32_t tid);

/* When its delay ended. A cycle's record can be later than that. */
uint64_t record_end(const struct latmon_record *record);

/* How many of a LOST record's drops were thinned outliers; otherwise 0. */
static inline uint64_t record_thinned(const struct latmon_record *record)
{
	const struct latmon_lost *lost = record_as_lost(record);

	/* An older module's is too short to say. */
	return lost && record->size >= sizeof(*lost) ? MIN(lost->thinned, lost->count) : 0;
}

/* How many found the ring full. Only those leave a gap in the switches and samples. */
static inline uint64_t record_gap(const struct latmon_record *record)
{
	return record_as_lost(record) ? record_as_lost(record)->count - record_thinned(record) : 0;
}

/* Or a BLOCK. */
static inline const struct latmon_sample *record_as_sample(const struct latmon_record *record)
{
	bool matches = record->type == LATMON_RECORD_SAMPLE || record->type == LATMON_RECORD_BLOCK;

	return matches ? (const void *)record : NULL;
}

/* True of nearly every switch, and a quick way to know that record_is_valid() is too. */
static inline bool record_is_plain_switch(const struct latmon_record *record, size_t available)
{
	const struct latmon_switch *change = (const void *)record;

	return available >= sizeof(*change) && record->type == LATMON_RECORD_SWITCH &&
	       record->size == sizeof(*change) && !change->prev.comm[LATMON_COMM_LEN - 1] &&
	       !change->next.comm[LATMON_COMM_LEN - 1];
}

/* @index is below @wait->cause_count. */
const struct latmon_cause *record_cause(const struct latmon_wait *wait, unsigned int index);

/* The same for any record. One whose table has no causes has none. */
unsigned int outlier_cause_count(const struct latmon_record *record);
const struct latmon_cause *outlier_cause(const struct latmon_record *record, unsigned int index);

/* The @stack.depth frames of one of @record's stacks, leaf first. */
static inline const __u64 *record_frames(const struct latmon_record *record,
					 struct latmon_stack stack)
{
	return (const void *)record + stack.offset;
}

/*
 * CLOCK_MONOTONIC stands still in a suspend, and ignores the setting of the wall clock. After
 * either, the tools make a record of this type to tie the two together again.
 */
#define RECORD_CLOCK (LATMON_RECORD_USER + 2)

struct clock_record {
	struct latmon_record header;
	uint64_t time_ns;
	uint64_t realtime_ns; /* the wall clock at time_ns, since 1970 */
};

DEFINE_RECORD_AS(clock, clock_record, RECORD_CLOCK)

static inline struct clock_record clock_record_of(uint64_t time_ns, uint64_t realtime_ns)
{
	return (struct clock_record){ { RECORD_CLOCK, sizeof(struct clock_record), 0 },
				      time_ns,
				      realtime_ns };
}

static inline uint64_t clock_wall_time(const struct clock_record *clock, uint64_t time_ns)
{
	return clock->realtime_ns + (time_ns - clock->time_ns);
}

/* Whether @record, just read, is an outlier whose wall time @latest misses. If so, renews that. */
bool wall_clock_stepped(struct clock_record *latest, const struct latmon_record *record);

/* One snapshot's figures as the kernel gave them. record/stats.h adds them up. */
struct interval {
	struct latmon_snapshot snapshot;
	const struct latmon_cpu_stats *cpus;
	size_t cpu_count;
	const struct latmon_row *rows;
	size_t row_count;
	bool by_rows; /* @cpus have only ticks, so the tasks' totals are those of @rows */
	const struct latmon_syscall_stats *syscalls;
	size_t syscall_count;
	const struct latmon_wait *unfinished[LATMON_MAX_UNFINISHED]; /* valid, longest first */
	size_t unfinished_count;
	const struct latmon_wait *stalled[LATMON_MAX_UNFINISHED]; /* unfinished stalls, likewise */
	size_t stalled_count;
	const struct latmon_wait *overdue[LATMON_MAX_UNFINISHED]; /* and cycles */
	size_t overdue_count;
	const struct latmon_loop *loops;
	size_t loop_count;
	const struct latmon_source *sources; /* only live */
	size_t source_count;

	/* For each CPU, or none: see interval_microseconds(). */
	const void *microseconds;
	size_t microseconds_count;
	size_t microseconds_stride;
};

/* The unfinished waits, then stalls, then cycles of a struct interval or a struct stats. */
#define for_each_unfinished(wait, owner)                                            \
	for (const struct latmon_wait *wait, *const *at_ = NULL; !at_; at_ = &wait) \
		for (size_t i_ = 0, waits_ = (owner)->unfinished_count,             \
			    stalls_ = waits_ + (owner)->stalled_count;              \
		     i_ < stalls_ + (owner)->overdue_count &&                       \
		     ((wait) = i_ < waits_  ? (owner)->unfinished[i_] :             \
			       i_ < stalls_ ? (owner)->stalled[i_ - waits_] :       \
					      (owner)->overdue[i_ - stalls_]);      \
		     i_++)

/* @index is below @interval->microseconds_count. */
static inline const struct latmon_microseconds *
interval_microseconds(const struct interval *interval, size_t index)
{
	return interval->microseconds + index * interval->microseconds_stride;
}

#endif
