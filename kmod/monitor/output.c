// SPDX-License-Identifier: GPL-2.0
/* Writing a record to a monitor's ring, and waking its reader through the worker, as no probe may. */
#include <linux/poll.h>
#include <linux/sched.h>

#include "monitor/records.h"
#include "monitor/worker.h"

/* Only latmon_notify_wake() lowers it. */
enum {
	NOTIFY_IDLE, /* nobody is waiting, so a record costs no interrupt */
	NOTIFY_ARMED,
	NOTIFY_PENDING,
	NOTIFY_URGENT,
};

void latmon_notify_init(struct latmon_notify *notify)
{
	atomic_set(&notify->state, NOTIFY_IDLE);
	notify->next_wake = jiffies;
	init_waitqueue_head(&notify->readers);
}

/*
 * For the worker. Wakeups are spaced out, because the reader's own waits make records too.
 * Returns 0 if this one has to wait for the worker's pause, or else MAX_SCHEDULE_TIMEOUT.
 */
long latmon_notify_wake(struct latmon_notify *notify)
{
	const unsigned long gap = msecs_to_jiffies(LATMON_WORKER_PAUSE_MS);
	const unsigned long early_by = notify->next_wake - jiffies;
	const int state = atomic_read(&notify->state);

	if (state == NOTIFY_PENDING && early_by && early_by <= gap)
		return 0;
	if (state >= NOTIFY_PENDING) {
		notify->next_wake = jiffies + gap;
		atomic_set(&notify->state, NOTIFY_IDLE);
		wake_up_interruptible_poll(&notify->readers, EPOLLIN | EPOLLRDNORM);
	}
	return MAX_SCHEDULE_TIMEOUT;
}

/* For a reader that is on the wait queue, before it looks at the rings. */
void latmon_notify_arm(struct latmon_notify *notify)
{
	atomic_cmpxchg(&notify->state, NOTIFY_IDLE, NOTIFY_ARMED);
	/* It sees the record, or the writer sees it armed. Pairs with latmon_notify_record(). */
	smp_mb();
}

/* After a commit, under latmon_read_lock(). */
void latmon_notify_record(struct latmon_notify *notify, bool urgent)
{
	const int wanted = urgent ? NOTIFY_URGENT : NOTIFY_PENDING;
	int state;

	/* Pairs with the barrier in latmon_notify_arm(). */
	smp_mb();
	state = atomic_read(&notify->state);
	do {
		if (state == NOTIFY_IDLE || state >= wanted)
			return;
	} while (!atomic_try_cmpxchg(&notify->state, &state, wanted));
	latmon_worker_kick(urgent);
}

void *latmon_output_reserve(struct latmon_monitor_cpu *mcpu, struct latmon_counters *counters,
			    enum latmon_record_type type, u32 size, u64 now)
{
	mcpu->latest_record_ns = now;
	return latmon_count_record(counters, latmon_ring_reserve(&mcpu->ring, type, size, now));
}

/*
 * Streams fill a ring whatever becomes of the outliers, and one that overwrites is always full.
 * Real-time tasks are thinned only in the part that a crowd has left, and never because the
 * worker is late: their records are worth having even without causes.
 */
unsigned int latmon_ring_pressure(const struct latmon_monitor_cpu *mcpu, bool real_time)
{
	const struct latmon_monitor *monitor = mcpu->monitor;
	const struct latmon_ring *ring = &mcpu->ring;
	const u32 rest = ring->size / (real_time ? 8 : 4);
	const u32 pending = real_time ? 0 : latmon_pending_count(&mcpu->pending);
	u64 filled;

	if (monitor->samples || monitor->switches || latmon_ring_overwrites(ring) ||
	    ring->size < 64 * LATMON_MAX_WAIT_RECORD)
		return 0;
	filled = latmon_ring_filled(ring);
	return max(latmon_pressure(filled, ring->size - rest, ring->size - rest / 2),
		   latmon_pressure(pending, LATMON_PENDING / 2, LATMON_PENDING));
}

void latmon_output_notify(struct latmon_monitor_cpu *mcpu, bool quietly)
{
	const struct latmon_ring *ring = &mcpu->ring;
	bool urgent;

	if (latmon_ring_overwrites(ring))
		return;
	urgent = latmon_ring_filled(ring) >= ring->size / 2;
	if (urgent || !quietly)
		latmon_notify_record(&mcpu->monitor->notify, urgent);
}

static __always_inline void commit(struct latmon_monitor_cpu *mcpu, bool quietly)
{
	if (unlikely(latmon_pending_any(&mcpu->pending)))
		latmon_pending_commit(mcpu);
	else
		latmon_ring_commit(&mcpu->ring);
	latmon_output_notify(mcpu, quietly);
}

void latmon_output_commit(struct latmon_monitor_cpu *mcpu)
{
	commit(mcpu, false);
}

void latmon_output_commit_quietly(struct latmon_monitor_cpu *mcpu)
{
	commit(mcpu, true);
}
