/* SPDX-License-Identifier: GPL-2.0 */
/* Finding the stack that a task was most often seen in, without knowing where functions begin. */
#ifndef _LATMON_CORE_COMMONEST_H
#define _LATMON_CORE_COMMONEST_H

#include "env.h"

#define LATMON_MAX_SIGHTINGS 48
/* Instructions this near are taken to be in one function. */
#define LATMON_NEAR_BYTES 256

struct latmon_sighting {
	u64 ns;	     /* that it stands for */
	u64 callers; /* a hash of the user frames, without a leaf among them */
	u64 leaf;
	u32 link; /* the caller's */
};

/* The one that has the most time alike with it. @count is not 0. */
static inline const struct latmon_sighting *latmon_commonest(const struct latmon_sighting *all,
							     unsigned int count)
{
	const struct latmon_sighting *each, *other, *best = all;
	u64 best_score = 0;

	for (each = all; each < all + count; each++) {
		u64 score = 0;

		for (other = all; other < all + count; other++) {
			const u64 distance =
				max(each->leaf, other->leaf) - min(each->leaf, other->leaf);

			score += other->ns * (2 * (each->callers == other->callers) +
					      (distance < LATMON_NEAR_BYTES));
		}
		if (score > best_score) {
			best_score = score;
			best = each;
		}
	}
	return best;
}

#endif /* _LATMON_CORE_COMMONEST_H */
