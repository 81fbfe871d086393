// SPDX-License-Identifier: GPL-2.0
/* Which records are passed on. As in a monitor, ticks and switches are every task's. */
#include "record/marks.h"
#include "record/trim.h"
#include "source/builder.h"
#include "source/narrow/narrower.h"

static int pass(struct narrower *narrower, const struct latmon_record *record)
{
	if ((narrower->description.narrowed & NARROWED_TO_OUTLIERS) &&
	    (record_is_outlier(record) || record_as_lost(record)))
		outlier_counts_add(&narrower->counts, record);
	return narrower->next.record(narrower->next.context, record);
}

static bool overlaps(const struct narrower *narrower, uint64_t end_ns, uint64_t length_ns)
{
	return span_overlaps(&narrower->span, end_ns - MIN(end_ns, length_ns), end_ns);
}

static bool reaches_threshold(const struct narrower *narrower, uint64_t ns)
{
	return narrower->wanted.threshold_ns == LATMON_NEVER || ns >= narrower->wanted.threshold_ns;
}

/* Whatever the thresholds. One that reaches into the span is kept whole. */
bool narrower_has_delay(const struct narrower *narrower, const struct latmon_wait *wait)
{
	return narrower_has_cpu(narrower, wait->header.cpu) &&
	       overlaps(narrower, record_end(&wait->header), record_delay(&wait->header)) &&
	       narrower_has_task(narrower, &wait->task);
}

static bool has_outlier(const struct narrower *narrower, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_delay(record);

	if (wait ? !narrower_has_delay(narrower, wait) :
		   !overlaps(narrower, record_time(record), record_delay(record)))
		return false;
	return record_as_cycle(record) ||
	       (narrower_has_kind(narrower, wait ? wait->kind : LATMON_KIND_TICK) &&
		reaches_threshold(narrower, record_delay(record)));
}

/* A mark has no CPU, and of its thread only the ids. Losses may be anyone's. */
static bool has_mark(const struct narrower *narrower, const struct mark_record *mark)
{
	if (mark->kind > MARK_STOP)
		return true;
	if (narrower->by_task && !tasks_ever_have(&narrower->tasks, mark->tid))
		return false;
	/* The mark after the span tells of those that were lost in it. */
	return overlaps(narrower, mark->time_ns, 0) ||
	       (mark->lost && mark->time_ns >= narrower->span.from_ns);
}

/* What was lost may have ended after the span, and is told only with the CPU's next record. */
static bool has_loss(const struct narrower *narrower, const struct latmon_record *record)
{
	return record_time(record) >= narrower->span.from_ns &&
	       !(narrower->all_ended && cpuset_has(&narrower->past, record->cpu));
}

static bool has_record(const struct narrower *narrower, const struct latmon_record *record)
{
	const struct latmon_syscall *call = record_as_syscall(record);
	const struct latmon_task *task = record_task(record);

	if (record_is_outlier(record))
		return has_outlier(narrower, record);
	if (record_as_lost(record))
		return has_loss(narrower, record);
	if (record_as_wait_sample(record) && (narrower->description.narrowed & NARROWED_BY_OUTLIER))
		return false;
	if (call && !reaches_threshold(narrower, call->duration_ns))
		return false;
	return overlaps(narrower, record_time(record), call ? call->duration_ns : 0) &&
	       (!task || narrower_has_task(narrower, task));
}

static int add_switch(struct narrower *narrower, struct latmon_switch change)
{
	if (!narrower_has_task(narrower, &change.prev))
		change.flags &= ~LATMON_SWITCH_PREV_WATCHED;
	if (!narrower_has_task(narrower, &change.next))
		change.flags &= ~LATMON_SWITCH_NEXT_WATCHED;
	record_trim(&change.header, narrower->span.from_ns);
	return pass(narrower, &change.header);
}

static int add_sample(struct narrower *narrower, const struct latmon_sample *sample)
{
	const bool chosen = narrower_has_task(narrower, &sample->task);
	union record_builder copy;

	if (!chosen && !sample->missed)
		return 0;
	memcpy(&copy, sample, sample->header.size);
	if (!chosen)
		copy.sample.flags &= ~LATMON_SAMPLE_WATCHED;
	return record_trim(&copy.header, narrower->span.from_ns) ? pass(narrower, &copy.header) : 0;
}

/* A CPU that went idle before the span has no sample in it to say so. */
static void remember_idle(struct narrower *narrower, const struct latmon_sample *sample)
{
	while (sample->header.cpu >= narrower->idle_count)
		array_append(narrower->idle, narrower->idle_count);
	narrower->idle[sample->header.cpu] = (struct latmon_sample){
		.header = { LATMON_RECORD_SAMPLE, sizeof(*sample), sample->header.cpu },
		.time_ns = narrower->span.from_ns,
		.period_ns = sample->period_ns,
		.task = sample->task,
		.flags = sample->flags,
	};
}

static int pass_idle(struct narrower *narrower, uint32_t cpu)
{
	struct latmon_sample sample;

	if (cpu >= narrower->idle_count || !(narrower->idle[cpu].flags & LATMON_SAMPLE_STOPPED))
		return 0;
	sample = narrower->idle[cpu];
	narrower->idle[cpu].flags = 0;
	return add_sample(narrower, &sample);
}

int narrower_pass_idle(struct narrower *narrower)
{
	int err = 0;

	for (uint32_t cpu = 0; cpu < narrower->idle_count && !err; cpu++)
		err = pass_idle(narrower, cpu);
	return err;
}

static int add_ring_record(struct narrower *narrower, const struct latmon_record *record)
{
	if (!record_as_switch(record) && !record_as_sample(record))
		return has_record(narrower, record) ? pass(narrower, record) : 0;
	if (record->type == LATMON_RECORD_SAMPLE && record_time(record) < narrower->span.from_ns)
		remember_idle(narrower, record_as_sample(record));
	if (!overlaps(narrower, record_time(record), 0))
		return 0;
	return record_as_switch(record) ? add_switch(narrower, *record_as_switch(record)) :
					  add_sample(narrower, record_as_sample(record));
}

int narrower_add_record(void *context, const struct latmon_record *record)
{
	struct narrower *narrower = context;
	const uint64_t time_ns = record_time(record);
	const bool scopes = narrower->description.config.flags & CAPTURE_SCOPES;
	int err;

	if (record_as_site(record))
		return scopes ? pass(narrower, record) : 0;
	if (record_as_mark(record))
		return scopes && has_mark(narrower, record_as_mark(record)) ?
			       pass(narrower, record) :
			       0;
	if (record_as_clock(record))
		return time_ns > narrower->span.from_ns ? pass(narrower, record) : 0;
	if (!narrower_has_cpu(narrower, record->cpu))
		return 0;
	err = time_ns >= narrower->span.from_ns ? pass_idle(narrower, record->cpu) : 0;
	err = err ?: add_ring_record(narrower, record);
	if (time_ns >= narrower->span.to_ns)
		cpuset_add(&narrower->past, record->cpu);
	return err;
}
