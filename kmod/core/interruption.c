// SPDX-License-Identifier: GPL-2.0
#include "interruption.h"

static bool is_same_source(const struct latmon_piece *a, const struct latmon_piece *b)
{
	return a->callback == b->callback && a->name == b->name && a->type == b->type;
}

void latmon_interruption_merge(struct latmon_interruption *interruption,
			       const struct latmon_piece *piece)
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
