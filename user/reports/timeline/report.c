// SPDX-License-Identifier: GPL-2.0
/* Every switch, outlier and loss, in the order of recording. */
#include <inttypes.h>

#include "base/duration.h"
#include "base/text.h"
#include "format/csv.h"
#include "record/labels.h"
#include "reports/csv.h"
#include "reports/scopes/nesting.h"
#include "reports/culprits/stalls.h"
#include "reports/culprits/threads.h"
#include "reports/timeline/chrome.h"
#include "reports/view.h"

#define CSV_COLUMNS \
	"time_ns,cpu,type,tid,pid,comm,kind,delay_ns,prev_tid,prev_pid,prev_comm,prev_state,waker_tid,lost,reason,holder_tid,holder_comm,wall_time"

struct timeline {
	const struct view_env *env;
	struct csv csv;
	struct chrome *chrome; /* NULL for other formats */
};

static bool is_unfinished(const struct latmon_record *record)
{
	return record_as_delay(record) && (record_as_delay(record)->flags & LATMON_WAIT_UNFINISHED);
}

static const char *state_of_prev(const struct latmon_switch *change)
{
	if (!change->prev.tid)
		return NULL;
	if (change->flags & LATMON_SWITCH_PREV_DEAD)
		return "exited";
	return change->flags & LATMON_SWITCH_PREV_RUNNABLE ? "preempted" : "asleep";
}

/* NULL if the wait was not seen. */
static const char *kind_of_wait(const struct latmon_switch *change)
{
	if (change->flags & LATMON_SWITCH_NEXT_WOKEN)
		return kind_name(LATMON_KIND_WAKEUP);
	return change->flags & LATMON_SWITCH_NEXT_PREEMPTED ? kind_name(LATMON_KIND_PREEMPTED) :
							      NULL;
}

static void write_switch(FILE *out, const struct latmon_switch *change)
{
	const char *state = state_of_prev(change), *kind = kind_of_wait(change);

	fputs(task_label(&change->prev).text, out);
	if (state)
		fprintf(out, " (%s)", state);
	fprintf(out, " -> %s", task_label(&change->next).text);
	if (kind)
		fprintf(out, " after a %s wait of %s", kind, duration_text(change->wait_ns).text);
}

static void write_stall(FILE *out, const struct latmon_stall *stall, const struct names *names)
{
	const struct latmon_cause culprit = stall_culprit(stall);

	fprintf(out,
		is_unfinished(&stall->wait.header) ? "! %s is still stalled after %s on %s" :
						     "! %s stalled %s on %s",
		task_label(&stall->wait.task).text, duration_text(stall->wait.wait_ns).text,
		stall_culprit_label(&culprit, names).text);
}

/* Times are shown as seconds since the start. */
static void write_text(const struct view_env *env, const struct latmon_record *record)
{
	const struct latmon_switch *change = record_as_switch(record);
	const struct latmon_wait *wait = record_as_delay(record);
	const uint64_t lost = record_gap(record);
	const uint64_t ns = earlier(record_time(record), env->info->description.start_ns);
	FILE *out = env->out;

	fprintf(out, "%4" PRIu64 ".%09" PRIu64 "  CPU %-3u ", (uint64_t)(ns / NS_PER_S),
		(uint64_t)(ns % NS_PER_S), record->cpu);
	if (change)
		write_switch(out, change);
	else if (lost)
		fprintf(out, "! records lost: %s", count_text(lost).text);
	else if (record_as_stall(record))
		write_stall(out, record_as_stall(record), env->names);
	else if (record_as_interruption(record))
		fprintf(out, "! %s was interrupted for %s", task_label(&wait->task).text,
			duration_text(wait->wait_ns).text);
	else if (record_as_cycle(record))
		fprintf(out, "! %s missed its deadline, in a cycle of %s%s",
			task_label(&wait->task).text, is_unfinished(record) ? "over " : "",
			duration_text(wait->wait_ns).text);
	else if (wait)
		fprintf(out, "! %s %s %s", task_label(&wait->task).text,
			is_unfinished(record) ? "is still waiting after" : "was delayed by",
			duration_text(record_delay(record)).text);
	else
		fprintf(out, "! a tick was %s late", duration_text(record_delay(record)).text);
	fputc('\n', out);
}

static void write_task_cells(struct csv *csv, const struct latmon_task *task)
{
	csv_id(csv, task ? task->tid : LATMON_NONE);
	csv_id(csv, task ? task->pid : LATMON_NONE);
	csv_text(csv, task ? task->comm : NULL);
}

/* The cells from type to delay_ns. */
static void write_delay_cells(struct csv *csv, const char *type, const struct latmon_task *task,
			      const char *kind, uint64_t ns)
{
	csv_text(csv, type);
	write_task_cells(csv, task);
	csv_text(csv, kind);
	csv_number_if(csv, kind, ns);
}

static void write_csv(struct csv *csv, const struct latmon_record *record,
		      const struct capture_info *info)
{
	const struct latmon_switch *change = record_as_switch(record);
	const struct latmon_wait *wait = record_as_delay(record);
	const struct latmon_tick *tick = record_as_tick(record);
	const struct latmon_stall *stall = record_as_stall(record);
	const struct latmon_task *holder =
		stall && stall->holder_count ? stall_holder(stall, 0) : NULL;
	const uint64_t delay_ns = record_delay(record), lost = record_gap(record);
	uint32_t waker_tid = change ? change->waker_tid : LATMON_NONE;

	if (wait && wait->waker.type == LATMON_WAKER_TASK)
		waker_tid = wait->waker.tid;
	csv_number(csv, record_time(record));
	csv_id(csv, record->cpu);
	if (change)
		write_delay_cells(csv, "switch", &change->next, kind_of_wait(change),
				  change->wait_ns);
	else if (wait)
		write_delay_cells(csv,
				  is_unfinished(record) ? "unfinished" :
							  record_layout(record->type)->name,
				  &wait->task, kind_name(wait->kind), delay_ns);
	else if (tick)
		write_delay_cells(csv, "tick", &tick->task, "tick", delay_ns);
	else
		write_delay_cells(csv, "lost", NULL, NULL, 0);
	write_task_cells(csv, change ? &change->prev : NULL);
	csv_text(csv, change ? state_of_prev(change) : NULL);
	csv_id(csv, waker_tid);
	csv_number_if(csv, lost, lost);
	csv_text(csv, stall ? cause_name(stall->reason) : NULL);
	csv_id(csv, holder ? holder->tid : LATMON_NONE);
	csv_text(csv, holder ? holder->comm : NULL);
	csv_wall_time(csv, info, record_time(record));
	csv_end_row(csv);
}

static json_t *json_of_side(const struct latmon_task *task, bool in_filter,
			    const struct names *names)
{
	return json_put(json_with_task(json_object(), task, true, names), "watched",
			json_boolean(in_filter));
}

/* As json_of_record(), which knows no switches. */
static json_t *json_of_timeline_record(const struct latmon_record *record,
				       const struct names *names)
{
	const struct latmon_switch *change = record_as_switch(record);
	json_t *object;

	if (!change)
		return json_of_record(record, names);
	object = json_pack(
		"{ss sI sI s:o so ss? ss?}", "type", "switch", "time_ns",
		(json_int_t)change->time_ns, "cpu", (json_int_t)record->cpu, "prev",
		json_of_side(&change->prev, change->flags & LATMON_SWITCH_PREV_WATCHED, names),
		"next",
		json_of_side(&change->next, change->flags & LATMON_SWITCH_NEXT_WATCHED, names),
		"prev_state", state_of_prev(change), "kind", kind_of_wait(change));
	json_put(object, "wait_ns", json_integer_if(kind_of_wait(change), change->wait_ns));
	json_put(object, "off_cpu_ns", json_integer_if(change->off_cpu_ns, change->off_cpu_ns));
	json_put(object, "waker_tid", json_of_id(change->waker_tid));
	return json_put(object, "waker_cpu", json_of_id(change->waker_cpu));
}

static void *create(const struct view_env *env)
{
	struct timeline *timeline = xcalloc(1, sizeof(*timeline));

	timeline->env = env;
	timeline->csv.out = env->out;
	if (env->format == FORMAT_CSV)
		csv_header(&timeline->csv, CSV_COLUMNS);
	if (env->format == FORMAT_CHROME)
		timeline->chrome = chrome_open(env->out, env->names);
	return timeline;
}

static void write_record(struct timeline *timeline, const struct latmon_record *record)
{
	const struct view_env *env = timeline->env;
	const bool has_row = record_as_switch(record) || record_gap(record) ||
			     (RECORD_BIT(record->type) & RECORDS_OUTLIERS);

	if (env->format == FORMAT_CHROME)
		chrome_add_record(timeline->chrome, record);
	else if (env->format == FORMAT_JSON && !record_as_syscall(record))
		json_write_line(env->out, json_of_timeline_record(record, env->names));
	else if (has_row && env->format == FORMAT_CSV)
		write_csv(&timeline->csv, record, env->info);
	else if (has_row)
		write_text(env, record);
}

/* An unfinished wait comes again when it ends, or else is in the last snapshot. */
static void add_record(void *state, const struct latmon_record *record)
{
	if (!is_unfinished(record))
		write_record(state, record);
}

static int finish(void *state, struct error *error)
{
	struct timeline *timeline = state;
	const struct view_env *env = timeline->env;

	/* In a capture that was cut short, they may have ended since the last snapshot. */
	if (!env->info->cut)
		for_each_unfinished(wait, env->stats)
			write_record(timeline, &wait->header);
	return timeline->chrome ? chrome_finish(timeline->chrome, error) : 0;
}

static void destroy(void *state)
{
	struct timeline *timeline = state;

	if (timeline->chrome)
		chrome_free(timeline->chrome);
	free(timeline);
}

const struct view timeline_view = {
	.name = "timeline",
	.summary = "every switch, outlier and loss in order",
	.formats = FORMATS_TABULAR | FORMAT_BIT(FORMAT_CHROME),
	.records = SWITCH_RECORDS | MARK_RECORDS | RECORDS_OUTLIERS |
		   RECORD_BIT(LATMON_RECORD_SYSCALL),
	.needs = LATMON_CONFIG_SWITCHES,
	.streams = true,
	.create = create,
	.add_record = add_record,
	.finish = finish,
	.destroy = destroy,
};
