// SPDX-License-Identifier: GPL-2.0
/*
 * Switches become the kernel tracer's text, inside the string "systemTraceEvents", from which
 * viewers draw the CPUs' tracks. Outliers, system calls, losses and scopes become "traceEvents".
 */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/duration.h"
#include "base/text.h"
#include "record/labels.h"
#include "reports/culprits/stalls.h"
#include "reports/scopes/nesting.h"
#include "reports/timeline/chrome.h"

#define LINE_END     "\\n"
#define DEFAULT_PRIO 120

/* Made-up ids start above any real one. Each range has one for each CPU, or for each slot. */
#define UNKNOWN_TID (1U << 22)			 /* holds a CPU during a loss */
#define FOREIGN_TID (UNKNOWN_TID + CPUSET_LIMIT) /* a task without an id */
#define CPUS_PID    (FOREIGN_TID + CPUSET_LIMIT) /* the process of the next range */
#define CPU_TID	    (CPUS_PID + 1)		 /* shows the events that belong to a CPU */
#define SLOT_TID    (CPU_TID + CPUSET_LIMIT)	 /* shows the scopes of a thread without an id */

struct chrome {
	FILE *out;
	const struct names *names;
	FILE *events;
	int events_errno; /* why there is no such file */
	struct nesting nesting;
	struct cpu_track {
		struct latmon_task current;
		uint64_t since_ns; /* 0 before its first switch */
		bool named;
	} cpus[CPUSET_LIMIT];
	struct slice {
		uint32_t tid;
		uint64_t start_ns, end_ns;
	} latest[1024]; /* by tid: the latest outlier or system call */
};

/* Slices of one thread must nest. */
struct event {
	char phase; /* 'X' for a slice, 'i' for an instant */
	const char *category;
	const char *name; /* any bytes */
	uint32_t pid, tid;
	uint64_t start_ns, length_ns;
	json_t *args; /* an object, whose reference is taken */
};

/* Importers find a line's fields by its spaces, brackets and equals signs, and have no escapes. */
static struct latmon_task shown_as(const struct latmon_task *task, uint32_t cpu)
{
	struct latmon_task shown = *task;

	for (char *at = shown.comm; *at; at++)
		if (*at <= ' ' || *at > '~' || strchr("=[]()\"\\#", *at))
			*at = '_';
	if (!*shown.comm)
		strcpy(shown.comm, "_");
	if (shown.tid == LATMON_NONE || shown.pid == LATMON_NONE)
		shown.tid = shown.pid = FOREIGN_TID + cpu;
	return shown;
}

/* Of a task that is NULL only @tid is known. */
static void begin_line(FILE *out, const struct latmon_task *task, uint32_t tid, uint32_t cpu,
		       uint64_t time_ns)
{
	if (task)
		fprintf(out, "%s-%u (%u)", tid ? task->comm : "<idle>", tid, task->pid);
	else
		fprintf(out, "<...>-%u (-------)", tid);
	fprintf(out, " [%03u] d... %" PRIu64 ".%09" PRIu64 ": ", cpu,
		(uint64_t)(time_ns / NS_PER_S), (uint64_t)(time_ns % NS_PER_S));
}

static void write_switch(struct chrome *chrome, uint32_t number, uint64_t time_ns,
			 const char *state, const struct latmon_task *next)
{
	struct cpu_track *cpu = &chrome->cpus[number];
	const struct latmon_task *prev = &cpu->current;

	cpu->since_ns = MAX(cpu->since_ns, time_ns);
	begin_line(chrome->out, prev, prev->tid, number, cpu->since_ns);
	fprintf(chrome->out,
		"sched_switch: prev_comm=%s prev_pid=%u prev_prio=%d prev_state=%s ==> next_comm=%s next_pid=%u next_prio=%d" LINE_END,
		prev->comm, prev->tid, prev->prio, state, next->comm, next->tid, next->prio);
	cpu->current = *next;
}

/* The waker's name is known only if it still holds its CPU. */
static void write_waking(struct chrome *chrome, const struct latmon_switch *change,
			 const struct latmon_task *next)
{
	const uint32_t cpu =
		change->waker_cpu < CPUSET_LIMIT ? change->waker_cpu : change->header.cpu;
	const struct latmon_task *current = &chrome->cpus[cpu].current;
	const uint32_t tid = change->waker_tid == LATMON_NONE ? 0 : change->waker_tid;
	const uint64_t time_ns = change->time_ns - MIN(change->time_ns, change->wait_ns);

	if (!tid)
		begin_line(chrome->out, &(struct latmon_task){}, 0, cpu, time_ns);
	else
		begin_line(chrome->out, tid == current->tid ? current : NULL, tid, cpu, time_ns);
	fprintf(chrome->out, "sched_waking: comm=%s pid=%u prio=%d target_cpu=%03u" LINE_END,
		next->comm, next->tid, next->prio, change->header.cpu);
}

static const char *state_of_prev(const struct latmon_switch *change)
{
	if (change->flags & LATMON_SWITCH_PREV_DEAD)
		return "X";
	return change->flags & LATMON_SWITCH_PREV_RUNNABLE || !change->prev.tid ? "R" : "S";
}

static void add_switch(struct chrome *chrome, const struct latmon_switch *change)
{
	const uint32_t number = change->header.cpu;
	const struct latmon_task prev = shown_as(&change->prev, number);
	const struct latmon_task next = shown_as(&change->next, number);
	struct cpu_track *cpu = &chrome->cpus[number];
	bool continues = !cpu->since_ns || cpu->current.tid == prev.tid;

	if (continues)
		cpu->current = prev;
	if (change->flags & LATMON_SWITCH_NEXT_WOKEN)
		write_waking(chrome, change, &next);
	write_switch(chrome, number, change->time_ns, continues ? state_of_prev(change) : "S",
		     &next);
}

/* Nothing is known since the CPU's last switch. "Parked" draws neither a wait nor a sleep. */
static void hide_cpu(struct chrome *chrome, uint32_t number)
{
	const struct cpu_track *cpu = &chrome->cpus[number];
	const uint32_t tid = UNKNOWN_TID + number;
	const struct latmon_task unknown = { tid, tid, "unknown", .prio = DEFAULT_PRIO };

	if (cpu->since_ns && cpu->current.tid != tid)
		write_switch(chrome, number, cpu->since_ns + 1, "P", &unknown);
}

static void write_microseconds(FILE *out, const char *key, uint64_t ns)
{
	fprintf(out, ",\"%s\":%" PRIu64 ".%03u", key, (uint64_t)(ns / NS_PER_US),
		(unsigned int)(ns % NS_PER_US));
}

/* Times are written by hand, as a double would round off the nanoseconds after some weeks. */
static void add_event(struct chrome *chrome, const struct event *event)
{
	json_t *name = json_text(*event->name ? event->name : "(empty)");
	json_t *rest = json_pack("{soso}", "name", name, "args", event->args);
	char *text = json_dumps(rest, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_EMBED);
	FILE *out = chrome->events;

	fprintf(out, ",\n{\"ph\":\"%c\",\"cat\":\"%s\",\"pid\":%u,\"tid\":%u", event->phase,
		event->category, event->pid, event->tid);
	write_microseconds(out, "ts", event->start_ns);
	if (event->phase == 'X')
		write_microseconds(out, "dur", event->length_ns);
	fprintf(out, "%s,%s}", event->phase == 'i' ? ",\"s\":\"t\"" : "", text);
	json_decref(rest);
	free(text);
}

static void put_on_cpu(struct chrome *chrome, struct event *event, uint32_t cpu)
{
	event->pid = CPUS_PID;
	event->tid = CPU_TID + cpu;
	if (chrome->cpus[cpu].named)
		return;
	chrome->cpus[cpu].named = true;
	fprintf(chrome->events,
		",\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"thread_name\",\"args\":{\"name\":\"CPU %u\"}}",
		event->pid, event->tid, cpu);
}

/* A freeze can begin during a wait for a CPU, and the two must not overlap. */
static void fit_on_thread(struct chrome *chrome, struct event *event)
{
	struct slice *latest = &chrome->latest[event->tid % ARRAY_SIZE(chrome->latest)];
	const uint64_t end_ns = event->start_ns + event->length_ns;

	if (latest->tid == event->tid && latest->start_ns < event->start_ns &&
	    event->start_ns < latest->end_ns && latest->end_ns < end_ns)
		event->start_ns = latest->end_ns;
	event->length_ns = end_ns - event->start_ns;
	*latest = (struct slice){ event->tid, event->start_ns, end_ns };
}

static void add_outlier(struct chrome *chrome, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_delay(record);
	const uint64_t end_ns = record_end(record), delay_ns = MIN(record_delay(record), end_ns);
	struct event event = {
		.phase = 'X',
		.category = "outlier",
		.name = "late tick",
		.start_ns = end_ns - delay_ns,
		.length_ns = delay_ns,
		.args = json_of_record(record, chrome->names),
	};
	struct printed_text name;

	if (record_as_stall(record)) {
		const struct latmon_cause culprit = stall_culprit(record_as_stall(record));

		name = text_printf("stall: %s", stall_culprit_label(&culprit, chrome->names).text);
		event.name = name.text;
	} else if (wait) {
		event.name =
			wait->kind == LATMON_KIND_WAKEUP ? "late wakeup" : kind_name(wait->kind);
	}
	if (record_as_cycle(record)) {
		/* It can begin before the thread's previous one has ended, so it marks its end. */
		event.name = "missed deadline";
		event.phase = 'i';
		event.start_ns = end_ns;
	}
	if (wait && wait->task.tid && wait->task.tid != LATMON_NONE) {
		event.pid = wait->task.pid;
		event.tid = wait->task.tid;
		if (event.phase == 'X')
			fit_on_thread(chrome, &event);
	} else {
		/* Waits of different tasks overlap, which slices on one track must not. */
		event.phase = wait ? 'i' : 'X';
		event.start_ns = wait ? end_ns : event.start_ns;
		put_on_cpu(chrome, &event, record->cpu);
	}
	add_event(chrome, &event);
}

static void add_syscall(struct chrome *chrome, const struct latmon_syscall *call)
{
	const bool is_32bit = call->flags & LATMON_SYSCALL_32BIT;
	const struct label name = syscall_name(chrome->names->architecture, call->nr, is_32bit);
	const uint64_t ns = MIN(call->duration_ns, call->time_ns);
	struct event event = {
		.phase = 'X',
		.category = "syscall",
		.name = name.text,
		.pid = call->task.pid,
		.tid = call->task.tid,
		.start_ns = call->time_ns - ns,
		.length_ns = ns,
		.args = json_pack("{so si ss sI sI sI sI sI}", "nr", json_of_id(call->nr), "bits",
				  is_32bit ? 32 : 64, "outcome", outcome_name(call->outcome),
				  "result", (json_int_t)call->result, "duration_ns",
				  (json_int_t)call->duration_ns, "running_ns",
				  (json_int_t)(ns - MIN(ns, call->asleep_ns + call->waiting_ns)),
				  "asleep_ns", (json_int_t)call->asleep_ns, "waiting_ns",
				  (json_int_t)call->waiting_ns),
	};

	if (event.tid && event.tid != LATMON_NONE) {
		fit_on_thread(chrome, &event);
	} else {
		event.phase = 'i';
		event.start_ns = call->time_ns;
		put_on_cpu(chrome, &event, call->header.cpu);
	}
	add_event(chrome, &event);
}

static void add_loss(struct chrome *chrome, const struct latmon_lost *lost)
{
	struct event event = {
		.phase = 'i',
		.category = "loss",
		.name = "records lost",
		.start_ns = lost->time_ns,
		.args = json_of_record(&lost->header, chrome->names),
	};

	hide_cpu(chrome, lost->header.cpu);
	put_on_cpu(chrome, &event, lost->header.cpu);
	add_event(chrome, &event);
}

/* @end is NULL for a scope without one. It is drawn as far as its thread's last mark. */
static void add_scope(struct chrome *chrome, const struct nest *nest,
		      const struct mark_record *begin, const struct mark_record *end)
{
	const struct location *location = &chrome->nesting.locations[begin->site];
	const bool has_ids = begin->tid && begin->tid != LATMON_NONE;
	const struct event event = {
		.phase = begin == end ? 'i' : 'X',
		.category = "scope",
		.name = location->tag,
		.pid = has_ids ? begin->pid : SLOT_TID + begin->slot,
		.tid = has_ids ? begin->tid : SLOT_TID + begin->slot,
		.start_ns = begin->time_ns,
		.length_ns = nest->latest_ns - begin->time_ns,
		.args = json_pack("{so sI sb s:b}", "file", json_text(location->file), "line",
				  (json_int_t)location->line, "important",
				  begin->important || (end && end->important), "ended",
				  end != NULL),
	};

	add_event(chrome, &event);
}

static void on_instant(void *chrome, const struct nest *nest, const struct mark_record *mark)
{
	add_scope(chrome, nest, mark, mark);
}

static void on_end(void *chrome, const struct nest *nest, const struct mark_record *mark)
{
	add_scope(chrome, nest, &nest->open[nest->depth - 1], mark);
}

/* One that is given up for its depth would end before those inside it, so it is left out. */
static void on_drop(void *chrome, const struct nest *nest, unsigned int level)
{
	if (level + 1 == nest->depth)
		add_scope(chrome, nest, &nest->open[level], NULL);
}

static const char *temporary_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : P_tmpdir;
}

static FILE *open_temporary(void)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/latmon-XXXXXX", temporary_directory());
	fd = mkstemp(path);
	if (fd < 0)
		return NULL;
	unlink(path);
	return fdopen(fd, "w+");
}

struct chrome *chrome_open(FILE *out, const struct names *names)
{
	static const struct nesting_hooks hooks = { NULL, on_instant, on_end, on_drop };
	struct chrome *chrome = xcalloc(1, sizeof(*chrome));

	chrome->out = out;
	chrome->names = names;
	chrome->nesting.hooks = &hooks;
	chrome->nesting.context = chrome;
	chrome->events = open_temporary();
	chrome->events_errno = errno;
	if (chrome->events)
		fputs("{\"displayTimeUnit\":\"ns\",\"systemTraceEvents\":\"# tracer: nop" LINE_END,
		      out);
	return chrome;
}

void chrome_add_record(struct chrome *chrome, const struct latmon_record *record)
{
	if (!chrome->events)
		return;
	nesting_add(&chrome->nesting, record);
	if (record->cpu >= CPUSET_LIMIT)
		return;
	if (record_as_switch(record))
		add_switch(chrome, record_as_switch(record));
	else if (record_is_outlier(record))
		add_outlier(chrome, record);
	else if (record_as_syscall(record))
		add_syscall(chrome, record_as_syscall(record));
	else if (record_gap(record))
		add_loss(chrome, record_as_lost(record));
}

static int refuse(int code, struct error *error)
{
	return error_set(
		error, code ?: EIO,
		"cannot keep the trace's events in %s: %m; set TMPDIR to another directory",
		temporary_directory());
}

int chrome_finish(struct chrome *chrome, struct error *error)
{
	char buffer[BUFSIZ];
	size_t size;

	if (!chrome->events)
		return refuse(chrome->events_errno, error);
	nesting_finish(&chrome->nesting);
	if (fflush(chrome->events) || ferror(chrome->events))
		return refuse(errno, error);
	fprintf(chrome->out,
		"\",\n\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":%u,\"name\":\"process_name\",\"args\":{\"name\":\"latmon\"}}",
		CPUS_PID);
	rewind(chrome->events);
	while ((size = fread(buffer, 1, sizeof(buffer), chrome->events)))
		fwrite(buffer, 1, size, chrome->out);
	if (ferror(chrome->events))
		return refuse(errno, error);
	fputs("\n]}\n", chrome->out);
	return 0;
}

void chrome_free(struct chrome *chrome)
{
	if (chrome->events)
		fclose(chrome->events);
	free(chrome);
}
