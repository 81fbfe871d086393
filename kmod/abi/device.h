/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/latmon */
#ifndef _LATMON_DEVICE_H
#define _LATMON_DEVICE_H

int latmon_device_init(void);
void latmon_device_exit(void);

#endif /* _LATMON_DEVICE_H */
