/* SPDX-License-Identifier: GPL-2.0 */
/* One subset of a profile as a call tree and a list of hot spots. */
#ifndef LATMON_REPORTS_PROFILE_CALL_TREE_H
#define LATMON_REPORTS_PROFILE_CALL_TREE_H

#include "reports/profile/profile.h"

struct cost {
	const struct frame *frame;
	struct weight self;
	struct weight total; /* with what it calls; recursion counts once */
	uint64_t whole_ns;   /* the same total in SUBSET_ALL */
};

struct call_node {
	struct cost cost;
	uint32_t index, parent; /* in the order of the walk; a task's parent is LATMON_NONE */
	unsigned int depth;	/* 1 for a task */
	uint64_t left_ns;	/* where it begins in a flame graph */
};

/* Its nodes outnumber the stacks many times, so they exist only during a walk. */
struct call_tree {
	const struct profile *profile;
	enum subset subset;
	uint32_t cpu;	    /* or LATMON_NONE for all */
	struct cost root;   /* has no frame; it calls the tasks */
	struct weight idle; /* in the root's total only after missed ticks */
	uint64_t cut_samples;
	struct cost *hot_spots; /* one for each function, by self and then total time */
	size_t hot_spot_count;
	const struct profile_stack **stacks; /* by their frames; with those it is compared with */
	size_t stack_count;
};

/* @tree lasts no longer than @profile, which needs DETAIL_CPU for a @cpu. */
void call_tree_build(struct call_tree *tree, const struct profile *profile, enum subset subset,
		     uint32_t cpu);
void call_tree_clear(struct call_tree *tree);

typedef void (*node_visitor)(void *context, const struct call_node *node);

/*
 * Visits each node of at least @least_ns, and then those below it, largest first. Returns whether
 * it left any out.
 */
bool call_tree_walk(const struct call_tree *tree, uint64_t least_ns, node_visitor visit,
		    void *context);

/* From 0 to 1. */
double call_tree_share(const struct call_tree *tree, struct weight weight);

/* Whether it is a part of SUBSET_ALL, and so can be compared with that. */
bool call_tree_is_compared(const struct call_tree *tree);

/* Its share here over its share of the whole; 0 if it is not compared, or has none there. */
double call_tree_over_representation(const struct call_tree *tree, const struct cost *cost);

#endif
