// SPDX-License-Identifier: GPL-2.0
/* The reason of each sleep. Mostly under a run-queue lock: no wakeup, allocation or fault. */
#include <linux/memcontrol.h>

#include "trace/explain.h"
#include "trace/stall.h"

/* Users may nest cgroups without limit. */
#define MAX_CGROUP_LEVELS 16
/* A charge that fails leaves the usage this near to memory.max: a huge page and a batch. */
#define NEAR_MAX_PAGES (PMD_SIZE / PAGE_SIZE + 64)

bool latmon_stalls_wanted __read_mostly;

struct latmon_slot *latmon_stall_own_slot(void)
{
	struct latmon_cpu *cpu = this_cpu_ptr(&latmon_cpus);

	if (!READ_ONCE(latmon_stalls_wanted) || !current->pid)
		return NULL;
	if (cpu->task != current) {
		cpu->slot = latmon_table_search_or_claim(&latmon_tasks, current);
		cpu->task = cpu->slot ? current : NULL;
	}
	return cpu->slot;
}

/* A task that is exiting may have had its last switch, and then nothing would free a new slot. */
static struct latmon_slot *slot_of_other(struct task_struct *task)
{
	if (READ_ONCE(task->flags) & PF_EXITING)
		return latmon_table_find(&latmon_tasks, task);
	return latmon_table_get(&latmon_tasks, task);
}

static bool is_real_time(const struct task_struct *task)
{
	return task->normal_prio < MAX_RT_PRIO;
}

void latmon_stall_note_real_time(struct task_struct *task)
{
	struct latmon_slot *leader;

	if (!is_real_time(task) || !latmon_task_can_stall(task))
		return;
	leader = slot_of_other(READ_ONCE(task->group_leader));
	if (leader && !READ_ONCE(leader->stall.had_rt))
		WRITE_ONCE(leader->stall.had_rt, true);
}

void latmon_stall_update_path(struct latmon_slot *slot, struct task_struct *task, u64 now)
{
	struct latmon_stall_state *state = &slot->stall;

	if (is_real_time(task) && !READ_ONCE(state->had_rt)) {
		latmon_stall_note_real_time(task);
		WRITE_ONCE(state->had_rt, true);
	}
	/* The probes that would end these are gone. */
	if (!READ_ONCE(latmon_stalls_wanted)) {
		state->reclaims = 0;
		state->lock = NULL;
	}
	if (!state->reason && !state->reclaims && now > state->exec_ns + LATMON_STARTUP_NS)
		state->starting = false;
	if (!state->reason && !state->lock && !state->starting && !atomic_read(&state->waiters)) {
		/* This sees a new waiter, or that one stores last. Pairs with latmon_holder_follow(). */
		smp_store_mb(slot->policy, task->policy);
		if (!atomic_read(&state->waiters))
			return;
	}
	WRITE_ONCE(slot->policy, LATMON_SLOW_PATH);
}

void latmon_holder_follow(struct latmon_slot *slot)
{
	if (!atomic_read(&slot->stall.waiters) && !READ_ONCE(slot->stall.reclaims))
		WRITE_ONCE(slot->stall.last_link, LATMON_NO_LINK);
	/* Fully ordered. Pairs with the barrier in latmon_stall_update_path(). */
	atomic_inc_return(&slot->stall.waiters);
	WRITE_ONCE(slot->policy, LATMON_SLOW_PATH);
}

/* An owner that has exited has no slot, or a later task at its address has one without waiters. */
void latmon_holder_unfollow(struct latmon_slot *slot)
{
	if (slot)
		atomic_dec_if_positive(&slot->stall.waiters);
}

static void add_waiter(struct latmon_stall_state *state, struct task_struct *owner, u64 now)
{
	struct latmon_slot *slot = slot_of_other(owner);

	if (!slot)
		return;
	state->owner = owner;
	WRITE_ONCE(slot->stall.waited_ns, now);
	WRITE_ONCE(slot->stall.sample_order, 0);
	latmon_holder_follow(slot);
}

/* Names the innermost memory cgroup of @task that is at a limit, if any is. */
static void find_memory_limit(struct latmon_stall_state *state, struct task_struct *task)
{
#ifdef CONFIG_MEMCG
	struct mem_cgroup *memcg = mem_cgroup_disabled() ? NULL : mem_cgroup_from_task(task);
	unsigned int level;

	for (level = 0; memcg && level < MAX_CGROUP_LEVELS; level++) {
		const unsigned long usage = page_counter_read(&memcg->memory);
		const unsigned long high = READ_ONCE(memcg->memory.high);
		const unsigned long most = READ_ONCE(memcg->memory.max);

		/* Under cgroup v1 the limits have other names, and the id is of another tree. */
		if (memcg->css.cgroup->root != task_dfl_cgroup(task)->root)
			return;
		if (usage > high || usage + NEAR_MAX_PAGES > most) {
			state->name =
				usage > high ? LATMON_NAME_MEMORY_HIGH : LATMON_NAME_MEMORY_MAX;
			state->limit_pages =
				min_t(unsigned long, usage > high ? high : most, U32_MAX);
			state->cgroup_id = cgroup_id(memcg->css.cgroup);
			return;
		}
		memcg = parent_mem_cgroup(memcg);
	}
#endif
}

static void clear_details(struct latmon_stall_state *state)
{
	state->owner = NULL;
	state->holder_link = LATMON_NO_LINK;
	state->name = LATMON_NAME_NONE;
	state->released = false;
}

/* @task->frozen is also set by a stop signal, ptrace and vfork(), in other states. */
static bool is_frozen(const struct task_struct *task, unsigned int task_state)
{
	return task_state & TASK_FROZEN || task->flags & PF_FROZEN ||
	       (task->frozen && task_state & TASK_INTERRUPTIBLE &&
		task->jobctl & JOBCTL_TRAP_FREEZE);
}

/*
 * The freezer wakes a task that waits for work, and that cancels its timer. It is late only from
 * when the timer was due, which it armed at most two sleeps ago, stalls aside: that wait and this.
 */
static void note_freezing(struct latmon_stall_state *state, struct task_struct *task,
			  struct pt_regs *regs)
{
	struct cgroup *cgroup = task_dfl_cgroup(task);
	unsigned int level;
	/* Of a task that was frozen before the probes were there, only its registers tell. */
	const bool waited = state->cut_short || latmon_syscall_was_interrupted(task, regs) ||
			    (task != current && (!task->frozen || syscall_get_nr(task, regs) >= 0));

	if (!waited)
		state->timer_ns = 0;
	else if ((u16)(task->nvcsw - state->timer_nvcsw) > 2 || !state->timer_ns)
		state->timer_ns = U64_MAX;
	state->cut_short = false;

	for (level = 0; cgroup && level < MAX_CGROUP_LEVELS; level++) {
		if (cgroup->freezer.freeze) {
			state->cgroup_id = cgroup_id(cgroup);
			return;
		}
		cgroup = cgroup_parent(cgroup);
	}
}

/* Under RCU. Returns 0 for a sleep by choice. */
static u8 find_reason(struct latmon_stall_state *state, struct task_struct *task,
		      unsigned int task_state, u64 now)
{
	const bool uninterruptible = task_state & (TASK_UNINTERRUPTIBLE | TASK_RTLOCK_WAIT);
	struct pt_regs *regs = task_pt_regs(task);
	enum latmon_lock_type lock_type;
	struct task_struct *owner;

	if (state->reclaims)
		return LATMON_CAUSE_MEMORY;
	clear_details(state);
	if (is_frozen(task, task_state)) {
		note_freezing(state, task, regs);
		return LATMON_CAUSE_FROZEN;
	}
	if (task->frozen || task_state & TASK_NOLOAD ||
	    !(uninterruptible || task_state & TASK_INTERRUPTIBLE))
		return 0;
	if (latmon_task_in_memstall(task)) {
		if (task->in_iowait)
			state->name = LATMON_NAME_REFAULT;
		else
			find_memory_limit(state, task);
		return LATMON_CAUSE_MEMORY;
	}
	/* On its way to a futex a task can also sleep in a page fault, but never interruptibly. */
	lock_type = state->lock || !uninterruptible ? latmon_find_lock(task, regs, state, &owner) :
						      LATMON_LOCK_NONE;
	/* Drivers wait for events with down_interruptible(). */
	if (lock_type && (lock_type != LATMON_LOCK_SEMAPHORE || uninterruptible)) {
		state->lock_type = lock_type;
		if (owner)
			add_waiter(state, owner, now);
		return LATMON_CAUSE_LOCK;
	}
	if (latmon_task_can_stall(task) && syscall_get_nr(task, regs) < 0)
		return LATMON_CAUSE_FAULT;
	if (!uninterruptible) {
		state->starting = false;
		return 0;
	}
	return task->in_iowait ? LATMON_CAUSE_IO : LATMON_CAUSE_BLOCKED;
}

void latmon_stall_sleep(struct latmon_slot *slot, struct task_struct *task, unsigned int state,
			u64 now)
{
	rcu_read_lock();
	if (READ_ONCE(latmon_stalls_wanted))
		/* A waker that sees it sees the rest. Pairs with latmon_holder_waking(). */
		smp_store_release(&slot->stall.reason, find_reason(&slot->stall, task, state, now));
	if (slot->stall.reason || READ_ONCE(slot->policy) != task->policy)
		latmon_stall_update_path(slot, task, now);
	rcu_read_unlock();
}

void latmon_stall_switch_in(struct latmon_slot *slot, struct task_struct *task, u64 now)
{
	struct latmon_stall_state *state = &slot->stall;

	if (state->reason == LATMON_CAUSE_LOCK && state->owner)
		latmon_holder_unfollow(latmon_table_find(&latmon_tasks, state->owner));
	if (state->reason == LATMON_CAUSE_LOCK && state->lock_type == LATMON_LOCK_RWSEM)
		WRITE_ONCE(state->waited_ns, now);
	/* On PREEMPT_RT a task can block on the freezer's own locks, between its wait and the trap. */
	if (state->reason)
		state->timer_nvcsw++;
	/* It goes to the freezer next, or back there after a signal, and is as late as it is now. */
	if (state->reason && !state->cut_short && task->jobctl & JOBCTL_TRAP_FREEZE) {
		if (state->reason != LATMON_CAUSE_FROZEN || !state->timer_ns)
			state->timer_ns = now;
		state->timer_nvcsw = task->nvcsw;
		state->cut_short = true;
	}
	WRITE_ONCE(state->reason, 0);
	latmon_stall_update_path(slot, task, now);
}

void latmon_stall_exec(struct latmon_slot *slot, u64 now)
{
	slot->stall.exec_ns = now;
	slot->stall.starting = true;
	WRITE_ONCE(slot->stall.had_rt, false);
	WRITE_ONCE(slot->policy, LATMON_SLOW_PATH);
}

void latmon_stall_new_task(struct latmon_slot *slot, const struct latmon_slot *parent)
{
	slot->stall.exec_ns = parent ? parent->stall.exec_ns : 0;
	slot->stall.starting = slot->stall.exec_ns;
	WRITE_ONCE(slot->policy, LATMON_SLOW_PATH);
}

void latmon_stall_reclaim_begin(struct latmon_slot *slot, u32 name, u64 now)
{
	struct latmon_stall_state *state = &slot->stall;

	if (!state->reclaims) {
		clear_details(state);
		state->name = name ?: LATMON_NAME_RECLAIM;
		if (!name)
			find_memory_limit(state, current);
		WRITE_ONCE(state->reclaim_ns, now);
		if (!atomic_read(&state->waiters))
			WRITE_ONCE(state->last_link, LATMON_NO_LINK);
	}
	WRITE_ONCE(state->reclaims, state->reclaims + 1);
	WRITE_ONCE(slot->policy, LATMON_SLOW_PATH);
}

u64 latmon_stall_start(const struct latmon_slot *slot)
{
	const struct latmon_stall_state *state = &slot->stall;

	if (state->reclaims)
		return state->reclaim_ns;
	if (!state->reason || (state->reason == LATMON_CAUSE_LOCK &&
			       state->lock_type == LATMON_LOCK_FOREIGN_FUTEX && !state->released))
		return 0;
	return state->reason == LATMON_CAUSE_FROZEN ? max(slot->out_ns, state->timer_ns) :
						      slot->out_ns;
}

u32 latmon_syscall_of(struct task_struct *task, struct pt_regs *regs)
{
	const int nr = syscall_get_nr(task, regs);

	return nr < 0 || !user_mode(regs) || !task->mm || latmon_regs_are_32bit(regs) ?
		       LATMON_NONE :
		       nr;
}

static void describe_sleep(struct latmon_sleep *sleep, struct task_struct *task,
			   struct pt_regs *regs, const struct latmon_stall_state *state)
{
	sleep->syscall = latmon_syscall_of(task, regs);
	if (sleep->cause == LATMON_CAUSE_LOCK) {
		sleep->link = READ_ONCE(state->holder_link);
		if (state->lock_type >= LATMON_LOCK_FUTEX)
			sleep->flags |= LATMON_STALL_USER_LOCK;
		if (state->lock_type == LATMON_LOCK_PI_FUTEX ||
		    state->lock_type == LATMON_LOCK_RT_MUTEX)
			sleep->flags |= LATMON_STALL_INHERITS;
	} else if (sleep->cause == LATMON_CAUSE_MEMORY || sleep->cause == LATMON_CAUSE_FROZEN) {
		sleep->cgroup_id = state->cgroup_id;
		sleep->limit_pages = state->limit_pages;
		sleep->name = state->name;
	}
}

void latmon_off_cpu_capture(struct latmon_delay *delay, struct task_struct *task,
			    struct pt_regs *regs, const struct latmon_slot *slot, u64 now)
{
	const u64 start_ns = latmon_wait_start(slot);
	struct latmon_sleep *sleep = &delay->sleep;

	latmon_delay_capture(delay, task, slot, min(start_ns ?: now, now), now, task_cpu(task));
	if (slot->preempted)
		return;
	sleep->start_ns = min(slot->out_ns, sleep->start_ns);
	sleep->cause = slot->stall.reason ?: LATMON_CAUSE_SLEEP;
	/* It may have been waiting for a CPU since before its slot was made. */
	if (!slot->stall.reason && !start_ns && latmon_task_is_runnable(task))
		sleep->cause = LATMON_CAUSE_UNKNOWN;
	describe_sleep(sleep, task, regs, &slot->stall);
}

void latmon_reclaim_capture(struct latmon_delay *delay, struct task_struct *task,
			    struct pt_regs *regs, const struct latmon_slot *slot, u64 now)
{
	latmon_delay_empty(delay, now);
	delay->limits.start_time = task->start_time;
	delay->sleep.start_ns = min(slot->stall.reclaim_ns, now);
	delay->sleep.link = READ_ONCE(slot->stall.last_link);
	delay->sleep.cause = LATMON_CAUSE_MEMORY;
	delay->sleep.reclaim = true;
	describe_sleep(&delay->sleep, task, regs, &slot->stall);
}

u64 latmon_stall_excused_until(const struct latmon_delay *delay, struct task_struct *task,
			       const struct latmon_slot *slot, bool startup)
{
	const struct latmon_slot *leader =
		latmon_table_find(&latmon_tasks, READ_ONCE(task->group_leader));
	const struct latmon_sleep *sleep = &delay->sleep;

	if (!is_real_time(task) && leader && READ_ONCE(leader->stall.had_rt))
		return U64_MAX;
	if (!startup || sleep->cause == LATMON_CAUSE_FROZEN ||
	    sleep->flags & LATMON_STALL_USER_LOCK)
		return 0;
	/* sched_process_exec comes only after the program has been read in. */
	if (sleep->syscall == __NR_execve || sleep->syscall == __NR_execveat)
		return sleep->start_ns + LATMON_STARTUP_NS;
	return slot->stall.starting ? slot->stall.exec_ns + LATMON_STARTUP_NS : 0;
}
