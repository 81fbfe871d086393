/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays that double as they fill. uthash's utarray cannot report a lack of memory. */
#ifndef LATMON_LIB_ARRAY_H
#define LATMON_LIB_ARRAY_H

#include <stdlib.h>

#include "lib/base.h"

#define ARRAY_FIRST_CAPACITY 16

static inline void *array_double(void *items, size_t *capacity, size_t item_size)
{
	const size_t wanted = 2 * *capacity ?: ARRAY_FIRST_CAPACITY;

	items = reallocarray(items, wanted, item_size);
	if (items)
		*capacity = wanted;
	return items;
}

/* Whether @items, which may move, now has room beyond @count. If not, nothing has changed. */
#define array_make_room(items, count, capacity)                                                 \
	({                                                                                      \
		if ((count) == (capacity))                                                      \
			(items) = array_double(items, &(capacity), sizeof(typeof(*(items)))) ?: \
					  (items);                                              \
		(count) < (capacity);                                                           \
	})

#endif
