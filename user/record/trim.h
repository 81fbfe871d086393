/* SPDX-License-Identifier: GPL-2.0 */
/* Records for a capture that begins later than its monitor did. */
#ifndef LATMON_RECORD_TRIM_H
#define LATMON_RECORD_TRIM_H

#include "record/record.h"

/*
 * Forgets what began before @start_ns, or an hour's sleep would be charged to a second's capture.
 * Outliers stay whole. Returns whether anything is left of @record.
 */
bool record_trim(struct latmon_record *record, uint64_t start_ns);

#endif
