// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "base/duration.h"
#include "base/text.h"
#include "reports/events/text.h"
#include "reports/narrowed_warnings.h"
#include "reports/warnings.h"

struct warner {
	void (*warn)(void *context, const char *text);
	void *context;
};

static __printf(3, 4) void warn_if(struct warner warner, bool applies, const char *format, ...)
{
	va_list arguments;
	char text[256];

	if (!applies)
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	warner.warn(warner.context, text);
}

void capture_warnings(const struct capture_info *info,
		      void (*warn)(void *context, const char *text), void *context)
{
	const struct warner warner = { warn, context };
	bool dump = info->is_dump;

	warn_if(warner, info->cut && !dump, "the capture is cut short; this covers %s %s",
		info->description.narrowed & NARROWED_BY_TIME ? "only" : "its first",
		duration_text(info->end_ns - info->description.start_ns).text);
	warn_if(warner, info->cut && dump, "the dump is cut short; its last line is left out");
	warn_if(warner, info->unended,
		"the dump's last line has no end, so its last value may be cut short");
	warn_if(warner, info->skipped,
		dump ? "damaged lines left out: %s" : "blocks from a newer latmon left out: %s",
		count_text(info->skipped).text);
	warn_if(warner, info->has_trailer, "what follows the end of the capture is left out");
	warn_if(warner, info->headless,
		"the dump lacks its first line, so its settings and wall time are unknown");
	warn_if(warner, info->restarts, "the dump holds %s runs, which are read as one",
		count_text(info->restarts + 1).text);
	warn_if(warner, capture_gaps(info),
		info->description.config.flags & LATMON_CONFIG_OVERWRITE ?
			"records lost to a ring that was full, or frozen for an earlier capture: %s" :
			"records lost to a full ring: %s; to lose fewer, raise --ring-size",
		count_text(capture_gaps(info)).text);
	warn_if(warner, info->thinned, "outliers thinned out: %s; " THINNING_ADVICE,
		count_text(info->thinned).text);
	narrowed_warnings(info, warn, context);
}
