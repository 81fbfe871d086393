/* SPDX-License-Identifier: GPL-2.0 */
/* The clock for deadlines, the one that records are stamped with, and the wall clock. */
#ifndef LATMON_BASE_CLOCK_H
#define LATMON_BASE_CLOCK_H

#include <time.h>

#include "base/duration.h"

static inline uint64_t timespec_to_ns(struct timespec time)
{
	return time.tv_sec * NS_PER_S + time.tv_nsec;
}

static inline struct timespec ns_to_timespec(uint64_t ns)
{
	return (struct timespec){ ns / NS_PER_S, ns % NS_PER_S };
}

uint64_t clock_ns(clockid_t clock);

/* CLOCK_MONOTONIC, for deadlines. In a time namespace it differs from the records' clock. */
uint64_t monotonic_ns(void);

/* How far CLOCK_MONOTONIC is ahead of the records' clock. */
int64_t time_namespace_offset_ns(void);

/* Now, as a record would say it: CLOCK_MONOTONIC outside any time namespace. */
uint64_t record_clock_ns(void);

/* The wall time of a recent record, in nanoseconds since 1970. Right after a suspend too. */
uint64_t wall_time_ns(uint64_t record_time_ns);

#endif
