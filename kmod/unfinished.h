/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks that are waiting right now. A starved task makes no record until it runs. */
#ifndef _LATMON_UNFINISHED_H
#define _LATMON_UNFINISHED_H

#include "wait_record.h"

union latmon_unfinished_record {
	struct latmon_wait wait;
	u8 bytes[LATMON_MAX_WAIT_RECORD];
};

struct latmon_unfinished {
	u64 time_ns; /* one moment for all, so that their order holds */
	u32 total;
	u32 count;
	u32 syscalls;						       /* in progress */
	union latmon_unfinished_record records[LATMON_MAX_UNFINISHED]; /* longest first */
	struct latmon_waiter {
		struct pid *pid;
		u64 since_ns;
	} waiters[LATMON_MAX_UNFINISHED];
	struct latmon_explainer explainer;
};

struct latmon_unfinished *latmon_unfinished_create(void);
void latmon_unfinished_destroy(struct latmon_unfinished *unfinished);
void latmon_unfinished_clear(struct latmon_unfinished *unfinished);
void latmon_unfinished_collect(struct latmon_unfinished *unfinished,
			       const struct latmon_monitor *monitor);

#endif /* _LATMON_UNFINISHED_H */
