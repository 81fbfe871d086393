/* SPDX-License-Identifier: GPL-2.0 */
/* A monitor's mapped rings, read as one stream. Used through source/module/monitor.h. */
#ifndef LATMON_SOURCE_MODULE_RINGS_H
#define LATMON_SOURCE_MODULE_RINGS_H

#include "base/cpuset.h"
#include "record/record.h"

/* All zeros is none. */
struct rings {
	struct cpuset mapped;
	struct ring *rings;
	size_t count;
	struct ring **ready; /* during a drain, a heap of those with more to give, oldest first */
	size_t ready_count;
};

/* Maps the rings of @cpus that are not mapped yet. */
int rings_map(struct rings *rings, int fd, const struct cpuset *cpus, size_t ring_size,
	      struct error *error);
void rings_unmap(struct rings *rings);

/* One ring's header and data, without the reader's page. */
int ring_map_data(const struct latmon_ring_header **header, int fd, unsigned int cpu,
		  size_t ring_size, struct error *error);
void ring_unmap_data(const struct latmon_ring_header *header, size_t ring_size);

/* As monitor_drain(). */
int rings_drain(struct rings *rings, unsigned int limit, record_handler handler, void *context,
		struct error *error);

#endif
