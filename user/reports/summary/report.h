/* SPDX-License-Identifier: GPL-2.0 */
/* The summary's finding, for a report that opens as its text does. */
#ifndef LATMON_REPORTS_SUMMARY_REPORT_H
#define LATMON_REPORTS_SUMMARY_REPORT_H

#include "base/text.h"
#include "record/record.h"

/* Who lost the most goes between the two texts. */
struct finding_parts {
	struct printed_text asked;	     /* about a request and cycles; may be empty */
	const char *worst;		     /* about the worst single outliers */
	const struct latmon_record *outlier; /* the first that they tell of, or NULL */
};

/* @state is that of summary_capture_view after its json(), and owns the result. */
struct finding_parts summary_finding(const void *state);

#endif
