// SPDX-License-Identifier: GPL-2.0
#include "top/model.h"

#include "base/alloc.h"

#define MAX_SUBJECTS 32

/* A subject that an outlier concerns, and by how much: the delay, or a culprit's share of it. */
struct impact {
	struct subject subject;
	uint64_t ns;
};

struct worst_entry {
	struct subject subject;
	struct worst_list list;
	UT_hash_handle hh;
};

/* A task outside our PID namespace has only its name to go by. */
struct subject subject_of_task(const struct latmon_task *task)
{
	if (task->tid == LATMON_NONE)
		return (struct subject){ SUBJECT_TASK, hash_bytes(task->comm, strlen(task->comm)) };
	return (struct subject){ SUBJECT_TASK, (uint64_t)task->pid << 32 | task->tid };
}

struct subject subject_of_group(const struct latmon_task *task, enum subject_type type)
{
	if (type == SUBJECT_CGROUP)
		return (struct subject){ type, task->cgroup_id };
	if (type == SUBJECT_PROCESS && task->pid != LATMON_NONE)
		return (struct subject){ type, task->pid };
	return (struct subject){ type, subject_of_task(task).id };
}

struct subject subject_of_culprit(const struct latmon_cause *cause)
{
	struct culprit_key key = namesake_key(cause);

	return (struct subject){ SUBJECT_CULPRIT, hash_bytes(&key, sizeof(key)) };
}

struct subject subject_of_victim(const struct latmon_record *record, enum subject_type type)
{
	const struct latmon_wait *wait = record_as_delay(record);

	return wait ? subject_of_group(&wait->task, type) : (struct subject){ SUBJECT_TICKS, 0 };
}

static struct impact *find_impact(struct impact *impacts, size_t count, struct subject subject)
{
	for (size_t i = 0; i < count; i++)
		if (impacts[i].subject.type == subject.type && impacts[i].subject.id == subject.id)
			return &impacts[i];
	return NULL;
}

/* Lists each subject of an outlier once, and returns how many there are. */
static size_t list_impacts(const struct outlier *outlier, struct impact impacts[MAX_SUBJECTS])
{
	const struct latmon_record *record = outlier->record;
	const struct latmon_wait *wait = record_as_delay(record);
	const uint64_t delay_ns = record_delay(record);
	size_t count = 0, first_cause;

	/* The machine's worst is the verdict. */
	if (outlier->rank.class != CLASS_OWN)
		impacts[count++] = (struct impact){ WHOLE_MACHINE, delay_ns };
	impacts[count++] = (struct impact){ { SUBJECT_CPU, record->cpu }, delay_ns };
	impacts[count++] = (struct impact){ subject_of_victim(record, SUBJECT_TASK), delay_ns };
	if (!wait)
		return count;
	impacts[count++] = (struct impact){ subject_of_victim(record, SUBJECT_PROCESS), delay_ns };
	impacts[count++] = (struct impact){ subject_of_victim(record, SUBJECT_CGROUP), delay_ns };
	if (record_as_stall(record)) {
		const struct latmon_cause whole = stall_culprit(record_as_stall(record));

		impacts[count++] = (struct impact){ subject_of_culprit(&whole), whole.ns };
	}
	first_cause = count;
	for (unsigned int i = 0; i < wait->cause_count && count < MAX_SUBJECTS; i++) {
		const struct latmon_cause *cause = record_cause(wait, i);
		const struct subject culprit = subject_of_culprit(cause);
		/* Namesakes are one culprit, and a wait that migrated can name a task twice. */
		struct impact *known = find_impact(impacts, count, culprit);

		if (!known)
			impacts[count++] = (struct impact){ culprit, cause->ns };
		else if (known >= impacts + first_cause)
			known->ns += cause->ns;
	}
	return count;
}

bool outlier_concerns(const struct outlier *outlier, struct subject subject)
{
	struct impact impacts[MAX_SUBJECTS];

	return find_impact(impacts, list_impacts(outlier, impacts), subject);
}

struct outlier *outlier_new(const struct latmon_record *record, uint64_t serial, struct rank rank)
{
	struct outlier *outlier = xmalloc(sizeof(*outlier) + record->size);

	outlier->references = 1;
	outlier->serial = serial;
	outlier->rank = rank;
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

struct outlier *outlier_first(struct outlier *known, struct outlier *other)
{
	return !known || rank_compare(other->rank, known->rank) > 0 ? other : known;
}

static void add_seen(struct worst_list *list, struct outlier *first, uint64_t count)
{
	first = outlier_get(outlier_first(list->first, first));
	outlier_put(list->first);
	list->first = first;
	list->seen += count;
}

static void offer(struct worst_list *list, struct outlier *outlier, uint64_t ns)
{
	unsigned int place;

	if (list->count == WORST_PER_SUBJECT) {
		if (ns <= list->impacts_ns[WORST_PER_SUBJECT - 1])
			return;
		outlier_put(list->outliers[--list->count]);
	}
	for (place = list->count++; place && list->impacts_ns[place - 1] < ns; place--) {
		list->outliers[place] = list->outliers[place - 1];
		list->impacts_ns[place] = list->impacts_ns[place - 1];
	}
	list->outliers[place] = outlier_get(outlier);
	list->impacts_ns[place] = ns;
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
	outlier_put(entry->list.first);
	free(entry);
}

static int mildest_first(const struct worst_entry *a, const struct worst_entry *b)
{
	return three_way(a->list.first->rank.class, b->list.first->rank.class) ?:
		       three_way(a->list.impacts_ns[0], b->list.impacts_ns[0]);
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

static struct worst_list *list_for(struct worst_index *index, struct subject subject)
{
	struct worst_entry *entry = find_entry(index, subject);

	if (entry)
		return &entry->list;
	if (index->evictable >= SUBJECTS_KEPT)
		evict_mildest(index);
	entry = hash_get(index->entries, subject, &subject, sizeof(subject));
	index->evictable += is_evictable(entry);
	return &entry->list;
}

void worst_index_add(struct worst_index *index, struct outlier *outlier)
{
	struct impact impacts[MAX_SUBJECTS];
	const size_t count = list_impacts(outlier, impacts);

	for (size_t i = 0; i < count; i++) {
		struct worst_list *list = list_for(index, impacts[i].subject);

		add_seen(list, outlier, 1);
		offer(list, outlier, impacts[i].ns);
	}
}

void worst_merge(struct worst_index *index, const struct worst_index *more)
{
	for_each_entry(entry, more->entries) {
		struct worst_list *list = list_for(index, entry->subject);

		add_seen(list, entry->list.first, entry->list.seen);
		for (unsigned int i = 0; i < entry->list.count; i++)
			offer(list, entry->list.outliers[i], entry->list.impacts_ns[i]);
	}
}

const struct worst_list *worst_find(const struct worst_index *index, struct subject subject)
{
	static const struct worst_list none;
	const struct worst_entry *entry = find_entry(index, subject);

	return entry ? &entry->list : &none;
}

const struct worst_list *worst_next(const struct worst_index *index,
				    const struct worst_entry **position, struct subject *subject)
{
	*position = *position ? (*position)->hh.next : index->entries;
	if (!*position)
		return NULL;
	*subject = (*position)->subject;
	return &(*position)->list;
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

struct outlier *recent_at(const struct recent *recent, unsigned int age)
{
	if (age >= MIN(recent->added, RECENT_KEPT))
		return NULL;
	return recent->ring[(recent->added - 1 - age) % RECENT_KEPT];
}
