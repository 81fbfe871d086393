// SPDX-License-Identifier: GPL-2.0
/* Threads' states and holders, against a scripted scheduler's own account. */
#include "cases.h"
#include "switch_script.h"

#define PREEMPT LATMON_SWITCH_PREV_RUNNABLE
#define BLOCK	0
#define EXIT	LATMON_SWITCH_PREV_DEAD

static struct threads threads;
static struct script *script;

static int add_record(void *context, const struct latmon_record *record)
{
	threads_add(context, record);
	return 0;
}

static int begin(void **state __maybe_unused)
{
	threads = (struct threads){ .start_ns = SCRIPT_START_NS, .all_cpus = true };
	script = script_new(add_record, &threads);
	return 0;
}

static int end(void **state __maybe_unused)
{
	stats_clear(&script->stats);
	free(script);
	threads_clear(&threads);
	return 0;
}

static void finish(void)
{
	threads_finish(&threads, script_end(script));
}

static const struct thread *thread_of(uint32_t tid)
{
	return thread_table_get(&threads.table, &(struct latmon_task){ .tid = tid }, 1);
}

/* Wakes a task that then gets the CPU after @wait_ns, and keeps it for @run_ns. */
static void run(uint32_t tid, uint32_t cpu, uint32_t flags, uint64_t wait_ns, uint64_t run_ns)
{
	if (tid && !state_is_waiting(script->tasks[tid].state))
		script_wake(script, tid, cpu);
	script_pass(script, wait_ns);
	script_switch(script, cpu, tid, flags);
	script_pass(script, run_ns);
}

static void assert_states(const struct thread *thread, const uint64_t ns[THREAD_STATES])
{
	uint64_t sum = 0;

	for (enum thread_state state = 0; state < THREAD_STATES; state++) {
		assert_int_equal(thread->ns[state], ns[state]);
		sum += ns[state];
	}
	assert_int_equal(thread->last_ns - thread->first_ns, sum);
}

#define assert_spent(thread, ...) assert_states(thread, (uint64_t[THREAD_STATES]){ __VA_ARGS__ })

static void play_at_random(uint32_t tasks, uint32_t cpus, unsigned int steps)
{
	while (steps--) {
		const uint32_t tid = 1 + random_below(tasks), cpu = random_below(cpus);
		const struct script_task *task = &script->tasks[tid];

		script_pass(script, 1 + random_below(1000));
		if (!task->born || task->state == THREAD_ASLEEP)
			script_wake(script, tid, cpu);
		else if (task->state == THREAD_RUNNING)
			script_switch(script, task->cpu, 0, BLOCK);
		else if (task->cpu != cpu && task->moved_ns == task->queued_ns && !random_below(4))
			script_move(script, tid, cpu);
		else
			script_switch(script, task->cpu, tid, random_below(2) ? PREEMPT : BLOCK);
	}
	/* A snapshot does not say when a waiting task was moved. */
	for (uint32_t tid = 1; tid <= tasks; tid++)
		if (state_is_waiting(script->tasks[tid].state))
			run(tid, script->tasks[tid].cpu, BLOCK, 1, 1);
	finish();
}

static void assert_holders(const struct thread *thread, bool exact)
{
	const struct script_task *truth = &script->tasks[thread->holder.task.tid];
	const struct holders *holders = &thread->holders;
	uint64_t sum = holders->others_ns;

	for (const struct share *share = holders->shares; share < holders->shares + holders->count;
	     share++) {
		const uint64_t ns = truth->behind_ns[share->holder->task.tid];

		assert_in_range(share->ns, exact ? ns : 1, ns);
		sum += share->ns;
	}
	assert_int_equal(sum, thread_waiting_ns(thread));
}

static void assert_true_account(uint32_t tasks, bool exact)
{
	for (uint32_t tid = 0; tid <= tasks; tid++) {
		uint64_t caused_ns = 0;

		for (uint32_t victim = 1; victim <= tasks; victim++)
			caused_ns += script->tasks[victim].behind_ns[tid];
		assert_int_equal(thread_of(tid)->holder.caused_ns, caused_ns);
		if (!tid)
			continue;
		assert_states(thread_of(tid), script->tasks[tid].ns);
		assert_holders(thread_of(tid), exact);
	}
}

TEST(few_tasks_are_accounted_exactly_across_moves)
{
	play_at_random(HOLDERS_MAX - 1, 2, 20000);
	assert_true_account(HOLDERS_MAX - 1, true);
}

TEST(many_tasks_are_accounted_exactly_but_for_who_delayed_whom)
{
	play_at_random(200, 2, 8 * OCCUPANCY_SLICES);
	assert_true_account(200, false);
}

TEST(a_hog_with_short_slices_stands_out_among_many_tasks)
{
	struct culprits culprits = {};

	for (uint32_t turn = 0; turn < 40000; turn++)
		run(turn % 4 ? 2 + turn % 199 : 1, 0, PREEMPT, 0, 100);
	finish();
	assert_int_equal(thread_of(7)->holders.shares[0].holder->task.tid, 1);
	assert_in_range(thread_of(7)->holders.shares[0].ns, script->tasks[7].behind_ns[1] * 0.99,
			script->tasks[7].behind_ns[1]);
	for (uint32_t tid = 1; tid <= 200; tid++)
		assert_states(thread_of(tid), script->tasks[tid].ns);
	threads_blame(&threads, &culprits);
	assert_int_equal(culprits.ranking[0]->cause.task.tid, 1);
	assert_int_equal(culprits.ranking[0]->victim_count, CULPRIT_VICTIMS);
	culprits_clear(&culprits);
}

TEST(a_wait_older_than_the_history_blames_nobody_for_that_part)
{
	script_wake(script, 3, 0);
	for (uint32_t turn = 0; turn < 3 * OCCUPANCY_SLICES; turn++)
		run(1 + turn % 2, 0, BLOCK, 0, 10);
	run(3, 0, BLOCK, 0, 10);
	finish();
	assert_spent(thread_of(3), 10, 30 * OCCUPANCY_SLICES);
	assert_in_range(thread_of(3)->holders.unknown_ns, 1, 20 * OCCUPANCY_SLICES);
}

TEST(a_loss_invents_nothing)
{
	run(1, 0, BLOCK, 5, 100);
	run(2, 0, PREEMPT, 0, 200);
	script->dropping = true;
	run(1, 0, PREEMPT, 0, 1000);
	run(3, 0, PREEMPT, 0, 2000);
	script_recover(script, 0);
	run(1, 0, BLOCK, 0, 30);
	run(0, 0, EXIT, 0, 0);
	finish();
	assert_spent(thread_of(1), 130, 5, 2000, 0, 1200);
	assert_int_equal(thread_of(1)->holders.unknown_ns, 2000);
	assert_spent(thread_of(2), 0, 0, 3030, 0, 200);
	assert_spent(thread_of(3), [THREAD_ASLEEP] = 30);
}

TEST(a_loss_at_the_end_hides_the_rest)
{
	run(1, 0, BLOCK, 0, 100);
	run(2, 0, BLOCK, 0, 200);
	script_recover(script, 0);
	finish();
	assert_spent(thread_of(1), 100, [THREAD_UNKNOWN] = 200);
	assert_spent(thread_of(2), [THREAD_UNKNOWN] = 200);
}

TEST(time_on_an_unselected_cpu_is_unknown)
{
	threads.all_cpus = false;
	run(1, 0, BLOCK, 0, 100);
	run(0, 0, BLOCK, 0, 50);
	script->dropping = true;
	run(1, 1, BLOCK, 0, 700);
	run(0, 1, BLOCK, 0, 40);
	script->dropping = false;
	run(1, 0, BLOCK, 3, 10);
	run(0, 0, BLOCK, 0, 8000);
	finish();
	assert_spent(thread_of(1), 110, 3, 0, 40, 8750);
}

TEST(a_starved_task_counts_although_it_never_ran)
{
	run(1, 0, BLOCK, 0, 100);
	script_wake(script, 2, 0);
	script_pass(script, 5000);
	finish();
	assert_spent(thread_of(2), 0, 5000);
	assert_true(thread_of(2)->unfinished && thread_of(2)->in_filter);
	assert_int_equal(thread_of(1)->holder.caused_ns, 5000);
}

TEST(a_wakeup_that_the_snapshot_has_no_room_for_is_not_sleep)
{
	for (uint32_t tid = 1; tid <= 100; tid++)
		run(tid, 0, BLOCK, 0, 10);
	for (uint32_t tid = 1; tid < 100; tid++) {
		script_wake(script, tid, 0);
		script_pass(script, 1);
	}
	finish();
	assert_states(thread_of(64), script->tasks[64].ns);
	assert_spent(thread_of(99), 10, 0, 0, 10 + 63, 36);
}

TEST(a_reused_id_is_another_thread_even_if_the_exit_was_lost)
{
	run(1, 0, BLOCK, 0, 100);
	run(0, 0, EXIT, 0, 50);
	run(1, 0, BLOCK, 7, 20);
	run(0, 0, BLOCK, 0, 50);
	script->dropping = true;
	run(1, 0, BLOCK, 0, 1);
	run(0, 0, EXIT, 0, 50);
	script_recover(script, 0);
	run(1, 0, BLOCK, 9, 3);
	finish();
	assert_int_equal(threads.table.count, 4);
	assert_spent(threads.ranking[0], 3, 9);
	assert_spent(threads.ranking[0]->older, 20, 7);
	assert_spent(threads.ranking[0]->older->older, 100);
}

static int hold_back(void *held, const struct latmon_record *record)
{
	memcpy(held, record, record->size);
	return 0;
}

TEST(a_switch_in_may_come_before_the_switch_out_on_another_cpu)
{
	struct latmon_switch held;

	run(1, 0, BLOCK, 0, 100);
	script->handler = hold_back;
	script->context = &held;
	run(2, 0, PREEMPT, 0, 40);
	script->handler = add_record;
	script->context = &threads;
	script_move(script, 1, 1);
	run(1, 1, BLOCK, 2, 30);
	threads_add(&threads, &held.header);
	finish();
	assert_true_account(2, true);
	assert_int_equal(thread_of(1)->migrations, 1);
	assert_int_equal(thread_of(1)->preemptions, 1);
}

#define SCRIPTED(test) cmocka_unit_test_setup_teardown(test, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRIPTED(few_tasks_are_accounted_exactly_across_moves),
		SCRIPTED(many_tasks_are_accounted_exactly_but_for_who_delayed_whom),
		SCRIPTED(a_hog_with_short_slices_stands_out_among_many_tasks),
		SCRIPTED(a_wait_older_than_the_history_blames_nobody_for_that_part),
		SCRIPTED(a_loss_invents_nothing),
		SCRIPTED(a_loss_at_the_end_hides_the_rest),
		SCRIPTED(time_on_an_unselected_cpu_is_unknown),
		SCRIPTED(a_starved_task_counts_although_it_never_ran),
		SCRIPTED(a_wakeup_that_the_snapshot_has_no_room_for_is_not_sleep),
		SCRIPTED(a_reused_id_is_another_thread_even_if_the_exit_was_lost),
		SCRIPTED(a_switch_in_may_come_before_the_switch_out_on_another_cpu),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
