/* SPDX-License-Identifier: GPL-2.0 */
/* The options that only 'latmon serve' has. */
#ifndef LATMON_CLI_SERVE_OPTIONS_H
#define LATMON_CLI_SERVE_OPTIONS_H

#include "lib/listener.h"
#include "options/parser.h"

struct serve_options {
	struct listen_address address; /* its length is 0 for none */
	const char *textfile;	       /* or NULL */
	uint64_t interval_ns;	       /* between rewrites of that */
	uint64_t max_cgroups, cgroup_depth;
};

/* For a group whose target is a struct serve_options, after serve_options_init(). */
extern const struct option_spec serve_option_specs[];

void serve_options_init(struct serve_options *wanted);

/* After parsing: refuses what does not go together, and fills in the defaults. */
int serve_options_finish(struct serve_options *wanted, struct error *error);

#endif
