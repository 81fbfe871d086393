// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/duration.h"
#include "cli/commands.h"
#include "flight/flight.h"
#include "format/format.h"
#include "reports/capture/recording.h"
#include "source/capture/format.h"

#define MICROSECOND_BINS 10000

/* Defaults for one CPU. */
#define SAMPLES_RING_SIZE  (2U << 20)
#define SWITCHES_RING_SIZE (8U << 20)

struct record_command {
	struct live live;
	struct recording_options wanted;
	bool switches, syscalls;
	uint64_t syscall_threshold_ns;
	uint64_t fd;
	struct flight_options flight;
};

/* What 'latmon ctl' has set on @fd stays, unless an option says otherwise. */
static int adopt_monitor(struct live *live, int fd, struct error *error)
{
	struct settings *settings = &live->options.settings;
	struct latmon_config config;
	int err = monitor_adopt(&live->monitor, fd, error);

	if (!err && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDWR)
		err = error_set(error, EBADF,
				"descriptor %d must be open for writing too: exec %d<>%s", fd, fd,
				LATMON_DEVICE);
	err = err ?: monitor_get_config(live->monitor, &config, error);
	if (err)
		return err;
	options_change_config(&live->options, &config);
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++)
		settings->config.flags &= ~kind_flag(kind);
	config_imply_kinds(&config);
	config.flags |= settings->config.flags;
	settings->config = config;
	if (live->options.cpus_given)
		return 0;
	settings->all_cpus = false;
	return monitor_get_cpus(live->monitor, LATMON_CPUS_SELECTED, &settings->cpus, error);
}

static int check_sampler(const struct record_command *record, struct error *error)
{
	if (record->wanted.samples && !record->live.options.settings.config.period_ns)
		return error_set(error, EINVAL,
				 "--samples needs the sampler, so the period cannot be 0");
	return 0;
}

/* Other programs would trust such a name. */
static int check_name(const char *path, struct error *error)
{
	const enum format format = format_of_path(path);

	if (format == FORMAT_COUNT || format == FORMAT_TEXT)
		return 0;
	return error_set(
		error, EINVAL,
		"-o: a capture is not %s; record to FILE.latmon, then run 'latmon report FILE.latmon -o %.200s'",
		format_name(format), path);
}

static void choose_streams(struct record_command *record)
{
	struct options *options = &record->live.options;
	struct latmon_config *config = &options->settings.config;
	const unsigned int cpus = settings_cpu_count(&options->settings);
	const uint32_t ring_size = record->switches ? SWITCHES_RING_SIZE : SAMPLES_RING_SIZE;

	config->flags |= LATMON_CONFIG_ROWS | LATMON_CONFIG_CULPRITS |
			 (record->wanted.samples ? LATMON_CONFIG_SAMPLES : 0) |
			 (record->switches ? LATMON_CONFIG_SWITCHES : 0);
	if (record->syscalls) {
		config->flags |= LATMON_CONFIG_SYSCALLS;
		config->syscall_threshold_ns = record->syscall_threshold_ns;
	}
	config->microsecond_bins = MIN(MICROSECOND_BINS, CAPTURE_MAX_BINS / cpus);
	if ((record->wanted.samples || record->switches) && !options->ring_size_given)
		config->ring_size = MAX(config->ring_size,
					settings_fit_ring_size(&options->settings, ring_size));
}

static int prepare(struct record_command *record, struct error *error)
{
	if (!record->wanted.path)
		return error_set(error, EINVAL, "record needs a file to write: -o FILE");
	if (check_name(record->wanted.path, error))
		return -EINVAL;
	if (record->fd != NO_FD && adopt_monitor(&record->live, (int)record->fd, error))
		return -EINVAL;
	if (record->wanted.scopes && !record->live.options.command)
		return error_set(
			error, EINVAL,
			"--scopes needs the program to run: latmon record --scopes -o FILE -- PROGRAM");
	record->switches |= record->wanted.scopes;
	choose_streams(record);
	return check_sampler(record, error);
}

/* A flight recorder always has switches, and samples if it has a sampler. */
static int check_flight(struct record_command *record, struct error *error)
{
	struct flight_options *flight = &record->flight;

	if (option_given("slow-call") && !record->syscalls)
		return error_set(error, EINVAL, "--slow-call needs --syscalls");
	if (!flight->trigger_ns)
		return flight_options_check(flight, error);
	if (record->syscalls || record->wanted.scopes || record->wanted.force ||
	    record->fd != NO_FD)
		return error_set(error, EINVAL,
				 "--trigger cannot go with --syscalls, --scopes, --force or --fd");
	if (record->wanted.path && flight->directory)
		return error_set(error, EINVAL, "give -o or --capture-dir, not both");
	if (record->wanted.path && !strcmp(record->wanted.path, "-"))
		return error_set(error, EINVAL,
				 "--trigger writes files, so -o must be a directory");
	flight->directory = flight->directory ?: record->wanted.path;
	return check_sampler(record, error) ?: flight_options_check(flight, error);
}

int record_main(int argc, char **argv)
{
	struct record_command record = {
		.syscall_threshold_ns = 10 * NS_PER_MS,
		.fd = NO_FD,
	};
	struct options *options = &record.live.options;
	const struct option_group groups[] = {
		OPTION(&record.wanted.path, "output", 'o', "FILE",
		       "write the capture to FILE, or - for standard output;\n"
		       "with --trigger, the same as --capture-dir",
		       parse_text),
		OPTION(&record.wanted.force, "force", 'f', NULL, "replace FILE if it exists",
		       parse_flag),
		OPTION(&record.wanted.samples, "samples", 0, NULL,
		       "also keep the stacks at every tick, for profiles", parse_flag),
		OPTION(&record.switches, "switches", 0, NULL,
		       "also keep every switch, for threads and timeline", parse_flag),
		OPTION(&record.syscalls, "syscalls", 0, NULL, "also time every system call",
		       parse_flag),
		OPTION(&record.syscall_threshold_ns, "slow-call", 0, "T",
		       "with --syscalls, keep each call of T or more\n(default 10ms)", parse_time),
		OPTION(&record.wanted.scopes, "scopes", 0, NULL,
		       "also keep COMMAND's marks, and every switch", parse_flag),
		{ outlier_options, options },
		{ cycle_options, options },
		{ cpu_options, options },
		{ filter_options, options },
		{ run_options, options },
		OPTION(&record.fd, "fd", 0, "N",
		       "use the /dev/latmon that is open on N, so that\n'latmon ctl --fd N' can change the period meanwhile",
		       parse_fd),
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
	if (record.flight.trigger_ns)
		return flight_run(&record.flight, options);
	if (prepare(&record, &error))
		return print_failure(&error);
	return recording_run(&record.live, &record.wanted);
}
