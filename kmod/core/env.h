/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that kmod/core/ may use. It knows nothing of tasks, CPUs or clocks, so the
 * same code also builds on the host, where the tests supply these few primitives.
 */
#ifndef _LATMON_CORE_ENV_H
#define _LATMON_CORE_ENV_H

#ifdef __KERNEL__
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/cache.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/types.h>
#else
#include "tests/unit/kernel_env.h"
#endif

#include <latmon/uapi.h>

/* Random bits from a number such as the time. The kernel's generators lock, or are not inline. */
static inline u64 latmon_scramble(u64 seed)
{
	seed *= 0x9e3779b97f4a7c15ULL;
	seed = (seed ^ (seed >> 32)) * 0x9e3779b97f4a7c15ULL;
	return (seed ^ (seed >> 29)) * 0x9e3779b97f4a7c15ULL;
}

#endif /* _LATMON_CORE_ENV_H */
