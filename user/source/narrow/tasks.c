// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fnmatch.h>

#include "base/text.h"
#include "record/labels.h"
#include "source/narrow/tasks.h"

#define LIST_SIZE 300 /* leaves an error room for its other words */

struct chosen_thread {
	uint32_t tid;
	uint64_t cgroup_id; /* where it passed */
	bool changed;
	UT_hash_handle hh;
};

static bool has_id(const struct filter_rule *rule, const struct latmon_task *task)
{
	return rule->type != LATMON_RULE_CGROUP &&
	       (uint32_t)rule->id == (rule->type == LATMON_RULE_THREAD ? task->tid : task->pid);
}

static bool matches_rule(const struct chosen_tasks *tasks, const struct latmon_task *task,
			 const struct names *names)
{
	const struct settings *filter = tasks->filter;

	for (unsigned int i = 0; i < filter->rule_count; i++) {
		const char *path = tasks->cgroups[i] ? names_cgroup(names, task->cgroup_id) : NULL;

		if (path ? cgroup_is_within(path, tasks->cgroups[i]) :
			   has_id(&filter->rules[i], task))
			return true;
	}
	for (unsigned int i = 0; i < LATMON_MAX_GLOBS && *filter->traits.globs[i]; i++)
		if (!fnmatch(filter->traits.globs[i], task->comm, 0))
			return true;
	return !filter->rule_count && !*filter->traits.globs[0];
}

bool tasks_have(const struct chosen_tasks *tasks, const struct latmon_task *task,
		const struct names *names)
{
	const struct latmon_traits *traits = &tasks->filter->traits;

	if (traits->policies && (task->policy >= 32 || !(traits->policies & 1U << task->policy)))
		return false;
	if (traits->min_prio && MAX_RT_PRIO - 1 - task->prio - task->boost < (int)traits->min_prio)
		return false;
	return task->tid && matches_rule(tasks, task, names);
}

static struct chosen_thread *find_thread(const struct chosen_tasks *tasks, uint32_t tid)
{
	struct chosen_thread *thread;

	HASH_FIND(hh, tasks->threads, &tid, sizeof(tid), thread);
	return thread;
}

bool tasks_ever_have(const struct chosen_tasks *tasks, uint32_t tid)
{
	return find_thread(tasks, tid);
}

bool tasks_changed(const struct chosen_tasks *tasks, uint32_t tid)
{
	const struct chosen_thread *thread = find_thread(tasks, tid);

	return thread && thread->changed;
}

/* Adds @item to a list that begins with ", ", unless it is there already. */
static void list_item(char *list, const char *item)
{
	const char *found = strstr(text_printf("%s,", list).text, text_printf(", %s,", item).text);

	if (!found && strlen(list) + strlen(item) < LIST_SIZE - sizeof(", , ..."))
		text_append(list, LIST_SIZE, ", %s", item);
	else if (!found && !strstr(list, ", ..."))
		text_append(list, LIST_SIZE, ", ...");
}

static int refuse(const char *what, const char *list, struct error *error)
{
	return error_set(error, ENOENT, "this file has no %.100s; it has %s", what,
			 *list ? list + strlen(", ") : "no tasks");
}

/* One id is enough, as in the output of pidof, or the ids of two runs. */
static int check_ids(const struct settings *filter, const struct survey *survey,
		     struct error *error)
{
	const struct filter_rule *last = NULL;
	uint32_t listed = 0;
	char list[LIST_SIZE] = "";

	for (const struct filter_rule *rule = filter->rules;
	     rule < filter->rules + filter->rule_count; rule++) {
		last = rule->type == LATMON_RULE_CGROUP ? last : rule;
		for_each_entry(seen, survey->tasks)
			if (has_id(rule, &seen->task))
				return 0;
	}
	if (!last)
		return 0;
	for_each_entry(seen, survey->tasks) {
		struct latmon_task task = seen->task;

		task.tid = last->type == LATMON_RULE_THREAD ? task.tid : task.pid;
		if (task.tid != listed)
			list_item(list, task_label(&task).text);
		listed = task.tid;
	}
	return refuse(text_printf("%s %d", last->type == LATMON_RULE_THREAD ? "thread" : "process",
				  last->id)
			      .text,
		      list, error);
}

static int check_glob(const char *glob, const struct survey *survey, struct error *error)
{
	char list[LIST_SIZE] = "";

	for_each_entry(seen, survey->tasks)
		if (!fnmatch(glob, seen->task.comm, 0))
			return 0;
	/* Those that begin alike come first. */
	for_each_entry(seen, survey->tasks)
		if (!strncasecmp(seen->task.comm, glob, MIN(strlen(glob), 3)))
			list_item(list, seen->task.comm);
	for_each_entry(seen, survey->tasks)
		list_item(list, seen->task.comm);
	return refuse(text_printf("task named '%s'", glob).text, list, error);
}

static int find_cgroup(const char *name, const struct survey *survey, char **found,
		       struct error *error)
{
	struct seen_cgroup {
		uint64_t id;
		UT_hash_handle hh;
	} *cgroups = NULL;
	const char **paths = NULL;
	size_t count = 0;
	int err;

	for_each_entry(seen, survey->tasks)
		hash_get(cgroups, id, &seen->task.cgroup_id, sizeof(uint64_t));
	for_each_entry(cgroup, cgroups)
		if (names_cgroup(survey->source->names, cgroup->id))
			*array_append(paths, count) =
				names_cgroup(survey->source->names, cgroup->id);
	err = count ? cgroup_match(name, paths, count, found, error) :
		      error_set(error, ENOENT, "this file has no names of cgroups, for --cgroup");
	hash_free_all(cgroups);
	free(paths);
	return err;
}

static int refuse_traits(const struct chosen_tasks *tasks, const struct survey *survey,
			 struct error *error)
{
	char list[LIST_SIZE] = "";

	for_each_entry(seen, survey->tasks) {
		const struct latmon_task own = task_without_boost(&seen->task);

		if (matches_rule(tasks, &seen->task, survey->source->names))
			list_item(list, priority_label(&own).text);
	}
	return refuse("such task with that policy and priority", list, error);
}

/* A move to another cgroup is no change, since a row is for one cgroup. */
static void find_threads(struct chosen_tasks *tasks, const struct survey *survey)
{
	const struct names *names = survey->source->names;

	for_each_entry(seen, survey->tasks)
		if (tasks_have(tasks, &seen->task, names))
			hash_get(tasks->threads, tid, &seen->task.tid, sizeof(uint32_t))
				->cgroup_id = seen->task.cgroup_id;
	for_each_entry(seen, survey->tasks) {
		struct chosen_thread *thread = find_thread(tasks, seen->task.tid);
		struct latmon_task task = seen->task;

		if (!thread || task.tid == LATMON_NONE)
			continue;
		task.cgroup_id = thread->cgroup_id;
		thread->changed |= !tasks_have(tasks, &task, names);
		tasks->any_changed |= thread->changed;
	}
}

int tasks_choose(struct chosen_tasks *tasks, const struct settings *filter,
		 const struct survey *survey, struct error *error)
{
	int err = check_ids(filter, survey, error);

	tasks->filter = filter;
	for (unsigned int i = 0; i < filter->rule_count && !err; i++)
		if (filter->rules[i].type == LATMON_RULE_CGROUP)
			err = find_cgroup(filter->rules[i].cgroup, survey, &tasks->cgroups[i],
					  error);
	for (unsigned int i = 0; i < LATMON_MAX_GLOBS && *filter->traits.globs[i] && !err; i++)
		err = check_glob(filter->traits.globs[i], survey, error);
	if (err)
		return err;
	find_threads(tasks, survey);
	return tasks->threads ? 0 : refuse_traits(tasks, survey, error);
}

void tasks_describe(const struct chosen_tasks *tasks, char *buffer, size_t size)
{
	struct printed_text words = {};

	for (unsigned int i = 0; i < tasks->filter->rule_count; i++) {
		struct filter_rule rule = tasks->filter->rules[i];

		rule.cgroup = tasks->cgroups[i];
		rule_describe(words.text, sizeof(words.text), &rule);
	}
	traits_describe(words.text, sizeof(words.text), &tasks->filter->traits);
	text_append(buffer, size, "%s%s", *buffer ? "; of those, " : "", words.text);
}

void tasks_clear(struct chosen_tasks *tasks)
{
	for (unsigned int i = 0; i < LATMON_MAX_RULES; i++)
		free(tasks->cgroups[i]);
	hash_free_all(tasks->threads);
}
