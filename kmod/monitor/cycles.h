/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One monitor's cycles. A thread is followed on every CPU, since it can migrate, and a cycle
 * belongs to the one where it ends. Each part uses only those above it.
 */
#ifndef _LATMON_CYCLES_H
#define _LATMON_CYCLES_H

#include <linux/seqlock.h>

#include "monitor/types.h"
#include "trace/probes.h"
#include "trace/tasks.h"

/* Only the thread itself and its switches write this, with interrupts off, unless noted. */
struct latmon_thread {
	seqcount_t seq;			/* for a snapshot's look at it; survives reuse */
	const struct task_struct *task; /* only compared; NULL while it is free */
	struct latmon_slot
		*slot; /* never NULL again, since a snapshot follows it before it checks @seq */
	u64 exec_ns;   /* as in its slot, to tell when it has become another program */

	bool in_call;
	bool interrupted; /* it has left @visit for a signal */
	struct latmon_visit visit;
	struct latmon_call *latest;    /* the call that it last returned from */
	struct latmon_handoff handoff; /* written by its waker */
	u64 woken;		       /* a hash set of those that it has woken since then */
	const struct hrtimer *timer;   /* the last that it armed; only compared */
	u64 timer_ns;		       /* the expiry of that, until a call has returned after it */

	u64 until_sample_ns; /* of its CPU time; 0 while it is not sampled */
	u64 first_sample_ns; /* that, at the start of its latest cycle */
	u64 sample_step_ns;
	unsigned int samples;

	u32 row; /* where its entry was in the latest interval that had one */
	struct latmon_cadence cadence;
	struct latmon_loop_finder finder;
};

/* One interval's entries. A thread is the only writer of its own. */
struct latmon_loops {
	atomic_t used; /* can pass LATMON_MAX_LOOPS */
	atomic_t unfollowed;
	struct latmon_loop rows[LATMON_MAX_LOOPS];
};

struct latmon_cycles {
	struct latmon_monitor *monitor;

	/* Copies from its settings, which are rewritten as others change. */
	u32 flags;
	u32 loop_syscall;
	u64 loop_object;
	u64 deadline_ns;

	struct latmon_loops loops[2];
	DECLARE_BITMAP(in_use, LATMON_MAX_LOOPS);
	struct latmon_thread threads[LATMON_MAX_LOOPS];
	u16 by_slot[]; /* an index into @threads, counted from 1 */
};

/* loops.c */

/* To be freed with vfree(). */
struct latmon_cycles *latmon_cycles_create(struct latmon_monitor *monitor);
size_t latmon_cycles_memory(void);
void latmon_loops_clear(struct latmon_loops *loops);

static inline u32 latmon_loops_count(const struct latmon_loops *loops)
{
	return min_t(u32, atomic_read(&loops->used), LATMON_MAX_LOOPS);
}

/* 0 if @task has none. */
static inline u64 latmon_deadline_of(const struct latmon_cycles *cycles,
				     const struct task_struct *task)
{
	return cycles->deadline_ns ?: task->policy == SCHED_DEADLINE ? task->dl.dl_deadline : 0;
}

/* NULL if @task, whose @slot may be NULL, is not followed. */
static __always_inline struct latmon_thread *latmon_thread_of(struct latmon_cycles *cycles,
							      const struct task_struct *task,
							      const struct latmon_slot *slot)
{
	const unsigned int index = slot ? READ_ONCE(cycles->by_slot[slot - latmon_tasks.slots]) : 0;

	return index && READ_ONCE(cycles->threads[index - 1].task) == task ?
		       &cycles->threads[index - 1] :
		       NULL;
}

/* These three are for the current task, under latmon_read_lock(). @mcpu is this CPU's, or NULL. */
struct latmon_thread *latmon_thread_follow(struct latmon_cycles *cycles,
					   struct latmon_monitor_cpu *mcpu,
					   struct latmon_slot *slot);
void latmon_thread_count(struct latmon_monitor_cpu *mcpu, struct latmon_thread *thread,
			 const struct latmon_stage *stage, u8 flags, u64 now);
void latmon_thread_free(struct latmon_cycles *cycles, struct latmon_thread *thread);

/* Takes the waking that @slot has, of a thread that slept by choice, into @visit. */
void latmon_thread_woken(struct latmon_visit *visit, const struct latmon_thread *thread,
			 const struct latmon_slot *slot);

/* Under RCU: the cycle that @task is in, if that is past its deadline. With @logged, fit to explain. */
bool latmon_cycles_overdue(struct latmon_cycles *cycles, struct task_struct *task, u64 now,
			   bool logged, struct latmon_delay *delay);

/* cycle_samples.c */

void latmon_cycle_sampler_init(struct latmon_monitor_cpu *mcpu);

/* For a thread on @mcpu's CPU, under latmon_read_lock(). Each takes a NULL @mcpu. */
void latmon_cycle_sampler_begin(struct latmon_monitor_cpu *mcpu, struct latmon_thread *thread,
				u64 now);
void latmon_cycle_sampler_end(struct latmon_monitor_cpu *mcpu, struct latmon_thread *thread);
void latmon_cycle_sampler_resume(struct latmon_monitor_cpu *mcpu, struct latmon_thread *thread,
				 u64 now);
void latmon_cycle_sampler_pause(struct latmon_monitor_cpu *mcpu, struct latmon_thread *thread,
				u64 now);

/* cycles.c */

extern const struct latmon_probe latmon_cycle_probes[];

/* By monitor index, a bit for each that runs. */
extern unsigned long latmon_cycle_monitors;

static __always_inline bool latmon_cycles_are_followed(void)
{
	return READ_ONCE(latmon_cycle_monitors);
}

/* Under latmon_control_lock, while those are registered. Both take NULL too. */
void latmon_cycles_start(struct latmon_cycles *cycles);
void latmon_cycles_stop(struct latmon_cycles *cycles);

/* Outside latmon_read_lock(), before the switch has changed @slot. A followed task is on the slow path. */
void latmon_cycles_switch_out(const struct task_struct *task, const struct latmon_slot *slot,
			      u64 now);
void latmon_cycles_switch_in(const struct task_struct *task, const struct latmon_slot *slot,
			     u64 now);

#endif /* _LATMON_CYCLES_H */
