// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "source/dump/parser.h"

#define KEY_SIZE 64

static void split(struct dump_parser *parser, char *line)
{
	char *rest;

	parser->damaged = false;
	parser->count = 0;
	parser->cursor = 0;
	for (char *word = strtok_r(line, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		char *equals = strchr(word, '=');

		if (!equals || strchr(equals + 1, '=') || parser->count == DUMP_MAX_PAIRS) {
			parser->damaged = true;
			return;
		}
		*equals = '\0';
		parser->pairs[parser->count].key = word;
		parser->pairs[parser->count++].value = equals + 1;
	}
}

/* The value of "PREFIX_KEY", either of which may be empty. NULL if it is missing. */
static char *find(struct dump_parser *parser, const char *prefix, const char *key)
{
	const size_t length = strlen(prefix), joint = *prefix && *key;

	for (size_t tried = 0; tried < parser->count; tried++) {
		const char *candidate;

		parser->cursor = parser->cursor + 1 < parser->count ? parser->cursor + 1 : 0;
		candidate = parser->pairs[parser->cursor].key;
		if (!strncmp(candidate, prefix, length) && (!joint || candidate[length] == '_') &&
		    !strcmp(candidate + length + joint, key))
			return parser->pairs[parser->cursor].value;
	}
	return NULL;
}

static uint64_t to_number(struct dump_parser *parser, const char *value)
{
	if (value && isdigit((unsigned char)*value)) {
		uint64_t number;
		char *end;

		errno = 0;
		number = strtoull(value, &end, 10);
		if (!*end && !errno)
			return number;
	}
	parser->damaged = true;
	return 0;
}

/* Gives all ones for "-", which is LATMON_NEVER and, in 32 bits, LATMON_NONE. */
static uint64_t to_number_or_none(struct dump_parser *parser, const char *value)
{
	return value && !strcmp(value, "-") ? UINT64_MAX : to_number(parser, value);
}

static uint64_t number_of(struct dump_parser *parser, const char *key)
{
	return to_number(parser, find(parser, "", key));
}

/* A word from a newer module gives a value that is "unknown". */
static unsigned int to_keyword(const struct latmon_field *field, const char *word)
{
	unsigned int value;

	for (value = 0; value <= UINT8_MAX; value++)
		if (!strcmp(word, field->keyword(value)))
			return value;
	for (value = 0; strcmp(field->keyword(value), "unknown") != 0;)
		value++;
	return value;
}

/* @buffer is all zeros. A missing text is an empty one. */
static void copy_text(char *buffer, size_t size, char *value)
{
	if (value)
		memcpy(buffer, value, strnlen(text_unescape(value), size - 1));
}

static void parse_ids(struct dump_parser *parser, char *rest, __u32 *ids, size_t count)
{
	for (size_t i = 0; rest && i < count; i++)
		ids[i] = to_number_or_none(parser, strsep(&rest, ";"));
	parser->damaged |= !!rest;
}

static void parse_stack(struct dump_parser *parser, const struct latmon_field *field, char *rest,
			struct latmon_stack *stack)
{
	stack->offset = rest ? parser->record.header.size : 0;
	for (; rest; stack->depth++) {
		__u64 *frame = builder_append(&parser->record, 1, sizeof(*frame));

		if (!frame) {
			parser->damaged = true;
			return;
		}
		*frame = name_store_parse_frame(parser->names, strsep(&rest, ";"));
		parser->names->symbols[*frame]->user = field->type == LATMON_FIELD_USER_STACK;
	}
}

static void parse_value(struct dump_parser *parser, const struct latmon_field *field, char *value,
			void *object)
{
	const struct latmon_task *task = object;
	void *member = object + field->offset;
	uint64_t number = latmon_load(member, field->size);

	switch (field->type) {
	case LATMON_FIELD_DELAY:
		parser->damaged |= to_number(parser, value) != latmon_field_value(field, object);
		return;
	case LATMON_FIELD_FLAG:
		number |= to_number(parser, value) ? field->mask : 0;
		break;
	case LATMON_FIELD_KEYWORD:
		number = to_keyword(field, value);
		break;
	case LATMON_FIELD_ID:
	case LATMON_FIELD_SYSCALL:
		number = to_number_or_none(parser, value);
		break;
	case LATMON_FIELD_SIGNED:
		number = *value == '-' ? -to_number(parser, value + 1) : to_number(parser, value);
		break;
	case LATMON_FIELD_BOOST:
		number = to_number(parser, value) - task->prio;
		break;
	default:
		number = to_number(parser, value);
	}
	store_number(member, field->size, number);
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the tables nest. */
static void parse_fields(struct dump_parser *parser, const char *prefix,
			 const struct latmon_layout *layout, void *object);

static void parse_array(struct dump_parser *parser, const struct latmon_field *field, void *member)
{
	const struct latmon_layout *layout = field->nested;
	const char *first_key = latmon_field_next(layout, NULL, LATMON_IN_TEXT)->key;
	unsigned int count = 0;
	char prefix[KEY_SIZE];
	void *elements;

	do {
		snprintf(prefix, sizeof(prefix), "%s%u", field->key, count);
	} while (find(parser, prefix, first_key) && ++count);
	elements = builder_add_array(&parser->record, member, count, layout->size);
	parser->damaged |= !elements;
	for (unsigned int i = 0; elements && i < count; i++) {
		snprintf(prefix, sizeof(prefix), "%s%u", field->key, i);
		parse_fields(parser, prefix, layout, elements + i * layout->size);
	}
}

static void parse_nested(struct dump_parser *parser, const char *prefix,
			 const struct latmon_field *field, void *object)
{
	struct latmon_cause *cause = object;
	void *member = object + field->offset;

	if (field->type == LATMON_FIELD_ARRAY) {
		parse_array(parser, field, member);
	} else if (field->type == LATMON_FIELD_CULPRIT && !cause_has_task(cause->type)) {
		cause->task.tid = LATMON_NONE;
		cause->task.pid = LATMON_NONE;
		cause->task.cgroup_id = to_number(parser, find(parser, prefix, "cgroup_id") ?: "0");
	} else {
		parse_fields(parser, *field->key ? field->key : prefix, field->nested, member);
	}
}

static void parse_fields(struct dump_parser *parser, const char *prefix,
			 const struct latmon_layout *layout, void *object)
{
	const struct latmon_field *field;
	bool left_out = false; /* by a field that leads */

	latmon_for_each_field(field, layout, LATMON_IN_TEXT) {
		char *value = field->nested || left_out ? NULL : find(parser, prefix, field->key);
		void *member = object + field->offset;

		left_out |= field->leads && !value;
		if (left_out && field->type == LATMON_FIELD_ID)
			store_number(member, field->size, LATMON_NONE);
		else if (left_out)
			continue;
		else if (field->nested)
			parse_nested(parser, prefix, field, object);
		else if (field->type == LATMON_FIELD_STRING)
			copy_text(member, field->size, value);
		else if (field_is_stack(field))
			parse_stack(parser, field, value, member);
		else if (field->type == LATMON_FIELD_IDS)
			parse_ids(parser, value, member, field->size / sizeof(__u32));
		else if (value)
			parse_value(parser, field, value, object);
		else if (field->type == LATMON_FIELD_SYSCALL && field->optional)
			/* Its value is LATMON_NONE already in a cause that cannot have one. */
			*(__u32 *)member = latmon_field_value(field, object) ? 0 : LATMON_NONE;
		else if (!field->optional && !field->revision && field->type != LATMON_FIELD_FLAG)
			parser->damaged = true;
	}
	if (layout == &latmon_cause_layout)
		cause_restore(object);
}
/* NOLINTEND(misc-no-recursion) */

static unsigned int type_of_kind(unsigned int kind)
{
	switch (kind) {
	case LATMON_KIND_WAKEUP:
	case LATMON_KIND_PREEMPTED:
		return LATMON_RECORD_WAIT;
	case LATMON_KIND_STALL:
		return LATMON_RECORD_STALL;
	case LATMON_KIND_INTERRUPTION:
		return LATMON_RECORD_INTERRUPTION;
	default:
		return kind == LATMON_KIND_CYCLE ? LATMON_RECORD_CYCLE : LATMON_RECORD_PAD;
	}
}

/* What shows that a line was cut or spoiled, though each of its fields reads. */
static bool is_consistent(const struct latmon_record *record)
{
	const struct latmon_wait_sample *sample = record_as_wait_sample(record);
	const struct latmon_wait *wait = record_as_delay(record);
	const struct latmon_tick *tick = record_as_tick(record);
	const struct latmon_lost *lost = record_as_lost(record);
	const unsigned int count = outlier_cause_count(record);
	const unsigned int kind = wait ? wait->kind : sample ? sample->kind : 0;
	uint64_t sum_ns = 0;

	if (type_of_kind(kind) != (wait ? record->type : LATMON_RECORD_WAIT) ||
	    (lost && lost->thinned > lost->count) ||
	    (tick && tick->period_ns < LATMON_MIN_PERIOD_NS))
		return false;
	for (unsigned int i = 0; i < count; i++)
		sum_ns += outlier_cause(record, i)->ns;
	/* A waker is named only where causes are, so it shows that they were cut off. */
	return sum_ns == record_delay(record) || !(count || (wait && wait->waker.type));
}

void dump_parse_record(struct dump_parser *parser, char *line, enum latmon_record_type type)
{
	const struct latmon_layout *layout = latmon_layout_of(type);
	union record_builder *record = &parser->record;
	uint64_t cpu;

	split(parser, line);
	builder_begin(record, type, layout->size);
	record->lost.time_ns = number_of(parser, "time_ns");
	cpu = number_of(parser, "cpu");
	record->header.cpu = cpu;
	parse_fields(parser, "", layout, record);
	parser->damaged |= cpu >= CPUSET_LIMIT ||
			   !record_is_valid(&record->header, sizeof(*record)) ||
			   !is_consistent(&record->header);
}

static void parse_thresholds(struct dump_parser *parser, struct latmon_config *config)
{
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++) {
		const char *value = find(parser, kind_name(kind), "threshold_ns");
		char rt_prefix[KEY_SIZE];

		config->flags |= value ? kind_flag(kind) : 0;
		/* The later kinds are there only if they were measured. */
		if (!value && kind >= LATMON_KINDS)
			value = "-";
		LATMON_THRESHOLD(config, kind) = to_number_or_none(parser, value);
		snprintf(rt_prefix, sizeof(rt_prefix), "rt_%s", kind_name(kind));
		if (LATMON_THRESHOLD(config, kind) != LATMON_NEVER)
			config->rt_threshold_ns[kind] =
				to_number(parser, find(parser, rt_prefix, "threshold_ns") ?: "0");
	}
}

uint64_t dump_parse_start(struct dump_parser *parser, char *line,
			  struct capture_description *description)
{
	struct cpuset possible;
	struct error ignored;
	const char *cpus, *deadline;

	split(parser, line);
	*description = (struct capture_description){};
	description->start_ns = number_of(parser, "time_ns");
	description->realtime_ns = number_of(parser, "realtime_ns");
	description->config.period_ns = number_of(parser, "period_ns");
	parse_thresholds(parser, &description->config);
	deadline = find(parser, "", "deadline_ns");
	description->config.flags |= deadline ? LATMON_CONFIG_CYCLES : 0;
	description->config.deadline_ns = to_number(parser, deadline ?: "0");
	copy_text(description->kernel, sizeof(description->kernel), find(parser, "", "kernel"));
	cpus = find(parser, "", "cpus");
	memset(&possible, UINT8_MAX, sizeof(possible));
	if (!cpus || (*cpus && cpuset_parse(&description->cpus, cpus, &possible, &ignored)))
		parser->damaged = true;
	return number_of(parser, "schema");
}
