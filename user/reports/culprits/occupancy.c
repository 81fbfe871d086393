// SPDX-License-Identifier: GPL-2.0
/*
 * Among hundreds of runnable tasks each wait spans hundreds of slices, so walking them would take
 * quadratic time. Such waits are charged in batches, which cost the same for any length of wait.
 */
#include "base/alloc.h"
#include "base/duration.h"
#include "reports/culprits/occupancy.h"

#define MAX_WALK  8 /* slices; longer waits are charged in batches */
#define MAX_BATCH 16384
#define MAX_EARLY 4096

/* One holder's stay on a CPU. It ends where the next in its array starts. */
struct slice {
	uint64_t start_ns;
	struct holder *holder; /* NULL if unknown */
};

/* A wait during the whole of slices @first to @end - 1. */
struct batched_wait {
	struct holders *victim;
	uint32_t first, end;
};

/* The scratch space of charge_batch(). */
struct batch {
	const struct slice *slices;
	const struct batched_wait *waits;
	size_t count;
	uint32_t first, end; /* the slices that any wait spans */
	uint64_t *sums;	     /* one for each of slices 0 to @end */
	struct holders **victims;
	size_t victim_count;
	struct share heaviest[HOLDERS_MAX];
};

/* A task was moved away from this CPU before the switch that tells who was holding it. */
struct early_wait {
	struct holders *victim;
	uint64_t start_ns, end_ns;
};

static uint64_t known_until(const struct occupancy *cpu)
{
	return cpu->count ? cpu->slices[cpu->count - 1].start_ns : 0;
}

/* The last slice that starts by @time_ns, as the first must. It is mostly a recent one. */
static uint32_t slice_at(const struct occupancy *cpu, uint64_t time_ns)
{
	uint32_t low = cpu->count - 1, length = 1;

	while (cpu->slices[low].start_ns > time_ns) {
		length = MIN(4 * length, low);
		low -= length;
	}
	while (length > 1) {
		uint32_t half = length / 2;

		low += cpu->slices[low + half].start_ns <= time_ns ? half : 0;
		length -= half;
	}
	return low;
}

/* Narrows a wait to the closed slices, and adds the rest as unknown. False if nothing is left. */
static bool clip(const struct occupancy *cpu, struct holders *victim, uint64_t *start_ns,
		 uint64_t *end_ns)
{
	const uint64_t length = *end_ns - *start_ns;

	*start_ns = MAX(*start_ns, cpu->count ? cpu->slices[0].start_ns : 0);
	*end_ns = MAX(*start_ns, MIN(*end_ns, known_until(cpu)));
	victim->unknown_ns += length - (*end_ns - *start_ns);
	return *start_ns < *end_ns;
}

static uint64_t overlap(const struct slice *slice, uint64_t start_ns, uint64_t end_ns)
{
	return MIN(slice[1].start_ns, end_ns) - MAX(slice->start_ns, start_ns);
}

void occupancy_lookup(const struct occupancy *cpu, struct holders *victim, uint64_t start_ns,
		      uint64_t end_ns)
{
	if (!clip(cpu, victim, &start_ns, &end_ns))
		return;
	for (const struct slice *slice = &cpu->slices[slice_at(cpu, start_ns)];
	     slice->start_ns < end_ns; slice++)
		holders_add(victim, slice->holder, overlap(slice, start_ns, end_ns));
}

static void charge_slice(const struct slice *slice, struct holders *victim, uint64_t start_ns,
			 uint64_t end_ns)
{
	const uint64_t ns = overlap(slice, start_ns, end_ns);

	holders_add(victim, slice->holder, ns);
	if (slice->holder)
		slice->holder->caused_ns += ns;
}

static uint64_t length_of(const struct slice *slice)
{
	return slice[1].start_ns - slice->start_ns;
}

/* Also finds the extent. All time goes to others_ns first, and shares are moved out of that. */
static void list_victims(struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct batched_wait *wait = &batch->waits[i];

		batch->first = MIN(batch->first, wait->first);
		batch->end = MAX(batch->end, wait->end);
		wait->victim->others_ns +=
			batch->slices[wait->end].start_ns - batch->slices[wait->first].start_ns;
		if (!wait->victim->batch_ns)
			batch->victims[batch->victim_count++] = wait->victim;
		wait->victim->batch_ns = 1;
	}
	for (size_t i = 0; i < batch->victim_count; i++)
		batch->victims[i]->batch_ns = 0;
}

/* A slice causes its length in delay for each waiter. Returns whether any holder is unknown. */
static bool weigh_holders(struct batch *batch)
{
	uint64_t waiters = 0;
	bool unknown = false;

	for (size_t i = 0; i < batch->count; i++) {
		batch->sums[batch->waits[i].first]++;
		batch->sums[batch->waits[i].end]--;
	}
	for (uint32_t i = batch->first; i < batch->end; i++) {
		const struct slice *slice = &batch->slices[i];

		waiters += batch->sums[i];
		if (slice->holder)
			slice->holder->batch_ns += waiters * length_of(slice);
		else
			unknown = true;
	}
	return unknown;
}

/* Also moves each holder's batch_ns to its caused_ns. */
static void pick_heaviest(struct batch *batch)
{
	struct share *heaviest = batch->heaviest;

	for (uint32_t i = batch->first; i < batch->end; i++) {
		struct holder *holder = batch->slices[i].holder;
		unsigned int at = HOLDERS_MAX - 1;

		if (!holder || !holder->batch_ns)
			continue;
		if (holder->batch_ns > heaviest[at].ns) {
			for (; at && heaviest[at - 1].ns < holder->batch_ns; at--)
				heaviest[at] = heaviest[at - 1];
			heaviest[at] = (struct share){ .holder = holder, .ns = holder->batch_ns };
		}
		holder->caused_ns += holder->batch_ns;
		holder->batch_ns = 0;
	}
}

static void charge_holder(struct batch *batch, struct holder *holder)
{
	const struct batched_wait *wait, *end = batch->waits + batch->count;
	uint64_t *held_before = batch->sums, held = 0;

	for (uint32_t i = batch->first; i < batch->end; i++) {
		held_before[i] = held;
		held += batch->slices[i].holder == holder ? length_of(&batch->slices[i]) : 0;
	}
	held_before[batch->end] = held;
	for (wait = batch->waits; wait < end; wait++)
		wait->victim->batch_ns += held_before[wait->end] - held_before[wait->first];
	for (size_t i = 0; i < batch->victim_count; i++) {
		struct holders *victim = batch->victims[i];

		victim->others_ns -= victim->batch_ns;
		holders_add(victim, holder, victim->batch_ns);
		victim->batch_ns = 0;
	}
}

/*
 * Adds to every holder's caused_ns exactly. Victims get shares for the HOLDERS_MAX that caused
 * most in this batch, and the rest as others_ns.
 */
static void charge_batch(struct occupancy *cpu)
{
	struct batch batch = { .slices = cpu->slices, .waits = cpu->batch, .first = ~0U };

	if (!cpu->batch_count)
		return;
	batch.count = cpu->batch_count;
	batch.victims = xcalloc(batch.count, sizeof(*batch.victims));
	list_victims(&batch);
	batch.sums = xcalloc(batch.end + 1, sizeof(*batch.sums));
	if (weigh_holders(&batch))
		charge_holder(&batch, NULL);
	pick_heaviest(&batch);
	for (unsigned int i = 0; i < HOLDERS_MAX && batch.heaviest[i].holder; i++)
		charge_holder(&batch, batch.heaviest[i].holder);
	free(batch.sums);
	free(batch.victims);
	cpu->batch_count = 0;
}

static void charge_closed(struct occupancy *cpu, struct holders *victim, uint64_t start_ns,
			  uint64_t end_ns)
{
	uint32_t first, end;

	if (!clip(cpu, victim, &start_ns, &end_ns))
		return;
	first = slice_at(cpu, start_ns);
	end = slice_at(cpu, end_ns);
	if (cpu->slices[end].start_ns < end_ns)
		charge_slice(&cpu->slices[end], victim, start_ns, end_ns);
	if (end - first <= MAX_WALK) {
		for (; first < end; first++)
			charge_slice(&cpu->slices[first], victim, start_ns, end_ns);
		return;
	}
	if (cpu->slices[first].start_ns < start_ns)
		charge_slice(&cpu->slices[first++], victim, start_ns, end_ns);
	*array_append(cpu->batch, cpu->batch_count) = (struct batched_wait){ victim, first, end };
	if (cpu->batch_count == MAX_BATCH)
		charge_batch(cpu);
}

void occupancy_charge(struct occupancy *cpu, struct holders *victim, uint64_t start_ns,
		      uint64_t end_ns)
{
	if (end_ns <= known_until(cpu) || cpu->early_count == MAX_EARLY)
		charge_closed(cpu, victim, start_ns, end_ns);
	else
		*array_append(cpu->early, cpu->early_count) =
			(struct early_wait){ victim, start_ns, end_ns };
}

static void charge_early(struct occupancy *cpu, uint64_t until_ns)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < cpu->early_count; i++) {
		const struct early_wait wait = cpu->early[i];

		if (wait.end_ns <= until_ns)
			charge_closed(cpu, wait.victim, wait.start_ns, wait.end_ns);
		else
			cpu->early[kept++] = wait;
	}
	cpu->early_count = kept;
}

void occupancy_advance(struct occupancy *cpu, struct holder *holder, uint64_t end_ns)
{
	if (cpu->count == 2 * OCCUPANCY_SLICES) {
		charge_batch(cpu);
		cpu->count = OCCUPANCY_SLICES;
		memcpy(cpu->slices, cpu->slices + cpu->count, cpu->count * sizeof(*cpu->slices));
	}
	end_ns = MAX(end_ns, known_until(cpu));
	if (cpu->count)
		cpu->slices[cpu->count - 1].holder = holder;
	array_append(cpu->slices, cpu->count)->start_ns = end_ns;
	charge_early(cpu, end_ns);
}

void occupancy_flush(struct occupancy *cpu)
{
	charge_early(cpu, UINT64_MAX);
	charge_batch(cpu);
}

void occupancy_clear(struct occupancy *cpu)
{
	free(cpu->slices);
	free(cpu->batch);
	free(cpu->early);
}

/* A THROTTLE is recorded at an interrupt after its end, so within a tick at the lowest HZ. */
#define MAX_LAG_NS (10 * NS_PER_MS)

struct throttling {
	uint64_t recorded_ns;
	struct time_range range;
	uint64_t cgroup_id; /* from a THROTTLE; 0 from a WAIT */
	uint32_t tid;	    /* from a WAIT */
};

static void append(struct throttles *throttles, uint32_t cpu, struct throttling throttling)
{
	if (cpu < CPUSET_LIMIT)
		*array_append(throttles->cpus[cpu].items, throttles->cpus[cpu].count) = throttling;
}

/* Returns its length if it is a throttling. */
static uint64_t note_cause(struct throttles *throttles, uint32_t tid,
			   const struct latmon_cause *cause)
{
	if (cause->type != LATMON_CAUSE_THROTTLED)
		return 0;
	if (cause->task.cgroup_id)
		throttles->quotas[tid % THROTTLES_QUOTAS] =
			(struct known_quota){ cause->task.cgroup_id, tid };
	return cause->ns;
}

/* Causes have no times. Throttling takes the CPU away, so it is put at the start of the wait. */
static void add_wait(struct throttles *throttles, const struct latmon_wait *wait)
{
	const uint64_t start_ns = earlier(wait->time_ns, wait->wait_ns);
	struct throttling own = { wait->time_ns, { start_ns, start_ns }, 0, wait->task.tid };

	for (unsigned int i = 0; i < wait->cause_count; i++)
		own.range.end_ns += note_cause(throttles, own.tid, record_cause(wait, i));
	own.range.end_ns = MIN(own.range.end_ns, wait->time_ns);
	if (own.range.end_ns > start_ns)
		append(throttles, wait->header.cpu, own);
}

static void add_throttle(struct throttles *throttles, const struct latmon_throttle *record)
{
	const uint64_t end_ns = record->time_ns, start_ns = earlier(end_ns, record->duration_ns);
	const struct throttling quota = {
		end_ns, { start_ns, end_ns }, record->cgroup_id, LATMON_NONE
	};

	if (quota.cgroup_id)
		append(throttles, record->header.cpu, quota);
}

void throttles_add(struct throttles *throttles, const struct latmon_record *record)
{
	const struct latmon_wait_sample *sample = record_as_wait_sample(record);

	if (sample)
		note_cause(throttles, sample->task.tid, &sample->cause);
	else if (record_as_throttle(record))
		add_throttle(throttles, record_as_throttle(record));
	else if (record_as_wait(record))
		add_wait(throttles, record_as_wait(record));
}

static size_t first_after(const struct throttling_list *list, uint64_t time_ns)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (list->items[middle].recorded_ns > time_ns)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static bool is_under_quota(const struct throttles *throttles, const struct latmon_task *task,
			   uint64_t cgroup_id)
{
	const struct known_quota *known = &throttles->quotas[task->tid % THROTTLES_QUOTAS];

	return cgroup_id && !task_is_real_time(task) &&
	       (cgroup_id == task->cgroup_id ||
		(known->tid == task->tid && known->cgroup_id == cgroup_id));
}

/* A quota's throttling was over by the time that one of its tasks ran. */
static void end_by(struct time_range *range, uint64_t ran_ns)
{
	const uint64_t lag_ns = earlier(range->end_ns, ran_ns);

	range->start_ns -= MIN(range->start_ns, lag_ns);
	range->end_ns -= lag_ns;
}

struct time_range throttles_find(struct throttles *throttles, const struct latmon_task *task,
				 uint32_t cpu, struct time_range wait, uint64_t from_ns)
{
	struct time_range found = { wait.end_ns, wait.end_ns };
	const struct throttling_list *list;

	if (cpu >= CPUSET_LIMIT)
		return found;
	list = &throttles->cpus[cpu];
	for (size_t i = first_after(list, from_ns);
	     i < list->count && list->items[i].recorded_ns <= wait.end_ns + MAX_LAG_NS; i++) {
		struct throttling *item = &list->items[i];

		if (MAX(item->range.start_ns, from_ns) >= MIN(item->range.end_ns, wait.end_ns))
			continue;
		if (is_under_quota(throttles, task, item->cgroup_id)) {
			end_by(&item->range, wait.end_ns);
			found = item->range;
			break;
		}
		/* A THROTTLE knows the times, so this stands in only where there is none. */
		if (item->tid == task->tid && from_ns == wait.start_ns)
			found = item->range;
	}
	return (struct time_range){ MAX(found.start_ns, from_ns), MIN(found.end_ns, wait.end_ns) };
}

void throttles_clear(struct throttles *throttles)
{
	for (size_t cpu = 0; cpu < CPUSET_LIMIT; cpu++)
		free(throttles->cpus[cpu].items);
}
