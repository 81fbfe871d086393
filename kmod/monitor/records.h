/* SPDX-License-Identifier: GPL-2.0 */
/* How a record gets from a probe to its reader. Each part uses only those above it. */
#ifndef _LATMON_RECORDS_H
#define _LATMON_RECORDS_H

#include "monitor/types.h"
#include "trace/probes.h"

/* wait_record.c */

#define LATMON_WAIT_RECORD_SIZE(causes, stacks)                                \
	(sizeof(struct latmon_wait) + (causes) * sizeof(struct latmon_cause) + \
	 (stacks) * sizeof(u64) * LATMON_STACK_DEPTH)
#define LATMON_MAX_WAIT_RECORD LATMON_WAIT_RECORD_SIZE(LATMON_MAX_CAUSES, LATMON_NAMED_CAUSES)

/* A stall has its own frames, and for a lock its holders, between its fields and its causes. */
#define LATMON_STALL_HOLDERS_OFFSET \
	(sizeof(struct latmon_stall) + 2 * LATMON_MAX_STALL_DEPTH * sizeof(u64))
#define LATMON_STALL_HOLDERS_SIZE (LATMON_MAX_HOLDERS * sizeof(struct latmon_task))
#define LATMON_MAX_STALL_RECORD                                                                 \
	(LATMON_STALL_HOLDERS_OFFSET + LATMON_STALL_HOLDERS_SIZE - sizeof(struct latmon_wait) + \
	 LATMON_WAIT_RECORD_SIZE(LATMON_MAX_CAUSES, LATMON_STALL_STACKS))

static_assert(LATMON_MAX_STALL_RECORD >= LATMON_MAX_WAIT_RECORD);

static_assert(sizeof(struct latmon_cycle) <= LATMON_STALL_HOLDERS_OFFSET);

static inline enum latmon_record_type latmon_delay_type(const struct latmon_delay *delay)
{
	if (latmon_delay_is_cycle(delay))
		return LATMON_RECORD_CYCLE;
	return delay->sleep.cause ? LATMON_RECORD_STALL : LATMON_RECORD_WAIT;
}

/* Not for a wait. */
static inline enum latmon_kind latmon_delay_kind(const struct latmon_delay *delay)
{
	return latmon_delay_is_cycle(delay) ? LATMON_KIND_CYCLE : LATMON_KIND_STALL;
}

/* Who a record is for: a monitor's own reader, or with @alert, whoever listens on netlink. */
struct latmon_recipient {
	const struct latmon_monitor *monitor;
	bool alert;
};

struct pid_namespace *latmon_recipient_ns(struct latmon_recipient recipient);

/* Makes @cause, whose task existed at @seen_ns, fit for @recipient. */
void latmon_cause_export(struct latmon_cause *cause, struct latmon_recipient recipient,
			 u64 seen_ns);

/* Without @explained, for a record that keeps what latmon_wait_record_begin() gives it. */
u32 latmon_wait_record_size(const struct latmon_monitor *monitor, const struct latmon_delay *delay,
			    bool explained);

/*
 * @record is of that size, and zeroed but for its header. If the monitor wants causes, it gets the
 * one cause unknown. Under RCU.
 */
void latmon_wait_record_begin(struct latmon_wait *record, struct latmon_recipient recipient,
			      const struct latmon_delay *delay, struct task_struct *task,
			      const struct latmon_slot *slot);

/* Replaces that cause. @explanation has no more than the record's size allows for. */
void latmon_wait_record_explain(struct latmon_wait *record, struct latmon_recipient recipient,
				const struct latmon_explanation *explanation);

/* For a stall that has room to be explained. */
void latmon_stall_record_put_stacks(struct latmon_stall *record,
				    const struct latmon_monitor *monitor,
				    const struct latmon_stall_stacks *stacks);

/* pending.c */

static __always_inline bool latmon_pending_any(const struct latmon_pending *pending)
{
	/* Who sees none may publish. Pairs with the release in publish(). */
	return smp_load_acquire(&pending->tail) != READ_ONCE(pending->head);
}

/* On the CPU that adds them. Without the lock it can be too high. */
static inline unsigned int latmon_pending_count(const struct latmon_pending *pending)
{
	return pending->head - READ_ONCE(pending->tail);
}

/* On @mcpu->cpu, under latmon_read_lock(). Adding commits the ring too. */
u64 latmon_pending_add(struct latmon_monitor_cpu *mcpu, const struct latmon_pending_wait *wait);
void latmon_pending_commit(struct latmon_monitor_cpu *mcpu);
bool latmon_pending_retract_worst(struct latmon_monitor_cpu *mcpu,
				  const struct latmon_pending_wait *next, enum latmon_kind kind,
				  struct latmon_delay *delay, struct latmon_task *task);

/* Likewise. Gives @stacks to the stall that ended at @end_ns, and @link unless it has one. */
void latmon_pending_amend(struct latmon_monitor_cpu *mcpu, u64 end_ns,
			  const struct latmon_stall_stacks *stacks, u32 link);

/* From any CPU. */
bool latmon_pending_oldest(struct latmon_pending *pending, u64 until_ns,
			   struct latmon_delay *delay);
void latmon_pending_complete(struct latmon_monitor_cpu *mcpu, const struct latmon_delay *delay,
			     const struct latmon_explanation *explanation);
u64 latmon_pending_take_unexplained(struct latmon_pending *pending);

/* output.c */

void latmon_notify_init(struct latmon_notify *notify);
void latmon_notify_arm(struct latmon_notify *notify);
void latmon_notify_record(struct latmon_notify *notify, bool urgent);
long latmon_notify_wake(struct latmon_notify *notify);

/* Takes what reserving gave, NULL too, and hands it back. */
static __always_inline void *latmon_count_record(struct latmon_counters *counters, void *record)
{
	counters->stats.produced++;
	if (unlikely(!record))
		counters->stats.lost++;
	return record;
}

/*
 * On @mcpu->cpu, under latmon_read_lock(). As latmon_ring_reserve() and latmon_ring_commit().
 * A snapshot can swap @mcpu->counters at any time, so callers read it once for each event.
 */
void *latmon_output_reserve(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
			    enum latmon_record_type type, u32 size, u64 now);
void latmon_output_commit(struct latmon_monitor_cpu *mcpu);
/* For a record that is not worth waking the reader for. */
void latmon_output_commit_quietly(struct latmon_monitor_cpu *mcpu);
/* For latmon_budget_choose(). */
unsigned int latmon_ring_pressure(const struct latmon_monitor_cpu *mcpu, bool real_time);
/* For one that latmon_pending_add() has committed. */
void latmon_output_notify(struct latmon_monitor_cpu *mcpu, bool quietly);

/* stall_stacks.c */

/*
 * With interrupts off, before a stall of the current or next task is made pending. @owner is that
 * of a lock which did not wake it, or NULL.
 */
void latmon_stall_stacks_request(const struct task_struct *task, const void *owner, u64 end_ns);

/* Waits for the microseconds until @cpu has amended the stalls that are pending now. */
void latmon_stall_stacks_sync(unsigned int cpu);
void latmon_stall_stacks_exit(void);

/* remote.c */

typedef void latmon_remote_fn(struct task_struct *task, void *data);

/*
 * Has the worker call @fn with the memory of @task as the current one, on a copy of @data. If the
 * worker is starved, the caller calls it without that memory, and the worker may yet do so too.
 */
void latmon_remote_call(struct task_struct *task, latmon_remote_fn *fn, void *data, size_t size);
void latmon_remote_serve(void);
void latmon_remote_exit(void);

/* finish.c */

/* What the worker does in each round. Returns in how many jiffies it needs the next. */
long latmon_finish_all(void);

/* The worker's, while any monitor wants causes. */
extern struct latmon_explainer *latmon_worker_explainer;

/* Under latmon_control_lock. Removing comes after the monitor's CPUs are detached, and finishes. */
void latmon_finish_add(struct latmon_monitor *monitor);
void latmon_finish_remove(struct latmon_monitor *monitor);

bool latmon_monitor_has_pending(const struct latmon_monitor *monitor);

/* Explains, in the caller's own time, the waits of @monitor that have ended by now. May sleep. */
void latmon_finish_pending(struct latmon_monitor *monitor);

/* trigger.c */

static inline bool latmon_trigger_is_armed(const struct latmon_trigger_state *trigger)
{
	return READ_ONCE(trigger->until_ns) == LATMON_NEVER;
}

void latmon_trigger_init(struct latmon_trigger_state *trigger);

/* Under latmon_read_lock(), before the record. If it returns true, it fired: do not thin that. */
bool latmon_trigger_spike(struct latmon_monitor_cpu *mcpu, u64 delay_ns, bool thinned, u64 now);

/* The same for a delay that is a spike only from the trigger's threshold on. */
static inline bool latmon_trigger_offer(struct latmon_monitor_cpu *mcpu, u64 delay_ns, bool thinned,
					u64 now)
{
	return delay_ns >= READ_ONCE(mcpu->monitor->trigger.settings.threshold_ns) &&
	       latmon_trigger_spike(mcpu, delay_ns, thinned, now);
}

extern const struct latmon_probe latmon_request_probes[];

/* Under monitor->lock. */
int latmon_trigger_set(struct latmon_monitor *monitor, const struct latmon_trigger *settings);
int latmon_trigger_describe(const struct latmon_monitor *monitor, struct latmon_spike *spike);
int latmon_trigger_fire(struct latmon_monitor *monitor);
int latmon_trigger_freeze(struct latmon_monitor *monitor);
int latmon_trigger_thaw(struct latmon_monitor *monitor);

#endif /* _LATMON_RECORDS_H */
