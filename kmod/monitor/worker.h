/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel thread that does what a probe may not: explaining, waking readers, sending alerts. */
#ifndef _LATMON_WORKER_H
#define _LATMON_WORKER_H

#include <linux/types.h>

/* It pauses this long after each round, unless it is needed urgently. */
#define LATMON_WORKER_PAUSE_MS 10

extern struct task_struct *latmon_worker;

/* @round returns in how many jiffies to call it again, if there is no kick before. */
int latmon_worker_init(long (*round)(void));
void latmon_worker_exit(void);

/* With interrupts off, under any lock: asks the thread for a round. */
void latmon_worker_kick(bool urgent);

#endif /* _LATMON_WORKER_H */
