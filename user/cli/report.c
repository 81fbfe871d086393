// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fnmatch.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/report_files.h"
#include "options/options.h"
#include "reports/description.h"
#include "reports/narrowed.h"
#include "reports/view.h"

#define MAX_GROUPS 24

#define QUIET_NS  (500 * NS_PER_MS) /* quick work shows no progress */
#define REDRAW_NS (200 * NS_PER_MS)

struct report_command {
	struct report report; /* its format is FORMAT_COUNT for the view's own default */
	struct input_file input;
	struct capture *capture;
	const char *output_path;
	const char *save_path;
	bool json;
	struct options options; /* for --fail-over */
	struct narrow_options part;
};

/* A line on standard error, if that is a terminal. */
static struct {
	uint64_t file_size; /* 0 if unknown */
	uint64_t due_ns;
	int width; /* of what is on the screen */
} progress;

static int parse_view(void *target, const char *argument, struct error *error)
{
	struct report *report = target;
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
	struct report *report = target;

	return format_parse(argument, all_formats(), &report->env.format, error);
}

/* Without --view, a format brings the first view that has it. */
static int settle_view(struct report_command *command, struct error *error)
{
	struct report *report = &command->report;
	enum format *format = &report->env.format;
	const bool by_name = *format == FORMAT_COUNT && !command->json;
	int err = output_format_settle(format, command->json, command->output_path, error);
	const bool any = *format == FORMAT_COUNT;
	char list[128];

	if (err)
		return err;
	for (const struct view *const *view = views; !report->view; view++)
		if (any || ((*view)->formats & FORMAT_BIT(*format)))
			report->view = *view;
	if (any)
		*format = __builtin_ctz(report->view->formats);
	if (report->view->formats & FORMAT_BIT(*format))
		return 0;
	return error_set(error, EINVAL, "the %s view does not come as %s%s, only as: %s",
			 report->view->name, format_name(*format),
			 by_name ? ", which the name after -o asks for" : "",
			 format_list(list, sizeof(list), report->view->formats));
}

static int settle_output(struct report_command *command, struct error *error)
{
	struct report *report = &command->report;
	const char *path = command->output_path;
	const bool shows = report->view || report->env.format != FORMAT_COUNT || command->json;

	if (command->save_path && (shows || option_given("output")))
		return error_set(error, EINVAL,
				 "--save writes a capture, so it takes no --view, --format or -o");
	if (command->save_path)
		command->output_path = strcmp(command->save_path, "-") ? command->save_path : NULL;
	else if (shows || !path || fnmatch("*.latmon", path, 0))
		return settle_view(command, error);
	command->input.narrowing = &command->part.wanted;
	report->view = &copy_view;
	report->env.format = FORMAT_TEXT;
	return 0;
}

static bool has_options(const struct view *view, const struct option_spec *specs)
{
	for (size_t i = 0; i < ARRAY_SIZE(view->option_groups); i++)
		if (view->option_groups[i].specs == specs)
			return true;
	return false;
}

/* Refuses those options of @other that @view lacks. */
static int refuse_foreign(const struct view *view, const struct view *other, struct error *error)
{
	for (size_t i = 0; i < ARRAY_SIZE(other->option_groups); i++) {
		const struct option_spec *specs = other->option_groups[i].specs;

		for (const struct option_spec *spec = specs; spec && spec->name; spec++)
			if (option_given(spec->name) && !has_options(view, specs))
				return error_set(error, EINVAL,
						 "the %s view takes no --%s; try --view %s",
						 view->name, spec->name, other->name);
	}
	return 0;
}

static int check_options(const struct report *report, struct error *error)
{
	const struct view *view = report->view;
	int err = 0;

	for (const struct view *const *other = views; *other && !err; other++)
		err = refuse_foreign(view, *other, error);
	if (!err && option_given("top") && !view->takes_top)
		return error_set(error, EINVAL, "the %s view takes no --top", view->name);
	return err ?: view_check_top(&report->env, error);
}

static int open_output(struct report_command *command, struct error *error)
{
	struct view_env *env = &command->report.env;
	int err = output_file_open(&env->out, command->output_path, &command->input, error);

	if (!err && env->format == FORMAT_PPROF && isatty(fileno(env->out)))
		return error_set(
			error, EINVAL,
			"pprof is binary, so it is not written to a terminal; add -o FILE");
	if (!err && command->report.view == &copy_view && isatty(fileno(env->out)))
		return error_set(error, EINVAL,
				 "a capture is binary, so it is not written to a terminal");
	return err;
}

static void show_progress(uint64_t bytes_read)
{
	const uint64_t now = monotonic_ns(), size = progress.file_size;

	if (now < progress.due_ns)
		return;
	progress.due_ns = now + REDRAW_NS;
	if (size)
		progress.width =
			fprintf(stderr, "\rreading: %3.0f%%", 100.0 * MIN(bytes_read, size) / size);
	else
		progress.width =
			fprintf(stderr, "\rreading: %s KiB", count_text(bytes_read >> 10).text);
}

static int read_input(struct report_command *command, struct error *error)
{
	struct source *source = capture_source(command->capture);
	const struct input_file *input = &command->input;
	struct report *report = &command->report;
	int err;

	progress.file_size = S_ISREG(input->status.st_mode) ? input->status.st_size : 0;
	progress.due_ns = monotonic_ns() + QUIET_NS;
	/* The lines of a view that streams would run into it, on the terminal or through a pager. */
	if (isatty(STDERR_FILENO) && (!report->view->streams || command->output_path))
		source->progress = show_progress;
	err = report_read(report, source, error);
	if (progress.width > 0)
		fprintf(stderr, "\r%*s\r", progress.width - 1, "");
	return err && !ferror(report->env.out) ? input_file_blame(input, err, error) : err;
}

static void print_caveats(const struct capture_info *info, enum format format)
{
	capture_warnings(info, print_warning, NULL);
	if (info->description.narrowed & NARROWED_TO_OUTLIERS)
		return;
	if (info->is_dump && format != FORMAT_TEXT)
		print_notice("note: a dump holds only outliers, and so do these figures");
	else if (capture_outliers_only(info) && format == FORMAT_CSV)
		print_notice("note: a flight recorder's histograms count only outliers");
}

static int produce(struct report_command *command, struct error *error)
{
	struct report *report = &command->report;
	struct source *source;
	int err = settle_output(command, error) ?: check_options(report, error);

	if (!err && !command->input.path)
		return error_set(error, EINVAL, "report needs a FILE, or - for standard input");
	err = err ?: input_file_open(&command->input, &command->capture, error);
	if (err)
		return err;
	source = capture_source(command->capture);
	err = narrowed_check(&source->info, report->view, report->env.format, error);
	if (!err && report->view->check)
		err = report->view->check(&source->info, report->env.format, error);
	err = err ?: view_check_streams(report->view, &source->info, error);
	err = err ?: open_output(command, error);
	err = err ?: read_input(command, error) ?: report_write(report, error);
	if (err)
		return err;
	fail_over_add_file(&source->fail_over, &source->info, command->options.fail_over_ns);
	fail_over_add_narrowing(&source->fail_over, &source->info, command->options.fail_over_ns);
	print_caveats(&source->info, report->env.format);
	return 0;
}

static int run(struct report_command *command)
{
	struct error error;
	int err, status;

	signal(SIGPIPE, SIG_IGN);
	err = produce(command, &error);
	report_clear(&command->report);
	err = output_file_close(command->report.env.out, err, &error);
	/* A reader that has seen enough, such as head(1), is no error unless it hides a verdict. */
	if (err && (err != -EPIPE || command->options.fail_over_ns != LATMON_NEVER))
		status = print_failure(&error);
	else
		status = options_judge(&command->options,
				       &capture_source(command->capture)->fail_over);
	capture_close(command->capture);
	return status;
}

static void add_group(struct option_group *groups, struct option_group group)
{
	while (groups->specs && groups->specs != group.specs)
		groups++;
	*groups = group;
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
	struct report_command command = {
		.report.env = { .format = FORMAT_COUNT,
				.row_limit = DEFAULT_ROW_LIMIT,
				.fail_over_ns = LATMON_NEVER },
	};
	struct option_group groups[MAX_GROUPS] = {
		OPTION(&command.report, "view", 0, "VIEW",
		       "what to show (default summary, or else the first\nview that has FORMAT)",
		       parse_view),
		OPTION(&command.report, "format", 0, "FORMAT",
		       "one of the view's formats (default by the name after\n-o, or else its first)",
		       parse_format),
		OPTION(&command.json, "json", 0, NULL, "the same as --format json", parse_flag),
		OPTION(&command.report, "top", 0, "N",
		       "list N rows in text (default 20), or 0 for all", report_parse_top),
		{ output_options, &command.output_path },
		OPTION(&command.save_path, "save", 0, "FILE",
		       "instead of a report, write the part that is chosen\nas a new capture",
		       parse_text),
		{ fail_over_options, &command.options },
		{ narrow_options, &command.part },
	};
	char description[4096];
	const struct usage usage = {
		.program = "latmon report",
		.synopsis = "FILE [OPTION]...",
		.description = describe(description, sizeof(description)),
		.examples =
			"  latmon report night.latmon\n"
			"  latmon report night.latmon --view culprits -o culprits.csv\n"
			"  latmon report night.latmon --cgroup redis --from 03:12:40 --to 03:12:50",
		.groups = groups,
		.operands = &command.input.path,
		.operand_count = 1,
	};

	options_init(&command.options);
	options_init(&command.part.common);
	for (const struct view *const *view = views; *view; view++)
		for (size_t i = 0; i < ARRAY_SIZE((*view)->option_groups); i++)
			add_group(groups, (*view)->option_groups[i]);
	parse_command_line(&usage, argc, argv);
	command.input.narrowing = narrow_options_finish(&command.part);
	return run(&command);
}
