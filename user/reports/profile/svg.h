/* SPDX-License-Identifier: GPL-2.0 */
/* A call tree as a flame graph, in one SVG file that needs no other. */
#ifndef LATMON_REPORTS_PROFILE_SVG_H
#define LATMON_REPORTS_PROFILE_SVG_H

#include <stdio.h>

#include "reports/profile/call_tree.h"

/* The lines of @heading go above it. Write errors are left in the stream. */
void svg_write(FILE *out, const struct call_tree *tree, const char *heading);

#endif
