// SPDX-License-Identifier: GPL-2.0
#include "base/duration.h"
#include "base/text.h"
#include "reports/narrowed_warnings.h"

static const struct {
	uint32_t flag;
	const char *text;
} notes[] = {
	{ NARROWED_TO_OUTLIERS,
	  "the file has no histograms of just this part, so counts and percentiles are those of its outliers" },
	{ NARROWED_CHANGED_TASKS,
	  "a chosen thread changed its name, policy or priority; in that interval the histograms go by its last" },
	{ NARROWED_SHARED_ROWS,
	  "some tasks had no row of their own, so the histograms leave them out; raise task_rows" },
	{ NARROWED_UNLISTED,
	  "the file lists only the longest delays that were unfinished at its end; the rest are left out" },
	{ NARROWED_HIGHER_THRESHOLD,
	  "it was recorded with a threshold above --threshold, and has no outliers below its own" },
	{ NARROWED_WITHOUT_CALLS, NO_CALLS ", so their figures are left out" },
	{ NARROWED_WITHOUT_SCOPES, NO_SCOPES ", so scopes are left out" },
};

void narrowed_warnings(const struct capture_info *info,
		       void (*warn)(void *context, const char *text), void *context)
{
	const struct capture_description *description = &info->description;

	if (capture_by_rows(info))
		warn(context,
		     "percentiles are from the tasks' own histograms, so only within 50%; ticks and switches are every task's");
	if (capture_lacks_rows(info))
		warn(context,
		     "a task's histograms are for all CPUs, so figures by task and cgroup are left out");
	if (capture_uncounted_ns(info))
		warn(context,
		     text_printf(
			     "histograms and totals cover %s of these %s, as they come in whole intervals; outliers cover all of it",
			     duration_text(description->counted_ns).text,
			     duration_text(description->end_ns - description->start_ns).text)
			     .text);
	for (size_t i = 0; i < ARRAY_SIZE(notes); i++)
		if (description->narrowed & notes[i].flag)
			warn(context, notes[i].text);
}
