/* SPDX-License-Identifier: GPL-2.0 */
/* Histograms and rows made from records, for a source that has no snapshots. */
#ifndef LATMON_RECORD_OUTLIER_COUNTS_H
#define LATMON_RECORD_OUTLIER_COUNTS_H

#include "base/cpuset.h"
#include "record/record.h"

/* All zeros is empty. */
struct outlier_counts {
	struct interval interval; /* its CPUs and rows, until the next change */
	struct latmon_cpu_stats *cpus;
	struct latmon_row *rows;
	uint16_t cpu_places[CPUSET_LIMIT]; /* one more than the index in @cpus */
	struct row_place *row_places;
};

/* Makes a CPU show even if it has no record. */
struct latmon_cpu_stats *outlier_counts_add_cpu(struct outlier_counts *counts, unsigned int cpu);

void outlier_counts_add(struct outlier_counts *counts, const struct latmon_record *record);
void outlier_counts_clear(struct outlier_counts *counts);

#endif
