// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "reports/page/samples.h"

void sample_history_add(struct sample_history *history, const struct latmon_record *record)
{
	const struct latmon_sample *sample = record_as_sample(record);
	struct past_sample *past = &history->ring[history->count % HISTORY_SAMPLES];

	if (record->type != LATMON_RECORD_SAMPLE || !sample->task.tid ||
	    !(sample->kernel.depth + sample->user.depth))
		return;
	if (record->size > past->room) {
		past->room = record->size;
		past->record = xrealloc(past->record, past->room);
	}
	memcpy(past->record, record, record->size);
	past->time_ns = sample->time_ns;
	past->tid = sample->task.tid;
	history->count++;
}

bool sample_history_is_due(const struct sample_history *history)
{
	return history->count - history->settled_count >= HISTORY_SAMPLES / 4;
}

void sample_history_settle(struct sample_history *history)
{
	history->settled_count = history->count;
}

void sample_history_clear(struct sample_history *history)
{
	for (size_t i = 0; i < HISTORY_SAMPLES; i++)
		free(history->ring[i].record);
}

static int compare_frames(const struct latmon_sample *a, struct latmon_stack of_a,
			  const struct latmon_sample *b, struct latmon_stack of_b)
{
	return three_way(of_a.depth, of_b.depth) ?:
		       memcmp(record_frames(&a->header, of_a), record_frames(&b->header, of_b),
			      of_a.depth * sizeof(__u64));
}

static int by_stack(const void *one, const void *other)
{
	const struct latmon_sample *a = record_as_sample(((const struct past_sample *)one)->record);
	const struct latmon_sample *b =
		record_as_sample(((const struct past_sample *)other)->record);

	return compare_frames(a, a->kernel, b, b->kernel) ?: compare_frames(a, a->user, b, b->user);
}

struct sampled_stack sample_history_find(const struct sample_history *history, uint32_t tid,
					 struct time_range range)
{
	const struct latmon_record *commonest = NULL;
	struct sampled_stack stack = {};
	struct past_sample *found = NULL;

	for (size_t i = 0; i < MIN(history->count, HISTORY_SAMPLES); i++) {
		const struct past_sample *past = &history->ring[i];

		if (past->tid == tid && past->time_ns >= range.start_ns &&
		    past->time_ns <= range.end_ns)
			*array_append(found, stack.total) = *past;
	}
	if (!found)
		return stack;
	qsort(found, stack.total, sizeof(*found), by_stack);
	for (unsigned int i = 0, run = 0; i < stack.total; i++) {
		run = i && !by_stack(&found[i], &found[i - 1]) ? run + 1 : 1;
		if (run > stack.count) {
			stack.count = run;
			commonest = found[i].record;
		}
	}
	stack.sample = commonest ? record_copy(commonest) : NULL;
	free(found);
	return stack;
}
