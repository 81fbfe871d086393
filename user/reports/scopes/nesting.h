/* SPDX-License-Identifier: GPL-2.0 */
/* Pairing each thread's marks into scopes that nest, whatever the program did. */
#ifndef LATMON_REPORTS_SCOPES_NESTING_H
#define LATMON_REPORTS_SCOPES_NESTING_H

#include "record/marks.h"

#define NESTING_MAX_DEPTH 64

/* What nesting_add() takes. */
#define MARK_RECORDS (RECORD_BIT(RECORD_SITE) | RECORD_BIT(RECORD_MARK))

/* Where a mark is in the source, from its struct site_record. */
struct location {
	uint64_t tag_hash; /* 0 until the location is known */
	uint32_t line;
	char tag[SITE_TAG_SIZE];
	char file[SITE_FILE_SIZE];
};

/* The scopes that are open in one slot, outermost first. */
struct nest {
	struct mark_record open[NESTING_MAX_DEPTH];
	unsigned int depth;
	uint64_t latest_ns;
	uint64_t given_up; /* scopes outside @open, whose ends may still come */
};

struct mark_counts {
	uint64_t marks;
	uint64_t lost;	    /* to a full buffer or a full table of locations */
	uint64_t unplaced;  /* of threads that got no slot */
	uint64_t damaged;   /* marks that made no sense */
	uint64_t unended;   /* scopes that were begun and not ended */
	uint64_t unbegun;   /* ends that matched nothing */
	uint64_t oversized; /* scopes that were given up for what they held */
};

/* @nest is as before the change, except for begin(), which may be NULL. */
struct nesting_hooks {
	void (*begin)(void *context, const struct nest *nest);
	void (*instant)(void *context, const struct nest *nest, const struct mark_record *mark);
	/* Of the innermost. */
	void (*end)(void *context, const struct nest *nest, const struct mark_record *mark);
	/* The scope at @level, the innermost or the outermost, will never get an end. */
	void (*drop)(void *context, const struct nest *nest, unsigned int level);
};

/* Start with zeros, @hooks and @context. About 4 MiB, of which unused slots stay untouched. */
struct nesting {
	const struct nesting_hooks *hooks;
	void *context;
	struct mark_counts counts;
	struct nest nests[LATMON_SCOPE_SLOTS];
	struct location locations[LATMON_SCOPE_SITES];
};

void nesting_add(struct nesting *nesting, const struct latmon_record *record);

/* Drops the outermost open scope of @slot, if any, as oversized. */
void nesting_give_up(struct nesting *nesting, unsigned int slot);

/* Drops what is still open, as in a capture that was cut short. */
void nesting_finish(struct nesting *nesting);

#endif
