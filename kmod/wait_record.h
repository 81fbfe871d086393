/* SPDX-License-Identifier: GPL-2.0 */
/* Writing a delay and its causes as the ABI's struct latmon_wait, for a ring, alert or snapshot. */
#ifndef _LATMON_WAIT_RECORD_H
#define _LATMON_WAIT_RECORD_H

#include "explain.h"

struct latmon_monitor;
struct pid_namespace;

#define LATMON_MAX_WAIT_RECORD                                                          \
	(sizeof(struct latmon_wait) + LATMON_MAX_CAUSES * sizeof(struct latmon_cause) + \
	 LATMON_NAMED_CAUSES * LATMON_STACK_DEPTH * sizeof(u64))

/* A NULL @explanation stands for one cause, unknown, if the monitor wants causes at all. */
u32 latmon_wait_record_size(const struct latmon_monitor *monitor,
			    const struct latmon_explanation *explanation);

/* @record is of that size, and zeroed but for its header. It gets the ids of @ns. Under RCU. */
void latmon_wait_record_fill(struct latmon_wait *record, const struct latmon_monitor *monitor,
			     struct pid_namespace *ns, const struct latmon_delay *delay,
			     const struct latmon_explanation *explanation);

#endif /* _LATMON_WAIT_RECORD_H */
