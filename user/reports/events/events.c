// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "base/duration.h"
#include "base/text.h"
#include "record/labels.h"
#include "reports/csv.h"
#include "reports/description.h"
#include "reports/events/repeats.h"
#include "reports/events/text.h"
#include "reports/json.h"
#include "reports/view.h"

struct events_state {
	const struct view_env *env;
	uint64_t delivered; /* outliers, without the unfinished */
	uint64_t thinned;
	uint64_t others;  /* records that were produced but are no outliers */
	time_t heading;	  /* the second that the latest heading named */
	uint64_t untold;  /* thinned outliers that no line of text has told of yet */
	uint64_t told_ns; /* when the latest such line was written */
	uint64_t hidden_ticks;
	struct repeats repeats;
	struct remedies remedies;
};

static bool verbose;

static const struct option_spec verbose_options[] = {
	{ "verbose", 0, NULL,
	  "in text, show every outlier in full: repeats, causes\n"
	  "under 1%, and late ticks under a task filter",
	  parse_flag },
	{},
};

#define CSV_HEADER \
	"type,time_ns,cpu,tid,pid,comm,cgroup,delay_ns,timer_late_ns,unfinished,missed,period_ns,lost,cause_ns,cause,cause_name,cause_tid,cause_pid,cause_comm,cause_cgroup,cause_tasks,estimated,thinned,reason,syscall,excused_ns,holder_tid,holder_pid,holder_comm,holder_cgroup,cause_via,wall_time"

/* The keys of the fields in the columns from timer_late_ns to lost, and after cause_tasks. */
static const char *const csv_keys[] = { "timer_late_ns", "unfinished", "missed",
					"period_ns",	 "count",      NULL };
static const char *const csv_last_keys[] = { "estimated", "thinned", NULL };

/* NULL if the record has no such field. A task's key is "". */
static const struct latmon_field *find_field(const struct latmon_record *record, const char *key)
{
	const struct latmon_field *field = record_layout(record->type)->fields;

	while (field->type && (!field->key || strcmp(field->key, key) != 0))
		field++;
	return field->type ? field : NULL;
}

static void csv_fields(struct csv *csv, const struct latmon_record *fields, const char *const *keys)
{
	for (; *keys; keys++) {
		const struct latmon_field *field = find_field(fields, *keys);

		csv_number_if(csv, field, field ? latmon_field_value(field, fields) : 0);
	}
}

static const struct latmon_task no_task;

/* @stall and @largest may be NULL. */
static void csv_stall(struct csv *csv, const struct latmon_stall *stall,
		      const struct latmon_cause *largest, const struct names *names)
{
	const bool held = stall && stall->holder_count;
	char via[64] = "";

	csv_text(csv, stall ? cause_name(stall->reason) : NULL);
	csv_text(csv, stall && stall->syscall != LATMON_NONE ?
			      syscall_name(names->architecture, stall->syscall, false).text :
			      NULL);
	csv_number_if(csv, stall, stall ? stall->excused_ns : 0);
	csv_task(csv, held ? stall_holder(stall, 0) : &no_task, held, names);
	for (unsigned int i = 0; largest && i < cause_via_count(largest); i++)
		text_append(via, sizeof(via), largest->via[i] == LATMON_NONE ? "%s?" : "%s%u",
			    i ? " " : "", largest->via[i]);
	csv_text(csv, via);
}

static void csv_write_event(const struct view_env *env, const struct latmon_record *record)
{
	const struct names *names = env->names;
	const struct latmon_cause *largest =
		outlier_cause_count(record) ? outlier_cause(record, 0) : NULL;
	const struct latmon_field *task = find_field(record, "");
	const struct latmon_wait *wait = record_as_delay(record);
	struct csv csv = { .out = env->out };
	union record_fields copy;
	const void *fields = record_fields(record, &copy);

	csv_text(&csv, wait ? kind_name(wait->kind) : record_layout(record->type)->name);
	csv_number(&csv, record_time(record));
	csv_id(&csv, record->cpu);
	csv_task(&csv, task ? fields + task->offset : &no_task, task, names);
	csv_number_if(&csv, task, record_delay(record));
	csv_fields(&csv, fields, csv_keys);
	csv_number_if(&csv, largest, largest ? largest->ns : 0);
	csv_cause(&csv, largest, names);
	csv_number_if(&csv, largest && cause_is_merged(largest), largest ? largest->tasks : 0);
	csv_fields(&csv, fields, csv_last_keys);
	csv_stall(&csv, record_as_stall(record), largest, names);
	csv_wall_time(&csv, env->info, record_time(record));
	csv_end_row(&csv);
}

/* A tick is a CPU's, so it is not what a task filter asks about, unless it fails the gate. */
static bool is_unwanted_tick(const struct view_env *env, const struct latmon_record *record)
{
	const struct capture_description *description = &env->info->description;
	const __u64 *threshold_ns = description->config.threshold_ns;
	const bool asked = option_given("kind") ||
			   threshold_ns[LATMON_KIND_WAKEUP] == LATMON_NEVER ||
			   threshold_ns[LATMON_KIND_PREEMPTED] == LATMON_NEVER;

	return record_as_tick(record) && *description->filter && !asked &&
	       record_delay(record) <= env->fail_over_ns;
}

/* Returns whether it has counted @record, which then needs no lines of its own. */
static bool count_instead(struct events_state *state, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_delay(record);
	const struct view_env *env = state->env;
	struct remedy remedy;

	if (verbose || !record_is_outlier(record) || (wait && wait->flags & LATMON_WAIT_UNFINISHED))
		return false;
	if (is_unwanted_tick(env, record)) {
		state->hidden_ticks++;
		return true;
	}
	remedy = record_remedy(record, env->names);
	return repeats_fold(&state->repeats, record, remedy_is_new(&state->remedies, &remedy),
			    env->names);
}

uint64_t events_write_counts(void *context, uint64_t time_ns)
{
	struct events_state *state = context;
	const struct view_env *env = state->env;
	struct repeats *repeats = &state->repeats;

	if (repeats->due_ns && repeats->due_ns <= time_ns) {
		const uint64_t at_ns = repeats->due_ns > 1 ? repeats->due_ns : time_ns;

		plain_write_heading(env->out, &state->heading, capture_wall_time(env->info, at_ns));
		repeats_write(repeats, env->out, time_ns);
	}
	return repeats->due_ns;
}

/* Thinned outliers get a line a second, however many records tell of them. */
static void write_text(struct events_state *state, const struct latmon_record *record)
{
	const uint64_t time_ns = record_time(record);
	const uint64_t wall_ns = capture_wall_time(state->env->info, time_ns);
	FILE *out = state->env->out;

	events_write_counts(state, time_ns);
	state->untold += record_thinned(record);
	if (state->untold && (!state->told_ns || time_ns >= state->told_ns + NS_PER_S)) {
		plain_write_heading(out, &state->heading, wall_ns);
		fprintf(out, "thinned out %s outlier%s that came too fast\n",
			count_text(state->untold).text, plural(state->untold));
		state->untold = 0;
		state->told_ns = MAX(time_ns, 1);
	}
	if ((record_as_lost(record) && !record_gap(record)) || count_instead(state, record))
		return;
	plain_write_heading(out, &state->heading, wall_ns);
	if (verbose)
		plain_write_record(out, record, state->env->names);
	else
		plain_write_brief_record(out, record, state->env->names, &state->remedies);
}

static void write_omissions(FILE *out, const struct events_state *state)
{
	if (state->repeats.folded)
		fprintf(out, "%s repeat%s only counted; --verbose shows each.\n",
			count_text(state->repeats.folded).text,
			state->repeats.folded == 1 ? " was" : "s were");
	if (state->hidden_ticks)
		fprintf(out,
			"%s late tick%s left out under the task filter; --verbose shows each.\n",
			count_text(state->hidden_ticks).text,
			state->hidden_ticks == 1 ? " was" : "s were");
}

static void write_totals(FILE *out, const struct stats *stats, uint64_t thinned)
{
	const struct cpu_stats *total = &stats->total;

	fprintf(out, "\n%s outlier%s in %s, %s lost.", count_text(total->produced).text,
		plural(total->produced), duration_text(stats->end_ns - stats->start_ns).text,
		count_text(total->lost).text);
	if (stats_worst(stats))
		fprintf(out, " The worst delay of any kind was %s.",
			duration_text(stats_worst(stats)).text);
	fputc('\n', out);
	if (thinned)
		fprintf(out,
			"Of those lost, %s came too fast and were thinned out: " THINNING_ADVICE
			".\n",
			count_text(thinned).text);
	if (total->lost > thinned)
		fputs("To lose fewer, raise --ring-size or --threshold.\n", out);
	if (total->unexplained)
		fprintf(out, "%s came too fast to be explained.\n",
			count_text(total->unexplained).text);
	plain_write_gaps(out, stats);
}

static json_t *json_of_end(const struct events_state *state)
{
	const struct stats *stats = state->env->stats;
	const uint64_t produced = stats->total.produced;
	json_t *object = json_pack("{ss}", "type", "end");

	json_with_coverage(object, stats);
	json_put(object, "produced", json_integer(produced - MIN(produced, state->others)));
	json_put(object, "thinned", json_integer(state->thinned));
	json_put(object, "delivered", json_integer(state->delivered));
	json_put(object, "unexplained", json_integer(stats->total.unexplained));
	json_put(object, "stalled_count",
		 json_integer_if(
			 kind_is_measured(&state->env->info->description.config, LATMON_KIND_STALL),
			 stats->stalled_total));
	json_put(object, "max_ns", json_integer(stats_worst(stats)));
	/* A ring counts its records whatever they are about. */
	if (state->env->info->description.narrowed)
		json_join(object, json_pack("{snsnsI}", "produced", "unexplained", "lost",
					    (json_int_t)state->env->info->lost));
	return object;
}

static void write_start(const struct view_env *env)
{
	const struct capture_description *start = &env->info->description;

	if (env->format == FORMAT_CSV) {
		csv_header(&(struct csv){ .out = env->out }, CSV_HEADER);
	} else if (env->info->headless) {
		return;
	} else if (env->format == FORMAT_JSON) {
		json_write_line(env->out, json_of_start(start));
	} else {
		fputs("Watching ", env->out);
		plain_write_config(env->out, &start->config, &start->cpus);
	}
}

static void *create(const struct view_env *env)
{
	struct events_state *state = xcalloc(1, sizeof(*state));

	state->env = env;
	write_start(env);
	return state;
}

static void write_record(struct events_state *state, const struct latmon_record *record)
{
	const struct view_env *env = state->env;

	if (env->format == FORMAT_JSON)
		json_write_line(env->out, json_of_record(record, env->names));
	else if (record_as_clock(record))
		return;
	else if (env->format == FORMAT_CSV)
		csv_write_event(env, record);
	else
		write_text(state, record);
}

static void add_record(void *context, const struct latmon_record *record)
{
	struct events_state *state = context;

	state->delivered += record_is_outlier(record);
	state->thinned += record_thinned(record);
	state->others += !!record_as_request(record);
	if (RECORD_BIT(record->type) & RECORDS_CULPRITS)
		state->others++;
	else
		write_record(state, record);
}

static int finish(void *context, struct error *error __maybe_unused)
{
	struct events_state *state = context;
	const struct view_env *env = state->env;

	if (state->repeats.due_ns)
		fputc('\n', env->out);
	repeats_write(&state->repeats, env->out, LATMON_NEVER);
	for_each_unfinished(wait, env->stats)
		if (wait_is_outlier(wait, &env->info->description.config) ||
		    record_unexcused(&wait->header) > env->fail_over_ns)
			write_record(state, &wait->header);
	if (env->format == FORMAT_JSON)
		json_write_line(env->out, json_with_capture(json_of_end(state), env->info));
	else if (env->info->is_live)
		write_totals(env->out, env->stats, state->thinned);
	else if (env->format == FORMAT_TEXT)
		fprintf(env->out, "\nOutliers: %s. Records lost: %s.\n",
			count_text(state->delivered).text, count_text(env->info->lost).text);
	write_omissions(env->out, state);
	return 0;
}

static void destroy(void *context)
{
	struct events_state *state = context;

	repeats_clear(&state->repeats);
	free(state);
}

const struct view events_capture_view = {
	.name = "events",
	.summary = "each outlier with its causes, as from 'latmon events'",
	.formats = FORMATS_TABULAR,
	.records = RECORDS_OUTLIERS | RECORDS_CULPRITS | RECORD_BIT(LATMON_RECORD_LOST) |
		   RECORD_BIT(LATMON_RECORD_PERIOD) | RECORD_BIT(LATMON_RECORD_REQUEST) |
		   RECORD_BIT(RECORD_CLOCK),
	.streams = true,
	.option_groups = { { verbose_options, &verbose } },
	.create = create,
	.add_record = add_record,
	.finish = finish,
	.destroy = destroy,
};
