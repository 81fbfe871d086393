// SPDX-License-Identifier: GPL-2.0
#include "export/json_parts.h"
#include "export/machine.h"

json_t *json_of_settings(const struct latmon_config *config, const struct cpuset *cpus)
{
	json_t *flags = json_array();

	for (uint32_t flag = 1; flag; flag <<= 1)
		if (flag_name(config->flags & flag))
			flags = json_append(flags, json_string(flag_name(flag)));
	return json_put(json_of_config(config, cpus), "flags", flags);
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
		json_t *object = json_pack("{ss so}", "type", rule_name(rule->type), "id",
					   json_of_id(rule->id));

		rules = json_append(rules,
				    json_join(object, json_of_cgroup(rule->cgroup_id, names)));
	}
	return rules;
}

static json_t *monitor_object(const struct monitor_status *monitor, const struct names *names)
{
	const bool started = monitor->state != LATMON_STATE_NEW;
	const bool alerts = monitor->config.flags & LATMON_CONFIG_ALERT;
	json_t *object = json_pack("{sI ss so}", "id", (json_int_t)monitor->id, "state",
				   state_name(monitor->state), "owner", owner_object(monitor));

	object = json_join(object, json_of_settings(&monitor->config, &monitor->cpus));
	json_object_del(object, "schema");
	object = json_put(object, "filter", started ? filter_array(monitor, names) : json_null());
	object = json_put(object, "start_ns", json_integer_if(started, monitor->start_ns));
	object = json_put(object, "memory", json_integer(monitor->memory));
	object = json_put(object, "produced", json_integer(monitor->produced));
	object = json_put(object, "lost", json_integer(monitor->lost));
	object = json_put(object, "untracked", json_integer(monitor->untracked));
	object = json_put(object, "alerts_sent", json_integer_if(alerts, monitor->alerts_sent));
	return json_put(object, "alerts_suppressed",
			json_integer_if(alerts, monitor->alerts_suppressed));
}

json_t *json_of_status(const struct status *status, const struct names *names)
{
	json_t *monitors = json_array();

	for (size_t i = 0; i < status->count; i++)
		monitors = json_append(monitors, monitor_object(&status->monitors[i], names));
	return json_pack("{si so}", "schema", JSON_SCHEMA, "monitors", monitors);
}

json_t *json_of_alerts_start(uint64_t time_ns, uint64_t realtime_ns)
{
	return json_pack("{ss si sI sI}", "type", "start", "schema", JSON_SCHEMA, "time_ns",
			 (json_int_t)time_ns, "realtime_ns", (json_int_t)realtime_ns);
}

json_t *json_of_alert(const struct alert *alert)
{
	json_t *object;

	if (alert->overrun)
		return json_pack("{ss}", "type", "overrun");
	object = alert->record ? json_of_record(alert->record, alert->names) : json_null();
	if (json_is_null(object))
		object = json_pack("{ss}", "type", "suppressed");
	object = json_put(object, "monitor", json_integer(alert->monitor_id));
	return json_put(object, "suppressed", json_integer(alert->suppressed));
}

json_t *json_of_alert_totals(const struct alert_totals *totals)
{
	return json_pack("{ss sI sI sI}", "type", "end", "delivered", (json_int_t)totals->delivered,
			 "suppressed", (json_int_t)totals->suppressed, "overruns",
			 (json_int_t)totals->overruns);
}
