// SPDX-License-Identifier: GPL-2.0
/* Opening, states, settings, CPUs and filters. */
#include <sys/wait.h>

#include "abi.h"

#define ALL_CPUS 0x7
#define ONLINE	 0x3

static void assert_refused(struct latmon_config config, int error)
{
	const struct latmon_config before = get_config(monitor);

	/* A change that would be accepted on its own. */
	config.threshold_ns[LATMON_KIND_WAKEUP]++;
	assert_int_equal(CALL(monitor, SET_CONFIG, &config), error);
	config = get_config(monitor);
	assert_memory_equal(&config, &before, sizeof(config));
}

#define assert_setting_refused(field, value, error)                 \
	do {                                                        \
		struct latmon_config changed = get_config(monitor); \
                                                                    \
		changed.field = (value);                            \
		assert_refused(changed, error);                     \
	} while (0)

TEST(opening_needs_a_capability)
{
	const pid_t child = fork();
	int status;

	if (!child)
		_exit(setuid(65534) || open(LATMON_DEVICE, O_RDWR) >= 0 ? 0 : errno);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(WEXITSTATUS(status), EPERM);
}

TEST(monitors_are_limited_and_their_ids_are_not_reused)
{
	uint32_t last_id = 0;

	for (int i = 2; i < LATMON_MAX_MONITORS; i++)
		open_monitor();
	for (int i = 0; i < 2; i++) {
		const int fd = open(LATMON_DEVICE, O_RDWR);

		assert_int_equal(get_info(fd).monitors, LATMON_MAX_MONITORS);
		assert_int_not_equal(get_info(fd).id, last_id);
		last_id = get_info(fd).id;
		assert_int_equal(open(LATMON_DEVICE, O_RDWR), -1);
		assert_int_equal(errno, EUSERS);
		close(fd);
	}
}

TEST(a_monitor_runs_once)
{
	const struct latmon_info info = get_info(monitor);

	assert_int_equal(info.abi_version, LATMON_ABI_VERSION);
	assert_int_equal(info.cpu_limit, CPUS);
	assert_zero_padded(info.version, sizeof(info.version));
	assert_int_equal(info.state, LATMON_STATE_NEW);
	assert_int_equal(CALL(monitor, STOP, NULL), EALREADY);
	start(monitor);
	assert_int_equal(get_info(monitor).state, LATMON_STATE_RUNNING);
	assert_int_equal(CALL(monitor, START, NULL), EALREADY);
	assert_int_equal(CALL(monitor, FETCH, &SIZED(latmon_fetch)), ENODATA);
	stop(monitor);
	assert_int_equal(get_info(monitor).state, LATMON_STATE_STOPPED);
	assert_int_equal(CALL(monitor, START, NULL), EALREADY);
	assert_int_equal(CALL(monitor, STOP, NULL), EALREADY);
}

TEST(settings_past_their_limits_are_refused_whole)
{
	const uint32_t known = get_info(monitor).config_flags;

	assert_int_equal(get_config(monitor).flags, LATMON_CONFIG_CAUSES);
	for (uint32_t flag = 1; flag; flag <<= 1)
		if (!(known & flag))
			assert_setting_refused(flags, flag, EINVAL);
	assert_setting_refused(period_ns, LATMON_MIN_PERIOD_NS - 1, ERANGE);
	assert_setting_refused(period_ns, LATMON_MAX_PERIOD_NS + 1, ERANGE);
	assert_setting_refused(reserved2, 1, EINVAL);
	assert_setting_refused(microsecond_bins, LATMON_MAX_MICROSECOND_BINS + 1, ERANGE);
	assert_setting_refused(ring_size, 0, ERANGE);
	assert_setting_refused(ring_size, LATMON_MIN_RING_SIZE / 2, ERANGE);
	assert_setting_refused(ring_size, LATMON_MIN_RING_SIZE * 3, ERANGE);
	assert_setting_refused(ring_size, LATMON_MAX_RING_SIZE * 2, ERANGE);
	report_only(LATMON_KIND_TICK, LATMON_MIN_PERIOD_NS, LATMON_MIN_RING_SIZE);
	report_only(LATMON_KIND_TICK, LATMON_MAX_PERIOD_NS, LATMON_MAX_RING_SIZE);
}

TEST(only_some_settings_change_after_the_start)
{
	struct latmon_config wanted = get_config(monitor), got;

	start(monitor);
	assert_setting_refused(ring_size, wanted.ring_size * 2, EBUSY);
	assert_setting_refused(flags, wanted.flags ^ LATMON_CONFIG_CAUSES, EBUSY);
	assert_setting_refused(flags, wanted.flags ^ LATMON_CONFIG_ROWS, EBUSY);
	assert_setting_refused(microsecond_bins, 100, EBUSY);
	wanted.flags ^= LATMON_CONFIG_NOHZ_FULL;
	wanted.period_ns = 7 * MS;
	wanted.threshold_ns[LATMON_KIND_PREEMPTED] = 12345;
	assert_ok(CALL(monitor, SET_CONFIG, &wanted));
	got = get_config(monitor);
	assert_memory_equal(&got, &wanted, sizeof(got));
}

static int open_fastest(uint8_t cpus)
{
	const int fd = open_monitor();

	assert_ok(set_period(fd, LATMON_MIN_PERIOD_NS));
	assert_ok(select_cpus(fd, cpus));
	return fd;
}

TEST(the_tick_rate_is_limited_on_each_cpu_across_monitors)
{
	const int first = open_fastest(0x2), second = open_fastest(0x2);

	start(first);
	start(second);
	assert_int_equal(CALL(monitor, START, NULL), EDQUOT);
	assert_int_equal(get_info(monitor).state, LATMON_STATE_NEW);
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_SEEN), 0);
	assert_ok(select_cpus(monitor, 0x1));
	start(monitor);
	assert_int_equal(select_cpus(monitor, 0x3), EDQUOT);
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_SELECTED), 0x1);
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_SEEN), 0x1);
	assert_ok(set_period(monitor, 0));
	assert_ok(select_cpus(monitor, 0x3));
	assert_setting_refused(period_ns, LATMON_MAX_PERIOD_NS, EDQUOT);
	stop(first);
	assert_ok(set_period(monitor, LATMON_MIN_PERIOD_NS));
}

TEST(the_cpu_sets_follow_the_selection)
{
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_POSSIBLE), ALL_CPUS);
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_ONLINE), ONLINE);
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_SELECTED), ALL_CPUS);
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_ACTIVE), 0);
	assert_ok(select_cpus(monitor, 0x5));
	start(monitor);
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_SELECTED), 0x5);
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_SEEN), 0x1);
	assert_ok(select_cpus(monitor, 0x2));
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_ACTIVE), 0x2);
	stop(monitor);
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_ACTIVE), 0);
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_SEEN), ONLINE);
}

static uint8_t bitmap[65536 + 1];

static int call_with_bitmap(unsigned long command, uint32_t set, uint32_t size)
{
	return call(
		monitor, command,
		&SIZED(latmon_cpus, .set = set, .bitmap = (uintptr_t)bitmap, .bitmap_size = size));
}

TEST(bitmaps_of_any_size_are_checked_to_their_last_bit)
{
	memset(bitmap, 0xff, sizeof(bitmap));
	assert_int_equal(call_with_bitmap(LATMON_IOC_GET_CPUS, 0, 0), EOVERFLOW);
	assert_int_equal(call_with_bitmap(LATMON_IOC_GET_CPUS, 0, 65537), EINVAL);
	assert_int_equal(call_with_bitmap(LATMON_IOC_GET_CPUS, 1000, 8), EINVAL);
	assert_ok(call_with_bitmap(LATMON_IOC_GET_CPUS, LATMON_CPUS_ONLINE, 65536));
	assert_int_equal(bitmap[65536], 0xff);
	assert_ok(call_with_bitmap(LATMON_IOC_SET_CPUS, 0, 65536));

	bitmap[0] = 0x1;
	bitmap[65535] = 0x80;
	assert_int_equal(call_with_bitmap(LATMON_IOC_SET_CPUS, 0, 65536), ERANGE);
	assert_int_equal(call_with_bitmap(LATMON_IOC_SET_CPUS, 0, 65537), EINVAL);
	assert_int_equal(call_with_bitmap(LATMON_IOC_SET_CPUS, 0, 0), ENODATA);
	assert_int_equal(call_with_bitmap(LATMON_IOC_SET_CPUS, LATMON_CPUS_ACTIVE, 1), EINVAL);
	assert_int_equal(select_cpus(monitor, 0), ENODATA);
	assert_int_equal(select_cpus(monitor, 1 | 1 << CPUS), ERANGE);
	assert_int_equal(get_cpus(monitor, LATMON_CPUS_SELECTED), ONLINE);
}

static int set_cgroup_rule(const char *path)
{
	const int fd = open(path, O_RDONLY);
	int error;

	assert_return_code(fd, errno);
	error = set_rule(LATMON_RULE_CGROUP, fd);
	close(fd);
	return error;
}

TEST(rules_must_name_something_that_exists)
{
	static const int nobody[] = { 0, -1, INT32_MIN, INT32_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(nobody); i++) {
		assert_int_equal(set_rule(LATMON_RULE_PROCESS, nobody[i]), ESRCH);
		assert_int_equal(set_rule(LATMON_RULE_THREAD, nobody[i]), ESRCH);
		assert_int_equal(set_rule(LATMON_RULE_DESCENDANTS, nobody[i]), ESRCH);
		assert_int_equal(set_rule(LATMON_RULE_CGROUP, nobody[i]), EBADF);
		assert_int_equal(set_rule(LATMON_RULE_CGROUP_PATH, nobody[i]), EBADF);
	}
	assert_int_equal(set_cgroup_rule("/tmp"), EBADF);
	assert_int_equal(set_cgroup_rule("/sys/fs/cgroup/cgroup.procs"), EBADF);
	assert_ok(set_cgroup_rule("/sys/fs/cgroup"));
}

TEST(rules_are_limited_and_fixed_by_the_start)
{
	struct latmon_rule rules[LATMON_MAX_RULES + 1];
	struct latmon_filter filter = SIZED(latmon_filter, .rules = (uintptr_t)rules);

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		rules[i] = (struct latmon_rule){ LATMON_RULE_PROCESS, getpid() };
	filter.count = LATMON_MAX_RULES + 1;
	assert_int_equal(CALL(monitor, SET_FILTER, &filter), E2BIG);
	filter.count = LATMON_MAX_RULES;
	assert_ok(CALL(monitor, SET_FILTER, &filter));
	start(monitor);
	assert_int_equal(CALL(monitor, SET_FILTER, &filter), EBUSY);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(opening_needs_a_capability),
		CASE(monitors_are_limited_and_their_ids_are_not_reused),
		CASE(a_monitor_runs_once),
		CASE(settings_past_their_limits_are_refused_whole),
		CASE(only_some_settings_change_after_the_start),
		CASE(the_tick_rate_is_limited_on_each_cpu_across_monitors),
		CASE(the_cpu_sets_follow_the_selection),
		CASE(bitmaps_of_any_size_are_checked_to_their_last_bit),
		CASE(rules_must_name_something_that_exists),
		CASE(rules_are_limited_and_fixed_by_the_start),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
