// SPDX-License-Identifier: GPL-2.0
/* latmon-top: feeds the model from the module, and times the snapshots and the frames. */
#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "options/live.h"
#include "options/placement.h"
#include "top/terminal.h"
#include "top/ui.h"

#define MIN_WIDTH     20
#define DEFAULT_WIDTH 120
#define MAX_WIDTH     1000
#define HELP_WIDTH    52

#define MIN_INTERVAL_NS (100 * NS_PER_MS)
#define MAX_INTERVAL_NS (3600 * NS_PER_S)

/* A task has a row in the snapshot, and wider ones in the model's windows. */
#define BYTES_PER_TASK (sizeof(struct latmon_row) + 5 * sizeof(struct stats_row))

#define BATCH_HEIGHT  36
#define KEYS_PER_TURN 64

/*
 * Snapshots between frames catch a task that is starved for less than an interval. Where they
 * are expensive, as with hundreds of CPUs, they get no more than a twentieth of the time.
 */
#define SNAPSHOT_NS    (200 * NS_PER_MS)
#define SNAPSHOT_SHARE 20

static struct live live;
static struct model model;
static struct ui ui;
static struct canvas canvas;
static struct pollfd *keys;

static struct {
	bool stale; /* the terminal does not show the latest */
	uint64_t frames;
	uint64_t frame_ns;    /* when the last frame was due */
	uint64_t snapshot_ns; /* when the next snapshot between frames is */
} pace;

static uint64_t frame_limit; /* 0 for none */
static uint64_t batch_width;
static unsigned int first_series;
static char view_help[MAX_TABS * 24];

static int read_setup(struct error *error)
{
	struct setup *setup = &model.setup;
	struct monitor *monitor = live.monitor;
	struct latmon_info info;
	int err = monitor_get_info(monitor, &info, error);

	if (err)
		return err;
	setup->other_monitors = info.monitors - 1;
	err = monitor_get_config(monitor, &setup->config, error);
	err = err ?: monitor_get_cpus(monitor, LATMON_CPUS_SELECTED, &setup->selected, error);
	err = err ?: monitor_get_cpus(monitor, LATMON_CPUS_ACTIVE, &setup->active, error);
	return err ?: monitor_get_cpus(monitor, LATMON_CPUS_ONLINE, &setup->online, error);
}

static int choose_cpus(struct ui *caller __maybe_unused, const char *list, struct error *error)
{
	struct cpuset cpus;
	int err = cpuset_parse_local(&cpus, list, error);

	err = err ?: monitor_set_cpus(live.monitor, &cpus, error);
	if (!err)
		avoid_cpus(&cpus);
	return err ?: read_setup(error);
}

/* Kinds that --kind left out stay out. */
static int set_threshold(struct ui *caller __maybe_unused, const char *time, struct error *error)
{
	struct latmon_config config = model.setup.config;
	uint64_t ns;

	if (duration_parse(time, &ns, error))
		return -EINVAL;
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++) {
		if (LATMON_THRESHOLD(&config, kind) != LATMON_NEVER)
			LATMON_THRESHOLD(&config, kind) = ns;
		config.rt_threshold_ns[kind] = 0;
	}
	return monitor_set_config(live.monitor, &config, error) ?: read_setup(error);
}

static void reset(struct ui *caller __maybe_unused)
{
	/* What the kernel has counted so far must go too. */
	if (live_snapshot(&live) || live_drain(&live)) {
		ui.message = live.error;
		return;
	}
	model_reset(&model);
	model.paused = false;
}

static int begin(void *context __maybe_unused)
{
	return read_setup(&live.error);
}

static int add_record(void *context __maybe_unused, const struct latmon_record *record)
{
	model_add_record(&model, record);
	return 0;
}

static int add_interval(void *context __maybe_unused, const struct interval *interval)
{
	/* The end of the run ends a pause, for the last frame. */
	if (live.loop.done)
		model.paused = false;
	model_add_snapshot(&model, interval);
	return 0;
}

static int print_frame(void)
{
	draw_frame(&canvas, batch_width, BATCH_HEIGHT, &ui);
	canvas_print(&canvas, stdout);
	if (putchar('\n') == EOF || fflush(stdout))
		return error_set(&live.error, errno, "cannot write to standard output: %m");
	return 0;
}

static void show_frame(void)
{
	draw_frame(&canvas, COLS, LINES, &ui);
	terminal_show(&canvas);
	pace.stale = false;
}

static int take_snapshot(void)
{
	uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID), cost_ns;
	int err;

	pace.stale |= model_stuck(&model) || ui_page(&ui)->view->live;
	err = live_snapshot(&live);
	pace.stale |= !!model_stuck(&model);
	cost_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
	pace.snapshot_ns = monotonic_ns() + MAX(SNAPSHOT_NS, SNAPSHOT_SHARE * cost_ns);
	return err;
}

static int end_interval(void)
{
	int err = take_snapshot() ?: read_setup(&live.error);

	/* The outliers that the snapshot has counted belong in this frame. */
	err = err ?: live_drain(&live);
	if (err || model.paused)
		return err;
	model_publish(&model);
	pace.stale = true;
	return ui.batch ? print_frame() : 0;
}

/*
 * When a long wait or stall ends that the figures on the screen do not cover, the frame comes
 * early. Else the verdict would go back to ON TIME.
 */
static int snapshot_between_frames(void)
{
	const struct scene scene = ui_scene(&ui);
	const struct outlier *stuck = model_stuck(&model);
	const bool uncovered =
		stuck && record_delay(stuck->record) >= stats_worst(&scene.window->stats);
	int err = take_snapshot();

	if (err || !uncovered || model_stuck(&model))
		return err;
	pace.frame_ns = monotonic_ns();
	return end_interval();
}

static uint64_t frame_due_ns(void)
{
	bool blank = !ui.batch && !pace.frames && !frame_limit;

	return pace.frame_ns + MIN(ui.interval_ns, blank ? SNAPSHOT_NS : UINT64_MAX);
}

static uint64_t snapshot_due_ns(void)
{
	return ui.batch || model.paused ? NO_DEADLINE : pace.snapshot_ns;
}

static int keep_time(void)
{
	uint64_t now_ns = monotonic_ns(), due_ns = frame_due_ns();

	if (now_ns < due_ns)
		return now_ns >= snapshot_due_ns() ? snapshot_between_frames() : 0;
	/* Frames keep their rhythm, but those that a delay skipped are not made up for. */
	pace.frame_ns = now_ns - due_ns < ui.interval_ns / 2 ? due_ns : now_ns;
	if (!model.paused && ++pace.frames == frame_limit)
		live.loop.done = true;
	return live.loop.done ? 0 : end_interval();
}

static void read_terminal(void)
{
	if (loop_take_resize()) {
		terminal_resize();
		pace.stale = true;
	}
	ui.quit = keys->revents & ~POLLIN;
	for (int turn = 0; keys->revents && turn < KEYS_PER_TURN && !ui.quit; turn++) {
		int key = terminal_read_key();

		if (key == ERR)
			return;
		handle_key(&ui, key);
		pace.stale = true;
	}
}

/* &live.poll, so it runs before each sleep. */
static int take_turn(void *context __maybe_unused)
{
	int err;

	if (!pace.frame_ns) {
		pace.frame_ns = live.started_ns;
		pace.snapshot_ns = live.started_ns + SNAPSHOT_NS;
	}
	if (!ui.batch)
		read_terminal();
	live.loop.done = ui.quit;
	err = live.loop.done ? 0 : keep_time();
	if (!err && pace.stale && !ui.batch)
		show_frame();
	live.wake_ns = MIN(frame_due_ns(), snapshot_due_ns());
	return err;
}

/* The first frame is by far the most expensive, so it is drawn before measuring begins. */
static int open_terminal(void)
{
	struct setup *setup = &model.setup;

	if (!terminal_open())
		return error_set(&live.error, ENOTTY,
				 "cannot draw on this kind of terminal; set TERM, or use -b");
	keys = loop_add_fd(&live.loop, STDIN_FILENO, POLLIN);
	cpuset_for_each(cpu, &setup->selected)
		if (cpuset_has(&setup->online, cpu))
			cpuset_add(&setup->active, cpu);
	show_frame();
	return 0;
}

/* The terminal is restored when it returns, even after an error. */
static int run(void)
{
	const struct sink sink = { NULL, begin, add_record, add_interval };
	int err = read_setup(&live.error);

	ui.controls = (struct controls){ choose_cpus, set_threshold, reset };
	model.names = live.source.names;
	canvas.unicode = text_is_utf8();
	live.poll = take_turn;
	if (!err && !ui.batch)
		err = open_terminal();
	err = err ?: live_read(&live, &sink);
	terminal_close();
	if (err || ui.quit)
		return err;
	/* Unless the user asked to leave, the result stays behind as text. */
	ui.batch = true;
	ui_show_tab(&ui, ui.tab);
	model_publish(&model);
	return print_frame();
}

static int parse_frames(void *target __maybe_unused, const char *text, struct error *error)
{
	return parse_number(text, 1, UINT32_MAX, &frame_limit, error);
}

static int parse_width(void *target __maybe_unused, const char *text, struct error *error)
{
	return parse_number(text, MIN_WIDTH, MAX_WIDTH, &batch_width, error);
}

/* As in top, a bare number is seconds. */
static int parse_delay(void *target __maybe_unused, const char *text, struct error *error)
{
	uint64_t *ns = &ui.interval_ns;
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
			ui.tab = tab;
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
	const struct view *view = tabs[ui.tab];

	/* On a terminal, the keys lead to the views that have series. */
	if (ui.batch && option_given("series") && !view->has_series)
		return error_set(error, EINVAL, "the %s view takes no --series", view->title);
	if (view->has_series && !view->has_series(first_series))
		return error_set(error, EINVAL, "the %s view has no %s series", view->title,
				 series_name(first_series));
	if (!series_is_measured(&live.options.settings.config, first_series))
		return error_set(error, EINVAL, "--series %s needs that kind in --kind",
				 series_name(first_series));
	for (int tab = 0; tab < tab_count; tab++)
		if (tabs[tab]->has_series && tabs[tab]->has_series(first_series))
			ui.tabs[tab].series = first_series;
	return 0;
}

/* Exits after --help and after a mistake in one option. */
static int parse_arguments(int argc, char **argv, struct error *error)
{
	struct options *common = &live.options;
	bool syscalls = false;
	const struct option_group groups[] = {
		{ frame_options, &ui.batch },
		{ view_options, &ui.last_interval },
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
		.synopsis = "[OPTION]... [-- COMMAND...]",
		.description = "Show live which tasks run late, and why. Press ? for the keys.",
		.examples = "  latmon-top -C 2-3 --threshold 200us\n"
			    "  latmon-top -b -n 1 -d 10 --view culprits",
		.groups = groups,
	};
	char **command;

	options_init(common);
	write_view_help();
	command = parse_command_line(&usage, argc, argv);
	ui.batch |= !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO);
	if (!ui.batch && option_given("width"))
		return error_set(error, EINVAL, "--width is for printed frames; add --batch");
	common->settings.config.flags |=
		LATMON_CONFIG_ROWS | LATMON_CONFIG_CULPRITS | tabs[ui.tab]->needs;
	if (syscalls)
		common->settings.config.flags |= LATMON_CONFIG_SYSCALLS;
	return options_finish(common, command, error) ?: apply_series(error);
}

int main(int argc, char **argv)
{
	int err;

	xmalloc_set_program_name("latmon-top");
	setlocale(LC_CTYPE, "");
	ui_init(&ui, &model);
	batch_width = default_width();
	if (parse_arguments(argc, argv, &live.error))
		return print_failure(&live.error);
	live.options.bytes_per_task = BYTES_PER_TASK;
	live.mode = LIVE_INTERACTIVE;
	live.stall_names = NAME_ALL_STALLS;
	live.io = ui.batch ? CHILD_IO_SHARED : CHILD_IO_NULL;
	err = live_open(&live);
	model.setup.filtered = settings_filter_tasks(&live.settings);
	return live_close(&live, err ?: run());
}
