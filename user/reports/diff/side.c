// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "base/text.h"
#include "reports/culprits/stalls.h"
#include "reports/diff/diff.h"
#include "reports/diff/narrowed.h"
#include "reports/scopes/scopes.h"

/* One capture, while it is read into the comparison. */
struct run {
	struct comparison *comparison;
	enum side side;
	const struct source *source;
	struct stats stats;
	struct culprits culprits, stall_culprits;
	struct scopes *scopes; /* NULL if the capture has none */
	struct recorded recorded;
};

static int add_record(void *context, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_delay(record);
	struct run *run = context;

	if (record_as_wait(record))
		culprits_add_record(&run->culprits, record);
	stall_culprits_add(&run->stall_culprits, record);
	if (wait && wait->kind < LATMON_ALL_KINDS &&
	    wait->wait_ns < LATMON_THRESHOLD(&run->source->info.description.config, wait->kind))
		run->comparison->real_time_outliers[wait->kind] = true;
	recorded_add(&run->recorded, record);
	if (run->scopes)
		scopes_add(run->scopes, record);
	return 0;
}

static int add_interval(void *context, const struct interval *interval)
{
	struct run *run = context;
	uint64_t *unexcused_ns = &run->comparison->stalls[run->side].unexcused_ns;

	stats_add_interval(&run->stats, interval);
	for (size_t i = 0; i < interval->cpu_count; i++)
		*unexcused_ns = MAX(*unexcused_ns, interval->cpus[i].unexcused_ns);
	return 0;
}

static void add_waits(const struct run *run)
{
	const struct cpu_stats *total = &run->stats.total;

	for (unsigned int series = 0; series < LATMON_SERIES; series++)
		comparison_add(run->comparison, run->side, GROUP_WAITS, series_name(series),
			       hist_view(&total->hist[series]));
	comparison_add(run->comparison, run->side, GROUP_WAITS,
		       series_name(LATMON_SERIES_INTERRUPTION),
		       hist_view(&total->hist[LATMON_SERIES_INTERRUPTION]));
	run->comparison->has_interruptions[run->side] =
		kind_is_measured(&run->source->info.description.config, LATMON_KIND_INTERRUPTION);
	/* A hog's delays fall into both kinds, and may be too rare in either alone. */
	for (unsigned int series = 0; series <= LATMON_SERIES_PREEMPTED; series++)
		comparison_add(run->comparison, run->side, GROUP_WAITS, ALL_WAITS,
			       hist_view(&total->hist[series]));
}

/* By their threads' names, as ids differ from run to run. */
static void add_loops(const struct run *run)
{
	const struct stats *stats = &run->stats;
	struct comparison *comparison = run->comparison;
	struct measure *measure;

	comparison->has_cycles[run->side] =
		kind_is_measured(&run->source->info.description.config, LATMON_KIND_CYCLE);
	for (size_t i = 0; i < stats->loops.count; i++) {
		const struct loop_stats *loop = stats->loops.rows[i];

		measure = comparison_add(comparison, run->side, GROUP_CYCLES, loop->task.comm,
					 hist_view(&loop->hist));
		if (!measure)
			continue;
		measure->missed[run->side] += loop->missed;
		measure->deadline_ns = loop->deadline_ns;
	}
	for (size_t i = 0; i < stats->overdue_count; i++) {
		HASH_FIND_STR(comparison->measures[GROUP_CYCLES], stats->overdue[i]->task.comm,
			      measure);
		if (measure)
			measure->missed[run->side]++;
	}
}

/* Its outcomes are taken together, so that calls which now block or are preempted show. */
static void add_syscall(const struct run *run, const struct syscall_row *row)
{
	const struct label call =
		syscall_name(run->source->info.description.architecture, row->nr, row->is_32bit);
	const struct printed_text name =
		text_printf("%s%s", call.text, row->is_32bit ? " (32-bit)" : "");

	for (unsigned int outcome = 0; outcome < LATMON_OUTCOMES; outcome++)
		comparison_add(run->comparison, run->side, GROUP_SYSCALLS, name.text,
			       hist_view(&row->outcomes[outcome].hist));
}

/* Rows with one path add up across shapes, so a scope cannot escape by taking a new shape. */
static void add_shape(const struct run *run, const struct shape *shape)
{
	const struct holders *holders = &shape->rows[0].holders;

	for (unsigned int i = 0; i < shape->row_count; i++)
		comparison_add(run->comparison, run->side, GROUP_SCOPES, shape->rows[i].path,
			       hist_view(&shape->rows[i].hist[SCOPE_TOTAL]));
	for (unsigned int i = 0; i < holders->count; i++) {
		const struct latmon_cause cause = { .type = LATMON_CAUSE_TASK,
						    .task = holders->shares[i].holder->task,
						    .ns = holders->shares[i].ns };

		if (cause.task.tid)
			comparison_blame(run->comparison, run->side, EVIDENCE_SCOPES, &cause,
					 run->source->names);
	}
}

static void add_scopes(const struct run *run)
{
	if (!run->scopes)
		return;
	scopes_finish(run->scopes);
	/* Unlike waits, scopes are counted from their records. */
	if ((run->scopes->nesting.counts.lost || run->scopes->nesting.counts.unplaced) &&
	    (run->comparison->groups & (1U << GROUP_SCOPES)))
		comparison_note_unseen(run->comparison, run->side,
				       "marks were lost, as 'latmon report --view scopes' tells");
	for (size_t i = 0; i < run->scopes->shapes.count; i++)
		add_shape(run, run->scopes->shapes.list[i]);
}

static void add_culprits(const struct run *run, const struct culprits *culprits)
{
	for (size_t i = 0; i < culprits->ranked; i++)
		comparison_blame(run->comparison, run->side, EVIDENCE_OUTLIERS,
				 &culprits->ranking[i]->cause, run->source->names);
}

static void add_stalls(struct run *run)
{
	const struct capture_info *info = &run->source->info;
	struct comparison *comparison = run->comparison;
	struct stall_totals *totals = &comparison->stalls[run->side];

	totals->measured = capture_has_stalls(info);
	memcpy(totals->ns, run->stats.total.stall_ns, sizeof(totals->ns));
	comparison_add(comparison, run->side, GROUP_STALLS, series_name(LATMON_SERIES_STALL),
		       hist_view(&run->stats.total.hist[LATMON_SERIES_STALL]));
	for (size_t i = 0; i < run->stats.stalled_count; i++) {
		const struct latmon_wait *wait = run->stats.stalled[i];
		const uint64_t ns = record_unexcused(&wait->header);

		totals->unexcused_ns = MAX(totals->unexcused_ns, ns);
		if (run->side == SIDE_OLD || ns <= comparison->hung_ns ||
		    !wait_is_outlier(wait, &info->description.config))
			continue;
		comparison->hung = wait->task;
		comparison->hung_ns = ns;
		comparison->hung_reason = record_as_stall(&wait->header)->reason;
	}
	stall_culprits_finish(&run->stall_culprits, &run->stats, info);
	/* Against a run that measured none, all would be new. */
	if (run->side == SIDE_OLD || compares_stalls(comparison))
		add_culprits(run, &run->stall_culprits);
}

/* A task that never runs again is in no histogram. */
static void note_starvation(const struct run *run)
{
	const struct stats *stats = &run->stats;
	struct comparison *comparison = run->comparison;

	if (run->side == SIDE_OLD)
		return;
	for (size_t i = 0; i < stats->unfinished_count && !comparison->starved_ns; i++) {
		if (!wait_is_outlier(stats->unfinished[i], &run->source->info.description.config))
			continue;
		comparison->starved = stats->unfinished[i]->task;
		comparison->starved_ns = record_delay(&stats->unfinished[i]->header);
	}
}

static void note_tails(const struct run *run)
{
	const struct latmon_config *config = &run->source->info.description.config;
	const struct stats *stats = &run->stats;
	struct comparison *comparison = run->comparison;
	uint64_t *woken_ns = &comparison->woken_worst_ns[run->side];

	for (unsigned int series = 0; series < LATMON_SERIES; series++)
		if (series != LATMON_SERIES_PREEMPTED)
			*woken_ns = MAX(*woken_ns, stats->total.hist[series].totals.max_ns);
	comparison->worst_ns[run->side] =
		MAX(MAX(*woken_ns, stats->total.hist[LATMON_SERIES_PREEMPTED].totals.max_ns),
		    stats->unfinished_count ? record_delay(&stats->unfinished[0]->header) : 0);
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++)
		if (kind_is_measured(config, kind) &&
		    LATMON_THRESHOLD(config, kind) != LATMON_NEVER)
			comparison->threshold_ns[kind] =
				MAX(comparison->threshold_ns[kind], LATMON_THRESHOLD(config, kind));
}

static void conclude(struct run *run)
{
	const struct capture_info *info = &run->source->info;

	run->comparison->length_ns[run->side] =
		info->end_ns - info->description.start_ns - capture_uncounted_ns(info);
	comparison_note_narrowing(run->comparison, run->side, info, &run->stats, &run->recorded);
	note_starvation(run);
	note_tails(run);
	add_waits(run);
	add_loops(run);
	for (size_t i = 0; i < run->stats.syscalls.count; i++)
		add_syscall(run, run->stats.syscalls.rows[i]);
	add_scopes(run);
	culprits_finish_capture(&run->culprits, &run->stats, info);
	add_culprits(run, &run->culprits);
	add_stalls(run);
}

int diff_read_side(struct diff *diff, enum side side, struct capture *capture, struct error *error)
{
	struct source *source = capture_source(capture);
	struct run run = { .comparison = &diff->comparison, .side = side, .source = source };
	int err;

	err = diff_check_narrowing(diff, side, &source->info, error);
	if (err)
		return err;
	if (capture_outliers_only(&source->info))
		return error_set(
			error, EINVAL,
			"%s holds only outliers, so it has no percentiles; use 'latmon record -o FILE'",
			capture_outliers_only(&source->info));
	if (source->info.description.config.flags & CAPTURE_SCOPES)
		run.scopes = scopes_new(source->info.description.start_ns);
	err = source->read(source, &(struct sink){ &run, NULL, add_record, add_interval }, error);
	fail_over_add_file(&source->fail_over, &source->info, 0);
	fail_over_add_narrowing(&source->fail_over, &source->info, LATMON_NEVER);
	comparison_note_unseen(&diff->comparison, side, fail_over_blind_spot(&source->fail_over));
	diff->infos[side] = source->info;
	if (!err)
		conclude(&run);
	scopes_free(run.scopes);
	culprits_clear(&run.culprits);
	culprits_clear(&run.stall_culprits);
	stats_clear(&run.stats);
	return err;
}
