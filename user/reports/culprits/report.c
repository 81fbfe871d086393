// SPDX-License-Identifier: GPL-2.0
#include "base/duration.h"
#include "base/text.h"
#include "record/labels.h"
#include "reports/csv.h"
#include "reports/culprits/report.h"
#include "reports/culprits/stalls.h"
#include "reports/events/text.h"

#define HOLDERS_IN_TEXT 3
#define VICTIMS_IN_TEXT 2
#define TASK_COLUMNS	24

static double share_of(const struct culprits *culprits, const struct culprit *culprit)
{
	return culprits->total_ns ? (double)culprit->cause.ns / (double)culprits->total_ns : 0;
}

static void write_culprit(FILE *out, const struct culprits *culprits, const struct culprit *culprit,
			  const struct names *names, struct remedies *given)
{
	const struct remedy remedy = culprit_remedy(culprit, culprits->total_ns, names);
	const char *about = culprit->estimated ? "~" : "";

	fprintf(out, "%10s %5.1f%% %9s %10s  %s\n",
		text_printf("%s%s", about, duration_text(culprit->cause.ns).text).text,
		100 * share_of(culprits, culprit), count_text(culprit->count).text,
		culprit->count ? duration_text(culprit->max_ns).text : "-",
		culprit_label(culprit, names).text);
	if (culprit->throttled_ns)
		fprintf(out, "%42sthrottled for %s, as cpu.stat counts it\n", "",
			duration_text(culprit->throttled_ns).text);
	for (unsigned int i = 0; i < culprit->victim_count; i++)
		fprintf(out, "%42s%-7s %s by %s\n", "", i ? "" : "delayed",
			task_label(&culprit->victims[i].task).text,
			duration_text(culprit->victims[i].ns).text);
	if (remedy_give(given, &remedy))
		fprintf(out, "%42sremedy: %s\n", "", remedy.text);
}

/* How much of the waiting the table accounts for, and how. */
static void write_coverage(FILE *out, const struct culprits *culprits)
{
	fprintf(out, "Waits over the threshold: %s, for %s, summed over threads\n",
		count_text(culprits->waits).text,
		duration_text(culprits->total_ns - culprits->sampled_ns).text);
	if (culprits->sampled_ns)
		fprintf(out, "Shorter or thinned waits, estimated from samples: ~%s\n",
			duration_text(culprits->sampled_ns).text);
	if (culprits->waiting_ns)
		fprintf(out, "This covers %s%.1f%% of all %s of waiting.\n",
			culprits->sampled_ns ? "" : "only the outliers: ",
			100 * culprits_coverage(culprits, culprits->waiting_ns),
			duration_text(culprits->waiting_ns).text);
	else if (!culprits->sampled_ns)
		fputs("This covers only the outliers; the file does not say how long other waits took.\n",
		      out);
}

void culprits_write_text(FILE *out, const struct culprits *culprits, size_t limit,
			 const struct names *names, struct remedies *given)
{
	const size_t shown = MIN(culprits->ranked, limit ?: SIZE_MAX);

	fprintf(out, "%10s %6s %9s %10s  %s\n", "delay", "share", "outliers", "worst", "culprit");
	for (size_t i = 0; i < shown; i++)
		write_culprit(out, culprits, culprits->ranking[i], names, given);
	if (shown < culprits->ranked)
		fprintf(out, "and %s more; --view culprits --top 0 lists them all\n",
			count_text(culprits->ranked - shown).text);
}

void stall_culprits_write_text(const struct view_env *env, const struct culprits *culprits,
			       size_t limit, struct remedies *given)
{
	if (!culprits->ranked)
		return;
	fprintf(env->out,
		"\nWhat stalled tasks, in %s stall%s over the threshold, summed over threads:\n\n",
		count_text(culprits->waits).text, plural(culprits->waits));
	culprits_write_text(env->out, culprits, limit, env->names, given);
}

static void write_csv(FILE *out, const struct culprits *culprits, const struct names *names)
{
	struct csv csv = { .out = out };

	csv_header(
		&csv,
		"ns,share,count,max_ns,cause,name,tid,pid,comm,cgroup,victim_tid,victim_comm,victim_ns,tasks,estimated,sampled_ns,throttled_ns");
	for (size_t i = 0; i < culprits->ranked; i++) {
		const struct culprit *culprit = culprits->ranking[i];
		const struct victim *victim = culprit->victims;

		csv_number(&csv, culprit->cause.ns);
		csv_decimal(&csv, share_of(culprits, culprit));
		csv_number(&csv, culprit->count);
		csv_number(&csv, culprit->max_ns);
		csv_cause(&csv, &culprit->cause, names);
		csv_id(&csv, culprit->victim_count ? victim->task.tid : LATMON_NONE);
		csv_text(&csv, victim->task.comm);
		csv_number_if(&csv, culprit->victim_count, victim->ns);
		csv_number_if(&csv, cause_is_merged(&culprit->cause), culprit->cause.tasks);
		csv_number(&csv, culprit->estimated);
		csv_number(&csv, culprit->sampled_ns);
		csv_number_if(&csv, culprit->throttled_ns, culprit->throttled_ns);
		csv_end_row(&csv);
	}
}

static json_t *json_of_share(const struct latmon_task *task, uint64_t ns, const struct names *names)
{
	return json_put(json_with_task(json_object(), task, true, names), "ns", json_integer(ns));
}

static json_t *json_with_victims(json_t *object, const struct culprit *culprit,
				 const struct names *names)
{
	const struct victim *victims = culprit->victims;
	json_t *array = json_array();

	for (unsigned int i = 0; i < culprit->victim_count; i++)
		json_append(array, json_of_share(&victims[i].task, victims[i].ns, names));
	return json_put(object, "victims", array);
}

static json_t *json_of_culprit(const struct culprits *culprits, const struct culprit *culprit,
			       const struct names *names)
{
	const struct remedy remedy = culprit_remedy(culprit, culprits->total_ns, names);
	const struct latmon_cause *cause = &culprit->cause;
	json_t *object = json_pack("{ss}", "cause", cause_name(cause->type));

	json_put(object, "ns", json_integer(cause->ns));
	json_put(object, "count", json_integer(culprit->count));
	json_put(object, "max_ns", json_integer(culprit->max_ns));
	json_put(object, "estimated", json_boolean(culprit->estimated));
	json_put(object, "sampled_ns", json_integer(culprit->sampled_ns));
	json_put(object, "throttled_ns",
		 json_integer_if(culprit->throttled_ns, culprit->throttled_ns));
	json_with_culprit(object, cause, names);
	if (cause->type >= LATMON_FIRST_REASON)
		json_put(object, "syscall", json_of_syscall(cause->syscall, names));
	json_put(object, "remedy", json_text(remedy.text));
	return json_with_victims(object, culprit, names);
}

json_t *json_of_culprits(const struct culprits *culprits, size_t limit, const struct names *names)
{
	json_t *array = json_array();

	for (size_t i = 0; i < MIN(culprits->ranked, limit ?: SIZE_MAX); i++)
		json_append(array, json_of_culprit(culprits, culprits->ranking[i], names));
	return array;
}

static void write_share(FILE *out, bool *first, const char *name, uint64_t ns)
{
	if (!ns)
		return;
	fprintf(out, "%s %s (%s)", *first ? "" : ",", name, duration_text(ns).text);
	*first = false;
}

void holders_write_text(FILE *out, unsigned int indent, const struct holders *holders)
{
	uint64_t others_ns = holders->others_ns;
	bool first = true;

	if (holders->throttled_ns)
		fprintf(out, "%*sthrottled for %s\n", indent, "",
			duration_text(holders->throttled_ns).text);
	if (!holders->count && !others_ns && !holders->unknown_ns)
		return;
	fprintf(out, "%*swaited behind", indent, "");
	for (unsigned int i = 0; i < holders->count; i++) {
		const struct share *share = &holders->shares[i];

		if (i < HOLDERS_IN_TEXT)
			write_share(out, &first, task_label(&share->holder->task).text, share->ns);
		else
			others_ns += share->ns;
	}
	write_share(out, &first, "others", others_ns);
	write_share(out, &first, "unknown", holders->unknown_ns);
	fputc('\n', out);
}

void holders_write_csv(struct csv *csv, const struct holders *holders)
{
	const struct share *share = holders->count ? holders->shares : NULL;

	csv_id(csv, share ? share->holder->task.tid : LATMON_NONE);
	csv_text(csv, share ? share->holder->task.comm : NULL);
	csv_number_if(csv, share, share ? share->ns : 0);
	csv_number_if(csv, holders->throttled_ns, holders->throttled_ns);
}

json_t *json_with_holders(json_t *object, const struct holders *holders, const struct names *names)
{
	json_t *shares = json_array();

	for (unsigned int i = 0; i < holders->count; i++)
		json_append(shares, json_of_share(&holders->shares[i].holder->task,
						  holders->shares[i].ns, names));
	json_put(object, "holders", shares);
	json_put(object, "other_holders_ns", json_integer(holders->others_ns));
	json_put(object, "throttled_ns", json_integer(holders->throttled_ns));
	return json_put(object, "unknown_holder_ns", json_integer(holders->unknown_ns));
}

/* In a table from switches, the waiting that neither a holder nor throttling accounts for. */
static uint64_t unknown_ns(const struct culprits *culprits)
{
	return earlier(culprits->waiting_ns, culprits->total_ns + culprits->throttled_ns);
}

/* @culprit gives the victims, and may be NULL. */
static void write_holder(FILE *out, const struct culprits *culprits, const char *name, uint64_t ns,
			 const struct culprit *culprit)
{
	char fitted[sizeof(struct label)];
	bool first = true;

	if (!ns)
		return;
	fprintf(out, "%10s %5.1f%%  %s", duration_text(ns).text, 100.0 * ns / culprits->waiting_ns,
		text_fit(fitted, sizeof(fitted), name, TASK_COLUMNS));
	for (unsigned int i = 0; culprit && i < VICTIMS_IN_TEXT; i++)
		write_share(out, &first, task_label(&culprit->victims[i].task).text,
			    culprit->victims[i].ns);
	fputc('\n', out);
}

static void write_all_waits(FILE *out, const struct culprits *culprits, size_t limit)
{
	const size_t shown = MIN(culprits->ranked, limit ?: SIZE_MAX);

	if (!culprits->waiting_ns) {
		fputs("\nNo watched thread waited for a CPU.\n", out);
		return;
	}
	fprintf(out,
		"\nWho held the CPU during all %s of waiting, summed over threads:\n\n%10s %6s  %-*s %s\n",
		duration_text(culprits->waiting_ns).text, "caused", "share", TASK_COLUMNS, "holder",
		"delayed most");
	write_holder(out, culprits, "throttled", culprits->throttled_ns, NULL);
	for (size_t i = 0; i < shown; i++) {
		const struct culprit *row = culprits->ranking[i];

		write_holder(out, culprits, task_label(&row->cause.task).text, row->cause.ns, row);
	}
	write_holder(out, culprits, "unknown", unknown_ns(culprits), NULL);
	if (shown < culprits->ranked)
		plain_write_more(out, culprits->ranked - shown);
}

static json_t *json_of_all_waits(const struct culprits *culprits, const struct names *names)
{
	json_t *object = json_object(), *holders = json_array();

	for (size_t i = 0; i < culprits->ranked; i++) {
		const struct culprit *row = culprits->ranking[i];
		json_t *share = json_of_share(&row->cause.task, row->cause.ns, names);

		json_append(holders, json_with_victims(share, row, names));
	}
	json_put(object, "waiting_ns", json_integer(culprits->waiting_ns));
	json_put(object, "throttled_ns", json_integer(culprits->throttled_ns));
	json_put(object, "unknown_ns", json_integer(unknown_ns(culprits)));
	return json_put(object, "holders", holders);
}

void *blame_create(const struct view_env *env)
{
	struct blame *blame = xcalloc(1, sizeof(*blame));

	blame->env = env;
	threads_init(&blame->threads, env->info);
	return blame;
}

void blame_add_record(void *state, const struct latmon_record *record)
{
	struct blame *blame = state;

	threads_read(&blame->threads, record);
	culprits_add_record(&blame->from_causes, record);
	stall_culprits_add(&blame->from_stalls, record);
}

/* Returns the table from switches, or NULL if the capture has none. */
static const struct culprits *finish_tables(struct blame *blame)
{
	const struct view_env *env = blame->env;

	culprits_finish_capture(&blame->from_causes, env->stats, env->info);
	stall_culprits_finish(&blame->from_stalls, env->stats, env->info);
	if (!(env->info->description.config.flags & LATMON_CONFIG_SWITCHES))
		return NULL;
	threads_finish(&blame->threads, env->stats);
	threads_blame(&blame->threads, &blame->from_switches);
	return &blame->from_switches;
}

static json_t *to_json(void *state)
{
	struct blame *blame = state;
	const struct culprits *all_waits = finish_tables(blame), *culprits = &blame->from_causes;
	const struct names *names = blame->env->names;
	const uint64_t waiting_ns = culprits->waiting_ns;
	json_t *object = json_pack("{si}", "schema", JSON_SCHEMA);

	json_put(object, "waits", json_integer(culprits->waits));
	json_put(object, "total_ns", json_integer(culprits->total_ns));
	json_put(object, "sampled_ns", json_integer(culprits->sampled_ns));
	json_put(object, "waiting_ns", json_integer_if(waiting_ns, waiting_ns));
	json_put(object, "coverage",
		 waiting_ns ? json_real(culprits_coverage(culprits, waiting_ns)) : json_null());
	json_put(object, "culprits", json_of_culprits(culprits, 0, names));
	json_put(object, "stall_culprits",
		 capture_has_stalls(blame->env->info) ?
			 json_of_culprits(&blame->from_stalls, 0, names) :
			 json_null());
	return json_put(object, "all_waits",
			all_waits ? json_of_all_waits(all_waits, names) : json_null());
}

static int finish(void *state, struct error *error __maybe_unused)
{
	struct blame *blame = state;
	const struct culprits *all_waits = finish_tables(blame), *culprits = &blame->from_causes;
	const struct view_env *env = blame->env;

	if (env->format == FORMAT_CSV) {
		write_csv(env->out, culprits, env->names);
	} else if (!culprits->ranked && !culprits->waits && blame->from_stalls.ranked) {
		fputs("No wait for a CPU passed its threshold.\n", env->out);
	} else if (!culprits->ranked) {
		fputs(culprits->waits ?
			      "The waits in this file have no causes.\n" :
			      "No wait passed its threshold, so there is no culprit. Record with a lower --threshold.\n",
		      env->out);
	} else {
		write_coverage(env->out, culprits);
		fputc('\n', env->out);
		culprits_write_text(env->out, culprits, env->row_limit, env->names,
				    &blame->remedies);
	}
	if (env->format == FORMAT_TEXT && all_waits)
		write_all_waits(env->out, all_waits, env->row_limit);
	if (env->format == FORMAT_TEXT)
		stall_culprits_write_text(env, &blame->from_stalls, env->row_limit,
					  &blame->remedies);
	return 0;
}

void blame_destroy(void *state)
{
	struct blame *blame = state;

	culprits_clear(&blame->from_causes);
	culprits_clear(&blame->from_switches);
	culprits_clear(&blame->from_stalls);
	threads_clear(&blame->threads);
	free(blame);
}

const struct view culprits_capture_view = {
	.name = "culprits",
	.summary = "who delayed whom",
	.formats = FORMATS_TABULAR,
	.records = HOLDER_RECORDS | RECORD_BIT(LATMON_RECORD_STALL),
	.takes_top = true,
	.create = blame_create,
	.add_record = blame_add_record,
	.json = to_json,
	.finish = finish,
	.destroy = blame_destroy,
};
