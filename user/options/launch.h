/* SPDX-License-Identifier: GPL-2.0 */
/* From parsed options to a running monitor and COMMAND. */
#ifndef LATMON_OPTIONS_LAUNCH_H
#define LATMON_OPTIONS_LAUNCH_H

#include "lib/monitor.h"
#include "options/child.h"
#include "options/options.h"

/*
 * Opens, configures and starts a monitor, and then runs @options->command if there is one. Prints
 * a notice for chosen CPUs that are offline. After a failure nothing is left open or running.
 */
int launch(const struct options *options, enum child_io io, struct monitor **monitor,
	   struct child *child, struct error *error);

/* The same with a monitor that is open already. */
int launch_on(const struct options *options, enum child_io io, struct monitor **monitor,
	      struct child *child, struct error *error);

/* The settings that those two apply, given COMMAND's process or 0. */
int launch_settings(const struct options *options, pid_t child_pid, struct settings *settings,
		    struct error *error);

/* For when either has failed. */
enum exit_status print_launch_failure(const struct child *child, const struct error *error);

/* @ended is COMMAND if it ended by itself, or else NULL. Its failure is printed. */
enum exit_status judge_command(const struct child *ended, enum exit_status otherwise);

void warn_of_offline_cpus(struct monitor *monitor, const struct settings *settings);

#endif
