// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "base/duration.h"
#include "base/text.h"
#include "record/labels.h"
#include "source/module/settings.h"

#define DEFAULT_RING_SIZE (512U << 10)
#define ALL_RINGS_SIZE	  (256U << 20)

void settings_init(struct settings *settings)
{
	*settings = (struct settings){ .all_cpus = true };
	settings->config = (struct latmon_config){
		.size = sizeof(settings->config),
		.flags = LATMON_CONFIG_CAUSES | LATMON_CONFIG_STOLEN | LATMON_CONFIG_STALLS |
			 LATMON_CONFIG_INTERRUPTIONS,
		.period_ns = NS_PER_MS,
		.threshold_ns[LATMON_KIND_WAKEUP] = NS_PER_MS,
		/* Ordinary time slices cause preempted waits of several milliseconds. */
		.threshold_ns[LATMON_KIND_PREEMPTED] = 20 * NS_PER_MS,
		.threshold_ns[LATMON_KIND_TICK] = NS_PER_MS,
		.ring_size = DEFAULT_RING_SIZE,
		.syscall_threshold_ns = LATMON_NEVER,
		.later_threshold_ns[LATMON_KIND_STALL] = 20 * NS_PER_MS,
		.later_threshold_ns[LATMON_KIND_INTERRUPTION] = NS_PER_MS,
		.rt_threshold_ns[LATMON_KIND_PREEMPTED] = NS_PER_MS,
		.rt_threshold_ns[LATMON_KIND_STALL] = NS_PER_MS,
	};
}

void config_lower_thresholds(struct latmon_config *config, uint64_t ns)
{
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++)
		if (LATMON_THRESHOLD(config, kind) != LATMON_NEVER)
			LATMON_THRESHOLD(config, kind) = MIN(LATMON_THRESHOLD(config, kind), ns);
}

void config_imply_kinds(struct latmon_config *config)
{
	config->flags |= latmon_implied_flags(config);
}

unsigned int settings_cpu_count(const struct settings *settings)
{
	unsigned int count = settings->all_cpus ? CPUSET_LIMIT : cpuset_count(&settings->cpus);
	struct cpuset present;

	/* A virtual machine often has far more possible CPUs than it will ever get. */
	cpuset_read(&present, "present");
	return MAX(MIN(count, cpuset_count(&present)), 1);
}

uint32_t settings_fit_ring_size(const struct settings *settings, uint32_t size)
{
	const unsigned int cpus = settings_cpu_count(settings);

	while (size > ALL_RINGS_SIZE / cpus && size > DEFAULT_RING_SIZE)
		size /= 2;
	return size;
}

int settings_add_rule(struct settings *settings, struct filter_rule rule, struct error *error)
{
	if (settings->rule_count == LATMON_MAX_RULES)
		return error_set(
			error, E2BIG,
			"a filter holds at most %d processes, threads and cgroups; put them in one cgroup",
			LATMON_MAX_RULES);
	settings->rules[settings->rule_count++] = rule;
	return 0;
}

void rule_describe(char *buffer, size_t size, const struct filter_rule *rule)
{
	text_append(buffer, size, "%s", *buffer ? ", " : "");
	if (rule->type == LATMON_RULE_CGROUP)
		text_append(buffer, size, "cgroup %s", rule->cgroup);
	else
		text_append(buffer, size, "%s %d%s",
			    rule->type == LATMON_RULE_THREAD ? "thread" : "process", rule->id,
			    rule->type == LATMON_RULE_DESCENDANTS ? " and its descendants" : "");
}

void traits_describe(char *buffer, size_t size, const struct latmon_traits *traits)
{
	const char *before = *buffer || *traits->globs[0] ? ", only " : "only ";

	for (unsigned int i = 0; i < LATMON_MAX_GLOBS && *traits->globs[i]; i++)
		text_append(buffer, size, "%snamed %.*s", *buffer ? ", " : "", LATMON_GLOB_LEN,
			    traits->globs[i]);
	for (uint32_t left = traits->policies; left; left &= left - 1, before = " or ")
		text_append(buffer, size, "%s%s", before, policy_name(__builtin_ctz(left)));
	if (traits->min_prio)
		text_append(buffer, size, "%sonly priority %u and up", *buffer ? ", " : "",
			    traits->min_prio);
}
