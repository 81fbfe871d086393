// SPDX-License-Identifier: GPL-2.0
#include "analysis/thread_table.h"
#include "lib/array.h"
#include "lib/hash.h"

struct thread_entry {
	UT_hash_handle hh;
	uint32_t tid;
	char name[LATMON_COMM_LEN];
	struct thread *latest;
};

const char *thread_state_name(enum thread_state state)
{
	static const char *const names[THREAD_STATES] = {
		[THREAD_RUNNING] = "running",	  [THREAD_WOKEN] = "wakeup",
		[THREAD_PREEMPTED] = "preempted", [THREAD_ASLEEP] = "asleep",
		[THREAD_UNKNOWN] = "unknown",
	};

	return names[state];
}

static struct thread_entry *find_entry(struct thread_table *table, const struct latmon_task *task)
{
	struct thread_entry **recent = &table->recent[task->tid % ARRAY_SIZE(table->recent)];
	struct thread_entry *entry = *recent;

	if (task->tid == LATMON_NONE) {
		HASH_FIND_STR(table->by_name, task->comm, entry);
	} else if (!entry || entry->tid != task->tid) {
		HASH_FIND(hh, table->by_tid, &task->tid, sizeof(task->tid), entry);
		*recent = entry;
	}
	return entry;
}

static struct thread_entry *add_entry(struct thread_table *table, const struct latmon_task *task)
{
	struct thread_entry *entry = calloc(1, sizeof(*entry));

	if (!entry)
		return NULL;
	entry->tid = task->tid;
	memcpy(entry->name, task->comm, sizeof(entry->name));
	if (task->tid == LATMON_NONE)
		HASH_ADD_STR(table->by_name, name, entry);
	else
		HASH_ADD(hh, table->by_tid, tid, sizeof(entry->tid), entry);
	if (hash_was_added(entry))
		return entry;
	free(entry);
	return NULL;
}

struct thread *thread_table_add(struct thread_table *table, const struct latmon_task *task,
				uint64_t time_ns)
{
	struct thread_entry *entry = find_entry(table, task) ?: add_entry(table, task);
	struct thread *thread;

	if (!entry || !array_make_room(table->threads, table->count, table->capacity))
		return NULL;
	thread = malloc(sizeof(*thread));
	if (!thread)
		return NULL;
	*thread = (struct thread){
		.holder.task = *task,
		.first_ns = time_ns,
		.last_ns = time_ns,
		.state = THREAD_UNKNOWN,
		.cpu = LATMON_NONE,
		.older = entry->latest,
	};
	if (thread->older)
		thread->older->exited = true;
	entry->latest = thread;
	table->threads[table->count++] = thread;
	return thread;
}

struct thread *thread_table_find(struct thread_table *table, uint32_t tid)
{
	const struct latmon_task task = { .tid = tid };
	const struct thread_entry *entry = task_is_thread(&task) ? find_entry(table, &task) : NULL;

	return entry ? entry->latest : NULL;
}

struct thread *thread_table_get(struct thread_table *table, const struct latmon_task *task,
				uint64_t time_ns)
{
	const struct thread_entry *entry = find_entry(table, task);
	struct thread *thread = entry ? entry->latest : NULL;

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
	for (size_t i = 0; i < table->count; i++)
		free(table->threads[i]);
	free(table->threads);
	hash_free_all(table->by_tid);
	hash_free_all(table->by_name);
	*table = (struct thread_table){};
}
