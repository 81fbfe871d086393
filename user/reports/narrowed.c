// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "base/text.h"
#include "record/marks.h"
#include "reports/narrowed.h"

#define NO_CALLS  "system calls are counted for whole intervals and CPUs, not for tasks"
#define NO_SCOPES "marks name no CPU, nor a thread in another PID namespace"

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

int narrowed_check(const struct capture_info *info, const struct view *view, enum format format,
		   struct error *error)
{
	const uint32_t narrowed = info->description.narrowed;
	const bool hist = view == &hist_capture_view;
	const char *why = NULL;

	if ((view->needs & LATMON_CONFIG_SYSCALLS) && (narrowed & NARROWED_WITHOUT_CALLS))
		why = NO_CALLS;
	else if ((view->needs & CAPTURE_SCOPES) && (narrowed & NARROWED_WITHOUT_SCOPES))
		why = NO_SCOPES;
	else if (hist && capture_lacks_rows(info) && (view_breakdowns & ~BY_CPU))
		why = "a task's histograms are for all CPUs; leave out --cpus or --by";
	else if (hist && capture_by_rows(info) && (view_breakdowns & BY_CPU))
		why = "a CPU's histograms are for all tasks; leave out the filter or --by cpu";
	else if (hist && capture_by_rows(info) && !(FORMAT_BIT(format) & FORMATS_TABULAR))
		why = "a task's histograms are too coarse for this format; record with the filter instead";
	if (!why)
		return 0;
	return error_set(error, ENODATA, "the %s view cannot be narrowed like this: %s", view->name,
			 why);
}
