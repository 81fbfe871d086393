// SPDX-License-Identifier: GPL-2.0
/*
 * The thread has the highest ordinary priority, so it delays no real-time task, and a hog can
 * starve it. Nothing depends on it but timeliness; see finish.c.
 *
 * It is not a workqueue, whose threads could not be told from those that work for others.
 */
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/tick.h>

#include "compat.h"
#include "monitor/worker.h"

/* Only the thread lowers it. */
enum {
	WORKER_ASLEEP,
	WORKER_PAUSED, /* or at work; it will look at the state again by itself */
	WORKER_WANTED,
	WORKER_URGENT,
};

struct task_struct *latmon_worker;
static long (*do_round)(void) __ro_after_init;
static atomic_t state;
static struct cpumask housekeeping __ro_after_init;

struct kick {
	struct irq_work irq_work;
	call_single_data_t csd;
	bool in_flight; /* @csd is */
};

static DEFINE_PER_CPU(struct kick, kicks);

/* On PREEMPT_RT only a hard irq_work is safe from a hog, and it may wake a task but no queue. */
static void wake_from_irq_work(struct irq_work *irq_work)
{
	wake_up_process(latmon_worker);
}

static void wake_from_ipi(void *data)
{
	struct kick *kick = data;

	/* Before the waking, so that a kick that finds it set is not lost. */
	smp_store_mb(kick->in_flight, false);
	wake_up_process(latmon_worker);
}

/* An isolated CPU takes no interrupt for this: it sends one to a housekeeping CPU. */
static bool kick_elsewhere(struct kick *kick)
{
	if (READ_ONCE(kick->in_flight))
		return true;
	WRITE_ONCE(kick->in_flight, true);
	/* This fails if none is online. */
	if (!smp_call_function_single_async(cpumask_any_and(&housekeeping, cpu_online_mask),
					    &kick->csd))
		return true;
	WRITE_ONCE(kick->in_flight, false);
	return false;
}

void latmon_worker_kick(bool urgent)
{
	const int wanted = urgent ? WORKER_URGENT : WORKER_WANTED;
	struct kick *kick = this_cpu_ptr(&kicks);
	int old;

	/* It sees the work, or this sees that it has begun a round. Pairs with work(). */
	smp_mb();
	old = atomic_read(&state);
	do {
		if (old >= wanted)
			return;
	} while (!atomic_try_cmpxchg(&state, &old, wanted));
	if ((urgent || old == WORKER_ASLEEP) &&
	    (cpumask_test_cpu(smp_processor_id(), &housekeeping) || !kick_elsewhere(kick)))
		irq_work_queue(&kick->irq_work);
}

static void sleep_below(int wanted, long timeout)
{
	for (;;) {
		set_current_state(TASK_IDLE);
		if (!timeout || atomic_read(&state) >= wanted || kthread_should_stop())
			break;
		timeout = schedule_timeout(timeout);
	}
	__set_current_state(TASK_RUNNING);
}

/* In each round, because cpusets and newer kernels' kthreads widen a thread's affinity. */
static void leave_isolated_cpus(void)
{
	static struct cpumask allowed;

	if (!cpumask_subset(current->cpus_ptr, &housekeeping) &&
	    cpumask_and(&allowed, current->cpus_ptr, &housekeeping))
		set_cpus_allowed_ptr(current, &allowed);
}

static int work(void *data)
{
	while (!kthread_should_stop()) {
		long timeout;

		leave_isolated_cpus();
		/* Fully ordered. Pairs with the barrier in latmon_worker_kick(). */
		atomic_xchg(&state, WORKER_PAUSED);
		timeout = do_round();

		/* Meanwhile kicks cost the measured CPUs no interrupt. */
		sleep_below(WORKER_URGENT, msecs_to_jiffies(LATMON_WORKER_PAUSE_MS));
		if (timeout &&
		    atomic_cmpxchg(&state, WORKER_PAUSED, WORKER_ASLEEP) == WORKER_PAUSED)
			sleep_below(WORKER_WANTED, timeout);
	}
	return 0;
}

int __init latmon_worker_init(long (*round)(void))
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct kick *kick = per_cpu_ptr(&kicks, cpu);

		kick->irq_work = IRQ_WORK_INIT_HARD(wake_from_irq_work);
		kick->csd.func = wake_from_ipi;
		kick->csd.info = kick;
		if (housekeeping_test_cpu(cpu, HK_TYPE_DOMAIN) && !tick_nohz_full_cpu(cpu))
			cpumask_set_cpu(cpu, &housekeeping);
	}
	do_round = round;
	latmon_worker = kthread_create(work, NULL, "latmon");
	if (IS_ERR(latmon_worker))
		return PTR_ERR(latmon_worker);
	get_task_struct(latmon_worker);
	set_user_nice(latmon_worker, MIN_NICE);
	set_cpus_allowed_ptr(latmon_worker, &housekeeping);
	wake_up_process(latmon_worker);
	return 0;
}

/* Once no probe can run. */
void latmon_worker_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct kick *kick = per_cpu_ptr(&kicks, cpu);

		irq_work_sync(&kick->irq_work);
		smp_cond_load_acquire(&kick->in_flight, !VAL);
	}
	/* An interrupt handler that has cleared its flag may still be running. */
	synchronize_rcu();
	kthread_stop(latmon_worker);
	put_task_struct(latmon_worker);
}
