// SPDX-License-Identifier: GPL-2.0
#include "analysis/labels.h"
#include "export/csv_reports.h"
#include "export/holders.h"
#include "export/json_parts.h"
#include "export/plain.h"
#include "export/thread_report.h"
#include "lib/duration.h"
#include "lib/text.h"

#define TASK_COLUMNS 23

static json_t *json_of_thread(const struct thread *thread, const struct names *names)
{
	json_t *object = json_with_task(json_object(), &thread->holder.task, true, names);

	object = json_put(object, "start_ns", json_integer(thread->first_ns));
	object = json_put(object, "wall_ns", json_integer(thread->last_ns - thread->first_ns));
	for (enum thread_state state = 0; state < THREAD_STATES; state++) {
		char key[16];

		snprintf(key, sizeof(key), "%s_ns", thread_state_name(state));
		object = json_put(object, key, json_integer(thread->ns[state]));
	}
	object = json_put(object, "max_wait_ns", json_integer(thread->max_wait_ns));
	object = json_put(object, "voluntary_switches", json_integer(thread->blocks));
	object = json_put(object, "involuntary_switches", json_integer(thread->preemptions));
	object = json_put(object, "migrations", json_integer(thread->migrations));
	object = json_put(object, "exited", json_boolean(thread->exited));
	object = json_put(object, "unfinished", json_boolean(thread->unfinished));
	return json_with_holders(object, &thread->holders, names);
}

json_t *json_of_threads(const struct threads *threads, const struct stats *stats,
			const struct names *names)
{
	const struct thread_table *table = &threads->table;
	json_t *object = json_with_coverage(json_pack("{si}", "schema", JSON_SCHEMA), stats);
	json_t *rows = json_array();

	for (size_t i = 0; i < table->count; i++)
		if (table->threads[i]->watched)
			rows = json_append(rows, json_of_thread(table->threads[i], names));
	object = json_put(object, "switches", json_integer(threads->switches));
	return json_put(object, "threads", rows);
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
	holders_write_cells(csv, &thread->holders);
	csv_end_row(csv);
}

void csv_write_threads(FILE *out, const struct threads *threads, const struct names *names)
{
	const struct thread_table *table = &threads->table;
	struct csv csv = { .out = out };

	csv_header(
		&csv,
		"tid,pid,comm,cgroup,start_ns,wall_ns,running_ns,wakeup_ns,preempted_ns,asleep_ns,unknown_ns,max_wait_ns,voluntary_switches,involuntary_switches,migrations,exited,unfinished," HOLDERS_COLUMNS);
	for (size_t i = 0; i < table->count; i++)
		if (table->threads[i]->watched)
			write_csv_row(&csv, table->threads[i], names);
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
	holders_write_line(out, 4, &thread->holders);
}

static void write_notes(FILE *out, const struct threads *threads)
{
	if (threads->lost)
		fprintf(out,
			"\nRecords lost: %s. The time that they hide is unknown; raise --ring-size.\n",
			count_text(threads->lost).text);
	if (!threads->all_cpus)
		fputs("\nOnly some CPUs were recorded. Time that a thread may have spent on others is unknown.\n",
		      out);
}

void plain_write_threads(FILE *out, const struct threads *threads, size_t row_limit)
{
	const size_t limit = row_limit ?: SIZE_MAX;
	size_t watched = 0;

	fprintf(out, "%-*s", TASK_COLUMNS, "Thread");
	for (enum thread_state state = 0; state < THREAD_STATES; state++)
		fprintf(out, " %10s", thread_state_name(state));
	fputc('\n', out);
	for (size_t i = 0; i < threads->table.count; i++)
		if (threads->table.threads[i]->watched && watched++ < limit)
			write_text_row(out, threads->table.threads[i]);
	if (!watched)
		fputs("No watched thread was switched in or out.\n", out);
	if (watched > limit)
		plain_write_more(out, watched - limit);
	write_notes(out, threads);
}
