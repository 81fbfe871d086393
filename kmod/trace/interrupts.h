/* SPDX-License-Identifier: GPL-2.0 */
/* Records interrupts and softirqs, and what they reveal about the task that they interrupt. */
#ifndef _LATMON_INTERRUPTS_H
#define _LATMON_INTERRUPTS_H

#include "trace/probes.h"

extern const struct latmon_probe latmon_interrupt_probes[];

#endif /* _LATMON_INTERRUPTS_H */
