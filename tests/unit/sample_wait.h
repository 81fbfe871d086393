/* SPDX-License-Identifier: GPL-2.0 */
/* A wait record to vary, and the names that go with it. */
#ifndef LATMON_UNIT_SAMPLE_WAIT_H
#define LATMON_UNIT_SAMPLE_WAIT_H

#include <latmon/uapi.h>

#include "record/names.h"

#define ROOT_CGROUP   1
#define BACKUP_CGROUP 7 /* /system.slice/backup.service, with a quota of 10 ms in 100 ms */

struct sample_wait {
	struct latmon_wait wait;
	struct latmon_cause causes[2];
	__u64 frames[2]; /* "spin [stall]" and "vfs_write"; no cause has them at first */
};

extern const struct names sample_names;
extern const struct latmon_stack sample_stack;

/* audio-io 139 waits 40.1 ms, behind backup 140 and indexer 141. */
struct sample_wait sample_wait(void);

#endif
