// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "cpu_replay.h"
#include "cases.h"

/* A task that has nothing in common with any other. */
static struct latmon_run run_of(u32 tid)
{
	struct latmon_run run = {
		.end_ns = LATMON_STILL_OPEN,
		.kernel_type = LATMON_CAUSE_KERNEL,
		.task = { .tid = tid, .pid = tid, .cgroup_id = tid },
	};

	snprintf(run.task.comm, sizeof(run.task.comm), "task%u", tid);
	return run;
}

void replay_begin(struct replay *replay, u64 now, u32 tid)
{
	memset(replay, 0, sizeof(*replay));
	replay->now = now;
	replay->running = run_of(tid);
	latmon_history_init(&replay->history, now);
}

void replay_switch(struct replay *replay, u32 tid)
{
	struct latmon_run *run = latmon_history_end_run(&replay->history, replay->now);

	run->task = replay->running.task;
	if (replay->running.kernel_ns) {
		run->kernel_ns = replay->running.kernel_ns;
		run->kernel_stack = replay->running.kernel_stack;
		run->kernel_type = replay->running.kernel_type;
	}
	latmon_history_commit_run(&replay->history, replay->now);
	replay->running = run_of(tid);
}

/* Without @replay, nothing is known. */
void replay_walk(const struct replay *replay, struct latmon_walk *walk)
{
	latmon_walk_begin(walk, replay ? &replay->history : NULL);
	if (!replay)
		return;
	walk->open_run = replay->running;
	walk->brief = replay->brief;
}

/* Also asserts what holds for every verdict: largest first, an exact sum, bounded work. */
struct verdict replay_explain(const struct replay *replay, struct latmon_span span)
{
	/* Used again and again, as in the module. */
	static struct latmon_aggregate agg;
	struct verdict verdict = {};
	struct latmon_walk walk;
	u64 sum_ns = 0;

	span.cpu = REPLAY_CPU;
	replay_walk(replay, &walk);
	latmon_aggregate_span(&agg, &walk, &span);
	verdict.count = latmon_aggregate_finish(&agg, LATMON_MAX_CAUSES, verdict.shares);
	verdict.steps = walk.steps;
	verdict.estimated = walk.estimated;
	for (unsigned int i = 0; i < verdict.count; i++) {
		const struct latmon_share *share = &verdict.shares[i];

		assert_in_range(share->ns, 1, i ? share[-1].ns : UINT64_MAX);
		assert_int_equal(share->cpu, share->type == LATMON_CAUSE_OTHER ||
							     share->type == LATMON_CAUSE_UNKNOWN ?
						     LATMON_NONE :
						     REPLAY_CPU);
		sum_ns += share->ns;
	}
	assert_int_equal(sum_ns, span.end_ns - span.start_ns);
	assert_in_range(verdict.steps, 0, 2 * LATMON_HISTORY_SIZE);
	return verdict;
}

/* The cgroup, interrupt or task that a share names, or 0. */
u32 share_culprit(const struct latmon_share *share)
{
	switch (share->type) {
	case LATMON_CAUSE_THROTTLED:
		return share->task.cgroup_id;
	case LATMON_CAUSE_IRQ:
	case LATMON_CAUSE_SOFTIRQ:
		return share->detail;
	default:
		return share->task.tid == LATMON_NONE ? 0 : share->task.tid;
	}
}
