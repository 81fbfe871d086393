// SPDX-License-Identifier: GPL-2.0
#include "record/labels.h"
#include "reports/events/explain.h"
#include "reports/events/stack.h"
#include "reports/json.h"

struct subject {
	const struct latmon_record *record;
	const struct names *names;
};

static json_t *json_of_stack(struct call_stack stack)
{
	json_t *frames = json_array();

	for (unsigned int i = 0; i < stack.depth; i++) {
		const struct symbol *symbol = call_stack_symbol(&stack, i);
		json_t *frame = json_object();

		json_put(frame, "function", json_text(symbol ? symbol->function : NULL));
		json_put(frame, "module", json_text(symbol ? symbol->module : NULL));
		json_append(frames, frame);
	}
	return frames;
}

json_t *json_of_syscall(uint32_t nr, const struct names *names)
{
	return nr == LATMON_NONE ? json_null() :
				   json_string(syscall_name(names->architecture, nr, false).text);
}

static void add_keys_in_chain(json_t *json, const struct subject *subject,
			      const struct latmon_cause *cause)
{
	const uint32_t nr = cause->type < LATMON_FIRST_REASON ? LATMON_NONE : cause->syscall;
	json_t *via = json_array();

	for (unsigned int i = 0; i < cause_via_count(cause); i++)
		json_append(via, json_of_id(cause->via[i]));
	json_put(json, "via", via);
	json_put(json, "syscall", json_of_syscall(nr, subject->names));
	if (cause->user_stack.depth)
		json_put(json, "stack",
			 json_of_stack(call_stack_of(subject->record, cause->stack,
						     cause->user_stack, subject->names)));
}

static void add_stall_keys(json_t *json, const struct latmon_stall *stall,
			   const struct names *names)
{
	const struct latmon_task *tasks[1 + LATMON_MAX_HOLDERS];
	const unsigned int count = stall_circle(stall, tasks);
	json_t *circle = count ? json_array() : json_null();

	for (unsigned int i = 0; i < count; i++)
		json_append(circle, json_with_task(json_object(), tasks[i], true, names));
	json_put(json, "holder",
		 stall->holder_count ?
			 json_with_task(json_object(), stall_holder(stall, 0), true, names) :
			 json_null());
	json_put(json, "deadlock", circle);
	json_put(json, "limit_bytes", json_integer_if(stall->limit_bytes, stall->limit_bytes));
	json_put(json, "stack", json_of_stack(stall_stack(stall, names)));
}

/* The keys of a cause or a waker that depend on more than one of its fields. */
static void add_dependent_keys(json_t *json, const struct subject *subject,
			       const struct latmon_layout *layout, const void *object)
{
	const struct latmon_cause *cause = object;
	const struct latmon_waker *waker = object;

	if (layout == &latmon_cause_layout && cause->mixed & LATMON_MIXED_CPU)
		json_put(json, "cpu", json_null());
	if (layout == &latmon_cause_layout && record_has_chain(subject->record))
		add_keys_in_chain(json, subject, cause);
	if (layout == &latmon_cause_layout && record_as_interruption(subject->record)) {
		json_put(json, "handler", json_text(cause->name));
		json_put(json, "name",
			 json_text(cause_callback(subject->record, cause, subject->names) ?:
					   cause->name));
	}
	if (layout == &latmon_waker_layout) {
		const bool task = waker->type == LATMON_WAKER_TASK;

		json_put(json, "comm", json_text(task ? waker->name : NULL));
		json_put(json, "name", json_text(task ? NULL : waker->name));
	}
}

static json_t *json_of_field(const struct subject *subject, const struct latmon_field *field,
			     const void *object)
{
	switch (field->type) {
	case LATMON_FIELD_ID:
		return json_of_id(latmon_field_value(field, object));
	case LATMON_FIELD_KEYWORD:
		return json_string(field->keyword(latmon_field_value(field, object)));
	case LATMON_FIELD_FLAG:
		return json_boolean(latmon_field_value(field, object));
	case LATMON_FIELD_STRING:
		return json_text(object + field->offset);
	case LATMON_FIELD_STACK:
		return json_of_stack(call_stack_of(subject->record,
						   *(struct latmon_stack *)(object + field->offset),
						   (struct latmon_stack){}, subject->names));
	case LATMON_FIELD_SYSCALL:
		return json_of_syscall(latmon_field_value(field, object), subject->names);
	default:
		return json_integer(latmon_field_value(field, object));
	}
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the tables nest. */
static json_t *with_fields(json_t *json, const struct subject *subject,
			   const struct latmon_layout *layout, const void *object);

static void put_nested(json_t *json, const struct subject *subject,
		       const struct latmon_field *field, const void *member)
{
	const struct latmon_layout *layout = field->nested;
	const struct latmon_array *array = member;
	json_t *elements;
	char key[64];

	if (field->type == LATMON_FIELD_ARRAY) {
		elements = json_array();
		for (unsigned int i = 0; i < array->count; i++)
			json_append(elements,
				    with_fields(json_object(), subject, layout,
						latmon_array_at(subject->record, array, i)));
		snprintf(key, sizeof(key), "%ss", field->key);
		json_put(json, key, elements);
	} else if (!*field->key) {
		with_fields(json, subject, layout, member);
	} else if (layout->fields->leads && !latmon_field_value(layout->fields, member)) {
		json_put(json, field->key, json_null());
	} else {
		json_put(json, field->key, with_fields(json_object(), subject, layout, member));
	}
}

static json_t *with_fields(json_t *json, const struct subject *subject,
			   const struct latmon_layout *layout, const void *object)
{
	const struct latmon_field *field;

	if (layout == &latmon_task_layout)
		json_with_task(json, object, true, subject->names);
	latmon_for_each_field(field, layout, LATMON_IN_JSON) {
		if (field->type == LATMON_FIELD_CULPRIT)
			json_with_culprit(json, object, subject->names);
		else if (field->type == LATMON_FIELD_CGROUP)
			json_join(json, json_of_cgroup(latmon_field_value(field, object),
						       subject->names));
		else if (field->nested)
			put_nested(json, subject, field, object + field->offset);
		else
			json_put(json, *field->key ? field->key : layout->name,
				 json_of_field(subject, field, object));
	}
	add_dependent_keys(json, subject, layout, object);
	return json;
}
/* NOLINTEND(misc-no-recursion) */

json_t *json_of_record(const struct latmon_record *record, const struct names *names)
{
	const struct latmon_layout *layout = record_layout(record->type);
	const struct subject subject = { record, names };
	union record_fields copy;
	json_t *json;

	if (!layout || !latmon_field_next(layout, NULL, LATMON_IN_JSON))
		return json_null();
	json = json_pack("{ss sI}", "type", layout->name, "time_ns",
			 (json_int_t)record_time(record));
	if (!record_as_clock(record))
		json_put(json, "cpu", json_of_id(record->cpu));
	with_fields(json, &subject, layout, record_fields(record, &copy));
	if (record_as_stall(record))
		add_stall_keys(json, record_as_stall(record), names);
	if (record_as_lost(record))
		json_put(json, "thinned", json_integer(record_thinned(record)));
	return json;
}

json_t *json_of_config(const struct latmon_config *config, const struct cpuset *cpus)
{
	json_t *object = json_pack("{si so}", "schema", JSON_SCHEMA, "cpus", json_of_cpus(cpus));

	json_put(object, "period_ns", json_integer(config->period_ns));
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++) {
		const uint64_t ns = LATMON_THRESHOLD(config, kind);
		const bool on = kind_is_measured(config, kind) && ns != LATMON_NEVER;
		char key[32];

		snprintf(key, sizeof(key), "rt_%s_threshold_ns", kind_name(kind));
		json_put(object, key + strlen("rt_"), json_integer_if(on, ns));
		if (kind == LATMON_KIND_PREEMPTED || kind == LATMON_KIND_STALL)
			json_put(object, key,
				 json_integer_if(on, latmon_rt_threshold(config, kind)));
	}
	json_put(object, "deadline_ns", json_integer_if(config->deadline_ns, config->deadline_ns));
	json_put(object, "ring_size", json_integer_if(config->ring_size, config->ring_size));
	return object;
}
