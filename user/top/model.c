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
	if (record_is_own(outlier->record))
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

void model_add_record(struct model *model, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_delay(record);

	model->pending.thinned += record_thinned(record);
	if (record_is_outlier(record))
		add_outlier(&model->pending, outlier_new(record, ++model->serial));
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

		model->waiting[model->waiting_count++] = outlier_new(&wait->header, serial);
	}
	qsort(model->waiting, model->waiting_count, sizeof(struct outlier *), longest_first);
}

static void rank(struct ranking *ranking, struct culprits *culprits)
{
	const struct culprit *order[CULPRITS_MAX];

	ranking->sum_ns = culprits->total_ns;
	ranking->count = culprits_rank(culprits, order, CULPRITS_MAX);
	ranking->culprits = xrealloc(ranking->culprits, ranking->count * sizeof(**order));
	for (size_t i = 0; i < ranking->count; i++)
		ranking->culprits[i] = *order[i];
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
	for (size_t cpu = 0; cpu < CPUSET_LIMIT; cpu++)
		window->outliers[cpu] += later->outliers[cpu];
}

static void coarsen(struct row_hist *coarse, const struct hist *fine)
{
	*coarse = (struct row_hist){ .totals = fine->totals };
	for (unsigned int i = 0; i < LATMON_BUCKETS; i++)
		coarse->buckets[row_bucket_of(LATMON_BUCKET_LOW(i))] += fine->buckets[i];
}

void model_publish(struct model *model)
{
	struct heat_column *column = &model->history[model->intervals++ % HISTORY_KEPT];
	struct window *last = &model->last;

	clear_window(last);
	*last = model->pending;
	memset(&model->pending, 0, sizeof(model->pending));
	merge_window(&model->total, last);
	rank_culprits(last, &model->pending_culprits);
	rank_culprits(&model->total, &model->total_culprits);
	clear_tallies(&model->pending_culprits);
	column->end_ns = last->stats.end_ns;
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		coarsen(&column->hist[series], &last->stats.total.hist[series]);
}

const struct heat_column *model_history(const struct model *model, unsigned int age)
{
	if (age >= MIN(model->intervals, HISTORY_KEPT))
		return NULL;
	return &model->history[(model->intervals - 1 - age) % HISTORY_KEPT];
}

uint64_t model_age(const struct model *model, uint64_t time_ns)
{
	return model->now_ns > time_ns ? model->now_ns - time_ns : 0;
}

/* Not the module's count of records, which includes the samples of shorter waits. */
uint64_t window_outliers(const struct window *window, const struct cpu_stats *cpu)
{
	uint64_t count = cpu->lost;

	if (cpu != &window->stats.total)
		return count + window->outliers[cpu->cpu % CPUSET_LIMIT];
	for (size_t number = 0; number < CPUSET_LIMIT; number++)
		count += window->outliers[number];
	return count;
}

struct outlier *model_stuck(const struct model *model)
{
	struct outlier *stalled = NULL;

	for (unsigned int i = 0; i < model->waiting_count; i++) {
		const struct latmon_record *record = model->waiting[i]->record;

		if (record_is_own(record) || record_delay(record) < STARVED_NS)
			continue;
		/* A task can be frozen for days, and must not hide one that starves meanwhile. */
		if (record_as_wait(record))
			return model->waiting[i];
		if (!stalled && wait_is_outlier(record_as_delay(record), &model->setup.config))
			stalled = model->waiting[i];
	}
	return stalled;
}

struct outlier *model_overdue(const struct model *model, const struct window *window)
{
	const struct worst_list *worst = worst_find(&window->worst, WHOLE_MACHINE);
	struct outlier *overdue = model_stuck(model);

	for (unsigned int i = 0; !overdue && i < model->waiting_count; i++) {
		const struct latmon_record *record = model->waiting[i]->record;

		if (!record_is_own(record) &&
		    wait_is_outlier(record_as_delay(record), &model->setup.config) &&
		    (!worst->count || record_delay(record) > worst->impacts_ns[0]))
			overdue = model->waiting[i];
	}
	return overdue;
}

struct outlier *model_verdict(const struct model *model, const struct window *window)
{
	const struct worst_list *worst = worst_find(&window->worst, WHOLE_MACHINE);

	return model_overdue(model, window) ?: worst->count ? worst->outliers[0] : NULL;
}

uint64_t model_threshold(const struct model *model, unsigned int series, bool real_time)
{
	const struct latmon_config *config = &model->setup.config;
	const unsigned int kind = kind_of_series(series);

	return real_time ? latmon_rt_threshold(config, kind) : LATMON_THRESHOLD(config, kind);
}
