// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>

#include "base/alloc.h"
#include "source/capture/blocks.h"
#include "source/capture/decoder.h"
#include "source/capture/format.h"
#include "source/dump/dump.h"
#include "source/narrow/narrower.h"
#include "source/reader.h"

#define PROGRESS_STEP (16 << 10) /* bytes */

struct capture {
	struct source source; /* first, for capture_source() */
	struct name_store names;
	struct input input;
	struct dump *dump; /* or else the next */
	struct decoder *decoder;
	struct narrower *narrower; /* or NULL */
	const struct sink *sink;
	uint64_t told; /* the position that progress() last got */
};

/* Returns what to say about a file that is often given by mistake, or NULL. */
static const char *recognize_mistake(const uint8_t *bytes, size_t length)
{
	static const struct {
		const char *start, *verdict;
	} mistakes[] = {
		{ "\x1f\x8b", "compressed with gzip; unpack it first" },
		{ "\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first" },
		{ "\xfd\x37zXZ", "compressed with xz; unpack it first" },
		{ "PK\x03\x04", "a zip archive; unpack it first" },
		{ "PERFILE2", "perf's data; use 'perf report'" },
		{ "{\"", "JSON, which is a result already" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++)
		if (length >= strlen(mistakes[i].start) &&
		    !memcmp(bytes, mistakes[i].start, strlen(mistakes[i].start)))
			return mistakes[i].verdict;
	return NULL;
}

static int open_either(struct capture *capture, int fd, struct error *error)
{
	struct input *input = &capture->input;
	uint8_t start[CAPTURE_MAGIC_SIZE];
	const char *mistake;
	size_t length;

	input->file = fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "r");
	if (!input->file)
		return error_set(error, errno, "cannot read it: %m");
	length = fread(start, 1, sizeof(start), input->file);
	if (!length)
		return input_check(input, error) ?: error_set(error, ENODATA, "it is empty");
	/* C promises one byte of pushback, and glibc gives any number. */
	for (size_t i = length; i; i--)
		ungetc(start[i - 1], input->file);
	if (block_has_signature(start, length))
		return decoder_open(&capture->decoder, input, &capture->source.info,
				    &capture->names, error);
	mistake = recognize_mistake(start, length);
	if (mistake)
		return error_set(error, EINVAL, "not a latmon capture: it is %s", mistake);
	return dump_open(&capture->dump, input, &capture->source.info, &capture->names, error);
}

static void note_period(struct capture_info *info, const struct latmon_period *period)
{
	if (period->period_ns == info->period_ns)
		return;
	info->period_ns = period->period_ns;
	if (info->period_change_count < CAPTURE_MAX_PERIOD_CHANGES)
		info->period_changes[info->period_change_count] =
			(struct period_change){ period->time_ns, period->period_ns };
	info->period_change_count++;
}

static void tell_progress(struct capture *capture)
{
	if (!capture->source.progress || capture->input.position - capture->told < PROGRESS_STEP)
		return;
	capture->told = capture->input.position;
	capture->source.progress(capture->told);
}

static int deliver_record(void *context, const struct latmon_record *record)
{
	struct capture *capture = context;
	const struct sink *sink = capture->sink;
	struct source *source = &capture->source;
	struct capture_info *info = &source->info;
	uint64_t time_ns = record_time(record);

	tell_progress(capture);
	info->records++;
	info->end_ns = MAX(info->end_ns, time_ns);
	if (record_is_outlier(record))
		fail_over_add_record(&source->fail_over, record, source->names);
	switch (record->type) {
	case LATMON_RECORD_LOST:
		info->lost += record_as_lost(record)->count;
		info->thinned += record_thinned(record);
		break;
	case LATMON_RECORD_PERIOD:
		note_period(info, record_as_period(record));
		break;
	case RECORD_CLOCK:
		info->clock = *record_as_clock(record);
	}
	return sink->record ? sink->record(sink->context, record) : 0;
}

static int deliver_interval(void *context, const struct interval *interval)
{
	struct capture *capture = context;
	struct capture_info *info = &capture->source.info;
	struct interval copy = *interval;

	tell_progress(capture);
	copy.by_rows = capture_by_rows(info);
	/* Then no histogram says which stall that was. */
	for (size_t i = 0; i < copy.cpu_count && copy.by_rows; i++)
		info->left_out_ns[LATMON_KIND_STALL] =
			MAX(info->left_out_ns[LATMON_KIND_STALL], copy.cpus[i].unexcused_ns);
	return source_deliver_interval(&capture->source, capture->sink, &copy);
}

static int read_file(struct source *source, const struct sink *sink, struct error *error)
{
	struct capture *capture = (struct capture *)source;
	const struct sink whole = { capture, NULL, deliver_record, deliver_interval };
	const struct sink part = { capture->narrower, NULL, narrower_add_record,
				   narrower_add_interval };
	const struct sink *own = capture->narrower ? &part : &whole;
	int err = source_begin(sink);

	capture->sink = sink;
	if (err)
		return err;
	err = capture->dump ? dump_read(capture->dump, own, error) :
			      decoder_read(capture->decoder, own, error);
	if (!err && capture->narrower)
		err = narrower_finish(capture->narrower);
	source->info.end_ns = source->info.description.end_ns ?: source->info.end_ns;
	return err;
}

static void go_to_start(struct capture_info *info)
{
	info->period_ns = info->description.config.period_ns;
	info->end_ns = info->description.start_ns;
	info->clock = clock_record_of(info->end_ns, info->description.realtime_ns);
}

void capture_narrow(struct capture *capture, struct narrower *narrower)
{
	capture->narrower = narrower;
	narrower_begin(narrower, &capture->source,
		       (struct sink){ capture, NULL, deliver_record, deliver_interval });
	go_to_start(&capture->source.info);
}

int capture_open(struct capture **capture, int fd, struct error *error)
{
	struct capture *new = xcalloc(1, sizeof(*new));
	struct capture_info *info = &new->source.info;
	int err;

	name_store_init(&new->names);
	new->names.names.architecture = new->source.info.description.architecture;
	new->source.names = &new->names.names;
	new->source.read = read_file;
	err = open_either(new, fd, error);
	if (err) {
		capture_close(new);
		return err;
	}
	info->description.config.size = sizeof(info->description.config);
	go_to_start(info);
	/* A file does not say what the figures were that it was saved without. */
	if (info->description.narrowed & (NARROWED_BY_TIME | NARROWED_TO_OUTLIERS |
					  NARROWED_CHANGED_TASKS | NARROWED_SHARED_ROWS))
		memset(info->left_out_ns, 0xff, sizeof(info->left_out_ns));
	*capture = new;
	return 0;
}

void capture_close(struct capture *capture)
{
	if (!capture)
		return;
	if (capture->dump)
		dump_close(capture->dump);
	if (capture->decoder)
		decoder_close(capture->decoder);
	narrower_close(capture->narrower);
	name_store_clear(&capture->names);
	if (capture->input.file)
		fclose(capture->input.file);
	free(capture);
}
