// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "cli/commands.h"
#include "options/messages.h"

static const struct command {
	const char *name;
	const char *summary;
	int (*run)(int argc, char **argv);
} commands[] = {
	{ "hist", "histograms and percentiles, by CPU, task or cgroup", hist_main },
	{ "events", "each outlier as it happens, with its causes", events_main },
	{ "cycles", "whether a loop keeps its deadline, and why it misses", cycles_main },
	{ "noise", "what interrupts a task that never sleeps, by source", noise_main },
	{ "syscalls", "latency by system call, split by whether it switched", syscalls_main },
	{ "record", "save a capture, to look at later or elsewhere", record_main },
	{ "report", "show a capture, or a saved 'cat /dev/latmon'", report_main },
	{ "diff", "what got worse between two captures; a gate for CI", diff_main },
	{ "serve", "metrics for Prometheus, and a flight recorder", serve_main },
	{ "ctl", "show or change the settings of an open /dev/latmon", ctl_main },
	{ "status", "list the machine's monitors, with their owners and losses", status_main },
	{ "defaults", "show or change what 'cat /dev/latmon' begins with", defaults_main },
	{ "alerts", "the outliers of every monitor started with --alert", alerts_main },
	{ "doctor", "what is wrong with the install, or slow in the settings", doctor_main },
};

static void print_help(FILE *out)
{
	fputs("Usage: latmon SUBCOMMAND [OPTION]...\n"
	      "Measure how late tasks run, and why.\n\n"
	      "Subcommands:\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-8s  %s\n", commands[i].name, commands[i].summary);
	fputs("\n'latmon SUBCOMMAND --help' lists its options. latmon-top is the live view.\n"
	      "Exit status: 0 done, 1 error, 2 a limit passed, 3 COMMAND failed.\n",
	      out);
}

static int run_command(int argc, char **argv)
{
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(argv[0], commands[i].name))
			return commands[i].run(argc, argv);
	error_set(&error, EINVAL, "'%s' is not a subcommand; see 'latmon --help'", argv[0]);
	return print_failure(&error);
}

static bool is_either(const char *word, const char *brief, const char *full)
{
	return !strcmp(word, brief) || !strcmp(word, full);
}

int main(int argc, char **argv)
{
	xmalloc_set_program_name("latmon");
	json_set_alloc_funcs(xmalloc, free);
	setlocale(LC_CTYPE, "");
	/* The device would take its descriptor. */
	if (fcntl(STDOUT_FILENO, F_GETFD) < 0) {
		print_notice("cannot write the output: standard output is closed");
		return STATUS_ERROR;
	}
	if (argc < 2) {
		print_help(stderr);
		return STATUS_ERROR;
	}
	if (argc > 2 && !strcmp(argv[1], "help"))
		return run_command(2, (char *[]){ argv[2], (char[]){ "--help" }, NULL });
	if (is_either(argv[1], "-h", "--help") || !strcmp(argv[1], "help"))
		print_help(stdout);
	else if (is_either(argv[1], "-V", "--version"))
		print_version();
	else
		return run_command(argc - 1, argv + 1);
	exit_after_output();
}
