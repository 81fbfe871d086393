// SPDX-License-Identifier: GPL-2.0
/* The figures for programs: JSON and CSV. */
#include <limits.h>

#include "record/labels.h"
#include "reports/csv.h"
#include "reports/hist/hist.h"
#include "reports/json.h"

/* Whose figures a row of CSV has. */
struct subject {
	const char *scope;
	uint32_t cpu;
	const struct latmon_task *task;
	bool task_known;
};

static const struct latmon_task no_task;

static json_t *with_series(json_t *object, struct series_set set)
{
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++) {
		json_t *hist;

		if (set.of_row && !series_has_rows(series))
			continue;
		hist = set.views[series].buckets ? json_of_hist(set.views[series]) : json_null();
		if (series_infos[series].of_sampler)
			json_put(hist, "missed", json_integer(set.missed));
		json_put(object, series_name(series), hist);
	}
	return json_put(object, "stall_ns",
			set.stall_ns ? json_of_reasons(set.stall_ns) : json_null());
}

static json_t *cgroup_identity(const struct stats_row *row, const struct names *names)
{
	const char *path = names_cgroup(names, row->key);
	char name[PATH_MAX] = "";

	if (path)
		cgroup_short_name(name, sizeof(name), path);
	return json_put(json_of_cgroup(row->key, names), "name", json_text(name));
}

static json_t *process_identity(const struct stats_row *row, const struct names *names)
{
	static const char *const of_threads[] = { "tid", "policy", "prio", "base_prio" };
	json_t *object = json_with_task(json_object(), &row->task, row->key, names);

	for (size_t i = 0; i < ARRAY_SIZE(of_threads); i++)
		json_object_del(object, of_threads[i]);
	return object;
}

static json_t *row_identity(const struct stats_row *row, enum breakdown by,
			    const struct names *names)
{
	if (by == BY_TASK)
		return json_with_task(json_object(), &row->task, row->key, names);
	return by == BY_PROCESS ? process_identity(row, names) : cgroup_identity(row, names);
}

static json_t *row_array(const struct view_env *env, enum breakdown by)
{
	const struct row_table *table = rows_by(env->stats, by);
	json_t *rows = json_array();

	for (size_t i = 0; i < row_table_length(table); i++) {
		const struct stats_row *row = row_table_at(table, i);
		json_t *object = row_identity(row, by, env->names);

		json_put(object, "other", json_boolean(!row->key));
		json_append(rows, with_series(object, series_of_row(env, row)));
	}
	return rows;
}

json_t *json_of_hist_report(const struct view_env *env, unsigned int breakdowns)
{
	const struct stats *stats = env->stats;
	const struct names *names = env->names;
	const struct cpuset cpus = stats_cpus(stats);
	json_t *object = json_pack("{si so}", "schema", JSON_SCHEMA, "cpus", json_of_cpus(&cpus));
	json_t *unfinished = json_array(), *stalled = json_array(), *per_cpu = json_array();

	for_each_unfinished(wait, stats)
		if (!record_as_cycle(&wait->header))
			json_append(record_as_stall(&wait->header) ? stalled : unfinished,
				    json_of_record(&wait->header, names));
	for (size_t i = 0; i < stats->cpu_count; i++)
		json_append(per_cpu, with_series(json_pack("{si}", "cpu", stats->cpus[i].cpu),
						 series_of_cpu(env, &stats->cpus[i])));
	json_put(object, "period_ns", json_integer(first_period(env->info)));
	json_with_coverage(object, stats);
	json_put(object, "unfinished", unfinished);
	json_put(object, "stalled_count", json_integer(stats->stalled_total));
	json_put(object, "stalled", stalled);
	if (!kind_is_measured(&env->info->description.config, LATMON_KIND_STALL))
		json_join(object, json_pack("{snsn}", "stalled_count", "stalled"));
	with_series(object, series_of_cpu(env, &stats->total));
	json_put(object, "per_cpu", per_cpu);
	if (breakdowns & BY_TASK)
		json_put(object, "per_task", row_array(env, BY_TASK));
	if (breakdowns & BY_PROCESS)
		json_put(object, "per_process", row_array(env, BY_PROCESS));
	if (breakdowns & BY_CGROUP)
		json_put(object, "per_cgroup", row_array(env, BY_CGROUP));
	return object;
}

static void write_series(struct csv *csv, const struct subject *subject, struct series_set set,
			 const struct names *names)
{
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++) {
		if (!set.views[series].buckets)
			continue;
		csv_text(csv, subject->scope);
		csv_id(csv, subject->cpu);
		csv_task(csv, subject->task, subject->task_known, names);
		csv_text(csv, series_name(series));
		csv_hist(csv, set.views[series]);
		for (unsigned int i = 0; i < LATMON_REASONS; i++)
			csv_number_if(csv, series == LATMON_SERIES_STALL,
				      set.stall_ns ? set.stall_ns[i] : 0);
		csv_end_row(csv);
	}
}

static void write_cpu(struct csv *csv, const char *scope, uint32_t number,
		      const struct cpu_stats *cpu, const struct view_env *env)
{
	const struct subject subject = { scope, number, &no_task, false };

	write_series(csv, &subject, series_of_cpu(env, cpu), env->names);
}

static void write_rows(struct csv *csv, const struct view_env *env, enum breakdown by)
{
	const struct row_table *table = rows_by(env->stats, by);

	for (size_t i = 0; i < row_table_length(table); i++) {
		const struct stats_row *row = row_table_at(table, i);
		struct latmon_task task = row->task;
		const struct subject subject = { breakdown_name(by), LATMON_NONE, &task,
						 by != BY_CGROUP && row->key };

		if (by == BY_PROCESS)
			task.tid = LATMON_NONE;
		write_series(csv, &subject, series_of_row(env, row), env->names);
	}
}

void csv_write_hist_report(const struct view_env *env, unsigned int breakdowns)
{
	const struct stats *stats = env->stats;
	struct csv csv = { .out = env->out };

	csv_header(
		&csv,
		"scope,cpu,tid,pid,comm,cgroup,series,count,sum_ns,min_ns,p50_ns,p90_ns,p99_ns,p999_ns,max_ns,frozen_ns,memory_ns,lock_ns,fault_ns,io_ns,blocked_ns");
	write_cpu(&csv, "total", LATMON_NONE, &stats->total, env);
	for (size_t i = 0; i < stats->cpu_count && (breakdowns & BY_CPU); i++)
		write_cpu(&csv, "cpu", stats->cpus[i].cpu, &stats->cpus[i], env);
	if (breakdowns & BY_CGROUP)
		write_rows(&csv, env, BY_CGROUP);
	if (breakdowns & BY_PROCESS)
		write_rows(&csv, env, BY_PROCESS);
	if (breakdowns & BY_TASK)
		write_rows(&csv, env, BY_TASK);
}
