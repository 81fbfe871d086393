// SPDX-License-Identifier: GPL-2.0
#include "record/trim.h"

static void trim_switch(struct latmon_switch *change, uint64_t age_ns)
{
	if (change->off_cpu_ns > age_ns)
		change->off_cpu_ns = 0;
	if (change->wait_ns <= age_ns)
		return;
	change->flags &= ~(LATMON_SWITCH_NEXT_WOKEN | LATMON_SWITCH_NEXT_PREEMPTED);
	change->wait_ns = 0;
	change->moved_ns = 0;
	change->from_cpu = 0;
	change->waker_tid = LATMON_NONE;
	change->waker_cpu = LATMON_NONE;
}

bool record_trim(struct latmon_record *record, uint64_t start_ns)
{
	const uint64_t age_ns = record_time(record) - start_ns;
	struct latmon_sample *sample = record_as_sample(record) ? (void *)record : NULL;

	if (record_as_switch(record))
		trim_switch((void *)record, age_ns);
	if (!sample || sample->off_cpu_ns <= age_ns)
		return true;
	sample->off_cpu_ns = 0;
	return record->type != LATMON_RECORD_BLOCK;
}
