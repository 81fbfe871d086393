// SPDX-License-Identifier: GPL-2.0
#include <latmon/uapi.h>
#include <sys/ioctl.h>

#include "base/alloc.h"
#include "base/text.h"
#include "source/module/live_names.h"
#include "source/module/machine.h"
#include "symbols/files.h"

/* Past this many frames the cache starts again. */
#define MAX_SYMBOLS 16384

#define KTHREADD_PID 2

struct symbol_entry {
	uint64_t frame;
	struct symbol symbol;
	UT_hash_handle hh;
	char text[];
};

static struct symbol_entry *fetch_symbol(int fd, uint64_t frame)
{
	struct latmon_symbol request = { .size = sizeof(request), .frame = frame };
	struct symbol_entry *entry;
	char *module;

	if (ioctl(fd, LATMON_IOC_GET_SYMBOL, &request))
		return NULL;
	entry = xmalloc(sizeof(*entry) + strlen(request.function) + strlen(request.module) + 2);
	module = stpcpy(entry->text, request.function) + 1;
	stpcpy(module, request.module);
	entry->frame = frame;
	entry->symbol = (struct symbol){ .function = entry->text, .module = module };
	return entry;
}

static const struct symbol *find_symbol(void *context, uint64_t frame)
{
	struct live_names *live = context;
	struct symbol_entry *entry;

	HASH_FIND(hh, live->symbols, &frame, sizeof(frame), entry);
	if (entry)
		return &entry->symbol;
	entry = fetch_symbol(live->fd, frame);
	if (!entry)
		return NULL;
	if (HASH_COUNT(live->symbols) >= MAX_SYMBOLS)
		hash_free_all(live->symbols);
	HASH_ADD(hh, live->symbols, frame, sizeof(frame), entry);
	return &entry->symbol;
}

/* An address means nothing without its process; see symbols/namer.h. */
static const struct symbol *no_symbol(uint64_t frame __maybe_unused)
{
	return NULL;
}

/*
 * It has no memory, like a zombie, and is kthreadd or its child. PF_KTHREAD is in /proc/PID/stat,
 * but reading that waits for a task that is stuck in execve().
 */
static bool read_is_kernel_thread(uint32_t pid)
{
	const struct printed_text directory = text_printf("/proc/%u", pid);

	if (*machine_read(directory.text, "/statm").text != '0' || !proc_is_ours())
		return false;
	return pid == KTHREADD_PID || strtol(machine_field(directory.text, "/status", "PPid:").text,
					     NULL, 10) == KTHREADD_PID;
}

static bool is_kernel_thread(void *context, const struct latmon_task *task)
{
	struct live_names *live = context;
	struct known_thread *known = &live->threads[task->pid % THREADS_CACHED];
	const uint32_t hash = hash_bytes(task->comm, strlen(task->comm)) + task->pid;

	/* That spares nearly every other task the look at /proc. */
	if (task->cgroup_id > ROOT_CGROUP_ID)
		return false;
	if (known->hash != hash)
		*known = (struct known_thread){ hash, read_is_kernel_thread(task->pid) };
	return known->is_kernel;
}

void live_names_init(struct live_names *live, int fd)
{
	*live = (struct live_names){
		.names = { .context = live,
			   .symbol = find_symbol,
			   .cgroup_path = cgroup_paths_find,
			   .cgroup_quota = cgroup_paths_quota,
			   .task_group = cgroup_paths_task_group,
			   .user_symbol = no_symbol,
			   .is_kernel_thread = is_kernel_thread },
		.fd = fd,
	};
}

void live_names_clear(struct live_names *live)
{
	hash_free_all(live->symbols);
	cgroup_paths_clear(&live->cgroups);
}
