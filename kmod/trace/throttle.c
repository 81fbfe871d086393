// SPDX-License-Identifier: GPL-2.0
/*
 * Throttling has no tracepoint, and its state is private to the scheduler. But it shows:
 *
 * - A spent quota shows as quota.h says. It is refilled from an interrupt, so interrupts look
 *   for that, and so do the wakeups and switch-ins of the group's own tasks.
 * - A real-time task gives way to an ordinary one only for the real-time limit, or for
 *   the fair server that replaces it.
 * - A deadline task that is out of runtime says so, and has a timer set for the refill.
 */
#include "compat.h"
#include "trace/names.h"
#include "trace/tasks.h"
#include "trace/throttle.h"

/* An episode whose tasks have all left has no end to see. No period is as long as these. */
#define MAX_QUOTA_EPISODE_NS (10ULL * NSEC_PER_SEC)
#define MAX_RT_EPISODE_NS    (1ULL * NSEC_PER_SEC)

/* These bound the work with interrupts off, however many groups are throttled. */
#define CHECKS_PER_INTERRUPT 32
#define PUTS_PER_INTERRUPT   4
#define MAX_LIST_STEPS	     64

/* The low bits of a key. */
enum {
	KEY_GROUP,
	KEY_TASK,
	KEY_REAL_TIME,
	KEY_KINDS = 4
};

static u64 group_key(u32 serial)
{
	return (u64)serial * KEY_KINDS + KEY_GROUP;
}

static u64 task_key(u64 start_time)
{
	return start_time * KEY_KINDS + KEY_TASK;
}

void latmon_throttles_init(struct latmon_throttles *throttles, latmon_throttle_fn *report)
{
	unsigned int i;

	throttles->report = report;
	raw_spin_lock_init(&throttles->lock);
	INIT_LIST_HEAD(&throttles->open);
	INIT_LIST_HEAD(&throttles->held);
	INIT_LIST_HEAD(&throttles->past);
	for (i = 0; i < LATMON_EPISODES; i++)
		list_add_tail(&throttles->episodes[i].link, &throttles->past);
}

void latmon_throttles_destroy(struct latmon_throttles *throttles)
{
	const struct latmon_episode *episode;

	list_splice(&throttles->open, &throttles->held);
	list_for_each_entry(episode, &throttles->held, link)
		if (episode->quota.group)
			latmon_quota_put(&episode->quota);
}

static struct latmon_episode *find_latest(struct latmon_throttles *throttles, u64 key)
{
	struct latmon_episode *episode;

	hash_for_each_possible(throttles->by_key, episode, by_key, key)
		if (episode->key == key)
			break;
	return episode;
}

static bool is_open(const struct latmon_episode *episode)
{
	return episode->throttling.end_ns == LATMON_STILL_OPEN;
}

static struct latmon_episode *find_open(struct latmon_throttles *throttles, u64 key)
{
	struct latmon_episode *episode = find_latest(throttles, key);

	return episode && is_open(episode) ? episode : NULL;
}

/* The one before @episode with the same key, unless its place has been reused. */
static const struct latmon_episode *find_older(const struct latmon_episode *episode)
{
	const struct latmon_episode *older = episode->older;

	return older && older->key == episode->key && older->serial < episode->serial ? older :
											NULL;
}

/* Takes the place of the episode that ended first. Returns NULL if none can go. */
static struct latmon_episode *add_episode(struct latmon_throttles *throttles, u32 name, u64 key,
					  u64 start_ns)
{
	struct latmon_episode *episode, *older;

	episode = list_first_entry_or_null(&throttles->past, struct latmon_episode, link);
	if (!episode) {
		throttles->overflowed = true;
		throttles->missed_ns = latmon_now();
		return NULL;
	}
	throttles->forgotten_ns = max(throttles->forgotten_ns, episode->throttling.end_ns);
	if (episode->key == KEY_REAL_TIME)
		throttles->rt_forgotten_ns = episode->throttling.end_ns;
	list_del(&episode->link);
	hash_del(&episode->by_key);
	older = find_latest(throttles, key);
	if (older)
		hash_del(&older->by_key);
	*episode = (struct latmon_episode){
		.throttling = { .start_ns = start_ns, .end_ns = LATMON_STILL_OPEN, .name = name },
		.key = key,
		.serial = ++throttles->last_serial,
		.older = older,
	};
	hash_add(throttles->by_key, &episode->by_key, key);
	list_add_tail(&episode->link, &throttles->open);
	WRITE_ONCE(throttles->open_count, throttles->open_count + 1);
	return episode;
}

static void end_episode(struct latmon_throttles *throttles, struct latmon_episode *episode,
			u64 end_ns)
{
	end_ns = max(end_ns, episode->throttling.start_ns);
	episode->throttling.end_ns = end_ns;
	WRITE_ONCE(throttles->last_end_ns, max(throttles->last_end_ns, end_ns));
	/* Pairs with the acquire in latmon_throttle_since(). */
	smp_store_release(&throttles->open_count, throttles->open_count - 1);
	hash_del(&episode->by_task);
	list_move_tail(&episode->link, episode->quota.group ? &throttles->held : &throttles->past);
	if (episode == throttles->rt_limit)
		throttles->rt_limit = NULL;
}

static void open_quota_for(struct latmon_throttles *throttles, u64 key,
			   const struct latmon_quota *quota, u64 start_ns)
{
	struct latmon_episode *episode;

	if (find_open(throttles, key))
		return;
	episode = add_episode(throttles, latmon_quota_name(quota), key, start_ns);
	if (!episode)
		return;
	episode->throttling.cgroup_id =
		cgroup_id(quota->css->cgroup) |
		(quota->css->cgroup->root == &cgrp_dfl_root ? 0 : LATMON_CGROUP_V1);
	latmon_quota_get(quota);
	episode->quota = *quota;
	hash_add(throttles->by_task, &episode->by_task, (unsigned long)quota->task);
}

/* Where tasks are parked one by one, the group's episode serves only to count it once. */
static void open_quota(struct latmon_throttles *throttles, const struct latmon_quota *quota,
		       u64 start_ns)
{
	open_quota_for(throttles, group_key(quota->css->serial_nr), quota, start_ns);
	if (LATMON_QUOTA_PARKS)
		open_quota_for(throttles, task_key(quota->task->start_time), quota, start_ns);
}

/* Returns whether @episode, which is open, has ended. */
static bool check_episode(struct latmon_throttles *throttles, struct latmon_episode *episode,
			  u64 now)
{
	const struct latmon_quota *quota = &episode->quota;
	const u64 limit_ns = quota->group ? MAX_QUOTA_EPISODE_NS : MAX_RT_EPISODE_NS;
	struct latmon_quota above;

	if (!(quota->group && latmon_quota_is_refilled(quota))) {
		if (now <= episode->throttling.start_ns + limit_ns)
			return false;
		throttles->missed_ns = now;
	}
	end_episode(throttles, episode, now);
	if (quota->group && latmon_quota_find_above(&above, quota))
		open_quota(throttles, &above, episode->throttling.end_ns);
	return true;
}

/* Returns whether one of the groups of @task is still out of quota. */
static bool check_groups(struct latmon_throttles *throttles, struct task_struct *task, u64 now)
{
	const struct cgroup_subsys_state *css;
	bool spent = false;

	for (css = latmon_quota_css(task); css; css = css->parent) {
		struct latmon_episode *episode = find_open(throttles, group_key(css->serial_nr));

		spent |= episode && !check_episode(throttles, episode, now);
	}
	return spent;
}

/*
 * @task is leaving its group's queue while it waits, so it needs an episode of its own. @spent is a
 * copy, since this can take the place of the group's.
 */
static void add_own_episode(struct latmon_throttles *throttles, const struct task_struct *task,
			    struct latmon_throttling spent, bool doubtful, u64 end_ns)
{
	struct latmon_episode *episode =
		add_episode(throttles, spent.name, task_key(task->start_time), spent.start_ns);

	if (!episode)
		return;
	episode->throttling.cgroup_id = spent.cgroup_id;
	episode->doubtful = doubtful;
	end_episode(throttles, episode, end_ns);
}

/* @task runs or moves away. If that leaves a spent group's queue empty, the refill will not show. */
static void check_leaver(struct latmon_throttles *throttles, const struct task_struct *task,
			 bool runs, u64 now)
{
	struct latmon_episode *episode;
	struct hlist_node *next;

	hash_for_each_possible_safe(throttles->by_task, episode, next, by_task,
				    (unsigned long)task) {
		if (episode->quota.task != task || check_episode(throttles, episode, now))
			continue;
		episode->left_ns = episode->left_ns ?: now;
		episode->doubtful |= runs;
	}
	if (throttles->rt_limit && task->start_time == throttles->rt_displaced)
		end_episode(throttles, throttles->rt_limit, now);
}

static void add_deadline(struct latmon_throttles *throttles, const struct task_struct *task,
			 u64 now)
{
	const u64 start_ns = latmon_deadline_wanted_ns(task, now);
	const u64 end_ns = hrtimer_get_expires(&task->dl.dl_timer);
	struct latmon_episode *episode;

	if (start_ns >= end_ns)
		return;
	episode =
		add_episode(throttles, LATMON_NAME_DEADLINE, task_key(task->start_time), start_ns);
	if (episode)
		end_episode(throttles, episode, end_ns);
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

static void open_rt_limit(struct latmon_throttles *throttles, u64 displaced, u64 start_ns)
{
	if (throttles->rt_limit)
		return;
	throttles->rt_limit = add_episode(throttles, LATMON_NAME_RT_LIMIT, KEY_REAL_TIME, start_ns);
	throttles->rt_displaced = displaced;
}

/* With interrupts off. @displaced is the start time of the real-time task that was passed over. */
void latmon_throttle_rt_limit(struct latmon_throttles *throttles, u64 displaced, u64 start_ns)
{
	raw_spin_lock(&throttles->lock);
	open_rt_limit(throttles, displaced, start_ns);
	raw_spin_unlock(&throttles->lock);
}

/* One copy of @episode cannot tell of two throttlings since @start_ns, nor of one that @task left. */
static bool is_doubtful_copy(const struct latmon_episode *episode, const struct task_struct *task,
			     u64 start_ns)
{
	const struct latmon_episode *older = find_older(episode);

	return episode->doubtful || (older && older->throttling.end_ns > start_ns) ||
	       (episode->quota.task == task && episode->left_ns);
}

static bool rt_limited_since(struct latmon_throttles *throttles, u64 ns)
{
	const struct latmon_episode *episode;
	bool limited;

	if (!latmon_throttle_since(throttles, ns))
		return false;
	raw_spin_lock(&throttles->lock);
	episode = find_latest(throttles, KEY_REAL_TIME);
	limited = episode && episode->throttling.end_ns > ns;
	raw_spin_unlock(&throttles->lock);
	return limited;
}

/*
 * Under the run-queue lock of @task, which waits and is about to inherit the priority of @donor. At
 * the end of that wait, latmon_limits_capture() will count the limits of that class, not its groups.
 */
void latmon_throttle_boosting(struct latmon_throttles *throttles, struct task_struct *task,
			      const struct task_struct *donor)
{
	struct latmon_slot *slot = latmon_table_find(&latmon_tasks, task);
	const u64 start_ns = slot ? latmon_wait_start(slot) : 0, now = latmon_now();
	const struct cgroup_subsys_state *css;
	u64 end_ns = 0;

	if (!start_ns)
		return;
	if (slot->task_group != latmon_quota_task_group(task)) {
		/* It has already changed, and the boost must not look like a way back. */
		WRITE_ONCE(slot->task_group, ERR_PTR(-ESTALE));
		return;
	}
	/* The real-time limit did not apply to it then. Treat this as any change of class. */
	if (!dl_prio(donor->prio) && rt_limited_since(throttles, start_ns))
		return;
	/* Unlike other changes, this one has a time, so the wait can be explained. */
	WRITE_ONCE(slot->task_group, latmon_quota_task_group(donor));
	if (LATMON_QUOTA_PARKS || !latmon_throttle_since(throttles, start_ns))
		return;
	raw_spin_lock(&throttles->lock);
	for (css = latmon_quota_css(task); css; css = css->parent) {
		struct latmon_episode *episode = find_latest(throttles, group_key(css->serial_nr));
		struct latmon_throttling spent;
		bool doubtful;

		if (!episode || episode->throttling.end_ns <= start_ns)
			continue;
		doubtful = is_doubtful_copy(episode, task, start_ns);
		if (is_open(episode) && !check_episode(throttles, episode, now) &&
		    episode->quota.task == task)
			episode->left_ns = episode->left_ns ?: now;
		spent = episode->throttling;
		spent.start_ns = max(spent.start_ns, start_ns);
		/* list_key() needs the episodes of one key to end in order. */
		doubtful |= spent.end_ns < end_ns;
		end_ns = clamp(spent.end_ns, end_ns, now);
		add_own_episode(throttles, task, spent, doubtful, end_ns);
	}
	raw_spin_unlock(&throttles->lock);
}

void latmon_throttle_check_switch(struct latmon_throttles *throttles, struct task_struct *prev,
				  struct task_struct *next, u64 now)
{
	const bool runnable = latmon_task_is_runnable(prev);

	raw_spin_lock(&throttles->lock);
	check_groups(throttles, next, now);
	check_leaver(throttles, next, true, now);
	if (throttles->rt_limit && latmon_is_rt_class(next))
		end_episode(throttles, throttles->rt_limit, now);
	open_own_episodes(throttles, prev, runnable, now);
	if (runnable && latmon_is_rt_class(prev) && next->prio >= MAX_RT_PRIO)
		open_rt_limit(throttles, prev->start_time, now);
	raw_spin_unlock(&throttles->lock);
}

/* Whether the task is throttled now says whether all of its wait so far was. */
void latmon_throttle_check_queued(struct latmon_throttles *throttles, struct task_struct *task)
{
	const u64 waking_ns = latmon_waking_ns(task);

	raw_spin_lock(&throttles->lock);
	check_groups(throttles, task, waking_ns);
	open_own_episodes(throttles, task, true, waking_ns);
	raw_spin_unlock(&throttles->lock);
}

/* Reports an episode that has ended, and drops its references. False if there is none. */
static bool put_held(struct latmon_throttles *throttles, u64 now)
{
	struct latmon_episode *episode;

	raw_spin_lock(&throttles->lock);
	episode = list_first_entry_or_null(&throttles->held, struct latmon_episode, link);
	raw_spin_unlock(&throttles->lock);
	if (!episode)
		return false;

	/* Only this CPU takes it off the list, and until then it is not reused. */
	if (episode->key % KEY_KINDS == KEY_GROUP)
		throttles->report(episode->throttling.cgroup_id, episode->throttling.start_ns,
				  episode->left_ns ?: episode->throttling.end_ns, now);
	latmon_quota_put(&episode->quota);
	raw_spin_lock(&throttles->lock);
	list_move_tail(&episode->link, &throttles->past);
	raw_spin_unlock(&throttles->lock);
	return true;
}

/* Open episodes take turns. Unlike a switch, an interrupt may drop references. */
void latmon_throttle_check_interrupt(struct latmon_throttles *throttles, u64 now)
{
	unsigned int i;

	raw_spin_lock(&throttles->lock);
	for (i = min_t(unsigned int, throttles->open_count, CHECKS_PER_INTERRUPT); i; i--) {
		struct latmon_episode *episode =
			list_first_entry(&throttles->open, struct latmon_episode, link);

		if (!check_episode(throttles, episode, now))
			list_move_tail(&episode->link, &throttles->open);
	}
	/* For later waits, whatever had no episode is taken to last as long as those that do. */
	if (throttles->overflowed) {
		throttles->forgotten_ns = now;
		throttles->overflowed = throttles->open_count;
	}
	raw_spin_unlock(&throttles->lock);
	for (i = 0; i < PUTS_PER_INTERRUPT && !list_empty(&throttles->held); i++)
		if (!put_held(throttles, now))
			break;
}

/* Returns whether @task, which is leaving this CPU or else arriving, may be out of quota here. */
bool latmon_throttle_migrating(struct latmon_throttles *throttles, struct task_struct *task,
			       bool leaving, u64 now)
{
	const bool deadline = !leaving && latmon_task_is_out_of_runtime(task);
	bool out_of_quota;

	if (!deadline && !READ_ONCE(throttles->open_count))
		return false;
	raw_spin_lock(&throttles->lock);
	out_of_quota = check_groups(throttles, task, now) && task->prio >= MAX_RT_PRIO;
	if (leaving)
		check_leaver(throttles, task, false, now);
	if (deadline)
		add_deadline(throttles, task, now);
	if (LATMON_QUOTA_PARKS)
		out_of_quota = find_open(throttles, task_key(task->start_time));
	raw_spin_unlock(&throttles->lock);
	return out_of_quota;
}

/*
 * Under RCU. The root group can have no quota. @first_group is &latmon_slot.task_group: no tracepoint
 * shows when a task changes its policy, and that of a move to another cgroup can come after its wait.
 */
void latmon_limits_capture(struct latmon_limits *limits, struct task_struct *task,
			   const void *first_group)
{
	const bool moved =
		first_group != latmon_quota_task_group(task) || latmon_quota_is_changing(task);
	const struct cgroup_subsys_state *css = LATMON_QUOTA_PARKS ? NULL : latmon_quota_css(task);

	limits->joined = moved && css && css->parent && first_group != css;
	if (task->prio < MAX_RT_PRIO) {
		/* If it began as an ordinary task, it may have been moved before it changed class. */
		limits->joined &= first_group != LATMON_GROUP_REAL_TIME &&
				  first_group != LATMON_GROUP_DEADLINE;
		css = NULL;
	}
	limits->start_time = task->start_time;
	limits->real_time = latmon_is_rt_class(task);
	limits->own = moved || latmon_group_of(&task->se) || dl_prio(task->prio);
	limits->group_count = 0;
	for (; css && css->parent && limits->group_count < LATMON_QUOTA_LEVELS; css = css->parent)
		limits->groups[limits->group_count++] = css->serial_nr;
	limits->incomplete = moved || (css && css->parent);
}

struct listing {
	struct latmon_span *span;
	struct latmon_throttling *list;
	unsigned int capacity;
	unsigned int steps;
};

static void list_key(struct latmon_throttles *throttles, u64 key, struct listing *listing)
{
	const struct latmon_episode *episode = find_latest(throttles, key);
	struct latmon_span *span = listing->span;

	for (; episode && episode->throttling.end_ns > span->known_ns;
	     episode = find_older(episode)) {
		if (listing->steps++ < MAX_LIST_STEPS &&
		    episode->throttling.start_ns >= span->end_ns)
			continue;
		if (episode->doubtful || listing->steps > MAX_LIST_STEPS ||
		    span->throttling_count == listing->capacity) {
			span->known_ns = episode->throttling.end_ns;
			return;
		}
		listing->list[span->throttling_count++] = episode->throttling;
	}
}

/*
 * Lists for @span what held up a task with @limits after @span->known_ns. If some of that is
 * in doubt or gone, moves @span->known_ns up to where the list is whole.
 */
void latmon_throttle_list(struct latmon_throttles *throttles, const struct latmon_limits *limits,
			  struct latmon_span *span, struct latmon_throttling *list,
			  unsigned int capacity)
{
	struct listing listing = { .span = span, .list = list, .capacity = capacity };
	unsigned long flags;
	unsigned int i;

	if (limits->joined) {
		span->known_ns = LATMON_STILL_OPEN;
		return;
	}
	if (!latmon_throttle_since(throttles, span->start_ns))
		return;
	span->throttlings = list;
	raw_spin_lock_irqsave(&throttles->lock, flags);
	list_key(throttles, task_key(limits->start_time), &listing);
	if (limits->real_time) {
		list_key(throttles, KEY_REAL_TIME, &listing);
		span->known_ns = max(span->known_ns, throttles->rt_forgotten_ns);
	}
	for (i = 0; i < limits->group_count; i++)
		list_key(throttles, group_key(limits->groups[i]), &listing);
	if (limits->incomplete)
		span->known_ns = throttles->open_count ?
					 LATMON_STILL_OPEN :
					 max(span->known_ns, throttles->last_end_ns);
	/* A task is parked at most once in a wait, so an episode of its own is the whole story. */
	if (limits->own && !(LATMON_QUOTA_PARKS && span->throttling_count))
		span->known_ns = max(span->known_ns, throttles->forgotten_ns);
	if ((limits->own || limits->real_time) && throttles->missed_ns >= span->start_ns)
		span->known_ns = LATMON_STILL_OPEN;
	raw_spin_unlock_irqrestore(&throttles->lock, flags);
}
