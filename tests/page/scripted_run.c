// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the capture of a run of ten seconds on two CPUs, from 2026-01-31T14:05:00Z. Each line of
 * standard input is "MS WHAT US CPU TID PID COMM CGROUP PRIO", in order of time. WHAT is a wakeup,
 * preempted or stall that ends at MS; "thinned", a wakeup whose record is lost; "starved", one
 * that never ends; or "step", which sets the wall clock on by US. PRIO is that of FIFO, or 0.
 */
#include <err.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "record/outlier_counts.h"
#include "source/capture/writer.h"

#define START_NS    (100 * NS_PER_S)
#define REALTIME_NS (1769868300 * NS_PER_S)
#define SECONDS	    10

static struct capture_description description = {
	.start_ns = START_NS,
	.realtime_ns = REALTIME_NS,
	.config = { .flags = LATMON_CONFIG_ROWS | LATMON_CONFIG_STALLS,
		    .threshold_ns = { NS_PER_MS, 20 * NS_PER_MS, NS_PER_MS },
		    .later_threshold_ns[LATMON_KIND_STALL] = 20 * NS_PER_MS },
	.cpus = { { 0x3 } },
};
static struct capture_writer *writer;
static struct outlier_counts counts;
static struct latmon_wait starved;
static struct error error;
static uint64_t second;
static char **paths;
static size_t path_count;

static void check(int err)
{
	if (err)
		errx(1, "%s", error.message);
}

static const char *find_path(void *context __maybe_unused, uint64_t id)
{
	return paths[id - 1];
}

static bool find_no_quota(void *context __maybe_unused, uint64_t id __maybe_unused,
			  struct cpu_quota *quota __maybe_unused)
{
	return false;
}

static uint64_t cgroup_id(const char *path)
{
	for (size_t i = 0; i < path_count; i++)
		if (!strcmp(paths[i], path))
			return i + 1;
	*array_append(paths, path_count) = xstrdup(path);
	return path_count;
}

static void end_second(void)
{
	struct interval *interval = &counts.interval;

	outlier_counts_add_cpu(&counts, 0);
	outlier_counts_add_cpu(&counts, 1);
	for (size_t i = 0; i < interval->row_count; i++)
		counts.rows[i].task_key = counts.rows[i].task.tid;
	interval->snapshot.start_ns = START_NS + second++ * NS_PER_S;
	interval->snapshot.end_ns = START_NS + second * NS_PER_S;
	if (starved.time_ns) {
		starved.wait_ns += interval->snapshot.end_ns - starved.time_ns;
		starved.time_ns = interval->snapshot.end_ns;
		interval->unfinished[interval->unfinished_count++] = &starved;
		interval->snapshot.unfinished = 1;
	}
	check(capture_write_interval(writer, interval, &error));
	outlier_counts_clear(&counts);
	counts = (struct outlier_counts){};
}

static void play(const char *what, struct latmon_stall *stall)
{
	struct latmon_wait *wait = &stall->wait;
	const struct latmon_lost lost = {
		{ LATMON_RECORD_LOST, sizeof(lost), wait->header.cpu }, wait->time_ns, 1, 1
	};
	const struct clock_record clock = clock_record_of(
		wait->time_ns, REALTIME_NS + wait->time_ns - START_NS + wait->wait_ns);

	if (!strcmp(what, "step")) {
		check(capture_write_record(writer, &clock.header, &error));
		return;
	}
	if (!strcmp(what, "starved")) {
		starved = *wait;
		starved.flags = LATMON_WAIT_UNFINISHED;
		return;
	}
	if (!strcmp(what, "preempted"))
		wait->kind = LATMON_KIND_PREEMPTED;
	if (!strcmp(what, "stall")) {
		wait->header.type = LATMON_RECORD_STALL;
		wait->header.size = sizeof(*stall);
		wait->kind = LATMON_KIND_STALL;
	}
	outlier_counts_add(&counts, &wait->header);
	if (!strcmp(what, "thinned"))
		check(capture_write_record(writer, &lost.header, &error));
	else if (wait_is_outlier(wait, &description.config))
		check(capture_write_record(writer, &wait->header, &error));
}

int main(void)
{
	static const struct names names = { .cgroup_path = find_path,
					    .cgroup_quota = find_no_quota };

	check(capture_writer_open(&writer, STDOUT_FILENO, &description, &names, NULL, &error));
	for (;;) {
		struct latmon_stall stall = {
			.wait.header = { LATMON_RECORD_WAIT, sizeof(stall.wait), 0 },
			.reason = LATMON_CAUSE_IO,
			.syscall = LATMON_NONE,
		};
		struct latmon_task *task = &stall.wait.task;
		char what[16], path[256];
		uint64_t ms, us;
		short prio;

		if (scanf("%" SCNu64 " %15s %" SCNu64 " %u %u %u %15s %255s %hd", &ms, what, &us,
			  &stall.wait.header.cpu, &task->tid, &task->pid, task->comm, path,
			  &prio) != 9)
			break;
		while (ms >= (second + 1) * 1000)
			end_second();
		stall.wait.time_ns = START_NS + ms * NS_PER_MS;
		stall.wait.wait_ns = us * NS_PER_US;
		task->cgroup_id = cgroup_id(path);
		task->policy = prio ? SCHED_FIFO : SCHED_OTHER;
		task->prio = (short)(prio ? 99 - prio : 120);
		play(what, &stall);
	}
	while (second < SECONDS)
		end_second();
	check(capture_writer_finish(writer, &error));
	capture_writer_free(writer);
	return 0;
}
