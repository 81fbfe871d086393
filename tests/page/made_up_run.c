// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the capture of a made-up run to standard output. Arguments are NAME=VALUE: see settings.
 * Each second has 200 wakeups of about 20 us, and as many reads. With hog=NAME, that task takes
 * 10 ms from every 50th of both. With holder=NAME, the server stalls once a second for 30 ms on a
 * lock of that task: 20 ms behind "batch", 9 ms while the holder runs, and 1 ms for its own CPU.
 * With crowd=N, 63 more CPUs have N outliers a second between them, and the switches for those.
 */
#include <err.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/duration.h"
#include "record/hist.h"
#include "record/marks.h"
#include "source/builder.h"
#include "source/capture/writer.h"

#define WAKEUPS	 200
#define HOG_NS	 (10 * NS_PER_MS)
#define WORKERS	 4
#define START_NS (100 * NS_PER_S)

#define CROWD_CPUS    63
#define CROWD_TASKS   (16 * CROWD_CPUS)
#define FIRST_HANDLER 100000 /* the frames from here on have short names */

static const char *hog = "", *holder = "";
static uint64_t seed = 1, seconds = 30, period_us = 1000, starved_ms, churn, scopes;
static uint64_t spike_us, spikes = 1, preempted_us, failed_cpus, untracked, lost, idle;
static uint64_t stalls, hung_ms, excused, read_us, cached, sleep_ms, sleep_call, crowd;

static const struct setting {
	const char *name;
	uint64_t *value;
} settings[] = {
	{ "seed=", &seed },
	{ "seconds=", &seconds },
	{ "period_us=", &period_us },
	{ "starved_ms=", &starved_ms }, /* a wait that never ends */
	{ "scopes=", &scopes },		/* 1 for a scope around each read, and one inside it */
	{ "churn=", &churn },		/* 1 for ever new tasks and stacks */
	{ "spike_us=", &spike_us }, /* a wakeup this late, without a record, in each of the last */
	{ "spikes=", &spikes },	    /* so many seconds */
	{ "preempted_us=", &preempted_us }, /* one such preempted wait */
	{ "failed_cpus=", &failed_cpus },   /* these three are in second 1 only */
	{ "untracked=", &untracked },
	{ "lost=", &lost },
	{ "idle=", &idle },		/* 1 for ticks and nothing else */
	{ "stalls=", &stalls },		/* 1 to measure them; holder= implies it */
	{ "hung_ms=", &hung_ms },	/* a stall on that lock that never ends */
	{ "read_us=", &read_us },	/* five such stalls for I/O a second, without records */
	{ "cached=", &cached },		/* and so many of 10 us */
	{ "excused=", &excused },	/* 1 if all that end are excused */
	{ "sleep_ms=", &sleep_ms },	/* 20 calls a second sleep this long, and one fsync 12 ms */
	{ "sleep_call=", &sleep_call }, /* their number */
	{ "crowd=", &crowd },
};

static struct capture_writer *writer;
static struct error error;
static union record_builder builder;

static struct second {
	struct latmon_cpu_stats cpu;
	struct latmon_row rows[WORKERS];
	struct latmon_syscall_stats calls[3]; /* read, the one that sleeps, and fsync */
} now;

/* Each begins with a copy of the above. */
static struct {
	struct latmon_cpu_stats cpus[1 + CROWD_CPUS];
	struct latmon_row rows[WORKERS + CROWD_TASKS];
} with_crowd;

static void check(int failed)
{
	if (failed)
		errx(1, "%s", error.message);
}

static const struct symbol *name_frame(void *context __maybe_unused, uint64_t frame)
{
	static const char *const known[] = { "main", "serve", "parse", "</script><!--", "reply" };
	static char name[256];
	static struct symbol symbol = { .function = name, .module = "" };

	if (frame <= ARRAY_SIZE(known))
		snprintf(name, sizeof(name), "%s", known[frame - 1]);
	else if (frame >= FIRST_HANDLER)
		snprintf(name, sizeof(name), "handler_%llu", (unsigned long long)frame);
	else
		snprintf(name, sizeof(name), "generated_%0200llu", (unsigned long long)frame);
	return &symbol;
}

static const char *name_cgroup(void *context __maybe_unused, uint64_t id __maybe_unused)
{
	return "/system.slice/web.service";
}

static bool find_quota(void *context __maybe_unused, uint64_t id __maybe_unused,
		       struct cpu_quota *quota __maybe_unused)
{
	return false;
}

/* Log-normal, like most latencies. */
static uint64_t around(double median_ns)
{
	const double normal = sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());

	return (uint64_t)(median_ns * exp(0.5 * normal));
}

#define RECORD_IN(hist, bucket, ns)                                       \
	do {                                                              \
		typeof(hist) in = (hist);                                 \
		const uint64_t value = (ns);                              \
		in->min_ns = in->sum_ns ? MIN(in->min_ns, value) : value; \
		in->max_ns = MAX(in->max_ns, value);                      \
		in->sum_ns += value;                                      \
		in->buckets[bucket]++;                                    \
	} while (0)

static void count(unsigned int series, uint64_t ns)
{
	RECORD_IN(&now.cpu.hist[series], bucket_of(ns), ns);
}

static struct latmon_task make_task(const char *name, uint32_t tid)
{
	struct latmon_task task = { .tid = tid, .pid = tid, .cgroup_id = 7, .prio = 120 };

	snprintf(task.comm, sizeof(task.comm), "%s", name);
	return task;
}

/* Returns its two causes. */
static struct latmon_cause *build_wait(struct latmon_task task, uint64_t time_ns, uint64_t wait_ns)
{
	struct latmon_cause *causes;

	builder_begin(&builder, LATMON_RECORD_WAIT, sizeof(builder.wait));
	builder.wait.time_ns = time_ns;
	builder.wait.wait_ns = wait_ns;
	builder.wait.task = task;
	causes = builder_add_array(&builder, &builder.wait.cause_offset, 2, sizeof(*causes));
	if (!causes)
		abort();
	causes[0] = (struct latmon_cause){ .ns = wait_ns - wait_ns / 10,
					   .type = LATMON_CAUSE_TASK,
					   .task = make_task(hog, 900 + seed) };
	causes[1] = (struct latmon_cause){ .ns = wait_ns / 10,
					   .type = LATMON_CAUSE_IRQ,
					   .name = "eth0" };
	return causes;
}

static struct latmon_stall *build_stall(uint64_t time_ns, uint64_t ns)
{
	struct latmon_stall *stall = (void *)&builder;
	const struct latmon_task owner = make_task(holder, 800 + seed);
	const __u64 frames[] = { 3, 2 };
	struct latmon_cause *causes;
	struct latmon_task *holders;

	builder_begin(&builder, LATMON_RECORD_STALL, sizeof(*stall));
	stall->wait.time_ns = time_ns;
	stall->wait.wait_ns = ns;
	stall->wait.kind = LATMON_KIND_STALL;
	stall->wait.flags = LATMON_STALL_USER_LOCK;
	stall->wait.task = make_task("server", 100);
	stall->wait.task.prio = 19;
	stall->wait.task.policy = SCHED_FIFO;
	stall->reason = LATMON_CAUSE_LOCK;
	stall->syscall = 202;
	causes = builder_add_array(&builder, &stall->wait.cause_offset, 3, sizeof(*causes));
	holders = builder_add_array(&builder, &stall->holder_offset, 1, sizeof(*holders));
	if (!causes || !holders)
		abort();
	*holders = owner;
	causes[0] = (struct latmon_cause){ .ns = ns - 10 * NS_PER_MS,
					   .type = LATMON_CAUSE_TASK,
					   .task = make_task("batch", 700),
					   .via = { owner.tid } };
	causes[1] = (struct latmon_cause){ .ns = 9 * NS_PER_MS,
					   .type = LATMON_CAUSE_LOCK,
					   .task = owner,
					   .syscall = LATMON_NONE };
	causes[2] =
		(struct latmon_cause){ .ns = NS_PER_MS, .type = LATMON_CAUSE_IRQ, .name = "eth1" };
	stall->kernel = (struct latmon_stack){ builder.header.size, ARRAY_SIZE(frames) };
	memcpy(builder.bytes + builder.header.size, frames, sizeof(frames));
	builder.header.size += sizeof(frames);
	return stall;
}

static void count_stall(struct latmon_row *row, unsigned int reason, uint64_t ns, uint64_t woken_ns)
{
	RECORD_IN(LATMON_HIST(&now.cpu, LATMON_SERIES_STALL), bucket_of(ns), ns);
	RECORD_IN(LATMON_HIST(row, LATMON_SERIES_STALL), row_bucket_of(ns), ns);
	now.cpu.stall_ns[reason - LATMON_FIRST_REASON] += ns - woken_ns;
	row->stall_ns[reason - LATMON_FIRST_REASON] += ns - woken_ns;
	now.cpu.unexcused_ns = MAX(now.cpu.unexcused_ns, excused ? 0 : ns);
}

static void add_stalls(struct interval *interval, bool last)
{
	const uint64_t end_ns = interval->snapshot.end_ns;

	for (unsigned int i = 0; i < 5 && read_us; i++)
		count_stall(&now.rows[1], LATMON_CAUSE_IO, read_us * NS_PER_US, 0);
	for (unsigned int i = 0; i < cached; i++)
		count_stall(&now.rows[1], LATMON_CAUSE_IO, 10 * NS_PER_US, 0);
	if (*holder && !hung_ms) {
		count_stall(now.rows, LATMON_CAUSE_LOCK, 30 * NS_PER_MS, NS_PER_MS);
		build_stall(end_ns, 30 * NS_PER_MS)->excused_ns = excused * 30 * NS_PER_MS;
		check(capture_write_record(writer, &builder.header, &error));
	}
	if (hung_ms && last) {
		build_stall(end_ns, hung_ms * NS_PER_MS)->wait.flags |= LATMON_WAIT_UNFINISHED;
		interval->stalled[interval->stalled_count++] = &builder.wait;
		interval->snapshot.stalled = 1;
	}
}

static void write_sites(void)
{
	static const struct site_record sites[] = {
		{ { RECORD_SITE, sizeof(*sites), 0 }, START_NS, 1, 10, "request", "server.c" },
		{ { RECORD_SITE, sizeof(*sites), 0 }, START_NS, 2, 20, "<script>", "server.c" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sites); i++)
		check(capture_write_record(writer, &sites[i].header, &error));
}

static void mark(uint64_t time_ns, unsigned int site, unsigned int kind)
{
	const struct mark_record record = { .header = { RECORD_MARK, sizeof(record), 0 },
					    .time_ns = time_ns,
					    .tid = 100,
					    .pid = 100,
					    .site = site,
					    .kind = kind };

	check(capture_write_record(writer, &record.header, &error));
}

/* Only the outer one has the hog's time. */
static void mark_request(uint64_t time_ns, uint64_t length_ns)
{
	static uint64_t free_ns;

	time_ns = MAX(time_ns, free_ns);
	free_ns = time_ns + 1000 + length_ns;
	mark(time_ns, 1, LATMON_SCOPE_KIND_BEGIN);
	mark(time_ns, 2, LATMON_SCOPE_KIND_BEGIN);
	mark(time_ns + 1000, 2, LATMON_SCOPE_KIND_END);
	mark(free_ns, 1, LATMON_SCOPE_KIND_END);
}

static void wake(uint64_t time_ns, unsigned int turn)
{
	const uint64_t hog_ns = *hog && turn % 50 == 49 ? HOG_NS : 0;
	const uint64_t wait_ns = around(20000) + hog_ns, read_ns = around(2000) + hog_ns;
	struct latmon_row *row = &now.rows[turn % WORKERS];

	count(LATMON_SERIES_WAKEUP, wait_ns);
	count(LATMON_SERIES_TICK, around(4000));
	if (!turn)
		count(LATMON_SERIES_PREEMPTED, around(1e6));
	RECORD_IN(&row->hist[LATMON_SERIES_WAKEUP], row_bucket_of(wait_ns), wait_ns);
	RECORD_IN(&now.calls->hist[hog_ns ? LATMON_OUTCOME_PREEMPTED : LATMON_OUTCOME_NO_SWITCH],
		  bucket_of(read_ns) / 4, read_ns);
	now.calls->hist[LATMON_OUTCOME_PREEMPTED].waiting_ns += hog_ns;
	if (scopes)
		mark_request(time_ns, read_ns);
	if (!hog_ns)
		return;
	build_wait(row->task, time_ns, wait_ns);
	check(capture_write_record(writer, &builder.header, &error));
}

static void build_sample(struct latmon_task task, uint64_t time_ns, uint64_t leaf)
{
	const __u64 frames[] = { leaf, 2, 1 };

	builder_begin(&builder, LATMON_RECORD_SAMPLE, sizeof(builder.sample));
	builder.sample.time_ns = time_ns;
	builder.sample.period_ns = period_us * NS_PER_US;
	builder.sample.task = task;
	builder.sample.flags = LATMON_SAMPLE_WATCHED;
	builder.sample.kernel = (struct latmon_stack){ builder.header.size, ARRAY_SIZE(frames) };
	memcpy(builder.bytes + builder.header.size, frames, sizeof(frames));
	builder.header.size += sizeof(frames);
}

/* In main() and serve(), half in parse() and a quarter in each of the other two. */
static void sample(uint64_t time_ns, unsigned int turn)
{
	build_sample(make_task("server", 100), time_ns,
		     churn ? 10 + lrand48() % 20000 : 2 + MAX(turn % 4, 1));
	check(capture_write_record(writer, &builder.header, &error));
}

static void write_on_cpu(struct latmon_record *record, uint32_t cpu)
{
	record->cpu = cpu;
	check(capture_write_record(writer, record, &error));
}

/* The task waits behind its CPU's own hog, and then runs for 50 us. */
static void wait_in_crowd(unsigned int number, enum latmon_kind kind, uint64_t time_ns, uint64_t ns)
{
	const uint32_t cpu = 1 + number % CROWD_CPUS;
	struct latmon_row *row = &with_crowd.rows[WORKERS + number];
	struct latmon_switch change = {
		.header = { LATMON_RECORD_SWITCH, sizeof(change), cpu },
		.time_ns = time_ns,
		.wait_ns = ns,
		.off_cpu_ns = ns,
		.prev = make_task(hog, 1000 + cpu),
		.next = make_task("<b>client</b>", 2000 + number),
		.flags = LATMON_SWITCH_PREV_RUNNABLE | LATMON_SWITCH_NEXT_WOKEN,
	};
	struct latmon_cause *causes;

	row->task = change.next;
	row->task_key = row->task.tid;
	RECORD_IN(&with_crowd.cpus[cpu].hist[series_of_kind(kind)], bucket_of(ns), ns);
	RECORD_IN(&row->hist[series_of_kind(kind)], row_bucket_of(ns), ns);
	build_sample(change.prev, time_ns - NS_PER_MS / 2, FIRST_HANDLER + lrand48() % 10000);
	builder.sample.flags |= cpu == CROWD_CPUS ? LATMON_SAMPLE_KERNEL_CUT : 0;
	write_on_cpu(&builder.header, cpu);
	write_on_cpu(&change.header, cpu);
	causes = build_wait(row->task, time_ns, ns);
	causes[0].task = change.prev;
	causes[0].cpu = causes[1].cpu = cpu;
	builder.wait.kind = kind;
	write_on_cpu(&builder.header, cpu);
	change = (struct latmon_switch){ .header = change.header,
					 .time_ns = time_ns + 50 * NS_PER_US,
					 .wait_ns = 50 * NS_PER_US,
					 .off_cpu_ns = 50 * NS_PER_US,
					 .prev = change.next,
					 .next = change.prev,
					 .flags = LATMON_SWITCH_NEXT_PREEMPTED };
	write_on_cpu(&change.header, cpu);
}

/* All wait from 1 to 3 ms, but for one that is preempted for 73.55 ms in the middle of the run. */
static void add_crowd(struct interval *interval, uint64_t second)
{
	memset(&with_crowd, 0, sizeof(with_crowd));
	for (uint64_t i = 0; i < crowd; i++) {
		const bool is_spike = second == seconds / 2 && i == crowd / 2;

		wait_in_crowd((second * crowd + i) % CROWD_TASKS,
			      is_spike ? LATMON_KIND_PREEMPTED : LATMON_KIND_WAKEUP,
			      interval->snapshot.start_ns + (i + 1) * (NS_PER_S / (crowd + 1)),
			      is_spike ? 73550 * NS_PER_US :
					 NS_PER_MS + lrand48() % (2 * NS_PER_MS));
	}
	with_crowd.cpus[0] = now.cpu;
	for (uint32_t cpu = 0; cpu <= CROWD_CPUS; cpu++)
		with_crowd.cpus[cpu].cpu = cpu;
	memcpy(with_crowd.rows, now.rows, sizeof(now.rows));
	interval->cpus = with_crowd.cpus;
	interval->cpu_count = ARRAY_SIZE(with_crowd.cpus);
	interval->rows = with_crowd.rows;
	interval->row_count = ARRAY_SIZE(with_crowd.rows);
}

static void sleep_in(struct latmon_syscall_stats *row, uint32_t nr, uint64_t time_ns, uint64_t ns)
{
	const struct latmon_syscall call = { .header = { LATMON_RECORD_SYSCALL, sizeof(call), 0 },
					     .time_ns = time_ns,
					     .duration_ns = ns,
					     .asleep_ns = ns - 5000,
					     .task = make_task("server", 100),
					     .nr = nr,
					     .outcome = LATMON_OUTCOME_BLOCKED };

	row->nr = nr;
	RECORD_IN(&row->hist[call.outcome], bucket_of(ns) / 4, ns);
	row->hist[call.outcome].asleep_ns += call.asleep_ns;
	check(capture_write_record(writer, &call.header, &error));
}

static void add_mishaps(struct interval *interval, uint64_t second)
{
	const struct latmon_lost loss = { .header = { LATMON_RECORD_LOST, sizeof(loss), 0 },
					  .time_ns = interval->snapshot.end_ns,
					  .count = lost };

	if (spike_us && second + spikes >= seconds)
		count(LATMON_SERIES_WAKEUP, spike_us * NS_PER_US);
	if (second != 1)
		return;
	if (preempted_us)
		count(LATMON_SERIES_PREEMPTED, preempted_us * NS_PER_US);
	interval->snapshot.failed_cpus = failed_cpus;
	interval->snapshot.untracked = untracked;
	now.cpu.lost = lost;
	if (lost)
		check(capture_write_record(writer, &loss.header, &error));
}

static void play_second(uint64_t second)
{
	const uint64_t start_ns = START_NS + second * NS_PER_S;
	struct interval interval = {
		.snapshot = { .start_ns = start_ns, .end_ns = start_ns + NS_PER_S },
		.cpus = &now.cpu,
		.cpu_count = 1,
		.rows = now.rows,
		.row_count = WORKERS,
		.syscalls = now.calls,
		.syscall_count = sleep_ms ? ARRAY_SIZE(now.calls) : !idle,
	};

	now = (struct second){};
	for (unsigned int i = 0; i < WORKERS; i++) {
		now.rows[i].task_key = 100 + i + churn * (second / 20) * WORKERS;
		now.rows[i].task = make_task(i ? "worker" : "server", now.rows[i].task_key);
	}
	if (idle)
		count(LATMON_SERIES_TICK, around(4000));
	for (unsigned int turn = 0; turn < WAKEUPS && !idle; turn++) {
		wake(start_ns + turn * (NS_PER_S / WAKEUPS), turn);
		if (turn < 8)
			sample(start_ns + turn * (NS_PER_S / WAKEUPS), turn);
	}
	for (unsigned int i = 0; i < 20 && sleep_ms; i++)
		sleep_in(&now.calls[1], sleep_call, start_ns + NS_PER_S, sleep_ms * NS_PER_MS);
	if (sleep_ms)
		sleep_in(&now.calls[2], 74, start_ns + NS_PER_S, 12 * NS_PER_MS);
	add_mishaps(&interval, second);
	add_stalls(&interval, second + 1 == seconds);
	if (starved_ms && second + 1 == seconds) {
		build_wait(make_task("starved", 99), start_ns + NS_PER_S, starved_ms * NS_PER_MS);
		builder.wait.flags = LATMON_WAIT_UNFINISHED;
		interval.unfinished[interval.unfinished_count++] = &builder.wait;
		interval.snapshot.unfinished = 1;
	}
	if (crowd)
		add_crowd(&interval, second);
	check(capture_write_interval(writer, &interval, &error));
}

static void parse_setting(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		if (!strncmp(text, settings[i].name, strlen(settings[i].name))) {
			*settings[i].value = strtoull(text + strlen(settings[i].name), NULL, 10);
			return;
		}
	}
	if (!strncmp(text, "hog=", 4))
		hog = text + 4;
	else if (!strncmp(text, "holder=", 7))
		holder = text + 7;
	else
		errx(1, "no such setting: %s", text);
}

int main(int argc, char **argv)
{
	static const struct names names = { .symbol = name_frame,
					    .cgroup_path = name_cgroup,
					    .cgroup_quota = find_quota };
	struct capture_description description = {
		.start_ns = START_NS,
		.config = { .flags = LATMON_CONFIG_SAMPLES | LATMON_CONFIG_SYSCALLS,
			    .threshold_ns = { NS_PER_MS, 20 * NS_PER_MS, NS_PER_MS } },
		.cpus = { { 1 } },
		.host = "made-up",
		.architecture = "x86_64",
	};

	for (int i = 1; i < argc; i++)
		parse_setting(argv[i]);
	srand48((long)seed);
	description.config.period_ns = period_us * NS_PER_US;
	description.config.syscall_threshold_ns = sleep_ms ? 10 * NS_PER_MS : 0;
	description.config.flags |= scopes ? CAPTURE_SCOPES : 0;
	description.config.flags |= crowd ? LATMON_CONFIG_SWITCHES : 0;
	for (unsigned int cpu = 1; crowd && cpu <= CROWD_CPUS; cpu++)
		cpuset_add(&description.cpus, cpu);
	if (stalls || *holder) {
		description.config.flags |= LATMON_CONFIG_STALLS | LATMON_CONFIG_SWITCHES;
		description.config.later_threshold_ns[LATMON_KIND_STALL - LATMON_KINDS] =
			20 * NS_PER_MS;
	}
	check(capture_writer_open(&writer, STDOUT_FILENO, &description, &names, NULL, &error));
	if (scopes)
		write_sites();
	for (uint64_t second = 0; second < seconds; second++)
		play_second(second);
	check(capture_writer_finish(writer, &error));
	capture_writer_free(writer);
	return 0;
}
