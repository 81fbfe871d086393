/* SPDX-License-Identifier: GPL-2.0 */
/* Dividing one interruption among the handlers and callbacks that run in it, as they run. */
#ifndef _LATMON_CORE_INTERRUPTION_H
#define _LATMON_CORE_INTERRUPTION_H

#include "env.h"

#define LATMON_HANDLER_LEVELS	   4
#define LATMON_INTERRUPTION_PIECES 5
/* A handler goes by its longest callback. Another is a piece of its own from this length on. */
#define LATMON_MIN_CALLBACK_NS 20000

/* The time of one handler or callback, without that of the handlers within it. */
struct latmon_piece {
	u64 ns;
	const void *callback; /* or NULL */
	u32 name;	      /* the id of the handler's */
	u32 type;	      /* LATMON_CAUSE_IRQ or _SOFTIRQ */
};

struct latmon_handler {
	u64 start_ns;
	u64 others_ns; /* of the pieces that have ended within it */
	struct latmon_piece longest;
	const void *callback; /* that it is in, or NULL */
	const void *key;      /* what will end that */
	u64 callback_ns;      /* its own time so far, when that began */
};

/* All zeros is none. */
struct latmon_interruption {
	unsigned int depth;  /* can pass LATMON_HANDLER_LEVELS */
	unsigned int rounds; /* its outermost hard interrupts */
	u64 start_ns;
	u64 end_ns; /* while @depth is 0 */
	unsigned int count;
	struct latmon_piece pieces[LATMON_INTERRUPTION_PIECES]; /* the largest, in order */
	struct latmon_handler handlers[LATMON_HANDLER_LEVELS];
};

static inline void latmon_interruption_clear(struct latmon_interruption *interruption)
{
	memset(interruption, 0, offsetof(struct latmon_interruption, pieces));
}

/* NULL outside any, and in one that is nested too deep to have its own time. */
static inline struct latmon_handler *latmon_handler_of(struct latmon_interruption *interruption)
{
	const unsigned int level = interruption->depth - 1;

	return level < LATMON_HANDLER_LEVELS ? &interruption->handlers[level] : NULL;
}

/* An outermost handler that carries an interruption on also gets the time since the last. */
void latmon_handler_enter(struct latmon_interruption *interruption, u32 type, u32 name, u64 now);
void latmon_callback_enter(struct latmon_interruption *interruption, const void *callback,
			   const void *key, u64 now);

/* Each returns whether a @piece has ended, which it has added to @interruption. */
bool latmon_callback_exit(struct latmon_interruption *interruption, const void *key, u64 now,
			  struct latmon_piece *piece);
bool latmon_handler_exit(struct latmon_interruption *interruption, u64 now,
			 struct latmon_piece *piece);

#endif /* _LATMON_CORE_INTERRUPTION_H */
