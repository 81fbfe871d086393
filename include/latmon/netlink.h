/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * latmon's generic netlink family, and its specification: the machine's defaults, the
 * list of monitors, and alerts. Structures, times and texts are those of uapi.h.
 *
 * The family exists only in the initial network namespace. It has no header of its own:
 * attributes follow struct genlmsghdr. A reply has the command of its request. Readers
 * must skip unknown commands and attributes, and take bytes that a structure lacks as zero.
 *
 * Capabilities count only in the initial user namespace. The sender of a request must have
 * them, and so must whoever opened its socket unless the sender names a destination. A
 * request is checked whole. If it is refused, nothing changes, and with NETLINK_EXT_ACK the
 * error has a text that says why (a dump's only where the kernel allows, as 6.12 does):
 *
 *	EPERM	a capability is missing
 *	EINVAL	an attribute is malformed, not one of the command's, or has a bad value
 *	ERANGE	an attribute has the wrong length
 *	ENOMEM	there is no memory for it
 *
 * An unknown command, or NLM_F_DUMP where it does not belong or missing, gives EOPNOTSUPP.
 */
#ifndef _UAPI_LATMON_NETLINK_H
#define _UAPI_LATMON_NETLINK_H

#include <latmon/uapi.h>

#define LATMON_NL_FAMILY  "latmon"
#define LATMON_NL_VERSION 1 /* changes only if a program written for the last would break */

/*
 * Alerts
 * ======
 *
 * The outliers and missed cycles of a monitor started with LATMON_CONFIG_ALERT go to this
 * multicast group, whatever becomes of them in its rings. Joining takes CAP_SYS_ADMIN.
 * Where the module cannot enforce that, it logs why, and LATMON_IOC_START fails with
 * EOPNOTSUPP for such a monitor.
 *
 * A monitor's alert begins a window of LATMON_ALERT_WINDOW_NS, unless one is open. The
 * first LATMON_ALERT_BURST outliers in a window are sent. A later one is sent only if it is
 * over twice as long as any of those sent in it, so that a storm hides no great spike.
 * The rest are suppressed, as are any that come faster than the kernel can send them.
 *
 * Each suppressed outlier is counted in exactly one message: the next alert, or else one
 * without a record, about a window after the last alert or when the monitor stops. So the
 * records and the counts add up to the monitor's outliers, unless the listener's socket
 * overruns, which recv() reports with ENOBUFS. Unloading the module ends all memberships.
 */
#define LATMON_NL_ALERTS "alerts"

#define LATMON_ALERT_BURST     10
#define LATMON_ALERT_WINDOW_NS 1000000000ULL

/**
 * enum latmon_nl_command - the commands, with their attributes less "LATMON_NLA_"
 * @LATMON_NL_UNSPEC: not used
 * @LATMON_NL_GET_DEFAULTS: Needs CAP_PERFMON or CAP_SYS_ADMIN, and takes no attribute. The
 *	reply has the CONFIG and CPUS that a monitor would begin with if it were opened now.
 * @LATMON_NL_SET_DEFAULTS: Needs CAP_SYS_ADMIN. Takes any of the DEFAULT_ attributes, and
 *	sets them at once. Open monitors do not change. There is no reply but the ack.
 * @LATMON_NL_GET_MONITORS: A dump (NLM_F_DUMP). Needs CAP_PERFMON or CAP_SYS_ADMIN, and takes
 *	no attribute. Gives a message of up to 16 KiB for each open monitor, by rising id,
 *	with ID, STATE, the OWNER_ attributes, CONFIG and CPUS. One that was started also has
 *	a RULE for each rule of its filter, any TRAITS, START_NS, MEMORY, PRODUCED, LOST and
 *	UNTRACKED, and with LATMON_CONFIG_ALERT, SENT and SUPPRESSED. Counters run from its start.
 *	Task ids are those of the PID namespace of whoever reads the dump.
 * @LATMON_NL_ALERT: Only from the kernel, in up to 32 KiB. Has ID and SUPPRESSED, which here
 *	counts from the monitor's previous message. Unless it only reports that count, it has
 *	a RECORD or a DELAY, and a SYMBOL for each kernel frame in it that has a name. Task ids
 *	are those of the initial PID namespace, whoever opened the monitor.
 */
enum latmon_nl_command {
	LATMON_NL_UNSPEC = 0,
	LATMON_NL_GET_DEFAULTS = 1,
	LATMON_NL_SET_DEFAULTS = 2,
	LATMON_NL_GET_MONITORS = 3,
	LATMON_NL_ALERT = 4,
};

/* Strings end in NUL. Payloads are only aligned to 4 bytes, so copy them out. */
enum latmon_nl_attribute {
	LATMON_NLA_UNSPEC = 0,

	/* Each is the module parameter of the same name. */
	LATMON_NLA_DEFAULT_CPUS = 1,		       /* string: a CPU list, "all" or "isolated" */
	LATMON_NLA_DEFAULT_PERIOD_US = 2,	       /* u32; also sets LATMON_CONFIG_NOHZ_FULL */
	LATMON_NLA_DEFAULT_THRESHOLD_US = 3,	       /* u32: for all but what the next is for */
	LATMON_NLA_DEFAULT_PREEMPTED_THRESHOLD_US = 4, /* u32: ordinary tasks' stalls too */
	LATMON_NLA_DEFAULT_RING_KB = 5,		       /* u32 */

	LATMON_NLA_PAD = 16,
	LATMON_NLA_CONFIG = 17, /* struct latmon_config */
	LATMON_NLA_CPUS = 18,	/* the selection, as the bitmap of struct latmon_cpus */
	LATMON_NLA_ID = 19,	/* u32: as in struct latmon_info */
	LATMON_NLA_STATE = 20,	/* u32: an enum latmon_state */

	/* The process that opened the device. Others may have inherited the file since. */
	LATMON_NLA_OWNER_PID = 21,  /* u32: LATMON_NONE if it is gone, or has no id here */
	LATMON_NLA_OWNER_UID = 22,  /* u32: its effective one, when it opened the device */
	LATMON_NLA_OWNER_COMM = 23, /* string: its name now, or if it is gone, then */

	LATMON_NLA_RULE = 24,	    /* struct latmon_nl_rule; repeats */
	LATMON_NLA_START_NS = 25,   /* u64: when it was started */
	LATMON_NLA_MEMORY = 26,	    /* u64: as in struct latmon_info */
	LATMON_NLA_PRODUCED = 27,   /* u64: records offered to its rings */
	LATMON_NLA_LOST = 28,	    /* u64: those of them that were dropped */
	LATMON_NLA_UNTRACKED = 29,  /* u64: as in struct latmon_snapshot */
	LATMON_NLA_SENT = 30,	    /* u64: outliers multicast, whether or not anyone listened */
	LATMON_NLA_SUPPRESSED = 31, /* u64: outliers not multicast */

	LATMON_NLA_RECORD = 32, /* struct latmon_wait or latmon_tick, with causes and stacks */
	LATMON_NLA_SYMBOL = 33, /* struct latmon_symbol; repeats; none under lockdown */
	LATMON_NLA_DELAY = 34,	/* a record of any later type, such as a stall; likewise */
	LATMON_NLA_TRAITS = 35, /* struct latmon_traits */
};

/**
 * struct latmon_nl_rule - one rule of a monitor's filter
 * @type: an &enum latmon_rule_type. LATMON_RULE_CGROUP_PATH reads as LATMON_RULE_CGROUP, with
 *	the cgroup that it matched last.
 * @id: the process or thread; LATMON_NONE if it is gone or has no id here, and for a cgroup
 * @cgroup_id: for LATMON_RULE_CGROUP, as in &struct latmon_task; otherwise 0
 */
struct latmon_nl_rule {
	__u32 type;
	__u32 id;
	__aligned_u64 cgroup_id;
};

#endif /* _UAPI_LATMON_NETLINK_H */
