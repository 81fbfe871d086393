// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cli/commands.h"
#include "export/machine.h"
#include "export/plain.h"
#include "lib/duration.h"
#include "options/options.h"

struct defaults_command {
	struct options options;
	uint64_t preempted_ns; /* LATMON_NEVER if not given */
	bool json;
};

static const struct option_spec preempted_options[] = {
	{ "preempted-threshold", 0, "T", "the threshold for preempted waits alone", parse_time },
	{},
};

/* Points *@field at *@us, unless @ns is LATMON_NEVER. */
static int set_time(const uint32_t **field, uint32_t *us, uint64_t ns, const char *option,
		    struct error *error)
{
	if (ns == LATMON_NEVER)
		return 0;
	if (ns % NS_PER_US || ns / NS_PER_US > UINT32_MAX)
		return error_set(error, ERANGE,
				 "%s: a default must be whole microseconds, and at most 71m",
				 option);
	*us = ns / NS_PER_US;
	*field = us;
	return 0;
}

static int change_defaults(const struct defaults_command *command, struct error *error)
{
	const struct options *options = &command->options;
	const struct settings *settings = &options->settings;
	const uint32_t ring_kb = settings->config.ring_size >> 10;
	struct defaults_change change = { .ring_kb = options->ring_size_given ? &ring_kb : NULL };
	uint32_t period_us, threshold_us, preempted_us;
	char list[CPUSET_TEXT_SIZE];
	int err = set_time(&change.threshold_us, &threshold_us, options->threshold_ns,
			   "--threshold", error);

	change.preempted_threshold_us = change.threshold_us;
	if (!err)
		err = set_time(&change.preempted_threshold_us, &preempted_us, command->preempted_ns,
			       "--preempted-threshold", error);
	if (!err && options->period_given)
		err = set_time(&change.period_us, &period_us, settings->config.period_ns,
			       "--period", error);
	if (options->cpus_given)
		change.cpus = cpuset_format(&settings->cpus, list, sizeof(list));
	return err ?: defaults_write(&change, error);
}

static int show_defaults(bool json, struct error *error)
{
	struct latmon_config config;
	struct cpuset cpus;
	int err = defaults_read(&config, &cpus, error);

	if (err)
		return err;
	if (!json)
		plain_write_config(stdout, &config, &cpus);
	else if (json_write_line(stdout, json_of_settings(&config, &cpus)))
		return error_no_memory(error);
	return flush_output(error);
}

static int change_and_show(const struct defaults_command *command, struct error *error)
{
	const struct options *options = &command->options;
	bool changes = options->cpus_given || options->period_given || options->ring_size_given ||
		       options->threshold_ns != LATMON_NEVER ||
		       command->preempted_ns != LATMON_NEVER;
	int err = changes ? change_defaults(command, error) : 0;

	return err ?: show_defaults(command->json, error);
}

int defaults_main(int argc, char **argv)
{
	struct defaults_command command = { .preempted_ns = LATMON_NEVER };
	const struct option_group groups[] = {
		{ default_options, &command.options },
		{ preempted_options, &command.preempted_ns },
		{ json_options, &command.json },
		{},
	};
	const struct usage usage = {
		.program = "latmon defaults",
		.synopsis = "[OPTION]...",
		.description =
			"Show the settings that a newly opened /dev/latmon has, after changing those that\n"
			"are given. They are the module's parameters, and what 'cat /dev/latmon' uses.",
		.examples = "  latmon defaults -C 2-3 --threshold 200us --preempted-threshold 5ms",
		.groups = groups,
	};
	struct error error;

	options_init(&command.options);
	if (parse_options_only(&usage, argc, argv, &error) || change_and_show(&command, &error))
		return print_failure(&error);
	return STATUS_DONE;
}
