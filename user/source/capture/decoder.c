// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "source/builder.h"
#include "source/capture/blocks.h"
#include "source/capture/decoder.h"
#include "source/capture/format.h"

/* An entry that makes no sense is marked as damaged. */
struct decoder {
	struct field_walk walk; /* first, for get_field() */
	struct wire_in *entry;	/* that the walk reads */
	struct block_reader blocks;
	struct capture_info *info;
	struct name_store *names;
	struct stream_state state;
	union record_builder record;

	/* The parts of the next interval. */
	struct interval interval;
	struct latmon_cpu_stats *cpus;
	struct latmon_row *rows;
	struct latmon_syscall_stats *syscalls;
	struct latmon_loop *loops;
	struct wire_out microseconds;
};

static inline void get_cpu_and_time(struct decoder *decoder, struct wire_in *entry)
{
	decoder->record.header.cpu = wire_get_below(entry, CPUSET_LIMIT);
	decoder->state.time_ns += wire_unzigzag(wire_get(entry));
	decoder->record.lost.time_ns = decoder->state.time_ns;
}

static const struct latmon_record *get_switch(struct decoder *decoder, struct wire_in *entry)
{
	struct latmon_switch *change = &decoder->record.change;
	struct stream_state *state = &decoder->state;

	change->header = (struct latmon_record){ LATMON_RECORD_SWITCH, sizeof(*change), 0 };
	get_cpu_and_time(decoder, entry);
	change->wait_ns = wire_get(entry);
	change->off_cpu_ns = wire_get(entry);
	change->flags = wire_get(entry);
	change->prev = state->slots[wire_get_below(entry, CAPTURE_SLOTS) ^ state->latest_next];
	state->latest_next = wire_get_below(entry, CAPTURE_SLOTS);
	change->next = state->slots[state->latest_next];
	change->waker_cpu = wire_get_below(entry, CPUSET_LIMIT + 1) - 1;
	change->waker_tid = wire_get(entry) - 1;
	change->moved_ns = wire_get(entry);
	change->from_cpu = change->moved_ns ? wire_get_below(entry, CPUSET_LIMIT + 1) - 1 : 0;
	return &decoder->record.header;
}

static void get_stack(struct decoder *decoder, struct wire_in *entry, size_t limit,
		      struct latmon_stack *stack)
{
	const uint16_t offset = decoder->record.header.size;
	const uint16_t depth = wire_get_below(entry, limit ?: UINT16_MAX);
	__u64 *frames = builder_append(&decoder->record, depth, sizeof(*frames));

	entry->damaged |= !frames;
	if (!frames || !depth)
		return;
	for (unsigned int i = 0; i < depth; i++)
		frames[i] = wire_get_below(entry, decoder->names->symbol_count);
	*stack = (struct latmon_stack){ offset, depth };
}

static bool get_field(struct field_walk *walk, const struct latmon_layout *layout,
		      const struct latmon_field *field, void *object)
{
	struct decoder *decoder = (struct decoder *)walk;
	struct wire_in *entry = decoder->entry;
	void *member = object + field->offset;

	switch (field->type) {
	case LATMON_FIELD_STRING:
		wire_get_text(entry, member, field->size);
		if (layout == &latmon_cause_layout)
			cause_restore(object);
		break;
	case LATMON_FIELD_SPARSE:
		wire_get_sparse(entry, member, field->size / field->limit, field->limit);
		break;
	case LATMON_FIELD_IDS:
		wire_get_sparse(entry, member, sizeof(__u32), field->size / sizeof(__u32));
		break;
	case LATMON_FIELD_STACK:
	case LATMON_FIELD_USER_STACK:
		if (!record_as_wait_sample(walk->record))
			get_stack(decoder, entry, field->limit, member);
		break;
	case LATMON_FIELD_ARRAY:
		entry->damaged |= !builder_add_array(
			&decoder->record, member, wire_get_below(entry, field->limit ?: UINT16_MAX),
			field->nested->size);
		break;
	case LATMON_FIELD_STRUCT:
	case LATMON_FIELD_CULPRIT:
		if (field->in_slot)
			*(struct latmon_task *)member =
				decoder->state.slots[wire_get_below(entry, CAPTURE_SLOTS)];
		break;
	default:
		store_number(member, field->size,
			     field->limit ? wire_get_below(entry, field->limit) : wire_get(entry));
	}
	return !entry->damaged;
}

static void get_object(struct decoder *decoder, struct wire_in *entry,
		       const struct latmon_layout *layout, void *object)
{
	decoder->walk =
		(struct field_walk){ .visit = get_field, .record = &decoder->record.header };
	decoder->entry = entry;
	walk_fields(&decoder->walk, layout, object);
}

static const struct latmon_record *get_record(struct decoder *decoder, uint16_t type,
					      struct wire_in *entry)
{
	const struct latmon_layout *layout = record_layout(type);
	const uint64_t previous_ns = decoder->state.time_ns;

	builder_begin(&decoder->record, type, layout->size);
	get_cpu_and_time(decoder, entry);
	if (!entry_moves_time(type))
		decoder->state.time_ns = previous_ns;
	get_object(decoder, entry, layout, &decoder->record);
	return &decoder->record.header;
}

static const struct latmon_record *get_opaque(struct decoder *decoder, struct wire_in *entry)
{
	union record_builder *record = &decoder->record;
	struct wire_in body;
	void *place;

	builder_begin(record, wire_get_below(entry, UINT16_MAX + 1), sizeof(record->header));
	record->header.cpu = wire_get_below(entry, CPUSET_LIMIT);
	body = wire_get_bytes(entry);
	place = builder_append(record, wire_left(&body), 1);
	if (place)
		memcpy(place, body.at, wire_left(&body));
	/* The types that every writer knows have entries of their own. */
	entry->damaged |= !place || record->header.type <= LATMON_RECORD_SYSCALL ||
			  !record_is_valid(&record->header, sizeof(*record));
	return &decoder->record.header;
}

static void keep_unfinished(const struct latmon_wait **list, size_t *count,
			    const struct latmon_record *record)
{
	if (*count < LATMON_MAX_UNFINISHED)
		list[(*count)++] = record_as_delay(record_copy(record));
}

static void get_microseconds(struct decoder *decoder, struct wire_in *entry)
{
	struct interval *interval = &decoder->interval;
	size_t count = wire_get_below(entry, LATMON_MAX_MICROSECOND_BINS + 1);
	size_t stride = sizeof(struct latmon_microseconds) + count * sizeof(__u64);
	struct latmon_microseconds *bins;

	entry->damaged |= interval->microseconds_count && stride != interval->microseconds_stride;
	entry->damaged |= ++interval->microseconds_count > CPUSET_LIMIT ||
			  interval->microseconds_count * count > CAPTURE_MAX_BINS;
	interval->microseconds_stride = stride;
	bins = wire_append_zeros(&decoder->microseconds, stride);
	bins->count = count;
	bins->cpu = wire_get_below(entry, CPUSET_LIMIT);
	bins->overflows = wire_get(entry);
	wire_get_sparse(entry, bins->bins, sizeof(*bins->bins), count);
}

static void close_interval(struct decoder *decoder, struct wire_in *entry)
{
	struct interval *interval = &decoder->interval;

	interval->snapshot.size = sizeof(interval->snapshot);
	get_object(decoder, entry, &snapshot_layout, &interval->snapshot);
	entry->damaged |= interval->snapshot.end_ns < interval->snapshot.start_ns;
	interval->cpus = decoder->cpus;
	interval->rows = decoder->rows;
	interval->syscalls = decoder->syscalls;
	interval->loops = decoder->loops;
	interval->microseconds = decoder->microseconds.bytes;
}

/* An entry that is no record. One of an unknown type is skipped. */
static void get_part(struct decoder *decoder, uint64_t type, struct wire_in *entry)
{
	struct interval *interval = &decoder->interval;

	if (type == ENTRY_TASK)
		get_object(decoder, entry, &latmon_task_layout,
			   &decoder->state.slots[wire_get_below(entry, CAPTURE_SLOTS)]);
	else if (type == ENTRY_CPU)
		get_object(decoder, entry, &cpu_stats_layout,
			   array_append(decoder->cpus, interval->cpu_count));
	else if (type == ENTRY_ROW)
		get_object(decoder, entry, &row_layout,
			   array_append(decoder->rows, interval->row_count));
	else if (type == ENTRY_SYSCALL_STATS)
		get_object(decoder, entry, &syscall_stats_layout,
			   array_append(decoder->syscalls, interval->syscall_count));
	else if (type == ENTRY_UNFINISHED)
		keep_unfinished(interval->unfinished, &interval->unfinished_count,
				get_record(decoder, LATMON_RECORD_WAIT, entry));
	else if (type == ENTRY_STALLED)
		keep_unfinished(interval->stalled, &interval->stalled_count,
				get_record(decoder, LATMON_RECORD_STALL, entry));
	else if (type == ENTRY_OVERDUE)
		keep_unfinished(interval->overdue, &interval->overdue_count,
				get_record(decoder, LATMON_RECORD_CYCLE, entry));
	else if (type == ENTRY_LOOP)
		get_object(decoder, entry, &loop_layout,
			   array_append(decoder->loops, interval->loop_count));
	else if (type == ENTRY_MICROSECONDS)
		get_microseconds(decoder, entry);
	else if (type == ENTRY_INTERVAL)
		close_interval(decoder, entry);
	entry->damaged |= interval->cpu_count > CPUSET_LIMIT ||
			  interval->row_count > CAPTURE_MAX_ROWS ||
			  interval->syscall_count > CAPTURE_MAX_CALLS ||
			  interval->loop_count > CAPTURE_MAX_LOOPS;
}

static void drop_interval(struct decoder *decoder)
{
	for_each_unfinished(wait, &decoder->interval)
		free((void *)wait);
	decoder->interval = (struct interval){};
	decoder->microseconds.length = 0;
}

static int read_entry(struct decoder *decoder, uint32_t block_type, struct wire_in *payload,
		      const struct sink *sink, struct error *error)
{
	const uint64_t type = wire_get(payload);
	struct wire_in entry = wire_get_bytes(payload);
	const struct latmon_record *record = NULL;
	int err;

	if (block_type == BLOCK_NAMES)
		name_store_read(decoder->names, type, &entry);
	else if (type == LATMON_RECORD_SWITCH)
		record = get_switch(decoder, &entry);
	else if (type < ENTRY_TASK && record_layout(type))
		record = get_record(decoder, type, &entry);
	else if (type == ENTRY_OPAQUE)
		record = get_opaque(decoder, &entry);
	else
		get_part(decoder, type, &entry);
	if (payload->damaged || entry.damaged)
		return block_damaged(&decoder->blocks, "a bad entry", error);
	if (record)
		return sink->record(sink->context, record);
	if (block_type != BLOCK_RECORDS || type != ENTRY_INTERVAL)
		return 0;
	err = sink->interval(sink->context, &decoder->interval);
	drop_interval(decoder);
	return err;
}

int decoder_read(struct decoder *decoder, const struct sink *sink, struct error *error)
{
	struct wire_in payload;
	uint32_t type;
	int result;

	while ((result = block_read(&decoder->blocks, &type, error)) > 0) {
		if (type == BLOCK_END) {
			decoder->info->has_trailer = input_byte(decoder->blocks.input) != EOF;
			return 0;
		}
		if (type != BLOCK_NAMES && type != BLOCK_RECORDS) {
			decoder->info->skipped++;
			continue;
		}
		result = block_unpack(&decoder->blocks, &payload, error);
		while (!result && wire_left(&payload))
			result = read_entry(decoder, type, &payload, sink, error);
		if (result)
			return result;
	}
	decoder->info->cut = !result;
	return result;
}

int decoder_open(struct decoder **decoder, struct input *input, struct capture_info *info,
		 struct name_store *names, struct error *error)
{
	struct decoder *new = xcalloc(1, sizeof(*new));
	struct wire_in payload;
	uint32_t type = 0;
	int err;

	*decoder = new;
	new->blocks.input = input;
	new->info = info;
	new->names = names;
	err = block_read_signature(&new->blocks, error) ?: block_read(&new->blocks, &type, error);
	if (err <= 0)
		return err ?: block_cut_short(error);
	if (type != BLOCK_DESCRIPTION)
		return block_damaged(&new->blocks, "no description", error);
	err = block_unpack(&new->blocks, &payload, error);
	if (err)
		return err;
	get_object(new, &payload, &description_layout, &info->description);
	return payload.damaged ? block_damaged(&new->blocks, "a bad description", error) : 0;
}

void decoder_close(struct decoder *decoder)
{
	drop_interval(decoder);
	free(decoder->cpus);
	free(decoder->rows);
	free(decoder->syscalls);
	free(decoder->loops);
	wire_out_clear(&decoder->microseconds);
	block_reader_clear(&decoder->blocks);
	free(decoder);
}
