/* SPDX-License-Identifier: GPL-2.0 */
/* The words for the ABI's numbers. A value from a newer module is "unknown". */
#ifndef LATMON_RECORD_LABELS_H
#define LATMON_RECORD_LABELS_H

#include "base/error.h"
#include "record/names.h"
#include "record/record.h"

#ifndef SCHED_EXT
#define SCHED_EXT 7
#endif

const char *series_name(unsigned int series);  /* the kinds and "timer_delay" */
const char *series_title(unsigned int series); /* "Wakeup wait"; only for a known series */
const char *policy_name(unsigned int policy);  /* "other", "fifo", ... */

/* The real-time priority, or else the nice level; 0 for a deadline task. */
int task_priority(const struct latmon_task *task);

/* With its own priority in the place of one that it has inherited. */
struct latmon_task task_without_boost(const struct latmon_task *task);

/* Sanitized. Returned by value, so that task_label(task).text can be an argument of printf(). */
struct label {
	char text[256];
};

/* "backup 140"; "backup" if it has no id here; "idle". */
struct label task_label(const struct latmon_task *task);

/* "64 threads of pool 412", "500 tasks named hog", "37 tasks". */
struct label merged_label(const struct latmon_cause *cause);

/* The name that the tasks of a cause share, or else that of their process. May be empty. */
const char *cause_comm(const struct latmon_cause *cause);

/* The function that a cause of an interruption ran, or NULL. Raw, and as from names_symbol(). */
const char *cause_callback(const struct latmon_record *record, const struct latmon_cause *cause,
			   const struct names *names);

/* Whether it is the name of the module's thread or of one of the tools. */
bool comm_is_own(const char *comm);
bool cause_is_own(const struct latmon_cause *cause);

/* "FIFO 80", "RR 5", "DEADLINE", "nice 0", "BATCH nice 5", "IDLE". */
struct label priority_label(const struct latmon_task *task);

/*
 * Writes "docker:0123456789ab" for a container (also containerd, crio, podman, lxc, and k8s when
 * the runtime is not named), "pod:1b2c3d4e" for a pod, "my-app.service" for a systemd unit, and
 * otherwise the path. What lies below one follows it after a slash. The result is not sanitized.
 * Returns whether it is a container or a pod.
 */
bool cgroup_short_name(char *buffer, size_t size, const char *path);

/*
 * Finds the one cgroup that @name means among @paths and their ancestors. The first to fit counts:
 * a path, with or without its first slash or "/sys/fs/cgroup"; a short name; a service without
 * ".service"; another unit without its suffix. *@found is its path, for the caller to free.
 * Fails with -ENOENT or -ENOTUNIQ, and lists what would match.
 */
int cgroup_match(const char *name, const char *const *paths, size_t count, char **found,
		 struct error *error);

/* Whether @path is @ancestor or lies below it. */
bool cgroup_is_within(const char *path, const char *ancestor);

/* The path, or "cgroup 1234" for one that was never seen. A container gets its short name. */
struct label cgroup_label(const struct names *names, uint64_t cgroup_id);

/* The same with cgroup_short_name() for every path. */
struct label cgroup_short_label(const struct names *names, uint64_t cgroup_id);

/* @name, or if that is NULL "syscall_500", or "other" for LATMON_NONE. */
struct label syscall_label(const char *name, uint32_t nr);

/*
 * "read"; "syscall_500" for a number without a name; "other" for LATMON_NONE. @architecture is
 * as uname -m gives it, or NULL for this machine's.
 */
struct label syscall_name(const char *architecture, uint32_t nr, bool is_32bit);

/* On this machine; LATMON_NONE if it has no such call. */
uint32_t syscall_number(const char *name);

/* "function", "function [module]" or "?". */
struct label frame_label(const struct names *names, uint64_t frame);

#endif
