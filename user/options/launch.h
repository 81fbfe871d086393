/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From parsed options to a running monitor and COMMAND: launch_prepare(), launch_start() and
 * child_release(). A tool does its own start-up work as early among those as it can, because
 * afterwards that would delay what it measures.
 */
#ifndef LATMON_OPTIONS_LAUNCH_H
#define LATMON_OPTIONS_LAUNCH_H

#include "options/child.h"
#include "options/options.h"
#include "source/module/monitor.h"

/*
 * Forks @options->command if there is one, configures @monitor, and moves off the chosen CPUs. Prints
 * a notice for those that are offline. @settings gets the options' own, with the rule for COMMAND.
 * The caller ends @child, after a failure too.
 */
int launch_prepare(const struct options *options, enum child_io io, struct monitor *monitor,
		   struct child *child, struct settings *settings, struct error *error);

int launch_start(struct monitor *monitor, struct child *child, struct error *error);

/* For when any step has failed. */
enum exit_status print_launch_failure(const struct child *child, const struct error *error);

/* @ended is COMMAND if it ended by itself, or else NULL. Its failure is printed. */
enum exit_status judge_command(const struct child *ended, enum exit_status otherwise);

void warn_of_offline_cpus(struct monitor *monitor, const struct settings *settings);

#endif
