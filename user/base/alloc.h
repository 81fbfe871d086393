/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocations, arrays and hash tables that do not fail: without memory, libiberty says so and
 * exits with 1. So whatever a file or a peer can size must be checked against its limit first.
 */
#ifndef LATMON_BASE_ALLOC_H
#define LATMON_BASE_ALLOC_H

#include <stdlib.h>
#include <string.h>

#include "base/base.h" /* before libiberty.h, which defines ARRAY_SIZE() again */

#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h> /* xmalloc(), xcalloc(), xstrdup(), xmemdup(), xasprintf() */

/* With 64 bits, so that it can stand for its key among some thousands. */
static inline uint64_t hash_bytes(const void *key, size_t size)
{
	const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
	uint64_t hash = size;

	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = 0;

		memcpy(&word, key + at, MIN(size - at, sizeof(word)));
		hash = (hash ^ word) * golden_ratio;
		hash = (hash ^ hash >> 32) * golden_ratio;
	}
	return hash;
}

#define HASH_FUNCTION(key, size, hash) ((hash) = hash_bytes(key, size) >> 32)
#define uthash_malloc(size)	       xmalloc(size)
#include <uthash.h>

/*
 * Appends a zeroed item to @items, which may move, and gives its address. The array doubles
 * whenever @count reaches a power of two, so @count may fall but only this may raise it.
 */
#define array_append(items, count)                                              \
	({                                                                      \
		const size_t size_ = sizeof(typeof(*(items))), at_ = (count)++; \
                                                                                \
		if (!(at_ & (at_ - 1)))                                         \
			(items) = xrealloc(items, MAX(2 * at_, 1) * size_);     \
		(typeof(items))memset((items) + at_, 0, size_);                 \
	})

/*
 * The entry of the uthash table @head whose @member equals the @size bytes at @key. If there is
 * none, it adds one that is otherwise zero. A flexible @member gets a NUL after the key.
 */
#define hash_get(head, member, key, size)                                             \
	({                                                                            \
		const size_t size_ = (size), at_ = offsetof(typeof(*(head)), member); \
		typeof(head) entry_;                                                  \
                                                                                      \
		HASH_FIND(hh, head, key, size_, entry_);                              \
		if (!entry_) {                                                        \
			entry_ = xcalloc(1, MAX(sizeof(*entry_), at_ + size_ + 1));   \
			memcpy(&entry_->member, key, size_);                          \
			HASH_ADD_KEYPTR(hh, head, &entry_->member, size_, entry_);    \
		}                                                                     \
		entry_;                                                               \
	})

#define for_each_entry(entry, head) \
	for (typeof(*(head)) *entry = (head); entry; entry = entry->hh.next)

/* Frees each entry, which is one allocation, whose member @in_use is zero. All are keyed by "key". */
#define hash_free_unless(head, in_use)                                                \
	do {                                                                          \
		typeof(head) entry_ = (head), next_;                                  \
		HASH_CLEAR(hh, head);                                                 \
		for (; entry_; entry_ = next_) {                                      \
			next_ = entry_->hh.next;                                      \
			if (entry_->in_use)                                           \
				HASH_ADD(hh, head, key, sizeof(entry_->key), entry_); \
			else                                                          \
				free(entry_);                                         \
		}                                                                     \
	} while (0)

/* Frees a table whose entries are each one allocation. */
#define hash_free_all(head)                          \
	do {                                         \
		typeof(head) entry_ = (head), next_; \
		HASH_CLEAR(hh, head);                \
		for (; entry_; entry_ = next_) {     \
			next_ = entry_->hh.next;     \
			free(entry_);                \
		}                                    \
	} while (0)

#endif
