/* SPDX-License-Identifier: GPL-2.0 */
/* Plays a CPU's activity into a history, and asks kmod/core/ to explain parts of it. */
#ifndef LATMON_UNIT_CPU_REPLAY_H
#define LATMON_UNIT_CPU_REPLAY_H

#include "core/causes.h"

#define REPLAY_CPU 3

struct replay {
	struct latmon_history history;
	struct latmon_run running;
	u64 now;
	bool brief;
};

struct verdict {
	struct latmon_share shares[LATMON_MAX_CAUSES];
	unsigned int count;
	unsigned int steps;
	bool estimated;
};

void replay_begin(struct replay *replay, u64 now, u32 tid);
void replay_switch(struct replay *replay, u32 tid);
struct verdict replay_explain(const struct replay *replay, struct latmon_span span);
void replay_walk(const struct replay *replay, struct latmon_walk *walk);
u32 share_culprit(const struct latmon_share *share);

#endif
