// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/outfile.h"
#include "serve/metrics.h"
#include "serve/serve.h"

/* Its reader is another user's service, whatever our umask. */
#define TEXTFILE_MODE 0644

struct server {
	struct live *live;
	struct serve_options *wanted;
	struct metrics metrics;
	struct flight *flight; /* or NULL */
	struct pollfd *flight_poll;
	struct http *http;  /* or NULL */
	int scrape_failure; /* of a snapshot, which ends the run */
	uint64_t write_ns;  /* when the textfile is due */
	bool writing_fails;
};

/* Returns the page, to free(). */
static char *write_page(const struct server *server)
{
	char *page = NULL;
	size_t size;
	FILE *out = open_memstream(&page, &size);

	if (!out)
		xmalloc_failed(BUFSIZ);
	prometheus_write(out, &server->metrics, &server->live->options.settings.config,
			 server->flight);
	if (ferror(out) || fclose(out))
		xmalloc_failed(size);
	return page;
}

static int update_metrics(const struct server *server)
{
	return live_snapshot(server->live) ?: live_drain(server->live);
}

static char *scrape(void *context)
{
	struct server *server = context;

	server->scrape_failure = server->scrape_failure ?: update_metrics(server);
	return server->scrape_failure ? NULL : write_page(server);
}

static int open_textfile(struct outfile *file, const char *path, struct error *error)
{
	struct stat status;

	if (!*path)
		return error_set(error, EINVAL, "the textfile's path is empty");
	/* Renaming would replace a link or a device rather than write to it. */
	if (!lstat(path, &status) && !S_ISREG(status.st_mode))
		return error_set(error, EINVAL,
				 "%s is not a regular file; give a name such as DIR/latmon.prom",
				 path);
	return outfile_open_plain(file, path, TEXTFILE_MODE, error);
}

/* Its readers never see a part of it. After a failure it is as it was. */
static int write_textfile(const struct server *server, struct error *error)
{
	const char *path = server->wanted->textfile;
	struct outfile file = {};
	int err = open_textfile(&file, path, error);
	char *page;

	if (err)
		return err;
	page = write_page(server);
	if (dprintf(file.fd, "%s", page) < 0)
		err = error_set(error, errno, "cannot write %s: %m", path);
	err = err ?: outfile_commit(&file, error);
	outfile_close(&file);
	free(page);
	return err;
}

/* A full disk is usually cleared, so it gets one notice and does not end the run. */
static int update_textfile(struct server *server)
{
	int err = update_metrics(server);
	struct error error;
	bool fails;

	if (err)
		return err;
	server->write_ns = monotonic_ns() + server->wanted->interval_ns;
	fails = write_textfile(server, &error);
	if (fails && !server->writing_fails)
		print_notice("%s; trying again every %s", error.message,
			     duration_brief(server->wanted->interval_ns).text);
	else if (!fails && server->writing_fails)
		print_notice("the textfile is up to date again");
	server->writing_fails = fails;
	return 0;
}

static int poll_server(void *context)
{
	struct server *server = context;
	struct live *live = server->live;
	int err = 0;

	live->wake_ns = NO_DEADLINE;
	if (server->flight)
		err = flight_poll(server->flight, &server->flight_poll->fd, &live->wake_ns);
	if (!err && monotonic_ns() >= server->write_ns)
		err = update_textfile(server);
	live->wake_ns = MIN(live->wake_ns, server->write_ns);
	if (err || !server->http)
		return err;
	http_run(server->http, &live->wake_ns);
	return server->scrape_failure;
}

static int begin(void *context)
{
	struct server *server = context;

	if (server->http) {
		loop_add_fd(&server->live->loop, http_fd(server->http), POLLIN);
		print_notice("serving http://%s/metrics",
			     listen_address_text(&server->wanted->address).text);
	}
	return 0;
}

static int add_record(void *context, const struct latmon_record *record)
{
	struct server *server = context;

	metrics_add_record(&server->metrics, record, server->live->source.names);
	return 0;
}

static int add_interval(void *context, const struct interval *interval)
{
	struct server *server = context;

	metrics_add_interval(&server->metrics, interval, server->live->source.names);
	return 0;
}

/* COMMAND and the alerts belong to the metrics' monitor, so the recorder's only follows. */
static int start_flight(struct server *server)
{
	struct live *live = server->live;
	struct options options = live->options;

	options.settings = live->settings;
	options.settings.config.flags &= ~(LATMON_CONFIG_ALERT | LATMON_CONFIG_TOTALS);
	server->flight_poll = loop_add_fd(&live->loop, -1, POLLIN);
	return flight_open(&server->flight, &server->wanted->flight, &options, NULL, &live->error);
}

/* What is not inheritable cannot stay ambient. */
static int lower_capability(unsigned long capability, bool keep_own)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
	struct __user_cap_data_struct *set = &sets[CAP_TO_INDEX(capability)];
	const __u32 others = ~CAP_TO_MASK(capability);

	if (syscall(SYS_capget, &header, sets))
		return -1;
	set->inheritable &= others;
	if (!keep_own) {
		set->permitted &= others;
		set->effective &= others;
	}
	return (int)syscall(SYS_capset, &header, sets);
}

/*
 * latmon.service grants these only for naming user frames. They are kept from the programs that
 * this one runs, and given up unless it @names_frames. Each thread has its own, so this comes first.
 */
static int limit_capabilities(bool names_frames, struct error *error)
{
	static const unsigned long for_names[] = { CAP_SYS_PTRACE, CAP_DAC_READ_SEARCH,
						   CAP_CHECKPOINT_RESTORE };

	for (size_t i = 0; i < ARRAY_SIZE(for_names); i++)
		if (prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_IS_SET, for_names[i], 0UL, 0UL) == 1 &&
		    lower_capability(for_names[i], names_frames))
			return error_set(error, errno, "cannot give up a capability: %m");
	return 0;
}

static int prepare(struct server *server, struct error *error)
{
	struct serve_options *wanted = server->wanted;
	struct outfile trial;
	int err;

	if (wanted->textfile) {
		err = open_textfile(&trial, wanted->textfile, error);
		if (err)
			return err;
		outfile_close(&trial);
	}
	err = limit_capabilities(wanted->flight.trigger_ns, error);
	if (err || !wanted->address.length)
		return err;
	return http_open(&server->http, &wanted->address, scrape, server, error);
}

int serve_run(struct live *live, struct serve_options *wanted)
{
	struct server server = {
		.live = live,
		.wanted = wanted,
		.metrics.cgroups = { .limit = wanted->max_cgroups, .depth = wanted->cgroup_depth },
		.write_ns = wanted->textfile ? 0 : NO_DEADLINE,
	};
	const struct sink sink = { &server, begin, add_record, add_interval };
	int err, status;

	live->mode = LIVE_RECORD;
	live->poll = poll_server;
	err = prepare(&server, &live->error) ?: live_open(live);
	if (!err && wanted->flight.trigger_ns)
		err = start_flight(&server);
	err = err ?: live_read(live, &sink);
	if (!err && server.flight)
		err = flight_finish(server.flight);
	if (!err && wanted->textfile)
		err = write_textfile(&server, &live->error);
	status = live_close(live, err);
	http_close(server.http);
	flight_close(server.flight);
	metrics_clear(&server.metrics);
	return status;
}
