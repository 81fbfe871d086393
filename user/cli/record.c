// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/record_flight.h"
#include "cli/record_scopes.h"
#include "cli/record_sink.h"
#include "lib/capture/format.h"
#include "lib/duration.h"

#define MICROSECOND_BINS 10000

/* Defaults for one CPU. */
#define SAMPLES_RING_SIZE  (2U << 20)
#define SWITCHES_RING_SIZE (8U << 20)

struct record_command {
	struct session session;
	struct record_sink sink;
	bool force, samples, switches, syscalls, scopes;
	uint64_t syscall_threshold_ns;
	uint64_t fd;
	struct flight_options flight;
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

	if (!record->sink.path)
		return error_set(error, EINVAL, "record needs a file to write: -o FILE");
	record_sink_attach(&record->sink, &record->session);
	err = record->fd == NO_FD ? 0 : adopt_monitor(&record->session, (int)record->fd, error);
	record->switches |= record->scopes;
	if (!err && record->scopes)
		err = record_scopes_open(&record->sink.collector, &record->session, error);
	if (!err)
		err = ask_for_everything(record, error);
	if (!err && record->samples)
		err = record_sink_symbolize(&record->sink, error);
	return err   ?:
		       capture_file_open(&record->sink.file, record->sink.path, record->force,
					 error);
}

static int run(struct record_command *record)
{
	struct error error;
	int status;

	if (prepare(record, &error)) {
		record_sink_clear(&record->sink);
		monitor_close(record->session.monitor);
		return print_failure(&error);
	}
	record->session.json = capture_file_is_stdout(&record->sink.file);
	status = session_run(&record->session);
	record_sink_clear(&record->sink);
	return capture_file_close(&record->sink.file, &error) ? print_failure(&error) : status;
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
	if (record->sink.path && flight->directory)
		return error_set(error, EINVAL, "give -o or --capture-dir, not both");
	if (record->sink.path && !strcmp(record->sink.path, "-"))
		return error_set(error, EINVAL,
				 "--trigger writes files, so -o must be a directory");
	flight->directory = flight->directory ?: record->sink.path;
	return flight_options_check(flight, error);
}

int record_main(int argc, char **argv)
{
	struct record_command record = {
		.syscall_threshold_ns = 10 * NS_PER_MS,
		.fd = NO_FD,
	};
	struct options *options = &record.session.options;
	const struct option_group groups[] = {
		{ output_option, &record.sink.path },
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
