/* SPDX-License-Identifier: GPL-2.0 */
/* The machine's monitors, defaults and alerts, as text and as JSON. */
#ifndef LATMON_EXPORT_MACHINE_H
#define LATMON_EXPORT_MACHINE_H

#include <time.h>

#include "export/json.h"
#include "lib/netlink.h"

struct alert_totals {
	uint64_t delivered, suppressed, overruns;
};

const char *state_name(unsigned int state); /* "new", "running", "stopped" */
const char *rule_name(unsigned int type);   /* "pid", "tid", "cgroup", "descendants" */

/* The name of one LATMON_CONFIG_ flag, or NULL. */
const char *flag_name(uint32_t flag);

void plain_write_status(FILE *out, const struct status *status, const struct names *names);
void plain_write_alert(FILE *out, const struct alert *alert);
void plain_write_alert_totals(FILE *out, const struct alert_totals *totals);

json_t *json_of_status(const struct status *status, const struct names *names);
json_t *json_of_settings(const struct latmon_config *config, const struct cpuset *cpus);
json_t *json_of_alerts_start(uint64_t time_ns, uint64_t realtime_ns);
json_t *json_of_alert(const struct alert *alert);
json_t *json_of_alert_totals(const struct alert_totals *totals);

#endif
