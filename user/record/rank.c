// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "record/labels.h"
#include "record/rank.h"

/* What nice(1) gives by default. */
#define BACKGROUND_NICE 10

enum victim_class class_of_task(const struct latmon_task *task, const struct names *names)
{
	if (comm_is_own(task->comm))
		return CLASS_OWN;
	if (names_kernel_thread(names, task))
		return CLASS_KERNEL_THREAD;
	if (task_is_real_time(task))
		return CLASS_REAL_TIME;
	if (task->policy == SCHED_IDLE || task->policy == SCHED_BATCH ||
	    task_priority(task) >= BACKGROUND_NICE)
		return CLASS_BACKGROUND;
	return CLASS_ORDINARY;
}

static enum progress progress_of(const struct latmon_wait *wait, const struct latmon_config *config)
{
	if (!(wait->flags & LATMON_WAIT_UNFINISHED) || record_delay(&wait->header) < STARVED_NS)
		return PROGRESS_NORMAL;
	if (record_as_wait(&wait->header))
		return PROGRESS_STARVED;
	return wait_is_outlier(wait, config) ? PROGRESS_HUNG : PROGRESS_NORMAL;
}

struct rank rank_of_record(const struct latmon_record *record, const struct latmon_config *config,
			   const struct names *names)
{
	const struct latmon_wait *wait = record_as_delay(record);
	const uint64_t delay_ns = record_delay(record);
	const uint64_t threshold_ns =
		wait ? wait_threshold(wait, config) : config->threshold_ns[LATMON_KIND_TICK];
	struct rank rank = { CLASS_TICK, PROGRESS_NORMAL, delay_ns - MIN(delay_ns, threshold_ns) };

	if (!wait)
		return rank;
	rank.class = class_of_task(&wait->task, names);
	rank.progress = progress_of(wait, config);
	if (record_unexcused(record) < MIN(delay_ns, threshold_ns))
		rank.class = MIN(rank.class, CLASS_BACKGROUND);
	return rank;
}

int rank_compare(struct rank a, struct rank b)
{
	return three_way(a.class, b.class)		 ?:
		       three_way(a.progress, b.progress) ?:
							   three_way(a.excess_ns, b.excess_ns);
}
