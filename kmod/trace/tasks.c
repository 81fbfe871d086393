// SPDX-License-Identifier: GPL-2.0
/* Probes use the table with preemption off, so it is freed after an RCU grace period. */
#include <linux/rcupdate.h>
#include <linux/vmalloc.h>

#include "trace/tasks.h"

struct latmon_table latmon_tasks __read_mostly;
unsigned int latmon_max_tasks __read_mostly = 65536;

static struct task_memory {
	struct rcu_head rcu;
	struct latmon_slot slots[];
} * task_memory;

static bool ever_stopped;
static unsigned long stopped_at; /* an RCU cookie */

/* Whether @task has not run while what was read of it since then was read. */
bool latmon_stayed_off_cpu(const struct task_struct *task, unsigned long switches)
{
	/* A task that ran between the two looks is on a CPU or has switched. Pairs with the rq lock. */
	smp_rmb();
	/* What its switch-out wrote is visible. Pairs with the release in finish_task(). */
	return !smp_load_acquire(&task->on_cpu) && latmon_switch_count(task) == switches;
}

bool latmon_copy_off_cpu_slot(const struct task_struct *task, unsigned long switches,
			      struct latmon_slot *copy)
{
	const struct latmon_slot *slot = latmon_table_find(&latmon_tasks, task);

	if (!slot || !latmon_stayed_off_cpu(task, switches))
		return false;
	/* It can run meanwhile, which the second check finds out. */
	*copy = data_race(*slot);
	/* Or be woken. Pairs with latmon_wait_waking(), so the type is not an earlier waking's. */
	copy->waking_ns = smp_load_acquire(&slot->waking_ns);
	/* Pairs with latmon_wait_by_timer(), so the due time and CPU are not an earlier waker's. */
	copy->waker_type = smp_load_acquire(&slot->waker_type);
	copy->timer_due_ns = READ_ONCE(slot->timer_due_ns);
	copy->waker_cpu = READ_ONCE(slot->waker_cpu);
	return latmon_stayed_off_cpu(task, switches);
}

size_t latmon_tasks_memory(void)
{
	return struct_size(task_memory, slots, latmon_table_size_for(latmon_max_tasks));
}

static void free_task_memory(struct rcu_head *rcu)
{
	vfree(container_of(rcu, struct task_memory, rcu));
}

void latmon_tasks_destroy(void)
{
	call_rcu(&task_memory->rcu, free_task_memory);
	task_memory = NULL;
	WRITE_ONCE(stopped_at, get_state_synchronize_rcu());
	/* The cookie comes first. Pairs with the acquire in latmon_tasks_settle(). */
	smp_store_release(&ever_stopped, true);
}

/* A probe from the last time could still cache a slot of the old table. */
void latmon_tasks_settle(void)
{
	/* Pairs with the release in latmon_tasks_destroy(). */
	if (smp_load_acquire(&ever_stopped))
		cond_synchronize_rcu(READ_ONCE(stopped_at));
}

int latmon_tasks_create(const struct task_struct *ignored)
{
	unsigned int cpu;

	task_memory = vzalloc(latmon_tasks_memory());
	if (!task_memory)
		return -ENOMEM;

	latmon_tasks_settle();
	for_each_possible_cpu(cpu)
		per_cpu(latmon_cpus, cpu).task = NULL;
	latmon_tasks.slots = task_memory->slots;
	latmon_tasks.size = latmon_table_size_for(latmon_max_tasks);
	latmon_tasks.ignored = ignored;
	return 0;
}
