// SPDX-License-Identifier: GPL-2.0
/* Stalls in settings, rings, snapshots and alerts, and their absence for readers that do not ask. */
#include <sys/socket.h>
#include <sys/syscall.h>

#include "abi.h"
#include "genl.h"

#define HOLD_NS	  (5 * MS)
#define RUN_NS	  (50 * MS)
#define LOCK	  (LATMON_CAUSE_LOCK - LATMON_FIRST_REASON)
#define EXPLAINED (LATMON_CONFIG_STALLS | LATMON_CONFIG_CAUSES)

static uint64_t entries[(256 << 10) / sizeof(uint64_t)];

static void stall_briefly(void)
{
	contend(HOLD_NS / US);
}

static void stall_for_good(void)
{
	contend(UINT32_MAX);
}

/* Only the main thread of the child that it returns is measured, and only for its stalls. */
static pid_t prepare(uint32_t flags, void (*step)(void))
{
	struct latmon_config config;
	const pid_t child = spawn(0, step);

	report_only(LATMON_KIND_STALL, 0, 1 << 20);
	config = get_config(monitor);
	config.flags = flags;
	LATMON_THRESHOLD(&config, LATMON_KIND_STALL) = HOLD_NS / 2;
	assert_ok(CALL(monitor, SET_CONFIG, &config));
	assert_ok(set_rule(LATMON_RULE_THREAD, child));
	usleep(4 * HOLD_NS / US);
	return child;
}

static void run(void)
{
	start(monitor);
	usleep(RUN_NS / US);
	stop(monitor);
}

static const void *part_of(const struct latmon_stall *stall, size_t offset, size_t size)
{
	assert_int_equal(offset % 8, 0);
	assert_in_range(offset, sizeof(*stall), stall->wait.header.size - size);
	return (const char *)stall + offset;
}

static void assert_lock_stall(const struct latmon_stall *stall, pid_t child)
{
	assert_int_equal(stall->wait.header.type, LATMON_RECORD_STALL);
	assert_int_equal(stall->wait.kind, LATMON_KIND_STALL);
	assert_int_equal(stall->wait.task.tid, child);
	assert_int_equal(stall->wait.timer_late_ns | stall->excused_ns | stall->limit_bytes, 0);
	assert_int_equal(stall->reason, LATMON_CAUSE_LOCK);
	assert_int_equal(stall->syscall, SYS_futex);
	assert_int_equal(stall->wait.flags & (LATMON_STALL_USER_LOCK | LATMON_STALL_INHERITS),
			 LATMON_STALL_USER_LOCK);
	assert_int_equal(stall->circle | stall->reserved, 0);
}

static void assert_explained(const struct latmon_stall *stall, pid_t child)
{
	const struct latmon_wait *wait = &stall->wait;
	const struct latmon_task *holder = part_of(stall, stall->holder_offset, sizeof(*holder));
	const struct latmon_cause *first =
		part_of(stall, wait->cause_offset, (size_t)wait->cause_count * wait->cause_size);
	uint64_t sum_ns = 0;

	assert_lock_stall(stall, child);
	assert_int_equal(stall->holder_count, 1);
	assert_string_equal(holder->comm, HOLDER_NAME);
	assert_int_equal(holder->pid, child);
	assert_int_equal(first->type, LATMON_CAUSE_SLEEP);
	assert_int_equal(first->syscall, SYS_clock_nanosleep);
	assert_int_equal(first->task.tid, holder->tid);
	assert_int_equal(first->via[0], holder->tid);
	assert_int_equal(first->via[1], 0);
	for (size_t i = 0; i < wait->cause_count; i++)
		sum_ns +=
			((const struct latmon_cause *)((const void *)first + i * wait->cause_size))
				->ns;
	assert_int_equal(sum_ns, wait->wait_ns);
}

static bool blocked_in(const struct latmon_stall *stall, const char *function)
{
	const __u64 *frames =
		part_of(stall, stall->kernel.offset, stall->kernel.depth * sizeof(*frames));

	for (unsigned int i = 0; i < stall->kernel.depth; i++) {
		struct latmon_symbol symbol = SIZED(latmon_symbol, .frame = frames[i]);

		assert_ok(CALL(monitor, GET_SYMBOL, &symbol));
		if (strstr(symbol.function, function))
			return true;
	}
	return false;
}

TEST(stalls_are_off_at_first_and_only_their_thresholds_change_after_the_start)
{
	struct latmon_config config = get_config(monitor), got;

	assert_false(config.flags & (LATMON_CONFIG_STALLS | LATMON_CONFIG_STARTUP));
	assert_int_equal(LATMON_THRESHOLD(&config, LATMON_KIND_STALL), 20 * MS);
	assert_int_equal(config.rt_threshold_ns[LATMON_KIND_STALL], MS);
	config.flags |= LATMON_CONFIG_STALLS | LATMON_CONFIG_STARTUP;
	assert_ok(CALL(monitor, SET_CONFIG, &config));
	start(monitor);
	LATMON_THRESHOLD(&config, LATMON_KIND_STALL) = 7 * MS;
	config.rt_threshold_ns[LATMON_KIND_STALL] = 3 * MS;
	assert_ok(CALL(monitor, SET_CONFIG, &config));
	got = get_config(monitor);
	assert_memory_equal(&got, &config, sizeof(got));
	config.flags ^= LATMON_CONFIG_STALLS;
	assert_int_equal(CALL(monitor, SET_CONFIG, &config), EBUSY);
}

TEST(a_ring_has_each_stall_with_its_holder_causes_and_stacks)
{
	const pid_t child = prepare(EXPLAINED, stall_briefly);
	const struct latmon_stall *stall;
	unsigned int count = 0;
	struct ring ring;

	run();
	for (ring = map_ring(0); (stall = (const void *)next_record(ring));) {
		if (stall->wait.flags & LATMON_STALL_EARLIER)
			continue;
		assert_explained(stall, child);
		assert_in_range(stall->wait.wait_ns, HOLD_NS / 2, 2 * HOLD_NS);
		assert_true(blocked_in(stall, "futex_wait"));
		assert_in_range(stall->user.depth, 1, LATMON_MAX_STALL_DEPTH);
		part_of(stall, stall->user.offset, stall->user.depth * sizeof(__u64));
		count++;
	}
	assert_true(count >= RUN_NS / HOLD_NS / 2);
}

TEST(without_causes_a_stall_has_no_holder_or_stack_even_beside_a_monitor_with_them)
{
	const pid_t child = prepare(LATMON_CONFIG_STALLS, stall_briefly);
	const struct latmon_stall *stall;
	struct ring ring;

	start(open_monitor());
	run();
	ring = map_ring(0);
	assert_true(ring.header->produced);
	while ((stall = (const void *)next_record(ring))) {
		assert_lock_stall(stall, child);
		assert_int_equal(stall->holder_count | stall->wait.cause_count, 0);
		assert_int_equal(stall->kernel.depth | stall->user.depth, 0);
	}
}

TEST(a_snapshot_counts_what_the_ring_has_for_the_cpu_and_for_the_task)
{
	const pid_t child = prepare(EXPLAINED | LATMON_CONFIG_ROWS, stall_briefly);
	struct latmon_config config = get_config(monitor);
	const struct latmon_cpu_stats *stats = (const void *)entries;
	const struct latmon_wait *wait;
	uint64_t sum_ns = 0, max_ns = 0;
	struct latmon_row row;
	struct ring ring;

	LATMON_THRESHOLD(&config, LATMON_KIND_STALL) = 0;
	assert_ok(CALL(monitor, SET_CONFIG, &config));
	run();
	for (ring = map_ring(0); (wait = (const void *)next_record(ring));) {
		sum_ns += wait->wait_ns;
		max_ns = wait->wait_ns > max_ns ? wait->wait_ns : max_ns;
	}
	take_snapshot();
	fetch(LATMON_PART_CPUS, 0, entries, sizeof(entries));
	assert_in_range(sum_ns, RUN_NS / 2, RUN_NS + HOLD_NS);
	assert_int_equal(LATMON_HIST(stats, LATMON_SERIES_STALL)->sum_ns, sum_ns);
	assert_int_equal(stats->unexcused_ns, max_ns);
	assert_in_range(stats->stall_ns[LOCK], sum_ns * 9 / 10, sum_ns - 1);
	assert_int_equal(fetch(LATMON_PART_ROWS, 0, &row, sizeof(row)).total, 1);
	assert_int_equal(row.task.tid, child);
	assert_int_equal(LATMON_HIST(&row, LATMON_SERIES_STALL)->sum_ns, sum_ns);
	assert_memory_equal(row.stall_ns, stats->stall_ns, sizeof(row.stall_ns));
}

TEST(a_stall_from_before_the_start_is_unfinished_and_counts_from_the_start)
{
	const pid_t child = prepare(EXPLAINED, stall_for_good);
	const struct latmon_stall *stall = (const void *)entries;
	struct latmon_snapshot snapshot;

	start(monitor);
	usleep(RUN_NS / US);
	snapshot = take_snapshot();
	assert_int_equal(snapshot.stalled, 1);
	assert_int_equal(snapshot.unfinished, 0);
	assert_int_equal(fetch(LATMON_PART_STALLED, 0, entries, sizeof(entries)).count, 1);
	assert_explained(stall, child);
	assert_true(stall->wait.flags & LATMON_WAIT_UNFINISHED);
	assert_true(stall->wait.flags & LATMON_STALL_EARLIER);
	assert_in_range(stall->wait.wait_ns, RUN_NS, snapshot.end_ns - snapshot.start_ns);
}

static int listen_for_alerts(void)
{
	uint16_t family;
	uint32_t group;
	const int fd = open_family(&family, &group);

	assert_ok(setsockopt(fd, SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, &group, sizeof(group)));
	return fd;
}

static void skip_without_alerts(void)
{
	struct latmon_config config = get_config(monitor);
	const int fd = open(LATMON_DEVICE, O_RDWR);
	int error;

	config.flags = LATMON_CONFIG_ALERT;
	error = CALL(fd, SET_CONFIG, &config) ?: CALL(fd, START, NULL);
	close(fd);
	if (error == EOPNOTSUPP)
		skip();
}

TEST(an_alert_has_a_stall_in_an_attribute_that_earlier_listeners_skip)
{
	static union message alert;
	unsigned int count = 0;
	int listener;
	pid_t child;

	skip_without_alerts();
	child = prepare(EXPLAINED | LATMON_CONFIG_ALERT, stall_briefly);
	listener = listen_for_alerts();
	run();
	while (recv(listener, &alert, sizeof(alert), MSG_DONTWAIT) > 0) {
		const struct latmon_record *record = find(&alert.header, LATMON_NLA_DELAY, 0);
		const struct latmon_stall *stall = (const void *)entries;

		assert_null(find(&alert.header, LATMON_NLA_RECORD, 0));
		if (!record)
			continue;
		memcpy(entries, record, record->size);
		/* What is left of it after the start may have little of the holder's sleep. */
		if (stall->wait.flags & LATMON_STALL_EARLIER)
			continue;
		assert_explained(stall, child);
		assert_true(blocked_in(stall, "futex_wait"));
		assert_non_null(find(&alert.header, LATMON_NLA_SYMBOL, 0));
		count++;
	}
	close(listener);
	assert_true(count);
}

TEST(a_monitor_that_does_not_ask_gets_nothing_of_stalls_even_beside_one_that_does)
{
	static const uint64_t zeros[LATMON_REASONS];
	const struct latmon_cpu_stats *stats = (const void *)entries;
	const pid_t brief = prepare(LATMON_CONFIG_CAUSES | LATMON_CONFIG_ROWS, stall_briefly);
	const struct latmon_rule rules[] = { { LATMON_RULE_THREAD, brief },
					     { LATMON_RULE_THREAD, spawn(0, stall_for_good) } };
	struct latmon_config config = get_config(monitor);
	struct latmon_snapshot seen = SIZED(latmon_snapshot);
	const int other = open_monitor();
	struct latmon_row row;

	config.flags |= LATMON_CONFIG_STALLS;
	assert_ok(CALL(other, SET_CONFIG, &config));
	start(other);
	assert_ok(CALL(monitor, SET_FILTER,
		       &SIZED(latmon_filter, .count = 2, .rules = (uintptr_t)rules)));
	run();
	assert_ok(CALL(other, SNAPSHOT, &seen));
	assert_true(seen.stalled);
	assert_null(next_record(map_ring(0)));
	assert_int_equal(take_snapshot().stalled, 0);
	assert_int_equal(fetch(LATMON_PART_STALLED, 0, entries, sizeof(entries)).total, 0);
	fetch(LATMON_PART_CPUS, 0, entries, sizeof(entries));
	assert_int_equal(LATMON_HIST(stats, LATMON_SERIES_STALL)->sum_ns | stats->unexcused_ns, 0);
	assert_memory_equal(stats->stall_ns, zeros, sizeof(zeros));
	for (uint32_t i = 0; fetch(LATMON_PART_ROWS, i, &row, sizeof(row)).count; i++) {
		assert_int_equal(LATMON_HIST(&row, LATMON_SERIES_STALL)->sum_ns, 0);
		assert_memory_equal(row.stall_ns, zeros, sizeof(zeros));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(stalls_are_off_at_first_and_only_their_thresholds_change_after_the_start),
		CASE(a_ring_has_each_stall_with_its_holder_causes_and_stacks),
		CASE(without_causes_a_stall_has_no_holder_or_stack_even_beside_a_monitor_with_them),
		CASE(a_snapshot_counts_what_the_ring_has_for_the_cpu_and_for_the_task),
		CASE(a_stall_from_before_the_start_is_unfinished_and_counts_from_the_start),
		CASE(an_alert_has_a_stall_in_an_attribute_that_earlier_listeners_skip),
		CASE(a_monitor_that_does_not_ask_gets_nothing_of_stalls_even_beside_one_that_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
