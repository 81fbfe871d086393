// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text.h"
#include "options/parser.h"

#define MAX_OPTIONS	64
#define FIRST_LONG_CODE 256 /* what getopt_long() returns for options without a letter */
#define HELP_COLUMN	24

/* A usage's groups as one list, in the forms that getopt_long() wants. */
struct parser {
	const struct usage *usage;
	size_t count;
	size_t operands;			  /* taken so far */
	struct option_group options[MAX_OPTIONS]; /* one spec each */
	struct option longs[MAX_OPTIONS + 1];
	char letters[2 * MAX_OPTIONS + 3];
};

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

char **parse_command_line(const struct usage *usage, int argc, char **argv)
{
	/* "-" reports stray words in place, and ":" leaves the messages to us. */
	struct parser parser = { .usage = usage, .letters = "-:" };
	struct error error;
	int code;

	for (const struct option_group *group = usage->groups; group->specs; group++)
		add_group(&parser, group->specs, group->target);
	add_group(&parser, standard_options, &parser);
	optind = 0;
	while ((code = getopt_long(argc, argv, parser.letters, parser.longs, NULL)) != -1) {
		const struct option_group *option = find_option(&parser, code);

		if (code == 1 && take_operand(&parser, optarg))
			continue;
		if (!option) {
			explain_mistake(&parser, code, argv[optind - 1], &error);
			exit(print_failure(&error));
		}
		if (option->specs->parse(option->target, optarg, &error)) {
			print_notice("--%s: %s", option->specs->name, error.message);
			exit(STATUS_ERROR);
		}
	}
	if (usage->operand_count)
		take_last_operands(&parser, argc, argv);
	return optind < argc ? argv + optind : NULL;
}

int parse_options_only(const struct usage *usage, int argc, char **argv, struct error *error)
{
	if (parse_command_line(usage, argc, argv))
		return error_set(error, EINVAL, "%s runs no command", argv[0]);
	return 0;
}
