// SPDX-License-Identifier: GPL-2.0
#include "doctor/diagnosis.h"
#include "export/json_parts.h"

static json_t *json_of_finding(const struct finding *finding)
{
	json_t *object = json_put(json_object(), "check", json_string(finding->check));

	object = json_put(object, "level", json_string(level_name(finding->level)));
	object = json_put(object, "summary", json_text(finding->summary));
	object = json_put(object, "why", json_text(finding->why));
	return json_put(object, "remedy", json_text(finding->remedy));
}

static json_t *json_of_trial(const struct trial *trial)
{
	const struct witness *witness = &trial->witness;
	const struct reading *reading = &trial->reading;
	json_t *object = json_put(json_object(), "wait", json_string(trial->name));

	object = json_put(object, "real_time", json_boolean(trial->real_time));
	object = json_put(object, "result", json_string(trial_result(trial)));
	object = json_put(object, "reason", json_text(trial->skipped ?: trial->disagreement));
	object = json_put(object, "rounds", json_integer(trial->rounds));
	object = json_put(object, "victim_ns",
			  json_integer_if(trial->rounds, witness->end_ns - witness->begin_ns));
	object = json_put(object, "least_ns", json_integer_if(trial->rounds, witness->least_ns));
	object = json_put(object, "delay_ns", json_integer_if(reading->waits, reading->delay_ns));
	object = json_put(object, "hog_ns", json_integer_if(reading->waits, reading->hog_ns));
	return json_put(object, "main_cause", json_text(reading->main_cause));
}

json_t *json_of_diagnosis(const struct findings *findings, const struct self_test *test)
{
	json_t *object = json_put(json_object(), "schema", json_integer(JSON_SCHEMA));
	json_t *list = json_array(), *trials = test ? json_array() : json_null();

	for (size_t i = 0; i < findings->count; i++)
		list = json_append(list, json_of_finding(&findings->list[i]));
	for (size_t i = 0; test && i < TRIALS; i++)
		trials = json_append(trials, json_of_trial(&test->trials[i]));
	object = json_put(object, "problems", json_integer(findings_at(findings, LEVEL_PROBLEM)));
	return json_put(json_put(object, "findings", list), "self_test", trials);
}
