/* SPDX-License-Identifier: GPL-2.0 */
/* The system calls in which a loop can wait for work. */
#ifndef _LATMON_WAITING_CALLS_H
#define _LATMON_WAITING_CALLS_H

#include <linux/nospec.h>
#include <linux/unistd.h>

#include "compat.h"
#include "core/loop.h"

extern const u8 latmon_waiting_calls[NR_syscalls];

/* 0 unless a loop can wait in it. */
static __always_inline u8 latmon_call_type(unsigned long nr)
{
	return nr < NR_syscalls ? latmon_waiting_calls[array_index_nospec(nr, NR_syscalls)] : 0;
}

/* For any call of the current task, as it enters it. Returns whether this one can wait. */
bool latmon_call_identify(struct latmon_call_id *id, struct pt_regs *regs, unsigned int nr);

/* Whether the call that the current task is in arms a timerfd or a POSIX timer. */
bool latmon_call_sets_timers(bool relative);

#endif /* _LATMON_WAITING_CALLS_H */
