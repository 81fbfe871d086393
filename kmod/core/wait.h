/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One task's wait, from sched_waking or its switch-out to its switch-in.
 *
 * A waking can come while the task is still switching out, on another CPU and under
 * another lock. So each event has its own fields for the wait's times, and the
 * switch-in, which the scheduler orders after both, decides what they meant.
 */
#ifndef _LATMON_CORE_WAIT_H
#define _LATMON_CORE_WAIT_H

#include "env.h"

#define LATMON_MOVES	4
#define LATMON_MAX_LEGS (LATMON_MOVES + 1)

/* A waiting task left a CPU's queue for another's. */
struct latmon_move {
	u64 after_ns : 47;	 /* since the wait began */
	u64 maybe_throttled : 1; /* from then on, so that nobody can be blamed for that leg */
	u64 from_cpu : 16;
};

/* In &latmon_slot.policy: each event of the task has to look at &latmon_slot.stall. */
#define LATMON_SLOW_PATH 0xff

/* What trace/stall.h keeps for a task. Unless noted, only it and its switches write this. */
struct latmon_stall_state {
	union {
		const void *lock; /* the kernel's lock that it contends for */
		u64 reclaim_ns;	  /* while @reclaims: since when */
	};
	union {
		const void *owner; /* of the lock when the task blocked; only compared */
		u64 cgroup_id;	   /* for LATMON_CAUSE_MEMORY and _FROZEN */
	};
	union {
		u32 holder_link; /* written by its waker */
		u32 limit_pages; /* for LATMON_CAUSE_MEMORY */
	};
	u32 last_link; /* its latest entry in a log of holders; a first waiter clears it */
	u64 timer_ns;  /* the expiry of its last timed sleep */
	u64 exec_ns;   /* of its process */
	u64 waited_ns; /* when its latest waiter blocked, or it last waited for an rwsem itself */
	atomic_t waiters; /* for locks that it owns */
	u16 timer_nvcsw;  /* the low bits of its nvcsw when it armed that timer */
	u8 reason;	  /* of the sleep that it is in, or 0 */
	u8 lock_type;
	u8 name;	 /* for LATMON_CAUSE_MEMORY, a LATMON_NAME_* */
	u8 reclaims;	 /* how deep it is in reclaim and compaction */
	u8 sample_order; /* the logarithm of the time since @waited_ns at its last sample */
	bool released;	 /* by its waker: @owner let go of the lock */
	bool cut_short;	 /* by its waker: the freezer has ended its sleep */
	bool starting;	 /* it has not slept by choice since @exec_ns */
	bool had_rt;	 /* it was real-time; in a leader's slot, any of its threads was */
};

/* All that is kept for a task. An ordinary wait touches only the first cache line. */
struct latmon_slot {
	const void *task; /* a key, never followed; NULL if the slot is free */
	u64 out_ns;	  /* its latest switch-out; written under its run-queue lock */

	/*
	 * latmon_quota_task_group() when its wait began, or what latmon_throttle_boosting() left.
	 * Only compared. Written under either of the two locks that a change of group takes.
	 */
	const void *task_group;

	/* Written by the waker, under the task's pi_lock. */
	u64 waking_ns; /* 0 if there was none since the switch-in */
	union {
		u64 timer_due_ns; /* for LATMON_WAKER_TIMER */
		struct {
			u32 waker_tid; /* for an interrupt or softirq, the id of its name */
			u32 waker_pid;
		};
	};
	char waker_name[LATMON_COMM_LEN];
	u16 waker_cpu;
	u8 waker_type;

	u8 policy; /* the task's when it was last on the slow path, or LATMON_SLOW_PATH */

	/* Written under the task's run-queue lock. */
	bool preempted;
	u8 move_count;
	/* Where each monitor last kept its row. The first of these hints ends the first line. */
	u16 row[LATMON_MAX_MONITORS];
	u16 lineage; /* the monitors that follow it as someone's descendant */
	struct latmon_move moves[LATMON_MOVES];
	struct latmon_stall_state stall;
} __aligned(64);

static_assert(offsetof(struct latmon_slot, row[1]) == 64 && sizeof(struct latmon_slot) == 192);

/* The part of a wait spent in one CPU's queue. It ends where the next begins. */
struct latmon_leg {
	u64 start_ns;
	u32 cpu; /* LATMON_NONE if what happened there cannot be told */
};

/* The fast clock can step back by nanoseconds when timekeeping is updated. */
static __always_inline u64 latmon_elapsed(u64 start_ns, u64 now)
{
	return max(now, start_ns) - start_ns;
}

static __always_inline void latmon_wait_waking(struct latmon_slot *slot, u64 now)
{
	slot->waker_type = LATMON_WAKER_NONE;
	/* Pairs with latmon_copy_off_cpu_slot(). */
	smp_store_release(&slot->waking_ns, now);
}

/* After latmon_wait_waking(). A timer with slack can fire before it is due. */
static inline void latmon_wait_by_timer(struct latmon_slot *slot, u64 now, u64 due_ns, u32 cpu)
{
	WRITE_ONCE(slot->timer_due_ns, min(due_ns, now));
	WRITE_ONCE(slot->waker_cpu, cpu);
	/* Pairs with latmon_copy_off_cpu_slot(). */
	smp_store_release(&slot->waker_type, LATMON_WAKER_TIMER);
}

static __always_inline void latmon_wait_switch_out(struct latmon_slot *slot, u64 now, bool runnable)
{
	slot->out_ns = now;
	WRITE_ONCE(slot->preempted, runnable);
}

/* Forgets a waking that found the task still running, unless another has come since. */
static inline void latmon_wait_drop_waking(struct latmon_slot *slot, u64 waking_ns)
{
	cmpxchg(&slot->waking_ns, waking_ns, 0);
}

/* When the wait of a task that is off the CPU began, or 0 if that was not seen. */
static __always_inline u64 latmon_wait_start(const struct latmon_slot *slot)
{
	u64 waking_ns;

	if (slot->preempted)
		return slot->out_ns;
	waking_ns = READ_ONCE(slot->waking_ns);
	return waking_ns ? max(waking_ns, slot->out_ns) : 0;
}

static __always_inline enum latmon_kind latmon_wait_kind(const struct latmon_slot *slot)
{
	return slot->preempted ? LATMON_KIND_PREEMPTED : LATMON_KIND_WAKEUP;
}

/* A waking can rewrite a preempted task's waker at any time, and begins no wait. */
static __always_inline bool latmon_wait_is_timer(const struct latmon_slot *slot)
{
	return slot->waker_type == LATMON_WAKER_TIMER && !slot->preempted;
}

/*
 * On PREEMPT_RT a task can hold up its own soft timer by running. It was not late for as
 * long as it ran, so lateness counts from its switch-out at the earliest.
 */
static __always_inline u64 latmon_wait_due_to_waking(const struct latmon_slot *slot)
{
	return latmon_elapsed(max(slot->timer_due_ns, slot->out_ns), slot->waking_ns);
}

/* The same for any wait. */
static __always_inline u64 latmon_wait_timer_late(const struct latmon_slot *slot)
{
	return latmon_wait_is_timer(slot) ? latmon_wait_due_to_waking(slot) : 0;
}

static __always_inline void latmon_wait_switch_in(struct latmon_slot *slot)
{
	WRITE_ONCE(slot->waking_ns, 0);
	WRITE_ONCE(slot->preempted, false);
	slot->move_count = 0;
}

void latmon_wait_move(struct latmon_slot *slot, u64 now, u32 from_cpu, bool maybe_throttled);
unsigned int latmon_wait_legs(const struct latmon_slot *slot, u64 start_ns, u64 end_ns, u32 cpu,
			      struct latmon_leg legs[LATMON_MAX_LEGS]);

#endif /* _LATMON_CORE_WAIT_H */
