// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "base/duration.h"
#include "cli/commands.h"
#include "serve/serve.h"

#define DEFAULT_PERIOD_NS   (10 * NS_PER_MS)
#define DEFAULT_ADDRESS	    "127.0.0.1:9747"
#define DEFAULT_INTERVAL_NS (15 * NS_PER_S)
#define DEFAULT_CGROUPS	    100
#define MAX_CGROUPS	    1024
#define MAX_CGROUP_DEPTH    64

static int parse_listen(void *target, const char *argument, struct error *error)
{
	struct serve_options *wanted = target;

	if (wanted->address.length)
		return error_set(error, EINVAL, "give it once; ':PORT' listens on every address");
	return listen_address_parse(&wanted->address, argument, error);
}

static int parse_textfile(void *target, const char *argument, struct error *error)
{
	struct serve_options *wanted = target;

	return parse_text(&wanted->textfile, argument, error);
}

static int parse_interval(void *target, const char *argument, struct error *error)
{
	struct serve_options *wanted = target;
	int err = duration_parse(argument, &wanted->interval_ns, error);

	if (!err && wanted->interval_ns < NS_PER_S)
		return error_set(error, ERANGE, "'%s' is under 1 s", argument);
	return err;
}

static int parse_max_cgroups(void *target, const char *argument, struct error *error)
{
	struct serve_options *wanted = target;

	return parse_number(argument, 0, MAX_CGROUPS, &wanted->max_cgroups, error);
}

static int parse_cgroup_depth(void *target, const char *argument, struct error *error)
{
	struct serve_options *wanted = target;

	return parse_number(argument, 1, MAX_CGROUP_DEPTH, &wanted->cgroup_depth, error);
}

static const struct option_spec serve_specs[] = {
	{ "listen", 0, "ADDR:PORT",
	  "serve /metrics there (default " DEFAULT_ADDRESS ");\n"
	  "[::1]:PORT for IPv6, :PORT for every address",
	  parse_listen },
	{ "textfile", 0, "PATH", "write the metrics to PATH for node_exporter instead",
	  parse_textfile },
	{ "interval", 0, "T", "rewrite that file every T (default 15s)", parse_interval },
	{ "max-cgroups", 0, "N",
	  "give N cgroups their own figures (default 100) and\n"
	  "add up the rest; 0 for no figures by cgroup",
	  parse_max_cgroups },
	{ "cgroup-depth", 0, "N", "count deeper cgroups as their ancestor at level N",
	  parse_cgroup_depth },
	{},
};

static int settle_options(struct serve_options *wanted, struct options *options,
			  struct error *error)
{
	if (wanted->interval_ns && !wanted->textfile)
		return error_set(error, EINVAL,
				 "--interval needs --textfile; a scrape is always up to date");
	if (wanted->cgroup_depth && !wanted->max_cgroups)
		return error_set(error, EINVAL, "--cgroup-depth cannot go with --max-cgroups 0");
	wanted->interval_ns = wanted->interval_ns ?: DEFAULT_INTERVAL_NS;
	if (wanted->max_cgroups)
		options->settings.config.flags |= LATMON_CONFIG_ROWS | LATMON_CONFIG_CULPRITS;
	/* A threshold of 0 asks for every wait. */
	if (options->settings.config.threshold_ns[LATMON_KIND_WAKEUP])
		options->settings.config.flags |= LATMON_CONFIG_TOTALS;
	if (wanted->textfile || wanted->address.length)
		return 0;
	return listen_address_parse(&wanted->address, DEFAULT_ADDRESS, error);
}

int serve_main(int argc, char **argv)
{
	struct serve_options wanted = { .max_cgroups = DEFAULT_CGROUPS };
	struct live live = {};
	struct options *options = &live.options;
	const struct option_group groups[] = {
		{ serve_specs, &wanted },     { flight_option_specs, &wanted.flight },
		{ outlier_options, options }, { cycle_options, options },
		{ cpu_options, options },     { filter_options, options },
		{ run_options, options },     {},
	};
	const struct usage usage = {
		.program = "latmon serve",
		.synopsis = "[OPTION]... [-- COMMAND...]",
		.description =
			"Keep measuring, and give Prometheus the histograms, the delay by cause and\n"
			"the figures of each cgroup. With --trigger, also save a capture of each spike.",
		.examples =
			"  latmon serve --listen :9747 --trigger 50ms --capture-dir spikes\n"
			"  latmon serve --textfile /var/lib/prometheus/node-exporter/latmon.prom",
		.groups = groups,
	};
	struct error error;

	options_init(options);
	flight_options_init(&wanted.flight);
	options->settings.config.period_ns = DEFAULT_PERIOD_NS;
	options->settings.config.flags |= LATMON_CONFIG_SPARE_IDLE;
	if (options_finish(options, parse_command_line(&usage, argc, argv), &error) ||
	    flight_options_check(&wanted.flight, &error) ||
	    settle_options(&wanted, options, &error))
		return print_failure(&error);
	return serve_run(&live, &wanted);
}
