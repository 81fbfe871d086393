// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"
#include "flight/flight.h"
#include "flight/programs.h"
#include "flight/store.h"
#include "flight/window.h"
#include "options/loop.h"
#include "source/module/reader.h"

#define RING_SIZE (4U << 20)
#define REAP_NS	  (100 * NS_PER_MS) /* between calls of flight_programs_reap() while any runs */
#define LOOK_NS	  (500 * NS_PER_MS) /* between looks for unfinished delays, which make no record */

/* Times are those of the records' clock. */
struct flight {
	struct flight_options wanted;
	struct options options;	  /* with the recorder's own flags, thresholds and ring size */
	struct settings settings; /* and with COMMAND's rule */
	struct monitor *monitor;
	struct error *error;
	uint64_t started_ns, latest_ns; /* of the first snapshot and of the last */
	const struct interval *latest;
	uint64_t stalls_ns; /* the delays that had become spikes by then are in a capture */
	uint64_t signal_ns; /* when SIGUSR2 last came */

	struct holdoff holdoff;
	struct store store;  /* has a pending capture while holdoff.holding */
	uint64_t pending_ns; /* the spike in that */
	struct flight_programs programs;
	struct flight_counts counts;
	struct fail_over fail_over;
	struct namer namer;
};

static int control(const struct flight *flight, unsigned long request, void *argument,
		   const char *purpose)
{
	if (ioctl(monitor_fd(flight->monitor), request, argument))
		return error_set(flight->error, errno, "cannot %s: %m", purpose);
	return 0;
}

static int set_trigger(const struct flight *flight, uint64_t floor_ns)
{
	struct latmon_trigger trigger = {
		.size = sizeof(trigger),
		.threshold_ns = flight->wanted.trigger_ns,
		.floor_ns = floor_ns,
		.after_ns = flight->wanted.after_ns,
	};

	return control(flight, LATMON_IOC_SET_TRIGGER, &trigger, "set the trigger");
}

static int get_spike(const struct flight *flight, struct latmon_spike *spike)
{
	*spike = (struct latmon_spike){ .size = sizeof(*spike) };
	return control(flight, LATMON_IOC_GET_SPIKE, spike, "read the trigger");
}

static void adjust_config(struct options *options, uint64_t trigger_ns)
{
	struct latmon_config *config = &options->settings.config;

	config->flags &= ~(LATMON_CONFIG_ROWS | LATMON_CONFIG_SYSCALLS | LATMON_CONFIG_SAMPLES |
			   LATMON_CONFIG_STARTUP);
	config->flags |= LATMON_CONFIG_OVERWRITE | LATMON_CONFIG_CAUSES | LATMON_CONFIG_CULPRITS |
			 LATMON_CONFIG_STOLEN | LATMON_CONFIG_SWITCHES | LATMON_CONFIG_REQUESTS |
			 (config->period_ns ? LATMON_CONFIG_SAMPLES : 0);
	config->microsecond_bins = 0;
	if (!options->ring_size_given)
		config->ring_size = settings_fit_ring_size(&options->settings, RING_SIZE);
	/* Only an outlier can be a spike. */
	config_lower_thresholds(config, trigger_ns);
}

/* The trigger is set before the start, so that COMMAND's first moments count too. */
static int prepare(struct flight *flight)
{
	int err = monitor_open(&flight->monitor, flight->error);

	if (err)
		return err;
	err = monitor_set_config(flight->monitor, &flight->options.settings.config, flight->error);
	err = err ?: set_trigger(flight, 0);
	return err ?: store_open(&flight->store, flight->wanted.directory, flight->error);
}

/* For the times of the start and the end, the worst delay between them, and unfinished stalls. */
static int take_snapshot(struct flight *flight)
{
	const struct interval *interval;
	const int err = monitor_snapshot(flight->monitor, &interval, flight->error);

	if (err)
		return err;
	flight->started_ns = flight->started_ns ?: interval->snapshot.start_ns;
	flight->latest_ns = interval->snapshot.end_ns;
	flight->latest = interval;
	fail_over_add_interval(&flight->fail_over, interval, monitor_names(flight->monitor));
	return 0;
}

static int start(struct flight *flight, struct child *child)
{
	int err = launch_prepare(&flight->options, CHILD_IO_SHARED, flight->monitor, child,
				 &flight->settings, flight->error);

	if (!err && wants_user_stacks(&flight->settings.config))
		namer_unwind(&flight->namer, monitor_fd(flight->monitor));
	if (!err && child->pid && stalls_have_stacks(&flight->settings.config))
		namer_follow(&flight->namer, flight->wanted.before_ns + flight->wanted.after_ns);
	err = err ?: launch_start(flight->monitor, child, flight->error);
	err = err ?: take_snapshot(flight);
	err = err ?: child_release(child, flight->error);
	if (err)
		child_terminate(child);
	return err;
}

int flight_open(struct flight **flight, const struct flight_options *wanted,
		const struct options *options, struct child *child, struct error *error)
{
	struct flight *new;
	struct child none;
	int err;

	/* malloc_trim() leaves the top of a thread's own arena, such as the symbolizer's. */
	mallopt(M_ARENA_MAX, 1);
	new = xcalloc(1, sizeof(*new));
	new->wanted = *wanted;
	new->error = error;
	new->options = *options;
	new->options.command = child ? options->command : NULL;
	adjust_config(&new->options, wanted->trigger_ns);
	new->fail_over.wants_loop = new->options.settings.config.flags &LATMON_CONFIG_CYCLES;
	loop_catch_trigger();
	new->holdoff.gap_ns = wanted->gap_ns;
	new->store.fd = -1;
	new->store.max_captures = wanted->max_captures;
	new->store.max_bytes = wanted->max_bytes;
	new->store.age_out_ns = wanted->age_out_ns;
	err = prepare(new) ?: start(new, child ?: &none);
	if (err)
		flight_close(new);
	else
		*flight = new;
	return err;
}

/* "a spike of 40.12 ms" */
static struct printed_text spike_text(uint64_t delay_ns)
{
	return delay_ns ? text_printf("a spike of %s", duration_text(delay_ns).text) :
			  text_printf("a request");
}

static void note_failure(struct flight *flight, uint64_t delay_ns, const struct error *error)
{
	print_notice("lost the capture of %s: %s", spike_text(delay_ns).text, error->message);
	flight->counts.failed++;
}

static int write_window(struct flight *flight, struct window *window, int fd, struct error *error)
{
	struct capture_description description;
	int err;

	if (!window_cut(window, flight->wanted.before_ns))
		print_notice(
			"a CPU's ring went back only %s from the spike's end; for more, raise --ring-size",
			duration_text(window->fired_ns - window->start_ns).text);
	window->start_ns = MAX(window->start_ns, flight->started_ns);
	err = capture_describe(&description, flight->monitor, &flight->settings,
			       flight->options.command, window->start_ns, error);
	err = err   ?:
		      window_write(window, fd, &description, monitor_names(flight->monitor),
				   &flight->namer, error);
	/* Only COMMAND's mappings cannot be had again, so only they are worth keeping. */
	if (!flight->options.command)
		namer_clear(&flight->namer);
	return err;
}

/* Makes @window the pending capture, in place of any milder one. */
static int hold(struct flight *flight, struct window *window, struct error *error)
{
	const int fd = memfd_create("latmon-capture", MFD_CLOEXEC);
	int err;

	if (fd < 0)
		return error_set(error, errno, "cannot make a file in memory: %m");
	err = write_window(flight, window, fd, error);
	if (err) {
		close(fd);
		return err;
	}
	if (flight->holdoff.holding) {
		close(flight->store.pending_fd);
		flight->counts.skipped++;
	}
	store_hold(&flight->store, fd, window->worst_ns, wall_time_ns(window->worst_time_ns));
	flight->pending_ns = window->worst_ns;
	holdoff_note_taken(&flight->holdoff, window->worst_ns);
	return 0;
}

static int copy_rings(struct flight *flight, struct window *window, struct error *error)
{
	const int err = window_copy_rings(window, flight->monitor, error);

	/* The intervals count misses, and a ring's can be read more than once. */
	if (window->longest && !record_as_cycle(window->longest))
		fail_over_add_record(&flight->fail_over, window->longest,
				     monitor_names(flight->monitor));
	return err;
}

/*
 * The rings are frozen only while they are copied, so that a worse spike is not missed. @stall is
 * NULL if the module's trigger has fired, or else the unfinished delay that is the spike.
 */
static int capture_spike(struct flight *flight, uint64_t until_ns,
			 const struct latmon_record *stall)
{
	struct window window = { .threshold_ns = flight->wanted.trigger_ns, .end_ns = until_ns };
	int err = control(flight, LATMON_IOC_FREEZE, NULL, "freeze the rings"), failed;
	struct latmon_spike spike;
	struct error failure;

	err = err ?: get_spike(flight, &spike);
	if (err)
		return err;
	window.fired_ns = spike.time_ns;
	window.worst_time_ns = spike.time_ns;
	window.worst_ns = spike.delay_ns;
	if (stall) {
		window.snapshot = flight->latest;
		window.fired_ns = MIN(spike.time_ns ?: LATMON_NEVER, record_time(stall));
		window_note_spike(&window, stall);
		flight->stalls_ns = record_time(stall);
	}
	failed = copy_rings(flight, &window, &failure);
	if (flight->signal_ns)
		window_add_signal(&window, flight->signal_ns);
	err = set_trigger(flight, window.worst_ns + 1);
	err = err ?: control(flight, LATMON_IOC_THAW, NULL, "thaw the rings");
	if (failed || hold(flight, &window, &failure)) {
		note_failure(flight, window.worst_ns, &failure);
		holdoff_note_lost(&flight->holdoff, window.worst_ns, record_clock_ns());
	}
	window_free(&window);
	malloc_trim(0);
	return err;
}

/* One that hangs for days is captured once, and again when it ends. */
static int capture_unfinished(struct flight *flight)
{
	uint64_t least_ns = holdoff_floor(&flight->holdoff, record_clock_ns());
	const struct latmon_record *worst = NULL;

	for_each_unfinished(wait, flight->latest) {
		const struct latmon_record *record = &wait->header;
		const uint64_t limit_ns = spike_limit(record, flight->wanted.trigger_ns);
		const uint64_t ns = record_unexcused(record);

		if (record_has_chain(record) && ns >= MAX(least_ns, limit_ns) &&
		    record_time(record) - (ns - limit_ns) > flight->stalls_ns) {
			worst = record;
			least_ns = ns;
		}
	}
	return worst ? capture_spike(flight, flight->latest_ns, worst) : 0;
}

/* When to look next. While the module's trigger has fired, its capture comes first. */
static uint64_t next_look(const struct flight *flight, const struct latmon_spike *spike)
{
	if (spike->until_ns != LATMON_NEVER ||
	    !(flight->settings.config.flags & (LATMON_CONFIG_STALLS | LATMON_CONFIG_CYCLES)))
		return LATMON_NEVER;
	return flight->latest_ns + LOOK_NS;
}

static void announce(struct flight *flight)
{
	char *path = xasprintf("%s/%s", flight->store.directory, flight->store.pending.name);
	char safe[TEXT_SAFE_SIZE(PATH_MAX + NAME_MAX)];

	print_notice("saved %s in %s", spike_text(flight->pending_ns).text,
		     text_sanitize(safe, sizeof(safe), path));
	flight->counts.written++;
	if (flight->wanted.program)
		flight_programs_start(&flight->programs, flight->wanted.program, path);
	free(path);
}

static void save(struct flight *flight)
{
	const struct stored_capture *pending = &flight->store.pending;
	struct error error;
	const int err = store_save(&flight->store, &error);

	if (err) {
		note_failure(flight, flight->pending_ns, &error);
	} else if (pending->keep) {
		announce(flight);
	} else {
		print_notice(
			"left out %s: --max-captures and --max-disk have no room for its %s bytes beside worse ones",
			spike_text(flight->pending_ns).text, count_text(pending->size).text);
		flight->counts.skipped++;
	}
	holdoff_note_saved(&flight->holdoff, err, record_clock_ns());
	close(flight->store.pending_fd);
	malloc_trim(0);
}

static int take_signal(struct flight *flight)
{
	if (!loop_take_trigger())
		return 0;
	flight->signal_ns = record_clock_ns();
	if (!holdoff_floor(&flight->holdoff, flight->signal_ns))
		return set_trigger(flight, 0) ?:
			       control(flight, LATMON_IOC_FIRE, NULL, "fire the trigger");
	print_notice("left out a request: it came within --capture-gap of a capture");
	flight->counts.skipped++;
	return 0;
}

int flight_poll(struct flight *flight, int *fd, uint64_t *deadline_ns)
{
	struct latmon_spike spike;
	uint64_t now, due_ns;
	int err = take_signal(flight) ?: get_spike(flight, &spike);

	if (!err && spike.until_ns < record_clock_ns()) {
		err = capture_spike(flight, spike.until_ns, NULL);
		spike.until_ns = LATMON_NEVER;
	}
	if (!err && next_look(flight, &spike) <= record_clock_ns())
		err = take_snapshot(flight) ?: capture_unfinished(flight);
	if (holdoff_may_save(&flight->holdoff, record_clock_ns()))
		save(flight);
	now = record_clock_ns();
	due_ns = MIN(spike.until_ns, holdoff_deadline(&flight->holdoff, now));
	due_ns = MIN(due_ns, next_look(flight, &spike));
	if (flight_programs_reap(&flight->programs))
		due_ns = MIN(due_ns, now + REAP_NS);
	if (due_ns != LATMON_NEVER)
		*deadline_ns = MIN(*deadline_ns, MAX(due_ns, now) + time_namespace_offset_ns());
	/* A monitor that has fired stays readable, so then only the deadline is waited for. */
	*fd = spike.until_ns == LATMON_NEVER ? monitor_fd(flight->monitor) : -1;
	return err ?: set_trigger(flight, holdoff_floor(&flight->holdoff, now));
}

/* A delay under the trigger can fail the gate, and its record may still be in a ring. */
static void find_failure(struct flight *flight)
{
	struct window window = {};
	struct error ignored;

	if (!ioctl(monitor_fd(flight->monitor), LATMON_IOC_FREEZE, 0))
		copy_rings(flight, &window, &ignored);
	window_free(&window);
}

int flight_finish(struct flight *flight)
{
	struct latmon_spike spike;
	int err = take_signal(flight) ?: monitor_stop(flight->monitor, flight->error);

	err = err ?: take_snapshot(flight);
	err = err ?: get_spike(flight, &spike);
	if (!err && spike.until_ns != LATMON_NEVER)
		err = capture_spike(flight, MIN(spike.until_ns, flight->latest_ns), NULL);
	err = err ?: capture_unfinished(flight);
	if (flight->holdoff.holding)
		save(flight);
	if (!err && flight->fail_over.worst_ns > flight->options.fail_over_ns &&
	    !flight->fail_over.has_record)
		find_failure(flight);
	return err;
}

struct flight_counts flight_counts(const struct flight *flight)
{
	struct flight_counts counts = flight->counts;
	struct latmon_spike spike = { .size = sizeof(spike) };

	counts.programs_failed = flight->programs.failed;
	if (!ioctl(monitor_fd(flight->monitor), LATMON_IOC_GET_SPIKE, &spike))
		counts.skipped += spike.skipped;
	return counts;
}

void flight_close(struct flight *flight)
{
	if (!flight)
		return;
	monitor_close(flight->monitor);
	if (flight->holdoff.holding)
		close(flight->store.pending_fd);
	if (flight->store.fd >= 0)
		close(flight->store.fd);
	namer_clear(&flight->namer);
	flight_programs_end(&flight->programs);
	free(flight);
}

static int wait_for_spikes(struct flight *flight, struct child *child)
{
	const uint64_t duration_ns = flight->options.duration_ns;
	struct loop loop = { .child = child };
	struct pollfd *trigger = loop_add_fd(&loop, -1, POLLIN);
	uint64_t deadline_ns;
	int err;

	if (duration_ns)
		loop.end_ns = (child->released_ns ?: monotonic_ns()) + duration_ns;
	else if (!flight->options.command && isatty(STDERR_FILENO))
		print_notice("waiting for spikes; press Ctrl-C to stop");
	do {
		deadline_ns = NO_DEADLINE;
		err = flight_poll(flight, &trigger->fd, &deadline_ns);
	} while (!err && loop_wait(&loop, deadline_ns));
	return err ?: flight_finish(flight);
}

int flight_run(const struct flight_options *wanted, const struct options *options)
{
	struct flight_counts counts;
	struct child child = {};
	struct flight *flight;
	struct error error;
	struct fail_over fail_over;
	bool child_ended;
	int err, status;

	loop_catch_signals(false);
	if (flight_open(&flight, wanted, options, &child, &error))
		return print_launch_failure(&child, &error);
	err = wait_for_spikes(flight, &child);
	child_ended = !child.pid;
	counts = flight_counts(flight);
	fail_over = flight->fail_over;
	flight_close(flight);
	loop_end_command(&child);
	if (err)
		return print_failure(&error);
	status = options_judge(options, &fail_over);
	print_notice("captures: %s written, %s failed; spikes skipped: %s",
		     count_text(counts.written).text, count_text(counts.failed).text,
		     count_text(counts.skipped).text);
	return judge_command(child_ended ? &child : NULL, status);
}
