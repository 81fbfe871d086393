// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <net/genetlink.h>

#include "abi/defaults.h"
#include "abi/messages.h"
#include "abi/netlink.h"
#include "compat.h"
#include "monitor/alerts.h"
#include "monitor/monitor.h"

#define LAST_REQUEST_ATTRIBUTE LATMON_NLA_DEFAULT_RING_KB
#define MONITOR_MESSAGE_SIZE   (15 << 10)
#define REGISTER_ATTEMPTS      4

static struct genl_family family;

static const struct nla_policy policy[LAST_REQUEST_ATTRIBUTE + 1] = {
	[LATMON_NLA_DEFAULT_CPUS] = { .type = NLA_NUL_STRING },
	[LATMON_NLA_DEFAULT_PERIOD_US] = { .type = NLA_U32 },
	[LATMON_NLA_DEFAULT_THRESHOLD_US] = { .type = NLA_U32 },
	[LATMON_NLA_DEFAULT_PREEMPTED_THRESHOLD_US] = { .type = NLA_U32 },
	[LATMON_NLA_DEFAULT_RING_KB] = { .type = NLA_U32 },
};

/* No flag of an operation expresses CAP_PERFMON. */
static int check_query(const struct sk_buff *skb, const struct nlmsghdr *request,
		       struct netlink_ext_ack *extack)
{
	if (!netlink_capable(skb, CAP_PERFMON) && !netlink_capable(skb, CAP_SYS_ADMIN)) {
		NL_SET_ERR_MSG(extack, "this needs CAP_PERFMON in the initial user namespace");
		return -EPERM;
	}
	if (nlmsg_attrlen(request, GENL_HDRLEN) > 0) {
		NL_SET_ERR_MSG(extack, "this command takes no attribute");
		return -EINVAL;
	}
	return 0;
}

static int put_defaults(struct sk_buff *message)
{
	struct latmon_config config;
	cpumask_var_t cpus;
	int err;

	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	latmon_defaults_get(&config, cpus);
	err = latmon_put_settings(message, &config, cpus);
	free_cpumask_var(cpus);
	return err;
}

static int get_defaults(struct sk_buff *skb, struct genl_info *info)
{
	int err = check_query(skb, info->nlhdr, info->extack);
	struct sk_buff *reply;
	void *header;

	if (err)
		return err;
	reply = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	if (!reply)
		return -ENOMEM;
	header = genlmsg_put_reply(reply, info, &family, 0, LATMON_NL_GET_DEFAULTS);
	err = header ? put_defaults(reply) : -EMSGSIZE;
	if (err) {
		nlmsg_free(reply);
		return err;
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

static const u32 *u32_or_null(const struct nlattr *attribute)
{
	return attribute ? nla_data(attribute) : NULL;
}

static int set_defaults(struct sk_buff *skb, struct genl_info *info)
{
	struct nlattr **attributes = info->attrs;
	const struct nlattr *cpus = attributes[LATMON_NLA_DEFAULT_CPUS];
	const struct latmon_defaults_change change = {
		.cpus = cpus ? nla_data(cpus) : NULL,
		.period_us = u32_or_null(attributes[LATMON_NLA_DEFAULT_PERIOD_US]),
		.threshold_us = u32_or_null(attributes[LATMON_NLA_DEFAULT_THRESHOLD_US]),
		.preempted_threshold_us =
			u32_or_null(attributes[LATMON_NLA_DEFAULT_PREEMPTED_THRESHOLD_US]),
		.ring_kb = u32_or_null(attributes[LATMON_NLA_DEFAULT_RING_KB]),
	};
	struct latmon_refusal refusal;
	int err;

	if (!netlink_capable(skb, CAP_SYS_ADMIN)) {
		NL_SET_ERR_MSG(info->extack,
			       "this needs CAP_SYS_ADMIN in the initial user namespace");
		return -EPERM;
	}
	err = latmon_defaults_set(&change, &refusal);
	if (err == -EINVAL)
		latmon_extack_copy(info->extack, refusal.text);
	return err;
}

/* Unlike the dump itself, this runs only as the sender. */
static int start_monitors(struct netlink_callback *dump)
{
	dump->min_dump_alloc = MONITOR_MESSAGE_SIZE;
	return check_query(dump->skb, dump->nlh, dump->extack);
}

static int dump_monitor(struct sk_buff *skb, struct netlink_callback *dump,
			const struct latmon_monitor *monitor)
{
	void *header = genlmsg_put(skb, NETLINK_CB(dump->skb).portid, dump->nlh->nlmsg_seq, &family,
				   NLM_F_MULTI, LATMON_NL_GET_MONITORS);

	if (!header || latmon_put_monitor(skb, monitor)) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

/* It resumes after the last id given, so monitors that come and go disturb no other. */
static int dump_monitors(struct sk_buff *skb, struct netlink_callback *dump)
{
	const struct latmon_monitor *monitor;
	int err = 0;

	mutex_lock(&latmon_control_lock);
	while (!err && (monitor = latmon_monitor_after(dump->args[0]))) {
		err = dump_monitor(skb, dump, monitor);
		if (!err)
			dump->args[0] = monitor->id;
	}
	mutex_unlock(&latmon_control_lock);
	return skb->len ? (int)skb->len : err;
}

static bool send_alert(u32 monitor_id, const struct latmon_record *record, u64 suppressed)
{
	struct sk_buff *message;
	void *header;

	if (!genl_has_listeners(&family, &init_net, 0))
		return true;
	message = genlmsg_new(latmon_alert_size(record), GFP_KERNEL | __GFP_NOWARN);
	if (!message)
		return false;
	header = genlmsg_put(message, 0, 0, &family, 0, LATMON_NL_ALERT);
	if (!header || latmon_put_alert(message, monitor_id, record, suppressed)) {
		nlmsg_free(message);
		return false;
	}
	genlmsg_end(message, header);
	/*
	 * Never to other network namespaces, whose owners pass the group's check. A listener
	 * that misses it learns so from its socket.
	 */
	genlmsg_multicast(&family, message, 0, 0, GFP_KERNEL);
	return true;
}

static const struct genl_ops operations[] = {
	{ .cmd = LATMON_NL_GET_DEFAULTS, .doit = get_defaults },
	{ .cmd = LATMON_NL_SET_DEFAULTS, .doit = set_defaults },
	{ .cmd = LATMON_NL_GET_MONITORS, .start = start_monitors, .dumpit = dump_monitors },
};

static const struct genl_multicast_group groups[] = {
	{ .name = LATMON_NL_ALERTS, LATMON_GROUP_FOR_SYS_ADMIN },
};

static struct genl_family family __ro_after_init = {
	.name = LATMON_NL_FAMILY,
	.version = LATMON_NL_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.maxattr = LAST_REQUEST_ATTRIBUTE,
	.policy = policy,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

/*
 * Anyone may join a group's number while no family has it, and then stays a member of
 * the group that gets it. Unregistering a family is the one way to expel its members.
 */
int __init latmon_netlink_init(void)
{
	int err = genl_register_family(&family);
	unsigned int attempt;

	for (attempt = 1; !err && genl_has_listeners(&family, &init_net, 0); attempt++) {
		if (attempt == REGISTER_ATTEMPTS) {
			pr_warn("alerts are off: a socket keeps joining their group unchecked\n");
			return 0;
		}
		genl_unregister_family(&family);
		err = genl_register_family(&family);
	}
	if (LATMON_CAN_GUARD_GROUPS)
		latmon_alert_sender = send_alert;
	else
		pr_info("alerts are off: this kernel would let anyone hear them\n");
	return err;
}

void latmon_netlink_exit(void)
{
	genl_unregister_family(&family);
}
