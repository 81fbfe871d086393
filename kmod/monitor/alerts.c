// SPDX-License-Identifier: GPL-2.0
/*
 * Alerts have a queue of their own, so they do not depend on the rings or their reader.
 * Only an outlier within the limit takes its lock. In a storm the others read one
 * cache line and count themselves on their own CPU.
 */
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "compat.h"
#include "monitor/alerts.h"
#include "monitor/records.h"

#define QUEUE_LENGTH 16

/* By then the window of the last alert has closed, so its count is final. */
#define FOLLOW_UP_MS (LATMON_ALERT_WINDOW_NS / NSEC_PER_MSEC + 100)

struct alert {
	bool ready; /* filled, and not yet sent */
	union {
		struct latmon_record header;
		u64 words[LATMON_MAX_STALL_RECORD / sizeof(u64)];
	};
};

struct latmon_alerts {
	u64 __percpu *suppressed;
	u32 monitor_id;

	raw_spinlock_t lock; /* for changing the window and the head; innermost */
	u64 window_end_ns;
	u64 window_worst_ns;
	unsigned int window_count;
	unsigned int head;

	/* Written by the one sender: the worker, or a flush after it. */
	unsigned int tail;
	u64 sent;
	u64 unsent;   /* for lack of memory */
	u64 reported; /* of the suppressed */

	struct alert queue[QUEUE_LENGTH];
};

typeof(latmon_alert_sender) latmon_alert_sender __ro_after_init;

u64 latmon_alerts_sent(const struct latmon_alerts *alerts)
{
	return READ_ONCE(alerts->sent);
}

u64 latmon_alerts_suppressed(const struct latmon_alerts *alerts)
{
	u64 total = READ_ONCE(alerts->unsent);
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		total += READ_ONCE(*per_cpu_ptr(alerts->suppressed, cpu));
	return total;
}

/* Sends @record, which may be NULL, with the count of those suppressed since the last time. */
static bool send_message(struct latmon_alerts *alerts, const struct latmon_record *record)
{
	const u64 suppressed = latmon_alerts_suppressed(alerts) - alerts->reported;

	if ((record || suppressed) && !latmon_alert_sender(alerts->monitor_id, record, suppressed))
		return false;
	alerts->reported += suppressed;
	return true;
}

/* Returns whether there was any. */
static bool send_queued(struct latmon_alerts *alerts)
{
	const unsigned int first = alerts->tail;

	for (;;) {
		struct alert *alert = &alerts->queue[alerts->tail % QUEUE_LENGTH];

		/* Pairs with the release in latmon_alerts_commit(). */
		if (!smp_load_acquire(&alert->ready))
			return alerts->tail != first;
		if (send_message(alerts, &alert->header))
			WRITE_ONCE(alerts->sent, alerts->sent + 1);
		else
			WRITE_ONCE(alerts->unsent, alerts->unsent + 1);
		alert->ready = false;
		/* Finish with it first. Pairs with the acquire in is_within_limit(). */
		smp_store_release(&alerts->tail, alerts->tail + 1);
	}
}

long latmon_alerts_send(struct latmon_alerts *alerts)
{
	/* A count waits for its window to close, however often this runs meanwhile. */
	if (send_queued(alerts) || latmon_now() < READ_ONCE(alerts->window_end_ns) ||
	    !send_message(alerts, NULL))
		return msecs_to_jiffies(FOLLOW_UP_MS);
	return MAX_SCHEDULE_TIMEOUT;
}

struct latmon_alerts *latmon_alerts_create(u32 monitor_id)
{
	struct latmon_alerts *alerts;

	if (!latmon_alert_sender)
		return ERR_PTR(-EOPNOTSUPP);
	alerts = kvzalloc(sizeof(*alerts), GFP_KERNEL);
	if (alerts)
		alerts->suppressed = alloc_percpu(u64);
	if (!alerts || !alerts->suppressed) {
		kvfree(alerts);
		return ERR_PTR(-ENOMEM);
	}
	alerts->monitor_id = monitor_id;
	raw_spin_lock_init(&alerts->lock);
	return alerts;
}

void latmon_alerts_flush(struct latmon_alerts *alerts)
{
	if (!alerts)
		return;
	send_queued(alerts);
	send_message(alerts, NULL);
}

void latmon_alerts_destroy(struct latmon_alerts *alerts)
{
	if (!alerts)
		return;
	latmon_alerts_flush(alerts);
	free_percpu(alerts->suppressed);
	kvfree(alerts);
}

size_t latmon_alerts_memory(const struct latmon_alerts *alerts)
{
	return alerts ? sizeof(*alerts) : 0;
}

/* Exact under the lock, and a good guess without it. */
static bool is_within_limit(const struct latmon_alerts *alerts, u64 ns, u64 now)
{
	/* Overwrite nothing that is being sent. Pairs with the release in send_queued(). */
	if (READ_ONCE(alerts->head) - smp_load_acquire(&alerts->tail) == QUEUE_LENGTH)
		return false;
	return now >= READ_ONCE(alerts->window_end_ns) ||
	       READ_ONCE(alerts->window_count) < LATMON_ALERT_BURST ||
	       ns > 2 * READ_ONCE(alerts->window_worst_ns);
}

bool latmon_alerts_want(struct latmon_alerts *alerts, u64 ns, u64 now)
{
	if (is_within_limit(alerts, ns, now))
		return true;
	this_cpu_inc(*alerts->suppressed);
	return false;
}

static void count_in_window(struct latmon_alerts *alerts, u64 ns, u64 now)
{
	const bool is_first = now >= alerts->window_end_ns;

	if (is_first)
		WRITE_ONCE(alerts->window_end_ns, now + LATMON_ALERT_WINDOW_NS);
	if (is_first || ns > alerts->window_worst_ns)
		WRITE_ONCE(alerts->window_worst_ns, ns);
	WRITE_ONCE(alerts->window_count, is_first ? 1 : alerts->window_count + 1);
}

void *latmon_alerts_reserve(struct latmon_alerts *alerts, struct latmon_record header, u64 ns,
			    u64 now)
{
	struct alert *alert = NULL;

	raw_spin_lock(&alerts->lock);
	if (latmon_alerts_want(alerts, ns, now)) {
		count_in_window(alerts, ns, now);
		alert = &alerts->queue[alerts->head % QUEUE_LENGTH];
		WRITE_ONCE(alerts->head, alerts->head + 1);
	}
	raw_spin_unlock(&alerts->lock);
	if (!alert)
		return NULL;
	memset64(alert->words, 0, header.size / sizeof(u64));
	alert->header = header;
	return alert->words;
}

void latmon_alerts_commit(struct latmon_record *record)
{
	/* The record comes first. Pairs with the acquire in send_queued(). */
	smp_store_release(&container_of(record, struct alert, header)->ready, true);
}
