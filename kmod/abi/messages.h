/* SPDX-License-Identifier: GPL-2.0 */
/* The attributes of netlink messages. Each put gives 0 or -EMSGSIZE, and may sleep. */
#ifndef _LATMON_MESSAGES_H
#define _LATMON_MESSAGES_H

#include <latmon/netlink.h>

struct cpumask;
struct latmon_monitor;
struct sk_buff;

int latmon_put_settings(struct sk_buff *skb, const struct latmon_config *config,
			const struct cpumask *cpus);

/* Under latmon_control_lock, with ids as the current task sees them. */
int latmon_put_monitor(struct sk_buff *skb, const struct latmon_monitor *monitor);

/* @record may be NULL. */
size_t latmon_alert_size(const struct latmon_record *record);
int latmon_put_alert(struct sk_buff *skb, u32 monitor_id, const struct latmon_record *record,
		     u64 suppressed);

#endif /* _LATMON_MESSAGES_H */
