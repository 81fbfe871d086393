// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "base/duration.h"
#include "base/text.h"
#include "record/labels.h"
#include "reports/events/explain.h"
#include "reports/events/stack.h"

/* With a smaller share, the trouble lies elsewhere. */
#define REMEDY_MIN_PERCENT 10

#define say(remedy, ...) text_append((remedy)->text, sizeof((remedy)->text), __VA_ARGS__)

static void raise_quota(struct remedy *remedy, uint64_t cgroup_id, const struct names *names)
{
	struct cpu_quota quota;

	say(remedy, "raise the quota (%s",
	    cgroup_id & LATMON_CGROUP_V1 ? "cpu.cfs_quota_us" : "cpu.max");
	if (cgroup_id && names->cgroup_quota(names->context, cgroup_id, &quota))
		say(remedy, ", now %s in every %s", duration_brief(quota.quota_ns).text,
		    duration_brief(quota.period_ns).text);
	say(remedy, "); a better nice level will not help");
}

/* Nice levels rank only the tasks of one task group. */
static void weigh_groups(struct remedy *remedy, const struct latmon_task *victim,
			 const struct latmon_task *culprit, const struct names *names)
{
	const struct task_group ours = names_task_group(names, victim);
	const struct task_group theirs = names_task_group(names, culprit);

	if (!ours.type || !theirs.type || (ours.type == theirs.type && ours.id == theirs.id))
		return;
	if (theirs.type == TASK_GROUP_CGROUP || ours.type == TASK_GROUP_CGROUP)
		say(remedy,
		    "nice does not count between cgroups; set their cpu.weight where their paths part (%s and %s)",
		    cgroup_label(names, victim->cgroup_id).text,
		    cgroup_label(names, culprit->cgroup_id).text);
	else if (theirs.type == TASK_GROUP_AUTOGROUP)
		say(remedy,
		    "with autogroup, nice counts only within a session; write the nice level to /proc/%u/autogroup, or set sysctl kernel.sched_autogroup_enabled=0",
		    culprit->pid);
}

static bool is_large_share(uint64_t ns, uint64_t total_ns)
{
	return ns && ns >= total_ns / 100 * REMEDY_MIN_PERCENT;
}

struct remedy remedy_for(const struct latmon_cause *cause, uint64_t total_ns,
			 const struct latmon_task *victim, const struct names *names)
{
	struct remedy remedy = { "" };

	if (!is_large_share(cause->ns, total_ns))
		return remedy;
	if (victim && cause_is_nicer(cause, victim))
		weigh_groups(&remedy, victim, &cause->task, names);
	else if (cause_is_quota(cause))
		raise_quota(&remedy, cause->task.cgroup_id, names);
	else if (cause_is_limit(cause, LATMON_LIMIT_RT))
		say(&remedy,
		    "let real-time tasks sleep, or raise sysctl kernel.sched_rt_runtime_us (from Linux 6.12, lower the fair server's runtime)");
	else if (cause_is_limit(cause, LATMON_LIMIT_DEADLINE))
		say(&remedy, "raise the task's sched_runtime");
	else if (cause->type == LATMON_CAUSE_SLACK)
		say(&remedy,
		    "timer slack lets the kernel wake it late; call prctl(PR_SET_TIMERSLACK, 1), or give it a real-time policy");
	else if (cause->type == LATMON_CAUSE_FROZEN && cause->task.cgroup_id)
		say(&remedy,
		    "stop whatever freezes %s, such as 'docker pause' or 'systemctl freeze', or move the task out of it",
		    cgroup_label(names, cause->task.cgroup_id).text);
	return remedy;
}

/* Further down a chain there is another lock, which may be one that cannot inherit. */
static bool is_inversion(const struct latmon_stall *stall)
{
	const struct latmon_task *victim = &stall->wait.task;
	uint64_t ns = 0;

	if (!(stall->wait.flags & LATMON_STALL_USER_LOCK) ||
	    stall->wait.flags & LATMON_STALL_INHERITS || !task_is_real_time(victim) ||
	    !stall->holder_count || stall_holder(stall, 0)->prio <= victim->prio)
		return false;
	for (unsigned int i = 0; i < stall->wait.cause_count; i++) {
		const struct latmon_cause *cause = record_cause(&stall->wait, i);

		if (cause->type == LATMON_CAUSE_TASK && cause_via_count(cause) == 1 &&
		    !cause_is_its_holder(cause) && !(cause->mixed & LATMON_MIXED_PRIO) &&
		    cause->task.prio > victim->prio)
			ns += cause->ns;
	}
	return is_large_share(ns, stall->wait.wait_ns);
}

/* Locked pages still fault when they are written back or moved, or belong to a userfaultfd. */
static bool needs_locked_memory(const struct latmon_stall *stall, const struct latmon_cause *cause,
				const struct names *names)
{
	static const char *const in_vain[] = { "*mkwrite*",	    "fault_dirty_shared_page*",
					       "*migration_entry*", "*wait_on_page_locked*",
					       "handle_userfault*", NULL };
	const struct latmon_task own = task_without_boost(&stall->wait.task);
	const struct call_stack stack = stall_stack(stall, names);
	const bool refault =
		cause_is_memory(cause, LATMON_MEMORY_REFAULT) && stall->syscall == LATMON_NONE;

	return (cause->type == LATMON_CAUSE_FAULT || refault) && !*cause->via &&
	       task_is_real_time(&own) && call_stack_find(&stack, in_vain) == stack.kernel_depth;
}

static void raise_memory_limit(struct remedy *remedy, const struct latmon_cause *cause,
			       uint64_t bytes, const struct names *names)
{
	say(remedy, "raise %s of %s", cause->name, cgroup_label(names, cause->task.cgroup_id).text);
	if (bytes % (1 << 20))
		say(remedy, " (now %s KiB)", count_text(bytes >> 10).text);
	else if (bytes)
		say(remedy, " (now %s MiB)", count_text(bytes >> 20).text);
	say(remedy, ", or use less memory there");
}

static struct remedy remedy_in_stall(const struct latmon_stall *stall,
				     const struct latmon_cause *cause, const struct names *names)
{
	struct remedy remedy = { "" };

	if (!is_large_share(cause->ns, stall->wait.wait_ns))
		return remedy;
	if (needs_locked_memory(stall, cause, names))
		say(&remedy,
		    "a real-time task faulted; call mlockall(MCL_CURRENT | MCL_FUTURE) before its loop");
	else if (cause->task.cgroup_id && (cause_is_memory(cause, LATMON_MEMORY_HIGH) ||
					   cause_is_memory(cause, LATMON_MEMORY_MAX)))
		raise_memory_limit(&remedy, cause, *cause->via ? 0 : stall->limit_bytes, names);
	return remedy;
}

struct remedy record_remedy(const struct latmon_record *record, const struct names *names)
{
	const struct latmon_stall *stall = record_as_stall(record);
	const struct latmon_wait *wait = record_as_delay(record);
	struct remedy remedy = { "" };

	if (stall && is_inversion(stall))
		say(&remedy, "priority inversion; give the mutex PTHREAD_PRIO_INHERIT");
	for (unsigned int i = 0; i < outlier_cause_count(record) && !*remedy.text; i++) {
		const struct latmon_cause *cause = outlier_cause(record, i);

		/* With a holder between them, the culprit did not compete with the victim. */
		remedy = remedy_for(cause, record_delay(record),
				    wait && !*cause->via ? &wait->task : NULL, names);
		if (stall && !*remedy.text)
			remedy = remedy_in_stall(stall, cause, names);
	}
	return remedy;
}

bool remedy_is_new(const struct remedies *given, const struct remedy *remedy)
{
	const uint64_t hash = hash_bytes(remedy->text, strlen(remedy->text));

	for (size_t i = 0; *remedy->text && i < MIN(given->count, ARRAY_SIZE(given->hashes)); i++)
		if (given->hashes[i] == hash)
			return false;
	return *remedy->text;
}

bool remedy_give(struct remedies *given, const struct remedy *remedy)
{
	if (!remedy_is_new(given, remedy))
		return false;
	given->hashes[given->count++ % ARRAY_SIZE(given->hashes)] =
		hash_bytes(remedy->text, strlen(remedy->text));
	return true;
}
