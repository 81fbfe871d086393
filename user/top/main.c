// SPDX-License-Identifier: GPL-2.0
#include <locale.h>

#include "options/launch.h"
#include "top/arguments.h"
#include "top/session.h"
#include "top/syscall_names.h"

static void apply_arguments(struct session *session, const struct arguments *arguments)
{
	const struct options *common = &arguments->common;
	struct ui *ui = &session->ui;

	ui_init(ui, session->source.model);
	ui->controls = source_controls(&session->source);
	ui->batch = arguments->batch;
	ui->last_interval = arguments->last_interval;
	ui->interval_ns = arguments->interval_ns;
	ui->tab = arguments->tab;
	for (int tab = 0; tab < TAB_COUNT; tab++)
		if (arguments->series < tabs[tab]->series_count)
			ui->tabs[tab].series = arguments->series;
	ui->model->setup.filtered =
		common->settings.rule_count || (common->command && !common->all_tasks);
	ui->model->setup.syscall_names = syscall_names;
	ui->model->setup.syscall_name_count = syscall_name_count;
	session->duration_ns = common->duration_ns;
	session->frame_limit = arguments->frames;
	session->batch_width = arguments->width;
}

static enum exit_status judge(const struct session *session, const struct options *options)
{
	const enum exit_status status = options_judge(options, session->source.model->worst_ns);

	return judge_command(session->child.pid ? NULL : &session->child, status);
}

static enum exit_status watch(struct session *session, const struct arguments *arguments)
{
	enum exit_status status;
	struct error error;

	session->source.model = model_new(monitor_names(session->source.monitor));
	if (!session->source.model) {
		error_no_memory(&error);
		return print_failure(&error);
	}
	apply_arguments(session, arguments);
	if (top_session_run(session, &error))
		status = print_failure(&error);
	else
		status = judge(session, &arguments->common);
	ui_free(&session->ui);
	model_free(session->source.model);
	return status;
}

int main(int argc, char **argv)
{
	static struct arguments arguments;
	static struct session session;
	enum exit_status status;
	struct error error;

	setlocale(LC_CTYPE, "");
	if (parse_arguments(&arguments, argc, argv, &error) ||
	    session_catch_signals(&session, &error))
		return print_failure(&error);
	if (launch(&arguments.common, arguments.batch ? CHILD_IO_SHARED : CHILD_IO_NULL,
		   &session.source.monitor, &session.child, &error))
		return print_launch_failure(&session.child, &error);
	status = watch(&session, &arguments);
	monitor_close(session.source.monitor);
	child_terminate(&session.child);
	return status;
}
