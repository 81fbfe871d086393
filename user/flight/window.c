// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "base/alloc.h"
#include "flight/window.h"
#include "record/outlier_counts.h"
#include "record/trim.h"
#include "source/capture/writer.h"
#include "source/module/rings.h"
#include "symbols/symbolizer.h"

/* One ring's records, without the padding. */
struct ring_copy {
	uint8_t *bytes;
	size_t length;
	size_t offset;
};

struct output {
	struct capture_writer *writer;
	struct symbolizer *symbolizer;
	struct outlier_counts counts; /* the module's histograms would go back to its start */
	struct error *error;
};

static struct latmon_record *peek(const struct ring_copy *ring)
{
	return ring->offset < ring->length ? (void *)(ring->bytes + ring->offset) : NULL;
}

static void append(struct ring_copy *ring, const struct latmon_record *record)
{
	memcpy(ring->bytes + ring->length, record, record->size);
	ring->length += record->size;
}

void window_note_spike(struct window *window, const struct latmon_record *record)
{
	const uint64_t time_ns = record_time(record), delay_ns = record_unexcused(record);

	if (time_ns < window->fired_ns || delay_ns < spike_limit(record, window->threshold_ns))
		return;
	window->onset_ns =
		MIN(window->onset_ns ?: time_ns, record_end(record) - record_delay(record));
	if (delay_ns > window->worst_ns) {
		window->worst_ns = delay_ns;
		window->worst_time_ns = time_ns;
	}
}

int window_add_ring(struct window *window, const struct latmon_ring_header *header,
		    struct error *error)
{
	struct ring_copy *ring = array_append(window->rings, window->ring_count);
	struct latmon_lost lost = {
		.header = { LATMON_RECORD_LOST, sizeof(lost), header->cpu },
		.time_ns = window->fired_ns,
		.count = header->crowded_out,
	};

	ring->bytes = xmalloc(header->head - header->oldest + sizeof(lost));
	for (uint64_t tail = header->oldest; tail != header->head;) {
		const size_t offset = tail & (header->data_size - 1);
		const struct latmon_record *record =
			(const void *)header + header->data_offset + offset;

		if (!record_is_valid(record, MIN(header->head - tail, header->data_size - offset)))
			return error_set(error, EPROTO, "the ring of CPU %u holds a damaged record",
					 header->cpu);
		tail += record->size;
		if (record->type == LATMON_RECORD_PAD)
			continue;
		if (record_unexcused(record) >
		    (window->longest ? record_unexcused(window->longest) : 0))
			window->longest = (const void *)(ring->bytes + ring->length);
		append(ring, record);
		window_note_spike(window, record);
		lost.time_ns = MAX(lost.time_ns, record_time(record));
	}
	if (lost.count)
		append(ring, &lost.header);
	if (header->overwritten && peek(ring))
		window->complete_ns = MAX(window->complete_ns, record_time(peek(ring)));
	return 0;
}

void window_add_signal(struct window *window, uint64_t time_ns)
{
	const struct ring_copy *first = window->rings;
	const struct latmon_request request = {
		.header = { LATMON_RECORD_REQUEST, sizeof(request),
			    window->ring_count && peek(first) ? peek(first)->cpu : 0 },
		.time_ns = time_ns,
		.task = { .tid = LATMON_NONE, .pid = LATMON_NONE },
	};
	struct ring_copy *ring = array_append(window->rings, window->ring_count);

	ring->bytes = xmalloc(sizeof(request));
	if (time_ns <= window->end_ns)
		append(ring, &request.header);
}

void window_add_records(struct window *window, void *records, size_t length)
{
	*array_append(window->rings, window->ring_count) = (struct ring_copy){ records, length, 0 };
}

int window_copy_rings(struct window *window, struct monitor *monitor, struct error *error)
{
	const struct latmon_ring_header *header;
	struct latmon_config config;
	struct cpuset seen;
	int err = monitor_get_config(monitor, &config, error);

	err = err ?: monitor_get_cpus(monitor, LATMON_CPUS_SEEN, &seen, error);
	if (err)
		return err;
	cpuset_for_each(cpu, &seen) {
		err = err   ?:
			      ring_map_data(&header, monitor_fd(monitor), cpu, config.ring_size,
					    error);
		if (err)
			break;
		err = window_add_ring(window, header, error);
		ring_unmap_data(header, config.ring_size);
	}
	return err;
}

bool window_cut(struct window *window, uint64_t before_ns)
{
	const uint64_t onset_ns = window->onset_ns ?: window->fired_ns;
	const uint64_t wanted_ns = onset_ns - MIN(onset_ns, before_ns);

	window->start_ns = MIN(MAX(wanted_ns, window->complete_ns), window->fired_ns);
	return window->start_ns == wanted_ns;
}

static struct ring_copy *oldest_ring(const struct window *window)
{
	struct ring_copy *oldest = NULL;

	for (size_t i = 0; i < window->ring_count; i++) {
		const struct latmon_record *next = peek(&window->rings[i]);

		if (next && (!oldest || record_time(next) < record_time(peek(oldest))))
			oldest = &window->rings[i];
	}
	return oldest;
}

/* A CPU that went idle before the start has no later sample to say so. */
static int skip_to_start(const struct window *window, struct ring_copy *ring,
			 record_handler handler, void *context)
{
	struct latmon_sample *latest = NULL;
	struct latmon_record *record;

	for (; (record = peek(ring)) && record_time(record) < window->start_ns;
	     ring->offset += record->size)
		if (record->type == LATMON_RECORD_SAMPLE)
			latest = (void *)record;
	if (!latest || !(latest->flags & LATMON_SAMPLE_STOPPED))
		return 0;
	latest->time_ns = window->start_ns;
	latest->late_ns = 0;
	latest->missed = 0;
	return handler(context, &latest->header);
}

int window_replay(struct window *window, record_handler handler, void *context)
{
	struct ring_copy *ring;
	int err = 0;

	for (size_t i = 0; i < window->ring_count; i++)
		err = err ?: skip_to_start(window, &window->rings[i], handler, context);
	while (!err && (ring = oldest_ring(window))) {
		struct latmon_record *record = peek(ring);

		ring->offset += record->size;
		if (record_trim(record, window->start_ns))
			err = handler(context, record);
	}
	return err;
}

static int write_record(void *context, const struct latmon_record *record)
{
	struct output *output = context;

	return capture_write_record(output->writer, record, output->error);
}

static int count_and_symbolize(void *context, const struct latmon_record *record)
{
	struct output *output = context;

	outlier_counts_add(&output->counts, record);
	return symbolizer_offer(output->symbolizer, record);
}

static int count_and_write(void *context, const struct latmon_record *record)
{
	struct output *output = context;

	outlier_counts_add(&output->counts, record);
	return write_record(output, record);
}

static int open_output(struct output *output, int fd, const struct capture_description *description,
		       const struct names *names, const struct user_frames *frames)
{
	cpuset_for_each(cpu, &description->cpus)
		outlier_counts_add_cpu(&output->counts, cpu);
	return capture_writer_open(&output->writer, fd, description, names, frames, output->error);
}

/* Ends the capture with its one interval, unless @err. */
static int close_output(struct output *output, const struct window *window, int err)
{
	struct interval *interval = &output->counts.interval;

	if (window->snapshot) {
		memcpy(interval->stalled, window->snapshot->stalled, sizeof(interval->stalled));
		interval->stalled_count = window->snapshot->stalled_count;
		interval->snapshot.stalled = window->snapshot->snapshot.stalled;
		memcpy(interval->overdue, window->snapshot->overdue, sizeof(interval->overdue));
		interval->overdue_count = window->snapshot->overdue_count;
		interval->snapshot.overdue = window->snapshot->snapshot.overdue;
	}
	interval->snapshot.start_ns = window->start_ns;
	interval->snapshot.end_ns = window->end_ns;
	err = err ?: capture_write_interval(output->writer, interval, output->error);
	err = err ?: capture_writer_finish(output->writer, output->error);
	capture_writer_free(output->writer);
	outlier_counts_clear(&output->counts);
	return err;
}

int window_write(struct window *window, int fd, const struct capture_description *description,
		 const struct names *names, struct namer *namer, struct error *error)
{
	struct output output = { .error = error };
	/* No symbolizer_follow_mappings(): that would mean work while nothing is wrong. */
	int err = symbolizer_open(&output.symbolizer, write_record, &output, error);

	if (!err && namer->unwinds)
		symbolizer_unwind(output.symbolizer, namer->monitor);
	if (!err)
		err = open_output(&output, fd, description, names,
				  symbolizer_frames(output.symbolizer));
	namer->deliver = count_and_symbolize;
	namer->context = &output;
	err = err ?: window_replay(window, namer_offer, namer) ?: namer_flush(namer);
	namer_drop(namer);
	err = err ?: symbolizer_flush(output.symbolizer);
	if (window->snapshot)
		namer_rewrite_interval(namer, window->snapshot, &description->config, true);
	err = close_output(&output, window, err);
	symbolizer_close(output.symbolizer);
	return err;
}

int window_write_named(struct window *window, int fd, const struct capture_description *description,
		       const struct names *names, struct error *error)
{
	const struct interval *snapshot = window->snapshot;
	struct output output = { .error = error };
	struct interval *interval = &output.counts.interval;
	const int err = open_output(&output, fd, description, names, NULL);

	/* There are no switches to tell of a task that is still waiting. */
	memcpy(interval->unfinished, snapshot->unfinished, sizeof(interval->unfinished));
	interval->unfinished_count = snapshot->unfinished_count;
	interval->snapshot.unfinished = snapshot->snapshot.unfinished;
	return close_output(&output, window,
			    err ?: window_replay(window, count_and_write, &output));
}

void window_free(struct window *window)
{
	for (size_t i = 0; i < window->ring_count; i++)
		free(window->rings[i].bytes);
	free(window->rings);
}
