// SPDX-License-Identifier: GPL-2.0
#include "analysis/explain.h"
#include "analysis/labels.h"
#include "export/csv_reports.h"
#include "export/culprit_table.h"
#include "export/json_parts.h"
#include "lib/duration.h"
#include "lib/text.h"

void culprit_table_fill(struct culprit_table *table, struct culprits *culprits,
			const struct names *names)
{
	table->names = names;
	table->total_ns = culprits->total_ns;
	table->waits = culprits->waits;
	table->count = culprits_rank(culprits, table->ranking, ARRAY_SIZE(table->ranking));
}

static size_t rows_within(const struct culprit_table *table, size_t limit)
{
	return limit ? MIN(limit, table->count) : table->count;
}

static double share_of(const struct culprit_table *table, const struct culprit *culprit)
{
	return table->total_ns ? (double)culprit->cause.ns / (double)table->total_ns : 0;
}

static void write_culprit(FILE *out, const struct culprit_table *table,
			  const struct culprit *culprit)
{
	char cause[512];

	explain_cause(cause, sizeof(cause), &culprit->cause, table->names);
	fprintf(out, "%10s %5.1f%% %9s %10s  %s\n", duration_text(culprit->cause.ns).text,
		100 * share_of(table, culprit), count_text(culprit->count).text,
		duration_text(culprit->max_ns).text, cause);
	for (unsigned int i = 0; i < culprit->victim_count; i++)
		fprintf(out, "%42s%-7s %s by %s\n", "", i ? "" : "delayed",
			task_label(&culprit->victims[i].task).text,
			duration_text(culprit->victims[i].ns).text);
}

void plain_write_culprits(FILE *out, const struct culprit_table *table, size_t limit)
{
	size_t shown = rows_within(table, limit);

	fprintf(out, "%10s %6s %9s %10s  %s\n", "delay", "share", "outliers", "worst", "culprit");
	for (size_t i = 0; i < shown; i++)
		write_culprit(out, table, table->ranking[i]);
	if (shown < table->count)
		fprintf(out, "and %s more; --view culprits --top 0 lists them all\n",
			count_text(table->count - shown).text);
}

void csv_write_culprits(FILE *out, const struct culprit_table *table)
{
	struct csv csv = { .out = out };

	csv_header(
		&csv,
		"ns,share,count,max_ns,cause,name,tid,pid,comm,cgroup,victim_tid,victim_comm,victim_ns");
	for (size_t i = 0; i < table->count; i++) {
		const struct culprit *culprit = table->ranking[i];
		const struct victim *victim = culprit->victims;

		csv_number(&csv, culprit->cause.ns);
		csv_decimal(&csv, share_of(table, culprit));
		csv_number(&csv, culprit->count);
		csv_number(&csv, culprit->max_ns);
		csv_cause(&csv, &culprit->cause, table->names);
		csv_id(&csv, culprit->victim_count ? victim->task.tid : LATMON_NONE);
		csv_text(&csv, victim->task.comm);
		csv_number_if(&csv, culprit->victim_count, victim->ns);
		csv_end_row(&csv);
	}
}

json_t *json_of_share(const struct latmon_task *task, uint64_t ns, const struct names *names)
{
	return json_put(json_with_task(json_object(), task, true, names), "ns", json_integer(ns));
}

json_t *json_of_victims(const struct victim *victims, unsigned int count, const struct names *names)
{
	json_t *array = json_array();

	for (unsigned int i = 0; i < count; i++)
		array = json_append(array, json_of_share(&victims[i].task, victims[i].ns, names));
	return array;
}

static json_t *culprit_object(const struct culprit *culprit, const struct names *names)
{
	const struct latmon_cause *cause = &culprit->cause;
	json_t *object = json_pack("{ss}", "cause", cause_name(cause->type));

	object = json_put(object, "ns", json_integer(cause->ns));
	object = json_put(object, "count", json_integer(culprit->count));
	object = json_put(object, "max_ns", json_integer(culprit->max_ns));
	object = json_with_task(object, &cause->task, cause_has_task(cause->type), names);
	object = json_put(object, "name", json_text(cause->name));
	return json_put(object, "victims",
			json_of_victims(culprit->victims, culprit->victim_count, names));
}

json_t *json_of_culprits(const struct culprit_table *table, size_t limit)
{
	json_t *array = json_array();

	for (size_t i = 0; i < rows_within(table, limit); i++)
		array = json_append(array, culprit_object(table->ranking[i], table->names));
	return array;
}
