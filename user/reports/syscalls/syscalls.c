// SPDX-License-Identifier: GPL-2.0
#include "base/alloc.h"
#include "base/text.h"
#include "record/labels.h"
#include "reports/csv.h"
#include "reports/json.h"
#include "reports/syscalls/waiting.h"
#include "reports/view.h"

#define SLOWEST_CALLS 100

/* All zeros is empty. */
struct slow_calls {
	struct latmon_syscall slowest[SLOWEST_CALLS]; /* slowest first */
	/* How long each took, but for a sleep until there was work. */
	uint64_t rank_ns[SLOWEST_CALLS];
	size_t count;
	uint64_t total;
	uint64_t idle; /* of the total, those that only such a sleep made slow */
};

struct syscall_report {
	const struct view_env *env;
	const char *architecture;
	uint64_t threshold_ns; /* of the slow calls, or LATMON_NEVER */
	struct slow_calls slow;
};

struct ranked_row {
	const struct syscall_row *row;
	uint64_t ns;
};

static bool waits_for_work(const struct syscall_report *report, uint32_t nr, bool is_32bit)
{
	return syscall_waits_for_work(syscall_name(report->architecture, nr, is_32bit).text);
}

static void slow_calls_add(struct slow_calls *calls, const struct latmon_syscall *call,
			   uint64_t rank_ns)
{
	size_t place = calls->count;

	calls->total++;
	while (place && calls->rank_ns[place - 1] < rank_ns)
		place--;
	if (place == SLOWEST_CALLS)
		return;
	calls->count = MIN(calls->count + 1, SLOWEST_CALLS);
	memmove(&calls->slowest[place + 1], &calls->slowest[place],
		(calls->count - place - 1) * sizeof(*call));
	memmove(&calls->rank_ns[place + 1], &calls->rank_ns[place],
		(calls->count - place - 1) * sizeof(rank_ns));
	calls->slowest[place] = *call;
	calls->rank_ns[place] = rank_ns;
}

static void *create(const struct view_env *env)
{
	struct syscall_report *report = xcalloc(1, sizeof(*report));

	report->env = env;
	report->architecture = env->info->description.architecture;
	report->threshold_ns = env->info->description.config.syscall_threshold_ns;
	return report;
}

static void add_call(void *context, const struct latmon_record *record)
{
	const struct latmon_syscall *call = record_as_syscall(record);
	struct syscall_report *report = context;
	uint64_t rank_ns = call->duration_ns;

	if (waits_for_work(report, call->nr, call->flags & LATMON_SYSCALL_32BIT)) {
		rank_ns -= MIN(rank_ns, call->asleep_ns);
		report->slow.idle += rank_ns < report->threshold_ns;
	}
	slow_calls_add(&report->slow, call, rank_ns);
}

static struct label title_of(const struct syscall_report *report, uint32_t nr, bool is_32bit)
{
	struct label label = syscall_name(report->architecture, nr, is_32bit);

	if (is_32bit)
		text_append(label.text, sizeof(label.text), " (32-bit)");
	return label;
}

static size_t shown(const struct syscall_report *report, size_t count)
{
	return MIN(count, report->env->row_limit ?: count);
}

static void write_split(FILE *out, uint64_t total_ns, uint64_t asleep_ns, uint64_t waiting_ns)
{
	fprintf(out, " %10s", duration_text(total_ns - MIN(total_ns, asleep_ns + waiting_ns)).text);
	fprintf(out, " %10s", duration_text(asleep_ns).text);
	fprintf(out, " %10s", duration_text(waiting_ns).text);
}

static void write_row(FILE *out, const struct syscall_report *report, const struct syscall_row *row)
{
	struct label title = title_of(report, row->nr, row->is_32bit);

	for (unsigned int i = 0; i < LATMON_OUTCOMES; i++) {
		const struct syscall_outcome *outcome = &row->outcomes[i];
		const struct hist_view view = hist_view(&outcome->hist);
		const uint64_t count = view.totals.count;

		if (!count)
			continue;
		fprintf(out, "%-22s %-9s %11s %10s %10s %10s", title.text, outcome_name(i),
			count_text(count).text, duration_text(hist_percentile(view, 50)).text,
			duration_text(hist_percentile(view, 99)).text,
			duration_text(view.totals.max_ns).text);
		if (i != LATMON_OUTCOME_NO_SWITCH)
			write_split(out, hist_mean(view), outcome->asleep_ns / count,
				    outcome->waiting_ns / count);
		fputc('\n', out);
		title.text[0] = '\0';
	}
}

static void write_slowest(FILE *out, const struct syscall_report *report)
{
	const struct slow_calls *slow = &report->slow;
	const uint64_t lost = report->env->stats->total.lost;
	const size_t count = MIN(slow->count, slow->total - slow->idle);

	fprintf(out, "\nCalls of %s or more: %s, and %s records lost\n",
		duration_brief(report->threshold_ns).text, count_text(slow->total).text,
		count_text(lost - MIN(lost, report->env->info->thinned)).text);
	if (slow->idle)
		fprintf(out, "Not listed: %s that only slept until there was work\n",
			count_text(slow->idle).text);
	if (count)
		fprintf(out, "%-22s %10s %10s %10s %10s  %s\n", "Slowest", "took", "running",
			"asleep", "waiting", "task");
	for (size_t i = 0; i < shown(report, count); i++) {
		const struct latmon_syscall *call = &slow->slowest[i];

		fprintf(out, "%-22s %10s",
			title_of(report, call->nr, call->flags & LATMON_SYSCALL_32BIT).text,
			duration_text(call->duration_ns).text);
		write_split(out, call->duration_ns, call->asleep_ns, call->waiting_ns);
		fprintf(out, "  %s\n", task_label(&call->task).text);
	}
}

static int compare_rows(const void *a, const void *b)
{
	const struct ranked_row *left = a, *right = b;

	return three_way(right->ns, left->ns) ?: three_way(left->row->nr, right->row->nr);
}

static void write_rows(FILE *out, const struct syscall_report *report, size_t count)
{
	const struct syscall_totals *totals = &report->env->stats->syscalls;
	struct ranked_row *ranking = xcalloc(totals->count, sizeof(*ranking));

	for (size_t i = 0; i < totals->count; i++) {
		const struct syscall_row *row = totals->rows[i];
		const bool waits = waits_for_work(report, row->nr, row->is_32bit);

		ranking[i].row = row;
		for (unsigned int index = 0; index < LATMON_OUTCOMES; index++) {
			const struct syscall_outcome *outcome = &row->outcomes[index];
			const uint64_t ns = outcome->hist.totals.sum_ns;

			ranking[i].ns += ns - MIN(ns, waits ? outcome->asleep_ns : 0);
		}
	}
	qsort(ranking, totals->count, sizeof(*ranking), compare_rows);
	for (size_t i = 0; i < count; i++)
		write_row(out, report, ranking[i].row);
	free(ranking);
}

static void write_text(FILE *out, const struct syscall_report *report)
{
	const struct stats *stats = report->env->stats;
	const struct syscall_totals *totals = &stats->syscalls;
	const size_t count = shown(report, totals->count);

	fprintf(out,
		"System calls in %s, most time first, not counting sleeps until there was work.\nRunning, asleep and waiting are means.\n\n",
		duration_text(stats->end_ns - stats->start_ns).text);
	if (count)
		fprintf(out, "%-22s %-9s %11s %10s %10s %10s %10s %10s %10s\n", "Call", "", "count",
			"p50", "p99", "max", "running", "asleep", "waiting");
	else
		fputs("No call returned.\n", out);
	write_rows(out, report, count);
	if (count < totals->count)
		fprintf(out, "and %zu more; --top 0 lists all\n", totals->count - count);
	fprintf(out,
		"\nNot timed: %s whose start was not seen, %s that never returned, %s in progress\n",
		count_text(totals->unstarted).text, count_text(totals->unended).text,
		count_text(totals->open).text);
	if (report->threshold_ns != LATMON_NEVER)
		write_slowest(out, report);
}

static void write_csv_row(struct csv *csv, const struct syscall_report *report,
			  const struct syscall_row *row, unsigned int index)
{
	const struct syscall_outcome *outcome = &row->outcomes[index];

	csv_text(csv, syscall_name(report->architecture, row->nr, row->is_32bit).text);
	csv_id(csv, row->nr);
	csv_number(csv, row->is_32bit ? 32 : 64);
	csv_text(csv, outcome_name(index));
	csv_hist(csv, hist_view(&outcome->hist));
	csv_number(csv, syscall_running_ns(outcome));
	csv_number(csv, outcome->asleep_ns);
	csv_number(csv, outcome->waiting_ns);
	csv_end_row(csv);
}

static void write_csv(FILE *out, const struct syscall_report *report)
{
	const struct syscall_totals *totals = &report->env->stats->syscalls;
	struct csv csv = { .out = out };

	csv_header(
		&csv,
		"name,nr,bits,outcome,count,sum_ns,min_ns,p50_ns,p90_ns,p99_ns,p999_ns,max_ns,running_ns,asleep_ns,waiting_ns");
	for (size_t i = 0; i < totals->count; i++)
		for (unsigned int outcome = 0; outcome < LATMON_OUTCOMES; outcome++)
			if (totals->rows[i]->outcomes[outcome].hist.totals.count)
				write_csv_row(&csv, report, totals->rows[i], outcome);
}

static json_t *call_identity(const struct syscall_report *report, uint32_t nr, bool is_32bit)
{
	return json_pack("{ss so si}", "name",
			 syscall_name(report->architecture, nr, is_32bit).text, "nr",
			 json_of_id(nr), "bits", is_32bit ? 32 : 64);
}

static json_t *with_split(json_t *object, uint64_t total_ns, uint64_t asleep_ns,
			  uint64_t waiting_ns)
{
	json_put(object, "running_ns",
		 json_integer(total_ns - MIN(total_ns, asleep_ns + waiting_ns)));
	json_put(object, "asleep_ns", json_integer(asleep_ns));
	return json_put(object, "waiting_ns", json_integer(waiting_ns));
}

static json_t *row_object(const struct syscall_report *report, const struct syscall_row *row)
{
	json_t *object = call_identity(report, row->nr, row->is_32bit);

	for (unsigned int i = 0; i < LATMON_OUTCOMES; i++) {
		const struct syscall_outcome *outcome = &row->outcomes[i];

		json_put(object, outcome_name(i),
			 with_split(json_of_hist(hist_view(&outcome->hist)),
				    outcome->hist.totals.sum_ns, outcome->asleep_ns,
				    outcome->waiting_ns));
	}
	return object;
}

static json_t *call_object(const struct syscall_report *report, const struct latmon_syscall *call)
{
	json_t *object = call_identity(report, call->nr, call->flags & LATMON_SYSCALL_32BIT);

	json_put(object, "time_ns", json_integer(call->time_ns));
	json_put(object, "cpu", json_of_id(call->header.cpu));
	json_with_task(object, &call->task, true, report->env->names);
	json_put(object, "outcome", json_string(outcome_name(call->outcome)));
	json_put(object, "result", json_integer(call->result));
	json_put(object, "duration_ns", json_integer(call->duration_ns));
	return with_split(object, call->duration_ns, call->asleep_ns, call->waiting_ns);
}

static json_t *to_json(void *context)
{
	const struct syscall_report *report = context;
	const struct syscall_totals *totals = &report->env->stats->syscalls;
	json_t *object =
		json_with_coverage(json_pack("{si}", "schema", JSON_SCHEMA), report->env->stats);
	json_t *rows = json_array(), *slowest = json_array();

	for (size_t i = 0; i < totals->count; i++)
		json_append(rows, row_object(report, totals->rows[i]));
	for (size_t i = 0; i < report->slow.count; i++)
		json_append(slowest, call_object(report, &report->slow.slowest[i]));
	json_put(object, "unstarted", json_integer(totals->unstarted));
	json_put(object, "unended", json_integer(totals->unended));
	json_put(object, "in_progress", json_integer(totals->open));
	json_put(object, "syscalls", rows);
	json_put(object, "threshold_ns",
		 json_integer_if(report->threshold_ns != LATMON_NEVER, report->threshold_ns));
	json_put(object, "slow_count", json_integer(report->slow.total));
	return json_put(object, "slowest", slowest);
}

static int finish(void *context, struct error *error __maybe_unused)
{
	const struct syscall_report *report = context;

	if (report->env->format == FORMAT_CSV)
		write_csv(report->env->out, report);
	else
		write_text(report->env->out, report);
	return 0;
}

const struct view syscalls_capture_view = {
	.name = "syscalls",
	.summary = "latency by system call, as from 'latmon syscalls'",
	.formats = FORMATS_TABULAR,
	.needs = LATMON_CONFIG_SYSCALLS,
	.records = RECORD_BIT(LATMON_RECORD_SYSCALL),
	.takes_top = true,
	.create = create,
	.add_record = add_call,
	.json = to_json,
	.finish = finish,
	.destroy = free,
};
