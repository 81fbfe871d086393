// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "analysis/culprits.h"
#include "analysis/labels.h"
#include "lib/hash.h"

struct culprit_entry {
	struct culprit_key key;
	struct culprit culprit;
	uint64_t last_wait; /* the serial number of the latest wait that it had a share in */
	uint64_t last_share_ns;
	UT_hash_handle hh;
};

/* A task's name is part of it: ids are reused, and tasks in other namespaces have none. */
struct culprit_key culprit_key(const struct latmon_cause *cause)
{
	struct culprit_key key = { .type = cause->type };
	bool task = cause_has_task(cause->type);
	const char *name = task ? cause->task.comm : cause->name;

	memcpy(key.name, name, strlen(name));
	if (task)
		key.tid = cause->task.tid;
	else if (cause->type == LATMON_CAUSE_THROTTLED)
		key.cgroup_id = cause->task.cgroup_id;
	return key;
}

static struct culprit_entry *get_entry(struct culprits *culprits, const struct latmon_cause *cause)
{
	struct culprit_key key = culprit_key(cause);
	struct culprit_entry *entry;

	HASH_FIND(hh, culprits->index, &key, sizeof(key), entry);
	if (entry)
		return entry;
	entry = calloc(1, sizeof(*entry));
	if (!entry)
		return NULL;
	entry->key = key;
	entry->culprit.cause = *cause;
	entry->culprit.cause.ns = 0;
	HASH_ADD(hh, culprits->index, key, sizeof(key), entry);
	if (!hash_was_added(entry)) {
		free(entry);
		return NULL;
	}
	culprits->count++;
	return entry;
}

static bool same_task(const struct latmon_task *a, const struct latmon_task *b)
{
	return a->tid == b->tid && !strcmp(a->comm, b->comm);
}

static void add_victim(struct culprit *culprit, const struct latmon_task *task, uint64_t ns)
{
	struct victim *victims = culprit->victims;
	unsigned int at = 0;

	while (at < culprit->victim_count && !same_task(&victims[at].task, task))
		at++;
	if (at < culprit->victim_count)
		ns += victims[at].ns;
	else if (at < CULPRIT_VICTIMS)
		culprit->victim_count++;
	else if (victims[--at].ns > ns)
		return;
	for (; at && victims[at - 1].ns < ns; at--)
		victims[at] = victims[at - 1];
	victims[at] = (struct victim){ *task, ns };
}

static int add_share(struct culprits *culprits, const struct latmon_wait *wait,
		     const struct latmon_cause *cause)
{
	struct culprit_entry *entry = get_entry(culprits, cause);
	struct culprit *culprit;
	uint64_t before;

	if (!entry)
		return -ENOMEM;
	culprit = &entry->culprit;
	before = culprit->cause.ns;
	culprit->cause = *cause;
	culprit->cause.ns += before;
	culprit->cause.stack = (struct latmon_stack){};
	/* A wait that migrated can name one culprit twice. */
	if (entry->last_wait != culprits->waits) {
		entry->last_wait = culprits->waits;
		entry->last_share_ns = 0;
		culprit->count++;
	}
	entry->last_share_ns += cause->ns;
	culprit->max_ns = MAX(culprit->max_ns, entry->last_share_ns);
	add_victim(culprit, &wait->task, cause->ns);
	culprits->total_ns += cause->ns;
	return 0;
}

static int compare_entries(const struct culprit_entry *a, const struct culprit_entry *b)
{
	uint64_t left = a->culprit.cause.ns, right = b->culprit.cause.ns;

	return (left < right) - (left > right);
}

static int fold_smaller_half(struct culprits *culprits)
{
	static const struct latmon_cause rest = { .type = LATMON_CAUSE_OTHER, .cpu = LATMON_NONE };
	struct culprit_entry *other = get_entry(culprits, &rest), *entry, *next;
	size_t rank = 0;

	if (!other)
		return -ENOMEM;
	HASH_SORT(culprits->index, compare_entries);
	HASH_ITER(hh, culprits->index, entry, next) {
		if (rank++ < CULPRITS_MAX / 2 || entry == other)
			continue;
		other->culprit.cause.ns += entry->culprit.cause.ns;
		other->culprit.count += entry->culprit.count;
		other->culprit.max_ns = MAX(other->culprit.max_ns, entry->culprit.max_ns);
		HASH_DEL(culprits->index, entry);
		free(entry);
		culprits->count--;
	}
	return 0;
}

int culprits_add(struct culprits *culprits, const struct latmon_wait *wait)
{
	int err = 0;

	culprits->waits++;
	for (unsigned int i = 0; i < wait->cause_count && !err; i++)
		err = add_share(culprits, wait, record_cause(wait, i));
	return !err && culprits->count > CULPRITS_MAX ? fold_smaller_half(culprits) : err;
}

size_t culprits_rank(struct culprits *culprits, const struct culprit **ranking, size_t limit)
{
	const struct culprit_entry *entry;
	size_t count = 0;

	HASH_SORT(culprits->index, compare_entries);
	for (entry = culprits->index; entry && count < limit; entry = entry->hh.next)
		ranking[count++] = &entry->culprit;
	return count;
}

void culprits_clear(struct culprits *culprits)
{
	hash_free_all(culprits->index);
	*culprits = (struct culprits){};
}
