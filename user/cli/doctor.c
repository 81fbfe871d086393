// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cli/commands.h"
#include "doctor/checks.h"
#include "doctor/diagnosis.h"
#include "options/options.h"

struct doctor_command {
	const char *root;
	const char *module;
	bool self_test;
	bool json;
};

static const struct option_spec self_test_options[] = {
	{ "self-test", 0, NULL,
	  "also cause known waits, for about a second, and\ncompare latmon's figures with the victim's own clock",
	  parse_flag },
	{},
};

static const struct option_spec module_options[] = {
	{ "module", 0, "FILE", "check this latmon.ko, not the installed one", parse_text },
	{},
};

static const struct option_spec root_options[] = {
	{ "root", 0, "DIR", "examine the machine whose /proc and /sys are in DIR", parse_text },
	{},
};

static int show(const struct findings *findings, const struct self_test *test, bool json,
		struct error *error)
{
	if (!json)
		plain_write_diagnosis(stdout, findings, test);
	else if (json_write_line(stdout, json_of_diagnosis(findings, test)))
		return error_no_memory(error);
	return flush_output(error);
}

/* The findings are shown even if the self-test cannot run, since they may say why. */
static int diagnose(const struct doctor_command *doctor, const struct patient *patient)
{
	struct error error, test_error;
	struct findings findings;
	struct self_test test;
	bool tested;

	examine(patient, &findings);
	tested = doctor->self_test && !self_test_run(&test, &test_error);
	if (show(&findings, tested ? &test : NULL, doctor->json, &error))
		return print_failure(&error);
	if (doctor->self_test && !tested) {
		print_notice("no self-test: %s", test_error.message);
		return STATUS_ERROR;
	}
	if (findings_at(&findings, LEVEL_PROBLEM) || (tested && self_test_disagrees(&test)))
		return STATUS_ERROR;
	return STATUS_DONE;
}

static int check_arguments(const struct doctor_command *doctor, struct error *error)
{
	if (doctor->self_test && *doctor->root)
		return error_set(error, EINVAL,
				 "--self-test runs on this machine, so it cannot go with --root");
	return 0;
}

int doctor_main(int argc, char **argv)
{
	struct doctor_command doctor = { .root = "" };
	const struct option_group groups[] = {
		{ self_test_options, &doctor.self_test },
		{ module_options, &doctor.module },
		{ root_options, &doctor.root },
		{ json_options, &doctor.json },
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
	struct patient patient;
	struct error error;

	if (parse_options_only(&usage, argc, argv, &error) || check_arguments(&doctor, &error) ||
	    patient_admit(&patient, doctor.root, doctor.module, &error))
		return print_failure(&error);
	return diagnose(&doctor, &patient);
}
