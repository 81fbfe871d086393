/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fields of each record, as tables. The module's text follows them, and so do the tools'
 * validation, dump reader, captures, JSON and CSV. The tools link fields.c too.
 */
#ifndef _LATMON_CORE_FIELDS_H
#define _LATMON_CORE_FIELDS_H

#include "keywords.h"

enum latmon_field_type {
	LATMON_FIELD_END,
	LATMON_FIELD_NUMBER,
	LATMON_FIELD_SIGNED,
	LATMON_FIELD_ID,      /* a number, or LATMON_NONE */
	LATMON_FIELD_IDS,     /* an array of those, which ends at its first zero */
	LATMON_FIELD_SYSCALL, /* a number, or LATMON_NONE; then text leaves out an optional one */
	LATMON_FIELD_CGROUP,
	LATMON_FIELD_KEYWORD,
	LATMON_FIELD_BOOST, /* shown as prio + boost */
	LATMON_FIELD_STRING,
	LATMON_FIELD_STACK,
	LATMON_FIELD_USER_STACK,
	LATMON_FIELD_SPARSE, /* an array of numbers, mostly zero; only in captures */
	/* These have @nested. */
	LATMON_FIELD_STRUCT,
	LATMON_FIELD_CULPRIT, /* a cause's task, of which only the cgroup counts without has_task */
	LATMON_FIELD_ARRAY,   /* the first member of a struct latmon_array */
	/* Captures do not store these. */
	LATMON_FIELD_UNUSED,
	/* Nor these, which are worked out from members that have entries of their own. */
	LATMON_FIELD_FLAG,
	LATMON_FIELD_DELAY,
};

enum latmon_field_order {
	LATMON_IN_TEXT,
	LATMON_IN_JSON,
};

/**
 * struct latmon_field - one member of a structure
 * @offset: of the member
 * @size: of the member
 * @type: an &enum latmon_field_type
 * @key: its name in text and JSON. With @nested, text puts it before the nested keys. For an
 *	ARRAY, text adds each element's index to it, and JSON an "s".
 * @place: by &enum latmon_field_order, its rank among its table's keys; 0 if it is not shown
 * @revision: a capture stores all of a record's fields of revision 0, nested ones too, then all
 *	of revision 1, and so on. A new field takes a revision that no table has yet, so that it
 *	lands at the end of each entry, where older readers skip it. Dumps may lack it.
 * @optional: text leaves it out if it is zero or empty, as it does every FLAG
 * @leads: if it is zero, text leaves out both it and the fields after it
 * @in_slot: a capture stores this task once, and refers to it by a number
 * @mask: for a FLAG, its bit in the member
 * @limit: if not 0, a number, a stack's depth or an ARRAY's count is below it. For a SPARSE, its
 *	elements.
 * @nested: the layout of a structure, or of an ARRAY's elements
 * @keyword: for a KEYWORD, the name of each value
 */
struct latmon_field {
	__u16 offset;
	__u16 size;
	__u8 type;
	const char *key;
	__u8 place[2];
	__u8 revision;
	bool optional;
	bool leads;
	bool in_slot;
	__u32 mask;
	__u32 limit;
	const struct latmon_layout *nested;
	const char *(*keyword)(unsigned int value);
};

/**
 * struct latmon_layout - a record, or a structure within one
 * @fields: in the order of captures; a record's are those after its header and time_ns
 * @size: of the structure
 * @name: a record's type in text and JSON. Otherwise, JSON's key for the field whose key is "".
 * @oldest_size: if not 0, the size of the record in the oldest module, which lacks later fields
 * @not_in_dumps: the dump reader passes over its lines
 */
struct latmon_layout {
	const struct latmon_field *fields;
	size_t size;
	const char *name;
	size_t oldest_size;
	bool not_in_dumps;
};

/* Three members that place an array in a record, like cause_offset, cause_size and cause_count. */
struct latmon_array {
	__u16 offset;
	__u16 size;
	__u16 count;
} __attribute__((__may_alias__));

#define LATMON_HEADER_AND_TIME (sizeof(struct latmon_record) + sizeof(__u64))

#define LATMON_FIELD_ENTRY(owner, member, kind, ...) \
	{ .offset = offsetof(owner, member),         \
	  .size = sizeof(((owner *)0)->member),      \
	  .type = LATMON_FIELD_##kind,               \
	  __VA_ARGS__ },
#define LATMON_FIELD_SIZE(owner, member, kind, ...) \
	+(LATMON_FIELD_##kind < LATMON_FIELD_FLAG ? sizeof(((owner *)0)->member) : 0)

/* The build fails unless @LIST covers all of @owner but @skip bytes. */
#define LATMON_DEFINE_LAYOUT(layout, owner, skip, LIST, ...)                                 \
	const struct latmon_layout layout = { .fields = (const struct latmon_field[]){ LIST( \
						      LATMON_FIELD_ENTRY, owner){} },        \
					      .size = sizeof(owner),                         \
					      __VA_ARGS__ };                                 \
	_Static_assert((skip)LIST(LATMON_FIELD_SIZE, owner) == sizeof(owner),                \
		       "a member of " #owner " has no entry in " #LIST)

#define LATMON_DEFINE_RECORD(layout, owner, ...) \
	static LATMON_DEFINE_LAYOUT(layout, owner, LATMON_HEADER_AND_TIME, __VA_ARGS__)

extern const struct latmon_layout latmon_task_layout, latmon_waker_layout, latmon_cause_layout;

/* NULL for PAD, and for a type that the module does not have. */
const struct latmon_layout *latmon_layout_of(unsigned int type);

/* The field that is shown after @previous, or first if that is NULL. NULL after the last. */
const struct latmon_field *latmon_field_next(const struct latmon_layout *layout,
					     const struct latmon_field *previous,
					     enum latmon_field_order order);

#define latmon_for_each_field(field, layout, order)                     \
	for ((field) = latmon_field_next(layout, NULL, order); (field); \
	     (field) = latmon_field_next(layout, field, order))

/* Whether a record's text has @field before time_ns, as it has a wait's kind. */
static inline bool latmon_field_precedes_time(const struct latmon_field *field)
{
	return field->type == LATMON_FIELD_KEYWORD && field->place[LATMON_IN_TEXT] == 1;
}

/* The value of a field of @object that is a number. For a STRING, whether it is not empty. */
__u64 latmon_field_value(const struct latmon_field *field, const void *object);

static inline __u64 latmon_load(const void *place, size_t size)
{
	if (size == sizeof(__u64))
		return *(const __u64 *)place;
	if (size == sizeof(__u32))
		return *(const __u32 *)place;
	return size == sizeof(__u16) ? *(const __u16 *)place : *(const __u8 *)place;
}

static inline const void *latmon_array_at(const void *record, const struct latmon_array *array,
					  size_t index)
{
	return record + array->offset + index * array->size;
}

#endif /* _LATMON_CORE_FIELDS_H */
