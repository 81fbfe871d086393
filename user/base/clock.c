// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec_to_ns(now);
}

uint64_t monotonic_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

int64_t time_namespace_offset_ns(void)
{
	static int64_t offset_ns;
	static bool known;
	FILE *file = known ? NULL : fopen("/proc/self/timens_offsets", "re");
	int64_t seconds, ns;

	if (file) {
		if (fscanf(file, "monotonic %" SCNd64 " %" SCNd64, &seconds, &ns) == 2)
			offset_ns = seconds * (int64_t)NS_PER_S + ns;
		fclose(file);
	}
	known = true;
	return offset_ns;
}

uint64_t record_clock_ns(void)
{
	return monotonic_ns() - time_namespace_offset_ns();
}

uint64_t wall_time_ns(uint64_t record_time_ns)
{
	uint64_t age_ns = record_clock_ns() - record_time_ns;

	return clock_ns(CLOCK_REALTIME) - age_ns;
}
