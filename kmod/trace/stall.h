/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Telling a stall from a sleep by choice, and following the holders of locks.
 *
 * A task's switch-out gives its sleep a reason. If that is a lock with an owner, the owner gets a
 * waiter, and while it has any, its time off the CPU is logged. All this is on a slow path, which
 * a task is on while its slot has LATMON_SLOW_PATH. Each part uses only those above it.
 */
#ifndef _LATMON_STALL_H
#define _LATMON_STALL_H

#include <linux/sched/jobctl.h>

#include "compat.h"
#include "trace/cpu_trace.h"
#include "trace/tasks.h"

/* locks.c */

enum latmon_lock_type {
	LATMON_LOCK_NONE,
	LATMON_LOCK_MUTEX,
	LATMON_LOCK_RWSEM,
	LATMON_LOCK_RT_MUTEX,
	LATMON_LOCK_RT_READERS, /* a writer waits for them, on PREEMPT_RT */
	LATMON_LOCK_SEMAPHORE,
	LATMON_LOCK_PERCPU,
	LATMON_LOCK_FUTEX, /* these last are in user space */
	LATMON_LOCK_PI_FUTEX,
	LATMON_LOCK_FOREIGN_FUTEX, /* it counts only if its owner in another process does the waking */
};

/* Whether a call of futex() with these registers is worth a look at the task's memory. */
static __always_inline bool latmon_futex_may_be_lock(struct task_struct *task, struct pt_regs *regs)
{
	unsigned long args[6];
	int command;

	syscall_get_arguments(task, regs, args);
	command = args[1] & FUTEX_CMD_MASK;
	return (u32)args[2] == 2 || args[2] & FUTEX_WAITERS || command == FUTEX_LOCK_PI ||
	       command == FUTEX_LOCK_PI2;
}

/* The type for the flags of contention_begin. */
enum latmon_lock_type latmon_kernel_lock_type(unsigned int flags);

/*
 * Under RCU: the lock that @task waits for now, and its owner or NULL. A futex shows only
 * while @task's memory is the current one.
 */
enum latmon_lock_type latmon_find_lock(struct task_struct *task, struct pt_regs *regs,
				       const struct latmon_stall_state *state,
				       struct task_struct **owner);

/* stall.c */

/* Set after the task table exists and cleared before it goes. Read it under RCU. */
extern bool latmon_stalls_wanted;

/* For the switch-out of a task that goes to sleep in @state. False for most waits for work. */
static __always_inline bool latmon_may_stall(const struct latmon_slot *slot,
					     struct task_struct *task, unsigned int state)
{
	struct pt_regs *regs = task_pt_regs(task);
	const int nr = syscall_get_nr(task, regs);

	return (state & ~TASK_FREEZABLE) != TASK_INTERRUPTIBLE || task->frozen ||
	       READ_ONCE(slot->policy) != task->policy || nr < 0 ||
	       (nr == __NR_futex && latmon_futex_may_be_lock(task, regs));
}

static __always_inline bool latmon_on_slow_path(const struct latmon_slot *slot)
{
	return unlikely(READ_ONCE(slot->policy) == LATMON_SLOW_PATH);
}

/* Whether its own stalls count. Those of the others matter only while they hold a lock. */
static inline bool latmon_task_can_stall(const struct task_struct *task)
{
	return !(READ_ONCE(task->flags) &
		 (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER | PF_EXITING | PF_SIGNALED));
}

/* With interrupts off, as is the rest: the current task's slot, made if need be, or NULL. */
struct latmon_slot *latmon_stall_own_slot(void);

/* If @task is real-time, marks its process for latmon_stall_excused_until(). */
void latmon_stall_note_real_time(struct task_struct *task);

/* Gives @slot's task a waiter, so that it is logged, and takes one away. The second takes NULL. */
void latmon_holder_follow(struct latmon_slot *slot);
void latmon_holder_unfollow(struct latmon_slot *slot);

/* By @task or its switch: takes it off the slow path if nothing keeps it there. */
void latmon_stall_update_path(struct latmon_slot *slot, struct task_struct *task, u64 now);

/* At @task's switch-out, or under its pi_lock while it is asleep. */
void latmon_stall_sleep(struct latmon_slot *slot, struct task_struct *task, unsigned int state,
			u64 now);
void latmon_stall_switch_in(struct latmon_slot *slot, struct task_struct *task, u64 now);

void latmon_stall_exec(struct latmon_slot *slot, u64 now);
void latmon_stall_new_task(struct latmon_slot *slot, const struct latmon_slot *parent);

/* The system call that @task is in by its @regs, or LATMON_NONE. */
u32 latmon_syscall_of(struct task_struct *task, struct pt_regs *regs);

/* Of the current task. @name is a LATMON_NAME_*; with none, the cgroup's limits are looked at. */
void latmon_stall_reclaim_begin(struct latmon_slot *slot, u32 name, u64 now);

/* When the stall that @slot's task is in began, or 0. It can lie ahead for a frozen sleeper. */
u64 latmon_stall_start(const struct latmon_slot *slot);

/* Under RCU, as are the next two: @task's time off the CPU until @now, with the reason if it slept. */
void latmon_off_cpu_capture(struct latmon_delay *delay, struct task_struct *task,
			    struct pt_regs *regs, const struct latmon_slot *slot, u64 now);
void latmon_reclaim_capture(struct latmon_delay *delay, struct task_struct *task,
			    struct pt_regs *regs, const struct latmon_slot *slot, u64 now);

/* Until when the stall of @delay is excused, as &struct latmon_stall says. */
u64 latmon_stall_excused_until(const struct latmon_delay *delay, struct task_struct *task,
			       const struct latmon_slot *slot, bool startup);

/* holders.c */

/* Logs the time that @task was off the CPU. */
void latmon_holder_switch_in(struct latmon_slot *slot, struct task_struct *task, u64 now);

/* At the end of @delay, of a task that is on this CPU. */
void latmon_holder_log(struct latmon_slot *slot, struct task_struct *task,
		       const struct latmon_delay *delay);

/* Logs that the current task is running; with the @regs of a hard interrupt, also where. */
void latmon_holder_sample(struct latmon_slot *slot, struct pt_regs *regs, u64 now);

/* These return a link: to the current task's @stage, and under RCU, to what any @task is doing. */
u32 latmon_holder_log_stage(const struct latmon_stage *stage);
u32 latmon_holder_look(struct task_struct *task, u64 now);

/* For the waking of @task, which is on the slow path or being frozen. */
void latmon_holder_waking(struct latmon_slot *slot, struct task_struct *task, u64 now);

/* From a hard interrupt, for a current task that may be on the slow path. */
void latmon_holder_interrupt(u64 now);

/*
 * For a current task that has stopped waiting for a lock without getting it. If @owner still has
 * that lock, returns a link to what it is doing now.
 */
u32 latmon_holder_confirm(const void *owner, u64 now);

/* A stall that has not ended. */
struct latmon_open_stall {
	u64 now;
	bool found;
	u16 circle; /* as in struct latmon_stall */
	struct latmon_slot slot;
	struct latmon_delay delay;
	struct latmon_stall_stacks stacks;
};

/* In any task, with interrupts on. @data is a struct latmon_open_stall, with its @now set. */
void latmon_stall_observe(struct task_struct *task, void *data);

#endif /* _LATMON_STALL_H */
