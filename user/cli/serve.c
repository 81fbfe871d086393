// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/flight.h"
#include "cli/http.h"
#include "cli/serve_options.h"
#include "cli/session.h"
#include "cli/signals.h"
#include "export/prometheus.h"
#include "lib/clock.h"
#include "lib/textfile.h"

#define DEFAULT_PERIOD_NS (10 * NS_PER_MS)

struct serve_command {
	struct session session;
	struct serve_options wanted;
	struct flight_options flight_options;

	struct flight *flight;
	struct metrics metrics;
	struct http *http;
	int scrape_failure; /* of a snapshot, which ends the run */
	uint64_t write_ns;  /* when the textfile is due */
	bool writing_fails;
};

static void write_flight_counts(FILE *out, struct flight_counts counts)
{
	prometheus_write_counter(out, "captures_total", "Captures that the flight recorder saved.",
				 counts.written);
	prometheus_write_counter(out, "skipped_spikes_total", "Spikes that its caps left out.",
				 counts.skipped);
	prometheus_write_counter(out, "failed_captures_total", "Captures that it could not write.",
				 counts.failed);
	prometheus_write_counter(out, "failed_capture_programs_total",
				 "Runs of --on-capture that failed.", counts.programs_failed);
}

/* Returns the page, to free(), or NULL. */
static char *write_page(const struct serve_command *serve, size_t *size)
{
	char *page = NULL;
	FILE *out = open_memstream(&page, size);
	bool failed;

	if (!out)
		return NULL;
	prometheus_write(out, &serve->metrics, &serve->session.options.settings.config);
	if (serve->flight)
		write_flight_counts(out, flight_counts(serve->flight));
	failed = ferror(out);
	if (!fclose(out) && !failed)
		return page;
	free(page);
	return NULL;
}

static char *scrape(void *context, size_t *size)
{
	struct serve_command *serve = context;
	char *page;

	serve->scrape_failure = serve->scrape_failure ?: session_collect(&serve->session);
	if (serve->scrape_failure)
		return NULL;
	page = write_page(serve, size);
	if (!page)
		print_notice("no memory for the page of metrics");
	return page;
}

static int write_textfile(const struct serve_command *serve, struct error *error)
{
	size_t size = 0;
	char *page = write_page(serve, &size);
	int err = page ? textfile_replace(serve->wanted.textfile, page, size, error) :
			 error_no_memory(error);

	free(page);
	return err;
}

/* A full disk is usually cleared, so it is told once and outlived. */
static int update_textfile(struct serve_command *serve)
{
	int err = session_collect(&serve->session);
	struct error error;
	bool fails;

	if (err)
		return err;
	serve->write_ns = monotonic_ns() + serve->wanted.interval_ns;
	fails = write_textfile(serve, &error);
	if (fails && !serve->writing_fails)
		print_notice("%s; trying again every %s", error.message,
			     duration_brief(serve->wanted.interval_ns).text);
	else if (!fails && serve->writing_fails)
		print_notice("the textfile is up to date again");
	serve->writing_fails = fails;
	return 0;
}

static int attend(struct session *session)
{
	struct serve_command *serve = session->context;
	int err = flight_poll(serve->flight, &session->error);

	if (!err && monotonic_ns() >= serve->write_ns)
		err = update_textfile(serve);
	session->attend_ns = serve->write_ns;
	if (err || !serve->http)
		return err;
	http_run(serve->http);
	session->attend_ns = http_deadline_ns(serve->http);
	session->attend_ns = MIN(session->attend_ns, serve->write_ns);
	return serve->scrape_failure;
}

/* COMMAND and the alerts belong to the session's monitor, so the recorder's only follows. */
static int start_flight(struct serve_command *serve, struct error *error)
{
	struct session *session = &serve->session;
	struct options options = session->options;
	int err = launch_settings(&session->options, session->child_pid, &options.settings, error);

	options.settings.config.flags &= ~LATMON_CONFIG_ALERT;
	if (!err)
		err = flight_open(&serve->flight, &serve->flight_options, &options, NULL, error);
	session->fds[session->fd_count++] = flight_fd(serve->flight);
	return err;
}

static int begin(struct session *session, struct error *error)
{
	struct serve_command *serve = session->context;
	int err = start_flight(serve, error);

	if (err)
		return err;
	if (serve->http) {
		session->fds[session->fd_count++] = http_fd(serve->http);
		print_notice("serving http://%s/metrics",
			     listen_address_text(&serve->wanted.address).text);
	}
	return 0;
}

static int add_interval(struct session *session, const struct interval *interval)
{
	struct serve_command *serve = session->context;

	metrics_add_interval(&serve->metrics, interval, monitor_names(session->monitor));
	return 0;
}

static int add_record(void *context, const struct latmon_record *record)
{
	struct serve_command *serve = context;

	metrics_add_record(&serve->metrics, record, monitor_names(serve->session.monitor));
	return 0;
}

static int end(struct session *session, const struct stats *stats __maybe_unused)
{
	struct serve_command *serve = session->context;
	int err = flight_finish(serve->flight, &session->error);

	return err || !serve->wanted.textfile ? err : write_textfile(serve, &session->error);
}

static const struct session_sink metrics_sink = {
	.interval = add_interval,
	.record = add_record,
	.end = end,
};

static int prepare(struct serve_command *serve, struct error *error)
{
	struct serve_options *wanted = &serve->wanted;
	const int err = flight_options_check(&serve->flight_options, error) ?:
				serve_options_finish(wanted, error);

	if (err)
		return err;
	serve->write_ns = wanted->textfile ? 0 : UINT64_MAX;
	serve->metrics.cgroups.limit = wanted->max_cgroups;
	serve->metrics.cgroups.depth = wanted->cgroup_depth;
	if (wanted->max_cgroups)
		serve->session.options.settings.config.flags |= LATMON_CONFIG_ROWS;
	if (!wanted->address.length)
		return 0;
	return http_open(&serve->http, &wanted->address, scrape, serve, error);
}

static int run(struct serve_command *serve)
{
	struct error error;
	int status = prepare(serve, &error) ? print_failure(&error) : session_run(&serve->session);

	http_close(serve->http);
	flight_close(serve->flight);
	metrics_clear(&serve->metrics);
	return status;
}

int serve_main(int argc, char **argv)
{
	struct serve_command serve = {
		.session = {
			.context = &serve,
			.begin = begin,
			.attend = attend,
			.sink = &metrics_sink,
			.totals_only = true,
		},
	};
	struct options *options = &serve.session.options;
	const struct option_group groups[] = {
		{ serve_option_specs, &serve.wanted },
		{ flight_option_specs, &serve.flight_options },
		{ outlier_options, options },
		{ cpu_options, options },
		{ filter_options, options },
		{ run_options, options },
		{},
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
	serve_options_init(&serve.wanted);
	flight_options_init(&serve.flight_options);
	options->settings.config.period_ns = DEFAULT_PERIOD_NS;
	if (options_finish(options, parse_command_line(&usage, argc, argv), &error))
		return print_failure(&error);
	return run(&serve);
}
