/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LATMON_BASE_YIELD_H
#define LATMON_BASE_YIELD_H

/*
 * For between the steps of work that takes milliseconds. A measured task that has lost the CPU to
 * this thread would otherwise wait until the next tick. Does nothing while the CPU is saturated.
 */
void yield_cpu(void);

/* Calls @work, and yields during its first 30 ms, even inside a library. For the main thread. */
void yield_often(int (*work)(void));

#endif
