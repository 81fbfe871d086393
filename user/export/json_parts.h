/* SPDX-License-Identifier: GPL-2.0 */
/* The pieces that all JSON documents are built from. */
#ifndef LATMON_EXPORT_JSON_PARTS_H
#define LATMON_EXPORT_JSON_PARTS_H

#include "export/json.h"

#define JSON_SCHEMA 1

/* These three take their arguments' references, and pass a failure on as NULL. */
json_t *json_append(json_t *array, json_t *value);
json_t *json_put(json_t *object, const char *key, json_t *value);
json_t *json_join(json_t *object, json_t *more);

/* For capture_warnings() and diff_warnings(). @array points to a json_t *. */
void json_append_warning(void *array, const char *text);

json_t *json_integer_if(bool known, uint64_t value);
json_t *json_of_id(uint32_t id);
json_t *json_text(const char *text);
json_t *json_of_hist(struct hist_view view);
json_t *json_of_cpus(const struct cpuset *cpus);
json_t *json_of_cgroup(uint64_t id, const struct names *names);
json_t *json_with_task(json_t *object, const struct latmon_task *task, bool known,
		       const struct names *names);

/* The stretch of time that @stats covers, and all that is missing from it. */
json_t *json_with_coverage(json_t *object, const struct stats *stats);

#endif
