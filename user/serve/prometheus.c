// SPDX-License-Identifier: GPL-2.0
/* Prometheus's text format, which node_exporter's textfile collector reads too. */
#include <inttypes.h>

#include "base/text.h"
#include "record/labels.h"
#include "record/record.h"
#include "serve/metrics.h"

/*
 * Bounds are powers of two from @first to @last, @step exponents apart. From @fine_first to
 * @fine_last there are four to each power. All are edges of the module's own buckets.
 */
struct bounds {
	unsigned int first, last, step;
	unsigned int fine_first, fine_last;
};

static const struct bounds total_bounds = { 10, 34, 1, 13, 27 }; /* 1 us to 17 s */
static const struct bounds cgroup_bounds = { 14, 30, 2, 0, 0 };	 /* 16 us to 1 s */

/* The metric being written, and the labels that its next samples get. */
struct family {
	FILE *out;
	const char *name;
	char labels[4 * CGROUP_LABEL_SIZE + 64]; /* two paths, with every byte escaped */
};

static struct family begin_family(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP latmon_%s %s\n# TYPE latmon_%s %s\n", name, help, name, type);
	return (struct family){ .out = out, .name = name };
}

static void add_label(struct family *family, const char *name, const char *value)
{
	char valid[CGROUP_LABEL_SIZE], escaped[2 * CGROUP_LABEL_SIZE], *end = escaped;

	for (const char *next = text_to_utf8(valid, sizeof(valid), value); *next; next++) {
		if (strchr("\\\"\n", *next))
			*end++ = '\\';
		*end++ = (char)(*next == '\n' ? 'n' : *next);
	}
	*end = '\0';
	text_append(family->labels, sizeof(family->labels), "%s%s=\"%s\"",
		    *family->labels ? "," : "", name, escaped);
}

static struct family *set_label(struct family *family, const char *name, const char *value)
{
	*family->labels = '\0';
	add_label(family, name, value);
	return family;
}

static struct family *set_cgroup(struct family *family, const struct cgroup_counters *row)
{
	char name[CGROUP_LABEL_SIZE] = "other";

	if (*row->path)
		cgroup_short_name(name, sizeof(name), row->path);
	add_label(set_label(family, "cgroup", *row->path ? row->path : name), "name", name);
	return family;
}

/* In integers, so that nothing is rounded. */
static struct printed_text seconds(uint64_t ns)
{
	return text_printf("%llu.%09llu", ns / NS_PER_S, ns % NS_PER_S);
}

static void write_sample(const struct family *family, const char *suffix, const char *value)
{
	fprintf(family->out, "latmon_%s%s%s%s%s %s\n", family->name, suffix,
		*family->labels ? "{" : "", family->labels, *family->labels ? "}" : "", value);
}

static void write_count(const struct family *family, const char *suffix, uint64_t count)
{
	write_sample(family, suffix, text_printf("%" PRIu64, count).text);
}

static void write_time(const struct family *family, const char *suffix, uint64_t ns)
{
	write_sample(family, suffix, seconds(ns).text);
}

static void write_bucket(struct family family, const char *bound, uint64_t count)
{
	add_label(&family, "le", bound);
	write_count(&family, "_bucket", count);
}

static uint64_t next_edge(const struct bounds *bounds, uint64_t edge_ns)
{
	unsigned int power = 63 - __builtin_clzll(edge_ns);

	if (power >= bounds->fine_first && power < bounds->fine_last)
		return edge_ns + (1ULL << power) / 4;
	return edge_ns << bounds->step;
}

/* A bucket of ours ends before its edge and one of theirs includes its bound, hence the 1 ns. */
static void write_histogram(const struct family *family, struct hist_view view,
			    const struct bounds *bounds)
{
	for (uint64_t edge_ns = 1ULL << bounds->first; edge_ns <= 1ULL << bounds->last;
	     edge_ns = next_edge(bounds, edge_ns))
		write_bucket(*family, seconds(edge_ns - 1).text,
			     hist_count_between(view, 0, edge_ns));
	write_bucket(*family, "+Inf", view.totals.count);
	write_time(family, "_sum", view.totals.sum_ns);
	write_count(family, "_count", view.totals.count);
}

/* By the convention of Prometheus, only a counter has a name in _total. */
static void write_scalar(FILE *out, const char *name, const char *help, uint64_t value)
{
	const struct family family =
		begin_family(out, name, strstr(name, "_total") ? "counter" : "gauge", help);

	write_count(&family, "", value);
}

static void write_histograms(FILE *out, const struct hist *hist)
{
	struct family family = begin_family(out, "wait_seconds", "histogram",
					    "Waits for a CPU, after a wakeup or a preemption.");

	for (unsigned int kind = 0; kind < WAIT_KINDS; kind++)
		write_histogram(set_label(&family, "kind", kind_name(kind)), hist_view(&hist[kind]),
				&total_bounds);
	family = begin_family(out, "timer_delay_seconds", "histogram",
			      "From a timer's expiry until the task that it woke ran.");
	write_histogram(&family, hist_view(&hist[LATMON_SERIES_TIMER_DELAY]), &total_bounds);
	family = begin_family(out, "tick_lateness_seconds", "histogram",
			      "How long after its deadline the sampler ran.");
	write_histogram(&family, hist_view(&hist[LATMON_SERIES_TICK]), &total_bounds);
}

/* By value, since it adds to the labels. */
static void write_reasons(struct family family, const uint64_t *ns)
{
	const size_t length = strlen(family.labels);

	for (unsigned int reason = 0; reason < LATMON_REASONS; reason++) {
		family.labels[length] = '\0';
		add_label(&family, "reason", reason_name(reason));
		write_time(&family, "", ns[reason]);
	}
}

static void write_stalls(FILE *out, const struct metrics *metrics)
{
	struct family family =
		begin_family(out, "stall_seconds", "histogram",
			     "From a task's blocking against its will until it ran.");
	const struct cgroup_counters *row = NULL;

	write_histogram(&family, hist_view(&metrics->hist[LATMON_SERIES_STALL]), &total_bounds);
	write_reasons(begin_family(out, "stalled_seconds_total", "counter",
				   "Time that tasks were stalled, each until it was woken."),
		      metrics->stall_ns);
	write_scalar(out, "unfinished_stalls", "Tasks that are stalled now.", metrics->stalled);
	write_reasons(begin_family(out, "longest_unfinished_stall_seconds", "gauge",
				   "How long the longest of those has lasted so far."),
		      metrics->longest_stalled_ns);
	if (!metrics->cgroups.limit)
		return;
	family = begin_family(out, "cgroup_stalled_seconds_total", "counter",
			      "Time that the tasks in a cgroup were stalled, added up over tasks.");
	while ((row = cgroup_metrics_next(&metrics->cgroups, row, metrics->now_ns)))
		write_reasons(*set_cgroup(&family, row), row->stall_ns);
}

static void write_interruptions(FILE *out, const struct metrics *metrics)
{
	const struct family family = begin_family(
		out, "interruption_seconds", "histogram",
		"Time that interrupts took from a real-time or isolated task, at a stretch.");

	write_histogram(&family, hist_view(&metrics->hist[LATMON_SERIES_INTERRUPTION]),
			&total_bounds);
}

static void write_cycles(FILE *out, const struct metrics *metrics)
{
	const struct loop_counters *const end = metrics->loops + metrics->loop_count;
	struct family family =
		begin_family(out, "cycle_seconds", "histogram",
			     "From the release of a loop's cycle until it waited again.");

	for (const struct loop_counters *loop = metrics->loops; loop < end; loop++)
		write_histogram(set_label(&family, "comm", loop->comm), hist_view(&loop->hist),
				&total_bounds);
	family = begin_family(out, "missed_cycles_total", "counter",
			      "Cycles that ended after their deadline.");
	for (const struct loop_counters *loop = metrics->loops; loop < end; loop++)
		write_count(set_label(&family, "comm", loop->comm), "", loop->missed);
	write_scalar(out, "overdue_cycles", "Cycles that are past their deadline now.",
		     metrics->overdue);
	write_scalar(out, "unfollowed_total", "Times that a thread or its cycle was left out.",
		     metrics->unfollowed);
}

static void write_extremes(FILE *out, const struct metrics *metrics,
			   const struct latmon_config *config)
{
	struct family family = begin_family(out, "recent_max_seconds", "gauge",
					    "The longest of each kind in about the last minute.");

	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		if (series < LATMON_SERIES || series_is_measured(config, series))
			write_time(set_label(&family, "kind", series_name(series)), "",
				   metrics_recent_max(metrics, series));
	write_scalar(out, "missed_ticks_total", "Periods that the sampler skipped.",
		     metrics->missed);
	write_scalar(out, "unfinished_waits", "Tasks that are waiting for a CPU now.",
		     metrics->unfinished);
	family = begin_family(out, "longest_unfinished_wait_seconds", "gauge",
			      "How long the longest of those has waited so far.");
	write_time(&family, "", metrics->longest_unfinished_ns);
}

static void write_outliers(FILE *out, const struct metrics *metrics,
			   const struct latmon_config *config)
{
	struct family family = begin_family(out, "outliers_total", "counter",
					    "Delays and late ticks that reached their threshold.");

	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++)
		if (kind_is_measured(config, kind))
			write_count(set_label(&family, "kind", kind_name(kind)), "",
				    metrics->outliers[kind]);
	family = begin_family(out, "outlier_delay_seconds_total", "counter",
			      "The delay of the waits that were outliers, by its cause.");
	for (unsigned int type = 0; type < LATMON_FIRST_REASON; type++)
		write_time(set_label(&family, "cause", cause_name(type)), "",
			   metrics->cause_ns[type]);
}

static void write_cgroups(FILE *out, const struct cgroup_metrics *table, uint64_t now)
{
	struct family family = begin_family(out, "cgroup_wait_seconds", "histogram",
					    "Waits for a CPU of the tasks in a cgroup.");
	const struct cgroup_counters *row = NULL;

	while ((row = cgroup_metrics_next(table, row, now))) {
		for (unsigned int kind = 0; kind < WAIT_KINDS; kind++) {
			add_label(set_cgroup(&family, row), "kind", kind_name(kind));
			write_histogram(&family, hist_view(&row->waits[kind]), &cgroup_bounds);
		}
	}
	family = begin_family(out, "cgroup_throttled_seconds_total", "counter",
			      "Time that a cgroup was out of CPU quota, added up over CPUs.");
	while ((row = cgroup_metrics_next(table, row, now)))
		write_time(set_cgroup(&family, row), "", row->throttled_ns);
	family = begin_family(out, "cgroup_caused_delay_seconds_total", "counter",
			      "The part of all waiting that a cgroup's tasks caused, estimated.");
	while ((row = cgroup_metrics_next(table, row, now)))
		write_time(set_cgroup(&family, row), "", row->caused_ns);
}

static void write_losses(FILE *out, const struct metrics *metrics)
{
	write_scalar(out, "records_total", "Records offered to the rings.", metrics->produced);
	write_scalar(out, "lost_records_total",
		     "Records that a full ring dropped, or that were thinned out.", metrics->lost);
	write_scalar(out, "thinned_records_total", "Outliers among those that came too fast.",
		     metrics->thinned);
	write_scalar(out, "unexplained_records_total",
		     "Outliers that were kept without their causes.", metrics->unexplained);
	write_scalar(out, "untracked_waits_total", "Waits that could not be timed.",
		     metrics->untracked);
	write_scalar(out, "failed_cpus", "CPUs that are not measured for lack of memory.",
		     metrics->failed_cpus);
}

static void write_settings(FILE *out, const struct latmon_config *config)
{
	struct family family = begin_family(out, "build_info", "gauge", "The release of latmon.");

	write_count(set_label(&family, "version", LATMON_VERSION), "", 1);
	family = begin_family(out, "period_seconds", "gauge", "The sampler's period; 0 for none.");
	write_time(&family, "", config->period_ns);
	family = begin_family(out, "threshold_seconds", "gauge", "What makes an outlier.");
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++) {
		const char *name = kind_name(kind);

		if (!kind_is_measured(config, kind) ||
		    LATMON_THRESHOLD(config, kind) == LATMON_NEVER)
			continue;
		write_time(set_label(&family, "kind", name), "", LATMON_THRESHOLD(config, kind));
		if (kind == LATMON_KIND_PREEMPTED || kind == LATMON_KIND_STALL)
			write_time(set_label(&family, "kind", text_printf("rt_%s", name).text), "",
				   latmon_rt_threshold(config, kind));
	}
}

static void write_flight_counts(FILE *out, struct flight_counts counts)
{
	write_scalar(out, "captures_total", "Captures that the flight recorder saved.",
		     counts.written);
	write_scalar(out, "skipped_spikes_total", "Spikes that its caps left out.", counts.skipped);
	write_scalar(out, "failed_captures_total", "Captures that it could not write.",
		     counts.failed);
	write_scalar(out, "failed_capture_programs_total", "Runs of --on-capture that failed.",
		     counts.programs_failed);
}

void prometheus_write(FILE *out, const struct metrics *metrics, const struct latmon_config *config,
		      const struct flight *flight)
{
	write_settings(out, config);
	write_histograms(out, metrics->hist);
	write_extremes(out, metrics, config);
	write_outliers(out, metrics, config);
	if (metrics->cgroups.limit)
		write_cgroups(out, &metrics->cgroups, metrics->now_ns);
	if (kind_is_measured(config, LATMON_KIND_STALL))
		write_stalls(out, metrics);
	if (kind_is_measured(config, LATMON_KIND_INTERRUPTION))
		write_interruptions(out, metrics);
	if (kind_is_measured(config, LATMON_KIND_CYCLE))
		write_cycles(out, metrics);
	write_losses(out, metrics);
	if (flight)
		write_flight_counts(out, flight_counts(flight));
}
