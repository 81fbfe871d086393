// SPDX-License-Identifier: GPL-2.0
#include "options/launch.h"
#include "options/placement.h"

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

int launch_prepare(const struct options *options, enum child_io io, struct monitor *monitor,
		   struct child *child, struct settings *settings, struct error *error)
{
	struct filter_rule rule = { .type = LATMON_RULE_DESCENDANTS };
	int err = 0;

	*child = (struct child){};
	*settings = options->settings;
	if (options->command)
		err = child_spawn(child, options->command, io, error);
	rule.id = child->pid;
	if (rule.id && kind_is_measured(&settings->config, LATMON_KIND_STALL))
		settings->config.flags |= LATMON_CONFIG_STARTUP;
	/* A name is most often that of one of COMMAND's threads, and is given to leave out the rest. */
	if (rule.id && !options->all_tasks && !*settings->traits.globs[0])
		err = settings_add_rule(settings, rule, error);
	err = err ?: monitor_configure(monitor, settings, error);
	if (err)
		return err;
	warn_of_offline_cpus(monitor, settings);
	avoid_cpus(settings->all_cpus ? NULL : &settings->cpus);
	lengthen_slice();
	if (settings->config.flags & LATMON_CONFIG_ROWS)
		prefault_heap(options->bytes_per_task ?: 2 * sizeof(struct latmon_row));
	return 0;
}

int launch_start(struct monitor *monitor, struct child *child, struct error *error)
{
	const int err = monitor_start(monitor, error);

	if (err || !child->pid || program_exists(child->name))
		return err;
	/* Its exec will fail. Learn why before anything is printed or a file is replaced. */
	return child_release(child, error);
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
