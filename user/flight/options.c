// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <string.h>

#include "base/duration.h"
#include "base/text.h"
#include "flight/flight.h"

#define MAX_CAPTURES 100000

static int parse_trigger(void *target, const char *argument, struct error *error)
{
	struct flight_options *wanted = target;
	int err = 0;

	if (text_is_word(argument, "none"))
		wanted->trigger_ns = LATMON_NEVER;
	else
		err = duration_parse(argument, &wanted->trigger_ns, error);
	if (!err && !wanted->trigger_ns)
		return error_set(error, ERANGE,
				 "every wait would pass 0; give a time such as 20ms");
	return err;
}

static int parse_directory(void *target, const char *argument, struct error *error)
{
	return parse_text(&((struct flight_options *)target)->directory, argument, error);
}

static int parse_before(void *target, const char *argument, struct error *error)
{
	return duration_parse(argument, &((struct flight_options *)target)->before_ns, error);
}

static int parse_after(void *target, const char *argument, struct error *error)
{
	uint64_t *ns = &((struct flight_options *)target)->after_ns;
	const int err = duration_parse(argument, ns, error);

	if (!err && *ns > LATMON_MAX_AFTER_NS)
		return error_set(error, ERANGE, "'%s' is over %s", argument,
				 duration_brief(LATMON_MAX_AFTER_NS).text);
	return err;
}

static int parse_gap(void *target, const char *argument, struct error *error)
{
	return duration_parse(argument, &((struct flight_options *)target)->gap_ns, error);
}

static int parse_max_captures(void *target, const char *argument, struct error *error)
{
	return parse_number(argument, 1, MAX_CAPTURES,
			    &((struct flight_options *)target)->max_captures, error);
}

static int parse_max_disk(void *target, const char *argument, struct error *error)
{
	struct flight_options *wanted = target;

	wanted->max_bytes = size_from_text(argument);
	if (!wanted->max_bytes)
		return error_set(error, EINVAL, "'%s' is not a size such as 500M or 2G", argument);
	return 0;
}

static int parse_age_out(void *target, const char *argument, struct error *error)
{
	uint64_t *ns = &((struct flight_options *)target)->age_out_ns;

	*ns = LATMON_NEVER;
	return text_is_word(argument, "none") ? 0 : duration_parse(argument, ns, error);
}

/* A mistake would otherwise show at the first spike, days later. */
static int parse_program(void *target, const char *argument, struct error *error)
{
	const int err = parse_text(&((struct flight_options *)target)->program, argument, error);

	if (err || program_exists(argument))
		return err;
	return error_set(error, ENOENT, "'%s' is not a program that can be run%s", argument,
			 strchr(argument, ' ') ? "; to give it arguments, write a script" : "");
}

const struct option_spec flight_option_specs[] = {
	{ "trigger", 0, "T",
	  "save a capture around each delay or late tick of T or\n"
	  "more ('none' for none), missed deadline and SIGUSR2",
	  parse_trigger },
	{ "capture-dir", 0, "DIR", "save those captures in DIR", parse_directory },
	{ "before", 0, "T", "keep T from before the delay began (default 1s)", parse_before },
	{ "after", 0, "T", "keep T from after it ended (default 100ms)", parse_after },
	{ "capture-gap", 0, "T", "save at most one capture every T (default 10s)", parse_gap },
	{ "max-captures", 0, "N", "keep only the worst N in DIR (default 100)",
	  parse_max_captures },
	{ "max-disk", 0, "SIZE", "keep only the worst that fit in SIZE (default 256M)",
	  parse_max_disk },
	{ "age-out", 0, "T",
	  "at either cap, first delete captures older than T,\n"
	  "however bad (default 7d; 'none' for none)",
	  parse_age_out },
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
		.age_out_ns = NS_PER_S * 7 * 24 * 3600,
	};
}

int flight_options_check(const struct flight_options *wanted, struct error *error)
{
	for (const struct option_spec *spec = flight_option_specs; spec->name; spec++)
		if (option_given(spec->name) && !wanted->trigger_ns)
			return error_set(error, EINVAL,
					 "the flight recorder's options need --trigger T");
	if (wanted->trigger_ns && !wanted->directory)
		return error_set(error, EINVAL,
				 "--trigger needs a directory for its captures: --capture-dir DIR");
	return 0;
}
