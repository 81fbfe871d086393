// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cli/flight_options.h"
#include "cli/flight_programs.h"
#include "lib/duration.h"

#define MAX_CAPTURES 100000
#define RING_SIZE    (4U << 20)

static int parse_trigger(void *target, const char *argument, struct error *error)
{
	struct flight_options *wanted = target;
	const int err = duration_parse(argument, &wanted->trigger_ns, error);

	if (!err && !wanted->trigger_ns)
		return error_set(error, ERANGE,
				 "every wait would pass 0; give a time such as 20ms");
	return err;
}

static struct flight_options *tune(void *target)
{
	struct flight_options *wanted = target;

	wanted->tuned = true;
	return wanted;
}

static int parse_directory(void *target, const char *argument, struct error *error)
{
	return parse_text(&tune(target)->directory, argument, error);
}

static int parse_before(void *target, const char *argument, struct error *error)
{
	return duration_parse(argument, &tune(target)->before_ns, error);
}

static int parse_after(void *target, const char *argument, struct error *error)
{
	uint64_t *ns = &tune(target)->after_ns;
	const int err = duration_parse(argument, ns, error);

	if (!err && *ns > LATMON_MAX_AFTER_NS)
		return error_set(error, ERANGE, "'%s' is over %s", argument,
				 duration_brief(LATMON_MAX_AFTER_NS).text);
	return err;
}

static int parse_gap(void *target, const char *argument, struct error *error)
{
	return duration_parse(argument, &tune(target)->gap_ns, error);
}

static int parse_max_captures(void *target, const char *argument, struct error *error)
{
	return parse_number(argument, 1, MAX_CAPTURES, &tune(target)->max_captures, error);
}

static int parse_max_disk(void *target, const char *argument, struct error *error)
{
	struct flight_options *wanted = tune(target);

	wanted->max_bytes = size_from_text(argument);
	if (!wanted->max_bytes)
		return error_set(error, EINVAL, "'%s' is not a size such as 500M or 2G", argument);
	return 0;
}

static int parse_program(void *target, const char *argument, struct error *error)
{
	return parse_text(&tune(target)->program, argument, error) ?:
		       flight_programs_check(argument, error);
}

const struct option_spec flight_option_specs[] = {
	{ "trigger", 0, "T", "save a capture around each delay or late tick of T\nor more",
	  parse_trigger },
	{ "capture-dir", 0, "DIR", "save those captures in DIR", parse_directory },
	{ "before", 0, "T", "keep T from before the delay began (default 1s)", parse_before },
	{ "after", 0, "T", "keep T from after it ended (default 100ms)", parse_after },
	{ "capture-gap", 0, "T", "save at most one capture every T (default 10s)", parse_gap },
	{ "max-captures", 0, "N", "keep only the worst N in DIR (default 100)",
	  parse_max_captures },
	{ "max-disk", 0, "SIZE", "keep only the worst that fit in SIZE (default 256M)",
	  parse_max_disk },
	{ "on-capture", 0, "PROGRAM", "run PROGRAM with each capture's path, without a shell",
	  parse_program },
	{},
};

void flight_options_init(struct flight_options *wanted)
{
	*wanted = (struct flight_options){
		.before_ns = NS_PER_S,
		.after_ns = 100 * NS_PER_MS,
		.gap_ns = 10 * NS_PER_S,
		.max_captures = 100,
		.max_bytes = 256 << 20,
	};
}

int flight_options_check(const struct flight_options *wanted, struct error *error)
{
	if (wanted->tuned && !wanted->trigger_ns)
		return error_set(error, EINVAL, "the flight recorder's options need --trigger T");
	if (wanted->trigger_ns && !wanted->directory)
		return error_set(error, EINVAL,
				 "--trigger needs a directory for its captures: --capture-dir DIR");
	return 0;
}

void flight_options_apply(const struct flight_options *wanted, struct options *options)
{
	struct latmon_config *config = &options->settings.config;

	config->flags &= LATMON_CONFIG_NOHZ_FULL | LATMON_CONFIG_ALERT;
	config->flags |= LATMON_CONFIG_OVERWRITE | LATMON_CONFIG_CAUSES | LATMON_CONFIG_SWITCHES |
			 (config->period_ns ? LATMON_CONFIG_SAMPLES : 0);
	config->microsecond_bins = 0;
	if (!options->ring_size_given)
		config->ring_size = settings_fit_ring_size(&options->settings, RING_SIZE);
	/* Only an outlier can be a spike. */
	for (unsigned int kind = 0; kind < LATMON_KINDS; kind++)
		if (config->threshold_ns[kind] != LATMON_NEVER)
			config->threshold_ns[kind] =
				MIN(config->threshold_ns[kind], wanted->trigger_ns);
}
