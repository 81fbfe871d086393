/* SPDX-License-Identifier: GPL-2.0 */
/* Names for the numbers in records, from a live machine or from a capture. */
#ifndef LATMON_RECORD_NAMES_H
#define LATMON_RECORD_NAMES_H

#include <latmon/uapi.h>

#include "base/base.h"

struct symbol {
	const char *function;
	const char *module; /* empty for the kernel itself; a path for a user frame */

	/* For user frames. What is unknown is NULL or 0; from a capture, no text is NULL. */
	const char *build_id; /* in hex */
	const char *file;     /* of the source */
	uint64_t address;     /* within the module */
	uint32_t line;
	bool user; /* set by a capture, for every frame of a user stack */
};

/* A cgroup's cpu.max, or its cpu.cfs_quota_us and cpu.cfs_period_us. */
struct cpu_quota {
	uint64_t quota_ns;
	uint64_t period_ns;
};

/* The tasks among which the scheduler weighs nice levels. */
struct task_group {
	enum {
		TASK_GROUP_UNKNOWN,
		TASK_GROUP_ROOT,
		TASK_GROUP_CGROUP,
		TASK_GROUP_AUTOGROUP,
	} type;
	uint64_t id;
};

/*
 * Each gives NULL or false for what it cannot tell. Results are raw, and last until its next call.
 * A capture gives a symbol for each of its frames, with an empty function if that is unknown.
 */
struct names {
	void *context;
	const struct symbol *(*symbol)(void *context, uint64_t frame);
	const char *(*cgroup_path)(void *context, uint64_t cgroup_id);
	bool (*cgroup_quota)(void *context, uint64_t cgroup_id, struct cpu_quota *quota);
	/* May be NULL. */
	struct task_group (*task_group)(void *context, const struct latmon_task *task);
	/* For the frames of a stall's user stacks. If it is NULL, symbol() knows those too. */
	const struct symbol *(*user_symbol)(uint64_t frame);
	const char *architecture; /* for syscall_name() */
	/* May be NULL. A capture knows those that had an outlier or a real-time priority. */
	bool (*is_kernel_thread)(void *context, const struct latmon_task *task);
};

static inline struct task_group names_task_group(const struct names *names,
						 const struct latmon_task *task)
{
	return names->task_group ? names->task_group(names->context, task) : (struct task_group){};
}

static inline bool names_kernel_thread(const struct names *names, const struct latmon_task *task)
{
	return task->tid == task->pid && task->tid != LATMON_NONE && names->is_kernel_thread &&
	       names->is_kernel_thread(names->context, task);
}

static inline const struct symbol *names_symbol(const struct names *names, uint64_t frame)
{
	return names->symbol(names->context, frame);
}

static inline const struct symbol *names_user_symbol(const struct names *names, uint64_t frame)
{
	return names->user_symbol ? names->user_symbol(frame) : names_symbol(names, frame);
}

/* Such as "/system.slice/cron.service". */
static inline const char *names_cgroup(const struct names *names, uint64_t cgroup_id)
{
	return cgroup_id ? names->cgroup_path(names->context, cgroup_id) : NULL;
}

/* Names user stacks for a capture's writer, while their processes still exist. */
struct user_frames {
	void *context;

	/*
	 * Replaces the @sample->user.depth addresses in @frames, leaf first, by ids. An id is any
	 * number that has the same symbol for the whole capture. @sample is a copy without its
	 * stacks: the hook may lower user.depth and set flags. A stall's user frames must be ids
	 * already: see symbols/namer.h.
	 */
	void (*rewrite)(void *context, struct latmon_sample *sample, __u64 *frames);

	/* Asked once for each id, right after the rewrite() that first gave it. May give NULL. */
	const struct symbol *(*symbol)(void *context, uint64_t id);
};

#endif
