// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "base/duration.h"
#include "cli/commands.h"
#include "format/json.h"
#include "options/options.h"
#include "reports/description.h"
#include "reports/events/text.h"
#include "source/module/netlink.h"

static int check_time(uint64_t ns, const char *option, struct error *error)
{
	if (ns == LATMON_NEVER || (!(ns % NS_PER_US) && ns / NS_PER_US <= UINT32_MAX))
		return 0;
	return error_set(error, ERANGE, "%s: a default must be whole microseconds, and at most 71m",
			 option);
}

static int change_defaults(const struct options *options, uint64_t preempted_ns,
			   struct error *error)
{
	const struct settings *settings = &options->settings;
	char list[CPUSET_TEXT_SIZE];
	const struct defaults_change change = {
		.cpus = options->cpus_given ? cpuset_format(&settings->cpus, list, sizeof(list)) :
					      NULL,
		.period_ns = options->period_given ? settings->config.period_ns : LATMON_NEVER,
		.threshold_ns = options->threshold_ns,
		.preempted_threshold_ns =
			preempted_ns == LATMON_NEVER ? options->threshold_ns : preempted_ns,
		.ring_size = options->ring_size_given ? settings->config.ring_size : 0,
	};

	if (check_time(change.threshold_ns, "--threshold", error) ||
	    check_time(preempted_ns, "--preempted-threshold", error) ||
	    check_time(change.period_ns, "--period", error))
		return -ERANGE;
	if (!change.cpus && !change.ring_size && !options->period_given &&
	    change.preempted_threshold_ns == LATMON_NEVER)
		return 0;
	return defaults_write(&change, error);
}

static int show_defaults(bool json, struct error *error)
{
	struct settings settings;
	int err = defaults_read(&settings, error);

	if (err)
		return err;
	config_imply_kinds(&settings.config);
	if (json)
		json_write_line(stdout, json_of_settings(&settings.config, &settings.cpus));
	else
		plain_write_config(stdout, &settings.config, &settings.cpus);
	return flush_output(error);
}

int defaults_main(int argc, char **argv)
{
	uint64_t preempted_ns = LATMON_NEVER;
	struct options options;
	bool json = false;
	const struct option_group groups[] = {
		{ default_options, &options },
		OPTION(&preempted_ns, "preempted-threshold", 0, "T",
		       "the threshold for ordinary tasks' stalls and\npreempted waits alone",
		       parse_time),
		{ json_options, &json },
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

	options_init(&options);
	if (parse_options_only(&usage, argc, argv, &error) ||
	    change_defaults(&options, preempted_ns, &error) || show_defaults(json, &error))
		return print_failure(&error);
	return STATUS_DONE;
}
