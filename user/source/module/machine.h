/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc and /sys say about a machine. Paths are below @root, which is "" for this one. */
#ifndef LATMON_SOURCE_MODULE_MACHINE_H
#define LATMON_SOURCE_MODULE_MACHINE_H

#include <limits.h>

#include "base/base.h"

/* Returned by value, so that it can be an argument. */
struct machine_path {
	char text[PATH_MAX];
};

struct machine_line {
	bool known;	 /* the file could be read; otherwise @text is empty */
	char text[4096]; /* holds the flags of a CPU */
};

struct machine_path machine_path(const char *root, const char *format, ...) __printf(2, 3);
bool machine_has(const char *root, const char *path);

/* A file's first line, without its end. */
struct machine_line machine_read(const char *root, const char *path);

/* The rest of the first line that starts with @prefix; not known if there is none. */
struct machine_line machine_field(const char *root, const char *path, const char *prefix);

/*
 * The preemption model of the kernel whose "uname -v" is @version: "rt", "full", "lazy",
 * "voluntary", "none", "none/voluntary", or "dynamic" if the choice in force cannot be read.
 */
struct machine_line machine_preemption(const char *root, const char *version);

/* "none", "integrity" or "confidentiality" */
struct machine_line machine_lockdown(const char *root);

/* What makes the kernel refuse modules without a trusted signature, or NULL if nothing shows. */
const char *machine_signature_enforcer(const char *root);

#endif
