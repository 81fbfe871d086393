// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/sched.h>
#include <sys/syscall.h>

#include "cases.h"
#include "base/cpuset.h"
#include "base/duration.h"
#include "options/options.h"

static struct cpuset first_cpus(unsigned int count)
{
	struct cpuset set = {};

	while (count--)
		cpuset_add(&set, count);
	return set;
}

TEST(cpu_lists_are_read_as_the_kernel_reads_them)
{
	static const char *const lists[][2] = {
		{ "0", "0" },
		{ "3,1,2,100", "1-3,100" },
		{ " 0 - 3, 8\r\n", "0-3,8" },
		{ "1 2,,4,", "1-2,4" },
		{ "ALL", "0-127" },
		{ "126-N", "126-127" },
		{ "0-9:2/4", "0-1,4-5,8-9" },
		{ "010", "10" },
	};
	const struct cpuset possible = first_cpus(128);
	struct cpuset set;
	struct error error;
	char text[64];

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		assert_int_equal(cpuset_parse(&set, lists[i][0], &possible, &error), 0);
		assert_string_equal(cpuset_format(&set, text, sizeof(text)), lists[i][1]);
	}
}

TEST(a_bad_cpu_list_is_named_and_changes_nothing)
{
	static const char *const lists[][2] = {
		{ "abc", "'abc'" },
		{ "-1", "'-1'" },
		{ "0,3-1", "'3-1'" },
		{ "1,9999,2", "'9999'" },
		{ "", "empty" },
		{ "0,1x,2", "'1x'" },
		{ "2-", "'2-'" },
		{ "0-3:1/0", "'0-3:1/0'" },
		{ "4294967296", "'4294967296'" },
		{ "0-99999999999999999999", "'0-9999" },
		{ "\033[2J", "'\\x1b[2J'" },
	};
	const struct cpuset possible = first_cpus(8), before = first_cpus(5);
	struct cpuset set = before;
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		assert_true(cpuset_parse(&set, lists[i][0], &possible, &error) < 0);
		assert_mentions(error.message, lists[i][1]);
		assert_memory_equal(&set, &before, sizeof(set));
	}
}

TEST(any_set_of_cpus_survives_its_list)
{
	const struct cpuset possible = first_cpus(CPUSET_LIMIT);
	static char text[CPUSET_TEXT_SIZE];
	struct error error;

	for (int round = 0; round < 10; round++) {
		struct cpuset set = first_cpus(1), parsed;

		/* Two of every three makes the longest list. */
		for (unsigned int cpu = 0; cpu < CPUSET_LIMIT; cpu++)
			if (round ? random_below(10) < (unsigned int)round : cpu % 3)
				cpuset_add(&set, cpu);
		cpuset_format(&set, text, sizeof(text));
		assert_int_equal(cpuset_parse(&parsed, text, &possible, &error), 0);
		assert_memory_equal(&parsed, &set, sizeof(set));
		assert_string_equal(cpuset_format(&set, text, 8) + 4, "...");
	}
}

TEST(durations_are_read_as_people_type_them)
{
	static const struct {
		const char *text;
		uint64_t ns;
	} durations[] = {
		{ "0", 0 },
		{ "7ns", 7 },
		{ "500us", 500000 },
		{ "500µs", 500000 },
		{ "500 μs", 500000 },
		{ "1.5ms", 1500000 },
		{ " 1.5 MS\r\n", 1500000 },
		{ ".1s", 100000000 },
		{ "10m", 600 * NS_PER_S },
		{ "1h 30min", 5400 * NS_PER_S },
		{ "1.000000001s", 1000000001 },
	};
	struct error error;
	uint64_t ns;

	for (size_t i = 0; i < ARRAY_SIZE(durations); i++) {
		assert_int_equal(duration_parse(durations[i].text, &ns, &error), 0);
		assert_int_equal(ns, durations[i].ns);
	}
}

TEST(a_bad_duration_says_why)
{
	static const char *const durations[][2] = {
		{ "5", "ambiguous" },	  { "1m30", "ambiguous" },
		{ "", "not a" },	  { "ms", "not a" },
		{ "-1ms", "not a" },	  { "1,5ms", "not a" },
		{ "1e3ms", "not a" },	  { "1.2.3s", "not a" },
		{ "0x10s", "not a" },	  { "99999999999h", "too long" },
		{ "0.1ns", "less than" },
	};
	struct error error;
	uint64_t ns;

	for (size_t i = 0; i < ARRAY_SIZE(durations); i++) {
		assert_true(duration_parse(durations[i][0], &ns, &error) < 0);
		assert_mentions(error.message, durations[i][1]);
	}
}

TEST(a_printed_duration_is_short_and_reads_back)
{
	struct error error;

	assert_string_equal(duration_text(999).text, "999 ns");
	assert_string_equal(duration_text(40100000).text, "40.10 ms");
	assert_string_equal(duration_text(999996).text, "1.00 ms");
	assert_string_equal(duration_brief(100000000).text, "100 ms");
	for (int round = 0; round < 5000; round++) {
		uint64_t ns = random_below(2ULL << random_below(39)), parsed;

		assert_in_range(strlen(duration_text(ns).text), 4, 9);
		assert_int_equal(duration_parse(duration_brief(ns).text, &parsed, &error), 0);
		assert_in_range(parsed, ns - ns / 200, ns + ns / 200);
	}
}

static struct options options;
static struct error refusal;

static int add_option(const char *name, const char *argument)
{
	const struct option_spec *const tables[] = { filter_options, cycle_options };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct option_spec *spec = tables[i]; spec->name; spec++)
			if (!strcmp(spec->name, name))
				return spec->parse(&options, argument, &refusal);
	abort();
}

static const struct settings *given(const char *name, const char *argument)
{
	options_init(&options);
	if (add_option(name, argument))
		fail_msg("--%s '%s': %s", name, argument, refusal.message);
	return &options.settings;
}

TEST(tasks_are_chosen_as_people_type_them)
{
	const uint32_t both = 1U << SCHED_FIFO | 1U << SCHED_RR;

	assert_string_equal(given("comm", "Web Content")->traits.globs[0], "Web Content");
	assert_string_equal(given("comm", "a-name-of-over-15-bytes")->traits.globs[0],
			    "a-name-of-over-");
	assert_int_equal(add_option("comm", "irq/[0-9]*-[!a-c]?th*"), 0);
	assert_string_equal(options.settings.traits.globs[1], "irq/[0-9]*-[!a-c]?th*");
	assert_int_equal(given("policy", "fifo,rr")->traits.policies, both);
	assert_int_equal(given("policy", " SCHED_FIFO, Rr\r\n")->traits.policies, both);
	assert_int_equal(given("policy", "RT")->traits.policies, both | 1U << SCHED_DEADLINE);
	assert_int_equal(given("policy", "sched_other")->traits.policies, 1U << SCHED_NORMAL);
	assert_int_equal(given("min-prio", "99")->traits.min_prio, 99);
	assert_int_equal(given("min-prio", " 080\r\n")->traits.min_prio, 80);
}

TEST(deadlines_and_calls_are_read_as_people_type_them)
{
	static const struct {
		const char *text;
		uint32_t nr;
		uint64_t object;
	} calls[] = {
		{ "clock_nanosleep", SYS_clock_nanosleep, LATMON_NEVER },
		{ "READ:0", SYS_read, 0 },
		{ "read:010", SYS_read, 10 },
		{ " read : 3\r\n", SYS_read, 3 },
		{ "ppoll\n", SYS_ppoll, LATMON_NEVER },
		{ "futex:0X7f4C72a0bEE0", SYS_futex, 0x7f4c72a0bee0 },
	};

	assert_int_equal(given("deadline", " 2.5 MS\n")->config.deadline_ns, 2500000);
	assert_int_equal(given("deadline", " Own\n")->config.deadline_ns, 0);
	assert_true(options.settings.config.flags & LATMON_CONFIG_CYCLES);
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		assert_int_equal(given("call", calls[i].text)->config.loop_syscall, calls[i].nr);
		assert_int_equal(options.settings.config.loop_object, calls[i].object);
	}
}

TEST(a_bad_choice_of_tasks_deadline_or_call_says_why)
{
	static const char *const values[][3] = {
		{ "comm", "", "give a name" },
		{ "comm", "*-a-glob-that-has-over-31-bytes-*", "up to 31 bytes" },
		{ "policy", "fifo,fast", "'fast' is not" },
		{ "policy", "", "empty" },
		{ "min-prio", "0", "from 1 to 99" },
		{ "min-prio", "100", "from 1 to 99" },
		{ "min-prio", "high", "'high'" },
		{ "deadline", "5", "ambiguous" },
		{ "deadline", "0ms", "every cycle would miss" },
		{ "deadline", "-1ms", "not a duration" },
		{ "call", "usleep", "'usleep' is no system call" },
		{ "call", ":3", "no system call" },
		{ "call", "read:", "neither a descriptor" },
		{ "call", "read:-1", "'-1' is neither" },
		{ "call", "read:3 4", "'3 4' is neither" },
		{ "call", "futex:4c72a0", "like 0x4c72a0" },
		{ "call", "futex:0x10000000000000000", "neither" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
		options_init(&options);
		assert_true(add_option(values[i][0], values[i][1]) < 0);
		assert_mentions(refusal.message, values[i][2]);
	}
	for (int i = 0; i <= LATMON_MAX_GLOBS; i++)
		assert_int_equal(add_option("comm", "a"), i < LATMON_MAX_GLOBS ? 0 : -E2BIG);
}

TEST(options_that_would_choose_nothing_together_are_refused)
{
	given("call", "read");
	assert_int_equal(options_finish(&options, NULL, &refusal), -EINVAL);
	assert_mentions(refusal.message, "need --deadline");
	given("policy", "other");
	assert_int_equal(add_option("min-prio", "1"), 0);
	assert_int_equal(options_finish(&options, NULL, &refusal), -EINVAL);
	assert_mentions(refusal.message, "--policy has none");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cpu_lists_are_read_as_the_kernel_reads_them),
		cmocka_unit_test(a_bad_cpu_list_is_named_and_changes_nothing),
		cmocka_unit_test(any_set_of_cpus_survives_its_list),
		cmocka_unit_test(durations_are_read_as_people_type_them),
		cmocka_unit_test(a_bad_duration_says_why),
		cmocka_unit_test(a_printed_duration_is_short_and_reads_back),
		cmocka_unit_test(tasks_are_chosen_as_people_type_them),
		cmocka_unit_test(deadlines_and_calls_are_read_as_people_type_them),
		cmocka_unit_test(a_bad_choice_of_tasks_deadline_or_call_says_why),
		cmocka_unit_test(options_that_would_choose_nothing_together_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
