// SPDX-License-Identifier: GPL-2.0
/* Which lock a task waits for, and who owns it. Nothing that is read here is trusted. */
#include <linux/mutex.h>
#include <linux/pid_namespace.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <trace/events/lock.h>

#include "trace/stall.h"

/* The start of glibc's pthread_mutex_t on 64-bit machines, whose layout is part of its ABI. */
struct glibc_mutex {
	u32 word;
	u32 recursions;
	u32 owner;
	u32 users;
	u32 kind;
};

#define KIND_TYPE      0x003
#define KIND_RECURSIVE 0x001
#define KIND_ROBUST    0x010
#define KIND_SHARED    0x080
#define KIND_ELISION   0x300

/* The low bits of a kernel lock's owner are flags. In an rwsem, this one makes it a mere reader. */
#define OWNER_FLAGS  0x7UL
#define RWSEM_READER 0x1UL

/* Another live user thread, by its id in @task's namespace. */
static struct task_struct *find_thread(struct task_struct *task, u32 tid)
{
	struct pid_namespace *ns = task_active_pid_ns(task);
	struct task_struct *thread = ns && tid ? pid_task(find_pid_ns(tid, ns), PIDTYPE_PID) : NULL;

	return thread && thread != task && latmon_task_can_stall(thread) ? thread : NULL;
}

/* The id of the owner, if a wait for @value is plainly one for @mutex; otherwise 0. */
static u32 mutex_owner_id(const struct glibc_mutex *mutex, u32 value, bool private)
{
	const u32 kind = mutex->kind & ~(KIND_TYPE | KIND_ELISION);

	/* Robust mutexes never use private futexes. */
	if (value & FUTEX_WAITERS)
		return !private && (kind & ~KIND_SHARED) == KIND_ROBUST ?
			       mutex->word & FUTEX_TID_MASK :
			       0;
	if (kind != (private ? 0 : KIND_SHARED) || !mutex->users ||
	    !mutex->recursions != ((mutex->kind & KIND_TYPE) != KIND_RECURSIVE))
		return 0;
	return mutex->owner;
}

static enum latmon_lock_type find_futex(struct task_struct *task, struct pt_regs *regs,
					struct task_struct **owner)
{
	struct glibc_mutex mutex = {};
	const void __user *address;
	unsigned long args[6];
	bool private, readable;
	int command;

	syscall_get_arguments(task, regs, args);
	address = (const void __user *)untagged_addr(args[0]);
	command = args[1] & FUTEX_CMD_MASK;
	private = args[1] & FUTEX_PRIVATE_FLAG;
	readable = task->mm == current->mm;

	if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2) {
		if (readable && latmon_peek_user(&mutex.word, address, sizeof(mutex.word)))
			*owner = find_thread(task, mutex.word & FUTEX_TID_MASK);
		if (*owner && private && (*owner)->mm != task->mm)
			*owner = NULL;
		return LATMON_LOCK_PI_FUTEX;
	}
	if ((command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) || !readable ||
	    !IS_ALIGNED(args[0], sizeof(u64)) || !latmon_peek_user(&mutex, address, sizeof(mutex)))
		return LATMON_LOCK_NONE;
	*owner = find_thread(task, mutex_owner_id(&mutex, args[2], private));
	if (*owner && ((*owner)->mm == task->mm || mutex.kind & KIND_ROBUST))
		return LATMON_LOCK_FUTEX;
	if (private)
		*owner = NULL;
	return *owner ? LATMON_LOCK_FOREIGN_FUTEX : LATMON_LOCK_NONE;
}

#ifdef LATMON_HAVE_CONTENTION
enum latmon_lock_type latmon_kernel_lock_type(unsigned int flags)
{
	if (flags & LCB_F_PERCPU)
		return LATMON_LOCK_PERCPU;
	if (flags & LCB_F_RT)
		return flags == LCB_F_RT ? LATMON_LOCK_RT_MUTEX : LATMON_LOCK_RT_READERS;
	if (flags & LCB_F_MUTEX)
		return LATMON_LOCK_MUTEX;
	return flags ? LATMON_LOCK_RWSEM : LATMON_LOCK_SEMAPHORE;
}

static const void *owner_field(const void *lock, enum latmon_lock_type type)
{
#ifndef CONFIG_PREEMPT_RT
	if (type == LATMON_LOCK_MUTEX)
		return lock + offsetof(struct mutex, owner);
	if (type == LATMON_LOCK_RWSEM)
		return lock + offsetof(struct rw_semaphore, owner);
#endif
	return type == LATMON_LOCK_RT_MUTEX ? lock + offsetof(struct rt_mutex_base, owner) : NULL;
}
#else
static const void *owner_field(const void *lock, enum latmon_lock_type type)
{
	return NULL;
}
#endif

/* The lock may be gone if its waiter has just run, and an rwsem's owner may have exited. */
static struct task_struct *kernel_lock_owner(const void *lock, enum latmon_lock_type type)
{
	const void *field = owner_field(lock, type);
	struct task_struct *owner;
	unsigned long word;
	pid_t tid;

	if (!field || copy_from_kernel_nofault(&word, field, sizeof(word)) ||
	    (type == LATMON_LOCK_RWSEM && word & RWSEM_READER))
		return NULL;
	owner = (struct task_struct *)(word & ~OWNER_FLAGS);
	if (!owner || copy_from_kernel_nofault(&tid, &owner->pid, sizeof(tid)))
		return NULL;
	return pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID) == owner ? owner : NULL;
}

enum latmon_lock_type latmon_find_lock(struct task_struct *task, struct pt_regs *regs,
				       const struct latmon_stall_state *state,
				       struct task_struct **owner)
{
	*owner = NULL;
	if (state->lock && !state->reclaims) {
		*owner = kernel_lock_owner(state->lock, state->lock_type);
		if (*owner == task)
			*owner = NULL;
		return state->lock_type;
	}
	if (latmon_task_can_stall(task) && syscall_get_nr(task, regs) == __NR_futex &&
	    !latmon_regs_are_32bit(regs) && latmon_futex_may_be_lock(task, regs))
		return find_futex(task, regs, owner);
	return LATMON_LOCK_NONE;
}
