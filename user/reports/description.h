/* SPDX-License-Identifier: GPL-2.0 */
/* What a source or a monitor says about itself, for people and for programs. */
#ifndef LATMON_REPORTS_DESCRIPTION_H
#define LATMON_REPORTS_DESCRIPTION_H

#include <jansson.h>

#include "reports/warnings.h"

json_t *json_of_capture(const struct capture_info *info);

/* Adds that as "capture", if the source is a file. */
json_t *json_with_capture(json_t *object, const struct capture_info *info);

void plain_write_description(FILE *out, const struct capture_info *info);
void plain_write_period_changes(FILE *out, const struct capture_info *info); /* part of that */

/* json_of_config() with the names of the LATMON_CONFIG_* flags, and those as a line of text. */
json_t *json_of_settings(const struct latmon_config *config, const struct cpuset *cpus);
void plain_write_flags(FILE *out, uint32_t flags);

/* For a dump, a line that says what its histograms lack. Otherwise nothing. */
void plain_write_dump_caveat(FILE *out, const struct capture_info *info);

/* The first line of a stream. */
json_t *json_of_start(const struct capture_description *start);

#endif
