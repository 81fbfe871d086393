// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "cli/capture_file.h"
#include "cli/commands.h"
#include "cli/record_flight.h"
#include "cli/record_scopes.h"
#include "cli/session.h"
#include "lib/capture/describe.h"
#include "lib/capture/format.h"
#include "lib/capture/writer.h"
#include "lib/duration.h"
#include "lib/text.h"
#include "lib/wall_steps.h"
#include "symbols/symbolizer.h"

#define MICROSECOND_BINS 10000

/* Defaults for one CPU. */
#define SAMPLES_RING_SIZE  (2U << 20)
#define SWITCHES_RING_SIZE (8U << 20)

struct record_command {
	struct session session;
	const char *path;
	bool force, samples, switches, syscalls, scopes;
	uint64_t syscall_threshold_ns;
	uint64_t fd;
	struct flight_options flight;
	struct capture_file file;
	struct capture_writer *writer;
	struct clock_record clock;     /* what the capture last said of the wall clock */
	struct symbolizer *symbolizer; /* with --samples, records pass through it */
	struct collector *collector;   /* with --scopes */
};

static const struct option_spec output_option[] = {
	{ "output", 'o', "FILE",
	  "write the capture to FILE, or - for standard output;\n"
	  "with --trigger, the same as --capture-dir",
	  parse_text },
	{},
};

static const struct option_spec force_option[] = {
	{ "force", 'f', NULL, "replace FILE if it exists", parse_flag },
	{},
};

static const struct option_spec samples_option[] = {
	{ "samples", 0, NULL, "also keep the stacks at every tick, for profiles", parse_flag },
	{},
};

static const struct option_spec switches_option[] = {
	{ "switches", 0, NULL, "also keep every switch, for threads and timeline", parse_flag },
	{},
};

static const struct option_spec syscalls_option[] = {
	{ "syscalls", 0, NULL, "also time every system call", parse_flag },
	{},
};

static const struct option_spec slow_call_option[] = {
	{ "slow-call", 0, "T", "with --syscalls, keep each call of T or more\n(default 10ms)",
	  parse_time },
	{},
};

static const struct option_spec scopes_option[] = {
	{ "scopes", 0, NULL, "also keep COMMAND's marks, and every switch", parse_flag },
	{},
};

static const struct option_spec fd_option[] = {
	{ "fd", 0, "N",
	  "use the /dev/latmon that is open on N, so that\n'latmon ctl --fd N' can change the period meanwhile",
	  parse_fd },
	{},
};

/* The first interval comes before any record, and tells exactly when measuring began. */
static int open_writer(struct record_command *record, uint64_t start_ns, struct error *error)
{
	const struct session *session = &record->session;
	const struct user_frames *frames =
		record->symbolizer ? symbolizer_frames(record->symbolizer) : NULL;
	struct capture_description description;
	struct settings settings;
	int err = launch_settings(&session->options, session->child_pid, &settings, error);

	if (record->scopes)
		settings.config.flags |= CAPTURE_SCOPES;
	if (!err)
		err = capture_describe(&description, session->monitor, &settings,
				       session->options.command, start_ns, error);
	if (err)
		return err;
	record->clock = clock_record_of(start_ns, description.realtime_ns);
	return capture_file_begin(&record->file, error) ?:
		       capture_writer_open(&record->writer, record->file.fd, &description,
					   monitor_names(session->monitor), frames, error);
}

static int write_interval(struct session *session, const struct interval *interval)
{
	struct error *error = &session->error;
	struct record_command *record = session->context;
	int err = record->writer ? 0 : open_writer(record, interval->snapshot.start_ns, error);

	return err ?: capture_write_interval(record->writer, interval, error);
}

static int write_record(void *context, const struct latmon_record *record)
{
	struct record_command *command = context;
	struct error *error = &command->session.error;
	int err = 0;

	if (wall_clock_stepped(&command->clock, record))
		err = capture_write_record(command->writer, &command->clock.header, error);
	return err ?: capture_write_record(command->writer, record, error);
}

static int write_marks(struct session *session)
{
	struct record_command *record = session->context;

	return collector_drain(record->collector, false, write_record, record);
}

static int write_end(struct session *session, const struct stats *stats)
{
	struct record_command *record = session->context;
	int err = record->scopes ? record_scopes_end(record->collector, session, stats->end_ns) : 0;
	const uint64_t kept = stats->total.produced - stats->total.lost;
	char path[TEXT_SAFE_SIZE(NAME_MAX)];

	if (!err)
		err = capture_writer_finish(record->writer, &session->error);
	if (err)
		return err;
	print_notice("wrote %s bytes to %s: %s, %s record%s, %s lost",
		     count_text(capture_writer_size(record->writer)).text,
		     text_sanitize(path, sizeof(path), record->path),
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
	struct record_command *command = context;

	return explain(&command->session, symbolizer_offer(command->symbolizer, record));
}

static int poll_symbols(struct session *session, uint64_t time_ns)
{
	struct record_command *record = session->context;

	return explain(session, symbolizer_poll(record->symbolizer, time_ns));
}

static int write_symbols_and_end(struct session *session, const struct stats *stats)
{
	struct record_command *record = session->context;
	struct error notice;

	if (symbolizer_notice(record->symbolizer, &notice))
		print_notice("%s", notice.message);
	return explain(session, symbolizer_flush(record->symbolizer)) ?: write_end(session, stats);
}

static const struct session_sink capture_sink = { write_interval, write_record, write_end, NULL,
						  write_marks };
static const struct session_sink samples_sink = { write_interval, offer_record,
						  write_symbols_and_end, poll_symbols,
						  write_marks };

/* Only once the device is known to open, so that nothing is traced for a run that cannot be. */
static int start_symbolizer(struct record_command *record, struct error *error)
{
	struct session *session = &record->session;
	int err = session->monitor ? 0 : monitor_open(&session->monitor, error);

	session->sink = &samples_sink;
	if (!err)
		err = symbolizer_open(&record->symbolizer, write_record, record, error);
	return err ?: symbolizer_follow(record->symbolizer, error);
}

/* What 'latmon ctl' has set on it stays, unless an option says otherwise. */
static int inherit_settings(struct monitor *monitor, struct options *options, struct error *error)
{
	struct settings *settings = &options->settings;
	struct latmon_config config;
	int err = monitor_get_config(monitor, &config, error);

	if (err)
		return err;
	options_change_config(options, &config);
	config.flags |= settings->config.flags;
	settings->config = config;
	if (options->cpus_given)
		return 0;
	settings->all_cpus = false;
	return monitor_get_cpus(monitor, LATMON_CPUS_SELECTED, &settings->cpus, error);
}

static int adopt_monitor(struct session *session, int fd, struct error *error)
{
	int err = monitor_adopt(&session->monitor, fd, error);

	if (!err && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDWR)
		err = error_set(error, EBADF,
				"descriptor %d must be open for writing too: exec %d<>%s", fd, fd,
				LATMON_DEVICE);
	return err ?: inherit_settings(session->monitor, &session->options, error);
}

static int ask_for_everything(struct record_command *record, struct error *error)
{
	struct options *options = &record->session.options;
	struct latmon_config *config = &options->settings.config;
	const unsigned int cpus = settings_cpu_count(&options->settings);
	const uint32_t ring_size = record->switches ? SWITCHES_RING_SIZE : SAMPLES_RING_SIZE;

	if (record->samples && !config->period_ns)
		return error_set(error, EINVAL,
				 "--samples needs the sampler, so the period cannot be 0");
	config->flags |= LATMON_CONFIG_ROWS | (record->samples ? LATMON_CONFIG_SAMPLES : 0) |
			 (record->switches ? LATMON_CONFIG_SWITCHES : 0);
	if (record->syscalls) {
		config->flags |= LATMON_CONFIG_SYSCALLS;
		config->syscall_threshold_ns = record->syscall_threshold_ns;
	}
	config->microsecond_bins = MIN(MICROSECOND_BINS, CAPTURE_MAX_BINS / cpus);
	if ((record->samples || record->switches) && !options->ring_size_given)
		config->ring_size = MAX(config->ring_size,
					settings_fit_ring_size(&options->settings, ring_size));
	return 0;
}

static int prepare(struct record_command *record, struct error *error)
{
	int err;

	if (!record->path)
		return error_set(error, EINVAL, "record needs a file to write: -o FILE");
	err = record->fd == NO_FD ? 0 : adopt_monitor(&record->session, (int)record->fd, error);
	record->switches |= record->scopes;
	if (!err && record->scopes)
		err = record_scopes_open(&record->collector, &record->session, error);
	if (!err)
		err = ask_for_everything(record, error);
	if (!err && record->samples)
		err = start_symbolizer(record, error);
	return err ?: capture_file_open(&record->file, record->path, record->force, error);
}

static int run(struct record_command *record)
{
	struct error error;
	int status;

	if (prepare(record, &error)) {
		symbolizer_close(record->symbolizer);
		monitor_close(record->session.monitor);
		collector_close(record->collector);
		return print_failure(&error);
	}
	record->session.json = capture_file_is_stdout(&record->file);
	status = session_run(&record->session);
	capture_writer_free(record->writer);
	symbolizer_close(record->symbolizer);
	collector_close(record->collector);
	return capture_file_close(&record->file, &error) ? print_failure(&error) : status;
}

/* A flight recorder always has switches, and samples if it has a sampler. */
static int check_flight(struct record_command *record, struct error *error)
{
	struct flight_options *flight = &record->flight;

	if (!flight->trigger_ns)
		return flight_options_check(flight, error);
	if (record->syscalls || record->scopes || record->force || record->fd != NO_FD)
		return error_set(error, EINVAL,
				 "--trigger cannot go with --syscalls, --scopes, --force or --fd");
	if (record->path && flight->directory)
		return error_set(error, EINVAL, "give -o or --capture-dir, not both");
	if (record->path && !strcmp(record->path, "-"))
		return error_set(error, EINVAL,
				 "--trigger writes files, so -o must be a directory");
	flight->directory = flight->directory ?: record->path;
	return flight_options_check(flight, error);
}

int record_main(int argc, char **argv)
{
	struct record_command record = {
		.session = { .context = &record, .sink = &capture_sink },
		.syscall_threshold_ns = 10 * NS_PER_MS,
		.fd = NO_FD,
	};
	struct options *options = &record.session.options;
	const struct option_group groups[] = {
		{ output_option, &record.path },
		{ force_option, &record.force },
		{ samples_option, &record.samples },
		{ switches_option, &record.switches },
		{ syscalls_option, &record.syscalls },
		{ slow_call_option, &record.syscall_threshold_ns },
		{ scopes_option, &record.scopes },
		{ outlier_options, options },
		{ cpu_options, options },
		{ filter_options, options },
		{ run_options, options },
		{ fd_option, &record.fd },
		{ flight_option_specs, &record.flight },
		{},
	};
	const struct usage usage = {
		.program = "latmon record",
		.synopsis = "-o FILE [OPTION]... [-- COMMAND...]",
		.description =
			"Save the histograms and outliers in a capture, which 'latmon report' reads on\n"
			"any machine. With a COMMAND, watch it and its descendants until it ends.\n"
			"With --trigger, be a flight recorder: save a capture around each spike.",
		.examples = "  latmon record -o night.latmon --duration 8h\n"
			    "  latmon record -o run.latmon --samples --switches -- ./server\n"
			    "  latmon record -o spikes --trigger 20ms",
		.groups = groups,
	};
	struct error error;

	options_init(options);
	flight_options_init(&record.flight);
	if (options_finish(options, parse_command_line(&usage, argc, argv), &error) ||
	    check_flight(&record, &error))
		return print_failure(&error);
	return record.flight.trigger_ns ? record_flight_run(&record.flight, options) : run(&record);
}
