// SPDX-License-Identifier: GPL-2.0
/* The conventions that hold for every ioctl. */
#include "abi.h"

union argument {
	__u32 size;
	struct latmon_config config;
	struct latmon_cpus cpus;
	uint8_t bytes[8192];
};

#define FIRST_CONFIG_SIZE offsetof(struct latmon_config, later_threshold_ns)

#define COMMAND(name, type, reserved)                            \
	{                                                        \
		LATMON_IOC_##name, sizeof(struct type), reserved \
	}
#define ZERO(name, type, field) COMMAND(name, type, offsetof(struct type, field))

static const struct command {
	unsigned long number;
	uint32_t size;
	size_t must_be_zero; /* the offset of such a field, if there is one */
} commands[] = {
	COMMAND(GET_INFO, latmon_info, 0),	   COMMAND(GET_CONFIG, latmon_config, 0),
	ZERO(SET_CONFIG, latmon_config, reserved), ZERO(GET_CPUS, latmon_cpus, reserved),
	ZERO(SET_CPUS, latmon_cpus, reserved),	   COMMAND(SET_FILTER, latmon_filter, 0),
	ZERO(SNAPSHOT, latmon_snapshot, flags),	   ZERO(FETCH, latmon_fetch, reserved),
	ZERO(GET_SYMBOL, latmon_symbol, reserved), ZERO(SET_TRIGGER, latmon_trigger, reserved),
	ZERO(GET_SPIKE, latmon_spike, reserved),
};

static const struct command *const commands_end = commands + ARRAY_SIZE(commands);
static union argument argument;

/* Makes @argument well formed for @command, and returns what a new monitor answers to it. */
static int prepare(const struct command *command, uint32_t size)
{
	static uint8_t cpu_0;

	memset(&argument, 0, sizeof(argument));
	cpu_0 = 1;
	if (command->number == LATMON_IOC_SET_CONFIG)
		argument.config = get_config(monitor);
	if (command->number == LATMON_IOC_GET_CPUS || command->number == LATMON_IOC_SET_CPUS)
		argument.cpus = SIZED(latmon_cpus, .bitmap = (uintptr_t)&cpu_0, .bitmap_size = 1);
	argument.size = size;
	if (command->number == LATMON_IOC_SNAPSHOT || command->number == LATMON_IOC_FETCH)
		return ENODATA;
	if (command->number == LATMON_IOC_SET_TRIGGER || command->number == LATMON_IOC_GET_SPIKE)
		return EOPNOTSUPP;
	return command->number == LATMON_IOC_GET_SYMBOL ? ENOENT : 0;
}

static void expect(const struct command *command, void *pointer, int wanted)
{
	const int got = call(monitor, command->number, pointer);

	if (got != wanted)
		fail_msg("ioctl %#lx gave errno %d, not %d", command->number, got, wanted);
}

TEST(a_size_that_is_too_small_or_over_4096_is_refused)
{
	for (const struct command *each = commands; each < commands_end; each++) {
		const bool is_config = each->number == LATMON_IOC_GET_CONFIG ||
				       each->number == LATMON_IOC_SET_CONFIG;
		const uint32_t least = is_config ? FIRST_CONFIG_SIZE :
				       each->number == LATMON_IOC_SET_FILTER ?
						   offsetof(struct latmon_filter, traits) :
				       each->number == LATMON_IOC_SNAPSHOT ?
						   offsetof(struct latmon_snapshot, overdue) :
						   each->size;
		const uint32_t sizes[] = { 0, 4, least - 1, 4097, 1U << 31, UINT32_MAX };

		for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
			prepare(each, sizes[i]);
			expect(each, &argument, sizes[i] < each->size ? EINVAL : E2BIG);
		}
	}
}

TEST(settings_of_the_first_size_keep_that_size_and_one_threshold_for_preempted_waits)
{
	struct latmon_config config = { .size = FIRST_CONFIG_SIZE,
					.rt_threshold_ns[LATMON_KIND_PREEMPTED] = 5 };

	assert_int_equal(get_config(monitor).rt_threshold_ns[LATMON_KIND_PREEMPTED], MS);
	assert_ok(CALL(monitor, GET_CONFIG, &config));
	assert_int_equal(config.size, FIRST_CONFIG_SIZE);
	assert_ok(CALL(monitor, SET_CONFIG, &config));
	assert_int_equal(get_config(monitor).rt_threshold_ns[LATMON_KIND_PREEMPTED], 0);
}

TEST(the_room_for_later_thresholds_must_be_zero)
{
	const struct latmon_config usual = get_config(monitor);
	struct latmon_config config = usual;

	config.later_threshold_ns[LATMON_MAX_KINDS - 1] = MS;
	assert_int_equal(CALL(monitor, SET_CONFIG, &config), EINVAL);
	config = usual;
	config.rt_threshold_ns[LATMON_KIND_TICK] = MS;
	assert_int_equal(CALL(monitor, SET_CONFIG, &config), EINVAL);
}

TEST(extra_bytes_are_accepted_only_if_zero_and_none_is_written_past_the_size)
{
	for (const struct command *each = commands; each < commands_end; each++) {
		const uint32_t sizes[] = { each->size, each->size + 1, each->size + 8, 4096 };

		for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
			const int usual = prepare(each, sizes[i]);

			argument.bytes[sizes[i]] = 0x5a;
			expect(each, &argument, usual);
			assert_int_equal(argument.size, sizes[i]);
			for (uint32_t at = each->size; at <= sizes[i]; at++)
				assert_int_equal(argument.bytes[at], at < sizes[i] ? 0 : 0x5a);
			if (sizes[i] > each->size) {
				argument.bytes[sizes[i] - 1] = 1;
				expect(each, &argument, E2BIG);
			}
		}
	}
}

TEST(reserved_fields_must_be_zero)
{
	for (const struct command *each = commands; each < commands_end; each++) {
		for (size_t i = 0; each->must_be_zero && i < 4; i++) {
			prepare(each, each->size);
			argument.bytes[each->must_be_zero + i] = 0x80;
			expect(each, &argument, EINVAL);
		}
	}
}

TEST(bad_pointers_are_refused)
{
	for (const struct command *each = commands; each < commands_end; each++)
		expect(each, NULL, EFAULT);
	assert_int_equal(CALL(monitor, GET_CPUS, &SIZED(latmon_cpus, .bitmap_size = 8)), EFAULT);
	assert_int_equal(CALL(monitor, SET_CPUS, &SIZED(latmon_cpus, .bitmap_size = 8)), EFAULT);
	assert_int_equal(CALL(monitor, SET_FILTER, &SIZED(latmon_filter, .count = 1)), EFAULT);
	start(monitor);
	take_snapshot();
	assert_int_equal(CALL(monitor, FETCH, &SIZED(latmon_fetch, .buffer_size = 1 << 20)),
			 EFAULT);
}

TEST(a_snapshot_that_cannot_be_delivered_ends_no_interval)
{
	static const struct latmon_snapshot read_only = { .size = sizeof(read_only) };
	uint64_t end_ns;

	start(monitor);
	end_ns = take_snapshot().end_ns;
	assert_int_equal(CALL(monitor, SNAPSHOT, (void *)&read_only), EFAULT);
	assert_int_equal(take_snapshot().start_ns, end_ns);
}

TEST(unknown_ioctls_and_values_are_refused)
{
	const unsigned long unknown[] = { 0, LATMON_IOC_GET_INFO - 1, _IO(LATMON_IOC_TYPE, 0xff),
					  _IOR(LATMON_IOC_TYPE, 0x40, struct latmon_info) };

	for (size_t i = 0; i < ARRAY_SIZE(unknown); i++)
		assert_int_equal(call(monitor, unknown[i], &SIZED(latmon_info)), ENOTTY);
	assert_int_equal(set_rule(1000, getpid()), EINVAL);
	assert_int_equal(CALL(monitor, START, &argument), EINVAL);
	start(monitor);
	assert_int_equal(CALL(monitor, STOP, &argument), EINVAL);
	assert_int_equal(get_info(monitor).state, LATMON_STATE_RUNNING);
	take_snapshot();
	assert_int_equal(CALL(monitor, FETCH, &SIZED(latmon_fetch, .part = 1000)), EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_size_that_is_too_small_or_over_4096_is_refused),
		CASE(settings_of_the_first_size_keep_that_size_and_one_threshold_for_preempted_waits),
		CASE(the_room_for_later_thresholds_must_be_zero),
		CASE(extra_bytes_are_accepted_only_if_zero_and_none_is_written_past_the_size),
		CASE(reserved_fields_must_be_zero),
		CASE(bad_pointers_are_refused),
		CASE(a_snapshot_that_cannot_be_delivered_ends_no_interval),
		CASE(unknown_ioctls_and_values_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
