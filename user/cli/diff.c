// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/report_files.h"
#include "export/format.h"
#include "export/html.h"
#include "export/json.h"
#include "lib/duration.h"
#include "lib/text.h"
#include "options/parser.h"
#include "views/diff_side.h"

#define DIFF_FORMATS (FORMAT_BIT(FORMAT_TEXT) | FORMAT_BIT(FORMAT_JSON) | FORMAT_BIT(FORMAT_HTML))

static const struct tolerance default_tolerance = { 25, 50 * NS_PER_US };
static const double default_percentiles[] = { 50, 90, 99, 99.9 };

struct diff_command {
	struct diff diff;
	const char *output_path;
	enum format format;
	bool all, tolerance_given;
};

/* A number without a sign, and then nothing but @suffix. */
static bool parse_decimal(const char *text, const char *suffix, double *number)
{
	const size_t length = strspn(text, " 0123456789.");
	char *end;

	*number = strtod(text, &end);
	return end > text && end <= text + length && text_is_word(end, suffix);
}

static int parse_tolerance(void *target, const char *argument, struct error *error)
{
	struct diff_command *command = target;
	struct tolerance *tolerance = &command->diff.comparison.tolerance;
	char part[64];

	command->tolerance_given = true;
	/* Not parse_list(), which would split "50 us". */
	do {
		const size_t length = strcspn(argument, ",");

		snprintf(part, sizeof(part), "%.*s", (int)length, argument);
		if (strchr(part, '%') ? !parse_decimal(part, "%", &tolerance->percent) :
					duration_parse(part, &tolerance->ns, error))
			return error_set(error, EINVAL,
					 "'%s' is neither a share like 10%% nor a time like 50us",
					 part);
		argument += length;
	} while (*argument++);
	return 0;
}

static int parse_percentile(void *target, const char *text, struct error *error)
{
	struct comparison *comparison = target;
	double percent;

	if (!parse_decimal(text + (*text == 'p' || *text == 'P'), "", &percent) || percent < 1 ||
	    percent > 99.9999)
		return error_set(error, EINVAL, "'%.64s' is not a percentile from 1 to 99.9999",
				 text);
	if (comparison->percentile_count == COMPARISON_MAX_PERCENTILES)
		return error_set(error, E2BIG, "at most %d percentiles can be compared",
				 COMPARISON_MAX_PERCENTILES);
	comparison->percentiles[comparison->percentile_count++] = percent;
	return 0;
}

static int parse_percentiles(void *target, const char *argument, struct error *error)
{
	struct diff_command *command = target;

	return parse_list(argument, parse_percentile, &command->diff.comparison, error);
}

static int parse_group(void *target, const char *text, struct error *error)
{
	struct comparison *comparison = target;

	for (unsigned int group = 0; group < GROUPS; group++) {
		if (text_is_word(text, group_name(group))) {
			comparison->groups |= 1U << group;
			return 0;
		}
	}
	return error_set(error, EINVAL, "'%.64s' is not one of: waits, syscalls, scopes", text);
}

static int parse_only(void *target, const char *argument, struct error *error)
{
	struct diff_command *command = target;

	return parse_list(argument, parse_group, &command->diff.comparison, error);
}

static int parse_format(void *target, const char *argument, struct error *error)
{
	return format_parse(argument, DIFF_FORMATS, target, error);
}

static int parse_json(void *target, const char *argument __maybe_unused, struct error *error)
{
	return parse_format(target, "json", error);
}

static const struct option_spec gate_options[] = {
	{ "tolerance", 0, "N%,T",
	  "fail only on a rise of over N% and over T (default\n"
	  "25%,50us); a part that is left out is 0",
	  parse_tolerance },
	{ "percentiles", 0, "LIST", "which to compare (default 50,90,99,99.9)", parse_percentiles },
	{ "only", 0, "LIST", "compare only: waits, syscalls, scopes", parse_only },
	{},
};

static const struct option_spec format_options[] = {
	{ "format", 0, "FORMAT", "text (default), json or html", parse_format },
	{ "json", 0, NULL, "the same as --format json", parse_json },
	{},
};

static const struct option_spec all_options[] = {
	{ "all", 0, NULL, "in text, also list what did not change", parse_flag },
	{},
};

static void apply_defaults(struct diff_command *command)
{
	struct comparison *comparison = &command->diff.comparison;

	if (!command->tolerance_given)
		comparison->tolerance = default_tolerance;
	if (!comparison->groups)
		comparison->groups = (1U << GROUPS) - 1;
	if (!comparison->percentile_count) {
		memcpy(comparison->percentiles, default_percentiles, sizeof(default_percentiles));
		comparison->percentile_count = ARRAY_SIZE(default_percentiles);
	}
}

static int read_side(struct diff *diff, enum side side, struct error *error)
{
	struct input_file input = { .path = diff->paths[side] };
	struct capture *capture = NULL;
	int err = input_file_open(&input, &capture, error);

	if (!err) {
		err = diff_read_side(diff, side, capture, error);
		err = err ? input_file_blame(&input, err, error) : 0;
	}
	capture_close(capture);
	return err;
}

static int write_diff(const struct diff_command *command, FILE *out)
{
	if (command->format == FORMAT_JSON)
		return json_write_line(out, json_of_diff(&command->diff));
	if (command->format == FORMAT_HTML)
		return html_write(out, PAGE_DIFF, json_of_diff(&command->diff));
	plain_write_diff(out, &command->diff, command->all);
	return 0;
}

static int produce(struct diff_command *command, struct error *error)
{
	struct diff *diff = &command->diff;
	FILE *out;
	int err;

	if (!diff->paths[SIDE_NEW])
		return error_set(error, EINVAL, "diff needs two captures, OLD and NEW");
	err = read_side(diff, SIDE_OLD, error) ?: read_side(diff, SIDE_NEW, error);
	err = err ?: output_file_open(&out, command->output_path, NULL, error);
	if (err)
		return err;
	comparison_finish(&diff->comparison);
	if (write_diff(command, out))
		err = error_no_memory(error);
	else if (fflush(out) || ferror(out))
		err = error_set(error, errno ?: EIO, "cannot write the output: %m");
	if (out != stdout && fclose(out) && !err)
		err = error_set(error, errno, "cannot write the output: %m");
	return err;
}

static int run(struct diff_command *command)
{
	struct diff *diff = &command->diff;
	struct error error;
	int status;

	signal(SIGPIPE, SIG_IGN);
	if (produce(command, &error)) {
		status = print_failure(&error);
	} else {
		diff_warnings(diff, print_warning, NULL);
		/* So that a job's log tells why it failed, or that it checked nothing. */
		if (command->format != FORMAT_TEXT || command->output_path)
			print_notice("%s", diff_finding(diff).text);
		status = comparison_fails(&diff->comparison) ? STATUS_LIMIT_PASSED : STATUS_DONE;
	}
	comparison_clear(&diff->comparison);
	return status;
}

int diff_main(int argc, char **argv)
{
	struct diff_command command = {};
	const struct option_group groups[] = { { gate_options, &command },
					       { format_options, &command.format },
					       { output_options, &command.output_path },
					       { all_options, &command.all },
					       {} };
	const struct usage usage = {
		.program = "latmon diff",
		.synopsis = "OLD NEW [OPTION]...",
		.description =
			"Compare two captures by percentile, and name new culprits. Exits with 2 if a\n"
			"percentile rose past the tolerance by more than chance explains.",
		.examples = "  latmon diff main.latmon branch.latmon --tolerance 10%,100us\n"
			    "  latmon diff main.latmon branch.latmon --format html -o diff.html",
		.groups = groups,
		.operands = command.diff.paths,
		.operand_count = SIDES,
	};

	parse_command_line(&usage, argc, argv);
	apply_defaults(&command);
	return run(&command);
}
