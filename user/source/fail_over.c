// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/duration.h"
#include "base/text.h"
#include "record/labels.h"
#include "source/fail_over.h"

void fail_over_note_unseen(struct fail_over *check, const char *format, ...)
{
	va_list arguments;

	if (*check->unseen.message)
		return;
	va_start(arguments, format);
	vsnprintf(check->unseen.message, sizeof(check->unseen.message), format, arguments);
	va_end(arguments);
}

#define say(text, ...) text_append(text, WORDS_SIZE, __VA_ARGS__)

static const char *const nouns[] = {
	[LATMON_KIND_WAKEUP] = "wakeup wait",
	[LATMON_KIND_PREEMPTED] = "preempted wait",
	[LATMON_KIND_TICK] = "late tick",
	[LATMON_KIND_STALL] = "stall",
	[LATMON_KIND_INTERRUPTION] = "interruption",
};
static_assert(ARRAY_SIZE(nouns) == LATMON_ALL_KINDS, "each kind needs a noun");

static void say_task(char *text, const char *before, const struct latmon_task *task)
{
	say(text, "%s%s", before, task_label(task).text);
	if (task->tid)
		say(text, " (%s)", priority_label(task).text);
}

static void say_cause(char *text, const struct latmon_record *record, const struct names *names)
{
	const struct latmon_cause *cause = outlier_cause(record, 0);
	const char *callback = cause_callback(record, cause, names);
	const bool has_task = cause_has_task(cause->type);
	char name[TEXT_SAFE_SIZE(128)];

	say(text, "; first cause: %s", cause_name(cause->type));
	if (cause_is_merged(cause))
		say(text, " %s", merged_label(cause).text);
	else if (has_task && (cause->task.tid != LATMON_NONE || *cause->task.comm))
		say_task(text, " ", &cause->task);
	if (!has_task && *cause->name)
		say(text, " %s", text_sanitize(name, sizeof(name), callback ?: cause->name));
	if (!has_task && cause->task.cgroup_id)
		say(text, " in %s", cgroup_label(names, cause->task.cgroup_id).text);
	say(text, ", %s", duration_text(cause->ns).text);
}

static void say_record(char *text, const struct latmon_record *record, const struct names *names)
{
	const struct latmon_stall *stall = record_as_stall(record);
	const struct latmon_wait *wait = record_as_delay(record);

	if (wait) {
		say(text, "%s%s", wait->flags & LATMON_WAIT_UNFINISHED ? "unfinished " : "",
		    record_as_cycle(record) ? "cycle" : name_in(nouns, wait->kind));
		say_task(text, " of ", &wait->task);
	} else {
		say(text, "%s on CPU %u", nouns[LATMON_KIND_TICK], record->cpu);
		say_task(text, ", in ", &record_as_tick(record)->task);
	}
	if (record_as_cycle(record))
		say(text, ", %s against %s", duration_text(wait->wait_ns).text,
		    duration_brief(record_as_cycle(record)->deadline_ns).text);
	if (stall)
		say(text, ", reason %s", cause_name(stall->reason));
	if (stall && stall->holder_count)
		say_task(text, ", held by ", stall_holder(stall, 0));
	if (stall && stall->excused_ns)
		say(text, ", after %s that are excused", duration_text(stall->excused_ns).text);
	if (outlier_cause_count(record))
		say_cause(text, record, names);
}

static void note_miss(struct miss_words *worst, const struct latmon_record *record,
		      const struct names *names)
{
	if (record_delay(record) <= worst->ns)
		return;
	*worst = (struct miss_words){ .ns = record_delay(record) };
	say_record(worst->text, record, names);
}

/* A record can come before or after the interval that counts it, and says more. */
void fail_over_add_record(struct fail_over *check, const struct latmon_record *record,
			  const struct names *names)
{
	const uint64_t ns = record_unexcused(record);

	if (record_as_cycle(record)) {
		check->missed_records++;
		note_miss(&check->worst_miss, record, names);
		return;
	}
	if (!ns || ns < check->worst_ns + check->has_record)
		return;
	check->worst_ns = ns;
	check->has_record = true;
	*check->worst = '\0';
	say_record(check->worst, record, names);
}

static void add_series(struct fail_over *check, const struct interval *interval,
		       const struct latmon_cpu_stats *cpu, unsigned int series)
{
	const struct latmon_hist *hist = LATMON_HIST(cpu, series);
	const uint64_t ns = series == LATMON_SERIES_STALL ? cpu->unexcused_ns : hist->max_ns;
	bool any = false;

	for (unsigned int i = 0; i < LATMON_BUCKETS && !any; i++)
		any = hist->buckets[i];
	check->saw_task |= any && series_has_rows(series);
	if (!any || ns <= check->worst_ns)
		return;
	check->worst_ns = ns;
	check->has_record = false;
	*check->worst = '\0';
	say(check->worst, "%s", nouns[kind_of_series(series)]);
	for (size_t i = 0; i < interval->row_count && series_has_rows(series); i++) {
		const struct latmon_row *row = &interval->rows[i];

		/* The longest stall need not be the one with the longest part that counts. */
		if (row->task_key && ns == hist->max_ns && LATMON_HIST(row, series)->max_ns == ns) {
			say_task(check->worst, " of ", &row->task);
			break;
		}
	}
	say(check->worst, " on CPU %u; no record has its causes", cpu->cpu);
}

/* A row does not say how much of a stall is excused, so only a record can fail for one. */
static void add_row(struct fail_over *check, const struct latmon_row *row)
{
	check->saw_task = true;
	for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++) {
		if (!series_has_rows(series) || series == LATMON_SERIES_STALL ||
		    LATMON_HIST(row, series)->max_ns <= check->worst_ns)
			continue;
		check->worst_ns = LATMON_HIST(row, series)->max_ns;
		check->has_record = false;
		*check->worst = '\0';
		say(check->worst, "%s", nouns[kind_of_series(series)]);
		say_task(check->worst, " of ", &row->task);
		say(check->worst, "; no record has its causes");
	}
}

/* One that is overdue may be the program's exit, or is counted when it ends. So only the last count. */
static void add_cycles(struct fail_over *check, const struct interval *interval,
		       const struct names *names)
{
	for (size_t i = 0; i < interval->loop_count; i++)
		check->missed += interval->loops[i].missed;
	check->saw_loop |= interval->loop_count;
	check->overdue = interval->snapshot.overdue;
	check->worst_overdue.ns = 0;
	if (interval->overdue_count)
		note_miss(&check->worst_overdue, &interval->overdue[0]->header, names);
	if (interval->snapshot.unfollowed)
		fail_over_note_unseen(
			check,
			"some threads' cycles were left out, as past %d threads; choose fewer",
			LATMON_MAX_LOOPS);
}

/* Lost records hide nothing here: the histograms have every maximum. */
void fail_over_add_interval(struct fail_over *check, const struct interval *interval,
			    const struct names *names)
{
	const struct latmon_snapshot *snapshot = &interval->snapshot;

	for (size_t i = 0; i < interval->cpu_count; i++)
		for (unsigned int series = 0; series < LATMON_ALL_SERIES; series++)
			add_series(check, interval, &interval->cpus[i], series);
	for (size_t i = 0; i < interval->row_count && interval->by_rows; i++)
		add_row(check, &interval->rows[i]);
	for_each_unfinished(wait, interval)
		if (!record_as_cycle(&wait->header))
			fail_over_add_record(check, &wait->header, names);
	add_cycles(check, interval, names);
	check->saw_task |= snapshot->unfinished || snapshot->stalled || interval->syscall_count;
	if (snapshot->failed_cpus)
		fail_over_note_unseen(check, "%u CPU%s could not be measured, for lack of memory",
				      snapshot->failed_cpus, plural(snapshot->failed_cpus));
	if (snapshot->untracked)
		fail_over_note_unseen(
			check,
			"some waits could not be timed, as when the module's task table is full; raise max_tasks");
}

/* Here the records are all there is. Thinning keeps the longest, so it hides nothing. */
static void add_outliers_only(struct fail_over *check, const struct capture_info *info,
			      uint64_t limit_ns)
{
	const struct latmon_config *config = &info->description.config;

	/* No outlier is what a healthy run looks like. */
	check->saw_task = true;
	check->saw_loop = true;
	if (info->headless)
		fail_over_note_unseen(check, "the dump lacks its beginning");
	if (info->is_dump && info->skipped)
		fail_over_note_unseen(check, "the dump has damaged lines");
	if (capture_gaps(info))
		fail_over_note_unseen(check, "%s holds only outliers, and this one lost records",
				      capture_outliers_only(info));
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++) {
		const uint64_t threshold_ns = LATMON_THRESHOLD(config, kind);

		if (threshold_ns <= limit_ns || !kind_is_measured(config, kind) ||
		    (kind == LATMON_KIND_TICK && !config->period_ns))
			continue;
		fail_over_note_unseen(
			check,
			"%s holds only outliers, and this one's %s threshold is %s; use 'latmon record -o FILE', or thresholds of at most %s",
			capture_outliers_only(info), kind_name(kind),
			threshold_ns == LATMON_NEVER ? "off" : duration_brief(threshold_ns).text,
			duration_brief(limit_ns).text);
	}
}

void fail_over_add_narrowing(struct fail_over *check, const struct capture_info *info,
			     uint64_t limit_ns)
{
	const uint32_t narrowed = info->description.narrowed;

	if (narrowed & NARROWED_UNLISTED)
		fail_over_note_unseen(check, "the file lists only some of its unfinished delays");
	if (check->wants_loop && info->lost &&
	    (narrowed & (NARROWED_BY_TIME | NARROWED_TO_OUTLIERS)))
		fail_over_note_unseen(check, "a missed cycle may be among the lost records");
	for (unsigned int kind = 0; kind < LATMON_ALL_KINDS; kind++)
		if (capture_hidden_ns(info, kind) > limit_ns)
			fail_over_note_unseen(
				check,
				"a longer %s may be in figures that cannot be narrowed, and have no record; narrow less, or record with the filter or a lower --threshold",
				nouns[kind]);
}

void fail_over_add_file(struct fail_over *check, const struct capture_info *info, uint64_t limit_ns)
{
	check->wants_loop = kind_is_measured(&info->description.config, LATMON_KIND_CYCLE);
	if (info->cut || info->unended)
		fail_over_note_unseen(check, "the %s is cut short",
				      info->is_dump ? "dump" : "capture");
	if (info->has_trailer)
		fail_over_note_unseen(check, "what follows the end of the capture was not read");
	if (capture_outliers_only(info))
		add_outliers_only(check, info, limit_ns);
}

const char *fail_over_blind_spot(const struct fail_over *check)
{
	if (*check->unseen.message)
		return check->unseen.message;
	if (check->wants_loop && !check->saw_loop)
		return "no loop was found; give --deadline unless it is a deadline task, check the filter, or name the loop's system call with --call";
	return check->saw_task || check->saw_loop ?
		       NULL :
		       "no task was measured; check the filter and the CPUs";
}
