// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <unistd.h>

#include "cli/progress.h"
#include "lib/clock.h"
#include "lib/text.h"

#define QUIET_NS  (500 * NS_PER_MS) /* quick work shows nothing */
#define REDRAW_NS (200 * NS_PER_MS)

void progress_begin(struct progress *progress, const char *activity, uint64_t total)
{
	*progress = (struct progress){
		.activity = activity,
		.total = total,
		.due_ns = isatty(STDERR_FILENO) ? monotonic_ns() + QUIET_NS : UINT64_MAX,
	};
}

void progress_update(struct progress *progress, uint64_t done)
{
	uint64_t now = monotonic_ns();

	if (now < progress->due_ns)
		return;
	progress->due_ns = now + REDRAW_NS;
	if (progress->total)
		progress->width = fprintf(stderr, "\r%s: %3.0f%%", progress->activity,
					  100.0 * MIN(done, progress->total) / progress->total);
	else
		progress->width = fprintf(stderr, "\r%s: %s KiB", progress->activity,
					  count_text(done >> 10).text);
}

void progress_end(struct progress *progress)
{
	if (progress->width > 0)
		fprintf(stderr, "\r%*s\r", progress->width - 1, "");
	progress->width = 0;
}
