/* SPDX-License-Identifier: GPL-2.0 */
/* Names from the running kernel. Used through source/module/monitor.h. */
#ifndef LATMON_SOURCE_MODULE_LIVE_NAMES_H
#define LATMON_SOURCE_MODULE_LIVE_NAMES_H

#include "source/module/cgroupfs.h"

#define THREADS_CACHED 2048

struct live_names {
	struct cgroup_paths cgroups; /* first, as it is the context of its functions too */
	struct names names;
	int fd; /* the monitor's; not owned */
	struct symbol_entry *symbols;
	struct known_thread {
		uint32_t hash; /* of its id and name, as ids are reused */
		bool is_kernel;
	} threads[THREADS_CACHED]; /* by id */
};

/* @live must not move afterwards. */
void live_names_init(struct live_names *live, int fd);
void live_names_clear(struct live_names *live);

#endif
