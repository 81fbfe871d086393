// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/utsname.h>

#include "abi/text.h"
#include "core/fields.h"
#include "monitor/monitor.h"

/* The byte that this keeps for its NUL is where the newline goes. */
static __printf(2, 3) void put(struct latmon_text *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text->length += vscnprintf(text->buffer + text->length, LATMON_TEXT_SIZE - text->length,
				   format, arguments);
	va_end(arguments);
}

static void put_char(struct latmon_text *text, char byte)
{
	if (text->length < LATMON_TEXT_SIZE - 1)
		text->buffer[text->length++] = byte;
}

static void put_string(struct latmon_text *text, const char *string)
{
	while (*string)
		put_char(text, *string++);
}

static void end_line(struct latmon_text *text)
{
	text->buffer[text->length++] = '\n';
}

static void put_escaped(struct latmon_text *text, const char *value)
{
	for (; *value; value++) {
		const u8 byte = *value;

		if (byte <= ' ' || byte > '~' || strchr("\\=;", byte))
			put(text, "\\x%02x", byte);
		else
			put_char(text, byte);
	}
}

static void put_key(struct latmon_text *text, const char *prefix, const char *key)
{
	put_char(text, ' ');
	put_string(text, prefix);
	if (*prefix && *key)
		put_char(text, '_');
	put_string(text, key);
	put_char(text, '=');
}

static void put_kernel_frame(struct latmon_text *text, u64 frame)
{
	struct latmon_symbol symbol = { .frame = frame, .function = "?" };

	latmon_stack_symbol(&symbol);
	put_escaped(text, symbol.function);
	if (symbol.module[0]) {
		put_char(text, '[');
		put_escaped(text, symbol.module);
		put_char(text, ']');
	}
}

static void put_stack(struct latmon_text *text, const void *record, const char *prefix,
		      const struct latmon_field *field, const struct latmon_stack *stack)
{
	const bool user = field->type == LATMON_FIELD_USER_STACK;
	const u64 *frames = record + stack->offset;
	unsigned int i;

	/* Lockdown can be raised while a monitor runs. */
	if (!stack->depth || (!user && !latmon_stack_allowed()))
		return;
	put_key(text, prefix, field->key);
	for (i = 0; i < stack->depth; i++) {
		if (i)
			put_char(text, ';');
		if (user)
			put(text, "0x%llx", frames[i]);
		else
			put_kernel_frame(text, frames[i]);
	}
}

static void put_ids(struct latmon_text *text, const u32 *ids, unsigned int room)
{
	unsigned int i;

	for (i = 0; i < room && (!i || ids[i]); i++) {
		if (i)
			put_char(text, ';');
		if (ids[i] == LATMON_NONE)
			put_char(text, '-');
		else
			put(text, "%u", ids[i]);
	}
}

static void put_scalar(struct latmon_text *text, const char *prefix,
		       const struct latmon_field *field, const void *object)
{
	const u64 value = latmon_field_value(field, object);
	const struct latmon_task *task = object;

	if (value == (field->type == LATMON_FIELD_SYSCALL ? LATMON_NONE : 0) &&
	    (field->optional || field->type == LATMON_FIELD_FLAG))
		return;
	put_key(text, prefix, field->key);
	if (field->type == LATMON_FIELD_STRING)
		put_escaped(text, object + field->offset);
	else if (field->type == LATMON_FIELD_KEYWORD)
		put_string(text, field->keyword(value));
	else if (field->type == LATMON_FIELD_ID || field->type == LATMON_FIELD_IDS ||
		 field->type == LATMON_FIELD_SYSCALL)
		put_ids(text, object + field->offset, field->size / sizeof(u32));
	else if (field->type == LATMON_FIELD_BOOST)
		put(text, "%d", task->prio + task->boost);
	else if (field->type == LATMON_FIELD_SIGNED)
		put(text, "%lld", (s64)value);
	else
		put(text, "%llu", value);
}

static void put_fields(struct latmon_text *text, const struct latmon_record *record,
		       const char *prefix, const struct latmon_layout *layout, const void *object);

static void put_array(struct latmon_text *text, const struct latmon_record *record,
		      const struct latmon_field *field, const struct latmon_array *array)
{
	char prefix[24];
	u16 i;

	for (i = 0; i < array->count; i++) {
		snprintf(prefix, sizeof(prefix), "%s%u", field->key, i);
		put_fields(text, record, prefix, field->nested, latmon_array_at(record, array, i));
	}
}

static void put_field(struct latmon_text *text, const struct latmon_record *record,
		      const char *prefix, const struct latmon_field *field, const void *object)
{
	const void *member = object + field->offset;
	const struct latmon_cause *cause = object;

	if (field->type == LATMON_FIELD_ARRAY) {
		put_array(text, record, field, member);
	} else if (field->type == LATMON_FIELD_CULPRIT &&
		   !latmon_cause_info(cause->type)->has_task) {
		if (cause->task.cgroup_id)
			put(text, " %s_cgroup_id=%llu", prefix, cause->task.cgroup_id);
	} else if (field->nested) {
		put_fields(text, record, *field->key ? field->key : prefix, field->nested, member);
	} else if (field->type == LATMON_FIELD_STACK || field->type == LATMON_FIELD_USER_STACK) {
		put_stack(text, record, prefix, field, member);
	} else {
		put_scalar(text, prefix, field, object);
	}
}

/* Recurses no deeper than the tables nest: a record, a cause, a task. */
static void put_fields(struct latmon_text *text, const struct latmon_record *record,
		       const char *prefix, const struct latmon_layout *layout, const void *object)
{
	const struct latmon_field *field;

	latmon_for_each_field(field, layout, LATMON_IN_TEXT) {
		if (field->leads && !latmon_field_value(field, object))
			return;
		if (object != record || !latmon_field_precedes_time(field))
			put_field(text, record, prefix, field, object);
	}
}

void latmon_text_record(struct latmon_text *text, const struct latmon_record *record)
{
	const struct latmon_layout *layout = latmon_layout_of(record->type);
	const struct latmon_field *first;

	text->length = 0;
	if (WARN_ON_ONCE(!layout))
		return;
	put(text, "type=%s", layout->name);
	first = latmon_field_next(layout, NULL, LATMON_IN_TEXT);
	if (latmon_field_precedes_time(first))
		put_scalar(text, "", first, record);
	put(text, " time_ns=%llu cpu=%u", *(const u64 *)(record + 1), record->cpu);
	put_fields(text, record, "", layout, record);
	end_line(text);
}

static void put_threshold(struct latmon_text *text, const char *name, u64 ns)
{
	if (ns == LATMON_NEVER)
		put(text, " %s_threshold_ns=-", name);
	else
		put(text, " %s_threshold_ns=%llu", name, ns);
}

void latmon_text_header(struct latmon_text *text, const struct latmon_config *config,
			const struct cpumask *cpus, u64 start_ns)
{
	unsigned int kind;

	text->length = 0;
	put(text, "type=start schema=1 time_ns=%llu realtime_ns=%lld cpus=%*pbl period_ns=%llu",
	    start_ns, ktime_mono_to_real(start_ns), cpumask_pr_args(cpus), config->period_ns);
	for (kind = 0; kind < LATMON_KINDS; kind++)
		put_threshold(text, latmon_kind_name(kind), config->threshold_ns[kind]);
	put_threshold(text, "rt_preempted", latmon_rt_threshold(config, LATMON_KIND_PREEMPTED));
	if (config->flags & LATMON_CONFIG_STALLS) {
		put_threshold(text, "stall", LATMON_THRESHOLD(config, LATMON_KIND_STALL));
		put_threshold(text, "rt_stall", latmon_rt_threshold(config, LATMON_KIND_STALL));
	}
	if (config->flags & LATMON_CONFIG_INTERRUPTIONS)
		put_threshold(text, "interruption",
			      LATMON_THRESHOLD(config, LATMON_KIND_INTERRUPTION));
	if (config->flags & LATMON_CONFIG_CYCLES)
		put(text, " deadline_ns=%llu", config->deadline_ns);
	put_key(text, "", "kernel");
	put_escaped(text, init_utsname()->release);
	end_line(text);
}
