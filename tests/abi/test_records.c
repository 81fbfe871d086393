// SPDX-License-Identifier: GPL-2.0
/* What records hold, and the names of their frames. */
#include <sys/prctl.h>

#include "abi.h"

#define RING_SIZE (1U << 20)

static void assert_task(const struct latmon_task *task)
{
	assert_zero_padded(task->comm, sizeof(task->comm));
	assert_int_equal(task->reserved, 0);
}

static void assert_stack_inside(const struct latmon_record *record, struct latmon_stack stack)
{
	assert_int_equal(stack.offset % 8, 0);
	assert_in_range(stack.offset + stack.depth * sizeof(__u64), 0, record->size);
}

static void assert_causes(const struct latmon_wait *wait)
{
	const char *at = (const char *)wait + wait->cause_offset;
	uint64_t sum_ns = 0, previous_ns = UINT64_MAX;

	assert_in_range(wait->cause_offset + wait->cause_count * wait->cause_size, sizeof(*wait),
			wait->header.size);
	for (unsigned int i = 0; i < wait->cause_count; i++, at += wait->cause_size) {
		const struct latmon_cause *cause = (const void *)at;

		assert_in_range(cause->ns, 1, previous_ns);
		assert_int_equal(cause->cpu == LATMON_NONE, cause->type >= LATMON_CAUSE_OTHER);
		assert_int_not_equal(cause->type, LATMON_CAUSE_STOLEN);
		assert_int_not_equal(cause->tasks, 1);
		assert_zero_padded(cause->name, sizeof(cause->name));
		assert_task(&cause->task);
		assert_stack_inside(&wait->header, cause->stack);
		previous_ns = cause->ns;
		sum_ns += cause->ns;
	}
	assert_int_equal(sum_ns, wait->wait_ns + wait->timer_late_ns);
}

/* Some kernels leave the end of a longer name behind a shorter one. */
static void take_short_name(void)
{
	assert_ok(prctl(PR_SET_NAME, "fifteen-letters"));
	assert_ok(prctl(PR_SET_NAME, "a"));
}

static struct ring record_naps(void)
{
	start(monitor);
	for (int i = 0; i < 50; i++)
		nap();
	stop(monitor);
	return map_ring(0);
}

TEST(waits_are_well_formed_and_their_causes_add_up)
{
	const uint64_t start_ns = now_ns();
	const struct latmon_wait *wait;
	unsigned int own_naps = 0;
	struct ring ring;

	take_short_name();
	spawn(0, nap);
	spawn(0, spin);
	report_only(LATMON_KIND_WAKEUP, 0, RING_SIZE);
	ring = record_naps();
	while ((wait = (const void *)next_record(ring))) {
		assert_int_equal(wait->header.type, LATMON_RECORD_WAIT);
		assert_int_equal(wait->kind, LATMON_KIND_WAKEUP);
		assert_in_range(wait->time_ns - wait->wait_ns, start_ns, now_ns());
		assert_int_equal(wait->reserved[0] | wait->reserved[1] | wait->reserved[2], 0);
		assert_task(&wait->task);
		assert_zero_padded(wait->waker.name, sizeof(wait->waker.name));
		assert_int_equal(wait->waker.reserved, 0);
		assert_causes(wait);
		if (wait->task.tid == (__u32)getpid() && wait->flags & LATMON_WAIT_TIMER) {
			assert_string_equal(wait->task.comm, "a");
			assert_int_equal(wait->task.prio, 120);
			assert_int_equal(wait->waker.type, LATMON_WAKER_TIMER);
			assert_int_equal(wait->waker.tid, LATMON_NONE);
			own_naps++;
		}
	}
	assert_int_equal(own_naps, 50);
}

static void report_waits_without_causes(void)
{
	struct latmon_config config;

	report_only(LATMON_KIND_WAKEUP, 0, RING_SIZE);
	config = get_config(monitor);
	config.flags = 0;
	assert_ok(CALL(monitor, SET_CONFIG, &config));
}

TEST(without_causes_there_is_no_waker_even_beside_a_monitor_with_them)
{
	const struct latmon_wait *wait;
	struct ring ring;

	start(open_monitor());
	report_waits_without_causes();
	ring = record_naps();
	assert_true(ring.header->produced >= 50);
	while ((wait = (const void *)next_record(ring))) {
		assert_int_equal(wait->cause_count, 0);
		assert_int_equal(wait->waker.type, LATMON_WAKER_NONE);
	}
}

TEST(a_refused_filter_leaves_the_earlier_one)
{
	const struct latmon_wait *wait;
	struct ring ring;

	spawn(0, nap);
	report_only(LATMON_KIND_WAKEUP, 0, RING_SIZE);
	assert_ok(set_rule(LATMON_RULE_THREAD, getpid()));
	assert_int_equal(set_rule(LATMON_RULE_THREAD, INT32_MAX), ESRCH);
	ring = record_naps();
	assert_true(ring.header->produced >= 50);
	while ((wait = (const void *)next_record(ring)))
		assert_int_equal(wait->task.tid, getpid());
}

static bool has_function(const struct latmon_tick *tick, const char *part)
{
	const __u64 *frames = (const void *)((const char *)tick + tick->stack.offset);
	bool found = false;

	for (unsigned int i = 0; i < tick->stack.depth; i++) {
		struct latmon_symbol symbol = SIZED(latmon_symbol, .frame = frames[i]);

		memset(symbol.function, 'x', sizeof(symbol.function));
		memset(symbol.module, 'x', sizeof(symbol.module));
		assert_ok(CALL(monitor, GET_SYMBOL, &symbol));
		assert_zero_padded(symbol.function, sizeof(symbol.function));
		assert_zero_padded(symbol.module, sizeof(symbol.module));
		assert_int_not_equal(frames[i] >> 32, UINT32_MAX);
		found |= strstr(symbol.function, part) && !symbol.module[0];
	}
	return found;
}

TEST(ticks_of_an_idle_cpu_have_frames_that_name_the_idle_loop)
{
	const struct latmon_tick *tick;
	unsigned int in_idle_loop = 0;
	struct ring ring;

	report_only(LATMON_KIND_TICK, MS, RING_SIZE);
	ring = record_naps();
	while ((tick = (const void *)next_record(ring))) {
		assert_int_equal(tick->header.type, LATMON_RECORD_TICK);
		assert_int_equal(tick->period_ns, MS);
		assert_task(&tick->task);
		assert_stack_inside(&tick->header, tick->stack);
		in_idle_loop += has_function(tick, "do_idle") && !tick->task.tid;
	}
	assert_true(in_idle_loop >= 25);
}

TEST(ticks_in_user_mode_have_no_stack)
{
	const pid_t spinner = spawn(0, spin);
	const struct latmon_tick *tick;
	unsigned int in_user_mode = 0;
	struct ring ring;

	report_only(LATMON_KIND_TICK, MS, RING_SIZE);
	ring = record_naps();
	while ((tick = (const void *)next_record(ring))) {
		assert_int_equal(!tick->stack.depth, !!(tick->flags & LATMON_TICK_USER));
		in_user_mode += !tick->stack.depth && tick->task.tid == (__u32)spinner;
	}
	assert_true(in_user_mode >= 25);
}

/* Lockdown cannot be undone, so this comes last. */
TEST(lockdown_hides_stacks_and_symbols)
{
	const int lockdown = open("/sys/kernel/security/lockdown", O_WRONLY);
	const struct latmon_tick *tick;
	struct ring ring;

	if (lockdown < 0)
		skip();
	assert_int_equal(write(lockdown, "confidentiality", 15), 15);
	close(lockdown);
	assert_int_equal(CALL(monitor, GET_SYMBOL, &SIZED(latmon_symbol)), EPERM);
	report_only(LATMON_KIND_TICK, MS, RING_SIZE);
	ring = record_naps();
	assert_true(ring.header->produced >= 25);
	while ((tick = (const void *)next_record(ring)))
		assert_int_equal(tick->stack.depth, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(waits_are_well_formed_and_their_causes_add_up),
		CASE(without_causes_there_is_no_waker_even_beside_a_monitor_with_them),
		CASE(a_refused_filter_leaves_the_earlier_one),
		CASE(ticks_of_an_idle_cpu_have_frames_that_name_the_idle_loop),
		CASE(ticks_in_user_mode_have_no_stack),
		CASE(lockdown_hides_stacks_and_symbols),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
