// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "reports/summary/worst.h"

static const unsigned int record_types[OUTLIER_TYPES] = {
	[OUTLIER_CYCLE] = LATMON_RECORD_CYCLE, [OUTLIER_WAIT] = LATMON_RECORD_WAIT,
	[OUTLIER_STALL] = LATMON_RECORD_STALL, [OUTLIER_INTERRUPTION] = LATMON_RECORD_INTERRUPTION,
	[OUTLIER_TICK] = LATMON_RECORD_TICK,
};

const char *outlier_type_name(enum outlier_type type)
{
	return record_layout(record_types[type])->name;
}

static void insert(struct worst *worst, const struct latmon_record *record)
{
	size_t place = MIN(worst->seen, WORST_KEPT);
	struct latmon_record **records = worst->records;

	worst->seen++;
	for (; place && record_delay(records[place - 1]) < record_delay(record); place--)
		records[place] = records[place - 1];
	records[place] = record_copy(record);
	free(records[WORST_KEPT]);
	records[WORST_KEPT] = NULL;
}

void worst_add(struct worst *all, const struct latmon_record *record)
{
	for (enum outlier_type type = 0; type < OUTLIER_TYPES; type++)
		if (record->type == record_types[type])
			insert(&all[type], record);
}

void worst_finish(struct worst *all, const struct view_env *env)
{
	for_each_unfinished(wait, env->stats)
		if (wait_is_outlier(wait, &env->info->description.config))
			worst_add(all, &wait->header);
}

void worst_clear(struct worst *all)
{
	for (enum outlier_type type = 0; type < OUTLIER_TYPES; type++)
		for (size_t i = 0; i < WORST_KEPT; i++)
			free(all[type].records[i]);
}
