// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "cases.h"
#include "switch_script.h"

static struct latmon_task task_of(uint32_t tid)
{
	struct latmon_task task = { .tid = tid, .pid = tid, .prio = 120 };

	snprintf(task.comm, sizeof(task.comm), "task%u", tid);
	return task;
}

struct script *script_new(record_handler handler, void *context)
{
	struct script *script = calloc(1, sizeof(*script));

	assert_non_null(script);
	script->now = SCRIPT_START_NS;
	script->handler = handler;
	script->context = context;
	return script;
}

void script_pass(struct script *script, uint64_t ns)
{
	script->now += ns;
	for (struct script_task *task = script->tasks + 1; task < script->tasks + SCRIPT_TASKS;
	     task++) {
		if (!task->born)
			continue;
		task->ns[task->state] += ns;
		if (state_is_waiting(task->state))
			task->behind_ns[script->current[task->cpu]] += ns;
	}
}

void script_wake(struct script *script, uint32_t tid, uint32_t cpu)
{
	struct script_task *task = &script->tasks[tid];

	task->born = true;
	task->state = THREAD_WOKEN;
	task->cpu = cpu;
	task->queued_ns = task->moved_ns = script->now;
}

void script_move(struct script *script, uint32_t tid, uint32_t cpu)
{
	struct script_task *task = &script->tasks[tid];

	task->from_cpu = task->cpu;
	task->cpu = cpu;
	task->moved_ns = script->now;
}

static void describe_wait(struct latmon_switch *change, const struct script_task *next)
{
	change->wait_ns = change->time_ns - next->queued_ns;
	change->off_cpu_ns = next->left_ns ? change->time_ns - next->left_ns : 0;
	change->moved_ns = next->moved_ns - next->queued_ns;
	change->from_cpu = next->from_cpu;
	change->flags |= next->state == THREAD_WOKEN ? LATMON_SWITCH_NEXT_WOKEN :
						       LATMON_SWITCH_NEXT_PREEMPTED;
}

void script_switch(struct script *script, uint32_t cpu, uint32_t tid, uint32_t flags)
{
	struct script_task *prev = &script->tasks[script->current[cpu]];
	struct latmon_switch change = {
		.header = { LATMON_RECORD_SWITCH, sizeof(change), cpu },
		.time_ns = script->now,
		.prev = task_of(script->current[cpu]),
		.next = task_of(tid),
		.waker_tid = LATMON_NONE,
		.waker_cpu = LATMON_NONE,
		.flags = flags | LATMON_SWITCH_PREV_WATCHED | LATMON_SWITCH_NEXT_WATCHED,
	};
	/* As in a storm. It must change no figure. */
	const struct latmon_lost thinned = {
		{ LATMON_RECORD_LOST, sizeof(thinned), cpu }, script->now, 2, 2
	};

	if (tid)
		describe_wait(&change, &script->tasks[tid]);
	prev->state = flags & LATMON_SWITCH_PREV_RUNNABLE ? THREAD_PREEMPTED : THREAD_ASLEEP;
	prev->left_ns = prev->queued_ns = prev->moved_ns = script->now;
	if (flags & LATMON_SWITCH_PREV_DEAD)
		*prev = (struct script_task){};
	script->tasks[tid].state = THREAD_RUNNING;
	script->current[cpu] = tid;
	if (script->dropping)
		return;
	assert_int_equal(script->handler(script->context, &thinned.header), 0);
	assert_int_equal(script->handler(script->context, &change.header), 0);
}

void script_recover(struct script *script, uint32_t cpu)
{
	const struct latmon_lost lost = {
		{ LATMON_RECORD_LOST, sizeof(lost), cpu }, script->now, 1, 0
	};

	script->dropping = false;
	assert_int_equal(script->handler(script->context, &lost.header), 0);
}

static void list_unfinished(struct script *script, uint32_t tid)
{
	const struct script_task *task = &script->tasks[tid];
	struct stats *stats = &script->stats;
	const struct latmon_wait wait = {
		.header = { LATMON_RECORD_WAIT, sizeof(wait), task->cpu },
		.time_ns = script->now,
		.wait_ns = script->now - task->queued_ns,
		.task = task_of(tid),
		.kind = task->state == THREAD_WOKEN ? LATMON_KIND_WAKEUP : LATMON_KIND_PREEMPTED,
		.flags = LATMON_WAIT_UNFINISHED,
	};

	stats->unfinished[stats->unfinished_count++] = (void *)record_copy(&wait.header);
}

static unsigned int count_longer_waits(const struct script *script, uint32_t tid)
{
	unsigned int count = 0;

	for (uint32_t other = 1; other < SCRIPT_TASKS; other++)
		count += state_is_waiting(script->tasks[other].state) &&
			 script->tasks[other].queued_ns < script->tasks[tid].queued_ns;
	return count;
}

struct stats *script_end(struct script *script)
{
	struct stats *stats = &script->stats;

	stats->start_ns = SCRIPT_START_NS;
	stats->end_ns = script->now;
	for (uint32_t tid = 1; tid < SCRIPT_TASKS; tid++) {
		if (!state_is_waiting(script->tasks[tid].state))
			continue;
		stats->unfinished_total++;
		if (count_longer_waits(script, tid) < LATMON_MAX_UNFINISHED)
			list_unfinished(script, tid);
	}
	return stats;
}
