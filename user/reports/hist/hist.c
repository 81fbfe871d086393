// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <errno.h>

#include "base/alloc.h"
#include "record/labels.h"
#include "reports/description.h"
#include "reports/hist/hist.h"

#define DEFAULT_BINS 400

struct hist_state {
	const struct view_env *env;
	struct microseconds microseconds;
};

const struct series_info series_infos[] = {
	[LATMON_SERIES_WAKEUP] = { "Wakeup waits", false },
	[LATMON_SERIES_PREEMPTED] = { "Preempted waits", false },
	[LATMON_SERIES_TIMER_DELAY] = { "Delays from a timer's expiry to running", false },
	[LATMON_SERIES_TICK] = { "Lateness of the sampler's ticks", true },
	[LATMON_SERIES_STALL] = { "Stalls", false },
	[LATMON_SERIES_INTERRUPTION] = { "Interruptions", false },
};

static_assert(ARRAY_SIZE(series_infos) == LATMON_ALL_SERIES, "each series needs a row");

struct series_set series_of_cpu(const struct view_env *env, const struct cpu_stats *cpu)
{
	const struct latmon_config *config = &env->info->description.config;
	const bool has_tasks = cpu == &env->stats->total || !capture_by_rows(env->info);
	struct series_set set = { .missed = cpu->missed };

	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		if (series_is_measured(config, series) && (has_tasks || !series_has_rows(series)))
			set.views[series] = hist_view(&cpu->hist[series]);
	if (has_tasks && kind_is_measured(config, LATMON_KIND_STALL))
		set.stall_ns = cpu->stall_ns;
	return set;
}

struct series_set series_of_row(const struct view_env *env, const struct stats_row *row)
{
	const struct latmon_config *config = &env->info->description.config;
	struct series_set set = { .of_row = true };

	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
		if (series_is_measured(config, series) && series_has_rows(series))
			set.views[series] = hist_view(&row->hist[series]);
	set.stall_ns = kind_is_measured(config, LATMON_KIND_STALL) ? row->stall_ns : NULL;
	return set;
}

static unsigned int hgrm_series; /* an enum latmon_series */
static uint64_t bins_wanted;	 /* 0 if not given */

static int parse_series(void *target __maybe_unused, const char *argument, struct error *error)
{
	return parse_choice(argument, series_name, LATMON_ALL_SERIES, &hgrm_series, error);
}

static int parse_bins(void *target __maybe_unused, const char *argument, struct error *error)
{
	return parse_number(argument, 1, LATMON_MAX_MICROSECOND_BINS, &bins_wanted, error);
}

static const struct option_spec format_options[] = {
	{ "series", 0, "NAME",
	  "for hgrm: wakeup (default), preempted, timer_delay,\ntick, stall or interruption",
	  parse_series },
	{ "bins", 0, "N", "for cyclictest: N rows of 1 us (default 400)", parse_bins },
	{},
};

uint32_t hist_bins(void)
{
	return bins_wanted ?: DEFAULT_BINS;
}

unsigned int hist_series(void)
{
	return hgrm_series;
}

int hist_check_options(enum format format, struct error *error)
{
	if (option_given("series") && format != FORMAT_HGRM)
		return error_set(error, EINVAL, "--series needs --format hgrm");
	if (bins_wanted && format != FORMAT_CYCLICTEST)
		return error_set(error, EINVAL, "--bins needs --format cyclictest");
	if (option_given("top") && !(view_breakdowns & BY_ROWS))
		return error_set(error, EINVAL, "--top needs --by task, process or cgroup");
	if (view_breakdowns && !(FORMAT_BIT(format) & FORMATS_TABULAR))
		return error_set(error, EINVAL, "the format %s has no room for --by",
				 format_name(format));
	return 0;
}

int hist_check_series(const struct latmon_config *config, struct error *error)
{
	if (series_is_measured(config, hgrm_series))
		return 0;
	return error_set(error, ENODATA, "the series %s is not measured in this run",
			 series_name(hgrm_series));
}

static int check(const struct capture_info *info, enum format format, struct error *error)
{
	const uint32_t bins = info->description.config.microsecond_bins;

	if (capture_outliers_only(info) && !(FORMAT_BIT(format) & FORMATS_TABULAR))
		return error_set(
			error, ENODATA,
			"%s has only outliers, and %s needs every wait; use 'latmon record -o FILE'",
			capture_outliers_only(info), format_name(format));
	if (format == FORMAT_CYCLICTEST && MAX(bins_wanted, 1) > bins)
		return error_set(
			error, ERANGE,
			"this capture has %u bins of 1 us; for more, use 'latmon hist --format cyclictest --bins N'",
			bins);
	return hist_check_options(format, error) ?:
		       hist_check_series(&info->description.config, error);
}

static void *create(const struct view_env *env)
{
	struct hist_state *state = xcalloc(1, sizeof(*state));

	state->env = env;
	state->microseconds.bin_count =
		MIN(hist_bins(), env->info->description.config.microsecond_bins);
	return state;
}

static void add_bins(struct microseconds *microseconds, const struct latmon_microseconds *more)
{
	struct latmon_microseconds *sum = microseconds->cpus[more->cpu];
	const uint32_t count = microseconds->bin_count;

	sum = sum ?: xcalloc(1, sizeof(*sum) + count * sizeof(*sum->bins));
	microseconds->cpus[more->cpu] = sum;
	sum->overflows += more->overflows;
	for (uint32_t i = 0; i < more->count; i++)
		*(i < count ? &sum->bins[i] : &sum->overflows) += more->bins[i];
}

static void add_interval(void *context, const struct interval *interval)
{
	struct hist_state *state = context;

	if (state->env->format != FORMAT_CYCLICTEST)
		return;
	for (size_t i = 0; i < interval->microseconds_count; i++) {
		const struct latmon_microseconds *more = interval_microseconds(interval, i);

		if (more->cpu < CPUSET_LIMIT && more->count)
			add_bins(&state->microseconds, more);
	}
}

static json_t *to_json(void *context)
{
	const struct hist_state *state = context;

	return json_of_hist_report(state->env, view_breakdowns);
}

static int finish(void *context, struct error *error __maybe_unused)
{
	const struct hist_state *state = context;
	const struct view_env *env = state->env;

	if (env->format == FORMAT_CSV) {
		csv_write_hist_report(env, view_breakdowns);
	} else if (env->format == FORMAT_HGRM) {
		hgrm_write(env->out, &env->stats->total.hist[hgrm_series]);
	} else if (env->format == FORMAT_CYCLICTEST) {
		cyclictest_write(env->out, env->stats, &state->microseconds);
	} else {
		plain_write_hist_report(env, view_breakdowns);
		plain_write_period_changes(env->out, env->info);
		plain_write_dump_caveat(env->out, env->info);
	}
	return 0;
}

static void destroy(void *context)
{
	struct hist_state *state = context;

	for (unsigned int cpu = 0; cpu < CPUSET_LIMIT; cpu++)
		free(state->microseconds.cpus[cpu]);
	free(state);
}

const struct view hist_capture_view = {
	.name = "hist",
	.summary = "histograms and percentiles, as from 'latmon hist'",
	.formats = FORMATS_TABULAR | FORMAT_BIT(FORMAT_HGRM) | FORMAT_BIT(FORMAT_CYCLICTEST),
	.option_groups = { { breakdown_options, &view_breakdowns }, { format_options, NULL } },
	.check = check,
	.takes_top = true,
	.create = create,
	.add_interval = add_interval,
	.json = to_json,
	.finish = finish,
	.destroy = destroy,
};
