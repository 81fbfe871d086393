// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "options/narrow_options.h"

/* A value means what it does in a live run. */
static int parse_as(const struct option_spec *specs, const char *name, void *target,
		    const char *argument, struct error *error)
{
	struct narrow_options *options = target;

	while (strcmp(specs->name, name) != 0)
		specs++;
	return specs->parse(&options->common, argument, error);
}

static int parse_pids(void *target, const char *argument, struct error *error)
{
	return parse_as(filter_options, "pid", target, argument, error);
}

static int parse_tids(void *target, const char *argument, struct error *error)
{
	return parse_as(filter_options, "tid", target, argument, error);
}

static int parse_comm(void *target, const char *argument, struct error *error)
{
	return parse_as(filter_options, "comm", target, argument, error);
}

static int parse_policies(void *target, const char *argument, struct error *error)
{
	return parse_as(filter_options, "policy", target, argument, error);
}

static int parse_min_prio(void *target, const char *argument, struct error *error)
{
	return parse_as(filter_options, "min-prio", target, argument, error);
}

static int parse_threshold(void *target, const char *argument, struct error *error)
{
	return parse_as(outlier_options, "threshold", target, argument, error);
}

static int parse_kinds(void *target, const char *argument, struct error *error)
{
	return parse_as(outlier_options, "kind", target, argument, error);
}

/* These are the file's, not this machine's, so they wait until it is read. */
static int parse_cgroup(void *target, const char *argument, struct error *error)
{
	const struct filter_rule rule = { .type = LATMON_RULE_CGROUP, .cgroup = argument };
	struct narrow_options *options = target;

	return settings_add_rule(&options->common.settings, rule, error);
}

static int parse_cpus(void *target, const char *argument, struct error *error)
{
	return parse_text(&((struct narrow_options *)target)->wanted.cpus, argument, error);
}

static int parse_from(void *target, const char *argument, struct error *error)
{
	return parse_text(&((struct narrow_options *)target)->wanted.from, argument, error);
}

static int parse_to(void *target, const char *argument, struct error *error)
{
	return parse_text(&((struct narrow_options *)target)->wanted.to, argument, error);
}

const struct option_spec narrow_options[] = {
	{ "from", 0, "T",
	  "begin here: 2s after the start, -10s before the end, or\n"
	  "a wall time as journalctl, Grafana or latmon wrote it",
	  parse_from },
	{ "to", 0, "T", "end here, likewise", parse_to },
	{ "cpus", 'C', "LIST", "keep only these of the file's CPUs, such as 0-3,8", parse_cpus },
	{ "pid", 'p', "PID,...", "keep the delays of these processes' threads", parse_pids },
	{ "tid", 't', "TID,...", "keep the delays of these threads", parse_tids },
	{ "cgroup", 0, "NAME", "keep the delays in this cgroup, unit, container or pod",
	  parse_cgroup },
	{ "comm", 0, "GLOB", "keep the delays of the threads with such a name", parse_comm },
	{ "policy", 0, "LIST",
	  "of those, only with these policies: fifo, rr, deadline,\n"
	  "rt for all three, other, batch, idle or ext",
	  parse_policies },
	{ "min-prio", 0, "N", "of those, only with a real-time priority of N or more",
	  parse_min_prio },
	{ "threshold", 0, "T", "keep only the outliers of T or more", parse_threshold },
	{ "kind", 0, "KIND,...",
	  "keep only these outliers:\nwakeup, preempted, tick, stall, interruption", parse_kinds },
	{},
};

const struct narrowing *narrow_options_finish(struct narrow_options *options)
{
	options->wanted.filter = &options->common.settings;
	options->wanted.threshold_ns = options->common.threshold_ns;
	options->wanted.kinds = options->common.kinds;
	return narrowing_is_wanted(&options->wanted) ? &options->wanted : NULL;
}
