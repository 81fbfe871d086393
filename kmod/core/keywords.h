/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of causes, and the keywords of the ABI's other enums. The module and the tools both
 * include this. A value that it does not know, as from a newer module, is "unknown".
 */
#ifndef _LATMON_CORE_KEYWORDS_H
#define _LATMON_CORE_KEYWORDS_H

#ifdef __KERNEL__
#include <linux/stddef.h>
#else
#include <stdbool.h>
#include <stddef.h>
#endif

#include <latmon/uapi.h>

/* latmon-top and the HTML page have a colour for each. */
enum latmon_cause_role {
	LATMON_ROLE_NEUTRAL,
	LATMON_ROLE_TASK,
	LATMON_ROLE_KERNEL,
	LATMON_ROLE_IRQS_OFF,
	LATMON_ROLE_IRQ,
	LATMON_ROLE_SOFTIRQ,
	LATMON_ROLE_LIMIT,
	LATMON_ROLE_LOCK,
	LATMON_ROLE_STALL,
};

struct latmon_cause_info {
	const char *keyword;
	enum latmon_cause_role role;
	bool has_task;	   /* its culprit is a task, and its detail a stack instead of a name */
	const char *words; /* what an explanation says in the place of a task or a name */
};

/* clang-format off */
#define LATMON_CAUSE_TABLE(EM)								\
	EM(THROTTLED,	"throttled",	LIMIT,		false,	NULL)			\
	EM(IRQ,		"irq",		IRQ,		false,	NULL)			\
	EM(IRQS_OFF,	"irqs_off",	IRQS_OFF,	true,	NULL)			\
	EM(SOFTIRQ,	"softirq",	SOFTIRQ,	false,	NULL)			\
	EM(KERNEL,	"kernel",	KERNEL,		true,	NULL)			\
	EM(TASK,	"task",		TASK,		true,	NULL)			\
	EM(IDLE,	"idle",		NEUTRAL,	false,	NULL)			\
	EM(OTHER,	"other",	NEUTRAL,	false,	NULL)			\
	EM(UNKNOWN,	"unknown",	NEUTRAL,	false,	NULL)			\
	EM(STOLEN,	"stolen",	NEUTRAL,	false,	"by the hypervisor or firmware") \
	EM(FROZEN,	"frozen",	LIMIT,		false,	NULL)			\
	EM(MEMORY,	"memory",	STALL,		false,	NULL)			\
	EM(LOCK,	"lock",		LOCK,		true,	NULL)			\
	EM(FAULT,	"fault",	STALL,		false,	NULL)			\
	EM(IO,		"io",		STALL,		false,	NULL)			\
	EM(BLOCKED,	"blocked",	STALL,		false,	NULL)			\
	EM(SLEEP,	"sleep",	LOCK,		true,	NULL)			\
	EM(RUNNING,	"running",	KERNEL,		true,	NULL)			\
	EM(OVERRUN,	"overrun",	NEUTRAL,	false,	"of the previous cycle") \
	EM(SLACK,	"slack",	LIMIT,		false,	"of its timer")
/* clang-format on */

#define LATMON_CAUSE_CASE(type, ...) case LATMON_CAUSE_##type:
#define LATMON_CAUSE_INFO(type, keyword, role, has_task, words) \
	[LATMON_CAUSE_##type] = { keyword, LATMON_ROLE_##role, has_task, words },

static const struct latmon_cause_info latmon_causes[] = { LATMON_CAUSE_TABLE(LATMON_CAUSE_INFO) };

/* The names that a LATMON_CAUSE_THROTTLED can have. */
#define LATMON_LIMIT_QUOTA	     "quota"
#define LATMON_LIMIT_QUOTA_OR_PARENT "quota_or_parent"
#define LATMON_LIMIT_RT		     "rt_limit"
#define LATMON_LIMIT_DEADLINE	     "deadline"

/* Those that a LATMON_CAUSE_MEMORY can have. */
#define LATMON_MEMORY_HIGH	 "memory.high"
#define LATMON_MEMORY_MAX	 "memory.max"
#define LATMON_MEMORY_RECLAIM	 "reclaim"
#define LATMON_MEMORY_COMPACTION "compaction"
#define LATMON_MEMORY_REFAULT	 "refault"

/* These switches have no default, so that a value without an entry fails the build. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"

static inline const struct latmon_cause_info *latmon_cause_info(unsigned int type)
{
	switch ((enum latmon_cause_type)type) {
		LATMON_CAUSE_TABLE(LATMON_CAUSE_CASE)
		return &latmon_causes[type];
	}
	return &latmon_causes[LATMON_CAUSE_UNKNOWN];
}

static inline const char *latmon_cause_name(unsigned int type)
{
	return latmon_cause_info(type)->keyword;
}

static inline const char *latmon_kind_name(unsigned int kind)
{
	switch ((enum latmon_kind)kind) {
	case LATMON_KIND_WAKEUP:
		return "wakeup";
	case LATMON_KIND_PREEMPTED:
		return "preempted";
	case LATMON_KIND_TICK:
		return "tick";
	case LATMON_KIND_STALL:
		return "stall";
	case LATMON_KIND_INTERRUPTION:
		return "interruption";
	case LATMON_KIND_CYCLE:
		return "cycle";
	}
	return "unknown";
}

static inline const char *latmon_waker_name(unsigned int type)
{
	switch ((enum latmon_waker_type)type) {
	case LATMON_WAKER_NONE:
		return "none";
	case LATMON_WAKER_TASK:
		return "task";
	case LATMON_WAKER_TIMER:
		return "timer";
	case LATMON_WAKER_IRQ:
		return "irq";
	case LATMON_WAKER_SOFTIRQ:
		return "softirq";
	}
	return "unknown";
}

static inline const char *latmon_outcome_name(unsigned int outcome)
{
	switch ((enum latmon_outcome)outcome) {
	case LATMON_OUTCOME_NO_SWITCH:
		return "no_switch";
	case LATMON_OUTCOME_BLOCKED:
		return "blocked";
	case LATMON_OUTCOME_PREEMPTED:
		return "preempted";
	}
	return "unknown";
}

#pragma GCC diagnostic pop

/* The LATMON_CONFIG_* that turns a kind on; 0 for those that every monitor has. */
static inline __u32 latmon_kind_flag(unsigned int kind)
{
	static const __u32 flags[LATMON_MAX_KINDS] = {
		[LATMON_KIND_STALL] = LATMON_CONFIG_STALLS,
		[LATMON_KIND_INTERRUPTION] = LATMON_CONFIG_INTERRUPTIONS,
		[LATMON_KIND_CYCLE] = LATMON_CONFIG_CYCLES,
	};

	return kind < LATMON_MAX_KINDS ? flags[kind] : 0;
}

/* Those that read() sets. A program that does not know a kind leaves its threshold 0. */
static inline __u32 latmon_implied_flags(const struct latmon_config *config)
{
	unsigned int kind;
	__u32 flags = 0;

	for (kind = LATMON_KINDS; kind < LATMON_ALL_KINDS; kind++)
		if (LATMON_THRESHOLD(config, kind) &&
		    LATMON_THRESHOLD(config, kind) != LATMON_NEVER)
			flags |= latmon_kind_flag(kind);
	return flags;
}

#endif /* _LATMON_CORE_KEYWORDS_H */
