/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The latmon kernel ABI, and its specification.
 *
 * Monitors
 * ========
 *
 * Each open file of /dev/latmon is one monitor, with its own CPUs, settings,
 * filter, histograms and rings. It begins stopped, with the machine's defaults,
 * and the last close frees it. open() fails with EPERM without CAP_PERFMON or
 * CAP_SYS_ADMIN in the initial user namespace, and with EUSERS when
 * LATMON_MAX_MONITORS are open.
 *
 * A binary reader opens the device O_RDWR, checks LATMON_IOC_GET_INFO, changes
 * what it likes, calls LATMON_IOC_START, maps the rings and polls. A text reader
 * only calls read(). One file is either read or mapped; the other call fails
 * with EBUSY. A call that is refused does not decide which.
 *
 * What is measured
 * ================
 *
 *	timer due ------- waking ------- queued ------- running
 *	    | timer_late_ns |           wait_ns            |
 *
 * A wakeup wait runs from a task's waking, or from its own switch-out if that is
 * later, to its switch-in. A preempted wait runs from a switch-out while still
 * runnable to the next switch-in. A SCHED_DEADLINE task that yields is asleep until
 * the timer of its next period wakes it. If an hrtimer's callback did the waking, timer
 * lateness is the time to the waking from the latest of its hard expiry, its arming,
 * a clock step and the task's switch-out. The delay is lateness plus wait.
 * A wait belongs to the CPU where the task finally ran. Waits begun
 * before the monitor started are left out, and so are those of the module's own
 * kernel thread, "latmon".
 *
 * A stall is time that a user task loses without choosing to, other than a wait for a
 * CPU. It runs from the task's switch-out until it runs again, so its last part is also a
 * wakeup wait. Reclaim and compaction are one stall from their start to their end. One
 * that began before the monitor counts from the monitor's start. Stalls are measured only
 * with LATMON_CONFIG_STALLS. Those of a process that has the device open are left out,
 * unless a rule of the filter names it by an id.
 *
 * An interruption is time taken from a user task that keeps its CPU: interrupts, softirqs and
 * NMIs, with no return to the task between them. They are measured only with
 * LATMON_CONFIG_INTERRUPTIONS, for real-time and deadline tasks, and on an isolated or nohz_full
 * CPU for all. A short one is counted at the CPU's next interrupt or switch.
 *
 * A cycle is one turn of a thread's loop, from its release until it next enters the system
 * call that it waits for work in. The release is the time that it asked to be woken at, even
 * one in the past; or else its waking, or the return of a call that did not sleep. Cycles are
 * measured only with LATMON_CONFIG_CYCLES, for the 64-bit threads whose stalls would count.
 *
 * The sampler is a periodic hard hrtimer on each selected CPU. A tick's lateness
 * is the time from its deadline to its callback. A tick that finds the CPU idle
 * stops it, and the next switch from idle restarts it on the same grid. The periods
 * in between are neither ticks nor missed. It goes on through idle time with
 * LATMON_CONFIG_NOHZ_FULL, with a tick threshold of 0, and unless LATMON_CONFIG_SPARE_IDLE
 * is set, with any period but LATMON_DEFAULT_PERIOD_NS.
 *
 * Tick k is due k periods after the start. With LATMON_CONFIG_SAMPLES it is due at a
 * random time in the period after that, so that no loop can be in step with it.
 *
 * Conventions
 * ===========
 *
 * Times are CLOCK_MONOTONIC nanoseconds, outside any time namespace. Task ids
 * are those of the opener's PID namespace. Layouts are the same for 32-bit and
 * 64-bit callers. Text fields are NUL-terminated and zero-padded, and may hold
 * any other byte.
 *
 * Each ioctl structure begins with its size, which the caller sets to sizeof().
 * Structures only grow at the end. The kernel takes missing bytes as zero,
 * accepts extra bytes that are zero and zeroes extra output. Any ioctl can fail
 * with these, and a refused call changes nothing:
 *
 *	ENOTTY	the ioctl is unknown
 *	EINVAL	the size is too small, a flag is unknown, a reserved field is set
 *	E2BIG	bytes past the kernel's structure are set, or the size is over 4096
 *	EFAULT	a pointer is bad
 *	ENOMEM	there is no memory for it
 *
 * Only if another thread unmaps the structure meanwhile can EFAULT come after the
 * call has had its effect.
 *
 * In what the kernel writes, readers must ignore unknown flags and reserved
 * fields, skip unknown record types and step by the sizes that are given.
 */
#ifndef _UAPI_LATMON_H
#define _UAPI_LATMON_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define LATMON_DEVICE "/dev/latmon"

/* Changes only if a program written for the previous value would break. */
#define LATMON_ABI_VERSION 1

#define LATMON_MAX_MONITORS   16
#define LATMON_MAX_RULES      256
#define LATMON_MAX_GLOBS      8
#define LATMON_MAX_UNFINISHED 64
#define LATMON_MAX_HOLDERS    4
#define LATMON_MAX_LOOPS      2048 /* threads that one monitor follows for cycles */
#define LATMON_MIN_PERIOD_NS  100000ULL
#define LATMON_MAX_PERIOD_NS  10000000000ULL
#define LATMON_MAX_TICK_RATE  20000 /* a second on one CPU, all monitors together */
#define LATMON_MIN_RING_SIZE  (1U << 12)
#define LATMON_MAX_RING_SIZE  (1U << 28)

#define LATMON_DEFAULT_PERIOD_NS 1000000ULL

/* No such id or CPU. As a task id: outside the opener's PID namespace, or no task at all. */
#define LATMON_NONE 0xffffffffU

/* As a threshold: write no record of this kind. */
#define LATMON_NEVER 0xffffffffffffffffULL

#define LATMON_COMM_LEN 16
#define LATMON_NAME_LEN 24

/**
 * struct latmon_task - a task as it was at some moment
 * @tid: thread id; 0 is the idle task
 * @pid: process id
 * @comm: its name; empty if there is no task
 * @cgroup_id: its cgroup v2, as the inode number of the directory; 0 if unknown
 * @prio: effective priority: -1 for deadline, 99 - N for real-time priority N, 120 + nice
 * @policy: its own: SCHED_OTHER, SCHED_FIFO and so on
 * @boost: what priority inheritance has taken off @prio; its own is @prio + @boost
 * @reserved: zero
 */
struct latmon_task {
	__u32 tid;
	__u32 pid;
	char comm[LATMON_COMM_LEN];
	__aligned_u64 cgroup_id;
	__s16 prio;
	__u16 policy;
	__u16 boost;
	__u16 reserved;
};

/* What a threshold applies to, and what a wait record describes. */
enum latmon_kind {
	LATMON_KIND_WAKEUP = 0,
	LATMON_KIND_PREEMPTED = 1,
	LATMON_KIND_TICK = 2,
	LATMON_KIND_STALL = 3,
	LATMON_KIND_INTERRUPTION = 4,
	LATMON_KIND_CYCLE = 7, /* has a deadline instead of a threshold */
};

#define LATMON_KINDS	 3 /* those that every monitor has; a later one takes a flag */
#define LATMON_ALL_KINDS 5 /* those that have a threshold */
#define LATMON_MAX_KINDS 8 /* those that structures have room for */

/*
 * Records
 * =======
 *
 * An outlier is a delay or a tick's lateness at or over its threshold, or a tick
 * that missed a period. Each becomes one record in the ring of its CPU. The streams
 * of samples and switches, which a monitor has to ask for, go to the same rings.
 * Every record but PAD has its time right after its header. A record can be longer
 * than its fields need.
 *
 * When waits become outliers faster than they can be explained, or than the ring is
 * read, they are thinned: the longest of each kind and a random sample get records,
 * and the rest count as lost. Real-time and deadline tasks are thinned apart from
 * the others. A threshold of 0 asks for every wait: those past the budget for
 * explaining then get a record with the one cause UNKNOWN.
 */

enum latmon_record_type {
	LATMON_RECORD_PAD = 0, /* fills the end of the data area; only the header is valid */
	LATMON_RECORD_LOST = 1,
	LATMON_RECORD_WAIT = 2,
	LATMON_RECORD_TICK = 3,
	LATMON_RECORD_PERIOD = 4,
	LATMON_RECORD_SAMPLE = 5,
	LATMON_RECORD_BLOCK = 6,
	LATMON_RECORD_SWITCH = 7,
	LATMON_RECORD_SYSCALL = 8,
	LATMON_RECORD_WAIT_SAMPLE = 9,
	LATMON_RECORD_THROTTLE = 10,
	LATMON_RECORD_STALL = 11,
	LATMON_RECORD_INTERRUPTION = 12,
	LATMON_RECORD_CYCLE = 13,
	LATMON_RECORD_REQUEST = 14,
};

/* The module never uses the eight types from this on, so tools may, in their own files. */
#define LATMON_RECORD_USER 24

/**
 * struct latmon_record - the start of every record
 * @type: an &enum latmon_record_type
 * @size: of the whole record in bytes, a multiple of 8
 * @cpu: the CPU that it belongs to
 */
struct latmon_record {
	__u16 type;
	__u16 size;
	__u32 cpu;
};

/**
 * struct latmon_stack - where a record keeps a stack
 * @offset: of an array of __u64 frames, leaf first, from the start of the record
 * @depth: the number of frames; 0 if there is no stack, as under kernel lockdown
 *
 * A kernel frame is an opaque number, not an address. LATMON_IOC_GET_SYMBOL names it.
 * A user frame is an address in the task. Return addresses of either kind have been
 * moved back by one byte, into the call.
 */
struct latmon_stack {
	__u16 offset;
	__u16 depth;
};

/**
 * struct latmon_lost - records were dropped before this one
 * @header: LATMON_RECORD_LOST
 * @time_ns: when that was reported
 * @count: how many, since the previous such record in this ring
 * @thinned: those of them that were thinned outliers. The rest found the ring full, so
 *	only they leave a gap in the streams of samples and switches.
 */
struct latmon_lost {
	struct latmon_record header;
	__aligned_u64 time_ns;
	__aligned_u64 count;
	__aligned_u64 thinned;
};

/* Each instant of a delay has one cause: the first here that fits. */
enum latmon_cause_type {
	LATMON_CAUSE_THROTTLED = 0, /* the task's CPU quota, or the real-time limit */
	LATMON_CAUSE_IRQ = 1,	    /* a hard interrupt's handler */
	LATMON_CAUSE_IRQS_OFF = 2,  /* an overdue timer not taken on a busy CPU; a lower bound */
	LATMON_CAUSE_SOFTIRQ = 3,
	LATMON_CAUSE_KERNEL = 4,  /* a task kept the CPU despite need_resched; a lower bound */
	LATMON_CAUSE_TASK = 5,	  /* another task held the CPU */
	LATMON_CAUSE_IDLE = 6,	  /* an idle CPU getting going */
	LATMON_CAUSE_OTHER = 7,	  /* small shares beyond the largest few */
	LATMON_CAUSE_UNKNOWN = 8, /* overwritten history, or a wait that was not explained */
	/*
	 * In the place of IRQS_OFF or KERNEL: an interrupt was held up in user mode, which only a
	 * hypervisor or firmware can do. Without LATMON_CONFIG_STOLEN, and in alerts, it comes as
	 * UNKNOWN with the name "stolen".
	 */
	LATMON_CAUSE_STOLEN = 9,

	/* Only in stalls and cycles. These six are also the reasons: the first that fits. */
	LATMON_CAUSE_FROZEN = 10,  /* its cgroup was frozen */
	LATMON_CAUSE_MEMORY = 11,  /* reclaim, compaction, a refault or the delay of memory.high */
	LATMON_CAUSE_LOCK = 12,	   /* a mutex in user space, or a sleeping lock of the kernel */
	LATMON_CAUSE_FAULT = 13,   /* a sleep outside any system call */
	LATMON_CAUSE_IO = 14,	   /* an uninterruptible sleep for a device or file system */
	LATMON_CAUSE_BLOCKED = 15, /* any other uninterruptible sleep */
	LATMON_CAUSE_SLEEP = 16,   /* the task, or the holder of a lock, slept by choice */

	/* Only in cycles. */
	LATMON_CAUSE_RUNNING = 17, /* the CPU time of the task, or of an earlier stage */
	LATMON_CAUSE_OVERRUN = 18, /* the previous cycle had not ended */
	LATMON_CAUSE_SLACK = 19,   /* the timer slack of an ordinary task */
};

#define LATMON_FIRST_REASON LATMON_CAUSE_FROZEN
#define LATMON_REASONS	    6

/* In the cgroup_id of a quota: the rest is an inode of cgroup v1's cpu hierarchy. */
#define LATMON_CGROUP_V1 (1ULL << 52)

/* The keys in which the tasks of a merged cause differ. */
#define LATMON_MIXED_PID    (1U << 0) /* task.pid is LATMON_NONE */
#define LATMON_MIXED_COMM   (1U << 1) /* task.comm is empty */
#define LATMON_MIXED_CGROUP (1U << 2) /* task.cgroup_id is 0 */
#define LATMON_MIXED_PRIO   (1U << 3) /* task.prio and task.policy are those of one of them */
#define LATMON_MIXED_CPU    (1U << 4) /* cpu is one of them; also for a single task */

/**
 * struct latmon_cause - one share of a delay
 * @ns: its length
 * @task: the culprit for IRQS_OFF, KERNEL and TASK. For THROTTLED, only
 *	@task.cgroup_id is set: the cgroup whose quota ran out, or 0. See LATMON_CGROUP_V1.
 *	Likewise for FROZEN the cgroup that was frozen, and for MEMORY that at its limit. For SLEEP
 *	and RUNNING it is whose time that was. For LOCK it is the holder while that ran; what is not known of a wait for a
 *	lock is a LOCK without a task.
 * @name: of the interrupt or softirq. For THROTTLED: "quota", "rt_limit", "deadline", or
 *	"quota_or_parent" if the kernel does not show whether it was the quota of that cgroup or
 *	of one above it. For merged threads of one process that differ in their names: the
 *	name of the process, if it is still there. For MEMORY: "memory.high", "memory.max",
 *	"reclaim", "compaction", "refault" or empty.
 * @cpu: where it happened; LATMON_NONE for OTHER, UNKNOWN, and from FROZEN on
 * @type: an &enum latmon_cause_type
 * @mixed: LATMON_MIXED_*
 * @stack: for IRQS_OFF, where it ended; for KERNEL and LOCK, where the task was seen; for
 *	RUNNING, where it was seen most. In an interruption, one frame: the callback that ran.
 * @tasks: 0, or how many tasks were merged into it; then @task.tid is LATMON_NONE
 * @user_stack: for LOCK and RUNNING, the user frames of the same moment as @stack
 * @syscall: from FROZEN on, the system call that the task slept or was seen in, or LATMON_NONE
 * @via: in a stall, the tids of the holders that lead to the one whose time this is, and its
 *	own, nearest first; then zeros. A LOCK with a task does not list that task. In a cycle,
 *	the earlier stages of a pipeline are listed like holders.
 *
 * While a delay has more shares than fit, the lesser ones of one type are merged: threads
 * of one process, then tasks of one name in one cgroup, then those of one cgroup, then
 * those of one name. What still does not fit is OTHER.
 */
struct latmon_cause {
	__aligned_u64 ns;
	struct latmon_task task;
	char name[LATMON_NAME_LEN];
	__u32 cpu;
	__u16 type;
	__u16 mixed;
	struct latmon_stack stack;
	__u32 tasks;
	struct latmon_stack user_stack;
	__u32 syscall;
	__u32 via[LATMON_MAX_HOLDERS];
};

enum latmon_waker_type {
	LATMON_WAKER_NONE = 0, /* a preempted wait, or no LATMON_CONFIG_CAUSES */
	LATMON_WAKER_TASK = 1,
	LATMON_WAKER_TIMER = 2,
	LATMON_WAKER_IRQ = 3,
	LATMON_WAKER_SOFTIRQ = 4,
};

/**
 * struct latmon_waker - who woke a task
 * @tid: for LATMON_WAKER_TASK; otherwise LATMON_NONE
 * @pid: likewise
 * @name: of the task, interrupt or softirq; may be empty
 * @type: an &enum latmon_waker_type
 * @reserved: zero
 */
struct latmon_waker {
	__u32 tid;
	__u32 pid;
	char name[LATMON_NAME_LEN];
	__u32 type;
	__u32 reserved;
};

#define LATMON_WAIT_TIMER      (1U << 0) /* an hrtimer's callback did the waking */
#define LATMON_WAIT_UNFINISHED (1U << 1) /* the task was still waiting at time_ns */
/* Some causes come from summaries of the history: shares are estimates, and tasks a lower bound. */
#define LATMON_WAIT_ESTIMATED (1U << 2)

/**
 * struct latmon_wait - a task ran late
 * @header: LATMON_RECORD_WAIT, or LATMON_RECORD_INTERRUPTION, which has no waker
 * @time_ns: the end of the wait
 * @wait_ns: the wait
 * @timer_late_ns: timer lateness; the delay is this plus @wait_ns
 * @task: the task that waited
 * @waker: who woke it
 * @kind: LATMON_KIND_WAKEUP or LATMON_KIND_PREEMPTED; or LATMON_KIND_INTERRUPTION
 * @flags: LATMON_WAIT_*
 * @cause_offset: of an array of &struct latmon_cause, from the start of the record
 * @cause_size: the distance between its elements
 * @cause_count: their number; 0 without LATMON_CONFIG_CAUSES
 * @reserved: zero
 *
 * Causes come largest first and add up to the delay exactly.
 */
struct latmon_wait {
	struct latmon_record header;
	__aligned_u64 time_ns;
	__aligned_u64 wait_ns;
	__aligned_u64 timer_late_ns;
	struct latmon_task task;
	struct latmon_waker waker;
	__u16 kind;
	__u16 flags;
	__u16 cause_offset;
	__u16 cause_size;
	__u16 cause_count;
	__u16 reserved[3];
};

/* More flags of a stall's &struct latmon_wait. */
#define LATMON_STALL_USER_LOCK	(1U << 3) /* the lock is a futex */
#define LATMON_STALL_INHERITS	(1U << 4) /* the lock has priority inheritance */
#define LATMON_STALL_EARLIER	(1U << 5) /* it began before the monitor, so it was longer */
#define LATMON_STALL_KERNEL_CUT (1U << 6) /* as for &struct latmon_sample */
#define LATMON_STALL_USER_CUT	(1U << 7)

#define LATMON_MAX_STALL_DEPTH 24 /* of each of its two stacks */
#define LATMON_STARTUP_NS      1000000000ULL

/**
 * struct latmon_stall - a task was blocked; only with LATMON_CONFIG_STALLS
 * @wait: with the type LATMON_RECORD_STALL and LATMON_KIND_STALL. @wait.wait_ns is the whole
 *	stall, and @wait.timer_late_ns is 0.
 * @excused_ns: the part that the trigger does not count. That is all of an ordinary thread's
 *	stall if its process has had a real-time thread. With LATMON_CONFIG_STARTUP it is also
 *	what lies between an execve() and the thread's first sleep by choice, within
 *	LATMON_STARTUP_NS, but never a wait for a futex or the freezer.
 * @limit_bytes: the value of the "memory.high" or "memory.max" that it reached, or 0
 * @syscall: the system call that it was in; LATMON_NONE outside one, and for a 32-bit task
 * @reason: an &enum latmon_cause_type from LATMON_FIRST_REASON on
 * @circle: 0, or the tasks that each wait for a lock of the next, and the last for one of the
 *	first: bit 0 for the task itself, and bit N for the Nth holder
 * @kernel: where it blocked, or for reclaim where that ended; may begin in the scheduler
 * @user: its user stack there, by frame pointers
 * @holder_offset: of an array of &struct latmon_task. The first is the holder of the lock. The
 *	rest held locks that a holder waited for. A holder that is not certain is left out.
 * @holder_size: the distance between its elements
 * @holder_count: their number, at most LATMON_MAX_HOLDERS
 * @reserved: zero
 *
 * Without LATMON_CONFIG_CAUSES it has no stacks and no holders.
 */
struct latmon_stall {
	struct latmon_wait wait;
	__aligned_u64 excused_ns;
	__aligned_u64 limit_bytes;
	__u32 syscall;
	__u16 reason;
	__u16 circle;
	struct latmon_stack kernel;
	struct latmon_stack user;
	__u16 holder_offset;
	__u16 holder_size;
	__u16 holder_count;
	__u16 reserved;
};

/**
 * struct latmon_cycle - a cycle took longer than its deadline; only with LATMON_CONFIG_CYCLES
 * @wait: with the type LATMON_RECORD_CYCLE and LATMON_KIND_CYCLE, and no waker. @wait.wait_ns is
 *	its response time. @wait.time_ns is its end, or for one of a loop's first cycles, the
 *	later time when the loop was found. It is unfinished if the thread was killed in it.
 * @release_ns: when it began
 * @deadline_ns: the response time that it was allowed
 * @syscall: the loop's call
 * @holder_offset: as in &struct latmon_stall: the tasks that the causes' @via name
 * @holder_size: likewise
 * @holder_count: likewise
 * @reserved: zero
 */
struct latmon_cycle {
	struct latmon_wait wait;
	__aligned_u64 release_ns;
	__aligned_u64 deadline_ns;
	__u32 syscall;
	__u16 holder_offset;
	__u16 holder_size;
	__u16 holder_count;
	__u16 reserved[3];
};

/*
 * A task that passes the filter, on a selected CPU, makes a request with this call. It needs no
 * privilege, never sleeps, and fails with EINVAL whether or not the module is there:
 *
 *	futex((void *)1, FUTEX_WAIT_PRIVATE, LATMON_REQUEST_VALUE, &(struct timespec){ 0 })
 */
#define LATMON_REQUEST_VALUE 0x6c746d21U

/**
 * struct latmon_request - a task asked for the trigger to fire; only with LATMON_CONFIG_REQUESTS
 * @header: LATMON_RECORD_REQUEST
 * @time_ns: when
 * @task: the task
 */
struct latmon_request {
	struct latmon_record header;
	__aligned_u64 time_ns;
	struct latmon_task task;
};

/**
 * struct latmon_wait_sample - a share of the waiting that no WAIT record explains
 * @header: LATMON_RECORD_WAIT_SAMPLE; only with LATMON_CONFIG_CULPRITS
 * @time_ns: when it was taken, at or soon after the end of the wait
 * @task: the task that waited
 * @kind: LATMON_KIND_WAKEUP or LATMON_KIND_PREEMPTED
 * @reserved: zero
 * @cause: the cause of one random instant of its delay, without a stack. @cause.ns is
 *	how much waiting the sample stands for, which can be more than that delay.
 *
 * Delays that get no WAIT record, being short or thinned, are sampled in proportion to their
 * length, some hundreds of times a second on a busy CPU. So the causes of the WAIT records
 * and of these add up to an unbiased estimate for all the waits that the monitor counts.
 */
struct latmon_wait_sample {
	struct latmon_record header;
	__aligned_u64 time_ns;
	struct latmon_task task;
	__u16 kind;
	__u16 reserved[3];
	struct latmon_cause cause;
};

/**
 * struct latmon_throttle - a cgroup was out of CPU quota on this CPU, whatever the filter
 * @header: LATMON_RECORD_THROTTLE; only with LATMON_CONFIG_CULPRITS
 * @time_ns: when it was recorded, which is at an interrupt soon after its end
 * @duration_ns: how long it lasted since the monitor's start, however many tasks it held up
 * @cgroup_id: as for a cause of LATMON_CAUSE_THROTTLED
 */
struct latmon_throttle {
	struct latmon_record header;
	__aligned_u64 time_ns;
	__aligned_u64 duration_ns;
	__aligned_u64 cgroup_id;
};

#define LATMON_TICK_USER (1U << 0) /* it interrupted user mode, so there is no kernel stack */

/**
 * struct latmon_tick - the sampler ran late
 * @header: LATMON_RECORD_TICK
 * @time_ns: when it ran
 * @late_ns: how long after its deadline; understates what held it up by up to the time between ticks
 * @missed: the whole periods that it skipped
 * @period_ns: the period in force
 * @task: the task that it interrupted
 * @stack: with LATMON_CONFIG_CAUSES, the kernel stack that it interrupted
 * @flags: LATMON_TICK_*
 * @cause_offset: as in &struct latmon_wait; these add up to @late_ns, and have no stacks
 * @cause_size: likewise
 * @cause_count: likewise
 * @reserved: zero
 */
struct latmon_tick {
	struct latmon_record header;
	__aligned_u64 time_ns;
	__aligned_u64 late_ns;
	__aligned_u64 missed;
	__aligned_u64 period_ns;
	struct latmon_task task;
	struct latmon_stack stack;
	__u32 flags;
	__u16 cause_offset;
	__u16 cause_size;
	__u16 cause_count;
	__u16 reserved;
};

/**
 * struct latmon_period - the sampler's period on this CPU was changed while it was measured
 * @header: LATMON_RECORD_PERIOD
 * @time_ns: when
 * @period_ns: the new period, or 0
 */
struct latmon_period {
	struct latmon_record header;
	__aligned_u64 time_ns;
	__aligned_u64 period_ns;
};

#define LATMON_MAX_SAMPLE_DEPTH 64 /* of each of its two stacks */

/* The task passes the filter. One that does not is sampled only after a missed tick. */
#define LATMON_SAMPLE_WATCHED (1U << 0)
/* The kernel stack goes on past its last frame. */
#define LATMON_SAMPLE_KERNEL_CUT (1U << 1)
/* So may the user stack: it is too deep, or its frame pointers lead nowhere readable. */
#define LATMON_SAMPLE_USER_CUT (1U << 2)
/* The CPU is idle and the sampler stops: it stays idle for the periods until the next tick. */
#define LATMON_SAMPLE_STOPPED (1U << 3)

/**
 * struct latmon_sample - where a task was; only with LATMON_CONFIG_SAMPLES
 * @header: LATMON_RECORD_SAMPLE or LATMON_RECORD_BLOCK
 * @time_ns: when it was taken
 * @period_ns: the period in force
 * @late_ns: the tick's lateness
 * @missed: the whole periods that the tick skipped
 * @off_cpu_ns: see below
 * @task: the task
 * @kernel: its kernel stack; empty in user mode, and for an idle CPU that missed nothing
 * @user: its user stack, by frame pointers; empty for a kernel thread
 * @flags: LATMON_SAMPLE_*
 * @reserved: zero
 *
 * A SAMPLE is taken at each tick. In a task's first one after a sleep that kept it off
 * the CPU for longer than a period, @off_cpu_ns says for how long; otherwise it is 0.
 *
 * A BLOCK is taken as a task comes back from such a sleep, so its stacks are those
 * where it blocked. @off_cpu_ns is the sleep and the wait after it;
 * @late_ns and @missed are 0. Its kernel stack may begin with the interrupt that took
 * it: skip to the scheduler's own frames.
 */
struct latmon_sample {
	struct latmon_record header;
	__aligned_u64 time_ns;
	__aligned_u64 period_ns;
	__aligned_u64 late_ns;
	__aligned_u64 missed;
	__aligned_u64 off_cpu_ns;
	struct latmon_task task;
	struct latmon_stack kernel;
	struct latmon_stack user;
	__u32 flags;
	__u32 reserved;
};

#define LATMON_SWITCH_PREV_RUNNABLE  (1U << 0) /* it was preempted, or yielded */
#define LATMON_SWITCH_PREV_DEAD	     (1U << 1) /* it has exited */
#define LATMON_SWITCH_PREV_WATCHED   (1U << 2) /* it passes the filter */
#define LATMON_SWITCH_NEXT_WATCHED   (1U << 3)
#define LATMON_SWITCH_NEXT_WOKEN     (1U << 4) /* wait_ns is a wakeup wait */
#define LATMON_SWITCH_NEXT_PREEMPTED (1U << 5) /* wait_ns is a preempted wait */

/**
 * struct latmon_switch - one task gave the CPU to another; only with LATMON_CONFIG_SWITCHES
 * @header: LATMON_RECORD_SWITCH
 * @time_ns: when
 * @wait_ns: how long @next waited. With neither NEXT_WOKEN nor NEXT_PREEMPTED, as for
 *	the idle task or a wait begun before the start, it is 0.
 * @off_cpu_ns: how long since @next last left any CPU; 0 if that was before the start,
 *	or if it is new
 * @prev: the task that left
 * @next: the task that came
 * @waker_tid: the task that woke @next, or LATMON_NONE, as for an interrupt
 * @waker_cpu: the CPU that woke it; LATMON_NONE without NEXT_WOKEN
 * @flags: LATMON_SWITCH_*
 * @from_cpu: with @moved_ns, the CPU where @next was queued until then; LATMON_NONE for several
 * @moved_ns: how much of @wait_ns had passed when @next was moved to this CPU's queue; 0 if
 *	it waited only here.
 *
 * Every switch of a selected CPU is recorded, whatever the filter. The waking that led
 * to it was @wait_ns earlier, so each record stands alone and a loss spoils no other.
 */
struct latmon_switch {
	struct latmon_record header;
	__aligned_u64 time_ns;
	__aligned_u64 wait_ns;
	__aligned_u64 off_cpu_ns;
	struct latmon_task prev;
	struct latmon_task next;
	__u32 waker_tid;
	__u32 waker_cpu;
	__u32 flags;
	__u32 from_cpu;
	__aligned_u64 moved_ns;
};

/* What became of the caller during a system call. */
enum latmon_outcome {
	LATMON_OUTCOME_NO_SWITCH = 0, /* it never left the CPU */
	LATMON_OUTCOME_BLOCKED = 1,   /* it slept at least once */
	LATMON_OUTCOME_PREEMPTED = 2, /* it left the CPU, but never slept */
};

#define LATMON_OUTCOMES 3

#define LATMON_SYSCALL_32BIT (1U << 0) /* the number is from the 32-bit table */

/**
 * struct latmon_syscall - a system call reached its threshold; only with LATMON_CONFIG_SYSCALLS
 * @header: LATMON_RECORD_SYSCALL, on the CPU where it returned
 * @time_ns: when it returned
 * @duration_ns: how long it took; what was not @asleep_ns or @waiting_ns was running
 * @asleep_ns: the part spent asleep
 * @waiting_ns: the part spent waiting for a CPU
 * @result: its return value, or a negative errno. From -512 to -516 a signal interrupted it;
 *	if it is then restarted, that is another call.
 * @task: the caller
 * @nr: its number
 * @outcome: an &enum latmon_outcome
 * @flags: LATMON_SYSCALL_*
 */
struct latmon_syscall {
	struct latmon_record header;
	__aligned_u64 time_ns;
	__aligned_u64 duration_ns;
	__aligned_u64 asleep_ns;
	__aligned_u64 waiting_ns;
	__s64 result;
	struct latmon_task task;
	__u32 nr;
	__u16 outcome;
	__u16 flags;
};

/*
 * Rings
 * =====
 *
 * A CPU gets its ring when it is first both selected and online in a running
 * monitor, and keeps it until close. LATMON_CPUS_SEEN lists those CPUs; ask again
 * when poll() reports data that the mapped rings do not hold. mmap() fails with
 * ENXIO for any other CPU. Each ring takes two MAP_SHARED mappings:
 *
 *	LATMON_MMAP_READER(cpu)	one page, writable: &struct latmon_ring_reader
 *	LATMON_MMAP_RING(cpu)	one page and ring_size bytes, read-only (else EACCES):
 *				&struct latmon_ring_header, then the data area
 *
 * Any other offset, a greater length and MAP_PRIVATE fail with EINVAL. Pages that
 * madvise() has discarded do not come back: map them again.
 *
 * head and tail count bytes for ever; position P is at P & (data_size - 1) in the
 * data area. A record never wraps. To read:
 *
 *	head = load_acquire(&header->head);
 *	for (tail = reader->tail; tail != head; tail += record->size)
 *		use(record = data + (tail & (header->data_size - 1)));
 *	store_release(&reader->tail, tail);
 *
 * A kernel thread works out the causes of a wait, and head stays before its record until
 * then. poll(), read() and every ioctl do that work themselves for the waits that have
 * ended. If nobody gets to it while the ring fills, the record keeps the one cause
 * UNKNOWN.
 *
 * A full ring drops new records and counts them. A tail that is out of range makes
 * the ring look full. Once the monitor is stopped and the ring drained, the records
 * read (PAD and LOST aside) plus header->lost equal header->produced. Drops that no
 * LOST record has told of yet show in header->lost alone.
 *
 * poll() reports POLLIN while any ring holds a record, and POLLHUP once the monitor
 * is stopped. A sleeping reader is woken at most every 10 ms, or as soon as a ring
 * is half full. Only the latter wakes it for WAIT_SAMPLE and THROTTLE records.
 *
 * Overwriting
 * -----------
 *
 * With LATMON_CONFIG_OVERWRITE a monitor is a flight recorder. A full ring gives up its
 * oldest records, the reader's page is ignored, and read() fails with EOPNOTSUPP. Its
 * trigger, which all its rings share, is in one of three states:
 *
 *	armed	Rings take every record. Nobody is woken.
 *	fired	An outlier has passed the limits of &struct latmon_trigger. Each ring takes
 *		records for after_ns more, or until they fill a quarter of it, and drops the
 *		rest. So what led to the outlier waits for the reader, however long that takes.
 *	frozen	After LATMON_IOC_FREEZE. Rings drop every record, and can be read.
 *
 * poll() reports POLLIN unless it is armed. To read:
 *
 *	ioctl(LATMON_IOC_GET_SPIKE), and sleep until its until_ns;
 *	ioctl(LATMON_IOC_FREEZE);
 *	for (tail = header->oldest; tail != header->head; tail += record->size)
 *		use(record = data + (tail & (header->data_size - 1)));
 *	ioctl(LATMON_IOC_THAW);
 *
 * That needs no barrier of the reader's. FREEZE returns once no CPU is writing, with all their
 * records visible, and THAW orders the reader's accesses before any overwriting.
 *
 * Reading removes nothing, so a record can be read after several freezes. Once the monitor
 * is stopped, the records from oldest to head (PAD and LOST aside) plus header->lost plus
 * header->overwritten equal header->produced. In a frozen ring only the counts of records
 * offered and dropped change.
 */

#define LATMON_MMAP_STRIDE	(1ULL << 30)
#define LATMON_MMAP_READER(cpu) (LATMON_MMAP_STRIDE * (cpu))
#define LATMON_MMAP_RING(cpu)	(LATMON_MMAP_READER(cpu) + (1ULL << 20))

#define LATMON_RING_VERSION 1

/**
 * struct latmon_ring_header - written by the kernel
 * @version: LATMON_RING_VERSION
 * @cpu: the ring's CPU
 * @data_offset: of the data area, from this header
 * @data_size: its size, a power of two
 * @period_ns: the sampler's period on this CPU now; 0 while it has none
 * @reserved: zero
 * @head: the position after the last whole record
 * @produced: records offered to the ring, PAD and LOST aside
 * @lost: those of them that were dropped
 * @overwritten: those of them that made room for later ones; with LATMON_CONFIG_OVERWRITE,
 *	like the rest
 * @oldest: the position of the first record that it still has
 * @crowded_out: records since the trigger fired that came in time, but past the quarter
 * @thinned: those of @lost that were thinned outliers; it rises first, so read it second
 */
struct latmon_ring_header {
	__u32 version;
	__u32 cpu;
	__u32 data_offset;
	__u32 data_size;
	__aligned_u64 period_ns;
	__aligned_u64 reserved[5];
	__aligned_u64 head;
	__aligned_u64 produced;
	__aligned_u64 lost;
	__aligned_u64 overwritten;
	__aligned_u64 oldest;
	__aligned_u64 crowded_out;
	__aligned_u64 thinned;
};

/**
 * struct latmon_ring_reader - written by the reader
 * @tail: the position of the first record not yet read
 */
struct latmon_ring_reader {
	__aligned_u64 tail;
};

/*
 * Text
 * ====
 *
 * read() starts a monitor that was never started, or fails as LATMON_IOC_START does.
 * It gives a line of type=start, then a line for each record, oldest first among
 * those that are ready, and waits for one unless the file is O_NONBLOCK. It ends
 * once the monitor is stopped and drained. A line is key=value pairs separated by
 * spaces. In values, the space, backslash, '=', ';' and bytes outside printable
 * ASCII are written \xNN, and "-" stands for LATMON_NONE. New keys and types may
 * appear.
 *
 *	type=start schema= time_ns= realtime_ns= cpus= period_ns= wakeup_threshold_ns=
 *		preempted_threshold_ns= tick_threshold_ns= rt_preempted_threshold_ns=
 *		[stall_threshold_ns= rt_stall_threshold_ns=] [interruption_threshold_ns=]
 *		[deadline_ns=] kernel=
 *	type=wait kind= time_ns= cpu= tid= pid= comm= prio= policy= cgroup_id= wait_ns=
 *		timer_late_ns= delay_ns= [timer=1] [unfinished=1] [estimated=1]
 *		[waker= waker_tid= waker_pid= waker_name=]
 *		[causeN= causeN_ns= causeN_cpu= [causeN_tid= causeN_pid= causeN_comm=
 *		causeN_prio= causeN_policy=] [causeN_cgroup_id=] [causeN_name=] [causeN_stack=]
 *		[causeN_tasks=] [causeN_mixed=]]...
 *	type=stall reason= time_ns= cpu= kind= tid= ... delay_ns= excused_ns= syscall=
 *		[limit_bytes=] [circle=] [unfinished=1] [estimated=1] [earlier=1] [user_lock=1]
 *		[inherits=1] [waker= ...] [holderN_tid= ...]... [stack=] [user_stack=]
 *		[causeN= ... [causeN_user_stack=] [causeN_syscall=] [causeN_via=]]...
 *	type=interruption kind= time_ns= cpu= tid= ... delay_ns= [causeN= ...]...
 *	type=cycle kind= time_ns= cpu= tid= ... delay_ns= release_ns= deadline_ns= syscall=
 *		[unfinished=1] [estimated=1] [holderN_tid= ...]... [causeN= ...]...
 *	type=request time_ns= cpu= tid= pid= comm= prio= policy= cgroup_id=
 *	type=wait_sample kind= time_ns= cpu= tid= pid= comm= prio= policy= cgroup_id= cause0= ...
 *	type=throttle time_ns= cpu= duration_ns= cgroup_id=
 *	type=tick time_ns= cpu= tid= pid= comm= prio= policy= cgroup_id= late_ns= missed=
 *		period_ns= [stack=] [causeN= ...]...
 *	type=lost time_ns= cpu= count= [thinned=]
 *	type=period time_ns= cpu= period_ns=
 *	type=sample|block time_ns= cpu= tid= pid= comm= prio= policy= cgroup_id= period_ns=
 *		late_ns= missed= off_cpu_ns= flags= [stack=] [user_stack=]
 *	type=switch time_ns= cpu= prev_tid= ... next_tid= ... wait_ns= off_cpu_ns=
 *		waker_tid= waker_cpu= flags= [moved_ns= from_cpu=]
 *	type=syscall time_ns= cpu= tid= pid= comm= prio= policy= cgroup_id= nr= result=
 *		outcome= duration_ns= asleep_ns= waiting_ns= flags=
 *
 * A boosted task also has base_prio=, with the prefix of its prio=.
 * kind, waker, outcome and causeN are the enums' names in lower case, and N counts from 0.
 * A threshold of LATMON_NEVER is "-". A stack is functions separated by ';', leaf
 * first, with "[module]" after those in a module; a user stack is addresses in hex.
 */

/*
 * Histograms
 * ==========
 *
 * Histograms count every wait and tick, outlier or not. The count is the sum of the
 * buckets. While it is 0, min_ns is LATMON_NEVER.
 *
 * Bucket i holds LATMON_BUCKET_LOW(i) <= x < LATMON_BUCKET_LOW(i + 1): one for each
 * nanosecond below 64, then 32 for each power of two. The last has no upper end.
 */

#define LATMON_BUCKETS	     1024
#define LATMON_BUCKET_LOW(i) ((i) < 32 ? (__u64)(i) : (__u64)(32 + (i) % 32) << ((i) / 32 - 1))

struct latmon_hist {
	__aligned_u64 sum_ns;
	__aligned_u64 min_ns;
	__aligned_u64 max_ns;
	__aligned_u64 buckets[LATMON_BUCKETS];
};

/* Rows have two buckets for each power of two, which wrap after 2^32 in one interval. */
#define LATMON_ROW_BUCKETS	 54
#define LATMON_ROW_BUCKET_LOW(i) ((i) ? LATMON_BUCKET_LOW(16 * ((i) + 10)) : 0)

struct latmon_row_hist {
	__aligned_u64 sum_ns;
	__aligned_u64 min_ns;
	__aligned_u64 max_ns;
	__u32 buckets[LATMON_ROW_BUCKETS];
};

enum latmon_series {
	LATMON_SERIES_WAKEUP = 0,	/* wakeup waits, without timer lateness */
	LATMON_SERIES_PREEMPTED = 1,	/* preempted waits */
	LATMON_SERIES_TIMER_DELAY = 2,	/* the whole delay of the wakeups that a timer made */
	LATMON_SERIES_TICK = 3,		/* the sampler's lateness */
	LATMON_SERIES_STALL = 4,	/* stalls, however short */
	LATMON_SERIES_INTERRUPTION = 5, /* likewise */
};

#define LATMON_SERIES	  4 /* those that every monitor has */
#define LATMON_ROW_SERIES 3
#define LATMON_ALL_SERIES 6

/* The histogram of any series in a &struct latmon_cpu_stats, or but for ticks, in a row. */
#define LATMON_HIST(entry, series)                             \
	((series) < LATMON_SERIES ? (entry)->hist + (series) : \
				    (entry)->later_hist + (-LATMON_SERIES + (int)(series)))

/**
 * struct latmon_cpu_stats - one CPU in one interval
 * @cpu: the CPU
 * @reserved: zero
 * @missed: periods that the sampler skipped
 * @produced: records offered to its ring
 * @lost: those of them that were dropped
 * @unexplained: those of them that were kept without their causes or stack
 * @hist: indexed by &enum latmon_series
 * @stall_ns: stalled time by reason, from LATMON_FIRST_REASON on; each stall's ends at its waking
 * @unexcused_ns: the longest stall, each taken without its &latmon_stall.excused_ns
 * @later_hist: the series from LATMON_SERIES on
 */
struct latmon_cpu_stats {
	__u32 cpu;
	__u32 reserved;
	__aligned_u64 missed;
	__aligned_u64 produced;
	__aligned_u64 lost;
	__aligned_u64 unexplained;
	struct latmon_hist hist[LATMON_SERIES];
	__aligned_u64 stall_ns[LATMON_REASONS];
	__aligned_u64 unexcused_ns;
	struct latmon_hist later_hist[LATMON_ALL_SERIES - LATMON_SERIES];
};

/**
 * struct latmon_row - the waits of one task in one cgroup in one interval
 * @task_key: the same in all rows of a task, and different for a later task with its id
 * @task: the task at its latest wait
 * @hist: indexed by &enum latmon_series
 * @stall_ns: as in &struct latmon_cpu_stats
 * @later_hist: likewise
 *
 * A task can have several rows; add them up. When an interval's task rows run out,
 * waits go to a row with @task_key 0 for their cgroup, and when those run out too,
 * to one whose cgroup_id is also 0. So each wait is in exactly one row, and adding
 * rows by cgroup_id gives the figures for cgroups.
 */
struct latmon_row {
	__aligned_u64 task_key;
	struct latmon_task task;
	struct latmon_row_hist hist[LATMON_ROW_SERIES];
	__aligned_u64 stall_ns[LATMON_REASONS];
	struct latmon_row_hist later_hist[LATMON_ALL_SERIES - LATMON_SERIES];
};

#define LATMON_MAX_MICROSECOND_BINS 1000000

/**
 * struct latmon_microseconds - one CPU's timer delays in one interval, as cyclictest bins them
 * @cpu: the CPU
 * @count: the number of bins
 * @overflows: delays of @count microseconds or more
 * @bins: bin i counts delays of i microseconds, rounded down
 */
struct latmon_microseconds {
	__u32 cpu;
	__u32 count;
	__aligned_u64 overflows;
	__aligned_u64 bins[];
};

/* System calls have eight buckets for each power of two, which wrap after 2^32 in one interval. */
#define LATMON_SYSCALL_BUCKETS	     256
#define LATMON_SYSCALL_BUCKET_LOW(i) LATMON_BUCKET_LOW(4 * (i))

/* How many different calls one CPU tells apart in one interval. */
#define LATMON_SYSCALL_ROWS 128

/* Of sum_ns, what was not asleep_ns or waiting_ns was running. */
struct latmon_syscall_hist {
	__aligned_u64 sum_ns;
	__aligned_u64 min_ns;
	__aligned_u64 max_ns;
	__aligned_u64 asleep_ns;
	__aligned_u64 waiting_ns;
	__u32 buckets[LATMON_SYSCALL_BUCKETS];
};

/**
 * struct latmon_syscall_stats - the calls of one number that returned on one CPU in one interval
 * @nr: the number; LATMON_NONE for those over 1023, and those past LATMON_SYSCALL_ROWS
 * @cpu: the CPU
 * @flags: LATMON_SYSCALL_*
 * @reserved: zero
 * @hist: indexed by &enum latmon_outcome
 */
struct latmon_syscall_stats {
	__u32 nr;
	__u32 cpu;
	__u32 flags;
	__u32 reserved;
	struct latmon_syscall_hist hist[LATMON_OUTCOMES];
};

/* The buckets are those of system calls. */
struct latmon_cycle_hist {
	__aligned_u64 sum_ns;
	__aligned_u64 min_ns;
	__aligned_u64 max_ns;
	__u32 buckets[LATMON_SYSCALL_BUCKETS];
};

#define LATMON_LOOP_FD	  (1U << 0) /* its object is a descriptor */
#define LATMON_LOOP_FUTEX (1U << 1) /* its object is an address */

/**
 * struct latmon_loop - the cycles of one thread's loop that ended in one interval
 * @task_key: as in &struct latmon_row
 * @task: the thread at its latest cycle
 * @last_ns: when that was counted
 * @object: what the call waits on; with neither flag, only for telling calls apart
 * @deadline_ns: that of the latest cycle
 * @period_ns: the usual time from one release to the next
 * @periodic: the cycles whose release came within an eighth of that
 * @missed: those that took longer than their deadline
 * @syscall: the loop's call
 * @flags: LATMON_LOOP_*
 * @hist: the response times
 *
 * The loop's call is one that the thread comes back to: a timer with a fixed time if it waits
 * for one, or else the call that it sleeps in most. It is found after at most eight cycles, which
 * then count too. If it changes, the entry with the greatest @last_ns has the present one.
 */
struct latmon_loop {
	__aligned_u64 task_key;
	struct latmon_task task;
	__aligned_u64 last_ns;
	__aligned_u64 object;
	__aligned_u64 deadline_ns;
	__aligned_u64 period_ns;
	__aligned_u64 periodic;
	__aligned_u64 missed;
	__u32 syscall;
	__u32 flags;
	struct latmon_cycle_hist hist;
};

/* How many sources one CPU tells apart in one interval. The last has the rest, as OTHER. */
#define LATMON_SOURCE_ROWS 64

/**
 * struct latmon_source - what one interrupt or softirq took from one CPU's tasks in one interval
 * @cpu: the CPU
 * @type: LATMON_CAUSE_IRQ, _SOFTIRQ or _OTHER
 * @name: as in &struct latmon_cause
 * @callback: 0, or a kernel frame: the longest callback that it ran. A further one counts by
 *	itself if it takes 20 us or more.
 * @count: how often it came; 0 in an entry that is not in use
 * @sum_ns: its time, without that of the interrupts within it
 * @max_ns: the longest of those
 * @sender: for an IPI, the task that sent most of them, if any did and the kernel shows it
 * @sent: at least so many came from @sender; 0 if there is none
 */
struct latmon_source {
	__u32 cpu;
	__u32 type;
	char name[LATMON_NAME_LEN];
	__aligned_u64 callback;
	__aligned_u64 count;
	__aligned_u64 sum_ns;
	__aligned_u64 max_ns;
	struct latmon_task sender;
	__aligned_u64 sent;
};

/*
 * ioctls
 * ======
 */

#define LATMON_IOC_TYPE 0xb9

enum latmon_state {
	LATMON_STATE_NEW = 0,
	LATMON_STATE_RUNNING = 1,
	LATMON_STATE_STOPPED = 2,
};

/**
 * struct latmon_info - the module and this monitor
 * @size: in: sizeof(struct latmon_info). The rest is output.
 * @abi_version: LATMON_ABI_VERSION
 * @version: the module's release
 * @cpu_limit: one more than the highest CPU that this machine can have
 * @config_flags: the LATMON_CONFIG_* flags that the module knows
 * @id: this monitor's number, not reused while the module is loaded
 * @state: an &enum latmon_state
 * @monitors: how many are open
 * @max_tasks: how many tasks can be tracked at once
 * @task_rows: task rows in one interval
 * @cgroup_rows: rows in one interval for the cgroups of tasks past that
 * @memory: bytes held by this monitor alone
 * @shared_memory: bytes held for all monitors together
 */
struct latmon_info {
	__u32 size;
	__u32 abi_version;
	char version[16];
	__u32 cpu_limit;
	__u32 config_flags;
	__u32 id;
	__u32 state;
	__u32 monitors;
	__u32 max_tasks;
	__u32 task_rows;
	__u32 cgroup_rows;
	__aligned_u64 memory;
	__aligned_u64 shared_memory;
};

#define LATMON_IOC_GET_INFO _IO(LATMON_IOC_TYPE, 0x40)

#define LATMON_CONFIG_NOHZ_FULL (1U << 0) /* run the sampler on nohz_full and idle CPUs too */
#define LATMON_CONFIG_CAUSES	(1U << 1) /* give outliers their causes, waker and stacks */
#define LATMON_CONFIG_ROWS	(1U << 2) /* keep a row for each task */
#define LATMON_CONFIG_SAMPLES	(1U << 3) /* record SAMPLE and BLOCK; 20 bytes a tracked task */
#define LATMON_CONFIG_SWITCHES	(1U << 4) /* record SWITCH */
/* Time system calls. This slows them on every CPU, and takes 0.8 MiB a CPU and 40 bytes a task. */
#define LATMON_CONFIG_SYSCALLS (1U << 5)
/* Also multicast the outliers, as <latmon/netlink.h> specifies. */
#define LATMON_CONFIG_ALERT (1U << 6)
/* A full ring overwrites its oldest records, until a trigger fires. */
#define LATMON_CONFIG_OVERWRITE (1U << 7)
/* Record WAIT_SAMPLE and THROTTLE. Without LATMON_CONFIG_CAUSES it does nothing. */
#define LATMON_CONFIG_CULPRITS (1U << 8)
/* The sampler stops on idle CPUs with any period, as it does with the default one. */
#define LATMON_CONFIG_SPARE_IDLE (1U << 9)
/* The reader knows LATMON_CAUSE_STOLEN. read() implies it. */
#define LATMON_CONFIG_STOLEN (1U << 10)
/* Measure stalls. A read() that starts the monitor implies it, unless their threshold is 0 or NEVER. */
#define LATMON_CONFIG_STALLS (1U << 11)
/* Excuse the stalls of programs that are starting up; see &struct latmon_stall. */
#define LATMON_CONFIG_STARTUP (1U << 12)
/* Measure interruptions. A read() implies it as it does stalls. */
#define LATMON_CONFIG_INTERRUPTIONS (1U << 13)
/* With that: measure those of every user task, and keep each &struct latmon_source. */
#define LATMON_CONFIG_NOISE (1U << 14)
/* Measure cycles. This slows system calls on every CPU, and takes 10 MiB. */
#define LATMON_CONFIG_CYCLES (1U << 15)
/* With that: a thread that another one's cycle wakes carries that cycle on. */
#define LATMON_CONFIG_PIPELINE (1U << 16)
/* With that: only loop_syscall on loop_object can be a loop's call. */
#define LATMON_CONFIG_LOOP_CALL (1U << 17)
/* Record REQUEST. With LATMON_CONFIG_OVERWRITE, each is a spike of 0 ns. */
#define LATMON_CONFIG_REQUESTS (1U << 18)
/*
 * The reader only adds up: in a storm, a quarter as many of ordinary tasks' outliers are kept,
 * and of each type of unfinished delay only the longest gets its causes.
 */
#define LATMON_CONFIG_TOTALS (1U << 19)
/* Always refused, so that tools may give it a meaning in their own files. */
#define LATMON_CONFIG_USER (1U << 31)

/**
 * struct latmon_config - a monitor's settings
 * @size: sizeof(struct latmon_config)
 * @flags: LATMON_CONFIG_*; by default LATMON_CONFIG_CAUSES
 * @period_ns: the sampler's period, or 0 for no sampler
 * @threshold_ns: indexed by &enum latmon_kind; LATMON_THRESHOLD() also finds the later kinds
 * @ring_size: bytes of data for each CPU: a power of two, and at least a page
 * @reserved: zero
 * @microsecond_bins: the size of each &struct latmon_microseconds, or 0 for none
 * @reserved2: zero
 * @syscall_threshold_ns: the shortest system call that gets a record
 * @later_threshold_ns: likewise, from LATMON_KINDS up to LATMON_ALL_KINDS; the rest is zero
 * @rt_threshold_ns: by kind, a lower threshold for real-time and deadline tasks, or 0 for none.
 *	Only LATMON_KIND_PREEMPTED and _STALL can have one. See latmon_rt_threshold().
 * @deadline_ns: a longer cycle is a miss. With 0, only deadline tasks have cycles, each by its own.
 * @loop_object: a descriptor or address, as in &struct latmon_loop; or LATMON_NEVER for any
 * @loop_syscall: a system call's number
 * @reserved3: zero
 *
 * Get it, change it and set it. @period_ns, the thresholds and LATMON_CONFIG_NOHZ_FULL
 * can change at any time. Setting fails with:
 *
 *	ERANGE	@period_ns, @ring_size, @microsecond_bins or @loop_syscall is out of range
 *	EDQUOT	it is running, and a CPU would pass LATMON_MAX_TICK_RATE
 *	EBUSY	another field would change after the monitor was started
 */
struct latmon_config {
	__u32 size;
	__u32 flags;
	__aligned_u64 period_ns;
	__aligned_u64 threshold_ns[LATMON_KINDS];
	__u32 ring_size;
	__u32 reserved;
	__u32 microsecond_bins;
	__u32 reserved2;
	__aligned_u64 syscall_threshold_ns;
	__aligned_u64 later_threshold_ns[LATMON_MAX_KINDS];
	__aligned_u64 rt_threshold_ns[LATMON_MAX_KINDS];
	__aligned_u64 deadline_ns;
	__aligned_u64 loop_object;
	__u32 loop_syscall;
	__u32 reserved3;
};

/* The threshold of any kind, to read or to assign. */
#define LATMON_THRESHOLD(config, kind) \
	(((kind) < LATMON_KINDS ? (config)->threshold_ns : (config)->later_threshold_ns)[kind])

/* The threshold that is in force for real-time and deadline tasks. */
static inline __u64 latmon_rt_threshold(const struct latmon_config *config, unsigned int kind)
{
	const __u64 ns = LATMON_THRESHOLD(config, kind), rt_ns = config->rt_threshold_ns[kind];

	return ns != LATMON_NEVER && rt_ns && rt_ns < ns ? rt_ns : ns;
}

#define LATMON_IOC_GET_CONFIG _IO(LATMON_IOC_TYPE, 0x41)
#define LATMON_IOC_SET_CONFIG _IO(LATMON_IOC_TYPE, 0x42)

enum latmon_cpu_set {
	LATMON_CPUS_SELECTED = 0, /* online or not; select every possible CPU to follow hotplug */
	LATMON_CPUS_ACTIVE = 1,	  /* being measured now */
	LATMON_CPUS_SEEN = 2,	  /* measured at some time, so with a ring and histograms */
	LATMON_CPUS_POSSIBLE = 3,
	LATMON_CPUS_ONLINE = 4,
};

/**
 * struct latmon_cpus - a set of CPUs
 * @size: sizeof(struct latmon_cpus)
 * @set: an &enum latmon_cpu_set; only LATMON_CPUS_SELECTED can be set
 * @bitmap: points to bytes in which CPU n is bit n % 8 of byte n / 8
 * @bitmap_size: how many bytes, at most 65536
 * @reserved: zero
 *
 * The selection can change at any time. Getting fails with EOVERFLOW if the bitmap
 * has fewer than cpu_limit bits. Setting fails with:
 *
 *	ENODATA	the set is empty
 *	ERANGE	it has a CPU that is not possible on this machine
 *	EDQUOT	it is running, and a CPU would pass LATMON_MAX_TICK_RATE
 */
struct latmon_cpus {
	__u32 size;
	__u32 set;
	__aligned_u64 bitmap;
	__u32 bitmap_size;
	__u32 reserved;
};

#define LATMON_IOC_GET_CPUS _IO(LATMON_IOC_TYPE, 0x43)
#define LATMON_IOC_SET_CPUS _IO(LATMON_IOC_TYPE, 0x44)

enum latmon_rule_type {
	LATMON_RULE_PROCESS = 0, /* value is a pid: all its threads, later ones too */
	LATMON_RULE_THREAD = 1,	 /* value is a tid */
	LATMON_RULE_CGROUP = 2,	 /* value is a descriptor of a cgroup v2 directory: its subtree */
	LATMON_RULE_DESCENDANTS =
		3, /* value is a pid: it, and all that it spawns after the start */
	LATMON_RULE_CGROUP_PATH = 4, /* as CGROUP, and also each later cgroup with its path */
};

struct latmon_rule {
	__u32 type;
	__s32 value;
};

#define LATMON_GLOB_LEN 32

/**
 * struct latmon_traits - the part of a filter that goes by what a task is when its delay ends
 * @globs: each that is not empty is one more rule: the tasks whose name it matches. It has
 *	the *, ?, [a-z], [!a-z] and \ of a shell.
 * @policies: if not 0, a bit for each policy that a task may have, as in 1 << SCHED_FIFO
 * @min_prio: the least real-time priority that it may have, up to 99; a deadline task has all
 *
 * The last two narrow what the rules choose. A priority that is only inherited does not count.
 */
struct latmon_traits {
	char globs[LATMON_MAX_GLOBS][LATMON_GLOB_LEN];
	__u32 policies;
	__u32 min_prio;
};

/**
 * struct latmon_filter - whose waits count
 * @size: sizeof(struct latmon_filter)
 * @count: the number of rules
 * @rules: points to that many &struct latmon_rule
 * @traits: more rules, and what narrows them
 *
 * A wait counts if its task matches any rule, or if there is none. Ticks and culprits are
 * never filtered. Ids are read in the caller's PID namespace. Setting fails with:
 *
 *	ERANGE	a glob has no NUL, or the least priority is over 99
 *	E2BIG	there are more than LATMON_MAX_RULES
 *	ESRCH	there is no such process or thread
 *	EBADF	a descriptor is not a cgroup v2 directory
 *	EBUSY	the monitor was started
 */
struct latmon_filter {
	__u32 size;
	__u32 count;
	__aligned_u64 rules;
	struct latmon_traits traits;
};

#define LATMON_IOC_SET_FILTER _IO(LATMON_IOC_TYPE, 0x45)

/*
 * These take 0 as their argument. A monitor runs once: START fails with EALREADY
 * unless it is new, and with EDQUOT past LATMON_MAX_TICK_RATE. STOP fails with
 * EALREADY unless it is running. After STOP nothing more is counted or written, and
 * the rings and a last snapshot can still be read.
 */
#define LATMON_IOC_START _IO(LATMON_IOC_TYPE, 0x46)
#define LATMON_IOC_STOP	 _IO(LATMON_IOC_TYPE, 0x47)

/**
 * struct latmon_snapshot - ends an interval and begins the next
 * @size: in: sizeof(struct latmon_snapshot)
 * @flags: in: zero. The rest is output.
 * @start_ns: the previous snapshot, or the monitor's start
 * @end_ns: now, or the monitor's stop
 * @untracked: delays on any CPU that could not be timed, as when the task table is full
 * @unfinished: tasks waiting at @end_ns on the selected CPUs
 * @failed_cpus: selected, online CPUs that are not measured for lack of memory
 * @syscalls_unstarted: system calls that returned, but whose start was not seen
 * @syscalls_unended: those that will never be seen to return, such as exit()
 * @syscalls_open: those in progress at @end_ns, begun since the start
 * @stalled: tasks stalled at @end_ns that last ran on the selected CPUs
 * @overdue: likewise, threads in a cycle that is past its deadline
 * @unfollowed: how often a thread or a cycle was left out for LATMON_MAX_LOOPS, or a full task table
 *
 * Each wait and tick is in exactly one interval, in all of its figures at once. For
 * totals, add the intervals up. The interval's figures stay as they are, for
 * LATMON_IOC_FETCH, until the next snapshot. No CPU is interrupted for it. Fails
 * with ENODATA if the monitor was never started.
 */
struct latmon_snapshot {
	__u32 size;
	__u32 flags;
	__aligned_u64 start_ns;
	__aligned_u64 end_ns;
	__aligned_u64 untracked;
	__u32 unfinished;
	__u32 failed_cpus;
	__aligned_u64 syscalls_unstarted;
	__aligned_u64 syscalls_unended;
	__u32 syscalls_open;
	__u32 stalled;
	__u32 overdue;
	__u32 unfollowed;
};

#define LATMON_IOC_SNAPSHOT _IO(LATMON_IOC_TYPE, 0x48)

enum latmon_part {
	LATMON_PART_CPUS = 0,	      /* &struct latmon_cpu_stats for each of LATMON_CPUS_SEEN */
	LATMON_PART_ROWS = 1,	      /* &struct latmon_row; none without LATMON_CONFIG_ROWS */
	LATMON_PART_UNFINISHED = 2,   /* &struct latmon_wait: the longest LATMON_MAX_UNFINISHED */
	LATMON_PART_MICROSECONDS = 3, /* &struct latmon_microseconds for the same CPUs, or none */
	LATMON_PART_SYSCALLS =
		4, /* &struct latmon_syscall_stats; none without LATMON_CONFIG_SYSCALLS */
	LATMON_PART_STALLED = 5, /* &struct latmon_stall: the longest LATMON_MAX_UNFINISHED */
	LATMON_PART_OVERDUE = 6, /* &struct latmon_cycle: likewise */
	LATMON_PART_LOOPS = 7,	 /* &struct latmon_loop; none without LATMON_CONFIG_CYCLES */
	LATMON_PART_SOURCES = 8, /* &struct latmon_source; none without LATMON_CONFIG_NOISE */
};

/**
 * struct latmon_fetch - copies part of the latest snapshot
 * @size: in: sizeof(struct latmon_fetch)
 * @part: in: an &enum latmon_part
 * @buffer: in: points to where the entries go
 * @buffer_size: in: its size; may be 0, to learn @total and @entry_size
 * @first: in: the number of entries to skip
 * @count: out: the whole entries that were copied
 * @total: out: the entries that the part has
 * @entry_size: out: the distance between entries
 * @reserved: zero
 *
 * Unfinished delays come longest first, waits and stalls whatever the thresholds. Fails with ENODATA
 * before the first snapshot.
 */
struct latmon_fetch {
	__u32 size;
	__u32 part;
	__aligned_u64 buffer;
	__u32 buffer_size;
	__u32 first;
	__u32 count;
	__u32 total;
	__u32 entry_size;
	__u32 reserved;
};

#define LATMON_IOC_FETCH _IO(LATMON_IOC_TYPE, 0x49)

/**
 * struct latmon_symbol - names a kernel frame
 * @size: in: sizeof(struct latmon_symbol)
 * @reserved: zero
 * @frame: in: from a &struct latmon_stack, while the same module is loaded
 * @function: out: the function that holds it
 * @module: out: its module, or empty
 *
 * Fails with ENOENT if nothing has that frame any more, and EPERM under lockdown.
 */
struct latmon_symbol {
	__u32 size;
	__u32 reserved;
	__aligned_u64 frame;
	char function[128];
	char module[64];
};

#define LATMON_IOC_GET_SYMBOL _IO(LATMON_IOC_TYPE, 0x4a)

#define LATMON_MAX_AFTER_NS 60000000000ULL

/**
 * struct latmon_trigger - which outliers stop the overwriting
 * @size: sizeof(struct latmon_trigger)
 * @reserved: zero
 * @threshold_ns: an outlier whose delay or lateness is at least this is a spike; at first
 *	LATMON_NEVER. A stall counts without its excused part, and a missed cycle always does.
 * @floor_ns: a spike below this is only counted, which lets a reader limit its rate
 * @after_ns: how long the rings go on after the spike that fires the trigger
 *
 * It can be set at any time, and leaves the trigger's state alone. Fails with ERANGE past
 * LATMON_MAX_AFTER_NS. This ioctl and the next four fail with EOPNOTSUPP without
 * LATMON_CONFIG_OVERWRITE.
 */
struct latmon_trigger {
	__u32 size;
	__u32 reserved;
	__aligned_u64 threshold_ns;
	__aligned_u64 floor_ns;
	__aligned_u64 after_ns;
};

#define LATMON_IOC_SET_TRIGGER _IO(LATMON_IOC_TYPE, 0x4b)

/**
 * struct latmon_spike - the trigger's state
 * @size: in: sizeof(struct latmon_spike). The rest is output.
 * @reserved: zero
 * @until_ns: LATMON_NEVER while armed; once fired, when the rings stop; 0 while frozen
 * @time_ns: while frozen, that of the spike that fired it, if one did; otherwise 0
 * @delay_ns: likewise, its delay or lateness
 * @skipped: spikes since the start that neither fired it nor were kept after one that did
 */
struct latmon_spike {
	__u32 size;
	__u32 reserved;
	__aligned_u64 until_ns;
	__aligned_u64 time_ns;
	__aligned_u64 delay_ns;
	__aligned_u64 skipped;
};

#define LATMON_IOC_GET_SPIKE _IO(LATMON_IOC_TYPE, 0x4c)

/*
 * These take 0 as their argument. FREEZE works whether or not the trigger has fired, and
 * fails with ENODATA before the start and EALREADY while frozen. THAW arms the trigger
 * again, and fails with EALREADY unless frozen. FIRE is a spike of 0 ns with no record or count,
 * and fails with ENODATA unless the monitor runs. None interrupts any CPU.
 */
#define LATMON_IOC_FREEZE _IO(LATMON_IOC_TYPE, 0x4d)
#define LATMON_IOC_THAW	  _IO(LATMON_IOC_TYPE, 0x4e)
#define LATMON_IOC_FIRE	  _IO(LATMON_IOC_TYPE, 0x4f)

#define LATMON_MAX_STACK_COPY 32768

/**
 * struct latmon_stack_copy - the top of a user stack, for unwinding without frame pointers
 * @size: sizeof(struct latmon_stack_copy)
 * @tid: in: the thread
 * @buffer: in: the address of room for the bytes from @sp on
 * @buffer_size: in: its size; out: how many it has got
 * @cpu: in: the CPU that took it, or LATMON_NONE for any
 * @ip: in: the first frame of the user stack in a record
 * @from_ns: in: the earliest time that it may be of
 * @to_ns: in: and the latest; out: its own
 * @sp: out: the stack pointer
 * @fp: out: the frame pointer
 * @lr: out: the link register, on arm64
 *
 * After KEEP_STACKS, which fails with EBUSY once the monitor has started, each user stack that is
 * taken of a 64-bit task is also copied, if the task passes the filter and is in the monitor's PID
 * namespace. A copy has the time_ns of its sample or stall; that of a cause is within the delay.
 *
 * The process that opened the device then gets no BLOCK records of its own sleeps.
 *
 * Each CPU keeps its latest 512 KiB of them, or 4 MiB with LATMON_CONFIG_SAMPLES, apart from its
 * ring. GET_STACK gives the latest that matches, or fails with ENOENT.
 *
 * A stack can hold secrets, so both fail with EPERM unless the caller has CAP_SYS_PTRACE or
 * CAP_SYS_ADMIN in the initial user namespace, and is in the monitor's PID namespace.
 */
struct latmon_stack_copy {
	__u32 size;
	__u32 tid;
	__aligned_u64 buffer;
	__u32 buffer_size;
	__u32 cpu;
	__aligned_u64 ip;
	__aligned_u64 from_ns;
	__aligned_u64 to_ns;
	__aligned_u64 sp;
	__aligned_u64 fp;
	__aligned_u64 lr;
};

#define LATMON_IOC_KEEP_STACKS _IO(LATMON_IOC_TYPE, 0x50)
#define LATMON_IOC_GET_STACK   _IO(LATMON_IOC_TYPE, 0x51)

#endif /* _UAPI_LATMON_H */
