// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "analysis/explain.h"
#include "analysis/labels.h"
#include "lib/duration.h"
#include "lib/text.h"

#define LINE_SIZE 1024

/* A smaller share of a delay is not worth advice. */
#define REMEDY_MIN_PERCENT 10

/* A smaller share is not worth the lines of a stack. */
#define STACK_MIN_PERCENT 5

struct explainer {
	const struct latmon_record *record;
	const struct names *names;
	line_handler handler;
	void *context;
};

struct cause_columns {
	int time, name;
};

static __printf(3, 4) void emit(const struct explainer *explainer, enum line_role role,
				const char *format, ...)
{
	char raw[LINE_SIZE], line[LINE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(raw, sizeof(raw), format, arguments);
	va_end(arguments);
	explainer->handler(explainer->context, role, text_sanitize(line, sizeof(line), raw));
}

static void emit_stack(const struct explainer *explainer, struct latmon_stack stack, int indent)
{
	for (unsigned int i = 0; i < stack.depth; i++)
		emit(explainer, LINE_FRAME, "%*s%s", indent, "",
		     frame_label(explainer->names, record_frames(explainer->record, stack)[i])
			     .text);
}

/* The root cgroup, and one without a known path, would only be noise. */
static void describe_culprit(char *buffer, size_t size, const struct latmon_task *task,
			     const struct names *names)
{
	const char *path = names_cgroup(names, task->cgroup_id);

	text_append(buffer, size, "%s", task_label(task).text);
	if (!task->tid || (task->tid == LATMON_NONE && !*task->comm))
		return;
	text_append(buffer, size, " (%s", priority_label(task).text);
	if (path && strcmp(path, "/"))
		text_append(buffer, size, ", %s", cgroup_label(names, task->cgroup_id).text);
	text_append(buffer, size, ")");
}

static bool is_throttled_by(const struct latmon_cause *cause, const char *limit)
{
	return cause->type == LATMON_CAUSE_THROTTLED && !strcmp(cause->name, limit);
}

static bool is_quota(const struct latmon_cause *cause)
{
	return is_throttled_by(cause, "quota") || is_throttled_by(cause, "quota_or_parent");
}

/* Without its type and time: "backup 140 (FIFO 80)", "eth0". May be empty. */
static char *describe_cause(char *buffer, size_t size, const struct latmon_cause *cause,
			    const struct names *names)
{
	char raw[LINE_SIZE] = "";

	if (cause_has_task(cause->type))
		describe_culprit(raw, sizeof(raw), &cause->task, names);
	else if (is_quota(cause) && cause->task.cgroup_id)
		text_append(raw, sizeof(raw), "CPU quota of %s%s",
			    cgroup_label(names, cause->task.cgroup_id).text,
			    is_throttled_by(cause, "quota") ? "" : " or a parent");
	else if (is_throttled_by(cause, "rt_limit"))
		text_append(raw, sizeof(raw), "the real-time limit");
	else if (is_throttled_by(cause, "deadline"))
		text_append(raw, sizeof(raw), "its own deadline runtime");
	else
		text_append(raw, sizeof(raw), "%s", cause->name);
	return text_sanitize(buffer, size, raw);
}

char *explain_cause(char *buffer, size_t size, const struct latmon_cause *cause,
		    const struct names *names)
{
	char detail[LINE_SIZE];

	describe_cause(detail, sizeof(detail), cause, names);
	snprintf(buffer, size, "%s%s%s", cause_name(cause->type), *detail ? " " : "", detail);
	return buffer;
}

static unsigned int percent_of(const struct explainer *explainer, const struct latmon_cause *cause)
{
	uint64_t delay = record_delay(explainer->record);

	return delay ? 100.0 * MIN(cause->ns, delay) / delay + 0.5 : 0;
}

static void emit_cause(const struct explainer *explainer, const struct latmon_cause *cause,
		       struct cause_columns columns)
{
	unsigned int percent = percent_of(explainer, cause);
	char detail[LINE_SIZE], share[16] = "<1";

	if (percent)
		snprintf(share, sizeof(share), "%u", percent);
	describe_cause(detail, sizeof(detail), cause, explainer->names);
	if (cause->cpu != LATMON_NONE && cause->cpu != explainer->record->cpu)
		text_append(detail, sizeof(detail), "%son CPU %u", *detail ? " " : "", cause->cpu);
	emit(explainer, LINE_CAUSE, "  %*s %3s%%  %-*s%s", columns.time,
	     duration_text(cause->ns).text, share, *detail ? columns.name + 2 : 0,
	     cause_name(cause->type), detail);
	if (percent >= STACK_MIN_PERCENT)
		emit_stack(explainer, cause->stack, columns.time + 11);
}

static void emit_quota_remedy(const struct explainer *explainer, uint64_t cgroup_id)
{
	const struct names *names = explainer->names;
	struct cpu_quota quota;
	char value[80] = "";

	if (cgroup_id && names->cgroup_quota(names->context, cgroup_id, &quota))
		text_append(value, sizeof(value), ", now %s in every %s",
			    duration_brief(quota.quota_ns).text,
			    duration_brief(quota.period_ns).text);
	emit(explainer, LINE_REMEDY,
	     "  remedy: raise the quota (cpu.max%s); a better nice level will not help", value);
}

/* Returns whether there is a certain one. */
static bool emit_remedy(const struct explainer *explainer, const struct latmon_cause *cause)
{
	if (is_quota(cause))
		emit_quota_remedy(explainer, cause->task.cgroup_id);
	else if (is_throttled_by(cause, "rt_limit"))
		emit(explainer, LINE_REMEDY,
		     "  remedy: let real-time tasks sleep, or raise sysctl kernel.sched_rt_runtime_us (from Linux 6.12, lower the fair server's runtime)");
	else if (is_throttled_by(cause, "deadline"))
		emit(explainer, LINE_REMEDY, "  remedy: raise the task's sched_runtime");
	else
		return false;
	return true;
}

static void emit_causes(const struct explainer *explainer, const struct latmon_wait *wait)
{
	struct cause_columns columns = {};

	for (unsigned int i = 0; i < wait->cause_count; i++) {
		const struct latmon_cause *cause = record_cause(wait, i);

		columns.time = MAX(columns.time, (int)strlen(duration_text(cause->ns).text));
		columns.name = MAX(columns.name, (int)strlen(cause_name(cause->type)));
	}
	for (unsigned int i = 0; i < wait->cause_count; i++)
		emit_cause(explainer, record_cause(wait, i), columns);
	for (unsigned int i = 0; i < wait->cause_count; i++) {
		const struct latmon_cause *cause = record_cause(wait, i);

		if (percent_of(explainer, cause) < REMEDY_MIN_PERCENT ||
		    emit_remedy(explainer, cause))
			break;
	}
}

static void describe_origin(char *buffer, size_t size, const struct latmon_wait *wait)
{
	const struct latmon_waker *waker = &wait->waker;

	if (wait->kind == LATMON_KIND_PREEMPTED)
		text_append(buffer, size, ", after being preempted");
	else if (wait->flags & LATMON_WAIT_TIMER || waker->type == LATMON_WAKER_TIMER)
		text_append(buffer, size, ", woken by a timer");
	else if (waker->type == LATMON_WAKER_TASK && waker->tid != LATMON_NONE)
		text_append(buffer, size, ", woken by %s %u", waker->name, waker->tid);
	else if (waker->type == LATMON_WAKER_TASK)
		text_append(buffer, size, ", woken by %s", waker->name);
	else if (waker->type != LATMON_WAKER_NONE)
		text_append(buffer, size, ", woken by %s%s%s", waker_name(waker->type),
			    *waker->name ? " " : "", waker->name);
	/* Nearly every timer is a few microseconds late. */
	if (wait->timer_late_ns > wait->wait_ns / 10)
		text_append(buffer, size, " that was %s late",
			    duration_text(wait->timer_late_ns).text);
}

static void explain_wait(const struct explainer *explainer, const struct latmon_wait *wait)
{
	bool unfinished = wait->flags & LATMON_WAIT_UNFINISHED;
	char origin[128] = "";

	describe_origin(origin, sizeof(origin), wait);
	emit(explainer, LINE_HEADLINE,
	     unfinished ? "%s (%s) is still waiting after %s on CPU %u%s" :
			  "%s (%s) ran %s late on CPU %u%s",
	     task_label(&wait->task).text, priority_label(&wait->task).text,
	     duration_text(record_delay(&wait->header)).text, wait->header.cpu, origin);
	emit_causes(explainer, wait);
}

static void explain_tick(const struct explainer *explainer, const struct latmon_tick *tick)
{
	char missed[64] = "", task[LINE_SIZE] = "";

	if (tick->missed)
		text_append(missed, sizeof(missed), " and missed %s period%s",
			    count_text(tick->missed).text, plural(tick->missed));
	describe_culprit(task, sizeof(task), &tick->task, explainer->names);
	emit(explainer, LINE_HEADLINE, "tick ran %s late on CPU %u%s, interrupting %s%s",
	     duration_text(tick->late_ns).text, tick->header.cpu, missed, task,
	     tick->flags & LATMON_TICK_USER ? " in user mode" : "");
	/* The idle loop always has the same one. */
	if (tick->task.tid)
		emit_stack(explainer, tick->stack, 4);
}

void explain_record(const struct latmon_record *record, const struct names *names,
		    line_handler handler, void *context)
{
	const struct explainer explainer = { record, names, handler, context };
	const struct latmon_wait *wait = record_as_wait(record);
	const struct latmon_tick *tick = record_as_tick(record);
	const struct latmon_lost *lost = record_as_lost(record);
	const struct latmon_period *period = record_as_period(record);

	if (wait)
		explain_wait(&explainer, wait);
	else if (tick)
		explain_tick(&explainer, tick);
	else if (lost)
		emit(&explainer, LINE_HEADLINE, "lost %s record%s on CPU %u: the ring was full",
		     count_text(lost->count).text, plural(lost->count), record->cpu);
	else if (period)
		emit(&explainer, LINE_HEADLINE, "the period on CPU %u became %s", record->cpu,
		     duration_brief(period->period_ns).text);
}
