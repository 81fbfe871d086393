// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "options/options.h"
#include "record/labels.h"
#include "record/record.h"
#include "reports/description.h"
#include "reports/events/text.h"
#include "reports/json.h"
#include "source/module/live_names.h"
#include "source/module/netlink.h"

static const char *const state_names[] = {
	[LATMON_STATE_NEW] = "new",
	[LATMON_STATE_RUNNING] = "running",
	[LATMON_STATE_STOPPED] = "stopped",
};

static const char *const rule_names[] = {
	[LATMON_RULE_PROCESS] = "pid",
	[LATMON_RULE_THREAD] = "tid",
	[LATMON_RULE_CGROUP] = "cgroup",
	[LATMON_RULE_DESCENDANTS] = "descendants",
};

static void write_title(const struct monitor_status *monitor)
{
	char comm[TEXT_SAFE_SIZE(LATMON_COMM_LEN)];

	printf("Monitor %u: %s", monitor->id,
	       text_sanitize(comm, sizeof(comm), monitor->owner_comm));
	if (monitor->owner_pid == LATMON_NONE)
		fputs(" (gone, or outside this PID namespace)", stdout);
	else
		printf(" %u", monitor->owner_pid);
	printf(", uid %u, ", monitor->owner_uid);
	if (monitor->state == LATMON_STATE_RUNNING)
		printf("running for %s\n",
		       duration_text(record_clock_ns() - monitor->start_ns).text);
	else
		fputs(monitor->state == LATMON_STATE_NEW ? "not started\n" : "stopped\n", stdout);
}

static void write_filter(const struct monitor_status *monitor, const struct names *names)
{
	char traits[512] = "", safe[TEXT_SAFE_SIZE(sizeof(traits))];

	traits_describe(traits, sizeof(traits), &monitor->traits);
	fputs(monitor->rule_count || *traits ? "Tasks:" : "Tasks: all", stdout);
	for (unsigned int i = 0; i < monitor->rule_count; i++) {
		const struct latmon_nl_rule *rule = &monitor->rules[i];

		fputs(i ? ", " : " ", stdout);
		if (rule->type == LATMON_RULE_CGROUP)
			printf("in %s", cgroup_label(names, rule->cgroup_id).text);
		else if (rule->id == LATMON_NONE)
			printf("%s -", name_in(rule_names, rule->type));
		else
			printf("%s %u", name_in(rule_names, rule->type), rule->id);
	}
	if (*traits)
		printf("%s %s", monitor->rule_count ? "," : "",
		       text_sanitize(safe, sizeof(safe), traits));
	putchar('\n');
}

static void write_counters(const struct monitor_status *monitor)
{
	printf("Memory: %s KiB\n", count_text(monitor->memory >> 10).text);
	printf("Records: %s produced, %s lost; waits untracked: %s\n",
	       count_text(monitor->produced).text, count_text(monitor->lost).text,
	       count_text(monitor->untracked).text);
	if (monitor->config.flags & LATMON_CONFIG_ALERT)
		printf("Alerts: %s sent, %s suppressed\n", count_text(monitor->alerts_sent).text,
		       count_text(monitor->alerts_suppressed).text);
}

static void write_status(const struct status *status, const struct names *names)
{
	if (!status->count)
		fputs("No monitor is open.\n", stdout);
	for (size_t i = 0; i < status->count; i++) {
		const struct monitor_status *monitor = &status->monitors[i];

		if (i)
			putchar('\n');
		write_title(monitor);
		plain_write_config(stdout, &monitor->config, &monitor->cpus);
		plain_write_flags(stdout, monitor->config.flags);
		if (monitor->state == LATMON_STATE_NEW)
			continue;
		write_filter(monitor, names);
		write_counters(monitor);
	}
}

static json_t *owner_object(const struct monitor_status *monitor)
{
	return json_pack("{so sI so}", "pid", json_of_id(monitor->owner_pid), "uid",
			 (json_int_t)monitor->owner_uid, "comm",
			 *monitor->owner_comm ? json_text(monitor->owner_comm) : json_string(""));
}

static json_t *filter_array(const struct monitor_status *monitor, const struct names *names)
{
	json_t *rules = json_array();

	for (unsigned int i = 0; i < monitor->rule_count; i++) {
		const struct latmon_nl_rule *rule = &monitor->rules[i];
		json_t *object = json_pack("{ss so}", "type", name_in(rule_names, rule->type), "id",
					   json_of_id(rule->id));

		json_append(rules, json_join(object, json_of_cgroup(rule->cgroup_id, names)));
	}
	return rules;
}

static json_t *json_of_traits(const struct latmon_traits *traits)
{
	json_t *comms = json_array(), *policies = json_array();

	for (unsigned int i = 0; i < LATMON_MAX_GLOBS && *traits->globs[i]; i++)
		json_append(comms, json_text(traits->globs[i]));
	for (uint32_t left = traits->policies; left; left &= left - 1)
		json_append(policies, json_string(policy_name(__builtin_ctz(left))));
	return json_pack("{so so so}", "comms", comms, "policies", policies, "min_prio",
			 json_integer_if(traits->min_prio, traits->min_prio));
}

static json_t *monitor_object(const struct monitor_status *monitor, const struct names *names)
{
	const bool started = monitor->state != LATMON_STATE_NEW;
	const bool alerts = monitor->config.flags & LATMON_CONFIG_ALERT;
	json_t *object =
		json_pack("{sI ss so}", "id", (json_int_t)monitor->id, "state",
			  name_in(state_names, monitor->state), "owner", owner_object(monitor));

	json_join(object, json_of_settings(&monitor->config, &monitor->cpus));
	json_object_del(object, "schema");
	json_put(object, "filter", started ? filter_array(monitor, names) : json_null());
	json_join(object, json_of_traits(&monitor->traits));
	json_put(object, "start_ns", json_integer_if(started, monitor->start_ns));
	json_put(object, "memory", json_integer(monitor->memory));
	json_put(object, "produced", json_integer(monitor->produced));
	json_put(object, "lost", json_integer(monitor->lost));
	json_put(object, "untracked", json_integer(monitor->untracked));
	json_put(object, "alerts_sent", json_integer_if(alerts, monitor->alerts_sent));
	return json_put(object, "alerts_suppressed",
			json_integer_if(alerts, monitor->alerts_suppressed));
}

static json_t *json_of_status(const struct status *status, const struct names *names)
{
	json_t *monitors = json_array();

	for (size_t i = 0; i < status->count; i++)
		json_append(monitors, monitor_object(&status->monitors[i], names));
	return json_pack("{si so}", "schema", JSON_SCHEMA, "monitors", monitors);
}

static int show_status(bool json, struct error *error)
{
	struct live_names live;
	struct status status;
	int err = status_read(&status, error);

	for (size_t i = 0; !err && i < status.count; i++)
		if (status.monitors[i].state == LATMON_STATE_NEW)
			config_imply_kinds(&status.monitors[i].config);
	live_names_init(&live, -1);
	if (!err && json)
		json_write_line(stdout, json_of_status(&status, &live.names));
	else if (!err)
		write_status(&status, &live.names);
	live_names_clear(&live);
	free(status.monitors);
	return err ?: flush_output(error);
}

int status_main(int argc, char **argv)
{
	bool json = false;
	const struct option_group groups[] = { { json_options, &json }, {} };
	const struct usage usage = {
		.program = "latmon status",
		.synopsis = "[OPTION]...",
		.description =
			"List the machine's monitors, each with its owner, settings, memory and losses.",
		.examples = "  latmon status --json | jq '.monitors[] | select(.lost > 0).owner'",
		.groups = groups,
	};
	struct error error;

	if (parse_options_only(&usage, argc, argv, &error) || show_status(json, &error))
		return print_failure(&error);
	return STATUS_DONE;
}
