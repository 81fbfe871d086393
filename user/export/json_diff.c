// SPDX-License-Identifier: GPL-2.0
#include "export/description.h"
#include "export/diff.h"
#include "export/json_parts.h"

static json_t *estimate_object(struct estimate estimate)
{
	json_t *object = json_put(json_object(), "count", json_integer(estimate.count));

	object = json_put(object, "ns", json_integer_if(estimate.known, estimate.ns));
	object = json_put(object, "low_ns", json_integer_if(estimate.known, estimate.low_ns));
	return json_put(object, "high_ns", json_integer_if(estimate.known, estimate.high_ns));
}

static json_t *change_object(enum measure_group group, const char *name,
			     const struct change *change)
{
	json_t *object = json_pack("{ss so}", "group", group_name(group), "name", json_text(name));

	object = json_put(object, "percentile", json_real(change->percent));
	object = json_put(object, "verdict", json_string(verdict_name(change->verdict)));
	object = json_put(object, "samples_needed", json_integer(samples_needed(change->percent)));
	object = json_put(object, "old", estimate_object(change->old));
	return json_put(object, "new", estimate_object(change->new));
}

static json_t *change_array(const struct comparison *comparison)
{
	json_t *changes = json_array();

	for (unsigned int group = 0; group < GROUPS; group++)
		for_each_entry(measure, comparison->measures[group])
			for (unsigned int i = 0; i < comparison->percentile_count; i++)
				changes = json_append(changes, change_object(group, measure->name,
									     &measure->changes[i]));
	return changes;
}

static json_t *suspect_array(const struct comparison *comparison)
{
	const struct suspect *suspect = comparison->suspects;
	json_t *suspects = json_array();

	for (unsigned int i = 0; i < comparison->new_suspects; i++, suspect = suspect->hh.next)
		suspects = json_append(suspects, json_pack("{ss so sI}", "cause", suspect->cause,
							   "name", json_text(suspect->name.text),
							   "ns", (json_int_t)suspect->new_ns));
	return suspects;
}

static json_t *starved_object(const struct comparison *comparison)
{
	if (!comparison->starved_ns)
		return json_null();
	return json_pack("{so so sI}", "tid", json_of_id(comparison->starved.tid), "comm",
			 json_text(comparison->starved.comm), "ns",
			 (json_int_t)comparison->starved_ns);
}

static json_t *side_object(const struct diff *diff, enum side side)
{
	return json_put(json_of_capture(&diff->infos[side]), "file", json_text(diff->paths[side]));
}

json_t *json_of_diff(const struct diff *diff)
{
	const struct comparison *comparison = &diff->comparison;
	json_t *warnings = json_array();
	json_t *object =
		json_pack("{si sb si}", "schema", JSON_SCHEMA, "failed",
			  comparison_fails(comparison), "compared", comparison_count(comparison));

	diff_warnings(diff, json_append_warning, &warnings);
	object = json_put(object, "finding", json_text(diff_finding(diff).text));
	object = json_put(object, "warnings", warnings);
	object = json_put(object, "tolerance",
			  json_pack("{sf sI}", "percent", comparison->tolerance.percent, "ns",
				    (json_int_t)comparison->tolerance.ns));
	object = json_put(object, "changes", change_array(comparison));
	object = json_put(object, "new_culprits", suspect_array(comparison));
	object = json_put(object, "starved", starved_object(comparison));
	object = json_put(object, "old", side_object(diff, SIDE_OLD));
	return json_put(object, "new", side_object(diff, SIDE_NEW));
}
