/* SPDX-License-Identifier: GPL-2.0 */
/* The options that choose a part of a file. */
#ifndef LATMON_OPTIONS_NARROW_OPTIONS_H
#define LATMON_OPTIONS_NARROW_OPTIONS_H

#include "options/options.h"
#include "source/narrow/narrower.h"

/* Start with zeros, and options_init() for @common. */
struct narrow_options {
	struct options common;
	struct narrowing wanted;
};

extern const struct option_spec narrow_options[]; /* for a group with that target */

/* NULL if the whole file is wanted. */
const struct narrowing *narrow_options_finish(struct narrow_options *options);

#endif
