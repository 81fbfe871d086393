/* SPDX-License-Identifier: GPL-2.0 */
/* A hash that can stand for its key. uthash's have 32 bits, too few for that. */
#ifndef LATMON_LIB_FINGERPRINT_H
#define LATMON_LIB_FINGERPRINT_H

#include "lib/base.h"

/* FNV-1a: with 64 bits, a few thousand keys do not collide. */
static inline uint64_t fingerprint(const void *data, size_t size)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (const uint8_t *byte = data; size--; byte++)
		hash = (hash ^ *byte) * 0x100000001b3;
	return hash;
}

#endif
