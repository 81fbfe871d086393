// SPDX-License-Identifier: GPL-2.0
#include "fields.h"

/*
 * Each line has a member, its type, its key, its places in text and in JSON, and any other members
 * of struct latmon_field. Captures store the lines in this order, so it must not change.
 */

/* clang-format off */
#define TASK_FIELDS(F, S)                                                               \
	F(S, tid,       ID,     "tid",       { 1, 0 })                                  \
	F(S, pid,       ID,     "pid",       { 2, 0 })                                  \
	F(S, comm,      STRING, "comm",      { 3, 0 })                                  \
	F(S, cgroup_id, CGROUP, "cgroup_id", { 6, 0 })                                  \
	F(S, prio,      SIGNED, "prio",      { 4, 0 })                                  \
	F(S, policy,    NUMBER, "policy",    { 5, 0 })                                  \
	F(S, boost,     BOOST,  "base_prio", { 7, 0 }, .optional = true, .revision = 2) \
	F(S, reserved,  UNUSED)

#define WAKER_FIELDS(F, S)                                                                     \
	F(S, type,     KEYWORD, "",     { 1, 1 }, .keyword = latmon_waker_name, .leads = true) \
	F(S, tid,      ID,      "tid",  { 2, 2 })                                              \
	F(S, pid,      ID,      "pid",  { 3, 3 })                                              \
	F(S, name,     STRING,  "name", { 4, 0 })                                              \
	F(S, reserved, UNUSED)

#define CAUSE_FIELDS(F, S)                                                       \
	F(S, type,  KEYWORD, "",      { 1, 1 }, .keyword = latmon_cause_name)    \
	F(S, ns,    NUMBER,  "ns",    { 2, 2 })                                  \
	F(S, cpu,   ID,      "cpu",   { 3, 3 })                                  \
	F(S, task,  CULPRIT, "",      { 4, 4 }, .nested = &latmon_task_layout)   \
	F(S, name,  STRING,  "name",  { 5, 0 }, .optional = true)                \
	F(S, stack, STACK,   "stack", { 6, 5 })                                  \
	F(S, tasks, NUMBER,  "tasks", { 7, 0 }, .optional = true, .revision = 1) \
	F(S, mixed, NUMBER,  "mixed", { 8, 0 }, .optional = true, .revision = 1) \
	F(S, user_stack, USER_STACK, "user_stack", { 9, 0 },  .revision = 3,                   \
	  .limit = LATMON_MAX_SAMPLE_DEPTH + 1)                                                \
	F(S, syscall,    SYSCALL,    "syscall",    { 10, 0 }, .optional = true, .revision = 3) \
	F(S, via,        IDS,        "via",        { 11, 0 }, .optional = true, .revision = 3)

#define WAIT_FIELDS(F, S)                                                                         \
	F(S, kind,          KEYWORD, "kind",          { 1, 1 },   .keyword = latmon_kind_name)    \
	F(S, flags,         NUMBER)                                                               \
	F(S, wait_ns,       NUMBER,  "wait_ns",       { 3, 3 })                                   \
	F(S, timer_late_ns, NUMBER,  "timer_late_ns", { 4, 4 })                                   \
	F(S, wait_ns,       DELAY,   "delay_ns",      { 5, 5 })                                   \
	F(S, flags,         FLAG,    "timer",         { 6, 6 },   .mask = LATMON_WAIT_TIMER)      \
	F(S, flags,         FLAG,    "unfinished",    { 7, 7 },   .mask = LATMON_WAIT_UNFINISHED) \
	F(S, flags,         FLAG,    "estimated",     { 8, 8 },   .mask = LATMON_WAIT_ESTIMATED)  \
	F(S, task,          STRUCT,  "",              { 2, 2 },   .nested = &latmon_task_layout)  \
	F(S, waker,         STRUCT,  "waker",         { 9, 9 },   .nested = &latmon_waker_layout) \
	F(S, cause_offset,  ARRAY,   "cause",         { 10, 10 }, .nested = &latmon_cause_layout) \
	F(S, cause_size,    UNUSED)                                                               \
	F(S, cause_count,   UNUSED)                                                               \
	F(S, reserved,      UNUSED)

#define STALL_FIELDS(F, S)                                                                              \
	F(S, reason,             KEYWORD,    "reason",      { 1, 1 },   .keyword = latmon_cause_name)    \
	F(S, wait.kind,          KEYWORD,    "kind",        { 2, 2 },   .keyword = latmon_kind_name)     \
	F(S, wait.flags,         NUMBER)                                                                \
	F(S, wait.wait_ns,       NUMBER,     "delay_ns",    { 4, 4 })                                    \
	F(S, wait.timer_late_ns, UNUSED)                                                                \
	F(S, excused_ns,         NUMBER,     "excused_ns",  { 5, 5 })                                    \
	F(S, syscall,            SYSCALL,    "syscall",     { 6, 6 })                                    \
	F(S, limit_bytes,        NUMBER,     "limit_bytes", { 7, 7 },   .optional = true)                \
	F(S, circle,             NUMBER,     "circle",      { 8, 0 },   .optional = true)                \
	F(S, wait.flags,         FLAG,       "unfinished",  { 9, 9 },   .mask = LATMON_WAIT_UNFINISHED)  \
	F(S, wait.flags,         FLAG,       "estimated",   { 10, 10 }, .mask = LATMON_WAIT_ESTIMATED)   \
	F(S, wait.flags,         FLAG,       "earlier",     { 11, 11 }, .mask = LATMON_STALL_EARLIER)    \
	F(S, wait.flags,         FLAG,       "user_lock",   { 12, 12 }, .mask = LATMON_STALL_USER_LOCK)  \
	F(S, wait.flags,         FLAG,       "inherits",    { 13, 13 }, .mask = LATMON_STALL_INHERITS)   \
	F(S, wait.task,          STRUCT,     "",            { 3, 3 },   .nested = &latmon_task_layout)   \
	F(S, wait.waker,         STRUCT,     "waker",       { 14, 14 }, .nested = &latmon_waker_layout)  \
	F(S, holder_offset,      ARRAY,      "holder",      { 15, 15 }, .nested = &latmon_task_layout,   \
	  .limit = LATMON_MAX_HOLDERS + 1)                                                              \
	F(S, holder_size,        UNUSED)                                                                \
	F(S, holder_count,       UNUSED)                                                                \
	F(S, kernel,             STACK,      "stack",       { 16, 16 }, .limit = LATMON_MAX_STALL_DEPTH + 1) \
	F(S, user,               USER_STACK, "user_stack",  { 17, 0 },  .limit = LATMON_MAX_STALL_DEPTH + 1) \
	F(S, wait.cause_offset,  ARRAY,      "cause",       { 18, 18 }, .nested = &latmon_cause_layout)  \
	F(S, wait.cause_size,    UNUSED)                                                                \
	F(S, wait.cause_count,   UNUSED)                                                                \
	F(S, wait.reserved,      UNUSED)                                                                \
	F(S, reserved,           UNUSED)

#define INTERRUPTION_FIELDS(F, S)                                                             \
	F(S, kind,          KEYWORD, "kind",     { 1, 1 }, .keyword = latmon_kind_name)       \
	F(S, flags,         NUMBER)                                                           \
	F(S, wait_ns,       NUMBER,  "delay_ns", { 3, 3 })                                    \
	F(S, task,          STRUCT,  "",         { 2, 2 }, .nested = &latmon_task_layout)     \
	F(S, cause_offset,  ARRAY,   "cause",    { 4, 4 }, .nested = &latmon_cause_layout)    \
	F(S, cause_size,    UNUSED)                                                           \
	F(S, cause_count,   UNUSED)                                                           \
	F(S, timer_late_ns, UNUSED)                                                           \
	F(S, waker,         UNUSED)                                                           \
	F(S, reserved,      UNUSED)

#define CYCLE_FIELDS(F, S)                                                                             \
	F(S, wait.kind,          KEYWORD, "kind",        { 1, 1 },   .keyword = latmon_kind_name)      \
	F(S, wait.flags,         NUMBER)                                                               \
	F(S, wait.wait_ns,       NUMBER,  "delay_ns",    { 3, 3 })                                     \
	F(S, release_ns,         NUMBER,  "release_ns",  { 4, 4 })                                     \
	F(S, deadline_ns,        NUMBER,  "deadline_ns", { 5, 5 })                                     \
	F(S, syscall,            SYSCALL, "syscall",     { 6, 6 })                                     \
	F(S, wait.flags,         FLAG,    "unfinished",  { 7, 7 },   .mask = LATMON_WAIT_UNFINISHED)   \
	F(S, wait.flags,         FLAG,    "estimated",   { 8, 8 },   .mask = LATMON_WAIT_ESTIMATED)    \
	F(S, wait.task,          STRUCT,  "",            { 2, 2 },   .nested = &latmon_task_layout)    \
	F(S, holder_offset,      ARRAY,   "holder",      { 9, 9 },   .nested = &latmon_task_layout,    \
	  .limit = LATMON_MAX_HOLDERS + 1)                                                             \
	F(S, holder_size,        UNUSED)                                                               \
	F(S, holder_count,       UNUSED)                                                               \
	F(S, wait.cause_offset,  ARRAY,   "cause",       { 10, 10 }, .nested = &latmon_cause_layout)   \
	F(S, wait.cause_size,    UNUSED)                                                               \
	F(S, wait.cause_count,   UNUSED)                                                               \
	F(S, wait.timer_late_ns, UNUSED)                                                               \
	F(S, wait.waker,         UNUSED)                                                               \
	F(S, wait.reserved,      UNUSED)                                                               \
	F(S, reserved,           UNUSED)

#define REQUEST_FIELDS(F, S) \
	F(S, task, STRUCT, "", { 1, 1 }, .nested = &latmon_task_layout)

#define TICK_FIELDS(F, S)                                                                 \
	F(S, flags,        NUMBER)                                                        \
	F(S, flags,        FLAG,   "user_mode", { 0, 5 }, .mask = LATMON_TICK_USER)       \
	F(S, late_ns,      NUMBER, "late_ns",   { 2, 1 })                                 \
	F(S, missed,       NUMBER, "missed",    { 3, 2 })                                 \
	F(S, period_ns,    NUMBER, "period_ns", { 4, 3 })                                 \
	F(S, task,         STRUCT, "",          { 1, 4 }, .nested = &latmon_task_layout)  \
	F(S, stack,        STACK,  "stack",     { 5, 6 })                                 \
	F(S, cause_offset, ARRAY,  "cause",     { 6, 7 }, .nested = &latmon_cause_layout) \
	F(S, cause_size,   UNUSED)                                                        \
	F(S, cause_count,  UNUSED)                                                        \
	F(S, reserved,     UNUSED)

#define LOST_FIELDS(F, S)                          \
	F(S, count,   NUMBER, "count",   { 1, 1 }) \
	F(S, thinned, NUMBER, "thinned", { 2, 2 }, .optional = true)

#define PERIOD_FIELDS(F, S) \
	F(S, period_ns, NUMBER, "period_ns", { 1, 1 })

#define WAIT_SAMPLE_FIELDS(F, S)                                                    \
	F(S, kind,     KEYWORD, "kind",   { 1, 0 }, .keyword = latmon_kind_name)    \
	F(S, task,     STRUCT,  "",       { 2, 0 }, .nested = &latmon_task_layout)  \
	F(S, cause,    STRUCT,  "cause0", { 3, 0 }, .nested = &latmon_cause_layout) \
	F(S, reserved, UNUSED)

#define THROTTLE_FIELDS(F, S)                              \
	F(S, duration_ns, NUMBER, "duration_ns", { 1, 0 }) \
	F(S, cgroup_id,   CGROUP, "cgroup_id",   { 2, 0 })

#define SAMPLE_FIELDS(F, S)                                                                                  \
	F(S, flags,      NUMBER,     "flags",      { 6, 0 })                                                 \
	F(S, late_ns,    NUMBER,     "late_ns",    { 3, 0 })                                                 \
	F(S, missed,     NUMBER,     "missed",     { 4, 0 })                                                 \
	F(S, period_ns,  NUMBER,     "period_ns",  { 2, 0 })                                                 \
	F(S, off_cpu_ns, NUMBER,     "off_cpu_ns", { 5, 0 })                                                 \
	F(S, task,       STRUCT,     "",           { 1, 0 }, .nested = &latmon_task_layout, .in_slot = true) \
	F(S, kernel,     STACK,      "stack",      { 7, 0 }, .limit = LATMON_MAX_SAMPLE_DEPTH + 1)           \
	F(S, user,       USER_STACK, "user_stack", { 8, 0 }, .limit = LATMON_MAX_SAMPLE_DEPTH + 1)           \
	F(S, reserved,   UNUSED)

#define SWITCH_FIELDS(F, S)                                                             \
	F(S, prev,       STRUCT, "prev",       { 1, 0 }, .nested = &latmon_task_layout) \
	F(S, next,       STRUCT, "next",       { 2, 0 }, .nested = &latmon_task_layout) \
	F(S, wait_ns,    NUMBER, "wait_ns",    { 3, 0 })                                \
	F(S, off_cpu_ns, NUMBER, "off_cpu_ns", { 4, 0 })                                \
	F(S, waker_tid,  ID,     "waker_tid",  { 5, 0 })                                \
	F(S, waker_cpu,  ID,     "waker_cpu",  { 6, 0 })                                \
	F(S, flags,      NUMBER, "flags",      { 7, 0 })                                \
	F(S, moved_ns,   NUMBER, "moved_ns",   { 8, 0 }, .leads = true)                 \
	F(S, from_cpu,   ID,     "from_cpu",   { 9, 0 })

#define SYSCALL_FIELDS(F, S)                                                                \
	F(S, nr,          NUMBER,  "nr",          { 2, 0 })                                 \
	F(S, outcome,     KEYWORD, "outcome",     { 4, 0 }, .keyword = latmon_outcome_name) \
	F(S, flags,       NUMBER,  "flags",       { 8, 0 })                                 \
	F(S, result,      SIGNED,  "result",      { 3, 0 })                                 \
	F(S, duration_ns, NUMBER,  "duration_ns", { 5, 0 })                                 \
	F(S, asleep_ns,   NUMBER,  "asleep_ns",   { 6, 0 })                                 \
	F(S, waiting_ns,  NUMBER,  "waiting_ns",  { 7, 0 })                                 \
	F(S, task,        STRUCT,  "",            { 1, 0 }, .nested = &latmon_task_layout)
/* clang-format on */

LATMON_DEFINE_LAYOUT(latmon_task_layout, struct latmon_task, 0, TASK_FIELDS);
LATMON_DEFINE_LAYOUT(latmon_waker_layout, struct latmon_waker, 0, WAKER_FIELDS, "type");
LATMON_DEFINE_LAYOUT(latmon_cause_layout, struct latmon_cause, 0, CAUSE_FIELDS, "cause");

LATMON_DEFINE_RECORD(lost_layout, struct latmon_lost, LOST_FIELDS, "lost",
		     .oldest_size = offsetof(struct latmon_lost, thinned));
LATMON_DEFINE_RECORD(wait_layout, struct latmon_wait, WAIT_FIELDS, "wait");
LATMON_DEFINE_RECORD(tick_layout, struct latmon_tick, TICK_FIELDS, "tick",
		     .oldest_size = offsetof(struct latmon_tick, cause_offset));
LATMON_DEFINE_RECORD(period_layout, struct latmon_period, PERIOD_FIELDS, "period");
LATMON_DEFINE_RECORD(sample_layout, struct latmon_sample, SAMPLE_FIELDS, "sample",
		     .not_in_dumps = true);
LATMON_DEFINE_RECORD(block_layout, struct latmon_sample, SAMPLE_FIELDS, "block",
		     .not_in_dumps = true);
LATMON_DEFINE_RECORD(switch_layout, struct latmon_switch, SWITCH_FIELDS, "switch",
		     .not_in_dumps = true);
LATMON_DEFINE_RECORD(syscall_layout, struct latmon_syscall, SYSCALL_FIELDS, "syscall",
		     .not_in_dumps = true);
LATMON_DEFINE_RECORD(wait_sample_layout, struct latmon_wait_sample, WAIT_SAMPLE_FIELDS,
		     "wait_sample");
LATMON_DEFINE_RECORD(throttle_layout, struct latmon_throttle, THROTTLE_FIELDS, "throttle");
LATMON_DEFINE_RECORD(stall_layout, struct latmon_stall, STALL_FIELDS, "stall");
LATMON_DEFINE_RECORD(interruption_layout, struct latmon_wait, INTERRUPTION_FIELDS, "interruption");
LATMON_DEFINE_RECORD(cycle_layout, struct latmon_cycle, CYCLE_FIELDS, "cycle");
LATMON_DEFINE_RECORD(request_layout, struct latmon_request, REQUEST_FIELDS, "request");

/* So that a type of record without a table fails the build. */
#pragma GCC diagnostic error "-Wswitch"

const struct latmon_layout *latmon_layout_of(unsigned int type)
{
	switch ((enum latmon_record_type)type) {
	case LATMON_RECORD_LOST:
		return &lost_layout;
	case LATMON_RECORD_WAIT:
		return &wait_layout;
	case LATMON_RECORD_TICK:
		return &tick_layout;
	case LATMON_RECORD_PERIOD:
		return &period_layout;
	case LATMON_RECORD_SAMPLE:
		return &sample_layout;
	case LATMON_RECORD_BLOCK:
		return &block_layout;
	case LATMON_RECORD_SWITCH:
		return &switch_layout;
	case LATMON_RECORD_SYSCALL:
		return &syscall_layout;
	case LATMON_RECORD_WAIT_SAMPLE:
		return &wait_sample_layout;
	case LATMON_RECORD_THROTTLE:
		return &throttle_layout;
	case LATMON_RECORD_STALL:
		return &stall_layout;
	case LATMON_RECORD_INTERRUPTION:
		return &interruption_layout;
	case LATMON_RECORD_CYCLE:
		return &cycle_layout;
	case LATMON_RECORD_REQUEST:
		return &request_layout;
	case LATMON_RECORD_PAD:
		break;
	}
	return NULL;
}

/* Fields with the same place come in the order of the table, so none is lost. */
const struct latmon_field *latmon_field_next(const struct latmon_layout *layout,
					     const struct latmon_field *previous,
					     enum latmon_field_order order)
{
	const unsigned int passed = previous ? previous->place[order] : 0;
	const struct latmon_field *field, *next = NULL;

	for (field = layout->fields; field->type; field++) {
		const unsigned int place = field->place[order];

		if (previous && place == passed && field > previous)
			return field;
		if (place > passed && (!next || place < next->place[order]))
			next = field;
	}
	return next;
}

__u64 latmon_field_value(const struct latmon_field *field, const void *object)
{
	const void *place = object + field->offset;
	const struct latmon_cause *cause = object;
	const struct latmon_wait *wait = object;
	__u64 sign;

	switch (field->type) {
	case LATMON_FIELD_SIGNED:
		sign = 1ULL << (8 * field->size - 1);
		return (latmon_load(place, field->size) ^ sign) - sign;
	case LATMON_FIELD_STRING:
		return *(const char *)place != '\0';
	case LATMON_FIELD_FLAG:
		return !!(latmon_load(place, field->size) & field->mask);
	case LATMON_FIELD_IDS:
		return *(const __u32 *)place;
	case LATMON_FIELD_SYSCALL:
		/* The optional one is a cause's, and 0 in the causes that cannot have one. */
		if (field->optional && cause->type < LATMON_FIRST_REASON)
			return LATMON_NONE;
		return *(const __u32 *)place;
	case LATMON_FIELD_DELAY:
		return wait->wait_ns + wait->timer_late_ns;
	default:
		return latmon_load(place, field->size);
	}
}
