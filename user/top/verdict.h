/* SPDX-License-Identifier: GPL-2.0 */
/* Whether anything is late that the user is likely to care about. */
#ifndef LATMON_TOP_VERDICT_H
#define LATMON_TOP_VERDICT_H

#include "top/model.h"

/* The real-time threads of programs that have run. */
struct real_time_tasks {
	size_t count;
	const struct latmon_task *highest; /* in priority */
	uint64_t worst_ns;
	bool reached_threshold; /* which one may have done before it became real-time */
};

/* Points into the model. */
struct verdict {
	struct outlier *first; /* by rank, unfinished delays included; or NULL */
	bool late;	       /* for @first; otherwise that is only mentioned */
	bool unsure;	       /* not late, but records were lost that could have said so */
	struct real_time_tasks on_time; /* empty unless all of them are */
};

struct verdict verdict_of(const struct model *model, const struct window *window);

/* The first by rank of the unfinished delays that are STARVED_NS old and matter, or NULL. */
struct outlier *verdict_stuck(const struct model *model);

#endif
