/* SPDX-License-Identifier: GPL-2.0 */
/* The daemon of 'latmon serve': metrics over HTTP or in a textfile, and a flight recorder. */
#ifndef LATMON_SERVE_SERVE_H
#define LATMON_SERVE_SERVE_H

#include "flight/flight.h"
#include "options/live.h"
#include "serve/http.h"

struct serve_options {
	struct listen_address address; /* its length is 0 for none */
	const char *textfile;	       /* or NULL */
	uint64_t interval_ns;	       /* between rewrites of that */
	uint64_t max_cgroups, cgroup_depth;
	struct flight_options flight;
};

/* @live has its options and is not open yet. Returns the exit status. */
int serve_run(struct live *live, struct serve_options *wanted);

#endif
