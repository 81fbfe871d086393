// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <string.h>

#include "lib/capture/encoder.h"
#include "lib/capture/layout.h"
#include "lib/marks.h"
#include "lib/wall_steps.h"

/* The type, the length and eleven numbers: under 128, so that the length is one byte. */
#define MAX_SWITCH_ENTRY (2 + 11 * WIRE_MAX_NUMBER)

#define NO_SLOT CAPTURE_SLOTS

static_assert(CAPTURE_SLOTS - 1 <= WIRE_MAX_PAIR, "a slot takes two bytes");

static void put_entry(struct encoder *encoder, enum entry_type type, const struct field *layout,
		      const void *object)
{
	size_t mark = wire_begin_entry(&encoder->out, type);

	layout_put(&encoder->out, layout, object);
	wire_end_entry(&encoder->out, mark);
}

static void define_slot(struct encoder *encoder, uint32_t slot, const struct latmon_task *task)
{
	size_t mark = wire_begin_entry(&encoder->out, ENTRY_TASK);

	wire_put(&encoder->out, slot);
	layout_put(&encoder->out, task_layout, task);
	wire_end_entry(&encoder->out, mark);
	name_cgroup(&encoder->names, task->cgroup_id);
	encoder->state.slots[slot] = *task;
}

/* By words: the compiler would call memcmp(), which costs a switch more than this. */
static inline bool same_task(const struct latmon_task *a, const struct latmon_task *b)
{
	uint64_t left, right;

#pragma GCC unroll 8
	for (size_t at = 0; at < sizeof(*a); at += sizeof(left)) {
		memcpy(&left, (const void *)a + at, sizeof(left));
		memcpy(&right, (const void *)b + at, sizeof(right));
		if (left != right)
			return false;
	}
	return true;
}

/*
 * The slots are a direct-mapped cache, so memory is fixed however many tasks come and go. The name
 * is hashed too, since idle tasks share an id, as do tasks in other namespaces.
 */
static inline size_t place_of(const struct latmon_task *task, size_t taken)
{
	uint64_t name[LATMON_COMM_LEN / sizeof(uint64_t)];
	size_t slot;

	memcpy(name, task->comm, sizeof(name));
	slot = (task->tid + name[0] + 3 * name[1]) * 0x9e3779b97f4a7c15 >> (64 - CAPTURE_SLOT_BITS);
	return slot ^ (slot == taken);
}

static uint32_t slot_of(struct encoder *encoder, const struct latmon_task *task, uint32_t taken)
{
	const uint32_t slot = place_of(task, taken);

	if (!same_task(&encoder->state.slots[slot], task))
		define_slot(encoder, slot, task);
	return slot;
}

static uint64_t time_step(struct stream_state *state, uint64_t time_ns)
{
	uint64_t step = wire_zigzag(time_ns - state->time_ns);

	state->time_ns = time_ns;
	return step;
}

/* Nearly all of a large capture, so it is written without a table, into room that is there. */
static inline __attribute__((always_inline)) void put_switch(struct encoder *encoder,
							     const struct latmon_switch *change,
							     uint32_t prev, uint32_t next)
{
	struct stream_state *state = &encoder->state;
	uint8_t *const start = encoder->out.bytes + encoder->out.length;
	const uint32_t prev_change = prev ^ state->latest_next;
	const uint64_t step = time_step(state, change->time_ns);
	uint8_t *at;

	state->latest_next = next;
	at = wire_encode(start + 2, change->header.cpu);
	at = wire_encode_wide(at, step);
	at = wire_encode_wide(at, change->wait_ns);
	at = wire_encode_wide(at, change->off_cpu_ns);
	at = wire_encode(at, change->flags);
	at = wire_encode(at, prev_change);
	at = wire_encode_pair(at, next);
	at = wire_encode(at, (uint32_t)(change->waker_cpu + 1));
	at = wire_encode_wide(at, (uint32_t)(change->waker_tid + 1));
	if (change->moved_ns)
		at = wire_encode(wire_encode(at, change->moved_ns),
				 (uint32_t)(change->from_cpu + 1));
	start[0] = ENTRY_SWITCH;
	start[1] = at - start - 2;
	encoder->out.length += at - start;
}

static __attribute__((noinline)) void make_way_and_put_switch(struct encoder *encoder,
							      const struct latmon_switch *change)
{
	uint32_t prev = encoder->state.latest_next, next;

	if (!same_task(&encoder->state.slots[prev], &change->prev))
		prev = slot_of(encoder, &change->prev, NO_SLOT);
	next = slot_of(encoder, &change->next, prev);
	if (wire_reserve(&encoder->out, MAX_SWITCH_ENTRY))
		put_switch(encoder, change, prev, next);
}

/* With both tasks in their slots and room to write, it calls nothing and so saves no register. */
void encode_switch(struct encoder *encoder, const struct latmon_switch *change)
{
	const struct latmon_task *slots = encoder->state.slots;
	size_t prev = encoder->state.latest_next, next;
	bool known = same_task(&slots[prev], &change->prev);

	if (!known) {
		prev = place_of(&change->prev, NO_SLOT);
		known = same_task(&slots[prev], &change->prev);
	}
	next = place_of(&change->next, prev);
	if (known && same_task(&slots[next], &change->next) &&
	    wire_has_room(&encoder->out, MAX_SWITCH_ENTRY))
		put_switch(encoder, change, prev, next);
	else
		make_way_and_put_switch(encoder, change);
}

/* Leaves the entry open, and returns its mark. */
static size_t begin_record(struct encoder *encoder, unsigned int type,
			   const struct latmon_record *record)
{
	size_t mark = wire_begin_entry(&encoder->out, type);

	wire_put(&encoder->out, record->cpu);
	wire_put(&encoder->out, time_step(&encoder->state, record_time(record)));
	layout_put(&encoder->out, layout_of_record(record->type)->fields, record);
	return mark;
}

static void put_kernel_stack(struct encoder *encoder, const struct latmon_record *record,
			     struct latmon_stack stack)
{
	wire_put(&encoder->out, stack.depth);
	for (unsigned int i = 0; i < stack.depth; i++)
		wire_put(&encoder->out,
			 name_kernel_frame(&encoder->names, record_frames(record, stack)[i]));
}

static void encode_wait(struct encoder *encoder, enum entry_type type,
			const struct latmon_wait *wait)
{
	size_t mark = begin_record(encoder, type, &wait->header);

	name_cgroup(&encoder->names, wait->task.cgroup_id);
	wire_put(&encoder->out, wait->cause_count);
	for (unsigned int i = 0; i < wait->cause_count; i++) {
		const struct latmon_cause *cause = record_cause(wait, i);

		name_cgroup(&encoder->names, cause->task.cgroup_id);
		layout_put(&encoder->out, cause_layout, cause);
		put_kernel_stack(encoder, &wait->header, cause->stack);
	}
	wire_end_entry(&encoder->out, mark);
}

static void encode_tick(struct encoder *encoder, const struct latmon_tick *tick)
{
	size_t mark = begin_record(encoder, ENTRY_TICK, &tick->header);

	name_cgroup(&encoder->names, tick->task.cgroup_id);
	put_kernel_stack(encoder, &tick->header, tick->stack);
	wire_end_entry(&encoder->out, mark);
}

static void encode_sample(struct encoder *encoder, const struct latmon_sample *original)
{
	const struct user_frames *hook = encoder->names.user_frames;
	uint32_t slot = slot_of(encoder, &original->task, NO_SLOT);
	struct latmon_sample sample = *original;
	__u64 frames[LATMON_MAX_SAMPLE_DEPTH];
	size_t mark;

	if (sample.user.depth) {
		memcpy(frames, record_frames(&original->header, sample.user),
		       sample.user.depth * sizeof(*frames));
		if (hook && hook->rewrite(hook->context, &sample, frames))
			encoder->out.failed = true;
	}
	mark = begin_record(encoder, sample.header.type, &sample.header);
	wire_put(&encoder->out, slot);
	put_kernel_stack(encoder, &original->header, original->kernel);
	wire_put(&encoder->out, sample.user.depth);
	for (unsigned int i = 0; i < sample.user.depth; i++)
		wire_put(&encoder->out, name_user_frame(&encoder->names, frames[i]));
	wire_end_entry(&encoder->out, mark);
}

static void encode_opaque(struct encoder *encoder, const struct latmon_record *record)
{
	size_t mark = wire_begin_entry(&encoder->out, ENTRY_OPAQUE);

	wire_put(&encoder->out, record->type);
	wire_put(&encoder->out, record->cpu);
	wire_put_bytes(&encoder->out, record + 1, record->size - sizeof(*record));
	wire_end_entry(&encoder->out, mark);
}

void encode_record(struct encoder *encoder, const struct latmon_record *record)
{
	switch (record->type) {
	case LATMON_RECORD_PAD:
		break;
	case LATMON_RECORD_SWITCH:
		encode_switch(encoder, record_as_switch(record));
		break;
	case LATMON_RECORD_WAIT:
		encode_wait(encoder, ENTRY_WAIT, record_as_wait(record));
		break;
	case LATMON_RECORD_TICK:
		encode_tick(encoder, record_as_tick(record));
		break;
	case LATMON_RECORD_SAMPLE:
	case LATMON_RECORD_BLOCK:
		encode_sample(encoder, record_as_sample(record));
		break;
	case LATMON_RECORD_SYSCALL:
		name_cgroup(&encoder->names, record_as_syscall(record)->task.cgroup_id);
		wire_end_entry(&encoder->out, begin_record(encoder, ENTRY_SYSCALL, record));
		break;
	case LATMON_RECORD_LOST:
	case LATMON_RECORD_PERIOD:
	case RECORD_SITE:
	case RECORD_MARK:
	case RECORD_CLOCK:
		wire_end_entry(&encoder->out, begin_record(encoder, record->type, record));
		break;
	default:
		encode_opaque(encoder, record);
	}
}

void encode_cpu(struct encoder *encoder, const struct latmon_cpu_stats *cpu)
{
	put_entry(encoder, ENTRY_CPU, cpu_stats_layout, cpu);
}

void encode_row(struct encoder *encoder, const struct latmon_row *row)
{
	name_cgroup(&encoder->names, row->task.cgroup_id);
	put_entry(encoder, ENTRY_ROW, row_layout, row);
}

void encode_syscall_stats(struct encoder *encoder, const struct latmon_syscall_stats *stats)
{
	put_entry(encoder, ENTRY_SYSCALL_STATS, syscall_stats_layout, stats);
}

void encode_unfinished(struct encoder *encoder, const struct latmon_wait *wait)
{
	encode_wait(encoder, ENTRY_UNFINISHED, wait);
}

void encode_microseconds(struct encoder *encoder, const struct latmon_microseconds *bins)
{
	size_t mark = wire_begin_entry(&encoder->out, ENTRY_MICROSECONDS);

	wire_put(&encoder->out, bins->count);
	wire_put(&encoder->out, bins->cpu);
	wire_put(&encoder->out, bins->overflows);
	sparse_put(&encoder->out, bins->bins, sizeof(*bins->bins), bins->count);
	wire_end_entry(&encoder->out, mark);
}

void encode_snapshot(struct encoder *encoder, const struct latmon_snapshot *snapshot)
{
	put_entry(encoder, ENTRY_INTERVAL, snapshot_layout, snapshot);
}
