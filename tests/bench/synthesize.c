// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: latmon-synthesize mixed|samples MEGABYTES FILE
 * Writes a capture of a made-up busy machine with 8 CPUs and 1,000 threads, the same each time.
 * Each second has 100,000 records, of which 0.1% are outliers.
 *
 * mixed: mostly switches, and 8% samples. Each thread has its own name, and 4,096 stacks.
 * samples: only samples and sleeps, from 20 pools of threads. See write_deep_sample().
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/duration.h"
#include "record/hist.h"
#include "record/marks.h"
#include "source/capture/writer.h"

#define CPUS	  8
#define THREADS	  1000
#define STACKS	  4096
#define DEPTH	  12
#define RATE	  100000
#define START_NS  NS_PER_S
#define FIRST_TID 1000
#define POOLS	  20
#define FUNCTIONS 20000 /* in the programs, and a tenth as many in the kernel */

static struct latmon_task threads[THREADS];
static uint64_t left_ns[THREADS];
static unsigned int running[CPUS];
static struct latmon_cpu_stats cpus[CPUS];
static struct latmon_row rows[THREADS];
static struct capture_writer *writer;
static struct error error;
static bool only_samples;

static void check(int err)
{
	if (err)
		errx(1, "%s", error.message);
}

static const struct symbol *name_frame(void *context __maybe_unused, uint64_t frame)
{
	static char function[32];
	static const struct symbol symbol = { .function = function, .module = "" };

	snprintf(function, sizeof(function), "function_%u", (unsigned int)frame);
	return &symbol;
}

/* Every tenth function is in a library without symbols. */
static const struct symbol *name_user_frame(uint64_t frame)
{
	static char function[64];
	static struct symbol symbol;

	snprintf(function, sizeof(function), "service::Component::method_%u", (unsigned int)frame);
	symbol = (struct symbol){ .function = frame % 10 ? function : "",
				  .module = frame % 10 ? "/usr/bin/service" : "/usr/lib/libbare.so",
				  .address = frame * 64 };
	return &symbol;
}

static const char *name_no_cgroup(void *context __maybe_unused, uint64_t id __maybe_unused)
{
	return NULL;
}

static void count_wait(unsigned int cpu, unsigned int thread, uint64_t ns)
{
	count_in(&cpus[cpu].hist[LATMON_SERIES_WAKEUP], bucket_of(ns), ns);
	count_in(&rows[thread].hist[LATMON_SERIES_WAKEUP], row_bucket_of(ns), ns);
}

/* Each thread keeps to one CPU, so none runs on two at once. */
static void write_switch(unsigned int cpu, uint64_t now)
{
	unsigned int prev = running[cpu],
		     next = (prev + CPUS * (1 + random() % (THREADS / CPUS - 1))) % THREADS;
	uint64_t wait_ns = 500 + random() % 9000;
	const struct latmon_switch change = {
		.header = { LATMON_RECORD_SWITCH, sizeof(change), cpu },
		.time_ns = now,
		.wait_ns = wait_ns,
		.off_cpu_ns = left_ns[next] ? now - left_ns[next] : 0,
		.prev = threads[prev],
		.next = threads[next],
		.waker_tid = threads[prev].tid,
		.waker_cpu = cpu,
		.flags = LATMON_SWITCH_PREV_WATCHED | LATMON_SWITCH_NEXT_WATCHED |
			 LATMON_SWITCH_NEXT_WOKEN,
	};

	left_ns[prev] = now;
	running[cpu] = next;
	count_wait(cpu, next, wait_ns);
	check(capture_write_record(writer, &change.header, &error));
}

static void write_sample(unsigned int cpu, uint64_t now)
{
	unsigned int stack = random() % STACKS;
	struct {
		struct latmon_sample sample;
		__u64 frames[DEPTH];
	} record = { .sample = {
			     .header = { LATMON_RECORD_SAMPLE, sizeof(record), cpu },
			     .time_ns = now,
			     .period_ns = NS_PER_MS,
			     .late_ns = random() % 5000,
			     .task = threads[running[cpu]],
			     .kernel = { sizeof(record.sample), DEPTH },
			     .flags = LATMON_SAMPLE_WATCHED,
		     } };

	for (unsigned int i = 0; i < DEPTH; i++)
		record.frames[i] = (STACKS + stack) >> i;
	check(capture_write_record(writer, &record.sample.header, &error));
}

/* Each function has a usual callee, and one call in 16 goes to one of seven others. */
static void walk_calls(__u64 *frames, unsigned int depth, uint64_t function, unsigned int functions)
{
	while (depth--) {
		const unsigned int callee = random() % 16 ? 0 : 1 + __builtin_ctz(random() | 64);

		frames[depth] = function;
		function = ((function * 8 + callee + 1) * 0x9e3779b97f4a7c15 >> 32) % functions;
	}
}

/* 16 to 44 user frames. A third have 12 kernel frames too, and a third of those are sleeps. */
static void write_deep_sample(unsigned int cpu, uint64_t now)
{
	const unsigned int thread = random() % THREADS, kind = random() % 9;
	const unsigned int kernel = kind < 3 ? DEPTH : 0, user = 16 + 4 * (random() % 8);
	struct {
		struct latmon_sample sample;
		__u64 frames[DEPTH + LATMON_MAX_SAMPLE_DEPTH];
	} record = { .sample = {
			     .header = { kind ? LATMON_RECORD_SAMPLE : LATMON_RECORD_BLOCK,
					 sizeof(record), cpu },
			     .time_ns = now,
			     .period_ns = NS_PER_MS,
			     .late_ns = kind ? random() % 5000 : 0,
			     .off_cpu_ns = kind > 1 ? 0 : NS_PER_MS + random() % NS_PER_MS,
			     .task = threads[thread],
			     .kernel = { sizeof(record.sample), kernel },
			     .user = { sizeof(record.sample) + kernel * sizeof(__u64), user },
			     .flags = LATMON_SAMPLE_WATCHED,
		     } };

	walk_calls(record.frames + kernel, user, thread % POOLS, FUNCTIONS);
	walk_calls(record.frames, kernel, record.frames[kernel] % 16, FUNCTIONS / 10);
	check(capture_write_record(writer, &record.sample.header, &error));
}

static void write_outlier(unsigned int cpu, uint64_t now)
{
	uint64_t ns = NS_PER_MS + random() % NS_PER_MS;
	const struct {
		struct latmon_wait wait;
		struct latmon_cause cause;
	} record = {
		{ .header = { LATMON_RECORD_WAIT, sizeof(record), cpu },
		  .time_ns = now,
		  .wait_ns = ns,
		  .task = threads[running[cpu]],
		  .cause_offset = sizeof(record.wait),
		  .cause_size = sizeof(record.cause),
		  .cause_count = 1 },
		{ .ns = ns,
		  .task = threads[random() % THREADS],
		  .cpu = cpu,
		  .type = LATMON_CAUSE_TASK },
	};

	check(capture_write_record(writer, &record.wait.header, &error));
}

/* Each thread begins and ends one scope in turn. */
static void write_mark(unsigned int cpu, uint64_t now)
{
	static bool open[THREADS];
	const unsigned int thread = running[cpu];
	const struct mark_record mark = {
		.header = { RECORD_MARK, sizeof(mark), 0 },
		.time_ns = now,
		.tid = threads[thread].tid,
		.pid = threads[thread].pid,
		.slot = thread % LATMON_SCOPE_SLOTS,
		.kind = open[thread] ? LATMON_SCOPE_KIND_END : LATMON_SCOPE_KIND_BEGIN,
	};

	open[thread] = !open[thread];
	check(capture_write_record(writer, &mark.header, &error));
}

static void write_second(uint64_t start_ns)
{
	const struct interval interval = {
		.snapshot = { .start_ns = start_ns, .end_ns = start_ns + NS_PER_S },
		.cpus = cpus,
		.cpu_count = CPUS,
		.rows = rows,
		.row_count = THREADS,
	};

	for (unsigned int i = 0; i < CPUS; i++)
		cpus[i] = (struct latmon_cpu_stats){ .cpu = i, .hist[0].min_ns = LATMON_NEVER };
	for (unsigned int i = 0; i < THREADS; i++)
		rows[i] = (struct latmon_row){ .task_key = i + 1,
					       .task = threads[i],
					       .hist[0].min_ns = LATMON_NEVER };
	for (uint64_t i = 0; i < RATE; i++) {
		uint64_t now = start_ns + i * (NS_PER_S / RATE) + random() % (NS_PER_S / RATE);
		unsigned int cpu = random() % CPUS, per_mille = random() % 1000;

		if (per_mille == 0)
			write_outlier(cpu, now);
		else if (only_samples)
			write_deep_sample(cpu, now);
		else if (per_mille <= 80)
			write_sample(cpu, now);
		else if (per_mille <= 180)
			write_mark(cpu, now);
		else
			write_switch(cpu, now);
	}
	check(capture_write_interval(writer, &interval, &error));
}

int main(int argc, char **argv)
{
	static const struct names names = { .symbol = name_frame,
					    .user_symbol = name_user_frame,
					    .cgroup_path = name_no_cgroup };
	static const struct site_record site = { { RECORD_SITE, sizeof(site), 0 },
						 START_NS,
						 .tag = "request" };
	const off_t size = argc == 4 ? strtol(argv[2], NULL, 10) * 1000000 : 0;
	struct capture_description description = {
		.start_ns = START_NS,
		.config = { .flags =
				    LATMON_CONFIG_SAMPLES | LATMON_CONFIG_SWITCHES | CAPTURE_SCOPES,
			    .period_ns = NS_PER_MS },
	};
	int fd;

	if (size <= 0)
		errx(1, "usage: latmon-synthesize mixed|samples MEGABYTES FILE");
	only_samples = !strcmp(argv[1], "samples");
	fd = creat(argv[3], 0644);
	if (fd < 0)
		err(1, "%s", argv[3]);
	for (unsigned int i = 0; i < THREADS; i++) {
		threads[i] = (struct latmon_task){ .tid = FIRST_TID + i,
						   .pid = FIRST_TID + i / 10 * 10,
						   .prio = 120 };
		snprintf(threads[i].comm, sizeof(threads[i].comm), "worker-%u",
			 only_samples ? i % POOLS : i);
	}
	for (unsigned int cpu = 0; cpu < CPUS; cpu++) {
		cpuset_add(&description.cpus, cpu);
		running[cpu] = cpu;
	}
	check(capture_writer_open(&writer, fd, &description, &names, NULL, &error));
	check(capture_write_record(writer, &site.header, &error));
	for (unsigned long second = 0; lseek(fd, 0, SEEK_CUR) < size; second++)
		write_second(START_NS + second * NS_PER_S);
	check(capture_writer_finish(writer, &error));
	capture_writer_free(writer);
	return 0;
}
