// SPDX-License-Identifier: GPL-2.0
/* latmon-top: its command line. */
#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "top/screen.h"

#define MIN_WIDTH     20
#define DEFAULT_WIDTH 120
#define MAX_WIDTH     1000
#define HELP_WIDTH    52

#define MIN_INTERVAL_NS (100 * NS_PER_MS)
#define MAX_INTERVAL_NS (3600 * NS_PER_S)

static struct live live;
static struct model model;
static struct screen screen;

static const char *path;     /* NULL to measure */
static uint64_t frame_limit; /* 0 for none */
static unsigned int first_series;
static char view_help[MAX_TABS * 24];

static int parse_frames(void *target __maybe_unused, const char *text, struct error *error)
{
	return parse_number(text, 1, UINT32_MAX, &frame_limit, error);
}

static int parse_width(void *target __maybe_unused, const char *text, struct error *error)
{
	return parse_number(text, MIN_WIDTH, MAX_WIDTH, &screen.batch_width, error);
}

/* As in top, a bare number is seconds. */
static int parse_delay(void *target __maybe_unused, const char *text, struct error *error)
{
	uint64_t *ns = &screen.ui.interval_ns;
	const bool bare = *text && !text[strspn(text, "0123456789.")];
	int err = duration_parse(bare ? text_printf("%ss", text).text : text, ns, error);

	if (!err && (*ns < MIN_INTERVAL_NS || *ns > MAX_INTERVAL_NS))
		return error_set(error, ERANGE, "the interval must be from 0.1 to 3600 seconds");
	return err;
}

static int parse_view(void *target __maybe_unused, const char *text, struct error *error)
{
	for (int tab = 0; tab < tab_count; tab++) {
		if (!strcasecmp(text, tabs[tab]->title)) {
			screen.ui.tab = tab;
			return 0;
		}
	}
	return error_set(error, EINVAL, "there is no view '%s'; --help lists them", text);
}

static int parse_series(void *target __maybe_unused, const char *text, struct error *error)
{
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++) {
		if (!strcasecmp(text, series_name(series))) {
			first_series = series;
			return 0;
		}
	}
	return error_set(error, EINVAL, "there is no series '%s'; --help lists them", text);
}

/* The words are those of latmon's own --by. */
static const char *by_name(unsigned int index)
{
	return index ? group_word(SUBJECT_TASK + index) : "task";
}

static int parse_by(void *target __maybe_unused, const char *text, struct error *error)
{
	unsigned int index;
	const int err =
		parse_choice(text, by_name, SUBJECT_CGROUP - SUBJECT_TASK + 1, &index, error);

	if (!err)
		screen.ui.group = SUBJECT_TASK + index;
	return err;
}

/* Only a flag uses its group's target, so each table has one. */
static const struct option_spec frame_options[] = {
	{ "batch", 'b', NULL, "print frames as text; the default without a terminal", parse_flag },
	{ "iterations", 'n', "N", "end after N frames", parse_frames },
	{ "delay", 'd', "SECONDS", "the interval between frames (default 1)", parse_delay },
	{},
};

static const struct option_spec view_options[] = {
	{ "view", 0, "VIEW", view_help, parse_view },
	{ "series", 0, "SERIES",
	  "for cpus, tasks, cgroups and heat: wakeup,\npreempted, timer_delay, tick, stall or interruption;\nfor culprits: stall",
	  parse_series },
	{ "by", 0, "WHAT", "group the summary and the tasks by:\ntask, process or cgroup",
	  parse_by },
	{ "last", 0, NULL, "show the last interval, not all since the start", parse_flag },
	{ "width", 'w', "COLUMNS", "of printed frames (default the terminal's, or 120)",
	  parse_width },
	{},
};

/* "summary, hist, ... or syscalls", in lines that fit beside the option. */
static void write_view_help(void)
{
	for (int tab = 0; tab < tab_count; tab++) {
		const char *line = strrchr(view_help, '\n') ?: view_help;
		const bool fits = strlen(line) + strlen(tabs[tab]->title) < HELP_WIDTH;

		if (tab)
			text_append(view_help, sizeof(view_help), "%s%c",
				    tab < tab_count - 1 ? "," : " or", fits ? ' ' : '\n');
		text_append(view_help, sizeof(view_help), "%s", tabs[tab]->title);
	}
	for (char *letter = view_help; *letter; letter++)
		*letter = tolower(*letter);
}

static unsigned int default_width(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_col)
		return DEFAULT_WIDTH;
	return size.ws_col;
}

static int apply_series(struct error *error)
{
	const struct view *view = tabs[screen.ui.tab];

	/* On a terminal, the keys lead to the views that have series. */
	if (screen.ui.batch && option_given("series") && !view->has_series)
		return error_set(error, EINVAL, "the %s view takes no --series", view->title);
	if (view->has_series && !view->has_series(first_series))
		return error_set(error, EINVAL, "the %s view has no %s series", view->title,
				 series_name(first_series));
	if (!path && !series_is_measured(&live.options.settings.config, first_series))
		return error_set(error, EINVAL, "--series %s needs that kind in --kind",
				 series_name(first_series));
	for (int tab = 0; tab < tab_count; tab++)
		if (tabs[tab]->has_series && tabs[tab]->has_series(first_series))
			screen.ui.tabs[tab].series = first_series;
	return 0;
}

/* A file is shown as it was recorded, in one frame. */
static int check_file_options(const struct option_group *groups, struct error *error)
{
	static const char *const allowed[] = { "batch", "view", "series", "by", "width" };

	for (; groups->specs; groups++) {
		for (const struct option_spec *spec = groups->specs; spec->name; spec++) {
			bool refused = option_given(spec->name);

			for (size_t i = 0; i < ARRAY_SIZE(allowed); i++)
				refused &= strcmp(spec->name, allowed[i]) != 0;
			if (refused)
				return error_set(
					error, EINVAL,
					"--%s is for measuring, not for a FILE; 'latmon report --save' can narrow one",
					spec->name);
		}
	}
	return 0;
}

/* Exits after --help and after a mistake in one option. */
static int parse_arguments(int argc, char **argv, struct error *error)
{
	struct options *common = &live.options;
	bool syscalls = false;
	const struct option_group groups[] = {
		{ frame_options, &screen.ui.batch },
		{ view_options, &screen.ui.last_interval },
		OPTION(&syscalls, "syscalls", 0, NULL,
		       "also time system calls, which slows them a little", parse_flag),
		{ cpu_options, common },
		{ filter_options, common },
		{ outlier_options, common },
		{ cycle_options, common },
		{ run_options, common },
		{},
	};
	const struct usage usage = {
		.program = "latmon-top",
		.synopsis = "[OPTION]... [FILE | -- COMMAND...]",
		.description =
			"Show which tasks run late, why, and what to do: live, or in a capture.\n"
			"Press ? for the keys.",
		.examples = "  latmon-top -C 2-3 --threshold 200us\n"
			    "  latmon-top -b -n 1 -d 10 --view culprits\n"
			    "  latmon-top night.latmon",
		.groups = groups,
		.operands = &path,
		.operand_count = 1,
		.keeps_command = true,
	};
	char **command;

	options_init(common);
	write_view_help();
	command = parse_command_line(&usage, argc, argv);
	screen.ui.batch |= !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO);
	if (!screen.ui.batch && option_given("width"))
		return error_set(error, EINVAL, "--width is for printed frames; add --batch");
	if (screen.ui.batch && option_given("by") && !tabs[screen.ui.tab]->grouped)
		return error_set(error, EINVAL, "the %s view takes no --by",
				 tabs[screen.ui.tab]->title);
	if (path && command)
		return error_set(error, EINVAL, "give a FILE or a COMMAND, not both");
	if (path)
		return check_file_options(groups, error) ?: apply_series(error);
	common->settings.config.flags |=
		LATMON_CONFIG_ROWS | LATMON_CONFIG_CULPRITS | tabs[screen.ui.tab]->needs;
	if (syscalls)
		common->settings.config.flags |= LATMON_CONFIG_SYSCALLS;
	return options_finish(common, command, error) ?: apply_series(error);
}

int main(int argc, char **argv)
{
	xmalloc_set_program_name("latmon-top");
	setlocale(LC_CTYPE, "");
	ui_init(&screen.ui, &model);
	screen.batch_width = default_width();
	screen.canvas.unicode = text_is_utf8();
	stats_keep_processes = true;
	if (parse_arguments(argc, argv, &live.error))
		return print_failure(&live.error);
	return path ? browse_run(&screen, path) : measure_run(&screen, &live, frame_limit);
}
