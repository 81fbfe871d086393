/* SPDX-License-Identifier: GPL-2.0 */
/* The runs of --on-capture. Nothing waits for one, and each failure is printed and counted. */
#ifndef LATMON_FLIGHT_PROGRAMS_H
#define LATMON_FLIGHT_PROGRAMS_H

#include "options/child.h"

#define MAX_FLIGHT_PROGRAMS 8

/* All zeros is none. */
struct flight_programs {
	struct flight_run {
		struct child child;
		bool killed;
	} runs[MAX_FLIGHT_PROGRAMS];
	uint64_t failed;
};

void flight_programs_start(struct flight_programs *programs, const char *program, const char *path);

/* Reaps those that have ended, and kills those that are overdue. Returns whether any is left. */
bool flight_programs_reap(struct flight_programs *programs);

/* Gives them two seconds, then ends them. */
void flight_programs_end(struct flight_programs *programs);

#endif
