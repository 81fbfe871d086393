// SPDX-License-Identifier: GPL-2.0
/* Who gets the bytes of whose stack. */
#include <linux/capability.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "abi.h"

static const char secret[] = "correct horse battery staple";
static char bytes[LATMON_MAX_STACK_COPY];

static void start_sampling(void)
{
	struct latmon_config config = get_config(monitor);

	config.flags |= LATMON_CONFIG_SAMPLES;
	assert_ok(CALL(monitor, SET_CONFIG, &config));
	assert_ok(CALL(monitor, START, NULL));
}

/* Spins on CPU 1, with the secret on its stack, until it has a sample there. */
static struct latmon_stack_copy sample_myself(void)
{
	volatile char copy[sizeof(secret)];
	const struct ring ring = map_ring(1);
	const char *data = (const char *)ring.header + ring.header->data_offset;
	cpu_set_t cpus = {};

	for (size_t i = 0; i < sizeof(copy); i++)
		copy[i] = secret[i];
	CPU_SET(1, &cpus);
	assert_ok(sched_setaffinity(0, sizeof(cpus), &cpus));
	for (uint64_t at = ring.header->head;;) {
		const struct latmon_sample *sample = (const void *)(data + at);

		while (at == __atomic_load_n(&ring.header->head, __ATOMIC_ACQUIRE))
			;
		at += sample->header.size;
		if (sample->header.type == LATMON_RECORD_SAMPLE &&
		    sample->task.tid == (uint32_t)gettid())
			return SIZED(
				latmon_stack_copy, .tid = gettid(), .buffer = (uintptr_t)bytes,
				.buffer_size = sizeof(bytes), .cpu = LATMON_NONE,
				.ip = *(const __u64 *)((const char *)sample + sample->user.offset),
				.from_ns = sample->time_ns, .to_ns = sample->time_ns);
	}
}

static void keep_capabilities(uint64_t set)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct data[2];

	assert_ok(syscall(SYS_capget, &header, data));
	data[0].effective = data[0].permitted & set;
	data[1].effective = data[1].permitted & (set >> 32);
	assert_ok(syscall(SYS_capset, &header, data));
}

TEST(a_copy_has_the_bytes_and_goes_only_to_who_may_trace)
{
	struct latmon_stack_copy request;

	keep_capabilities(1ULL << CAP_PERFMON);
	assert_int_equal(CALL(monitor, KEEP_STACKS, NULL), EPERM);
	keep_capabilities(UINT64_MAX);
	assert_ok(CALL(monitor, KEEP_STACKS, NULL));
	start_sampling();
	request = sample_myself();

	keep_capabilities(~(1ULL << CAP_SYS_PTRACE | 1ULL << CAP_SYS_ADMIN));
	assert_int_equal(CALL(monitor, GET_STACK, &request), EPERM);
	assert_null(memmem(bytes, sizeof(bytes), secret, sizeof(secret)));
	keep_capabilities(1ULL << CAP_SYS_PTRACE);
	assert_ok(CALL(monitor, GET_STACK, &request));
	assert_non_null(memmem(bytes, request.buffer_size, secret, sizeof(secret)));
	keep_capabilities(UINT64_MAX);
	request.tid = 1;
	assert_int_equal(CALL(monitor, GET_STACK, &request), ENOENT);
}

TEST(root_in_another_namespace_gets_nothing_from_a_file_that_it_was_given)
{
	static const int namespaces[] = { CLONE_NEWUSER, CLONE_NEWPID };
	struct latmon_stack_copy request;

	assert_ok(CALL(monitor, KEEP_STACKS, NULL));
	start_sampling();
	request = sample_myself();
	for (size_t i = 0; i < ARRAY_SIZE(namespaces); i++) {
		const pid_t child = (pid_t)syscall(SYS_clone, namespaces[i] | SIGCHLD, 0, 0, 0, 0);
		int status;

		if (!child)
			_exit(CALL(monitor, GET_STACK, &request));
		assert_int_equal(waitpid(child, &status, 0), child);
		assert_int_equal(WEXITSTATUS(status), EPERM);
	}
	assert_ok(CALL(monitor, GET_STACK, &request));
}

TEST(nothing_is_copied_unless_it_was_asked_for_before_the_start)
{
	struct latmon_stack_copy request;

	start_sampling();
	assert_int_equal(CALL(monitor, KEEP_STACKS, NULL), EBUSY);
	request = sample_myself();
	assert_int_equal(CALL(monitor, GET_STACK, &request), ENOENT);
}

TEST(a_task_that_another_monitor_samples_is_not_copied_for_one_that_left_it_out)
{
	const int narrow = monitor;
	struct latmon_stack_copy request;

	assert_ok(set_rule(LATMON_RULE_THREAD, 1));
	assert_ok(CALL(narrow, KEEP_STACKS, NULL));
	start_sampling();
	monitor = open_monitor();
	assert_ok(CALL(monitor, KEEP_STACKS, NULL));
	start_sampling();
	request = sample_myself();
	request.from_ns = 0;
	request.to_ns = LATMON_NEVER;
	assert_ok(CALL(monitor, GET_STACK, &request));
	assert_int_equal(CALL(narrow, GET_STACK, &request), ENOENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(a_copy_has_the_bytes_and_goes_only_to_who_may_trace),
		CASE(root_in_another_namespace_gets_nothing_from_a_file_that_it_was_given),
		CASE(nothing_is_copied_unless_it_was_asked_for_before_the_start),
		CASE(a_task_that_another_monitor_samples_is_not_copied_for_one_that_left_it_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
