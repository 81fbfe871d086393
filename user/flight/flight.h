/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The flight recorder, for any subcommand with a poll loop. It has a monitor of its own, which
 * wakes nobody until a delay passes the trigger, but to look for unfinished delays. It catches
 * SIGUSR2, needs no thread of the caller's, and prints a notice for each capture and failure.
 */
#ifndef LATMON_FLIGHT_FLIGHT_H
#define LATMON_FLIGHT_FLIGHT_H

#include "options/launch.h"

struct flight_options {
	uint64_t trigger_ns; /* 0 if no recorder is wanted */
	uint64_t before_ns, after_ns;
	uint64_t gap_ns;
	uint64_t max_captures, max_bytes;
	uint64_t age_out_ns; /* or LATMON_NEVER */
	const char *directory;
	const char *program; /* or NULL */
};

/* For a group whose target is a struct flight_options, after flight_options_init(). */
extern const struct option_spec flight_option_specs[];

void flight_options_init(struct flight_options *wanted);

/* After parsing, with or without --trigger: refuses options that do not go together. */
int flight_options_check(const struct flight_options *wanted, struct error *error);

/* Since flight_open(). */
struct flight_counts {
	uint64_t written;
	uint64_t skipped;	  /* spikes that the caps, or a capture being taken, left out */
	uint64_t failed;	  /* captures that could not be written */
	uint64_t programs_failed; /* runs of --on-capture that failed, hung or could not start */
};

struct flight;

/*
 * Starts recording with the CPUs, period, thresholds and filter of @options, and runs its COMMAND,
 * if any, as @child. @child may be NULL if there is none. Later calls fail through @error too.
 */
int flight_open(struct flight **flight, const struct flight_options *wanted,
		const struct options *options, struct child *child, struct error *error);

/*
 * Does what is due, which may be to write a capture. A capture that fails is reported and counted,
 * and is no error here. Call it again once *@fd, which may be -1, is readable, or at *@deadline_ns,
 * which it only lowers; at other times it is harmless.
 */
int flight_poll(struct flight *flight, int *fd, uint64_t *deadline_ns);

struct flight_counts flight_counts(const struct flight *flight);

/* Stops measuring, and writes a capture that is under way or held back. */
int flight_finish(struct flight *flight);

/* Gives running programs two seconds, then ends them. Takes NULL too. */
void flight_close(struct flight *flight);

/* All of the above, for 'latmon record --trigger'. Returns the exit status. */
int flight_run(const struct flight_options *wanted, const struct options *options);

#endif
