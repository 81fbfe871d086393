// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/session.h"
#include "cli/signals.h"
#include "lib/clock.h"
#include "lib/duration.h"

/* Records between two looks at the clock and the signals. */
#define BATCH	   64
#define SINK_BATCH 16384

/* A sink rests between drains, for about as long as a very busy CPU takes to fill a quarter ring. */
#define REST_NS_PER_RING_BYTE 2
#define MIN_REST_NS	      NS_PER_MS /* or its own switches would keep it busy */
#define MAX_REST_NS	      (20 * NS_PER_MS)

/* Frees the module's rows for new tasks, and finds cgroups' paths while they exist. */
#define ROW_REFRESH_NS NS_PER_S

#define CATCH_UP_NS (100 * NS_PER_MS)

#define OWN_FDS 2 /* standard output and the monitor */

#define NO_DEADLINE UINT64_MAX

struct run {
	struct session *session;
	struct child child;
	struct stats stats; /* since the latest report */
	uint64_t worst_ns;
	uint64_t end_ns, report_ns, refresh_ns; /* deadlines */
	uint64_t rest_ns;			/* if not 0, the rings are left alone until then */
	bool child_ended;			/* by itself, before the run did */
};

static int pass_record(void *context, const struct latmon_record *record)
{
	struct run *run = context;

	return run->session->record(run->session, record) ? error_no_memory(&run->session->error) :
							    0;
}

/* Without the rest, a busy machine would keep it polling for a few records at a time. */
static int drain_to_sink(struct run *run)
{
	struct session *session = run->session;
	uint64_t rest_ns =
		(uint64_t)session->options.settings.config.ring_size * REST_NS_PER_RING_BYTE;
	uint64_t began_ns = record_clock_ns();
	int count = monitor_drain(session->monitor, SINK_BATCH, session->sink->record,
				  session->context, &session->error);

	rest_ns = MAX(rest_ns, MIN_REST_NS);
	run->rest_ns =
		count > 0 && count < SINK_BATCH ? monotonic_ns() + MIN(rest_ns, MAX_REST_NS) : 0;
	if (count >= 0 && count < SINK_BATCH && session->sink->caught_up)
		return session->sink->caught_up(session, began_ns);
	return count < 0 ? count : count == SINK_BATCH;
}

/* Returns 1 if there may be more records, 0 if not, or -errno. */
static int drain_batch(struct run *run)
{
	int count;

	if (run->session->sink)
		return drain_to_sink(run);
	if (!run->session->record)
		return 0;
	count = monitor_drain(run->session->monitor, BATCH, pass_record, run, &run->session->error);
	return count <= 0 ? count : flush_output(&run->session->error) ?: count == BATCH;
}

static int add_to_stats(struct run *run, struct interval interval)
{
	if (run->session->totals_only)
		interval.row_count = 0;
	return stats_add_interval(&run->stats, &interval);
}

static int collect(struct run *run)
{
	const struct interval *interval;
	int err = monitor_snapshot(run->session->monitor, &interval, &run->session->error);

	if (err)
		return err;
	if (add_to_stats(run, *interval) ||
	    (run->session->interval && run->session->interval(run->session, interval)))
		return error_no_memory(&run->session->error);
	run->worst_ns = MAX(run->worst_ns, stats_worst(&run->stats));
	return run->session->sink ? run->session->sink->interval(run->session, interval) : 0;
}

int session_collect(struct session *session)
{
	return collect(session->run);
}

static int report(struct run *run)
{
	struct session *session = run->session;
	int err;

	if (session->sink)
		return session->sink->end(session, &run->stats);
	err = session->report ? session->report(session, &run->stats) : 0;
	stats_clear(&run->stats);
	return err ? error_no_memory(&run->session->error) : flush_output(&run->session->error);
}

static uint64_t deadline_after(uint64_t now, uint64_t length_ns)
{
	return length_ns ? now + length_ns : NO_DEADLINE;
}

static uint64_t refresh_period(const struct run *run)
{
	uint32_t flags = run->session->options.settings.config.flags;

	if (run->session->attend)
		return ROW_REFRESH_NS;
	return flags & (LATMON_CONFIG_ROWS | LATMON_CONFIG_SYSCALLS) ? ROW_REFRESH_NS : 0;
}

static int do_what_is_due(struct run *run, uint64_t now)
{
	uint64_t interval_ns = run->session->interval_ns;
	int err;

	if (now < MIN(run->report_ns, run->refresh_ns))
		return 0;
	run->refresh_ns = deadline_after(now, refresh_period(run));
	err = collect(run);
	if (err || now < run->report_ns)
		return err;
	/* Keeps to the grid, and makes no empty reports after being held up. */
	run->report_ns += ((now - run->report_ns) / interval_ns + 1) * interval_ns;
	return report(run);
}

/* Returns -EPIPE once the output has no reader, even if there is nothing to write. */
static int wait_for_news(struct run *run)
{
	const struct session *session = run->session;
	bool wants_records = (session->record || session->sink) && !run->rest_ns;
	uint64_t deadline_ns = MIN(run->end_ns, MIN(run->report_ns, run->refresh_ns));
	struct pollfd fds[OWN_FDS + SESSION_MAX_FDS] = {
		{ .fd = session->sink ? -1 : STDOUT_FILENO },
		{ wants_records ? monitor_fd(session->monitor) : -1, POLLIN, 0 },
	};

	for (size_t i = 0; i < session->fd_count; i++)
		fds[OWN_FDS + i] = (struct pollfd){ session->fds[i], POLLIN, 0 };
	if (session->attend)
		deadline_ns = MIN(deadline_ns, session->attend_ns);
	if (session->sink && session->sink->caught_up)
		deadline_ns = MIN(deadline_ns, monotonic_ns() + CATCH_UP_NS);
	if (session->poll_ns)
		deadline_ns = MIN(deadline_ns, monotonic_ns() + session->poll_ns);
	signals_poll(fds, OWN_FDS + session->fd_count,
		     MIN(deadline_ns, run->rest_ns ?: NO_DEADLINE));
	return fds[0].revents & (POLLERR | POLLHUP) ? -EPIPE : 0;
}

static int measure(struct run *run)
{
	struct session *session = run->session;
	/* The time that the exec took was measured too. */
	uint64_t now = run->child.released_ns ?: monotonic_ns();
	int err = session->begin ? session->begin(session, &run->session->error) : 0;

	if (!err && session->sink)
		err = collect(run);
	run->end_ns = deadline_after(now, session->options.duration_ns);
	run->report_ns = deadline_after(now, session->interval_ns);
	run->refresh_ns = deadline_after(now, refresh_period(run));
	for (err = err ?: flush_output(&run->session->error); !err;) {
		err = wait_for_news(run);
		if (err || signals_stop_request())
			break;
		run->child_ended = child_has_ended(&run->child);
		now = monotonic_ns();
		if (run->child_ended || now >= run->end_ns)
			break;
		err = do_what_is_due(run, now) ?: drain_batch(run);
		err = MIN(err, 0);
		if (!err && session->poll_ns)
			err = session->sink->poll(session);
		if (!err && session->attend)
			err = session->attend(session);
	}
	return err;
}

/* Without a reader the figures are still collected, for --fail-over. */
static int finish(struct run *run, bool has_reader)
{
	int err = monitor_stop(run->session->monitor, &run->session->error) ?: collect(run);

	if (err || !has_reader)
		return err;
	do {
		err = drain_batch(run);
	} while (err > 0);
	return err ?: report(run);
}

static void announce(const struct session *session)
{
	const struct options *options = &session->options;

	if (!session->begin && !options->command && !options->duration_ns && isatty(STDERR_FILENO))
		print_notice("measuring; press Ctrl-C to stop");
}

/* A reader that has seen enough, such as head(1), is no error. A sink's output is all or nothing. */
static bool lost_reader(const struct session *session, int err)
{
	return err == -EPIPE && !session->sink;
}

int session_run(struct session *session)
{
	enum child_io io = session->json ? CHILD_IO_STDERR : CHILD_IO_SHARED;
	struct run run = { .session = session };
	int err;

	signals_catch();
	if (session->monitor)
		err = launch_on(&session->options, io, &session->monitor, &run.child,
				&session->error);
	else
		err = launch(&session->options, io, &session->monitor, &run.child, &session->error);
	if (err)
		return print_launch_failure(&run.child, &session->error);
	session->child_pid = run.child.pid;
	session->run = &run;
	announce(session);
	err = measure(&run);
	if (!err || lost_reader(session, err))
		err = finish(&run, !err);
	session->run = NULL;
	stats_clear(&run.stats);
	monitor_close(session->monitor);
	signals_end_command(&run.child);
	if (err && !lost_reader(session, err))
		return print_failure(&session->error);
	return judge_command(run.child_ended ? &run.child : NULL,
			     options_judge(&session->options, run.worst_ns));
}
