/* SPDX-License-Identifier: GPL-2.0 */
/* The options that mean the same in every command. */
#ifndef LATMON_OPTIONS_OPTIONS_H
#define LATMON_OPTIONS_OPTIONS_H

#include "options/parser.h"
#include "source/fail_over.h"
#include "source/module/settings.h"

struct options {
	struct settings settings; /* thresholds are final only after options_finish() */
	bool cpus_given, period_given, ring_size_given;
	uint64_t threshold_ns; /* LATMON_NEVER if not given */
	unsigned int kinds;    /* a bit for each enum latmon_kind; 0 if not given */
	bool all_tasks;	       /* -a */
	uint64_t duration_ns;  /* 0 for no end */
	uint64_t fail_over_ns; /* LATMON_NEVER for no limit */
	bool judges_cycles;    /* a miss fails the run, even with no limit */
	char **command;	       /* or NULL */
	size_t bytes_per_task; /* for prefault_heap(), if it keeps more than a snapshot's rows */
};

/* Tables for struct option_group, whose target is a struct options. */
extern const struct option_spec cpu_options[];	     /* -C, --period, --alert */
extern const struct option_spec cpu_list_options[];  /* -C alone */
extern const struct option_spec filter_options[];    /* -p, -t, --cgroup, --comm, ... */
extern const struct option_spec outlier_options[];   /* --threshold, --kind, --ring-size */
extern const struct option_spec run_options[];	     /* --duration, --fail-over */
extern const struct option_spec fail_over_options[]; /* --fail-over alone */

/* cycle_options.c: --deadline, --pipeline and --call. The second is a part of options_finish(). */
extern const struct option_spec cycle_options[];
int cycle_options_check(const struct options *options, struct error *error);

/* Gives @config what those have set. */
void cycle_options_apply(const struct options *options, struct latmon_config *config);

/* --threshold and --kind, for a command that shows no outliers itself. */
extern const struct option_spec alert_threshold_options[];

/* -C, --period, --ring-size and --threshold: what the machine has defaults for. */
extern const struct option_spec default_options[];

/* --json, for a group whose target is a bool. */
extern const struct option_spec json_options[];

void options_init(struct options *options);

/* Takes what parse_command_line() returned, and settles the options that depend on each other. */
int options_finish(struct options *options, char **command, struct error *error);

/* Applies --threshold, --kind, --period, --ring-size and --alert where they were given. */
void options_change_config(const struct options *options, struct latmon_config *config);

static inline bool options_judge_run(const struct options *options)
{
	return options->fail_over_ns != LATMON_NEVER || options->judges_cycles;
}

/* Whether --alert was given. */
bool options_alert(const struct options *options);

/* Applies --fail-over and deadlines, and prints a notice if the run fails or cannot be judged. */
enum exit_status options_judge(const struct options *options, const struct fail_over *check);

#endif
