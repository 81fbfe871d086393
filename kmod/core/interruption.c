// SPDX-License-Identifier: GPL-2.0
#include "interruption.h"
#include "wait.h"

static u64 own_ns(const struct latmon_handler *handler, u64 now)
{
	return latmon_elapsed(handler->start_ns + handler->others_ns, now);
}

static bool is_same_source(const struct latmon_piece *a, const struct latmon_piece *b)
{
	return a->callback == b->callback && a->name == b->name && a->type == b->type;
}

static void add_piece(struct latmon_interruption *interruption, const struct latmon_piece *piece)
{
	struct latmon_piece *pieces = interruption->pieces;
	unsigned int i = 0;

	while (i < interruption->count && !is_same_source(&pieces[i], piece))
		i++;
	if (i < interruption->count)
		pieces[i].ns += piece->ns;
	else if (i < LATMON_INTERRUPTION_PIECES)
		pieces[interruption->count++] = *piece;
	else if (pieces[--i].ns < piece->ns)
		pieces[i] = *piece;
	for (; i && pieces[i - 1].ns < pieces[i].ns; i--)
		swap(pieces[i - 1], pieces[i]);
}

void latmon_handler_enter(struct latmon_interruption *interruption, u32 type, u32 name, u64 now)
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
	if (handler)
		*handler =
			(struct latmon_handler){ now, .longest = { .name = name, .type = type } };
}

void latmon_callback_enter(struct latmon_interruption *interruption, const void *callback,
			   const void *key, u64 now)
{
	struct latmon_handler *handler = latmon_handler_of(interruption);

	if (!handler || handler->callback)
		return;
	handler->callback = callback;
	handler->key = key;
	handler->callback_ns = own_ns(handler, now);
}

bool latmon_callback_exit(struct latmon_interruption *interruption, const void *key, u64 now,
			  struct latmon_piece *piece)
{
	struct latmon_handler *handler = latmon_handler_of(interruption);

	if (!handler || !handler->callback || handler->key != key)
		return false;
	*piece = handler->longest;
	piece->callback = handler->callback;
	piece->ns = latmon_elapsed(handler->callback_ns, own_ns(handler, now));
	handler->callback = NULL;
	if (piece->ns >= handler->longest.ns)
		swap(*piece, handler->longest);
	if (piece->ns < LATMON_MIN_CALLBACK_NS)
		return false;
	handler->others_ns += piece->ns;
	add_piece(interruption, piece);
	return true;
}

bool latmon_handler_exit(struct latmon_interruption *interruption, u64 now,
			 struct latmon_piece *piece)
{
	struct latmon_handler *handler = latmon_handler_of(interruption);

	interruption->depth--;
	if (!handler)
		return false;
	*piece = handler->longest;
	piece->ns = own_ns(handler, now);
	/* The handler itself, or its many short callbacks, took the time. */
	if (piece->ns > 2 * handler->longest.ns + LATMON_MIN_CALLBACK_NS)
		piece->callback = NULL;
	add_piece(interruption, piece);
	interruption->end_ns = handler->start_ns + handler->others_ns + piece->ns;
	if (interruption->depth)
		handler[-1].others_ns += interruption->end_ns - handler->start_ns;
	return true;
}
