// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/duration.h"
#include "base/text.h"
#include "symbols/files.h"
#include "symbols/processes.h"

#define SWEEP_NS  NS_PER_S
#define REREAD_NS (100 * NS_PER_MS) /* how long a maps file is trusted without events */
#define STALE_NS  NS_PER_S	    /* and how long if it can no longer be read */

struct process *processes_find(const struct processes *processes, uint32_t pid)
{
	struct process *process;

	HASH_FIND(hh, processes->index, &pid, sizeof(pid), process);
	return process;
}

static void forget_mappings(struct processes *processes, struct process *process)
{
	ranges_clear(&process->mappings);
	process->version = ++processes->versions;
}

static void forget_image(struct processes *processes, struct process *process)
{
	forget_mappings(processes, process);
	jit_map_clear(&process->jit);
	process->witness = (struct latmon_task){};
}

static void remove_process(struct processes *processes, struct process *process)
{
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot see that the head has no prev. */
	HASH_DEL(processes->index, process);
	forget_image(processes, process);
	slow_read_abandon(process->stuck);
	free(process);
}

static void add_mapping(struct processes *processes, struct process *process,
			struct mapping mapping)
{
	mapping.path = string_pool_add(&processes->paths, mapping.path);
	ranges_put(&process->mappings, &mapping.range, sizeof(mapping));
	process->version = ++processes->versions;
}

static void inherit(struct processes *processes, struct process *child, uint32_t parent_pid)
{
	const struct process *parent = processes_find(processes, parent_pid);

	child->parent = parent_pid;
	child->gone_ns = 0;
	child->followed_ns = parent && parent->followed_ns ? UINT64_MAX : 0;
	if (parent)
		ranges_put_all(&child->mappings, &parent->mappings, sizeof(struct mapping));
}

static void apply_events_until(struct processes *processes, uint64_t time_ns)
{
	for (struct map_event *event; (event = map_events_take(&processes->events, time_ns));
	     free(event)) {
		struct process *process;

		if (!event->pid) /* outside this PID namespace */
			continue;
		process = hash_get(processes->index, pid, &event->pid, sizeof(event->pid));
		if (event->type == PERF_RECORD_MMAP2)
			add_mapping(processes, process, event->mapping);
		else if (event->type == PERF_RECORD_EXIT)
			process->followed_ns = MIN(process->followed_ns, event->mapping.time_ns);
		else
			forget_image(processes, process);
		if (event->type == PERF_RECORD_COMM)
			process->followed_ns = UINT64_MAX;
		if (event->type == PERF_RECORD_FORK)
			inherit(processes, process, event->parent);
	}
}

/*
 * Reads /proc/@tid/maps, and takes the mappings in it to hold from @since_ns. Returns false, and
 * keeps the old ones, if there are none: a zombie's last samples still need what it had.
 */
static bool read_maps(struct processes *processes, uint32_t pid, uint32_t tid, uint64_t since_ns)
{
	struct process *process = hash_get(processes->index, pid, &pid, sizeof(pid));
	struct mapping mapping;
	char *text;

	process->read_ns = record_clock_ns();
	text = read_unless_stuck(&process->stuck, text_printf("/proc/%" PRIu32 "/maps", tid).text);
	if (!text)
		return false;
	forget_mappings(processes, process);
	process->followed_ns = 0;
	for (char *rest = text; rest;) {
		if (!mapping_parse(&mapping, strsep(&rest, "\n")))
			continue;
		mapping.time_ns = since_ns;
		mapping.seen_ns = process->read_ns;
		add_mapping(processes, process, mapping);
	}
	free(text);
	return true;
}

static bool has_events(const struct processes *processes)
{
	return processes->events.ring_count;
}

void processes_follow(struct processes *processes)
{
	const struct dirent *entry;
	DIR *directory;

	/* The events first, so that no change falls between them and the reading of /proc. */
	processes->events_errno = -map_events_open(&processes->events);
	directory = has_events(processes) ? opendir("/proc") : NULL;
	if (!directory)
		return;
	while ((entry = readdir(directory))) {
		const uint32_t pid = strtoul(entry->d_name, NULL, 10);

		if (pid)
			read_maps(processes, pid, pid, processes->since_ns);
	}
	closedir(directory);
}

void processes_follow_execs(struct processes *processes)
{
	processes->execs_only = true;
	processes->events_errno = -map_events_open(&processes->events);
}

static void collect_events(struct processes *processes, bool check_cpus)
{
	if (!has_events(processes))
		return;
	processes->collected_ns = record_clock_ns();
	if (map_events_collect(&processes->events, check_cpus))
		return;
	/* A missed exec or mmap would leave wrong names, so start again from nothing. */
	processes_clear(processes);
	processes->restarts++;
	processes->since_ns = record_clock_ns();
	if (processes->execs_only)
		processes_follow_execs(processes);
	else
		processes_follow(processes);
}

/* Removes the processes that an earlier sweep, before @done_ns, found to have exited. */
static void sweep(struct processes *processes, uint64_t done_ns)
{
	const uint64_t now = record_clock_ns();
	struct process *process, *next;

	processes->swept_ns = done_ns;
	HASH_ITER(hh, processes->index, process, next) {
		if (process->gone_ns && process->gone_ns < done_ns)
			remove_process(processes, process);
		else if (!process->gone_ns && kill(process->pid, 0) && errno == ESRCH)
			process->gone_ns = now;
	}
}

void processes_poll(struct processes *processes, uint64_t done_ns)
{
	const bool sweep_is_due = done_ns > processes->swept_ns + SWEEP_NS;

	collect_events(processes, sweep_is_due);
	apply_events_until(processes, done_ns);
	if (sweep_is_due)
		sweep(processes, done_ns);
}

static bool is_outdated(const struct process *process, uint64_t time_ns, uint64_t leaf)
{
	return time_ns > process->read_ns + (ranges_find(&process->mappings, leaf) ? REREAD_NS : 0);
}

static bool needs_reading(const struct processes *processes, const struct process *process,
			  uint64_t time_ns, uint64_t leaf)
{
	if (!process)
		return true;
	/* With events, this is a process whose first thread had exited before the start. */
	if (has_events(processes))
		return !process->mappings.root && !process->parent && process->read_ns < time_ns;
	return is_outdated(process, time_ns, leaf);
}

struct process *processes_advance(struct processes *processes, const struct latmon_sample *sample,
				  uint64_t leaf)
{
	const struct latmon_task *task = &sample->task;

	if (sample->time_ns >= processes->collected_ns)
		collect_events(processes, false);
	apply_events_until(processes, sample->time_ns);
	if (task->pid == LATMON_NONE || sample->time_ns < processes->since_ns)
		return NULL;
	if (needs_reading(processes, processes_find(processes, task->pid), sample->time_ns, leaf))
		read_maps(processes, task->pid, task->tid,
			  has_events(processes) ? record_clock_ns() : 0);
	return processes_find(processes, task->pid);
}

/* Returns 1 if @tid has the name of @task, 0 if it has another, and -1 if it is gone. */
static int has_name_of(const struct latmon_task *task, uint32_t tid)
{
	FILE *file = fopen(
		text_printf("/proc/%" PRIu32 "/task/%" PRIu32 "/comm", task->pid, tid).text, "re");
	char comm[LATMON_COMM_LEN + 1];
	size_t length;

	if (!file)
		return -1;
	length = fread(comm, 1, sizeof(comm), file);
	fclose(file);
	if (!length)
		return -1;
	comm[length - 1] = '\0';
	return !strcmp(comm, task->comm);
}

/*
 * The maps file is read after the stall, so the process may have run another program since. That
 * would have ended the thread, or given it another name.
 */
static struct process *look_in_proc(struct processes *processes, const struct latmon_task *task,
				    uint64_t end_ns, uint64_t leaf)
{
	struct process *process = hash_get(processes->index, pid, &task->pid, sizeof(task->pid));
	const bool same =
		process->witness.tid == task->tid && !strcmp(process->witness.comm, task->comm);
	uint32_t tid;

	if (same && !is_outdated(process, end_ns, leaf))
		return process;
	tid = has_name_of(task, task->tid) < 0 ? task->pid : task->tid;
	if (!process->witness.tid || process->read_ns < end_ns) {
		const uint64_t read_ns = process->read_ns;

		if (!proc_is_ours() || !read_maps(processes, task->pid, tid, 0)) {
			process->read_ns = read_ns;
			return same && end_ns < read_ns + STALE_NS ? process : NULL;
		}
		process->witness = (struct latmon_task){};
	}
	if (has_name_of(task, tid) <= 0)
		return NULL;
	process->witness = *task;
	return process;
}

struct process *processes_in_stall(struct processes *processes, const struct latmon_task *task,
				   uint64_t start_ns, uint64_t end_ns, uint64_t leaf)
{
	struct process *process;

	if (task->pid == LATMON_NONE)
		return NULL;
	if (end_ns >= processes->collected_ns)
		collect_events(processes, false);
	apply_events_until(processes, start_ns);
	process = processes_find(processes, task->pid);
	if (process && start_ns < process->followed_ns)
		return process;
	return look_in_proc(processes, task, end_ns, leaf);
}

void processes_clear(struct processes *processes)
{
	struct process *process, *next;

	map_events_close(&processes->events);
	HASH_ITER(hh, processes->index, process, next)
		remove_process(processes, process);
	hash_free_all(processes->paths);
}
