/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between the kernels that latmon supports. Where it can, this gives
 * old kernels the new interface. Kbuild finds the LATMON_HAVE_ features in the headers.
 */
#ifndef _LATMON_COMPAT_H
#define _LATMON_COMPAT_H

#include <linux/compat.h>
#include <linux/futex.h>
#include <linux/hardirq.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/sched/isolation.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/syscall.h>
#ifdef LATMON_HAVE_HRTIMER_BASES
#include <linux/hrtimer_bases.h>
#endif

#if !defined(CONFIG_SMP) || !defined(CONFIG_64BIT) || !defined(CONFIG_TRACEPOINTS) ||           \
	!defined(CONFIG_HIGH_RES_TIMERS) || !defined(CONFIG_CGROUPS) || !defined(CONFIG_NET) || \
	!defined(CONFIG_RT_MUTEXES) || !defined(CONFIG_GLOB)
#error "latmon needs a kernel with SMP, 64BIT, TRACEPOINTS, HIGH_RES_TIMERS, CGROUPS, NET, RT_MUTEXES and GLOB"
#endif

#ifndef in_hardirq
#define in_hardirq() in_irq()
#endif

#ifndef PF_USER_WORKER
#define PF_USER_WORKER 0
#endif

#ifndef TASK_FROZEN
#define TASK_FREEZABLE 0
#define TASK_FROZEN    0
#else
#define PF_FROZEN 0
#endif

#ifndef TASK_RTLOCK_WAIT
#define TASK_RTLOCK_WAIT 0
#endif

#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2 13
#endif

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(fn) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (fn) })
#endif

#ifndef LATMON_HAVE_HK_TYPE
#define HK_TYPE_DOMAIN HK_FLAG_DOMAIN
#endif

#ifndef LATMON_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifdef LATMON_HAVE_TIMER_SETUP_EVENT
#define LATMON_TIMER_SETUP_PROBE(fn) LATMON_PROBE(hrtimer_setup, fn)
#else
#define LATMON_TIMER_SETUP_PROBE(fn) LATMON_PROBE(hrtimer_init, fn)
#endif

/* Newer kernels mark the field as private. */
#define latmon_timer_function(timer) ACCESS_PRIVATE(timer, function)

#ifndef LATMON_HAVE_VM_FLAGS_CLEAR
static inline void vm_flags_clear(struct vm_area_struct *vma, vm_flags_t flags)
{
	vma->vm_flags &= ~flags;
}
#endif

/* Initializes a struct genl_multicast_group. Early 5.10 releases can guard it in no such way. */
#if defined(LATMON_HAVE_GROUP_FLAGS)
#define LATMON_GROUP_FOR_SYS_ADMIN .flags = GENL_MCAST_CAP_SYS_ADMIN
#define LATMON_CAN_GUARD_GROUPS	   true
#elif defined(LATMON_HAVE_GROUP_BITFIELD)
#define LATMON_GROUP_FOR_SYS_ADMIN .cap_sys_admin = 1
#define LATMON_CAN_GUARD_GROUPS	   true
#else
#define LATMON_GROUP_FOR_SYS_ADMIN
#define LATMON_CAN_GUARD_GROUPS false
#endif

/* The longest text that fits in an extended ack, with its NUL. */
#define LATMON_EXTACK_SIZE 80

#ifdef LATMON_HAVE_EXTACK_FORMAT
#define latmon_extack_copy(extack, text) \
	NL_SET_ERR_MSG_FMT(extack, "%.*s", LATMON_EXTACK_SIZE - 1, text)
#else
/*
 * Here an ack only points to its text, which it reads just after the handler has returned.
 * So texts take turns in these buffers, whose last bytes are never anything but NUL.
 */
static inline const char *latmon_extack_keep(const char *text)
{
	static char kept[32][LATMON_EXTACK_SIZE];
	static atomic_t turn;
	char *copy = kept[(unsigned int)atomic_inc_return(&turn) % ARRAY_SIZE(kept)];

	snprintf(copy, sizeof(*kept), "%s", text);
	return copy;
}

#define latmon_extack_copy(extack, text) ((extack)->_msg = latmon_extack_keep(text))
#endif

static __always_inline unsigned int latmon_task_state(const struct task_struct *task)
{
#ifdef LATMON_HAVE_TASK_STATE
	return READ_ONCE(task->__state);
#else
	return READ_ONCE(task->state);
#endif
}

/*
 * Whether a task is queued and wants to run. Its state does not say: a task can be
 * preempted on its way to sleep. And EEVDF and proxy execution leave some sleepers on the queue.
 */
static __always_inline bool latmon_task_is_runnable(const struct task_struct *task)
{
#if defined(LATMON_HAVE_BLOCKED_ON_QUEUE) && defined(CONFIG_SCHED_PROXY_EXEC)
	return task->on_rq && !task->se.sched_delayed && !task->is_blocked;
#elif defined(LATMON_HAVE_DELAYED_DEQUEUE)
	return task->on_rq && !task->se.sched_delayed;
#else
	return task->on_rq;
#endif
}

/* Under its pi_lock this stays true, and its stack stays as it is. */
static inline bool latmon_task_is_asleep(const struct task_struct *task)
{
	const unsigned int state = latmon_task_state(task);

	if (state == TASK_RUNNING || state & (TASK_WAKING | TASK_DEAD | TASK_NEW) ||
	    latmon_task_is_runnable(task))
		return false;
	/* As in try_to_wake_up(): on_rq before on_cpu. Pairs with the run-queue lock. */
	smp_rmb();
	/* What its switch-out wrote is visible. Pairs with the release in finish_task(). */
	return !smp_load_acquire(&task->on_cpu);
}

/* Lazy preemption has a flag of its own, which a return to user mode also honours. */
static __always_inline bool latmon_needs_resched(struct task_struct *task)
{
#ifdef TIF_NEED_RESCHED_LAZY
	if (test_tsk_thread_flag(task, TIF_NEED_RESCHED_LAZY))
		return true;
#endif
	return test_tsk_need_resched(task);
}

/*
 * Older kernels take a group that is out of quota off the queue. Newer ones let each of its
 * tasks run on until it returns to user mode, and park it there.
 */
#if defined(LATMON_HAVE_PARKING_QUOTA) && defined(CONFIG_CFS_BANDWIDTH)
#define LATMON_QUOTA_PARKS 1

static inline bool latmon_task_is_parked(const struct task_struct *task)
{
	return READ_ONCE(task->throttled);
}
#else
#define LATMON_QUOTA_PARKS 0
#endif

/* Reads the current task's memory from an interrupt, which may have caught it switching mm. */
static __always_inline bool latmon_peek_user(void *to, const void __user *from, size_t size)
{
#ifdef CONFIG_X86
	return !copy_from_user_nmi(to, from, size);
#else
	return !copy_from_user_nofault(to, from, size);
#endif
}

/* With interrupts off: how many TLB shootdowns this CPU has taken by IPI. */
static __always_inline unsigned int latmon_tlb_shootdowns(void)
{
#if defined(LATMON_HAVE_IRQ_COUNTS)
	return this_cpu_read(irq_stat.counts[IRQ_COUNT_TLB]);
#elif defined(CONFIG_X86)
	return this_cpu_read(irq_stat.irq_tlb_count);
#else
	return 0;
#endif
}

/* As of @task's last switch. */
static inline u64 latmon_thread_pointer(const struct task_struct *task)
{
#ifdef CONFIG_X86
	return task->thread.fsbase;
#else
	return task->thread.uw.tp_value;
#endif
}

static inline u64 latmon_link_register(const struct pt_regs *regs)
{
#ifdef CONFIG_X86
	return 0;
#else
	return regs->regs[30];
#endif
}

static inline bool latmon_regs_are_32bit(struct pt_regs *regs)
{
#ifdef CONFIG_X86
	return !user_64bit_mode(regs);
#else
	return compat_user_mode(regs);
#endif
}

/*
 * While @task handles a signal or is frozen: whether that cut a system call short.
 * By then arm64 has forgotten the call, and moved a task that restarts it back onto its SVC.
 */
static inline bool latmon_syscall_was_interrupted(struct task_struct *task, struct pt_regs *regs)
{
	const long result = syscall_get_return_value(task, regs);
#ifdef CONFIG_ARM64
	__le32 instruction;

	return result == -EINTR || task->mm != current->mm ||
	       (latmon_peek_user(&instruction, u64_to_user_ptr(regs->pc), sizeof(instruction)) &&
		le32_to_cpu(instruction) == 0xd4000001);
#else
	return syscall_get_nr(task, regs) >= 0 &&
	       (result == -EINTR || (result <= -ERESTARTSYS && result >= -ERESTART_RESTARTBLOCK));
#endif
}

static inline bool latmon_task_in_memstall(const struct task_struct *task)
{
#ifdef CONFIG_PSI
	return task->in_memstall;
#else
	return false;
#endif
}

/* x32 shares the 64-bit entry, and has numbers of its own. */
static __always_inline bool latmon_in_32bit_syscall(void)
{
#ifdef CONFIG_X86
	return in_ia32_syscall();
#else
	return in_compat_syscall();
#endif
}

/* Takes pointer authentication off a return address. */
static inline u64 latmon_strip_user_address(u64 address)
{
#ifdef CONFIG_ARM64
	return address & GENMASK_ULL(vabits_actual - 1, 0);
#else
	return address;
#endif
}

/*
 * Some tracepoints have two prototypes, which differ even between point releases.
 * Each macro here defines @fn_a and @fn_b, one of each, to call @fn with the arguments
 * that latmon needs. LATMON_ADAPTED_PROBE() picks the one that this kernel takes.
 */
#define LATMON_ADAPT_SCHED_SWITCH(fn)                                                 \
	static inline void fn##_a(void *data, bool preempt, struct task_struct *prev, \
				  struct task_struct *next)                           \
	{                                                                             \
		fn(prev, next, latmon_task_state(prev));                              \
	}                                                                             \
	static inline void fn##_b(void *data, bool preempt, struct task_struct *prev, \
				  struct task_struct *next, unsigned int prev_state)  \
	{                                                                             \
		fn(prev, next, prev_state);                                           \
	}

#define LATMON_ADAPT_PROCESS_EXIT(fn)                                                    \
	static inline void fn##_a(void *data, struct task_struct *task)                  \
	{                                                                                \
		fn(task);                                                                \
	}                                                                                \
	static inline void fn##_b(void *data, struct task_struct *task, bool group_dead) \
	{                                                                                \
		fn(task);                                                                \
	}

#define LATMON_ADAPT_HRTIMER_START(fn)                                                       \
	static inline void fn##_a(void *data, struct hrtimer *timer, enum hrtimer_mode mode) \
	{                                                                                    \
		fn(timer, mode);                                                             \
	}                                                                                    \
	static inline void fn##_b(void *data, struct hrtimer *timer, enum hrtimer_mode mode, \
				  bool was_armed)                                            \
	{                                                                                    \
		fn(timer, mode);                                                             \
	}

#define LATMON_ADAPT_HRTIMER_EXPIRE_ENTRY(fn)                                      \
	static inline void fn##_a(void *data, struct hrtimer *timer, ktime_t *now) \
	{                                                                          \
		fn(timer);                                                         \
	}                                                                          \
	static inline void fn##_b(void *data, struct hrtimer *timer, ktime_t now)  \
	{                                                                          \
		fn(timer);                                                         \
	}

/* These four pass on no argument but the probe's data. */
#define LATMON_ADAPT_RECLAIM_BEGIN(name, fn)                                                      \
	static inline void name##_a(void *data, int order, gfp_t flags)                           \
	{                                                                                         \
		fn(data);                                                                         \
	}                                                                                         \
	static inline void name##_b(void *data, gfp_t flags, int order, struct mem_cgroup *memcg) \
	{                                                                                         \
		fn(data);                                                                         \
	}

#define LATMON_ADAPT_RECLAIM_END(name, fn)                                                     \
	static inline void name##_a(void *data, unsigned long pages)                           \
	{                                                                                      \
		fn(data);                                                                      \
	}                                                                                      \
	static inline void name##_b(void *data, unsigned long pages, struct mem_cgroup *memcg) \
	{                                                                                      \
		fn(data);                                                                      \
	}

#define LATMON_ADAPT_COMPACTION_BEGIN(name, fn)                                             \
	static inline void name##_a(void *data, unsigned long start, unsigned long migrate, \
				    unsigned long free, unsigned long end, bool sync)       \
	{                                                                                   \
		fn(data);                                                                   \
	}                                                                                   \
	static inline void name##_b(void *data, struct compact_control *control,            \
				    unsigned long start, unsigned long end, bool sync)      \
	{                                                                                   \
		fn(data);                                                                   \
	}

#define LATMON_ADAPT_COMPACTION_END(name, fn)                                                      \
	static inline void name##_a(void *data, unsigned long start, unsigned long migrate,        \
				    unsigned long free, unsigned long end, bool sync, int status)  \
	{                                                                                          \
		fn(data);                                                                          \
	}                                                                                          \
	static inline void name##_b(void *data, struct compact_control *control,                   \
				    unsigned long start, unsigned long end, bool sync, int status) \
	{                                                                                          \
		fn(data);                                                                          \
	}

#endif /* _LATMON_COMPAT_H */
