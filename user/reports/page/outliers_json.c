// SPDX-License-Identifier: GPL-2.0
/* The kept outliers in the words of latmon events, so that the page needs none of its own. */
#include "record/rank.h"
#include "reports/events/stack.h"
#include "reports/json.h"
#include "reports/page/outliers.h"
#include "reports/page/texts.h"

struct writer {
	const struct names *names;
	const struct latmon_config *config;
	json_t *numbers; /* for json_name_number(), of all that outliers repeat */
};

static void put_headline(void *object, enum line_role role, const char *text)
{
	if (role == LINE_HEADLINE)
		json_put(object, "headline", json_text(text));
}

/* [cause, ns, what follows in its line] for each. */
static json_t *cause_array(const struct writer *writer, const struct latmon_record *record)
{
	json_t *causes = json_array();

	for (unsigned int i = 0; i < outlier_cause_count(record); i++) {
		const struct latmon_cause *cause = outlier_cause(record, i);
		char detail[512];

		explain_share(detail, sizeof(detail), record, cause, writer->names);
		json_append(causes,
			    json_pack("[sIo]", cause_name(cause->type), (json_int_t)cause->ns,
				      json_name_number(writer->numbers, detail)));
	}
	return causes;
}

static void append_stack(json_t *stacks, const struct writer *writer, const char *title,
			 struct call_stack stack)
{
	json_t *frames;

	if (!stack.depth)
		return;
	frames = json_array();
	for (unsigned int i = 0; i < stack.depth; i++) {
		char name[512] = "";

		call_stack_describe_frame(name, sizeof(name), &stack, i);
		json_append(frames, json_name_number(writer->numbers, name));
	}
	json_append(stacks, json_pack("{so si so}", "title", json_text(title), "kernel_depth",
				      stack.kernel_depth, "frames", frames));
}

static void append_cause_stacks(json_t *stacks, const struct writer *writer,
				const struct latmon_record *record)
{
	for (unsigned int i = 0; i < outlier_cause_count(record); i++) {
		const struct latmon_cause *cause = outlier_cause(record, i);
		char label[512];

		append_stack(stacks, writer,
			     explain_cause(label, sizeof(label), cause, record_is_estimated(record),
					   writer->names),
			     call_stack_of(record, cause->stack, cause->user_stack, writer->names));
	}
}

static void append_sampled_stacks(json_t *stacks, const struct writer *writer,
				  const struct outlier *outlier)
{
	for (unsigned int i = 0; i < outlier->lanes.task_count; i++) {
		const struct sampled_stack *stack = &outlier->stacks[i];
		const bool is_late = !i && record_as_delay(outlier->record);
		const struct latmon_sample *sample;

		if (!stack->sample)
			continue;
		sample = record_as_sample(stack->sample);
		append_stack(
			stacks, writer,
			text_printf("%s in %u of %u sample%s %s", task_label(&sample->task).text,
				    stack->count, stack->total, plural(stack->total),
				    is_late ? "up to the delay's end" : "during the delay")
				.text,
			call_stack_of(stack->sample, sample->kernel, sample->user, writer->names));
	}
}

static json_t *stack_array(const struct writer *writer, const struct outlier *outlier)
{
	const struct latmon_record *record = outlier->record;
	const struct latmon_stall *stall = record_as_stall(record);
	const struct latmon_tick *tick = record_as_tick(record);
	json_t *stacks = json_array();

	if (stall)
		append_stack(
			stacks, writer,
			text_printf("%s where it stalled", task_label(&stall->wait.task).text).text,
			stall_stack(stall, writer->names));
	append_cause_stacks(stacks, writer, record);
	/* The idle loop always has the same one. */
	if (tick && tick->task.tid)
		append_stack(
			stacks, writer,
			text_printf("%s when the tick came", task_label(&tick->task).text).text,
			call_stack_of(record, tick->stack, (struct latmon_stack){}, writer->names));
	append_sampled_stacks(stacks, writer, outlier);
	return stacks;
}

static void put_task(json_t *object, const struct writer *writer, const struct outlier *outlier)
{
	const struct latmon_wait *wait = record_as_delay(outlier->record);
	const struct rank rank = rank_of_record(outlier->record, writer->config, writer->names);

	json_put(object, "task", json_text(wait ? task_label(&wait->task).text : "(ticks)"));
	json_put(object, "task_number", json_integer(outlier->task->number));
	json_put(object, "pid", json_of_id(wait ? wait->task.pid : LATMON_NONE));
	json_put(object, "priority", json_text(wait ? priority_label(&wait->task).text : NULL));
	json_put(object, "own", json_boolean(rank.class == CLASS_OWN));
	json_put(object, "urgency", json_integer(CLASS_REAL_TIME - rank.class));
}

static void put_advice(json_t *object, const struct writer *writer,
		       const struct latmon_record *record)
{
	const struct remedy remedy = record_remedy(record, writer->names);

	json_put(object, "remedy", json_text(remedy.text));
	json_put(object, "hint",
		 json_text(*remedy.text ? NULL : record_hint(record, writer->names).text));
}

static json_t *outlier_object(const struct writer *writer, const struct outlier *outlier)
{
	const struct latmon_record *record = outlier->record;
	const struct latmon_wait *wait = record_as_delay(record);
	const struct latmon_stall *stall = record_as_stall(record);
	const uint64_t threshold_ns = wait ? wait_threshold(wait, writer->config) :
					     writer->config->threshold_ns[LATMON_KIND_TICK];
	json_t *object = json_pack("{ss}", "kind", kind_name(outlier->kind));
	char cause[512] = "";

	if (outlier_cause_count(record))
		explain_first_cause(cause, sizeof(cause), record, writer->names);
	json_put(object, "at_ns", json_integer(outlier->at_ns));
	json_put(object, "delay_ns", json_integer(outlier->delay_ns));
	json_put(object, "unexcused_ns", json_integer(record_unexcused(record)));
	json_put(object, "timer_late_ns", json_integer(wait ? wait->timer_late_ns : 0));
	json_put(object, "threshold_ns",
		 json_integer_if(threshold_ns && threshold_ns != LATMON_NEVER, threshold_ns));
	json_put(object, "unfinished", json_boolean(wait && wait->flags & LATMON_WAIT_UNFINISHED));
	json_put(object, "cpu", json_of_id(record->cpu));
	json_put(object, "reason", json_text(stall ? cause_name(stall->reason) : NULL));
	put_task(object, writer, outlier);
	explain_record(record, writer->names, put_headline, object);
	json_put(object, "main_cause", json_name(cause));
	json_put(object, "causes", cause_array(writer, record));
	json_put(object, "stacks", stack_array(writer, outlier));
	put_advice(object, writer, record);
	return json_put(object, "timeline",
			json_of_lanes(&outlier->lanes, record_end(record) - outlier->delay_ns,
				      writer->numbers));
}

/* {kind: [count, max_ns]} */
static json_t *task_object(const struct late_task *task)
{
	json_t *kinds = json_object();

	for (enum latmon_kind kind = 0; kind < LATMON_MAX_KINDS; kind++)
		if (task->counts[kind])
			json_put(kinds, kind_name(kind),
				 json_pack("[II]", (json_int_t)task->counts[kind],
					   (json_int_t)task->max_ns[kind]));
	return json_pack("{so sb}", "kinds", kinds, "partial", task->partial);
}

json_t *json_of_outliers(const struct outliers *outliers)
{
	const struct view_env *env = outliers->env;
	const struct writer writer = { env->names, &env->info->description.config, json_object() };
	json_t *object = json_of_outlier_heat(&outliers->heat);
	json_t *rows = json_array(), *tasks = json_array();

	for_each_entry(task, outliers->tasks) {
		if (!task->kept)
			continue;
		task->number = json_array_size(tasks);
		json_append(tasks, task_object(task));
	}
	for (size_t i = 0; i < outliers->count; i++)
		json_append(rows, outlier_object(&writer, &outliers->kept[i]));
	json_put(object, "rows", rows);
	json_put(object, "tasks", tasks);
	return json_put(object, "names", json_of_names(writer.numbers));
}
