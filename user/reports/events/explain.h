/* SPDX-License-Identifier: GPL-2.0 */
/* One outlier in words, the same for a pipe and for the screen. */
#ifndef LATMON_REPORTS_EVENTS_EXPLAIN_H
#define LATMON_REPORTS_EVENTS_EXPLAIN_H

#include "record/labels.h"

enum line_role {
	LINE_HEADLINE, /* audio-io 139 (FIFO 50) ran 40.10 ms late on CPU 0, woken by mixer 138 */
	LINE_CAUSE, /*   30.03 ms  75%  task  backup 140 (FIFO 80, /system.slice/backup.service) */
	LINE_FRAME, /* one function of the stack of the line above, or "in a < b < c" */
	LINE_REMEDY,
};

/* @text is sanitized and indented, has no newline, and lasts only for the call. */
typedef void (*line_handler)(void *context, enum line_role role, const char *text);

/* Explains an outlier, a request, a full ring or a new period. Other records give no lines. */
void explain_record(const struct latmon_record *record, const struct names *names,
		    line_handler handler, void *context);

/* The same with one line for all the causes under 1%. */
void explain_record_briefly(const struct latmon_record *record, const struct names *names,
			    line_handler handler, void *context);

/*
 * A cause without its time: "task backup 140 (FIFO 80)", "irq eth0", "idle". With @at_least, its
 * count of tasks is a lower bound.
 */
char *explain_cause(char *buffer, size_t size, const struct latmon_cause *cause, bool at_least,
		    const struct names *names);

/* The same for the largest of an outlier that has causes, or "running in parse" if that is known. */
char *explain_first_cause(char *buffer, size_t size, const struct latmon_record *record,
			  const struct names *names);

/* What follows the type in the line of one of @record's causes. May be empty. */
char *explain_share(char *buffer, size_t size, const struct latmon_record *record,
		    const struct latmon_cause *cause, const struct names *names);

/* The task, or the signal. */
struct label requester_label(const struct latmon_request *request);

/* What to do about a cause, where that is certain. Safe for a terminal, and empty for nothing. */
struct remedy {
	char text[512];
};

/* A small share of @total_ns gets none. @victim may be NULL. */
struct remedy remedy_for(const struct latmon_cause *cause, uint64_t total_ns,
			 const struct latmon_task *victim, const struct names *names);

/* That of an outlier's largest cause that has one. */
struct remedy record_remedy(const struct latmon_record *record, const struct names *names);

/* Where no remedy is certain: what could be tried, or looked at next. Never empty. In hint.c. */
struct remedy record_hint(const struct latmon_record *record, const struct names *names);

/* The remedies that a text has given, so that it gives each once. All zeros is empty. */
struct remedies {
	uint64_t hashes[256]; /* the latest */
	size_t count;
};

/* Whether @remedy is neither empty nor in @given. The second also adds it. */
bool remedy_is_new(const struct remedies *given, const struct remedy *remedy);
bool remedy_give(struct remedies *given, const struct remedy *remedy);

/* The tasks of a deadlock, each waiting for the next and the last for the first; or none. */
static inline unsigned int stall_circle(const struct latmon_stall *stall,
					const struct latmon_task *tasks[1 + LATMON_MAX_HOLDERS])
{
	unsigned int count = 0;

	for (unsigned int i = 0; i <= MIN(stall->holder_count, LATMON_MAX_HOLDERS); i++)
		if (stall->circle & 1U << i)
			tasks[count++] = i ? stall_holder(stall, i - 1) : &stall->wait.task;
	return count;
}

static inline bool cause_is_limit(const struct latmon_cause *cause, const char *limit)
{
	return cause->type == LATMON_CAUSE_THROTTLED && !strcmp(cause->name, limit);
}

static inline bool cause_is_quota(const struct latmon_cause *cause)
{
	return cause_is_limit(cause, LATMON_LIMIT_QUOTA) ||
	       cause_is_limit(cause, LATMON_LIMIT_QUOTA_OR_PARENT);
}

static inline bool cause_is_memory(const struct latmon_cause *cause, const char *name)
{
	return cause->type == LATMON_CAUSE_MEMORY && !strcmp(cause->name, name);
}

#endif
