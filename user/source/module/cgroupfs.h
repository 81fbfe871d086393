/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroup file systems: directories for filters, and paths for ids. */
#ifndef LATMON_SOURCE_MODULE_CGROUPFS_H
#define LATMON_SOURCE_MODULE_CGROUPFS_H

#include "base/error.h"
#include "record/names.h"

#define ROOT_CGROUP_ID 1

/* Opens "/sys/fs/cgroup/a", "/a", "a", or a name for cgroup_match(). Returns a descriptor. */
int cgroup_open(const char *name, struct error *error);

/* Every cgroup that was seen, removed ones too. All zeros is empty. */
struct cgroup_paths {
	struct cgroup_entry *index;
	unsigned int scans;
	uint64_t next_scan_ns; /* when the scans so far are down to their share of the time */
};

void cgroup_paths_clear(struct cgroup_paths *paths);

/* The callbacks of struct names. @paths is a struct cgroup_paths. */
const char *cgroup_paths_find(void *paths, uint64_t id);
bool cgroup_paths_quota(void *paths, uint64_t id, struct cpu_quota *quota);
struct task_group cgroup_paths_task_group(void *paths, const struct latmon_task *task);

#endif
