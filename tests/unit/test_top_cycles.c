// SPDX-License-Identifier: GPL-2.0
#include <sys/syscall.h>

#include "top_rig.h"

#define CYCLES_KEY  "!"
#define DEADLINE_NS (5 * NS_PER_MS)

/* 99 cycles of 1 ms, and one of @worst_ns. */
static struct latmon_loop make_loop(const char *comm, unsigned int tid, uint64_t worst_ns)
{
	struct latmon_loop loop = {
		.task_key = tid,
		.task = top_make_wait(comm, tid, 0, 0).wait.task,
		.object = 3,
		.deadline_ns = DEADLINE_NS,
		.period_ns = 10 * NS_PER_MS,
		.periodic = 99,
		.missed = worst_ns > DEADLINE_NS,
		.syscall = SYS_read,
		.flags = LATMON_LOOP_FD,
		.hist = { 99 * NS_PER_MS + worst_ns, NS_PER_MS, worst_ns, {} },
	};

	loop.hist.buckets[bucket_of(NS_PER_MS) / 4] = 99;
	loop.hist.buckets[bucket_of(worst_ns) / 4]++;
	return loop;
}

/* Of "control" 412, which ran all the time. */
static struct made_cycle {
	struct latmon_cycle cycle;
	struct latmon_cause cause;
	__u64 frame;
} make_miss(const struct top_rig *rig, uint64_t ns)
{
	const struct latmon_task task = top_make_wait("control", 412, 0, 0).wait.task;

	return (struct made_cycle){
		.cycle = { .wait = { .header = { LATMON_RECORD_CYCLE, sizeof(struct made_cycle),
						 1 },
				     .time_ns = rig->interval.snapshot.end_ns,
				     .wait_ns = ns,
				     .task = task,
				     .kind = LATMON_KIND_CYCLE,
				     .cause_offset = offsetof(struct made_cycle, cause),
				     .cause_size = sizeof(struct latmon_cause),
				     .cause_count = 1 },
			   .release_ns = rig->interval.snapshot.end_ns - ns,
			   .deadline_ns = DEADLINE_NS,
			   .syscall = SYS_read },
		.cause = { ns, task, .cpu = LATMON_NONE, .type = LATMON_CAUSE_RUNNING,
			   .user_stack = { offsetof(struct made_cycle, frame), 1 },
			   .syscall = LATMON_NONE },
	};
}

static struct top_rig *with_cycles(void **state)
{
	struct top_rig *rig = *state;

	rig->model->setup.config.flags |= LATMON_CONFIG_CYCLES;
	rig->model->setup.config.deadline_ns = DEADLINE_NS;
	return rig;
}

static struct top_rig *with_a_miss(void **state)
{
	struct top_rig *rig = with_cycles(state);
	const struct made_cycle miss = make_miss(rig, 7 * NS_PER_MS);
	struct latmon_loop loops[] = { make_loop("a\033[2J", 200, 2 * NS_PER_MS),
				       make_loop("control", 412, 7 * NS_PER_MS) };

	loops[0].periodic = 10;
	rig->interval.loops = loops;
	rig->interval.loop_count = ARRAY_SIZE(loops);
	rig->cpus[1].produced++;
	model_add_record(rig->model, &miss.cycle.wait.header);
	top_publish(rig);
	rig->interval.loops = NULL;
	return rig;
}

static void the_tab_is_there_only_with_a_deadline(void **state)
{
	struct top_rig *rig = *state;

	rig->width = 160;
	top_publish(rig);
	assert_false(top_shows(rig, "Cycles"));
	top_press(with_cycles(state), CYCLES_KEY);
	assert_shown(rig, "Cycles(.|\n)*No loop has been found");
	rig->width = 80;
	assert_shown(rig, "Summary.*Heat.*Cycles");
}

static void the_loop_that_missed_leads_and_opens_to_its_function(void **state)
{
	struct top_rig *rig = with_a_miss(state);

	assert_shown(rig, "LATE +control 412 .*missed its deadline of 5 ms");
	top_press(rig, CYCLES_KEY);
	assert_shown(rig, "^control 412 +1 +100 +10.00 ms +5.00 ms .* 7.00 ms +read:3.*\n"
			  "a\\\\x1b\\[2J 200 +0 +100 +- +5.00 ms ");
	top_press(rig, "\n");
	assert_shown(rig, " cycle +control 412 .*100% running in flush_all");
	top_press(rig, "\n");
	assert_shown(rig, "Loop +waits in read");
}

static void a_narrow_screen_keeps_the_misses_and_the_maximum(void **state)
{
	struct top_rig *rig = with_a_miss(state);

	top_press(rig, CYCLES_KEY);
	for (rig->width = 40; rig->width <= 140; rig->width++)
		assert_shown(rig, "^control 412 +1 .* 7.00 ms");
}

static void a_hung_loop_is_late_before_its_cycle_ends(void **state)
{
	struct top_rig *rig = with_cycles(state);
	struct made_cycle hung = make_miss(rig, 2 * NS_PER_S);

	rig->width = 120;
	hung.cycle.wait.flags = LATMON_WAIT_UNFINISHED;
	rig->interval.overdue[0] = &hung.cycle.wait;
	rig->interval.overdue_count = rig->interval.snapshot.overdue = 1;
	top_publish(rig);
	assert_shown(rig, "LATE +control 412 .*had not ended after 2.00 s");
	top_press(rig, "7");
	assert_shown(rig, " cycle +control 412");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		top_test(the_tab_is_there_only_with_a_deadline),
		top_test(the_loop_that_missed_leads_and_opens_to_its_function),
		top_test(a_narrow_screen_keeps_the_misses_and_the_maximum),
		top_test(a_hung_loop_is_late_before_its_cycle_ends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
