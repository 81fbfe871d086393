/* SPDX-License-Identifier: GPL-2.0 */
/* A monitor's filter, applied to the tasks in a file. */
#ifndef LATMON_SOURCE_NARROW_TASKS_H
#define LATMON_SOURCE_NARROW_TASKS_H

#include "source/module/settings.h"
#include "source/narrow/survey.h"

struct chosen_tasks {
	const struct settings *filter;
	char *cgroups[LATMON_MAX_RULES]; /* the path that each such rule means */
	struct chosen_thread *threads;
	bool any_changed; /* see tasks_changed() */
};

/* Start with zeros. Fails if a rule matches nothing in the file, and lists what would. */
int tasks_choose(struct chosen_tasks *tasks, const struct settings *filter,
		 const struct survey *survey, struct error *error);
void tasks_clear(struct chosen_tasks *tasks);

bool tasks_have(const struct chosen_tasks *tasks, const struct latmon_task *task,
		const struct names *names);

/* Whether a thread passes the filter at any time. */
bool tasks_ever_have(const struct chosen_tasks *tasks, uint32_t tid);

/* Whether it passes only at times, because its name, policy or priority changed. */
bool tasks_changed(const struct chosen_tasks *tasks, uint32_t tid);

/* Appends the filter in words. Unsanitized. */
void tasks_describe(const struct chosen_tasks *tasks, char *buffer, size_t size);

#endif
