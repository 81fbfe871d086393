// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "record/labels.h"
#include "reports/culprits/culprits.h"

/* A task with a smaller share of the total is counted with its process or its namesakes. */
#define MERGE_BELOW_PERCENT 5

/* Among many tasks one sample can stand for a large share, so a few do not make a task stand out. */
#define MIN_SAMPLES 10

struct culprit_entry {
	struct culprit_key key;
	struct culprit culprit;
	uint64_t last_wait; /* the serial number of the latest wait that it had a share in */
	uint64_t last_share_ns;
	uint64_t samples;
	UT_hash_handle hh;
};

static uint64_t rank_of(const struct share *share)
{
	return share->inherited_ns + share->ns;
}

/* The Space-Saving algorithm: by inheriting a rank, a holder that comes late can still stay. */
static void displace_least(struct holders *holders, struct holder *holder, uint64_t ns)
{
	struct share *least = holders->shares;

	for (unsigned int i = 1; i < HOLDERS_MAX; i++)
		if (rank_of(&holders->shares[i]) < rank_of(least))
			least = &holders->shares[i];
	holders->others_ns += least->ns;
	*least = (struct share){ holder, ns, rank_of(least) };
}

void holders_add(struct holders *holders, struct holder *holder, uint64_t ns)
{
	if (!holder || !ns) {
		holders->unknown_ns += ns;
		return;
	}
	for (unsigned int i = 0; i < holders->count; i++) {
		if (holders->shares[i].holder == holder) {
			holders->shares[i].ns += ns;
			return;
		}
	}
	if (holders->count < HOLDERS_MAX)
		holders->shares[holders->count++] = (struct share){ holder, ns, 0 };
	else
		displace_least(holders, holder, ns);
}

void holders_merge(struct holders *holders, const struct holders *more)
{
	for (unsigned int i = 0; i < more->count; i++)
		holders_add(holders, more->shares[i].holder, more->shares[i].ns);
	holders->others_ns += more->others_ns;
	holders->unknown_ns += more->unknown_ns;
	holders->throttled_ns += more->throttled_ns;
}

static int compare_shares(const void *a, const void *b)
{
	const struct share *left = a, *right = b;

	return three_way(right->ns, left->ns);
}

void holders_sort(struct holders *holders)
{
	qsort(holders->shares, holders->count, sizeof(*holders->shares), compare_shares);
}

/* Tasks in other namespaces have no ids, so their process goes by its name. */
static struct culprit_key merged_key(const struct latmon_cause *cause, bool one_process)
{
	struct culprit_key key = { .type = cause->type, .merged = true, .id = LATMON_NONE };

	if (one_process && cause->task.pid != LATMON_NONE) {
		key.id = cause->task.pid;
	} else {
		key.cgroup_id = cause->task.cgroup_id;
		memcpy(key.name, cause_comm(cause), strlen(cause_comm(cause)));
	}
	return key;
}

/* A task's name is part of it: ids are reused, and tasks in other namespaces have none. */
struct culprit_key culprit_key(const struct latmon_cause *cause)
{
	struct culprit_key key = { .type = cause->type };
	bool task = cause_has_task(cause->type);
	const char *name = task ? cause->task.comm : cause->name;

	if (cause_is_merged(cause))
		return merged_key(cause, !(cause->mixed & LATMON_MIXED_PID));
	if (task)
		key.id = cause->task.tid;
	else if (cause->type == LATMON_CAUSE_THROTTLED || cause->type >= LATMON_FIRST_REASON)
		key.cgroup_id = cause->task.cgroup_id;
	if (cause->type >= LATMON_FIRST_REASON && (!task || !*name))
		key.id = cause->syscall;
	/* A cgroup has one quota, whatever the cause calls it. */
	if (!key.cgroup_id || cause->type != LATMON_CAUSE_THROTTLED)
		memcpy(key.name, name, strlen(name));
	return key;
}

static struct culprit_entry *find_entry(const struct culprits *culprits, struct culprit_key key)
{
	struct culprit_entry *entry;

	HASH_FIND(hh, culprits->index, &key, sizeof(key), entry);
	return entry;
}

/* A new one takes @cause, with a total of 0. */
static struct culprit_entry *get_entry(struct culprits *culprits, struct culprit_key key,
				       const struct latmon_cause *cause)
{
	struct culprit_entry *entry = hash_get(culprits->index, key, &key, sizeof(key));

	if (culprits->count < HASH_COUNT(culprits->index)) {
		culprits->count++;
		entry->culprit.cause = *cause;
		entry->culprit.cause.ns = 0;
	}
	return entry;
}

/* Overwrites the victim in place @at, or takes that free place, and restores the order. */
static void set_victim(struct culprit *culprit, unsigned int at, struct victim victim)
{
	culprit->victim_count = MAX(culprit->victim_count, at + 1);
	for (; at && culprit->victims[at - 1].ns < victim.ns; at--)
		culprit->victims[at] = culprit->victims[at - 1];
	culprit->victims[at] = victim;
}

static bool same_task(const struct latmon_task *a, const struct latmon_task *b)
{
	return a->tid == b->tid && !strcmp(a->comm, b->comm);
}

static void add_victim(struct culprit *culprit, const struct latmon_task *task, uint64_t ns)
{
	const struct victim *victims = culprit->victims;
	unsigned int at = 0;

	while (at < culprit->victim_count && !same_task(&victims[at].task, task))
		at++;
	if (at < culprit->victim_count)
		ns += victims[at].ns;
	else if (at == CULPRIT_VICTIMS && victims[--at].ns > ns)
		return;
	set_victim(culprit, at, (struct victim){ *task, ns });
}

/* Leaves in @merged only what its tasks have in common with those of @more. */
static void widen(struct latmon_cause *merged, const struct latmon_cause *more)
{
	struct latmon_task *task = &merged->task;

	merged->tasks = MAX(merged->tasks, more->tasks);
	merged->mixed |= more->mixed;
	if (task->prio != more->task.prio || task->policy != more->task.policy ||
	    task->boost != more->task.boost)
		merged->mixed |= LATMON_MIXED_PRIO;
	if (task->cgroup_id != more->task.cgroup_id) {
		merged->mixed |= LATMON_MIXED_CGROUP;
		task->cgroup_id = 0;
	}
	if (strcmp(task->comm, more->task.comm)) {
		merged->mixed |= LATMON_MIXED_COMM;
		memset(task->comm, 0, sizeof(task->comm));
	}
	if (*more->name)
		memcpy(merged->name, more->name, sizeof(merged->name));
	else if ((merged->mixed & LATMON_MIXED_COMM) && more->task.tid != LATMON_NONE &&
		 more->task.tid == task->pid)
		memcpy(merged->name, more->task.comm, sizeof(more->task.comm));
}

struct culprit_key namesake_key(const struct latmon_cause *cause)
{
	if (!cause_has_task(cause->type) || !*cause_comm(cause))
		return culprit_key(cause);
	return merged_key(cause, false);
}

void cause_add_namesake(struct latmon_cause *whole, const struct latmon_cause *part,
			unsigned int singles)
{
	whole->ns += part->ns;
	/* Those that are merged already may include the single ones. */
	whole->tasks = MAX(whole->tasks, singles > 1 ? singles : 0);
	if (!whole->tasks && !part->tasks)
		return;
	whole->task.tid = LATMON_NONE;
	if (whole->task.pid != part->task.pid) {
		whole->mixed |= LATMON_MIXED_PID;
		whole->task.pid = LATMON_NONE;
	}
	widen(whole, part);
}

void culprit_add_namesake(struct culprit *whole, const struct culprit *part, unsigned int singles)
{
	cause_add_namesake(&whole->cause, &part->cause, singles);
	/* They may have had shares in the same outliers. */
	whole->count = MAX(whole->count, part->count);
	whole->max_ns = MAX(whole->max_ns, part->max_ns);
	whole->sampled_ns += part->sampled_ns;
	whole->estimated |= part->estimated;
	for (unsigned int i = 0; i < part->victim_count; i++)
		add_victim(whole, &part->victims[i].task, part->victims[i].ns);
}

static struct culprit_entry *charge(struct culprits *culprits, const struct latmon_cause *cause,
				    const struct latmon_task *victim)
{
	struct culprit_entry *entry = get_entry(culprits, culprit_key(cause), cause);
	struct latmon_cause *total = &entry->culprit.cause;
	const uint64_t before = total->ns;

	if (cause_is_merged(cause))
		widen(total, cause);
	else
		*total = *cause;
	total->ns = before + cause->ns;
	total->stack = (struct latmon_stack){};
	add_victim(&entry->culprit, victim, cause->ns);
	culprits->total_ns += cause->ns;
	return entry;
}

static void add_share(struct culprits *culprits, const struct latmon_wait *wait,
		      const struct latmon_cause *cause)
{
	struct culprit_entry *entry = charge(culprits, cause, &wait->task);
	struct culprit *culprit = &entry->culprit;

	culprit->estimated |= record_is_estimated(&wait->header);
	/* A wait that migrated can name one culprit twice. */
	if (entry->last_wait != culprits->waits) {
		entry->last_wait = culprits->waits;
		entry->last_share_ns = 0;
		culprit->count++;
	}
	entry->last_share_ns += cause->ns;
	culprit->max_ns = MAX(culprit->max_ns, entry->last_share_ns);
}

static void add_sample(struct culprits *culprits, const struct latmon_wait_sample *sample)
{
	struct culprit_entry *entry = charge(culprits, &sample->cause, &sample->task);

	entry->samples++;
	entry->culprit.estimated = true;
	entry->culprit.sampled_ns += sample->cause.ns;
	culprits->sampled_ns += sample->cause.ns;
	culprits->covered_ns += sample->cause.ns;
}

static void add_throttle(struct culprits *culprits, const struct latmon_throttle *throttle)
{
	const struct latmon_cause quota = {
		.type = LATMON_CAUSE_THROTTLED,
		.name = LATMON_LIMIT_QUOTA,
		.task.cgroup_id = throttle->cgroup_id,
	};

	get_entry(culprits, culprit_key(&quota), &quota)->culprit.throttled_ns +=
		throttle->duration_ns;
}

static void fold_into(struct culprits *culprits, struct culprit *whole, struct culprit_entry *entry)
{
	const struct culprit *part = &entry->culprit;

	whole->cause.ns += part->cause.ns;
	whole->sampled_ns += part->sampled_ns;
	whole->estimated |= part->estimated;
	whole->max_ns = MAX(whole->max_ns, part->max_ns);
	HASH_DEL(culprits->index, entry);
	free(entry);
	culprits->count--;
}

/*
 * A sample names one task, as do the largest shares of an outlier. Without this, tasks that the
 * module has merged would be mostly in rows too small to see.
 */
static void merge_small_tasks(struct culprits *culprits)
{
	const uint64_t small_ns = culprits->total_ns / 100 * MERGE_BELOW_PERCENT;
	struct culprit_entry *entry, *next, *whole;

	HASH_ITER(hh, culprits->index, entry, next) {
		const struct culprit *part = &entry->culprit;
		const uint64_t chance_ns = entry->samples < MIN_SAMPLES ? part->sampled_ns : 0;

		if (!cause_has_task(part->cause.type) || entry->key.merged ||
		    !*part->cause.task.comm || part->cause.ns - chance_ns >= small_ns)
			continue;
		whole = find_entry(culprits, merged_key(&part->cause, true)) ?:
				find_entry(culprits, merged_key(&part->cause, false));
		if (!whole)
			continue;
		widen(&whole->culprit.cause, &part->cause);
		/* They may have had shares in the same outliers. */
		whole->culprit.count = MAX(whole->culprit.count, part->count);
		for (unsigned int i = 0; i < part->victim_count; i++)
			add_victim(&whole->culprit, &part->victims[i].task, part->victims[i].ns);
		fold_into(culprits, &whole->culprit, entry);
	}
}

static int compare_entries(const struct culprit_entry *a, const struct culprit_entry *b)
{
	return three_way(b->culprit.cause.ns, a->culprit.cause.ns);
}

static void fold_smaller_half(struct culprits *culprits)
{
	static const struct latmon_cause rest = { .type = LATMON_CAUSE_OTHER, .cpu = LATMON_NONE };
	struct culprit_entry *other = get_entry(culprits, culprit_key(&rest), &rest), *entry, *next;
	size_t rank = 0;

	HASH_SORT(culprits->index, compare_entries);
	HASH_ITER(hh, culprits->index, entry, next) {
		if (rank++ < CULPRITS_MAX / 2 || entry == other)
			continue;
		other->culprit.count += entry->culprit.count;
		fold_into(culprits, &other->culprit, entry);
	}
}

static void keep_bounded(struct culprits *culprits)
{
	if (culprits->count <= CULPRITS_MAX)
		return;
	merge_small_tasks(culprits);
	if (culprits->count > CULPRITS_MAX / 2)
		fold_smaller_half(culprits);
}

const struct latmon_cause *blamed_cause(const struct latmon_record *record, unsigned int index)
{
	const struct latmon_wait *wait = record_as_wait(record);

	if (record_as_wait_sample(record))
		return index ? NULL : &record_as_wait_sample(record)->cause;
	return wait && index < wait->cause_count ? record_cause(wait, index) : NULL;
}

void culprits_add_record(struct culprits *culprits, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_wait(record);
	const struct latmon_cause *cause;

	culprits->waits += !!wait;
	culprits->covered_ns += wait && wait->cause_count ? wait->wait_ns : 0;
	for (unsigned int i = 0; (cause = blamed_cause(record, i)); i++) {
		if (wait)
			add_share(culprits, wait, cause);
		else
			add_sample(culprits, record_as_wait_sample(record));
	}
	if (record_as_throttle(record))
		add_throttle(culprits, record_as_throttle(record));
	keep_bounded(culprits);
}

void culprits_add_outlier(struct culprits *culprits, const struct latmon_wait *wait,
			  const struct latmon_cause *cause)
{
	culprits->waits++;
	add_share(culprits, wait, cause);
	keep_bounded(culprits);
}

void culprits_add_time(struct culprits *culprits, const struct latmon_task *victim,
		       const struct latmon_cause *cause)
{
	charge(culprits, cause, victim);
}

void culprits_add_holder(struct culprits *culprits, const struct holder *holder)
{
	const struct latmon_cause cause = { .type = LATMON_CAUSE_TASK, .task = holder->task };
	const struct culprit_key key = { .holder = holder };

	if (holder->caused_ns)
		get_entry(culprits, key, &cause)->culprit.cause.ns = holder->caused_ns;
	culprits->total_ns += holder->caused_ns;
}

void culprits_add_waiter(struct culprits *culprits, const struct latmon_task *task,
			 const struct holders *holders)
{
	culprits->throttled_ns += holders->throttled_ns;
	for (unsigned int i = 0; i < holders->count; i++) {
		const struct share *share = &holders->shares[i];
		const struct culprit_key key = { .holder = share->holder };
		struct culprit_entry *entry = find_entry(culprits, key);
		struct culprit *culprit = entry ? &entry->culprit : NULL;

		if (culprit && share->ns > culprit->victims[CULPRIT_VICTIMS - 1].ns)
			set_victim(culprit, MIN(culprit->victim_count, CULPRIT_VICTIMS - 1),
				   (struct victim){ *task, share->ns });
	}
}

/* Samples can overshoot: by chance, and as they include the lateness of timers. */
double culprits_coverage(const struct culprits *culprits, uint64_t waiting_ns)
{
	return waiting_ns ? (double)MIN(culprits->covered_ns, waiting_ns) / (double)waiting_ns : 0;
}

size_t culprits_rank(struct culprits *culprits, const struct culprit **ranking, size_t limit)
{
	const struct culprit_entry *entry;
	size_t count = 0;

	merge_small_tasks(culprits);
	HASH_SORT(culprits->index, compare_entries);
	/* A quota that ran out need not have delayed any task that counts. */
	for (entry = culprits->index; entry && count < limit; entry = entry->hh.next)
		if (entry->culprit.victim_count || entry->culprit.cause.ns)
			ranking[count++] = &entry->culprit;
	return count;
}

void culprits_finish(struct culprits *culprits, uint64_t waiting_ns)
{
	culprits->waiting_ns = waiting_ns;
	culprits->ranking = xcalloc(culprits->count, sizeof(*culprits->ranking));
	culprits->ranked = culprits_rank(culprits, culprits->ranking, culprits->count);
}

void culprits_finish_capture(struct culprits *culprits, const struct stats *stats,
			     const struct capture_info *info)
{
	uint64_t waiting_ns = stats_waiting(stats);

	for (size_t i = 0; i < stats->unfinished_count; i++) {
		waiting_ns += stats->unfinished[i]->wait_ns;
		if (wait_is_outlier(stats->unfinished[i], &info->description.config))
			culprits_add_record(culprits, &stats->unfinished[i]->header);
	}
	culprits_finish(culprits,
			capture_outliers_only(info) || capture_uncounted_ns(info) ? 0 : waiting_ns);
}

void culprits_clear(struct culprits *culprits)
{
	free(culprits->ranking);
	hash_free_all(culprits->index);
	*culprits = (struct culprits){};
}

struct remedy culprit_remedy(const struct culprit *culprit, uint64_t total_ns,
			     const struct names *names)
{
	struct remedy remedy = remedy_for(&culprit->cause, total_ns, NULL, names);

	/* The task group of a victim that has exited is not known. */
	for (size_t i = 0; i < culprit->victim_count && !*remedy.text; i++)
		remedy = remedy_for(&culprit->cause, total_ns, &culprit->victims[i].task, names);
	return remedy;
}
