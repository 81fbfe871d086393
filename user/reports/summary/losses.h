/* SPDX-License-Identifier: GPL-2.0 */
/* Which process lost the most time to waits, stalls and interruptions, and to whom. */
#ifndef LATMON_REPORTS_SUMMARY_LOSSES_H
#define LATMON_REPORTS_SUMMARY_LOSSES_H

#include "reports/culprits/culprits.h"
#include "reports/view.h"

/* All zeros is empty. */
struct losses {
	struct loss *index; /* private */
	struct loss *most;  /* private */
};

/* Takes outliers and sampled waits. A cycle is made of the others, and a tick is nobody's. */
void losses_add(struct losses *losses, const struct latmon_record *record);

/* Adds the delays that had not ended and the stalls without a record, and picks the process. */
void losses_finish(struct losses *losses, const struct view_env *env);

/* A sentence and its remedy. Nothing, or null, if no time was lost. */
void losses_write_text(const struct losses *losses, const struct view_env *env,
		       struct remedies *given);
json_t *json_of_losses(const struct losses *losses, const struct names *names);

void losses_clear(struct losses *losses);

#endif
