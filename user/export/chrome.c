// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "export/chrome.h"
#include "export/ftrace.h"
#include "export/json_parts.h"
#include "lib/duration.h"

/* What belongs to a CPU is drawn on a made-up thread of a made-up process. */
#define CPUS_PID     FTRACE_FREE_TID
#define CPU_TID(cpu) (CPUS_PID + 1 + (cpu))

struct chrome {
	FILE *out;
	const struct names *names;
	FILE *events;
	int events_errno; /* why there is no such file */
	struct cpuset named;
	struct ftrace ftrace;
};

static const char *temporary_directory(void)
{
	const char *directory = getenv("TMPDIR");

	return directory && *directory ? directory : P_tmpdir;
}

static FILE *open_temporary(void)
{
	char path[PATH_MAX];
	FILE *file;
	int fd;

	snprintf(path, sizeof(path), "%s/latmon-XXXXXX", temporary_directory());
	fd = mkstemp(path);
	if (fd < 0)
		return NULL;
	unlink(path);
	file = fdopen(fd, "w+");
	if (!file)
		close(fd);
	return file;
}

struct chrome *chrome_open(FILE *out, const struct names *names)
{
	struct chrome *chrome = calloc(1, sizeof(*chrome));

	if (!chrome)
		return NULL;
	chrome->out = chrome->ftrace.out = out;
	chrome->names = names;
	chrome->events = open_temporary();
	chrome->events_errno = errno;
	if (chrome->events) {
		fputs("{\"displayTimeUnit\":\"ns\",\"systemTraceEvents\":\"", out);
		ftrace_begin(&chrome->ftrace);
	}
	return chrome;
}

static void write_microseconds(FILE *out, const char *key, uint64_t ns)
{
	fprintf(out, ",\"%s\":%" PRIu64 ".%03u", key, (uint64_t)(ns / NS_PER_US),
		(unsigned int)(ns % NS_PER_US));
}

/* Times are written by hand, as a double would round off the nanoseconds after some weeks. */
int chrome_add_event(struct chrome *chrome, const struct chrome_event *event)
{
	json_t *name = json_text(*event->name ? event->name : "(empty)");
	json_t *rest = json_put(json_put(json_object(), "name", name), "args", event->args);
	char *text = rest ? json_dumps(rest, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_EMBED) : NULL;
	FILE *out = chrome->events;

	json_decref(rest);
	if (!text)
		return -ENOMEM;
	if (out) {
		fprintf(out, ",\n{\"ph\":\"%c\",\"cat\":\"%s\",\"pid\":%u,\"tid\":%u", event->phase,
			event->category, event->pid, event->tid);
		write_microseconds(out, "ts", event->start_ns);
		if (event->phase == 'X')
			write_microseconds(out, "dur", event->length_ns);
		fprintf(out, "%s,%s}", event->phase == 'i' ? ",\"s\":\"t\"" : "", text);
	}
	free(text);
	return 0;
}

static void put_on_cpu(struct chrome *chrome, struct chrome_event *event, uint32_t cpu)
{
	event->pid = CPUS_PID;
	event->tid = CPU_TID(cpu);
	if (cpuset_has(&chrome->named, cpu))
		return;
	cpuset_add(&chrome->named, cpu);
	fprintf(chrome->events,
		",\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"thread_name\",\"args\":{\"name\":\"CPU %u\"}}",
		event->pid, event->tid, cpu);
}

static int add_outlier(struct chrome *chrome, const struct latmon_record *record)
{
	const struct latmon_wait *wait = record_as_wait(record);
	const uint64_t end_ns = record_time(record), delay_ns = MIN(record_delay(record), end_ns);
	struct chrome_event event = {
		.phase = 'X',
		.category = "outlier",
		.name = "late tick",
		.start_ns = end_ns - delay_ns,
		.length_ns = delay_ns,
		.args = json_of_record(record, chrome->names),
	};

	if (wait)
		event.name = wait->kind == LATMON_KIND_WAKEUP ? "late wakeup" : "preempted";
	if (wait && wait->task.tid && wait->task.tid != LATMON_NONE) {
		event.pid = wait->task.pid;
		event.tid = wait->task.tid;
		return chrome_add_event(chrome, &event);
	}
	/* Waits of different tasks overlap, which slices on one track must not. */
	if (wait) {
		event.phase = 'i';
		event.start_ns = end_ns;
	}
	put_on_cpu(chrome, &event, record->cpu);
	return chrome_add_event(chrome, &event);
}

static int add_loss(struct chrome *chrome, const struct latmon_lost *lost)
{
	struct chrome_event event = {
		.phase = 'i',
		.category = "loss",
		.name = "records lost",
		.start_ns = lost->time_ns,
		.args = json_of_record(&lost->header, chrome->names),
	};

	put_on_cpu(chrome, &event, lost->header.cpu);
	return chrome_add_event(chrome, &event);
}

int chrome_add_record(struct chrome *chrome, const struct latmon_record *record)
{
	if (!chrome->events || record->cpu >= CPUSET_LIMIT)
		return 0;
	ftrace_add(&chrome->ftrace, record);
	if (record_as_wait(record) || record_as_tick(record))
		return add_outlier(chrome, record);
	return record_as_lost(record) ? add_loss(chrome, record_as_lost(record)) : 0;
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
	if (chrome && chrome->events)
		fclose(chrome->events);
	free(chrome);
}
