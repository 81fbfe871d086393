/* SPDX-License-Identifier: GPL-2.0 */
/* Where a task was during an outlier, by the sampler. A task that only holds a CPU has no other stack. */
#ifndef LATMON_REPORTS_PAGE_SAMPLES_H
#define LATMON_REPORTS_PAGE_SAMPLES_H

#include "reports/culprits/occupancy.h"

#define HISTORY_SAMPLES 8192

/* The latest samples. All zeros is empty. */
struct sample_history {
	struct past_sample {
		uint64_t time_ns;
		uint32_t tid;
		uint32_t room; /* of @record, which is reused, as samples come by the million */
		struct latmon_record *record;
	} ring[HISTORY_SAMPLES];
	uint64_t count, settled_count; /* ever, and at the latest sample_history_settle() */
};

/* Ignores other records. */
void sample_history_add(struct sample_history *history, const struct latmon_record *record);

/* Whether it is time to look up stacks, before their samples are overwritten; and saying so. */
bool sample_history_is_due(const struct sample_history *history);
void sample_history_settle(struct sample_history *history);

void sample_history_clear(struct sample_history *history);

struct sampled_stack {
	struct latmon_record *sample; /* to free(); NULL if there was none */
	unsigned int count, total;    /* the samples with its stack, and with any */
};

/* The commonest of a thread's stacks in @range. */
struct sampled_stack sample_history_find(const struct sample_history *history, uint32_t tid,
					 struct time_range range);

#endif
