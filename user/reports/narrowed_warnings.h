/* SPDX-License-Identifier: GPL-2.0 */
/* What narrowing a file has cost, in words. */
#ifndef LATMON_REPORTS_NARROWED_WARNINGS_H
#define LATMON_REPORTS_NARROWED_WARNINGS_H

#include "source/info.h"

#define NO_CALLS  "system calls are counted for whole intervals and CPUs, not for tasks"
#define NO_SCOPES "marks name no CPU, nor a thread in another PID namespace"

/* A part of capture_warnings(). */
void narrowed_warnings(const struct capture_info *info,
		       void (*warn)(void *context, const char *text), void *context);

#endif
