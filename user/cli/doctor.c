// SPDX-License-Identifier: GPL-2.0
#include "cli/commands.h"
#include "doctor/doctor.h"
#include "options/options.h"

int doctor_main(int argc, char **argv)
{
	const char *root = "", *module = NULL;
	bool self_test = false, json = false;
	const struct option_group groups[] = {
		OPTION(&self_test, "self-test", 0, NULL,
		       "also cause known delays, for about a second, and\ncompare latmon's figures with the victim's own clock",
		       parse_flag),
		OPTION(&module, "module", 0, "FILE", "check this latmon.ko, not the installed one",
		       parse_text),
		OPTION(&root, "root", 0, "DIR",
		       "examine the machine whose /proc and /sys are in DIR", parse_text),
		{ json_options, &json },
		{},
	};
	const struct usage usage = {
		.program = "latmon doctor",
		.synopsis = "[OPTION]...",
		.description =
			"Say what keeps latmon from working, and which settings cause or hide latency.\n"
			"It changes nothing. The status is 1 if latmon cannot work or fails the\n"
			"self-test, and 0 for mere advice.",
		.examples = "  sudo latmon doctor --self-test",
		.groups = groups,
	};
	struct host host;
	struct error error;

	if (parse_options_only(&usage, argc, argv, &error))
		return print_failure(&error);
	if (self_test && *root) {
		print_notice("--self-test runs on this machine, so it cannot go with --root");
		return STATUS_ERROR;
	}
	if (host_init(&host, root, module, &error))
		return print_failure(&error);
	return doctor_run(&host, self_test, json);
}
