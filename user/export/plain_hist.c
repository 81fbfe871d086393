// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "analysis/labels.h"
#include "export/chart.h"
#include "export/plain.h"
#include "lib/duration.h"
#include "lib/text.h"

#define MAX_UNFINISHED_LISTED 10

static const char *const series_titles[LATMON_SERIES] = {
	[LATMON_SERIES_WAKEUP] = "Wakeup waits",
	[LATMON_SERIES_PREEMPTED] = "Preempted waits",
	[LATMON_SERIES_TIMER_DELAY] = "Delays from a timer's expiry to running",
	[LATMON_SERIES_TICK] = "Lateness of the sampler's ticks",
};

/* Ends a line with the count, those percentiles and the maximum. */
static void write_figures(FILE *out, struct hist_view view, const double *percents)
{
	fprintf(out, " %11s", count_text(view.totals.count).text);
	for (; *percents; percents++)
		fprintf(out, " %10s",
			view.totals.count ? duration_text(hist_percentile(view, *percents)).text :
					    "-");
	fputc('\n', out);
}

static void write_headings(FILE *out, const double *percents)
{
	fprintf(out, " %11s", "count");
	for (; *percents; percents++) {
		char heading[16] = "max";

		if (*percents < 100)
			snprintf(heading, sizeof(heading), "p%g", *percents);
		fprintf(out, " %10s", heading);
	}
	fputc('\n', out);
}

void plain_write_percentiles(FILE *out, const struct hist_report *report)
{
	static const double percents[] = { 50, 90, 99, 99.9, 100, 0 };
	const struct cpu_stats *total = &report->stats->total;

	fprintf(out, "\n%-11s", "");
	write_headings(out, percents);
	for (unsigned int series = 0; series < LATMON_SERIES; series++) {
		if (series == LATMON_SERIES_TICK && !report->period_ns)
			continue;
		fprintf(out, "%-11s", series_name(series));
		write_figures(out, hist_view(&total->hist[series]), percents);
	}
	if (report->period_ns)
		fprintf(out, "%-12s%11s\n", "missed ticks", count_text(total->missed).text);
}

static void write_charts(FILE *out, const struct cpu_stats *total)
{
	for (unsigned int series = 0; series < LATMON_SERIES; series++) {
		struct hist_view view = hist_view(&total->hist[series]);

		if (!view.totals.count)
			continue;
		fprintf(out, "\n%s: min %s, mean %s\n", series_titles[series],
			duration_text(view.totals.min_ns).text,
			duration_text(hist_mean(view)).text);
		chart_write(out, view);
	}
}

static const double breakdown_percents[] = { 50, 99, 100, 0 };

static void write_breakdown_headings(FILE *out, const char *title, int width)
{
	fprintf(out, "\n%-*s  %-11s", width, title, "");
	write_headings(out, breakdown_percents);
}

/* One line for each series that has samples. The name is on the first. */
static void write_breakdown(FILE *out, const char *name, int width, const struct hist_view *views,
			    unsigned int count)
{
	for (unsigned int series = 0; series < count; series++) {
		if (!views[series].totals.count)
			continue;
		fprintf(out, "%s%*s  %-11s", name, width - (int)text_width(name), "",
			series_name(series));
		write_figures(out, views[series], breakdown_percents);
		name = "";
	}
}

static void write_cpus(FILE *out, const struct stats *stats)
{
	const int width = 4;

	write_breakdown_headings(out, "CPU", width);
	for (size_t i = 0; i < stats->cpu_count; i++) {
		const struct cpu_stats *cpu = &stats->cpus[i];
		struct hist_view views[LATMON_SERIES];
		char name[16];

		for (unsigned int series = 0; series < LATMON_SERIES; series++)
			views[series] = hist_view(&cpu->hist[series]);
		snprintf(name, sizeof(name), "%u", cpu->cpu);
		write_breakdown(out, name, width, views, LATMON_SERIES);
		if (cpu->missed)
			fprintf(out, "%*s  %-12s%11s\n", width, "", "missed ticks",
				count_text(cpu->missed).text);
	}
}

static struct label row_label(const struct hist_report *report, enum breakdown by,
			      const struct stats_row *row)
{
	if (!row->key)
		return (struct label){ "(other)" };
	return by == BY_TASK ? task_label(&row->task) : cgroup_short_label(report->names, row->key);
}

static void write_rows(FILE *out, const struct hist_report *report, enum breakdown by)
{
	const struct row_table *table =
		by == BY_TASK ? &report->stats->tasks : &report->stats->cgroups;
	const char *title = by == BY_TASK ? "Task" : "Cgroup";
	size_t length = row_table_length(table), shown = MIN(length, report->row_limit ?: length);
	unsigned int width = strlen(title);

	for (size_t i = 0; i < shown; i++)
		width = MAX(width, text_width(row_label(report, by, row_table_at(table, i)).text));
	write_breakdown_headings(out, title, width);
	for (size_t i = 0; i < shown; i++) {
		const struct stats_row *row = row_table_at(table, i);
		struct hist_view views[LATMON_ROW_SERIES];

		for (unsigned int series = 0; series < LATMON_ROW_SERIES; series++)
			views[series] = row_hist_view(&row->hist[series]);
		write_breakdown(out, row_label(report, by, row).text, width, views,
				LATMON_ROW_SERIES);
	}
	if (shown < length)
		plain_write_more(out, length - shown);
}

static void write_unfinished(FILE *out, const struct hist_report *report)
{
	const struct stats *stats = report->stats;
	size_t shown = MIN(stats->unfinished_count, MAX_UNFINISHED_LISTED);

	if (!stats->unfinished_total)
		return;
	fprintf(out, "\n%u unfinished wait%s, not counted above%s:\n", stats->unfinished_total,
		plural(stats->unfinished_total),
		shown < stats->unfinished_total ? "; the longest" : "");
	for (size_t i = 0; i < shown; i++)
		plain_write_record(out, &stats->unfinished[i]->header, report->names);
}

void plain_write_hist_report(FILE *out, const struct hist_report *report)
{
	const struct stats *stats = report->stats;
	const struct cpuset cpus = stats_cpus(stats);

	fprintf(out, "Measured %s on ", duration_text(stats->end_ns - stats->start_ns).text);
	plain_write_scope(out, &cpus, report->period_ns);
	plain_write_gaps(out, stats);
	write_charts(out, &stats->total);
	if (report->breakdowns & BY_CPU)
		write_cpus(out, stats);
	if (report->breakdowns & BY_CGROUP)
		write_rows(out, report, BY_CGROUP);
	if (report->breakdowns & BY_TASK)
		write_rows(out, report, BY_TASK);
	/* Last, so that they are what stays on the screen. */
	plain_write_percentiles(out, report);
	write_unfinished(out, report);
}
