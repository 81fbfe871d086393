// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cli/serve_options.h"
#include "lib/duration.h"
#include "lib/textfile.h"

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

const struct option_spec serve_option_specs[] = {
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

void serve_options_init(struct serve_options *wanted)
{
	*wanted = (struct serve_options){ .max_cgroups = DEFAULT_CGROUPS };
}

int serve_options_finish(struct serve_options *wanted, struct error *error)
{
	if (wanted->interval_ns && !wanted->textfile)
		return error_set(error, EINVAL,
				 "--interval needs --textfile; a scrape is always up to date");
	wanted->interval_ns = wanted->interval_ns ?: DEFAULT_INTERVAL_NS;
	if (wanted->textfile)
		return textfile_check(wanted->textfile, error);
	return wanted->address.length ? 0 : parse_listen(wanted, DEFAULT_ADDRESS, error);
}
