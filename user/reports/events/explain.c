// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/duration.h"
#include "base/text.h"
#include "record/labels.h"
#include "reports/events/explain.h"
#include "reports/events/stack.h"

#define LINE_SIZE 1024

/* A smaller share is not worth the lines of a stack. */
#define STACK_MIN_PERCENT 5

struct explainer {
	const struct latmon_record *record;
	const struct names *names;
	line_handler handler;
	void *context;
	bool brief;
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

static void emit_calls(const struct explainer *explainer, struct call_stack stack,
		       bool user_is_enough, int indent)
{
	char calls[LINE_SIZE] = "";

	call_stack_describe(calls, sizeof(calls), &stack, user_is_enough);
	if (*calls)
		emit(explainer, LINE_FRAME, "%*sin %s", indent, "", calls);
}

static void append_syscall(char *buffer, size_t size, uint32_t nr, const struct names *names)
{
	if (nr != LATMON_NONE)
		text_append(buffer, size, "%sin %s", *buffer ? " " : "",
			    syscall_name(names->architecture, nr, false).text);
}

/* The root cgroup, and one without a known path, would only be noise. */
static bool is_worth_naming(const struct names *names, uint64_t cgroup_id)
{
	const char *path = names_cgroup(names, cgroup_id);

	return path && strcmp(path, "/");
}

/* Appends those that are not empty, in parentheses. */
static void append_details(char *buffer, size_t size, const char *priority, const char *cgroup,
			   bool own)
{
	const char *const details[] = { priority, cgroup, own ? "latmon's own" : "" };
	unsigned int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(details); i++)
		if (*details[i])
			text_append(buffer, size, "%s%s", count++ ? ", " : " (", details[i]);
	text_append(buffer, size, "%s", count ? ")" : "");
}

static void describe_culprit(char *buffer, size_t size, const struct latmon_task *task,
			     const struct names *names)
{
	const struct label cgroup = cgroup_label(names, task->cgroup_id);

	text_append(buffer, size, "%s", task_label(task).text);
	if (task->tid && (task->tid != LATMON_NONE || *task->comm))
		append_details(buffer, size, priority_label(task).text,
			       is_worth_naming(names, task->cgroup_id) ? cgroup.text : "",
			       comm_is_own(task->comm));
}

static void describe_merged(char *buffer, size_t size, const struct latmon_cause *cause,
			    bool at_least, const struct names *names)
{
	const struct label cgroup = cgroup_label(names, cause->task.cgroup_id);
	const struct label priority = priority_label(&cause->task);
	const bool named = is_worth_naming(names, cause->task.cgroup_id);
	const bool one_process = !(cause->mixed & LATMON_MIXED_PID);

	text_append(buffer, size, "%s%s", at_least ? "at least " : "", merged_label(cause).text);
	/* Tasks that have nothing else in common get even the root. */
	if (!one_process && cause->task.cgroup_id && (named || !*cause_comm(cause)))
		text_append(buffer, size, " in %s", cgroup.text);
	append_details(buffer, size, cause->mixed & LATMON_MIXED_PRIO ? "" : priority.text,
		       one_process && named ? cgroup.text : "", cause_is_own(cause));
}

/* Without its type and time: "backup 140 (FIFO 80)", "eth0". May be empty. */
static char *describe_cause(char *buffer, size_t size, const struct latmon_cause *cause,
			    bool at_least, const struct names *names)
{
	char raw[LINE_SIZE] = "";

	if (cause_is_merged(cause))
		describe_merged(raw, sizeof(raw), cause, at_least, names);
	else if (cause_names_task(cause))
		describe_culprit(raw, sizeof(raw), &cause->task, names);
	else if (cause->type >= LATMON_FIRST_REASON && cause->task.cgroup_id)
		text_append(raw, sizeof(raw), "%s%s%s", cause->name, *cause->name ? " of " : "",
			    cgroup_label(names, cause->task.cgroup_id).text);
	else if (cause_is_quota(cause) && cause->task.cgroup_id)
		text_append(raw, sizeof(raw), "CPU quota of %s%s",
			    cgroup_label(names, cause->task.cgroup_id).text,
			    cause_is_limit(cause, LATMON_LIMIT_QUOTA) ? "" : " or a parent");
	else if (cause_is_limit(cause, LATMON_LIMIT_RT))
		text_append(raw, sizeof(raw), "the real-time limit");
	else if (cause_is_limit(cause, LATMON_LIMIT_DEADLINE))
		text_append(raw, sizeof(raw), "its own deadline runtime");
	else
		text_append(raw, sizeof(raw), "%s",
			    latmon_cause_info(cause->type)->words ?: cause->name);
	return text_sanitize(buffer, size, raw);
}

char *explain_cause(char *buffer, size_t size, const struct latmon_cause *cause, bool at_least,
		    const struct names *names)
{
	char detail[LINE_SIZE];

	describe_cause(detail, sizeof(detail), cause, at_least, names);
	/* "64 threads" says that already. */
	if (cause->type == LATMON_CAUSE_TASK && cause_is_merged(cause))
		snprintf(buffer, size, "%s", detail);
	else
		snprintf(buffer, size, "%s%s%s", cause_name(cause->type), *detail ? " " : "",
			 detail);
	return buffer;
}

static unsigned int percent_of(const struct explainer *explainer, const struct latmon_cause *cause)
{
	uint64_t delay = record_delay(explainer->record);

	return delay ? 100.0 * MIN(cause->ns, delay) / delay + 0.5 : 0;
}

static struct count_text share_text(const struct explainer *explainer,
				    const struct latmon_cause *cause)
{
	const unsigned int percent = percent_of(explainer, cause);

	return percent ? count_text(percent) : (struct count_text){ "<1" };
}

/* By its name alone, unless that would not tell it from the victim. */
static struct label holder_label(const struct latmon_wait *wait, uint32_t tid)
{
	const struct latmon_task *holder = record_find_holder(&wait->header, tid);
	struct label label = { "another task" };

	if (holder && (!*holder->comm || !strcmp(holder->comm, wait->task.comm)))
		return task_label(holder);
	if (holder)
		text_sanitize(label.text, sizeof(label.text), holder->comm);
	return label;
}

/* "logger 415 ran while holding it" */
static void describe_holding(char *buffer, size_t size, const struct latmon_wait *wait,
			     const struct latmon_cause *cause, const struct names *names)
{
	const bool slept = cause->type == LATMON_CAUSE_SLEEP;
	const bool in_cycle = record_as_cycle(&wait->header);
	const unsigned int count = cause_via_count(cause);
	const unsigned int waiters = count - (slept && count);

	snprintf(buffer, size, "%s %s",
		 cause_is_merged(cause) ? merged_label(cause).text : task_label(&cause->task).text,
		 slept ? "slept" : "ran");
	append_syscall(buffer, size, cause->syscall, names);
	/* In a cycle, a task that slept may be an earlier stage as well as a holder. */
	if (in_cycle && cause->type != LATMON_CAUSE_LOCK)
		return;
	if (waiters)
		text_append(buffer, size, " while holding a lock that %s waited for",
			    holder_label(wait, cause->via[waiters - 1]).text);
	else
		text_append(buffer, size,
			    in_cycle ? " while holding the lock" : " while holding it");
}

/* Turns the description of a cause into what it meant for the holder. */
static void relate_to_holder(char *buffer, size_t size, const struct latmon_wait *wait,
			     const struct latmon_cause *cause, const struct names *names)
{
	const unsigned int count = cause_via_count(cause);
	const struct label holder = holder_label(wait, count ? cause->via[count - 1] : 0);
	const bool is_reason = cause->type >= LATMON_FIRST_REASON;

	if (is_reason && cause_names_task(cause)) {
		describe_holding(buffer, size, wait, cause, names);
	} else if (!count && is_reason && record_as_cycle(&wait->header)) {
		append_syscall(buffer, size, cause->syscall, names);
	} else if (!count || cause_is_its_holder(cause)) {
		return;
	} else if (cause->type == LATMON_CAUSE_TASK) {
		text_append(buffer, size, ", which kept %s off its CPU", holder.text);
	} else if (*buffer) {
		text_append(buffer, size, ", which held up %s", holder.text);
	} else {
		text_append(buffer, size, is_reason ? "%s waited" : "while %s waited", holder.text);
		if (cause->type == LATMON_CAUSE_LOCK)
			text_append(buffer, size, " for another lock");
		else if (is_reason)
			append_syscall(buffer, size, cause->syscall, names);
	}
}

char *explain_share(char *buffer, size_t size, const struct latmon_record *record,
		    const struct latmon_cause *cause, const struct names *names)
{
	const char *callback = cause_callback(record, cause, names);
	char detail[LINE_SIZE];

	describe_cause(detail, sizeof(detail), cause, record_is_estimated(record), names);
	if (cause->mixed & LATMON_MIXED_CPU)
		text_append(detail, sizeof(detail), "%son several CPUs", *detail ? " " : "");
	else if (cause->cpu != LATMON_NONE && cause->cpu != record->cpu)
		text_append(detail, sizeof(detail), "%son CPU %u", *detail ? " " : "", cause->cpu);
	if (record_has_chain(record))
		relate_to_holder(detail, sizeof(detail), record_as_delay(record), cause, names);
	if (callback)
		snprintf(detail, sizeof(detail), "%s, in %s", callback, cause->name);
	return text_sanitize(buffer, size, detail);
}

static void emit_cause(const struct explainer *explainer, const struct latmon_cause *cause,
		       struct cause_columns columns)
{
	const char *callback = cause_callback(explainer->record, cause, explainer->names);
	const bool chained = record_has_chain(explainer->record);
	unsigned int percent = percent_of(explainer, cause);
	char detail[LINE_SIZE];

	explain_share(detail, sizeof(detail), explainer->record, cause, explainer->names);
	emit(explainer, LINE_CAUSE, "  %*s %3s%%  %-*s%s", columns.time,
	     duration_text(cause->ns).text, share_text(explainer, cause).text,
	     *detail ? columns.name + 2 : 0, cause_name(cause->type), detail);
	if (percent >= STACK_MIN_PERCENT && chained)
		emit_calls(explainer,
			   call_stack_of(explainer->record, cause->stack, cause->user_stack,
					 explainer->names),
			   false, columns.time + 11);
	else if (percent >= STACK_MIN_PERCENT && !callback)
		emit_stack(explainer, cause->stack, columns.time + 11);
}

static bool is_small(const struct explainer *explainer, const struct latmon_cause *cause)
{
	return explainer->brief && cause->ns < record_delay(explainer->record) / 100;
}

static void emit_causes(const struct explainer *explainer)
{
	const struct latmon_record *record = explainer->record;
	const struct latmon_stall *stall = record_as_stall(record);
	const struct remedy remedy = record_remedy(record, explainer->names);
	const unsigned int count = outlier_cause_count(record);
	struct cause_columns columns = {};
	struct latmon_cause rest = {};
	unsigned int small = 0;

	for (unsigned int i = 0; i < count; i++) {
		if (is_small(explainer, outlier_cause(record, i))) {
			rest.ns += outlier_cause(record, i)->ns;
			small++;
		}
	}
	if (small > 1)
		columns.time = (int)strlen(duration_text(rest.ns).text);

	for (unsigned int i = 0; i < count; i++) {
		const struct latmon_cause *cause = outlier_cause(record, i);

		if (small > 1 && is_small(explainer, cause))
			continue;
		columns.time = MAX(columns.time, (int)strlen(duration_text(cause->ns).text));
		columns.name = MAX(columns.name, (int)strlen(cause_name(cause->type)));
	}
	for (unsigned int i = 0; i < count; i++)
		if (small < 2 || !is_small(explainer, outlier_cause(record, i)))
			emit_cause(explainer, outlier_cause(record, i), columns);
	if (small > 1)
		emit(explainer, LINE_CAUSE, "  %*s %3s%%  %u causes under 1%% each", columns.time,
		     duration_text(rest.ns).text, share_text(explainer, &rest).text, small);
	if (stall)
		emit_calls(explainer, stall_stack(stall, explainer->names),
			   stall->wait.flags & LATMON_STALL_USER_LOCK, 2);
	if (*remedy.text)
		emit(explainer, LINE_REMEDY, "  remedy: %s", remedy.text);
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
		text_append(buffer, size, ", woken by %s%s%s", latmon_waker_name(waker->type),
			    *waker->name ? " " : "", waker->name);
	/* Nearly every timer is a few microseconds late. */
	if (wait->timer_late_ns > wait->wait_ns / 10)
		text_append(buffer, size, " that was %s late",
			    duration_text(wait->timer_late_ns).text);
}

static void explain_wait(const struct explainer *explainer, const struct latmon_wait *wait)
{
	bool unfinished = wait->flags & LATMON_WAIT_UNFINISHED;
	char origin[160] = "";

	describe_origin(origin, sizeof(origin), wait);
	if (record_is_estimated(&wait->header))
		text_append(origin, sizeof(origin), "; its shares are estimates");
	emit(explainer, LINE_HEADLINE,
	     unfinished ? "%s (%s) is still waiting after %s on CPU %u%s" :
			  "%s (%s) ran %s late on CPU %u%s",
	     task_label(&wait->task).text, priority_label(&wait->task).text,
	     duration_text(record_delay(&wait->header)).text, wait->header.cpu, origin);
	emit_causes(explainer);
}

static const char *const stalled_how[CAUSE_TYPES] = {
	[LATMON_CAUSE_FROZEN] = "with its cgroup frozen",
	[LATMON_CAUSE_MEMORY] = "for memory",
	[LATMON_CAUSE_LOCK] = "on a kernel lock",
	[LATMON_CAUSE_FAULT] = "on a page fault",
	[LATMON_CAUSE_IO] = "on I/O",
	[LATMON_CAUSE_BLOCKED] = "on an uninterruptible sleep",
};

static void append_circle(char *buffer, size_t size, const struct latmon_stall *stall)
{
	const struct latmon_task *tasks[1 + LATMON_MAX_HOLDERS];
	const unsigned int count = stall_circle(stall, tasks);

	for (unsigned int i = 0; count && i <= count; i++)
		text_append(buffer, size, "%s%s",
			    !i	   ? "; deadlock: " :
			    i == 1 ? " waits for " :
				     ", which waits for ",
			    task_label(tasks[i % count]).text);
}

static void explain_stall(const struct explainer *explainer, const struct latmon_stall *stall)
{
	const struct latmon_wait *wait = &stall->wait;
	const bool user_lock = wait->flags & LATMON_STALL_USER_LOCK;
	char how[LINE_SIZE] = "";

	text_append(how, sizeof(how), "%s",
		    user_lock ? "on a lock" : name_in(stalled_how, stall->reason));
	if (!user_lock)
		append_syscall(how, sizeof(how), stall->syscall, explainer->names);
	if (stall->holder_count) {
		text_append(how, sizeof(how), "%s held by ", user_lock ? "" : ",");
		describe_culprit(how, sizeof(how), stall_holder(stall, 0), explainer->names);
	}
	append_circle(how, sizeof(how), stall);
	if (stall->excused_ns)
		text_append(how, sizeof(how), "; %s is excused",
			    stall->excused_ns < wait->wait_ns ?
				    duration_text(stall->excused_ns).text :
				    "it");
	if (record_is_estimated(&wait->header))
		text_append(how, sizeof(how), "; its shares are estimates");
	emit(explainer, LINE_HEADLINE, "%s (%s) %s %s%s %s", task_label(&wait->task).text,
	     priority_label(&wait->task).text,
	     wait->flags & LATMON_WAIT_UNFINISHED ? "is still stalled after" : "stalled",
	     wait->flags & LATMON_STALL_EARLIER ? "at least " : "",
	     duration_text(wait->wait_ns).text, how);
	emit_causes(explainer);
}

static void explain_interruption(const struct explainer *explainer, const struct latmon_wait *wait)
{
	emit(explainer, LINE_HEADLINE, "%s (%s) was interrupted for %s on CPU %u",
	     task_label(&wait->task).text, priority_label(&wait->task).text,
	     duration_text(wait->wait_ns).text, wait->header.cpu);
	emit_causes(explainer);
}

static void explain_cycle(const struct explainer *explainer, const struct latmon_cycle *cycle)
{
	const struct latmon_wait *wait = &cycle->wait;

	emit(explainer, LINE_HEADLINE, "%s (%s) missed its deadline of %s on CPU %u: %s %s%s",
	     task_label(&wait->task).text, priority_label(&wait->task).text,
	     duration_brief(cycle->deadline_ns).text, wait->header.cpu,
	     wait->flags & LATMON_WAIT_UNFINISHED ? "the cycle had not ended after" :
						    "the cycle took",
	     duration_text(wait->wait_ns).text,
	     record_is_estimated(&wait->header) ? "; its shares are estimates" : "");
	emit_causes(explainer);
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
	emit_causes(explainer);
	/* The idle loop always has the same one. */
	if (!tick->task.tid || !tick->stack.depth)
		return;
	if (outlier_cause_count(&tick->header))
		emit(explainer, LINE_FRAME, "  it interrupted:");
	emit_stack(explainer, tick->stack, 4);
}

struct label requester_label(const struct latmon_request *request)
{
	const bool is_signal = request->task.tid == LATMON_NONE && !*request->task.comm;

	return is_signal ? (struct label){ "SIGUSR2" } : task_label(&request->task);
}

/* NULL unless @cause is running time with a stack whose innermost user frame has a name. */
static const char *running_function(const struct latmon_record *record,
				    const struct latmon_cause *cause, const struct names *names)
{
	const struct symbol *symbol =
		cause->type == LATMON_CAUSE_RUNNING && cause->user_stack.depth ?
			names_user_symbol(names, *record_frames(record, cause->user_stack)) :
			NULL;

	return symbol && *symbol->function ? symbol->function : NULL;
}

char *explain_first_cause(char *buffer, size_t size, const struct latmon_record *record,
			  const struct names *names)
{
	const struct latmon_cause *cause = outlier_cause(record, 0);
	const char *function =
		cause_callback(record, cause, names) ?: running_function(record, cause, names);

	if (!function)
		return explain_cause(buffer, size, cause, record_is_estimated(record), names);
	return text_sanitize(buffer, size,
			     text_printf("%s in %s", cause_name(cause->type), function).text);
}

static void explain(const struct explainer explainer)
{
	const struct latmon_record *record = explainer.record;
	const struct latmon_wait *wait = record_as_wait(record);
	const struct latmon_tick *tick = record_as_tick(record);
	const uint64_t lost = record_gap(record);
	const struct latmon_period *period = record_as_period(record);

	if (wait)
		explain_wait(&explainer, wait);
	else if (record_as_stall(record))
		explain_stall(&explainer, record_as_stall(record));
	else if (record_as_interruption(record))
		explain_interruption(&explainer, record_as_interruption(record));
	else if (record_as_cycle(record))
		explain_cycle(&explainer, record_as_cycle(record));
	else if (tick)
		explain_tick(&explainer, tick);
	else if (record_as_request(record))
		emit(&explainer, LINE_HEADLINE, "%s fired the flight recorder",
		     requester_label(record_as_request(record)).text);
	else if (lost)
		emit(&explainer, LINE_HEADLINE, "lost %s record%s on CPU %u: the ring was full",
		     count_text(lost).text, plural(lost), record->cpu);
	else if (period)
		emit(&explainer, LINE_HEADLINE, "the period on CPU %u became %s", record->cpu,
		     duration_brief(period->period_ns).text);
}

void explain_record(const struct latmon_record *record, const struct names *names,
		    line_handler handler, void *context)
{
	explain((struct explainer){ record, names, handler, context, false });
}

void explain_record_briefly(const struct latmon_record *record, const struct names *names,
			    line_handler handler, void *context)
{
	explain((struct explainer){ record, names, handler, context, true });
}
