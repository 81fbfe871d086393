// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cli/commands.h"
#include "options/launch.h"
#include "reports/events/text.h"
#include "reports/json.h"

struct ctl_command {
	struct options options;
	uint64_t fd;
	bool json;
};

/* The settings that can be read back. */
struct state {
	struct latmon_config config;
	struct cpuset cpus;
	bool started;
};

static int get_state(struct monitor *monitor, struct state *state, struct error *error)
{
	struct latmon_info info;
	int err = monitor_get_info(monitor, &info, error);

	state->started = !err && info.state != LATMON_STATE_NEW;
	err = err ?: monitor_get_config(monitor, &state->config, error);
	return err ?: monitor_get_cpus(monitor, LATMON_CPUS_SELECTED, &state->cpus, error);
}

static bool changes_config(const struct options *options)
{
	return options->period_given || options->ring_size_given || options->kinds ||
	       options->threshold_ns != LATMON_NEVER || options_alert(options) ||
	       options->settings.config.flags & LATMON_CONFIG_CYCLES;
}

static bool changes_filter(const struct options *options)
{
	return settings_filter_tasks(&options->settings) || options->all_tasks;
}

/* All or nothing. The filter cannot be read back, so it goes last. */
static int change(struct monitor *monitor, const struct options *options,
		  const struct state *before, struct error *error)
{
	struct latmon_config config = before->config;
	const struct settings *settings = &options->settings;
	struct error ignored;
	int err;

	options_change_config(options, &config);
	/* Asking for the flag has the module refuse a kind that the monitor started without. */
	for (unsigned int kind = 0; before->started && kind < LATMON_ALL_KINDS; kind++)
		config.flags |= options->kinds & (1U << kind) ? kind_flag(kind) : 0;
	err = changes_config(options) ? monitor_set_config(monitor, &config, error) : 0;
	if (err)
		return err;
	if (options->cpus_given)
		err = monitor_set_cpus(monitor, settings->all_cpus ? NULL : &settings->cpus, error);
	if (!err && changes_filter(options))
		err = monitor_set_filter(monitor, settings, error);
	if (err) {
		monitor_set_cpus(monitor, &before->cpus, &ignored);
		monitor_set_config(monitor, &before->config, &ignored);
		return err;
	}
	warn_of_offline_cpus(monitor, settings);
	return 0;
}

static int show(const struct state *state, bool json, struct error *error)
{
	if (json)
		json_write_line(stdout, json_of_config(&state->config, &state->cpus));
	else
		plain_write_config(stdout, &state->config, &state->cpus);
	return flush_output(error);
}

static int change_or_show(struct monitor *monitor, const struct ctl_command *ctl,
			  struct error *error)
{
	const struct options *options = &ctl->options;
	bool changes = options->cpus_given || changes_config(options) || changes_filter(options);
	struct state state;
	int err = get_state(monitor, &state, error);

	if (!err && changes)
		err = change(monitor, options, &state, error) ?: get_state(monitor, &state, error);
	if (err || (changes && !ctl->json))
		return err;
	if (!state.started)
		config_imply_kinds(&state.config);
	return show(&state, ctl->json, error);
}

static int control(const struct ctl_command *ctl, struct error *error)
{
	struct monitor *monitor;
	int err;

	if (ctl->options.command)
		return error_set(error, EINVAL, "ctl runs no command");
	if (ctl->fd == NO_FD)
		return error_set(
			error, EINVAL,
			"ctl needs --fd, as in: exec 3</dev/latmon; latmon ctl --fd 3 -C 2-3");
	err = monitor_adopt(&monitor, ctl->fd, error);
	if (err)
		return err;
	err = change_or_show(monitor, ctl, error);
	monitor_close(monitor);
	return err;
}

int ctl_main(int argc, char **argv)
{
	struct ctl_command ctl = { .fd = NO_FD };
	const struct option_group groups[] = {
		OPTION(&ctl.fd, "fd", 0, "N", "the descriptor on which /dev/latmon is open",
		       parse_fd),
		{ cpu_options, &ctl.options },
		{ outlier_options, &ctl.options },
		{ cycle_options, &ctl.options },
		{ filter_options, &ctl.options },
		{ json_options, &ctl.json },
		{},
	};
	const struct usage usage = {
		.program = "latmon ctl",
		.synopsis = "--fd N [OPTION]...",
		.description =
			"Change the given settings of an open /dev/latmon, or show them if none is\n"
			"given. The CPUs, period and thresholds can change while it is being read.",
		.examples =
			"  exec 3</dev/latmon; latmon ctl --fd 3 -C 2-3 --threshold 200us; cat <&3",
		.groups = groups,
	};
	struct error error;

	options_init(&ctl.options);
	if (options_finish(&ctl.options, parse_command_line(&usage, argc, argv), &error) ||
	    control(&ctl, &error))
		return print_failure(&error);
	return STATUS_DONE;
}
