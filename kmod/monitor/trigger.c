// SPDX-License-Identifier: GPL-2.0
/* What stops a monitor's rings from being overwritten, as uapi.h specifies. */
#include <trace/events/timer.h>

#include "monitor/filter.h"
#include "monitor/records.h"
#include "trace/stall.h"

#define REQUEST_GAP_NS NSEC_PER_MSEC

void latmon_trigger_init(struct latmon_trigger_state *trigger)
{
	trigger->until_ns = LATMON_NEVER;
	trigger->settings.threshold_ns = LATMON_NEVER;
}

static bool fire(struct latmon_trigger_state *trigger, u64 delay_ns, u64 now)
{
	const u64 until_ns = now + READ_ONCE(trigger->settings.after_ns);

	if (!latmon_trigger_is_armed(trigger) || delay_ns < READ_ONCE(trigger->settings.floor_ns))
		return false;
	/* Ordered, so what follows comes after the clearing in latmon_trigger_thaw(). */
	if (cmpxchg64(&trigger->until_ns, LATMON_NEVER, until_ns) != LATMON_NEVER)
		return false;
	trigger->time_ns = now;
	trigger->delay_ns = delay_ns;
	return true;
}

bool latmon_trigger_spike(struct latmon_monitor_cpu *mcpu, u64 delay_ns, bool thinned, u64 now)
{
	struct latmon_trigger_state *trigger = &mcpu->monitor->trigger;
	u64 until_ns;

	if (!latmon_ring_overwrites(&mcpu->ring))
		return false;
	if (fire(trigger, delay_ns, now)) {
		latmon_notify_record(&mcpu->monitor->notify, true);
		return true;
	}
	until_ns = READ_ONCE(trigger->until_ns);
	if (until_ns == LATMON_NEVER || now > until_ns || thinned ||
	    !latmon_ring_has_room(&mcpu->ring, sizeof(struct latmon_wait)))
		WRITE_ONCE(mcpu->skipped_spikes, mcpu->skipped_spikes + 1);
	return false;
}

/* Any task can make these at any rate, so no more than a few are kept. */
static void record_request(struct latmon_monitor_cpu *mcpu, u64 now)
{
	struct latmon_request *record;

	if (!latmon_trigger_spike(mcpu, 0, false, now) && now < mcpu->request_ns + REQUEST_GAP_NS)
		return;
	mcpu->request_ns = now;
	record = latmon_output_reserve(mcpu, READ_ONCE(mcpu->counters), LATMON_RECORD_REQUEST,
				       sizeof(*record), now);
	if (!record)
		return;
	record->time_ns = now;
	latmon_identity_capture(&record->task, current);
	latmon_identity_export(&record->task, mcpu->monitor->pid_ns, now);
	latmon_output_commit(mcpu);
}

/* futex() sets up the timer of a wait before it looks at the address. So no call needs a hook. */
static void probe_timer_setup(void *data, struct hrtimer *timer, clockid_t clock,
			      enum hrtimer_mode mode)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct latmon_monitor_cpu *mcpu;
	unsigned long args[6], flags;
	struct latmon_cpu *cpu;

	if (!in_task() || latmon_syscall_of(current, regs) != __NR_futex)
		return;
	syscall_get_arguments(current, regs, args);
	if (args[0] != 1 || (u32)args[2] != LATMON_REQUEST_VALUE)
		return;
	local_irq_save(flags);
	cpu = this_cpu_ptr(&latmon_cpus);
	latmon_read_lock(cpu);
	latmon_for_each_monitor_cpu(mcpu, cpu)
		if (READ_ONCE(mcpu->monitor->config.flags) & LATMON_CONFIG_REQUESTS &&
		    latmon_filter_passes(mcpu->filter, current, latmon_current_slot()))
			record_request(mcpu, latmon_now());
	latmon_read_unlock(cpu);
	local_irq_restore(flags);
}

const struct latmon_probe latmon_request_probes[] = {
	{ LATMON_TIMER_SETUP_PROBE(probe_timer_setup) },
	{},
};

static bool overwrites(const struct latmon_monitor *monitor)
{
	return monitor->config.flags & LATMON_CONFIG_OVERWRITE;
}

int latmon_trigger_set(struct latmon_monitor *monitor, const struct latmon_trigger *settings)
{
	struct latmon_trigger *ours = &monitor->trigger.settings;

	if (settings->reserved)
		return -EINVAL;
	if (!overwrites(monitor))
		return -EOPNOTSUPP;
	if (settings->after_ns > LATMON_MAX_AFTER_NS)
		return -ERANGE;
	WRITE_ONCE(ours->after_ns, settings->after_ns);
	WRITE_ONCE(ours->floor_ns, settings->floor_ns);
	WRITE_ONCE(ours->threshold_ns, settings->threshold_ns);
	return 0;
}

int latmon_trigger_describe(const struct latmon_monitor *monitor, struct latmon_spike *spike)
{
	const struct latmon_trigger_state *trigger = &monitor->trigger;
	const struct latmon_monitor_cpu *mcpu;
	unsigned int cpu;

	if (!overwrites(monitor))
		return -EOPNOTSUPP;
	*spike = (struct latmon_spike){ .until_ns = READ_ONCE(trigger->until_ns) };
	if (!spike->until_ns) {
		spike->time_ns = trigger->time_ns;
		spike->delay_ns = trigger->delay_ns;
	}
	latmon_for_each_seen_cpu(mcpu, monitor, cpu)
		spike->skipped += READ_ONCE(mcpu->skipped_spikes);
	return 0;
}

int latmon_trigger_fire(struct latmon_monitor *monitor)
{
	if (!overwrites(monitor))
		return -EOPNOTSUPP;
	if (monitor->state != LATMON_STATE_RUNNING)
		return -ENODATA;
	if (fire(&monitor->trigger, 0, latmon_now()))
		wake_up_interruptible_all(&monitor->notify.readers);
	return 0;
}

int latmon_trigger_freeze(struct latmon_monitor *monitor)
{
	unsigned int cpu;

	if (!overwrites(monitor))
		return -EOPNOTSUPP;
	if (monitor->state == LATMON_STATE_NEW)
		return -ENODATA;
	if (!READ_ONCE(monitor->trigger.until_ns))
		return -EALREADY;
	WRITE_ONCE(monitor->trigger.until_ns, 0);
	/* Every CPU, since one may be getting its ring just now. */
	for_each_possible_cpu(cpu)
		latmon_synchronize_cpu(cpu);
	latmon_finish_pending(monitor);
	return 0;
}

int latmon_trigger_thaw(struct latmon_monitor *monitor)
{
	struct latmon_trigger_state *trigger = &monitor->trigger;
	struct latmon_monitor_cpu *mcpu;
	unsigned int cpu;

	if (!overwrites(monitor))
		return -EOPNOTSUPP;
	if (READ_ONCE(trigger->until_ns))
		return -EALREADY;
	latmon_for_each_seen_cpu(mcpu, monitor, cpu)
		latmon_ring_reopen(&mcpu->ring);
	trigger->time_ns = 0;
	trigger->delay_ns = 0;
	/* After all that, and the caller's reading. Pairs with the acquire in core/ring.c. */
	smp_store_release(&trigger->until_ns, LATMON_NEVER);
	return 0;
}
