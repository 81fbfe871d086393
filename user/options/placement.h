/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping a tool out of the way of the tasks that it measures. */
#ifndef LATMON_OPTIONS_PLACEMENT_H
#define LATMON_OPTIONS_PLACEMENT_H

#include "base/cpuset.h"

/*
 * Of the CPUs that the process was allowed at the first call, moves its threads to those that are
 * neither isolated nor @selected, or else to those that are not isolated, or else to them all.
 * NULL selects every CPU. Children inherit that, so COMMAND must be forked first.
 */
void avoid_cpus(const struct cpuset *selected);

/*
 * From Linux 6.12, a task that wakes preempts one with a longer slice, where it would otherwise wait
 * for that slice to end. The share of the CPU stays the same. Children inherit this too.
 */
void lengthen_slice(void);

/*
 * Faults in heap for the rows of the tasks that exist now. A page fault can refill the kernel's
 * per-CPU page list, which takes up to 200,000 instructions with interrupts off.
 */
void prefault_heap(size_t bytes_per_task);

#endif
