// SPDX-License-Identifier: GPL-2.0
#include "top/model.h"

#include "base/alloc.h"

static void clear_window(struct window *window)
{
	stats_clear(&window->stats);
	worst_index_clear(&window->worst);
	for (size_t i = 0; i < RECENT_KEPT; i++)
		outlier_put(window->recent.ring[i]);
	free(window->waits.culprits);
	free(window->stalls.culprits);
	memset(window, 0, sizeof(*window));
}

static void clear_tallies(struct tallies *tallies)
{
	culprits_clear(&tallies->waits);
	culprits_clear(&tallies->stalls);
}

void model_reset(struct model *model)
{
	clear_window(&model->pending);
	clear_window(&model->last);
	clear_window(&model->total);
	clear_tallies(&model->pending_culprits);
	clear_tallies(&model->total_culprits);
	model->intervals = 0;
}

static void add_outlier(struct window *window, struct outlier *outlier)
{
	if (outlier->rank.class == CLASS_OWN)
		window->own_outliers++;
	else
		window->outliers[outlier->record->cpu % CPUSET_LIMIT]++;
	recent_add(&window->recent, outlier);
	worst_index_add(&window->worst, outlier);
	outlier_put(outlier);
}

static void tally(struct tallies *tallies, const struct latmon_record *record)
{
	culprits_add_record(&tallies->waits, record);
	stall_culprits_add(&tallies->stalls, record);
}

/*
 * A holder can be late for longer than the task that it holds up, having been preempted before the
 * lock was wanted. The stall is still the news, and the holder's delay a part of its explanation.
 */
static void outrank_holder(struct outlier *stall, const struct outlier *other)
{
	const struct latmon_wait *wait = other ? record_as_delay(other->record) : NULL;

	if (!wait || !record_find_holder(stall->record, wait->task.tid) ||
	    other->rank.class != stall->rank.class || rank_compare(other->rank, stall->rank) < 0 ||
	    wait->task.prio <= record_as_delay(stall->record)->task.prio ||
	    record_end(other->record) + record_delay(stall->record) < record_end(stall->record))
		return;
	stall->rank = other->rank;
	stall->rank.excess_ns++;
}

static struct outlier *new_outlier(const struct model *model, const struct latmon_record *record,
				   uint64_t serial)
{
	const struct latmon_stall *stall = record_as_stall(record);
	struct outlier *outlier = outlier_new(
		record, serial, rank_of_record(record, &model->setup.config, model->names));

	for (unsigned int i = 0; stall && i < stall->holder_count; i++) {
		const struct subject holder = subject_of_task(stall_holder(stall, i));

		outrank_holder(outlier, worst_find(&model->total.worst, holder)->first);
		outrank_holder(outlier, worst_find(&model->pending.worst, holder)->first);
	}
	return outlier;
}

void model_add_record(struct model *model, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_delay(record);

	model->pending.thinned += record_thinned(record);
	model->pending.outliers[record->cpu % CPUSET_LIMIT] += record_thinned(record);
	if (record_is_outlier(record))
		add_outlier(&model->pending, new_outlier(model, record, ++model->serial));
	/* An unfinished delay comes again when it ends. */
	if (wait && (wait->flags & LATMON_WAIT_UNFINISHED))
		return;
	tally(&model->pending_culprits, record);
	tally(&model->total_culprits, record);
}

static int longest_first(const void *left, const void *right)
{
	const struct outlier *const *a = left, *const *b = right;

	return three_way(record_delay((*b)->record), record_delay((*a)->record));
}

void model_add_snapshot(struct model *model, const struct interval *interval)
{
	stats_add_interval(&model->pending.stats, interval);
	if (model->paused)
		return;
	while (model->waiting_count)
		outlier_put(model->waiting[--model->waiting_count]);
	model->now_ns = interval->snapshot.end_ns;
	model->waiting_total = interval->snapshot.unfinished + interval->snapshot.stalled +
			       interval->snapshot.overdue;
	for_each_unfinished(wait, interval) {
		/* It stays the same, so that the cursor can follow a waiting task. */
		const uint64_t serial =
			~subject_of_task(&wait->task).id ^ (uint64_t)wait->header.type << 56;
		struct outlier *outlier = new_outlier(model, &wait->header, serial);

		for (unsigned int i = 0;
		     record_as_stall(&wait->header) && model_is_overdue(model, outlier) &&
		     i < model->waiting_count;
		     i++)
			outrank_holder(outlier, model->waiting[i]);
		model->waiting[model->waiting_count++] = outlier;
	}
	qsort(model->waiting, model->waiting_count, sizeof(struct outlier *), longest_first);
}

static int largest_first(const void *left, const void *right)
{
	const struct culprit *a = left, *b = right;

	return three_way(b->cause.ns, a->cause.ns);
}

static void rank(struct ranking *ranking, struct culprits *culprits)
{
	const struct culprit *order[CULPRITS_MAX];
	const size_t count = culprits_rank(culprits, order, CULPRITS_MAX);
	unsigned int singles[CULPRITS_MAX] = {};
	uint64_t ids[CULPRITS_MAX];

	ranking->sum_ns = culprits->total_ns;
	ranking->count = 0;
	ranking->culprits = xrealloc(ranking->culprits, count * sizeof(**order));
	for (size_t i = 0; i < count; i++) {
		size_t place = 0;

		ids[ranking->count] = subject_of_culprit(&order[i]->cause).id;
		while (ids[place] != ids[ranking->count])
			place++;
		singles[place] += !cause_is_merged(&order[i]->cause);
		if (place < ranking->count)
			culprit_add_namesake(&ranking->culprits[place], order[i], singles[place]);
		else
			ranking->culprits[ranking->count++] = *order[i];
	}
	qsort(ranking->culprits, ranking->count, sizeof(**order), largest_first);
}

static void rank_culprits(struct window *window, struct tallies *tallies)
{
	window->coverage = culprits_coverage(&tallies->waits, stats_waiting(&window->stats));
	rank(&window->waits, &tallies->waits);
	rank(&window->stalls, &tallies->stalls);
}

static void merge_window(struct window *window, const struct window *later)
{
	stats_merge(&window->stats, &later->stats);
	worst_merge(&window->worst, &later->worst);
	for (unsigned int age = MIN(later->recent.added, RECENT_KEPT); age--;)
		recent_add(&window->recent, recent_at(&later->recent, age));
	window->thinned += later->thinned;
	window->own_outliers += later->own_outliers;
	window->new_threshold |= later->new_threshold;
	for (size_t cpu = 0; cpu < CPUSET_LIMIT; cpu++)
		window->outliers[cpu] += later->outliers[cpu];
}

static void add_coarsely(struct row_hist *coarse, const struct hist *fine)
{
	hist_add_totals(&coarse->totals, fine->totals);
	for (unsigned int i = 0; i < (fine->of_rows ? LATMON_ROW_BUCKETS : LATMON_BUCKETS); i++)
		coarse->buckets[fine->of_rows ? i : row_bucket_of(LATMON_BUCKET_LOW(i))] +=
			fine->buckets[i];
}

static void halve_history(struct model *model)
{
	for (size_t i = 0; i < HISTORY_KEPT / 2; i++) {
		const struct heat_column *earlier = &model->history[2 * i];
		struct heat_column both = earlier[1];

		for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
			hist_add(&both.hist[series], &earlier->hist[series]);
		model->history[i] = both;
	}
	model->history_shift++;
}

/* A live history forgets its oldest column, but that of a file keeps all of it. */
static void add_to_history(struct model *model, const struct stats *stats)
{
	struct heat_column *column;

	if (model->file && model->intervals >> model->history_shift == HISTORY_KEPT)
		halve_history(model);
	column = &model->history[(model->intervals >> model->history_shift) % HISTORY_KEPT];
	if (model->intervals++ % (1ULL << model->history_shift) == 0)
		memset(column, 0, sizeof(*column));
	column->end_ns = stats->end_ns;
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		add_coarsely(&column->hist[series], &stats->total.hist[series]);
}

void model_publish_unranked(struct model *model)
{
	struct window *last = &model->last;

	clear_window(last);
	*last = model->pending;
	memset(&model->pending, 0, sizeof(model->pending));
	merge_window(&model->total, last);
	clear_tallies(&model->pending_culprits);
	add_to_history(model, &last->stats);
}

void model_publish(struct model *model)
{
	rank_culprits(&model->pending, &model->pending_culprits);
	model_publish_unranked(model);
	rank_culprits(&model->total, &model->total_culprits);
}

static uint64_t columns_made(const struct model *model)
{
	return howmany(model->intervals, 1ULL << model->history_shift);
}

unsigned int model_history_length(const struct model *model)
{
	return MIN(columns_made(model), HISTORY_KEPT);
}

const struct heat_column *model_history(const struct model *model, unsigned int age)
{
	if (age >= model_history_length(model))
		return NULL;
	return &model->history[(columns_made(model) - 1 - age) % HISTORY_KEPT];
}

uint64_t model_age(const struct model *model, uint64_t time_ns)
{
	return model->now_ns > time_ns ? model->now_ns - time_ns : 0;
}

/* Not the module's counts of records, which include switches and the samples of shorter waits. */
uint64_t window_outliers(const struct window *window, const struct cpu_stats *cpu)
{
	uint64_t count = 0;

	if (cpu != &window->stats.total)
		return window->outliers[cpu->cpu % CPUSET_LIMIT];
	for (size_t number = 0; number < CPUSET_LIMIT; number++)
		count += window->outliers[number];
	return count;
}

bool model_is_overdue(const struct model *model, const struct outlier *unfinished)
{
	return unfinished->rank.progress != PROGRESS_NORMAL ||
	       wait_is_outlier(record_as_delay(unfinished->record), &model->setup.config);
}

bool model_row_is_late(const struct model *model, const struct stats_row *row, bool real_time)
{
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		if (row->hist[series].totals.count &&
		    row->hist[series].totals.max_ns >= model_threshold(model, series, real_time))
			return true;
	return false;
}

uint64_t model_threshold(const struct model *model, unsigned int series, bool real_time)
{
	const struct latmon_config *config = &model->setup.config;
	const unsigned int kind = kind_of_series(series);

	return real_time ? latmon_rt_threshold(config, kind) : LATMON_THRESHOLD(config, kind);
}
