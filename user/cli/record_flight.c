// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cli/record_flight.h"
#include "cli/signals.h"
#include "lib/clock.h"
#include "lib/text.h"

static int fly(struct flight *flight, const struct options *options, struct child *child,
	       struct error *error)
{
	const uint64_t start_ns = child->released_ns ?: monotonic_ns();
	const uint64_t end_ns = options->duration_ns ? start_ns + options->duration_ns : UINT64_MAX;
	struct pollfd news = { .fd = flight_fd(flight), .events = POLLIN };
	int err = 0;

	if (!options->command && !options->duration_ns && isatty(STDERR_FILENO))
		print_notice("waiting for spikes; press Ctrl-C to stop");
	while (!err) {
		signals_poll(&news, 1, end_ns);
		if (signals_stop_request() || child_has_ended(child) || monotonic_ns() >= end_ns)
			return flight_finish(flight, error);
		err = flight_poll(flight, error);
	}
	return err;
}

static int conclude(const struct flight_counts *counts, const struct options *options,
		    const struct child *ended)
{
	const int status = options_judge(options, counts->worst_ns);

	print_notice("captures: %s written, %s failed; spikes skipped: %s",
		     count_text(counts->written).text, count_text(counts->failed).text,
		     count_text(counts->skipped).text);
	return judge_command(ended, status);
}

int record_flight_run(const struct flight_options *wanted, const struct options *options)
{
	struct flight_counts counts;
	struct child child = {};
	struct flight *flight;
	struct error error;
	bool child_ended;
	int err;

	signals_catch();
	if (flight_open(&flight, wanted, options, &child, &error)) {
		print_failure(&error);
		return child.exec_failed ? STATUS_COMMAND_FAILED : STATUS_ERROR;
	}
	err = fly(flight, options, &child, &error);
	child_ended = !child.pid;
	counts = flight_counts(flight);
	flight_close(flight);
	signals_end_command(&child);
	return err ? print_failure(&error) :
		     conclude(&counts, options, child_ended ? &child : NULL);
}
