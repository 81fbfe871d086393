/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of CPUs, as plain values, and the kernel's list syntax for them. */
#ifndef LATMON_BASE_CPUSET_H
#define LATMON_BASE_CPUSET_H

#include "base/error.h"

#define CPUSET_LIMIT	 8192		    /* the largest NR_CPUS of any architecture */
#define CPUSET_TEXT_SIZE (CPUSET_LIMIT * 4) /* holds any set as a list */

struct cpuset {
	uint8_t bits[CPUSET_LIMIT / 8]; /* laid out as in struct latmon_cpus */
};

bool cpuset_has(const struct cpuset *set, unsigned int cpu);
void cpuset_add(struct cpuset *set, unsigned int cpu);
void cpuset_remove(struct cpuset *set, unsigned int cpu);
void cpuset_subtract(struct cpuset *set, const struct cpuset *unwanted);
unsigned int cpuset_count(const struct cpuset *set);
unsigned int cpuset_last(const struct cpuset *set); /* 0 if it is empty */

/* The first member at or after @cpu, or CPUSET_LIMIT. */
unsigned int cpuset_next(const struct cpuset *set, unsigned int cpu);

#define cpuset_for_each(cpu, set)                                        \
	for (unsigned int cpu = cpuset_next(set, 0); cpu < CPUSET_LIMIT; \
	     cpu = cpuset_next(set, cpu + 1))

/*
 * Parses "0-3,8", "2-N" or "0-15:2/4", whose members must be in @possible. "all" is @possible.
 * An error names the bad part and leaves @set alone. An empty list is an error.
 */
int cpuset_parse(struct cpuset *set, const char *text, const struct cpuset *possible,
		 struct error *error);

/* The same for this machine, where "isolated" (isolcpus= or nohz_full=) is known too. */
int cpuset_parse_local(struct cpuset *set, const char *text, struct error *error);

/* Reads /sys/devices/system/cpu/@name, such as "online". Empty if there is no such file. */
void cpuset_read(struct cpuset *set, const char *name);

/* The same for the list in any file. Returns whether that could be opened. */
bool cpuset_read_file(struct cpuset *set, const char *path);

/* Writes "0-3,8", ending in "..." if it does not fit. Returns @buffer. */
char *cpuset_format(const struct cpuset *set, char *buffer, size_t size);

#endif
