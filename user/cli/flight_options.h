/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder's options. */
#ifndef LATMON_CLI_FLIGHT_OPTIONS_H
#define LATMON_CLI_FLIGHT_OPTIONS_H

#include "options/options.h"

struct flight_options {
	uint64_t trigger_ns; /* 0 if no recorder is wanted */
	uint64_t before_ns, after_ns;
	uint64_t gap_ns;
	uint64_t max_captures, max_bytes;
	const char *directory;
	const char *program; /* or NULL */
	bool tuned;	     /* an option other than --trigger was given */
};

/* For a group whose target is a struct flight_options, after flight_options_init(). */
extern const struct option_spec flight_option_specs[];

void flight_options_init(struct flight_options *wanted);

/* After parsing, with or without --trigger: refuses options that do not go together. */
int flight_options_check(const struct flight_options *wanted, struct error *error);

/* Gives @options the flags, thresholds and ring size of the recorder's monitor. */
void flight_options_apply(const struct flight_options *wanted, struct options *options);

#endif
