/* SPDX-License-Identifier: GPL-2.0 */
/* Prometheus's text format, which node_exporter's textfile collector reads too. */
#ifndef LATMON_EXPORT_PROMETHEUS_H
#define LATMON_EXPORT_PROMETHEUS_H

#include <stdio.h>

#include "analysis/metrics.h"

#define PROMETHEUS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

void prometheus_write(FILE *out, const struct metrics *metrics, const struct latmon_config *config);

/* One more metric, without labels. "latmon_" goes before @name. */
void prometheus_write_counter(FILE *out, const char *name, const char *help, uint64_t value);

#endif
