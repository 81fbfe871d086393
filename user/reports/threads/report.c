// SPDX-License-Identifier: GPL-2.0
/* The wall time by state of each thread in the filter, and whom it waited behind. */
#include "base/duration.h"
#include "base/text.h"
#include "record/labels.h"
#include "reports/csv.h"
#include "reports/culprits/report.h"
#include "reports/events/text.h"

#define TASK_COLUMNS 23

static const char *const state_names[THREAD_STATES] = {
	[THREAD_RUNNING] = "running",	  [THREAD_WOKEN] = "wakeup",
	[THREAD_PREEMPTED] = "preempted", [THREAD_ASLEEP] = "asleep",
	[THREAD_UNKNOWN] = "unknown",
};

static json_t *json_of_thread(const struct thread *thread, const struct names *names)
{
	json_t *object = json_with_task(json_object(), &thread->holder.task, true, names);

	json_put(object, "start_ns", json_integer(thread->first_ns));
	json_put(object, "wall_ns", json_integer(thread->last_ns - thread->first_ns));
	for (enum thread_state state = 0; state < THREAD_STATES; state++)
		json_put(object, text_printf("%s_ns", state_names[state]).text,
			 json_integer(thread->ns[state]));
	json_put(object, "max_wait_ns", json_integer(thread->max_wait_ns));
	json_put(object, "voluntary_switches", json_integer(thread->blocks));
	json_put(object, "involuntary_switches", json_integer(thread->preemptions));
	json_put(object, "migrations", json_integer(thread->migrations));
	json_put(object, "exited", json_boolean(thread->exited));
	json_put(object, "unfinished", json_boolean(thread->unfinished));
	return json_with_holders(object, &thread->holders, names);
}

static void write_csv_row(struct csv *csv, const struct thread *thread, const struct names *names)
{
	csv_task(csv, &thread->holder.task, true, names);
	csv_number(csv, thread->first_ns);
	csv_number(csv, thread->last_ns - thread->first_ns);
	for (enum thread_state state = 0; state < THREAD_STATES; state++)
		csv_number(csv, thread->ns[state]);
	csv_number(csv, thread->max_wait_ns);
	csv_number(csv, thread->blocks);
	csv_number(csv, thread->preemptions);
	csv_number(csv, thread->migrations);
	csv_number(csv, thread->exited);
	csv_number(csv, thread->unfinished);
	holders_write_csv(csv, &thread->holders);
	csv_end_row(csv);
}

static void write_csv(FILE *out, const struct threads *threads, const struct names *names)
{
	struct csv csv = { .out = out };

	csv_header(
		&csv,
		"tid,pid,comm,cgroup,start_ns,wall_ns,running_ns,wakeup_ns,preempted_ns,asleep_ns,unknown_ns,max_wait_ns,voluntary_switches,involuntary_switches,migrations,exited,unfinished," HOLDERS_COLUMNS);
	for (size_t i = 0; i < threads->ranked; i++)
		write_csv_row(&csv, threads->ranking[i], names);
}

static void write_text_row(FILE *out, const struct thread *thread)
{
	char name[sizeof(struct label)];

	fputs(text_fit(name, sizeof(name), task_label(&thread->holder.task).text, TASK_COLUMNS),
	      out);
	for (enum thread_state state = 0; state < THREAD_STATES; state++)
		fprintf(out, " %10s",
			thread->ns[state] ? duration_text(thread->ns[state]).text : "-");
	fprintf(out, "\n    %s in all; switches %s voluntary, %s not; migrations %s\n",
		duration_text(thread->last_ns - thread->first_ns).text,
		count_text(thread->blocks).text, count_text(thread->preemptions).text,
		count_text(thread->migrations).text);
	if (thread->max_wait_ns)
		fprintf(out, "    longest wait %s%s\n", duration_text(thread->max_wait_ns).text,
			thread->unfinished ? "; still waiting at the end" : "");
	holders_write_text(out, 4, &thread->holders);
}

static void write_text(FILE *out, const struct threads *threads, size_t limit)
{
	const size_t shown = MIN(threads->ranked, limit ?: SIZE_MAX);

	fprintf(out, "%-*s", TASK_COLUMNS, "Thread");
	for (enum thread_state state = 0; state < THREAD_STATES; state++)
		fprintf(out, " %10s", state_names[state]);
	fputc('\n', out);
	for (size_t i = 0; i < shown; i++)
		write_text_row(out, threads->ranking[i]);
	if (!shown)
		fputs("No watched thread was switched in or out.\n", out);
	if (shown < threads->ranked)
		plain_write_more(out, threads->ranked - shown);
	if (threads->lost)
		fprintf(out,
			"\nRecords lost: %s. The time that they hide is unknown; raise --ring-size.\n",
			count_text(threads->lost).text);
	if (!threads->all_cpus)
		fputs("\nOnly some CPUs were recorded. Time that a thread may have spent on others is unknown.\n",
		      out);
}

static json_t *to_json(void *state)
{
	struct blame *blame = state;
	const struct view_env *env = blame->env;
	json_t *object = json_with_coverage(json_pack("{si}", "schema", JSON_SCHEMA), env->stats);
	json_t *rows = json_array();

	threads_finish(&blame->threads, env->stats);
	for (size_t i = 0; i < blame->threads.ranked; i++)
		json_append(rows, json_of_thread(blame->threads.ranking[i], env->names));
	json_put(object, "switches", json_integer(blame->threads.switches));
	return json_put(object, "threads", rows);
}

static int finish(void *state, struct error *error __maybe_unused)
{
	struct blame *blame = state;
	const struct view_env *env = blame->env;

	threads_finish(&blame->threads, env->stats);
	if (env->format == FORMAT_CSV)
		write_csv(env->out, &blame->threads, env->names);
	else
		write_text(env->out, &blame->threads, env->row_limit);
	return 0;
}

const struct view threads_view = {
	.name = "threads",
	.summary = "each thread's time running, waiting and asleep",
	.formats = FORMATS_TABULAR,
	.needs = LATMON_CONFIG_SWITCHES,
	.records = HOLDER_RECORDS,
	.takes_top = true,
	.create = blame_create,
	.add_record = blame_add_record,
	.json = to_json,
	.finish = finish,
	.destroy = blame_destroy,
};
