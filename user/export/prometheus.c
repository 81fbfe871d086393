// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "analysis/cgroup_name.h"
#include "analysis/labels.h"
#include "export/prometheus.h"
#include "lib/text.h"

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
static void put_seconds(FILE *out, uint64_t ns)
{
	fprintf(out, "%llu.%09llu", ns / NS_PER_S, ns % NS_PER_S);
}

static void put_series(const struct family *family, const char *suffix)
{
	if (*family->labels)
		fprintf(family->out, "latmon_%s%s{%s} ", family->name, suffix, family->labels);
	else
		fprintf(family->out, "latmon_%s%s ", family->name, suffix);
}

static void write_count(const struct family *family, const char *suffix, uint64_t count)
{
	put_series(family, suffix);
	fprintf(family->out, "%" PRIu64 "\n", count);
}

static void write_time(const struct family *family, const char *suffix, uint64_t ns)
{
	put_series(family, suffix);
	put_seconds(family->out, ns);
	putc('\n', family->out);
}

/* A bucket of ours ends before @edge_ns and one of theirs includes its bound, hence the 1 ns. */
static void write_bucket(const struct family *family, uint64_t edge_ns, uint64_t count)
{
	fprintf(family->out, "latmon_%s_bucket{%s%sle=\"", family->name, family->labels,
		*family->labels ? "," : "");
	if (edge_ns == LATMON_NEVER)
		fputs("+Inf", family->out);
	else
		put_seconds(family->out, edge_ns - 1);
	fprintf(family->out, "\"} %" PRIu64 "\n", count);
}

static uint64_t next_edge(const struct bounds *bounds, uint64_t edge_ns)
{
	unsigned int power = 63 - __builtin_clzll(edge_ns);

	if (power >= bounds->fine_first && power < bounds->fine_last)
		return edge_ns + (1ULL << power) / 4;
	return edge_ns << bounds->step;
}

static void write_histogram(const struct family *family, struct hist_view view,
			    const struct bounds *bounds)
{
	for (uint64_t edge_ns = 1ULL << bounds->first; edge_ns <= 1ULL << bounds->last;
	     edge_ns = next_edge(bounds, edge_ns))
		write_bucket(family, edge_ns, hist_count_between(view, 0, edge_ns));
	write_bucket(family, LATMON_NEVER, view.totals.count);
	write_time(family, "_sum", view.totals.sum_ns);
	write_count(family, "_count", view.totals.count);
}

void prometheus_write_counter(FILE *out, const char *name, const char *help, uint64_t value)
{
	const struct family family = begin_family(out, name, "counter", help);

	write_count(&family, "", value);
}

static void write_gauge(FILE *out, const char *name, const char *help, uint64_t value)
{
	const struct family family = begin_family(out, name, "gauge", help);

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

static void write_extremes(FILE *out, const struct metrics *metrics)
{
	struct family family = begin_family(out, "recent_max_seconds", "gauge",
					    "The longest of each kind in about the last minute.");

	for (unsigned int series = 0; series < LATMON_SERIES; series++)
		write_time(set_label(&family, "kind", series_name(series)), "",
			   metrics_recent_max(metrics, series));
	prometheus_write_counter(out, "missed_ticks_total", "Periods that the sampler skipped.",
				 metrics->missed);
	write_gauge(out, "unfinished_waits", "Tasks that are waiting for a CPU now.",
		    metrics->unfinished);
	family = begin_family(out, "longest_unfinished_wait_seconds", "gauge",
			      "How long the longest of those has waited so far.");
	write_time(&family, "", metrics->longest_unfinished_ns);
}

static void write_outliers(FILE *out, const struct metrics *metrics)
{
	struct family family = begin_family(out, "outliers_total", "counter",
					    "Delays and late ticks that reached their threshold.");

	for (unsigned int kind = 0; kind < LATMON_KINDS; kind++)
		write_count(set_label(&family, "kind", kind_name(kind)), "",
			    metrics->outliers[kind]);
	family = begin_family(out, "outlier_delay_seconds_total", "counter",
			      "The delay of the waits that were outliers, by its cause.");
	for (unsigned int type = 0; type < METRICS_CAUSES; type++)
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
			write_histogram(&family, row_hist_view(&row->waits[kind]), &cgroup_bounds);
		}
	}
	family = begin_family(out, "cgroup_throttled_seconds_total", "counter",
			      "The part of a cgroup's outliers that it was throttled for.");
	while ((row = cgroup_metrics_next(table, row, now)))
		write_time(set_cgroup(&family, row), "", row->throttled_ns);
	family = begin_family(out, "cgroup_caused_delay_seconds_total", "counter",
			      "The part of all outliers that a cgroup's tasks were the cause of.");
	while ((row = cgroup_metrics_next(table, row, now)))
		write_time(set_cgroup(&family, row), "", row->caused_ns);
}

static void write_losses(FILE *out, const struct metrics *metrics)
{
	prometheus_write_counter(out, "records_total", "Records offered to the rings.",
				 metrics->produced);
	prometheus_write_counter(out, "lost_records_total", "Records that a full ring dropped.",
				 metrics->lost);
	prometheus_write_counter(out, "unexplained_records_total",
				 "Outliers past the budget for explaining.", metrics->unexplained);
	prometheus_write_counter(out, "untracked_waits_total", "Waits that could not be timed.",
				 metrics->untracked);
	write_gauge(out, "failed_cpus", "CPUs that are not measured for lack of memory.",
		    metrics->failed_cpus);
}

static void write_settings(FILE *out, const struct latmon_config *config)
{
	struct family family = begin_family(out, "build_info", "gauge", "The release of latmon.");

	write_count(set_label(&family, "version", LATMON_VERSION), "", 1);
	family = begin_family(out, "period_seconds", "gauge", "The sampler's period; 0 for none.");
	write_time(&family, "", config->period_ns);
	family = begin_family(out, "threshold_seconds", "gauge", "What makes an outlier.");
	for (unsigned int kind = 0; kind < LATMON_KINDS; kind++)
		if (config->threshold_ns[kind] != LATMON_NEVER)
			write_time(set_label(&family, "kind", kind_name(kind)), "",
				   config->threshold_ns[kind]);
}

void prometheus_write(FILE *out, const struct metrics *metrics, const struct latmon_config *config)
{
	write_settings(out, config);
	write_histograms(out, metrics->hist);
	write_extremes(out, metrics);
	write_outliers(out, metrics);
	if (metrics->cgroups.limit)
		write_cgroups(out, &metrics->cgroups, metrics->now_ns);
	write_losses(out, metrics);
}
