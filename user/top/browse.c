// SPDX-License-Identifier: GPL-2.0
/* Reads a capture or a dump into the model, and shows that. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "reports/warnings.h"
#include "source/reader.h"
#include "top/screen.h"
#include "top/terminal.h"

static int add_record(void *model, const struct latmon_record *record)
{
	model_add_record(model, record);
	return 0;
}

/* An interval stays pending until the next, since records can follow the last. */
static int add_interval(void *context, const struct interval *interval)
{
	struct model *model = context;

	if (model->pending.stats.end_ns)
		model_publish_unranked(model);
	model_add_snapshot(model, interval);
	return 0;
}

static int read_capture(struct model *model, struct source *source, struct error *error)
{
	const struct capture_description *description = &source->info.description;
	const struct sink sink = { model, NULL, add_record, add_interval };
	struct setup *setup = &model->setup;
	int err;

	model->names = source->names;
	model->file = &source->info;
	setup->config = description->config;
	setup->filtered = *description->filter;
	err = source->read(source, &sink, error);
	if (err)
		return err;
	model_publish(model);
	model->now_ns = source->info.end_ns;
	setup->online = stats_cpus(&model->total.stats);
	cpuset_for_each(cpu, &description->cpus)
		cpuset_add(&setup->online, cpu);
	setup->selected = setup->online;
	setup->active = setup->online;
	return 0;
}

static int load(struct model *model, const char *path, struct capture **capture,
		struct error *error)
{
	const bool is_stdin = !strcmp(path, "-");
	const int fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	struct error cause;
	int err;

	if (fd < 0)
		return error_set(error, errno, "cannot open %.200s: %m", path);
	err = capture_open(capture, fd, &cause);
	err = err ?: read_capture(model, capture_source(*capture), &cause);
	if (!is_stdin)
		close(fd);
	if (err)
		error_set(error, -err, "%.200s: %s", is_stdin ? "standard input" : path,
			  cause.message);
	return err;
}

/* What is printed now is still there when the terminal is given back. */
static void warn(void *context, const char *text)
{
	struct error *message = context;

	print_notice("warning: %s", text);
	text_append(message->message, sizeof(message->message), "%s%s",
		    *message->message ? "; " : "warning: ", text);
}

static int interact(struct screen *screen, struct error *error)
{
	struct loop loop = {};
	int err;

	loop_catch_signals(true);
	err = screen_open(screen, &loop, error);
	while (!err && !screen->ui.quit && loop_wait(&loop, NO_DEADLINE)) {
		screen_read_keys(screen);
		if (screen->stale)
			screen_show(screen);
	}
	terminal_close();
	screen->keys = NULL;
	return err;
}

enum exit_status browse_run(struct screen *screen, const char *path)
{
	struct ui *ui = &screen->ui;
	struct capture *capture = NULL;
	struct error error;
	int err = load(ui->model, path, &capture, &error);

	ui->path = path;
	if (!err) {
		capture_warnings(ui->model->file, warn, &ui->message);
		err = ui->batch ? screen_print(screen, &error) : interact(screen, &error);
	}
	capture_close(capture);
	return err ? print_failure(&error) : STATUS_DONE;
}
