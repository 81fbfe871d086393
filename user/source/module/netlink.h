/* SPDX-License-Identifier: GPL-2.0 */
/* What the whole machine shares, over netlink: its monitors, its defaults and its alerts. */
#ifndef LATMON_SOURCE_MODULE_NETLINK_H
#define LATMON_SOURCE_MODULE_NETLINK_H

#include <latmon/netlink.h>

#include "record/names.h"
#include "source/module/settings.h"

struct monitor_status {
	uint32_t id;
	uint32_t state;	    /* an enum latmon_state */
	uint32_t owner_pid; /* or LATMON_NONE */
	uint32_t owner_uid;
	char owner_comm[LATMON_COMM_LEN];
	struct latmon_config config;
	struct cpuset cpus;

	/* Zero until it is started. */
	unsigned int rule_count;
	struct latmon_nl_rule rules[LATMON_MAX_RULES];
	struct latmon_traits traits;
	uint64_t start_ns, memory;
	uint64_t produced, lost, untracked;
	uint64_t alerts_sent, alerts_suppressed;
};

struct status {
	struct monitor_status *monitors; /* every open one, by rising id */
	size_t count;
};

/* Opens no monitor of its own. The caller frees @status->monitors, after a failure too. */
int status_read(struct status *status, struct error *error);

/* The module's parameters. NULL, LATMON_NEVER and a size of 0 leave one as it is. */
struct defaults_change {
	const char *cpus;
	uint64_t period_ns, threshold_ns, preempted_threshold_ns; /* whole microseconds */
	uint32_t ring_size;
};

/* Sets the config and the CPUs that a monitor would begin with. */
int defaults_read(struct settings *settings, struct error *error);

/* All or nothing. */
int defaults_write(const struct defaults_change *change, struct error *error);

struct alert {
	bool overrun; /* messages were dropped about here; nothing else is set */
	uint32_t monitor_id;
	uint64_t suppressed;		    /* since that monitor's previous message */
	const struct latmon_record *record; /* valid, or NULL if there is only the count */
	const struct names *names;
};

struct alerts;

int alerts_open(struct alerts **result, struct error *error);
void alerts_close(struct alerts *alerts);

/* To poll. */
int alerts_fd(const struct alerts *alerts);

/*
 * Returns 1 with an @alert that lasts until the next call, or 0 if none is waiting. Fails once
 * the module has been unloaded.
 */
int alerts_next(struct alerts *alerts, struct alert *alert, struct error *error);

#endif
