// SPDX-License-Identifier: GPL-2.0
/* Writing the logs of what the holders of locks do, which explain.c reads. */
#include <linux/irq.h>
#include <linux/sched/signal.h>

#include "trace/stall.h"

/* A shorter wait for a lock is not worth an entry, which would push out an older one. */
#define MIN_WAIT_NS (20 * NSEC_PER_USEC)
/* A running holder is sampled after 262 us, and then whenever that time has doubled. */
#define FIRST_SAMPLE_ORDER 18

/* Returns the link to @place, which is the one that was appended. */
static u32 commit_entry(struct latmon_cpu_trace *trace, struct latmon_holder_entry *place,
			struct task_struct *task)
{
	latmon_identity_capture(&place->task, task);
	latmon_log_commit(&trace->holders);
	return (smp_processor_id() + 1) << LATMON_LINK_BITS |
	       (trace->holders.count - 1) % BIT(LATMON_LINK_BITS);
}

/* With interrupts off. The caller sets all of @entry but its task. Returns the link to it. */
static u32 log_entry(struct task_struct *task, const struct latmon_holder_entry *entry)
{
	struct latmon_cpu_trace *trace = latmon_cpu_trace_of(this_cpu_ptr(&latmon_cpus));
	struct latmon_holder_entry *place;

	if (!trace)
		return LATMON_LINK_LOST;
	place = latmon_log_append(&trace->holders);
	*place = *entry;
	return commit_entry(trace, place, task);
}

/* Each cycle of a loop comes here, so the entry is made in its place. */
void latmon_holder_switch_in(struct latmon_slot *slot, struct task_struct *task, u64 now)
{
	struct latmon_cpu_trace *trace = latmon_cpu_trace_of(this_cpu_ptr(&latmon_cpus));
	struct latmon_holder_entry *place;
	u32 link = LATMON_LINK_LOST;

	if (trace) {
		place = latmon_log_append(&trace->holders);
		latmon_off_cpu_capture(&place->delay, task, task_pt_regs(task), slot, now);
		place->previous = READ_ONCE(slot->stall.last_link);
		place->stack = 0;
		place->lock = 0;
		link = commit_entry(trace, place, task);
	}
	WRITE_ONCE(slot->stall.last_link, link);
}

void latmon_holder_log(struct latmon_slot *slot, struct task_struct *task,
		       const struct latmon_delay *delay)
{
	const struct latmon_holder_entry entry = { *delay,
						   .previous = READ_ONCE(slot->stall.last_link) };

	WRITE_ONCE(slot->stall.last_link, log_entry(task, &entry));
}

/* Anyone may send a signal, and another process may be named as an owner only by accident. */
static bool is_release(const struct latmon_stall_state *state, const struct task_struct *waiter)
{
	return state->lock_type < LATMON_LOCK_FUTEX || waiter->mm == current->mm ||
	       current->flags & PF_EXITING ||
	       syscall_get_nr(current, task_pt_regs(current)) == __NR_futex;
}

/* Readers leave no owner. But whoever wakes a writer has released the lock, or else waited too. */
static bool is_last_reader(const struct latmon_slot *slot, struct task_struct *waiter,
			   const struct latmon_slot *own)
{
	const struct latmon_stall_state *state = &slot->stall;

	return !state->owner && !signal_pending(waiter) && own->stall.lock != state->lock &&
	       READ_ONCE(own->stall.waited_ns) < slot->out_ns &&
	       (state->lock_type == LATMON_LOCK_RWSEM ||
		state->lock_type == LATMON_LOCK_RT_READERS);
}

/* Of a task that is asleep on a lock, under its pi_lock. */
static unsigned long lock_address(const struct latmon_stall_state *state, struct task_struct *task)
{
	unsigned long args[6];

	syscall_get_arguments(task, task_pt_regs(task), args);
	return state->lock_type >= LATMON_LOCK_FUTEX ? args[0] : (unsigned long)state->lock;
}

/*
 * A lock with several waiters passes from one to the next. If the current task, with @own, got it
 * from the owner that @slot's task found, then that owner's release counts for both.
 */
static bool passes_on(const struct latmon_slot *slot, struct task_struct *task,
		      const struct latmon_stall_state *own, u64 now)
{
	struct latmon_holder_entry release;

	return own->released && own->owner == slot->stall.owner &&
	       latmon_holder_read(own->holder_link, now, &release) &&
	       release.delay.end_ns > slot->out_ns &&
	       release.lock == lock_address(&slot->stall, task);
}

/* Not inline, so that other wakings do not clear @release. */
static noinline void note_release(struct latmon_slot *slot, struct task_struct *task, u64 now)
{
	struct latmon_holder_entry release = { .previous = LATMON_LINK_LOST };
	const struct latmon_slot *own = latmon_stall_own_slot();
	struct latmon_stall_state *state = &slot->stall;

	if (!own || !is_release(state, task))
		return;
	if (state->owner == current) {
		state->released = true;
		release.previous = READ_ONCE(own->stall.last_link);
	} else if (passes_on(slot, task, &own->stall, now)) {
		state->released = true;
		WRITE_ONCE(state->holder_link, own->stall.holder_link);
		return;
	} else if (!is_last_reader(slot, task, own)) {
		return;
	}
	if (now < slot->out_ns + MIN_WAIT_NS)
		return;
	latmon_delay_empty(&release.delay, now);
	release.lock = lock_address(state, task);
	WRITE_ONCE(state->holder_link, log_entry(current, &release));
}

void latmon_holder_waking(struct latmon_slot *slot, struct task_struct *task, u64 now)
{
	struct latmon_stall_state *state = &slot->stall;

	if (task->jobctl & JOBCTL_TRAP_FREEZE && !READ_ONCE(state->reason))
		state->cut_short = true;
	/* Pairs with the release in latmon_stall_sleep(). */
	if (in_task() && smp_load_acquire(&state->reason) == LATMON_CAUSE_LOCK)
		note_release(slot, task, now);
}

void latmon_holder_sample(struct latmon_slot *slot, struct pt_regs *regs, u64 now)
{
	struct latmon_cpu_trace *trace = latmon_cpu_trace_of(this_cpu_ptr(&latmon_cpus));
	struct latmon_holder_entry sample = { .previous = READ_ONCE(slot->stall.last_link) };

	latmon_delay_empty(&sample.delay, now);
	if (trace && regs) {
		sample.stack =
			latmon_stacks_keep(&trace->stacks, regs, trace->history.runs->count, true);
		latmon_user_stack_copy(current, task_pt_regs(current), now);
		sample.delay.sleep.syscall = latmon_syscall_of(current, task_pt_regs(current));
	}
	WRITE_ONCE(slot->stall.last_link, log_entry(current, &sample));
}

u32 latmon_holder_log_stage(const struct latmon_stage *stage)
{
	struct latmon_holder_entry entry = { .previous = LATMON_LINK_LOST };

	latmon_delay_of_stage(&entry.delay, stage, stage->end_ns);
	return log_entry(current, &entry);
}

void latmon_holder_interrupt(u64 now)
{
	struct latmon_slot *slot = latmon_stall_own_slot();
	struct pt_regs *regs = get_irq_regs();
	unsigned int order;

	if (!slot)
		return;
	latmon_stall_update_path(slot, current, now);
	order = ilog2(latmon_elapsed(READ_ONCE(slot->stall.waited_ns), now) | 1);
	if (!regs || !atomic_read(&slot->stall.waiters) || order < FIRST_SAMPLE_ORDER ||
	    order <= READ_ONCE(slot->stall.sample_order))
		return;
	WRITE_ONCE(slot->stall.sample_order, order);
	latmon_holder_sample(slot, regs, now);
}

/* The tasks that each wait for the next, as they are looked at. */
struct chain {
	u64 now;
	unsigned int count;
	u16 circle;
	const struct task_struct *tasks[1 + LATMON_MAX_HOLDERS];
};

/* What the holder of a lock is doing. */
struct holder {
	struct latmon_holder_entry entry;
	struct task_struct *owner; /* of a lock that it waits for itself, or NULL */
	bool same_owner;	   /* that one has had it as a waiter all the while */
};

/* The stack goes as soon as a task has died. */
static bool copy_user_regs(struct pt_regs *regs, struct task_struct *task)
{
	return !copy_from_kernel_nofault(regs, task_pt_regs(task), sizeof(*regs));
}

/* Who has the lock now, of those whose word may be taken for it without a waking. */
static struct task_struct *present_owner(struct task_struct *task, struct pt_regs *regs,
					 const struct latmon_stall_state *state)
{
	struct task_struct *owner;

	if (latmon_find_lock(task, regs, state, &owner) >= LATMON_LOCK_FUTEX && owner &&
	    owner->mm != task->mm)
		return NULL;
	return owner;
}

/* Not inline, which keeps the copies out of the frames of log_holder(). */
static noinline void look_at(struct holder *holder, struct task_struct *task, u64 now)
{
	const unsigned long switches = latmon_switch_count(task);
	const struct latmon_slot *live = latmon_table_find(&latmon_tasks, task);
	struct latmon_slot slot;
	struct pt_regs regs;

	holder->entry.previous = live ? READ_ONCE(live->stall.last_link) : LATMON_LINK_LOST;
	if (latmon_copy_off_cpu_slot(task, switches, &slot) && copy_user_regs(&regs, task)) {
		const bool blocked = slot.stall.reason == LATMON_CAUSE_LOCK && !slot.waking_ns &&
				     slot.out_ns < now;

		latmon_off_cpu_capture(&holder->entry.delay, task, &regs, &slot, now);
		holder->owner = blocked ? present_owner(task, &regs, &slot.stall) : NULL;
		holder->same_owner = holder->owner == slot.stall.owner;
		if (latmon_stayed_off_cpu(task, switches))
			return;
	}
	latmon_delay_empty(&holder->entry.delay, now);
	holder->owner = NULL;
}

/*
 * Under RCU: logs what @task is doing now, after the holders that it waits for in turn. Without
 * @followed, nothing is known of what it did before. Returns the link.
 */
static u32 log_holder(struct chain *chain, struct task_struct *task, bool followed)
{
	struct holder holder = {};
	unsigned long flags;
	unsigned int i;
	u32 link;

	for (i = 0; i < chain->count; i++) {
		if (chain->tasks[i] == task) {
			chain->circle = GENMASK(chain->count - 1, i);
			return LATMON_NO_LINK;
		}
	}
	if (chain->count == ARRAY_SIZE(chain->tasks))
		return LATMON_NO_LINK;
	chain->tasks[chain->count++] = task;
	look_at(&holder, task, chain->now);
	if (holder.owner)
		holder.entry.delay.sleep.link = log_holder(chain, holder.owner, holder.same_owner);
	if (!followed)
		holder.entry.previous = LATMON_LINK_LOST;
	local_irq_save(flags);
	link = log_entry(task, &holder.entry);
	local_irq_restore(flags);
	return link;
}

u32 latmon_holder_look(struct task_struct *task, u64 now)
{
	struct chain chain = { .now = now };

	return log_holder(&chain, task, true);
}

u32 latmon_holder_confirm(const void *owner, u64 now)
{
	struct chain chain = { .now = now, .count = 1, .tasks = { current } };
	const struct latmon_slot *slot = latmon_stall_own_slot();
	struct task_struct *present;
	u32 link = LATMON_NO_LINK;

	rcu_read_lock();
	present = slot ? present_owner(current, task_pt_regs(current), &slot->stall) : NULL;
	if (present && present == owner)
		link = log_holder(&chain, present, true);
	rcu_read_unlock();
	return link;
}

/* Under RCU. A task in reclaim may be running, so its figures are only as of some recent moment. */
static bool observe_reclaim(struct latmon_open_stall *stall, struct task_struct *task,
			    struct pt_regs *regs, const struct latmon_slot *live)
{
	/* The task writes it meanwhile, which the check of reclaim_ns finds out. */
	stall->slot = data_race(*live);
	if (!stall->slot.stall.reclaims || stall->slot.stall.reclaim_ns >= stall->now)
		return false;
	latmon_reclaim_capture(&stall->delay, task, regs, &stall->slot, stall->now);
	stall->delay.sleep.link = latmon_holder_look(task, stall->now);
	return READ_ONCE(live->stall.reclaim_ns) == stall->slot.stall.reclaim_ns;
}

/* Under RCU. */
static bool observe(struct latmon_open_stall *stall, struct task_struct *task)
{
	const struct latmon_slot *live = latmon_table_find(&latmon_tasks, task);
	struct chain chain = { .now = stall->now, .count = 1, .tasks = { task } };
	const unsigned long switches = latmon_switch_count(task);
	const struct latmon_slot *slot = &stall->slot;
	struct task_struct *owner = NULL;
	struct pt_regs regs;
	u64 start_ns;

	if (!live || !copy_user_regs(&regs, task))
		return false;
	if (READ_ONCE(live->stall.reclaims))
		return observe_reclaim(stall, task, &regs, live);
	if (!latmon_copy_off_cpu_slot(task, switches, &stall->slot))
		return false;
	start_ns = latmon_stall_start(slot);
	if (!start_ns || start_ns >= stall->now || !copy_user_regs(&regs, task))
		return false;
	latmon_off_cpu_capture(&stall->delay, task, &regs, slot, stall->now);
	stall->delay.sleep.start_ns = start_ns;
	if (slot->stall.reason == LATMON_CAUSE_LOCK && !slot->waking_ns)
		owner = present_owner(task, &regs, &slot->stall);
	if (owner)
		stall->delay.sleep.link = log_holder(&chain, owner, owner == slot->stall.owner);
	stall->circle = chain.circle;
	latmon_stack_of_sleeper(&stall->stacks, task, &regs);
	latmon_user_stack_copy(task, &regs, stall->now);
	return latmon_stayed_off_cpu(task, switches);
}

void latmon_stall_observe(struct task_struct *task, void *data)
{
	struct latmon_open_stall *stall = data;

	rcu_read_lock();
	stall->found = READ_ONCE(latmon_stalls_wanted) && observe(stall, task);
	rcu_read_unlock();
}
