// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "base/alloc.h"
#include "source/capture/blocks.h"
#include "source/capture/format.h"
#include "source/capture/writer.h"
#include "source/name_store.h"

/* Small enough to stay in the cache, and to compress without holding up the rings. */
#define BLOCK_TARGET (128 << 10)

/* The type, the length and eleven numbers: under 128, so that the length is one byte. */
#define MAX_SWITCH_ENTRY (2 + 11 * WIRE_MAX_NUMBER)

#define MAX_SAMPLE_ENTRY ((size_t)(10 + 2 * LATMON_MAX_SAMPLE_DEPTH) * WIRE_MAX_NUMBER)

#define NO_SLOT CAPTURE_SLOTS

#define RECENT_BITS 11

static_assert(CAPTURE_SLOTS - 1 <= WIRE_MAX_PAIR, "a slot takes two bytes");
static_assert(sizeof(struct latmon_switch) == 136, "put_switch() and get_switch() lack a field");
static_assert(sizeof(struct latmon_sample) == 104, "encode_sample() lacks a field");

struct capture_writer {
	struct wire_out out; /* entries for the next BLOCK_RECORDS */
	struct name_store names;
	struct block_writer blocks;
	struct stream_state state;
	/* Of kernel and user frames, direct-mapped: quicker than the tables of @names. */
	struct recent_frame {
		uint64_t frame;
		uint64_t symbol; /* counted from 1 */
	} recent[2][1 << RECENT_BITS];
};

/* An entry that is being written. */
struct entry {
	struct field_walk walk; /* first, for put_field() */
	struct capture_writer *writer;
};

static void put_stack(const struct entry *entry, const struct latmon_stack *stack, bool user)
{
	const __u64 *frames = record_frames(entry->walk.record, *stack);
	struct capture_writer *writer = entry->writer;

	/* A wait sample's cause has none. */
	if (record_as_wait_sample(entry->walk.record))
		return;
	wire_put(&writer->out, stack->depth);
	for (unsigned int i = 0; i < stack->depth; i++)
		wire_put(&writer->out, name_store_write_frame(&writer->names, frames[i], user));
}

static bool put_field(struct field_walk *walk, const struct latmon_layout *layout,
		      const struct latmon_field *field, void *object)
{
	static const struct latmon_cause stolen = { .type = LATMON_CAUSE_UNKNOWN,
						    .name = "stolen" };
	const struct entry *entry = (struct entry *)walk;
	struct wire_out *out = &entry->writer->out;
	const void *member = object + field->offset;
	const struct latmon_cause *cause = object;

	/* For older readers; see cause_restore(). */
	if (layout == &latmon_cause_layout && cause->type == LATMON_CAUSE_STOLEN &&
	    (member == &cause->type || member == cause->name))
		member = (const void *)&stolen + field->offset;
	if (field->type == LATMON_FIELD_STRING)
		wire_put_bytes(out, member, strnlen(member, field->size));
	else if (field->type == LATMON_FIELD_SPARSE)
		wire_put_sparse(out, member, field->size / field->limit, field->limit);
	else if (field->type == LATMON_FIELD_IDS)
		wire_put_sparse(out, member, sizeof(__u32), field->size / sizeof(__u32));
	else if (field_is_stack(field))
		put_stack(entry, member, field->type == LATMON_FIELD_USER_STACK);
	else if (field->type == LATMON_FIELD_ARRAY)
		wire_put(out, ((const struct latmon_array *)member)->count);
	else if (!field->nested)
		wire_put(out, latmon_load(member, field->size));
	if (field->type == LATMON_FIELD_CGROUP)
		name_store_write_cgroup(&entry->writer->names, latmon_load(member, field->size));
	return true;
}

static struct entry entry_for(struct capture_writer *writer, const struct latmon_record *record)
{
	return (struct entry){ .walk = { .visit = put_field, .record = record }, .writer = writer };
}

/* The fields of a structure that has no stack or ARRAY. */
static void put_object(struct capture_writer *writer, const struct latmon_layout *layout,
		       const void *object)
{
	struct entry entry = entry_for(writer, NULL);

	walk_fields(&entry.walk, layout, object);
}

static void define_slot(struct capture_writer *writer, uint32_t slot,
			const struct latmon_task *task)
{
	size_t mark = wire_begin_entry(&writer->out, ENTRY_TASK);

	wire_put(&writer->out, slot);
	put_object(writer, &latmon_task_layout, task);
	wire_end_entry(&writer->out, mark);
	writer->state.slots[slot] = *task;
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

static uint32_t slot_of(struct capture_writer *writer, const struct latmon_task *task,
			uint32_t taken)
{
	const uint32_t slot = place_of(task, taken);

	if (!same_task(&writer->state.slots[slot], task))
		define_slot(writer, slot, task);
	return slot;
}

static uint64_t time_step(struct stream_state *state, uint64_t time_ns)
{
	uint64_t step = wire_zigzag(time_ns - state->time_ns);

	state->time_ns = time_ns;
	return step;
}

/* Nearly all of a large capture, so it is written without a table, into room that is there. */
static inline __attribute__((always_inline)) void put_switch(struct capture_writer *writer,
							     const struct latmon_switch *change,
							     uint32_t prev, uint32_t next)
{
	struct stream_state *state = &writer->state;
	uint8_t *const start = writer->out.bytes + writer->out.length;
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
	start[0] = LATMON_RECORD_SWITCH;
	start[1] = at - start - 2;
	writer->out.length += at - start;
}

static __attribute__((noinline)) void make_way_and_put_switch(struct capture_writer *writer,
							      const struct latmon_switch *change)
{
	uint32_t prev = writer->state.latest_next, next;

	if (!same_task(&writer->state.slots[prev], &change->prev))
		prev = slot_of(writer, &change->prev, NO_SLOT);
	next = slot_of(writer, &change->next, prev);
	wire_reserve(&writer->out, MAX_SWITCH_ENTRY);
	put_switch(writer, change, prev, next);
}

/* With both tasks in their slots and room to write, it calls nothing and so saves no register. */
static void encode_switch(struct capture_writer *writer, const struct latmon_switch *change)
{
	const struct latmon_task *slots = writer->state.slots;
	size_t prev = writer->state.latest_next, next;
	bool known = same_task(&slots[prev], &change->prev);

	if (!known) {
		prev = place_of(&change->prev, NO_SLOT);
		known = same_task(&slots[prev], &change->prev);
	}
	next = place_of(&change->next, prev);
	if (known && same_task(&slots[next], &change->next) &&
	    wire_has_room(&writer->out, MAX_SWITCH_ENTRY))
		put_switch(writer, change, prev, next);
	else
		make_way_and_put_switch(writer, change);
}

static void put_record(struct entry *entry, unsigned int type, const struct latmon_record *fields)
{
	struct capture_writer *writer = entry->writer;
	const size_t mark = wire_begin_entry(&writer->out, type);

	wire_put(&writer->out, fields->cpu);
	wire_put(&writer->out, wire_zigzag(record_time(fields) - writer->state.time_ns));
	if (entry_moves_time(type))
		writer->state.time_ns = record_time(fields);
	walk_fields(&entry->walk, record_layout(fields->type), fields);
	wire_end_entry(&writer->out, mark);
}

/* Only a remedy needs them. */
static void name_task_groups(struct capture_writer *writer, const struct latmon_cause *cause,
			     const struct latmon_task *victim)
{
	if (!cause_is_nicer(cause, victim))
		return;
	name_store_write_task_group(&writer->names, victim);
	name_store_write_task_group(&writer->names, &cause->task);
}

static void encode_as(struct capture_writer *writer, unsigned int type,
		      const struct latmon_record *record)
{
	const struct latmon_wait_sample *sample = record_as_wait_sample(record);
	const struct latmon_wait *wait = record_as_delay(record);
	struct entry entry = entry_for(writer, record);
	union record_fields copy;

	put_record(&entry, type, record_fields(record, &copy));
	if (wait)
		name_store_write_kernel_thread(&writer->names, &wait->task);
	for (unsigned int i = 0; wait && i < wait->cause_count; i++)
		name_task_groups(writer, record_cause(wait, i), &wait->task);
	if (sample)
		name_task_groups(writer, &sample->cause, &sample->task);
}

static uint8_t *encode_frames(struct capture_writer *writer, uint8_t *at, const __u64 *frames,
			      unsigned int depth, bool user)
{
	at = wire_encode(at, depth);
	for (const __u64 *frame = frames; frame < frames + depth; frame++) {
		struct recent_frame *recent =
			&writer->recent[user][*frame * 0x9e3779b97f4a7c15 >> (64 - RECENT_BITS)];

		if (recent->frame != *frame || !recent->symbol)
			*recent = (struct recent_frame){
				*frame, name_store_write_frame(&writer->names, *frame, user) + 1
			};
		at = wire_encode(at, recent->symbol - 1);
	}
	return at;
}

/* Nearly all of a profile, so it is written without its table too. */
static void encode_sample(struct capture_writer *writer, const struct latmon_record *record)
{
	const struct user_frames *hook = writer->names.user_frames;
	struct latmon_sample sample = *record_as_sample(record);
	const uint32_t slot = slot_of(writer, &sample.task, NO_SLOT);
	const size_t mark = wire_begin_entry(&writer->out, record->type);
	__u64 frames[LATMON_MAX_SAMPLE_DEPTH];
	uint8_t *at;

	if (sample.user.depth) {
		memcpy(frames, record_frames(record, sample.user),
		       sample.user.depth * sizeof(*frames));
		if (hook)
			hook->rewrite(hook->context, &sample, frames);
	}
	wire_reserve(&writer->out, MAX_SAMPLE_ENTRY);
	at = wire_encode(writer->out.bytes + mark, record->cpu);
	at = wire_encode(at, time_step(&writer->state, sample.time_ns));
	at = wire_encode(at, sample.flags);
	at = wire_encode(at, sample.late_ns);
	at = wire_encode(at, sample.missed);
	at = wire_encode(at, sample.period_ns);
	at = wire_encode(at, sample.off_cpu_ns);
	at = wire_encode(at, slot);
	at = encode_frames(writer, at, record_frames(record, sample.kernel), sample.kernel.depth,
			   false);
	at = encode_frames(writer, at, frames, sample.user.depth, true);
	writer->out.length = at - writer->out.bytes;
	wire_end_entry(&writer->out, mark);
}

static void encode_opaque(struct capture_writer *writer, const struct latmon_record *record)
{
	size_t mark = wire_begin_entry(&writer->out, ENTRY_OPAQUE);

	wire_put(&writer->out, record->type);
	wire_put(&writer->out, record->cpu);
	wire_put_bytes(&writer->out, record + 1, record->size - sizeof(*record));
	wire_end_entry(&writer->out, mark);
}

int capture_writer_open(struct capture_writer **writer, int fd,
			const struct capture_description *description, const struct names *names,
			const struct user_frames *user_frames, struct error *error)
{
	struct capture_writer *new = xcalloc(1, sizeof(*new));
	int err;

	new->blocks.fd = fd;
	name_store_init(&new->names);
	new->names.origin = names;
	new->names.user_frames = user_frames;
	put_object(new, &description_layout, description);
	err = block_write(&new->blocks, BLOCK_DESCRIPTION, &new->out, error);
	if (err)
		capture_writer_free(new);
	else
		*writer = new;
	return err;
}

/* Names go first, so that wherever the file is cut, its records have theirs. */
int capture_writer_flush(struct capture_writer *writer, struct error *error)
{
	struct wire_out *names = &writer->names.pending, *records = &writer->out;
	const int err = names->length ? block_write(&writer->blocks, BLOCK_NAMES, names, error) : 0;

	if (err || !records->length)
		return err;
	return block_write(&writer->blocks, BLOCK_RECORDS, records, error);
}

static bool is_full(const struct capture_writer *writer)
{
	return writer->out.length + writer->names.pending.length >= BLOCK_TARGET;
}

static int flush_if_full(struct capture_writer *writer, struct error *error)
{
	return is_full(writer) ? capture_writer_flush(writer, error) : 0;
}

int capture_write_record(struct capture_writer *writer, const struct latmon_record *record,
			 struct error *error)
{
	if (record_as_switch(record))
		encode_switch(writer, record_as_switch(record));
	else if (record_as_sample(record))
		encode_sample(writer, record);
	else if (record_layout(record->type))
		encode_as(writer, record->type, record);
	else if (record->type != LATMON_RECORD_PAD)
		encode_opaque(writer, record);
	return flush_if_full(writer, error);
}

/* Not inline: its stack frame would be set up for every switch. */
static __attribute__((noinline)) int write_after_hasty_flush(struct capture_writer *writer,
							     const struct latmon_switch *change,
							     struct error *error)
{
	int err;

	writer->blocks.hasty = true;
	err = capture_writer_flush(writer, error);
	writer->blocks.hasty = false;
	return err ?: capture_write_record(writer, &change->header, error);
}

int capture_write_live_switch(struct capture_writer *writer, const struct latmon_switch *change,
			      struct error *error)
{
	if (is_full(writer))
		return write_after_hasty_flush(writer, change, error);
	encode_switch(writer, change);
	return 0;
}

static int write_array(struct capture_writer *writer, enum entry_type type,
		       const struct latmon_layout *layout, const void *array, size_t count,
		       struct error *error)
{
	int err = 0;

	for (size_t i = 0; i < count && !err; i++) {
		const size_t mark = wire_begin_entry(&writer->out, type);

		put_object(writer, layout, array + i * layout->size);
		wire_end_entry(&writer->out, mark);
		err = flush_if_full(writer, error);
	}
	return err;
}

static int write_microseconds(struct capture_writer *writer, const struct latmon_microseconds *bins,
			      struct error *error)
{
	struct wire_out *out = &writer->out;
	const size_t mark = wire_begin_entry(out, ENTRY_MICROSECONDS);

	wire_put(out, bins->count);
	wire_put(out, bins->cpu);
	wire_put(out, bins->overflows);
	wire_put_sparse(out, bins->bins, sizeof(*bins->bins), bins->count);
	wire_end_entry(out, mark);
	return flush_if_full(writer, error);
}

static enum entry_type unfinished_entry(const struct latmon_record *record)
{
	if (record_as_cycle(record))
		return ENTRY_OVERDUE;
	return record_as_stall(record) ? ENTRY_STALLED : ENTRY_UNFINISHED;
}

int capture_write_interval(struct capture_writer *writer, const struct interval *interval,
			   struct error *error)
{
	int err = write_array(writer, ENTRY_CPU, &cpu_stats_layout, interval->cpus,
			      interval->cpu_count, error);

	for (size_t i = 0; i < interval->row_count; i++)
		if (task_is_real_time(&interval->rows[i].task))
			name_store_write_kernel_thread(&writer->names, &interval->rows[i].task);
	if (!err)
		err = write_array(writer, ENTRY_ROW, &row_layout, interval->rows,
				  interval->row_count, error);
	if (!err)
		err = write_array(writer, ENTRY_SYSCALL_STATS, &syscall_stats_layout,
				  interval->syscalls, interval->syscall_count, error);
	if (!err)
		err = write_array(writer, ENTRY_LOOP, &loop_layout, interval->loops,
				  interval->loop_count, error);
	for (size_t i = 0; i < interval->microseconds_count && !err; i++)
		err = write_microseconds(writer, interval_microseconds(interval, i), error);
	for_each_unfinished(wait, interval)
		encode_as(writer, unfinished_entry(&wait->header), &wait->header);
	if (!err)
		err = write_array(writer, ENTRY_INTERVAL, &snapshot_layout, &interval->snapshot, 1,
				  error);
	return err ?: capture_writer_flush(writer, error);
}

int capture_writer_finish(struct capture_writer *writer, struct error *error)
{
	int err = capture_writer_flush(writer, error);

	return err ?: block_write(&writer->blocks, BLOCK_END, &writer->out, error);
}

uint64_t capture_writer_size(const struct capture_writer *writer)
{
	return writer->blocks.size;
}

void capture_writer_free(struct capture_writer *writer)
{
	if (!writer)
		return;
	block_writer_clear(&writer->blocks);
	name_store_clear(&writer->names);
	wire_out_clear(&writer->out);
	free(writer);
}
