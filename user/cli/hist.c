// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/session.h"
#include "export/csv_reports.h"
#include "export/cyclictest.h"
#include "export/hgrm.h"
#include "export/json.h"
#include "export/plain.h"
#include "options/breakdown.h"
#include "options/hist_format.h"

struct hist_command {
	struct session session;
	unsigned int breakdowns;
	enum format format;
	struct hist_format format_options;
	struct microseconds microseconds;
	bool reported;
};

static int parse_format(void *target, const char *argument, struct error *error)
{
	struct hist_command *hist = target;

	return format_parse(argument, HIST_FORMATS, &hist->format, error);
}

static const struct option_spec hist_options[] = {
	{ "format", 0, "FORMAT", "text (default), json, csv, hgrm or cyclictest", parse_format },
	{},
};

static int add_interval(struct session *session, const struct interval *interval)
{
	struct hist_command *hist = session->context;

	return microseconds_add(&hist->microseconds, interval);
}

static int write_report(struct session *session, const struct stats *stats)
{
	struct hist_command *hist = session->context;
	const struct hist_report report = {
		.stats = stats,
		.names = monitor_names(session->monitor),
		.period_ns = session->options.settings.config.period_ns,
		.breakdowns = hist->breakdowns,
		.row_limit = session->row_limit,
	};

	if (hist->format == FORMAT_JSON)
		return json_write_line(stdout, json_of_hist_report(&report));
	if (hist->reported)
		putchar('\n');
	hist->reported = true;
	if (hist->format == FORMAT_CSV)
		csv_write_hist_report(stdout, &report);
	else if (hist->format == FORMAT_HGRM)
		hgrm_write(stdout, &stats->total.hist[hist->format_options.series]);
	else if (hist->format == FORMAT_CYCLICTEST)
		cyclictest_write(stdout, stats, &hist->microseconds);
	else
		plain_write_hist_report(stdout, &report);
	return 0;
}

/* Histograms need no records and no causes, so the module can skip that work. */
static void ask_for_no_outliers(struct latmon_config *config)
{
	for (unsigned int kind = 0; kind < LATMON_KINDS; kind++)
		config->threshold_ns[kind] = LATMON_NEVER;
	config->ring_size = getpagesize();
	config->flags &= ~LATMON_CONFIG_CAUSES;
}

/* Left in the rings, the outliers that alerts need would count as lost. */
static int discard_record(struct session *session __maybe_unused,
			  const struct latmon_record *record __maybe_unused)
{
	return 0;
}

static int settle_monitor(struct hist_command *hist, struct error *error)
{
	struct options *options = &hist->session.options;

	if (hist->breakdowns & (BY_TASK | BY_CGROUP))
		options->settings.config.flags |= LATMON_CONFIG_ROWS;
	if (options_alert(options))
		hist->session.record = discard_record;
	else if (options->kinds || options->threshold_ns != LATMON_NEVER)
		return error_set(
			error, EINVAL,
			"histograms count every wait; --threshold and --kind need --alert");
	else
		ask_for_no_outliers(&options->settings.config);
	return 0;
}

static int settle_format(struct hist_command *hist, struct error *error)
{
	struct session *session = &hist->session;

	if (session->json && hist->format != FORMAT_TEXT && hist->format != FORMAT_JSON)
		return error_set(error, EINVAL, "--json contradicts --format %s",
				 format_name(hist->format));
	if (session->json)
		hist->format = FORMAT_JSON;
	if (session->interval_ns && hist->format != FORMAT_TEXT && hist->format != FORMAT_JSON)
		return error_set(error, EINVAL, "--interval needs the format text or json");
	session->json = hist->format != FORMAT_TEXT;
	if (hist->format == FORMAT_CYCLICTEST)
		session->options.settings.config.microsecond_bins =
			hist->format_options.bins ?: HIST_DEFAULT_BINS;
	return hist_format_check(&hist->format_options, hist->format, hist->breakdowns, error);
}

int hist_main(int argc, char **argv)
{
	struct hist_command hist = {
		.session.context = &hist,
		.session.interval = add_interval,
		.session.report = write_report,
		.session.row_limit = DEFAULT_ROW_LIMIT,
	};
	struct options *options = &hist.session.options;
	const struct option_group groups[] = {
		{ breakdown_options, &hist.breakdowns },
		{ hist_options, &hist },
		{ hist_format_options, &hist.format_options },
		{ periodic_options, &hist.session },
		{ cpu_options, options },
		{ alert_threshold_options, options },
		{ filter_options, options },
		{ run_options, options },
		{ json_options, &hist.session.json },
		{},
	};
	const struct usage usage = {
		.program = "latmon hist",
		.synopsis = "[OPTION]... [-- COMMAND...]",
		.description =
			"Count every wait for a CPU and every tick, then print histograms and\n"
			"percentiles. With a COMMAND, watch it and its descendants until it ends.",
		.examples = "  latmon hist --duration 10s --by task\n"
			    "  latmon hist -C 2-3 --fail-over 200us -- ./control-loop",
		.groups = groups,
	};
	struct error error;
	int status;

	options_init(options);
	if (options_finish(options, parse_command_line(&usage, argc, argv), &error) ||
	    settle_format(&hist, &error) || settle_monitor(&hist, &error))
		return print_failure(&error);
	status = session_run(&hist.session);
	microseconds_clear(&hist.microseconds);
	return status;
}
