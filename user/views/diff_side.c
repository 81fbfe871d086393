// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "analysis/scopes.h"
#include "analysis/syscall_name.h"
#include "views/blame.h"
#include "views/diff_side.h"
#include "views/pass.h"
#include "views/switches.h"

struct side_state {
	const struct view_env *env;
	struct comparison *comparison;
	enum side side;
	struct blame blame;
	struct scopes *scopes; /* NULL if the capture has none */
};

static void *create(const struct view_env *env)
{
	struct side_state *state = calloc(1, sizeof(*state));

	if (!state)
		return NULL;
	state->env = env;
	if (!(env->info->description.config.flags & CAPTURE_SCOPES))
		return state;
	state->scopes = scopes_new(env->info->description.start_ns);
	if (state->scopes)
		return state;
	free(state);
	return NULL;
}

static int add_record(void *context, const struct latmon_record *record)
{
	struct side_state *state = context;

	if (record_as_wait(record))
		return culprits_add(&state->blame.culprits, record_as_wait(record));
	return state->scopes ? scopes_add(state->scopes, record) : 0;
}

static int add_waits(const struct side_state *state)
{
	const struct cpu_stats *total = &state->env->stats->total;
	int err = 0;

	for (unsigned int series = 0; series < LATMON_SERIES && !err; series++)
		err = comparison_add(state->comparison, state->side, GROUP_WAITS,
				     series_name(series), hist_view(&total->hist[series]));
	/* A hog's delays fall into both kinds, and may be too rare in either alone. */
	for (unsigned int series = 0; series <= LATMON_SERIES_PREEMPTED && !err; series++)
		err = comparison_add(state->comparison, state->side, GROUP_WAITS, "all waits",
				     hist_view(&total->hist[series]));
	return err;
}

/* Its outcomes are taken together, so that calls which now block or are preempted show. */
static int add_syscall(const struct side_state *state, const struct syscall_row *row)
{
	const struct label call =
		syscall_name(state->env->info->description.architecture, row->nr, row->is_32bit);
	const char *bits = row->is_32bit ? " (32-bit)" : "";
	char name[sizeof(call.text) + 32];
	int err = 0;

	snprintf(name, sizeof(name), "%s%s", call.text, bits);
	for (unsigned int outcome = 0; outcome < LATMON_OUTCOMES && !err; outcome++)
		err = comparison_add(state->comparison, state->side, GROUP_SYSCALLS, name,
				     call_hist_view(&row->outcomes[outcome].hist));
	return err;
}

static int add_syscalls(const struct side_state *state)
{
	const struct syscall_totals *totals = &state->env->stats->syscalls;
	int err = 0;

	for (size_t i = 0; i < totals->count && !err; i++)
		err = add_syscall(state, totals->rows[i]);
	return err;
}

/* Rows with one path add up across shapes, so a scope cannot escape by taking a new shape. */
static int add_shape(const struct side_state *state, const struct shape *shape)
{
	const struct holders *holders = &shape->rows[0].holders;
	int err = 0;

	for (unsigned int i = 0; i < shape->row_count && !err; i++)
		err = comparison_add(state->comparison, state->side, GROUP_SCOPES,
				     shape->rows[i].path,
				     hist_view(&shape->rows[i].hist[SCOPE_TOTAL]));
	for (unsigned int i = 0; i < holders->count && !err; i++) {
		const struct latmon_cause cause = { .type = LATMON_CAUSE_TASK,
						    .task = holders->shares[i].holder->task,
						    .ns = holders->shares[i].ns };

		if (cause.task.tid)
			err = comparison_blame(state->comparison, state->side, EVIDENCE_SCOPES,
					       &cause, state->env->names);
	}
	return err;
}

static int add_scopes(const struct side_state *state)
{
	int err;

	if (!state->scopes)
		return 0;
	err = scopes_finish(state->scopes);
	for (size_t i = 0; i < state->scopes->shapes.count && !err; i++)
		err = add_shape(state, state->scopes->shapes.list[i]);
	return err;
}

static int add_culprits(struct side_state *state)
{
	const struct culprit_table *table = &state->blame.table;
	int err = blame_finish(&state->blame, state->env);

	for (size_t i = 0; i < table->count && !err; i++)
		err = comparison_blame(state->comparison, state->side, EVIDENCE_OUTLIERS,
				       &table->ranking[i]->cause, state->env->names);
	return err;
}

/* A task that never runs again is in no histogram. */
static void note_starvation(const struct side_state *state)
{
	const struct stats *stats = state->env->stats;
	struct comparison *comparison = state->comparison;

	if (state->side == SIDE_OLD) {
		comparison->old_worst_ns = stats_worst(stats);
		return;
	}
	for (size_t i = 0; i < stats->unfinished_count && !comparison->starved_ns; i++) {
		if (!wait_is_outlier(stats->unfinished[i], &state->env->info->description.config))
			continue;
		comparison->starved = stats->unfinished[i]->task;
		comparison->starved_ns = record_delay(&stats->unfinished[i]->header);
	}
}

static void destroy(void *context)
{
	struct side_state *state = context;

	scopes_free(state->scopes);
	culprits_clear(&state->blame.culprits);
	free(state);
}

static const struct view side_view = {
	.name = "diff",
	.records = RECORD_BIT(LATMON_RECORD_WAIT) | SWITCH_RECORDS | MARK_RECORDS,
	.create = create,
	.record = add_record,
	.destroy = destroy,
};

static int conclude(struct side_state *state, struct diff *diff, enum side side)
{
	state->comparison = &diff->comparison;
	state->side = side;
	diff->infos[side] = *state->env->info;
	diff->comparison.length_ns[side] =
		diff->infos[side].end_ns - diff->infos[side].description.start_ns;
	note_starvation(state);
	return add_waits(state) ?: add_syscalls(state) ?: add_scopes(state) ?: add_culprits(state);
}

int diff_read_side(struct diff *diff, enum side side, struct capture *capture, struct error *error)
{
	struct pass pass = { .capture = capture };
	int err;

	if (capture_outliers_only(capture_info(capture)))
		return error_set(
			error, EINVAL,
			"%s holds only outliers, so it has no percentiles; use 'latmon record -o FILE'",
			capture_outliers_only(capture_info(capture)));
	err = pass_add(&pass, &side_view, &(struct view_env){}, error) ?: pass_run(&pass, error);
	if (!err && conclude(pass.views[0].state, diff, side))
		err = error_no_memory(error);
	pass_clear(&pass);
	return err;
}
