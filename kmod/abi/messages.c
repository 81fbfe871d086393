// SPDX-License-Identifier: GPL-2.0
#include <linux/cred.h>
#include <net/netlink.h>

#include "abi/messages.h"
#include "monitor/alerts.h"
#include "monitor/filter.h"
#include "monitor/monitor.h"
#include "trace/identity.h"

static int put_u64(struct sk_buff *skb, enum latmon_nl_attribute type, u64 value)
{
	return nla_put_u64_64bit(skb, type, value, LATMON_NLA_PAD);
}

int latmon_put_settings(struct sk_buff *skb, const struct latmon_config *config,
			const struct cpumask *cpus)
{
	struct nlattr *bitmap = nla_reserve(skb, LATMON_NLA_CPUS, DIV_ROUND_UP(nr_cpu_ids, 8));
	unsigned int cpu;
	u8 *bytes;

	if (!bitmap)
		return -EMSGSIZE;
	bytes = memset(nla_data(bitmap), 0, nla_len(bitmap));
	for_each_cpu(cpu, cpus)
		bytes[cpu / 8] |= BIT(cpu % 8);
	return nla_put(skb, LATMON_NLA_CONFIG, sizeof(*config), config);
}

static int put_owner(struct sk_buff *skb, const struct latmon_owner *owner)
{
	char comm[LATMON_COMM_LEN] __aligned(8);
	const struct task_struct *task;

	rcu_read_lock();
	task = pid_task(owner->pid, PIDTYPE_PID);
	memcpy(comm, task ? task->comm : owner->comm, sizeof(comm));
	rcu_read_unlock();
	latmon_identity_tidy_name(comm);
	if (nla_put_u32(skb, LATMON_NLA_OWNER_PID, latmon_identity_local_id(owner->pid)) ||
	    nla_put_u32(skb, LATMON_NLA_OWNER_UID, from_kuid_munged(current_user_ns(), owner->uid)))
		return -EMSGSIZE;
	return nla_put_string(skb, LATMON_NLA_OWNER_COMM, comm);
}

static int put_rules(struct sk_buff *skb, const struct latmon_task_filter *filter)
{
	const struct latmon_traits *traits = latmon_filter_traits(filter);
	struct latmon_nl_rule rule;
	u32 i;

	for (i = 0; latmon_filter_describe(filter, i, &rule); i++)
		if (nla_put(skb, LATMON_NLA_RULE, sizeof(rule), &rule))
			return -EMSGSIZE;
	return traits ? nla_put(skb, LATMON_NLA_TRAITS, sizeof(*traits), traits) : 0;
}

static int put_losses(struct sk_buff *skb, const struct latmon_monitor *monitor)
{
	u64 produced = 0, lost = 0;
	const struct latmon_monitor_cpu *mcpu;
	unsigned int cpu;

	latmon_for_each_seen_cpu(mcpu, monitor, cpu) {
		lost += READ_ONCE(mcpu->ring.header->lost);
		produced += READ_ONCE(mcpu->ring.header->produced);
	}
	if (put_u64(skb, LATMON_NLA_PRODUCED, produced) || put_u64(skb, LATMON_NLA_LOST, lost))
		return -EMSGSIZE;
	return put_u64(skb, LATMON_NLA_UNTRACKED, latmon_intervals_untracked(&monitor->intervals));
}

static int put_alert_counts(struct sk_buff *skb, const struct latmon_alerts *alerts)
{
	if (alerts && (put_u64(skb, LATMON_NLA_SENT, latmon_alerts_sent(alerts)) ||
		       put_u64(skb, LATMON_NLA_SUPPRESSED, latmon_alerts_suppressed(alerts))))
		return -EMSGSIZE;
	return 0;
}

int latmon_put_monitor(struct sk_buff *skb, const struct latmon_monitor *monitor)
{
	const enum latmon_state state = READ_ONCE(monitor->state);

	if (nla_put_u32(skb, LATMON_NLA_ID, monitor->id) ||
	    nla_put_u32(skb, LATMON_NLA_STATE, state) || put_owner(skb, &monitor->owner) ||
	    latmon_put_settings(skb, &monitor->config, monitor->cpus))
		return -EMSGSIZE;
	/* Until its start the rest changes under its own lock, which a page fault can hold up. */
	if (state == LATMON_STATE_NEW)
		return 0;
	if (put_rules(skb, monitor->filter) ||
	    put_u64(skb, LATMON_NLA_START_NS, monitor->intervals.first_ns) ||
	    put_u64(skb, LATMON_NLA_MEMORY, latmon_monitor_memory(monitor)) ||
	    put_losses(skb, monitor))
		return -EMSGSIZE;
	return put_alert_counts(skb, monitor->alerts);
}

/* The kernel stack of @record itself for an @index of 0, then those of its causes, then NULL. */
static const struct latmon_stack *stack_at(const struct latmon_record *record, unsigned int index)
{
	static const struct latmon_stack none;
	const struct latmon_wait *wait = (const void *)record;
	const struct latmon_cause *causes;

	if (record->type == LATMON_RECORD_TICK)
		return index ? NULL : &container_of(record, struct latmon_tick, header)->stack;
	if (!index)
		return record->type == LATMON_RECORD_STALL ?
			       &container_of(wait, struct latmon_stall, wait)->kernel :
			       &none;
	causes = (const void *)record + wait->cause_offset;
	return index <= wait->cause_count ? &causes[index - 1].stack : NULL;
}

static unsigned int count_frames(const struct latmon_record *record)
{
	const struct latmon_stack *stack;
	unsigned int i, count = 0;

	for (i = 0; (stack = stack_at(record, i)); i++)
		count += stack->depth;
	return count;
}

/* A listener has no open device to ask for the names. */
static int put_symbols(struct sk_buff *skb, const struct latmon_record *record)
{
	const struct latmon_stack *stack;
	unsigned int i, n;

	if (!count_frames(record) || !latmon_stack_allowed())
		return 0;
	for (i = 0; (stack = stack_at(record, i)); i++) {
		const u64 *frames = (const void *)record + stack->offset;

		for (n = 0; n < stack->depth; n++) {
			struct latmon_symbol symbol = { .size = sizeof(symbol),
							.frame = frames[n] };

			if (!latmon_stack_symbol(&symbol) &&
			    nla_put(skb, LATMON_NLA_SYMBOL, sizeof(symbol), &symbol))
				return -EMSGSIZE;
		}
	}
	return 0;
}

size_t latmon_alert_size(const struct latmon_record *record)
{
	const size_t size = nla_total_size(sizeof(u32)) + nla_total_size_64bit(sizeof(u64));

	if (!record)
		return size;
	return size + nla_total_size(record->size) +
	       count_frames(record) * nla_total_size(sizeof(struct latmon_symbol));
}

int latmon_put_alert(struct sk_buff *skb, u32 monitor_id, const struct latmon_record *record,
		     u64 suppressed)
{
	if (nla_put_u32(skb, LATMON_NLA_ID, monitor_id) ||
	    put_u64(skb, LATMON_NLA_SUPPRESSED, suppressed))
		return -EMSGSIZE;
	if (record &&
	    (nla_put(skb, record->type > LATMON_RECORD_TICK ? LATMON_NLA_DELAY : LATMON_NLA_RECORD,
		     record->size, record) ||
	     put_symbols(skb, record)))
		return -EMSGSIZE;
	return 0;
}
