// SPDX-License-Identifier: GPL-2.0
/*
 * What took time from the tasks that ran: interrupts and softirqs as the module adds them up, and
 * the causes of every preempted wait.
 */
#include "base/duration.h"
#include "base/text.h"
#include "reports/culprits/culprits.h"
#include "reports/events/text.h"
#include "reports/json.h"
#include "reports/view.h"

struct source_key {
	struct culprit_key culprit;
	uint64_t callback;
};

struct noise_source {
	struct source_key key;
	struct latmon_cause cause; /* the latest; its time means nothing */
	uint64_t count, sum_ns, max_ns;
	struct cpuset cpus;
	struct latmon_task sender;
	uint64_t sent;
	UT_hash_handle hh;
};

struct noise {
	const struct view_env *env;
	struct noise_source *sources;
	uint64_t sum_ns;
	uint64_t preempted_ns; /* the longest such wait */
};

static void *create(const struct view_env *env)
{
	struct noise *noise = xcalloc(1, sizeof(*noise));

	noise->env = env;
	return noise;
}

static void destroy(void *context)
{
	struct noise *noise = context;

	hash_free_all(noise->sources);
	free(noise);
}

/* @cause has the sum. Past CULPRITS_MAX sources, a new one counts as other. */
static struct noise_source *add(struct noise *noise, const struct latmon_cause *cause,
				uint64_t callback, uint64_t count, uint64_t max_ns)
{
	const struct latmon_cause other = { .type = LATMON_CAUSE_OTHER };
	struct source_key key = { culprit_key(cause), callback };
	struct noise_source *source;

	HASH_FIND(hh, noise->sources, &key, sizeof(key), source);
	if (!source && HASH_COUNT(noise->sources) >= CULPRITS_MAX)
		key = (struct source_key){ culprit_key(&other), 0 };
	source = source ?: hash_get(noise->sources, key, &key, sizeof(key));
	source->cause = key.culprit.type == cause->type ? *cause : other;
	source->count += count;
	source->sum_ns += cause->ns;
	source->max_ns = MAX(source->max_ns, max_ns);
	if (cause->cpu < CPUSET_LIMIT)
		cpuset_add(&source->cpus, cause->cpu);
	noise->sum_ns += cause->ns;
	return source;
}

static void add_source(struct noise *noise, const struct latmon_source *raw)
{
	struct latmon_cause cause = {
		.ns = raw->sum_ns,
		.task = { .tid = LATMON_NONE, .pid = LATMON_NONE },
		.cpu = raw->cpu,
		.type = raw->type,
	};
	struct noise_source *source;

	memcpy(cause.name, raw->name, sizeof(cause.name) - 1);
	source = add(noise, &cause, raw->callback, raw->count, raw->max_ns);
	if (raw->sent && source->sent && source->sender.tid == raw->sender.tid) {
		source->sent += raw->sent;
	} else if (raw->sent > source->sent) {
		source->sender = raw->sender;
		source->sent = raw->sent;
	}
}

static void add_interval(void *context, const struct interval *interval)
{
	for (size_t i = 0; i < interval->source_count; i++)
		if (interval->sources[i].count)
			add_source(context, &interval->sources[i]);
}

/* Without a filter, the module has counted the interrupts of the task that ran meanwhile. */
static void add_wait(struct noise *noise, const struct latmon_wait *wait)
{
	const bool filtered = *noise->env->info->description.filter;

	if (wait->kind != LATMON_KIND_PREEMPTED || comm_is_own(wait->task.comm))
		return;
	noise->preempted_ns = MAX(noise->preempted_ns, wait->wait_ns);
	for (unsigned int i = 0; i < wait->cause_count; i++) {
		const struct latmon_cause *cause = record_cause(wait, i);

		if (filtered ||
		    (cause->type != LATMON_CAUSE_IRQ && cause->type != LATMON_CAUSE_SOFTIRQ))
			add(noise, cause, 0, 1, cause->ns);
	}
}

static void add_record(void *context, const struct latmon_record *record)
{
	add_wait(context, record_as_wait(record));
}

static int most_time_first(const struct noise_source *a, const struct noise_source *b)
{
	return three_way(b->sum_ns, a->sum_ns);
}

/* Returns the longest time that a task was kept from running. */
static uint64_t conclude(struct noise *noise)
{
	const struct stats *stats = noise->env->stats;

	for (size_t i = 0; i < stats->unfinished_count; i++)
		add_wait(noise, stats->unfinished[i]);
	HASH_SORT(noise->sources, most_time_first);
	return MAX(stats->total.hist[LATMON_SERIES_INTERRUPTION].totals.max_ns,
		   noise->preempted_ns);
}

static const char *callback_of(const struct noise_source *source, const struct names *names)
{
	const struct symbol *symbol =
		source->key.callback ? names_symbol(names, source->key.callback) : NULL;

	return symbol && *symbol->function ? symbol->function : NULL;
}

static json_t *json_of_source(const struct noise_source *source, const struct names *names)
{
	const struct latmon_cause *cause = &source->cause;
	const char *name = cause_has_task(cause->type) ? cause_comm(cause) : cause->name;
	json_t *object = json_pack("{ss}", "cause", cause_name(cause->type));
	json_t *sender = json_null();

	if (source->sent)
		sender = json_put(json_with_task(json_object(), &source->sender, true, names),
				  "count", json_integer(source->sent));
	json_with_culprit(object, cause, names);
	json_put(object, "name", json_text(callback_of(source, names) ?: name));
	json_put(object, "handler", json_text(cause_has_task(cause->type) ? NULL : cause->name));
	json_put(object, "count", json_integer(source->count));
	json_put(object, "sum_ns", json_integer(source->sum_ns));
	json_put(object, "max_ns", json_integer(source->max_ns));
	json_put(object, "cpus", json_of_cpus(&source->cpus));
	return json_put(object, "sender", sender);
}

static json_t *to_json(void *context)
{
	struct noise *noise = context;
	const struct stats *stats = noise->env->stats;
	const struct cpuset cpus = stats_cpus(stats);
	const uint64_t max_ns = conclude(noise);
	json_t *object = json_pack("{si so}", "schema", JSON_SCHEMA, "cpus", json_of_cpus(&cpus));
	json_t *sources = json_array();

	for_each_entry(source, noise->sources)
		json_append(sources, json_of_source(source, noise->env->names));
	json_with_coverage(object, stats);
	json_put(object, "sum_ns", json_integer(noise->sum_ns));
	json_put(object, "max_ns", json_integer(max_ns));
	json_put(object, "interruption",
		 json_of_hist(hist_view(&stats->total.hist[LATMON_SERIES_INTERRUPTION])));
	return json_put(object, "sources", sources);
}

static void write_source(FILE *out, const struct noise_source *source, const struct names *names)
{
	const char *callback = callback_of(source, names);
	char words[512], safe[TEXT_SAFE_SIZE(128)];

	fprintf(out, "%10s %11s %10s  %s", duration_text(source->sum_ns).text,
		count_text(source->count).text, duration_text(source->max_ns).text,
		explain_cause(words, sizeof(words), &source->cause, false, names));
	if (callback)
		fprintf(out, ": %s", text_sanitize(safe, sizeof(safe), callback));
	if (source->sent)
		fprintf(out, ", %s sent by %s",
			source->sent < source->count ? count_text(source->sent).text : "all",
			task_label(&source->sender).text);
	fputc('\n', out);
}

static int finish(void *context, struct error *error __maybe_unused)
{
	struct noise *noise = context;
	const struct view_env *env = noise->env;
	const struct cpuset cpus = stats_cpus(env->stats);
	const uint64_t max_ns = conclude(noise), count = HASH_COUNT(noise->sources);
	uint64_t left = MIN(count, env->row_limit ?: count);

	fprintf(env->out, "Measured %s on ",
		duration_text(env->stats->end_ns - env->stats->start_ns).text);
	plain_write_scope(env->out, &cpus, env->info->description.config.period_ns);
	plain_write_gaps(env->out, env->stats);
	if (env->stats->total.lost)
		fprintf(env->out, "Preemptions that are left out, as the ring was full: %s.\n",
			count_text(env->stats->total.lost).text);
	if (!count) {
		fputs("No task was interrupted or preempted. An idle CPU has no noise.\n",
		      env->out);
		return 0;
	}
	fprintf(env->out, "Tasks lost %s, and the longest gap was %s.\n\n%10s %11s %10s  source\n",
		duration_text(noise->sum_ns).text, duration_text(max_ns).text, "total", "count",
		"max");
	for (const struct noise_source *source = noise->sources; source && left--;
	     source = source->hh.next)
		write_source(env->out, source, env->names);
	if (env->row_limit && count > env->row_limit)
		plain_write_more(env->out, count - env->row_limit);
	return 0;
}

const struct view noise_view = {
	.name = "noise",
	.formats = FORMAT_BIT(FORMAT_TEXT) | FORMAT_BIT(FORMAT_JSON),
	.records = RECORD_BIT(LATMON_RECORD_WAIT),
	.takes_top = true,
	.create = create,
	.add_record = add_record,
	.add_interval = add_interval,
	.json = to_json,
	.finish = finish,
	.destroy = destroy,
};
