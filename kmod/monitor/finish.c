// SPDX-License-Identifier: GPL-2.0
/*
 * Explaining pending waits, which the worker does, and so does whoever needs their records. The
 * two share no lock meanwhile, since a reader on a crowded CPU can be off it for seconds.
 */
#include "monitor/alerts.h"
#include "monitor/records.h"

struct latmon_explainer *latmon_worker_explainer;

/* Changed under both locks, and read under either. */
static struct latmon_monitor *monitors[LATMON_MAX_MONITORS];
/* Held while the thread serves a monitor. A real-time task that stops one lends it its priority. */
static DEFINE_RT_MUTEX(serving_lock);
static DEFINE_SPINLOCK(monitors_lock);

bool latmon_monitor_has_pending(const struct latmon_monitor *monitor)
{
	const struct latmon_monitor_cpu *mcpu;
	unsigned int cpu;

	latmon_for_each_seen_cpu(mcpu, monitor, cpu)
		if (latmon_pending_any(&mcpu->pending))
			return true;
	return false;
}

/* Every monitor that is waiting for it gets the same explanation. */
static void share(unsigned int cpu, const struct latmon_delay *delay,
		  const struct latmon_explanation *explanation)
{
	unsigned int i;

	for (i = 0; i < LATMON_MAX_MONITORS; i++) {
		struct latmon_monitor_cpu *mcpu;

		if (!READ_ONCE(monitors[i]))
			continue;
		spin_lock(&monitors_lock);
		mcpu = monitors[i] ? latmon_monitor_cpu_of(monitors[i], cpu) : NULL;
		if (mcpu)
			latmon_pending_complete(mcpu, delay, explanation);
		spin_unlock(&monitors_lock);
		cond_resched();
	}
}

static void finish(struct latmon_monitor *monitor, struct latmon_explainer *explainer, u64 until_ns)
{
	struct latmon_delay delay;
	struct latmon_monitor_cpu *mcpu;
	unsigned int cpu;

	latmon_for_each_seen_cpu(mcpu, monitor, cpu) {
		u64 amended_ns = 0;

		while (latmon_pending_oldest(&mcpu->pending, until_ns, &delay)) {
			/* A stall gets its stacks just after it was made pending; then look again. */
			if (latmon_delay_is_stall(&delay) && delay.end_ns != amended_ns) {
				amended_ns = delay.end_ns;
				latmon_stall_stacks_sync(cpu);
			} else {
				share(cpu, &delay, latmon_explain(explainer, &delay));
			}
		}
	}
}

void latmon_finish_pending(struct latmon_monitor *monitor)
{
	if (!latmon_monitor_has_pending(monitor))
		return;
	rt_mutex_lock(&monitor->explainer_lock);
	finish(monitor, monitor->explainer, latmon_now());
	rt_mutex_unlock(&monitor->explainer_lock);
}

static void set_monitor(unsigned int index, struct latmon_monitor *monitor)
{
	rt_mutex_lock(&serving_lock);
	spin_lock(&monitors_lock);
	WRITE_ONCE(monitors[index], monitor);
	spin_unlock(&monitors_lock);
	rt_mutex_unlock(&serving_lock);
}

void latmon_finish_add(struct latmon_monitor *monitor)
{
	set_monitor(monitor->index, monitor);
}

/* The lock is taken even with nothing pending, to wait for a reader that is in the CPU traces. */
void latmon_finish_remove(struct latmon_monitor *monitor)
{
	rt_mutex_lock(&monitor->explainer_lock);
	finish(monitor, monitor->explainer, LATMON_NEVER);
	rt_mutex_unlock(&monitor->explainer_lock);
	set_monitor(monitor->index, NULL);
}

/* Returns in how many jiffies it needs another round, if it is not kicked before. */
static long serve(struct latmon_monitor *monitor)
{
	long timeout;

	finish(monitor, latmon_worker_explainer, latmon_now());
	timeout = latmon_notify_wake(&monitor->notify);
	return monitor->alerts ? min(timeout, latmon_alerts_send(monitor->alerts)) : timeout;
}

long latmon_finish_all(void)
{
	long timeout = MAX_SCHEDULE_TIMEOUT;
	unsigned int i;

	latmon_remote_serve();
	for (i = 0; i < LATMON_MAX_MONITORS; i++) {
		if (!READ_ONCE(monitors[i]))
			continue;
		rt_mutex_lock(&serving_lock);
		if (monitors[i])
			timeout = min(timeout, serve(monitors[i]));
		rt_mutex_unlock(&serving_lock);
	}
	return timeout;
}
