// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/sched.h>
#include <seccomp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "record/labels.h"

/* Nice 0 on the kernel's scale. */
#define NICE_0_PRIO 120

#define HEX		    "0123456789abcdef"
#define CONTAINER_ID_LENGTH 64
#define POD_ID_LENGTH	    32 /* a static pod's; the others are UUIDs */

/* What one directory of a path is. The deepest of the highest kind names the cgroup. */
enum part_kind {
	PART_PLAIN,
	PART_UNIT,
	PART_POD,
	PART_CONTAINER
};

struct part {
	char text[NAME_MAX + 1];
	char name[NAME_MAX + 16];
	const char *path;
	const char *start; /* of this part in @path */
};

static const struct {
	const char *name;
	const char *title;
} series_words[] = {
	[LATMON_SERIES_WAKEUP] = { "wakeup", "Wakeup wait" },
	[LATMON_SERIES_PREEMPTED] = { "preempted", "Preempted wait" },
	[LATMON_SERIES_TIMER_DELAY] = { "timer_delay", "Timer delay" },
	[LATMON_SERIES_TICK] = { "tick", "Tick lateness" },
	[LATMON_SERIES_STALL] = { "stall", "Stall" },
	[LATMON_SERIES_INTERRUPTION] = { "interruption", "Interruption" },
};

_Static_assert(ARRAY_SIZE(series_words) == LATMON_ALL_SERIES, "each series needs a row");

const char *series_name(unsigned int series)
{
	return series < LATMON_ALL_SERIES ? series_words[series].name : "unknown";
}

const char *series_title(unsigned int series)
{
	return series_words[series].title;
}

const char *policy_name(unsigned int policy)
{
	static const char *const names[] = {
		[SCHED_NORMAL] = "other", [SCHED_FIFO] = "fifo", [SCHED_RR] = "rr",
		[SCHED_BATCH] = "batch",  [SCHED_IDLE] = "idle", [SCHED_DEADLINE] = "deadline",
		[SCHED_EXT] = "ext",
	};

	return name_in(names, policy);
}

int task_priority(const struct latmon_task *task)
{
	if (task->prio < 0)
		return 0;
	return task->prio < MAX_RT_PRIO ? MAX_RT_PRIO - 1 - task->prio : task->prio - NICE_0_PRIO;
}

struct latmon_task task_without_boost(const struct latmon_task *task)
{
	struct latmon_task own = *task;

	own.prio = (__s16)(task->prio + task->boost);
	own.boost = 0;
	return own;
}

static __printf(1, 2) struct label make_label(const char *format, ...)
{
	struct label label;
	char raw[sizeof(label.text)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(raw, sizeof(raw), format, arguments);
	va_end(arguments);
	text_sanitize(label.text, sizeof(label.text), raw);
	return label;
}

struct label task_label(const struct latmon_task *task)
{
	if (!task->tid)
		return make_label("idle");
	if (task->tid == LATMON_NONE)
		return make_label("%s", *task->comm ? task->comm : "?");
	return make_label("%s %u", task->comm, task->tid);
}

const char *cause_comm(const struct latmon_cause *cause)
{
	return cause->mixed & LATMON_MIXED_COMM ? cause->name : cause->task.comm;
}

struct label merged_label(const struct latmon_cause *cause)
{
	const struct count_text count = count_text(cause->tasks);
	const char *comm = cause_comm(cause);

	if (cause->mixed & LATMON_MIXED_PID)
		return make_label("%s tasks%s%s", count.text, *comm ? " named " : "", comm);
	if (cause->task.pid == LATMON_NONE)
		return make_label("%s threads of %s", count.text, *comm ? comm : "one process");
	return make_label("%s threads of %s %u", count.text, *comm ? comm : "process",
			  cause->task.pid);
}

const char *cause_callback(const struct latmon_record *record, const struct latmon_cause *cause,
			   const struct names *names)
{
	const struct symbol *symbol =
		record_as_interruption(record) && cause->stack.depth ?
			names_symbol(names, *record_frames(record, cause->stack)) :
			NULL;

	return symbol && *symbol->function ? symbol->function : NULL;
}

bool comm_is_own(const char *comm)
{
	return !strcmp(comm, "latmon") || !strcmp(comm, "latmon-top");
}

bool cause_is_own(const struct latmon_cause *cause)
{
	return cause_has_task(cause->type) && comm_is_own(cause_comm(cause));
}

static struct label plain_priority_label(const struct latmon_task *task)
{
	int priority = task_priority(task);

	if (task->prio < 0)
		return make_label("DEADLINE");
	if (task->policy == SCHED_FIFO)
		return make_label("FIFO %d", priority);
	if (task->policy == SCHED_RR)
		return make_label("RR %d", priority);
	/* A boost in a file or from a module that does not tell the task's own priority. */
	if (task->prio < MAX_RT_PRIO)
		return make_label("boosted to RT %d", priority);
	if (task->policy == SCHED_IDLE)
		return make_label("IDLE");
	return make_label("%snice %d", task->policy == SCHED_BATCH ? "BATCH " : "", priority);
}

struct label priority_label(const struct latmon_task *task)
{
	const struct latmon_task own = task_without_boost(task);
	const struct label label = plain_priority_label(&own);

	if (!task->boost)
		return label;
	if (task->prio < 0)
		return make_label("%s, boosted to DEADLINE", label.text);
	return make_label("%s, boosted to %s%d", label.text,
			  task_is_real_time(&own) ? "" :
			  task_is_real_time(task) ? "RT " :
						    "nice ",
			  task_priority(task));
}

static const char *after_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool is_below(const struct part *part, const char *ancestor)
{
	const char *found = strstr(part->path, ancestor);

	return !*ancestor || (found && found < part->start);
}

static bool name_container(struct part *part)
{
	/* The cgroupfs drivers make a directory that is only an id. */
	static const struct {
		const char *prefix, *ancestor, *runtime;
	} runtimes[] = {
		{ "docker-", "", "docker" },	  { "cri-containerd-", "", "containerd" },
		{ "nerdctl-", "", "containerd" }, { "crio-", "", "crio" },
		{ "libpod-", "", "podman" },	  { "", "kubepods", "k8s" },
		{ "", "/docker/", "docker" },	  { "", "", "container" },
	};
	const char *id = after_prefix(part->text, "lxc.payload.");

	if (id) {
		text_append(part->name, sizeof(part->name), "lxc:%s", id);
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(runtimes); i++) {
		id = after_prefix(part->text, runtimes[i].prefix);
		if (id && strspn(id, HEX) == CONTAINER_ID_LENGTH &&
		    is_below(part, runtimes[i].ancestor)) {
			text_append(part->name, sizeof(part->name), "%s:%.12s", runtimes[i].runtime,
				    id);
			return true;
		}
	}
	return false;
}

/* "podUID", or "kubepods-burstable-podUID.slice" with underscores in the UID. */
static bool name_pod(struct part *part)
{
	const char *slice = strstr(part->text, "-pod");
	const char *id = after_prefix(slice ? slice + 1 : part->text, "pod");

	if (!id || !is_below(part, "kubepods") || strspn(id, HEX "-_") < POD_ID_LENGTH)
		return false;
	text_append(part->name, sizeof(part->name), "pod:%.8s", id);
	return true;
}

static bool name_unit(struct part *part)
{
	if (fnmatch("*.@(service|scope|slice|socket|mount|swap)", part->text, FNM_EXTMATCH))
		return false;
	text_unescape(memcpy(part->name, part->text, sizeof(part->text)));
	return true;
}

static enum part_kind name_part(struct part *part)
{
	if (name_container(part))
		return PART_CONTAINER;
	if (name_pod(part))
		return PART_POD;
	return name_unit(part) ? PART_UNIT : PART_PLAIN;
}

bool cgroup_short_name(char *buffer, size_t size, const char *path)
{
	enum part_kind best = PART_PLAIN;
	const char *next = path;

	snprintf(buffer, size, "%s", path);
	while (*(next += strspn(next, "/"))) {
		struct part part = { .path = path, .start = next };
		size_t length = strcspn(next, "/");
		enum part_kind kind;

		memcpy(part.text, next, MIN(length, NAME_MAX));
		next += length;
		kind = name_part(&part);
		if (kind != PART_PLAIN && kind >= best) {
			best = kind;
			buffer[0] = '\0';
			text_append(buffer, size, "%s%s", part.name, next);
		}
	}
	return best >= PART_POD;
}

static struct label label_cgroup(const struct names *names, uint64_t id, bool always_short)
{
	const char *path = names_cgroup(names, id);
	struct label name;
	bool container;

	if (!path)
		return id ? make_label("cgroup %s%" PRIu64, id & LATMON_CGROUP_V1 ? "v1 " : "",
				       (uint64_t)(id & ~LATMON_CGROUP_V1)) :
			    make_label("?");
	container = cgroup_short_name(name.text, sizeof(name.text), path);
	return make_label("%s", container || always_short ? name.text : path);
}

struct label cgroup_label(const struct names *names, uint64_t cgroup_id)
{
	return label_cgroup(names, cgroup_id, false);
}

struct label cgroup_short_label(const struct names *names, uint64_t cgroup_id)
{
	return label_cgroup(names, cgroup_id, true);
}

struct label frame_label(const struct names *names, uint64_t frame)
{
	const struct symbol *symbol = names_symbol(names, frame);

	if (!symbol)
		return make_label("?");
	if (*symbol->module)
		return make_label("%s [%s]", symbol->function, symbol->module);
	return make_label("%s", symbol->function);
}

struct label syscall_label(const char *name, uint32_t nr)
{
	struct label label;

	if (name || nr == LATMON_NONE)
		snprintf(label.text, sizeof(label.text), "%s", name ?: "other");
	else
		snprintf(label.text, sizeof(label.text), "syscall_%u", nr);
	return label;
}

static const struct {
	const char *machine;
	uint32_t native, compat;
} architectures[] = {
	{ "x86_64", SCMP_ARCH_X86_64, SCMP_ARCH_X86 },
	{ "aarch64", SCMP_ARCH_AARCH64, SCMP_ARCH_ARM },
};

static char *resolve_syscall(const char *machine, uint32_t nr, bool is_32bit)
{
	/* libseccomp has negative numbers of its own. */
	for (size_t i = 0; nr <= INT32_MAX && i < ARRAY_SIZE(architectures); i++)
		if (!strcmp(machine, architectures[i].machine))
			return seccomp_syscall_resolve_num_arch(is_32bit ? architectures[i].compat :
									   architectures[i].native,
								(int)nr);
	return NULL;
}

uint32_t syscall_number(const char *name)
{
	const int nr = seccomp_syscall_resolve_name(name);

	return nr < 0 ? LATMON_NONE : (uint32_t)nr;
}

struct label syscall_name(const char *architecture, uint32_t nr, bool is_32bit)
{
	struct utsname system = {};
	struct label label;
	char *name;

	if (!architecture)
		uname(&system);
	name = resolve_syscall(architecture ?: system.machine, nr, is_32bit);
	label = syscall_label(name, nr);
	free(name);
	return label;
}
