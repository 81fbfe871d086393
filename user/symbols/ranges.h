/* SPDX-License-Identifier: GPL-2.0 */
/* Ranges of addresses, where a later one replaces whatever it overlaps. A tsearch(3) tree. */
#ifndef LATMON_SYMBOLS_RANGES_H
#define LATMON_SYMBOLS_RANGES_H

#include "base/base.h"

/* The first member of each item. Items are copied when split, so they must own nothing. */
struct range {
	uint64_t start;
	uint64_t end; /* exclusive */
};

/* Its items all have the same size. All zeros is empty. */
struct ranges {
	void *root;
};

/* Adds a copy of @item, unless its range is empty. */
void ranges_put(struct ranges *ranges, const struct range *item, size_t size);
void ranges_put_all(struct ranges *ranges, const struct ranges *more, size_t size);

/* The item that holds @address, or NULL. Lasts until the next change. */
void *ranges_find(const struct ranges *ranges, uint64_t address);

void ranges_clear(struct ranges *ranges);

#endif
