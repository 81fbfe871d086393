// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>

#include "base/alloc.h"
#include "base/duration.h"
#include "base/text.h"
#include "options/parser.h"

#define MAX_OPTIONS	64
#define FIRST_LONG_CODE 256 /* what getopt_long() returns for options without a letter */
#define HELP_COLUMN	24
#define BLANKS		" \t\r\n"

/* A usage's groups as one list, in the forms that getopt_long() wants. */
struct parser {
	const struct usage *usage;
	size_t count;
	size_t operands;			  /* taken so far */
	struct option_group options[MAX_OPTIONS]; /* one spec each */
	struct option longs[MAX_OPTIONS + 1];
	char letters[2 * MAX_OPTIONS + 3];
};

static const char *given[MAX_OPTIONS]; /* the names, at their places in the parser's list */

bool option_given(const char *name)
{
	for (size_t i = 0; i < MAX_OPTIONS; i++)
		if (given[i] && !strcmp(given[i], name))
			return true;
	return false;
}

static void print_option(const struct option_spec *spec)
{
	int column = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");

	column += printf("--%s %s", spec->name, spec->argument ?: "");
	if (column >= HELP_COLUMN) {
		putchar('\n');
		column = 0;
	}
	for (const char *line = spec->help; *line; column = 0) {
		int length = strcspn(line, "\n");

		printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
		line += length + !!line[length];
	}
}

static int show_help(void *target, const char *argument __maybe_unused,
		     struct error *error __maybe_unused)
{
	const struct parser *parser = target;
	const struct usage *usage = parser->usage;

	printf("Usage: %s %s\n%s\n\nOptions:\n", usage->program, usage->synopsis,
	       usage->description);
	for (size_t i = 0; i < parser->count; i++)
		print_option(parser->options[i].specs);
	if (usage->examples)
		printf("\nExamples:\n%s\n", usage->examples);
	exit_after_output();
}

static int show_version(void *target __maybe_unused, const char *argument __maybe_unused,
			struct error *error __maybe_unused)
{
	print_version();
	exit_after_output();
}

static const struct option_spec standard_options[] = {
	{ "help", 'h', NULL, "show this help", show_help },
	{ "version", 'V', NULL, "show the version", show_version },
	{},
};

static void add_group(struct parser *parser, const struct option_spec *specs, void *target)
{
	for (const struct option_spec *spec = specs; spec->name; spec++) {
		size_t index = parser->count++;

		assert(index < MAX_OPTIONS);
		parser->options[index] = (struct option_group){ spec, target };
		parser->longs[index] = (struct option){
			.name = spec->name,
			.has_arg = spec->argument ? required_argument : no_argument,
			.val = spec->letter ?: FIRST_LONG_CODE + (int)index,
		};
		if (spec->letter)
			text_append(parser->letters, sizeof(parser->letters), "%c%s", spec->letter,
				    spec->argument ? ":" : "");
	}
}

static const struct option_group *find_option(const struct parser *parser, int code)
{
	for (size_t i = 0; i < parser->count; i++)
		if (parser->longs[i].val == code)
			return &parser->options[i];
	return NULL;
}

/* @word is the one of argv that getopt_long() has just passed. */
static int explain_mistake(const struct parser *parser, int code, const char *word,
			   struct error *error)
{
	const struct option_group *option = find_option(parser, optopt);
	const char *program = parser->usage->program;

	if (code == 1)
		return error_set(error, EINVAL, "unexpected argument '%s'; see '%s --help'", word,
				 program);
	if (option && code == ':')
		return error_set(error, EINVAL, "--%s needs a value: %s", option->specs->name,
				 option->specs->argument);
	if (option)
		return error_set(error, EINVAL, "--%s takes no value", option->specs->name);
	if (optopt)
		return error_set(error, EINVAL, "unknown option '-%c'; see '%s --help'", optopt,
				 program);
	return error_set(error, EINVAL, "unknown option '%s'; see '%s --help'", word, program);
}

static bool take_operand(struct parser *parser, const char *word)
{
	if (parser->operands == parser->usage->operand_count)
		return false;
	parser->usage->operands[parser->operands++] = word;
	return true;
}

/* After "--", as for a file whose name begins with a dash. */
static void take_last_operands(struct parser *parser, int argc, char **argv)
{
	struct error error;

	for (; optind < argc; optind++) {
		if (!take_operand(parser, argv[optind])) {
			explain_mistake(parser, 1, argv[optind], &error);
			exit(print_failure(&error));
		}
	}
}

/* The shell makes several words of -p $(pidof nginx). */
static bool continues_ids(const struct option_group *previous, const char *word)
{
	return previous && strstr(previous->specs->argument ?: "", "ID,...") &&
	       isdigit((unsigned char)*word);
}

char **parse_command_line(const struct usage *usage, int argc, char **argv)
{
	/* "-" reports stray words in place, and ":" leaves the messages to us. */
	struct parser parser = { .usage = usage, .letters = "-:" };
	const struct option_group *option = NULL;
	struct error error;
	int code;

	for (const struct option_group *group = usage->groups; group->specs; group++)
		add_group(&parser, group->specs, group->target);
	add_group(&parser, standard_options, &parser);
	optind = 0;
	memset(given, 0, sizeof(given));
	while ((code = getopt_long(argc, argv, parser.letters, parser.longs, NULL)) != -1) {
		if (code != 1 || !continues_ids(option, optarg))
			option = find_option(&parser, code);
		if (code == 1 && take_operand(&parser, optarg))
			continue;
		if (!option) {
			explain_mistake(&parser, code, argv[optind - 1], &error);
			exit(print_failure(&error));
		}
		given[option - parser.options] = option->specs->name;
		if (option->specs->parse(option->target, optarg, &error)) {
			print_notice("--%s: %s", option->specs->name, error.message);
			exit(STATUS_ERROR);
		}
	}
	if (usage->operand_count && !usage->keeps_command)
		take_last_operands(&parser, argc, argv);
	return optind < argc ? argv + optind : NULL;
}

int parse_options_only(const struct usage *usage, int argc, char **argv, struct error *error)
{
	if (parse_command_line(usage, argc, argv))
		return error_set(error, EINVAL, "%s runs no command", argv[0]);
	return 0;
}

int parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number,
		 struct error *error)
{
	const char *digits = text + strspn(text, BLANKS);
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(digits, &end, 10);
	if (!isdigit((unsigned char)*digits) || end[strspn(end, BLANKS)] || errno || value < min ||
	    value > max)
		return error_set(error, EINVAL,
				 "'%.64s' is not a number from %" PRIu64 " to %" PRIu64, text, min,
				 max);
	*number = value;
	return 0;
}

int parse_list(const char *text, int (*parse)(void *, const char *, struct error *), void *target,
	       struct error *error)
{
	char *copy = xstrdup(text), *rest, *item;
	int err = 0;

	item = strtok_r(copy, "," BLANKS, &rest);
	if (!item)
		err = error_set(error, EINVAL, "the list is empty");
	for (; item && !err; item = strtok_r(NULL, "," BLANKS, &rest))
		err = parse(target, item, error);
	free(copy);
	return err;
}

int parse_choice(const char *text, const char *(*name)(unsigned int), unsigned int count,
		 unsigned int *choice, struct error *error)
{
	char list[256] = "";

	for (*choice = 0; *choice < count; ++*choice) {
		const char *separator = *choice + 1 < count ? ", " : " or ";

		if (text_is_word(text, name(*choice)))
			return 0;
		text_append(list, sizeof(list), "%s%s", *choice ? separator : "", name(*choice));
	}
	return error_set(error, EINVAL, "'%s' is not %s", text, list);
}

int parse_fd(void *target, const char *argument, struct error *error)
{
	return parse_number(argument, 0, INT_MAX, target, error);
}

int parse_text(void *target, const char *argument, struct error *error __maybe_unused)
{
	*(const char **)target = argument;
	return 0;
}

int parse_flag(void *target, const char *argument __maybe_unused,
	       struct error *error __maybe_unused)
{
	*(bool *)target = true;
	return 0;
}

int parse_time(void *target, const char *argument, struct error *error)
{
	return duration_parse(argument, target, error);
}

/* Returns what "", "K", "MiB" and so on multiply by, or 0. */
static uint64_t size_unit(const char *suffix)
{
	static const char *const units[][3] = { { "", "B", "bytes" },
						{ "K", "KB", "KiB" },
						{ "M", "MB", "MiB" },
						{ "G", "GB", "GiB" } };

	for (size_t power = 0; power < ARRAY_SIZE(units); power++)
		for (size_t i = 0; i < ARRAY_SIZE(units[0]); i++)
			if (text_is_word(suffix, units[power][i]))
				return 1ULL << (10 * power);
	return 0;
}

uint64_t size_from_text(const char *text)
{
	char *suffix;
	const uint64_t number = strtoull(text, &suffix, 10);
	uint64_t size;

	if (strchr(text, '-') || __builtin_mul_overflow(number, size_unit(suffix), &size))
		return 0;
	return size;
}
