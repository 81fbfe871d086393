// SPDX-License-Identifier: GPL-2.0
#include <malloc.h>
#include <stdlib.h>

#include "analysis/stats.h"
#include "cli/flight.h"
#include "cli/flight_alarm.h"
#include "cli/flight_programs.h"
#include "cli/flight_store.h"
#include "lib/capture/describe.h"
#include "lib/clock.h"
#include "lib/duration.h"
#include "lib/text.h"
#include "lib/trigger.h"

#define TEND_NS (100 * NS_PER_MS) /* between looks at running programs */

/* Times are those of the records' clock. */
struct flight {
	struct flight_options wanted;
	struct options options;	  /* with the recorder's own flags, thresholds and ring size */
	struct settings settings; /* and with COMMAND's rule */
	struct monitor *monitor;
	uint64_t started_ns;
	struct flight_alarm alarm;

	struct pace pace;
	struct flight_capture held; /* taken, but not saved yet */
	struct flight_store store;
	struct flight_programs programs;
	struct flight_counts counts;
};

static int set_floor(const struct flight *flight, uint64_t floor_ns, struct error *error)
{
	const struct latmon_trigger trigger = {
		.threshold_ns = flight->wanted.trigger_ns,
		.floor_ns = floor_ns,
		.after_ns = flight->wanted.after_ns,
	};

	return trigger_set(flight->monitor, trigger, error);
}

/* The trigger is set before the start, so that COMMAND's first moments count too. */
static int prepare(struct flight *flight, struct error *error)
{
	int err;

	err = monitor_open(&flight->monitor, error) ?:
						      trigger_check_support(flight->monitor, error);
	if (!err)
		err = monitor_set_config(flight->monitor, &flight->options.settings.config, error);
	if (!err)
		err = set_floor(flight, 0, error);
	if (!err)
		err = flight_alarm_open(&flight->alarm, monitor_fd(flight->monitor), error);
	return err ?: flight_store_open(&flight->store, flight->wanted.directory, error);
}

/* Only at the start and the end: their times, and the worst delay between them. */
static int take_snapshot(struct flight *flight, struct latmon_snapshot *snapshot,
			 struct error *error)
{
	const struct interval *interval;
	struct stats stats = {};
	int err = monitor_snapshot(flight->monitor, &interval, error);

	if (err)
		return err;
	*snapshot = interval->snapshot;
	if (stats_add_interval(&stats, interval))
		err = error_no_memory(error);
	flight->counts.worst_ns = MAX(flight->counts.worst_ns, stats_worst(&stats));
	stats_clear(&stats);
	return err;
}

static int start(struct flight *flight, struct child *child, struct error *error)
{
	struct latmon_snapshot first;
	int err = launch_on(&flight->options, CHILD_IO_SHARED, &flight->monitor, child, error);

	if (!err)
		err = launch_settings(&flight->options, child->pid, &flight->settings, error);
	if (!err)
		err = take_snapshot(flight, &first, error);
	if (err) {
		child_terminate(child);
		return err;
	}
	flight->started_ns = first.start_ns;
	return 0;
}

int flight_open(struct flight **flight, const struct flight_options *wanted,
		const struct options *options, struct child *child, struct error *error)
{
	struct flight *new;
	struct child none;
	int err;

	*flight = NULL;
	if (!wanted->trigger_ns)
		return 0;
	/* malloc_trim() leaves the top of a thread's own arena, such as the symbolizer's. */
	mallopt(M_ARENA_MAX, 1);
	new = calloc(1, sizeof(*new));
	if (!new)
		return error_no_memory(error);
	new->wanted = *wanted;
	new->options = *options;
	new->options.command = child ? options->command : NULL;
	flight_options_apply(wanted, &new->options);
	new->pace.gap_ns = wanted->gap_ns;
	new->alarm = FLIGHT_ALARM_CLOSED;
	new->held.fd = -1;
	new->store.fd = -1;
	new->store.max_captures = wanted->max_captures;
	new->store.max_bytes = wanted->max_bytes;
	err = prepare(new, error) ?: start(new, child ?: &none, error);
	if (err)
		flight_close(new);
	else
		*flight = new;
	return err;
}

static void note_failure(struct flight *flight, uint64_t delay_ns, const struct error *error)
{
	print_notice("lost the capture of a spike of %s: %s", duration_text(delay_ns).text,
		     error->message);
	flight->counts.failed++;
}

static int make_capture(struct flight *flight, struct clip *clip, struct flight_capture *capture,
			struct error *error)
{
	struct capture_description description;
	int err;

	if (!clip_cut(clip, flight->wanted.before_ns))
		print_notice(
			"a CPU's ring went back only %s from the spike's end; for more, raise --ring-size",
			duration_text(clip->fired_ns - clip->start_ns).text);
	clip->start_ns = MAX(clip->start_ns, flight->started_ns);
	err = capture_describe(&description, flight->monitor, &flight->settings,
			       flight->options.command, clip->start_ns, error);
	return err   ?:
		       flight_capture_make(capture, clip, &description,
					   monitor_names(flight->monitor), error);
}

/* Returns a failure of @clip's own. A milder capture that was held back gives way. */
static int hold(struct flight *flight, struct clip *clip, struct error *error)
{
	struct flight_capture capture;
	const int err = make_capture(flight, clip, &capture, error);

	if (err)
		return err;
	flight->counts.skipped += flight->pace.holding;
	flight_capture_clear(&flight->held);
	flight->held = capture;
	pace_note_taken(&flight->pace, capture.delay_ns);
	return 0;
}

/* The rings are frozen only while they are copied, so that a worse spike is not missed. */
static int take(struct flight *flight, uint64_t until_ns, struct error *error)
{
	struct clip clip = { .threshold_ns = flight->wanted.trigger_ns };
	struct latmon_spike spike;
	struct error failure;
	int err = trigger_freeze(flight->monitor, &spike, error), failed;

	if (err)
		return err;
	clip.end_ns = until_ns;
	clip.fired_ns = spike.time_ns;
	clip.worst_time_ns = spike.time_ns;
	clip.worst_ns = spike.delay_ns;
	failed = trigger_copy_rings(flight->monitor, &clip, &failure);
	err = set_floor(flight, clip.worst_ns + 1, error) ?: trigger_thaw(flight->monitor, error);
	if (failed || hold(flight, &clip, &failure)) {
		note_failure(flight, clip.worst_ns, &failure);
		pace_note_lost(&flight->pace, clip.worst_ns, record_clock_ns());
	}
	clip_clear(&clip);
	malloc_trim(0);
	return err;
}

static void announce(struct flight *flight)
{
	const char *path = flight->store.latest;
	char safe[TEXT_SAFE_SIZE(sizeof(flight->store.latest))];

	print_notice("saved a spike of %s in %s", duration_text(flight->held.delay_ns).text,
		     text_sanitize(safe, sizeof(safe), path));
	flight->counts.written++;
	if (flight->wanted.program)
		flight_programs_start(&flight->programs, flight->wanted.program, path);
}

static void save(struct flight *flight)
{
	const struct flight_capture *held = &flight->held;
	struct error error;
	const int result = flight_store_save(&flight->store, held, &error);

	if (result < 0) {
		note_failure(flight, held->delay_ns, &error);
	} else if (result) {
		announce(flight);
	} else {
		print_notice(
			"left out a spike of %s: --max-captures and --max-disk have no room for its %s bytes beside worse ones",
			duration_text(held->delay_ns).text, count_text(held->size).text);
		flight->counts.skipped++;
	}
	pace_note_saved(&flight->pace, result < 0, record_clock_ns());
	flight_capture_clear(&flight->held);
	malloc_trim(0);
}

static int plan(struct flight *flight, uint64_t until_ns, struct error *error)
{
	const uint64_t now = record_clock_ns();
	uint64_t deadline_ns = MIN(until_ns, pace_deadline(&flight->pace, now));
	const int err = set_floor(flight, pace_floor(&flight->pace, now), error);

	if (flight_programs_tend(&flight->programs))
		deadline_ns = MIN(deadline_ns, now + TEND_NS);
	/* A fired monitor stays readable, so then only the deadline is waited for. */
	return err   ?:
		       flight_alarm_set(&flight->alarm, deadline_ns, until_ns == LATMON_NEVER,
					error);
}

int flight_poll(struct flight *flight, struct error *error)
{
	struct latmon_spike spike;
	int err;

	if (!flight)
		return 0;
	err = trigger_get_spike(flight->monitor, &spike, error);
	if (!err && spike.until_ns < record_clock_ns()) {
		err = take(flight, spike.until_ns, error);
		spike.until_ns = LATMON_NEVER;
	}
	if (pace_may_save(&flight->pace, record_clock_ns()))
		save(flight);
	return err ?: plan(flight, spike.until_ns, error);
}

int flight_finish(struct flight *flight, struct error *error)
{
	struct latmon_snapshot last;
	struct latmon_spike spike;
	int err;

	if (!flight)
		return 0;
	err = monitor_stop(flight->monitor, error) ?: take_snapshot(flight, &last, error);
	if (!err)
		err = trigger_get_spike(flight->monitor, &spike, error);
	if (!err && spike.until_ns != LATMON_NEVER)
		err = take(flight, MIN(spike.until_ns, last.end_ns), error);
	if (flight->pace.holding)
		save(flight);
	return err;
}

int flight_fd(const struct flight *flight)
{
	return flight ? flight->alarm.fd : -1;
}

struct flight_counts flight_counts(const struct flight *flight)
{
	struct flight_counts counts = {};
	struct latmon_spike spike;
	struct error ignored;

	if (!flight)
		return counts;
	counts = flight->counts;
	counts.programs_failed = flight->programs.failed;
	if (!trigger_get_spike(flight->monitor, &spike, &ignored))
		counts.skipped += spike.skipped;
	return counts;
}

void flight_close(struct flight *flight)
{
	if (!flight)
		return;
	monitor_close(flight->monitor);
	flight_capture_clear(&flight->held);
	flight_store_close(&flight->store);
	flight_programs_end(&flight->programs);
	flight_alarm_close(&flight->alarm);
	free(flight);
}
