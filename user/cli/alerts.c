// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/signals.h"
#include "export/machine.h"
#include "export/plain.h"
#include "lib/clock.h"
#include "lib/record.h"
#include "options/options.h"

/* The kernel gives the initial PID namespace this inode on every machine. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU

/* Alerts between looks at the clock and at signals; more than a full socket holds. */
#define BATCH 4096

struct alerts_command {
	uint64_t duration_ns;
	bool json;
	struct alerts *alerts;
	struct alert_totals totals;
	time_t heading; /* the second that the latest heading named */
	struct error error;
};

static const struct option_spec duration_options[] = {
	{ "duration", 0, "T", "stop after T, such as 500ms, 2s or 10m", parse_time },
	{},
};

static int write_json(struct alerts_command *command, json_t *line)
{
	return json_write_line(stdout, line) ? error_no_memory(&command->error) : 0;
}

static int write_start(struct alerts_command *command)
{
	const uint64_t now = record_clock_ns();
	struct stat namespace;

	if (!stat("/proc/self/ns/pid", &namespace) && namespace.st_ino != INITIAL_PID_NAMESPACE)
		print_notice("task ids in alerts are the machine's, not this PID namespace's");
	if (command->json)
		return write_json(command, json_of_alerts_start(now, wall_time_ns(now)));
	puts("Waiting for the outliers of monitors started with --alert");
	return 0;
}

static int write_alert(struct alerts_command *command, const struct alert *alert)
{
	command->totals.delivered += !!alert->record;
	command->totals.suppressed += alert->suppressed;
	command->totals.overruns += alert->overrun;
	if (command->json)
		return write_json(command, json_of_alert(alert));
	if (alert->record)
		plain_write_heading(stdout, &command->heading,
				    wall_time_ns(record_time(alert->record)));
	plain_write_alert(stdout, alert);
	return 0;
}

static int write_end(struct alerts_command *command)
{
	if (command->json)
		return write_json(command, json_of_alert_totals(&command->totals));
	plain_write_alert_totals(stdout, &command->totals);
	return 0;
}

static int drain(struct alerts_command *command)
{
	struct alert alert;
	int err = 0;

	for (unsigned int i = 0; i < BATCH && !err; i++) {
		const int count = alerts_next(command->alerts, &alert, &command->error);

		if (count <= 0)
			return count;
		err = write_alert(command, &alert);
	}
	return err;
}

/* Returns -EPIPE once the output has no reader, even if there is nothing to write. */
static int wait_for_alerts(struct alerts_command *command, uint64_t end_ns)
{
	struct pollfd fds[] = { { .fd = STDOUT_FILENO },
				{ alerts_fd(command->alerts), POLLIN, 0 } };
	int err = flush_output(&command->error);

	if (err)
		return err;
	signals_poll(fds, ARRAY_SIZE(fds), end_ns);
	return fds[0].revents & (POLLERR | POLLHUP) ? -EPIPE : 0;
}

static int listen_for_alerts(struct alerts_command *command)
{
	const uint64_t end_ns =
		command->duration_ns ? monotonic_ns() + command->duration_ns : UINT64_MAX;
	int err = write_start(command);

	while (!err && !signals_stop_request() && monotonic_ns() < end_ns)
		err = wait_for_alerts(command, end_ns) ?: drain(command);
	if (!err)
		err = write_end(command) ?: flush_output(&command->error);
	return err == -EPIPE ? 0 : err;
}

int alerts_main(int argc, char **argv)
{
	struct alerts_command command = {};
	const struct option_group groups[] = {
		{ duration_options, &command.duration_ns },
		{ json_options, &command.json },
		{},
	};
	const struct usage usage = {
		.program = "latmon alerts",
		.synopsis = "[OPTION]...",
		.description =
			"Print the outliers of every monitor that was started with --alert, with their\n"
			"causes. Past ten a second from one monitor, most are only counted.",
		.examples = "  latmon alerts --json | logger -t latmon",
		.groups = groups,
	};
	int err = parse_options_only(&usage, argc, argv, &command.error);

	signals_catch();
	if (err || alerts_open(&command.alerts, &command.error))
		return print_failure(&command.error);
	err = listen_for_alerts(&command);
	alerts_close(command.alerts);
	return err ? print_failure(&command.error) : STATUS_DONE;
}
