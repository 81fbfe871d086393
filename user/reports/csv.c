// SPDX-License-Identifier: GPL-2.0
#include "base/calendar.h"
#include "record/labels.h"
#include "reports/csv.h"

static const struct latmon_task no_task;

void csv_task(struct csv *csv, const struct latmon_task *task, bool known,
	      const struct names *names)
{
	csv_id(csv, known ? task->tid : LATMON_NONE);
	csv_id(csv, known ? task->pid : LATMON_NONE);
	csv_text(csv, known ? task->comm : NULL);
	csv_text(csv, names_cgroup(names, task->cgroup_id) ?:
			      task->cgroup_id ? cgroup_label(names, task->cgroup_id).text :
						NULL);
}

void csv_cause(struct csv *csv, const struct latmon_cause *cause, const struct names *names)
{
	csv_text(csv, cause ? cause_name(cause->type) : NULL);
	csv_text(csv, cause ? cause->name : NULL);
	csv_task(csv, cause ? &cause->task : &no_task, cause && cause_names_task(cause), names);
}

void csv_wall_time(struct csv *csv, const struct capture_info *info, uint64_t time_ns)
{
	const uint64_t wall_ns = capture_wall_time(info, time_ns);

	csv_text(csv, wall_ns ? calendar_utc(wall_ns).text : NULL);
}

void csv_hist(struct csv *csv, struct hist_view view)
{
	static const double percents[] = { 0, 50, 90, 99, 99.9, 100 };

	csv_number(csv, view.totals.count);
	csv_number(csv, view.totals.sum_ns);
	for (size_t i = 0; i < ARRAY_SIZE(percents); i++)
		csv_number_if(csv, view.totals.count, hist_percentile(view, percents[i]));
}
