// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/report_files.h"
#include "export/description.h"
#include "lib/text.h"
#include "options/options.h"
#include "views/pass.h"

#define MAX_GROUPS 24

struct report_command {
	struct input_file input;
	const char *output_path;
	const struct view *view;
	enum format format; /* FORMAT_COUNT for the view's own default */
	uint64_t row_limit;
	struct options options; /* for --fail-over */
	FILE *out;
	struct pass pass;
	struct progress progress;
};

static int parse_view(void *target, const char *argument, struct error *error)
{
	struct report_command *report = target;
	char list[256] = "";

	for (const struct view *const *view = views; *view; view++) {
		if (text_is_word(argument, (*view)->name)) {
			report->view = *view;
			return 0;
		}
		text_append(list, sizeof(list), "%s%s", *list ? ", " : "", (*view)->name);
	}
	return error_set(error, EINVAL, "'%.64s' is not one of: %s", argument, list);
}

static unsigned int all_formats(void)
{
	unsigned int formats = 0;

	for (const struct view *const *view = views; *view; view++)
		formats |= (*view)->formats;
	return formats;
}

static int parse_format(void *target, const char *argument, struct error *error)
{
	struct report_command *report = target;

	return format_parse(argument, all_formats(), &report->format, error);
}

static int parse_json(void *target, const char *argument __maybe_unused, struct error *error)
{
	return parse_format(target, "json", error);
}

static int parse_top(void *target, const char *argument, struct error *error)
{
	struct report_command *report = target;

	return parse_number(argument, 0, UINT32_MAX, &report->row_limit, error);
}

static const struct option_spec report_options[] = {
	{ "view", 0, "VIEW",
	  "what to show (default summary, or else the first\nview that has FORMAT)", parse_view },
	{ "format", 0, "FORMAT", "one of the view's formats (default its first)", parse_format },
	{ "json", 0, NULL, "the same as --format json", parse_json },
	{ "top", 0, "N", "list N rows in text (default 20), or 0 for all", parse_top },
	{},
};

/* Without --view, a format brings the first view that has it. */
static int settle_view(struct report_command *report, struct error *error)
{
	bool any = report->format == FORMAT_COUNT;
	char list[128];

	for (const struct view *const *view = views; !report->view; view++)
		if (any || ((*view)->formats & FORMAT_BIT(report->format)))
			report->view = *view;
	if (any)
		report->format = __builtin_ctz(report->view->formats);
	if (report->view->formats & FORMAT_BIT(report->format))
		return 0;
	return error_set(error, EINVAL, "the %s view does not come as %s, only as: %s",
			 report->view->name, format_name(report->format),
			 format_list(list, sizeof(list), report->view->formats));
}

static int open_input(struct report_command *report, struct error *error)
{
	if (!report->input.path)
		return error_set(error, EINVAL, "report needs a FILE, or - for standard input");
	return input_file_open(&report->input, &report->pass.capture, error);
}

static int open_output(struct report_command *report, struct error *error)
{
	int err = output_file_open(&report->out, report->output_path, &report->input, error);

	if (err)
		return err;
	if (report->format == FORMAT_PPROF && isatty(fileno(report->out)))
		return error_set(
			error, EINVAL,
			"pprof is binary, so it is not written to a terminal; add -o FILE");
	return 0;
}

static void show_progress(void *progress, uint64_t bytes_read)
{
	progress_update(progress, bytes_read);
}

static int read_input(struct report_command *report, struct error *error)
{
	const struct view_env output = { .format = report->format,
					 .out = report->out,
					 .row_limit = report->row_limit };
	int err = pass_add(&report->pass, report->view, &output, error);

	if (err)
		return err;
	progress_begin(&report->progress, "reading",
		       S_ISREG(report->input.status.st_mode) ? report->input.status.st_size : 0);
	/* The lines of a view that streams would run into it, on the terminal or through a pager. */
	if (!report->view->streams || report->output_path)
		report->pass.progress = show_progress;
	report->pass.progress_context = &report->progress;
	err = pass_run(&report->pass, error);
	progress_end(&report->progress);
	return err && !ferror(report->out) ? input_file_blame(&report->input, err, error) : err;
}

static int produce(struct report_command *report, struct error *error)
{
	const struct capture_info *info;
	int err = settle_view(report, error) ?: open_input(report, error);

	if (!err && report->view->check)
		err = report->view->check(capture_info(report->pass.capture), report->format,
					  error);
	if (!err)
		err = pass_check(&report->pass, report->view, error) ?: open_output(report, error);
	if (!err)
		err = read_input(report, error) ?: pass_write(&report->pass.views[0], error);
	if (err)
		return err;
	info = capture_info(report->pass.capture);
	capture_warnings(info, print_warning, NULL);
	if (info->is_dump && report->format != FORMAT_TEXT)
		print_notice("note: a dump holds only outliers, and so do these figures");
	else if (capture_outliers_only(info) && report->format == FORMAT_CSV)
		print_notice("note: a flight recorder's histograms count only outliers");
	return 0;
}

static int run(struct report_command *report)
{
	struct error error;
	int err;

	signal(SIGPIPE, SIG_IGN);
	err = produce(report, &error);
	pass_clear(&report->pass);
	capture_close(report->pass.capture);
	if (report->output_path && report->out && fclose(report->out) && !err)
		err = error_set(&error, errno, "cannot write the output: %m");
	/* A reader that has seen enough, such as head(1), is no error unless it hides a verdict. */
	if (err && (err != -EPIPE || report->options.fail_over_ns != LATMON_NEVER))
		return print_failure(&error);
	return options_judge(&report->options, report->pass.worst_ns);
}

static void add_group(struct option_group *groups, struct option_group group)
{
	while (groups->specs && groups->specs != group.specs)
		groups++;
	*groups = group;
}

static void add_view_options(struct option_group *groups)
{
	for (const struct view *const *view = views; *view; view++) {
		add_group(groups,
			  (struct option_group){ (*view)->options, (*view)->option_target });
		add_group(groups, (*view)->more_options);
	}
}

static char *describe(char *text, size_t size)
{
	char formats[128];

	snprintf(
		text, size,
		"Show a capture from 'latmon record', or what 'cat /dev/latmon' printed. It needs\n"
		"neither the module nor root. FILE may be - for standard input.\n\nViews and their formats:");
	for (const struct view *const *view = views; *view; view++)
		text_append(text, size, "\n  %-18s %s\n%21s(%s)", (*view)->name, (*view)->summary,
			    "", format_list(formats, sizeof(formats), (*view)->formats));
	return text;
}

int report_main(int argc, char **argv)
{
	struct report_command report = { .format = FORMAT_COUNT, .row_limit = DEFAULT_ROW_LIMIT };
	struct option_group groups[MAX_GROUPS] = { { report_options, &report },
						   { output_options, &report.output_path },
						   { fail_over_options, &report.options } };
	char description[4096];
	const struct usage usage = {
		.program = "latmon report",
		.synopsis = "FILE [OPTION]...",
		.description = describe(description, sizeof(description)),
		.examples =
			"  latmon report night.latmon\n"
			"  latmon report night.latmon --view culprits --format csv -o culprits.csv",
		.groups = groups,
		.operands = &report.input.path,
		.operand_count = 1,
	};

	options_init(&report.options);
	add_view_options(groups);
	parse_command_line(&usage, argc, argv);
	return run(&report);
}
