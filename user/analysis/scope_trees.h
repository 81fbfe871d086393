/* SPDX-License-Identifier: GPL-2.0 */
/* One thread's outermost scope while it is open. Used through analysis/scopes.h. */
#ifndef LATMON_ANALYSIS_SCOPE_TREES_H
#define LATMON_ANALYSIS_SCOPE_TREES_H

#include "analysis/shapes.h"

/* An outermost scope with more inside is given up, and those inside take its place. */
#define SCOPE_TREE_MAX_NODES 16384

/* A thread's time in each state so far, at one of its marks. */
struct scope_clock {
	uint64_t time_ns;
	uint64_t running_ns, waiting_ns, asleep_ns;
	bool unsure;
};

/* All zeros is empty. */
struct scope_tree {
	struct scope_node *nodes;
	uint32_t count;
	size_t capacity;
	uint32_t open[NESTING_MAX_DEPTH + 1]; /* an instant is open for a moment */
	unsigned int depth;
	uint32_t tid;
};

/* These return 0 or -ENOMEM. What no open scope holds any more goes to @shapes. */
int scope_tree_begin(struct scope_tree *tree, const struct site *site, bool important,
		     const struct scope_clock *clock);
int scope_tree_end(struct scope_tree *tree, const struct mark_record *mark,
		   const struct scope_clock *clock, struct shapes *shapes);

/* Takes an open scope out, and leaves what is inside it to its parent. */
int scope_tree_drop(struct scope_tree *tree, unsigned int level, struct shapes *shapes);

/* Those of the innermost open scope, which there must be. NULL without memory. */
struct holders *scope_tree_holders(struct scope_tree *tree);

void scope_tree_clear(struct scope_tree *tree);

#endif
