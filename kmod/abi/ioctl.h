/* SPDX-License-Identifier: GPL-2.0 */
/* Carrying the ioctls' structures across the user boundary. */
#ifndef _LATMON_IOCTL_H
#define _LATMON_IOCTL_H

#include <linux/compiler_types.h>

struct latmon_monitor;

long latmon_ioctl(struct latmon_monitor *monitor, unsigned int number, void __user *user);

#endif /* _LATMON_IOCTL_H */
