/* SPDX-License-Identifier: GPL-2.0 */
/* A program's scopes by shape, with what the switches tell about each. */
#ifndef LATMON_REPORTS_SCOPES_SCOPES_H
#define LATMON_REPORTS_SCOPES_SCOPES_H

#include <stdio.h>

#include "reports/culprits/threads.h"
#include "reports/scopes/shapes.h"

/* An outermost scope with more inside is given up, and those inside take its place. */
#define SCOPE_TREE_MAX_NODES 16384

#define REORDER_WINDOW	    (1U << 18)			 /* records, which take up to 40 MiB */
#define REORDER_RECORD_SIZE sizeof(struct latmon_switch) /* the rest of a record is cut off */

/* Sorts small records by time, as far as its window allows. Set @handler and @context. */
struct reorder {
	void (*handler)(void *context, const struct latmon_record *record);
	void *context;
	struct reorder_key *heap;
	struct reorder_cell *cells;
	uint32_t count; /* in the heap */
	uint64_t next;	/* the serial number of the next record, which picks its cell */
};

/* Those of equal time keep their order. */
void reorder_add(struct reorder *reorder, const struct latmon_record *record, uint64_t time_ns);

/* Hands over the rest. */
void reorder_finish(struct reorder *reorder);

void reorder_clear(struct reorder *reorder);

/* One thread's outermost scope while it is open. */
struct scope_tree {
	struct scope_node *nodes;
	uint32_t count, capacity; /* the array never shrinks, as most scopes are like the last */
	uint32_t open[NESTING_MAX_DEPTH + 1]; /* an instant is open for a moment */
	unsigned int depth;
	uint32_t tid;
	struct thread *thread; /* NULL if no switch has named it */
};

struct scopes {
	/* The results, after scopes_finish(). The counts are nesting.counts. */
	struct shapes shapes;
	struct nesting nesting;

	struct reorder reorder;
	struct threads threads;
	uint64_t latest_switch_ns[CPUSET_LIMIT]; /* as the records come, before the reordering */
	struct scope_tree trees[LATMON_SCOPE_SLOTS];
};

/* @start_ns is the capture's. */
struct scopes *scopes_new(uint64_t start_ns);

/* Takes MARK_RECORDS and HOLDER_RECORDS. */
void scopes_add(struct scopes *scopes, const struct latmon_record *record);
void scopes_finish(struct scopes *scopes);

/* Takes NULL too. */
void scopes_free(struct scopes *scopes);

/* In report.c. The @limit shapes with most time, and the @limit with the slowest scope; 0 for all. */
void scopes_write_text(FILE *out, const struct scopes *scopes, size_t limit);

#endif
