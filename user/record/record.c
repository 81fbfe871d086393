// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/duration.h"
#include "record/marks.h"
#include "record/record.h"

#define RECORD_ALIGN 8

/* The two clocks are read one after the other, so a small difference may be only a preemption. */
#define SMALLEST_STEP_NS (500 * (int64_t)NS_PER_MS)

/* clang-format off */
#define SITE_FIELDS(F, S)                               \
	F(S, site, NUMBER, .limit = LATMON_SCOPE_SITES) \
	F(S, line, NUMBER)                              \
	F(S, tag,  STRING)                              \
	F(S, file, STRING)

#define MARK_FIELDS(F, S)                                    \
	F(S, kind,      NUMBER)                              \
	F(S, slot,      NUMBER, .limit = LATMON_SCOPE_SLOTS) \
	F(S, site,      NUMBER, .limit = LATMON_SCOPE_SITES) \
	F(S, tid,       ID)                                  \
	F(S, pid,       ID)                                  \
	F(S, important, NUMBER)                              \
	F(S, lost,      NUMBER)                              \
	F(S, reserved,  UNUSED)

#define CLOCK_FIELDS(F, S) \
	F(S, realtime_ns, NUMBER, "realtime_ns", { 0, 1 })
/* clang-format on */

LATMON_DEFINE_RECORD(site_layout, struct site_record, SITE_FIELDS);
LATMON_DEFINE_RECORD(mark_layout, struct mark_record, MARK_FIELDS);
LATMON_DEFINE_RECORD(clock_layout, struct clock_record, CLOCK_FIELDS, "clock");

const struct latmon_layout *record_layout(unsigned int type)
{
	if (type == RECORD_SITE)
		return &site_layout;
	if (type == RECORD_MARK)
		return &mark_layout;
	return type == RECORD_CLOCK ? &clock_layout : latmon_layout_of(type);
}

/* Visits the fields of revisions @first to @last, and in those, all up to @last. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tables nest. */
static bool walk_revisions(struct field_walk *walk, const struct latmon_layout *layout,
			   void *object, unsigned int first, unsigned int last)
{
	for (const struct latmon_field *field = layout->fields; field->type; field++) {
		const struct latmon_array *array = object + field->offset;
		const bool due = field->revision >= first;
		const unsigned int inner_first = due ? 0 : first;

		if (field->revision > last) {
			walk->has_later = true;
			continue;
		}
		if (due && field->type < LATMON_FIELD_UNUSED &&
		    !walk->visit(walk, layout, field, object))
			return false;
		if (!field->nested || field->in_slot)
			continue;
		if (field->type != LATMON_FIELD_ARRAY) {
			if (!walk_revisions(walk, field->nested, object + field->offset,
					    inner_first, last))
				return false;
			continue;
		}
		for (unsigned int i = 0; i < array->count; i++)
			if (!walk_revisions(walk, field->nested,
					    (void *)latmon_array_at(walk->record, array, i),
					    inner_first, last))
				return false;
	}
	return true;
}

bool walk_fields(struct field_walk *walk, const struct latmon_layout *layout, const void *object)
{
	for (unsigned int revision = 0; !revision || walk->has_later; revision++) {
		walk->has_later = false;
		if (!walk_revisions(walk, layout, (void *)object, revision, revision))
			return false;
	}
	return true;
}

/* An older module's record ends before the newer fields, or has its arrays in their place. */
static size_t fields_size(const struct latmon_record *record, const struct latmon_layout *layout)
{
	size_t size = MIN(record->size, layout->size);

	for (const struct latmon_field *field = layout->fields; field->type; field++) {
		const struct latmon_stack *stack = (const void *)record + field->offset;
		const struct latmon_array *array = (const void *)record + field->offset;

		if (field_is_stack(field) && field->offset + sizeof(*stack) <= size && stack->depth)
			size = MIN(size, stack->offset);
		if (field->type == LATMON_FIELD_ARRAY && field->offset + sizeof(*array) <= size &&
		    array->count)
			size = MIN(size, array->offset);
	}
	return size;
}

const void *record_fields(const struct latmon_record *record, union record_fields *copy)
{
	const struct latmon_layout *layout = record_layout(record->type);
	const size_t size = fields_size(record, layout);

	if (size == layout->size)
		return record;
	assert(layout->size <= sizeof(*copy));
	memset(mempcpy(copy, record, size), 0, layout->size - size);
	return copy;
}

const struct latmon_cause *record_cause(const struct latmon_wait *wait, unsigned int index)
{
	return latmon_array_at(wait, (const void *)&wait->cause_offset, index);
}

static struct latmon_array array_of(const struct latmon_record *record,
				    const struct latmon_layout *elements)
{
	const struct latmon_layout *layout = latmon_layout_of(record->type);
	const struct latmon_field *field = layout ? layout->fields : NULL;
	union record_fields copy;

	for (; field && field->type; field++)
		if (field->type == LATMON_FIELD_ARRAY && field->nested == elements)
			return *(struct latmon_array *)(record_fields(record, &copy) +
							field->offset);
	return (struct latmon_array){};
}

unsigned int outlier_cause_count(const struct latmon_record *record)
{
	return array_of(record, &latmon_cause_layout).count;
}

const struct latmon_cause *outlier_cause(const struct latmon_record *record, unsigned int index)
{
	const struct latmon_array causes = array_of(record, &latmon_cause_layout);

	return latmon_array_at(record, &causes, index);
}

static bool holds_array(const struct latmon_record *record, size_t offset, size_t count,
			size_t stride)
{
	return !count || (offset % RECORD_ALIGN == 0 && stride % RECORD_ALIGN == 0 &&
			  offset + count * stride <= record->size);
}

static bool array_is_valid(const struct latmon_record *record, const struct latmon_field *field,
			   const struct latmon_array *array)
{
	return holds_array(record, array->offset, array->count, array->size) &&
	       (!field->limit || array->count < field->limit) &&
	       (!array->count || array->size >= field->nested->size);
}

/* Not by walk_fields(): every record comes here, and few of their fields can be wrong. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tables nest. */
static bool fields_are_valid(const struct latmon_record *record, const struct latmon_layout *layout,
			     const void *object)
{
	bool valid = true;

	for (const struct latmon_field *field = layout->fields; valid && field->type; field++) {
		const void *member = object + field->offset;
		const struct latmon_array *array = member;
		const struct latmon_stack *stack = member;

		if (field->type == LATMON_FIELD_ARRAY) {
			valid = array_is_valid(record, field, array);
			for (unsigned int i = 0; valid && i < array->count; i++)
				valid = fields_are_valid(record, field->nested,
							 latmon_array_at(record, array, i));
		} else if (field->nested) {
			valid = fields_are_valid(record, field->nested, member);
		} else if (field->type == LATMON_FIELD_STRING) {
			valid = memchr(member, '\0', field->size);
		} else if (field_is_stack(field)) {
			valid = (!field->limit || stack->depth < field->limit) &&
				holds_array(record, stack->offset, stack->depth, sizeof(__u64));
		} else if (field->limit) {
			valid = latmon_load(member, field->size) < field->limit;
		}
	}
	return valid;
}

static bool holds_sampled_stack(const struct latmon_record *record, struct latmon_stack stack)
{
	return stack.depth <= LATMON_MAX_SAMPLE_DEPTH &&
	       (!stack.depth || stack.offset >= sizeof(struct latmon_sample)) &&
	       holds_array(record, stack.offset, stack.depth, sizeof(__u64));
}

/* Each CPU makes a thousand a second, and walking their table would cost as much as unwinding. */
static bool sample_is_valid(const struct latmon_sample *sample)
{
	return sample->header.size >= sizeof(*sample) &&
	       memchr(sample->task.comm, '\0', LATMON_COMM_LEN) &&
	       holds_sampled_stack(&sample->header, sample->kernel) &&
	       holds_sampled_stack(&sample->header, sample->user);
}

bool record_is_valid(const struct latmon_record *record, size_t available)
{
	const struct latmon_layout *layout;
	union record_fields copy;

	if (available < sizeof(*record) || record->size < sizeof(*record) ||
	    record->size > available || record->size % RECORD_ALIGN)
		return false;
	if (record_as_sample(record))
		return sample_is_valid(record_as_sample(record));
	layout = record_layout(record->type);
	return !layout || (fields_size(record, layout) >= (layout->oldest_size ?: layout->size) &&
			   fields_are_valid(record, layout, record_fields(record, &copy)));
}

uint64_t record_delay(const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_delay(record);
	const struct latmon_tick *tick = record_as_tick(record);

	if (wait)
		return wait->wait_ns + wait->timer_late_ns;
	return tick ? tick->late_ns : 0;
}

uint64_t record_unexcused(const struct latmon_record *record)
{
	const struct latmon_stall *stall = record_as_stall(record);
	const uint64_t delay_ns = record_delay(record);

	return delay_ns - (stall ? MIN(stall->excused_ns, delay_ns) : 0);
}

const struct latmon_task *record_find_holder(const struct latmon_record *record, uint32_t tid)
{
	const struct latmon_array holders = array_of(record, &latmon_task_layout);

	for (unsigned int i = 0; tid != LATMON_NONE && i < holders.count; i++) {
		const struct latmon_task *holder = latmon_array_at(record, &holders, i);

		if (holder->tid == tid)
			return holder;
	}
	return NULL;
}

uint64_t record_end(const struct latmon_record *record)
{
	const struct latmon_cycle *cycle = record_as_cycle(record);

	return cycle ? MIN(cycle->release_ns + cycle->wait.wait_ns, cycle->wait.time_ns) :
		       record_time(record);
}

static const enum latmon_series series_of_kinds[] = {
	[LATMON_KIND_WAKEUP] = LATMON_SERIES_WAKEUP,
	[LATMON_KIND_PREEMPTED] = LATMON_SERIES_PREEMPTED,
	[LATMON_KIND_TICK] = LATMON_SERIES_TICK,
	[LATMON_KIND_STALL] = LATMON_SERIES_STALL,
	[LATMON_KIND_INTERRUPTION] = LATMON_SERIES_INTERRUPTION,
};
static_assert(ARRAY_SIZE(series_of_kinds) == LATMON_ALL_KINDS, "each kind needs a row");

unsigned int series_of_kind(unsigned int kind)
{
	return series_of_kinds[kind];
}

unsigned int kind_of_series(unsigned int series)
{
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++)
		if (series_of_kinds[kind] == series)
			return kind;
	return LATMON_KIND_WAKEUP;
}

bool kind_is_measured(const struct latmon_config *config, unsigned int kind)
{
	return !(kind_flag(kind) & ~config->flags);
}

bool series_is_measured(const struct latmon_config *config, unsigned int series)
{
	return kind_is_measured(config, kind_of_series(series));
}

uint64_t wait_threshold(const struct latmon_wait *wait, const struct latmon_config *config)
{
	const struct latmon_cycle *cycle = record_as_cycle(&wait->header);

	if (wait->kind >= LATMON_ALL_KINDS)
		return cycle ? cycle->deadline_ns : LATMON_NEVER;
	if (task_is_real_time(&wait->task))
		return latmon_rt_threshold(config, wait->kind);
	return LATMON_THRESHOLD(config, wait->kind);
}

bool wait_is_outlier(const struct latmon_wait *wait, const struct latmon_config *config)
{
	if (wait->kind >= LATMON_ALL_KINDS)
		return record_as_cycle(&wait->header);
	return record_delay(&wait->header) >= wait_threshold(wait, config);
}

struct latmon_record *record_copy(const struct latmon_record *record)
{
	return xmemdup(record, record->size, record->size);
}

bool wall_clock_stepped(struct clock_record *latest, const struct latmon_record *record)
{
	uint64_t time_ns, wall_ns;

	if (!record_is_outlier(record))
		return false;
	time_ns = record_time(record);
	wall_ns = wall_time_ns(time_ns);
	if (llabs((int64_t)(wall_ns - clock_wall_time(latest, time_ns))) < SMALLEST_STEP_NS)
		return false;
	*latest = clock_record_of(time_ns, wall_ns);
	return true;
}
