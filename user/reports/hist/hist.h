/* SPDX-License-Identifier: GPL-2.0 */
/* Histograms and percentiles, in each of their formats. */
#ifndef LATMON_REPORTS_HIST_HIST_H
#define LATMON_REPORTS_HIST_HIST_H

#include "reports/view.h"

/* What the writers know of a series beside its series_name(). */
struct series_info {
	const char *title; /* over its chart */
	bool of_sampler;   /* it exists only with a period, and has a count of missed ticks */
};

extern const struct series_info series_infos[]; /* by enum latmon_series */

/* The histograms of a total, a CPU, a task or a cgroup, by enum latmon_series. */
struct series_set {
	struct hist_view views[LATMON_ALL_SERIES]; /* without buckets if it was not measured */
	bool of_row;
	uint64_t missed;
	const uint64_t *stall_ns; /* by reason; NULL likewise */
};

struct series_set series_of_cpu(const struct view_env *env, const struct cpu_stats *cpu);
struct series_set series_of_row(const struct view_env *env, const struct stats_row *row);

/* @by is one of BY_ROWS. */
static inline const struct row_table *rows_by(const struct stats *stats, enum breakdown by)
{
	if (by == BY_PROCESS)
		return &stats->processes;
	return by == BY_TASK ? &stats->tasks : &stats->cgroups;
}

/* The first period that the source had. */
static inline uint64_t first_period(const struct capture_info *info)
{
	return info->description.config.period_ns ?: info->period_changes[0].period_ns;
}

/* Each CPU's timer delays in bins of one microsecond, over any number of intervals. */
struct microseconds {
	uint32_t bin_count;
	struct latmon_microseconds *cpus[CPUSET_LIMIT]; /* NULL for one that has none */
};

/* Refuses an option that @format would ignore. */
int hist_check_options(enum format format, struct error *error);

/* Whether the series of the format hgrm is measured with @config. */
int hist_check_series(const struct latmon_config *config, struct error *error);

/* What --bins and --series asked for. */
uint32_t hist_bins(void);
unsigned int hist_series(void);

/* The totals, and the tables that @breakdowns, of enum breakdown, asks for. */
void plain_write_hist_report(const struct view_env *env, unsigned int breakdowns);
void csv_write_hist_report(const struct view_env *env, unsigned int breakdowns);
json_t *json_of_hist_report(const struct view_env *env, unsigned int breakdowns);

/* A bar for each power of two. */
void plain_write_chart(FILE *out, struct hist_view view);

/* The closing table of the text. */
void plain_write_percentiles(const struct view_env *env);

/* As HdrHistogram, in the milliseconds that its plotter assumes: a row for each bucket in use. */
void hgrm_write(FILE *out, const struct hist *hist);

/* As "cyclictest -q -h": a column for each CPU in @stats. Both cover the same intervals. */
void cyclictest_write(FILE *out, const struct stats *stats, const struct microseconds *bins);

#endif
