// SPDX-License-Identifier: GPL-2.0
/* Each missed deadline as it comes, and then the figures of each loop. */
#include "base/duration.h"
#include "base/text.h"
#include "reports/cycles/loops.h"
#include "reports/description.h"
#include "reports/events/text.h"
#include "reports/hist/hist.h"
#include "reports/json.h"

#define CHARTS_SHOWN 3

struct cycles_state {
	const struct view_env *env;
	uint64_t shown; /* misses */
	time_t heading; /* the second that the latest heading named */
};

static void *create(const struct view_env *env)
{
	const struct capture_description *start = &env->info->description;
	struct cycles_state *state = xcalloc(1, sizeof(*state));

	state->env = env;
	if (env->format == FORMAT_JSON && !env->info->headless)
		json_write_line(env->out, json_of_start(start));
	else if (env->format == FORMAT_TEXT && start->config.deadline_ns)
		fprintf(env->out, "Timing cycles against a deadline of %s\n",
			duration_brief(start->config.deadline_ns).text);
	else if (env->format == FORMAT_TEXT)
		fputs("Timing the cycles of deadline tasks, each against its own deadline\n",
		      env->out);
	return state;
}

static void add_record(void *context, const struct latmon_record *record)
{
	struct cycles_state *state = context;
	const struct view_env *env = state->env;

	state->shown += !!record_as_cycle(record);
	if (env->format == FORMAT_JSON) {
		json_write_line(env->out, json_of_record(record, env->names));
	} else if (env->format == FORMAT_TEXT && record_as_cycle(record)) {
		plain_write_heading(env->out, &state->heading,
				    capture_wall_time(env->info, record_time(record)));
		plain_write_record(env->out, record, env->names);
	}
}

/* A dump and a flight recorder's capture have only the records. */
static uint64_t misses(const struct cycles_state *state)
{
	return MAX(stats_missed(state->env->stats), state->shown);
}

static json_t *json_of_end(const struct cycles_state *state)
{
	const struct view_env *env = state->env;
	const struct stats *stats = env->stats;
	json_t *object = json_with_coverage(json_pack("{ss}", "type", "end"), stats);

	json_put(object, "unfinished_count", json_integer(stats->overdue_total));
	json_put(object, "unfollowed", json_integer(stats->loops.unfollowed));
	json_put(object, "cycles",
		 json_integer_if(!capture_outliers_only(env->info), stats->loops.cycles));
	json_put(object, "missed", json_integer(misses(state)));
	return json_with_capture(json_put(object, "per_task", json_of_loops(env)), env->info);
}

static void write_totals(const struct cycles_state *state)
{
	const struct view_env *env = state->env;
	const struct loop_table *loops = &env->stats->loops;
	const uint64_t missed = misses(state);

	for (size_t i = 0; i < MIN(loops->count, CHARTS_SHOWN); i++) {
		fprintf(env->out, "\nResponse times of %s (%s):\n",
			task_label(&loops->rows[i]->task).text,
			priority_label(&loops->rows[i]->task).text);
		plain_write_chart(env->out, hist_view(&loops->rows[i]->hist));
	}
	plain_write_loops(env, env->row_limit);
	if (capture_outliers_only(env->info))
		fprintf(env->out, "\nMissed: %s. Other cycles are not kept in %s.\n",
			count_text(missed).text, capture_outliers_only(env->info));
	else if (loops->count || missed)
		fprintf(env->out, "\n%s cycle%s in %s, %s missed.\n",
			count_text(loops->cycles).text, plural(loops->cycles),
			duration_text(env->stats->end_ns - env->stats->start_ns).text,
			count_text(missed).text);
	else
		fputs("\nNo loop was found.\n", env->out);
	if (missed > state->shown)
		fprintf(env->out, "Misses that came too fast to be shown: %s.\n",
			count_text(missed - state->shown).text);
	if (loops->unfollowed)
		fprintf(env->out, "Some threads were left out, as past the limit of %d.\n",
			LATMON_MAX_LOOPS);
}

static int finish(void *context, struct error *error __maybe_unused)
{
	struct cycles_state *state = context;
	const struct view_env *env = state->env;

	for (size_t i = 0; i < env->stats->overdue_count; i++)
		add_record(state, &env->stats->overdue[i]->header);
	if (env->format == FORMAT_JSON)
		json_write_line(env->out, json_of_end(state));
	else if (env->format == FORMAT_CSV)
		csv_write_loops(env);
	else
		write_totals(state);
	return 0;
}

const struct view cycles_capture_view = {
	.name = "cycles",
	.summary = "each missed deadline, as from 'latmon cycles'",
	.formats = FORMATS_TABULAR,
	.needs = LATMON_CONFIG_CYCLES,
	.records = RECORD_BIT(LATMON_RECORD_CYCLE) | RECORD_BIT(LATMON_RECORD_LOST) |
		   RECORD_BIT(RECORD_CLOCK),
	.streams = true,
	.takes_top = true,
	.create = create,
	.add_record = add_record,
	.finish = finish,
	.destroy = free,
};
