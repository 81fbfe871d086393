/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Outermost scopes, grouped by the shape of what is inside them.
 *
 * A shape is a tag and the distinct shapes inside, in order of first appearance. So a loop has one
 * shape however often it turns. Files and lines are no part of it, and keys last across builds.
 */
#ifndef LATMON_REPORTS_SCOPES_SHAPES_H
#define LATMON_REPORTS_SCOPES_SHAPES_H

#include "base/alloc.h"
#include "record/hist.h"
#include "reports/culprits/culprits.h"
#include "reports/scopes/nesting.h"

/* Past either, new shapes keep only their outermost scope: by tag, and at last all in one. */
#define SHAPE_MAX_ROWS	128
#define SHAPES_MAX_ROWS 1024
#define SHAPES_MAX_TAGS 256

enum scope_metric {
	SCOPE_TOTAL,
	SCOPE_SELF,
	SCOPE_RUNNING, /* these four add up to the total */
	SCOPE_WAITING,
	SCOPE_ASLEEP,
	SCOPE_UNKNOWN,
	SCOPE_FROM_ROOT_START,
	SCOPE_FROM_PARENT_START,
	SCOPE_TO_ROOT_END,
	SCOPE_TO_PARENT_END,
	SCOPE_SINCE_IMPORTANT,
	SCOPE_METRICS,
};

/* One scope or instant mark. It is followed in its array by all that is inside it. */
struct scope_node {
	const struct location *location;
	uint64_t start_ns, end_ns;
	uint64_t running_ns, waiting_ns, asleep_ns;
	struct holders *holders; /* NULL without waits */
	uint64_t hash;		 /* of its shape; this and the next are from shape_describe() */
	uint32_t row_count;
	uint32_t size; /* the nodes inside it, and itself */
	bool instant, important;
	bool unsure; /* its kernel figures cannot be relied on */
};

/* Followed by the rows inside it, likewise. A histogram is empty where it does not apply. */
struct scope_row {
	char *path; /* "request/io"; with its shape's key, the same in every capture */
	const struct location *location; /* the first that was seen */
	bool instant, important;
	unsigned int depth, size;
	uint64_t hash;
	uint64_t count;
	struct holders holders; /* during its waits, those of inner scopes included */
	struct hist hist[SCOPE_METRICS];
};

struct shape {
	char *key;	/* "request{parse,io!,hit.}", where ! is important and . an instant */
	bool truncated; /* it stands for many, whose inner rows did not fit: "request{...}" */
	uint64_t slowest_start_ns;
	uint32_t slowest_tid;
	unsigned int row_count;
	struct scope_row *rows;
	uint64_t hash; /* what it is indexed by */
	UT_hash_handle hh;
};

/* All zeros is empty. */
struct shapes {
	struct shape *list[SHAPES_MAX_ROWS + SHAPES_MAX_TAGS + 1];
	size_t count;
	size_t row_count, tag_count;
	struct shape *index;
};

/* Once @node and all inside it have ended. */
void shape_describe(struct scope_node *node);

void shapes_add(struct shapes *shapes, const struct scope_node *root, uint32_t tid);

/* Sorts the holders, and the list: most time in all first. */
void shapes_finish(struct shapes *shapes);

void shapes_clear(struct shapes *shapes);

/* For each node or row directly inside @parent. */
#define for_each_child(child, parent)                                                \
	for (typeof(parent) child = (parent) + 1; child < (parent) + (parent)->size; \
	     child += child->size)

#endif
