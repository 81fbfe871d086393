// SPDX-License-Identifier: GPL-2.0
/* The task table, against a plain array of who has which slot. */
#include <pthread.h>

#include "cases.h"
#include "core/table.h"

#define DEFAULT_TASKS 65536
#define RACED_TASKS   4096

static struct latmon_slot slots[2 * DEFAULT_TASKS];

static struct latmon_table empty_table(u32 tasks)
{
	const struct latmon_table table = { slots, latmon_table_size_for(tasks), NULL };

	memset(slots, 0, table.size * sizeof(*slots));
	return table;
}

/* As from the slab allocator: kernel addresses at even distances. */
static const void *address(u64 index, u64 stride)
{
	return (const void *)(uintptr_t)(0xffff888003400000ULL + index * stride);
}

static const void *task(u64 index)
{
	return address(index, 6400);
}

static u64 taken(const struct latmon_table *table)
{
	u64 count = 0;

	for (u64 i = 0; i < table->size; i++)
		count += !!table->slots[i].task;
	return count;
}

TEST(the_default_number_of_tasks_fits_whatever_their_size)
{
	static const u64 strides[] = { 4096, 9792 };

	for (size_t each = 0; each < ARRAY_SIZE(strides); each++) {
		const struct latmon_table table = empty_table(DEFAULT_TASKS);

		for (u64 i = 0; i < DEFAULT_TASKS; i++) {
			struct latmon_slot *slot =
				latmon_table_get(&table, address(i, strides[each]));

			assert_non_null(slot);
			slot->out_ns = i;
		}
		for (u64 i = 0; i < DEFAULT_TASKS; i++)
			assert_int_equal(
				latmon_table_find(&table, address(i, strides[each]))->out_ns, i);
	}
}

TEST(churn_neither_loses_nor_leaks_a_slot)
{
	const struct latmon_table table = empty_table(1024);
	static struct latmon_slot *held[1500];
	u64 live = 0;

	for (int step = 0; step < 200000; step++) {
		const u64 i = random_below(ARRAY_SIZE(held));

		assert_ptr_equal(latmon_table_find(&table, task(i)), held[i]);
		if (!held[i]) {
			held[i] = latmon_table_get(&table, task(i));
			assert_non_null(held[i]);
			assert_int_equal(held[i]->waking_ns, 0);
			held[i]->waking_ns = 1;
			live++;
		} else if (random_below(4)) {
			latmon_table_release(held[i]);
			held[i] = NULL;
			live--;
		} else {
			assert_ptr_equal(latmon_table_get(&table, task(i)), held[i]);
		}
	}
	assert_int_equal(taken(&table), live);
}

TEST(a_full_table_refuses_newcomers_until_a_task_leaves)
{
	const struct latmon_table table = empty_table(4);

	for (u64 i = 0; i < table.size; i++)
		assert_non_null(latmon_table_get(&table, task(i)));
	assert_null(latmon_table_get(&table, task(100)));
	assert_null(latmon_table_claim_new(&table, task(100)));
	for (u64 i = 0; i < table.size; i++)
		assert_non_null(latmon_table_find(&table, task(i)));
	latmon_table_release(latmon_table_find(&table, task(2)));
	assert_non_null(latmon_table_get(&table, task(100)));
}

TEST(a_new_task_inherits_nothing_from_a_dead_one_at_its_address)
{
	const struct latmon_table table = empty_table(16);
	const struct latmon_slot clear = { .task = task(1) };
	struct latmon_slot *slot = latmon_table_get(&table, task(1));

	memset(slot, 0xff, sizeof(*slot));
	slot->task = task(1);
	assert_ptr_equal(latmon_table_claim_new(&table, task(1)), slot);
	assert_memory_equal(slot, &clear, sizeof(clear));
}

struct racer {
	const struct latmon_table *table;
	pthread_barrier_t *start;
	u64 first;
	struct latmon_slot *got[RACED_TASKS];
};

static void *race(void *argument)
{
	struct racer *racer = argument;

	pthread_barrier_wait(racer->start);
	for (u64 i = 0; i < RACED_TASKS; i++)
		racer->got[i] = latmon_table_get(racer->table, task(racer->first + i));
	return NULL;
}

/* Each of two threads adds RACED_TASKS tasks; those of the second begin at @offset. */
static void assert_race_is_fair(u64 offset)
{
	const struct latmon_table table = empty_table(4 * RACED_TASKS);
	pthread_barrier_t start;
	struct racer racers[] = { { &table, &start, 0, {} }, { &table, &start, offset, {} } };
	pthread_t thread;

	pthread_barrier_init(&start, NULL, 2);
	assert_int_equal(pthread_create(&thread, NULL, race, &racers[0]), 0);
	race(&racers[1]);
	pthread_join(thread, NULL);
	pthread_barrier_destroy(&start);
	for (u64 i = 0; i < RACED_TASKS; i++) {
		assert_ptr_equal(racers[0].got[i], latmon_table_find(&table, task(i)));
		assert_ptr_equal(racers[1].got[i], latmon_table_find(&table, task(offset + i)));
	}
	assert_int_equal(taken(&table), RACED_TASKS + offset);
}

TEST(racing_threads_give_each_task_one_slot_of_its_own)
{
	for (int round = 0; round < 20; round++)
		assert_race_is_fair(round % 2 ? RACED_TASKS : 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_default_number_of_tasks_fits_whatever_their_size),
		cmocka_unit_test(churn_neither_loses_nor_leaks_a_slot),
		cmocka_unit_test(a_full_table_refuses_newcomers_until_a_task_leaves),
		cmocka_unit_test(a_new_task_inherits_nothing_from_a_dead_one_at_its_address),
		cmocka_unit_test(racing_threads_give_each_task_one_slot_of_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
