// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "analysis/labels.h"
#include "export/json_parts.h"
#include "lib/text.h"

json_t *json_append(json_t *array, json_t *value)
{
	if (!json_array_append_new(array, value))
		return array;
	json_decref(array);
	return NULL;
}

json_t *json_put(json_t *object, const char *key, json_t *value)
{
	if (!json_object_set_new(object, key, value))
		return object;
	json_decref(object);
	return NULL;
}

json_t *json_join(json_t *object, json_t *more)
{
	if (!json_object_update_new(object, more))
		return object;
	json_decref(object);
	return NULL;
}

json_t *json_integer_if(bool known, uint64_t value)
{
	return known ? json_integer(value) : json_null();
}

json_t *json_of_id(uint32_t id)
{
	return json_integer_if(id != LATMON_NONE, id);
}

json_t *json_text(const char *text)
{
	char valid[TEXT_SAFE_SIZE(PATH_MAX)];

	return text && *text ? json_string(text_to_utf8(valid, sizeof(valid), text)) : json_null();
}

void json_append_warning(void *array, const char *text)
{
	*(json_t **)array = json_append(*(json_t **)array, json_text(text));
}

json_t *json_of_cpus(const struct cpuset *cpus)
{
	char list[CPUSET_TEXT_SIZE];

	return json_string(cpuset_format(cpus, list, sizeof(list)));
}

json_t *json_of_cgroup(uint64_t id, const struct names *names)
{
	json_t *fields = json_put(json_object(), "cgroup", json_text(names_cgroup(names, id)));

	return json_put(fields, "cgroup_id", json_integer_if(id, id));
}

/* All null unless @known. A task may give itself an empty name, which stays a string. */
static json_t *task_fields(const struct latmon_task *task, bool known)
{
	json_t *fields = json_object();
	bool scheduled = known && task->tid;

	fields = json_put(fields, "tid", known ? json_of_id(task->tid) : json_null());
	fields = json_put(fields, "pid", known ? json_of_id(task->pid) : json_null());
	if (known && !*task->comm)
		fields = json_put(fields, "comm", json_string(""));
	else
		fields = json_put(fields, "comm", json_text(known ? task->comm : NULL));
	fields =
		json_put(fields, "policy", json_text(scheduled ? policy_name(task->policy) : NULL));
	return json_put(fields, "prio",
			scheduled ? json_integer(task_priority(task)) : json_null());
}

json_t *json_with_task(json_t *object, const struct latmon_task *task, bool known,
		       const struct names *names)
{
	return json_join(json_join(object, task_fields(task, known)),
			 json_of_cgroup(task->cgroup_id, names));
}

json_t *json_with_coverage(json_t *object, const struct stats *stats)
{
	object = json_put(object, "time_ns", json_integer(stats->end_ns));
	object = json_put(object, "duration_ns", json_integer(stats->end_ns - stats->start_ns));
	object = json_put(object, "lost", json_integer(stats->total.lost));
	object = json_put(object, "untracked", json_integer(stats->untracked));
	object = json_put(object, "failed_cpus", json_integer(stats->failed_cpus));
	return json_put(object, "unfinished_count", json_integer(stats->unfinished_total));
}

int json_write_line(FILE *out, json_t *value)
{
	char *line;

	if (json_is_null(value))
		return 0;
	/* ASCII, so that no name can send C1 controls or bidirectional marks to a terminal. */
	line = value ? json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII) : NULL;
	json_decref(value);
	if (!line)
		return -ENOMEM;
	fprintf(out, "%s\n", line);
	free(line);
	return 0;
}
