/* SPDX-License-Identifier: GPL-2.0 */
/* A scheduler that does as it is told, makes the module's records, and keeps the true figures. */
#ifndef LATMON_UNIT_SWITCH_SCRIPT_H
#define LATMON_UNIT_SWITCH_SCRIPT_H

#include "reports/culprits/threads.h"

#define SCRIPT_CPUS	4
#define SCRIPT_TASKS	256 /* a task's index is its id, and 0 is the idle task */
#define SCRIPT_START_NS 1000000

struct script_task {
	bool born;
	enum thread_state state;
	uint32_t cpu, from_cpu;
	uint64_t queued_ns, moved_ns, left_ns;
	uint64_t ns[THREAD_STATES];
	uint64_t behind_ns[SCRIPT_TASKS];
};

struct script {
	uint64_t now;
	uint32_t current[SCRIPT_CPUS];
	struct script_task tasks[SCRIPT_TASKS];
	record_handler handler;
	void *context;
	bool dropping; /* records are lost */
	struct stats stats;
};

/* To free(). */
struct script *script_new(record_handler handler, void *context);

void script_pass(struct script *script, uint64_t ns);
void script_wake(struct script *script, uint32_t tid, uint32_t cpu);
void script_move(struct script *script, uint32_t tid, uint32_t cpu);

/* @flags are those of the task that leaves. */
void script_switch(struct script *script, uint32_t cpu, uint32_t tid, uint32_t flags);

/* Ends the dropping, and tells of it. */
void script_recover(struct script *script, uint32_t cpu);

/* The last snapshot, to stats_clear(). */
struct stats *script_end(struct script *script);

#endif
