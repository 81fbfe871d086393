// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "cli/record_scopes.h"
#include "cli/record_sink.h"
#include "lib/capture/describe.h"
#include "lib/capture/writer.h"
#include "lib/duration.h"
#include "lib/text.h"
#include "symbols/symbolizer.h"

/* The first interval comes before any record, and tells exactly when measuring began. */
static int open_writer(struct record_sink *sink, uint64_t start_ns, struct error *error)
{
	const struct session *session = sink->session;
	const struct user_frames *frames =
		sink->symbolizer ? symbolizer_frames(sink->symbolizer) : NULL;
	struct capture_description description;
	struct settings settings;
	int err = launch_settings(&session->options, session->child_pid, &settings, error);

	if (sink->collector)
		settings.config.flags |= CAPTURE_SCOPES;
	if (!err)
		err = capture_describe(&description, session->monitor, &settings,
				       session->options.command, start_ns, error);
	if (err)
		return err;
	sink->clock = clock_record_of(start_ns, description.realtime_ns);
	return capture_file_begin(&sink->file, error) ?:
		       capture_writer_open(&sink->writer, sink->file.fd, &description,
					   monitor_names(session->monitor), frames, error);
}

static int write_interval(struct session *session, const struct interval *interval)
{
	struct error *error = &session->error;
	struct record_sink *sink = session->context;
	int err = sink->writer ? 0 : open_writer(sink, interval->snapshot.start_ns, error);

	return err ?: capture_write_interval(sink->writer, interval, error);
}

/* Not inline: its stack frame would be set up for every switch. */
static __attribute__((noinline)) int write_with_clock(struct record_sink *sink,
						      const struct latmon_record *record)
{
	struct error *error = &sink->session->error;
	int err = 0;

	if (wall_clock_stepped(&sink->clock, record))
		err = capture_write_record(sink->writer, &sink->clock.header, error);
	return err ?: capture_write_record(sink->writer, record, error);
}

static int write_record(void *context, const struct latmon_record *record)
{
	struct record_sink *sink = context;

	if (record->type != LATMON_RECORD_SWITCH)
		return write_with_clock(sink, record);
	return capture_write_live_switch(sink->writer, (const void *)record, &sink->session->error);
}

static int write_marks(struct session *session)
{
	struct record_sink *sink = session->context;

	return collector_drain(sink->collector, false, write_record, sink);
}

static int write_end(struct session *session, const struct stats *stats)
{
	struct record_sink *sink = session->context;
	int err = sink->collector ? record_scopes_end(sink->collector, session, stats->end_ns) : 0;
	const uint64_t kept = stats->total.produced - stats->total.lost;
	char path[TEXT_SAFE_SIZE(NAME_MAX)];

	if (!err)
		err = capture_writer_finish(sink->writer, &session->error);
	if (err)
		return err;
	print_notice("wrote %s bytes to %s: %s, %s record%s, %s lost",
		     count_text(capture_writer_size(sink->writer)).text,
		     text_sanitize(path, sizeof(path), sink->path),
		     duration_text(stats->end_ns - stats->start_ns).text, count_text(kept).text,
		     plural(kept), count_text(stats->total.lost).text);
	if (stats->total.lost)
		print_notice("to lose fewer, raise --ring-size or choose fewer CPUs");
	return 0;
}

/* The writer has explained its own failures; the symbolizer only runs out of memory. */
static int explain(struct session *session, int err)
{
	return err == -ENOMEM ? error_no_memory(&session->error) : err;
}

static int offer_record(void *context, const struct latmon_record *record)
{
	struct record_sink *sink = context;

	return explain(sink->session, symbolizer_offer(sink->symbolizer, record));
}

static int poll_symbols(struct session *session, uint64_t time_ns)
{
	struct record_sink *sink = session->context;

	return explain(session, symbolizer_poll(sink->symbolizer, time_ns));
}

static int write_symbols_and_end(struct session *session, const struct stats *stats)
{
	struct record_sink *sink = session->context;
	struct error notice;

	if (symbolizer_notice(sink->symbolizer, &notice))
		print_notice("%s", notice.message);
	return explain(session, symbolizer_flush(sink->symbolizer)) ?: write_end(session, stats);
}

static const struct session_sink capture_sink = { write_interval, write_record, write_end, NULL,
						  write_marks };
static const struct session_sink samples_sink = { write_interval, offer_record,
						  write_symbols_and_end, poll_symbols,
						  write_marks };

void record_sink_attach(struct record_sink *sink, struct session *session)
{
	sink->session = session;
	session->context = sink;
	session->sink = &capture_sink;
}

/* Only once the device is known to open, so that nothing is traced for a run that cannot be. */
int record_sink_symbolize(struct record_sink *sink, struct error *error)
{
	struct session *session = sink->session;
	int err = session->monitor ? 0 : monitor_open(&session->monitor, error);

	session->sink = &samples_sink;
	if (!err)
		err = symbolizer_open(&sink->symbolizer, write_record, sink, error);
	return err ?: symbolizer_follow(sink->symbolizer, error);
}

void record_sink_clear(struct record_sink *sink)
{
	capture_writer_free(sink->writer);
	symbolizer_close(sink->symbolizer);
	collector_close(sink->collector);
}
