/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The flight recorder, for any subcommand with a poll loop. It has a monitor of its own, which
 * wakes nobody until a delay passes the trigger. It needs no signal handler and no thread of the
 * caller's, and prints a notice for each capture and each failure.
 */
#ifndef LATMON_CLI_FLIGHT_H
#define LATMON_CLI_FLIGHT_H

#include "cli/flight_options.h"
#include "options/launch.h"

/* Since flight_open(). */
struct flight_counts {
	uint64_t written;
	uint64_t skipped;	  /* spikes that the caps, or a capture being taken, left out */
	uint64_t failed;	  /* captures that could not be written */
	uint64_t programs_failed; /* runs of --on-capture that failed, hung or could not start */
	uint64_t worst_ns;	  /* as --fail-over judges it; only after flight_finish() */
};

struct flight;

/*
 * Starts recording with the CPUs, period, thresholds and filter of @options, and runs its COMMAND,
 * if any, as @child. @child may be NULL if there is none. Without --trigger it does nothing and
 * gives NULL, which every function below takes.
 */
int flight_open(struct flight **flight, const struct flight_options *wanted,
		const struct options *options, struct child *child, struct error *error);

/* To poll for POLLIN; -1 for NULL. It never changes. */
int flight_fd(const struct flight *flight);

/*
 * Does what is due, which may be to write a capture. Call it when the descriptor is readable; at
 * other times it is harmless. A capture that fails is reported and counted, and is no error here.
 */
int flight_poll(struct flight *flight, struct error *error);

struct flight_counts flight_counts(const struct flight *flight);

/* Stops measuring, and writes a capture that is under way or held back. */
int flight_finish(struct flight *flight, struct error *error);

/* Gives running programs two seconds, then ends them. */
void flight_close(struct flight *flight);

#endif
