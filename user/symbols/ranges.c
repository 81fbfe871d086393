// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "base/alloc.h"
#include "symbols/ranges.h"

/* Ranges that overlap are equal, and no two in a tree do. */
static int compare(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static struct range *find_overlap(const struct ranges *ranges, const struct range *range)
{
	struct range **node = tfind(range, &ranges->root, compare);

	return node ? *node : NULL;
}

static void insert(struct ranges *ranges, const struct range *item, size_t size, struct range where)
{
	struct range *copy = xmemdup(item, size, size);

	*copy = where;
	if (!tsearch(copy, &ranges->root, compare))
		xmalloc_failed(size);
}

static void cut_out(struct ranges *ranges, struct range *old, const struct range *hole, size_t size)
{
	const struct range above = { hole->end, old->end };

	if (old->start < hole->start) {
		old->end = hole->start;
		if (above.start < above.end)
			insert(ranges, old, size, above);
	} else if (above.start < above.end) {
		*old = above;
	} else {
		tdelete(old, &ranges->root, compare);
		free(old);
	}
}

void ranges_put(struct ranges *ranges, const struct range *item, size_t size)
{
	struct range *old;

	if (item->start >= item->end)
		return;
	while ((old = find_overlap(ranges, item)))
		cut_out(ranges, old, item, size);
	insert(ranges, item, size, *item);
}

struct copying {
	struct ranges *to;
	size_t size;
};

static void copy_node(const void *node, VISIT visit, void *context)
{
	const struct copying *copying = context;

	if (visit == postorder || visit == leaf)
		ranges_put(copying->to, *(struct range *const *)node, copying->size);
}

void ranges_put_all(struct ranges *ranges, const struct ranges *more, size_t size)
{
	twalk_r(more->root, copy_node, &(struct copying){ ranges, size });
}

void *ranges_find(const struct ranges *ranges, uint64_t address)
{
	const struct range byte = { address, address + 1 };

	return byte.end ? find_overlap(ranges, &byte) : NULL;
}

void ranges_clear(struct ranges *ranges)
{
	tdestroy(ranges->root, free);
	ranges->root = NULL;
}
