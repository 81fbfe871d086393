// SPDX-License-Identifier: GPL-2.0
#include "cli/commands.h"
#include "cli/session.h"
#include "export/json.h"
#include "export/syscall_report.h"

struct syscalls_command {
	struct session session;
	struct slow_calls slow; /* since the latest report */
	bool reported;
};

static const struct option_spec threshold_option[] = {
	{ "threshold", 0, "T", "also list the slowest of the calls that took T or more",
	  parse_time },
	{},
};

static int keep_call(struct session *session, const struct latmon_record *record)
{
	struct syscalls_command *command = session->context;

	if (record_as_syscall(record))
		slow_calls_add(&command->slow, record_as_syscall(record));
	return 0;
}

static int write_report(struct session *session, const struct stats *stats)
{
	struct syscalls_command *command = session->context;
	const struct syscall_report report = {
		.stats = stats,
		.slow = &command->slow,
		.threshold_ns = session->options.settings.config.syscall_threshold_ns,
		.names = monitor_names(session->monitor),
		.row_limit = session->row_limit,
	};
	int err = 0;

	if (session->json) {
		err = json_write_line(stdout, json_of_syscalls(&report));
	} else {
		if (command->reported)
			putchar('\n');
		plain_write_syscalls(stdout, &report);
	}
	command->reported = true;
	command->slow = (struct slow_calls){};
	return err;
}

/* Calls alone need no sampler, no outliers and no causes. Alerts need the last two. */
static void ask_for_calls(struct options *options, uint64_t threshold_ns)
{
	struct latmon_config *config = &options->settings.config;

	config->flags |= LATMON_CONFIG_SYSCALLS;
	config->syscall_threshold_ns = threshold_ns;
	if (!options->period_given)
		config->period_ns = 0;
	if (!options_alert(options))
		config->flags &= ~LATMON_CONFIG_CAUSES;
	else if (threshold_ns == LATMON_NEVER)
		return;
	for (unsigned int kind = 0; kind < LATMON_KINDS; kind++)
		config->threshold_ns[kind] = options_alert(options) ? threshold_ns : LATMON_NEVER;
}

int syscalls_main(int argc, char **argv)
{
	struct syscalls_command command = {
		.session = {
			.context = &command,
			.record = keep_call,
			.report = write_report,
			.row_limit = DEFAULT_ROW_LIMIT,
		},
	};
	struct options *options = &command.session.options;
	uint64_t threshold_ns = LATMON_NEVER;
	const struct option_group groups[] = {
		{ threshold_option, &threshold_ns },
		{ periodic_options, &command.session },
		{ cpu_options, options },
		{ filter_options, options },
		{ run_options, options },
		{ json_options, &command.session.json },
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
	struct error error;

	options_init(options);
	if (options_finish(options, parse_command_line(&usage, argc, argv), &error))
		return print_failure(&error);
	ask_for_calls(options, threshold_ns);
	return session_run(&command.session);
}
