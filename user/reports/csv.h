/* SPDX-License-Identifier: GPL-2.0 */
/* The cells that several reports' CSV has. */
#ifndef LATMON_REPORTS_CSV_H
#define LATMON_REPORTS_CSV_H

#include "format/csv.h"
#include "record/hist.h"
#include "record/names.h"
#include "source/info.h"

/* The cells tid, pid, comm and cgroup. Unless @known, only the cgroup is filled. */
void csv_task(struct csv *csv, const struct latmon_task *task, bool known,
	      const struct names *names);

/* The cells cause and name, then those of its task. All are empty for NULL. */
void csv_cause(struct csv *csv, const struct latmon_cause *cause, const struct names *names);

/* In ISO 8601 and UTC; empty if the source has no wall clock. */
void csv_wall_time(struct csv *csv, const struct capture_info *info, uint64_t time_ns);

/* The cells count, sum_ns, min_ns, p50_ns, p90_ns, p99_ns, p999_ns and max_ns. */
void csv_hist(struct csv *csv, struct hist_view view);

#endif
