// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/duration.h"
#include "base/text.h"
#include "options/options.h"
#include "record/labels.h"

#define BLANKS	    " \t\r\n"
#define CYCLE_FLAGS (LATMON_CONFIG_CYCLES | LATMON_CONFIG_PIPELINE | LATMON_CONFIG_LOOP_CALL)

static int parse_deadline(void *target, const char *argument, struct error *error)
{
	struct latmon_config *config = &((struct options *)target)->settings.config;
	const bool own = text_is_word(argument, "own");
	uint64_t ns = 0;
	const int err = own ? 0 : duration_parse(argument, &ns, error);

	if (!err && !own && !ns)
		return error_set(error, ERANGE,
				 "every cycle would miss 0; give a time such as 5ms");
	config->flags |= LATMON_CONFIG_CYCLES;
	config->deadline_ns = ns;
	return err;
}

static int parse_pipeline(void *target, const char *argument __maybe_unused,
			  struct error *error __maybe_unused)
{
	((struct options *)target)->settings.config.flags |= LATMON_CONFIG_PIPELINE;
	return 0;
}

static int parse_object(struct latmon_config *config, const char *text, struct error *error)
{
	char *end;

	errno = 0;
	config->loop_object = strtoull(text, &end, strpbrk(text, "xX") ? 16 : 10);
	if (isdigit((unsigned char)text[strspn(text, BLANKS)]) && !end[strspn(end, BLANKS)] &&
	    !errno)
		return 0;
	return error_set(error, EINVAL,
			 "'%.64s' is neither a descriptor nor an address like 0x4c72a0", text);
}

static int parse_call(void *target, const char *argument, struct error *error)
{
	struct latmon_config *config = &((struct options *)target)->settings.config;
	const char *object = strchrnul(argument, ':');
	const char *start = argument + strspn(argument, BLANKS), *end = object;
	struct printed_text name;

	while (end > start && strchr(BLANKS, end[-1]))
		end--;
	name = text_printf("%.*s", (int)(end - start), start);
	for (char *letter = name.text; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	config->flags |= LATMON_CONFIG_LOOP_CALL;
	config->loop_syscall = syscall_number(name.text);
	config->loop_object = LATMON_NEVER;
	if (config->loop_syscall == LATMON_NONE)
		return error_set(error, EINVAL,
				 "'%.64s' is no system call here; use strace's name for it",
				 name.text);
	return *object ? parse_object(config, object + 1, error) : 0;
}

const struct option_spec cycle_options[] = {
	{ "deadline", 0, "T",
	  "time each turn of a loop, and report those over T;\n"
	  "'own' is each deadline task's own",
	  parse_deadline },
	{ "pipeline", 0, NULL, "a thread that another one wakes carries its cycle on",
	  parse_pipeline },
	{ "call", 0, "NAME[:FD]",
	  "the loop waits in this system call, and on this\ndescriptor or futex address",
	  parse_call },
	{},
};

int cycle_options_check(const struct options *options, struct error *error)
{
	const uint32_t flags = options->settings.config.flags;

	if (flags & CYCLE_FLAGS && !(flags & LATMON_CONFIG_CYCLES))
		return error_set(error, EINVAL, "--pipeline and --call need --deadline T");
	return 0;
}

void cycle_options_apply(const struct options *options, struct latmon_config *config)
{
	const struct latmon_config *given = &options->settings.config;

	if (!(given->flags & LATMON_CONFIG_CYCLES))
		return;
	config->flags = (config->flags & ~CYCLE_FLAGS) | (given->flags & CYCLE_FLAGS);
	config->deadline_ns = given->deadline_ns;
	config->loop_syscall = given->loop_syscall;
	config->loop_object = given->loop_object;
}
