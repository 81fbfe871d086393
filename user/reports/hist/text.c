// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/duration.h"
#include "base/text.h"
#include "record/labels.h"
#include "reports/events/text.h"
#include "reports/hist/hist.h"

#define MAX_UNFINISHED_LISTED 10

/* A chart has a line for each power of two, with bars on a log scale. */
#define BAR_COLUMNS 40
#define FIRST_POWER 10 /* the first line is everything below about a microsecond */
#define LAST_POWER  35 /* the last has no upper end */
#define LINES	    (LAST_POWER - FIRST_POWER + 2)
#define MIN_GAP	    3 /* this many empty lines are drawn as one */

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

/* Ends a line with the time of each reason that has any, the longest first. */
static void write_reasons(FILE *out, const uint64_t *stall_ns)
{
	uint64_t left[LATMON_REASONS];

	memcpy(left, stall_ns, sizeof(left));
	for (unsigned int shown = 0;; shown++) {
		unsigned int top = 0;

		for (unsigned int i = 1; i < LATMON_REASONS; i++)
			top = left[i] > left[top] ? i : top;
		if (!left[top])
			break;
		fprintf(out, "%s%s %s", shown ? ", " : "", reason_name(top),
			duration_text(left[top]).text);
		left[top] = 0;
	}
	fputc('\n', out);
}

static bool has_reasons(const uint64_t *stall_ns)
{
	static const uint64_t none[LATMON_REASONS];

	return stall_ns && memcmp(stall_ns, none, sizeof(none)) != 0;
}

void plain_write_percentiles(const struct view_env *env)
{
	static const double percents[] = { 50, 90, 99, 99.9, 100, 0 };
	const struct cpu_stats *total = &env->stats->total;
	const bool has_sampler = first_period(env->info);
	FILE *out = env->out;

	fprintf(out, "\n%-12s", "");
	write_headings(out, percents);
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++) {
		if (series_infos[series].of_sampler && !has_sampler)
			continue;
		/* Most machines have no task that it is measured for. */
		if (series == LATMON_SERIES_INTERRUPTION && !total->hist[series].totals.count)
			continue;
		fprintf(out, "%-12s", series_name(series));
		if (series_is_measured(&env->info->description.config, series))
			write_figures(out, hist_view(&total->hist[series]), percents);
		else
			fputs(" not measured\n", out);
	}
	if (has_sampler)
		fprintf(out, "%-13s%11s\n", "missed ticks", count_text(total->missed).text);
	if (!has_reasons(total->stall_ns))
		return;
	fputs("Stalled for: ", out);
	write_reasons(out, total->stall_ns);
}

static uint64_t line_low(unsigned int line)
{
	return line ? 1ULL << (FIRST_POWER + line - 1) : 0;
}

static uint64_t line_high(struct hist_view view, unsigned int line)
{
	return line + 1 < LINES ? line_low(line + 1) : MAX(view.totals.max_ns, line_low(line)) + 1;
}

/* 1 + log2(@count), linear between powers of two, which is close enough for a bar. */
static double magnitude(uint64_t count)
{
	unsigned int power = 63 - __builtin_clzll(count);

	return power + (double)count / (1ULL << power);
}

static void write_bar(FILE *out, uint64_t count, uint64_t largest)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	unsigned int length = MAX(8 * BAR_COLUMNS * magnitude(count) / magnitude(largest), 8);
	bool blocks = text_is_utf8();

	fputs("  ", out);
	for (; length >= 8; length -= 8)
		fputs(blocks ? "█" : "#", out);
	if (blocks)
		fputs(eighths[length], out);
}

static void write_line(FILE *out, struct hist_view view, unsigned int line, uint64_t count,
		       uint64_t largest)
{
	fprintf(out, "  %9s - %9s %13s", line ? duration_text(line_low(line)).text : "0",
		duration_text(line_high(view, line)).text, count_text(count).text);
	if (count)
		write_bar(out, count, largest);
	fputc('\n', out);
}

void plain_write_chart(FILE *out, struct hist_view view)
{
	uint64_t counts[LINES], largest = 0;
	unsigned int next = 0; /* the line after the latest one written */

	for (unsigned int line = 0; line < LINES; line++) {
		counts[line] = hist_count_between(view, line_low(line), line_high(view, line));
		largest = MAX(largest, counts[line]);
	}
	for (unsigned int line = 0; line < LINES; line++) {
		if (!counts[line])
			continue;
		if (next && line - next >= MIN_GAP)
			fprintf(out, "%13s\n", ":");
		else
			for (; next && next < line; next++)
				write_line(out, view, next, 0, largest);
		write_line(out, view, line, counts[line], largest);
		next = line + 1;
	}
}

static void write_charts(FILE *out, const struct cpu_stats *total)
{
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++) {
		struct hist_view view = hist_view(&total->hist[series]);

		if (!view.totals.count)
			continue;
		fprintf(out, "\n%s: min %s, mean %s\n", series_infos[series].title,
			duration_text(view.totals.min_ns).text,
			duration_text(hist_mean(view)).text);
		plain_write_chart(out, view);
	}
}

static const double breakdown_percents[] = { 50, 99, 100, 0 };

static void write_breakdown_headings(FILE *out, const char *title, int width)
{
	fprintf(out, "\n%-*s  %-12s", width, title, "");
	write_headings(out, breakdown_percents);
}

/* One line for each series that has samples. The name is on the first. */
static void write_breakdown(FILE *out, const char *name, int width, struct series_set set)
{
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++) {
		if (!set.views[series].totals.count)
			continue;
		fprintf(out, "%s%*s  %-12s", name, width - (int)text_width(name), "",
			series_name(series));
		write_figures(out, set.views[series], breakdown_percents);
		name = "";
	}
	if (has_reasons(set.stall_ns)) {
		fprintf(out, "%*s    for ", width, "");
		write_reasons(out, set.stall_ns);
	}
	if (set.missed)
		fprintf(out, "%*s  %-13s%11s\n", width, "", "missed ticks",
			count_text(set.missed).text);
}

static void write_cpus(FILE *out, const struct view_env *env)
{
	const struct stats *stats = env->stats;
	const int width = 4;
	char name[16];

	write_breakdown_headings(out, "CPU", width);
	for (size_t i = 0; i < stats->cpu_count; i++) {
		snprintf(name, sizeof(name), "%u", stats->cpus[i].cpu);
		write_breakdown(out, name, width, series_of_cpu(env, &stats->cpus[i]));
	}
}

static struct label row_label(const struct view_env *env, enum breakdown by,
			      const struct stats_row *row)
{
	struct latmon_task task = row->task;

	if (!row->key)
		return (struct label){ "(other)" };
	if (by == BY_PROCESS)
		task.tid = task.pid;
	return by == BY_CGROUP ? cgroup_short_label(env->names, row->key) : task_label(&task);
}

static void write_rows(FILE *out, const struct view_env *env, enum breakdown by)
{
	const struct row_table *table = rows_by(env->stats, by);
	const char *title = by == BY_TASK ? "Task" : by == BY_PROCESS ? "Process" : "Cgroup";
	size_t length = row_table_length(table), shown = MIN(length, env->row_limit ?: length);
	unsigned int width = strlen(title);

	for (size_t i = 0; i < shown; i++)
		width = MAX(width, text_width(row_label(env, by, row_table_at(table, i)).text));
	write_breakdown_headings(out, title, width);
	for (size_t i = 0; i < shown; i++) {
		const struct stats_row *row = row_table_at(table, i);

		write_breakdown(out, row_label(env, by, row).text, width, series_of_row(env, row));
	}
	if (shown < length)
		plain_write_more(out, length - shown);
}

static void write_unfinished(const struct view_env *env, const char *noun, uint32_t total,
			     struct latmon_wait *const *list, size_t count)
{
	const size_t shown = MIN(count, MAX_UNFINISHED_LISTED);

	if (!total)
		return;
	fprintf(env->out, "\n%u unfinished %s%s, not counted above%s:\n", total, noun,
		plural(total), shown < total ? "; the longest" : "");
	for (size_t i = 0; i < shown; i++)
		plain_write_record(env->out, &list[i]->header, env->names);
}

void plain_write_hist_report(const struct view_env *env, unsigned int breakdowns)
{
	const struct stats *stats = env->stats;
	const struct cpuset cpus = stats_cpus(stats);
	FILE *out = env->out;

	fprintf(out, "Measured %s on ", duration_text(stats->end_ns - stats->start_ns).text);
	plain_write_scope(out, &cpus, first_period(env->info));
	plain_write_gaps(out, stats);
	write_charts(out, &stats->total);
	if (breakdowns & BY_CPU)
		write_cpus(out, env);
	if (breakdowns & BY_CGROUP)
		write_rows(out, env, BY_CGROUP);
	if (breakdowns & BY_PROCESS)
		write_rows(out, env, BY_PROCESS);
	if (breakdowns & BY_TASK)
		write_rows(out, env, BY_TASK);
	/* Last, so that they are what stays on the screen. */
	plain_write_percentiles(env);
	write_unfinished(env, "wait", stats->unfinished_total, stats->unfinished,
			 stats->unfinished_count);
	write_unfinished(env, "stall", stats->stalled_total, stats->stalled, stats->stalled_count);
}
