/* SPDX-License-Identifier: GPL-2.0 */
/* The watched threads as text, JSON and CSV, after threads_finish(). */
#ifndef LATMON_EXPORT_THREAD_REPORT_H
#define LATMON_EXPORT_THREAD_REPORT_H

#include "analysis/threads.h"
#include "export/json.h"

/* @row_limit is 0 for all. */
void plain_write_threads(FILE *out, const struct threads *threads, size_t row_limit);
void csv_write_threads(FILE *out, const struct threads *threads, const struct names *names);
json_t *json_of_threads(const struct threads *threads, const struct stats *stats,
			const struct names *names);

#endif
