// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "base/duration.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/report_files.h"
#include "format/format.h"
#include "options/parser.h"
#include "reports/diff/diff.h"
#include "reports/json.h"
#include "reports/page/html.h"

#define DIFF_FORMATS (FORMAT_BIT(FORMAT_TEXT) | FORMAT_BIT(FORMAT_JSON) | FORMAT_BIT(FORMAT_HTML))

static const struct tolerance default_tolerance = { 25, 50 * NS_PER_US };
static const double default_percentiles[] = { 50, 90, 99, 99.9 };

struct diff_command {
	struct diff diff;
	const char *output_path;
	enum format format; /* FORMAT_COUNT if not given */
	bool json, all;
	struct narrow_options part; /* of each side */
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
	struct tolerance *tolerance = &((struct comparison *)target)->tolerance;
	char part[64];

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

	if (text_is_word(text, "max"))
		return parse_flag(&comparison->judges_tails, text, error);
	if (!parse_decimal(text + (*text == 'p' || *text == 'P'), "", &percent) || percent < 1 ||
	    percent > 99.9999)
		return error_set(error, EINVAL,
				 "'%.64s' is not a percentile from 1 to 99.9999, or max", text);
	if (comparison->percentile_count == COMPARISON_MAX_PERCENTILES)
		return error_set(error, E2BIG, "at most %d percentiles can be compared",
				 COMPARISON_MAX_PERCENTILES);
	comparison->percentiles[comparison->percentile_count++] = percent;
	return 0;
}

static int parse_percentiles(void *target, const char *argument, struct error *error)
{
	return parse_list(argument, parse_percentile, target, error);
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
	return error_set(error, EINVAL,
			 "'%.64s' is not one of: waits, stalls, cycles, syscalls, scopes", text);
}

static int parse_only(void *target, const char *argument, struct error *error)
{
	return parse_list(argument, parse_group, target, error);
}

static int parse_format(void *target, const char *argument, struct error *error)
{
	return format_parse(argument, DIFF_FORMATS, target, error);
}

static const struct option_spec comparison_options[] = {
	{ "tolerance", 0, "N%,T",
	  "fail only on a rise of over N% and over T (default\n"
	  "25%,50us); a part that is left out is 0",
	  parse_tolerance },
	{ "percentiles", 0, "LIST",
	  "which can fail (default 50,90,99,99.9,max); max\nstands for the maxima and the outliers",
	  parse_percentiles },
	{ "only", 0, "LIST", "compare only: waits, stalls, cycles, syscalls, scopes", parse_only },
	{},
};

static void apply_defaults(struct comparison *comparison)
{
	if (!option_given("tolerance"))
		comparison->tolerance = default_tolerance;
	comparison->required_groups = comparison->groups;
	if (!comparison->groups)
		comparison->groups = (1U << GROUPS) - 1;
	if (!option_given("percentiles")) {
		comparison->judges_tails = true;
		memcpy(comparison->percentiles, default_percentiles, sizeof(default_percentiles));
		comparison->percentile_count = ARRAY_SIZE(default_percentiles);
	}
}

static int read_side(struct diff_command *command, enum side side, struct error *error)
{
	struct diff *diff = &command->diff;
	struct input_file input = { .path = diff->paths[side],
				    .narrowing = narrow_options_finish(&command->part) };
	struct capture *capture = NULL;
	int err = input_file_open(&input, &capture, error);

	if (!err) {
		err = diff_read_side(diff, side, capture, error);
		err = err ? input_file_blame(&input, err, error) : 0;
	}
	capture_close(capture);
	return err;
}

static void write_diff(const struct diff_command *command, FILE *out)
{
	if (command->format == FORMAT_JSON)
		json_write_line(out, json_of_diff(&command->diff));
	else if (command->format == FORMAT_HTML)
		html_write(out, "latmon diff", page_diff, json_of_diff(&command->diff));
	else
		plain_write_diff(out, &command->diff, command->all);
}

static int settle_format(struct diff_command *command, struct error *error)
{
	int err =
		output_format_settle(&command->format, command->json, command->output_path, error);

	if (command->format == FORMAT_COUNT)
		command->format = FORMAT_TEXT;
	if (err || (DIFF_FORMATS & FORMAT_BIT(command->format)))
		return err;
	return error_set(
		error, EINVAL,
		"a diff does not come as %s, which the name after -o asks for, only as: text, json, html",
		format_name(command->format));
}

static int produce(struct diff_command *command, struct error *error)
{
	struct diff *diff = &command->diff;
	FILE *out;
	int err;

	if (!diff->paths[SIDE_NEW])
		return error_set(error, EINVAL, "diff needs two captures, OLD and NEW");
	err = settle_format(command, error);
	err = err ?: read_side(command, SIDE_OLD, error) ?: read_side(command, SIDE_NEW, error);
	err = err ?: output_file_open(&out, command->output_path, NULL, error);
	if (err)
		return err;
	comparison_finish(&diff->comparison);
	write_diff(command, out);
	return output_file_close(out, 0, error);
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
		if (comparison_fails(&diff->comparison))
			status = STATUS_LIMIT_PASSED;
		else
			status = *diff->comparison.unseen.message ? STATUS_ERROR : STATUS_DONE;
		/* So that a job's log tells why it failed, or that it checked nothing. */
		if (command->format != FORMAT_TEXT || command->output_path ||
		    status == STATUS_ERROR)
			print_notice("%s", diff_finding(diff).text);
	}
	comparison_clear(&diff->comparison);
	return status;
}

int diff_main(int argc, char **argv)
{
	struct diff_command command = { .format = FORMAT_COUNT,
					.part.wanted.empties_histograms = true };
	const struct option_group groups[] = {
		{ comparison_options, &command.diff.comparison },
		OPTION(&command.format, "format", 0, "FORMAT",
		       "by the name after -o unless given:\ntext (default), json or html",
		       parse_format),
		OPTION(&command.json, "json", 0, NULL, "the same as --format json", parse_flag),
		{ output_options, &command.output_path },
		OPTION(&command.all, "all", 0, NULL, "in text, also list what did not change",
		       parse_flag),
		{ narrow_options, &command.part },
		{},
	};
	const struct usage usage = {
		.program = "latmon diff",
		.synopsis = "OLD NEW [OPTION]...",
		.description =
			"Compare two captures' percentiles, maxima and outliers, and name new culprits.\n"
			"Exits with 2 if one rose past the tolerance by more than chance explains, and\n"
			"otherwise with 1 if a capture lacks something that could hide that.",
		.examples = "  latmon diff main.latmon branch.latmon --tolerance 10%,100us\n"
			    "  latmon diff main.latmon branch.latmon -o diff.html",
		.groups = groups,
		.operands = command.diff.paths,
		.operand_count = SIDES,
	};

	options_init(&command.part.common);
	parse_command_line(&usage, argc, argv);
	apply_defaults(&command.diff.comparison);
	return run(&command);
}
