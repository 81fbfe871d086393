// SPDX-License-Identifier: GPL-2.0
/* Each watched thread's wall time by state, and whom it waited behind. */
#include <stdlib.h>

#include "export/thread_report.h"
#include "views/switches.h"
#include "views/table.h"

struct threads_state {
	const struct view_env *env;
	struct threads threads;
};

static void *create(const struct view_env *env)
{
	struct threads_state *state = malloc(sizeof(*state));

	if (state)
		*state = (struct threads_state){ env, threads_of_capture(env) };
	return state;
}

static int add_record(void *context, const struct latmon_record *record)
{
	struct threads_state *state = context;

	return threads_add(&state->threads, record);
}

static json_t *to_json(void *context)
{
	struct threads_state *state = context;

	if (threads_finish(&state->threads, state->env->stats))
		return NULL;
	return json_of_threads(&state->threads, state->env->stats, state->env->names);
}

static int finish(void *context, struct error *error)
{
	struct threads_state *state = context;

	if (threads_finish(&state->threads, state->env->stats))
		return error_no_memory(error);
	if (state->env->format == FORMAT_CSV)
		csv_write_threads(state->env->out, &state->threads, state->env->names);
	else
		plain_write_threads(state->env->out, &state->threads, state->env->row_limit);
	return 0;
}

static void destroy(void *context)
{
	struct threads_state *state = context;

	threads_clear(&state->threads);
	free(state);
}

const struct view threads_view = {
	.name = "threads",
	.summary = "each thread's time running, waiting and asleep",
	.formats = FORMATS_TABULAR,
	.needs = LATMON_CONFIG_SWITCHES,
	.records = SWITCH_RECORDS,
	.create = create,
	.record = add_record,
	.json = to_json,
	.finish = finish,
	.destroy = destroy,
};
