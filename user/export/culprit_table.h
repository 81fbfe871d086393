/* SPDX-License-Identifier: GPL-2.0 */
/* Who delayed whom, in each format. */
#ifndef LATMON_EXPORT_CULPRIT_TABLE_H
#define LATMON_EXPORT_CULPRIT_TABLE_H

#include <jansson.h>
#include <stdio.h>

#include "analysis/culprits.h"
#include "lib/names.h"

struct culprit_table {
	const struct names *names;
	uint64_t total_ns;
	uint64_t waits;
	size_t count;
	const struct culprit *ranking[CULPRITS_MAX]; /* largest first */
};

/* Valid until @culprits changes. */
void culprit_table_fill(struct culprit_table *table, struct culprits *culprits,
			const struct names *names);

/* @limit is 0 for all. */
void plain_write_culprits(FILE *out, const struct culprit_table *table, size_t limit);
void csv_write_culprits(FILE *out, const struct culprit_table *table);

/* An array, or NULL without memory. */
json_t *json_of_culprits(const struct culprit_table *table, size_t limit);

/* A task with "ns", and an array of those. */
json_t *json_of_share(const struct latmon_task *task, uint64_t ns, const struct names *names);
json_t *json_of_victims(const struct victim *victims, unsigned int count,
			const struct names *names);

#endif
