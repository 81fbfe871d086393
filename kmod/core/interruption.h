/* SPDX-License-Identifier: GPL-2.0 */
/* Dividing one interruption among the handlers and callbacks that run in it, as they run. */
#ifndef _LATMON_CORE_INTERRUPTION_H
#define _LATMON_CORE_INTERRUPTION_H

#include "wait.h"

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

	/* Nearly always so, and then the place is a constant. */
	if (likely(!level))
		return interruption->handlers;
	return level < LATMON_HANDLER_LEVELS ? &interruption->handlers[level] : NULL;
}

static inline u64 latmon_handler_own_ns(const struct latmon_handler *handler, u64 now)
{
	return latmon_elapsed(handler->start_ns + handler->others_ns, now);
}

void latmon_interruption_merge(struct latmon_interruption *interruption,
			       const struct latmon_piece *piece);

static __always_inline void latmon_interruption_add(struct latmon_interruption *interruption,
						    const struct latmon_piece *piece)
{
	if (interruption->count)
		latmon_interruption_merge(interruption, piece);
	else
		interruption->pieces[interruption->count++] = *piece;
}

/* An outermost handler that carries an interruption on also gets the time since the last. */
static __always_inline void latmon_handler_enter(struct latmon_interruption *interruption, u32 type,
						 u32 name, u64 now)
{
	struct latmon_handler *handler;

	if (!interruption->depth++) {
		interruption->rounds += type == LATMON_CAUSE_IRQ;
		if (interruption->start_ns)
			now = interruption->end_ns;
		else
			interruption->start_ns = now;
	}
	handler = latmon_handler_of(interruption);
	if (!handler)
		return;
	handler->start_ns = now;
	handler->others_ns = 0;
	handler->longest = (struct latmon_piece){ .name = name, .type = type };
	handler->callback = NULL;
}

static __always_inline void latmon_callback_enter(struct latmon_interruption *interruption,
						  const void *callback, const void *key, u64 now)
{
	struct latmon_handler *handler = latmon_handler_of(interruption);

	if (!handler || handler->callback)
		return;
	handler->callback = callback;
	handler->key = key;
	handler->callback_ns = latmon_handler_own_ns(handler, now);
}

/* This and the next return whether a @piece has ended, which they have added to @interruption. */
static __always_inline bool latmon_callback_exit(struct latmon_interruption *interruption,
						 const void *key, u64 now,
						 struct latmon_piece *piece)
{
	struct latmon_handler *handler = latmon_handler_of(interruption);
	const void *callback;
	u64 ns;

	if (!handler || !handler->callback || handler->key != key)
		return false;
	callback = handler->callback;
	ns = latmon_elapsed(handler->callback_ns, latmon_handler_own_ns(handler, now));
	handler->callback = NULL;
	if (ns >= handler->longest.ns) {
		swap(ns, handler->longest.ns);
		swap(callback, handler->longest.callback);
	}
	if (likely(ns < LATMON_MIN_CALLBACK_NS))
		return false;
	*piece =
		(struct latmon_piece){ ns, callback, handler->longest.name, handler->longest.type };
	handler->others_ns += piece->ns;
	latmon_interruption_add(interruption, piece);
	return true;
}

static __always_inline bool latmon_handler_exit(struct latmon_interruption *interruption, u64 now,
						struct latmon_piece *piece)
{
	struct latmon_handler *handler = latmon_handler_of(interruption);

	interruption->depth--;
	if (!handler)
		return false;
	*piece = handler->longest;
	piece->ns = latmon_handler_own_ns(handler, now);
	/* The handler itself, or its many short callbacks, took the time. */
	if (piece->ns > 2 * handler->longest.ns + LATMON_MIN_CALLBACK_NS)
		piece->callback = NULL;
	latmon_interruption_add(interruption, piece);
	interruption->end_ns = handler->start_ns + handler->others_ns + piece->ns;
	if (interruption->depth)
		handler[-1].others_ns += interruption->end_ns - handler->start_ns;
	return true;
}

#endif /* _LATMON_CORE_INTERRUPTION_H */
