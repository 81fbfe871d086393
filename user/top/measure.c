// SPDX-License-Identifier: GPL-2.0
/* A live run: feeds the model from the module, and times the snapshots and the frames. */
#include <errno.h>

#include "base/clock.h"
#include "base/yield.h"
#include "options/placement.h"
#include "top/backlog.h"
#include "top/screen.h"
#include "top/terminal.h"
#include "top/verdict.h"

/* A task has a row in the snapshot, and wider ones in the model's windows, as has its process. */
#define BYTES_PER_TASK (sizeof(struct latmon_row) + 8 * sizeof(struct stats_row))

/*
 * Snapshots between frames catch a task that is starved for less than an interval. Where they
 * are expensive, as with hundreds of CPUs, they get no more than a twentieth of the time.
 */
#define SNAPSHOT_NS    (200 * NS_PER_MS)
#define SNAPSHOT_SHARE 20

static struct live *live;
static struct screen *screen;
static struct ui *ui;
static struct model *model;
static struct backlog backlog;
static const struct interval *latest; /* the monitor keeps it until the next snapshot */

static struct {
	uint64_t frames;
	uint64_t frame_limit; /* 0 for none */
	uint64_t frame_ns;    /* when the last frame was due */
	uint64_t snapshot_ns; /* when the next snapshot between frames is */
} pace;

static int read_setup(struct error *error)
{
	struct setup *setup = &model->setup;
	struct monitor *monitor = live->monitor;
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

	err = err ?: monitor_set_cpus(live->monitor, &cpus, error);
	if (!err)
		avoid_cpus(&cpus);
	return err ?: read_setup(error);
}

/* Kinds that --kind left out stay out. */
static int set_threshold(struct ui *caller __maybe_unused, const char *time, struct error *error)
{
	struct latmon_config config = model->setup.config;
	uint64_t ns;
	int err;

	if (duration_parse(time, &ns, error))
		return -EINVAL;
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++) {
		if (LATMON_THRESHOLD(&config, kind) != LATMON_NEVER)
			LATMON_THRESHOLD(&config, kind) = ns;
		config.rt_threshold_ns[kind] = 0;
	}
	err = monitor_set_config(live->monitor, &config, error);
	model->pending.new_threshold |= !err;
	return err ?: read_setup(error);
}

static void reset(struct ui *caller __maybe_unused)
{
	/* What the kernel has counted so far must go too. */
	if (live_snapshot(live) || live_drain(live)) {
		ui->message = live->error;
		return;
	}
	model_reset(model);
	backlog_reset(&backlog, latest->snapshot.end_ns);
	model->paused = false;
}

static int save(struct ui *caller __maybe_unused, struct error *outcome)
{
	const struct outlier *first = verdict_of(model, ui_scene(ui).window).first;
	const uint64_t first_ns = first ? record_time(first->record) : LATMON_NEVER;
	struct capture_description run = live->source.info.description;
	struct saved_capture saved;
	int err = live_snapshot(live) ?: live_drain(live);

	if (err) {
		*outcome = live->error;
		return err;
	}
	run.config = model->setup.config;
	run.cpus = model->setup.active;
	err = backlog_save(&backlog, &run, latest, model->names, &saved, outcome);
	if (err)
		return err;
	error_set(outcome, 0, "Saved %s outlier%s of the last %s in %.400s%s",
		  count_text(saved.outliers).text, plural(saved.outliers),
		  short_span(latest->snapshot.end_ns - saved.start_ns).text, saved.path,
		  first_ns < saved.start_ns ? "; the delay in the verdict is older" : "");
	return 0;
}

static int begin(void *context __maybe_unused)
{
	return read_setup(&live->error);
}

static int add_record(void *context __maybe_unused, const struct latmon_record *record)
{
	model_add_record(model, record);
	if (!ui->batch)
		backlog_add(&backlog, record);
	return 0;
}

static int add_interval(void *context __maybe_unused, const struct interval *interval)
{
	/* The end of the run ends a pause, for the last frame. */
	if (live->loop.done)
		model->paused = false;
	model_add_snapshot(model, interval);
	latest = interval;
	return 0;
}

static int take_snapshot(void)
{
	uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID), cost_ns;
	int err;

	screen->stale |= verdict_stuck(model) || ui_page(ui)->view->live;
	err = live_snapshot(live);
	screen->stale |= !!verdict_stuck(model);
	cost_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
	pace.snapshot_ns = monotonic_ns() + MAX(SNAPSHOT_NS, SNAPSHOT_SHARE * cost_ns);
	return err;
}

static int end_interval(void)
{
	int err = take_snapshot() ?: read_setup(&live->error);

	/* The outliers that the snapshot has counted belong in this frame. */
	err = err ?: live_drain(live);
	if (err || model->paused)
		return err;
	yield_cpu();
	model_publish(model);
	yield_cpu();
	screen->stale = true;
	return ui->batch ? screen_print(screen, &live->error) : 0;
}

/*
 * When a long wait or stall ends that the figures on the screen do not cover, the frame comes
 * early. Else the verdict would go back to ON TIME.
 */
static int snapshot_between_frames(void)
{
	const struct scene scene = ui_scene(ui);
	const struct outlier *shown = worst_find(&scene.window->worst, WHOLE_MACHINE)->first;
	const struct outlier *stuck = verdict_stuck(model);
	const bool uncovered =
		stuck && (!shown || stuck->rank.class > shown->rank.class ||
			  record_delay(stuck->record) >= record_delay(shown->record));
	int err = take_snapshot();

	if (err || !uncovered || verdict_stuck(model))
		return err;
	pace.frame_ns = monotonic_ns();
	return end_interval();
}

static uint64_t frame_due_ns(void)
{
	bool blank = !ui->batch && !pace.frames && !pace.frame_limit;

	return pace.frame_ns + MIN(ui->interval_ns, blank ? SNAPSHOT_NS : UINT64_MAX);
}

static uint64_t snapshot_due_ns(void)
{
	return ui->batch || model->paused ? NO_DEADLINE : pace.snapshot_ns;
}

static int keep_time(void)
{
	uint64_t now_ns = monotonic_ns(), due_ns = frame_due_ns();

	if (now_ns < due_ns)
		return now_ns >= snapshot_due_ns() ? snapshot_between_frames() : 0;
	/* Frames keep their rhythm, but those that a delay skipped are not made up for. */
	pace.frame_ns = now_ns - due_ns < ui->interval_ns / 2 ? due_ns : now_ns;
	if (!model->paused && ++pace.frames == pace.frame_limit)
		live->loop.done = true;
	return live->loop.done ? 0 : end_interval();
}

/* &live.poll, so it runs before each sleep. */
static int take_turn(void *context __maybe_unused)
{
	int err;

	if (!pace.frame_ns) {
		pace.frame_ns = live->started_ns;
		pace.snapshot_ns = live->started_ns + SNAPSHOT_NS;
	}
	if (!ui->batch)
		screen_read_keys(screen);
	live->loop.done = ui->quit;
	err = live->loop.done ? 0 : keep_time();
	if (!err && screen->stale && !ui->batch)
		screen_show(screen);
	live->wake_ns = MIN(frame_due_ns(), snapshot_due_ns());
	return err;
}

/* The first frame is by far the most expensive, so it is drawn before measuring begins. */
static int open_terminal(void)
{
	struct setup *setup = &model->setup;

	cpuset_for_each(cpu, &setup->selected)
		if (cpuset_has(&setup->online, cpu))
			cpuset_add(&setup->active, cpu);
	return screen_open(screen, &live->loop, &live->error);
}

/* The terminal is restored when it returns, even after an error. */
static int run(void)
{
	const struct sink sink = { NULL, begin, add_record, add_interval };
	int err = read_setup(&live->error);

	ui->controls = (struct controls){ choose_cpus, set_threshold, reset, save };
	model->names = live->source.names;
	live->poll = take_turn;
	if (!err && !ui->batch)
		err = open_terminal();
	err = err ?: live_read(live, &sink);
	terminal_close();
	if (err || ui->quit)
		return err;
	/* Unless the user asked to leave, the result stays behind as text. */
	ui->batch = true;
	ui_show_tab(ui, ui->tab);
	model_publish(model);
	return screen_print(screen, &live->error);
}

enum exit_status measure_run(struct screen *target, struct live *source, uint64_t frame_limit)
{
	int err;

	live = source;
	screen = target;
	ui = &screen->ui;
	model = ui->model;
	pace.frame_limit = frame_limit;
	live->options.bytes_per_task = BYTES_PER_TASK;
	live->mode = LIVE_INTERACTIVE;
	live->stall_names = NAME_ALL_STALLS;
	live->io = ui->batch ? CHILD_IO_SHARED : CHILD_IO_NULL;
	err = live_open(live);
	model->setup.filtered = settings_filter_tasks(&live->settings);
	return live_close(live, err ?: run());
}
