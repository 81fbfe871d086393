// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "record/marks.h"
#include "reports/narrowed.h"
#include "reports/narrowed_warnings.h"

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
