// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "options/live.h"

/* Records between two looks at the clock and the signals. */
static const int batch_sizes[] = {
	[LIVE_PRINT] = 64,
	[LIVE_RECORD] = 16384,
	[LIVE_INTERACTIVE] = 512,
};

/* LIVE_RECORD rests for about as long as a very busy CPU takes to fill a quarter ring. */
#define MIN_REST_NS NS_PER_MS /* or its own switches would keep it busy */
#define MAX_REST_NS (50 * NS_PER_MS)

/* A snapshot frees the module's rows for new tasks, and finds cgroups' paths while they exist. */
#define SNAPSHOT_NS NS_PER_S

#define CATCH_UP_NS (100 * NS_PER_MS)

static unsigned int rest_ns_per_ring_byte(const struct latmon_config *config)
{
	if (config->flags & (LATMON_CONFIG_SWITCHES | LATMON_CONFIG_SYSCALLS))
		return 2;
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++)
		if (kind_is_measured(config, kind) && !LATMON_THRESHOLD(config, kind))
			return 2;
	/* What is left is thinned, but for samples. */
	if (config->flags & LATMON_CONFIG_SAMPLES)
		return config->period_ns < NS_PER_MS ? 2 : 10;
	return config->flags & LATMON_CONFIG_TOTALS ? 50 : 2;
}

/* Without the rest, a busy machine would keep it polling for a few records at a time. */
static uint64_t end_of_rest(const struct live *live)
{
	const struct latmon_config *config = &live->settings.config;
	const uint64_t ns = (uint64_t)config->ring_size * rest_ns_per_ring_byte(config);

	return monotonic_ns() + MIN(MAX(ns, MIN_REST_NS), MAX_REST_NS);
}

/* Returns 1 if there may be more records, 0 if not, or -errno. */
static int drain_batch(struct live *live)
{
	const struct sink *sink = live->reader.sink;
	const uint64_t began_ns = live->caught_up ? record_clock_ns() : 0;
	const int limit = batch_sizes[live->mode];
	const bool was_holding = live->namer.held;
	int count;

	if (!sink->record)
		return 0;
	count = module_read_records(&live->reader, limit, live->mode == LIVE_PRINT);
	if (count < 0)
		return count;
	if (live->mode == LIVE_PRINT)
		return count || was_holding ? flush_output(&live->error) ?: count == limit : 0;
	if (live->mode == LIVE_RECORD)
		live->rest_ns = count && count < limit ? end_of_rest(live) : 0;
	if (count < limit && live->caught_up)
		return live->caught_up(sink->context,
				       namer_delivered_until(&live->namer, began_ns));
	return count == limit;
}

static uint64_t next_snapshot(const struct live *live, uint64_t now)
{
	const bool has_rows =
		live->settings.config.flags & (LATMON_CONFIG_ROWS | LATMON_CONFIG_SYSCALLS |
					       LATMON_CONFIG_CYCLES | LATMON_CONFIG_NOISE);

	if (live->mode == LIVE_RECORD || (live->mode == LIVE_PRINT && has_rows))
		return now + SNAPSHOT_NS;
	return NO_DEADLINE;
}

static int do_what_is_due(struct live *live)
{
	const uint64_t now = monotonic_ns();
	int err;

	if (now < MIN(live->report_ns, live->snapshot_ns))
		return 0;
	live->snapshot_ns = next_snapshot(live, now);
	err = live_snapshot(live);
	if (err || now < live->report_ns)
		return err;
	/* Keeps to the grid, and makes no empty reports after being stalled. */
	live->report_ns += ((now - live->report_ns) / live->interval_ns + 1) * live->interval_ns;
	return live->report(live->reader.sink->context);
}

static int call_poll(struct live *live)
{
	return live->poll ? live->poll(live->reader.sink->context) : 0;
}

/* Returns -EPIPE once the output has no reader, even if there is nothing to write. */
static int take_turn(struct live *live)
{
	uint64_t deadline_ns = MIN(live->report_ns, live->snapshot_ns);
	int err;

	deadline_ns = MIN(deadline_ns, live->wake_ns ?: NO_DEADLINE);
	deadline_ns = MIN(deadline_ns, live->rest_ns ?: NO_DEADLINE);
	deadline_ns = MIN(deadline_ns, namer_deadline(&live->namer));
	if (live->caught_up)
		deadline_ns = MIN(deadline_ns, monotonic_ns() + CATCH_UP_NS);
	live->records->fd =
		live->reader.sink->record && !live->rest_ns ? monitor_fd(live->monitor) : -1;
	loop_wait(&live->loop, deadline_ns);
	if (live->output->revents & (POLLERR | POLLHUP))
		return -EPIPE;
	if (live->loop.done ||
	    (live->mode == LIVE_INTERACTIVE && !live->records->revents && !live->namer.held))
		return 0;
	err = do_what_is_due(live) ?: drain_batch(live);
	return MIN(err, 0);
}

/* The first time, each step allocates and faults pages in. That must not delay COMMAND. */
static int begin(struct live *live)
{
	int err;

	live->started_ns = monotonic_ns();
	err = module_read_begin(&live->reader, live->mode == LIVE_RECORD) ?: drain_batch(live);
	if (err < 0)
		return err;
	err = live->mode == LIVE_RECORD ? call_poll(live) : 0;
	return err ?: flush_output(&live->error) ?: child_release(&live->child, &live->error);
}

static int measure(struct live *live)
{
	int err = begin(live);
	/* The time that the exec took was measured too. */
	const uint64_t now = live->child.released_ns ?: live->started_ns;

	live->started_ns = now;
	live->loop.end_ns = live->options.duration_ns ? now + live->options.duration_ns : 0;
	live->report_ns = live->interval_ns ? now + live->interval_ns : NO_DEADLINE;
	live->snapshot_ns = next_snapshot(live, now);
	while (!err && !live->loop.done)
		err = call_poll(live) ?: take_turn(live);
	return err;
}

/* A reader that has seen enough, such as head(1), is no error. A recording is all or nothing. */
static bool lost_reader(const struct live *live, int err)
{
	return err == -EPIPE && live->mode == LIVE_PRINT;
}

static int read_module(struct source *source, const struct sink *sink, struct error *error)
{
	struct live *live = (struct live *)source;
	int err;

	live->reader = (struct module_reader){ source,	     live->monitor,	sink, &live->error,
					       &live->namer, live->stall_names, false };
	err = launch_start(live->monitor, &live->child, error) ?: measure(live);
	if (lost_reader(live, err))
		fail_over_note_unseen(&source->fail_over,
				      "the run was cut short, as its output had no reader");
	else if (err)
		return err;
	live->reader.stopped = true;
	/* Without a reader the last interval is still taken, for --fail-over. */
	err = monitor_stop(live->monitor, error) ?: live_snapshot(live) ?: err;
	if (err)
		return err;
	do {
		err = drain_batch(live);
	} while (err > 0);
	return err ?: namer_flush(&live->namer);
}

int live_open(struct live *live)
{
	const struct options *options = &live->options;
	struct error *error = &live->error;
	int err;

	loop_catch_signals(live->mode == LIVE_INTERACTIVE);
	err = live->monitor ? 0 : monitor_open(&live->monitor, error);
	if (!err)
		err = launch_prepare(options, live->io, live->monitor, &live->child,
				     &live->settings, error);
	if (err)
		return err;
	live->names = *monitor_names(live->monitor);
	if (live->stall_names)
		live->names = namer_names(&live->names);
	if (live->stall_names && wants_user_stacks(&live->settings.config))
		namer_unwind(&live->namer, monitor_fd(live->monitor));
	/* Following costs each switch of COMMAND, and an unfinished stall does not need it. */
	if (live->stall_names == NAME_ALL_STALLS && live->child.pid &&
	    stalls_have_stacks(&live->settings.config))
		namer_follow(&live->namer, 0);
	live->source = (struct source){ .info.is_live = true,
					.fail_over.judges = options_judge_run(options),
					.fail_over.wants_loop =
						live->settings.config.flags & LATMON_CONFIG_CYCLES,
					.names = &live->names,
					.read = read_module };
	live->loop.child = &live->child;
	live->output = loop_add_fd(&live->loop, live->mode == LIVE_PRINT ? STDOUT_FILENO : -1, 0);
	live->records = loop_add_fd(&live->loop, -1, POLLIN);
	if (live->activity && !options->command && !options->duration_ns && isatty(STDERR_FILENO))
		print_notice("%s; press Ctrl-C to stop", live->activity);
	return capture_describe(&live->source.info.description, live->monitor, &live->settings,
				options->command, 0, error);
}

enum exit_status live_close(struct live *live, int err)
{
	const bool command_ended = !live->child.pid;

	monitor_close(live->monitor);
	loop_end_command(&live->child);
	namer_clear(&live->namer);
	if (live->namer.refused && live->namer.saw_cut)
		print_notice(UNWINDING_HINT);
	if (err && !lost_reader(live, err))
		return print_launch_failure(&live->child, &live->error);
	return judge_command(command_ended ? &live->child : NULL,
			     options_judge(&live->options, &live->source.fail_over));
}
