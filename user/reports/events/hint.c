// SPDX-License-Identifier: GPL-2.0
/* Unlike a remedy, a hint promises nothing: it names the choices, or what would show more. */
#include "base/text.h"
#include "reports/events/explain.h"

#define say(hint, ...) text_append((hint)->text, sizeof((hint)->text), __VA_ARGS__)

/* So that a cause without a hint fails the build. */
#pragma GCC diagnostic error "-Wswitch"

static struct label culprit_of(const struct latmon_cause *cause)
{
	return cause_is_merged(cause) ? merged_label(cause) : task_label(&cause->task);
}

/* Whose time a cause is: a holder's, or else the late task's own. NULL if that is not known. */
static const struct latmon_task *held_up_by(const struct latmon_record *record,
					    const struct latmon_cause *cause)
{
	const struct latmon_wait *wait = record_as_delay(record);

	if (*cause->via)
		return record_find_holder(record, cause->via[cause_via_count(cause) - 1]);
	return wait ? &wait->task : NULL;
}

static void hint_at_task(struct remedy *hint, const struct latmon_cause *cause,
			 const struct latmon_task *waiter)
{
	const struct latmon_task *task = &cause->task;
	const struct label culprit = culprit_of(cause);
	const bool ranked = waiter && !(cause->mixed & LATMON_MIXED_PRIO);

	if (waiter && !cause_is_merged(cause) && task->tid != LATMON_NONE &&
	    task->tid == waiter->tid)
		say(hint, "the time went to switching %s in, and not to another task",
		    culprit.text);
	else if (ranked && task_is_real_time(task) && task->prio < waiter->prio)
		say(hint,
		    "%s (%s) ranks below %s (%s); if that is not meant, change a priority (chrt), or else give them different CPUs (taskset)",
		    task_label(waiter).text, priority_label(waiter).text, culprit.text,
		    priority_label(task).text);
	else if (ranked && !task_is_real_time(task) && !task_is_real_time(waiter))
		say(hint,
		    "%s shares its CPU with %s; give it more weight (nice, cpu.weight), a real-time policy (chrt), or a CPU of its own (taskset)",
		    task_label(waiter).text, culprit.text);
	else
		say(hint, "keep %s off the CPUs of %s (taskset, cpuset.cpus)", culprit.text,
		    waiter ? task_label(waiter).text : "the task that waited");
}

/* The record's stack is the late task's, and says nothing of what its holder waited for. */
static bool is_holders_stall(const struct latmon_cause *cause)
{
	return *cause->via && (cause->type == LATMON_CAUSE_BLOCKED ||
			       (cause->type == LATMON_CAUSE_LOCK && !cause_names_task(cause)));
}

static void hint_at_interrupt(struct remedy *hint, const struct latmon_cause *cause,
			      const char *callback)
{
	if (callback)
		say(hint, "find what arms or queues %s, and keep that off this CPU", callback);
	else
		say(hint,
		    "'latmon noise' shows what runs in %s; if a device raises it, move its interrupt to another CPU (/proc/irq/N/smp_affinity_list)",
		    *cause->name ? cause->name : "it");
}

static void hint_at_lock(struct remedy *hint, const struct latmon_cause *cause)
{
	if (cause_names_task(cause))
		say(hint, "have %s do less while it holds the lock, or share less under it",
		    culprit_of(cause).text);
	else
		say(hint,
		    "its holder is not known; find the lock by the stack, and who else takes it");
}

static void hint_at_sleep(struct remedy *hint, const struct latmon_record *record,
			  const struct latmon_cause *cause)
{
	if (record_as_stall(record))
		say(hint, "have %s let go of the lock before it sleeps", culprit_of(cause).text);
	else
		say(hint, "%s slept during the cycle; move that call out of the loop's way",
		    culprit_of(cause).text);
}

static void hint_at_cause(struct remedy *hint, const struct latmon_record *record,
			  const struct latmon_cause *cause, const struct names *names)
{
	switch ((enum latmon_cause_type)cause->type) {
	case LATMON_CAUSE_TASK:
		hint_at_task(hint, cause, held_up_by(record, cause));
		break;
	case LATMON_CAUSE_LOCK:
		hint_at_lock(hint, cause);
		break;
	case LATMON_CAUSE_SLEEP:
		hint_at_sleep(hint, record, cause);
		break;
	case LATMON_CAUSE_IRQ:
	case LATMON_CAUSE_SOFTIRQ:
		hint_at_interrupt(hint, cause, cause_callback(record, cause, names));
		break;
	case LATMON_CAUSE_IRQS_OFF:
		say(hint,
		    "the kernel kept interrupts off under %s; find the driver or call that did, or keep that work off this CPU",
		    culprit_of(cause).text);
		break;
	case LATMON_CAUSE_KERNEL:
		say(hint,
		    "the kernel did not preempt %s; keep it off this CPU, or check the preemption model with 'latmon doctor'",
		    culprit_of(cause).text);
		break;
	case LATMON_CAUSE_IDLE:
		say(hint,
		    "an idle CPU was slow to get going; check its idle states with 'latmon doctor', and in a guest the host's load");
		break;
	case LATMON_CAUSE_STOLEN:
		say(hint,
		    "look outside this kernel: at the host's load, or at the firmware's SMIs");
		break;
	case LATMON_CAUSE_THROTTLED:
		say(hint, "check the CPU quotas of its cgroups, and the real-time limit");
		break;
	case LATMON_CAUSE_FROZEN:
		say(hint, "find what freezes its cgroup, such as 'docker pause'");
		break;
	case LATMON_CAUSE_MEMORY:
		say(hint,
		    "check /proc/pressure/memory and the cgroup's memory.events; memory.min can protect its pages");
		break;
	case LATMON_CAUSE_FAULT:
		say(hint, "touch or lock those pages beforehand (mlock, MAP_POPULATE)");
		break;
	case LATMON_CAUSE_IO:
		say(hint,
		    "move the I/O to another thread, or check the device's load in /proc/pressure/io");
		break;
	case LATMON_CAUSE_BLOCKED:
		say(hint,
		    "find by the stack what the kernel waited for, and call that from another thread");
		break;
	case LATMON_CAUSE_RUNNING:
		say(hint,
		    "%s needs that CPU time itself; have it do less in a cycle, or allow a longer deadline",
		    culprit_of(cause).text);
		break;
	case LATMON_CAUSE_OVERRUN:
		say(hint, "the previous cycle had not ended; look at the miss before this one");
		break;
	case LATMON_CAUSE_SLACK:
		say(hint, "lower its timer slack (PR_SET_TIMERSLACK)");
		break;
	case LATMON_CAUSE_OTHER:
	case LATMON_CAUSE_UNKNOWN:
		break;
	}
}

struct remedy record_hint(const struct latmon_record *record, const struct names *names)
{
	const struct latmon_stall *stall = record_as_stall(record);
	const struct latmon_cause *cause =
		outlier_cause_count(record) ? outlier_cause(record, 0) : NULL;
	const struct latmon_task *holder =
		cause && is_holders_stall(cause) ? held_up_by(record, cause) : NULL;
	struct remedy raw = { "" }, hint;

	if (stall && stall->circle)
		say(&raw, "this is a deadlock; have these tasks take their locks in one order");
	else if (cause && cause_is_own(cause))
		say(&raw,
		    "this was latmon's own work; leave it a CPU that is not selected (--cpus)");
	else if (holder)
		say(&raw, "look at the stall of %s, which was held up in its turn",
		    task_label(holder).text);
	else if (cause)
		hint_at_cause(&raw, record, cause, names);
	if (!*raw.text)
		say(&raw,
		    "no single cause is known; see who had the CPU in the timeline, which needs 'latmon record --switches'");
	text_sanitize(hint.text, sizeof(hint.text), raw.text);
	return hint;
}
