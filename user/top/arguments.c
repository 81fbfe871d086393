// SPDX-License-Identifier: GPL-2.0
#include "top/arguments.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "top/ui.h"

#define MIN_WIDTH     20
#define DEFAULT_WIDTH 120
#define MAX_WIDTH     1000

static int parse_batch(void *target, const char *text __maybe_unused,
		       struct error *error __maybe_unused)
{
	((struct arguments *)target)->batch = true;
	return 0;
}

static int parse_last(void *target, const char *text __maybe_unused,
		      struct error *error __maybe_unused)
{
	((struct arguments *)target)->last_interval = true;
	return 0;
}

static int parse_frames(void *target, const char *text, struct error *error)
{
	return parse_number(text, 1, UINT32_MAX, &((struct arguments *)target)->frames, error);
}

static int parse_width(void *target, const char *text, struct error *error)
{
	return parse_number(text, MIN_WIDTH, MAX_WIDTH, &((struct arguments *)target)->width,
			    error);
}

/* As in top, a bare number is seconds. */
static int parse_delay(void *target, const char *text, struct error *error)
{
	struct arguments *arguments = target;
	char seconds[32];
	int err;

	if (*text && !text[strspn(text, "0123456789.")] &&
	    snprintf(seconds, sizeof(seconds), "%ss", text) < (int)sizeof(seconds))
		text = seconds;
	err = duration_parse(text, &arguments->interval_ns, error);
	if (!err &&
	    (arguments->interval_ns < MIN_INTERVAL_NS || arguments->interval_ns > MAX_INTERVAL_NS))
		return error_set(error, ERANGE, "the interval must be from 0.1 to 3600 seconds");
	return err;
}

static int parse_view(void *target, const char *text, struct error *error)
{
	for (int tab = 0; tab < TAB_COUNT; tab++) {
		if (!strcasecmp(text, tabs[tab]->title)) {
			((struct arguments *)target)->tab = tab;
			return 0;
		}
	}
	return error_set(error, EINVAL, "there is no view '%s'; --help lists them", text);
}

static int parse_series(void *target, const char *text, struct error *error)
{
	for (unsigned int series = 0; series < LATMON_SERIES; series++) {
		if (!strcasecmp(text, series_name(series))) {
			((struct arguments *)target)->series = series;
			return 0;
		}
	}
	return error_set(error, EINVAL, "there is no series '%s'; --help lists them", text);
}

static const struct option_spec top_options[] = {
	{ "batch", 'b', NULL, "print frames as text; the default without a terminal", parse_batch },
	{ "iterations", 'n', "N", "end after N frames", parse_frames },
	{ "delay", 'd', "SECONDS", "the interval between frames (default 1)", parse_delay },
	{ "view", 0, "VIEW",
	  "summary, hist, cpus, tasks, cgroups, culprits,\nwaiting, heat, events or syscalls",
	  parse_view },
	{ "series", 0, "SERIES",
	  "for cpus, tasks, cgroups and heat: wakeup,\npreempted, timer_delay or tick",
	  parse_series },
	{ "last", 0, NULL, "show the last interval, not all since the start", parse_last },
	{ "width", 'w', "COLUMNS", "of printed frames (default the terminal's, or 120)",
	  parse_width },
	{},
};

static const struct option_spec syscalls_option[] = {
	{ "syscalls", 0, NULL, "also time system calls, which slows them a little", parse_flag },
	{},
};

static unsigned int default_width(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_col)
		return DEFAULT_WIDTH;
	return size.ws_col;
}

static int check_series(const struct arguments *arguments, struct error *error)
{
	const struct view *view = tabs[arguments->tab];

	if (view->series_count && arguments->series >= view->series_count)
		return error_set(error, EINVAL, "the %s view has no %s series", view->title,
				 series_name(arguments->series));
	return 0;
}

int parse_arguments(struct arguments *arguments, int argc, char **argv, struct error *error)
{
	struct options *common = &arguments->common;
	bool syscalls = false;
	const struct option_group groups[] = {
		{ top_options, arguments },
		{ syscalls_option, &syscalls },
		{ cpu_options, common },
		{ filter_options, common },
		{ outlier_options, common },
		{ run_options, common },
		{},
	};
	const struct usage usage = {
		.program = "latmon-top",
		.synopsis = "[OPTION]... [-- COMMAND...]",
		.description = "Show live which tasks run late, and why. Press ? for the keys.",
		.examples = "  latmon-top -C 2-3 --threshold 200us\n"
			    "  latmon-top -b -n 1 -d 10 --view culprits",
		.groups = groups,
	};
	char **command;

	*arguments = (struct arguments){ .interval_ns = NS_PER_S, .width = default_width() };
	options_init(common);
	command = parse_command_line(&usage, argc, argv);
	arguments->batch |= !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO);
	common->settings.config.flags |= LATMON_CONFIG_ROWS;
	if (syscalls || arguments->tab == SYSCALLS_TAB)
		common->settings.config.flags |= LATMON_CONFIG_SYSCALLS;
	return check_series(arguments, error) ?: options_finish(common, command, error);
}
