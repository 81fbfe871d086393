/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family, as <latmon/netlink.h> specifies it. */
#ifndef _LATMON_NETLINK_H
#define _LATMON_NETLINK_H

#include <latmon/netlink.h>

int latmon_netlink_init(void);
void latmon_netlink_exit(void);

#endif /* _LATMON_NETLINK_H */
