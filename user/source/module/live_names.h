/* SPDX-License-Identifier: GPL-2.0 */
/* Names from the running kernel. Used through source/module/monitor.h. */
#ifndef LATMON_SOURCE_MODULE_LIVE_NAMES_H
#define LATMON_SOURCE_MODULE_LIVE_NAMES_H

#include "source/module/cgroupfs.h"

struct live_names {
	struct cgroup_paths cgroups; /* first, as it is the context of its functions too */
	struct names names;
	int fd; /* the monitor's; not owned */
	struct symbol_entry *symbols;
};

/* @live must not move afterwards. */
void live_names_init(struct live_names *live, int fd);
void live_names_clear(struct live_names *live);

#endif
