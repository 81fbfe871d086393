// SPDX-License-Identifier: GPL-2.0
#include "reports/culprits/threads.h"

struct thread *thread_table_find(struct thread_table *table, uint32_t tid)
{
	struct thread **recent = &table->recent[tid % ARRAY_SIZE(table->recent)];

	if (!*recent || (*recent)->holder.task.tid != tid)
		HASH_FIND(hh, table->by_tid, &tid, sizeof(tid), *recent);
	return *recent;
}

struct thread *thread_table_add(struct thread_table *table, const struct latmon_task *task,
				uint64_t time_ns)
{
	struct thread *thread = xmalloc(sizeof(*thread));

	*thread = (struct thread){
		.holder.task = *task,
		.first_ns = time_ns,
		.last_ns = time_ns,
		.state = THREAD_UNKNOWN,
		.cpu = LATMON_NONE,
	};
	if (task->tid == LATMON_NONE)
		HASH_ADD_STR(table->by_name, holder.task.comm, thread);
	else
		HASH_REPLACE(hh, table->by_tid, holder.task.tid, sizeof(task->tid), thread,
			     thread->older);
	if (thread->older)
		thread->older->exited = true;
	table->recent[task->tid % ARRAY_SIZE(table->recent)] = NULL;
	*array_append(table->threads, table->count) = thread;
	return thread;
}

struct thread *thread_table_get(struct thread_table *table, const struct latmon_task *task,
				uint64_t time_ns)
{
	struct thread *thread;

	if (task->tid == LATMON_NONE)
		HASH_FIND_STR(table->by_name, task->comm, thread);
	else
		thread = thread_table_find(table, task->tid);
	if (!thread)
		return thread_table_add(table, task, time_ns);
	if (!task_is_thread(task))
		return thread;
	/* Records of different CPUs can be a little out of order. */
	if (thread->older && time_ns <= thread->older->last_ns)
		return thread->older;
	if (time_ns > thread->last_ns && (thread->exited || thread->holder.task.pid != task->pid))
		return thread_table_add(table, task, time_ns);
	return thread;
}

void thread_table_clear(struct thread_table *table)
{
	HASH_CLEAR(hh, table->by_tid);
	HASH_CLEAR(hh, table->by_name);
	for (size_t i = 0; i < table->count; i++)
		free(table->threads[i]);
	free(table->threads);
}
