/* SPDX-License-Identifier: GPL-2.0 */
/* The report of 'latmon record': all that the module delivers, saved as a capture. */
#ifndef LATMON_REPORTS_CAPTURE_RECORDING_H
#define LATMON_REPORTS_CAPTURE_RECORDING_H

#include "options/live.h"

struct recording_options {
	const char *path; /* "-" for standard output */
	bool force;	  /* replace a file that exists */
	bool samples;	  /* name the frames of user stacks */
	bool scopes;	  /* collect COMMAND's marks */
};

/* @live has its options and is not open yet. Returns the exit status. */
int recording_run(struct live *live, const struct recording_options *wanted);

#endif
