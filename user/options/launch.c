// SPDX-License-Identifier: GPL-2.0
#include "options/launch.h"

void warn_of_offline_cpus(struct monitor *monitor, const struct settings *settings)
{
	struct cpuset offline = settings->cpus, online;
	struct error ignored;
	char list[128];

	if (settings->all_cpus || monitor_get_cpus(monitor, LATMON_CPUS_ONLINE, &online, &ignored))
		return;
	cpuset_subtract(&offline, &online);
	if (cpuset_count(&offline))
		print_notice("offline, so measured only once online: CPU %s",
			     cpuset_format(&offline, list, sizeof(list)));
}

int launch_settings(const struct options *options, pid_t child_pid, struct settings *settings,
		    struct error *error)
{
	const struct filter_rule rule = { LATMON_RULE_DESCENDANTS, child_pid, NULL };

	*settings = options->settings;
	return child_pid && !options->all_tasks ? settings_add_rule(settings, rule, error) : 0;
}

static int start(const struct options *options, enum child_io io, struct monitor *monitor,
		 struct child *child, struct error *error)
{
	struct settings settings;
	int err = options->command ? child_spawn(child, options->command, io, error) : 0;

	if (!err)
		err = launch_settings(options, child->pid, &settings, error);
	if (!err)
		err = monitor_configure(monitor, &settings, error);
	if (err)
		return err;
	warn_of_offline_cpus(monitor, &settings);
	return monitor_start(monitor, error) ?: child_release(child, error);
}

int launch_on(const struct options *options, enum child_io io, struct monitor **monitor,
	      struct child *child, struct error *error)
{
	int err;

	*child = (struct child){};
	err = start(options, io, *monitor, child, error);
	if (err) {
		child_terminate(child);
		monitor_close(*monitor);
		*monitor = NULL;
	}
	return err;
}

int launch(const struct options *options, enum child_io io, struct monitor **monitor,
	   struct child *child, struct error *error)
{
	*monitor = NULL;
	*child = (struct child){};
	return monitor_open(monitor, error) ?: launch_on(options, io, monitor, child, error);
}

enum exit_status print_launch_failure(const struct child *child, const struct error *error)
{
	print_failure(error);
	return child->exec_failed ? STATUS_COMMAND_FAILED : STATUS_ERROR;
}

enum exit_status judge_command(const struct child *ended, enum exit_status otherwise)
{
	struct error error;

	if (!ended || !child_failed(ended, &error))
		return otherwise;
	print_failure(&error);
	return STATUS_COMMAND_FAILED;
}
