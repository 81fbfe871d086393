/* SPDX-License-Identifier: GPL-2.0 */
/* Choosing which of a monitor's outliers to multicast, and carrying them out of the probes. */
#ifndef _LATMON_ALERTS_H
#define _LATMON_ALERTS_H

#include <latmon/netlink.h>

struct latmon_alerts;

/*
 * Set at load time, unless alerts are off. May sleep. @record may be NULL. Returns false if there
 * was no memory for the message.
 */
extern bool (*latmon_alert_sender)(u32 monitor_id, const struct latmon_record *record,
				   u64 suppressed);

/* Or an ERR_PTR(). */
struct latmon_alerts *latmon_alerts_create(u32 monitor_id);

/* For the worker. Returns in how many jiffies to call it again. */
long latmon_alerts_send(struct latmon_alerts *alerts);

/* These take NULL too. Flushing and destroying are for when the worker has let go of the monitor. */
void latmon_alerts_flush(struct latmon_alerts *alerts);
void latmon_alerts_destroy(struct latmon_alerts *alerts);
size_t latmon_alerts_memory(const struct latmon_alerts *alerts);

u64 latmon_alerts_sent(const struct latmon_alerts *alerts);
u64 latmon_alerts_suppressed(const struct latmon_alerts *alerts);

/*
 * Under latmon_read_lock(), for an outlier of @ns. First ask whether it is worth explaining. Then
 * reserve a zeroed record with @header, and kick the worker. Any CPU may fill and commit it.
 * A false or a NULL has been counted as suppressed.
 */
bool latmon_alerts_want(struct latmon_alerts *alerts, u64 ns, u64 now);
void *latmon_alerts_reserve(struct latmon_alerts *alerts, struct latmon_record header, u64 ns,
			    u64 now);
void latmon_alerts_commit(struct latmon_record *record);

#endif /* _LATMON_ALERTS_H */
