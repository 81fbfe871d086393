/* SPDX-License-Identifier: GPL-2.0 */
/* The stream of every switch, which the samples and system calls also follow. */
#ifndef _LATMON_SWITCHES_H
#define _LATMON_SWITCHES_H

#include <linux/sched.h>

/* From the switch's probe, on a CPU that has streams. */
void latmon_switches_feed(struct task_struct *prev, struct task_struct *next, u64 now);

#endif /* _LATMON_SWITCHES_H */
