// SPDX-License-Identifier: GPL-2.0
/* 'latmon hist', 'events', 'cycles', 'noise' and 'syscalls': the views of those names, on the module. */
#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/duration.h"
#include "cli/commands.h"
#include "cli/report_files.h"
#include "options/live.h"
#include "reports/hist/hist.h"

#define MIN_INTERVAL_NS (10 * NS_PER_MS)

struct measure_command {
	struct report report; /* first, as it is the sink's context */
	struct live live;
	bool json, has_written;
};

static int parse_interval(void *target, const char *argument, struct error *error)
{
	struct measure_command *command = target;
	uint64_t *ns = &command->live.interval_ns;
	int err = duration_parse(argument, ns, error);

	if (!err && *ns && *ns < MIN_INTERVAL_NS)
		return error_set(error, ERANGE, "'%s' is under %s", argument,
				 duration_brief(MIN_INTERVAL_NS).text);
	return err;
}

static const struct option_spec periodic_options[] = {
	{ "top", 0, "N",
	  "in text, list N rows of each table (default 20),\n"
	  "or 0 for all",
	  report_parse_top },
	{ "interval", 0, "T", "report every T, each time on that stretch alone", parse_interval },
	{},
};

static int write_report(struct measure_command *command)
{
	if (command->has_written && command->report.env.format != FORMAT_JSON)
		putchar('\n');
	command->has_written = true;
	return report_write(&command->report, &command->live.error);
}

static int write_and_restart(void *context)
{
	struct measure_command *command = context;
	const int err = write_report(command);

	report_restart(&command->report);
	return err;
}

static int parse(struct measure_command *command, const struct usage *usage, int argc, char **argv)
{
	struct view_env *env = &command->report.env;
	struct live *live = &command->live;
	int err;

	env->format = FORMAT_COUNT;
	env->row_limit = DEFAULT_ROW_LIMIT;
	options_init(&live->options);
	live->options.settings.config.flags |= command->report.view->needs;
	err = options_finish(&live->options, parse_command_line(usage, argc, argv), &live->error);
	err = err ?: output_format_settle(&env->format, command->json, NULL, &live->error);
	if (env->format == FORMAT_COUNT)
		env->format = FORMAT_TEXT;
	return err;
}

static int run(struct measure_command *command)
{
	struct report *report = &command->report;
	struct live *live = &command->live;
	int err;

	report->env.out = stdout;
	report->env.fail_over_ns = live->options.fail_over_ns;
	live->io = report->env.format == FORMAT_TEXT ? CHILD_IO_SHARED : CHILD_IO_STDERR;
	live->activity = report->view->streams ? NULL : "measuring";
	if (report->view->streams)
		live->stall_names = NAME_ALL_STALLS;
	else if (report->view == &hist_capture_view)
		live->stall_names = NAME_UNFINISHED_STALLS;
	live->report = write_and_restart;
	err = live_open(live) ?: report_read(report, &live->source, &live->error);
	err = err ?: write_report(command);
	report_clear(report);
	return live_close(live, err);
}

static int parse_hist_format(void *target, const char *argument, struct error *error)
{
	return format_parse(argument, hist_capture_view.formats, target, error);
}

static int check_hist_format(const struct measure_command *command, struct error *error)
{
	const struct view_env *env = &command->report.env;

	if (command->live.interval_ns && env->format != FORMAT_TEXT && env->format != FORMAT_JSON)
		return error_set(error, EINVAL, "--interval needs the format text or json");
	return hist_check_options(env->format, error) ?: view_check_top(env, error);
}

static void set_thresholds(struct latmon_config *config, uint64_t threshold_ns)
{
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++)
		LATMON_THRESHOLD(config, kind) = threshold_ns;
	memset(config->rt_threshold_ns, 0, sizeof(config->rt_threshold_ns));
}

/* For a view without outliers: the module can skip records and causes, unless a gate needs them. */
static void record_only_failures(struct options *options)
{
	struct latmon_config *config = &options->settings.config;

	set_thresholds(config, MAX(options->fail_over_ns, 1));
	if (options->fail_over_ns == LATMON_NEVER)
		config->flags &= ~LATMON_CONFIG_CAUSES;
}

static int configure_hist(struct options *options, enum format format, struct error *error)
{
	struct latmon_config *config = &options->settings.config;

	if (format == FORMAT_CYCLICTEST)
		config->microsecond_bins = hist_bins();
	if (view_breakdowns & BY_ROWS)
		config->flags |= LATMON_CONFIG_ROWS;
	if (!options->kinds && !options_alert(options) && options->fail_over_ns == LATMON_NEVER &&
	    hist_series() != LATMON_SERIES_INTERRUPTION)
		config->flags &= ~LATMON_CONFIG_INTERRUPTIONS;
	if (hist_check_series(config, error))
		return -EINVAL;
	if (options_alert(options))
		return 0;
	if (options->threshold_ns != LATMON_NEVER)
		return error_set(error, EINVAL,
				 "histograms count every wait; --threshold needs --alert");
	record_only_failures(options);
	if (options->fail_over_ns == LATMON_NEVER)
		config->ring_size = getpagesize();
	return 0;
}

int hist_main(int argc, char **argv)
{
	struct measure_command command = { .report.view = &hist_capture_view };
	struct options *options = &command.live.options;
	const struct option_group groups[] = {
		hist_capture_view.option_groups[0],
		OPTION(&command.report.env.format, "format", 0, "FORMAT",
		       "text (default), json, csv, hgrm or cyclictest", parse_hist_format),
		hist_capture_view.option_groups[1],
		{ periodic_options, &command },
		{ cpu_options, options },
		{ alert_threshold_options, options },
		{ filter_options, options },
		{ run_options, options },
		{ json_options, &command.json },
		{},
	};
	const struct usage usage = {
		.program = "latmon hist",
		.synopsis = "[OPTION]... [-- COMMAND...]",
		.description =
			"Count every wait for a CPU, stall and tick, then print histograms and\n"
			"percentiles. With a COMMAND, watch it and its descendants until it ends.",
		.examples = "  latmon hist --duration 10s --by task\n"
			    "  latmon hist -C 2-3 --fail-over 200us -- ./benchmark",
		.groups = groups,
	};
	struct error *error = &command.live.error;

	if (parse(&command, &usage, argc, argv) || check_hist_format(&command, error) ||
	    configure_hist(options, command.report.env.format, error))
		return print_failure(error);
	return run(&command);
}

/* A count must not wait for the next outlier, which may never come. */
static int write_counts(void *context)
{
	struct measure_command *command = context;
	const uint64_t now_ns = record_clock_ns();
	const uint64_t due_ns = events_write_counts(command->report.state, now_ns);

	command->live.wake_ns = due_ns ? monotonic_ns() + (due_ns - now_ns) : 0;
	return flush_output(&command->live.error);
}

int events_main(int argc, char **argv)
{
	struct measure_command command = { .report.view = &events_capture_view };
	struct options *options = &command.live.options;
	const struct option_group groups[] = {
		{ outlier_options, options },	 events_capture_view.option_groups[0],
		{ cycle_options, options },	 { cpu_options, options },
		{ filter_options, options },	 { run_options, options },
		{ json_options, &command.json }, {},
	};
	const struct usage usage = {
		.program = "latmon events",
		.synopsis = "[OPTION]... [-- COMMAND...]",
		.description =
			"Print each wait, stall, interruption or late tick, with what caused it. With a\n"
			"COMMAND, watch it and its descendants until it ends.",
		.examples = "  latmon events --threshold 500us --kind wakeup -p $(pidof pipewire)\n"
			    "  latmon events --cgroup nginx.service --json",
		.groups = groups,
	};

	if (parse(&command, &usage, argc, argv))
		return print_failure(&command.live.error);
	if (command.report.env.format == FORMAT_TEXT)
		command.live.poll = write_counts;
	return run(&command);
}

/* Other delays show as the causes of a miss. Only a gate or alerts need them by themselves. */
static void configure_cycles(struct options *options)
{
	struct latmon_config *config = &options->settings.config;

	options->judges_cycles = true;
	if (!options->period_given)
		config->period_ns = 0;
	set_thresholds(config, MAX(options->fail_over_ns, 1));
	if (options->fail_over_ns == LATMON_NEVER)
		config->flags &= ~(LATMON_CONFIG_STALLS | LATMON_CONFIG_INTERRUPTIONS);
}

int cycles_main(int argc, char **argv)
{
	struct measure_command command = { .report.view = &cycles_capture_view };
	struct options *options = &command.live.options;
	const struct option_group groups[] = {
		{ cycle_options, options },
		OPTION(&command, "top", 0, "N", "in text, list N loops (default 20), or 0 for all",
		       report_parse_top),
		{ cpu_options, options },
		{ filter_options, options },
		{ run_options, options },
		{ json_options, &command.json },
		{},
	};
	const struct usage usage = {
		.program = "latmon cycles",
		.synopsis = "[--deadline T] [OPTION]... [-- COMMAND...]",
		.description =
			"Time each turn of a loop in an unmodified program, from its release until it\n"
			"waits again, and explain each one over its deadline. A SCHED_DEADLINE task\n"
			"needs no T. Exits with 2 after a miss, and with 1 if it finds no loop.",
		.examples = "  latmon cycles --deadline 500us --policy rt -- ./control-loop\n"
			    "  latmon cycles --deadline 10ms --comm redis-server",
		.groups = groups,
	};
	struct error *error = &command.live.error;

	if (parse(&command, &usage, argc, argv) || view_check_top(&command.report.env, error))
		return print_failure(error);
	configure_cycles(options);
	return run(&command);
}

/* A sampler would be the noise. Every preemption gets a record, for the tasks that ran. */
static void configure_noise(struct options *options)
{
	struct latmon_config *config = &options->settings.config;

	config->flags |= LATMON_CONFIG_NOISE;
	config->period_ns = 0;
	set_thresholds(config, MAX(options->fail_over_ns, 1));
	config->threshold_ns[LATMON_KIND_PREEMPTED] = 0;
	if (options->fail_over_ns == LATMON_NEVER)
		config->flags &= ~LATMON_CONFIG_STALLS;
}

int noise_main(int argc, char **argv)
{
	struct measure_command command = { .report.view = &noise_view };
	struct options *options = &command.live.options;
	const struct option_group groups[] = {
		{ cpu_list_options, options },	 { periodic_options, &command },
		{ filter_options, options },	 { run_options, options },
		{ json_options, &command.json }, {},
	};
	const struct usage usage = {
		.program = "latmon noise",
		.synopsis = "[OPTION]... [-- COMMAND...]",
		.description =
			"Add up what takes time from running tasks, by source: interrupts, softirqs,\n"
			"NMIs and the tasks that preempt. It needs no timer on an isolated CPU.",
		.examples = "  latmon noise -C isolated --duration 1m\n"
			    "  latmon noise --fail-over 20us -- taskset -c 3 ./poller",
		.groups = groups,
	};
	struct error *error = &command.live.error;

	if (parse(&command, &usage, argc, argv) || view_check_top(&command.report.env, error))
		return print_failure(error);
	configure_noise(options);
	return run(&command);
}

/* Calls alone need no sampler, stalls, outliers or causes. Alerts and gates need the last three. */
static void configure_syscalls(struct options *options, uint64_t threshold_ns)
{
	struct latmon_config *config = &options->settings.config;

	config->flags |= LATMON_CONFIG_SYSCALLS;
	config->syscall_threshold_ns = threshold_ns;
	if (!options->period_given)
		config->period_ns = 0;
	if (!options_alert(options) && options->fail_over_ns == LATMON_NEVER)
		config->flags &= ~(LATMON_CONFIG_STALLS | LATMON_CONFIG_INTERRUPTIONS);
	if (!options_alert(options))
		record_only_failures(options);
	else if (threshold_ns != LATMON_NEVER)
		set_thresholds(config, threshold_ns);
}

int syscalls_main(int argc, char **argv)
{
	struct measure_command command = { .report.view = &syscalls_capture_view };
	struct options *options = &command.live.options;
	uint64_t threshold_ns = LATMON_NEVER;
	const struct option_group groups[] = {
		OPTION(&threshold_ns, "threshold", 0, "T",
		       "also list the slowest of the calls that took T or more", parse_time),
		{ periodic_options, &command },
		{ cpu_options, options },
		{ filter_options, options },
		{ run_options, options },
		{ json_options, &command.json },
		{},
	};
	const struct usage usage = {
		.program = "latmon syscalls",
		.synopsis = "[OPTION]... [-- COMMAND...]",
		.description =
			"Time every system call, split by whether it kept the CPU, blocked, or was only\n"
			"preempted. This slows the calls of every task a little.",
		.examples = "  latmon syscalls -p $(pidof postgres) --duration 10s\n"
			    "  latmon syscalls --threshold 5ms -- ./server",
		.groups = groups,
	};
	struct error *error = &command.live.error;

	if (parse(&command, &usage, argc, argv) || view_check_top(&command.report.env, error))
		return print_failure(error);
	configure_syscalls(options, threshold_ns);
	return run(&command);
}
