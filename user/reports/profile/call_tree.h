/* SPDX-License-Identifier: GPL-2.0 */
/* One subset of a profile as a call tree and a list of hot spots. */
#ifndef LATMON_REPORTS_PROFILE_CALL_TREE_H
#define LATMON_REPORTS_PROFILE_CALL_TREE_H

#include <stdio.h>

#include "reports/profile/profile.h"
#include "source/info.h"

struct cost {
	const struct frame *frame;
	struct weight self;
	struct weight total; /* with what it calls; recursion counts once */
	uint64_t whole_ns;   /* the same total in SUBSET_ALL */
};

struct call_node {
	struct cost cost;
	struct call_node *children; /* largest first */
	struct call_node *next;
	struct call_key {
		struct call_node *parent;
		const struct frame *frame;
	} key;
	uint32_t index;	    /* in the tree's preorder; LATMON_NONE for the root */
	unsigned int depth; /* 1 for a task */
	UT_hash_handle hh;
};

struct call_tree {
	enum subset subset;
	uint32_t cpu;	       /* or LATMON_NONE for all */
	struct call_node root; /* has no frame; its children are tasks */
	struct weight idle;    /* in the root's total only after missed ticks */
	uint64_t cut_samples;
	struct cost *hot_spots; /* one for each function, by self and then total time */
	size_t hot_spot_count;
	struct call_node *nodes; /* all but the root, by key, and listed in preorder */
};

/* @tree lasts no longer than @profile, and must not move. */
void call_tree_build(struct call_tree *tree, const struct profile *profile, enum subset subset,
		     uint32_t cpu);
void call_tree_clear(struct call_tree *tree);

/* From 0 to 1. */
double call_tree_share(const struct call_tree *tree, struct weight weight);

/* Whether it is a part of SUBSET_ALL, and so can be compared with that. */
bool call_tree_is_compared(const struct call_tree *tree);

/* Its share here over its share of the whole; 0 if it is not compared, or has none there. */
double call_tree_over_representation(const struct call_tree *tree, const struct cost *cost);

/* In export.c. Write errors are left in the stream. */

/* A line for each path, with its self time in nanoseconds. One CPU's tree gets a root "cpuN". */
void folded_write(FILE *out, const struct call_tree *tree);

/* Gzipped, with the CPU and the task as labels. */
void pprof_write(FILE *out, const struct profile *profile, enum subset subset,
		 const struct capture_info *info);

#endif
