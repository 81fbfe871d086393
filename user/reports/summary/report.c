// SPDX-License-Identifier: GPL-2.0
#include "base/duration.h"
#include "base/text.h"
#include "record/labels.h"
#include "reports/culprits/report.h"
#include "reports/culprits/stalls.h"
#include "reports/cycles/loops.h"
#include "reports/description.h"
#include "reports/events/explain.h"
#include "reports/events/text.h"
#include "reports/hist/hist.h"
#include "reports/summary/losses.h"
#include "reports/summary/report.h"
#include "reports/summary/worst.h"

#define CULPRITS_SHOWN 5
#define STALLS_SHOWN   3
#define TASKS_SHOWN    5

struct summary {
	const struct view_env *env;
	struct culprits culprits, stall_culprits;
	struct worst worst[OUTLIER_TYPES];
	struct latmon_request request; /* the first; all zeros if there is none */
	struct losses losses;
	struct remedies remedies;
	char finding[2048];
	int asked_length;	  /* of its first sentences, about a request and cycles */
	enum outlier_type leader; /* what it tells of next */
};

#define say(summary, ...) text_append((summary)->finding, sizeof((summary)->finding), __VA_ARGS__)

static void *create(const struct view_env *env)
{
	struct summary *summary = xcalloc(1, sizeof(*summary));

	summary->env = env;
	return summary;
}

static void add_record(void *context, const struct latmon_record *record)
{
	struct summary *summary = context;

	if (record_as_request(record) && !summary->request.time_ns)
		summary->request = *record_as_request(record);
	losses_add(&summary->losses, record);
	if (record_as_wait_sample(record))
		return;
	worst_add(summary->worst, record);
	culprits_add_record(&summary->culprits, record);
	stall_culprits_add(&summary->stall_culprits, record);
}

/* Ends the sentence about an outlier. */
static void describe_main_cause(struct summary *summary, const struct latmon_record *record)
{
	const bool estimated = record_is_estimated(record);
	char detail[512];

	if (outlier_cause_count(record)) {
		const struct latmon_cause *cause = outlier_cause(record, 0);

		explain_first_cause(detail, sizeof(detail), record, summary->env->names);
		say(summary, "; %s%s of that went to %s", estimated ? "about " : "",
		    duration_text(cause->ns).text, detail);
	}
	say(summary, ".");
}

static void describe_stall(struct summary *summary, const struct latmon_stall *stall,
			   const char *before)
{
	const struct latmon_record *record = &stall->wait.header;
	const struct latmon_cause *first =
		stall->wait.cause_count ? outlier_cause(record, 0) : NULL;
	const struct latmon_cause culprit = stall_culprit(stall);

	say(summary,
	    stall->wait.flags & LATMON_WAIT_UNFINISHED ?
		    "%s%s was still stalled at the end, after %s, on %s" :
		    "%s%s stalled %s on %s",
	    before, task_label(&stall->wait.task).text, duration_text(record_delay(record)).text,
	    stall_culprit_label(&culprit, summary->env->names).text);
	/* Most often the main cause is the reason again. */
	if (first && (first->type != stall->reason || *first->via))
		describe_main_cause(summary, record);
	else
		say(summary, ".");
}

static void describe_wait(struct summary *summary, const struct latmon_record *wait)
{
	const struct capture_info *info = summary->env->info;

	if (wait)
		say(summary,
		    record_as_wait(wait)->flags & LATMON_WAIT_UNFINISHED ?
			    "%s was still waiting at the end, after %s" :
			    "%s ran %s late",
		    task_label(&record_as_wait(wait)->task).text,
		    duration_text(record_delay(wait)).text);
	else if (capture_gaps(info) || info->cut || info->skipped)
		say(summary, "The file is incomplete, and has no wait over its threshold.");
	else if (info->thinned)
		say(summary, "Every wait over its threshold was thinned out.");
	else
		say(summary, "No wait passed its threshold.");
	if (wait)
		describe_main_cause(summary, wait);
}

/* These lead, since whoever asked for them came for that answer. */
static void describe_request_and_cycles(struct summary *summary)
{
	const struct worst *worst = &summary->worst[OUTLIER_CYCLE];
	const struct latmon_cycle *cycle = worst->seen ? record_as_cycle(*worst->records) : NULL;
	const struct view_env *env = summary->env;
	const uint64_t missed = MAX(stats_missed(env->stats), worst->seen);

	if (summary->request.time_ns)
		say(summary, "%s fired the flight recorder, %s after the start. ",
		    requester_label(&summary->request).text,
		    duration_text(
			    earlier(summary->request.time_ns, env->info->description.start_ns))
			    .text);
	if (missed)
		say(summary, "%s cycle%s missed the deadline. ", count_text(missed).text,
		    plural(missed));
	else if (env->stats->loops.cycles)
		say(summary, "All %s cycles kept their deadline. ",
		    count_text(env->stats->loops.cycles).text);
	else if (kind_is_measured(&env->info->description.config, LATMON_KIND_CYCLE) &&
		 !capture_outliers_only(env->info))
		say(summary, "No loop was found. ");
	if (!cycle)
		return;
	say(summary, "%s %s %s against %s", task_label(&cycle->wait.task).text,
	    cycle->wait.flags & LATMON_WAIT_UNFINISHED ? "had not finished one after" : "took",
	    duration_text(cycle->wait.wait_ns).text, duration_brief(cycle->deadline_ns).text);
	describe_main_cause(summary, &cycle->wait.header);
	say(summary, " ");
}

static void describe_finding(struct summary *summary)
{
	const struct latmon_record *interruption = *summary->worst[OUTLIER_INTERRUPTION].records;
	const uint64_t interruption_ns = interruption ? record_delay(interruption) : 0;
	const struct latmon_record *wait = *summary->worst[OUTLIER_WAIT].records;
	const struct latmon_record *tick = *summary->worst[OUTLIER_TICK].records;
	const struct latmon_record *record = *summary->worst[OUTLIER_STALL].records;
	const struct latmon_stall *stall = record ? record_as_stall(record) : NULL;
	const uint64_t wait_ns = wait ? record_delay(wait) : 0,
		       tick_ns = tick ? record_delay(tick) : 0;
	const uint64_t stall_ns = stall ? record_delay(record) : 0;
	const uint64_t longest_ns = stats_worst(summary->env->stats);
	/* Neither a start-up nor the wait for a CPU at its end makes a stall the news. */
	const bool leads = stall && (!wait || MIN(stall_culprit(stall).ns,
						  record_unexcused(record)) > wait_ns);

	describe_request_and_cycles(summary);
	summary->asked_length = (int)strlen(summary->finding);
	summary->leader = leads ? OUTLIER_STALL : OUTLIER_WAIT;
	if (leads)
		describe_stall(summary, stall, "");
	else
		describe_wait(summary, wait);
	if (!leads && stall_ns > wait_ns)
		describe_stall(summary, stall, " ");
	if (interruption_ns > wait_ns) {
		say(summary, " %s was interrupted for %s",
		    task_label(&record_as_delay(interruption)->task).text,
		    duration_text(interruption_ns).text);
		describe_main_cause(summary, interruption);
	}
	if (tick_ns > MAX(wait_ns, interruption_ns)) {
		say(summary, " A tick on CPU %u ran %s late", tick->cpu,
		    duration_text(tick_ns).text);
		describe_main_cause(summary, tick);
	}
	if (longest_ns > MAX(MAX(wait_ns, tick_ns), MAX(stall_ns, interruption_ns)))
		say(summary, " The longest delay of any kind was %s.",
		    duration_text(longest_ns).text);
}

static void conclude(struct summary *summary)
{
	const struct stats *stats = summary->env->stats;
	const struct capture_info *info = summary->env->info;

	culprits_finish_capture(&summary->culprits, stats, info);
	stall_culprits_finish(&summary->stall_culprits, stats, info);
	worst_finish(summary->worst, summary->env);
	losses_finish(&summary->losses, summary->env);
	describe_finding(summary);
}

static json_t *record_or_null(const struct latmon_record *record, const struct names *names)
{
	return record ? json_of_record(record, names) : json_null();
}

static json_t *to_json(void *context)
{
	struct summary *summary = context;
	const struct view_env *env = summary->env;
	const bool stalls = capture_has_stalls(env->info);
	json_t *object = json_object();

	conclude(summary);
	json_put(object, "finding", json_text(summary->finding));
	json_put(object, "lost_most", json_of_losses(&summary->losses, env->names));
	json_put(object, "outlier_waits", json_integer(summary->culprits.waits));
	json_put(object, "outlier_ticks", json_integer(summary->worst[OUTLIER_TICK].seen));
	for (enum outlier_type type = 0; type < OUTLIER_TYPES; type++)
		json_put(object, text_printf("worst_%s", outlier_type_name(type)).text,
			 record_or_null(*summary->worst[type].records, env->names));
	json_put(object, "culprits",
		 json_of_culprits(&summary->culprits, CULPRITS_SHOWN, env->names));
	json_put(object, "outlier_stalls", json_integer_if(stalls, summary->stall_culprits.waits));
	json_put(object, "stall_culprits",
		 stalls ? json_of_culprits(&summary->stall_culprits, CULPRITS_SHOWN, env->names) :
			  json_null());
	json_put(object, "stalled_tasks",
		 stalls ? json_of_stalled_tasks(env, TASKS_SHOWN) : json_null());
	json_put(object, "loops",
		 kind_is_measured(&env->info->description.config, LATMON_KIND_CYCLE) ?
			 json_of_loops(env) :
			 json_null());
	return json_join(object, json_of_hist_report(env, 0));
}

struct finding_parts summary_finding(const void *state)
{
	const struct summary *summary = state;

	return (struct finding_parts){
		.asked = text_printf("%.*s", MAX(summary->asked_length - 1, 0), summary->finding),
		.worst = summary->finding + summary->asked_length,
		.outlier = *summary->worst[OUTLIER_CYCLE].records ?:
				   *summary->worst[summary->leader].records,
	};
}

/* Stalls differ more than waits do, so the next ones that have other culprits are shown too. */
static void write_worst(struct summary *summary, enum outlier_type type)
{
	const struct worst *worst = &summary->worst[type];
	const struct view_env *env = summary->env;
	struct culprit_key keys[STALLS_SHOWN];
	unsigned int shown = 0;

	for (size_t i = 0; worst->records[i] && shown < (type == OUTLIER_STALL ? STALLS_SHOWN : 1);
	     i++) {
		const struct latmon_record *record = worst->records[i];
		const struct latmon_cause culprit = record_as_stall(record) ?
							    stall_culprit(record_as_stall(record)) :
							    (struct latmon_cause){};
		unsigned int same = 0;

		keys[shown] = culprit_key(&culprit);
		while (memcmp(&keys[same], &keys[shown], sizeof(*keys)) != 0)
			same++;
		if (same < shown)
			continue;
		if (shown++)
			fputs("\nThe worst with another culprit", env->out);
		else
			fprintf(env->out, "\nThe worst %s of %s over the %s",
				outlier_type_name(type), count_text(worst->seen).text,
				type == OUTLIER_CYCLE ? "deadline" : "threshold");
		fprintf(env->out, ", %s after the start:\n",
			duration_text(earlier(record_end(record), env->info->description.start_ns))
				.text);
		plain_write_brief_record(env->out, record, env->names, &summary->remedies);
	}
}

static void write_text(struct summary *summary)
{
	const struct culprits *culprits = &summary->culprits;
	const struct view_env *env = summary->env;

	if (summary->asked_length)
		fprintf(env->out, "%.*s\n", summary->asked_length - 1, summary->finding);
	losses_write_text(&summary->losses, env, &summary->remedies);
	fprintf(env->out, "%s\n", summary->finding + summary->asked_length);
	write_worst(summary, OUTLIER_CYCLE);
	write_worst(summary, summary->leader);
	for (enum outlier_type type = OUTLIER_WAIT; type < OUTLIER_TYPES; type++)
		if (type != summary->leader)
			write_worst(summary, type);
	if (culprits->ranked) {
		fputs("\nWhat the waits over the threshold were for, summed over threads:\n\n",
		      env->out);
		culprits_write_text(env->out, culprits, CULPRITS_SHOWN, env->names,
				    &summary->remedies);
		if (culprits->waiting_ns)
			fprintf(env->out, "These outliers are %.1f%% of all waiting%s.\n",
				100 * culprits_coverage(culprits, culprits->waiting_ns),
				env->info->description.config.flags & LATMON_CONFIG_CULPRITS ?
					"; --view culprits has the rest too" :
					"");
	}
	stall_culprits_write_text(env, &summary->stall_culprits, CULPRITS_SHOWN,
				  &summary->remedies);
	plain_write_stalled_time(env, TASKS_SHOWN);
	plain_write_loops(env, TASKS_SHOWN);
	plain_write_percentiles(env);
	if (!capture_has_stalls(env->info))
		fputs("Stalls were not measured.\n", env->out);
	plain_write_dump_caveat(env->out, env->info);
	plain_write_gaps(env->out, env->stats);
	fputc('\n', env->out);
	plain_write_description(env->out, env->info);
}

static int finish(void *context, struct error *error __maybe_unused)
{
	struct summary *summary = context;

	conclude(summary);
	if (summary->env->format == FORMAT_CSV)
		csv_write_hist_report(summary->env, 0);
	else
		write_text(summary);
	return 0;
}

static void destroy(void *context)
{
	struct summary *summary = context;

	culprits_clear(&summary->culprits);
	culprits_clear(&summary->stall_culprits);
	losses_clear(&summary->losses);
	worst_clear(summary->worst);
	free(summary);
}

const struct view summary_capture_view = {
	.name = "summary",
	.summary = "the finding, the main culprits and the percentiles",
	.formats = FORMATS_TABULAR,
	.records = RECORDS_OUTLIERS | RECORD_BIT(LATMON_RECORD_REQUEST) |
		   RECORD_BIT(LATMON_RECORD_WAIT_SAMPLE),
	.create = create,
	.add_record = add_record,
	.json = to_json,
	.finish = finish,
	.destroy = destroy,
};
