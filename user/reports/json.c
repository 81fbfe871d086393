// SPDX-License-Identifier: GPL-2.0
#include "record/labels.h"
#include "reports/json.h"

json_t *json_of_id(uint32_t id)
{
	return json_integer_if(id != LATMON_NONE, id);
}

json_t *json_of_reasons(const uint64_t *stall_ns)
{
	json_t *reasons = json_object();

	for (unsigned int i = 0; i < LATMON_REASONS; i++)
		json_put(reasons, reason_name(i), json_integer(stall_ns[i]));
	return reasons;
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
json_t *json_with_task(json_t *object, const struct latmon_task *task, bool known,
		       const struct names *names)
{
	const struct latmon_task own = task_without_boost(task);
	const bool scheduled = known && task->tid;

	json_put(object, "tid", known ? json_of_id(task->tid) : json_null());
	json_put(object, "pid", known ? json_of_id(task->pid) : json_null());
	if (known && !*task->comm)
		json_put(object, "comm", json_string(""));
	else
		json_put(object, "comm", json_text(known ? task->comm : NULL));
	json_put(object, "policy", json_text(scheduled ? policy_name(task->policy) : NULL));
	json_put(object, "prio", json_integer_if(scheduled, task_priority(task)));
	json_put(object, "base_prio",
		 json_integer_if(scheduled && task->boost, task_priority(&own)));
	return json_join(object, json_of_cgroup(task->cgroup_id, names));
}

json_t *json_with_culprit(json_t *object, const struct latmon_cause *cause,
			  const struct names *names)
{
	json_with_task(object, &cause->task, cause_names_task(cause), names);
	if (cause->mixed & LATMON_MIXED_COMM)
		json_put(object, "comm", json_null());
	if (cause->mixed & LATMON_MIXED_PRIO)
		json_join(object, json_pack("{snsnsn}", "policy", "prio", "base_prio"));
	if (cause_is_merged(cause))
		json_put(object, "tasks", json_integer(cause->tasks));
	json_put(object, "own", json_boolean(cause_is_own(cause)));
	return json_put(object, "name", json_text(cause->name));
}

json_t *json_with_coverage(json_t *object, const struct stats *stats)
{
	json_put(object, "time_ns", json_integer(stats->end_ns));
	json_put(object, "duration_ns", json_integer(stats->end_ns - stats->start_ns));
	json_put(object, "lost", json_integer(stats->total.lost));
	json_put(object, "untracked", json_integer(stats->untracked));
	json_put(object, "failed_cpus", json_integer(stats->failed_cpus));
	return json_put(object, "unfinished_count", json_integer(stats->unfinished_total));
}

static json_t *bucket_array(struct hist_view view)
{
	json_t *buckets = json_array();

	for (unsigned int i = 0; i < view.bucket_count; i++)
		if (view.buckets[i])
			json_append(buckets,
				    json_pack("[III]", (json_int_t)hist_bucket_low(view, i),
					      (json_int_t)hist_bucket_high(view, i),
					      (json_int_t)view.buckets[i]));
	return buckets;
}

json_t *json_of_hist(struct hist_view view)
{
	bool any = view.totals.count;
	json_t *object = json_put(json_object(), "count", json_integer(view.totals.count));

	json_put(object, "sum_ns", json_integer(view.totals.sum_ns));
	json_put(object, "min_ns", json_integer_if(any, view.totals.min_ns));
	json_put(object, "max_ns", json_integer_if(any, view.totals.max_ns));
	json_put(object, "p50_ns", json_integer_if(any, hist_percentile(view, 50)));
	json_put(object, "p90_ns", json_integer_if(any, hist_percentile(view, 90)));
	json_put(object, "p99_ns", json_integer_if(any, hist_percentile(view, 99)));
	json_put(object, "p999_ns", json_integer_if(any, hist_percentile(view, 99.9)));
	return json_put(object, "buckets", bucket_array(view));
}
