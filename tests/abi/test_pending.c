// SPDX-License-Identifier: GPL-2.0
/*
 * Records that wait for their causes, on a machine with one CPU and no limit on real-time tasks.
 * This process keeps that CPU, so the module's thread runs only while it sleeps.
 */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>

#include "abi.h"

#define CROWD 2000

struct reading {
	uint64_t records, waits, unexplained, thinned, samples, sampled_ns, waited_ns;
	struct latmon_wait worst;
	struct latmon_cause worst_cause;
};

static void set_policy(pid_t pid, int policy, int prio)
{
	assert_ok(sched_setscheduler(pid, policy, &(struct sched_param){ .sched_priority = prio }));
}

static void set_priority(int prio)
{
	set_policy(0, prio ? SCHED_FIFO : SCHED_OTHER, prio);
}

static pid_t module_thread(void)
{
	return atoi(getenv("LATMON_THREAD") ?: "-1");
}

static int calls[2];
static pid_t victim;

static void await_call(void)
{
	char byte;

	if (read(calls[0], &byte, 1) != 1)
		_exit(1);
}

/* The victim is an equal of this process, so it runs when that yields. */
static void configure(uint32_t flags, uint64_t threshold_ns, uint32_t ring_size)
{
	struct latmon_config config;

	set_priority(50);
	report_only(LATMON_KIND_WAKEUP, 0, ring_size);
	config = get_config(monitor);
	config.flags |= flags;
	config.threshold_ns[LATMON_KIND_WAKEUP] = threshold_ns;
	assert_ok(CALL(monitor, SET_CONFIG, &config));
	assert_ok(pipe(calls));
	victim = spawn(0, await_call);
	assert_ok(set_rule(LATMON_RULE_THREAD, victim));
	sched_yield();
}

static void delay_victim(uint64_t ns)
{
	assert_int_equal(write(calls[1], "", 1), 1);
	for (const uint64_t end_ns = now_ns() + ns; now_ns() < end_ns;)
		;
	sched_yield();
}

static void take(struct reading *reading, const struct latmon_record *record)
{
	const struct latmon_wait_sample *sample = (const void *)record;
	const struct latmon_wait *wait = (const void *)record;
	const struct latmon_cause *cause = (const void *)(wait + 1);

	if (record->type == LATMON_RECORD_LOST) {
		reading->thinned += ((const struct latmon_lost *)record)->thinned;
		return;
	}
	reading->records++;
	if (record->type == LATMON_RECORD_WAIT_SAMPLE) {
		reading->samples++;
		reading->sampled_ns += sample->cause.ns;
	}
	if (record->type != LATMON_RECORD_WAIT)
		return;
	reading->waits++;
	reading->waited_ns += wait->wait_ns;
	reading->unexplained += wait->cause_count == 1 && cause->type == LATMON_CAUSE_UNKNOWN;
	if (wait->wait_ns > reading->worst.wait_ns) {
		reading->worst = *wait;
		reading->worst_cause = *cause;
	}
}

static void read_in_order(struct ring ring, struct reading *reading)
{
	const struct latmon_record *record;
	uint64_t last_ns = 0;

	while ((record = next_record(ring))) {
		assert_in_range(((const struct latmon_lost *)record)->time_ns, last_ns, now_ns());
		last_ns = ((const struct latmon_lost *)record)->time_ns;
		take(reading, record);
	}
}

static void assert_blamed_for(const struct reading *reading, uint64_t ns)
{
	assert_int_equal(reading->worst.flags & LATMON_WAIT_ESTIMATED, 0);
	assert_int_equal(reading->worst_cause.type, LATMON_CAUSE_TASK);
	assert_int_equal(reading->worst_cause.task.tid, getpid());
	assert_in_range(reading->worst_cause.ns, ns / 2, reading->worst.wait_ns);
}

/* How often the victim has been put on the CPU, by the kernel's count. */
static unsigned long victim_runs(void)
{
	unsigned long runs;
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/schedstat", victim);
	file = fopen(path, "r");
	assert_non_null(file);
	assert_int_equal(fscanf(file, "%*u %*u %lu", &runs), 1);
	fclose(file);
	return runs;
}

static struct latmon_cpu_stats *snapshot_stats(void)
{
	static struct latmon_cpu_stats stats;

	take_snapshot();
	fetch(LATMON_PART_CPUS, 0, &stats, sizeof(stats));
	return &stats;
}

TEST(a_poll_a_snapshot_a_stop_and_the_thread_each_finish_a_record)
{
	struct ring ring;

	configure(0, 20 * MS, 1U << 16);
	start(monitor);
	ring = map_ring(0);
	for (int way = 0; way < 4; way++) {
		struct reading reading = {};

		delay_victim(30 * MS);
		assert_null(next_record(ring));
		if (way == 0) {
			assert_int_equal(poll(&(struct pollfd){ monitor, POLLIN, 0 }, 1, 0), 1);
		} else if (way == 1) {
			take_snapshot();
		} else if (way == 2) {
			/* The thread becomes an equal, and so gets its turn. */
			set_policy(module_thread(), SCHED_FIFO, 50);
			sched_yield();
			set_policy(module_thread(), SCHED_OTHER, 0);
		} else {
			stop(monitor);
		}
		read_in_order(ring, &reading);
		assert_blamed_for(&reading, 30 * MS);
	}
}

TEST(a_read_finishes_a_record)
{
	char text[4096] = "", wanted[64];

	configure(0, 20 * MS, 1U << 16);
	start(monitor);
	delay_victim(30 * MS);
	assert_in_range(read(monitor, text, sizeof(text) - 1), 1, sizeof(text));
	snprintf(wanted, sizeof(wanted), " cause0_tid=%d ", getpid());
	assert_non_null(strstr(text, wanted));
}

TEST(a_starved_thread_costs_causes_but_neither_order_nor_records)
{
	struct reading reading = {};
	struct ring ring;

	configure(LATMON_CONFIG_SWITCHES, 0, 1U << 16);
	start(monitor);
	ring = map_ring(0);
	for (int i = 0; i < 5000; i++) {
		delay_victim(0);
		read_in_order(ring, &reading);
	}
	assert_in_range(reading.unexplained, 4000, 5000);
	stop(monitor);
	read_in_order(ring, &reading);
	assert_int_equal(reading.waits, 5000);
	assert_int_equal(reading.records, ring.header->produced);
	assert_int_equal(snapshot_stats()->unexplained, reading.unexplained);
}

TEST(a_late_thread_thins_ordinary_outliers_before_any_goes_without_causes)
{
	struct reading reading = {};
	unsigned long runs_before;
	struct ring ring;

	configure(0, 1, 1U << 22);
	set_policy(module_thread(), SCHED_IDLE, 0);
	set_policy(victim, SCHED_OTHER, 0);
	set_priority(0);
	runs_before = victim_runs();
	start(monitor);
	/*
	 * More than can be pending, and fewer than the CPU's exact history holds. On PREEMPT_RT a call
	 * can take two wakeups and four switches, since the victim runs into the pipe's locks.
	 */
	for (int i = 0; i < 400; i++)
		delay_victim(0);
	set_policy(module_thread(), SCHED_OTHER, 0);
	stop(monitor);
	ring = map_ring(0);
	read_in_order(ring, &reading);
	assert_int_equal(reading.unexplained, 0);
	assert_in_range(reading.waits, 100, victim_runs() - runs_before);
	assert_int_equal(reading.records + ring.header->thinned, ring.header->produced);
	assert_int_equal(reading.worst.wait_ns,
			 snapshot_stats()->hist[LATMON_SERIES_WAKEUP].max_ns);
}

TEST(a_fired_trigger_keeps_the_history_of_its_spike_through_a_storm)
{
	struct reading reading = {};
	struct ring ring;

	configure(LATMON_CONFIG_OVERWRITE, 0, 1U << 16);
	assert_ok(CALL(monitor, SET_TRIGGER,
		       &SIZED(latmon_trigger, .threshold_ns = 20 * MS, .after_ns = 1000 * MS)));
	start(monitor);
	for (int i = 0; i < 1000; i++)
		delay_victim(0);
	delay_victim(30 * MS);
	for (int i = 0; i < 8000; i++)
		delay_victim(100 * US);
	assert_ok(CALL(monitor, FREEZE, NULL));
	ring = map_ring(0);
	ring.reader->tail = ring.header->oldest;
	read_in_order(ring, &reading);
	assert_blamed_for(&reading, 30 * MS);
}

TEST(a_ring_that_nobody_reads_has_room_for_the_worst)
{
	struct reading reading = {};
	struct ring ring;

	configure(0, US, 1U << 18);
	start(monitor);
	ring = map_ring(0);
	for (int i = 0; i < 3000; i++) {
		delay_victim(400 * US);
		poll(&(struct pollfd){ monitor, POLLIN, 0 }, 1, 0);
	}
	delay_victim(100 * MS);
	stop(monitor);
	read_in_order(ring, &reading);
	assert_blamed_for(&reading, 100 * MS);
	assert_in_range(ring.header->thinned, 1000, 3000);
	assert_int_equal(ring.header->thinned, ring.header->lost);
	assert_int_equal(reading.thinned, ring.header->lost);
}

static void *await_gate(void *gate)
{
	char byte;

	return read(*(const int *)gate, &byte, 1) ? gate : NULL;
}

/*
 * They run once each, in the order of their waking, when this thread sleeps. Under the sanitizers
 * processes would take so long to exit that the samples of their waiting would fill the ring.
 */
static void wake_crowd_at_once(void)
{
	static pthread_t crowd[CROWD];
	int gate[2];

	assert_ok(pipe(gate));
	for (int i = 0; i < CROWD; i++) {
		assert_int_equal(pthread_create(&crowd[i], NULL, await_gate, gate), 0);
		sched_yield();
	}
	start(monitor);
	close(gate[1]);
	for (int i = CROWD - 1; i >= 0; i--)
		assert_int_equal(pthread_join(crowd[i], NULL), 0);
	close(gate[0]);
}

TEST(of_a_crowd_woken_at_once_the_worst_is_explained_and_all_waiting_is_accounted_for)
{
	const struct latmon_cpu_stats *stats;
	struct reading reading = {};
	struct latmon_config config;
	struct ring ring;
	uint64_t total_ns;

	set_priority(50);
	report_only(LATMON_KIND_WAKEUP, 0, 1U << 19);
	config = get_config(monitor);
	config.flags |= LATMON_CONFIG_CULPRITS;
	config.threshold_ns[LATMON_KIND_WAKEUP] = MS;
	assert_ok(CALL(monitor, SET_CONFIG, &config));
	wake_crowd_at_once();
	stop(monitor);
	ring = map_ring(0);
	read_in_order(ring, &reading);
	stats = snapshot_stats();
	assert_int_equal(reading.records + ring.header->lost, ring.header->produced);
	assert_int_equal(stats->lost, ring.header->thinned);
	assert_in_range(ring.header->thinned, CROWD / 2, 2 * CROWD);
	assert_int_equal(reading.worst.wait_ns, stats->hist[LATMON_SERIES_WAKEUP].max_ns);
	assert_int_equal(reading.worst_cause.type, LATMON_CAUSE_TASK);
	total_ns = stats->hist[LATMON_SERIES_WAKEUP].sum_ns +
		   stats->hist[LATMON_SERIES_PREEMPTED].sum_ns;
	assert_in_range(reading.waited_ns + reading.sampled_ns, total_ns * 0.75, total_ns * 1.25);
}

TEST(short_waits_are_sampled_only_for_a_reader_that_asks)
{
	for (int asks = 0; asks < 2; asks++) {
		struct reading reading = {};

		monitor = open_monitor();
		configure(asks ? LATMON_CONFIG_CULPRITS : 0, LATMON_NEVER, 1U << 18);
		start(monitor);
		for (int i = 0; i < 100; i++)
			delay_victim(300 * US);
		stop(monitor);
		read_in_order(map_ring(0), &reading);
		assert_int_equal(reading.records, reading.samples);
		assert_int_equal(reading.samples > 0, asks);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_poll_a_snapshot_a_stop_and_the_thread_each_finish_a_record),
		CASE(a_read_finishes_a_record),
		CASE(a_starved_thread_costs_causes_but_neither_order_nor_records),
		CASE(a_late_thread_thins_ordinary_outliers_before_any_goes_without_causes),
		CASE(a_fired_trigger_keeps_the_history_of_its_spike_through_a_storm),
		CASE(a_ring_that_nobody_reads_has_room_for_the_worst),
		CASE(of_a_crowd_woken_at_once_the_worst_is_explained_and_all_waiting_is_accounted_for),
		CASE(short_waits_are_sampled_only_for_a_reader_that_asks),
	};

	/* A page that had to be read would let the thread run. */
	if (mlockall(MCL_CURRENT))
		return 1;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
