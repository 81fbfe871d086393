/* SPDX-License-Identifier: GPL-2.0 */
/* The page's flame graphs: the widest frames, and for searching, every function. */
#ifndef LATMON_REPORTS_PAGE_FLAMES_H
#define LATMON_REPORTS_PAGE_FLAMES_H

#include "format/json.h"
#include "reports/profile/profile.h"

/* Clears @profile, whose memory the page's tables then have. */
json_t *json_of_flames(struct profile *profile);

#endif
