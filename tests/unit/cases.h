/* SPDX-License-Identifier: GPL-2.0 */
/* cmocka, with what it needs included first, and seeded random numbers. */
#ifndef LATMON_UNIT_CASES_H
#define LATMON_UNIT_CASES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/base.h"

#define TEST(name) static void name(void **state __maybe_unused)

#define assert_mentions(text, part)                                  \
	do {                                                         \
		if (!strstr(text, part))                             \
			fail_msg("\"%s\" lacks \"%s\"", text, part); \
	} while (0)

/* The same sequence on every run, as nothing here calls srandom(). */
static inline uint64_t random_below(uint64_t limit)
{
	return ((uint64_t)random() << 31 | random()) % limit;
}

/* Fills @size bytes with a string that is rich in broken and whole UTF-8. */
static inline void random_name(char *name, size_t size)
{
	for (size_t i = 0; i + 1 < size; i++)
		name[i] = random_below(2) ? 1 + random_below(255) : 0x80 + random_below(64);
	name[size - 1] = '\0';
}

#endif
