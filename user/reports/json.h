/* SPDX-License-Identifier: GPL-2.0 */
/* JSON, as docs/json.md specifies it. Builders return a new reference. */
#ifndef LATMON_REPORTS_JSON_H
#define LATMON_REPORTS_JSON_H

#include "format/json.h"
#include "record/names.h"
#include "record/stats.h"

#define JSON_SCHEMA 1

json_t *json_of_config(const struct latmon_config *config, const struct cpuset *cpus);

/* JSON's null for a record of an unknown type. */
json_t *json_of_record(const struct latmon_record *record, const struct names *names);

json_t *json_of_id(uint32_t id);
json_t *json_of_syscall(uint32_t nr, const struct names *names);
json_t *json_of_reasons(const uint64_t *stall_ns);
json_t *json_of_hist(struct hist_view view);
json_t *json_of_cpus(const struct cpuset *cpus);
json_t *json_of_cgroup(uint64_t id, const struct names *names);
json_t *json_with_task(json_t *object, const struct latmon_task *task, bool known,
		       const struct names *names);

/* The task keys, null where merged tasks differ, with "tasks", "own" and "name". */
json_t *json_with_culprit(json_t *object, const struct latmon_cause *cause,
			  const struct names *names);

/* The stretch of time that @stats covers, and all that is missing from it. */
json_t *json_with_coverage(json_t *object, const struct stats *stats);

#endif
