// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/outfile.h"
#include "base/text.h"
#include "reports/capture/recording.h"
#include "reports/events/text.h"
#include "source/capture/writer.h"
#include "source/module/collector.h"
#include "symbols/symbolizer.h"

/* Left to the umask, as for a redirection: it is recorded as root and read without. */
#define CAPTURE_MODE 0666

#define MARKS_RING_SIZE (1U << 20) /* by default */
#define MARKS_POLL_NS	(10 * NS_PER_MS)

/*
 * A new file grows under its own name, so that it can be read meanwhile and after a crash. An old
 * one is untouched until its successor is whole.
 */
struct capture_file {
	const char *path;
	int fd;
	bool created; /* by us */
	bool existed; /* so @fd is that of @successor */
	bool whole;
	struct outfile successor;
};

struct recording {
	struct live *live;
	struct capture_writer *writer;
	struct symbolizer *symbolizer; /* with --samples, records pass through it */
	struct collector *collector;   /* with --scopes */
	struct clock_record clock;     /* what the capture last said of the wall clock */
	uint64_t produced, lost, thinned;
	uint64_t late_marks; /* made after measuring had stopped */
	struct capture_file file;
};

static int open_existing(struct capture_file *file, bool force, struct error *error)
{
	struct stat status;
	int err;

	/* Pipes and /dev/null hold nothing that could be lost. */
	if (!force && !stat(file->path, &status) &&
	    (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)))
		return error_set(error, EEXIST,
				 "%s exists; choose another name, or add --force to replace it",
				 file->path);
	err = outfile_open(&file->successor, file->path, error);
	file->existed = !err;
	file->fd = file->successor.fd;
	return err;
}

static int open_path(struct capture_file *file, bool force, struct error *error)
{
	file->fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, CAPTURE_MODE);
	file->created = file->fd >= 0;
	if (file->created)
		return 0;
	if (errno == EEXIST)
		return open_existing(file, force, error);
	return error_set(error, errno, "cannot create %s: %m", file->path);
}

static int open_file(struct capture_file *file, bool force, struct error *error)
{
	const int err = strcmp(file->path, "-") ? open_path(file, force, error) : 0;

	if (err || !isatty(file->fd))
		return err;
	close(file->fd);
	return error_set(error, EINVAL,
			 "a capture is binary, so it is not written to a terminal; give -o a file");
}

static bool is_stdout(const struct capture_file *file)
{
	struct stat ours, standard;

	return !fstat(file->fd, &ours) && !fstat(STDOUT_FILENO, &standard) &&
	       !S_ISCHR(ours.st_mode) && ours.st_dev == standard.st_dev &&
	       ours.st_ino == standard.st_ino;
}

/* Reports what only closing reveals, such as a full network disk. Removes an unused new file. */
static int close_file(struct capture_file *file, struct error *error)
{
	const bool unused = !lseek(file->fd, 0, SEEK_CUR);
	char *draft = file->successor.draft;

	if (file->created && unused)
		unlink(file->path);
	if (!file->existed)
		return close(file->fd) ? error_set(error, errno, "cannot write the capture: %m") :
					 0;
	/* A recording cannot be made again. */
	if (*draft && !unused && !file->whole) {
		print_notice("%s is unchanged; what was recorded is in %s", file->path, draft);
		*draft = '\0';
	}
	outfile_close(&file->successor);
	return 0;
}

static int begin(void *context)
{
	struct recording *recording = context;
	const struct source *source = &recording->live->source;
	struct capture_description description = source->info.description;
	const struct user_frames *frames =
		recording->symbolizer ? symbolizer_frames(recording->symbolizer) : NULL;

	if (recording->symbolizer && recording->live->namer.unwinds)
		symbolizer_unwind(recording->symbolizer, recording->live->namer.monitor);
	if (recording->collector)
		description.config.flags |= CAPTURE_SCOPES;
	recording->clock = source->info.clock;
	return capture_writer_open(&recording->writer, recording->file.fd, &description,
				   source->names, frames, &recording->live->error);
}

static int write_interval(void *context, const struct interval *interval)
{
	struct recording *recording = context;

	for (size_t i = 0; i < interval->cpu_count; i++) {
		recording->produced += interval->cpus[i].produced;
		recording->lost += interval->cpus[i].lost;
	}
	return capture_write_interval(recording->writer, interval, &recording->live->error);
}

/* Not inline: its stack frame would be set up for every switch. */
static __attribute__((noinline)) int write_with_clock(struct recording *recording,
						      const struct latmon_record *record)
{
	struct error *error = &recording->live->error;
	int err = 0;

	recording->thinned += record_thinned(record);
	if (wall_clock_stepped(&recording->clock, record))
		err = capture_write_record(recording->writer, &recording->clock.header, error);
	return err ?: capture_write_record(recording->writer, record, error);
}

static int write_record(void *context, const struct latmon_record *record)
{
	struct recording *recording = context;

	if (record->type != LATMON_RECORD_SWITCH)
		return write_with_clock(recording, record);
	return capture_write_live_switch(recording->writer, (const void *)record,
					 &recording->live->error);
}

static int symbolize_record(void *context, const struct latmon_record *record)
{
	const struct recording *recording = context;

	return symbolizer_offer(recording->symbolizer, record);
}

static int poll_symbolizer(void *context, uint64_t time_ns)
{
	const struct recording *recording = context;

	return symbolizer_poll(recording->symbolizer, time_ns);
}

/* Only once the device is known to open, so that nothing is traced for a run that cannot be. */
static int open_symbolizer(struct recording *recording, struct error *error)
{
	struct live *live = recording->live;
	int err = live->monitor ? 0 : monitor_open(&live->monitor, error);

	live->caught_up = poll_symbolizer;
	err = err ?: symbolizer_open(&recording->symbolizer, write_record, recording, error);
	if (!err)
		symbolizer_follow_mappings(recording->symbolizer);
	return err;
}

static int flush_symbolizer(const struct recording *recording)
{
	struct symbolizer *symbolizer = recording->symbolizer;
	struct error notice;

	if (symbolizer_notice(symbolizer, &notice))
		print_notice("%s", notice.message);
	if (symbolizer_jit_notice(symbolizer, &notice))
		print_notice("%s", notice.message);
	recording->live->namer.saw_cut |= symbolizer_saw_cut(symbolizer);
	return symbolizer_flush(symbolizer);
}

static int poll_marks(void *context)
{
	struct recording *recording = context;

	recording->live->wake_ns = monotonic_ns() + MARKS_POLL_NS;
	return collector_drain(recording->collector, false, write_record, recording);
}

static int open_collector(struct recording *recording, struct error *error)
{
	const struct options *options = &recording->live->options;
	size_t size =
		options->ring_size_given ? options->settings.config.ring_size : MARKS_RING_SIZE;
	int err;

	size = MIN(MAX(size, COLLECTOR_MIN_RING_SIZE), COLLECTOR_MAX_RING_SIZE);
	err = collector_open(&recording->collector, size, error);
	if (!err && setenv(LATMON_SCOPE_VARIABLE, collector_address(recording->collector), 1))
		xmalloc_failed(sizeof(LATMON_SCOPE_VARIABLE));
	recording->live->poll = poll_marks;
	return err;
}

/* A program that is still running goes on marking, but its switches have ended. */
static int write_last_mark(void *context, const struct latmon_record *record)
{
	struct recording *recording = context;
	const uint64_t end_ns = recording->live->source.info.end_ns;
	struct mark_record late;

	if (!record_as_mark(record) || record_time(record) <= end_ns)
		return write_record(recording, record);
	late = *record_as_mark(record);
	late.time_ns = end_ns;
	if (late.kind < MARK_STOP) {
		recording->late_marks += late.kind != LATMON_SCOPE_KIND_START;
		late.kind = MARK_STOP;
		if (!late.lost)
			return 0;
	}
	return write_record(recording, &late.header);
}

static int flush_marks(struct recording *recording)
{
	const int err = collector_drain(recording->collector, true, write_last_mark, recording);
	const struct collector_counts counts = collector_counts(recording->collector);

	if (err)
		return err;
	print_notice("collected %s marks, %s lost",
		     count_text(counts.marks - recording->late_marks).text,
		     count_text(counts.lost).text);
	if (!counts.marks && !counts.lost)
		print_notice(
			"a program needs the marks of <latmon/scope.h>, and %s in its environment",
			LATMON_SCOPE_VARIABLE);
	return 0;
}

static void print_summary(const struct recording *recording)
{
	const struct capture_info *info = &recording->live->source.info;
	const uint64_t kept = recording->produced - recording->lost;
	char path[TEXT_SAFE_SIZE(NAME_MAX)];

	print_notice("wrote %s bytes to %s: %s, %s record%s, %s lost",
		     count_text(capture_writer_size(recording->writer)).text,
		     text_sanitize(path, sizeof(path), recording->file.path),
		     duration_text(info->end_ns - info->description.start_ns).text,
		     count_text(kept).text, plural(kept), count_text(recording->lost).text);
	if (recording->thinned)
		print_notice("outliers thinned out: %s; " THINNING_ADVICE,
			     count_text(recording->thinned).text);
	if (recording->lost > recording->thinned)
		print_notice("to lose fewer, raise --ring-size or choose fewer CPUs");
}

static int finish(struct recording *recording, struct error *error)
{
	int err = recording->symbolizer ? flush_symbolizer(recording) : 0;

	if (!err && recording->collector)
		err = flush_marks(recording);
	err = err ?: capture_writer_finish(recording->writer, error);
	if (!err && recording->file.existed)
		err = outfile_commit(&recording->file.successor, error);
	recording->file.whole = !err;
	if (!err)
		print_summary(recording);
	return err;
}

int recording_run(struct live *live, const struct recording_options *wanted)
{
	struct recording recording = { .live = live,
				       .file = { .path = wanted->path, .fd = STDOUT_FILENO } };
	const struct sink sink = { &recording, begin,
				   wanted->samples ? symbolize_record : write_record,
				   write_interval };
	struct error *error = &live->error;
	int err = wanted->scopes ? open_collector(&recording, error) : 0, status;
	bool has_file;

	if (!err && wanted->samples)
		err = open_symbolizer(&recording, error);
	err = err ?: open_file(&recording.file, wanted->force, error);
	has_file = !err;
	live->mode = LIVE_RECORD;
	live->stall_names = NAME_ALL_STALLS;
	live->io = is_stdout(&recording.file) ? CHILD_IO_STDERR : CHILD_IO_SHARED;
	live->activity = "measuring";
	err = err ?: live_open(live) ?: live_read(live, &sink);
	status = live_close(live, err ?: finish(&recording, error));
	capture_writer_free(recording.writer);
	symbolizer_close(recording.symbolizer);
	collector_close(recording.collector);
	return has_file && close_file(&recording.file, error) ? print_failure(error) : status;
}
