/* SPDX-License-Identifier: GPL-2.0 */
/* What a monitor is asked to measure. */
#ifndef LATMON_SOURCE_MODULE_SETTINGS_H
#define LATMON_SOURCE_MODULE_SETTINGS_H

#include <latmon/uapi.h>

#include "base/cpuset.h"

struct filter_rule {
	enum latmon_rule_type type;
	int id;		    /* a process or thread */
	const char *cgroup; /* for LATMON_RULE_CGROUP: as for cgroup_open(); not owned */
};

struct settings {
	struct latmon_config config; /* flags, period, thresholds and ring size */
	bool all_cpus; /* every possible CPU, which follows hotplug; @cpus is then unused */
	struct cpuset cpus;
	unsigned int rule_count;
	struct filter_rule rules[LATMON_MAX_RULES];
	struct latmon_traits traits; /* its globs come first */
};

static inline bool settings_filter_tasks(const struct settings *settings)
{
	const struct latmon_traits *traits = &settings->traits;

	return settings->rule_count || *traits->globs[0] || traits->policies || traits->min_prio;
}

/* Appends ", process 412". Unsanitized. */
void rule_describe(char *buffer, size_t size, const struct filter_rule *rule);

/* Appends ", named a*, only fifo or rr, only priority 50 and up". Unsanitized. */
void traits_describe(char *buffer, size_t size, const struct latmon_traits *traits);

/* The tools' defaults: every CPU and task, causes, every kind, no rows, a period of 1 ms. */
void settings_init(struct settings *settings);

/* Lowers each threshold that is on to at most @ns. */
void config_lower_thresholds(struct latmon_config *config, uint64_t ns);

/* For a monitor that has not started: turns on the kinds that a read() would. */
void config_imply_kinds(struct latmon_config *config);

/* At least 1, and no more than the machine has. */
unsigned int settings_cpu_count(const struct settings *settings);

/* @size, a power of two, halved on large machines until all rings fit in 256 MiB. */
uint32_t settings_fit_ring_size(const struct settings *settings, uint32_t size);

int settings_add_rule(struct settings *settings, struct filter_rule rule, struct error *error);

#endif
