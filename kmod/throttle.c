// SPDX-License-Identifier: GPL-2.0
/*
 * Throttling has no tracepoint, and its state is private to the scheduler. But it shows:
 *
 * - A spent quota shows as quota.h says. It is refilled from an interrupt, so switches and
 *   interrupts look for that.
 * - A real-time task gives way to an ordinary one only for the real-time limit, or for
 *   the fair server that replaces it.
 * - A deadline task that is out of runtime says so, and has a timer set for the refill.
 */
#include "compat.h"
#include "journal.h"
#include "throttle.h"
#include "tracker.h"

/* An episode whose tasks have all left has no end to see. No period is as long as these. */
#define MAX_QUOTA_EPISODE_NS (10ULL * NSEC_PER_SEC)
#define MAX_RT_EPISODE_NS    (1ULL * NSEC_PER_SEC)

void latmon_throttles_init(struct latmon_throttles *throttles)
{
	raw_spin_lock_init(&throttles->lock);
}

void latmon_throttles_destroy(struct latmon_throttles *throttles)
{
	unsigned int i;

	for_each_set_bit(i, &throttles->held, LATMON_EPISODES)
		latmon_quota_put(&throttles->episodes[i].quota);
}

/* Takes the place of the episode that ended first. Returns NULL if none can go. */
static struct latmon_episode *add_episode(struct latmon_throttles *throttles, u32 name, u64 owner,
					  u64 start_ns, u64 end_ns)
{
	const unsigned long unused = ~(throttles->open | throttles->held);
	struct latmon_episode *oldest = NULL;
	unsigned int i;

	for_each_set_bit(i, &unused, LATMON_EPISODES) {
		struct latmon_episode *each = &throttles->episodes[i];

		if (!oldest || each->throttling.end_ns < oldest->throttling.end_ns)
			oldest = each;
	}
	if (!oldest) {
		throttles->overflowed = true;
		throttles->missed_ns = latmon_now();
		return NULL;
	}
	throttles->forgotten_ns = max(throttles->forgotten_ns, oldest->throttling.end_ns);
	*oldest = (struct latmon_episode){
		.throttling = { .start_ns = start_ns, .end_ns = end_ns, .name = name },
		.owner = owner,
	};
	if (end_ns == LATMON_STILL_OPEN)
		WRITE_ONCE(throttles->open, throttles->open | BIT(oldest - throttles->episodes));
	return oldest;
}

static bool is_open(const struct latmon_throttles *throttles, u32 name, u64 owner)
{
	unsigned int i;

	for_each_set_bit(i, &throttles->open, LATMON_EPISODES)
		if (throttles->episodes[i].throttling.name == name &&
		    throttles->episodes[i].owner == owner)
			return true;
	return false;
}

static void open_quota(struct latmon_throttles *throttles, const struct latmon_quota *quota,
		       u64 start_ns)
{
	const u64 owner = latmon_quota_owner(quota);
	const u32 name = latmon_quota_name(quota);
	struct latmon_episode *episode;

	if (is_open(throttles, name, owner))
		return;
	episode = add_episode(throttles, name, owner, start_ns, LATMON_STILL_OPEN);
	if (!episode)
		return;
	/* Ids of a version 1 hierarchy would name the wrong group. */
	if (quota->css->cgroup->root == &cgrp_dfl_root)
		episode->throttling.cgroup_id = cgroup_id(quota->css->cgroup);
	latmon_quota_get(quota);
	episode->quota = *quota;
	WRITE_ONCE(throttles->held, throttles->held | BIT(episode - throttles->episodes));
}

/* The stopper passes for FIFO 99, but no limit applies to it. */
static bool is_rt_class(const struct task_struct *task)
{
	return task->prio >= 0 && task->prio < MAX_RT_PRIO &&
	       (task->prio || !(task->flags & PF_KTHREAD));
}

/* @next is being switched in and @leaver is moving away; either may be NULL. */
static bool has_ended(const struct latmon_episode *episode, const struct task_struct *next,
		      const struct task_struct *leaver, u64 now)
{
	const u64 start_ns = episode->throttling.start_ns;

	if (episode->quota.group)
		return latmon_quota_is_refilled(&episode->quota) ||
		       now > start_ns + MAX_QUOTA_EPISODE_NS;
	/* Once the task that was displaced is gone or demoted, nothing would show the end. */
	return (next && (is_rt_class(next) || next->start_time == episode->owner)) ||
	       (leaver && leaver->start_time == episode->owner) ||
	       now > start_ns + MAX_RT_EPISODE_NS;
}

static void close_ended(struct latmon_throttles *throttles, const struct task_struct *next,
			const struct task_struct *leaver, u64 now)
{
	unsigned long open = throttles->open;
	unsigned int i;

	for_each_set_bit(i, &open, LATMON_EPISODES) {
		struct latmon_episode *episode = &throttles->episodes[i];
		struct latmon_quota above;

		if (!has_ended(episode, next, leaver, now)) {
			/* If it has left the group's queue empty, the refill will not show. */
			if (next && next == episode->quota.task)
				episode->doubtful = true;
			continue;
		}
		episode->throttling.end_ns = max(now, episode->throttling.start_ns);
		WRITE_ONCE(throttles->open, throttles->open & ~BIT(i));
		if (episode->quota.group && latmon_quota_find_above(&above, &episode->quota))
			open_quota(throttles, &above, episode->throttling.end_ns);
	}
	/* For later waits, whatever had no episode is taken to last as long as those that do. */
	if (throttles->overflowed) {
		throttles->forgotten_ns = now;
		throttles->overflowed = throttles->open;
	}
}

static void add_deadline(struct latmon_throttles *throttles, const struct task_struct *task,
			 u64 start_ns)
{
	add_episode(throttles, LATMON_NAME_DEADLINE, task->start_time, start_ns,
		    hrtimer_get_expires(&task->dl.dl_timer));
}

/* Under the task's run-queue lock. */
static void open_own_episodes(struct latmon_throttles *throttles, struct task_struct *task,
			      bool runnable, u64 start_ns)
{
	const struct sched_entity *group = latmon_quota_spent_group(task, runnable);
	struct latmon_quota quota;

	if (group && latmon_quota_find(&quota, task, group))
		open_quota(throttles, &quota, start_ns);
	if (runnable && latmon_task_is_out_of_runtime(task))
		add_deadline(throttles, task, start_ns);
}

void latmon_throttle_check_switch(struct latmon_throttles *throttles, struct task_struct *prev,
				  const struct task_struct *next, u64 now)
{
	const bool runnable = latmon_task_is_runnable(prev);

	raw_spin_lock(&throttles->lock);
	close_ended(throttles, next, NULL, now);
	open_own_episodes(throttles, prev, runnable, now);
	if (runnable && is_rt_class(prev) && next->prio >= MAX_RT_PRIO)
		add_episode(throttles, LATMON_NAME_RT_LIMIT, prev->start_time, now,
			    LATMON_STILL_OPEN);
	raw_spin_unlock(&throttles->lock);
}

/* Whether the task is throttled now says whether all of its wait so far was. */
void latmon_throttle_check_queued(struct latmon_throttles *throttles, struct task_struct *task)
{
	const struct latmon_slot *slot = latmon_table_find(&latmon_tasks, task);
	const u64 waking_ns = (slot ? READ_ONCE(slot->waking_ns) : 0) ?: latmon_now();

	raw_spin_lock(&throttles->lock);
	close_ended(throttles, NULL, NULL, waking_ns);
	open_own_episodes(throttles, task, true, waking_ns);
	raw_spin_unlock(&throttles->lock);
}

/* Unlike a switch, an interrupt may drop the references of episodes that have ended. */
void latmon_throttle_check_interrupt(struct latmon_throttles *throttles, u64 now)
{
	unsigned long ended;
	unsigned int i;

	raw_spin_lock(&throttles->lock);
	close_ended(throttles, NULL, NULL, now);
	ended = throttles->held & ~throttles->open;
	raw_spin_unlock(&throttles->lock);
	if (!ended)
		return;

	/* Only this CPU clears a bit of @held, and until then the episode is not reused. */
	for_each_set_bit(i, &ended, LATMON_EPISODES)
		latmon_quota_put(&throttles->episodes[i].quota);
	raw_spin_lock(&throttles->lock);
	WRITE_ONCE(throttles->held, throttles->held & ~ended);
	raw_spin_unlock(&throttles->lock);
}

static bool applies_to(const struct latmon_episode *episode, struct task_struct *task)
{
	if (episode->throttling.name == LATMON_NAME_RT_LIMIT)
		return is_rt_class(task);
	if (episode->throttling.name == LATMON_NAME_DEADLINE)
		return episode->owner == task->start_time;
	return latmon_quota_holds_up(episode->owner, task);
}

static bool is_out_of_quota(const struct latmon_throttles *throttles, struct task_struct *task)
{
	unsigned int i;

	for_each_set_bit(i, &throttles->open, LATMON_EPISODES)
		if (throttles->episodes[i].quota.group && applies_to(&throttles->episodes[i], task))
			return true;
	return false;
}

/* Returns whether @task, which is leaving @cpu or else arriving there, may be out of quota there. */
static bool note_move(struct task_struct *task, unsigned int cpu, bool leaving, u64 now)
{
	struct latmon_journal *journal = latmon_journal_of(&per_cpu(latmon_cpus, cpu));
	const bool deadline = !leaving && latmon_task_is_out_of_runtime(task);
	bool out_of_quota;

	if (!journal || (!deadline && !READ_ONCE(journal->throttles.open)))
		return false;
	raw_spin_lock(&journal->throttles.lock);
	close_ended(&journal->throttles, NULL, leaving ? task : NULL, now);
	if (deadline)
		add_deadline(&journal->throttles, task, now);
	out_of_quota = is_out_of_quota(&journal->throttles, task);
	raw_spin_unlock(&journal->throttles.lock);
	return out_of_quota;
}

/*
 * A waiting task is between two queues. Returns true if its group was last seen out of
 * quota on either: nothing will show whether it is on @dest_cpu now.
 */
bool latmon_throttle_moving(struct task_struct *task, unsigned int dest_cpu, u64 now)
{
	const bool was_out = note_move(task, task_cpu(task), true, now);

	return note_move(task, dest_cpu, false, now) || was_out;
}

static bool has_limit_of_its_own(const struct task_struct *task)
{
	return latmon_group_of(&task->se) || dl_prio(task->prio);
}

/*
 * Lists what throttled @task here after *@start_ns, and returns how many. If some of that
 * is in doubt or overwritten, moves *@start_ns up to where the list is whole. Under RCU.
 */
unsigned int latmon_throttle_list(struct latmon_throttles *throttles, struct task_struct *task,
				  u64 *start_ns, struct latmon_throttling list[LATMON_EPISODES])
{
	const u64 arrived_ns = *start_ns;
	unsigned int i, count = 0;
	unsigned long flags;

	/* The first place is the first to be used. */
	if (!READ_ONCE(throttles->episodes[0].throttling.start_ns))
		return 0;
	raw_spin_lock_irqsave(&throttles->lock, flags);
	for (i = 0; i < LATMON_EPISODES; i++) {
		const struct latmon_episode *episode = &throttles->episodes[i];

		if (episode->throttling.end_ns <= *start_ns || !applies_to(episode, task))
			continue;
		if (episode->doubtful)
			*start_ns = episode->throttling.end_ns;
		else
			list[count++] = episode->throttling;
	}
	/* A task is parked at most once in a wait, so an episode of its own is the whole story. */
	if (has_limit_of_its_own(task) && !(LATMON_QUOTA_PARKS && count)) {
		if (throttles->missed_ns >= arrived_ns)
			*start_ns = LATMON_STILL_OPEN;
		*start_ns = max(*start_ns, throttles->forgotten_ns);
	}
	raw_spin_unlock_irqrestore(&throttles->lock, flags);
	return count;
}
