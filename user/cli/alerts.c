// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "options/loop.h"
#include "options/options.h"
#include "reports/events/text.h"
#include "reports/json.h"
#include "source/module/netlink.h"
#include "symbols/namer.h"

/* The kernel gives the initial PID namespace this inode on every machine. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU

/* Alerts between looks at the clock and at signals; more than a full socket holds. */
#define BATCH 4096

struct alerts_command {
	uint64_t duration_ns;
	bool json;
	struct alerts *alerts;
	struct alert alert; /* the latest; no other is read while the namer holds its record */
	struct namer namer;
	uint64_t delivered, suppressed, overruns;
	time_t heading; /* the second that the latest heading named */
	struct error error;
};

static void write_start(struct alerts_command *command)
{
	const uint64_t now = record_clock_ns();
	struct stat namespace;

	command->namer.disabled =
		!stat("/proc/self/ns/pid", &namespace) && namespace.st_ino != INITIAL_PID_NAMESPACE;
	if (command->namer.disabled)
		print_notice("task ids in alerts are the machine's, not this PID namespace's");
	if (command->json)
		json_write_line(stdout, json_pack("{ss si sI sI}", "type", "start", "schema",
						  JSON_SCHEMA, "time_ns", (json_int_t)now,
						  "realtime_ns", (json_int_t)wall_time_ns(now)));
	else
		puts("Waiting for the outliers of monitors started with --alert");
}

static json_t *json_of_alert(const struct alert *alert)
{
	json_t *object;

	if (alert->overrun)
		return json_pack("{ss}", "type", "overrun");
	object = alert->record ? json_of_record(alert->record, alert->names) : json_null();
	if (json_is_null(object))
		object = json_pack("{ss}", "type", "suppressed");
	json_put(object, "monitor", json_integer(alert->monitor_id));
	return json_put(object, "suppressed", json_integer(alert->suppressed));
}

static void write_text(struct alerts_command *command, const struct alert *alert)
{
	if (alert->record)
		plain_write_heading(stdout, &command->heading,
				    wall_time_ns(record_time(alert->record)));
	if (alert->overrun)
		puts("The socket overran: alerts were lost here, because they were not read in time.");
	if (alert->suppressed)
		printf("monitor %u: %s suppressed\n", alert->monitor_id,
		       count_text(alert->suppressed).text);
	if (!alert->record)
		return;
	printf("monitor %u: ", alert->monitor_id);
	plain_write_record(stdout, alert->record, alert->names);
}

static void write_end(const struct alerts_command *command)
{
	if (command->json)
		json_write_line(stdout, json_pack("{ss sI sI sI}", "type", "end", "delivered",
						  (json_int_t)command->delivered, "suppressed",
						  (json_int_t)command->suppressed, "overruns",
						  (json_int_t)command->overruns));
	else
		printf("\nAlerts: %s delivered, %s suppressed%s.\n",
		       count_text(command->delivered).text, count_text(command->suppressed).text,
		       command->overruns ? ", and more lost when the socket overran" : "");
}

/* @record is that of the latest alert with its user frames named, or NULL. */
static int write_alert(void *context, const struct latmon_record *record)
{
	struct alerts_command *command = context;
	struct alert alert = command->alert;
	const struct names names = record ? namer_names(alert.names) : (struct names){};

	alert.record = record;
	alert.names = &names;
	if (command->json)
		json_write_line(stdout, json_of_alert(&alert));
	else
		write_text(command, &alert);
	return 0;
}

static int drain(struct alerts_command *command, bool last)
{
	struct alert *alert = &command->alert;
	int count;

	for (unsigned int i = 0;; i++) {
		(last ? namer_flush : namer_poll)(&command->namer);
		if (command->namer.held || i == BATCH)
			return 0;
		count = alerts_next(command->alerts, alert, &command->error);
		if (count <= 0)
			return count;
		command->delivered += !!alert->record;
		command->suppressed += alert->suppressed;
		command->overruns += alert->overrun;
		if (alert->record)
			namer_offer(&command->namer, alert->record);
		else
			write_alert(command, NULL);
	}
}

/* Output that has no reader ends the run, even if there is nothing to write, and is no error. */
static int listen_for_alerts(struct alerts_command *command)
{
	struct loop loop = { .end_ns = command->duration_ns ?
					       monotonic_ns() + command->duration_ns :
					       0 };
	const struct pollfd *output = loop_add_fd(&loop, STDOUT_FILENO, 0);
	struct pollfd *socket = loop_add_fd(&loop, -1, POLLIN);
	int err;

	command->namer = (struct namer){ .deliver = write_alert, .context = command };
	write_start(command);
	err = flush_output(&command->error);
	while (!err && !loop.done) {
		socket->fd = command->namer.held ? -1 : alerts_fd(command->alerts);
		loop_wait(&loop, namer_deadline(&command->namer));
		err = output->revents & (POLLERR | POLLHUP) ? -EPIPE : drain(command, loop.done);
		if (!err && loop.done)
			write_end(command);
		err = err ?: flush_output(&command->error);
	}
	return err == -EPIPE ? 0 : err;
}

int alerts_main(int argc, char **argv)
{
	struct alerts_command command = {};
	const struct option_group groups[] = {
		OPTION(&command.duration_ns, "duration", 0, "T",
		       "stop after T, such as 500ms, 2s or 10m", parse_time),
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

	loop_catch_signals(false);
	if (err || alerts_open(&command.alerts, &command.error))
		return print_failure(&command.error);
	err = listen_for_alerts(&command);
	namer_clear(&command.namer);
	alerts_close(command.alerts);
	return err ? print_failure(&command.error) : STATUS_DONE;
}
