// SPDX-License-Identifier: GPL-2.0
#include "cli/commands.h"
#include "export/machine.h"
#include "lib/live_names.h"
#include "options/options.h"

static int show_status(bool json, struct error *error)
{
	struct live_names live;
	struct status status;
	int err = status_read(&status, error);

	if (err)
		return err;
	live_names_init(&live, -1);
	if (json)
		err = json_write_line(stdout, json_of_status(&status, &live.names));
	else
		plain_write_status(stdout, &status, &live.names);
	live_names_clear(&live);
	status_clear(&status);
	return err ? error_no_memory(error) : flush_output(error);
}

int status_main(int argc, char **argv)
{
	bool json = false;
	const struct option_group groups[] = { { json_options, &json }, {} };
	const struct usage usage = {
		.program = "latmon status",
		.synopsis = "[OPTION]...",
		.description =
			"List the machine's monitors, each with its owner, settings, memory and losses.",
		.examples = "  latmon status --json | jq '.monitors[] | select(.lost > 0).owner'",
		.groups = groups,
	};
	struct error error;

	if (parse_options_only(&usage, argc, argv, &error) || show_status(json, &error))
		return print_failure(&error);
	return STATUS_DONE;
}
