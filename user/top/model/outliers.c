// SPDX-License-Identifier: GPL-2.0
#include "top/model/outliers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/hash.h"

struct worst_entry {
	struct subject subject;
	struct worst_list list;
	UT_hash_handle hh;
};

struct outlier *outlier_new(const struct latmon_record *record, uint64_t serial)
{
	struct outlier *outlier = malloc(sizeof(*outlier) + record->size);

	if (!outlier)
		return NULL;
	outlier->references = 1;
	outlier->serial = serial;
	memcpy(outlier->record, record, record->size);
	return outlier;
}

struct outlier *outlier_get(struct outlier *outlier)
{
	outlier->references++;
	return outlier;
}

void outlier_put(struct outlier *outlier)
{
	if (outlier && !--outlier->references)
		free(outlier);
}

static void offer(struct worst_list *list, struct outlier *outlier, uint64_t ns)
{
	unsigned int place;

	if (list->count == WORST_PER_SUBJECT) {
		if (ns <= list->stakes_ns[WORST_PER_SUBJECT - 1])
			return;
		outlier_put(list->outliers[--list->count]);
	}
	for (place = list->count++; place && list->stakes_ns[place - 1] < ns; place--) {
		list->outliers[place] = list->outliers[place - 1];
		list->stakes_ns[place] = list->stakes_ns[place - 1];
	}
	list->outliers[place] = outlier_get(outlier);
	list->stakes_ns[place] = ns;
}

/* A machine has only so many CPUs, but can make new tasks and cgroups for ever. */
static bool is_evictable(const struct worst_entry *entry)
{
	return entry->subject.type != SUBJECT_MACHINE && entry->subject.type != SUBJECT_CPU;
}

static void remove_entry(struct worst_index *index, struct worst_entry *entry)
{
	index->evictable -= is_evictable(entry);
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot see that the head has no prev. */
	HASH_DEL(index->entries, entry);
	while (entry->list.count)
		outlier_put(entry->list.outliers[--entry->list.count]);
	free(entry);
}

static int mildest_first(const struct worst_entry *a, const struct worst_entry *b)
{
	return (a->list.stakes_ns[0] > b->list.stakes_ns[0]) -
	       (a->list.stakes_ns[0] < b->list.stakes_ns[0]);
}

static void evict_mildest(struct worst_index *index)
{
	struct worst_entry *entry, *next;

	HASH_SORT(index->entries, mildest_first);
	HASH_ITER(hh, index->entries, entry, next)
		if (is_evictable(entry) && index->evictable > SUBJECTS_KEPT / 2)
			remove_entry(index, entry);
}

static struct worst_entry *find_entry(const struct worst_index *index, struct subject subject)
{
	struct worst_entry *entry;

	HASH_FIND(hh, index->entries, &subject, sizeof(subject), entry);
	return entry;
}

static struct worst_entry *add_entry(struct worst_index *index, struct subject subject)
{
	struct worst_entry *entry = calloc(1, sizeof(*entry));

	if (!entry)
		return NULL;
	if (index->evictable >= SUBJECTS_KEPT)
		evict_mildest(index);
	entry->subject = subject;
	HASH_ADD(hh, index->entries, subject, sizeof(subject), entry);
	if (!hash_was_added(entry)) {
		free(entry);
		return NULL;
	}
	index->evictable += is_evictable(entry);
	return entry;
}

static int file_under(struct worst_index *index, struct stake stake, struct outlier *outlier)
{
	struct worst_entry *entry = find_entry(index, stake.subject);

	if (!entry)
		entry = add_entry(index, stake.subject);
	if (!entry)
		return -ENOMEM;
	offer(&entry->list, outlier, stake.ns);
	return 0;
}

int worst_index_add(struct worst_index *index, struct outlier *outlier)
{
	struct stake stakes[MAX_SUBJECTS];
	unsigned int count = record_stakes(outlier->record, stakes);

	for (unsigned int i = 0; i < count; i++)
		if (file_under(index, stakes[i], outlier))
			return -ENOMEM;
	return 0;
}

int worst_merge(struct worst_index *index, const struct worst_index *more)
{
	for (const struct worst_entry *entry = more->entries; entry; entry = entry->hh.next) {
		for (unsigned int i = 0; i < entry->list.count; i++) {
			struct stake stake = { entry->subject, entry->list.stakes_ns[i] };

			if (file_under(index, stake, entry->list.outliers[i]))
				return -ENOMEM;
		}
	}
	return 0;
}

const struct worst_list *worst_find(const struct worst_index *index, struct subject subject)
{
	static const struct worst_list none;
	const struct worst_entry *entry = find_entry(index, subject);

	return entry ? &entry->list : &none;
}

void worst_index_clear(struct worst_index *index)
{
	struct worst_entry *entry, *next;

	HASH_ITER(hh, index->entries, entry, next)
		remove_entry(index, entry);
}

void recent_add(struct recent *recent, struct outlier *outlier)
{
	struct outlier **slot = &recent->ring[recent->added++ % RECENT_KEPT];

	outlier_put(*slot);
	*slot = outlier_get(outlier);
}

void recent_merge(struct recent *recent, const struct recent *later)
{
	for (unsigned int age = MIN(later->added, RECENT_KEPT); age--;)
		recent_add(recent, recent_at(later, age));
}

struct outlier *recent_at(const struct recent *recent, unsigned int age)
{
	if (age >= MIN(recent->added, RECENT_KEPT))
		return NULL;
	return recent->ring[(recent->added - 1 - age) % RECENT_KEPT];
}

void recent_clear(struct recent *recent)
{
	for (unsigned int i = 0; i < RECENT_KEPT; i++)
		outlier_put(recent->ring[i]);
	memset(recent, 0, sizeof(*recent));
}
