// SPDX-License-Identifier: GPL-2.0
/*
 * Reading another task's memory. access_process_vm() takes mmap_lock, which may be the very lock
 * that is stuck, and a reader that is preempted with it would hold up the task. A kernel thread
 * can adopt the memory instead, and read what is present without any lock.
 */
#include <linux/kthread.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>

#include "monitor/records.h"
#include "monitor/worker.h"
#include "trace/stall.h"

#define TIMEOUT_MS 50

/* The worker's from when @task is set until it completes @done. */
static struct {
	struct task_struct *task;
	latmon_remote_fn *fn;
	struct latmon_open_stall data; /* the largest that is passed */
} request;

static DECLARE_COMPLETION(done);
static DEFINE_RT_MUTEX(request_lock);
static bool abandoned; /* under request_lock: nobody has taken @done for the last request */

void latmon_remote_call(struct task_struct *task, latmon_remote_fn *fn, void *data, size_t size)
{
	bool served = false;

	rt_mutex_lock(&request_lock);
	if (!abandoned || try_wait_for_completion(&done)) {
		request.fn = fn;
		memcpy(&request.data, data, size);
		/* Pairs with the xchg() in latmon_remote_serve(). */
		smp_store_release(&request.task, get_task_struct(task));
		local_irq_disable();
		latmon_worker_kick(true);
		local_irq_enable();
		served = wait_for_completion_timeout(&done, msecs_to_jiffies(TIMEOUT_MS));
		abandoned = !served;
		if (served)
			memcpy(data, &request.data, size);
	}
	rt_mutex_unlock(&request_lock);
	if (!served)
		fn(task, data);
}

void latmon_remote_serve(void)
{
	struct task_struct *task = xchg(&request.task, NULL);
	struct mm_struct *mm;

	if (!task)
		return;
	mm = get_task_mm(task);
	if (mm)
		kthread_use_mm(mm);
	request.fn(task, &request.data);
	complete(&done);
	if (mm) {
		kthread_unuse_mm(mm);
		mmput(mm);
	}
	put_task_struct(task);
}

/* After the worker has stopped. */
void latmon_remote_exit(void)
{
	if (request.task)
		put_task_struct(request.task);
}
