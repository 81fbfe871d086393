// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "analysis/explain.h"
#include "analysis/labels.h"
#include "export/csv_reports.h"
#include "export/description.h"
#include "export/json_parts.h"
#include "export/plain.h"
#include "lib/duration.h"
#include "lib/text.h"
#include "views/blame.h"
#include "views/table.h"

#define CULPRITS_SHOWN 5

struct summary {
	const struct view_env *env;
	struct blame blame;
	struct latmon_record *worst_wait, *worst_tick;
	uint64_t ticks;
	char finding[1024];
};

static void *create(const struct view_env *env)
{
	struct summary *summary = calloc(1, sizeof(*summary));

	if (summary)
		summary->env = env;
	return summary;
}

static int keep_if_worse(struct latmon_record **worst, const struct latmon_record *record)
{
	if (*worst && record_delay(*worst) >= record_delay(record))
		return 0;
	free(*worst);
	*worst = record_copy(record);
	return *worst ? 0 : -ENOMEM;
}

static int add_outlier(void *context, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_wait(record);
	struct summary *summary = context;

	summary->ticks += !wait;
	if (!wait)
		return keep_if_worse(&summary->worst_tick, record);
	return keep_if_worse(&summary->worst_wait, record) ?:
		       culprits_add(&summary->blame.culprits, wait);
}

static void describe_wait(struct summary *summary, const struct latmon_wait *wait)
{
	char *text = summary->finding, detail[512];
	const size_t size = sizeof(summary->finding);
	const struct latmon_cause *cause;

	text_append(text, size,
		    wait->flags & LATMON_WAIT_UNFINISHED ?
			    "%s was still waiting at the end, after %s" :
			    "%s ran %s late",
		    task_label(&wait->task).text, duration_text(record_delay(&wait->header)).text);
	if (wait->cause_count) {
		cause = record_cause(wait, 0);
		explain_cause(detail, sizeof(detail), cause, summary->env->names);
		text_append(text, size, "; %s of that went to %s", duration_text(cause->ns).text,
			    detail);
	}
	text_append(text, size, ".");
}

static void word_finding(struct summary *summary)
{
	const struct latmon_record *wait = summary->worst_wait, *tick = summary->worst_tick;
	uint64_t wait_ns = wait ? record_delay(wait) : 0, tick_ns = tick ? record_delay(tick) : 0;
	uint64_t longest_ns = stats_worst(summary->env->stats);
	const struct capture_info *info = summary->env->info;
	const size_t size = sizeof(summary->finding);
	char *text = summary->finding;

	if (wait)
		describe_wait(summary, record_as_wait(wait));
	else if (info->lost || info->cut || info->skipped)
		text_append(text, size,
			    "The file is incomplete, and has no wait over its threshold.");
	else
		text_append(text, size, "No wait passed its threshold.");
	if (tick_ns > wait_ns)
		text_append(text, size, " A tick on CPU %u ran %s late.", tick->cpu,
			    duration_text(tick_ns).text);
	if (longest_ns > MAX(wait_ns, tick_ns))
		text_append(text, size, " The longest delay of any kind was %s.",
			    duration_text(longest_ns).text);
}

static int conclude(struct summary *summary)
{
	const struct view_env *env = summary->env;
	int err = blame_finish(&summary->blame, env);

	for (size_t i = 0; i < env->stats->unfinished_count && !err; i++)
		if (wait_is_outlier(env->stats->unfinished[i], &env->info->description.config))
			err = keep_if_worse(&summary->worst_wait,
					    &env->stats->unfinished[i]->header);
	word_finding(summary);
	return err;
}

static json_t *record_or_null(const struct latmon_record *record, const struct names *names)
{
	return record ? json_of_record(record, names) : json_null();
}

static json_t *to_json(void *context)
{
	struct summary *summary = context;
	const struct view_env *env = summary->env;
	const struct hist_report report = view_hist_report(env, 0);
	json_t *object;

	if (conclude(summary))
		return NULL;
	object = json_put(json_object(), "finding", json_text(summary->finding));
	object = json_put(object, "outlier_waits", json_integer(summary->blame.table.waits));
	object = json_put(object, "outlier_ticks", json_integer(summary->ticks));
	object = json_put(object, "worst_wait", record_or_null(summary->worst_wait, env->names));
	object = json_put(object, "worst_tick", record_or_null(summary->worst_tick, env->names));
	object = json_put(object, "culprits",
			  json_of_culprits(&summary->blame.table, CULPRITS_SHOWN));
	return json_join(object, json_of_hist_report(&report));
}

static void write_worst(const struct view_env *env, const char *what,
			const struct latmon_record *record, uint64_t count)
{
	if (!record)
		return;
	fprintf(env->out, "\nThe worst %s of %s over the threshold, %s after the start:\n", what,
		count_text(count).text,
		duration_text(record_time(record) -
			      MIN(record_time(record), env->info->description.start_ns))
			.text);
	plain_write_record(env->out, record, env->names);
}

static void write_text(const struct summary *summary, const struct hist_report *report)
{
	const struct culprit_table *table = &summary->blame.table;
	const struct view_env *env = summary->env;

	fprintf(env->out, "%s\n", summary->finding);
	write_worst(env, "wait", summary->worst_wait, table->waits);
	write_worst(env, "tick", summary->worst_tick, summary->ticks);
	if (table->count) {
		fputc('\n', env->out);
		plain_write_culprits(env->out, table, CULPRITS_SHOWN);
	}
	plain_write_percentiles(env->out, report);
	plain_write_dump_caveat(env->out, env->info);
	plain_write_gaps(env->out, env->stats);
	fputc('\n', env->out);
	plain_write_description(env->out, env->info);
}

static int finish(void *context, struct error *error)
{
	struct summary *summary = context;
	const struct hist_report report = view_hist_report(summary->env, 0);

	if (conclude(summary))
		return error_no_memory(error);
	if (summary->env->format == FORMAT_CSV)
		csv_write_hist_report(summary->env->out, &report);
	else
		write_text(summary, &report);
	return 0;
}

static void destroy(void *context)
{
	struct summary *summary = context;

	culprits_clear(&summary->blame.culprits);
	free(summary->worst_wait);
	free(summary->worst_tick);
	free(summary);
}

const struct view summary_capture_view = {
	.name = "summary",
	.summary = "the finding, the main culprits and the percentiles",
	.formats = FORMATS_TABULAR,
	.records = RECORDS_OUTLIERS,
	.create = create,
	.record = add_outlier,
	.json = to_json,
	.finish = finish,
	.destroy = destroy,
};
