// SPDX-License-Identifier: GPL-2.0
#include "top/model/subject.h"

#include <string.h>

#include "analysis/culprits.h"
#include "lib/fingerprint.h"

struct subject subject_of_machine(void)
{
	return (struct subject){ SUBJECT_MACHINE, 0 };
}

struct subject subject_of_cpu(unsigned int cpu)
{
	return (struct subject){ SUBJECT_CPU, cpu };
}

/* A task outside our PID namespace has only its name to go by. */
struct subject subject_of_task(const struct latmon_task *task)
{
	if (task->tid == LATMON_NONE)
		return (struct subject){ SUBJECT_TASK,
					 fingerprint(task->comm, strlen(task->comm)) };
	return (struct subject){ SUBJECT_TASK, (uint64_t)task->pid << 32 | task->tid };
}

struct subject subject_of_cgroup(uint64_t cgroup_id)
{
	return (struct subject){ SUBJECT_CGROUP, cgroup_id };
}

struct subject subject_of_culprit(const struct latmon_cause *cause)
{
	struct culprit_key key = culprit_key(cause);

	return (struct subject){ SUBJECT_CULPRIT, fingerprint(&key, sizeof(key)) };
}

bool subject_equal(struct subject a, struct subject b)
{
	return a.type == b.type && a.id == b.id;
}

/* A wait that migrated can name one culprit twice. */
static unsigned int add_culprit(struct stake *stakes, unsigned int count,
				const struct latmon_cause *cause)
{
	struct subject subject = subject_of_culprit(cause);

	for (unsigned int i = 0; i < count; i++) {
		if (subject_equal(stakes[i].subject, subject)) {
			stakes[i].ns += cause->ns;
			return count;
		}
	}
	stakes[count] = (struct stake){ subject, cause->ns };
	return count + 1;
}

unsigned int record_stakes(const struct latmon_record *record, struct stake stakes[MAX_SUBJECTS])
{
	const struct latmon_wait *wait = record_as_wait(record);
	uint64_t delay_ns = record_delay(record);
	unsigned int count = 0;

	stakes[count++] = (struct stake){ subject_of_machine(), delay_ns };
	stakes[count++] = (struct stake){ subject_of_cpu(record->cpu), delay_ns };
	if (!wait)
		return count;
	stakes[count++] = (struct stake){ subject_of_task(&wait->task), delay_ns };
	stakes[count++] = (struct stake){ subject_of_cgroup(wait->task.cgroup_id), delay_ns };
	for (unsigned int i = 0; i < wait->cause_count && count < MAX_SUBJECTS; i++)
		count = add_culprit(stakes, count, record_cause(wait, i));
	return count;
}
